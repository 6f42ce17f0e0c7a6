"""Functions, files and lines, whatever built the program and whatever became of it."""

import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from harness import LIBRARY, PROGRAMS, PRUN, REPORT, Report, build, near, need, profile, run

SOURCE = PROGRAMS / "known" / "split.c"


def line_of(text):
    return next(number for number, line in enumerate(SOURCE.read_text().splitlines(), 1) if text in line)


def assert_has_source(report):
    inlined = report.function("inlined_fifth")
    assert (inlined["file"], inlined["line"]) == (str(SOURCE), line_of("void inlined_fifth"))
    assert report.function("main")["line"] == line_of("int main")
    assert any(stack[-3:] == ["main", "host", "inlined_fifth"] for stack, _ in report.stacks())


@pytest.mark.parametrize(
    "compiler,flags",
    [
        ("gcc", "-gdwarf-4 -no-pie"),
        ("gcc", "-gdwarf-5 -fuse-ld=lld"),
        ("gcc", "-fuse-ld=gold -gz"),
        ("gcc", "-flto"),
        ("gcc", "-gsplit-dwarf"),
        ("gcc", "-Wl,--build-id=none"),
        ("clang", "-gdwarf-4"),
        ("clang", "-gdwarf-5 -fuse-ld=lld"),
        ("clang", "-gdwarf-5 -fuse-ld=lld -fno-pie -no-pie -ffunction-sections -Wl,--gc-sections"),
    ],
)
def test_toolchains(compiler, flags):
    need("ld.lld")
    assert_has_source(profile(build("known/split.c", *flags.split(), compiler=compiler), 0.2))


def test_objects_of_both_compilers():
    need("clang")
    subprocess.run(["clang", "-g", "-O2", "-c", SOURCE], check=True)
    subprocess.run(["gcc", "-g", "-O2", PROGRAMS / "awkward" / "tls.c", "split.o"], check=True)
    assert_has_source(profile("./a.out", 0.2))


@pytest.mark.parametrize("place", ["app.dbg", ".debug/app.dbg"])
@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]], ids=["build_id", "checksum"])
def test_separate_debug_file(place, flags):
    Path(".debug").mkdir()
    program = build("known/split.c", *flags)
    subprocess.run(["objcopy", "--only-keep-debug", program, place], check=True)
    subprocess.run(["objcopy", "--strip-all", f"--add-gnu-debuglink={place}", program, "app"], check=True)
    assert_has_source(profile("./app", 0.2))


def test_another_builds_debug_file_is_not_used():
    subprocess.run(["objcopy", "--only-keep-debug", build("known/split.c", "-O1"), "app.debug"], check=True)
    subprocess.run(["objcopy", "--strip-all", build("known/split.c"), "app"], check=True)
    assert profile("./app", 0.2).seconds("half") == 0


def test_stripped_library_never_borrows_a_neighbours_name():
    library = build("known/plugin.c", *LIBRARY, "-fno-toplevel-reorder", name="libplugin.so")
    symbols = subprocess.run(["nm", library], capture_output=True, text=True, check=True).stdout
    start = int(re.search(r"(\w+) t plugin_work", symbols)[1], 16)
    subprocess.run(["strip", library, "-o", "libplugin.so"], check=True)
    report = profile(build("known/threads.c"), "plugins", "./libplugin.so")
    names = {function["name"] for function in report.functions if function["module"] == "libplugin.so"}
    assert names - {"clock_gettime@plt"} == {"enter", f"libplugin.so+{start:#x}"}


def test_labels_at_a_functions_start_do_not_name_it():
    """Red Hat's compilers leave such labels in all that they build, libc and its start files too."""
    program = build("known/split.c", "-no-pie", debug="-g0")
    starts = {name: start for start, name in re.findall(r"(\w+) [Tt] (\w+)", run("nm", program).stdout)}
    labels = {".annobin_init.c": starts["_start"], "a": starts["main"], ".annobin_split.c": starts["half"]}
    text = int(re.search(r"\.text +\w+ +(\w+)", run("objdump", "-h", program).stdout)[1], 16)
    added = [f"--add-symbol={name}=.text:{int(start, 16) - text}" for name, start in labels.items()]
    subprocess.run(["objcopy", "--strip-symbol=half", *added, program, "app"], check=True)
    (stack,) = {tuple(stack) for stack, _ in profile("./app", 0.1).stacks() if stack[-1].startswith("app+0x")}
    assert stack[0] == "_start" and stack[-2] == "main"


def test_fortran_without_debug_information():
    report = profile(build("known/split.f90", debug="-g0"))
    assert report.seconds("physics::advance") > 0.4 and report.seconds("legacy_") > 0.2


def test_libc_keeps_its_public_names():
    report = profile(build("known/stacks.c"), "libc_work")
    assert report.row("memcpy") == ("STRING", near(0.2, 0.05))
    # How much of the loop is the call's own depends on the processor.
    group, seconds = report.row("sin")
    assert group == "MATH" and 0.08 < seconds < 0.25


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]], ids=["build_id", "checksum"])
def test_names_survive_a_rebuild_and_a_move(flags):
    shutil.copy(build("known/split.c", *flags), "app")
    assert run(PRUN, "-o", "experiment", "./app", 0.2).returncode == 0
    shutil.copy(build("known/stacks.c", *flags), "app")
    shutil.move("experiment", "moved")
    assert_has_source(Report("moved"))


def test_names_survive_deletion_during_the_run():
    shutil.copy(build("known/split.c"), "app")
    assert_has_source(profile("sh", "-c", "./app 1 & sleep 0.7; rm app; wait"))


def test_cached_names_need_no_binary():
    shutil.copy(build("known/split.c"), "app")
    before = profile("./app", 0.2).json
    Path("app").unlink()
    shutil.rmtree("experiment/modules")
    assert Report("experiment").json == before


def test_a_binary_of_another_build_is_never_used():
    shutil.copy(build("known/split.c"), "app")
    run(PRUN, "-o", "experiment", "./app", 0.2)
    for path in [Path("app"), *Path("experiment/modules").iterdir()]:
        shutil.copy(build("known/stacks.c"), path)
    report = Report("experiment")
    assert {f["name"] for f in report.functions if f["module"] == "app"} == {"[unnamed code in app]"}
    assert f"no names for {Path('app').resolve()}" in report.text()


def test_a_report_asks_no_debuginfod_server():
    subprocess.run(["strip", build("known/split.c"), "-o", "app"], check=True)
    run(PRUN, "-o", "experiment", "./app", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        assert "app+0x" in run(REPORT, "experiment", env={"DEBUGINFOD_URLS": url}).stdout
        with pytest.raises(BlockingIOError):
            server.accept()
