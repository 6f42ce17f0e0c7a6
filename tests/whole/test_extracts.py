"""Of a large module, the experiment keeps only what names need."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from harness import PROGRAMS, PRUN, Report, run

pytestmark = pytest.mark.side_by_side

BALLAST = '__asm__(".section %s; .incbin \\"ballast\\"; .previous");\n'


def without_and_with(*modules):
    """The reports from what the experiment kept, and from the modules themselves."""
    shutil.copytree("experiment", "twin")
    whole = Report("twin")
    for module in modules:
        Path(module).unlink()
    assert sum(path.stat().st_size for path in Path("experiment/modules").iterdir()) < 1e6
    return Report("experiment"), whole


def own_seconds(report):
    """A function that only jumped on has none, and only its caller's machine code can name it."""
    return sorted((function["name"], round(function["cpu_self"]["sum"], 6)) for function in report.functions if function["cpu_self"]["sum"])


def ballast_in(section, filling=os.urandom):
    Path("ballast").write_bytes(filling(3 << 20))
    Path("ballast.c").write_text(BALLAST % section)
    return "ballast.c"


@pytest.mark.parametrize("flags", [["-g"], ["-g", "-gz"], ["-g", "-Wl,--build-id=none"], ["-g", "-no-pie"], [], ["-s"]], ids=" ".join)
def test_a_program_with_much_data_loses_nothing(flags):
    assert run("gcc", "-O2", *flags, PROGRAMS / "known/long_run.c", ballast_in(".data"), "-o", "app").returncode == 0
    assert run(PRUN, "-F", 1000, "-o", "experiment", "./app", 0.2, "kernel").returncode == 0
    kept, whole = without_and_with("app")
    assert kept.json["loops"] and kept.seconds("main") > 0.15
    for view in "functions", "lines", "loops", "calltree":
        assert kept.json[view] == whole.json[view]


@pytest.mark.parametrize("compression", ["none", "zlib-gnu"])
def test_much_code_with_dwarf_keeps_its_loops(compression):
    assert run("gcc", "-O2", "-g", f"-gz={compression}", PROGRAMS / "known/long_run.c", ballast_in(".text", bytes), "-o", "app").returncode == 0
    assert run(PRUN, "-o", "experiment", "./app", 0.1).returncode == 0
    kept, whole = without_and_with("app")
    assert kept.json["loops"] == whole.json["loops"] != []


def test_much_code_without_dwarf_keeps_its_names_and_says_that_its_loops_are_gone():
    assert run("gcc", "-O2", PROGRAMS / "known/long_run.c", ballast_in(".text"), "-o", "app").returncode == 0
    assert run(PRUN, "-o", "experiment", "./app", 0.2).returncode == 0
    shutil.copy("app", "saved")
    kept, whole = without_and_with("app")
    assert own_seconds(kept) == own_seconds(whole) and kept.seconds("major") > 0.05
    assert not kept.json["loops"] and "has changed since the run" in kept.text("-O", "loops")
    shutil.copy("saved", "app")
    assert Report("experiment").json["loops"] == whole.json["loops"] != []


def test_a_private_libc_and_python_keep_their_names():
    libc = shutil.copy(run("gcc", "-print-file-name=libc.so.6").stdout.strip(), ".")
    python = shutil.copy(Path(sys.executable).resolve(), "python3")
    job = "for _ in range(300): bytes(bytearray(10**6)); sorted(map(str, range(3000)))"
    result = run(PRUN, "-F", 2000, "-o", "experiment", "env", "LD_LIBRARY_PATH=" + str(Path.cwd()), f"./{python}", "-c", job, env={"PYTHONHOME": sys.base_prefix})
    assert result.returncode == 0
    kept, whole = without_and_with(libc, python)
    assert {function["name"] for function in kept.functions} >= {"memcpy", "_PyEval_EvalFrameDefault"}
    assert own_seconds(kept) == own_seconds(whole)
