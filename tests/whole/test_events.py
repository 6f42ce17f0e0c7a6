"""-E, on software events everywhere and on hardware events where there are any."""

import pytest

from harness import PRUN, build, near, need_perf_events, profile, run


def has_hardware_counters():
    return "instructions" in run(PRUN, "--list-events").stdout.split()


@pytest.mark.parametrize("spelling", ["perf::PAGE-FAULTS", "Page-Faults", "perf::page-faults@100"])
def test_faults_fall_on_the_functions_that_cause_them(spelling):
    need_perf_events()
    report = profile(build("known/waits.c"), "faults", options=["-E", spelling])
    name = spelling.split("@")[0]
    (event,) = report.json["events"]
    assert (event["name"], event["available"], event["total"]) == (name, True, near(70000, 1400))
    counts = [report.function(function)["events"][name] for function in ("touch_many", "touch_few")]
    assert counts == near([50000, 20000], 500 if "@" in spelling else 5000)
    assert sum(function["events"][name] for function in report.functions) == near(event["total"], 50)
    text = report.text()
    assert f"{name} {event['total']:,} in all" in text and f"| {name} | Group" in text


def test_several_events_at_once():
    need_perf_events()
    report = profile(build("known/waits.c"), "faults", options=["-E", " page-faults@100, minor-faults@100,", "-E", "task-clock"])
    events = report.function("touch_many")["events"]
    assert [events["page-faults"], events["minor-faults"]] == near([50000, 50000], 3000)
    assert report.function("computing")["events"]["task-clock"] > 0.25e9


def test_threads_and_children_are_counted():
    need_perf_events()
    report = profile(build("known/threads.c"), "forks", options=["-E", "task-clock"])
    assert report.function("in_child")["events"]["task-clock"] > 0.15e9
    assert report.json["events"][0]["total"] > 0.59e9


def test_static_program_is_counted():
    need_perf_events()
    report = profile(build("known/waits.c", "-static"), "faults", options=["-E", "page-faults@2000"])
    assert report.function("touch_few")["events"]["page-faults"] == near(20000, 4500)


def test_missing_counter_is_named_and_never_replaced():
    report = profile(build("known/split.c"), 0.3, options=["-E", "PAPI_TOT_CYC"], under=[build("known/forbid.c"), "perf_event_open"])
    (event,) = report.json["events"]
    assert (event["available"], event["total"]) == (False, None) and "perf_event" in event["reason"]
    assert report.launch.stderr.count("PAPI_TOT_CYC") == 1
    assert report.function("half")["events"] == {"PAPI_TOT_CYC": None}
    assert report.seconds("half") == near(0.15, 0.03)
    assert "PAPI_TOT_CYC not available" in report.text()


def test_cycles_are_counted_if_the_machine_can():
    report = profile(build("known/split.c"), options=["-E", "papi_tot_cyc"])
    (event,) = report.json["events"]
    assert event["available"] == has_hardware_counters()
    if event["available"]:
        assert report.function("half")["events"]["papi_tot_cyc"] / event["total"] == near(0.5, 0.15)
    else:
        assert report.launch.stderr.count("papi_tot_cyc is not counted") == 1


def test_listed_events_really_open():
    need_perf_events()
    names = [line.split()[0] for line in run(PRUN, "--list-events").stdout.splitlines()]
    assert "perf::PAGE-FAULTS" in names
    for name in names[:: len(names) // 8]:
        assert run(PRUN, "--strict", "-E", name, "true").returncode == 0, name


def test_papi_stays_out_of_the_program():
    maps = run(PRUN, "-E", "PAPI_TOT_INS", "cat", "/proc/self/maps").stdout
    assert "libprun-sampler" in maps and "libpapi" not in maps


def test_the_ioctl_that_freezes_some_kernels_is_never_used():
    need_perf_events()
    trace = run("strace", "-e", "trace=ioctl", PRUN, "-E", "page-faults", build("known/split.c"), 0.5).stderr
    if "PERF_EVENT_IOC" not in trace and "PTRACE" in trace:
        pytest.skip("ptrace is forbidden here")
    assert "PERF_EVENT_IOC_PERIOD" in trace and "PERF_EVENT_IOC_REFRESH" not in trace
