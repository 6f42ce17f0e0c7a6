"""Never harm: each awkward program behaves the same with and without prun, and is still profiled."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import BUILD, LIBRARY, MODES, PROGRAMS, PRUN, Report, build, cached, kernel_mode_counts, need, need_library, need_perf_events, profile, run

pytestmark = pytest.mark.side_by_side

AWKWARD = PROGRAMS / "awkward"
ROUNDS = int(os.environ.get("CORPUS_ROUNDS", "1"))
HIGH_RATE = ["-F", os.environ.get("CORPUS_FREQUENCY", "5000")]
EVERY_GROUP = ["-w", "-g", "heap"]


def cases_of(source):
    text = (AWKWARD / source).read_text()
    return [(source, part.split(")")[0]) for part in text.split("RUN_CASES(")[1].split("CASE(")[1:]]


def tls_library(*flags):
    return build("awkward/tls.c", *LIBRARY, *flags, name="libtls.so")


def plugins():
    def make(folder):
        folder.mkdir(exist_ok=True)
        for name, frame in (("first", 16), ("second", 4000)):
            built = build("known/plugin.c", *LIBRARY, f"-DNAME={name}", f"-DFRAME={frame}")
            shutil.copy(built, folder / f"lib{name}.so")
        for number in range(100):
            shutil.copy(tls_library("-Wl,-Bsymbolic"), folder / f"libtls{number}.so")

    return cached("plugins", [AWKWARD / "tls.c", PROGRAMS / "known/plugin.c"], "symbolic", make)


def compare(mode, *command, env=None, work="work", options=(), under=(), choices=(EVERY_GROUP, []), timeout=60):
    """Each round runs it with each choice of groups. Returns the last report."""
    alone = run(*command, env=env)
    assert "FAILED" not in alone.stdout and alone.returncode >= 0, alone
    for number, groups in enumerate(choices * ROUNDS):
        folder = f"experiment{number}"
        prun = [*under, PRUN, "-q", "-o", folder, "--inject", mode, *HIGH_RATE, *groups, *options]
        profiled = run(*prun, *command, env=env, timeout=timeout)
        assert (profiled.stdout, profiled.stderr, profiled.returncode) == (alone.stdout, alone.stderr, alone.returncode)
        report = Report(folder)
        assert sum(f["cpu_total"]["sum"] for f in report.functions if work in f["name"]) > 0.02
    return report


def injection_of(report):
    return report.run["injection"][0]["text"]


SOURCES = ["calls.c", "signals.c", "processes.c", "frames.c", "loader.cpp", "versions.c", "restrictions.c", "arguments.c"]
CUT_ON_PURPOSE = {"coroutines", "generated_code", "wrong_unwind_tables", "ten_thousand_deep", "survives_stack_overflow"}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("source,case", [pair for source in SOURCES for pair in cases_of(source)])
def test_case(source, case, mode):
    flags = []
    if source == "loader.cpp":
        flags = [f"-Wl,--enable-new-dtags,-rpath,$ORIGIN/../{plugins().parent.name}/plugins"]
    report = compare(mode, build(f"awkward/{source}", *flags), case)
    if case not in CUT_ON_PURPOSE:
        assert [stack for stack, _ in report.stacks() if "work" in stack and stack[0] == "[cut]"] == []


@pytest.mark.parametrize("case,is_stopped", [("filter_on_all_threads", True), ("harmless_filter", False)])
def test_a_restriction_that_stops_sampling_is_named(case, is_stopped):
    assert ("seccomp" in profile(build("awkward/restrictions.c"), case).launch.stderr) == is_stopped


@pytest.mark.parametrize("mode", MODES)
def test_calls_are_counted_beside_counters(mode):
    need_perf_events()
    options = ["--inject", mode, "-g", "io", "-E", "page-faults"]
    report = profile(build("awkward/calls.c"), "closes_every_descriptor", options=options)
    assert report.function("read")["calls"] == 2000


def functions_in(library):
    """For each name, the addresses of its versions."""
    addresses = {}
    for line in run("readelf", "-W", "--dyn-syms", library).stdout.splitlines():
        cells = line.split()
        if len(cells) > 7 and cells[3] == "FUNC" and cells[6] != "UND":
            addresses.setdefault(cells[7].partition("@")[0], set()).add(cells[1])
    return addresses


def test_each_version_of_a_hooked_function_has_its_own_hook():
    need("readelf")
    hooked = functions_in(Path(PRUN).parents[1] / "lib/prun/libprun-preload.so")
    maps = Path("/proc/self/maps").read_text().split()
    libc = functions_in(next(word for word in maps if Path(word).name.startswith(("libc.so", "libc-"))))
    assert "posix_spawn" in hooked.keys() & libc.keys()
    assert [name for name in hooked if len(libc.get(name, ())) > len(hooked[name])] == []


def linked(*libraries):
    return ["-Wl,--no-as-needed", *libraries]


def need_a_working_sanitizer(typical):
    if run(typical).returncode != 6:
        pytest.skip("a build with a sanitizer does not run on this machine, even alone")


def without_leak_checker(mode, program):
    """That is a process without a sampler. If it takes long enough, the run counts as sampled from outside."""
    return profile(program, options=["--inject", mode], status=6, folder="unchecked", env={"ASAN_OPTIONS": "detect_leaks=0"})


BUILDS = {
    "plain": lambda: [],
    "no_plt": lambda: ["-fno-plt"],
    "bind_now": lambda: ["-Wl,-z,now"],
    "no_pie": lambda: ["-no-pie"],
    "gprof": lambda: ["-pg"],
    "asan": lambda: ["-fsanitize=address"],
    "tsan": lambda: ["-fsanitize=thread"],
    "jemalloc": lambda: linked("-l:" + need_library("libjemalloc.so.2")),
    "allocator_with_tls": lambda: linked(build("awkward/allocator.c", *LIBRARY, "-fno-builtin")),
    "libunwind": lambda: linked("-l:" + need_library("libunwind.so")),
    "large_static_tls": lambda: linked(tls_library("-DBYTES=1048576", "-ftls-model=initial-exec")),
    "small_static_tls": lambda: linked(tls_library("-DBYTES=1700", "-ftls-model=initial-exec")),
    "imported_tls": lambda: linked(AWKWARD / "imports_tls.c", tls_library("-DBYTES=100000")),
    "many_tls_libraries": lambda: linked(*(plugins() / f"libtls{n}.so" for n in range(40))),
}
BREAK_AUDITING = {"tsan", "jemalloc", "allocator_with_tls", "large_static_tls", "imported_tls", "many_tls_libraries"}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("kind", BUILDS)
def test_build(kind, mode):
    program = build("awkward/typical.c", *BUILDS[kind]())
    if kind in ("asan", "tsan"):
        need_a_working_sanitizer(program)
    later = [plugins() / f"libtls{n}.so" for n in range(40, 100)] if "tls" in kind else []
    report = compare(mode, program, *later)
    if kind == "asan":
        report = without_leak_checker(mode, program)
    assert (report.run["endings"][0]["exit_code"], injection_of(report)) == (6, "preload" if kind in BREAK_AUDITING else mode)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_sanitizer_linked_into_the_program(sanitizer, mode):
    program = build("awkward/typical.c", f"-fsanitize={sanitizer}", compiler="clang")
    need_a_working_sanitizer(program)
    compare(mode, program)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    "variables",
    [
        lambda: {"LD_PRELOAD": build("awkward/tripwire.c", *LIBRARY)},
        lambda: {"LD_PRELOAD": need_library("libjemalloc.so.2")},
        lambda: {"LD_BIND_NOW": "1"},
        lambda: {"GLIBC_TUNABLES": "glibc.malloc.check=0"},
    ],
    ids=["tripwire", "jemalloc", "bind_now", "tunables"],
)
def test_users_own_loader_variables(variables, mode):
    compare(mode, build("awkward/typical.c"), env=variables())


@pytest.mark.parametrize("mode", MODES)
def test_exceptions_stay_with_libgcc(mode):
    command = [build("awkward/typical.c"), build("awkward/thrower.cpp", *LIBRARY)]
    compare(mode, *command)
    trace = run(PRUN, "--inject", mode, "env", "LD_DEBUG=bindings", *command).stderr
    throws = [line for line in trace.splitlines() if "`_Unwind_RaiseException'" in line and "libstdc++" in line]
    assert throws and all("libgcc_s" in line for line in throws)


@pytest.mark.parametrize("mode", MODES)
def test_thread_from_a_librarys_constructor(mode):
    library = build("awkward/early_thread.c", *LIBRARY, "-Dwork=early_work")
    compare(mode, build("awkward/typical.c", *linked(library)), work="early_work")


@pytest.mark.parametrize("mode", MODES)
def test_counters_do_no_harm_either(mode):
    options = ["-E", "page-faults@1,task-clock"]
    compare(mode, build("awkward/typical.c"), options=options)
    for source, case in (("calls.c", "no_short_reads"), ("signals.c", "reads_signalfd")):
        os.chdir(Path(case).mkdir() or case)
        compare(mode, build(f"awkward/{source}"), case, options=options)


def with_late_counter():
    """The words to put before prun, so that the samples of -E cycles land inside system calls."""
    need_perf_events()
    if not kernel_mode_counts():
        pytest.skip("the stand-in for a counter has to sample the kernel, which perf_event_paranoid forbids")
    return ["env", f"LD_PRELOAD={build('awkward/late_counter.c', *LIBRARY)}"]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("source,case", cases_of("waits.c"))
def test_samples_inside_system_calls(source, case, mode):
    report = compare(mode, build(f"awkward/{source}"), case, options=["-E", "cycles@100000"], under=with_late_counter())
    assert report.json["events"][0]["total"] > 0


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_openmp(compiler, mode):
    compare(mode, build("known/openmp.c", "-fopenmp", compiler=compiler), "many_variables", work="innermost")


def test_valgrind_sees_only_the_program():
    need("valgrind")
    command = ["valgrind", "--error-exitcode=9", build("awkward/leaks.c")]
    said = profile(*command, options=["-q"]).launch.stderr
    assert "1 allocs, 0 frees, 1,234 bytes allocated" in said and "ERROR SUMMARY: 0 errors" in said


def test_two_thousand_execs():
    compare(MODES[0], build("awkward/processes.c"), "exec_chain", 2000 if ROUNDS == 1 else 200, choices=[EVERY_GROUP], timeout=300)


@pytest.mark.parametrize("mode", MODES)
def test_loader_run_as_the_program(mode):
    compare(mode, next(Path("/").glob("lib*/ld-linux-*64.so.*")), build("awkward/typical.c"))


@pytest.mark.parametrize("mode", MODES)
def test_python(mode):
    compare(mode, sys.executable, AWKWARD / "script.py", work="PyEval_EvalFrame")


def compiled(name, sources, command, env=None):
    need(command[0])
    paths = [AWKWARD / source for source in sources]

    def make(path):
        words = [str(word).replace("{}", str(path)) for word in [*command, *paths]]
        subprocess.run(words, check=True, env={**os.environ, "GOCACHE": str(BUILD / "tests" / "go-cache"), **(env or {})})

    return cached(name, paths, (command, env), make)


@pytest.mark.parametrize("mode", MODES)
def test_java(mode):
    classes = compiled("classes", ["Managed.java"], ["javac", "-d", "{}"])
    compare(mode, "java", "-cp", classes, "Managed", work="[generated code]")


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("sources", [["goroutines.go"], ["goroutines.go", "with_cgo.go"]], ids=["static", "cgo"])
def test_go(sources, mode):
    if len(sources) == 1:
        need_perf_events()
    report = compare(mode, compiled("goroutines", sources, ["go", "build", "-o", "{}"]), work="main.work")
    assert any(stack[-2:] == ["main.main", "main.work"] and stack[0] != "[cut]" for stack, _ in report.stacks())


@pytest.mark.parametrize("mode", MODES)
def test_rust(mode):
    program = compiled("panics", ["panics.rs"], ["rustc", "-O", "-o", "{}"])
    assert compare(mode, program, work="panics::kernels::work").function("panics::kernels::work")["group"] == "USER"


@pytest.mark.parametrize("flag", ["-static", "-static-pie"])
def test_static(flag):
    need_perf_events()
    program = build("awkward/calls.c", flag)
    if run(program).returncode != 0:
        pytest.skip(f"a {flag} build does not run on this machine, even alone")
    report = compare(MODES[0], program, "keys_are_kept")
    assert injection_of(report) == "outside" and "static program" in report.notes
