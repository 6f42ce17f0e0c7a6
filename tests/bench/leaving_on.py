"""What it costs a site to leave prun on: long runs, frequent switches, and the shared file system."""

import math
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from harness import BUILD, PRUN, Report, build, run, start
from measuring import ON_ONE_CORE, PERF, NoFigures, gaps_in, gaps_of, interleaved, megabytes, native_loop, output_of, python_loop, show

ON_ANOTHER_CORE = ["taskset", "-c", min(os.sched_getaffinity(0))]
PLAIN_PERF = ["perf", "record", "-q", "-N", "-o", "plain.data"]
# For each: its words at a rate, its default rate, and whether it needs a Python.
TOOLS = {
    "prun": (lambda rate: [PRUN, "-F", rate], None, False),
    "perf without stacks": (lambda rate: [*PLAIN_PERF, "-F", rate], 4000, False),
    "perf": (lambda rate: [*PERF, "-F", rate], None, False),
    "gperftools": (lambda rate: ["env", "LD_PRELOAD=libprofiler.so.0", "CPUPROFILE=gperftools.prof", f"CPUPROFILE_FREQUENCY={rate}"], 100, False),
    "py-spy": (lambda rate: [BUILD / "py-spy/bin/py-spy", "record", "--rate", rate, "-f", "raw", "-o", "py-spy.txt", "--"], 100, True),
}
FULL_RATE = 250
# The host takes time in bursts, which spoil only a few of many short rounds.
SHORT_ROUNDS, ROUND_SECONDS = 25, 0.5


def loop(seconds, in_python=False):
    return python_loop(seconds) if in_python else native_loop(32, seconds)


def tolerating_peers(name, measure):
    """A peer that loses a run is not what is judged here."""
    try:
        return measure()
    except NoFigures as failure:
        if name == "prun":
            raise
        print(f"A run of {name} is repeated, since it ended like this: {failure}", flush=True)
        return measure()


def interruption_seconds(name):
    """What one sample takes from the loop, with the profiler's own processes on another core."""
    words, _, in_python = TOOLS[name]
    # py-spy stops the program for longer than a short gap.
    job, gaps = loop(ROUND_SECONDS, in_python), "all" if in_python else "short"

    def taken(*prefix):
        return getattr(tolerating_peers(name, lambda: gaps_of(*prefix, *job)), gaps)

    # py-spy must start Python itself.
    placed = words(FULL_RATE) if in_python else [*ON_ANOTHER_CORE, *words(FULL_RATE), *ON_ONE_CORE]
    return median(taken(*placed) - taken(*ON_ONE_CORE) for _ in range(SHORT_ROUNDS)) / (ROUND_SECONDS * FULL_RATE)


def least_interruption_seconds():
    """That of an empty handler with warm caches. A figure below it is the host's noise."""
    return gaps_of(*ON_ONE_CORE, *native_loop(32, 1, 5000)).median


def cpu_seconds_and_output(*command):
    """The CPU time is that of all its processes."""
    with start(*command) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime, output


def own_seconds(words, seconds, in_python=False):
    every, output = cpu_seconds_and_output(*words, *loop(seconds, in_python))
    return every - gaps_in(output).cpu


def long_runs():
    interruptions = {name: interruption_seconds(name) for name in TOOLS}
    for name, seconds in interruptions.items():
        show(f"An interruption at 250 Hz by {name}", 1e6 * seconds, "us", least=round(1e6 * least_interruption_seconds(), 1) if name == "prun" else None)

    def show_prun(folder, seconds, own, most):
        quality = Report(folder).quality
        show(f"Taken from {seconds} s by prun, at a mean of {quality['frequency']:.0f} Hz", 100 * (quality["samples"] * interruptions["prun"] + own) / seconds, "%", most)
        show("  of that, its own processes", 100 * own / seconds, "%")
        show("  a 10% row is good to", 200 * math.sqrt(0.1 * 0.9 / quality["effective_samples"]), "points", 1)
        return round(quality["frequency"])

    def show_peers(rate):
        for name, (words, default, in_python) in TOOLS.items():
            if default if rate is None else name in ("perf", "gperftools", "py-spy"):
                own = tolerating_peers(name, lambda: own_seconds([*ON_ANOTHER_CORE, *words(rate or default)], 60, in_python))
                show(f"  from 60 s by {name} at {rate or default} Hz", 100 * ((rate or default) * interruptions[name] + own / 60), "%")

    with ThreadPoolExecutor() as background:
        ten_minutes = background.submit(own_seconds, [*ON_ONE_CORE, PRUN, "-o", "ten"], 600)
        rate = show_prun("one", 60, own_seconds([*ON_ANOTHER_CORE, PRUN, "-o", "one"], 60), 0.7)
        show_peers(rate)
        show_peers(None)
        known = run(*ON_ANOTHER_CORE, PRUN, "-o", "known", build("known/long_run.c"), 150, "kernel", timeout=1800).stdout
        for name, seconds in map(str.split, known.splitlines()):
            # In turns of 3 ms it is left to chance, and misses two standard deviations one time in twenty.
            show(f"Of a 150 s run, the share of {name} is off by", 100 * abs(Report("known").seconds(name) - float(seconds)) / 150, "points", 0.3 if name == "last_tenth" else None)
        show_peers(show_prun("ten", 600, ten_minutes.result(), 0.2))


def switches():
    program = build("../bench/switch_cost.c")
    prefixes = {"alone": [], "prun": [PRUN], "perf": [*PERF, "-F", FULL_RATE]}
    for case in "pipe", "futex", "yield":
        count = int(4 * 100000 / cpu_seconds_and_output(*ON_ONE_CORE, program, case, 100000)[0])
        measures = {name: lambda prefix=prefix: cpu_seconds_and_output(*ON_ONE_CORE, *prefix, program, case, count)[0] for name, prefix in prefixes.items()}
        seconds = interleaved(measures, rounds=3, pick=min)
        show(f"CPU time of two that take turns by {case}, with prun's own", seconds["prun"] / seconds["alone"], "times", 1.1)
        show("  under perf", seconds["perf"] / seconds["alone"], "times")


def barriers():
    program = build("../bench/barriers.c", "-fopenmp", compiler="mpicc.mpich")
    # Each rank's perf needs a folder of its own.
    apart = ["sh", "-c", 'mkdir $$ && cd $$ && exec "$@"', "sh"]
    prefixes = {"alone": [], "prun": [PRUN], "perf": [*apart, *PERF, "-F", FULL_RATE]}
    launchers = {"spinning threads": [], "sleeping threads": ["env", "OMP_WAIT_POLICY=passive"], "ranks": ["mpirun.mpich", "-n", 2]}
    for what, launcher in launchers.items():
        measures = {name: lambda prefix=prefix: float(output_of(*launcher, *prefix, program, 40000)) for name, prefix in prefixes.items()}
        seconds = interleaved(measures, rounds=5, pick=min)
        show(f"Wall time of two {what} with a barrier every 30 us", seconds["prun"] / seconds["alone"], "times", 1.1)
        show("  under perf", seconds["perf"] / seconds["alone"], "times")


def numpy_job():
    job = "import numpy, scipy.linalg, scipy.fft\na = numpy.random.rand(900, 900)\nfor _ in range(8): a @ a, scipy.linalg.svd(a[:400, :400]), scipy.fft.fft2(a), numpy.sort(a), numpy.exp(a)"
    output_of(PRUN, "-o", "numpy", BUILD / "numpy/bin/python", "-c", job)
    show("The experiment of a NumPy job with MKL, from a conda prefix", megabytes("numpy"), "MB", 5)
    whole = Report(shutil.copytree("numpy", "twin")).functions
    (BUILD / "numpy").rename(BUILD / "numpy.away")
    try:
        kept = Report("numpy").functions
    finally:
        (BUILD / "numpy.away").rename(BUILD / "numpy")
    show("  names that are lost without the prefix", len({item["name"] for item in whole} - {item["name"] for item in kept}), "", 0)


def file_operations():
    def count(folder, *launches):
        path = Path(folder).resolve()
        job = " & ".join(f"mpirun.mpich -n {ranks} {PRUN} -o {path}/{number} {build('known/long_run.c')} 0.2" for number, ranks in enumerate(launches))
        output_of("strace", "-f", "--seccomp-bpf", "-o", "calls", "-e", "trace=%file", "sh", "-c", job + "; wait")
        lines = [line for line in Path("calls").read_text().splitlines() if f'"{path}' in line and "execve" not in line]
        # The folder's own files would count eight times in eight launches, and only once in one.
        lines = lines if len(launches) == 1 else [line for line in lines if "/ranks/" in line or re.search(r"access|id., O_RDONLY", line)]
        return sum(item.is_file() for item in path.rglob("*" if len(launches) == 1 else "*.rank")), len(lines)

    # Jobs of eight ranks are too small to gather.
    apart, together = count("apart", *[8] * 8), count("together", 64)
    for what, alone, gathered in zip(("Files", "File operations"), apart, together):
        show(f"{what} of 64 ranks on a host, for {alone} if each writes its own", gathered, "", alone / 8)


PARTS = [long_runs, switches, barriers, numpy_job, file_operations]
