"""-O waits on real MPIs. Its sums and its finding's thresholds are tested on made-up timelines, in
tests/unit/wait_states_test.c."""

import json
import shutil

import pytest

from harness import ROOT, Report, near, profile
from mpis import DEBIAN

SCENES = {
    "late_sender": ["receive", "sleeper", "wait_any", "persistent", "probe"],
    "late_receiver": ["large_send", "large_isend"],
    "late_for_collective": ["sum", "broadcast", "fence"],
    "waiting": ["exchange"],
}


def traced(family, *arguments, options=()):
    mpi = DEBIAN[family]
    report = mpi.profile(mpi.build("late_partners.c"), *arguments, options=["-t", *options])
    return report, report.waiting_for_core() + report.launch.stolen_seconds


@pytest.mark.parametrize("family,options", [("openmpi", []), ("mpich", ["--mpi-sync"])])
def test_each_wait_is_split_and_charged_to_what_came_before_the_common_work(family, options):
    report, lost = traced(family, "scenes", options=options)
    came = {(scene, int(rank)): float(time) for scene, rank, time in map(str.split, report.launch.stdout.splitlines())}
    waits = report.json["waits"]

    def sites_of(scene):
        return [site for site in waits["sites"] if site["caller"] == scene and not site["name"].startswith("MPI_Barrier")]

    for kind, scenes in SCENES.items():
        for scene in scenes:
            lateness = came[scene, 1] - came[scene, 0]
            assert sum(site[kind] for site in sites_of(scene)) == near(lateness, 0.002 + lost), scene
            site = max(sites_of(scene), key=lambda site: site["waiting"])
            charged = sum(cause["seconds"] for cause in site["causes"] if f"before_{scene}" in (cause["name"], cause["caller"]))
            assert charged == near(0.06, 0.015 + lost) and (site["late_rank"] == 1 or lost > 0.06), scene
    (test,) = [site for site in sites_of("polling") if site["name"] == "MPI_Test"]
    assert test["calls"] - 2 < 1 or test["late_sender"] > 0
    assert sum(site["waiting"] for site in sites_of("small_send")) <= lost
    counted = sum(row["time"]["sum"] for row in report.json["mpi"]["functions"] if row["name"] not in ("MPI_Init", "MPI_Finalize"))
    assert sum(rank["seconds"] for rank in waits["ranks"]) == near(counted, 1e-3)
    assert sum(cause["seconds"] for cause in waits["causes"]) == near(sum(rank["waiting"] for rank in waits["ranks"]), 1e-6)
    assert "MPI_Recv in receive (late_partners.c:" in report.text("-O", "waits", "-T")


@pytest.mark.parametrize("health", ["sick", "well"])
def test_ranks_that_take_turns_are_found(health):
    report, lost = traced("mpich", "turns", health)
    found = {finding["kind"]: finding for finding in report.json["findings"]}
    seconds = found.get("late_partner", {"seconds": 0})["seconds"]
    assert seconds == (near(0.48, 0.1 + 2 * lost) if health == "sick" else near(0, lost))
    if health == "sick" and lost < 0.1:
        assert "at MPI_Sendrecv_replace in turns" in found["late_partner"]["text"] and "still in refine" in found["late_partner"]["text"]
        assert "mpi_wait" not in found


@pytest.mark.side_by_side
def test_a_run_without_them_says_how_to_get_them():
    old = Report(shutil.copytree(ROOT / "tests" / "formats" / "v2-traced", "old"))
    assert "An earlier prun recorded this timeline" in old.text("-O", "waits") and old.json["waits"] is None
    plain = profile("true")
    assert "run prun -t" in plain.text("-O", "waits") and plain.json["waits"] is None
    (table,) = json.loads(plain.text("-O", "waits", "--format", "json"))["tables"]
    assert table["rows"] == [] and "run prun -t" in table["notes"][0]
    assert "has no MPI call" in profile("true", options=["-t"], folder="serial").text("-O", "waits")
