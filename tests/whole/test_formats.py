"""Experiments of every version of the format, and what a later release may add to them."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

from experiment_files import (CELLS, METRICS, NAMED_FRAMES, NODES, SAMPLE_RECORD, THREAD_RECORD, THREADS, RankFile,
                              Reader, number, read_records, seal, string, write_records)
from harness import REPORT, ROOT, Report, near, run

pytestmark = pytest.mark.side_by_side

FORMATS = ROOT / "tests" / "formats"
SCOPE_STACKS, SCOPE_RANK, MERGE_SUM, MERGE_MAX = 0, 1, 0, 1
FIRST_NAMED_FRAME = 64


def stored(version):
    return Path(shutil.copytree(FORMATS / version, "old"))


def chrome(folder):
    return json.loads(Report(folder).text("--format", "chrome"))["traceEvents"]


def totals(functions, names, key="total"):
    return {name: sum(function[key]["sum"] for function in functions if function["name"] == name) for name in names}


@pytest.mark.parametrize("version", sorted(path.name for path in FORMATS.iterdir() if path.is_dir()))
def test_experiments_of_every_released_format_open_whole(version):
    report = Report(stored(version))
    expected = json.loads((FORMATS / f"{version}.json").read_text())
    for key, value in expected["run"].items():
        assert report.run[key] == value
    assert report.quality["samples"] == expected["samples"]
    assert totals(report.functions, expected["total"]) == near(expected["total"], 1e-6)
    assert {event["name"]: event["total"] for event in report.json["events"]} == expected["events"]
    assert {row["name"]: [row["calls"], row["bytes"]] for row in report.json["mpi"]["functions"]} == expected["calls"]
    assert {"/".join(item["path"]): item["calls"] for item in report.json["regions"]} == expected.get("regions", {})
    if "gpu_total" in expected:
        assert totals(report.functions, expected["gpu_total"], "gpu_total") == near(expected["gpu_total"], 1e-6)
    if "timeline" in expected:
        assert Counter(event["name"] for event in chrome("old") if event["name"] in expected["timeline"] and event["ph"] != "E") == expected["timeline"]
    if "window" in expected:
        shown = json.loads(report.text("--format", "json", "--window", expected["window"]["option"]))
        assert totals(shown["functions"], expected["window"]["total"]) == near(expected["window"]["total"], 1e-6)
    assert "no names" not in report.notes


def test_version_1_draws_a_send_when_its_own_release_did():
    assert [event["ts"] for event in chrome(stored("v1-traced")) if event["name"] == "send"][:2] == [193652.104, 221207.362]


def test_version_2_keeps_the_stacks_of_calls_and_the_waits_of_other_threads():
    report = Report(stored("v2"))
    (path,) = [path for path in report.json["mpi"]["paths"] if path["name"] == "MPI_Allreduce"]
    assert (path["calls"], path["stack"][0], path["stack"][-1]) == (10, "_start", "main")
    # A thread of each of the two ranks slept for 0.1 s.
    assert sum(seconds for stack, seconds in report.stacks("--metric", "waiting") if "usleep" in stack) == near(0.2, 0.05)


def test_unknown_sections_columns_and_attachments_are_skipped():
    folder = stored("v2")
    before = Report(folder).json
    other_rank = RankFile(folder / "ranks/0/1.rank")
    file = RankFile(folder / "ranks/0/0.rank")
    file.sections[99] = b"anything"
    count, columns = file.table(THREADS)
    file.set_table(THREADS, count, [*columns, b"\x05" * count])
    file.attachments = [seal(b"PRUNELSE", b"anything"), *file.attachments, seal(b"PRUNRANK", b""), *other_rank.attachments]
    window = Report(folder).text("--format", "json", "--window", "0.1-0.3")
    file.save()
    shutil.rmtree(folder / "merged", ignore_errors=True)
    assert Report(folder).json == before and Report(folder).text("--format", "json", "--window", "0.1-0.3") == window


def test_unknown_metrics_and_kinds_of_frames_are_shown():
    folder = stored("v2")
    before = Report(folder)
    file = RankFile(folder / "ranks/0/0.rank")
    texts = lambda *words: [string(word.encode()) for word in words]
    energy = file.add_record(METRICS, *texts("energy", "energy used", "J"), number(SCOPE_STACKS), number(MERGE_SUM), number(0))
    file.add_record(METRICS, *texts("heat", "highest heat", "K"), number(SCOPE_RANK), number(MERGE_MAX), number(351))
    frame = file.add_record(NAMED_FRAMES, *texts("julia", "relax!", "model.jl"), number(7), number(9))
    nodes, _ = file.table(NODES)
    file.add_record(NODES, number(nodes), number(0), number(0) + number(FIRST_NAMED_FRAME + frame))
    steps = Reader(file.table(CELLS)[1][0]).all(Reader.number)
    last_node = sum(~(step >> 1) if step & 1 else step >> 1 for step in steps)
    file.add_record(CELLS, number(2 * (nodes + 1 - last_node)), number(0), number(energy), number(1), number(0) + number(1234), number(0))
    file.save()
    shutil.rmtree(folder / "merged", ignore_errors=True)
    report = Report(folder)
    assert report.total("total") == before.total("total") and report.json["events"] == before.json["events"]
    assert report.text("--format", "folded", "--metric", "energy") == "relax! 1234\n"
    metrics = {metric["name"]: (metric["total"]["max"], metric["scalar"]) for metric in report.json["metrics"]}
    assert (metrics["energy"], metrics["heat"]) == ((1234, False), (351, True))


def test_unknown_records_and_fields_of_a_timeline_are_skipped():
    folder = stored("v2-traced")
    before = chrome(folder)
    for trace in folder.glob("ranks/0/*.trace"):
        changed = []
        for kind, fields in read_records(trace):
            # Behind zeros, since a record may leave out its last fields if they are 0.
            changed += [(kind, fields + bytes(20) + number(12345)), (16 + len(changed), b"\xff" * (len(changed) % 9))]
        write_records(trace, changed)
    assert chrome(folder) == before


@pytest.mark.parametrize("track_type,title", [(1, "stream 7: samples"), (40, "track 7: samples")])
def test_a_track_of_any_type_is_drawn(track_type, title):
    trace = stored("v2-traced") / "ranks/0/0.trace"
    added = [(THREAD_RECORD, b"".join(map(number, [2 * 1000 + 1, 1, 7, track_type]))), (SAMPLE_RECORD, number(9000) + number(1))]
    write_records(trace, read_records(trace) + added)
    assert title in [event["args"]["name"] for event in chrome("old") if event["name"] == "thread_name"]


@pytest.mark.parametrize("version", ["v1-traced", "v2-traced"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:-1])], ids=["missing", "cut"])
def test_a_damaged_timeline_gets_one_warning_and_costs_only_its_rank(version, damage):
    damage(stored(version) / "ranks/0/1.trace")
    result = run(REPORT, "--format", "chrome", "old")
    assert (result.returncode, result.stderr.count("\n")) == (0, 1) and "damaged for these ranks: 1;" in result.stderr
    assert [event["pid"] for event in json.loads(result.stdout)["traceEvents"] if (event["name"], event["ph"]) == ("step", "B")] == [0] * 5


def test_a_newer_version_is_named_and_costs_only_its_rank():
    path = stored("v2") / "ranks/0/1.rank"
    path.write_bytes(seal(b"PRUNRANK", b"anything", version=3))
    report = Report("old")
    assert report.run["ranks"] == 1 and "a newer prun wrote it" in report.notes
