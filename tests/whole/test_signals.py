"""Signals reach the program as if prun were not in between."""

import os
import pty
import re
import signal
import time
from pathlib import Path

import pytest

from harness import PRUN, build, need, process_state, run, start, wait_until

pytestmark = pytest.mark.side_by_side


@pytest.fixture
def job():
    """prun over a program that prints each signal that it gets, in a group of their own."""
    command = [PRUN, "-q", build("known/endings.c"), "reports_signals"]
    with start(*command, start_new_session=False, preexec_fn=os.setpgrp) as process:
        process.program = int(process.stdout.readline())
        yield process
        process.kill()


def signals_received(job):
    # A wrongly forwarded copy would have come by now.
    time.sleep(0.3)
    job.terminate()
    return [int(line) for line in job.stdout][:-1]


SOME_SIGNALS = [signal.SIGINT, signal.SIGUSR1, signal.SIGURG, signal.SIGCHLD, signal.SIGSEGV, signal.SIGRTMIN + 1]


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_each_signal_arrives_once(job, send):
    for number in SOME_SIGNALS:
        send(job.pid, number)
        assert int(job.stdout.readline()) == number
    assert signals_received(job) == []


def test_a_lone_signal_after_a_group_signal_arrives_too(job):
    for send in (os.killpg, os.kill, os.killpg):
        send(job.pid, signal.SIGUSR2)
        assert int(job.stdout.readline()) == signal.SIGUSR2
        time.sleep(0.2)
    assert signals_received(job) == []


def test_control_c_arrives_once():
    pid, terminal = pty.fork()
    if pid == 0:
        os.execv(PRUN, [PRUN, "-q", build("known/endings.c"), "reports_signals"])
    with open(terminal) as screen:
        screen.readline()
        os.write(terminal, b"\x03")
        assert screen.readline().replace("^C", "") == "02\n"
        time.sleep(0.3)
        os.kill(pid, signal.SIGTERM)
        # The terminal may echo the key only after the program has answered it.
        assert screen.readline().replace("^C", "") == "15\n"
        assert os.waitpid(pid, 0)[1] == 0


@pytest.mark.parametrize("number", [signal.SIGTSTP, signal.SIGSTOP])
@pytest.mark.parametrize("target", ["group", "prun", "program"])
def test_stop_and_continue(job, number, target):
    pid = {"group": -job.pid, "prun": job.pid, "program": job.program}[target]
    for _ in range(2):
        os.kill(pid, number)
        wait_until(lambda: process_state(job.program) == process_state(job.pid) == "T")
        os.kill(pid, signal.SIGCONT)
        wait_until(lambda: "T" not in (process_state(job.program), process_state(job.pid)))
    assert signals_received(job) == [] and job.wait() == 0


def test_the_program_does_not_outlive_prun(job):
    job.kill()
    wait_until(lambda: process_state(job.program) == "Z")
    assert job.stderr.read() == ""


def test_a_signal_for_the_parent_goes_to_pruns_parent():
    script = f"trap 'echo got it' USR1; {PRUN} -q sh -c 'kill -USR1 $PPID; sleep 0.3; echo lived'"
    assert run("sh", "-c", script + "; true").stdout == "lived\ngot it\n"


def test_the_witness_sleeps_while_prun_runs(job):
    need("pgrep")
    (witness,) = run("pgrep", "-P", job.pid, "-x", "signal-witness").stdout.split()

    def wakings():
        return int(re.search(r"\nvoluntary_ctxt_switches:\s*(\d+)", Path(f"/proc/{witness}/status").read_text())[1])

    before = wakings()
    time.sleep(2)
    assert wakings() - before < 10


def test_a_stop_that_comes_while_prun_wakes_is_not_lost(job):
    """On one core and at the lowest priority, prun runs only after the test has acted."""
    cores = os.sched_getaffinity(0)
    os.sched_setscheduler(job.pid, os.SCHED_IDLE, os.sched_param(0))
    try:
        for pid in (0, job.pid):
            os.sched_setaffinity(pid, {min(cores)})
        for _ in range(3):
            os.kill(job.program, signal.SIGSTOP)
            wait_until(lambda: process_state(job.program) == process_state(job.pid) == "T")
            os.kill(job.program, signal.SIGCONT)
            wait_until(lambda: process_state(job.pid) != "T", pause=0)
    finally:
        os.sched_setaffinity(0, cores)
