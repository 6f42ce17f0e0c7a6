"""Experiments that several test files read. Each is made once, and no test changes it."""

import json
import os
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from annotated import regions_program
from harness import BUILD, ROOT, Report, build, need, profile, run

MELT = Path("/usr/share/lammps/examples/melt/in.melt")
# Ranks that spin would wait for a whole turn on a shared core at each message.
YIELDING_RANKS = {"OMPI_MCA_mpi_yield_when_idle": 1}
ODD_NAMES = [b'q"uote\\', b"</script><img src=x onerror=alert(1)>", b"=1+1", b"a,b=c;d", b"\xff\xfe\nline", "é€".encode()]


def faults_program():
    return build("known/faults.c", "-fopenmp", compiler="mpicc.mpich")


def melt_job(folder, steps):
    need("lmp", "mpirun.openmpi")
    if not MELT.exists():
        pytest.skip("LAMMPS's examples are not installed")
    Path(folder, "in.melt").write_text(re.sub(r"(?m)^run.*", f"run {steps}", MELT.read_text()))
    return ["lmp", "-in", Path(folder, "in.melt"), "-log", "none"]


@pytest.fixture(scope="session")
def lammps(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lammps")
    return profile(*melt_job(folder, 1200), under=["mpirun.openmpi", "-n", 2], folder=folder / "melt", env=YIELDING_RANKS)


@pytest.fixture(scope="session")
def odd_names(tmp_path_factory):
    """Regions and metadata that hold quotes, markup, a formula and bytes that are not UTF-8."""
    meta = [word for number, name in enumerate(ODD_NAMES) for word in (b"--meta", b"k%d<\"=" % number + name)]
    folder = tmp_path_factory.mktemp("odd") / "experiment"
    return profile(regions_program(), "named", *ODD_NAMES, options=["-t", *meta, "--meta", "data=1", "--meta", "region=2"], folder=folder)


@pytest.fixture(scope="session")
def stages(tmp_path_factory):
    need("mpirun.mpich")
    folder = tmp_path_factory.mktemp("stages")
    program = build("known/stages.c", compiler="mpicc.mpich")
    return profile(program, options=["-g", "mpi,io,heap"], under=["mpirun.mpich", "-n", 2], folder=folder / "experiment", cwd=folder)


@pytest.fixture(scope="session")
def three_phases(tmp_path_factory):
    need("mpirun.mpich")
    program = build("known/over_time.c", compiler="mpicc.mpich")
    return profile(program, "three_phases", options=["-F", 1000], folder=tmp_path_factory.mktemp("phases") / "experiment")


def stored_run():
    """Two ranks with every group and a timeline, in format 1. Each test gets its own copy."""
    return Report(shutil.copytree(ROOT / "tests" / "views" / "v1", "v1", dirs_exist_ok=True))


def page_data(report, *options):
    return json.loads(re.search(r'application/json">(.*?)</script>', report.text("--format", "html", *options))[1])


def by_plain_label(pairs):
    """Sums amounts. A label has its module or file only while another function of that name is listed."""
    sums = Counter()
    for label, amount in pairs:
        sums[label.partition(" (")[0]] += amount
    return {label: amount for label, amount in sums.items() if amount}


def with_ranks(report, folder, ranks, *slow_host):
    """A copy with any number of ranks, each with sampling noise of its own."""
    assert run(BUILD / "tests" / "make-ranks", report.folder, folder, ranks, *slow_host, timeout=600).returncode == 0
    return os.path.abspath(folder)


@pytest.fixture(scope="session")
def ten_thousand(tmp_path_factory):
    """Balanced but for noise."""
    folder = tmp_path_factory.mktemp("many")
    one = profile(faults_program(), "timed", 1, 0.5, folder=folder / "one")
    return Report(with_ranks(one, folder / "many", 10000))
