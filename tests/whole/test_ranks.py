"""Ranks find each other from the variables of launchers that are not installed here."""

import os
import re
import shutil
from pathlib import Path

import pytest

from harness import PRUN, REPORT, Report, build, near, run

pytestmark = pytest.mark.side_by_side

BATCH_SCRIPT = {"SLURM_JOB_ID": 7, "SLURM_PROCID": 0, "SLURM_NTASKS": 64}

# The variables of rank r in launch n, and whether the size is among them.
LAUNCHERS = {
    "Slurm": (lambda r, n: {"SLURM_JOB_ID": 7, "SLURM_STEP_ID": n, "SLURM_PROCID": r, "SLURM_STEP_NUM_TASKS": 2, "PALS_RANKID": r, "PMI_RANK": r}, True),
    "ALPS": (lambda r, n: {"PBS_JOBID": "7.sdb", "ALPS_APP_PE": r, "ALPS_APP_ID": n}, False),
    "PALS": (lambda r, n: {"PBS_JOBID": "7.pbs", "PALS_RANKID": r, "PMI_RANK": r, "PMI_SIZE": 2, "PALS_APID": f"0a1b2c3d-0000-4000-8000-00000000000{n}"}, True),
    "Open MPI": (lambda r, n: {**BATCH_SCRIPT, "OMPI_COMM_WORLD_RANK": r, "OMPI_COMM_WORLD_SIZE": 2, "PMIX_NAMESPACE": f"prterun-node-4{n}@1"}, True),
    "Flux": (lambda r, n: {"FLUX_TASK_RANK": r, "FLUX_JOB_SIZE": 2, "FLUX_JOB_ID": f"ƒ2Xo{n}", "PMI_RANK": r}, True),
    "Flux on a Cray": (lambda r, n: {"FLUX_TASK_RANK": r, "FLUX_JOB_SIZE": 2, "FLUX_JOB_ID": f"ƒ2Xo{n}", "PALS_RANKID": r, "PALS_APID": n, "ALPS_APP_PE": r}, True),
    "Hydra of Intel MPI": (lambda r, n: {"PMI_RANK": r, "PMI_SIZE": 2, "MPI_LOCALRANKID": r, "I_MPI_HYDRA_UUID": f"313d0000-7522-75be-8663-0600d3df012{n}"}, True),
    "jsrun": (lambda r, n: {"LSB_JOBID": 7, "JSM_NAMESPACE_RANK": r, "JSM_NAMESPACE_SIZE": 2, "PMIX_NAMESPACE": n}, True),
    "torchrun": (lambda r, n: {**BATCH_SCRIPT, "SLURM_STEP_ID": 0, "RANK": r, "WORLD_SIZE": 2, "TORCHELASTIC_RUN_ID": "none", "TORCHELASTIC_RESTART_COUNT": n}, True),
}


def as_rank(rank, size, *arguments, step=0):
    variables = {"SLURM_JOB_ID": 7, "SLURM_STEP_ID": step, "SLURM_PROCID": rank, "SLURM_STEP_NUM_TASKS": size}
    return run(PRUN, *arguments, env=variables)


@pytest.mark.parametrize("launcher", LAUNCHERS)
@pytest.mark.parametrize("options", [[], ["-o", "chosen"]], ids=["default", "chosen"])
def test_one_experiment_for_each_launch(launcher, options):
    variables, states_size = LAUNCHERS[launcher]
    for rank, launch in ((1, 1), (0, 2), (0, 1), (1, 2)):
        message = run(PRUN, *options, "echo", launch, env=variables(rank, launch)).stderr
        assert bool(message) == (rank == 0)
    runs = [Report(folder).run for folder in os.listdir()]
    assert sorted(facts["command"][1] for facts in runs) == ["1", "2"]
    for facts in runs:
        assert (facts["launcher"], facts["ranks"], facts["complete"]) == (re.sub(" o[nf] .*", "", launcher), 2, True)
        assert facts["ranks_expected"] == (2 if states_size else None)


def test_open_mpi_ranks_that_ssh_started_lack_the_schedulers_variables():
    for rank, scheduler in ((0, {"PBS_JOBID": "7.pbs"}), (1, {})):
        run(PRUN, "true", env={"OMPI_COMM_WORLD_RANK": rank, "OMPI_COMM_WORLD_SIZE": 2, "PMIX_NAMESPACE": 42, **scheduler})
    assert os.listdir() == ["true+42"] and Report("true+42").run["complete"]


def test_a_batch_script_is_no_rank():
    for _ in range(2):
        run(PRUN, "true", env={**BATCH_SCRIPT, "RANK": 5})
    assert [Report(folder).run["ranks_expected"] for folder in os.listdir()] == [1, 1]


def test_a_task_that_runs_prun_twice():
    for rank in (0, 0, 1, 1):
        as_rank(rank, 2, "true")
    assert sorted(os.listdir()) == ["true+7.0", "true+7.0.2"]
    assert [Report(folder).run["ranks"] for folder in os.listdir()] == [2, 2]


def test_different_programs_share_an_experiment_and_get_a_table_each():
    as_rank(0, 2, build("known/split.c"), 0.2)
    as_rank(1, 2, build("known/stacks.c"), "mutual")
    assert os.listdir() == ["split+7.0"]
    report = Report("split+7.0")
    first, second = report.tables()
    assert "half" in first and "half" not in second and float(second["leaf"][1][1]) == near(0.3, 0.03)
    assert "program stacks on rank 1" in report.text()


def test_only_chosen_ranks_are_profiled():
    results = [as_rank(rank, 6, "-o", "e", "--ranks", "1-5:2, 40", "printenv", "PRUN_SESSION") for rank in range(6)]
    assert [result.returncode for result in results] == [1, 0] * 3
    assert [bool(result.stderr) for result in results] == [False, True, False, False, False, False]
    facts = Report("e").run
    assert (facts["ranks"], facts["ranks_expected"], facts["complete"]) == (3, 3, True)


def test_imbalance_and_a_rank_without_the_function():
    as_rank(0, 2, "-o", "e", build("known/split.c"), 0)
    as_rank(1, 2, "-o", "e", build("known/split.c"), 1)
    report = Report("e")
    spread = report.function("half")["cpu_total"]
    assert spread == near({"sum": 0.5, "mean": 0.25, "min": 0, "max": 0.5, "min_rank": 0, "max_rank": 1}, 0.04)
    _, time, imbalance, percent, calls = report.tables()[0]["half"][1]
    assert [float(time), float(imbalance)] == near([0.25, 0.25], 0.02)
    assert float(percent.rstrip("%")) == near(100, 1) and calls == "--"


def test_one_busy_rank_shows_among_a_thousand():
    as_rank(0, 1000, "-o", "e", build("known/split.c"), 0.1)
    as_rank(1, 1000, "-o", "e", build("known/split.c"), 0)
    for rank in range(2, 1000):
        shutil.copy("e/ranks/0/1.rank", f"e/ranks/0/{rank}.rank")
    assert "half" in Report("e").tables()[0]


def test_missing_and_damaged_ranks_are_named():
    for rank in range(6):
        as_rank(rank, 8, "-o", "e", "true")
    files = Path("e/ranks/0")
    (files / "1.rank").write_bytes((files / "1.rank").read_bytes()[:-9])
    (files / "2.rank").write_text("")
    (files / "3.rank").unlink()
    os.mkfifo(files / "3.rank")
    report = Report("e")
    assert (report.run["ranks"], report.run["ranks_expected"], report.run["complete"]) == (3, 8, False)
    assert report.run["missing_ranks"] == "6-7"
    assert [note["ranks"] for note in report.run["damaged_ranks"]] == ["1", "2", "3"]
    assert "missing, and left out: ranks 6-7" in report.text() and "rank 1 (it is cut short" in report.text()
    for rank in (0, 4, 5):
        (files / f"{rank}.rank").unlink()
    assert run(REPORT, "e").returncode == 2
