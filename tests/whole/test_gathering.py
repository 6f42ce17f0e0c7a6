"""The ranks of one host keep their profiles in one file."""

import os
import re
import signal
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness import PRUN, REPORT, Report, build, need, run, start, wait_until

pytestmark = pytest.mark.side_by_side

RANKS = 16


def variables_of(rank):
    return {"SLURM_JOB_ID": 7, "SLURM_STEP_ID": 0, "SLURM_PROCID": rank, "SLURM_STEP_NUM_TASKS": RANKS}


def files_of(folder):
    return sorted(path.suffix for path in Path(folder).rglob("*.rank*") if path.suffix != ".part")


@pytest.fixture
def start_rank():
    """Each rank runs until its input ends."""
    with ExitStack() as stack:

        def start_one(rank, under=(), ending="true"):
            job = stack.enter_context(start(*under, PRUN, "-q", "-o", "job", "sh", "-c", f"echo; read line; {ending}", env=variables_of(rank)))
            stack.callback(job.kill)
            assert job.stdout.readline() == "\n"
            return job

        yield start_one


def family_of(pid):
    children = [int(child) for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()]
    return [pid, *(member for child in children for member in family_of(child))]


def send_to_all(jobs, number):
    """The recorders too, which are outside the jobs' process groups."""
    for pid in [pid for job in jobs for pid in family_of(job.pid)]:
        os.kill(pid, number)


def kill_outright(jobs):
    send_to_all(jobs, signal.SIGSTOP)
    for pid in [pid for job in jobs for pid in family_of(job.pid)][::-1]:
        os.kill(pid, signal.SIGKILL)


def expanded(ranks):
    for first, last, stride in re.findall(r"(\d+)(?:-(\d+))?(?::(\d+))?", ranks):
        yield from range(int(first), int(last or first) + 1, int(stride or 1))


def ended_ranks():
    endings = Report("job").run["endings"]
    return sorted(rank for ending in endings if ending["exit_code"] is not None for rank in expanded(ending["ranks"]))


def test_a_real_job_leaves_few_files_and_operations():
    need("strace", "mpirun.mpich")
    folder = Path("job").resolve()
    tracing = ["strace", "-f", "--seccomp-bpf", "-o", "calls", "-e", "trace=%file"]
    assert run(*tracing, "mpirun.mpich", "-n", 64, PRUN, "-o", folder, build("known/long_run.c"), 0.03, timeout=300).returncode == 0
    operations = sum(f'"{folder}' in line and "execve" not in line for line in Path("calls").read_text().splitlines())
    report = Report(folder)
    assert (report.run["ranks"], report.run["complete"]) == (64, True) and report.total("cpu_self") > 64 * 0.03
    # A rank does not wait long for one that a crowded machine holds up.
    alone = files_of(folder).count(".rank")
    assert files_of(folder).count(".ranks") == 1 and alone < 8
    # Alone, each rank takes seven. The host's file takes two, at most every 0.3 s, for as long as strace stretches the job.
    assert operations <= 30 + 12 * alone + 2 * (report.run["wall_seconds"] + 1) / 0.3


def test_periodic_saves_outlive_a_kill_and_the_first_rank(start_rank):
    jobs = [start_rank(rank) for rank in range(4)]
    jobs[0].communicate("")
    assert ended_ranks() == [0]
    wait_until(lambda: [rank["wall"] > 0.5 for rank in Report("job").json["per_rank"][1:]] == [True] * 3, pause=0.2)
    kill_outright(jobs[1:])
    assert Report("job").run["ranks"] == 4 and files_of("job") == [".ranks"]


def test_a_rush_of_endings_is_written_by_those_who_stay(start_rank):
    jobs = [start_rank(rank) for rank in range(6)]
    for job in jobs[1:]:
        job.stdin.close()
    assert [job.wait(30) for job in jobs[1:]] == [0] * 5
    wait_until(lambda: ended_ranks() == [1, 2, 3, 4, 5], pause=0.1)


def test_a_rank_that_fails_counts_on_nobody(start_rank):
    stopped, failing = start_rank(0), start_rank(1, ending="exit 3")
    send_to_all([stopped], signal.SIGSTOP)
    failing.communicate("", timeout=30)
    kill_outright([stopped])
    assert failing.returncode == 3 and ended_ranks() == [1]


def test_ranks_that_cannot_meet_lose_nothing(start_rank):
    apart = ["unshare", "--map-current-user", "--net"]
    if run(*apart, "true").returncode:
        pytest.skip("user namespaces are forbidden here")
    for job in [start_rank(rank, under=apart) for rank in range(RANKS)]:
        job.communicate("")
    assert ended_ranks() == list(range(RANKS)) and files_of("job") == [".rank"] * RANKS


def test_a_profile_too_large_for_the_host_goes_alone(start_rank):
    need("prlimit")
    first = start_rank(0)
    # The host's memory is a file, and this limit ends before the first post.
    for job in start_rank(1, under=["prlimit", "--fsize=60000"]), start_rank(2), first:
        job.communicate("")
    assert ended_ranks() == [0, 1, 2] and files_of("job") == [".rank", ".ranks"]


@pytest.mark.parametrize("is_alone", [False, True])
def test_a_task_that_runs_prun_twice(start_rank, is_alone):
    others = [] if is_alone else [start_rank(0)]
    for word in "first", "second":
        assert run(PRUN, "-o", "job", "echo", word, env=variables_of(1)).returncode == 0
    for job in others:
        job.communicate("")
    assert sorted(os.listdir()) == ["job", "job+7.0"]
    assert Report("job+7.0").run["command"] == ["echo", "second"] and 1 in ended_ranks()


def test_a_hosts_file_that_is_cut_short_costs_only_its_last_ranks(start_rank):
    for job in [start_rank(rank) for rank in range(3)]:
        job.communicate("")
    (path,) = Path("job/hosts").iterdir()
    os.truncate(path, path.stat().st_size - 1)
    assert ended_ranks() == [0, 1] and "cut short" in run(REPORT, "job").stdout
