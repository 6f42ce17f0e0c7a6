"""Jobs on two hosts whose monotonic clocks differ by days: make check-hosts."""

import re
import sys
import types
from pathlib import Path

import pytest

from annotated import regions_program
from harness import PRUN, Report, build, near, run, start, wait_until
from hosts import two_hosts
from mpis import DEBIAN, EXCHANGES, assert_messages
from slurm import private_slurm
from test_mpi import only_experiment
from test_timeline import chrome_events, length_of, otf2_events, slices_of

# The MPI that each launcher starts.
LAUNCHERS = {"srun_pmix": "openmpi", "srun_pmi2": "mpich", "open_mpi": "openmpi", "hydra": "mpich"}
# Open MPI's messages go over TCP. MPICH's go through memory, since over UCX's TCP its MPI_Finalize
# can deadlock: one rank waits for the launcher while the other still needs its answer.
TRANSPORTS = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader,tcp", "UCX_TLS": "self,sysv"}


@pytest.fixture(scope="module")
def cluster():
    with two_hosts() as (hosts, remote_shell), private_slurm(hosts) as slurm:
        yield types.SimpleNamespace(head=hosts[0].enter, remote_shell=remote_shell, variables={**slurm, **TRANSPORTS})


@pytest.fixture(autouse=True)
def free_nodes(cluster):
    """A job that a failed test left behind would make all later ones wait."""
    yield
    run(*cluster.head, "scancel", "--partition", "all", env=cluster.variables)


def launch_words(cluster, launcher, ranks):
    """Rank 0 runs on node1, and the last rank on node2."""
    here = ranks - 1
    return cluster.head + {
        "srun_pmix": ["srun", "--mpi=pmix", "-N", 2, "-n", ranks],
        "srun_pmi2": ["srun", "--mpi=pmi2", "-N", 2, "-n", ranks],
        "open_mpi": ["mpirun.openmpi", "--mca", "plm_rsh_agent", cluster.remote_shell, "--bind-to", "none", "-H", f"node1:{here},node2", "-n", ranks],
        "hydra": ["mpirun.mpich", "-launcher", "rsh", "-launcher-exec", cluster.remote_shell, "-hosts", f"node1:{here},node2", "-n", ranks],
    }[launcher]


def on_both_hosts(cluster, launcher, *command, ranks=2):
    # Three ranks must share the cores. A rank that yields on a busy machine gets no sample in its wait.
    variables = {**cluster.variables, "OMPI_MCA_mpi_yield_when_idle": int(ranks > 2)}
    result = run(*launch_words(cluster, launcher, ranks), *command, env=variables)
    assert result.returncode == 0, result.stdout + result.stderr
    report = only_experiment()
    report.launch = result
    assert (report.run["ranks"], len(report.run["hosts"])) == (ranks, 2)
    return report


def test_the_clocks_differ(cluster):
    words = [*launch_words(cluster, "srun_pmi2", 2), sys.executable, "-c", "import time; print(time.monotonic())"]
    first, second = sorted(map(float, run(*words, env=cluster.variables).stdout.split()))
    assert second - first > 100000


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_the_main_job(cluster, launcher):
    report = on_both_hosts(cluster, launcher, PRUN, "-E", "PAPI_TOT_CYC", DEBIAN[LAUNCHERS[launcher]].build("ranks.c"))
    assert report.launch.stdout == "2 ranks, sum 1\n" and report.launch.stderr.count("prun-report") == 1
    assert report.run["complete"] and 0.6 < report.run["wall_seconds"] < 60
    solve = report.function("solve")["cpu_total"]
    assert solve == near({"sum": 0.9, "mean": 0.45, "min": 0.3, "max": 0.6, "min_rank": 0, "max_rank": 1}, 0.06)
    assert report.row("MPI_Allreduce")[0] == "MPI"
    # As a column where the machine has counters, and in a warning where it has none.
    assert "PAPI_TOT_CYC" in report.text()


def test_each_host_gathers_its_own_ranks(cluster):
    hydra = ["mpirun.mpich", "-launcher", "rsh", "-launcher-exec", cluster.remote_shell, "-hosts", "node1:8,node2:8", "-n", 16]
    assert run(*cluster.head, *hydra, PRUN, "sleep", 1, env=cluster.variables).returncode == 0
    report = only_experiment()
    assert report.run["complete"] and (report.run["ranks"], len(report.run["hosts"])) == (16, 2)
    assert [path.suffix for path in Path().rglob("*.rank*")] == [".ranks"] * 2


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_messages_between_hosts(cluster, launcher):
    report = on_both_hosts(cluster, launcher, PRUN, "-t", DEBIAN[LAUNCHERS[launcher]].build("exchanges.c"), ranks=3)
    assert_messages(report, EXCHANGES)
    assert max(piece.end for piece in slices_of(chrome_events(report))) < 60


def test_otf2_has_the_messages_of_both_hosts(cluster):
    report = on_both_hosts(cluster, "open_mpi", PRUN, "-t", DEBIAN["openmpi"].build("exchanges.c"), ranks=3)
    assert len(re.findall(r"(?m)^MPI_RECV ", otf2_events(report))) == len(EXCHANGES)


def test_samples_and_waits_are_in_their_places_on_both_hosts(cluster):
    report = on_both_hosts(cluster, "srun_pmi2", PRUN, "-t", regions_program(), "nested")
    stolen = report.launch.stolen_seconds
    longest_sleep = max(map(float, re.findall(r"asleep (\S+)", report.launch.stdout)))
    for rank in (0, 1):
        slices = [piece for piece in slices_of(chrome_events(report)) if piece.rank == rank]
        inner = next(piece for piece in slices if piece.name == "inner")
        assert all(inner.begin - 0.02 - stolen < piece.begin and piece.end < inner.end + 0.002 for piece in slices if piece.name == "wanted")
        assert length_of(slices, "wanted") >= 0.15
        assert 0.24 - stolen < length_of(slices, "usleep") < longest_sleep + 0.06


def test_hydra_with_a_pid_namespace_for_each_rank(cluster):
    assert on_both_hosts(cluster, "hydra", "unshare", "--pid", "--fork", "--mount-proc", PRUN, "true").run["complete"]


def test_scancel_leaves_a_profile_of_both_hosts(cluster):
    def slurm(*command):
        return run(*cluster.head, *command, env=cluster.variables).stdout

    command = ["srun", "--immediate=30", "-u", "-N", 2, PRUN, "-o", "e", build("known/endings.c"), "keeps_working"]
    with start(*cluster.head, *command, env=cluster.variables) as step:
        assert step.stdout.readline() and step.stdout.readline()
        job = slurm("squeue", "-h", "-t", "running", "-o", "%i").strip()
        slurm("scancel", job)
        step.communicate()
    wait_until(lambda: not slurm("squeue", "-h", "-j", job))
    report = Report("e")
    assert len(report.run["hosts"]) == 2 and report.function("last_work")["total"]["min"] > 0.28
    assert "every rank killed by SIGTERM" in report.text()
