"""Each finding, on a program that has the fault and on one that has not."""

import os
from pathlib import Path

import pytest

from attempts import with_attempts_for_a_busy_host
from harness import Report, near, need, profile
from samples import faults_program, with_ranks

CORES = sorted(os.sched_getaffinity(0))
TWO_RANKS = ["mpirun.mpich", "-n", 2]
LONGEST_HARMLESS_WAIT = 0.12


def findings_of(report):
    """By kind. A machine with too few cores really does make threads share them."""
    found = {finding["kind"]: finding for finding in report.json["findings"]}
    assert len(found) <= 5 and all(finding["text"] in report.text() for finding in found.values())
    if len(CORES) < 2:
        found.pop("shared_cores", None)
    return found


def undisturbed(case, health):
    """A run that had its cores. That is decided before any look at the findings."""
    under, options, *_ = FAULTS[case]
    need("mpirun.mpich")
    for attempt in range(3):
        waits = Path(f"waits{attempt}").resolve()
        report = profile(faults_program(), case, health, under=under, options=options, folder=f"run{attempt}", env={"FAULTS_WAITS": waits})
        longest = max(map(int, waits.read_text().split()), default=0) / 1e9
        if longest < LONGEST_HARMLESS_WAIT:
            return report
    pytest.skip(f"this machine is too busy: a thread waited {longest:.2f} s for a core")


FAULTS = {
    "imbalance": (TWO_RANKS, [], "imbalance", ["rank 1 works", "extra time in refine", "others wait in MPI_Allreduce"], 0.4),
    "turns": (TWO_RANKS, [], "mpi_wait", ["MPI_Allreduce", "imbalance does not explain"], 0.6),
    "messages": (["mpirun.mpich", "-n", 1], ["-g", "mpi"], "tiny_messages", ["{calls:,} calls move 8 bytes", "MPI_Sendrecv from send_piece"], ("mpi", "MPI_Sendrecv")),
    "writes": ([], ["-g", "io"], "tiny_io", ["tiny writes", "{calls:,} calls move 8 bytes", "write from write_piece"], ("io", "write")),
    "serial": ([], [], "idle_threads", ["works alone", "most of it in refine"], 0.4),
    "uneven": ([], [], "idle_threads", ["busiest works", "refine"], 0.45),
}


@pytest.mark.parametrize("case", FAULTS)
@with_attempts_for_a_busy_host
def test_fault_is_found(case):
    *_, kind, phrases, seconds = FAULTS[case]
    report = undisturbed(case, "sick")
    found = findings_of(report)
    phrases = [phrase.format(calls=int(report.launch.stdout or 0)) for phrase in phrases]
    assert list(found) == [kind] and [phrase for phrase in phrases if phrase not in found[kind]["text"]] == []
    if isinstance(seconds, tuple):
        # The loop takes 0.6 s, and how much of that is inside its calls depends on the machine.
        group, name = seconds
        in_calls = sum(row["time"]["sum"] for row in report.json[group]["functions"] if row["name"] == name)
        assert found[kind]["seconds"] == near(in_calls, 0.01) and 0.1 < in_calls < 0.6 + LONGEST_HARMLESS_WAIT
    else:
        assert found[kind]["seconds"] == near(seconds, 0.2)
    assert report.text().endswith("of the run).\n")


@pytest.mark.parametrize("case", FAULTS)
@with_attempts_for_a_busy_host
def test_healthy_twin_has_none(case):
    report = undisturbed(case, "well")
    assert findings_of(report) == {} and (len(CORES) < 2 or "Findings" not in report.text())


@pytest.mark.parametrize("under,case", [(TWO_RANKS, "imbalance"), ([], "uneven")])
@with_attempts_for_a_busy_host
def test_shared_core(under, case):
    report = profile(faults_program(), case, "well", under=["taskset", "-c", CORES[0], *under])
    (finding,) = report.json["findings"]
    assert finding["kind"] == "shared_cores" and f"share 1 core ({CORES[0]})" in finding["text"] and finding["seconds"] > 0.3


def test_too_few_samples():
    (finding,) = profile(faults_program(), "timed", 0.05, 0).json["findings"]
    assert (finding["kind"], finding["seconds"]) == ("few_samples", None)


def test_ten_thousand_balanced_ranks_have_none(ten_thousand):
    assert ten_thousand.run["ranks"] == 10000 and ten_thousand.json["findings"] == []


def test_slow_host():
    one = profile(faults_program(), "timed", 1, 0.5, options=["-F", 1000])
    report = Report(with_ranks(one, "many", 640, 3))
    (finding,) = report.json["findings"]
    assert finding["kind"] == "slow_host" and "all on node0003" in finding["text"] and "common" in finding["text"]
    assert "node0003, 64 ranks (slowest)" in report.text("-O", "load_balance")
