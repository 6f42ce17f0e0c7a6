"""prun's own failure costs the profile and a warning, never the job."""

import os
import resource
import shutil
import signal
from pathlib import Path

import pytest

from harness import BUILD, LIBRARY, PRUN, Report, build, near, need, process_state, profile, run, start, wait_until

pytestmark = pytest.mark.side_by_side

JOB = ["sh", "-c", "echo started; read line; echo finished; exit 7"]


def recorder_of(process):
    need("pgrep")
    assert process.stdout.readline() == "started\n"
    return int(run("pgrep", "-P", process.pid, "-x", "profile-writer").stdout)


def finish(process):
    """Reads both streams to their end, as a launcher does. Returns the lines of stderr."""
    out, err = process.communicate("go on\n", timeout=30)
    assert (out, process.returncode) == ("finished\n", 7)
    return err.splitlines()


@pytest.mark.parametrize("options", [[], ["-t", "-w", "-E", "page-faults"]], ids=["plain", "everything"])
def test_a_dead_recorder(options):
    with start(PRUN, "-o", "e", *options, "sh", "-c", f"echo started; read line; {build('known/split.c')} 0.1; echo finished; exit 7") as process:
        os.kill(recorder_of(process), signal.SIGKILL)
        (warning,) = finish(process)
    assert "recorder failed (killed by SIGKILL)" in warning and not Report("e").run["complete"]


def test_a_kill_of_the_whole_step_is_no_failure_of_the_recorder():
    with start(PRUN, "-o", "e", *JOB) as process:
        recorder = recorder_of(process)
        program = int(run("pgrep", "-P", process.pid, "-x", "sh").stdout)
        os.kill(process.pid, signal.SIGSTOP)
        for pid in (recorder, program):
            os.kill(pid, signal.SIGKILL)
        wait_until(lambda: process_state(program) == process_state(recorder) == "Z")
        os.kill(process.pid, signal.SIGCONT)
        assert "recorder failed" not in process.stderr.read() and process.wait() == -signal.SIGKILL


def test_a_stopped_recorder_still_saves():
    with start(PRUN, "-q", "-o", "e", *JOB) as process:
        os.kill(recorder_of(process), signal.SIGSTOP)
        assert finish(process) == []
    assert Report("e").run["endings"][0]["exit_code"] == 7


@pytest.mark.unsanitized
def test_a_recorder_out_of_memory():
    command = [PRUN, "-F", 2000, "-o", "e", "sh", "-c", f"echo started; read line; {build('known/endings.c')} many_stacks; echo finished; exit 7"]
    with start(*command) as process:
        recorder = recorder_of(process)
        pages = int(Path(f"/proc/{recorder}/statm").read_text().split()[0])
        resource.prlimit(recorder, resource.RLIMIT_AS, (pages * os.sysconf("SC_PAGESIZE"),) * 2)
        (warning,) = finish(process)
    assert "recorder failed (out of memory)" in warning


@pytest.fixture
def stalled_disk():
    """The variables for a run whose disk is stalled while the FIFO "stall" exists."""
    yield {"LD_PRELOAD": build("known/stalled_disk.c", *LIBRARY, "-ldl")}
    if Path("stall").exists():
        end_stall()


def end_stall():
    writer = os.open("stall", os.O_RDWR)
    os.unlink("stall")
    os.close(writer)


@pytest.mark.parametrize("from_the_start", [False, True])
def test_a_stalled_disk(stalled_disk, from_the_start):
    if from_the_start:
        os.mkfifo("stall")
    with start(PRUN, "-o", "e", "--patience", 1, *JOB, env=stalled_disk) as process:
        recorder_of(process)
        if not from_the_start:
            wait_until(Path("e/ranks/0/0.rank").exists)
            os.mkfifo("stall")
        (warning,) = finish(process)
    assert "the disk does not answer" in warning
    end_stall()
    wait_until(lambda: Path("e/ranks/0/0.rank").exists() and Report("e").run["complete"])


def test_a_stalled_timeline_delays_no_sample(stalled_disk):
    script = f"mkfifo stall; {build('known/split.c')} 0.6; echo started; read line; echo finished; exit 7"
    with start(PRUN, "-q", "-o", "e", "-t", "-F", 5000, "--trace-limit", "64KB", "-E", "task-clock", "sh", "-c", script, env=stalled_disk) as process:
        recorder_of(process)
        end_stall()
        finish(process)
    report = Report("e")
    assert report.seconds("half") == near(0.3, 0.03) and report.json["events"][0]["total"] > 0.55e9


@pytest.mark.unsanitized
def test_a_node_without_the_recorders_libraries():
    if (BUILD / "lib/prun/conda").exists():
        pytest.skip("this prun brings its own libraries")
    Path("libjansson.so.4").write_text("")
    variables = {"LD_LIBRARY_PATH": Path.cwd()}
    result = run(PRUN, *JOB, env=variables, input="\n")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (7, "started\nfinished\n", 1)
    assert "runs unprofiled" in result.stderr and "libjansson" in result.stderr
    assert run(PRUN, "--strict", "true", env=variables).returncode == 125


@pytest.mark.unsanitized
def test_a_small_stack_is_enough_for_prun():
    limit = lambda: resource.setrlimit(resource.RLIMIT_STACK, (65536, 65536))  # noqa: E731
    assert profile(build("known/split.c"), 0.2, preexec_fn=limit).seconds("half") == near(0.1, 0.03)


def test_a_copied_prun_finds_its_installation_through_path():
    shutil.copy(PRUN, "prun")
    result = run("./prun", "--strict", "-o", "e", "true", env={"PATH": f"{Path(PRUN).parent}:{os.environ['PATH']}"})
    assert result.returncode == 0 and Report("e").run["injection"][0]["text"] != "outside"


@pytest.mark.parametrize("name,separator", [("flux.x", []), ("flux", []), ("srun.exe", []), ("lrun", ["--"])])
def test_a_program_with_a_name_like_a_launchers(name, separator):
    shutil.copy(build("known/split.c"), name)
    report = profile(*separator, f"./{name}", 0.2)
    assert report.seconds("half") > 0.05 and "put prun inside" not in report.notes
