"""Seeded random programs that compute, wait, allocate and write in known amounts.

Each is a script for known/scripted.c, in which every step has a stack of its own. The program times
its steps itself, so a busy host changes the truth and the answer alike."""

import collections
import dataclasses
import math
import os
import random
import re
from pathlib import Path

import pytest

from harness import build, need_perf_events, profile

ACTIONS = ["compute", "wait_once", "keep_block", "borrow_block", "release_block", "write_bytes"]
ALLOCATORS = ["malloc", "calloc", "posix_memalign"]
WRITERS = ["write", "pwrite", "writev", "fwrite"]
WAYS_TO_WAIT, RELAYS, THREADS, AFTER_THE_OTHERS = 6, 8, 3, -1
# Not a multiple of the tick rate, or samples would keep falling on the ends of time slices.
FREQUENCY, TICK = 930, 0.004
WAITING_FOR_CORE = "[waiting for a core]"
# More can be tried with this variable.
SEEDS = [int(seed) for seed in os.environ.get("RANDOM_PROGRAM_SEEDS", "1 2 3").split()]


@dataclasses.dataclass(eq=False)
class Step:
    thread: int
    action: str
    relays: tuple = dataclasses.field(repr=False)
    amount: int
    times: int = 1
    variant: int = 0
    # What the program measured, over all the lines of the script that have this step.
    wall: float = 0
    cpu: float = 0
    queued: float = 0

    @property
    def blocked(self):
        return self.wall - self.cpu - self.queued

    @property
    def stack(self):
        return (*(f"relay_{number}" for number in self.relays), self.action)


class Script:
    def __init__(self, seed):
        self.luck = random.Random(seed)
        self.steps, self.lines = [], []

    def new_step(self, thread, action, amount, times=1, variants=1):
        """Its path often differs from an earlier one's in a single frame, and can be recursive."""
        while True:
            if self.steps and self.luck.random() < 0.5:
                relays = list(self.luck.choice(self.steps).relays)
                relays[self.luck.randrange(len(relays))] = self.luck.randrange(RELAYS)
            else:
                relays = self.luck.choices(range(RELAYS), k=self.luck.choice([1, 2, 3, 5, 8, 40]))
            step = Step(thread, action, tuple(relays), int(amount), times, self.luck.randrange(variants))
            if all(step.stack != other.stack for other in self.steps):
                self.steps.append(step)
                return step

    def add(self, *arguments, **options):
        self.lines.append(self.new_step(*arguments, **options))
        return self.lines[-1]

    def between(self, low, high):
        """Each order of magnitude is as likely as the next."""
        return round(math.exp(self.luck.uniform(math.log(low), math.log(high))))

    def of(self, action):
        return [step for step in self.steps if step.action == action]

    def profile(self, *options, under=()):
        numbers = ([step.thread, ACTIONS.index(step.action), step.variant, step.amount, step.times, len(step.relays), *step.relays] for step in self.lines)
        Path("script").write_text("".join(" ".join(map(str, line)) + "\n" for line in numbers))
        report = profile(build("known/scripted.c"), "script", options=["-F", FREQUENCY, *options], under=under)
        took = report.launch.stdout.splitlines()
        assert len(took) == len(self.lines)
        for step, line in zip(self.lines, took):
            wall, cpu, queued = map(float, line.split())
            step.wall, step.cpu, step.queued = step.wall + wall, step.cpu + cpu, step.queued + queued
        return report


def steps_stack(frames):
    """The frames from the first relay to the action, of a stack that reaches its root; else None."""
    if "take_steps" not in frames or not {"main", "run_thread"} & set(frames):
        return None
    own = [frame for frame in frames if frame in ACTIONS or re.fullmatch(r"relay_\d", frame)]
    return tuple(own) if own and own[-1] in ACTIONS else None


def seconds_by_stack(report, *options, leaf=None):
    sums = collections.Counter()
    for frames, seconds in report.stacks(*options):
        if leaf in (None, frames[-1]):
            sums[steps_stack(frames)] += seconds
    return sums


def waits_by_step(script, report, leaf=None):
    """Each of the two measures must hold only its own threads' waits."""
    of_main = seconds_by_stack(report, "--metric", "off_cpu", leaf=leaf)
    of_others = seconds_by_stack(report, "--metric", "waiting", leaf=leaf)
    assert not [step for step in script.steps if (of_others if step.thread == 0 else of_main)[step.stack]]
    return {step: of_main[step.stack] + of_others[step.stack] for step in script.steps}


def nearest_waits(script, report):
    """Blocked time cannot be told exactly from the wait for a core that ends it, and a preemption
    falls on the stack of the last sample. So on a crowded host, the report gives a range for a step's
    blocked time, and this is its point nearest to the truth. On a quiet one the range is a point."""
    queued = waits_by_step(script, report, leaf=WAITING_FOR_CORE)
    nearest = {}
    for step, off_cpu in waits_by_step(script, report).items():
        nearest[step] = min(max(step.blocked, off_cpu - queued[step] - step.queued), off_cpu)
    return nearest


def assert_near(steps, measured, truth, tolerance):
    misses = [
        f"{measured(step):.6f}, not {truth(step):.6f}: {step}" for step in steps if abs(measured(step) - truth(step)) > tolerance(step)
    ]
    if misses or not steps:
        pytest.fail("\n".join([f"{len(misses)} of {len(steps)} steps are wrong:", *misses]), pytrace=False)


@pytest.mark.alone
@pytest.mark.parametrize("seed", SEEDS)
def test_each_long_wait_is_on_its_own_stack(seed):
    need_perf_events()
    script = Script(seed)
    for thread in range(THREADS):
        for _ in range(16):
            # What comes before a wait must not matter: work, a burst of brief waits, or a long one.
            before = script.luck.choice(["work", "burst", "nothing"])
            if before == "work":
                script.add(thread, "compute", script.between(500, 40_000))
            elif before == "burst":
                script.add(thread, "wait_once", script.between(20, 1000), times=script.between(3, 60), variants=WAYS_TO_WAIT)
            script.add(thread, "wait_once", script.between(5000, 60_000), variants=WAYS_TO_WAIT)
    report = script.profile(*(["-g", "heap,io,pthread"] if seed % 2 else []))
    blocked = nearest_waits(script, report)
    long_waits = [step for step in script.of("wait_once") if step.amount >= 5000]
    # The recorder reads a stack while the wait lasts, so it misses one that passes while it has no
    # core. And a hypervisor's pause is in a thread's own clocks. So on a host that is seen to have
    # held threads up, a few waits in a hundred may be off, by no more than those delays.
    missed = [step for step in long_waits if abs(blocked[step] - step.blocked) > 0.05 * step.wall]
    delays = report.launch.stolen_seconds + sum(step.queued for step in script.of("wait_once"))
    if len(missed) <= 3 and sum(abs(blocked[step] - step.blocked) for step in missed) <= delays:
        long_waits = [step for step in long_waits if step not in missed]
    assert_near(long_waits, blocked.get, lambda step: step.blocked, lambda step: 0.05 * step.wall)
    assert_near(script.of("compute"), lambda step: max(blocked[step], 0), lambda step: 0, lambda step: max(step.blocked, 0) + 1e-4)


@pytest.mark.alone
@pytest.mark.parametrize("seed", SEEDS[:1])
def test_brief_waits_have_no_bias(seed):
    """Waits of unlike lengths take turns at random, and each kind has about as much time."""
    need_perf_events()
    script = Script(seed)
    for thread in range(2):
        lines = [script.new_step(thread, "compute", 300)] * 300
        for low, high, times in [(100, 200, 4), (400, 900, 1), (2000, 4000, 1)]:
            length = script.between(low, high)
            lines += [script.new_step(thread, "wait_once", length, times, WAYS_TO_WAIT)] * (500_000 // (length * times))
        script.luck.shuffle(lines)
        script.lines += lines
    # Only their stacks tell these two apart, and they come in a fixed rhythm.
    twins = [script.new_step(2, "wait_once", 700), script.new_step(2, "wait_once", 700)]
    script.lines += [script.new_step(2, "compute", 300), *twins] * 800
    blocked = nearest_waits(script, script.profile())
    others = [step for step in script.of("wait_once") if step not in twins]
    assert_near(others, blocked.get, lambda step: step.blocked, lambda step: 0.15 * step.wall)
    # They share about 300 looks, which gives each a deviation of 6%.
    assert_near(twins, blocked.get, lambda step: step.blocked, lambda step: 0.27 * step.wall)


@pytest.mark.alone
@pytest.mark.parametrize("seed", SEEDS[:1])
def test_threads_that_share_a_core_compute_and_wait_for_it_on_their_own_stacks(seed):
    need_perf_events()
    script = Script(seed)
    for thread in range(THREADS):
        for _ in range(4):
            script.add(thread, "compute", script.between(30_000, 120_000))
            script.add(thread, "wait_once", script.between(5000, 100_000), variants=WAYS_TO_WAIT)
    report = script.profile(under=["taskset", "-c", max(os.sched_getaffinity(0))])
    queued = waits_by_step(script, report, leaf=WAITING_FOR_CORE)
    assert sum(step.queued for step in script.steps) > 0.2
    assert_near(script.of("compute"), queued.get, lambda step: step.queued, lambda step: 0.05 * step.wall + 0.005)
    # Kernel time comes in whole ticks, which can fall on the next step.
    cpu = seconds_by_stack(report, "--threads", "all")
    assert_near(script.of("compute"), lambda step: cpu[step.stack], lambda step: step.cpu, lambda step: 0.05 * step.cpu + 3 * TICK)


def calls_by_stack(report, group, *keys):
    sums = collections.defaultdict(collections.Counter)
    for row in report.json[group]["paths"]:
        if steps_stack(row["stack"]):
            sums[steps_stack(row["stack"]), row["name"]].update({key: row[key] for key in keys})
    return {call: tuple(amounts[key] for key in keys) for call, amounts in sums.items()}


@pytest.mark.side_by_side
@pytest.mark.parametrize("seed", SEEDS)
def test_calls_bytes_and_live_heap_are_exact_on_their_whole_paths(seed):
    script, live = Script(seed), collections.Counter()
    for thread in range(THREADS):
        kept = []
        for _ in range(150):
            action = script.luck.choice(ACTIONS[2:])
            earlier = [step for step in script.of(action) if step.thread == thread and action != "release_block"]
            if earlier and script.luck.random() < 0.4:
                script.lines.append(script.luck.choice(earlier))
            elif action == "keep_block":
                script.add(thread, action, script.between(40_000, 200_000), script.between(1, 8), len(ALLOCATORS))
            elif action == "borrow_block":
                script.add(thread, action, script.between(1, 1_000_000), script.between(1, 300), len(ALLOCATORS))
            elif action == "write_bytes":
                script.add(thread, action, script.between(1, 8192), script.between(1, 100), len(WRITERS))
            elif kept:
                del kept[-script.add(thread, action, 0, script.luck.randint(1, min(len(kept), 4))).times :]
            if action == "keep_block":
                kept += [script.lines[-1]] * script.lines[-1].times
        live.update(kept)
    # This block outweighs all that were freed before it, so the heap's peak is at the end.
    freed = sum(step.amount * step.times for step in script.lines if step.action == "keep_block") + THREADS * 1_000_000
    live[script.add(AFTER_THE_OTHERS, "keep_block", freed - sum(step.amount * count for step, count in live.items()))] = 1
    report = script.profile("-g", "heap,io")

    heap, io = {}, {}
    for step in script.steps:
        calls = step.times * script.lines.count(step)
        if step.action == "write_bytes":
            io[step.stack, WRITERS[step.variant]] = (calls, calls * step.amount)
        if step.action in ("keep_block", "borrow_block"):
            heap[step.stack, ALLOCATORS[step.variant]] = (calls, calls * step.amount, live[step] * step.amount)
        if step.action in ("borrow_block", "release_block"):
            heap[step.stack, "free"] = (calls, 0, 0)
    assert calls_by_stack(report, "io", "calls", "bytes") == io
    assert calls_by_stack(report, "heap", "calls", "bytes", "live_at_peak") == heap
    on_the_tree = collections.Counter()
    for frames, millions in report.stacks("--metric", "io_bytes"):
        on_the_tree[steps_stack(frames)] += round(millions * 1e6)
    del on_the_tree[None]
    assert on_the_tree == {stack: size for (stack, _), (_, size) in io.items()}
