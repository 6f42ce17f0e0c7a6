"""Programs with known answers."""

import pytest

from annotated import WITH_LIBPRUN
from harness import LIBRARY, MODES, build, near, need_perf_events, profile

pytestmark = pytest.mark.side_by_side

FAST = ["-F", "1000"]


def assert_split(report, shares):
    whole = report.total("cpu_self")
    assert {name: report.seconds(name) / whole for name in shares} == near(shares, 0.03)
    assert report.quality["stacks_complete"] >= 0.99


C_SPLIT = {"half": 0.5, "three_tenths": 0.3, "host": 0.2}


@pytest.mark.parametrize("mode", MODES)
def test_split_in_c(mode):
    report = profile(build("known/split.c"), options=["--inject", mode])
    assert_split(report, {**C_SPLIT, "inlined_fifth": 0.2})
    assert report.seconds("host", "cpu_self") < 0.01
    assert report.quality["lost"] == 0


def test_split_in_cpp():
    report = profile(build("known/split.cpp"))
    relax = next(function["name"] for function in report.functions if "::relax(" in function["name"])
    assert relax.startswith("solver::Grid<std::vector<double")
    assert_split(report, {relax: 0.5, "solver::Kernel::operator()(double) const": 0.3, "(anonymous namespace)::hidden": 0.2})
    assert {"solver::Grid<...>::relax", "solver::Kernel::operator()", "hidden"} <= report.tables()[0].keys()


def test_split_in_fortran():
    assert_split(profile(build("known/split.f90")), {"physics::advance": 0.5, "legacy": 0.3, "model::finish": 0.2, "model": 1})


@pytest.mark.alone
def test_split_when_perf_events_are_forbidden():
    report = profile(build("known/split.c"), 2, under=[build("known/forbid.c"), "perf_event_open"])
    assert_split(report, C_SPLIT)
    assert report.quality["clock"] == "timer"
    assert report.launch.stderr.count("warning") == 1 and "CPU timers" in report.notes


def test_split_when_memory_may_not_be_copied():
    plugin = build("known/plugin.c", *LIBRARY)
    report = profile(build("known/threads.c"), "plugins", plugin, under=[build("known/forbid.c"), "process_vm_readv"])
    assert report.seconds("plugins") == near(0.2, 0.03)


def test_split_in_a_static_program_behind_a_wrapper():
    need_perf_events()
    report = profile("sh", "-c", f"{build('known/split.c', '-static')} 2; true")
    assert_split(report, C_SPLIT)
    assert report.row("half") == ("USER", near(1, 0.08))


@pytest.mark.parametrize("frequency", [50, 1000])
@pytest.mark.alone
def test_rate_is_as_asked(frequency):
    need_perf_events()
    report = profile(build("known/split.c"), options=["-F", frequency])
    assert report.quality["samples"] == pytest.approx(frequency, rel=0.35)
    assert report.total("cpu_self") == near(1, 0.1)


@pytest.mark.alone
def test_periodic_loop_does_not_alias():
    need_perf_events()
    report = profile(build("known/stacks.c"), "periodic")
    assert report.seconds("first_half") / report.seconds("periodic") == near(0.5, 0.12)


@pytest.mark.parametrize(
    "case,callers",
    [
        (["deep", 1000], ["main", *["recurse"] * 1000]),
        (["huge_frames"], ["main", *["with_huge_frame"] * 3]),
        (["realigned"], ["main", "realigned", "with_aligned_frame"]),
        (["callback"], ["main", "callback", "compare"]),
        (["signal_frame"], ["main", "signal_frame", "interrupted", "handler"]),
        (["alternate_stack"], ["main", "alternate_stack", "interrupted", "handler"]),
    ],
    ids=lambda value: value[0],
)
@pytest.mark.parametrize("mode", MODES)
def test_whole_stacks(case, callers, mode):
    report = profile(build("known/stacks.c"), *case, options=[*FAST, "--inject", mode])
    stacks = [stack for stack, _ in report.stacks() if stack[-1] == "leaf"]
    assert stacks
    for stack in stacks:
        assert stack[0] == "_start"
        assert [name for name in stack if name in callers] == callers


def test_stack_through_the_vdso():
    report = profile(build("known/stacks.c"), "vdso", options=FAST)
    assert any(function["module"] == "[vdso]" for function in report.functions)
    assert report.seconds("vdso") == near(0.3, 0.03)
    assert report.row("clock_gettime")[1] > 0.2


def test_stack_through_a_kernel_like_openblass():
    report = profile(build("known/stacks.c", "-fno-omit-frame-pointer"), "assembly")
    assert sum(seconds for stack, seconds in report.stacks() if stack[-3:] == ["main", "assembly", "kernel"]) == near(0.3, 0.03)


def test_too_deep_a_stack_is_marked_and_counted():
    report = profile(build("known/stacks.c"), "deep", 10000)
    assert report.seconds("[cut]") == near(0.3, 0.03)
    assert {stack[0] for stack, _ in report.stacks() if "leaf" in stack} == {"[cut]"}
    assert report.quality["stacks_complete"] < 0.2


@pytest.mark.alone
def test_slow_samples_put_no_time_in_the_wrong_place():
    report = profile(build("known/stacks.c"), "deep_and_stopped", options=["-F", 10000])
    assert report.seconds("leaf") == pytest.approx(report.seconds("before_stop"), rel=0.4)
    assert report.seconds("leaf") + report.seconds("before_stop") > 0.7 * report.seconds("work_around_stops")


def test_samples_after_the_last_tick_keep_their_weight():
    need_perf_events()
    report = profile(build("known/stacks.c"), "without_ticks", options=FAST)
    assert report.seconds("leaf") == near(0.3, 0.06)


def test_recursion_counts_once():
    report = profile(build("known/stacks.c"), "mutual")
    assert [report.seconds(name) for name in ("ping", "pong", "leaf")] == near([0.3] * 3, 0.03)


@pytest.mark.parametrize("mode", MODES)
def test_every_thread_from_before_main_to_its_end(mode):
    report = profile(build("known/threads.c"), "whole_life", options=["--inject", mode])
    places = ["constructor", "early_thread", "main", "worker", "c11_thread", "key_destructor", "exit_handler"]
    assert [report.seconds(f"in_{place}") for place in places] == near([0.2] * 7, 0.035)
    assert report.seconds("in_worker", "total") == 0
    main_thread, all_threads = report.tables()
    assert "in_worker" in all_threads and "in_worker" not in main_thread
    assert report.run["threads"]["max"] == 4


@pytest.mark.alone
def test_threads_shorter_than_a_period_are_seen():
    report = profile(build("known/threads.c"), "brief_threads")
    assert report.seconds("brief") > 0.4
    assert report.total("cpu_self") == near(1.5, 0.3)


def test_forked_child_is_counted_once():
    report = profile(build("known/threads.c"), "forks")
    assert [report.seconds("in_main"), report.seconds("in_child")] == near([0.4, 0.2], 0.035)
    assert report.run["ranks"] == 1 and "in_child" not in report.tables("-T")[0]


@pytest.mark.parametrize("mode", MODES)
def test_libraries_that_share_one_address(mode):
    plugins = [
        build("known/plugin.c", *LIBRARY, f"-DNAME={name}", f"-DFRAME={frame}", name=f"lib{name}.so")
        for name, frame in (("first", 400), ("second", 4000))
    ]
    report = profile(build("known/threads.c"), "plugins", *plugins, options=["--inject", mode])
    assert len(set(report.launch.stdout.split())) == 1
    assert [report.seconds(name) for name in ("first", "second", "plugins")] == near([0.2, 0.2, 0.4], 0.03)
    assert report.function("second")["module"] == "libsecond.so"


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.alone
def test_sleep_in_a_library_that_no_sample_has_hit(mode):
    plugin = build("known/plugin.c", *LIBRARY, "-DSLEEPS")
    report = profile(build("known/threads.c"), "plugins", plugin, options=["--inject", mode])
    slept = float(report.launch.stdout.split()[-1])
    assert report.seconds("plugins", "total") == near(slept, 0.02 + report.launch.stolen_seconds)


def test_wrapper_script_gives_the_programs_table(tmp_path):
    (tmp_path / "wrapper.sh").write_text(f"#!/bin/bash\nmkdir out\n{build('known/split.c')}\nls >/dev/null\n")
    (tmp_path / "wrapper.sh").chmod(0o755)
    report = profile("./wrapper.sh")
    assert [report.row(name)[1] for name in ("half", "three_tenths", "inlined_fifth")] == near([0.5, 0.3, 0.2], 0.04)
    assert not any(function["module"] == "bash" and function["total"]["sum"] for function in report.functions)


@pytest.mark.parametrize("flags", [[], ["-O0"], ["-fno-omit-frame-pointer"], ["-static"]], ids=str)
@pytest.mark.alone
def test_running_sleeping_and_reading(flags):
    if "-static" in flags:
        need_perf_events()
    report = profile(build("known/waits.c", *flags), "thirds")
    walls = {name: float(seconds) for name, seconds in map(str.split, report.launch.stdout.splitlines())}
    # Without a signal, only a privileged user gets a static program's stacks in the kernel.
    names = ["computing", "sleeping"] + ([] if "-static" in flags else ["reading"])
    expected = [pytest.approx(walls[name], abs=0.12 * walls[name] + report.launch.stolen_seconds) for name in names]
    assert [report.seconds(name, "total") for name in names] == expected
    assert report.seconds("sleeping") < 0.02
    if "-static" not in flags:
        assert sum(report.seconds(row, "self") for row in ("[blocked]", "[not sampled]", "[cut]")) < 0.02 * 1.8
    assert all("main" in stack for stack, _ in report.stacks("--threads", "main") if "sleeping" in stack)
    assert report.total("self") == pytest.approx(report.run["wall_seconds"], rel=0.01)


@pytest.mark.alone
def test_brief_system_calls_after_a_long_calm_get_their_stacks():
    report = profile(build("known/waits.c"), "interspersed", 0.001)
    assert report.seconds("reading") == pytest.approx(float(report.launch.stdout), rel=0.5)
    assert report.seconds("[kernel]") < 0.03 * report.total("cpu_self")


def own_work():
    return build("known/own_work.c", "-fopenmp", *WITH_LIBPRUN)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("case", ["regions", "locks", "allocations", "writes"])
def test_what_wrappers_and_regions_cost_is_pruns(case, mode):
    report = profile(own_work(), case, options=["-F", 1000, "--inject", mode, "-g", "io,heap,pthread"])
    stacks = [(stack, seconds) for stack, seconds in report.stacks() if case in stack]
    callees = {stack[stack.index(case) + 1] for stack, _ in stacks if stack[-1] != case}
    called = {"fwrite", "fopen", "fclose", "malloc", "free", "pthread_mutex_lock", "pthread_mutex_unlock"}
    strays = sum(seconds for stack, seconds in stacks if stack[-1] != case and stack[stack.index(case) + 1] not in {*called, "[prun]"})
    assert "[prun]" in callees and strays < 0.012


def test_what_samples_cost_is_pruns():
    need_perf_events()
    report = profile(own_work(), "deep", options=["-F", 10000])
    assert sum(seconds for stack, seconds in report.stacks() if stack[-2:] == ["at_the_bottom", "[prun]"]) > 0.003
    assert report.seconds("at_the_bottom") > 0.2
