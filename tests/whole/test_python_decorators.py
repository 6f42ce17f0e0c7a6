"""PerfFlowAspect's Python decorators give regions, and change nothing that the program can print."""

import pytest

from harness import MODES, near, profile, run
from pythons import SCRIPTS

pytestmark = pytest.mark.side_by_side


def command_of(python):
    return [python, "-B", SCRIPTS / "decorated.py"]


@pytest.mark.parametrize("mode", MODES)
def test_decorated_functions_are_regions(python, mode):
    report = profile(*command_of(python), options=["-F", 1000, "--inject", mode])
    alone = run(*command_of(python))
    assert alone.returncode == 0 and report.launch.stdout == alone.stdout
    regions = report.json["regions"]
    by_path = {tuple(region["path"][1:]): region for region in regions if region["name"] not in ("descend", "depth_at_the_limit")}
    assert {path: region["calls"] for path, region in by_path.items()} == {
        ("solve",): 1,
        ("solve", "Solver.step"): 3,
        ("fail",): 1,
        ("in_thread",): 1,
        ("explicit ∑",): 1,
    }
    assert sum(region["calls"] for region in regions if region["name"] == "descend") == 1000
    assert by_path["solve", "Solver.step"]["total"]["sum"] >= 0.15
    inside = report.stacks("--region", "Solver.step", "--threads", "all")
    assert sum(seconds for stack, seconds in inside if "burn" in stack) == near(0.15, 0.03)
    # The exception has ended its region.
    assert not any("after_failure" in stack for stack, _ in report.stacks("--region", "fail"))
    assert "pointcuts mark instants" in report.notes and "missing end" not in report.notes


def test_no_regions_leaves_the_library_alone(python):
    script = "from perfflowaspect import aspect; print(type(aspect.ChromeTracingAdvice.around).__name__)"
    report = profile(python, "-B", "-c", script, options=["--no-regions"], env={"PYTHONPATH": SCRIPTS})
    assert report.launch.stdout == "function\n"
