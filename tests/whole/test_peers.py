"""-O peers: who sends how much to whom."""

import json
import shutil
from pathlib import Path

import pytest

from experiment_files import RankFile
from harness import REPORT, ROOT, Report, profile, run
from mpis import DEBIAN, check_peers

pytestmark = pytest.mark.side_by_side


def traffic_of(mpi):
    return {row["reach"]: (row["messages"], row["bytes"]) for row in mpi["traffic"]}


def test_every_send_counts_for_its_world_ranks():
    check_peers(DEBIAN["openmpi"], "init")


def test_what_leaves_a_host():
    report, truth = check_peers(DEBIAN["mpich"], "session")

    def sum_over(*pairs):
        return tuple(map(sum, zip(*(truth[pair] for pair in pairs))))

    assert "Messages by Host" not in report.text("-O", "peers") and traffic_of(report.json["mpi"])["other_host"] == (0, 0)
    RankFile(Path("experiment/ranks/0/2.rank")).update_facts(host="far")
    report = Report("experiment")
    out, back = sum_over((0, 2), (1, 2)), sum_over((2, 0), (2, 1))
    assert traffic_of(report.json["mpi"]) == {
        "same_rank": (3, 21), "same_host": sum_over((0, 1), (1, 0)), "other_host": (out[0] + back[0], out[1] + back[1]), "unknown": (0, 0)
    }
    assert {"host": "far", "bytes_out": back[1], "bytes_in": out[1], "bytes_within": 7} in report.json["mpi"]["hosts"]
    assert {(row["from"], row["to"]) for row in report.json["mpi"]["peers"] if row["leaves_host"]} == {(0, 2), (1, 2), (2, 0), (2, 1)}
    assert "Messages by Host" in report.text("-O", "peers") and "2 on far to 0 on " in report.text("-O", "peers")
    alone = traffic_of(json.loads(report.text("--format", "json", "--ranks", 2))["mpi"])
    assert alone["other_host"] == (0, 0) != alone["unknown"]


def test_a_run_without_peers_says_how_to_get_them():
    old = Report(shutil.copytree(ROOT / "tests" / "views" / "v1", "v1"))
    assert "an earlier prun recorded it" in old.text("-O", "peers") and old.json["mpi"]["peers"] is None
    plain = profile("true")
    assert "run prun -g mpi" in plain.text("-O", "peers") and plain.json["mpi"] is None
    result = run(REPORT, "-O", "peers", "--format", "csv", plain.folder)
    assert (result.returncode, result.stdout) == (2, "") and "run prun -g mpi" in result.stderr
