"""Python's frames are recorded truly. `make check-python` runs these on every version."""

import json
import os
import shutil
from pathlib import Path

import pytest

from harness import MODES, REPORT, build, near, need_perf_events, profile, run
from pythons import LAYOUTS, SCRIPTS, PythonFrame, Stacks, configuration, has_shared_library, native_library, python_names, python_part

FAST = ["-F", 2000]


def stacks_of_case(python, name, *options):
    report = profile(python, SCRIPTS / "cases.py", native_library(), name, options=[*FAST, *options])
    return report, Stacks()


def torn_stacks(report):
    metrics = json.loads(report.text("-O", "metrics", "--format", "json"))["metrics"]
    return next(metric["total"]["sum"] for metric in metrics if metric["name"] == "torn_python_stacks")


def seconds_under(name, weighed):
    return sum(seconds for stack, seconds in weighed if name in python_names(stack))


@pytest.mark.side_by_side
def test_the_layout_is_that_of_the_headers(python):
    result = run(build("python/layout.c", "-I", configuration(python)["INCLUDEPY"], *LAYOUTS))
    assert result.returncode == 0, result.stdout


def test_a_known_split_comes_back(python):
    report = profile(python, SCRIPTS / "split.py", native_library(), options=["-F", 1000])
    truth = json.loads(report.launch.stdout)
    three_points = 0.03 * sum(truth.values()) + report.launch.stolen_seconds
    assert {name: report.seconds(name, "total") for name in truth} == near(truth, three_points)
    assert report.seconds("in_second_thread") == near(0.35, three_points)
    assert report.seconds("burn_in_c") == near(0.5, three_points)
    assert report.function("in_c")["kind"] == "python"


@pytest.mark.parametrize("mode", MODES)
def test_frames_agree_with_pythons_tracebacks(python, mode):
    report = profile(python, SCRIPTS / "tracebacks.py", native_library(), options=[*FAST, "-g", "io", "--inject", mode])
    truth = [tuple(PythonFrame(*frame) for frame in frames) for frames in json.loads(report.launch.stdout)]
    stacks = Stacks()
    computing = {python_part(stack) for stack, _ in stacks.running() if stack[-1] == "libnative.so" and "visit" in python_names(stack)[-1:]}
    assert computing == set(truth)
    assert {python_part(stack) for stack, _ in stacks.waiting()} >= set(truth)
    written = {python_part(stack): size for stack, size in stacks.writes() if "visit" in python_names(stack)}
    assert written == {frames: number for number, frames in enumerate(truth, 1)}

    # Each turn from Python to C and back is in its place.
    for stack, _ in stacks.running() + stacks.waiting() + stacks.writes():
        if python_names(stack).count("through_c") == 4 and python_names(stack)[-1] == "visit":
            order = [frame if frame == "libnative.so" else frame.name[-8:] for frame in stack if frame == "libnative.so" or python_part([frame])]
            assert order[:14] == ["<module>", *["hrough_c", "libnative.so", "<lambda>"] * 4, "visit"]


@pytest.mark.side_by_side
def test_brief_calls_give_no_false_stack(python):
    need_perf_events()
    report, stacks = stacks_of_case(python, "brief_calls", "-F", 5000)
    callers = {
        "left": ["brief_calls"],
        "right": ["brief_calls"],
        "numbers": ["left"],
        "keyed": ["right"],
        "__init__": ["right"],
        "leaf": ["numbers", "keyed", "__init__"],
    }
    seen = set()
    for stack, _ in stacks.running():
        names = [frame.name.rpartition(".")[2] for frame in python_part(stack) if frame.file.endswith("cases.py")]
        if set(names) & set(callers):
            assert names[:2] == ["<module>", "brief_calls"]
            assert all(caller in callers[callee] for caller, callee in zip(names[1:], names[2:])), names
            seen.update(names)
    assert seen >= set(callers)
    assert torn_stacks(report) < 0.03 * report.quality["samples"]


@pytest.mark.side_by_side
def test_code_at_an_address_that_was_used_before_has_its_own_name(python):
    _, stacks = stacks_of_case(python, "compiled_in_a_loop", "-g", "io")
    written = {python_part(stack)[-1]: size for stack, size in stacks.writes()}
    assert written == {PythonFrame(f"f{number}", "<made>", number, number): number for number in range(100, 300)}


@pytest.mark.side_by_side
def test_a_stack_that_is_too_deep_keeps_its_inner_frames(python):
    _, stacks = stacks_of_case(python, "too_deep")
    inner = [stack for stack, _ in stacks.running() if stack[-1] == "libnative.so"]
    assert inner and all(stack[0] == "[cut]" and set(python_names(stack)) == {"descend", "burn"} for stack in inner)


@pytest.mark.side_by_side
def test_damaged_frames_are_counted_and_leave_the_native_stack(python):
    report, stacks = stacks_of_case(python, "damaged", "-g", "io")
    inside = [stack for stack, _ in stacks.running() if stack.count("libnative.so") >= 2]
    assert inside and not any(python_part(stack) or stack[0] == "[cut]" for stack in inside)
    assert {python_part(stack) for stack, _ in stacks.writes()} == {()}
    assert torn_stacks(report) >= len(inside)
    assert "the interpreter's frames could not be followed" in report.notes


def test_a_wait_for_the_gil_is_marked(python):
    report, stacks = stacks_of_case(python, "gil")
    waited = sum(seconds for stack, seconds in stacks.waiting() if "[waiting for the GIL]" in stack and python_names(stack)[-1:] == ["gil"])
    if configuration(python).get("Py_GIL_DISABLED"):
        assert waited == 0
    else:
        assert waited == near(float(report.launch.stdout), 0.02 + report.launch.stolen_seconds + report.waiting_for_core())
        assert waited > 0.1


@pytest.mark.side_by_side
def test_an_openmp_worker_is_under_the_python_that_it_works_for(python):
    _, stacks = stacks_of_case(python, "team")
    burning = [(stack, seconds) for stack, seconds in stacks.running() if stack[-1] == "libnative.so"]
    assert {tuple(python_names(stack)) for stack, seconds in burning if stack.count("libnative.so") > 1} == {("<module>", "team")}
    assert seconds_under("team", burning) > 0.15


@pytest.mark.side_by_side
@pytest.mark.parametrize("case, function", [("forked", "in_child"), ("brief_threads", "brief_thread")])
def test_new_processes_and_threads_have_their_frames(python, case, function):
    _, stacks = stacks_of_case(python, case)
    burning = [stack for stack, _ in stacks.running() if stack[-1] == "libnative.so"]
    assert burning and all(python_names(stack)[-2:] == [function, "burn"] for stack in burning)


@pytest.mark.side_by_side
def test_daemon_threads_outlive_their_frames_unharmed(python):
    report, _ = stacks_of_case(python, "daemons", "-F", 5000, "-g", "heap")
    assert report.run["complete"]


def embedding(python, *flags):
    variables = configuration(python)
    folder = variables["LIBDIR"]
    library = ["-L", folder, f"-Wl,-rpath,{folder}", f"-lpython{variables['LDVERSION']}"]
    return build("python/embedding.cpp", "-I", variables["INCLUDEPY"], *(flags or ["-fno-pie", "-no-pie", *library]))


@pytest.mark.side_by_side
@pytest.mark.parametrize("mode", MODES)
def test_an_interpreter_inside_a_cpp_program(python, mode):
    if not has_shared_library(python):
        pytest.skip("this Python comes without its shared library")
    report = profile(embedding(python), options=["--inject", mode], env={"PYTHONHOME": configuration(python)["prefix"]})
    wanted = ["main", "drive", "<module>", "script", "kernel"]
    orders = {tuple(want for name in stack for want in wanted if name.startswith(want)) for stack, _ in report.stacks() if stack[-1] == "kernel"}
    assert orders == {tuple(wanted)}


@pytest.mark.side_by_side
@pytest.mark.debians_python
@pytest.mark.parametrize("exports", [True, False])
def test_a_stripped_program_with_the_interpreter_linked_in(python, exports):
    variables = configuration(python)
    archive = Path(variables["LIBPL"]) / variables["LIBRARY"]
    report = profile(embedding(python, "-no-pie", "-s", *["-rdynamic"] * exports, archive, "-lexpat", "-lz"))
    assert (seconds_under("script", Stacks().running()) > 0.1) == exports
    assert ("does not export its interpreter; link it with -rdynamic" in report.notes) != exports


@pytest.mark.side_by_side
@pytest.mark.debians_python
def test_lines_survive_an_edit_of_the_script(python):
    Path("job.py").write_text("import time\n\ndef work():\n    while time.thread_time() < 0.3: sum(range(9999))\n\nwork()\n")
    os.chmod("job.py", 0o600)
    report = profile(python, "job.py")
    Path("job.py").write_text("# Another script.\n" * 9)
    assert "sum(range(9999))" in report.text("-O", "lines")
    assert "has changed" not in report.text("-O", "lines")
    (copy,) = Path("experiment/sources").iterdir()
    assert copy.stat().st_mode & 0o077 == 0
    shutil.rmtree("experiment/sources")
    assert "job.py, which has changed since the run" in report.text("-O", "lines")


@pytest.mark.side_by_side
@pytest.mark.debians_python
def test_a_script_that_is_edited_during_the_run_is_not_copied(python):
    lines = ["import time", "def work():", "    while time.thread_time() < 0.3: sum(range(9999))", "open(__file__, 'w').write('#\\n' * 9)", "work()"]
    Path("job.py").write_text("\n".join(lines))
    assert "job.py, which has changed since the run" in profile(python, "job.py").text("-O", "lines")


@pytest.mark.side_by_side
@pytest.mark.debians_python
def test_the_timeline_has_pythons_functions(python):
    stacks_of_case(python, "forked", "-t")
    events = json.loads(run(REPORT, "--format", "chrome", "experiment").stdout)["traceEvents"]
    assert any(event.get("name", "").startswith("in_child") for event in events)
