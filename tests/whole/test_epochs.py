"""What the recorder keeps of when things happened, as --window shows it."""

import json
import os
import signal

import pytest

from harness import PRUN, Report, build, near, start, wait_until

pytestmark = pytest.mark.side_by_side

MEMORY = 64 << 20


def phases_of(report, dates):
    """For the middle third of each phase: the seconds by function, the window's length, and the peak memory."""
    times = [float(date) - report.run["start"] for date in dates]
    for begin, end in zip(times, times[1:]):
        # A time is good to an epoch, and on a busy machine the epochs lengthen with the phases.
        margin = (end - begin) / 3
        shown = json.loads(report.text("--format", "json", "--window", f"{begin + margin:.3f}-{end - margin:.3f}"))
        seconds = {function["name"]: function["total" if function["name"] == "usleep" else "cpu_total"]["sum"] for function in shown["functions"]}
        yield seconds, shown["run"]["window"]["to"] - shown["run"]["window"]["from"], shown["run"]["peak_memory_bytes"]["max"]


@pytest.mark.parametrize("fate", ["ends", "is_killed", "still_runs"])
def test_each_phase_is_in_its_own_epochs(fate):
    with start(PRUN, "-q", "-o", "experiment", build("known/phases.c"), *["wait"] * (fate != "ends")) as job:
        dates = [job.stdout.readline() for _ in range(4)]
        try:
            if fate == "is_killed":
                os.killpg(job.pid, signal.SIGKILL)
            if fate == "still_runs":
                wait_until(lambda: Report("experiment").seconds("late_work") > 0.25, pause=0.2)
            else:
                job.communicate()
            (early, _, small), (asleep, length, _), (late, _, large) = phases_of(Report("experiment"), dates)
        finally:
            job.kill()
    names = {"early_work", "usleep", "late_work"}
    assert [{name for name in names if seconds.get(name)} for seconds in (early, asleep, late)] == [{"early_work"}, {"usleep"}, {"late_work"}]
    assert asleep["usleep"] == near(length, 0.2 * length)
    assert small < MEMORY < large
