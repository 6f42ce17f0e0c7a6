"""Hardware counters, on QEMU's PMU: make check-counters."""

import pytest

from annotated import region
from guest import booted

MILLION = 1_000_000
# Six counters can count instructions. The PMU ignores the high digits, so these are all that event.
EIGHT_EVENTS = "instructions," + ",".join(f"r{high}0008" for high in range(1, 8))
TURN_MS = "/sys/bus/event_source/devices/arm*/perf_event_mux_interval_ms"
MAX_RATE = "/proc/sys/kernel/perf_event_max_sample_rate"
PARANOID = "/proc/sys/kernel/perf_event_paranoid"
UNPRIVILEGED = ["start-stop-daemon", "-S", "-c", "nobody", "-x", "/busybox/env", "--"]


@pytest.fixture(scope="module")
def guest():
    with booted() as machine:
        yield machine


def totals(report):
    return [event["total"] for event in report.json["events"]]


def assert_known_counts(report):
    count = len(totals(report))
    assert totals(report) == pytest.approx([8000 * MILLION] * count, rel=0.01)
    for name, millions in ("big", 5000), ("small", 3000):
        assert list(report.function(name)["events"].values()) == pytest.approx([millions * MILLION] * count, rel=0.03)


def assert_known_regions(report):
    count = len(totals(report))
    for name, millions in ("outer", 200), ("once", 44), ("brief", 400):
        assert not region(report, name)["events_sampled"]
        assert list(region(report, name)["events"].values()) == pytest.approx([millions * MILLION] * count, rel=0.01)


def test_cycles_and_instructions_in_threads(guest):
    report = guest.profile("PAPI_TOT_CYC,PAPI_TOT_INS", "counted", "threads", under=["prompt_overflows"])
    assert_known_counts(report)
    assert report.function("big")["derived"] == {"IPC": pytest.approx(1, rel=0.03)}
    header = report.text()
    assert " 0 lost" in header and not any(doubt in header for doubt in ("scaled up", "throttled", "rough"))


def test_native_event_from_outside(guest):
    report = guest.profile("INST_RETIRED", "counted-static", "functions")
    assert [mode["text"] for mode in report.run["injection"]] == ["outside"]
    assert_known_counts(report)


def test_multiplexed_threads(guest):
    # Threads that share a core make the turns uneven, and more turns even that out.
    with guest.setting(TURN_MS, 1):
        report = guest.profile(EIGHT_EVENTS, "counted", "threads")
    assert [event["running_share"] for event in report.json["events"]] == pytest.approx([0.75] * 8, abs=0.05)
    assert_known_counts(report)
    assert report.text().count("scaled up") == 8


def profile_regions(guest, events, *options):
    """With few samples, whose own instructions a region's count includes."""
    rarely = ",".join(f"{event}@{50 * MILLION}" for event in events.split(","))
    return guest.profile(rarely, "counted", "regions", options=["-F", 20, *options])


def test_regions(guest):
    assert_known_regions(profile_regions(guest, "cycles,instructions"))


def test_multiplexed_regions_and_their_timeline(guest):
    report = profile_regions(guest, EIGHT_EVENTS, "-t")
    assert_known_regions(report)
    rows = [line.split() for line in report.text("-O", "events").splitlines()]
    for name, entries, millions in ("once", 2, 22), ("brief", 200, 2):
        counts = [list(map(int, row[4:-1])) for row in rows if row[-1:] == [f"[R]{name}"]]
        steps = [after - before for begin, end in zip(counts[::2], counts[1::2]) for before, after in zip(begin, end)]
        # An idle counter cannot tell the rare entry that spends much of its time in the kernel.
        right = [step for step in steps if step == pytest.approx(millions * MILLION, rel=0.05)]
        assert len(steps) == 8 * entries and len(right) > 0.95 * len(steps)


@pytest.mark.parametrize("events", ["instructions@100000", "instructions:uk@100000,cycles:k@1000"])
def test_no_overflow_fails_a_sleeping_call(guest, events):
    report = guest.profile(events, "counted", "sleeps", options=["-q"])
    assert report.output == "0\n"
    calls = [function for function in report.functions if function["name"] in ("ppoll", "pselect")]
    assert sum(function["events"][events.split("@")[0]] for function in calls) > 100 * 100000, "no overflow came in a call"


def test_modes_add_up_to_the_time(guest):
    report = guest.profile("cycles:u,PAPI_TOT_CYC:k,CPU_CYCLES:u=1:k=1,task-clock", "counted", "calls")
    user, kernel, both, nanoseconds = totals(report)
    assert 100 * MILLION < user < 110 * MILLION and kernel > 50 * MILLION
    assert both == pytest.approx(user + kernel, rel=0.001) == pytest.approx(nanoseconds, rel=0.01)
    assert report.function("[kernel]")["events"]["PAPI_TOT_CYC:k"] == pytest.approx(kernel, rel=0.001)


def test_ratios_when_one_event_loses_more_samples(guest):
    """Without prompt_overflows, that of cycles waits for another interrupt, whose signal it merges with."""
    report = guest.profile("cycles,instructions", "counted", "functions")
    assert totals(report) == pytest.approx([8000 * MILLION] * 2, rel=0.01)
    assert min(event["sampled_share"] for event in report.json["events"]) < 0.9
    assert report.quality["lost"] > 10 and "samples stand for only" in report.text()
    assert report.function("big")["derived"] == {"IPC": pytest.approx(1, rel=0.15)}


def test_steering_stays_under_the_kernels_limit(guest):
    with guest.setting(MAX_RATE, 500):
        report = guest.profile("instructions", "counted", "billion", options=["-F", 500], under=["prompt_overflows"])
    assert totals(report) == pytest.approx([1000 * MILLION], rel=0.01) and "throttled" not in report.text()


def test_fixed_period_gives_way_to_the_kernels_limit(guest):
    with guest.setting(MAX_RATE, 2000):
        report = guest.profile("instructions@100000", "counted", "billion", under=["prompt_overflows"])
    (event,) = report.json["events"]
    assert "instructions is sampled less often than every 100000" in report.output
    missing = 1 - event["total"] / (1000 * MILLION)
    assert missing <= event["throttled_share"] < 0.03 and "throttled its counter" in report.text()


def test_throttling_that_no_period_escapes_is_said(guest):
    """At a limit of one overflow a tick."""
    with guest.setting(MAX_RATE, 250):
        report = guest.profile("instructions", "counted", "billion", under=["prompt_overflows"])
    (event,) = report.json["events"]
    assert 1 - event["total"] / (1000 * MILLION) <= event["throttled_share"] < 0.35
    assert "throttled its counter" in report.text()


@pytest.mark.parametrize("level,event", [(3, "PAPI_L1_DCM"), (4, "PAPI_TOT_CYC"), (2, "cycles:k")])
def test_forbidden_counter_blames_the_setting(guest, level, event):
    with guest.setting(PARANOID, level):
        report = guest.profile(event, "counted", under=UNPRIVILEGED)
    assert f"{event} is not counted: kernel.perf_event_paranoid is {level}" in report.output


@pytest.mark.parametrize("wrapper", [[], ["sh", "-c", '"$@"; true', "-"]], ids=["first", "child"])
def test_under_yama(guest, wrapper):
    """The recorder is no ancestor of the program, and the program none of the recorder."""
    with guest.setting("/proc/sys/kernel/yama/ptrace_scope", 1), guest.setting(PARANOID, 2):
        regions = guest.profile(f"instructions@{50 * MILLION}", *wrapper, "counted", "regions", options=["-F", 20], under=UNPRIVILEGED)
        assert_known_regions(regions)
        asleep = guest.profile("instructions", *wrapper, "counted", "dozes", under=UNPRIVILEGED)
    assert asleep.seconds("dozes", "total") == pytest.approx(1, rel=0.1) and "warning" not in asleep.output
