"""The adapters for other tools' annotations, in and out."""

from pathlib import Path

import pytest

from annotated import WITH_LIBPRUN, calls_by_path, other_tool, region, regions_program, with_other_apis
from harness import BUILD, LIBRARY, MODES, build, near, profile, run

NVTX, ITT = "NVTX_INJECTION64_PATH", "INTEL_LIBITTNOTIFY64"
KOKKOS_HEADERS = Path("/usr/include/trilinos")
each_mode = pytest.mark.parametrize("mode", MODES)
pytestmark = pytest.mark.side_by_side


@each_mode
def test_vt_tau_and_perfflow(mode):
    report = profile(regions_program(), "other_apis", options=["--inject", mode])
    assert calls_by_path(report) == dict.fromkeys(["vt", "vt/tau", "vt/tau/padded", "vt/tau/padded/ns::solve(int)"], 3)
    assert [row["api"] for row in report.json["regions"]] == ["vt", "tau", "tau", "perfflow"]
    assert report.notes.count("region") == 1 and "pointcut='around'" in report.notes


def caliper_program():
    library = build("known/caliper.cpp", "-DLIBRARY", *LIBRARY, *WITH_LIBPRUN, name="libcaliper.so")
    return build("known/caliper.cpp", library, *WITH_LIBPRUN)


@each_mode
def test_caliper_region_that_is_passed_on_counts_once(mode):
    report = profile(caliper_program(), options=["-w", "-E", "PAPI_TOT_CYC", "--inject", mode])
    assert report.launch.stdout == run(caliper_program()).stdout
    assert report.tables()[0]["[R]foo"][1][4] == "4.0"
    assert "7.0" in next(line for line in report.text().splitlines() if line.endswith("| Total")).split()
    assert region(report, "foo")["path"] == ["main", "mainloop", "foo"] and "region" not in report.notes


@each_mode
def test_caliper_globals_describe_the_run(mode):
    report = profile(caliper_program(), options=["--inject", mode, "--meta", "deck=mine"])
    assert report.run["meta"] == {"size": "-64", "dt": "0.1", "deck": "mine"}
    assert profile(caliper_program(), folder="plain").run["meta"]["deck"] == "in.melt"


def test_caliper_recursion_is_no_echo():
    calls = calls_by_path(profile(caliper_program(), "twice"))
    assert (calls["mainloop/foo"], calls["mainloop/foo/foo"]) == (4, 4)


@each_mode
def test_nvtx(mode):
    program = with_other_apis("known/nvtx.c")
    report = profile(program, options=["--inject", mode])
    assert report.launch.stdout == run(program).stdout
    calls = {path: count for path, count in calls_by_path(report).items() if count}
    assert calls == {"plain": 3, "plain/wide é€": 3, "plain/wide é€/registered": 3, "across threads": 1}
    assert report.run["wall_seconds"] > region(report, "across threads")["total"]["sum"] >= region(report, "plain")["total"]["sum"] > 0.149
    assert "[R]plain" in report.tables()[0] and "[R]across threads" in report.tables()[-1]
    assert "region" not in report.notes


@each_mode
def test_itt(mode):
    report = profile(with_other_apis("known/itt.c"), options=["--inject", mode])
    assert calls_by_path(report) == {"early": 3, "early/late": 3, "overlapped": 3}
    assert (report.seconds("wanted"), report.seconds("unwanted")) == (near(0.18, 0.05), 0)


def kokkos_program():
    if not (KOKKOS_HEADERS / "Kokkos_Core.hpp").exists():
        pytest.skip("Kokkos is not installed")
    return build("known/kokkos.cpp", f"-I{KOKKOS_HEADERS}", "-ltrilinos_kokkoscore")


@each_mode
@pytest.mark.alone
def test_kokkos(mode):
    report = profile(kokkos_program(), options=["-q", "--inject", mode])
    assert (report.launch.stdout, report.launch.stderr) == ("4950\n", "")
    assert calls_by_path(report) == {"step": 3, "step/physics::Relax": 3, "step/add": 3, "section": 3}
    assert "[R]step" in report.tables()[1], "they cover little, so the sampled table comes first"


def test_kokkos_keeps_the_users_tool():
    tool = build("known/plugin.c", *LIBRARY, "-DNAME=unused")
    by_variable = profile("env", f"KOKKOS_PROFILE_LIBRARY={tool}", kokkos_program())
    by_option = profile(kokkos_program(), f"--kokkos-tools-library={tool}", folder="option")
    for report in (by_variable, by_option):
        assert report.json["regions"] == [] and "another tool holds" in report.notes


@pytest.mark.parametrize("source,variable,words", [("known/nvtx.c", NVTX, "nvtx(plain"), ("known/itt.c", ITT, "itt(late")])
def test_another_tool_keeps_its_variable(source, variable, words):
    report = profile(with_other_apis(source), env={variable: other_tool()})
    assert words in report.launch.stdout
    assert report.json["regions"] == [] and f"another tool holds {variable}" in report.notes


@each_mode
def test_forward(mode):
    tools = {NVTX: other_tool(), ITT: other_tool()}
    report = profile(regions_program(), "named", "a", "b", options=["--forward", "NVTX, itt", "--inject", mode], env=tools)
    assert report.launch.stdout == "nvtx(a itt(a itt) nvtx) nvtx(b itt(b itt) nvtx) "
    assert calls_by_path(report) == {"a": 1, "b": 1} and "warning" not in report.launch.stderr


def test_forward_only_some_and_each_once():
    options = ["--forward", "nvtx", "--forward-only", "FOO, main*"]
    printed = profile(caliper_program(), options=options, env={NVTX: other_tool()}).launch.stdout.split()
    assert [word for word in printed if word.startswith("nvtx(")] == ["nvtx(main", "nvtx(mainloop", *["nvtx(foo"] * 4]
    assert printed.count("nvtx)") == 6


def test_forward_from_nvtx_to_itt():
    report = profile(with_other_apis("known/nvtx.c"), options=["--forward", "itt"], env={ITT: other_tool()})
    assert report.launch.stdout.count("itt(plain") == 3 and report.launch.stdout.count("itt(") == report.launch.stdout.count("itt)")


def test_forward_without_a_tool_says_so():
    report = profile(regions_program(), "named", "a", options=["--forward", "nvtx"])
    assert f"{NVTX} names no tool" in report.launch.stderr and calls_by_path(report) == {"a": 1}


@each_mode
def test_taus_timer_macros(mode):
    program = build("known/tau.c", build("known/tau.c", "-DLIBRARY", *LIBRARY, name="libTAU.so"))
    report = profile(program, options=["--inject", mode])
    paths = ["scoped", "scoped/global", "scoped/global/dynamic", "scoped/fortran", "scoped/fortran/step"]
    assert calls_by_path(report) == dict.fromkeys(paths, 3)
    assert report.launch.stdout == run(program).stdout and "region" not in report.notes


@pytest.mark.parametrize("source,remedy", [("known/tau.c", "-optShared"), ("known/caliper.cpp", "CALI_SERVICES_ENABLE=nvtx")])
def test_annotation_library_inside_the_program_gets_a_note(source, remedy):
    program = build(source, build(source, "-DLIBRARY", "-c", f"-I{BUILD}/include", name="library.o"), *WITH_LIBPRUN)
    assert remedy in " ".join(profile(program).notes.split())
    assert remedy not in profile(program, options=["--no-regions"], folder="unwanted").notes
