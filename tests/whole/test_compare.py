"""--compare, --fail-on-regression, --trend and --scaling."""

import collections
import gzip
import json
import os
import random
import shutil
from pathlib import Path

import pytest

from annotated import regions_program
from attempts import with_attempts_for_a_busy_host
from harness import REPORT, ROOT, Report, build, near, need, profile, run, start
from samples import faults_program

HZ = 250
TEN_SECONDS = {"quarter": 2.5, "large": 3.5, "medium": 1.5, "small": 0.6, **{f"tiny{number}": 0.1 for number in range(19)}}


def simulated(path, seconds, luck=None, threads=1, **run_facts):
    """The JSON of a run whose samples fall at random on functions that take these times."""
    wall = sum(seconds.values())
    if luck:
        hits = collections.Counter(luck.choices(list(seconds), list(seconds.values()), k=round(wall * HZ)))
        wall *= luck.gauss(1, 0.003)
        seconds = {name: wall * count / sum(hits.values()) for name, count in hits.items()}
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


def failures_in_100_pairs(later):
    luck = random.Random(2026)
    pairs = ([simulated("base.json", TEN_SECONDS, luck), simulated("new.json", later, luck)] for _ in range(100))
    results = (run(REPORT, "--compare", "--fail-on-regression", 5, *pair) for pair in pairs)
    return [result.stdout for result in results if result.returncode]


def test_identical_runs_seldom_raise_an_alarm():
    assert len(failures_in_100_pairs(TEN_SECONDS)) <= 2


def test_slower_function_is_named():
    failures = failures_in_100_pairs({**TEN_SECONDS, "quarter": 3.25})
    assert sum("Regression: function quarter is" in text for text in failures) >= 95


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


@with_attempts_for_a_busy_host
def test_real_runs_match_across_a_rebuild():
    base = profile(faults_program(), "timed", 0.6, 0.4, options=["--meta", "flags=-O2"], folder="base")
    rebuilt = build("known/faults.c", "-fopenmp", "-O1", "-fno-inline", compiler="mpicc.mpich")
    profile(rebuilt, "timed", 0.6, 1.2, options=["--meta", "flags=-O1"], folder="new")
    comparison = compared("--fail-on-regression", 10, "base", "new", status=1)
    changes = {item["name"]: item for item in comparison["functions"] if item["name"][0] != "["}
    assert list(changes)[0] == "refine" and changes["refine"]["low"] < 0.8 < changes["refine"]["high"]
    assert not changes["common"]["significant"] and "refine" in [item["name"] for item in comparison["regressions"]]
    assert next(item["path"] for item in comparison["paths"] if item["name"][0] != "[") == ["main", "timed", "refine"]
    assert {"key": "meta.flags", "base": "-O2", "new": "-O1"} in comparison["differences"]
    assert "command" in [item["key"] for item in comparison["differences"]]
    Path("base.json").write_text(base.text("--format", "json"))
    assert [item["change"] for item in compared("base.json", "new")["functions"][:3]] == near([item["change"] for item in comparison["functions"][:3]], 1e-9)
    assert run(REPORT, "--compare", "--fail-on-regression", 10, "new", "base").returncode == 0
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
    whole = compared("calm", "disturbed")["wall"]
    for options in (["--group", "USER"], ["--function", "refine"]):
        filtered = compared(*options, "calm", "disturbed")
        assert filtered["wall"] == whole and "[waiting for a core]" not in [item["name"] for item in filtered["functions"]]
    Path("part.json").write_text(disturbed.text("--format", "json", "--group", "USER"))
    saved = compared("calm", "part.json")
    assert saved["wall"] == pytest.approx(whole) and {"key": "filter", "base": None, "new": "group USER"} in saved["differences"]


def test_filters_leave_the_cores_alone_and_must_fit_a_run():
    profile(faults_program(), "timed", 0.05, 0.05, folder="one")
    profile(faults_program(), "uneven", "well", folder="two")
    for options in ([], ["--function", "timed"]):
        assert [point["cores"] for point in compared("--scaling", "weak", *options, "one", "two")["scaling"]["points"]] == [1, 2]
    result = run(REPORT, "--fail-on-regression", 5, "--function", "refin", "one", "two")
    assert result.returncode == 2 and "did you mean refine?" in result.stderr


def test_regions_are_compared_by_path():
    profile(regions_program(), "named", "a", "b", folder="base")
    profile(regions_program(), "named", "a", *["b"] * 20, folder="new")
    assert compared("base", "new")["regions"][0]["path"] == ["main", "b"]


def test_json_of_the_first_release_compares():
    shutil.copytree(ROOT / "tests" / "formats" / "v1", "old")
    assert compared("old", "old")["wall"]["change"] == 0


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
    text = Report(shutil.copytree(ROOT / "tests" / "formats" / "v1", "old")).text("--format", "json")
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
        (["--format", "pprof", "a.json", "a.json"], "choose text, json"),
    ],
)
def test_mistakes(arguments, words):
    simulated("a.json", {"solve": 1})
    result = run(REPORT, "--compare", *arguments)
    assert (result.returncode, result.stdout) == (2, "") and words in result.stderr
