"""prun as a command: what it passes on, what it refuses, and where it writes."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, PRUN, REPORT, ROOT, Report, build, near, need_perf_events, profile, run, start

pytestmark = pytest.mark.side_by_side


@pytest.mark.parametrize(
    "arguments,status,words",
    [
        (["--frequncy=5", "true"], 125, "did you mean --frequency?"),
        (["-Z", "true"], 125, "unknown option '-Z'"),
        (["--quiet=1", "true"], 125, "takes no value"),
        (["-E"], 125, "needs a value"),
        (["-E", "PAPI_TOT_CYK", "true"], 125, "did you mean PAPI_TOT_CYC?"),
        (["-E", "page-falts", "true"], 125, "did you mean page-faults?"),
        (["-E", "cycles@soon", "true"], 125, "no period"),
        (["-E", ",".join(f"r{n}" for n in range(17)), "true"], 125, "at most 16"),
        (["-F", "0", "true"], 125, "from 1 to 10000"),
        (["--ranks", "3-1", "true"], 125, "no list of ranks"),
        (["--ranks", "1", "true"], 125, "names none"),
        (["--meta", "novalue", "true"], 125, "KEY=VALUE"),
        (["--inject", "ptrace", "true"], 125, "audit or preload"),
        (["-g", "mpi,fpga", "true"], 125, "unknown group 'fpga'; the groups are mpi, omp, pthread, io, heap and gpu"),
        (["--mpi-sync", "--ranks", "0", "true"], 125, "cannot be limited"),
        ([], 125, "no program"),
        (["no-such-program"], 127, "not found in PATH"),
        (["./no-such-program"], 127, "no such file"),
        (["/etc/passwd"], 126, "Permission denied"),
        (["/tmp"], 126, "directory"),
        (["--patience", "0", "true"], 125, "seconds from 1"),
        (["flux", "run", "-n2", "true"], 125, "prun goes inside flux"),
        (["-F", "99", "srun", "-n", "2", "true", "a b"], 125, f"run: srun -n 2 {PRUN} -F 99 true 'a b'"),
        (["/opt/mpi/bin/mpirun.mpich", "-np", "4", "./missing"], 125, "prun goes inside mpirun.mpich"),
    ],
)
def test_mistakes_get_one_clear_line(arguments, status, words):
    result = run(PRUN, *arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (status, "", 1)
    assert words in result.stderr
    assert os.listdir() == []


def test_arguments_streams_and_descriptors_pass_through():
    script = 'printf "[%s]" "$@"; cat; echo error >&2; echo extra >&9; exit 42'
    result = run("sh", "-c", '"$@" 9>file', "-", PRUN, "-q", "--", "sh", "-c", script, "-", "-F", "", "a b", input="in")
    assert (result.stdout, result.stderr, result.returncode) == ("[-F][][a b]in", "error\n", 42)
    assert Path("file").read_text() == "extra\n"


def test_closed_streams_stay_closed():
    check = "for fd in 0 1 2; do test ! -e /proc/$$/fd/$fd || exit 1; done"
    assert run("sh", "-c", '"$@" <&- >&- 2>&-', "-", PRUN, "-o", "e", "sh", "-c", check).returncode == 0
    assert Report("e").run["complete"]


def test_a_reader_sees_the_end_when_the_program_closes_its_output():
    with start(PRUN, "sh", "-c", "exec >&-; read line") as process:
        assert process.stdout.read() == ""
        assert process.poll() is None


def test_ignored_and_blocked_signals_are_inherited():
    setup = ["env", "--ignore-signal=CHLD,HUP", "--block-signal=USR1"]
    show = ["env", "--list-signal-handling", "true"]
    assert run(*setup, PRUN, "-q", *show).stderr == run(*setup, *show).stderr != ""


def test_script_without_an_interpreter_line():
    Path("plain-text").write_text("exit 9\n")
    Path("plain-text").chmod(0o755)
    assert run(PRUN, "./plain-text").returncode == 9
    assert "did you mean ./plain-text?" in run(PRUN, "plain-text").stderr


def test_only_the_documented_variables_are_added():
    users = {"LD_PRELOAD": "libm.so.6", "GLIBC_TUNABLES": "glibc.malloc.check=0"}
    alone = set(run("env", "-0", env=users).stdout.split("\0"))
    for mode, expected in (("audit", {"LD_AUDIT"}), ("preload", {"LD_PRELOAD", "ASAN_OPTIONS"})):
        added = set(run(PRUN, "--inject", mode, "env", "-0", env=users).stdout.split("\0")) - alone
        values = dict(entry.split("=", 1) for entry in added)
        assert values.keys() == {"PRUN_SESSION", "GLIBC_TUNABLES", *expected}
        assert all(values[name].startswith(users[name] + ":") for name in values.keys() & users.keys())


def test_default_folder_and_facts():
    with start(PRUN, "--meta", "case = big", "--meta", "n=1", "sh", "-c", "cd /; exit 3") as process:
        message = process.stderr.read()
    folder = f"sh+{process.pid}"
    assert os.listdir() == [folder] and message == f"prun: profile written; read it with: prun-report {folder}\n"
    facts = Report(folder).run
    assert facts["command"] == ["sh", "-c", "cd /; exit 3"]
    assert facts["meta"] == {"case": "big", "n": "1"}
    assert (facts["ranks"], facts["ranks_expected"], facts["complete"]) == (1, 1, True)
    assert facts["hosts"] == [os.uname().nodename] and facts["endings"][0]["exit_code"] == 3
    assert facts["peak_memory_bytes"]["max"] > 500000


def test_affinity_is_the_programs_own():
    core = max(os.sched_getaffinity(0))
    report = profile("taskset", "-c", core, build("known/split.c"), 0.1)
    assert report.run["affinity"] == [{"ranks": "0", "text": str(core)}]


def test_variables_stand_in_for_options():
    variables = {"PRUN_OUTPUT": "here", "PRUN_FREQUENCY": " 77\r", "PRUN_QUIET": "Yes", "PRUN_INJECT": "PRELOAD"}
    assert run(PRUN, "true", env=variables).stderr == ""
    assert Report("here").quality["frequency"] == near(77, 0.01)
    assert Report("here").run["injection"][0]["text"] == "preload"
    assert profile("true", options=["-F", "88"], env=variables).quality["frequency"] == near(88, 0.01)
    assert "PRUN_FREQUENCY: 'fast'" in run(PRUN, "true", env={"PRUN_FREQUENCY": "fast"}).stderr


def test_a_folder_in_use_is_never_mixed_into():
    first = profile("echo", "first", folder="a/b/")
    message = run(PRUN, "-o", "a/b/", "echo", "second").stderr
    (second,) = Path("a").glob("b+*")
    assert f"a/b is in use, so this run goes to {second}" in message
    assert Report("a/b").json == first.json and Report(second).run["command"] == ["echo", "second"]


def test_short_report_at_the_end():
    result = run(PRUN, "-r", build("known/split.c"), 0.3)
    assert result.stdout == ""
    assert "Profile by Function Group and Function" in result.stderr and "| half\n" in result.stderr


def test_strict_refuses_what_would_be_a_warning():
    forbid = [build("known/forbid.c"), "perf_event_open"]
    result = run(*forbid, PRUN, "--strict", "echo", "ran")
    assert (result.returncode, result.stdout) == (125, "") and "--strict" in result.stderr
    assert run(PRUN, "--strict", "-o", "/proc/nowhere", "echo", "ran").returncode == 125


def test_a_launcher_inside_a_script_is_pointed_out():
    shutil.copy("/bin/true", "srun")
    assert "put prun inside: srun" in profile("sh", "-c", "./srun; true").launch.stderr


def test_prun_under_prun():
    outer = profile(PRUN, "-o", "inner", build("known/split.c"), 0.4)
    assert Report("inner").seconds("half") == near(0.2, 0.03) and outer.seconds("half") == 0


def test_installed_tree_can_be_moved():
    subprocess.run(["make", "-s", "-C", ROOT, "install", f"DESTDIR={Path.cwd()}/stage", "PREFIX=/opt/p"], check=True)
    shutil.move("stage/opt/p", "moved")
    result = run("moved/bin/prun-record", "-r", build("known/split.c"), 0.3)
    assert "| half\n" in result.stderr and "outside the program" not in result.stderr.split("Table")[0]
    assert "libprun-sampler" in run("moved/bin/prun", "cat", "/proc/self/maps").stdout


def test_a_copied_prun_names_the_setting_that_it_needs():
    need_perf_events()
    if (BUILD / "lib/prun/conda").exists():
        pytest.skip("a prun with conda-forge's libraries cannot leave its tree")
    shutil.copy(PRUN, "prun")
    result = run("./prun", "-o", "e", build("known/split.c"), 0.4)
    assert "PRUN_LIBRARY_DIR" in result.stderr and Report("e").seconds("half") == near(0.2, 0.04)
    assert run("./prun", "-q", "--strict", "true", env={"PRUN_LIBRARY_DIR": BUILD / "lib/prun"}).returncode == 0


def test_set_user_id_program_runs_unprofiled():
    if os.getuid() != 0:
        pytest.skip("only root can give a file away")
    shutil.copy("/bin/echo", "echo")
    os.chown("echo", 65534, 65534)
    os.chmod("echo", 0o4755)
    result = run(PRUN, "./echo", "ran")
    assert (result.returncode, result.stdout, os.listdir()) == (0, "ran\n", ["echo"])
    assert result.stderr.count("\n") == 1 and "set-user-ID" in result.stderr


def test_without_shared_memory_the_job_is_sampled_from_outside():
    need_perf_events()
    report = profile(build("known/split.c"), 0.4, under=[build("known/forbid.c"), "shmget"])
    assert report.launch.stderr.count("warning") == 1 and "no System V shared memory" in report.notes
    assert report.seconds("half") == near(0.2, 0.04)


def test_plain_make_names_a_missing_package():
    Path("papi.h").write_text("#error\n")
    result = run("make", "-C", ROOT, f"BUILD={Path.cwd()}/build", f"CPPFLAGS=-I{Path.cwd()}")
    assert result.returncode != 0 and "(Debian's names): libpapi-dev\n" in result.stderr


@pytest.mark.parametrize("program,page", [(PRUN, "prun.md"), (REPORT, "prun-report.md")])
def test_every_option_is_in_the_manual(program, page):
    manual = (ROOT / "docs" / page).read_text()
    words = [word.strip("[],") for word in run(program, "--help").stdout.split()]
    options = [word for word in words if word.startswith(("--", "PRUN_")) and len(word) > 2]
    assert len(options) > 8 and [word for word in options if word not in manual] == []
    assert run(program, "--version").stdout.startswith(Path(program).name + " 0.")
