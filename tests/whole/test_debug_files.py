"""Debug information is found in every form in which it is shipped, and only if it is of the same build."""

import http.server
import os
import re
import shutil
import socket
import subprocess
import threading
from pathlib import Path

import pytest

from harness import PROGRAMS, PRUN, REPORT, Report, build, need, profile, run
from named_sources import SPLIT, assert_has_source

pytestmark = pytest.mark.side_by_side

SECOND_UNIT = PROGRAMS / "names" / "second_unit.c"


def shell(script):
    subprocess.run(["sh", "-ec", script], check=True)


def profile_app():
    return profile("./app", 0.1, options=["-F", 1000])


def build_id():
    return re.search(r"Build ID: (\w+)", run("readelf", "-n", "app").stdout)[1]


def strip_app(debug_file, *flags):
    """Makes ./app, whose DWARF and symbols are only in the debug file."""
    Path(debug_file).parent.mkdir(parents=True, exist_ok=True)
    program = build("known/split.c", *flags)
    shell(f"objcopy --only-keep-debug {program} {debug_file}")
    shell(f"objcopy --strip-all --add-gnu-debuglink={debug_file} {program} app")


@pytest.mark.parametrize("place", ["app.dbg", ".debug/app.dbg"])
@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]], ids=["build_id", "checksum"])
def test_debug_link(place, flags):
    strip_app(place, *flags)
    assert_has_source(profile_app())


def test_another_builds_debug_file_is_not_used():
    shell(f"objcopy --only-keep-debug {build('known/split.c', '-O1')} app.debug")
    shell(f"objcopy --strip-all {build('known/split.c')} app")
    assert profile_app().seconds("half") == 0


@pytest.mark.parametrize("place", [".build-id/{id:.2}/{rest}.debug", "{here}/app.dbg", "app.dbg", "app"])
def test_a_stripped_program_gets_its_names_once_its_debug_file_is_there(place, monkeypatch):
    strip_app("aside/app.dbg")
    report = profile_app()
    (hint,) = [note for note in report.run["notes"] if "stripped" in note]
    assert hint.startswith("app is stripped") and "PRUN_DEBUG_PATH" in hint
    assert report.seconds("main") > 0 and report.seconds("half") == 0

    os.renames("aside/app.dbg", "debug/" + place.format(id=build_id(), rest=build_id()[2:], here=Path.cwd()))
    monkeypatch.setenv("PRUN_DEBUG_PATH", f"nowhere::{Path.cwd()}/debug")
    report = Report("experiment")
    assert_has_source(report)
    assert "stripped" not in report.notes

    shutil.rmtree("debug")
    assert_has_source(Report("experiment"))


@pytest.mark.parametrize("compression", ["zlib-gabi", "zlib-gnu"])
def test_compressed_sections(compression):
    shell(f"objcopy --compress-debug-sections={compression} {build('known/split.c')} app")
    assert_has_source(profile_app())


def share_with_a_twin(options):
    need("dwz")
    shell(f"mkdir .debug .dwz; cp {build('known/split.c')} app; cp app twin; dwz -m .dwz/common {options} app twin")
    shell("objcopy --only-keep-debug --compress-debug-sections app .debug/app.dbg")
    shell("objcopy --compress-debug-sections .dwz/common")
    shell("objcopy --strip-all --add-gnu-debuglink=.debug/app.dbg app")


@pytest.mark.parametrize("version", ["", "--dwarf-5"])
@pytest.mark.parametrize("link", ["../.dwz/common", "/usr/lib/debug/.dwz/common"])
def test_supplementary_file(version, link, monkeypatch):
    share_with_a_twin(f"{version} -M {link}")
    if link.startswith("/"):
        monkeypatch.setenv("PRUN_DEBUG_PATH", str(Path.cwd()))
    assert_has_source(profile_app())


def test_without_the_supplementary_file_symbols_and_lines_remain():
    share_with_a_twin("-M ../.dwz/common")
    os.rename(".dwz", "aside")
    report = profile_app()
    assert report.seconds("host") > 0 and report.seconds("inlined_fifth") == 0
    assert str(SPLIT) in {line["file"] for line in report.json["lines"]}
    assert "app lacks inlined functions" in report.notes
    os.rename("aside", ".dwz")
    report = Report("experiment")
    assert_has_source(report)
    assert "lacks" not in report.notes


def build_split(compiler, version):
    need(compiler)
    shell(f"{compiler} -O2 -gdwarf-{version} -gsplit-dwarf -c {SECOND_UNIT} {SPLIT}")
    shell(f"{compiler} second_unit.o split.o -o app")


@pytest.mark.parametrize("compiler,version", [("gcc", 4), ("gcc", 5), ("clang", 5)])
def test_split_dwarf(compiler, version):
    build_split(compiler, version)
    assert_has_source(profile_app())


@pytest.mark.parametrize("compiler,version,packer", [("gcc", 4, "dwp"), ("clang", 4, "llvm-dwp"), ("clang", 5, "llvm-dwp")])
def test_package_of_split_dwarf(compiler, version, packer):
    need(packer)
    build_split(compiler, version)
    shell(f"{packer} second_unit.dwo split.dwo -o app.dwp; rm *.dwo")
    assert_has_source(profile_app())


@pytest.mark.parametrize("damage", ["truncate -s 900 app.dwp", "dwp second_unit.dwo -o app.dwp"])
def test_a_package_without_the_unit_leaves_the_symbols(damage):
    need("dwp")
    build_split("gcc", 4)
    shell(f"dwp *.dwo -o app.dwp; {damage}; rm *.dwo")
    report = profile_app()
    assert report.seconds("host") > 0 and "app lacks inlined functions" in report.notes


def test_minidebuginfo():
    need("xz")
    shell(f"objcopy --only-keep-debug {build('known/split.c')} symbols; strip --strip-debug symbols; xz symbols")
    shell(f"objcopy --strip-all --add-section .gnu_debugdata=symbols.xz {build('known/split.c')} app")
    report = profile_app()
    assert report.seconds("half") > 0 and "stripped" not in report.notes


def test_a_report_asks_no_debuginfod_server():
    strip_app("aside/app.dbg")
    run(PRUN, "-o", "experiment", "./app", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        assert "app+0x" in run(REPORT, "experiment", env={"DEBUGINFOD_URLS": url}).stdout
        with pytest.raises(BlockingIOError):
            server.accept()


def test_what_the_user_fetched_from_a_debuginfod_server_is_used(monkeypatch):
    need("debuginfod-find")
    strip_app("aside/app.dbg")
    os.renames("aside/app.dbg", f"buildid/{build_id()}/debuginfo")
    monkeypatch.setenv("DEBUGINFOD_CACHE_PATH", str(Path.cwd() / "cache"))
    with http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        variables = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}", "no_proxy": "*"}
        assert run("debuginfod-find", "debuginfo", build_id(), env=variables).returncode == 0
    assert_has_source(profile_app())
