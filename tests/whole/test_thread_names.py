"""The names that a program gives its threads are in every view of them."""

import json
import re

import pytest

from harness import REPORT, build, near, need_perf_events, profile, run

pytestmark = pytest.mark.side_by_side

AWKWARD = '<b>"\ufffd\n,'


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    command = ["sh", "-c", 'sleep 0.02; exec "$0"', build("known/named_threads.c")]
    return profile(*command, options=["-t", "-F", 1000], folder=tmp_path_factory.mktemp("named") / "experiment")


def cpu_by_name(report):
    return {thread["name"]: thread["cpu"]["sum"] for thread in report.json["threads"] if thread["name"]}


def test_only_threads_that_were_given_a_name_have_one(named):
    assert cpu_by_name(named) == near({"worker-9": 0.1, "worker-10": 0.2, AWKWARD: 0.1, "sleeper": 0}, 0.03)
    assert named.json["threads"][0]["process"] == "named_threads"


def test_a_static_programs_threads_have_their_names():
    need_perf_events()
    report = profile(build("known/named_threads.c", "-static"), options=["-F", 1000])
    assert {"worker-10"} <= set(cpu_by_name(report)) <= {"worker-9", "worker-10", AWKWARD, "sleeper"}


def test_names_that_differ_in_a_number_are_one_pool(named):
    (pool,) = [pool for pool in named.json["pools"] if pool["name"] == "worker-*"]
    assert (pool["kind"], pool["process"], pool["threads"]) == ("threads", "named_threads", 2)
    assert [pool["cpu"]["sum"], pool["busiest"], pool["idlest"]] == near([0.3, 0.2, 0.1], 0.03)
    assert sum(pool["cpu"]["sum"] for pool in named.json["pools"]) == near(named.total("cpu_self"), 1e-6)
    assert "named_threads (main): worker-*" in named.text() and "worker-10" in named.text("-O", "threads")


@pytest.mark.parametrize(
    "choice, seconds",
    [("worker-9", 0.1), ("WORKER*", 0.3), ("main, worker-10,sleeper", 0.2), ("named_threads", 0.3), ("sleeper", 0)],
)
def test_threads_are_chosen_by_name(named, choice, seconds):
    assert sum(amount for stack, amount in named.stacks("--threads", choice) if "in_worker" in stack) == near(seconds, 0.03)


@pytest.mark.parametrize("choice, advice", [("sleper", "did you mean sleeper?"), ("mian", "did you mean main?"), ("3-1", "such as 1-3")])
def test_a_wrong_choice_gets_advice(named, choice, advice):
    result = run(REPORT, "--threads", choice, named.folder)
    assert result.returncode != 0 and advice in result.stderr


def test_tracks_have_the_names(named):
    events = json.loads(named.text("--format", "chrome"))["traceEvents"]
    titles = {re.sub(r"thread \d+", "thread N", event["args"]["name"]) for event in events if event["name"] == "thread_name"}
    assert {"worker-9 (thread N): samples", f"{AWKWARD} (thread N): samples", "thread N: samples"} <= titles
    named.text("--format", "html", "-o", "page.html")
    page = open("page.html").read()
    assert "worker-9 (thread" in page and "named_threads (main): worker-*" in page and '<b>\\"' not in page
