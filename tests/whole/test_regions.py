"""The region model, through CrayPat's API."""

import os
import signal
from pathlib import Path

import pytest

from annotated import SAMPLERS_FAULTS, WITH_LIBPRUN, calls_by_path, own_timings, region, regions_program
from harness import MODES, PRUN, Report, build, near, need_perf_events, need_pidfd_getfd, perf_events_work, profile, run, start

pytestmark = pytest.mark.side_by_side


def case(*arguments, **options):
    return profile(regions_program(), *arguments, **options)


def total_row(report, *options):
    line = next(line for line in report.text(*options).splitlines() if line.endswith("| Total"))
    return [cell.strip() for cell in line.split("|")]


@pytest.mark.parametrize("mode", MODES)
def test_two_loops(mode):
    report = case("loops", options=["--inject", mode])
    assert report.launch.stdout == run(regions_program(), "loops").stdout == "11000\n"
    regions, sampled = report.tables()[:2]
    assert [regions[name][1][4] for name in ("#1.loop1", "#2.loop2")] == ["1000.0", "1000.0"]
    assert "main" in regions and "loops" in sampled and total_row(report)[4] == "2000.0"
    assert [(row["name"], row["id"], row["path"]) for row in report.json["regions"]] == [
        ("loop1", 1, ["main", "loop1"]),
        ("loop2", 2, ["main", "loop2"]),
    ]


@pytest.mark.parametrize("flags", [["-ffixed-form"], ["-ffree-form"], ["-fdefault-integer-8"]])
def test_fortran(flags):
    program = build("known/regions.f", *flags, "-std=f2008", *WITH_LIBPRUN, compiler="gfortran")
    assert run(program).returncode == 0
    calls = calls_by_path(profile(program))
    assert calls == {"loop1": 1000, "loop2": 1000, "named": 1, "named/tau": 1, "named/vt": 1}


@pytest.mark.alone
def test_times_are_exact_and_samples_know_their_region():
    report = case("nested")
    own = own_timings(report)
    for name, seconds in own.items():
        assert region(report, name)["total"]["sum"] == near(seconds, 0.02 + report.launch.stolen_seconds)
    assert region(report, "outer")["self"]["sum"] == near(own["outer"] - own["inner"] - own["asleep"], 0.02 + report.launch.stolen_seconds)
    assert sum(float(cells[1]) for _, cells in report.tables("-T")[0].values()) == near(report.run["wall_seconds"], 1e-4)
    assert region(report, "inner")["samples"] == near(50, 20)
    inside = {stack[-1] for stack, _ in report.stacks("--region", "INNER")}
    assert "wanted" in inside and "unwanted" not in inside
    unwanted = sum(seconds for stack, seconds in report.stacks("--region", "[R]outer") if "unwanted" in stack)
    assert unwanted == near(0.1, 0.035)
    assert any("usleep" in stack for stack, _ in report.stacks("--region", "asleep", "--threads", "main"))


def test_counters_are_exact():
    need_perf_events()
    need_pidfd_getfd()
    report = case("faults", options=["-E", "page-faults"])
    inner, outer = region(report, "inner"), region(report, "outer")
    assert not inner["events_sampled"]
    extra = inner["events"]["page-faults"] - 700, outer["events"]["page-faults"] - 300
    assert min(extra) >= 0 and sum(extra) <= SAMPLERS_FAULTS
    assert outer["total_events"]["page-faults"] == inner["events"]["page-faults"] + outer["events"]["page-faults"]


def test_counters_never_read_the_programs_files():
    need_perf_events()
    report = case("faults", "/etc/passwd", options=["-E", "page-faults"])
    later = region(report, "later")
    assert later["events_sampled"] and later["events"]["page-faults"] == near(4000, 1200)
    assert "come from samples" in report.notes


@pytest.mark.alone
def test_recording_that_is_off_records_nothing():
    report = case("switched", options=["-g", "io", "-E", "page-faults"])
    own = own_timings(report)
    assert calls_by_path(report) == {"across": 1}
    assert region(report, "across")["total"]["sum"] == near(own["across"], 0.02 + report.launch.stolen_seconds)
    assert report.run["paused"]["sum"] == near(own["off"], 0.02 + report.launch.stolen_seconds)
    assert report.total("self") == near(report.run["wall_seconds"] - own["off"], 0.02 + report.launch.stolen_seconds)
    assert [report.seconds(name, "total") for name in ("unwanted", "usleep", "write")] == [0, 0, 0]
    assert report.seconds("wanted") == near(0.2, 0.05) and report.seconds("[blocked]", "self") < 0.05
    faults = report.json["events"][0]["total"]
    assert faults < 2500 if perf_events_work() else faults is None
    assert "recording was off for" in report.text()


@pytest.mark.alone
def test_start_paused():
    report = case("switched", options=["--start-paused"])
    assert report.total("self") == near(own_timings(report)["across"], 0.1 + report.launch.stolen_seconds)
    never = case("nested", options=["--start-paused"], folder="never")
    assert "never switched recording on" in never.launch.stderr
    assert (never.functions, never.json["regions"]) == ([], [])


@pytest.mark.parametrize("window,calls", [("step@3-4", 2), (" [R]step@4 ", 1)])
@pytest.mark.alone
def test_window_by_region(window, calls):
    report = case("steps", options=["--window-region", window])
    assert region(report, "step")["calls"] == calls
    assert (report.seconds("wanted"), report.seconds("unwanted")) == (near(0.1 * calls, 0.04), 0)
    assert report.total("self") == near(region(report, "step")["total"]["sum"], 0.01 + report.launch.stolen_seconds)


@pytest.mark.alone
def test_window_by_time():
    report = case("by_the_clock", options=["--window", "600ms - 1"])
    assert report.total("self") == near(0.4, 0.1 + report.launch.stolen_seconds) == region(report, "all")["total"]["sum"]
    assert report.seconds("wanted") > 0.05 and report.seconds("unwanted") == 0


@pytest.mark.parametrize(
    "options,words",
    [
        (["--window", "5"], "no stretch of time"),
        (["--window", "5-2"], "no stretch of time"),
        (["--window-region", "step@0"], "count from 1"),
        (["--window", "1-2", "--window-region", "a"], "not both"),
        (["--forward", "tau"], "choose from nvtx and itt"),
        (["--forward-only", "a"], "add --forward"),
        (["--trace-limit", "12 parsecs"], "no size"),
        (["--trace-limit", "100"], "no size"),
    ],
)
def test_bad_options_are_refused(options, words):
    result = run(PRUN, *options, "true")
    assert result.returncode == 125 and words in result.stderr


def test_window_that_never_opens_is_reported():
    assert "region 'stpe' began 0 times" in case("steps", options=["--window-region", "stpe"]).launch.stderr


def test_mismatches_are_reported_and_not_fatal():
    report = case("mismatched")
    assert report.launch.stdout == "00\n"
    assert calls_by_path(report) == {"outer": 1000, "outer/forgotten": 1000, "at exit": 1}
    assert region(report, "at exit")["total"]["sum"] > 0.099
    for words in ("no region 'never begun' was open", "no region #7 was", "'forgotten' has a missing end", "#3.at exit has a missing"):
        assert words in report.notes and words in report.launch.stderr


def test_two_apis_may_interleave():
    report = case("interleaved")
    assert "region" not in report.notes
    assert report.row("[R]second")[1] > 0.099 > report.row("[R]first")[1]
    assert total_row(report)[4] == "2.0"


@pytest.mark.parametrize("threads", [3, 3000])
def test_threads(threads):
    report = case("threads", threads, env={"OMP_WAIT_POLICY": "passive"})
    assert calls_by_path(report) == {"task": 10 * threads, "team": 1, "team/part": 2}
    assert not region(report, "task")["main_thread"] and report.seconds("unwanted") == 0
    assert "[R]task" not in report.tables()[0] and "[R]task" in report.tables()[-1]
    assert sum(seconds for stack, seconds in report.stacks("--region", "team") if "wanted" in stack) == near(0.3, 0.06)


def test_fork():
    report = case("forked")
    assert calls_by_path(report) == {"around": 1, "around/task": 20} and "region" not in report.notes


@pytest.mark.alone
def test_wrapped_call_is_taken_out_of_its_region():
    report = case("writes", options=["-w"])
    waited = region(report, "input")
    assert waited["main_thread"], "an idle child is not the rank's main process"
    assert [(call["name"], call["calls"]) for call in waited["wrapped_calls"]] == [("read", 1)]
    assert report.row("read") == ("IO", near(waited["total"]["sum"], 0.05 + report.launch.stolen_seconds))
    assert waited["total"]["sum"] > 0.2 and waited["self"]["sum"] < 0.05


def test_flush_saves_what_a_kill_would_lose():
    with start(PRUN, "-t", "-o", "experiment", regions_program(), "flushed") as job:
        size = int(job.stdout.readline())
        assert size == Path("experiment/ranks/0/0.rank").stat().st_size
        report = Report("experiment")
        os.killpg(job.pid, signal.SIGKILL)
    assert calls_by_path(report) == {"open": 1, "open/task": 10}
    assert region(report, "open")["total"]["sum"] > 0.099 and "missing end" not in report.notes


def test_limits_are_stated_and_calls_stay_exact():
    report = case("unbounded")
    assert "too many distinct regions" in report.notes
    assert sum(row["calls"] for row in report.json["regions"] if row["name"] == "deep") == 100000


@pytest.mark.parametrize("compiler,mode", [("gcc", "audit"), ("gcc", "preload"), ("clang", "audit")])
def test_instrumented_functions(compiler, mode):
    program = build("known/instrumented.c", "-finstrument-functions", compiler=compiler)
    report = profile(program, options=["-w", "--inject", mode])
    expected = {"main": 1, "tiny": 2000000, "lasting": 700, "recurse": 30000, "land": 5, "jump": 5}
    assert {name: report.function(name)["calls"] for name in expected} == expected
    table = report.tables()[0]
    assert table["tiny (throttled)"][1][:2] == ["--", "--"] and table["lasting"][1][4] == "700.0"
    assert region(report, "tiny")["throttled"] and region(report, "tiny")["self"] is None
    assert region(report, "lasting")["total"]["sum"] >= 0.7 * report.seconds("lasting")
    assert sum(float(cells[1]) for _, cells in report.tables("-T")[0].values() if cells[1] != "--") == near(report.run["wall_seconds"], 1e-4)
    assert "region" not in report.notes
    assert profile(program, folder="plain").json["regions"] == []


def test_no_regions():
    report = case("loops", options=["--no-regions"])
    assert report.json["regions"] == [] and report.launch.stdout == "11000\n"


def paths_of(report, name):
    return {"/".join(row["path"]): row["calls"] for row in report.json["regions"] if row["name"] == name}


@pytest.mark.parametrize("compiler,case,left", [("g++", "throws", "thrower"), ("clang++", "throws", "thrower"), ("g++", "jumps", "jumper")])
@pytest.mark.parametrize("mode", MODES)
def test_function_that_is_left_without_a_return_ends_there(compiler, case, left, mode):
    report = profile(build("known/escapes.cpp", "-finstrument-functions", compiler=compiler), case, options=["-w", "--inject", mode])
    assert paths_of(report, "next") == {f"main/{case}/inlined/next": 1}
    assert region(report, case)["self"]["sum"] > 0.089, "the work after the escape is the catcher's"
    assert report.function(left)["calls"] == {"throws": 9, "jumps": 2}[case]


def test_function_that_an_unseen_exception_leaves_ends_at_the_next_call():
    program = build("known/escapes.cpp", "-finstrument-functions", "-static-libstdc++", compiler="clang++")
    report = profile(program, "throws", "quickly", options=["-w"])
    assert paths_of(report, "next") == {"main/throws/inlined/next": 1}
