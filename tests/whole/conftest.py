import os
import resource

import pytest

pytest.register_assert_rewrite("mpis")

from samples import lammps, odd_names, ten_thousand  # noqa: F401 (fixtures)
from slurm import private_slurm

OTHER_LAUNCHERS = ("PRUN_", "SLURM_", "OMPI_", "PMI", "PBS_", "LSB_", "FLUX_", "PALS_", "ALPS_", "I_MPI_")


def pytest_configure():
    for name in [name for name in os.environ if name.startswith(OTHER_LAUNCHERS)]:
        del os.environ[name]
    os.environ.update(
        OMPI_ALLOW_RUN_AS_ROOT="1",
        OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
        OMPI_MCA_rmaps_base_oversubscribe="1",
        OMPI_MCA_btl="self,vader",
    )
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def slurm():
    """The environment in which srun, sbatch and scancel reach a one-node cluster."""
    with private_slurm() as environment:
        yield environment
