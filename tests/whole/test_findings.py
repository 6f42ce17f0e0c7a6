"""Each finding, on a program that has the fault and on one that has not. The thresholds are tested on
made-up runs, in tests/unit/findings_test.c."""

import os
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import Report, near, need, profile, start
from samples import faults_program, with_ranks

CORES = sorted(os.sched_getaffinity(0))
TWO_RANKS = ["mpirun.mpich", "-n", 2]

pytestmark = pytest.mark.side_by_side


def findings_of(report):
    """By kind. A machine with too few cores really does make threads share them."""
    found = {finding["kind"]: finding for finding in report.json["findings"]}
    assert len(found) <= 5 and all(finding["text"] in report.text() for finding in found.values())
    if len(CORES) < 2:
        found.pop("shared_cores", None)
    return found


def own_findings(report):
    """Without the wait for a core that other work on this machine may truly have caused."""
    return [finding for finding in report.json["findings"] if finding["kind"] != "taken_cores" or finding["seconds"] > report.run["waiting_for_core"]["max"] + 1e-3]


def run_case(case, health):
    """The report, and for how long the kernel says that the program's threads had no core."""
    under, options, *_ = FAULTS[case]
    need("mpirun.mpich")
    report = profile(faults_program(), case, health, under=under, options=options, env={"FAULTS_WAITS": Path("waits").resolve()})
    return report, sum(map(int, Path("waits").read_text().split())) / 1e9 + report.launch.stolen_seconds


FAULTS = {
    "imbalance": (TWO_RANKS, [], "imbalance", ["rank 1 works", "extra time in refine", "others wait in MPI_Allreduce"], 0.4),
    "turns": (TWO_RANKS, [], "mpi_wait", ["MPI_Allreduce", "imbalance does not explain"], 0.6),
    "serial": ([], [], "idle_threads", ["works alone", "most of it in refine"], 0.4),
    "uneven": ([], [], "idle_threads", ["busiest works", "refine"], 0.45),
    "messages": (["mpirun.mpich", "-n", 1], ["-g", "mpi"], "tiny_messages", ["calls move 8 bytes", "MPI_Sendrecv from send_piece"], None),
    "writes": ([], ["-g", "io"], "tiny_io", ["tiny writes", "calls move 8 bytes", "write from write_piece"], None),
    "mpi_writes": (["mpirun.mpich", "-n", 1], ["-w"], "tiny_io", ["tiny writes", "calls move 8 bytes", "MPI_File_write from put_piece"], None),
}


@pytest.mark.alone
@pytest.mark.parametrize("case", [case for case in FAULTS if FAULTS[case][-1]])
def test_idle_time_is_found(case):
    *_, kind, phrases, seconds = FAULTS[case]
    report, lost = run_case(case, "sick")
    found = findings_of(report)
    assert sum(finding["seconds"] for other, finding in found.items() if other != kind) <= lost
    # A finding does not claim what a lack of cores may have caused.
    assert found.get(kind, {"seconds": 0})["seconds"] == near(seconds, 0.15 + 2 * lost)
    if lost < seconds / 3:
        assert [phrase for phrase in phrases if phrase not in found[kind]["text"]] == [] and report.text().endswith("of the run).\n")


@pytest.mark.parametrize("case", [case for case in FAULTS if not FAULTS[case][-1]])
def test_tiny_calls_are_found(case):
    *_, kind, phrases, _ = FAULTS[case]
    report, _ = run_case(case, "sick")
    calls, loop_seconds = report.launch.stdout.split()
    (finding,) = own_findings(report)
    assert finding["kind"] == kind and [phrase for phrase in [*phrases, f"{int(calls):,} calls"] if phrase not in finding["text"]] == []
    # The loop computes for 0.6 s, and how much of that is inside its calls depends on the machine.
    assert 0.1 < finding["seconds"] < float(loop_seconds)


@pytest.mark.alone
@pytest.mark.parametrize("case", [case for case in FAULTS if case != "mpi_writes"])
def test_healthy_twin_has_none(case):
    report, lost = run_case(case, "well")
    found = findings_of(report)
    assert sum(finding["seconds"] for finding in found.values()) <= lost
    assert ("Findings" in report.text()) == bool(report.json["findings"])


@pytest.mark.parametrize("under,case", [(TWO_RANKS, "imbalance"), ([], "uneven")])
def test_shared_core(under, case):
    report = profile(faults_program(), case, "well", under=["taskset", "-c", CORES[0], *under])
    finding = report.json["findings"][0]
    assert finding["kind"] == "shared_cores" and f"share 1 core ({CORES[0]})" in finding["text"] and finding["seconds"] > 0.3


@contextmanager
def strangers_on(core, count):
    loops = [start("taskset", "-c", core, "timeout", 60, "sh", "-c", "while :; do :; done") for _ in range(count)]
    try:
        yield
    finally:
        for loop in loops:
            loop.terminate()
            loop.communicate()


@pytest.mark.alone
def test_a_core_that_others_take():
    with strangers_on(CORES[-1], 2):
        report = profile(faults_program(), "timed", 0.2, 0.05, under=["taskset", "-c", CORES[-1]])
    finding = report.json["findings"][0]
    assert finding["kind"] == "taken_cores" and finding["seconds"] == near(report.run["wall_seconds"] - 0.25, 0.1)
    assert "largest function is common" in finding["text"] and report.json["summary"]["limit"] == "waiting_for_core"
    assert {"common", "refine"} <= set(report.tables()[0])


@pytest.mark.alone
def test_a_worker_whose_core_others_take():
    if len(CORES) < 2:
        pytest.skip("there is only one core")
    with strangers_on(CORES[-1], 1):
        report = profile(faults_program(), "uneven", "well", env={"GOMP_CPU_AFFINITY": f"{CORES[0]} {CORES[-1]}"})
    assert [finding["kind"].split("_")[1] for finding in report.json["findings"]] == ["cores"]


@pytest.mark.alone
def test_too_few_samples():
    (finding,) = own_findings(profile(faults_program(), "timed", 0.05, 0))
    assert (finding["kind"], finding["seconds"]) == ("few_samples", None)


def test_ten_thousand_balanced_ranks_have_none(ten_thousand):
    assert ten_thousand.run["ranks"] == 10000 and own_findings(ten_thousand) == []


@pytest.mark.alone
def test_slow_host():
    one = profile(faults_program(), "timed", 1, 0.5, options=["-F", 1000])
    report = Report(with_ranks(one, "many", 640, 3))
    (finding,) = own_findings(report)
    assert finding["kind"] == "slow_host" and "all on node0003" in finding["text"] and "common" in finding["text"]
    assert "node0003, 64 ranks (slowest)" in report.text("-O", "load_balance")
