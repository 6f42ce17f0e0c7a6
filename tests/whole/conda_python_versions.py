"""What only conda-forge's Pythons can show. `make check-python` runs these."""

import pytest

from harness import profile
from pythons import SCRIPTS, Stacks, conda_python, native_library, python_names, python_part

pytestmark = pytest.mark.side_by_side


def test_an_unknown_interpreter_gets_native_stacks_and_one_note():
    report = profile(conda_python("3.8"), SCRIPTS / "cases.py", native_library(), "forked")
    assert not any(python_part(stack) for stack, _ in Stacks().running())
    assert report.seconds("burn_in_c") > 0.05
    assert [note for note in report.run["notes"] if "prun does not know this interpreter" in note] == [note for note in report.run["notes"] if "Python" in note] != []


@pytest.mark.parametrize("version", ["3.13", "3.14"])
@pytest.mark.parametrize("variable", ["PYTHON_JIT", "PYTHONPERFSUPPORT"])
def test_generated_code_of_pythons_own_leaves_its_frames_whole(version, variable):
    profile(conda_python(version), SCRIPTS / "split.py", native_library(), env={variable: 1})
    counting = [(stack, seconds) for stack, seconds in Stacks().running() if "in_python" in python_names(stack)]
    assert sum(seconds for _, seconds in counting) > 0.4
    assert {python_names(stack)[0] for stack, _ in counting} == {"<module>"}


def test_a_subinterpreters_frames_are_below_those_that_entered_it():
    inner = "import time\ndef inner():\n while time.thread_time() < 0.4: sum(range(9999))\ninner()"
    script = f"from concurrent import interpreters\ndef outer(): interpreters.create().exec({inner!r})\nouter()"
    profile(conda_python("3.14"), "-c", script)
    names = {tuple(python_names(stack)) for stack, _ in Stacks().running() if "inner" in python_names(stack)}
    assert names == {("<module>", "outer", "Interpreter.exec", "<module>", "inner")}
