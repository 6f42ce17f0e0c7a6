"""Threads and tasks are sampled, and hang under the code that made them."""

from collections import Counter

import pytest

from harness import LIBRARY, MODES, build, near, profile

pytestmark = pytest.mark.side_by_side


@pytest.mark.skipif("audit" not in MODES, reason="only an auditor hears of other namespaces")
def test_threads_of_other_namespaces():
    plugin = build("known/namespaces.c", "-DLIBRARY", *LIBRARY, name="libplugin.so")
    report = profile(build("known/namespaces.c"), plugin, plugin, options=["-F", "1000"])
    seconds = [report.function(name)["cpu_total"]["sum"] for name in ("posix_worker", "c11_worker")]
    assert seconds == [near(0.2, 0.02), near(0.1, 0.015)]


RUNTIMES = pytest.mark.parametrize("compiler", ["gcc", "clang"])


def profile_tasks(compiler, case, *options):
    program = build("known/tasks.c", "-fopenmp", compiler=compiler)
    return profile(program, case, options=["-F", "1000", *options], env={"OMP_WAIT_POLICY": "passive"})


def seconds_by_path(report, leaf):
    seconds = Counter()
    for stack, amount in report.stacks("--threads", "all"):
        if leaf in stack:
            seconds[" ".join(stack[stack.index("main") : stack.index(leaf)])] += amount
    return seconds


@RUNTIMES
@pytest.mark.parametrize("mode", MODES)
def test_tasks_hang_under_their_makers(compiler, mode):
    assert seconds_by_path(profile_tasks(compiler, "makers", "--inject", mode), "kernel") == {
        "main makers assemble make_tasks": near(0.1, 0.02),
        "main makers solve make_tasks": near(0.2, 0.03),
        "main makers make_loop": near(0.1, 0.02),
        "main makers make_wide_loop": near(0.1, 0.02),
        "main makers make_nested assemble make_tasks": near(0.1, 0.02),
    }


@RUNTIMES
def test_a_chain_of_tasks_through_one_maker_is_whole(compiler):
    assert list(seconds_by_path(profile_tasks(compiler, "chain"), "kernel")) == [
        "main chain spawn first spawn second spawn third"
    ]


@RUNTIMES
def test_recursive_tasks_need_few_origins(compiler):
    report = profile_tasks(compiler, "recursion")
    assert report.launch.stdout == "100000\n" and "OpenMP tasks" not in report.text()
    leaves = [stack for stack, _ in report.stacks("--threads", "all") if "halves" in stack]
    assert leaves and all(stack[stack.index("halves") - 1] == "recursion" for stack in leaves)
    # Nearly all the work is below both functions.
    assert report.seconds("fifths") > 0.9 * sum(seconds for stack, seconds in report.stacks("--threads", "all") if stack[-1] == "halves")


@RUNTIMES
def test_too_many_origins_are_said(compiler):
    report = profile_tasks(compiler, "many_paths")
    assert report.launch.stdout == "16384\n" and "OpenMP tasks were made on more call paths" in report.text()


@RUNTIMES
def test_tasks_inside_waits_count_as_work(compiler):
    report = profile_tasks(compiler, "in_waits", "-g", "omp")
    in_first_tasks, in_last_tasks, in_first_region = map(float, report.launch.stdout.split())
    last, first = sorted(report.json["omp"]["regions"], key=lambda region: region["caller"])
    assert 2 * last["mean_thread"] >= in_last_tasks and 2 * first["mean_thread"] >= in_first_tasks
    # No second is both work and a wait.
    waits = [call for call in report.json["omp"]["functions"] if "reduce" not in call["name"]]
    assert any("taskwait" in call["name"] for call in waits)
    assert sum(call["time"]["sum"] for call in waits) <= in_first_region - in_first_tasks
