"""-O phases, and the findings over time, on programs that have a fault and on ones that have not. The
thresholds are tested on made-up runs, in tests/unit/phases_test.c and over_time_test.c."""

import json
import re
import shutil

import pytest

from experiment_files import RankFile, seal
from harness import REPORT, ROOT, Report, build, near, need, profile, run

pytestmark = pytest.mark.side_by_side

KINDS = {"growing_memory", "slower_steps", "long_start_up", "moving_imbalance"}


def run_case(*arguments, **options):
    need("mpirun.mpich")
    return profile(build("known/over_time.c", compiler="mpicc.mpich"), *arguments, options=["-F", 1000], **options)


def found_in(report):
    """By kind. A busy machine adds findings of its own."""
    return {finding["kind"]: finding for finding in report.json["findings"] if finding["kind"] in KINDS}


def test_phases_are_cut_where_the_program_changes(three_phases):
    run, phases = three_phases.run, three_phases.json["phases"]
    edges = [0, *(float(date) - run["start"] for date in three_phases.launch.stdout.split()), run["wall_seconds"]]
    assert [phase["top_function"] for phase in phases] == ["read_mesh", "solve", "write_result"]
    assert [phase["start"] for phase in phases] == near(edges[:-1], 0.03 * run["wall_seconds"])
    assert [phase["end"] for phase in phases] == near(edges[1:], 0.03 * run["wall_seconds"])
    assert phases[2]["peak_memory_bytes"] - phases[0]["peak_memory_bytes"] == near(40e6, 5e6)


def test_the_text_has_a_strip_and_each_phases_functions(three_phases):
    text, phases = three_phases.text("-O", "phases"), three_phases.json["phases"]
    strip = re.search(r"(?m)^Time --> +(A+)(B+)(C+)$", text).groups()
    assert list(map(len, strip)) == near([64 * phase["seconds"] / three_phases.run["wall_seconds"] for phase in phases], 1)
    assert re.search(r"(?s)Phase B\n.*solve\n.*search_history\n.*Phase C\n", text)


def test_a_phase_is_what_its_window_shows(three_phases):
    phase = three_phases.json["phases"][1]
    window = json.loads(three_phases.text("--format", "json", "--window", f"{phase['start']}-{phase['end']}"))
    rows = json.loads(three_phases.text("--format", "json", "-T", "-O", "phases"))["tables"][1]["rows"]
    charged = {function["name"]: function["charged"]["mean"] for function in window["functions"] if function["charged"]["mean"]}
    assert {row["name"]: row["time"] for row in rows if row["phase"] == "B"} == near(charged, 1e-6)
    assert [(each["start"], each["end"]) for each in window["phases"]] == [(phase["start"], phase["end"])]


def test_long_start_up(three_phases):
    (finding,) = found_in(three_phases).values()
    assert finding["kind"] == "long_start_up" and re.search("in read_mesh before .* in solve", finding["text"])
    assert finding["seconds"] == near(0.9, 0.15)


def test_growing_memory():
    (finding,) = found_in(run_case("leak", "sick")).values()
    rate, outlook = re.search(r"rank 0 gains ([\d.]+) MB a second(.*)", finding["text"]).groups()
    assert float(rate) == near(40, 8) and re.search(r"would fill the [\d.]+ [MG]B .* in about \d+ \w+ more", outlook)


def test_slower_steps():
    (finding,) = found_in(run_case("steps", "sick")).values()
    assert finding["kind"] == "slower_steps" and "slower, in search_history:" in finding["text"]


@pytest.mark.alone
def test_moving_imbalance():
    report = run_case("turns", "sick", under=["mpirun.mpich", "-n", 2])
    lost = report.waiting_for_core() + report.launch.stolen_seconds
    finding = found_in(report).get("moving_imbalance", {"seconds": 0})
    assert finding["seconds"] == near(0.6, 0.15 + lost)
    assert lost > 0.3 or "the late ones are in usleep while the others wait in MPI_Barrier" in finding["text"]


@pytest.mark.parametrize("case", ["leak", "steps", "turns"])
def test_healthy_twin_has_none(case):
    report = run_case(case, "well", under=["mpirun.mpich", "-n", 2] * (case == "turns"))
    assert found_in(report) == {}
    assert case != "steps" or len(report.json["phases"]) == 1


def test_ten_thousand_noisy_ranks_keep_their_two_phases(ten_thousand):
    assert [phase["top_function"] for phase in ten_thousand.json["phases"]] == ["common", "refine"]


def test_an_old_experiment_says_that_it_has_none():
    report = Report(shutil.copytree(ROOT / "tests" / "formats" / "v1", "old"))
    assert report.json["phases"] is None and "an older prun recorded it" in report.text("-O", "phases")
    sheet = run(REPORT, "-O", "phases", "--format", "csv", "old")
    assert sheet.returncode == 2 and "record it again" in sheet.stderr


def test_damaged_epochs_cost_only_the_time_axis():
    before = Report(shutil.copytree(ROOT / "tests" / "formats" / "v2", "experiment"))
    file = RankFile(before.folder / "ranks/0/1.rank")
    file.attachments = [seal(b"PRUNWHEN", b"\xff")]
    file.save()
    report = Report(before.folder)
    assert report.functions == before.functions and "epochs are damaged" in report.text("-O", "phases")
    assert before.json["phases"] and "Phase A" in report.text("-O", "phases", "--ranks", 0)


def test_a_window_narrows_the_events():
    report = Report(shutil.copytree(ROOT / "tests" / "formats" / "v2-traced", "experiment"))
    events = json.loads(report.text("-O", "events", "--format", "json"))["tables"][0]["rows"]
    middle = sorted(event["time"] for event in events)[len(events) // 2]
    shown = json.loads(report.text("-O", "events", "--format", "json", "--window", f"{middle}-"))
    later = [event for event in events if event["time"] >= shown["run"]["window"]["from"]]
    assert shown["tables"][0]["rows"] == later and 0 < len(later) < len(events)
