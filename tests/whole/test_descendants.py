"""Every process of the job is sampled, from inside or from outside, or else named with the reason."""

import os
import shutil
import struct
from pathlib import Path

import pytest

from harness import LIBRARY, MODES, PRUN, Report, build, near, need, need_perf_events, profile, run

pytestmark = pytest.mark.side_by_side


@pytest.fixture(autouse=True)
def perf_events():
    need_perf_events()


def split(*flags, **options):
    return build("known/split.c", *flags, **options)


def starts(*flags):
    return build("known/starts.c", *flags)


def assert_work_is_whole(report):
    """For split.c with 0.6 s. Its first moments may pass before it is found."""
    assert report.seconds("three_tenths") == near(0.18, 0.04)
    assert report.seconds("half") > 0.15
    stacks = [stack for stack, _ in report.stacks() if stack[-1] == "three_tenths"]
    assert stacks and all("main" in stack and stack[0] != "[cut]" for stack in stacks)


def quietly(*command, **options):
    report = profile(*command, **{**options, "options": ["-q", *options.get("options", [])]})
    assert report.launch.stderr == ""
    return report


def need_namespaces(*flags):
    need("unshare")
    if run("unshare", "-r", *flags, "true").returncode:
        pytest.skip("these namespaces are forbidden here")
    return ["unshare", "-r", *flags]


@pytest.mark.parametrize("flags", [["-pf"], ["-i"], ["-pfim", "--mount-proc"], ["-Tf", "--monotonic=5000"]], ids=" ".join)
def test_namespaces(flags):
    report = quietly(*need_namespaces(*flags), split(), 0.6)
    assert_work_is_whole(report)
    assert "from outside" in report.notes


def test_a_proc_that_shows_other_processes():
    report = profile(split(), 0.6, under=need_namespaces("-pf"))
    assert_work_is_whole(report)
    assert "/proc is not that of prun's pid namespace" in report.notes and report.total("cpu_self") == near(0.6, 0.06)


@pytest.mark.parametrize("way", ["bare_exec", "clean_system"])
def test_ways_that_drop_the_sampler(way):
    assert_work_is_whole(quietly(starts(), way, *([split(), 0.6] if way == "bare_exec" else [f"{split()} 0.6; true"])))


def test_orphan_of_a_static_program():
    assert_work_is_whole(quietly(starts("-static", "-w", "-Wl,--no-warnings"), "orphan", split("-static"), 0.6))


@pytest.mark.parametrize("way,flags", [("bare_clone", []), ("fork", ["-static", "-w", "-Wl,--no-warnings"])])
def test_children_without_an_exec(way, flags):
    assert quietly(starts(*flags), way).seconds("forked_work") > 0.25


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("way", ["first", "shell", "bare_exec"])
def test_musl(way, mode):
    program = split(compiler="musl-gcc")
    command = {"first": [], "shell": ["sh", "-c", '"$@"; true', "-"], "bare_exec": [starts(), "bare_exec"]}[way]
    report = quietly(*command, program, 0.6, options=["--inject", mode])
    assert report.seconds("three_tenths") == near(0.18, 0.04)


def test_musl_survives_the_preload_library():
    library = Path(PRUN).parents[1] / "lib/prun/libprun-preload.so"
    result = run(split(compiler="musl-gcc"), 0, env={"LD_PRELOAD": library})
    assert (result.returncode, result.stderr) == (0, "")


def test_one_library_in_the_place_of_another():
    plugins = [build("known/plugin.c", *LIBRARY, f"-DNAME={name}", name=f"lib{name}.so") for name in ("first", "second")]
    report = quietly(starts(), "bare_exec", starts(), "plugins", *plugins)
    assert report.seconds("second") == near(0.3, 0.05) and 0.15 < report.seconds("first") < 0.35


def test_the_same_static_program_again_at_other_addresses():
    again = starts("-static-pie", "-w", "-Wl,--no-warnings")
    assert quietly(again, "bare_exec", again, "fork").seconds("forked_work") > 0.25


def test_stacks_where_memory_may_not_be_read():
    """As under Yama, for a process that never had a sampler."""
    program = build("known/forbid.c")
    report = profile(split("-static"), 0.6, under=[program, "process_vm_readv"])
    assert_work_is_whole(report)


def test_without_perf_events_the_program_is_named():
    report = profile("sh", "-c", f"{split('-static')} 0.4; true", under=[build("known/forbid.c"), "perf_event_open"])
    assert "split is not sampled" in report.notes and "link it dynamically" in report.notes


def test_brief_processes_get_a_note():
    report = profile("sh", "-c", f"for i in $(seq 150); do {split('-static')} 0.001; done")
    assert "brief processes" in report.notes


def test_brief_processes_with_a_sampler_are_sampled():
    # Each outlasts a tick. On a shared core, a shorter one starts after a tick and can end before the next.
    report = profile("sh", "-c", f"for i in $(seq 20); do {split()} 0.015; done")
    assert "brief processes" not in report.notes and "outside" not in report.notes and report.seconds("main") > 0.1


def test_an_inner_pruns_program_is_named():
    assert "split is not sampled: another prun" in profile(PRUN, "-q", "-o", "inner", split(), 0.4).notes


def test_a_client_of_a_service_is_pointed_out():
    shutil.copy("/bin/true", "docker")
    assert "what docker starts is not sampled" in profile("./docker").notes


def test_a_program_that_forbids_looking_into_it():
    """Nobody may look into a program that its user cannot read."""
    shutil.copy(split("-static"), "secret")
    os.chmod("secret", 0o111)
    plain_user = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.getuid() == 0 else []
    report = profile("sh", "-c", "./secret 0.4; true", under=plain_user)
    assert "secret is not sampled: it runs as another user" in report.notes


@pytest.mark.parametrize("mode", MODES)
def test_after_a_change_of_root(mode):
    """prun's files are out of reach there, and the root is gone when the report is made."""
    for line in run("ldd", split()).stdout.split():
        if line.startswith("/"):
            Path("root" + line).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(line, "root" + line)
    shutil.copy(split(), "root/app")
    result = run(PRUN, "-q", "-o", "e", "--inject", mode, *need_namespaces(), "--root=root", "/app", 0.6)
    assert (result.returncode, result.stderr) == (0, "")
    shutil.rmtree("root")
    assert_work_is_whole(Report("e"))


def test_a_child_for_another_word_size_gets_no_library():
    """Its loader would complain. The file only claims to be 32-bit, so the shell runs it as a script."""
    Path("small").write_bytes(struct.pack("4sB59s", b"\x7fELF", 1, b" " * 58 + b"\n") + b'echo "[$LD_AUDIT$LD_PRELOAD]"\n')
    need("strace")
    os.chmod("small", 0o755)
    trace = run("strace", "-fv", "-s999", "-e", "trace=execve", PRUN, "-q", "env", "./small").stderr
    first = next(line for line in trace.splitlines() if 'execve("./small"' in line)
    assert "PRUN_SESSION" in first and "libprun" not in first


@pytest.mark.parametrize("mode", MODES)
def test_a_runtime_that_is_loaded_late_is_wrapped(mode):
    """Twice, with an unloading between."""
    plugin = build("known/parallel_plugin.c", *LIBRARY, "-fopenmp")
    report = profile(starts(), "plugins", plugin, plugin, options=["-g", "omp", "--inject", mode])
    assert sum(region["calls"] for region in report.json["omp"]["regions"]) == 2 * 7 and "loads later" not in report.notes


@pytest.mark.parametrize("way", [*MODES, "outside"])
def test_a_librarys_constructor_is_the_main_threads(way):
    program = split("-Wl,--no-as-needed", build("known/slow_start.c", *LIBRARY))
    report = profile(starts(), "bare_exec", program, 0) if way == "outside" else profile(program, 0, options=["--inject", way])
    assert report.seconds("slow_start", "total") > (0.2 if way == "outside" else 0.27)
    assert [stack for stack, _ in report.stacks() if "slow_start" in stack and stack[0] == "[cut]"] == []
