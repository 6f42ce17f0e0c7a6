"""What the tests of `make install` and of the packages share."""

import os

from harness import ROOT, build, near, run


def make(*words, folder=ROOT, env=None):
    result = run("make", "-s", "-C", folder, *words, env={"MAKEFLAGS": "", **(env or {})}, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def path_with(prefix):
    return {"PATH": f"{prefix}/bin:{os.environ['PATH']}"}


def seconds_in(report, name):
    """The mean over ranks, from the first table that has the row."""
    rows = [line for line in report.splitlines() if line.endswith(f"| {name}")]
    return float(rows[0].split("|")[3]) if rows else 0


def assert_main_job_runs(prefix, slurm, app=None, under=()):
    """`srun prun -E PAPI_TOT_CYC ./app`, and then prun-report, both as found in `prefix`."""
    app = app or build("known/ranks.c", compiler="mpicc.mpich")
    job = run("srun", "--mpi=pmi2", "-n", 2, *under, prefix / "bin/prun", "-E", "PAPI_TOT_CYC", app, env=slurm)
    assert (job.returncode, job.stdout) == (0, "2 ranks, sum 1\n"), job.stderr
    assert "from outside" not in job.stderr
    report = run(*under, prefix / "bin/prun-report", job.stderr.split()[-1]).stdout
    assert "2 ranks" in report and "PAPI_TOT_CYC" in report, report
    assert seconds_in(report, "solve") == near(0.45, 0.1)
    # Rank 0 waits 0.3 s for the other, less what it has itself waited for a core.
    assert seconds_in(report, "MPI_Allreduce") + seconds_in(report, "[waiting for a core]") > 0.1, report
