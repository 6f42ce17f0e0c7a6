"""Python's pools have their names, and the script's own process is the main one."""

import pytest

from harness import near, profile
from pythons import SCRIPTS

pytestmark = pytest.mark.side_by_side

SCRIPT = SCRIPTS / "pools.py"


def profile_case(python, *case, wrapper=()):
    return profile(*wrapper, python, SCRIPT, *case, options=["-F", 1000])


def seconds_in_burn(report, threads):
    return sum(seconds for stack, seconds in report.stacks("--threads", threads) if "burn" in stack)


def main_thread_ran(report, function):
    return report.seconds(function, "total") > 0


@pytest.mark.parametrize("method, worker", [("fork", "Fork"), ("spawn", "Spawn"), ("forkserver", "ForkServer")])
def test_a_pool_of_processes(python, method, worker):
    report = profile_case(python, "processes", method, wrapper=["sh", "-c", '"$@"; true', "sh"])
    assert main_thread_ran(report, "processes") and not main_thread_ran(report, "burn")
    workers = [f"{worker}PoolWorker-1", f"{worker}PoolWorker-2"]
    assert {thread["process_name"] for thread in report.json["threads"]} == {None, "loader", *workers}
    assert sorted(seconds_in_burn(report, name) for name in workers) == near([0.1, 0.2], 0.03)
    assert seconds_in_burn(report, "loader") == near(0.05, 0.02)
    counts = {(pool["kind"], pool["process"], pool["name"]): pool["threads"] for pool in report.json["pools"]}
    assert counts["processes", f"{worker}PoolWorker-*", None] == 2 and counts["process_threads", "loader", "helper"] == 1


def test_threads_have_pythons_names(python):
    report = profile_case(python, "threads")
    cpu = {thread["name"]: thread["cpu"]["sum"] for thread in report.json["threads"] if thread["name"]}
    assert sorted(cpu.pop(f"ThreadPoolExecutor-0_{number}") for number in range(2)) == near([0.1, 0.2], 0.03)
    others = ["größer als fünfzehn Bytes ∑", "renamed", "with 0", "with 300", "slotted"]
    assert cpu == near({"sleeper": 0, **dict.fromkeys(others, 0.05)}, 0.02)


def test_bare_forks_work_for_the_script(python):
    report = profile_case(python, "forks")
    assert main_thread_ran(report, "forks") and not main_thread_ran(report, "burn")
    assert [pool["threads"] for pool in report.json["pools"] if pool["kind"] == "processes"] == [2]


def test_a_script_that_starts_the_real_program_is_only_its_wrapper(python):
    report = profile_case(python, "start_real_program")
    assert main_thread_ran(report, "real_program") and not main_thread_ran(report, "start_real_program")
