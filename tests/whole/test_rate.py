"""The default rate falls as a run grows, and a low rate leaves every function its true share."""

import json
import math
import re
from pathlib import Path

import pytest

from experiment_files import RankFile
from harness import PRUN, REPORT, Report, build, near, profile, run, start

pytestmark = pytest.mark.side_by_side


def assert_true_shares(report, period):
    """Within four standard deviations of counting."""
    truth = {name: float(seconds) for name, seconds in map(str.split, report.launch.stdout.splitlines())}
    for name, seconds in truth.items():
        assert report.seconds(name) == near(seconds, 4 * math.sqrt(seconds * period) + period), name
    assert report.total("cpu_self") == pytest.approx(sum(truth.values()), rel=0.02)


def test_the_rate_falls_and_the_last_tenth_keeps_its_share():
    report = profile(build("known/long_run.c"), 14, timeout=300)
    wall, quality = report.run["wall_seconds"], report.quality
    assert quality["frequency"] == pytest.approx((2500 + 2000 * math.log(wall / 10)) / wall, rel=0.04)
    assert quality["effective_samples"] < quality["samples"]
    assert_true_shares(report, wall / 2000)
    # This one has a stretch to itself, so only its two ends are left to chance.
    assert report.seconds("last_tenth") == pytest.approx(1.4, rel=0.1)
    early, late = (json.loads(report.text("--format", "json", "--window", window))["quality"] for window in ("1-9", f"{wall - 2:.1f}-{wall:.1f}"))
    assert early["frequency"] == 250 and early["effective_samples"] == early["samples"]
    assert late["frequency"] == pytest.approx(2000 / (wall - 1), rel=0.15)


def test_a_given_rate_a_timeline_and_a_pause_keep_it_up():
    choices = {"default": [], "given": ["-F", 250], "traced": ["-t"], "paused": ["--window", "8-100"]}
    for job in [start(PRUN, "-o", name, *options, "sleep", 11.5) for name, options in choices.items()]:
        job.communicate()
    assert [name for name in choices if Report(name).quality["frequency"] != 250] == ["default"]


def test_kernel_time_keeps_its_stacks_at_a_low_rate():
    report = profile(build("known/long_run.c"), 6, "kernel", options=["-F", 60], timeout=300)
    assert_true_shares(report, 1 / 60)


def with_periods(folder, microseconds):
    rank = RankFile(Path(folder, "ranks/0/0.rank"))
    rank.update_facts(epoch_periods=microseconds)
    rank.save()
    return Report(folder)


def margins_of(report):
    compared = json.loads(run(REPORT, "--compare", "--format", "json", report.folder, report.folder).stdout)
    (major,) = [function for function in compared["functions"] if function["name"] == "major"]
    return float(re.search(r"good to \+/- ([\d.]+)", report.text())[1]), major["high"]


def test_margins_allow_for_unequal_weights():
    equal = profile(build("known/long_run.c"), 0.6, folder="run")
    before = margins_of(equal)
    # Half of the time at each of two periods that differ ninefold is worth 36% of the samples.
    unequal = with_periods("run", [1000, 9000] * 64)
    share = unequal.quality["effective_samples"] / unequal.quality["samples"]
    after = margins_of(unequal)
    assert 0.3 < share < 0.5 and after[0] / before[0] == pytest.approx(share**-0.5, rel=0.15)
    # An interval has other variances in it too, such as that of waiting for a core, and about three deviations.
    added_variance = 2 * equal.seconds("major") * 0.004 * (1 / share - 1)
    assert 2.3 < math.sqrt((after[1] ** 2 - before[1] ** 2) / added_variance) < 4.5
