"""In CI, a skip fails unless expected_skips.py lists it and the machine gives cause for it."""

import re
import sys
from pathlib import Path

import pytest

from harness import run

pytestmark = [pytest.mark.side_by_side, pytest.mark.unsanitized]

TESTS = """
import pytest

def test_listed():
    pytest.skip("go is not installed")

def test_unlisted():
    pytest.skip("the finding was missed")

@pytest.fixture
def missing():
    pytest.importorskip("no_such_module")

def test_in_a_fixture(missing):
    pass

@pytest.mark.xfail(reason="known to be wrong")
def test_known_failure():
    assert False
"""
UNLISTED = {"test_unlisted", "test_in_a_fixture", "test_known_failure", "test_whole_file.py"}


@pytest.mark.parametrize(
    "variables,failing",
    [
        ([], set()),
        (["ONLY_EXPECTED_SKIPS=1"], {"test_listed", *UNLISTED}),
        (["ONLY_EXPECTED_SKIPS=1", "OTHER_SYSTEM=el8"], UNLISTED),
    ],
    ids=["outside_ci", "without_cause", "with_cause"],
)
def test_which_skips_fail(variables, failing):
    Path("test_some.py").write_text(TESTS)
    Path("test_whole_file.py").write_text("import pytest\npytest.importorskip('no_such_module')\n")
    command = [sys.executable, "-B", "-m", "pytest", "-p", "conftest", "-rfE", "--basetemp=inner", "--continue-on-collection-errors"]
    result = run("env", "-u", "ONLY_EXPECTED_SKIPS", "-u", "OTHER_SYSTEM", *variables, *command, env={"PYTHONPATH": Path(__file__).parent})
    assert set(re.findall(r"(?m)^(?:FAILED|ERROR) (?:\S+::)?(\S+)", result.stdout)) == failing
    assert result.returncode == bool(failing), result.stdout
