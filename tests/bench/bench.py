"""Measures prun beside its peers, interleaved in one run. Exits 1 if a target is missed.

Arguments, if any, name the parts to run.
"""

import os
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness import PRUN, REPORT, Report, build, run
from slurm import private_slurm

ROUNDS = 9
RATE = 5000
NOISE_NS = 2
PERF = ["perf", "record", "-q", "-N", "-o", "perf.data", "--call-graph", "dwarf", "-e", "task-clock:u"]
missed = []


def output_of(*command):
    result = run(*command, timeout=600)
    assert result.returncode == 0, result
    return result.stdout


def seconds_of(*command):
    start = time.perf_counter()
    output_of(*command)
    return time.perf_counter() - start


def medians(measures):
    """Takes each measure once a round, so that a noisy moment hits them all."""
    rounds = [{name: measure() for name, measure in measures.items()} for _ in range(ROUNDS)]
    return {name: statistics.median(values[name] for values in rounds) for name in measures}


def show(what, value, unit, most=None):
    verdict = "" if most is None else f"  (target: at most {most}{', MISSED' if value > most else ''})"
    print(f"{what:58}{value:9.3f} {unit}{verdict}", flush=True)
    if most is not None and value > most:
        missed.append(what)


def sample_cost():
    program = build("../bench/sample_cost.c")

    def median_gap(*command):
        return lambda: int(output_of(*command).split()[1])

    for depth, most in ((10, None), (32, 1.15), (100, None), (300, None), (1000, None)):
        cost = medians(
            {
                "empty": median_gap(program, depth, RATE),
                "prun": median_gap(PRUN, "-F", RATE, program, depth),
                **({"perf": median_gap(*PERF, "-F", RATE, program, depth)} if most else {}),
            }
        )
        show(f"A sample at {depth} frames", cost["prun"] / cost["empty"], "empty handlers", most)
        if most:
            show("  perf's", cost["perf"] / cost["empty"], "empty handlers")
            show("  an empty handler", cost["empty"] / 1000, "us")

    def time_taken(*prefix):
        return lambda: int(output_of("taskset", "-c", min(os.sched_getaffinity(0)), *prefix, program, 32).split()[2])

    taken = medians({"alone": time_taken(), "prun": time_taken(PRUN)})
    show("Taken from a 1 s program at 250 Hz, launcher on its core", (taken["prun"] - taken["alone"]) / 1e7, "%")


def call_cost():
    program = build("../bench/call_cost.c", "-fopenmp", compiler="mpicc.mpich")

    def costs(*prefix):
        return {name: float(ns) for name, ns in map(str.split, output_of(*prefix, program).splitlines())}

    prefixes = {"bare": [], "off": [PRUN], "on": [PRUN, "-w", "-g", "heap"]}
    rounds = [{name: costs(*prefix) for name, prefix in prefixes.items()} for _ in range(ROUNDS)]

    def best(name, group):
        return min(values[name][group] for values in rounds)

    allowance = round(3 * best("bare", "clock") + 30)
    show("A clock read", best("bare", "clock"), "ns")
    for group in ("mpi", "pthread", "io", "heap"):
        show(f"Added to a call by -g {group}", best("on", group) - best("bare", group), "ns", allowance)
        show("  with the group off", best("off", group) - best("bare", group), "ns", NOISE_NS)
    # A region is always noted, and -g omp times both it and each thread's part.
    show("Added to a parallel region by -g omp", best("on", "omp") - best("bare", "omp"), "ns")
    show("  with the group off", best("off", "omp") - best("bare", "omp"), "ns")


def start_and_exit():
    commands = {"alone": [], "prun": [PRUN], "events": [PRUN, "-E", "PAPI_TOT_CYC"], "perf": PERF}
    seconds = medians({name: lambda words=words: seconds_of(*words, "true") for name, words in commands.items()})
    for name, what in (("prun", "Start and exit"), ("events", "  with -E PAPI_TOT_CYC"), ("perf", "  perf's")):
        show(what, 1000 * (seconds[name] - seconds["alone"]), "ms")


def melt_job():
    melt = Path("/usr/share/lammps/examples/melt/in.melt").read_text()
    Path("in.melt").write_text(re.sub(r"(?m)^run.*", "run 4000", melt))
    return ["lmp", "-in", "in.melt"]


def accuracy():
    with private_slurm() as cluster:
        log = run("srun", "--mpi=pmix", "-n", 2, PRUN, "-o", "ranks", *melt_job(), env=cluster).stdout
    report = Report("ranks")

    def off_by(timer, functions):
        own = float(re.search(rf"(?m)^{timer} +\|[^|]*\| *([\d.]+)", log)[1])
        return 100 * abs(sum(report.seconds(f"LAMMPS_NS::{name}", "total") for name in functions) / 2 / own - 1)

    steps = ("forward_comm(int)", "reverse_comm()", "exchange()", "borders()")
    unexplained = sum(report.seconds(row, "self") for row in ("[blocked]", "[not sampled]", "[outside the program]"))
    show("PairLJCut::compute, off LAMMPS's Pair timer by", off_by("Pair", ["PairLJCut::compute(int, int)"]), "%", 5)
    show("CommBrick's calls, off its Comm timer by", off_by("Comm", [f"CommBrick::{step}" for step in steps]), "%")
    show("Cut stacks", 100 * (1 - report.quality["stacks_complete"]), "%", 1)
    show("Wall time on no stack", 100 * unexplained / report.run["wall"]["sum"], "%", 2)
    show("  and waiting for a core", 100 * report.seconds("[waiting for a core]", "self") / report.run["wall"]["sum"], "%")


def size_and_report():
    job = melt_job()
    output_of(PRUN, "-o", "lammps", *job)
    output_of(*PERF, "-F", 250, *job)
    ours = seconds_of(REPORT, "lammps")
    perfs = seconds_of("perf", "report", "--stdio", "--no-inline", "-i", "perf.data")
    show("LAMMPS experiment, names included", sum(p.stat().st_size for p in Path("lammps").rglob("*") if p.is_file()) / 1e6, "MB", 1)
    show("  perf's", Path("perf.data").stat().st_size / 1e6, "MB")
    show("Its first report", ours, "s")
    show("  perf's", perfs, "s")


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    os.environ.update(OMPI_MCA_btl="self,vader")
    for part in (sample_cost, call_cost, start_and_exit, accuracy, size_and_report):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
sys.exit(1 if missed else 0)
