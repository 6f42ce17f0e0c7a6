"""Each wait is charged to the stack that waited. The truth is the program's own clocks."""

import os
import signal
import time
from collections import defaultdict
from pathlib import Path

import pytest

from annotated import WITH_LIBPRUN
from harness import PRUN, Report, build, near, need, need_perf_events, process_state, profile, run, start, wait_until
from test_recorder import recorder_of

pytestmark = pytest.mark.alone

CORE = "[waiting for a core]"
ONE_CORE = ["taskset", "-c", max(os.sched_getaffinity(0))]
MAIN, OTHERS = ["--metric", "off_cpu"], ["--metric", "waiting"]


class Timed:
    """A run of timed_waits.c. Its first comment explains the plans."""

    def __init__(self, *plans, flags=(), **options):
        need("taskset")
        self.report = profile(build("known/timed_waits.c", *flags), *plans, **options)
        self.wall, self.off_cpu, self.queued = defaultdict(float), defaultdict(float), defaultdict(float)
        for name, wall, cpu, queued in map(str.split, self.report.launch.stdout.splitlines()):
            self.wall[name[-1]] += float(wall)
            self.off_cpu[name[-1]] += float(wall) - float(cpu)
            self.queued[name[-1]] += float(queued)

    def charged(self, letters, view, leaf=None):
        stacks = self.report.stacks(*view)
        return {
            letter: sum(seconds for stack, seconds in stacks if f"step_{letter}" in stack and leaf in (None, stack[-1]))
            for letter in letters
        }

    def close_to(self, truth, letters, share=0.05):
        """While the host of a virtual machine has prun's core, prun cannot look."""
        return {letter: near(truth[letter], share * truth[letter] + self.report.launch.stolen_seconds) for letter in letters}

    def blocked(self, letters, view):
        totals, queued = self.charged(letters, view), self.charged(letters, view, CORE)
        return {letter: totals[letter] - queued[letter] for letter in letters}

    def truly_blocked(self, letters, share=0.05):
        """Nothing tells the moment of a wake-up, so the wait for a core behind it may count as blocked."""
        truth = {letter: self.off_cpu[letter] - self.queued[letter] for letter in letters}
        stolen = self.report.launch.stolen_seconds
        return {letter: near(truth[letter], share * truth[letter] + self.queued[letter] + stolen) for letter in letters}

    def assert_main_waits(self, letters, share=0.05):
        assert self.blocked(letters, MAIN) == self.truly_blocked(letters, share)
        assert self.report.total("self") == pytest.approx(self.report.run["wall_seconds"], rel=0.01)


@pytest.mark.parametrize("under", [[], ONE_CORE], ids=["any core", "prun's core"])
@pytest.mark.parametrize(
    "plan",
    ["3:x60000,a40000,b40000,c10000", "1:x300000,a20000,b200000,c15000", "6:p10000,a12000,b20000/200:d100/1:c20000"],
    ids=["equal", "after long work or a long wait", "among bursts"],
)
def test_long_waits(plan, under):
    need_perf_events()
    Timed(plan, under=under).assert_main_waits("abc")


def test_brief_waits_have_no_bias():
    need_perf_events()
    run = Timed("400:x100,a500,b1500")
    # Nothing tells which of several brief waits then had to wait for a core.
    doubt = run.queued["a"] + run.queued["b"] + run.report.launch.stolen_seconds
    assert run.charged("ab", MAIN) == {letter: near(run.off_cpu[letter], 0.1 * run.off_cpu[letter] + doubt) for letter in "ab"}


def test_waits_in_a_program_without_the_sampler():
    need_perf_events()
    run = Timed("1:x100000/5:a30000,b10000", "1:d150000/5:c20000", flags=["-static"])
    run.assert_main_waits("ab")
    assert run.blocked("c", OTHERS) == run.truly_blocked("c")


def test_other_threads_and_processes_have_a_measure_of_their_own():
    need_perf_events()
    run = Timed("1:x100000,a150000", "10:b20000", "1:c30000", "fork", "5:d10000")
    assert run.blocked("abcd", OTHERS) == {**run.truly_blocked("bcd"), "a": 0}
    assert run.charged("bcd", MAIN) == dict.fromkeys("bcd", 0)
    run.assert_main_waits("a")


def test_a_crowd_of_threads_gets_estimates_and_a_note():
    need_perf_events()
    need("prlimit")
    run = Timed("1:x20000,d1000000", *["25:a10000,b30000"] * 12, under=["prlimit", "--memlock=65536"])
    charged = run.charged("ab", OTHERS)
    assert charged == run.close_to(run.off_cpu, "ab", 0.2) and "threads' waits are polled" in run.report.notes


def test_waits_for_a_core_go_to_the_stack_that_waited():
    need_perf_events()
    run = Timed("2:x100000,a50000", "1:y350000", under=ONE_CORE)
    assert run.queued["x"] > 0.1 and run.queued["y"] > 0.1
    assert run.charged("x", MAIN, CORE) == run.close_to(run.queued, "x", 0.1)
    assert run.charged("y", OTHERS, CORE) == run.close_to(run.queued, "y", 0.1)
    assert run.report.waiting_for_core() == pytest.approx(run.report.row(CORE)[1], abs=1e-3)
    run.assert_main_waits("a")


def test_a_thread_that_yields_waits_where_it_yields():
    need_perf_events()
    run = Timed("8:x10000,s30000", "1:y350000", under=ONE_CORE)
    assert run.charged("s", MAIN, CORE) == run.close_to(run.queued, "s", 0.2)


def test_a_lasting_frenzy_takes_all_perf_events_from_its_rank_until_it_is_over():
    need_perf_events()
    with start(*ONE_CORE, PRUN, "-o", "e", build("known/frenzy.c")) as job:
        recorder = recorder_of(job)

        def perf_events():
            return run("ls", "-l", f"/proc/{recorder}/fd").stdout.count("[perf_event]")

        # Each thread has a clock, a log and two bells.
        for wanted in 12, 0, 12:
            wait_until(lambda: perf_events() == wanted)
            print(file=job.stdin, flush=True)
        assert job.wait() == 0


def test_waits_in_and_after_a_lasting_frenzy_keep_their_places():
    need_perf_events()
    run = Timed("1:p800000/5:a30000,b20000/1:d500000", "1:c1000000,x10000", under=ONE_CORE)
    assert run.blocked("ab", MAIN) == run.truly_blocked("ab", 0.2)
    assert run.blocked("c", OTHERS) == run.truly_blocked("c", 0.2)


def test_without_perf_events_waits_are_polled():
    run = Timed("6:x40000,a40000,b40000", under=[build("known/forbid.c"), "perf_event_open"])
    run.assert_main_waits("ab", 0.1)
    assert "Waits are polled" in run.report.notes


def test_waits_that_cannot_be_looked_into_are_named():
    run = Timed("10:a20000", under=[build("known/forbid.c"), "process_vm_readv"])
    assert run.charged("a", MAIN)["a"] < 0.02 and run.report.seconds("[blocked]", "self") > 0.18
    assert "blocked time has no stacks" in run.report.notes


def test_a_stopped_job_waits_where_it_was_stopped():
    need_perf_events()
    with start(PRUN, "-o", "e", "sh", "-c", f"echo $$; exec {build('known/timed_waits.c')} 1:x400000,a20000") as job:
        program = int(job.stdout.readline())
        wait_until(lambda: int(Path(f"/proc/{program}/schedstat").read_text().split()[0]) > 50e6, pause=0.001)
        os.killpg(job.pid, signal.SIGSTOP)
        wait_until(lambda: process_state(program) == "T")
        time.sleep(0.3)
        os.killpg(job.pid, signal.SIGCONT)
        walls = {line.split()[0]: float(line.split()[1]) for line in job.stdout}
    assert walls["step_x"] > 0.7 and Report("e").seconds("step_x", "total") == pytest.approx(walls["step_x"], rel=0.05)


def test_a_workers_waits_hang_under_the_code_that_it_works_for():
    need_perf_events()
    report = profile(build("known/own_work.c", "-fopenmp", *WITH_LIBPRUN), "parallel_naps")
    naps = [(stack, seconds) for view in (MAIN, OTHERS) for stack, seconds in report.stacks(*view) if "nap" in stack]
    assert {tuple(stack[stack.index("main") : stack.index("nap")]) for stack, _ in naps} == {("main", "parallel_naps", "opener")}
    assert sum(seconds for _, seconds in naps) > 0.19 - report.launch.stolen_seconds
