"""What an experiment costs to keep and to read."""

import json
import os
import random
import re
import shutil
from itertools import permutations, product
from pathlib import Path
from statistics import mean, median, stdev

from browsers import Page, chromium, firefox
from harness import PRUN, REPORT, Report, build, profile, run
from measuring import PROFILERS, cost_of, interleaved, megabytes, output_of, seconds_of, show, side_by_side
from samples import faults_program, melt_job, with_ranks

CLICKED = ["select[name=measure]", "select[name=stretch]", "select[name=flame]", "#amounts tbody tr", "#amounts th button", ".tabs button"]
TIMED_CLICK = """const [selector, step, done] = arguments, all = document.querySelectorAll(selector), item = all[step % all.length];
item.scrollIntoView();
requestAnimationFrame(() => setTimeout(() => {
  const began = performance.now();
  if (item.options) item.selectedIndex = step % item.options.length;
  item.options ? item.onchange() : item.click();
  requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)));
}));"""


def first_report(folder):
    shutil.rmtree(Path(folder, "names"), ignore_errors=True)
    return seconds_of(REPORT, folder)


def one_minute():
    job = melt_job(".", int(60 * 2000 / seconds_of(*melt_job(".", 2000))))
    side_by_side([PRUN, "-o", "minute", *job], [*PROFILERS["perf"], *job])
    seconds = interleaved(
        {
            "first": lambda: first_report("minute"),
            "later": lambda: seconds_of(REPORT, "minute"),
            "perf": lambda: seconds_of("perf", "report", "--stdio", "--no-inline", "-i", "perf.data"),
        }
    )
    show(f"The first report on {Report('minute').run['wall_seconds']:.0f} s of LAMMPS", 1000 * seconds["first"], "ms")
    show("  faster than perf's by", seconds["perf"] / seconds["first"], "times", least=5)
    show("  a later one", 1000 * seconds["later"], "ms")
    show("Its experiment, names included", megabytes("minute"), "MB")
    show("  smaller than perf's by", Path("perf.data").stat().st_size / 1e6 / megabytes("minute"), "times", least=100)
    # Size follows the number of samples, of which ten minutes have 12,500.
    profile(*job, options=["-F", 12500 // 60], folder="dense", timeout=600)
    show("  with the samples of ten minutes", megabytes("dense") / megabytes("minute"), "times that", 2)


def dwarf_megabytes(path):
    return sum(map(int, re.findall(r"(?m)^\.debug_\w+ +(\d+)", output_of("size", "-A", path)))) / 1e6


def large_program():
    unit = build("../bench/heavy_unit.cpp", "-c", "-fPIE", "-fno-gnu-unique")
    names = [f"unit{number}" for number in range(int(250 / dwarf_megabytes(unit)) + 25)]
    for name in names:
        output_of("objcopy", "-R", ".group", "--redefine-sym", f"heavy_unit={name}", "-G", name, unit, f"{name}.o")
    Path("large.c").write_text("".join(f"long {name}(void);" for name in names) + f"int main(void) {{ {'();'.join(names)}(); }}")
    output_of("gcc", "large.c", *(f"{name}.o" for name in names), "-lstdc++", "-o", "large")
    output_of(PRUN, "-F", 5000, "-o", "large.prun", "./large")
    show("A C++ program's DWARF", dwarf_megabytes("large"), "MB", least=200)
    show(f"  named, with samples in each of its {len(names)} units, in", first_report("large.prun"), "s", 5)


def many_ranks():
    real = profile(*melt_job(".", 4000), under=["mpirun.openmpi", "-n", 2], folder="two")
    folders = {ranks: with_ranks(real, f"ranks{ranks}", ranks) for ranks in (10000, 100000)}
    os.sync()  # writing them back would take a core from the report
    costs = {ranks: cost_of(REPORT, folder) for ranks, folder in folders.items()}
    show("The first report on 100,000 ranks of LAMMPS", costs[100000][0], "s", 60)
    show("  on 10,000", costs[10000][0], "s")
    show("  its memory", costs[100000][1], "MB", 1000)
    show("  on 10,000", costs[10000][1], "MB")
    show("  a later one", seconds_of(REPORT, "ranks100000"), "s")


def page():
    real = profile(*melt_job(".", 4000), options=["-w", "-E", "page-faults"], under=["mpirun.openmpi", "-n", 2], folder="two")
    folder = with_ranks(real, "ranks", 10000)
    seconds, memory = cost_of(REPORT, "--format", "html", "-o", "page.html", folder)
    show("The page of 10,000 ranks of LAMMPS under -w", Path("page.html").stat().st_size / 1e6, "MB", 5)
    show("  making it", seconds, "s")
    show("  its memory", memory, "MB")
    for start_browser in (chromium, firefox):
        with start_browser() as browser:
            shown = Page(browser)
            times = [median(browser.execute_async_script(TIMED_CLICK, selector, step) for step in range(1, 8)) for selector in CLICKED]
            assert shown.script("return errors") == []
        show(f"  its slowest kind of click, until it is painted, in {start_browser.__name__}", max(times), "ms", 100)


def real_ranks():
    report = profile(faults_program(), "timed", 0.05, 0.02, under=["mpirun.mpich", "-n", 256], folder="crowd", timeout=600)
    show("Ranks that ran at once and left a whole profile", report.run["ranks"] * report.run["complete"], "", least=256)
    show("  their sampled time, off the known answer by", 100 * abs(report.seconds("common") / 256 / 0.05 - 1), "%", 10)


def regressions():
    program = build("../bench/fixed_work.c")
    steps = int(10 * 1000 / seconds_of(program, 1000, 100))
    runs = {percent: [f"{percent}-{number}" for number in range(10)] for percent in (100, 130)}
    for pair in zip(*runs.values()):
        for percent, folder in zip(runs, pair):
            output_of(PRUN, "-o", folder, program, steps, percent)

    def named(pair):
        return [item["name"] for item in json.loads(run(REPORT, "--fail-on-regression", 5, "--format", "json", *pair).stdout)["regressions"]]

    walls = [Report(folder).run["wall"]["sum"] for folder in runs[100]]
    show("The wall times of ten identical runs spread by", 100 * stdev(walls) / mean(walls), "%")
    show("False alarms in 90 pairs of ten identical runs", sum(map(bool, map(named, permutations(runs[100], 2)))), "", 2)
    show("Of 100 pairs, name the quarter that got 30% slower", sum("changed" in named(pair) for pair in product(*runs.values())), "", least=95)

    luck = random.Random(1)
    orders = [luck.sample(range(10), 6) for _ in range(100)]

    def named_with_repeats(percent):
        return [named(",".join(runs[work][at] for at in side) for work, side in ((100, order[:3]), (percent, order[3:]))) for order in orders]

    show("With three runs a side, false alarms in 100", sum(map(bool, named_with_repeats(100))), "", 2)
    show("  and that quarter is named in", sum("changed" in names for names in named_with_repeats(130)), "", least=95)


PARTS = [one_minute, large_program, many_ranks, page, real_ranks, regressions]
