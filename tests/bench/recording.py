"""What recording costs the program, and how right it is."""

import random
import re
import shutil
import zlib
from pathlib import Path
from statistics import median

from annotated import WITH_LIBPRUN, region, regions_program
from experiment_files import CALL_RECORDS, encode_records, read_records
from harness import PRUN, Report, build, run
from measuring import ON_ONE_CORE, PERF, PROFILERS, ROUNDS, cost_of, gaps_of, interleaved, native_loop, output_of, python_loop, seconds_of, show
from real_codes import gromacs_job
from samples import melt_job
from slurm import private_slurm

RATE = 5000
SAMPLE_ROUNDS = 150
NOISE_NS = 2


def show_sample(what, job, most, peers):
    """`job` makes the loop's command from its seconds and its own rate. Everything is on one core."""
    commands = {"empty": job(0.1, RATE), **{name: [*words, "-F", RATE, *job(0.1)] for name, words in {"prun": [PRUN], **peers}.items()}}
    rounds, luck = [], random.Random(1)
    # One run's figure is good to a few per cent, and depends on what ran before it. A peer takes a second to start.
    for turn in range(SAMPLE_ROUNDS):
        names = ["empty", "prun", *(peers if turn % 10 == 0 else [])]
        rounds.append({name: gaps_of(*ON_ONE_CORE, *commands[name]).median for name in luck.sample(names, len(names))})
    for name in "prun", *peers:
        show(f"{what}, by {name}", median(gaps[name] / gaps["empty"] for gaps in rounds if name in gaps), "empty handlers", most if name == "prun" else None)
    return median(gaps["empty"] for gaps in rounds)


def sample_cost():
    for depth, most in ((32, 1.10), (300, 1.25), (1000, None)):
        empty = show_sample(f"A sample at {depth} frames", lambda *rest: native_loop(depth, *rest), most, {"perf": PERF})
    show("An empty handler", 1e6 * empty, "us")


def python_frames():
    show_sample("A sample at 30 Python frames", python_loop, 1.5, {})


def short_run():
    """Before the rate falls, and with the profilers' own processes on the loop's core."""
    commands = {name: [*words, *native_loop(32, 5)] for name, words in {"alone": [], **PROFILERS}.items()}
    commands["an empty handler"] = native_loop(32, 5, 250)
    taken = interleaved({name: lambda words=words: gaps_of(*ON_ONE_CORE, *words).all for name, words in commands.items()}, rounds=5, pick=min)
    for name in [*PROFILERS, "an empty handler"]:
        show(f"Taken from a 5 s run at 250 Hz by {name}", 100 * (taken[name] - taken["alone"]) / 5, "%")


def real_codes():
    for code, job in (("LAMMPS", melt_job(".", 1500)), ("GROMACS", gromacs_job(1500))):
        job[0] = shutil.which(job[0])  # gprofng does not search PATH
        measures = {name: lambda prefix=prefix: seconds_of(*prefix, *job) for name, prefix in {"alone": [], **PROFILERS}.items()}
        seconds = interleaved(measures, rounds=5, pick=min)
        for name in PROFILERS:
            show(f"{code}, {seconds['alone']:.1f} s alone, takes longer under {name} by", 100 * (seconds[name] / seconds["alone"] - 1), "%")


def call_cost():
    program = build("../bench/call_cost.c", "-fopenmp", *WITH_LIBPRUN, compiler="mpicc.mpich")

    def costs(*prefix):
        return {name: float(ns) for name, ns in map(str.split, output_of(*prefix, program).splitlines())}

    prefixes = {"bare": [], "off": [PRUN], "on": [PRUN, "-w", "-g", "heap"]}
    rounds = [{name: costs(*prefix) for name, prefix in prefixes.items()} for _ in range(ROUNDS)]

    def best(name, group):
        return min(values[name][group] for values in rounds)

    clock = best("bare", "clock")
    show("A clock read", clock, "ns")
    for group in ("mpi", "pthread", "io", "heap"):
        show(f"Added to a call at 32 frames by -g {group}", best("on", group) - best("bare", group), "ns", 150)
        show("  with the group off", best("off", group) - best("bare", group), "ns", NOISE_NS)
    # A region is always noted, and -g omp times both it and each thread's part.
    show("Added to a parallel region by -g omp", best("on", "omp") - best("bare", "omp"), "ns")
    show("  with the group off", best("off", "omp") - best("bare", "omp"), "ns")
    for kind, what in (("region", "A numbered region's begin and end"), ("named", "A named region's")):
        show(what, best("off", kind), "ns", 4 * clock + 30)
        show("  without prun", best("bare", kind), "ns", 10)


def start_and_exit():
    commands = {"alone": [], **PROFILERS, "prun -E PAPI_TOT_CYC": [PRUN, "-E", "PAPI_TOT_CYC"]}
    true = shutil.which("true")
    seconds = interleaved({name: lambda words=words: seconds_of(*words, true) for name, words in commands.items()})
    added = {name: 1000 * (value - seconds["alone"]) for name, value in seconds.items() if name != "alone"}
    for name, value in added.items():
        show(f"Added to start and exit by {name}", value, "ms", added["perf"] / 30 if name.startswith("prun") else None)
    program = build("../bench/thread_cost.c")
    prefixes = {"alone": [], "prun": [PRUN], "prun -E page-faults": [PRUN, "-E", "page-faults"]}
    cost = interleaved({name: lambda prefix=prefix: float(output_of(*prefix, program)) for name, prefix in prefixes.items()})
    show("Added to a thread's start", cost["prun"] - cost["alone"], "us", 150)
    show("  with -E, where it waits for its counters", cost["prun -E page-faults"] - cost["alone"], "us")


def bytes_of_calls(trace):
    """What the MPI calls add to a timeline. They follow the code's steps, and not its samples."""
    records = read_records(trace)
    others = [(kind, fields) for kind, fields in records if kind not in CALL_RECORDS]
    return len(zlib.compress(encode_records(records))) - len(zlib.compress(encode_records(others)))


def timeline():
    peaks = {}
    for events in (10**7, 10**8):
        seconds, peaks[events] = cost_of(PRUN, "-t", "-o", f"events{events}", regions_program(), "many", events // 2)
    assert region(Report(f"events{events}"), "brief")["calls"] == events // 2
    show("100 million region events under -t take", seconds, "s")
    show("  memory", peaks[10**8], "MB", 60)
    show("  memory for 10 million", peaks[10**7], "MB")
    show("  timeline", Path(f"events{events}/ranks/0/0.trace").stat().st_size / 1e6, "MB", 100)
    output_of(PRUN, "-t", "-o", "sampled", *melt_job(".", 4000))
    report = Report("sampled")
    size, samples = report.run["timeline"]["bytes"], report.quality["samples"]
    show("Timeline for each sample of LAMMPS, with all but MPI's calls", (size - bytes_of_calls(Path("sampled/ranks/0/0.trace"))) / samples, "bytes", 8)
    show("  with those too", size / samples, "bytes")


def accuracy():
    with private_slurm() as cluster:
        log = run("srun", "--mpi=pmix", "-n", 2, PRUN, "-o", "ranks", *melt_job(".", 4000), env=cluster).stdout
    report = Report("ranks")

    def off_by(timer, functions):
        own = float(re.search(rf"(?m)^{timer} +\|[^|]*\| *([\d.]+)", log)[1])
        return 100 * abs(sum(report.seconds(f"LAMMPS_NS::{name}", "total") for name in functions) / 2 / own - 1)

    steps = ("forward_comm(int)", "reverse_comm()", "exchange()", "borders()")
    unexplained = sum(report.seconds(row, "self") for row in ("[blocked]", "[not sampled]", "[outside the program]", "[kernel]"))
    show("PairLJCut::compute, off LAMMPS's Pair timer by", off_by("Pair", ["PairLJCut::compute(int, int)"]), "%", 5)
    show("CommBrick's calls, off its Comm timer by", off_by("Comm", [f"CommBrick::{step}" for step in steps]), "%")
    show("Cut stacks", 100 * (1 - report.quality["stacks_complete"]), "%", 1)
    show("Wall time on no stack", 100 * unexplained / report.run["wall"]["sum"], "%", 2)
    show("  and waiting for a core", 100 * report.seconds("[waiting for a core]", "self") / report.run["wall"]["sum"], "%")


PARTS = [sample_cost, python_frames, short_run, real_codes, call_cost, start_and_exit, timeline, accuracy]
