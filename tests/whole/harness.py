"""Builds test programs, runs them under prun, and reads the reports."""

import ctypes
import fcntl
import hashlib
import json
import os
import shutil
import signal
import struct
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("BUILD", "build")
PROGRAMS = ROOT / "tests" / "programs"
TESTED = ROOT / os.environ.get("TESTED_PREFIX", BUILD)
PRUN = str(TESTED / "bin" / "prun")
REPORT = str(TESTED / "bin" / "prun-report")
COMPILERS = {".c": "gcc", ".cpp": "g++", ".f90": "gfortran"}
LIBRARY = ["-shared", "-fPIC"]
# Before glibc 2.34, the last three are libraries of their own.
PARTS_OF_LIBC = ["-lm", "-ldl", "-lrt", "-lutil"]
GLIBC = tuple(map(int, os.confstr("CS_GNU_LIBC_VERSION").split()[1].split(".")[:2]))
MODES = ["audit", "preload"] if GLIBC >= (2, 35) else ["preload"]
LIBC = ctypes.CDLL(None)
# The type and the number of each, as perf_event_open takes them.
TASK_CLOCK, INSTRUCTIONS = (1, 1), (0, 1)


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def need_library(name):
    if run("gcc", f"-print-file-name={name}").stdout.strip() == name:
        pytest.skip(f"{name} is not installed")
    return name


def cached(name, sources, key, make):
    """Calls make(path) once for each version of the sources, and returns the path."""
    texts = [path.read_bytes() for path in [*sources, *sorted(PROGRAMS.rglob("*.h"))]]
    digest = hashlib.sha1(repr((name, key, texts)).encode()).hexdigest()[:12]
    folder = BUILD / "tests" / digest
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "done").exists():
            make(folder / name)
            (folder / "done").touch()
    return folder / name


def build(source, *flags, compiler=None, name=None, debug="-g"):
    source = PROGRAMS / source
    compiler = compiler or COMPILERS[source.suffix]
    need(compiler)
    command = [compiler, "-O2", debug, "-D_GNU_SOURCE", "-pthread", str(source), *map(str, flags), *PARTS_OF_LIBC]

    def make(path):
        subprocess.run([*command, "-o", path], cwd=path.parent, check=True)

    return cached(name or source.stem, [source], command, make)


def run(*command, env=None, timeout=60, **options):
    """Runs a command in a session of its own, which is killed as a whole if it hangs.
    The result's `stolen_seconds` is the most by which the host can have stretched a wall time."""
    given = options.pop("input", None)
    stolen_before = stolen_seconds()
    with start(*command, env=env, **options) as process:
        try:
            out, err = process.communicate(given, timeout=timeout)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    result = subprocess.CompletedProcess(command, process.returncode, out, err)
    result.stolen_seconds = stolen_seconds() - stolen_before
    return result


def start(*command, env=None, **options):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    defaults = {"start_new_session": True, "errors": "surrogateescape", **pipes}
    words = [word if isinstance(word, bytes) else str(word) for word in command]
    variables = {key: str(value) for key, value in (env or {}).items()}
    return subprocess.Popen(words, env={**os.environ, **variables}, **{**defaults, **options})


def wait_until(condition, seconds=30, pause=0.01):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        if pause:
            time.sleep(pause)


def process_state(pid):
    """R, S, T and so on; Z for one that has ended."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def stolen_seconds():
    """For how long the host of a virtual machine has withheld its cores, since it booted."""
    return int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")


def kernel_opens_event(kind, number, in_kernel_mode=False):
    """The kernel is asked, since a prun that wrongly said no would skip its own tests."""
    perf_event_open = {"x86_64": 298, "aarch64": 241}[os.uname().machine]
    size, disabled, exclude_kernel, exclude_hypervisor = 64, 1, 1 << 5, 1 << 6
    flags = disabled | exclude_hypervisor | (0 if in_kernel_mode else exclude_kernel)
    attributes = struct.pack("=IIQ24xQ16x", kind, size, number, flags)
    descriptor = LIBC.syscall(ctypes.c_long(perf_event_open), attributes, *map(ctypes.c_long, [0, -1, -1, 0]))
    if descriptor >= 0:
        os.close(descriptor)
    return descriptor >= 0


def perf_events_work():
    return kernel_opens_event(*TASK_CLOCK)


def kernel_mode_counts():
    return kernel_opens_event(*TASK_CLOCK, in_kernel_mode=True)


def hardware_counters_work():
    return kernel_opens_event(*INSTRUCTIONS)


def need_perf_events():
    if not perf_events_work():
        pytest.skip("perf_event_open is forbidden here")


def pidfd_getfd_works():
    pidfd_open, pidfd_getfd = 434, 438
    myself = LIBC.syscall(pidfd_open, os.getpid(), 0)
    copy = LIBC.syscall(pidfd_getfd, myself, myself, 0)
    for descriptor in (myself, copy):
        if descriptor >= 0:
            os.close(descriptor)
    return copy >= 0


def need_pidfd_getfd():
    """Without it, the counts of regions come from samples."""
    if not pidfd_getfd_works():
        pytest.skip("pidfd_getfd is forbidden here")


class Report:
    """An experiment, as prun-report shows it."""

    def __init__(self, folder, launch=None):
        self.folder = Path(folder)
        self.launch = launch
        self.json = json.loads(self.text("--format", "json"), parse_constant=pytest.fail)
        self.run = self.json["run"]
        self.quality = self.json["quality"]
        self.functions = self.json["functions"]
        self.notes = "\n".join(self.run["notes"])

    def text(self, *options):
        result = run(REPORT, *options, self.folder, errors="strict")
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    def function(self, name):
        found = [function for function in self.functions if function["name"] == name]
        assert len(found) == 1, f"{name} among {[function['name'] for function in self.functions]}"
        return found[0]

    def seconds(self, name, kind="cpu_total"):
        """Summed over ranks; 0 for a function that is on no stack."""
        return sum(function[kind]["sum"] for function in self.functions if function["name"] == name)

    def waiting_for_core(self):
        return self.seconds("[waiting for a core]", "self")

    def total(self, kind):
        return sum(function[kind]["sum"] for function in self.functions)

    def stacks(self, *options):
        lines = (line.rpartition(" ") for line in self.text("--format", "folded", *options).splitlines())
        return [(stack.split(";"), int(weight) / 1e6) for stack, _, weight in lines]

    def tables(self, *options):
        """For each table, its function rows by name, as (group, cells)."""
        tables, group = [], None
        for line in self.text(*options).splitlines():
            cells = [cell.strip() for cell in line.lstrip("|").split(" | ")]
            if line.startswith("Table "):
                tables.append({})
            elif line.startswith("||") and len(cells) > 1:
                tables[-1][cells[-1]] = (group, cells[:-1])
            elif line.startswith("|") and len(cells) > 1:
                group = cells[-1]
        return tables

    def row(self, name, *options, table=0):
        """The group and the seconds of one row."""
        group, cells = self.tables("-T", *options)[table][name]
        return group, float(cells[1])


def profile(*command, options=(), under=(), status=0, folder="experiment", **run_options):
    """Profiles a command in the test's own folder. `under` is what starts prun."""
    result = run(*under, PRUN, "-o", folder, *options, *command, **run_options)
    assert result.returncode == status, result.stdout + result.stderr
    return Report(folder, result)


def near(expected, tolerance):
    return pytest.approx(expected, abs=tolerance)
