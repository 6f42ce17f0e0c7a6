"""What the merged model must say of work that it cannot place, and when its cache must give way."""

import shutil
import subprocess
from pathlib import Path

import pytest

from harness import Report, build, near, profile
from samples import with_ranks

pytestmark = pytest.mark.side_by_side


def test_work_in_a_child_that_cannot_be_sampled_has_a_table_and_a_note():
    forbid, worker = build("known/forbid.c"), build("known/timed_waits.c", "-static")
    report = profile("sh", "-c", f"{worker} 1:x500000; true", under=[forbid, "perf_event_open"])
    assert report.seconds("[not sampled]") == near(0.5, 0.1)
    assert "[not sampled] in other threads or processes" in report.notes
    assert any(float(table["[not sampled]"][1][1]) > 0.4 for table in report.tables() if "[not sampled]" in table)


def test_cached_batches_give_way_to_better_names():
    shutil.copy(build("known/timed_waits.c"), "app")
    subprocess.run("objcopy --only-keep-debug app kept && strip app && cp kept app.debug && objcopy --add-gnu-debuglink=app.debug app && rm app.debug", shell=True, check=True)
    folder = with_ranks(profile("./app", "1:x100000"), "many", 100)
    assert Report(folder).seconds("step_x") == 0 and Path(folder, "merged/0").exists()
    shutil.copy("kept", "app.debug")
    assert Report(folder).seconds("step_x") == near(10, 3)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_call_in_an_openmp_region_is_in_the_function_that_opened_it(compiler):
    report = profile(build("known/outlined_calls.c", "-fopenmp", compiler=compiler), options=["-g", "omp,heap"]).json
    assert [(site["caller"], site["calls"]) for site in report["heap"]["sites"] if site["bytes"] == 2e6] == [("opener", 2)]
    assert {site["caller"] for site in report["omp"]["sites"]} == {"opener"}
