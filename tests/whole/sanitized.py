"""A fault in a sanitized program fails `make check-sanitizers`, even if the test that met it passes."""

import pytest

from harness import LIBRARY, PRUN, REPORT, ROOT, TESTED, build, run


def watched(*command):
    return run(ROOT / "tests/sanitizers/fail-on-report.sh", TESTED / "logs", *command)


def watched_whatever_its_status(*command):
    return watched("sh", "-c", '"$@" >/dev/null 2>&1; true', "-", *command)


def with_overflow_in(program):
    return ["env", f"LD_PRELOAD={build('known/heap_overflow.c', *LIBRARY, '-fno-builtin')}", f"OVERFLOW_IN={program}"]


@pytest.mark.parametrize("program", ["prun", "prun-recorder", "prun-report"])
def test_a_heap_overflow_fails(program):
    result = watched_whatever_its_status(*with_overflow_in(program), REPORT if program == "prun-report" else PRUN, "true")
    assert result.returncode == 1 and "heap-buffer-overflow" in result.stdout


def test_undefined_behaviour_fails():
    result = watched_whatever_its_status(TESTED / "tests/signed-overflow")
    assert result.returncode == 1 and "signed integer overflow" in result.stdout


def test_without_a_fault_the_commands_status_stands():
    result = watched(*with_overflow_in("nothing"), PRUN, "-q", "sh", "-c", "exit 3")
    assert (result.returncode, result.stdout, result.stderr) == (3, "", "")
