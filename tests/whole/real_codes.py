"""Debian's GROMACS, HPCC and Quantum ESPRESSO give their usual results, PETSc its known heap, and GPAW the
times of its own timers. `make soak` runs these."""

import ast
import functools
import re
import sys
from collections import Counter
from pathlib import Path

import pytest

from harness import MODES, PRUN, Report, need, profile, run
from pythons import Stacks, python_part

MPIRUN = ["mpirun.openmpi", "-n", 2]


def same_result(mode, launcher, command, result_of, env=None):
    results = []
    for prefix in ([], [PRUN, "-o", "experiment", "-F", 1000, "--inject", mode]):
        finished = run(*launcher, *prefix, *command, env={"OMP_NUM_THREADS": 1, **(env or {})}, timeout=600)
        assert finished.returncode == 0, finished.stdout + finished.stderr
        results.append(result_of(finished.stdout))
    assert results[0] and results[0] == results[1]
    report = Report("experiment")
    print(f"{command[0]}, {mode}: {report.quality}")
    assert report.run["complete"] and report.quality["samples"] > 1000
    assert report.quality["stacks_complete"] >= 0.99
    return results[0]


def gromacs_job(steps, threads=1):
    need("gmx")
    Path("topol.top").write_text(
        '#include "oplsaa.ff/forcefield.itp"\n#include "oplsaa.ff/spc.itp"\n[ system ]\nwater\n[ molecules ]\n'
    )
    Path("grompp.mdp").write_text(f"nsteps = {steps}\ndt = 0.001\ncoulombtype = PME\nconstraints = h-bonds\n")
    for step in (["solvate", "-cs", "spc216.gro", "-box", 3, "-p", "topol.top", "-o", "conf.gro"], ["grompp"]):
        assert run("gmx", *step).returncode == 0
    return ["gmx", "-nobackup", "mdrun", "-ntmpi", 1, "-ntomp", threads, "-reprod"]


@pytest.mark.parametrize("mode", MODES)
def test_gromacs(mode):
    command = gromacs_job(1000, threads=2)
    same_result(mode, [], command, lambda _: Path("confout.gro").read_text(), env={"OMP_NUM_THREADS": 2})


@pytest.mark.parametrize("mode", MODES)
def test_hpcc(mode):
    need("hpcc")
    example = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text()
    Path("hpccinf.txt").write_text(re.sub(r"(?m)^2( +Ps)", r"1\1", example))

    def verdicts(_):
        summary = Path("hpccoutf.txt").read_text()
        Path("hpccoutf.txt").unlink()
        return re.findall(r"(?m)^(?:Success|HPL_[AX]norm\w|PTRANS_residual|\w+_Errors)=.*", summary)

    assert "Success=1" in same_result(mode, MPIRUN, ["hpcc"], verdicts)


SILICON = """&control
pseudo_dir = '/usr/share/espresso/pseudo'
/
&system
ibrav = 2, celldm(1) = 10.2, nat = 2, ntyp = 1, ecutwfc = 50
/
&electrons
startingwfc = 'atomic'
/
ATOMIC_SPECIES
Si 28.086 Si.pz-vbc.UPF
ATOMIC_POSITIONS alat
Si 0.00 0.00 0.00
Si 0.25 0.25 0.25
K_POINTS automatic
8 8 8 1 1 1
"""


@pytest.mark.parametrize("mode", MODES)
def test_quantum_espresso(mode):
    need("pw.x")
    Path("silicon.in").write_text(SILICON)
    same_result(mode, MPIRUN, ["pw.x", "-in", "silicon.in"], lambda out: re.findall(r"! +total energy.*", out))


PETSC_EXAMPLE = "usr/share/petsc/*/share/petsc/examples/src/ksp/ksp/tutorials/ex45.c"


def test_petsc_has_its_memory_in_the_stages_of_its_solver():
    need("mpicc.openmpi", "pkg-config")
    source = next(Path("/").glob(PETSC_EXAMPLE), None)
    if not source:
        pytest.skip("PETSc's examples are not installed")
    flags = run("pkg-config", "--cflags", "--libs", "petsc").stdout.split()
    assert run("mpicc.openmpi", "-O2", source, *flags, "-lm", "-o", "ex45").returncode == 0
    grid = [word for axis in "xyz" for word in (f"-da_grid_{axis}", 60)]
    heap = profile("./ex45", *grid, options=["-g", "heap"], under=["mpirun.openmpi", "-n", 1], timeout=600).json["heap"]
    stages = {row["stack"][-1]: row["live_at_peak"] for row in heap["stages"] if row["stack"]}
    # GMRES makes 29 more vectors as it goes. The matrix and its ILU factor have 7 entries a row.
    assert stages["KSPSolve_GMRES"] == pytest.approx(29 * 8 * 60**3, rel=0.02)
    assert min(stages["PCSetUp"], stages["DMCreateMatrix"]) > 7 * 12 * 60**3
    in_wrappers = sum(row["live_at_peak"] for row in heap["sites"] if (row["caller"] or "").startswith("PetscMalloc"))
    assert in_wrappers < 0.01 * heap["peak_bytes"]["sum"]


GPAW_SILICON = """from ase.build import bulk
from gpaw import GPAW
atoms = bulk("Si", cubic=True)
atoms.calc = GPAW(mode="fd", h=0.25, xc="PBE", kpts=(2, 2, 1), symmetry="off", txt="gpaw.txt", convergence={"density": 1e-3})
atoms.get_potential_energy()
"""


def timer_named(call, method=""):
    match = re.fullmatch(rf"(?:\w+\.)*timer{method}\((?:'(.*)')?\)", ast.unparse(call))
    return match and (match[1] or "any")


def timers_in(node):
    """Each one's name and lines, from `with timer(NAME)`, `@timer(NAME)`, or `timer.start(NAME)` up to its stop."""
    calls = [item.context_expr for item in node.items] if isinstance(node, ast.With) else getattr(node, "decorator_list", [])
    yield from ((name, range(node.lineno, node.end_lineno + 1)) for name in map(timer_named, calls) if name)
    started = []
    for statement in node.body if isinstance(getattr(node, "body", None), list) else ():
        if name := timer_named(statement, r"\.start"):
            started.append((name, statement.lineno))
        elif started and timer_named(statement, r"\.stop"):
            name, first = started.pop()
            yield name, range(first, statement.lineno)


@functools.lru_cache
def timed_lines(path):
    """The name of the innermost timer around each line."""
    nodes = ast.walk(ast.parse(Path(path).read_text())) if "/gpaw/" in path else ()
    timers = sorted((timer for node in nodes for timer in timers_in(node)), key=lambda timer: -len(timer[1]))
    return {line: name for name, lines in timers for line in lines}


def test_gpaws_three_largest_timers():
    need("gpaw")
    Path("silicon.py").write_text(GPAW_SILICON)
    profile(sys.executable, "silicon.py", under=MPIRUN, env={"OMP_NUM_THREADS": 1}, timeout=600)
    own, sampled, stacks = Counter(), Counter(), Stacks()
    for name, seconds in re.findall(r"(?m)^ *(.+): +[\d.]+ +([\d.]+) +[\d.]+% \|", Path("gpaw.txt").read_text()):
        own[name] += float(seconds)
    for stack, seconds in stacks.running() + stacks.waiting():
        timers = [timed_lines(frame.file).get(frame.line) for frame in python_part(stack)]
        sampled[next(filter(None, reversed(timers)), None)] += seconds
    print([(name, seconds, sampled[name]) for name, seconds in own.most_common(3)])
    assert {name: sampled[name] for name, _ in own.most_common(3)} == pytest.approx(dict(own.most_common(3)), rel=0.1)
