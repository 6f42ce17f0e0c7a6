"""The tarball of `make portable`, unpacked in TESTED_PREFIX. `make check-portable` runs these."""

import os
import re
import shutil
import tarfile
from pathlib import Path

import pytest

from harness import BUILD, LIBRARY, MODES, PROGRAMS, PRUN, REPORT, TESTED, Report, build, need_perf_events, profile, run
from installed import assert_main_job_runs
from systems import GLIBC_OF, on, root_of, run_on

BUNDLED = TESTED / "lib/prun/conda"
GLIBC_PARTS = re.compile(r"lib(c|m|dl|rt|util|pthread)\.so\.\d|ld-linux.*")
OLDEST, NEWEST = "el8", "trixie"


def elf_files():
    files = [path for path in TESTED.rglob("*") if path.is_file() and path.read_bytes().startswith(b"\x7fELF")]
    assert {Path(PRUN), Path(REPORT), TESTED / "lib/prun/libprun-sampler.so"} < set(files)
    return files


def dynamic_entries(path, tag):
    return re.findall(rf"\({tag}\) .*\[(.*)\]", run("readelf", "-d", path).stdout)


def compiled_on_oldest(source, *flags):
    built = run_on(OLDEST, "gcc", "-O2", "-g", "-I/usr/include", "-L/usr/lib", PROGRAMS / source, "-o", "app", *flags)
    assert built.returncode == 0, built.stderr
    return Path("app").resolve()


def test_tarball_is_small_and_has_one_folder():
    (tarball,) = BUILD.glob(f"{TESTED.name}-linux-{os.uname().machine}.tar.gz")
    assert tarball.stat().st_size < 25_000_000
    assert run(PRUN, "--version").stdout.split()[:2] == TESTED.name.split("-")
    with tarfile.open(tarball) as archive:
        assert {member.name.split("/")[0] for member in archive} == {TESTED.name}
        assert all(member.issym() or member.mode & 0o026 == 0o004 for member in archive)


def test_every_file_needs_only_glibc_2_28_and_its_own_tree():
    for path in elf_files():
        others = [name for name in dynamic_entries(path, "NEEDED") if not GLIBC_PARTS.fullmatch(name)]
        assert all((BUNDLED / name).exists() for name in others), path
        folders = [Path(folder.replace("$ORIGIN", str(path.parent))).resolve() for folder in dynamic_entries(path, "RPATH")]
        assert (folders, dynamic_entries(path, "RUNPATH")) == ([BUNDLED] if others else [], []), path
        versions = re.findall(r"Name: GLIBC_(\S+) +Flags", run("readelf", "-V", path).stdout.partition("Version needs")[2])
        assert max(tuple(map(int, version.split("."))) for version in versions) <= (2, 28), path


def test_every_symbol_is_found_on_the_oldest_system():
    (loader,) = root_of(OLDEST).glob("lib64/ld-linux-*")
    for path in elf_files():
        variables = ["LD_TRACE_LOADED_OBJECTS=1", "LD_BIND_NOW=1", "LD_WARN=1"]
        trace = run_on(OLDEST, "env", *variables, f"/lib64/{loader.name}", path)
        assert (trace.returncode, trace.stderr) == (0, "") and "not found" not in trace.stdout, path


def test_every_library_has_its_licence():
    licences = TESTED / "share/doc/prun/licenses"
    packages = dict(re.findall(r"^(\S+) is from conda-forge's (\S+),", (licences / "README").read_text(), re.MULTILINE))
    assert set(packages) == {path.name for path in BUNDLED.iterdir()}
    assert all(any(text.stat().st_size > 500 for text in (licences / package).iterdir()) for package in packages.values())
    assert "GNU GENERAL PUBLIC LICENSE" in (licences / "GPL-3").read_text()


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="these are x86 processors")
@pytest.mark.parametrize("processor", ["spr", "amd64_fam19h_zen4", "amd64_fam1ah_zen5"])
def test_papi_has_presets_for_new_processors(processor):
    need_perf_events()
    (papi,) = BUNDLED.glob("libpapi.so.*")
    assert tuple(map(int, papi.name.split(".")[2:4])) >= (7, 2)
    program = compiled_on_oldest("known/presets.c", "-lpapi")
    counted = run_on(NEWEST, "env", f"LD_PRELOAD={papi}", f"LIBPFM_FORCE_PMU={processor}", program)
    assert counted.returncode == 0 and int(counted.stdout) > 15, counted.stderr


@pytest.mark.parametrize("mode", MODES)
def test_users_other_copies_are_the_programs_and_not_pruns(mode):
    """Each copy has none of the functions that prun needs."""
    names = sorted(path.name for path in BUNDLED.iterdir())
    Path("copies").mkdir()
    for name in names:
        shutil.copy(build("known/plugin.c", *LIBRARY, f"-Wl,-soname,{name}"), Path("copies", name))
    variables = {"LD_LIBRARY_PATH": Path("copies").resolve()}
    launch = run(PRUN, "-o", "experiment", "--inject", mode, "-E", "perf::PAGE-FAULTS", build("known/threads.c"), "plugins", *names, env=variables)
    assert launch.returncode == 0 and "warning" not in launch.stderr, launch
    assert "plugin_work" in run(REPORT, "experiment", env=variables).stdout
    report = Report("experiment")
    assert {function["module"] for function in report.functions if function["name"] == "plugin_work"} == set(names)
    assert report.json["events"][0]["available"] and report.run["injection"][0]["text"] == mode


def test_program_finds_no_library_of_pruns():
    (papi,) = BUNDLED.glob("libpapi.so.*")
    script = f"import ctypes\nfor name in {[papi.name, 'libunwind.so.8']}:\n try: print(ctypes.CDLL(name)._name)\n except OSError: print('none')"
    assert profile("python3", "-S", "-c", script, under=on("el8")).launch.stdout == run_on("el8", "python3", "-c", script).stdout


@pytest.mark.parametrize("folder,injection", [("deep/er/prün(copy)", "preload"), ("with a space", "outside")])
def test_any_folder(folder, injection):
    if injection == "outside":
        need_perf_events()
    shutil.copytree(TESTED, folder, symlinks=True)
    Path("link").symlink_to(Path(folder, "bin/prun"))
    launch = run_on(OLDEST, "./link", "-o", "experiment", compiled_on_oldest("known/split.c"), 0.3)
    assert launch.returncode == 0 and Report("experiment").run["injection"][0]["text"] == injection, launch
    assert "three_tenths" in run_on(OLDEST, Path(folder, "bin/prun-report").resolve(), "experiment").stdout


@pytest.mark.parametrize("system", [OLDEST, NEWEST])
def test_main_job(system, slurm):
    assert run_on(system, "python3", "-c", "import os; print(os.confstr('CS_GNU_LIBC_VERSION'))").stdout.split() == ["glibc", GLIBC_OF[system]]
    app = compiled_on_oldest("known/ranks.c", "-lmpi")
    assert_main_job_runs(TESTED, {**slurm, "UCX_TLS": "self,sm"}, app, under=on(system))


def test_an_mpi_that_is_loaded_late_is_counted_on_the_oldest():
    library = root_of(OLDEST) / "usr/lib/libmpi.so"
    script = f"import ctypes; m = ctypes.CDLL('{library}'); m.MPI_Init(0, 0); m.MPI_Barrier(0x44000000); m.MPI_Finalize()"
    report = profile("python3", "-c", script, options=["-g", "mpi"], under=on(OLDEST), env={"UCX_TLS": "self,sm"})
    assert report.function("MPI_Barrier")["calls"] == 1 and "loads later" not in report.notes
