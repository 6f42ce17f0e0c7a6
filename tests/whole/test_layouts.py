"""Stacks, names and wrappers, however a library's ELF file is laid out."""

import re
import shutil
from pathlib import Path

import pytest

from elf_edits import drop_section_headers, move_program_headers
from harness import LIBRARY, MODES, build, cached, near, need, profile, run

pytestmark = pytest.mark.side_by_side


def linker(name):
    need(f"ld.{name}")
    return [f"-fuse-ld={name}"]


def script_that_loads_no_header():
    usual = run("gcc", "-shared", "-Wl,--verbose").stdout.split("=" * 50)[1]
    script, changes = re.subn(r"\. = .*SIZEOF_HEADERS;", ". = 0x10000;", usual)
    assert changes == 1
    return [f"-Wl,-T,{cached('script', [], script, lambda path: path.write_text(script))}"]


def patch(path):
    need("patchelf")
    for words in (["--set-rpath", "/nowhere" * 1000], ["--add-needed", "libm.so.6"], ["--set-soname", "n" * 5000]):
        assert run("patchelf", *words, path).returncode == 0


SYSV_HASH = "-Wl,--hash-style=sysv"
LINKED = {
    "gold": lambda: linker("gold"),
    "lld": lambda: linker("lld"),
    "lld_read_only_dynamic": lambda: [*linker("lld"), "-Wl,-z,rodynamic,--no-rosegment"],
    "mold": lambda: linker("mold"),
    "sysv_hash": lambda: [SYSV_HASH],
    "low_address": lambda: ["-Wl,-Ttext-segment=0x3000000000"],
    # The second copy cannot lie there too, so its bias is negative.
    "high_address": lambda: ["-Wl,-Ttext-segment=0x7ffff8000000"],
    "two_code_segments_and_large_pages": lambda: ["-Wl,-z,max-page-size=0x200000,--section-start=other_code=0x4000000"],
    "no_header_loaded": script_that_loads_no_header,
}
EDITED = {
    "patchelf": patch,
    "moved_headers": lambda path: move_program_headers(path, into_segment=True),
    "many_headers_in_no_segment": lambda path: move_program_headers(path, into_segment=False, unused_entries=70),
    "no_section_headers": drop_section_headers,
    "no_section_headers_and_sysv_hash": drop_section_headers,
}


def lay_out(layout):
    flags = LINKED[layout]() if layout in LINKED else [SYSV_HASH] * ("sysv" in layout)
    # Copies of one build would be reported as one library.
    for name in ("liblinked.so", "libloaded.so"):
        shutil.copy(build("known/layout.c", *LIBRARY, "-DLIBRARY", f"-Wl,-soname,{name}", *flags), name)
        if layout in EDITED:
            EDITED[layout](name)


def program():
    usual = build("known/layout.c", *LIBRARY, "-DLIBRARY", name="liblinked.so")
    return build("known/layout.c", f"-L{usual.parent}", "-llinked")


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("layout", [*LINKED, *EDITED])
def test_library(layout, mode):
    lay_out(layout)
    command, variables = [program(), "./libloaded.so"], {"LD_LIBRARY_PATH": Path.cwd()}
    if layout == "lld_read_only_dynamic" and run(*command, env=variables).returncode:
        pytest.skip("this loader writes to every dynamic section")
    report = profile(*command, options=["--inject", mode, "-g", "io", "-F", 1000], env=variables)
    assert [(site["name"], site["caller"], site["calls"]) for site in report.json["io"]["sites"]] == [("pwrite", "main", 1)]
    work = {function["module"]: function["cpu_total"]["sum"] for function in report.functions if function["name"] == "library_work"}
    assert work == near({"liblinked.so": 0.04, "libloaded.so": 0.04}, 0.02)
    stacks = [[label.split()[0] for label in stack] for stack, _ in report.stacks("--threads", "main")]
    for name in ("library_work", "library_sleep"):
        assert {tuple(stack[: stack.index(name)][-2:]) for stack in stacks if name in stack} == {("main", "enter")}


@pytest.mark.parametrize("name", ["bfd", "lld", "mold"])
def test_stacks_through_a_plt(name):
    library = build("known/plt_calls.c", *LIBRARY, "-DLIBRARY")
    report = profile(build("known/plt_calls.c", "-fno-pie", "-no-pie", "-Wl,-z,lazy", library, *linker(name)), options=["-F", 1000])
    assert sum(seconds for stack, seconds in report.stacks() if stack[-3:] == ["main", "call_once", "endless@plt"]) > 0.08
