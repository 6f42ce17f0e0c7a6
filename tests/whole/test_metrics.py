"""--metric, --window, and the tables of counted calls, on a program whose stages own known amounts."""

import csv
import io
import json
import re
from pathlib import Path

import pytest

from cali import cali_records
from harness import REPORT, near, profile, run
from samples import faults_program

pytestmark = pytest.mark.side_by_side

MEGABYTE = 1_000_000


def table(report, key, *options):
    (found,) = [each for each in json.loads(report.text("--format", "json", *options))["tables"] if each["key"] == key]
    return found


def totals_in_tree(report, *options):
    """Summed over ranks, by name."""
    totals = {}
    for row in table(report, "tree", "-O", "ct", *options)["rows"]:
        totals[row["name"]] = totals.get(row["name"], 0) + row["total"]["sum"]
    return totals


@pytest.mark.parametrize(
    "metric,expected",
    [
        ("heap_bytes", {"make_grid": 60 * MEGABYTE, "solve": 220 * MEGABYTE}),
        ("heap_live", {"make_grid": 60 * MEGABYTE, "solve": 20 * MEGABYTE}),
        ("io_bytes", {"save_fields": 30000, "write_file": MEGABYTE + 30000, "save_together": 10000}),
        ("mpi_calls", {"solve": 200}),
        ("mpi_bytes", {"solve": 1600}),
    ],
)
def test_exact_metrics_hang_on_the_call_tree(stages, metric, expected):
    # The MPI library allocates a little for itself.
    expected = pytest.approx(expected, rel=0.01 * metric.startswith("heap"))
    totals = totals_in_tree(stages, "--metric", metric)
    assert {name: totals[name] for name in expected.expected} == expected
    lines = [line.rsplit(" ", 1) for line in stages.text("--format", "folded", "--metric", metric).splitlines()]
    assert {name: sum(int(amount) for stack, amount in lines if name in stack.split(";")) for name in expected.expected} == expected
    rows, _ = cali_records(stages.text("--format", "cali", "--metric", metric))
    assert {name: sum(row[f"sum#inclusive#sum#{metric}"] for path, row in rows.items() if path[-1] == name) for name in expected.expected} == expected
    split = json.loads(stages.text("--format", "hatchet", "--metric", metric))
    assert split["columns"][2] == f"sum#{metric}"
    assert {name: sum(row[3] for row in split["data"] if split["nodes"][row[0]]["label"] == name) for name in expected.expected} == expected


def test_callers_and_a_filter_in_bytes(stages):
    text = stages.text("-O", "ca", "--metric", " Heap_Live", "--function", "make_grid")
    assert re.search(r"Bytes% \| +Bytes \|", text) and "Samples:" not in text
    assert re.findall(r"100.0% \| 30,000,000 \| +(\w+)", text) == ["Total", "malloc", "checked_malloc", "make_grid", "main"]


def test_other_threads_waits(stages):
    assert totals_in_tree(stages, "--metric", "waiting")["doze"] / 2 == near(0.2, 0.02 + stages.launch.stolen_seconds)
    assert "--metric waiting" in stages.text("-O", "threads")


def test_every_metric_that_is_listed_can_be_chosen(stages):
    on_stacks = [metric for metric in stages.json["metrics"] if not metric["scalar"]]
    assert {"time", "cpu", "waiting", "mpi_time", "io_calls", "heap_live"} <= {metric["name"] for metric in on_stacks}
    for metric in on_stacks:
        assert totals_in_tree(stages, "--metric", metric["name"])["Total"] == pytest.approx(metric["total"]["sum"]), metric["name"]


def test_window(stages):
    turn = max(map(float, stages.launch.stdout.split())) - stages.run["start"]
    edge = json.loads(stages.text("--format", "json", "--window", f"-{turn}"))["run"]["window"]["to"]
    assert edge == near(turn, stages.run["wall_seconds"] / 32)
    before, after = (totals_in_tree(stages, "--threads", "all", "--window", window) for window in (f"-{edge}", f"{edge}-"))
    assert before["Total"] + after["Total"] == pytest.approx(stages.total("cpu_self"))
    assert before.get("late", 0) + after.get("early", 0) <= 2 * abs(edge - turn) + 0.1 < 0.3 < min(before["early"], after["late"])
    text = stages.text("-O", "ct,mpi,io", "--window", f"{edge}-")
    assert f"seconds {edge:.3f} to" in text and "MPI Call Sites, from Samples" in text and "without --window" in text
    ignored = run(REPORT, "-O", "now", "--window", f"{edge}-", stages.folder)
    assert "Only:" not in ignored.stdout and "--window does not apply" in ignored.stderr


def test_files_have_their_true_sizes(stages):
    rows = {Path(row["pattern"]).name: row for row in stages.json["io"]["patterns"]}
    facts = {name: (row["files"], row["ranks"], row["write"]["calls"], row["write"]["bytes"], row["read"]["bytes"]) for name, row in rows.items()}
    assert (facts["rank*-step*.field"], facts["summary.txt"], facts["together.bin"]) == ((6, 2, 6, 30000, 0), (1, 1, 1, MEGABYTE, 0), (1, 2, 2, 10000, 0))
    assert (rows["summary.txt"]["metadata"]["calls"], rows["summary.txt"]["metadata"]["bytes"]) == (2, 0)
    assert re.search(r"\| +1,000,000 \|.*\| +1 \| +1 \| \S*summary.txt", stages.text("-T", "-O", "io"))
    as_csv = csv.DictReader(io.StringIO(stages.text("--format", "csv", "-O", "io", "--table", "io.patterns")))
    assert [row["write.bytes"] for row in as_csv if row["pattern"].endswith(".field")] == ["30000"]


def test_mpi_io_is_io_and_stays_in_the_lists_of_mpi(stages):
    assert "MPI_File_write_at in save_together" in stages.text("-T", "-O", "io") and "MPI_File" not in stages.text("-T", "-O", "mpi")
    # Every second of I/O is in one row.
    in_files = sum(row["time"]["mean"] for row in stages.json["io"]["patterns"])
    assert in_files == pytest.approx(sum(row["time"]["mean"] for row in stages.json["io"]["functions"] if not row["repeat"]), rel=0.01)
    for group, repeats in (("mpi", True), ("io", False)):
        assert [(row["bytes"], row["repeat"]) for row in stages.json[group]["functions"] if row["name"] == "MPI_File_write_at"] == [(10000, repeats)]


def test_sites_paths_and_stages_name_who_owns_the_heap(stages):
    heap = stages.json["heap"]
    assert [(site["caller"], site["through"], site["live_at_peak"]) for site in heap["sites"] if site["through"]][:2] == [("make_grid", ["checked_malloc"], 60 * MEGABYTE), ("solve", ["checked_malloc"], 20 * MEGABYTE)]
    assert (heap["paths"][0]["name"], heap["paths"][0]["stack"][-3:]) == ("malloc", ["main", "make_grid", "checked_malloc"])
    for key in ("sites", "paths", "stages"):
        assert sum(row["bytes"] for row in heap[key]) == sum(row["bytes"] for row in heap["functions"])
    assert re.search(r"(?m)^\| +30,000,000 \|.* make_grid < main$", stages.text()) and ") via checked_malloc" in stages.text()


def test_what_cannot_be_counted_is_said(stages):
    assert "Not counted: mapped files" in stages.text("-O", "io") and "Not counted: memory from mmap" in stages.text("-O", "heap")
    assert "No MPI call was counted" in profile("true", options=["-g", "mpi"]).text("-O", "mpi") and "No MPI call" not in stages.text("-O", "mpi")


def test_mpi_io_is_io_in_samples_too():
    report = profile(faults_program(), "mpi_writes", "sick")
    assert "MPI_File_write in put_piece" in report.text("-O", "io") and "MPI_File" not in report.text("-T", "-O", "mpi")
    assert "MPI_File_write" in [site["name"] for site in report.json["sampled_mpi_sites"]]


def test_a_vast_list_of_paths_is_cut_down_and_still_adds_up():
    Path("app.c").write_text("#include <stdlib.h>\nvoid right(int), left(int);\n#define SPLIT(name) void name(int n) { if (n) left(n - 1), right(n - 1); else malloc(8); }\nSPLIT(left)\nSPLIT(right)\nint main(void) { left(14); }\n")
    assert run("gcc", "-O0", "-g", "-w", "-fno-builtin", "app.c", "-o", "app").returncode == 0
    paths = [path for path in profile("./app", options=["-g", "heap"]).json["heap"]["paths"] if path["name"] == "malloc"]
    assert len(paths) <= 10_001 and paths[-1]["stack"] == [] and sum(path["calls"] for path in paths) == near(2**14, 10)
