"""The numbers that --format html holds are those of the other formats. test_page.py checks what it shows."""

import json
import re

import pytest

from harness import ROOT, Report, build, near, profile
from samples import by_plain_label, page_data, with_ranks

pytestmark = pytest.mark.side_by_side


def by_label(page, rows, amount=lambda series: series[0]):
    return by_plain_label((page["functions"][function]["label"], amount(series)) for function, series in rows)


def own_amounts(page, measure, amount=lambda series: series[0]):
    return by_label(page, [(function, series) for function, _, series in measure["functions"]], amount)


def charged(report, metric, *options):
    """JSON has both clocks, so it takes no --threads main."""
    is_of_main = "main" in options
    functions = json.loads(report.text("--format", "json", "--metric", metric, *([] if is_of_main else options)))["functions"]
    key = "charged" if metric == "time" or is_of_main else "cpu_charged"
    return by_plain_label((function["label"], function[key]["mean"]) for function in functions)


@pytest.mark.parametrize("options", [[], ["--threads", "main"], ["--function", "solve"], ["--ranks", "1"]], ids=str)
def test_each_measure_is_what_the_metric_option_gives(stages, options):
    page = page_data(stages, *options)
    assert {"time", "cpu", "mpi_calls", "heap_bytes", "heap_live", "io_bytes"} <= {measure["metric"] for measure in page["profiles"]}
    for measure in page["profiles"]:
        expected = charged(stages, measure["metric"], *options)
        assert own_amounts(page, measure) == pytest.approx(expected)
        assert by_label(page, [(function, series) for _, function, series in measure["paths"]]) == pytest.approx(expected)
        for kind in ("groups", "lines"):
            assert sum(row[-1][0] for row in measure[kind]) == pytest.approx(sum(expected.values()))


def test_epochs_sum_to_what_a_window_gives(three_phases):
    page = page_data(three_phases)
    edges = page["axis"]["edges"]
    for measure in page["profiles"][:2]:
        for first, end in [(0, 5), (20, 21), (len(edges) // 3, len(edges) - 1)]:
            def in_window(series):
                return measure["step"] * sum(value for epoch, value in enumerate(series[2:], sum(series[1:2])) if first <= epoch < end)

            expected = charged(three_phases, measure["metric"], "--window", f"{edges[first]}-{edges[end]}")
            # A sliver of a sample in an epoch rounds to nothing.
            found = {**dict.fromkeys(expected, 0), **own_amounts(page, measure, in_window)}
            assert found == near(expected, measure["step"] * len(edges))


@pytest.mark.parametrize("ranks", [2, 203])
def test_the_heat_map_has_each_functions_mean_and_extremes(stages, ranks):
    report = Report(with_ranks(stages, "many", ranks))
    page = page_data(report)
    rows = page["profiles"][0]["heat"]
    assert len(rows) > 5
    for row in rows:
        label = page["functions"][row["function"]]["label"].partition(" (")[0]
        namesakes = [function["charged"] for function in report.functions if function["label"].partition(" (")[0] == label]
        spread = min(namesakes, key=lambda each: abs(each["mean"] - row["mean"]))
        furthest = [max(abs(amount - spread["mean"]) for amount in amounts) for amounts in (row["amounts"], (spread["min"], spread["max"]))]
        assert row["mean"] == pytest.approx(spread["mean"]) and furthest[0] == near(furthest[1], 1e-5 * spread["max"])


def test_paths_beyond_its_room_are_folded_and_lose_nothing():
    report = profile(build("known/wandering.c"), 0.3, options=["-F", 2000])
    page = page_data(report)
    wall = page["profiles"][0]
    assert -1 in [function for _, function, _ in wall["paths"]] and len(wall["paths"]) <= 20000
    assert sum(series[0] for *_, series in wall["paths"]) == pytest.approx(report.total("charged"))
    assert own_amounts(page, wall) == pytest.approx(charged(report, "time"))


def test_every_kind_of_finding_has_a_view_for_its_evidence():
    manual = (ROOT / "docs" / "prun-report.md").read_text().split("## Findings")[1].split("\n## ")[0]
    kinds = {kind for line in re.findall(r"(?m)^\| (`.*?) \|", manual) for kind in re.findall(r"`(\w+)`", line)}
    table = re.findall(r"(?m)^  (\w+): (\[.*\]),$", (ROOT / "reports" / "page" / "script" / "overview.js").read_text())
    views = re.findall(r'VIEW\("([^"]+)"', (ROOT / "reports" / "analysis" / "views.def").read_text())
    assert {kind for _, listed in table for kind in json.loads(listed)} == kinds and {view for view, _ in table} <= {"run", *views}
