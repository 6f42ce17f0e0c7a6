"""Fixtures for all tests, the markers that say which may run at once, and CI's check of skips."""

import os
import resource
import tempfile

import pytest

pytest.register_assert_rewrite("mpis")

from expected_skips import objection_to
from pythons import PYTHONS
from slurm import private_slurm

pytest_plugins = ["samples"]

OTHER_LAUNCHERS = ("PRUN_", "SLURM_", "OMPI_", "PMI", "PBS_", "LSB_", "FLUX_", "PALS_", "ALPS_", "I_MPI_")

MARKERS = [
    "side_by_side: judges counts, text or CPU time, so it holds while other tests take the cores",
    "alone: judges wall time. A test without a marker is alone, and so is one with both",
    "debians_python: needs no other version, so make check-python leaves it out",
    "stand_in_only: depends on the stand-in for a GPU, so make check-gpu leaves it out",
    "unsanitized: depends on prun's own memory, stack or libraries, so make check-sanitizers leaves it out",
]


def pytest_configure(config):
    for marker in MARKERS:
        config.addinivalue_line("markers", marker)
    for name in [name for name in os.environ if name.startswith(OTHER_LAUNCHERS)]:
        del os.environ[name]
    # Two of Open MPI's launchers race to make and remove the top of their session folders.
    sessions = tempfile.TemporaryDirectory()
    config.add_cleanup(sessions.cleanup)
    os.environ.update(
        OMPI_MCA_orte_tmpdir_base=sessions.name,
        PRTE_MCA_prte_tmpdir_base=sessions.name,
        OMPI_ALLOW_RUN_AS_ROOT="1",
        OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
        OMPI_MCA_rmaps_base_oversubscribe="1",
        OMPI_MCA_btl="self,vader",
    )
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if not item.get_closest_marker("side_by_side"):
            item.add_marker("alone")


def fail_an_unexpected_skip(report):
    if report.skipped:
        reason = getattr(report, "wasxfail", None)
        objection = objection_to(report.longrepr[2].removeprefix("Skipped: ") if reason is None else reason)
        if objection:
            vars(report).pop("wasxfail", None)
            report.outcome, report.longrepr = "failed", objection


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    fail_an_unexpected_skip((yield).get_result())


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_make_collect_report():
    fail_an_unexpected_skip((yield).get_result())


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def slurm():
    """The environment in which srun, sbatch and scancel reach a one-node cluster."""
    with private_slurm() as environment:
        yield environment


@pytest.fixture(params=PYTHONS)
def python(request):
    return PYTHONS[request.param]
