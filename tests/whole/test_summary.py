"""The summary and the efficiencies, against the programs' own clocks."""

import json
import os
import re
import shutil
from collections import defaultdict
from pathlib import Path
from statistics import mean

import pytest

from annotated import WITH_LIBPRUN, region
from harness import REPORT, ROOT, Report, build, near, need, profile, run

TOLERANCE = 0.03


def profile_case(case, folder, **more):
    program = build("known/efficiency.c", "-fopenmp", *WITH_LIBPRUN, compiler="mpicc.mpich")
    return profile(program, case, options=["-F", 1000], folder=folder, **more)


@pytest.fixture(scope="module")
def ranks(tmp_path_factory):
    need("mpirun.mpich")
    return profile_case("ranks", tmp_path_factory.mktemp("ranks") / "experiment", under=["mpirun.mpich", "-n", 2])


def own_times(report):
    """For each region, the ranks' lengths, their times outside MPI, and their threads' times at work."""
    rows = defaultdict(list)
    for name, *seconds in map(str.split, report.launch.stdout.splitlines()):
        rows[name].append(map(float, seconds))
    return {name: tuple(zip(*seconds)) for name, seconds in rows.items()}


def test_efficiency_of_ranks(ranks):
    assert set(own_times(ranks)) == {"all", "uneven", "turns"}
    for name, (lengths, useful, _) in own_times(ranks).items():
        balance, communication = mean(useful) / max(useful), max(useful) / max(lengths)
        expected = near({"parallel": balance * communication, "load_balance": balance, "communication": communication, "openmp": None}, TOLERANCE)
        assert region(ranks, name)["efficiency"] == expected
        # The program also works before MPI_Init and after MPI_Finalize.
        assert name != "all" or ranks.json["efficiency"] == expected


@pytest.mark.parametrize("policy", ["active", "passive"])
def test_efficiency_of_threads(policy):
    report = profile_case("threads", "experiment", env={"OMP_WAIT_POLICY": policy})
    assert set(own_times(report)) == {"all", "serial", "lopsided"}
    for name, ((length,), _, (at_work,)) in own_times(report).items():
        expected = near({"parallel": at_work / (2 * length), "load_balance": None, "communication": None, "openmp": at_work / (2 * length)}, TOLERANCE)
        assert region(report, name)["efficiency"] == expected
        assert name != "all" or report.json["efficiency"] == expected


def test_the_summary_is_above_table_1(ranks):
    lines = dict(re.findall(r"(?m)^([\w ]+): +(.*)", ranks.text().split("\nSummary\n")[1].split("\nTable 1")[0]))
    summary, efficiency = ranks.json["summary"], ranks.json["efficiency"]
    assert list(lines) == ["Limited by", "Time", "Efficiency", "Memory"] and lines["Limited by"] == summary["text"]
    assert lines["Efficiency"] == "{parallel:.2f} parallel = {load_balance:.2f} load balance x {communication:.2f} communication".format(**efficiency)
    seconds = {row["activity"]: row["time"]["mean"] for row in summary["time"]}
    assert sum(seconds.values()) == near(ranks.run["wall"]["mean"], 0.01) and seconds["computing"] == near(1.5, 0.1)
    assert "GPU" not in lines["Time"] and "Summary" not in ranks.text("--group", "MPI")
    assert re.search(r"(?m)\|     turns$", ranks.text("-O", "summary"))


def test_memory_against_the_nodes(ranks):
    summary = ranks.json["summary"]
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    assert summary["peak_memory_bytes"] == pytest.approx(ranks.run["peak_memory_bytes"]["sum"], rel=1e-6)
    assert summary["peak_memory_bytes"] < summary["node_memory_bytes"] <= machine * (1 + 1e-6)
    assert ("cgroup" in ranks.text()) == (summary["node_memory_bytes"] != pytest.approx(machine, rel=1e-6))


def test_a_window_has_its_own_efficiency(ranks):
    """It lies before MPI_Init."""
    early = json.loads(ranks.text("--format", "json", "--window", "-0.15"))
    assert early["efficiency"]["parallel"] is None != ranks.json["efficiency"]["parallel"]
    assert sum(row["time"]["mean"] for row in early["summary"]["time"] if row["activity"] == "mpi") < 0.02


def test_scaling_gives_the_efficiency_of_each_run(ranks):
    Path("saved.json").write_text(json.dumps(ranks.json))
    old = Path("older.json")
    old.write_text(json.dumps({key: value for key, value in profile("sleep", 0.1).json.items() if key != "efficiency"}))
    for newer in (ranks.folder, "saved.json"):
        first, last = json.loads(run(REPORT, "--scaling", "strong", "--format", "json", old, newer).stdout)["scaling"]["points"]
        assert {key: last[key] for key in ranks.json["efficiency"]} == near(ranks.json["efficiency"], 1e-9) and first["parallel"] is None
    text = run(REPORT, "--scaling", "strong", old, "saved.json").stdout.split("Efficiency of Each Run")[1]
    assert re.search(rf"{last['parallel']:.2f} \| +{last['load_balance']:.2f} \| +{last['communication']:.2f} \| +-- \| saved.json", text)


@pytest.mark.side_by_side
def test_an_old_experiment_says_what_it_lacks():
    report = Report(shutil.copytree(ROOT / "tests" / "views" / "v1", "v1"))
    text = report.text("-O", "summary,libraries")
    assert [words for words in ("the node's memory", "when MPI started", "where links led") if f"did not record {words}" not in text] == []
    assert report.json["summary"]["node_memory_bytes"] is None and 0 < report.json["efficiency"]["parallel"] < 1


@pytest.mark.side_by_side
def test_ten_thousand_noisy_ranks_are_balanced(ten_thousand):
    walls = ten_thousand.run["wall"]
    assert walls["mean"] / walls["max"] < 1 - TOLERANCE < ten_thousand.json["efficiency"]["load_balance"]
