"""-E, on software events everywhere and on hardware events where there are any."""

import json
import platform
import re
import zlib
from pathlib import Path

import pytest

from harness import PRUN, Report, build, hardware_counters_work, kernel_mode_counts, near, need, need_perf_events, profile, run

pytestmark = pytest.mark.side_by_side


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


def test_modes_are_counted_apart():
    need_perf_events()
    user = ["page-faults:u", "Page-Faults:U=1:K=0", "perf::PAGE-FAULTS:k=0"]
    kernel = ["page-faults:k", "perf::PAGE-FAULTS:u=0:k=1", "PERF::page-faults.K"]
    both = ["page-faults:uk", "perf::PAGE-FAULTS:k:u:h=0"]
    report = profile(build("known/fault_modes.c"), options=["-E", ",".join(kernel + both + user)])
    events = {event["name"]: event for event in report.json["events"]}
    assert [events[name]["total"] for name in user] == near([10500] * 3, 500)
    if not kernel_mode_counts():
        assert all("must be 1 or less" in events[name]["reason"] for name in kernel + both)
        return
    assert [events[name]["total"] for name in kernel] == near([2050] * 3, 50)
    assert [events[name]["total"] for name in both] == near([events[user[0]]["total"] + events[kernel[0]]["total"]] * 2, 1)
    assert report.function("[kernel]")["events"]["page-faults:uk"] == near(2050, 50)


@pytest.mark.parametrize(
    "typed,reason",
    [
        ("cycles:ppp", "cannot be precise"),
        ("R1C2:uP", "cannot be precise"),
        ("perf::PAGE-FAULTS:precise=2", "cannot be precise"),
        ("papi_tot_cyc:H", "no hypervisor"),
        ("perf::PAGE-FAULTS:period=100", "EVENT@N"),
        ("perf::PAGE-FAULTS:cpu=0", "in each thread"),
        ("page-faults:u=0", "switched off"),
        ("page-faults:k:k=0", "switched off"),
        ("page-faults:k=2", "0 or 1"),
        ("task-clock:k", "user and kernel mode alike"),
        ("perf::CONTEXT-SWITCHES:u", "only in the kernel"),
        ("cycles:G", "modifier or unit mask"),
        ("r1c2:D", "modifier or unit mask"),
        ("PAPI_TOT_CYC:c=1", "modifier or unit mask"),
        ("perf::PAGE-FAULTS:nothing", "modifier or unit mask"),
    ],
)
def test_modifier_that_cannot_be_honoured_is_refused(typed, reason):
    result = run(PRUN, "-E", typed, "echo", "ran")
    assert (result.returncode, result.stdout) == (125, "")
    assert f"-E {typed}: " in result.stderr and reason in result.stderr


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
    assert event["available"] == hardware_counters_work()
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


def test_processor_that_papi_does_not_know():
    need_perf_events()
    unknown = {"LIBPFM_FORCE_PMU": "perf"}
    names = run(PRUN, "--list-events", env=unknown).stdout.split()
    assert "perf::PAGE-FAULTS" in names
    assert ("PAPI_TOT_INS" in names) == hardware_counters_work()
    for typed, meant in [("PAPI_TOT_CYK", "PAPI_TOT_CYC"), ("perf::PAGE-FALTS", "perf::PAGE-FAULTS")]:
        assert f"did you mean {meant}?" in run(PRUN, "-E", typed, "true", env=unknown).stderr
    assert "no definition of it for this processor" in run(PRUN, "-E", "PAPI_L1_DCM", "true", env=unknown).stderr


def test_processors_own_events_are_spelled_as_papi_spells_them():
    if platform.machine() != "x86_64":
        pytest.skip("libpfm has Intel's tables on x86-64 only")
    refusal = run(PRUN, "-E", "UNHALTED_CORE_CYKLES", "true", env={"LIBPFM_FORCE_PMU": "skl"}).stderr
    assert "did you mean UNHALTED_CORE_CYCLES?" in refusal


def test_papi_stays_out_of_the_program():
    maps = run(PRUN, "-E", "PAPI_TOT_INS", "cat", "/proc/self/maps").stdout
    assert "libprun-sampler" in maps and "libpapi" not in maps


@pytest.mark.parametrize("library", ["libpapi", "libpfm"])
def test_node_without_papi_or_libpfm(library):
    need_perf_events()
    needed = run("ldd", Path(PRUN).resolve().parent.parent / "lib/prun/libprun-events.so").stdout
    soname = re.search(rf"{library}\S+", needed)[0]
    Path(soname).write_text("the loader finds this first, and gives up")
    broken = {"LD_LIBRARY_PATH": str(Path.cwd())}
    report = profile(build("known/split.c"), 0.3, options=["-E", "task-clock,PAPI_TOT_CYC,PAPI_L1_DCM"], env=broken)
    assert report.seconds("half") == near(0.15, 0.03)
    clock, cycles, misses = report.json["events"]
    assert clock["total"] > 0.29e9
    assert cycles["available"] == hardware_counters_work() and soname not in (cycles["reason"] or "")
    assert soname in misses["reason"] and "install them" in misses["reason"]
    assert report.launch.stderr.count(soname) == 1
    listing = run(PRUN, "--list-events", env=broken)
    assert "page-faults" in listing.stdout.split() and soname in listing.stderr


def test_the_ioctl_that_freezes_some_kernels_is_never_used():
    need_perf_events()
    need("strace")
    # A stop at every system call would be a frenzy of switches, in which prun closes its events.
    trace = run("strace", "--seccomp-bpf", "-f", "-e", "trace=ioctl", "-e", "signal=none", PRUN, "-E", "page-faults", build("known/split.c"), 0.5).stderr
    if "PERF_EVENT_IOC" not in trace and "PTRACE" in trace:
        pytest.skip("ptrace is forbidden here")
    assert "PERF_EVENT_IOC_PERIOD" in trace and "PERF_EVENT_IOC_REFRESH" not in trace


def test_totals_agree_with_perf_stat():
    need("perf")
    need_perf_events()
    command = [build("known/waits.c"), "faults"]
    counted = run("perf", "stat", "-x,", "-e", "page-faults:u", *command)
    if counted.returncode:
        pytest.skip("perf does not work with this kernel")
    total = profile(*command, options=["-E", "page-faults"]).json["events"][0]["total"]
    assert total == pytest.approx(int(counted.stderr.split(",")[0]), rel=0.02)


def test_derived_preset_follows_papis_formula():
    need_perf_events()
    need("papi_component_avail", "papi_avail")
    supported = re.search(r"PMUs supported: (.*)", run("papi_component_avail").stdout)
    if not supported:
        pytest.skip("this PAPI does not know the processor, and so reads no presets")
    pmus = supported[1].split(", ")
    Path("presets.csv").write_text(
        "".join(f"CPU,{pmu}\n" for pmu in pmus) + "PRESET,PAPI_FP_OPS,DERIVED_POSTFIX,N0|N1|4|*|+|,perf::PAGE-FAULTS,perf::MINOR-FAULTS\n"
    )
    presets = {"PAPI_CSV_EVENT_FILE": "presets.csv"}
    if "PAPI_FP_OPS" not in run("papi_avail", "-a", env=presets).stdout:
        pytest.skip("this PAPI takes no presets from a file")
    report = profile(build("known/waits.c"), "faults", options=["-E", "PAPI_FP_OPS@100"], env=presets)
    touch = report.function("touch_many")
    assert touch["events"]["PAPI_FP_OPS"] == near(250000, 10000)
    assert touch["derived"]["GFLOP/s"] == pytest.approx(touch["events"]["PAPI_FP_OPS"] / touch["cpu_self"]["sum"] / 1e9, rel=1e-3)


def rewrite_facts(path, change):
    """Follows docs/format.md."""

    def number(value):
        return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + number(value >> 7)

    def after_number(data, at):
        return next(end for end in range(at, len(data)) if data[end] < 0x80) + 1

    sealed = path.read_bytes()
    payload = zlib.decompress(sealed[after_number(sealed, 9) :])
    start = after_number(payload, after_number(payload, 1))
    facts, length = json.JSONDecoder().raw_decode(payload[start:].decode("latin-1"))
    change(facts)
    text = json.dumps(facts).encode()
    section = number(len(text)) + text
    payload = b"\0" + number(len(section)) + section + payload[start + length :]
    path.write_bytes(sealed[:9] + number(len(payload)) + zlib.compress(payload))


def test_ratios_and_the_mark_of_a_shared_counter():
    need_perf_events()
    profile(build("known/waits.c"), "faults", options=["-E", "page-faults@100,minor-faults@100"])

    def as_hardware(facts):
        facts["events"][0].update(name="PAPI_TOT_INS", terms=[{"counter": 0, "factor": 3}])
        facts["events"][1]["name"] = "Cycles"
        facts["counters"][1]["running_share"] = 0.5

    rewrite_facts(Path("experiment/ranks/0/0.rank"), as_hardware)
    report = Report("experiment")
    assert report.json["derived"] == {"IPC": near(3, 0.02)}
    assert report.function("touch_many")["derived"] == {"IPC": near(3, 0.2)}
    text = report.text("-O", "counters")
    assert "Cycles* |" in text and "IPC 3.0" in text and "as little as 50%" in text
    assert "throttled" not in text and "rough" not in text


def faults_as_hardware(first_period, second_period):
    need_perf_events()
    profile(build("known/waits.c"), "faults", options=["-E", f"page-faults@{first_period},minor-faults@{second_period}"])

    def as_hardware(facts):
        facts["events"][0]["name"], facts["events"][1]["name"] = "instructions:u", "cycles"

    rewrite_facts(Path("experiment/ranks/0/0.rank"), as_hardware)
    return Report("experiment")


def test_ratios_when_one_event_loses_samples():
    """Where both overflow at one fault, only the first signal arrives. These periods meet wherever they start."""
    report = faults_as_hardware(4, 9)
    assert [event["sampled_share"] for event in report.json["events"]] == near([1, 0.75], 0.03)
    assert report.quality["lost"] == near(70000 / 36, 100) and report.text().count("samples stand for only") == 1
    assert report.function("touch_many")["derived"] == {"IPC": near(1, 0.05)}
    assert report.function("[not sampled]")["derived"] == {"IPC": None}
    assert "IPC is multiplied by" in report.text("-O", "counters")


def test_no_ratios_when_one_event_has_no_samples():
    report = faults_as_hardware(20, 1000000)
    assert report.function("touch_many")["derived"] == {"IPC": None}
    assert "Functions have no IPC" in report.text("-O", "counters")
