"""--compare, --fail-on-regression, --trend and --scaling."""

import csv
import gzip
import json
import os
import re
import shutil
from pathlib import Path

import pytest

from annotated import regions_program
from harness import PRUN, REPORT, ROOT, Report, build, near, need, need_perf_events, profile, run, start
from samples import faults_program

pytestmark = pytest.mark.side_by_side

FORMATS = ROOT / "tests" / "formats"
HZ = 250


def simulated(path, seconds, threads=1, **run_facts):
    """The JSON of a run whose functions take these times."""
    wall = sum(seconds.values())
    functions = [
        {"name": name, "group": "MPI" if name.startswith("MPI_") else "USER", "samples": round(time * HZ)}
        | dict.fromkeys(["self", "total", "cpu_self"], {"sum": time, "mean": time})
        for name, time in seconds.items()
    ]
    facts = {"command": ["app"], "ranks": 1, "wall_seconds": wall, "meta": {}, "busy_threads": threads, **run_facts}
    Path(path).write_text(json.dumps({"schema": 1, "run": facts, "quality": {"frequency": HZ}, "functions": functions}))
    return path


def compared(*arguments, status=0):
    jsonschema = pytest.importorskip("jsonschema")
    result = run(REPORT, "--compare", "--format", "json", *arguments)
    assert result.returncode == status, result.stderr
    comparison = json.loads(result.stdout)
    jsonschema.validate(comparison, json.loads((ROOT / "docs" / "comparison.schema.json").read_text()))
    return comparison


@pytest.mark.parametrize(
    "later,named",
    [
        ({"solve": 3, "MPI_Wait": 7}, []),
        ({"renamed": 6, "MPI_Wait": 4}, []),
        ({"solve": 6.2, "MPI_Wait": 4}, []),
        ({"solve": 8, "MPI_Wait": 2}, ["solve"]),
        ({"solve": 6, "MPI_Wait": 4, "added": 3}, [None, "added"]),
    ],
)
def test_what_counts_as_a_regression(later, named):
    runs = simulated("base.json", {"solve": 6, "MPI_Wait": 4}), simulated("new.json", later)
    assert [item["name"] for item in compared("--fail-on-regression", "5%", *runs, status=bool(named))["regressions"]] == named


def test_repeats_tell_noise_from_change():
    def repeats(side, times):
        Path(side).mkdir()
        return ",".join(simulated(f"{side}/{number}.json", {"solve": time}) for number, time in enumerate(times))

    noisy = repeats("a", [8, 12, 10, 9]), repeats("b", [13, 9, 12, 10])
    steady = repeats("c", [100, 100.1, 99.9, 100, 100]), repeats("d", [103, 103.1, 102.9, 103, 103])
    assert not compared("--fail-on-regression", 1, *noisy)["wall"]["significant"]
    assert compared("--fail-on-regression", 1, *steady, status=1)["base"]["runs"] == 5
    assert not compared("c/0.json", "d/0.json")["wall"]["significant"]
    assert compared("c", "d")["wall"] == compared(*steady)["wall"]


def test_real_runs_match_across_a_rebuild():
    base = profile(faults_program(), "timed", 0.6, 0.4, options=["--meta", "flags=-O2"], folder="base")
    rebuilt = build("known/faults.c", "-fopenmp", "-O1", "-fno-inline", compiler="mpicc.mpich")
    profile(rebuilt, "timed", 0.6, 1.2, options=["--meta", "flags=-O1"], folder="new")
    # CPU time, since the host may add any amount to the wall time.
    gate = ["--fail-on-regression", 10, "--threads", "all"]
    comparison = compared(*gate, "base", "new", status=1)
    changes = {item["name"]: item for item in comparison["functions"] if item["name"][0] != "["}
    assert list(changes)[0] == "refine" and changes["refine"]["low"] < 0.8 < changes["refine"]["high"]
    assert not changes["common"]["significant"] and "refine" in [item["name"] for item in comparison["regressions"]]
    assert next(item["path"] for item in comparison["paths"] if item["name"][0] != "[") == ["main", "timed", "refine"]
    assert {"key": "meta.flags", "base": "-O2", "new": "-O1"} in comparison["differences"]
    assert "command" in [item["key"] for item in comparison["differences"]]
    Path("base.json").write_text(base.text("--format", "json"))
    assert [item["change"] for item in compared("--threads", "all", "base.json", "new")["functions"][:3]] == near([item["change"] for item in comparison["functions"][:3]], 1e-9)
    assert {item["name"]: item["change"] for item in compared("base", "new")["functions"]}["refine"] == near(0.8, 0.1)
    assert run(REPORT, *gate, "new", "base").returncode == 0
    text = run(REPORT, "--compare", "base", "new").stdout
    assert "slower | refine" in text and "noise | common" in text and "meta.flags: -O2 -> -O1" in text


def test_filters_leave_the_whole_runs_verdict_alone():
    on_one_core = ["taskset", "-c", max(os.sched_getaffinity(0))]
    profile(faults_program(), "timed", 0.1, 0.1, folder="calm")
    with start(*on_one_core, "sh", "-c", "while :; do :; done") as rival:
        try:
            disturbed = profile(faults_program(), "timed", 0.1, 0.1, under=on_one_core, folder="disturbed")
        finally:
            rival.kill()
    assert disturbed.run["waiting_for_core"]["sum"] == near(disturbed.waiting_for_core(), 1e-9) and disturbed.waiting_for_core() > 0.05
    unfiltered = compared("calm", "disturbed")
    wall = unfiltered["wall"]
    (waits,) = [item for item in unfiltered["paths"] if item["name"] == "[waiting for a core]"]
    assert waits["parent"] is None and waits["new"] == near(disturbed.waiting_for_core(), 1e-6)
    for options in (["--group", "USER"], ["--function", "refine"]):
        filtered = compared(*options, "calm", "disturbed")
        assert filtered["wall"] == wall and ("common" in by_name(filtered["functions"])) == ("USER" in options)
    Path("part.json").write_text(disturbed.text("--format", "json", "--group", "USER"))
    saved = compared("calm", "part.json")
    assert saved["wall"] == pytest.approx(wall) and {"key": "filter", "base": None, "new": "group USER"} in saved["differences"]


def test_filters_leave_the_cores_alone_and_must_fit_a_run():
    profile(faults_program(), "timed", 0.05, 0.05, folder="one")
    profile(faults_program(), "uneven", "well", folder="two")
    for options in ([], ["--function", "timed"]):
        assert [point["cores"] for point in compared("--scaling", "weak", *options, "one", "two")["scaling"]["points"]] == [1, 2]
    result = run(REPORT, "--fail-on-regression", 5, "--function", "refin", "one", "two")
    assert result.returncode == 2 and "did you mean refine?" in result.stderr


def test_a_sample_in_the_start_code_does_not_move_the_paths():
    def with_tree(path, *frames):
        report = json.loads(Path(simulated(path, {"solve": 1})).read_text())
        report["calltree"] = [
            {"id": at, "parent": at - 1 if at else None, "name": name, "group": group, "self": {"mean": own}, "total": {"mean": sum(frame[2] for frame in frames[at:])}}
            for at, (name, group, own) in enumerate(frames)
        ]
        Path(path).write_text(json.dumps(report))
        return path

    usual = [("main", "USER", 0), ("solve", "USER", 1)]
    start = [("app+0x1040", "USER", 0.25), ("__libc_start_main", "ETC", 0), ("__libc_start_call_main", "ETC", 0.5)]
    paths = compared(with_tree("base.json", *usual), with_tree("new.json", *start, *usual))["paths"]
    assert {tuple(item["path"]): (item["base_total"], item["new_total"]) for item in paths if item["new_total"]} == {
        ("main",): (1, 1),
        ("main", "solve"): (1, 1),
        ("[unnamed code in app]",): (0, 0.25),
        ("__libc_start_call_main",): (0, 0.5),
    }


def test_regions_are_compared_by_path():
    profile(regions_program(), "named", "a", "b", folder="base")
    profile(regions_program(), "named", "c", *["b"] * 20, folder="new")
    regions = {tuple(item["path"]): item for item in compared("base", "new")["regions"]}
    assert regions["main", "b"]["new"] >= 20 * 0.02 and regions["main", "b"]["base"] >= 0.02
    assert (regions["main", "a"]["new"], regions["main", "c"]["base"], regions["main", "c"]["percent"]) == (0, 0, None)


@pytest.fixture(scope="module")
def two_sizes(tmp_path_factory):
    """Two runs of a program whose every amount, but those of `steady`, grows with its argument."""
    folder = tmp_path_factory.mktemp("two_sizes")
    for name, size in (("base", 1), ("new", 3)):
        report = profile(build("known/growing.c"), size, options=["-g", "heap,io", "-E", "page-faults"], folder=folder / name, cwd=folder)
        (folder / f"{name}.usage").write_text(report.launch.stdout)
        (folder / f"{name}.json").write_text(run(REPORT, "--format", "json", folder / name).stdout)
    return folder / "base", folder / "new"


def own_usage(folder):
    """By the program's own count. What a page fault costs differs from machine to machine."""
    return dict(zip(("cpu", "faults"), map(float, folder.with_suffix(".usage").read_text().split())))


def own_change(two_sizes, key):
    return own_usage(two_sizes[1])[key] - own_usage(two_sizes[0])[key]


def by_name(items):
    return {item["name"]: item for item in items}


def view_rows(comparison, key, column, by):
    (table,) = [table for table in comparison["tables"] if (table["key"], table["part"]) == (key, column)]
    return {tuple(row["row"].get(name) for name in by): row for row in table["rows"]}


def test_totals_have_every_kind_of_amount(two_sizes):
    totals = by_name(compared(*two_sizes)["totals"])
    assert [totals[name]["change"] for name in ("heap_calls", "heap_bytes", "io_calls", "io_bytes")] == [200, 20e6, 200, 2000]
    assert totals["cpu"]["change"] == near(own_change(two_sizes, "cpu"), 0.1) and totals["peak_memory_bytes"]["change"] == near(20e6, 3e6)
    assert all(totals[name]["significant"] for name in ("cpu", "heap_bytes", "io_calls", "peak_memory_bytes"))
    assert not totals["threads"]["significant"]
    assert [name for name in ("heap_bytes", "heap_live", "peak_memory_bytes") if totals[name]["low"] == totals[name]["high"]] == ["heap_bytes"]
    sheet = run(REPORT, "--compare", "--format", "csv", "--table", "totals", *two_sizes).stdout
    assert by_name(csv.DictReader(sheet.splitlines()))["io_bytes"]["change"] == "2000"


@pytest.mark.parametrize("saved", [(), (0,), (0, 1)], ids=["experiments", "one saved", "both saved"])
def test_views_are_compared_row_by_row(two_sizes, saved):
    runs = [f"{path}.json" if at in saved else path for at, path in enumerate(two_sizes)]
    comparison = compared("-O", "heap,io,threads,lines", "--threads", "all", *runs)
    heap = view_rows(comparison, "heap.sites", "bytes", ["name", "caller"])
    assert (heap["malloc", "allocate"]["base"], heap["malloc", "allocate"]["new"]) == (10e6, 30e6)
    assert heap["malloc", "steady"]["change"] == 0 and not heap["malloc", "steady"]["significant"]
    assert view_rows(comparison, "io.sites", "calls", ["name", "caller"])["write", "record"]["change"] == 200
    assert [row["change"] for row in view_rows(comparison, "io.patterns", "write.bytes", ["pattern"]).values()] == [2000]
    assert view_rows(comparison, "threads", "cpu", ["thread"])[1,]["change"] == near(0.4, 0.05)
    key, column, name = ("lines", "cpu_time", "function") if saved else ("line_profile", "self", "name")
    (table,) = [table for table in comparison["tables"] if (table["key"], table["part"]) == (key, column)]
    assert sum(row["change"] for row in table["rows"] if row["row"].get(name) == "solve") == near(0.4, 0.08)


def test_json_that_format_1s_release_saved_still_compares(two_sizes):
    """It is of the smaller of the two runs."""
    comparison = compared("-O", "heap", "--threads", "all", FORMATS / "v1-report.json", two_sizes[1])
    totals, functions = by_name(comparison["totals"]), by_name(comparison["functions"])
    assert (totals["io_calls"]["change"], totals["io_bytes"]["change"], totals["heap_bytes"]["change"]) == (200, 2000, near(20e6, 1e4))
    assert (totals["cpu"]["base"], totals["cpu"]["new"]) == (near(0.45, 0.1), near(own_usage(two_sizes[1])["cpu"], 0.1))
    assert totals["peak_memory_bytes"]["significant"]
    assert functions["assist"]["change"] == near(0.4, 0.08) and not functions["steady"]["significant"]
    assert view_rows(comparison, "heap.sites", "bytes", ["name", "caller"])["malloc", "allocate"]["change"] == 20e6


def test_a_view_comes_in_every_format(two_sizes):
    def written(name):
        result = run(REPORT, "--compare", "-O", "heap", "--format", name, *(["--table", "heap.sites"] if name == "csv" else []), *two_sizes)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    rows = [row for row in csv.DictReader(written("csv").splitlines()) if (row["row.caller"], row["part"]) == ("allocate", "bytes")]
    assert [row["change"] for row in rows] == ["20000000"]
    assert "+20,000,000 |   0 | +200.0% |    more | malloc in allocate" in written("text") and "+20,000,000" in written("html")


def test_every_view_is_compared_or_says_why_not(two_sizes):
    usage = run(REPORT, "--help").stdout
    views = usage.partition("Views:")[2].partition("Formats:")[0].split()
    for runs, expected in [(two_sizes, {"events", "now", "omp", "pthread", "python", "peers", "waits", "gpu"}), ([f"{path}.json" for path in two_sizes], None)]:
        result = run(REPORT, "--compare", "--format", "json", "-O", ",".join(views), *runs)
        shown = {table["view"] for table in json.loads(result.stdout)["tables"]}
        refused = {line.split()[3] for line in result.stderr.splitlines() if "does not apply" in line}
        assert result.returncode == 0 and shown ^ refused == set(views)
        assert refused - {"counters"} == expected if expected else "callers" in refused


def test_other_threads_are_compared_by_their_cpu_time(two_sizes):
    assert "assist" not in by_name(compared(*two_sizes)["functions"])
    both, helper = (compared("--threads", threads, *two_sizes) for threads in ("all", "1"))
    assert both["metric"]["name"] == "cpu" and by_name(both["functions"])["solve"]["change"] == near(0.4, 0.08)
    assert by_name(helper["functions"])["assist"]["change"] == near(0.4, 0.08) and "solve" not in by_name(helper["functions"])
    result = run(REPORT, "--compare", "--threads", "1", f"{two_sizes[0]}.json", two_sizes[1])
    assert result.returncode == 0 and "--threads does not apply to" in result.stderr


def test_a_counter_takes_times_place(two_sizes):
    need_perf_events()
    comparison = compared("--metric", "Page-Faults", "--fail-on-regression", 5, *two_sizes, status=1)
    faults = own_change(two_sizes, "faults")
    assert comparison["metric"]["change"] == near(faults, 0.1 * faults) and comparison["wall"]["base"] < 60
    assert comparison["paths"][0]["path"][:2] == ["main", "allocate"]
    saved = compared("--metric", "page-faults", f"{two_sizes[0]}.json", two_sizes[1])
    assert saved["metric"] == comparison["metric"] and not saved["functions"] and "only the whole run" in saved["notes"][0]


def test_bytes_and_memory_can_fail_a_comparison(two_sizes):
    comparison = compared("--metric", "heap_bytes", "--fail-on-regression", 5, *two_sizes, status=1)
    assert [item["name"] for item in comparison["regressions"]] == [None, "malloc"]
    assert [(item["path"][-2:], item["change"]) for item in comparison["paths"] if item["change"]] == [(["allocate", "malloc"], 20e6)]
    for runs in (two_sizes, [f"{path}.json" for path in two_sizes]):
        (regression,) = compared("--metric", "peak_memory_bytes", "--fail-on-regression", 5, *runs, status=1)["regressions"]
        assert regression["kind"] == "run" and regression["change"] == near(20e6, 3e6)
    assert compared("--metric", "peak_memory_bytes", "--fail-on-regression", 5, *reversed(two_sizes))["functions"] == []
    result = run(REPORT, "--compare", "--metric", "mpi_bytes", *two_sizes)
    assert result.returncode == 2 and "prun -g mpi" in result.stderr


def test_a_window_narrows_both_runs(two_sizes):
    """The shorter run cannot get past solve() in its first 0.2 s."""
    comparison = compared("--window", "0-0.15", *two_sizes)
    for side, path in zip(("base", "new"), two_sizes):
        edges = json.loads(run(REPORT, "--format", "json", "--window", "0-0.15", path).stdout)["run"]["window"]
        assert comparison["wall"][side] == near(edges["to"] - edges["from"], 1e-3)
    assert not comparison["wall"]["significant"] and "steady" not in by_name(comparison["functions"])


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """The saved report of a run with MPI and regions."""
    folder = tmp_path_factory.mktemp("whole")
    (folder / "whole.json").write_text(Report(shutil.copytree(FORMATS / "v1-traced", folder / "old")).text("--format", "json"))
    return folder / "whole.json"


def damaged(whole, change):
    report = json.loads(whole.read_text())
    change(report)
    Path("damaged.json").write_text(json.dumps(report))
    return "damaged.json"


@pytest.mark.parametrize(
    "change,named",
    [
        (lambda report: report["run"].update(wall_second=report["run"].pop("wall_seconds")), "run.wall_seconds"),
        (lambda report: report["run"].update(ranks="2"), "run.ranks"),
        (lambda report: report["functions"][2]["self"].pop("mean"), "functions[2].self.mean"),
        (lambda report: report["functions"][1].update(self=0.5), "functions[1].self.mean"),
        (lambda report: report["functions"][4].pop("charged"), "functions[4].charged.mean"),
        (lambda report: report["functions"][0].update(name=7), "functions[0].name"),
        (lambda report: report["calltree"][3].update(total=None), "calltree[3].total.mean"),
        (lambda report: report["calltree"][3].update(parent="2"), "calltree[3].parent"),
        (lambda report: report["regions"][0].update(path=[1]), "regions[0].path"),
        (lambda report: report.update(calltree="none"), "calltree"),
        (lambda report: (report.pop("metrics"), report["mpi"]["functions"][0].pop("bytes")), "mpi.functions[0].bytes"),
        (lambda report: report["mpi"]["sites"][1].pop("calls"), "mpi.sites.calls"),
        (lambda report: (report.pop("metrics"), report["functions"][0]["self"].update(mean=5000)), "more seconds than its run took"),
    ],
)
def test_a_missing_or_mistyped_key_is_named(whole, change, named):
    result = run(REPORT, "--compare", "-O", "mpi", whole, damaged(whole, change))
    assert (result.returncode, result.stdout) == (2, "") and named in result.stderr and "damaged.json" in result.stderr


def test_a_missing_list_is_not_compared_as_zeros(whole):
    comparison = compared(whole, damaged(whole, lambda report: report.pop("calltree")))
    assert comparison["paths"] == [] and any("'paths' cannot be compared" in note for note in comparison["notes"])


@pytest.mark.unsanitized
def test_the_most_regions_take_little_memory():
    assert run(PRUN, "-q", "-o", "many", regions_program(), "unbounded").returncode == 0
    with start(REPORT, "--compare", "--brief", "many", "many") as process:
        text = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0 and int(re.search(r"Not shown: (\d+) small rows", text)[1]) > 60_000
    assert usage.ru_maxrss * 1024 < 300e6


def rewritten(text, change=lambda report: None, **options):
    report = json.loads(text, parse_int=float)
    change(report)
    return json.dumps(report, **options).encode()


RESAVINGS = {
    "reals": rewritten,
    "sorted keys": lambda text: rewritten(text, sort_keys=True),
    "another order of paths": lambda text: rewritten(text, lambda report: report["calltree"].reverse()),
    "a long integer": lambda text: rewritten(text, lambda report: report.update(added=10**30)),
    "a mark and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
}


@pytest.mark.parametrize("way", RESAVINGS)
def test_json_that_another_tool_saved_compares_alike(way):
    text = Report(shutil.copytree(FORMATS / "v1", "old")).text("--format", "json")
    Path("base.json").write_text(text)
    expected = compared("base.json", "old")
    assert expected["differences"] == [] and any(len(item["path"]) > 2 for item in expected["paths"])
    Path("base.json").write_bytes(RESAVINGS[way](text))
    assert compared("base.json", "old") == expected


def test_json_that_cannot_be_read_names_the_obstacle():
    text = Path(simulated("a.json", {"solve": 1})).read_text()
    for contents, words in [(text.encode("utf-16"), "iconv -f UTF-16"), (gzip.compress(text.encode()), "gunzip")]:
        Path("b.json").write_bytes(contents)
        result = run(REPORT, "--compare", "a.json", "b.json")
        assert result.returncode == 2 and words in result.stderr
    assert run(REPORT, "--compare", "a.json", "/dev/stdin", input="\ufeff" + text, encoding="utf-8").returncode == 0


def test_trend():
    runs = [simulated(f"{at}.json", {"solve": size, "read": 1}, meta={"size": str(size)}) for at, size in enumerate([10, 2, 4, 2])]
    trend = compared("--trend", "Size", *runs)["trend"]
    assert [(point["label"], point["runs"], point["new"]) for point in trend["points"]] == [("2", 2, 3), ("4", 1, 5), ("10", 1, 11)]
    assert trend["functions"][0] == {"name": "solve", "seconds": [2, 4, 10]}
    assert [point["label"] for point in compared(*runs)["trend"]["points"]] == runs
    assert "Trend by size" in run(REPORT, "--trend", "size", *runs).stdout


@pytest.mark.parametrize("kind,lost", [("strong", {"serial": 1.5, "MPI_Wait": 1, "solve": 0}), ("weak", {"MPI_Wait": 1, "serial": 0, "solve": -6})])
def test_scaling_rows_add_up(kind, lost):
    small = simulated("small.json", {"solve": 8, "serial": 2, "MPI_Init": 0.4})
    large = simulated("large.json", {"solve": 2, "serial": 2, "MPI_Wait": 1, "MPI_Init": 0.8}, threads=4)
    scaling = compared("--scaling", kind, large, small)["scaling"]
    assert [(item["name"], item["change"]) for item in scaling["functions"]] == list(lost.items())
    assert scaling["startup_loss"] == near(0.7 if kind == "strong" else 0.4, 1e-9)
    assert scaling["loss"] == near(sum(lost.values()) + scaling["startup_loss"], 1e-9)


@pytest.mark.alone
def test_scaling_of_real_ranks():
    need("mpirun.mpich")
    for ranks in (1, 2):
        profile(faults_program(), "imbalance", "well", under=["mpirun.mpich", "-n", ranks], folder=f"on{ranks}")
    scaling = compared("--scaling", "strong", "on1", "on2")["scaling"]
    assert [point["cores"] for point in scaling["points"]] == [1, 2]
    assert {item["name"]: item["change"] for item in scaling["functions"]}["refine"] == near(0.2, 0.06)
    for rows in (scaling["functions"], scaling["paths"]):
        assert sum(item["change"] for item in rows) + scaling["startup_loss"] + scaling["early_end_loss"] == near(scaling["loss"], 1e-6)
    assert "[start-up and shut-down]" in run(REPORT, "--scaling", "strong", "on1", "on2").stdout


@pytest.mark.parametrize(
    "arguments,words",
    [
        (["a.json"], "needs two runs"),
        (["a.json", "nowhere"], "No such file"),
        (["a.json", "/etc/passwd"], "neither an experiment nor JSON"),
        (["a.json", ROOT / "docs" / "report.schema.json"], "not the report of one run"),
        (["--fail-on-regression", "a.json", "a.json"], "no percentage"),
        (["--trend", "commit", "a.json", "a.json"], "--meta commit=VALUE"),
        (["--scaling", "strong", "a.json", "a.json"], "no scaling to show"),
        (["--metric", "cycles", "a.json", "a.json"], "did not measure 'cycles'; choose from: time, cpu"),
        (["--group", "MPI", "a.json", "a.json"], "cannot be filtered"),
        (["--format", "csv", "--table", "total", "a.json", "a.json"], "totals, regions"),
        (["--format", "pprof", "a.json", "a.json"], "choose text, json"),
    ],
)
def test_mistakes(arguments, words):
    simulated("a.json", {"solve": 1})
    result = run(REPORT, "--compare", *arguments)
    assert (result.returncode, result.stdout) == (2, "") and words in result.stderr
