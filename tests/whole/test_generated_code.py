"""Code that a program makes while it runs is named from perf's maps and the GDB JIT interface, and unwound."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harness import MODES, PROGRAMS, PRUN, Report, build, cached, near, need, need_perf_events, profile, run, wait_until

pytestmark = pytest.mark.side_by_side

GENERATED = PROGRAMS / "generated"
UNNAMED = "[generated code]"
# The programs count their time in these.
UNIT = 0.1


def need_x86_64():
    if os.uname().machine != "x86_64":
        pytest.skip("only on x86-64 are frames read from machine code")


def remove_maps(output):
    for line in output.splitlines():
        if line.startswith("/tmp/perf-"):
            Path(line).unlink(missing_ok=True)


def profile_without_maps(*command, options=(), **more):
    """The maps are gone before the report is made."""
    result = run(PRUN, "-o", "experiment", "-F", "1000", *options, *command, **more)
    remove_maps(result.stdout)
    assert result.returncode == 0, result.stdout + result.stderr
    return Report("experiment", result)


def with_maps(*arguments, flags=(), under=(), options=()):
    return profile_without_maps(*under, build("generated/maps.c", *flags), *arguments, options=options)


def with_objects(case, flags=(), options=(), object_flags=()):
    variants = [("first", 100), ("second", 3000)]
    objects = [build("generated/kernels.c", "-c", "-fno-stack-protector", "-fno-stack-clash-protection", f"-DINNER={name}",
                     f"-DFRAME={frame}", *object_flags, name=f"{name}.o") for name, frame in variants]
    return profile(build("generated/objects.c", *flags), case, *objects, options=["-F", "1000", *options])


def generated_times(report):
    return {f["name"]: f["cpu_self"]["sum"] for f in report.functions
            if (f["kind"] == "generated" or f["name"] == UNNAMED) and f["cpu_self"]["sum"] > UNIT / 4}


def assert_first_and_second(report):
    assert generated_times(report) == {"first": near(UNIT, UNIT / 3), "second": near(2 * UNIT, UNIT / 3)}


def seconds_under(report, *path, threads="all"):
    """In whole stacks that have these functions in a row."""
    wanted = f";{';'.join(path)};"
    return sum(seconds for stack, seconds in report.stacks("--threads", threads) if stack[0] != "[cut]" and wanted in f";{';'.join(stack)};")


def callers_of(report, name):
    return {stack[stack.index(name) - 1] for stack, _ in report.stacks() if name in stack}


@pytest.mark.parametrize("case", ["at_exit", "reused", "written_anew", "removed", "forked", "among_junk"])
def test_a_map_names_the_code_that_ran_at_the_time(case):
    report = with_maps(case)
    assert_first_and_second(report)
    assert report.function("first")["group"] == "USER" and UNNAMED not in report.notes


@pytest.mark.parametrize("mode,flag", zip(MODES[::-1], ["-fno-omit-frame-pointer", "-fomit-frame-pointer"]))
def test_frame_pointers_lead_through_code_without_tables(mode, flag):
    report = with_maps("stacks", flags=[flag], options=["--inject", mode])
    for leaf in ("bare_leaf", "framed_leaf"):
        assert seconds_under(report, "run", leaf) > 0.7 * UNIT
    for leaf in ("bare_leaf", "framed_leaf", "native_work", "native_sleep"):
        assert seconds_under(report, "stacks", "run", "outer", "middle", leaf, threads="main") > 0.7 * UNIT
    assert callers_of(report, "middle") == {"outer"} and callers_of(report, "outer") == {"run"}
    # Where the frame pointer is some caller's, following it would leave that caller out.
    assert "[cut]" in callers_of(report, "unchained") <= {"[cut]", "run"}


def test_a_static_program_has_names_too():
    need_perf_events()
    assert set(generated_times(with_maps("at_exit", flags=["-static"]))) == {"first", "second"}
    subprocess.run(["rm", "-r", "experiment"], check=True)
    assert seconds_under(with_objects("forked", flags=["-static"]), "forked", "run", "outer", "second") > UNIT


def test_a_map_is_found_in_the_namespaces_of_its_process():
    need_perf_events()
    need("unshare")
    own_pids_and_tmp = ["unshare", "-r", "--pid", "--fork", "--mount"]
    if run(*own_pids_and_tmp, "true").returncode:
        pytest.skip("user namespaces are forbidden here")
    # The program stays within reach, even if it was built under /tmp.
    script = 'exec 3<"$0" && mount -t tmpfs none /tmp && exec /dev/fd/3 at_exit >/dev/null'
    report = with_maps(under=[*own_pids_and_tmp, "sh", "-c", script])
    assert set(generated_times(report)) == {"first", "second"}


def test_names_survive_a_kill_of_the_job():
    result = run(PRUN, "-o", "experiment", "-F", "1000", build("generated/maps.c"), "killed")
    assert result.returncode == -signal.SIGKILL
    wait_until(lambda: "second" in generated_times(Report("experiment")))
    remove_maps(result.stdout)
    assert_first_and_second(Report("experiment"))


@pytest.mark.parametrize("fault,reason", [("old", "is older than the process"), ("foreign", "belongs to another user"),
                                          ("link", "is not a regular file"), ("fifo", "is not a regular file")])
def test_a_map_that_is_not_the_processes_own_is_refused(fault, reason):
    if fault == "foreign" and os.geteuid() != 0:
        pytest.skip("only root can give a file away")
    report = with_maps("strangers_map", fault)
    assert list(generated_times(report)) == [UNNAMED] and reason in report.notes


def test_code_without_names_has_callers_and_a_note():
    report = with_maps("no_map")
    assert seconds_under(report, "run", UNNAMED) > 0.7 * UNIT and "have its maker write /tmp/perf-PID.map" in report.notes


def test_the_timeline_has_names_that_came_at_exit():
    events = json.loads(with_maps("at_exit", options=["-t"]).text("--format", "chrome"))["traceEvents"]
    names = {event.get("name") for event in events}
    assert {"first", "second"} <= names and UNNAMED not in names


@pytest.mark.parametrize("mode", MODES)
def test_registered_tables_lead_to_the_root(mode):
    report = with_objects("stacks", options=["--inject", mode, "-g", "io"])
    assert_first_and_second(report)
    for path, least in [(["first"], UNIT), (["second"], 2 * UNIT), (["first", "native_work"], UNIT), (["first", "native_sleep"], 0.3)]:
        assert seconds_under(report, "stacks", "run", "outer", *path, threads="main") > 0.7 * least
    assert [path["calls"] for path in report.json["io"]["paths"]
            if path["stack"][-4:] == ["stacks", "outer", "second", "native_write"]] == [100]
    lines = (GENERATED / "kernels.c").read_text().splitlines()
    hot = next(number for number, line in enumerate(lines, 1) if "/* hot */" in line)
    assert report.function("second")["file"].endswith("kernels.c") and f"kernels.c:{hot}" in report.text("-O", "lines")


@pytest.mark.parametrize("flags", [[], ["-DALIGNED"], ["-fno-omit-frame-pointer"]])
def test_objects_without_tables_lead_to_the_root(flags):
    need_x86_64()
    report = with_objects("stacks", object_flags=["-fno-asynchronous-unwind-tables", *flags])
    for path, least in [(["first"], UNIT), (["second"], 2 * UNIT), (["first", "native_work"], UNIT)]:
        assert seconds_under(report, "stacks", "run", "outer", *path) > 0.7 * least


def test_an_object_names_its_addresses_only_while_it_is_registered():
    times = generated_times(with_objects("reused"))
    assert times == {"first": near(UNIT, UNIT / 3), "second": near(2 * UNIT, UNIT / 3), UNNAMED: near(UNIT, UNIT / 3)}


@pytest.mark.parametrize("case", ["forked", "damaged_list"])
def test_objects_are_found(case):
    report = with_objects(case)
    assert_first_and_second(report)
    assert seconds_under(report, case, "run", "outer", "second") > UNIT


def test_java():
    need("javac")
    source = GENERATED / "WithJava.java"
    classes = cached("classes", [source], "", lambda path: subprocess.run(["javac", "-d", path, source], check=True))
    flags = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit", "-XX:+PreserveFramePointer"]
    report = profile_without_maps("java", *flags, "-cp", classes, "WithJava")
    inner = report.function("long WithJava.inner(int)")
    stacks = [(stack, seconds) for stack, seconds in report.stacks() if inner["name"] in stack]
    assert inner["kind"] == "generated" and inner["cpu_self"]["sum"] > 0.05
    assert sum(seconds for stack, seconds in stacks if "JavaMain" in stack) > 0.8 * sum(seconds for _, seconds in stacks)


def test_node():
    need("node")
    report = profile_without_maps("node", "--perf-basic-prof", "--interpreted-frames-native-stack", GENERATED / "with_node.js")
    inner = report.function("inner")
    assert (inner["kind"], inner["file"], inner["line"]) == ("generated", str(GENERATED / "with_node.js"), 2)
    assert seconds_under(report, "outer", "inner") > 0.8 * inner["cpu_total"]["sum"] > 0.1


def test_numba():
    pytest.importorskip("llvmlite")
    need_x86_64()
    report = profile(sys.executable, GENERATED / "with_numba.py", env={"OPENBLAS_NUM_THREADS": 1})
    assert seconds_under(report, "__main__::outer(long long)", "__main__::inner(long long)") > 0.2
