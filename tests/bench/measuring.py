"""What the parts of the bench share."""

import os
import re
import statistics
import sys
import time
from collections import namedtuple
from pathlib import Path

from harness import LIBRARY, PROGRAMS, PRUN, build, run, start

ROUNDS = 9
PERF = ["perf", "record", "-q", "-N", "-o", "perf.data", "--call-graph", "dwarf", "-e", "task-clock:u"]
# Each at 250 Hz, with stacks.
PROFILERS = {
    "prun": [PRUN],
    "perf": [*PERF, "-F", 250],
    "gperftools": ["env", "LD_PRELOAD=libprofiler.so.0", "CPUPROFILE=gperftools.prof", "CPUPROFILE_FREQUENCY=250"],
    "gprofng": ["gprofng", "collect", "app", "-O", "gprofng.er", "-a", "off", "-p", "4"],
}
ON_ONE_CORE = ["taskset", "-c", max(os.sched_getaffinity(0))]
# What either loop prints, in seconds.
Gaps = namedtuple("Gaps", "cpu median all short")
missed = []


class NoFigures(Exception):
    """The loop did not run to its end."""


def output_of(*command, **options):
    result = run(*command, timeout=1800, **options)
    assert result.returncode == 0, result
    return result.stdout


def seconds_of(*command):
    began = time.perf_counter()
    output_of(*command)
    return time.perf_counter() - began


def cost_of(*command):
    """Its seconds, and the peak megabytes of its largest process."""
    *_, figures = run("/usr/bin/time", "-f", "%x %e %M", *command, timeout=1800).stderr.splitlines()
    status, seconds, kilobytes = map(float, figures.split())
    assert status == 0, command
    return seconds, kilobytes / 1000


def native_loop(depth, seconds, *own_rate):
    return [build("../bench/sample_cost.c"), depth, seconds, *own_rate]


def python_loop(seconds, *own_rate):
    return [sys.executable, PROGRAMS / "../bench/python_frames.py", build("../bench/sample_cost.c", *LIBRARY), seconds, *own_rate]


def gaps_in(output):
    line = re.search(r"(?m)^[\d.]+( [\d.]+){3}$", output)
    if not line:
        raise NoFigures(output)
    return Gaps(*map(float, line[0].split()))


def gaps_of(*command):
    """py-spy's status is sometimes 1 after a whole run."""
    result = run(*command)
    return gaps_in(f"{command}\n{result.stdout}\n{result.stderr}")


def megabytes(folder):
    return sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file()) / 1e6


def interleaved(measures, rounds=ROUNDS, pick=statistics.median):
    """Takes each measure once a round, so that a noisy moment hits them all."""
    results = [{name: measure() for name, measure in measures.items()} for _ in range(rounds)]
    return {name: pick([values[name] for values in results]) for name in measures}


def side_by_side(*commands):
    for process in [start(*command) for command in commands]:
        process.communicate()
        assert process.returncode == 0


def show(what, value, unit, most=None, least=None):
    misses = (most is not None and value > most) or (least is not None and value < least)
    target = f"at most {most:.4g}" if most is not None else f"at least {least}" if least is not None else ""
    print(f"{what:62}{value:10.3f} {unit}{target and f'  (target: {target}' + ', MISSED' * misses + ')'}", flush=True)
    if misses:
        missed.append(what)
