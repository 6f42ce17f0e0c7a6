"""CPython's regression tests and stress-ng's stressors pass under prun as they do alone. `make soak` runs these."""

import functools
import importlib.util
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness import MODES, PRUN, Report, need, run
from test_corpus import EVERY_GROUP, with_late_counter

WAYS = {
    "plain": lambda: [PRUN, "--inject", MODES[0], "-F", 5000],
    "groups": lambda: [PRUN, "--inject", "preload", "-F", 1000, *EVERY_GROUP],
    "counter": lambda: [*with_late_counter(), PRUN, "-E", "cycles@500000"],
}

# None of these leaves the machine, changes its settings or signals a stranger.
PYTHON_MODULES = """ctypes eintr epoll faulthandler fcntl fork1 mmap os poll popen posix pty queue resource select
    selectors signal subprocess thread threading threading_local threadsignals wait3 wait4""".split()
STRESSORS = """alarm bad-altstack context dynlib eventfd exit-group fifo fork fp-error futex getrandom itimer longjmp
    malloc mprotect nanosleep pipe poll pthread ptrace regs rlimit rseq seccomp sem sendfile session sigabrt sigchld
    sigfd sigfpe sigio signal signest sigpending sigpipe sigq sigrt sigsegv sigsuspend sigtrap sleep stackmmap timer
    timerfd tsc usersyscall vdso vfork wait zero zombie""".split()
BOUNDS = {
    "malloc": ["--malloc-max", 1024],
    "pthread": ["--pthread-max", 32],
    "sleep": ["--sleep-max", 16],
    "zombie": ["--zombie-max", 32],
}


def under(way):
    return [*WAYS[way](), "-q", "-o", Path("experiment").absolute()]


def passed_in(module, *prefix):
    """The names of the module's tests that pass."""
    with tempfile.TemporaryDirectory() as folder:
        results = Path(folder) / "results.xml"
        finished = run(*prefix, sys.executable, "-m", "test", "--junit-xml", results, f"test_{module}", timeout=900)
        print(finished.stdout, finished.stderr)
        cases = ElementTree.parse(results).iter("testcase")
        return {case.get("name") for case in cases if not {"failure", "error", "skipped"} & {part.tag for part in case}}


passed_alone = functools.lru_cache(passed_in)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("module", PYTHON_MODULES)
def test_cpython(module, way):
    if not importlib.util.find_spec("test.test_signal"):
        pytest.skip("CPython's test suite is not installed")
    assert passed_alone(module)
    assert passed_alone(module) - passed_in(module, *under(way)) == set()
    assert Report("experiment").quality["samples"] > 0


def stress(stressor, *prefix):
    finished = run(*prefix, "stress-ng", f"--{stressor}", 1, *BOUNDS.get(stressor, []), "--timeout", 1, "--verify")
    complaints = [line for line in (finished.stdout + finished.stderr).splitlines() if " fail:" in line]
    return finished.returncode, complaints, "skipped" in finished.stdout + finished.stderr


stress_alone = functools.lru_cache(stress)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("stressor", STRESSORS)
def test_stress_ng(stressor, way):
    need("stress-ng")
    if stress_alone(stressor) != (0, [], False):
        pytest.skip(f"{stressor} does not pass on this machine, even alone")
    assert stress(stressor, *under(way)) == (0, [], False)
    assert Report("experiment").run["complete"]
