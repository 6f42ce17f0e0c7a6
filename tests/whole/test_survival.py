"""Never lose: profiles of jobs that die, and of machines that are short of something."""

import os
import random
import re
import resource
import signal
import time
from pathlib import Path

import pytest

from harness import PRUN, Report, build, near, need, process_state, profile, run, start, wait_until

pytestmark = pytest.mark.side_by_side

KILLS = int(os.environ.get("RANDOM_KILLS", "25"))


@pytest.mark.parametrize(
    "case,status,ending",
    [
        ("segfault", -signal.SIGSEGV, "killed by SIGSEGV"),
        ("aborts", -signal.SIGABRT, "killed by SIGABRT"),
        ("killed", -signal.SIGKILL, "killed by SIGKILL"),
        ("exits_at_once", 3, "exited with status 3"),
    ],
)
def test_everything_up_to_the_death(case, status, ending):
    report = profile(build("known/endings.c"), case, status=status)
    assert report.seconds("last_work") == near(0.3, 0.03)
    assert f"rank 0 {ending}" in report.text() and report.run["complete"]


def working(case, folder="experiment"):
    process = start(PRUN, "-q", "-o", folder, build("known/endings.c"), case)
    process.program = int(process.stdout.readline())
    return process


def kill_like_a_dying_node(process):
    """Kills prun's helpers first, so that nothing is left to save."""
    children = [int(pid) for pid in run("pgrep", "-P", process.pid).stdout.split()]
    for pid in [*(pid for pid in children if pid != process.program), process.pid]:
        os.kill(pid, signal.SIGKILL)


def test_sigterm_saves_at_once():
    need("pgrep")
    with working("ignores_term") as process:
        rank_file = Path("experiment/ranks/0/0.rank")
        before = rank_file.read_bytes()
        process.terminate()
        wait_until(lambda: rank_file.read_bytes() != before)
        kill_like_a_dying_node(process)
    report = Report("experiment")
    assert report.seconds("last_work") > 0.28 and not report.run["complete"]


def test_a_running_job_can_be_read_and_its_last_save_survives():
    need("pgrep")
    with working("keeps_working") as process:
        wait_until(lambda: Report("experiment").seconds("last_work") > 0.3)
        kill_like_a_dying_node(process)
        wait_until(lambda: process_state(process.program) == "Z")
    report = Report("experiment")
    assert report.seconds("last_work") > 0.3 and not report.run["complete"]
    assert "still running, or killed" in report.text()


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_sigkill_to_prun_or_its_group_loses_nothing(send):
    with working("keeps_working") as process:
        send(process.pid, signal.SIGKILL)
        process.stderr.read()
    report = Report("experiment")
    assert report.seconds("last_work") > 0.28 and "killed by SIGKILL, together with prun" in report.text()


def test_kills_at_random_instants():
    chance = random.Random(1)
    program = build("known/endings.c")
    for number in range(KILLS):
        folder = Path(f"experiment{number}")
        with start(PRUN, "-q", "-F", 5000, "-o", folder, program, "many_stacks") as process:
            wait_until((folder / "ranks/0/0.rank").exists)
            # SIGTERM starts a save, which the kill then often lands in.
            time.sleep(chance.uniform(0, 0.15))
            if chance.random() < 0.7:
                process.terminate()
                time.sleep(chance.uniform(0, 0.06))
            chance.choice([os.kill, os.killpg])(process.pid, signal.SIGKILL)
        report = Report(folder)
        assert report.run["ranks"] == 1 and report.run["damaged_ranks"] == []


def test_full_table_costs_one_warning_and_no_time():
    report = profile(build("known/endings.c"), "many_stacks", options=["--memory", 8, "-F", 2000])
    assert report.launch.stderr.count("warning") == 1 and "--memory" in report.notes
    assert report.quality["lost"] > 0 and report.seconds("[table full]") > 0.1
    assert report.total("cpu_self") == near(1, 0.1)


def test_memory_stays_under_its_cap():
    maps = run(PRUN, "cat", "/proc/self/smaps").stdout
    ((size, resident),) = re.findall(r"(?s)SYSV.*?Size: +(\d+).*?Rss: +(\d+)", maps)
    assert int(size) * 1024 < 30e6 + 14e6 + 6.5e6, "samples, regions and names"
    assert int(resident) * 1024 < 5e6


def limit(which, value):
    return lambda: resource.setrlimit(which, (value, value))


@pytest.mark.parametrize(
    "folder,setup",
    [("/proc/read-only", None), ("full", limit(resource.RLIMIT_FSIZE, 200))],
    ids=["read_only", "full"],
)
def test_unwritable_disk_costs_one_warning(folder, setup):
    result = run(PRUN, "-o", folder, "sh", "-c", "sleep 2; echo done; exit 4", preexec_fn=setup)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (4, "done\n", 1)
    assert "cannot write the profile" in result.stderr
    assert not list(Path().rglob("*.part"))


@pytest.mark.parametrize(
    "setup",
    [limit(resource.RLIMIT_MEMLOCK, 0), limit(resource.RLIMIT_NOFILE, 24), limit(resource.RLIMIT_SIGPENDING, 64)],
    ids=["locked_memory", "descriptors", "queued_signals"],
)
def test_threads_are_sampled_under_low_limits(setup):
    report = profile(build("awkward/calls.c"), "more_threads_than_descriptors", preexec_fn=setup)
    assert report.seconds("work") == near(0.06, 0.03) and report.run["threads"]["max"] == 301
    assert report.launch.stderr.count("warning") <= 1
