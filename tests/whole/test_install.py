"""The installed tree, after it has been moved, and the examples in it."""

import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from harness import BUILD, PRUN, REPORT, ROOT, build, need, run, wait_until
from installed import assert_main_job_runs, make, path_with

pytestmark = pytest.mark.side_by_side


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    stage, moved = tmp_path_factory.mktemp("stage"), tmp_path_factory.mktemp("moved") / "prun"
    make("install", f"BUILD={os.path.relpath(BUILD, ROOT)}", f"DESTDIR={stage}", "PREFIX=/opt/prun")
    (stage / "opt/prun").rename(moved)
    assert [path.name for path in stage.rglob("*")] == ["opt"]
    return moved


def options_of(program):
    return re.findall(r"^ +(?:-., )?(--[\w-]+)", run(program, "--help").stdout, re.MULTILINE)


def test_main_job(prefix, slurm):
    assert_main_job_runs(prefix, slurm)


def test_tree_is_whole_and_readable_by_all(prefix):
    for path in prefix.rglob("*"):
        assert prefix in path.resolve(strict=True).parents
        assert path.stat().st_mode & 0o026 == 0o004, path


@pytest.mark.parametrize("name,program", [("prun", PRUN), ("prun-record", PRUN), ("prun-report", REPORT)], ids=os.path.basename)
def test_manual_page_has_every_option(prefix, name, program):
    need("lowdown", "mandoc")
    page = run("mandoc", "-Tutf8", "-Owidth=999", "-Werror", prefix / f"share/man/man1/{name}.1")
    assert (page.returncode, page.stderr) == (0, "")
    text = re.sub(".\b", "", page.stdout)
    assert "SYNOPSIS" in text and "](" not in text and "|---|" not in text
    assert [option for option in options_of(program) if option not in text] == []


def completions(prefix, line):
    library = Path("/usr/share/bash-completion/bash_completion")
    if not library.exists():
        pytest.skip("bash-completion is not installed")
    words = re.findall(r"[=:]|[^ =:]+", line) + [""] * line.endswith(" ")
    script = f"""
        . {library}; . {prefix}/share/bash-completion/completions/{words[0]}
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1} COMP_LINE='{line}' COMP_POINT={len(line)}
        _prun {words[0]}; printf '%s\\n' "${{COMPREPLY[@]}}"
    """
    return set(run("bash", "-c", script, env=path_with(prefix)).stdout.split())


@pytest.mark.parametrize(
    "line,offers",
    [
        ("prun --mpi-s", {"--mpi-sync"}),
        ("prun -g mpi,he", {"mpi,heap"}),
        ("prun --inject=a", {"auto", "audit"}),
        ("prun -F 100 --meta a=b -q prun-rep", {"prun-report"}),
        ("prun -q prun-report --no-ro", {"--no-rollup"}),
        ("prun-report -O thr", {"threads"}),
        ("prun-report --format js", {"json"}),
        ("prun-report --threads m", {"main"}),
    ],
)
def test_completion(prefix, line, offers):
    assert completions(prefix, line) == offers


def test_completion_has_a_runs_metrics(prefix):
    shutil.copytree(ROOT / "tests" / "views" / "v1", "v1")
    assert completions(prefix, "prun-report v1 --metric hea") == {"heap_calls", "heap_bytes", "heap_live"}


@pytest.mark.parametrize("program", [PRUN, REPORT], ids=os.path.basename)
def test_completion_has_every_option(prefix, program):
    assert completions(prefix, f"{os.path.basename(program)} --") == set(options_of(program))


def test_module(prefix):
    start = Path("/usr/share/lmod/lmod/init/bash")
    if not start.exists():
        pytest.skip("Lmod is not installed")
    script = f"""
        . {start}; module use {prefix}/share/prun/modulefiles; module load prun
        command -v prun; prun -q -o e true && prun-report e >report; module unload prun; echo $PATH
    """
    found, path_after = run("bash", "-c", script, env={"HOME": os.getcwd()}).stdout.splitlines()
    assert found == str(prefix / "bin/prun") and str(prefix) not in path_after
    assert "Table 1" in Path("report").read_text()


def test_sbatch_example(prefix, slurm):
    example = prefix / "share/prun/jobs/slurm.sh"
    job = run("sbatch", "--parsable", example, build("known/split.c"), 0.3, env={**slurm, **path_with(prefix)}).stdout.strip()
    wait_until(lambda: not run("squeue", "-h", "-j", job, env=slurm).stdout)
    output = Path(f"slurm-{job}.out").read_text()
    assert "2 ranks" in output and "| three_tenths" in output


@pytest.mark.parametrize("new_seconds,status", [(0.25, 0), (1, 1)])
@pytest.mark.alone
def test_regression_example(prefix, new_seconds, status):
    for name, seconds in (("base", 0.25), ("new", new_seconds)):
        Path(name).write_text(f"#!/bin/sh\nexec sleep {seconds}\n")
        Path(name).chmod(0o755)
    result = run(prefix / "share/prun/jobs/regression.sh", 100, "./base", "./new", env=path_with(prefix))
    assert result.returncode == status, result.stdout + result.stderr


USES_LIBPRUN = """#include <pat_api.h>
int main(void) { return PAT_region_begin(1, "solve") == PAT_API_OK && PAT_region_end(1) == PAT_API_OK ? 0 : 1; }
"""


def assert_uses_libprun(prefix, program):
    assert f"libprun.so.0 => {prefix}/lib/" in run("ldd", program).stdout
    assert run(prefix / "bin/prun", program).returncode == 0


def test_pkg_config(prefix):
    need("pkg-config")
    Path("app.c").write_text(USES_LIBPRUN)
    flags = run("pkg-config", "--cflags", "--libs", "prun", env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}).stdout.split()
    compiler = run("gcc", "app.c", *flags, f"-Wl,-rpath,{prefix}/lib", "-o", "app")
    assert (compiler.returncode, compiler.stderr) == (0, "")
    assert_uses_libprun(prefix, "./app")


def test_cmake(prefix):
    need("cmake")
    Path("app.c").write_text(USES_LIBPRUN)
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.13)\nproject(app C)\nfind_package(prun 0.1 REQUIRED)\n"
        "add_executable(app app.c)\ntarget_link_libraries(app prun::prun)\n"
    )
    for words in (["-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}"], ["--build", "build"]):
        step = run("cmake", *words, env={"MAKEFLAGS": ""})
        assert step.returncode == 0, step.stdout + step.stderr
    assert_uses_libprun(prefix, "build/app")
