"""Functions, files and lines, whatever built the program and whatever became of it."""

import json
import re
import resource
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import LIBRARY, PROGRAMS, PRUN, REPORT, Report, build, near, need, profile, run
from named_sources import SPLIT, assert_has_source

pytestmark = pytest.mark.side_by_side

NAMES = PROGRAMS / "names"
OFTEN = ["-F", 2000]


def busy_functions(report, kind="cpu_self"):
    """Those of the programs in names/ that do the work. Each works for 0.03 s or more."""
    return [f for f in report.functions if f["group"] == "USER" and f[kind]["sum"] > 0.012]


def busy_names(report, kind="cpu_self"):
    return sorted(function["name"] for function in busy_functions(report, kind))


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
    subprocess.run(["clang", "-g", "-O2", "-c", SPLIT], check=True)
    subprocess.run(["gcc", "-g", "-O2", PROGRAMS / "awkward" / "tls.c", "split.o"], check=True)
    assert_has_source(profile("./a.out", 0.2))


def test_stripped_library_never_borrows_a_neighbours_name():
    library = build("known/plugin.c", *LIBRARY, "-fno-toplevel-reorder", name="libplugin.so")
    symbols = subprocess.run(["nm", library], capture_output=True, text=True, check=True).stdout
    start = int(re.search(r"(\w+) t plugin_work", symbols)[1], 16)
    subprocess.run(["strip", library, "-o", "libplugin.so"], check=True)
    report = profile(build("known/threads.c"), "plugins", "./libplugin.so")
    names = {function["name"] for function in report.functions if function["module"] == "libplugin.so"}
    assert names - {"clock_gettime@plt"} == {"enter", f"libplugin.so+{start:#x}"}


def test_a_function_without_size_or_unwind_table_has_its_name():
    """As _init and _fini of every program are."""
    report = profile(build("names/sizeless.c"), options=OFTEN)
    assert busy_names(report) == ["first", "second"]
    assert "stripped" not in report.notes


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


@pytest.mark.parametrize(
    "compiler,flags",
    [("g++", "-g"), ("g++", "-g0"), ("g++", "-DINLINED"), ("clang++", "-DINLINED"), ("clang++", "-flto -fuse-ld=lld")],
)
def test_two_functions_share_neither_a_row_nor_a_label(compiler, flags):
    report = profile(build("names/twins.cpp", NAMES / "other_twins.cpp", *flags.split(), compiler=compiler), options=OFTEN)
    names = busy_names(report)
    assert len(names) == 16 and not any("clone" in name for name in names)
    rows = [label for label, (group, _) in report.tables("-T")[0].items() if group == "USER"]
    for part in "helper", "hidden", "sweep<", "overloaded", "Stencil<", "::get":
        assert sum(part in label for label in rows) == 2, rows
    assert sum(label.startswith("main::") for label in rows) == 4, rows


@pytest.mark.parametrize("flags", ["-O0", "-O2"])
def test_fortrans_procedures_are_named_with_their_hosts(flags):
    report = profile(build("names/contained.F90", flags, "-ffree-line-length-none", compiler="gfortran"), options=OFTEN)
    hosts = ["fluid", "legacy", "model", "solid.cooling::cool", "solid::melt", "solid"]
    assert busy_names(report) == [f"{host}::step" for host in hosts]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_function_has_one_name_whatever_its_aliases_and_copies(compiler):
    report = profile(build("names/aliases.c", "-O3", compiler=compiler), options=OFTEN)
    assert busy_names(report) == ["dgetrf_", "dispatched", "relax", "specialized", "split"]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("options", [[], ["-g", "omp"]], ids=["sampled", "wrapped"])
def test_a_function_that_ends_with_a_parallel_region_keeps_its_time(compiler, options):
    report = profile(build("names/last_region.c", "-fopenmp", compiler=compiler), options=[*OFTEN, *options])
    assert busy_names(report) == ["correct", "predict"]


def test_no_alias_decides_the_group():
    shutil.copy(build("names/aliases.c", debug="-g0"), "libmkl_core.so")
    report = profile("./libmkl_core.so", options=OFTEN)
    assert report.function("dgetrf_")["group"] == "LAPACK"
    Path("rules").write_text("MINE * DGETRF\n")
    functions = json.loads(report.text("--format", "json", "--groups", "rules"))["functions"]
    assert [function["name"] for function in functions if function["group"] == "MINE"] == ["dgetrf_"]


@pytest.mark.parametrize("linker", ["gold", "lld", "mold"])
@pytest.mark.parametrize("debug,prefix", [("-g", ""), ("-g0", "_")])
def test_folded_functions_are_all_named(linker, debug, prefix):
    need(f"ld.{linker}")
    flags = ["-fno-ipa-icf", "-ffunction-sections", f"-fuse-ld={linker}", "-Wl,--icf=all"]
    program = build("names/folded.c", *flags, f"-Dbusy={prefix}busy", f"-Didle={prefix}idle", debug=debug)
    assert busy_names(profile(program, options=OFTEN)) == [f"{prefix}busy = {prefix}idle"]


def test_a_header_that_is_reached_by_two_paths_is_one_file():
    for unit in "first", "second":
        Path(unit).mkdir()
        Path(unit, "unit.c").write_text(f'#include "../work.h"\nvoid {unit}(void) {{ work(); }}\n')
    Path("work.h").write_text(f'#include "{PROGRAMS}/burn.h"\nstatic inline void work(void) {{ BURN(0.03); }}\n')
    Path("main.c").write_text("void first(void), second(void);\nint main(void) { first(); second(); }\n")
    subprocess.run(["gcc", "-O2", "-g", "main.c", "first/unit.c", "second/unit.c"], check=True)
    report = profile("./a.out", options=OFTEN)
    assert busy_names(report) == ["work"]
    assert [line["line"] for line in report.json["lines"] if line["function"] == "work"] == [2]


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_code_from_libraries_headers_is_charged_to_the_users_function(compiler):
    include = Path("miniforge3/envs/flow/include").resolve()
    include.mkdir(parents=True)
    shutil.copy(NAMES / "packaged.h", include / "installed.h")
    need(compiler)
    subprocess.run([compiler, "-O2", "-g", "-DINLINED", f"-I{include}", NAMES / "headers.cpp"], check=True)
    report = profile("./a.out", options=OFTEN)
    assert "packaged::relax()" in busy_names(report)
    own_header, its_lambda, *others = busy_names(report, "charged")
    assert others == ["with_a_package()", "with_algorithms()", "with_intrinsics()"]
    assert own_header == "sweep<Tag>()" and re.match(r"with_a_lambda.*operator\(\)", its_lambda)


# With DWARF, the compiler itself writes the whole name out.
@pytest.mark.parametrize("depth,debug", [(30, "-g0"), (14, "-g")])
@pytest.mark.unsanitized
def test_a_huge_name_is_abbreviated_within_bounded_memory(depth, debug):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))

    run(PRUN, "-o", "experiment", *OFTEN, build("names/deep.cpp", f"-DDEPTH={depth}", debug=debug))
    assert run(REPORT, "experiment", preexec_fn=limit).returncode == 0
    first, second = busy_names(Report("experiment"))
    assert first != second and all(re.fullmatch(r"evaluate<\.\.\.>\(#\w{8}\)", name) for name in (first, second))


def test_names_do_not_depend_on_an_earlier_reports_rules():
    run(PRUN, "-o", "experiment", *OFTEN, build("known/split.c"), 0.1)
    Path("rules").write_text("SOLVER split\n")
    assert "| SOLVER" in run(REPORT, "--groups", "rules", "experiment").stdout
    assert_has_source(Report("experiment"))


def test_a_rule_that_matches_nothing_gets_a_note():
    report = profile(build("known/split.c"), 0.1, options=OFTEN)
    Path("rules").write_text(f'A {build("known/split.c")} "half"\r\nB * halve\r\n')
    text = " ".join(report.text("--groups", "rules").split())
    assert "the rule for B on line 2 of rules matches nothing" in text and "rule for A" not in text
    assert report.row("half", "--groups", "rules")[0] == "A"
