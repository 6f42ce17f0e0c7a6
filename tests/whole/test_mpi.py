"""Real MPI libraries under their own launchers and under a real Slurm."""

import math
import os
import re
import sys
import time
from pathlib import Path

import pytest

from harness import LIBRARY, MODES, PRUN, Report, build, near, need, need_library, profile, run, start, wait_until
from mpis import (ALL_DETAIL, COUNTS, DEBIAN, FILES, START_AND_END, calls_and_bytes, check_bad_arguments, check_fortran,
                  check_intercommunicator, check_large_counts, check_persistent_requests, messages_of, messages_program)

pytestmark = pytest.mark.side_by_side
FAMILIES = ["openmpi", "mpich"]
SLURM_PLUGINS = {"openmpi": "--mpi=pmix", "mpich": "--mpi=pmi2"}
MELT = Path("/usr/share/lammps/examples/melt/in.melt")


def ranks_program(family):
    return build("known/ranks.c", compiler=f"mpicc.{family}")


def only_experiment():
    (folder,) = [name for name in os.listdir() if "+" in name]
    return Report(folder)


def assert_two_ranks(result):
    assert (result.returncode, result.stdout) == (0, "2 ranks, sum 1\n"), result.stderr
    assert result.stderr.count("prun:") == 1 + result.stderr.count("CPU timers")
    report = only_experiment()
    assert (report.run["ranks"], report.run["ranks_expected"], report.run["complete"]) == (2, 2, True)
    assert report.function("solve")["cpu_total"] == near(
        {"sum": 0.9, "mean": 0.45, "min": 0.3, "max": 0.6, "min_rank": 0, "max_rank": 1}, 0.06
    )
    assert report.row("MPI_Allreduce")[0] == "MPI"
    assert report.function("MPI_Allreduce")["total"]["max_rank"] == 0
    assert "MPI_Allreduce in main (ranks.c:" in report.text()
    return report


@pytest.mark.parametrize("mode", ["audit", "preload"])
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.alone
def test_under_mpirun(family, mode):
    assert_two_ranks(run(f"mpirun.{family}", "-n", 2, PRUN, "--inject", mode, ranks_program(family)))


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.alone
def test_under_srun(family, slurm):
    result = run("srun", SLURM_PLUGINS[family], "-n", 2, PRUN, ranks_program(family), env=slurm)
    assert re.fullmatch(r"ranks\+\d+\.0", assert_two_ranks(result).folder.name)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.alone
def test_wrapper_that_works_harder_than_the_rank(family):
    script = f"{build('known/split.c')} 0.8; {ranks_program(family)}; true"
    assert_two_ranks(run(f"mpirun.{family}", "-n", 2, PRUN, "sh", "-c", script))


@pytest.mark.parametrize("family", FAMILIES)
def test_two_launches_never_share(family):
    need(f"mpirun.{family}")
    jobs = [start(f"mpirun.{family}", "-n", 2, PRUN, "-o", "e", "sh", "-c", "cd /; sleep 0.5") for _ in range(2)]
    assert [job.communicate()[0] for job in jobs] == ["", ""]
    assert [Report(folder).run["ranks"] for folder in os.listdir()] == [2, 2]


@pytest.mark.parametrize("launcher", [*FAMILIES, "srun"])
@pytest.mark.alone
def test_ranks_whose_environment_was_cleaned(launcher, slurm):
    command = launcher if launcher == "srun" else f"mpirun.{launcher}"
    need(command)
    assert run(command, "-n", 3, "env", "-i", PRUN, "/bin/true", env=slurm).returncode == 0
    report = only_experiment()
    assert (report.run["ranks"], report.run["ranks_expected"]) == (3, None)
    assert re.search("numbered as they arrive.*pass on (OMPI_COMM_WORLD_RANK|PMI_RANK|SLURM_PROCID)", report.notes)


def test_ranks_that_cannot_see_their_launcher_say_so():
    own_pids = ["unshare", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    if run(*own_pids, "true").returncode:
        pytest.skip("pid namespaces are not available here")
    said = run(*own_pids, "env", "-i", "APPTAINER_CONTAINER=image", PRUN, "/bin/true").stderr
    assert "hides any launcher" in said and "pass on the launcher's variables" in said


@pytest.mark.parametrize("family", FAMILIES)
def test_one_rank_without_prun(family):
    program = ranks_program(family)
    assert run(f"mpirun.{family}", "-n", 1, PRUN, program, ":", "-n", 1, program).stdout == "2 ranks, sum 1\n"
    assert only_experiment().run["missing_ranks"] == "1"


@pytest.mark.parametrize("family", FAMILIES)
def test_short_report_waits_for_all_ranks(family):
    report = run(f"mpirun.{family}", "-n", 2, PRUN, "-r", ranks_program(family)).stderr
    assert report.count("Table 1") == 1 and "every rank exited with status 0" in report


@pytest.mark.parametrize("family", FAMILIES)
def test_mpi_abort(family):
    assert run(f"mpirun.{family}", "-n", 2, PRUN, ranks_program(family), "abort").returncode != 0
    # Hydra does not wait for the last save.
    wait_until(lambda: len(os.listdir()) == 1 and "still running" not in only_experiment().text())
    report = only_experiment()
    solve = report.function("solve")["cpu_total"]
    assert [solve["min"], solve["max"]] == near([0.3, 0.6], 0.06)
    assert "rank 1 called MPI_Abort with code 7" in report.text()


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.alone
def test_mpi_abort_under_srun(family, slurm):
    assert run("srun", SLURM_PLUGINS[family], "-n", 2, PRUN, "-o", "e", ranks_program(family), "abort", env=slurm).returncode != 0
    report = Report("e")
    assert report.function("solve")["cpu_total"]["max"] == near(0.6, 0.06)
    assert "rank 1 called MPI_Abort with code 7" in report.text()


@pytest.mark.parametrize("binding", [1, 2, 3], ids=["mpif.h", "mpi", "mpi_f08"])
@pytest.mark.parametrize("family", FAMILIES)
def test_fortran_bindings_have_the_c_name(family, binding):
    check_fortran(DEBIAN[family], binding, MODES[binding % len(MODES)])


@pytest.mark.parametrize("mode", MODES)
def test_mpi4py(mode):
    need("mpirun.openmpi")
    if run(sys.executable, "-c", "import mpi4py").returncode:
        pytest.skip("mpi4py is not installed")
    script = "from mpi4py import MPI; import time; time.sleep(0.4 * MPI.COMM_WORLD.rank); MPI.COMM_WORLD.Barrier()"
    assert run("mpirun.openmpi", "-n", 2, PRUN, "--inject", mode, "-g", "mpi", sys.executable, "-c", script).returncode == 0
    report = only_experiment()
    assert report.row("MPI_Barrier")[0] == "MPI" and report.function("MPI_Barrier")["calls"] == 2


@pytest.mark.parametrize("mode", MODES)
def test_mpich_loaded_late_and_privately(mode):
    need("mpirun.mpich")
    script = "import ctypes; m = ctypes.CDLL('libmpich.so.12'); m.MPI_Init(0, 0); m.MPI_Barrier(0x44000000); m.MPI_Finalize()"
    assert run("mpirun.mpich", "-n", 2, PRUN, "--inject", mode, "-g", "mpi", sys.executable, "-c", script).returncode == 0
    assert only_experiment().function("MPI_Barrier")["calls"] == 2


def messages(family):
    return messages_program(DEBIAN[family])


@pytest.mark.parametrize("beside_tool", [False, True], ids=["alone", "beside_tool"])
@pytest.mark.parametrize("mode", ["audit", "preload"])
@pytest.mark.parametrize("family", FAMILIES)
def test_calls_and_bytes_are_exact(family, mode, beside_tool):
    tool = build("known/pmpi_tool.c", "-shared", "-fPIC", compiler=f"mpicc.{family}") if beside_tool else ""
    command = ["env", f"LD_PRELOAD={tool}", messages(family), "counts"]
    result = run(f"mpirun.{family}", "-n", 2, PRUN, "-w", "-g", "heap", "--inject", mode, *command)
    assert (result.returncode, result.stdout) == (0, "the tool saw 5\n" * 2 * beside_tool), result.stderr
    report = only_experiment()
    functions = {row["name"][4:]: row for row in report.json["mpi"]["functions"]}
    assert calls_and_bytes(report) == {**COUNTS, **FILES, **START_AND_END["init"]}
    assert functions["Send"]["size_bins"] == [0, 0, 10, 0, 0, 0, 0]
    assert functions["Isend"]["size_bins"] == [0, 0, 0, 0, 2, 0, 0]
    assert [site["caller"] for site in report.json["mpi"]["sites"] if site["name"] == "MPI_Allreduce"] == ["collect"]
    files = report.json["io"]["files"]
    assert sum(row["bytes"] for row in files if row["path"].endswith("shared.dat") and "write" in row["name"]) == 16000
    assert "MPI_Isend in exchange (messages.c:" in report.text("-O", "mpi", "-T")


def test_large_counts():
    check_large_counts(DEBIAN["mpich"])


@pytest.mark.parametrize("family", FAMILIES)
def test_intercommunicator(family):
    check_intercommunicator(DEBIAN[family])


@pytest.mark.parametrize("family", FAMILIES)
def test_persistent_requests_and_neighbours(family):
    check_persistent_requests(DEBIAN[family])


@pytest.mark.parametrize("family", FAMILIES)
def test_mpi_io_names_its_file(family):
    report = DEBIAN[family].profile(messages_program(DEBIAN[family]), "counts")
    (file,) = [row for row in report.json["io"]["patterns"] if row["pattern"].endswith("/shared.dat")]
    assert (file["write"]["calls"], file["write"]["bytes"], file["metadata"]["calls"]) == (2, 16000, 4)


def test_bad_arguments():
    check_bad_arguments(DEBIAN["mpich"], "returned")


def test_a_handle_that_is_used_again_makes_no_message():
    report = DEBIAN["mpich"].profile(messages("mpich"), "reused_handles", ranks=1)
    assert [message for message, _ in messages_of(report, "receive")] == [(0, 0, 1, 4)] * 599 + [(0, 0, 2, 4)] * 600


@pytest.mark.parametrize("under", [None, "MPI_", "PMPI_"], ids=["serial", "layer", "layer_like_a_tool"])
@pytest.mark.parametrize("mode", MODES)
def test_an_unknown_mpi_gets_calls_and_a_note(mode, under):
    layer = [f'-DUNDER="{under}"', "-Wl,--no-as-needed", f"-l:{need_library('libmpich.so.12')}"] if under else []
    library = build("known/strange_mpi.c", *LIBRARY, *layer, name="libmpi.so")
    report = profile(build("known/strange_mpi.c", "-DPROGRAM", library), options=[*ALL_DETAIL, "--inject", mode])
    once, thrice = dict.fromkeys(["Init", "Comm_rank", "Finalize"], (1, 0)), dict.fromkeys(["Send", "Recv", "Bcast"], (3, 0))
    assert calls_and_bytes(report) == {**once, **thrice} and not messages_of(report, "send")
    assert "does not know this MPI's ABI" in report.notes


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.alone
def test_mpi_sync_splits_the_wait_from_the_work(family):
    assert run(f"mpirun.{family}", "-n", 2, PRUN, "--mpi-sync", ranks_program(family)).stdout == "2 ranks, sum 1\n"
    report = only_experiment()
    exact = {row["name"]: row for row in report.json["mpi"]["functions"]}
    assert "MPI_Barrier" not in exact and exact["MPI_Allreduce(sync)"]["calls"] == 2
    assert exact["MPI_Allreduce(sync)"]["time"]["max"] > 2 * exact["MPI_Allreduce"]["time"]["max"]
    group, seconds = report.row("MPI_Allreduce(sync)")
    assert group == "MPI_SYNC" and seconds > 0.04 and report.seconds("MPI_Barrier") == 0


@pytest.mark.parametrize("family", FAMILIES)
def test_a_hung_job_shows_where_its_ranks_are(family):
    def places():
        found = len(list(Path("e").glob("ranks/0/*.rank"))) == 3
        return {place["ranks"]: place["stack"][-2:] for place in Report("e").json["now"]} if found else None

    with start(f"mpirun.{family}", "-n", 3, PRUN, "-o", "e", messages(family), "deadlock") as job:
        try:
            wait_until(lambda: places() == {"0": ["deadlock", "MPI_Recv"], "1-2": ["deadlock", "MPI_Barrier"]})
            assert "ranks 1-2:\n    MPI_Barrier\n    deadlock\n    main\n" in Report("e").text()
        finally:
            job.terminate()


@pytest.mark.parametrize("policy", ["active", "passive"])
@pytest.mark.alone
def test_serial_part_of_a_hybrid_program(policy):
    command = ["mpirun.openmpi", "--bind-to", "none", "-n", 1, PRUN, messages("openmpi"), "hybrid"]
    result = run(*command, env={"OMP_WAIT_POLICY": policy})
    serial, wall = map(float, result.stdout.split())
    report = only_experiment()
    assert report.row("serial_part")[1] / report.run["wall_seconds"] == near(serial / wall, 0.04 + result.stolen_seconds / wall)


@pytest.mark.alone
def test_steps_of_one_job(slurm):
    script = f"#!/bin/sh\nfor step in 1 2; do srun -n 2 --overlap {PRUN} sh -c 'cd /; sleep 0.3' & done; wait\n"
    job = run("sbatch", "--parsable", "-n", 2, "-o", "/dev/null", input=script, env=slurm).stdout.strip()
    wait_until(lambda: not run("squeue", "-h", "-j", job, env=slurm).stdout)
    assert sorted(os.listdir()) == [f"sh+{job}.0", f"sh+{job}.1"]
    assert all(Report(folder).run["complete"] for folder in os.listdir())


@pytest.mark.alone
def test_a_refusal_is_said_once(slurm):
    result = run("srun", "-n", 4, PRUN, "-E", "nonsense", "true", env=slurm)
    assert (result.returncode, result.stderr.count("unknown event")) == (125, 1)


def start_step(slurm, case, tasks):
    step = start("srun", "-u", "-n", tasks, PRUN, "-o", "e", build("known/endings.c"), case, env=slurm)
    for _ in range(tasks):
        step.stdout.readline()
    return step, Report("e").run["job"].split(".")[0]


@pytest.mark.alone
def test_scancel_signal_arrives_once(slurm):
    step, job = start_step(slurm, "reports_signals", 1)
    run("scancel", "--signal=USR1", job, env=slurm)
    assert step.stdout.readline() == "10\n"
    time.sleep(0.3)
    run("scancel", "--signal=TERM", job, env=slurm)
    assert step.communicate()[0] == "15\n"


@pytest.mark.alone
def test_scancel_loses_nothing(slurm):
    step, job = start_step(slurm, "keeps_working", 2)
    run("scancel", job, env=slurm)
    step.communicate()
    wait_until(lambda: not run("squeue", "-h", "-j", job, env=slurm).stdout)
    report = Report("e")
    assert report.function("last_work")["total"]["min"] > 0.28
    assert "every rank killed by SIGTERM" in report.text()


@pytest.mark.alone
def test_lammps_under_srun(slurm):
    need("lmp")
    if not MELT.exists():
        pytest.skip("lammps-examples is not installed")
    Path("in.melt").write_text(re.sub(r"(?m)^run.*", "run 1500", MELT.read_text()))
    result = run("srun", "--mpi=pmix", "-n", 2, PRUN, "-E", "PAPI_TOT_CYC", "-g", "mpi", "lmp", "-in", "in.melt", env=slurm, timeout=300)
    assert result.returncode == 0, result.stderr
    report = only_experiment()
    # By time: the loader's brief waits for pages are cut, and each of them counts as a sample.
    assert report.seconds("[cut]", "total") <= 0.01 * report.total("self")
    assert sum(path.stat().st_size for path in report.folder.rglob("*")) < 1_000_000
    group, seconds = report.row("LAMMPS_NS::PairLJCut::compute")
    # LAMMPS's timer runs on while a rank has no core, which a busy machine makes common.
    pair = float(re.search(r"(?m)^Pair +\|[^|]*\| *([\d.]+)", result.stdout)[1])
    assert group == "USER" and 0.93 * pair - report.waiting_for_core() / 2 < seconds < 1.05 * pair
    comm = float(re.search(r"(?m)^Comm +\|[^|]*\| *([\d.]+)", result.stdout)[1])
    in_mpi = sum(site["time"]["mean"] for site in report.json["mpi"]["sites"] if "CommBrick" in site["caller"])
    steps = ("forward_comm(int)", "reverse_comm()", "exchange()", "borders()")
    sampled = sum(report.seconds(f"LAMMPS_NS::CommBrick::{step}", "total") for step in steps) / 2
    off_core = report.waiting_for_core() / 2
    tolerance = 0.1 * comm + 4 * math.sqrt(comm / 2 / report.quality["frequency"])
    assert 0 < in_mpi < comm and comm - tolerance - off_core < sampled < comm + tolerance
