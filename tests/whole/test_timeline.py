"""prun -t, and its exports."""

import collections
import json
import os
import re
import signal
from pathlib import Path

import pytest

from annotated import SAMPLERS_FAULTS, own_timings, region, regions_program
from experiment_files import move_to_another_host
from harness import PRUN, REPORT, Report, build, near, need, need_perf_events, need_pidfd_getfd, profile, run, start, wait_until
from mpis import DEBIAN, EXCHANGES, assert_messages, messages_of, messages_program
from timelines import chrome_events, slices_of

pytestmark = pytest.mark.side_by_side

TRACE = Path("experiment/ranks/0/0.trace")


def traced(*arguments, options=(), **more):
    return profile(regions_program(), *arguments, options=["-t", *options], **more)


def on_a_small_disk(preparation, *command):
    """The disk exists only in a mount namespace, so the experiment is copied out."""
    if run("unshare", "--map-root-user", "--mount", "true").returncode:
        pytest.skip("mount namespaces are not available here")
    script = f'mkdir disk; mount -t tmpfs -o size=256k none disk || exit; {preparation}; "$@" && cp -r disk/experiment .'
    result = run("unshare", "--map-root-user", "--mount", "sh", "-c", script, "-", PRUN, "-t", "-o", "disk/experiment", *command)
    assert result.returncode == 0, result.stderr
    return result


def length_of(slices, name):
    return sum(piece.end - piece.begin for piece in slices if piece.name == name)


def otf2_events(report, *options):
    need("otf2-print")
    if run("pkg-config", "--exists", "otf2 >= 3").returncode:
        pytest.skip("the OTF2 library is not installed")
    written = run(REPORT, "--format", "otf2", "-o", "otf2", *options, report.folder)
    assert (written.returncode, written.stderr) == (0, "")
    printed = run("otf2-print", "-Werror", "-A", "otf2/traces.otf2")
    assert (printed.returncode, printed.stderr) == (0, "") and "INVALID" not in printed.stdout
    return printed.stdout


@pytest.mark.alone
def test_regions_samples_and_usage_share_one_axis():
    report = traced("nested")
    events = chrome_events(report)
    slices = slices_of(events)
    for name, seconds in own_timings(report).items():
        # The program's clock is read outside the region, and can include a wait for a core.
        assert seconds - 0.002 - report.waiting_for_core() - report.launch.stolen_seconds <= length_of(slices, name) <= seconds + 1e-5
        assert length_of(slices, name) == near(region(report, name)["total"]["sum"], 1e-5)
    inner = next(piece for piece in slices if piece.name == "inner")
    sampled = [piece for piece in slices if piece.name == "wanted"]
    assert inner.depth == 1 and length_of(slices, "wanted") >= 0.15
    assert all(inner.begin - 0.02 < piece.begin and piece.end < inner.end + 0.002 for piece in sampled)
    assert length_of(slices, "usleep") == near(0.3, 0.06 + report.waiting_for_core() + report.launch.stolen_seconds)
    usage = [event["args"] for event in events if event["ph"] == "C"]
    assert 0.2 < max(meter.get("cores", 0) for meter in usage) < 1.3
    assert max(meter.get("bytes", 0) for meter in usage) == pytest.approx(report.run["peak_memory_bytes"]["max"], rel=0.6)
    printed = otf2_events(report)
    assert len(re.findall(r'(?m)^ENTER .*Region: "inner"', printed)) == 1 and "Resident memory" in printed
    assert "holds an OTF2 archive already" in run(REPORT, "--format", "otf2", "-o", "otf2", report.folder).stderr


def test_events_view_has_the_counters():
    need_perf_events()
    need_pidfd_getfd()
    report = traced("faults", options=["-E", "page-faults"])
    rows = [line.split() for line in report.text("-O", "events").splitlines() if "[R]inner" in line]
    assert [row[3] for row in rows] == ["begin", "end"] * 10
    counts = [int(end[4]) - int(begin[4]) for begin, end in zip(rows[::2], rows[1::2])]
    assert min(counts) == 70 and sum(counts) <= 700 + SAMPLERS_FAULTS


@pytest.mark.parametrize("mpi", ["openmpi", "mpich"])
def test_messages_pair_up_in_world_ranks(mpi):
    need(f"mpirun.{mpi}")
    report = profile(build("known/exchanges.c", compiler=f"mpicc.{mpi}"), options=["-t"], under=[f"mpirun.{mpi}", "-n", 3])
    assert_messages(report, EXCHANGES)
    printed = otf2_events(report)
    assert [len(re.findall(rf"(?m)^MPI_{kind} ", printed)) for kind in ("SEND", "RECV")] == [len(EXCHANGES)] * 2
    # ViTE takes a peer's rank for its location.
    assert set(re.findall(r"(?m)^MPI_SEND +(\d+) ", printed)) == {"0", "1", "2"}
    assert {piece.rank for piece in slices_of(chrome_events(report)) if piece.name == "MPI_Waitall"} == {0, 1, 2}


def test_a_long_send_is_drawn_where_it_began():
    report = DEBIAN["mpich"].profile(messages_program(DEBIAN["mpich"]), "long_send")
    (call,) = [piece for piece in slices_of(chrome_events(report)) if piece.name == "MPI_Ssend" and piece.depth == 0]
    ((_, sent),) = messages_of(report, "send")
    assert call.end - call.begin > 0.1 and sent / 1e6 == near(call.begin, 1e-6)


def test_hosts_share_one_axis_whenever_they_booted():
    elsewhere = ["unshare", "--user", "--map-root-user", "--uts", "--time", "--monotonic", "5000", "--fork"]
    if run(*elsewhere, "true").returncode:
        pytest.skip("time namespaces are not available here")
    job = {"OMPI_COMM_WORLD_SIZE": 2, "PMIX_NAMESPACE": "job"}
    command = [PRUN, "-t", "-o", "experiment", regions_program(), "named", "a"]
    run(*command, env={**job, "OMPI_COMM_WORLD_RANK": 0})
    run(*elsewhere, "sh", "-c", 'hostname other && exec "$@"', "-", *command, env={**job, "OMPI_COMM_WORLD_RANK": 1})
    report = Report("experiment")
    first, second = sorted(piece for piece in slices_of(chrome_events(report)) if piece.name == "a")
    assert len(report.run["hosts"]) == 2 and 0 < second.begin - first.end < 30
    assert re.search("Timeline: .*(agree to|not synchronised)", report.text())


def arrows_of(events):
    """Each as the message at its tail and that at its head."""
    ends = collections.defaultdict(dict)
    for message, end in zip(events, events[1:]):
        if end["ph"] in "sf":
            assert [end[key] for key in ("pid", "tid", "ts")] == [message[key] for key in ("pid", "tid", "ts")]
            assert end["ph"] not in ends[end["id"]] and message["name"] == {"s": "send", "f": "receive"}[end["ph"]]
            ends[end["id"]][end["ph"]] = message
    return [(arrow["s"], arrow["f"]) for arrow in ends.values()]


def collectives_of(events):
    """The events that end them, by communicator and number."""
    found = collections.defaultdict(list)
    for event in events:
        if "collective" in event.get("args", {}):
            found[event["args"]["communicator"], event["args"]["collective"]].append(event)
    return found


@pytest.mark.parametrize("mpi,way", [("openmpi", "init"), ("mpich", "session")])
def test_ranks_agree_on_communicators_and_collectives(mpi, way):
    report = DEBIAN[mpi].profile(DEBIAN[mpi].build("communicators.c"), ranks=3, options=["-t"], start=way)
    events = chrome_events(report)
    arrows = arrows_of(events)
    assert len(arrows) == 8 and all(send["args"] == {**receive["args"], "peer": 1} for send, receive in arrows)
    ids = {send["args"]["tag"]: send["args"]["communicator"] for send, _ in arrows if send["args"]["tag"]}
    assert len(set(ids.values())) == 6
    first, second = (receive for send, receive in arrows if send["args"]["tag"] == 0)
    assert second["ts"] < first["ts"]
    expected = {(ids[6], 1): ["MPI_Barrier"] * 3}
    for number in range(1, 6):
        expected.update({(ids[3], number): ["MPI_Allreduce"] * 3, (ids[4], number): ["MPI_Bcast"] * 2})
    assert {key: [end["name"] for end in ends] for key, ends in collectives_of(events).items()} == expected
    assert len(set(re.findall(r'(?m)^MPI_SEND .*Communicator: ("[^"]*")', otf2_events(report)))) == 6


@pytest.mark.parametrize("skew", [3, -1000])
def test_collectives_align_hosts_whose_dates_differ(skew):
    mpi = DEBIAN["mpich"]
    mpi.profile(mpi.build("communicators.c"), ranks=3, options=["-t"])
    for rank in (1, 2):
        move_to_another_host(Path("experiment"), rank, skew * rank)
    report = Report("experiment")
    trace = json.loads(report.text("--format", "chrome"))
    moved, error = map(float, re.search(r"by up to (\S+) s; .* agree to (\S+) ms", trace["otherData"]["clock"]).groups())
    assert len(report.run["hosts"]) == 3 and error < 1000 and moved == near(2 * abs(skew), error / 1e3 + 1e-5)
    arrows = arrows_of(trace["traceEvents"])
    assert len(arrows) == 8 and all(send["ts"] <= receive["ts"] + error * 1e3 for send, receive in arrows)
    assert max(event["ts"] for event in trace["traceEvents"]) / 1e6 < report.run["wall_seconds"] + 1


@pytest.mark.parametrize("script", ["$0 named a; rm disk/filler; sleep 2.1", "$0 named a; rm disk/filler"], ids=["halfway", "at_the_end"])
def test_timeline_waits_for_a_disk_that_is_full_at_first(script):
    result = on_a_small_disk("head -c 1M /dev/zero > disk/filler 2> /dev/null", "sh", "-c", script, regions_program())
    (warning,) = re.findall("warning: .*", result.stderr)
    report = Report("experiment")
    assert "No space left" in warning and "cannot write" not in report.notes and not report.run["timeline"]["thinned"]
    assert [piece.name for piece in slices_of(chrome_events(report))].count("a") == 1


def test_a_disk_that_fills_stops_the_timeline_and_is_named_as_the_cause():
    on_a_small_disk("true", regions_program(), "many", 1000000)
    report = Report("experiment")
    assert "the timeline stopped, since it cannot be written: No space left" in report.notes
    assert "stopped early" in report.text() and "limit" not in report.text()
    assert region(report, "brief")["calls"] == 1000000 and report.run["timeline"]["bytes"] == TRACE.stat().st_size > 0


def test_a_million_events_arrive_whole():
    report = traced("many", 500000)
    shown = report.text("-O", "events")
    assert "Not shown: 990000 more" in shown and not report.run["timeline"]["thinned"]


@pytest.mark.parametrize("limit,size", [("200 KB", 200e3), ("4kib", 4096)])
def test_limit_thins_the_timeline_and_leaves_the_profile(limit, size):
    report = traced("many", 3000000, 0.5, options=["--trace-limit", limit, "-F", 2000])
    assert size / 2 < TRACE.stat().st_size <= size and region(report, "brief")["calls"] == 3000000
    assert "--trace-limit" in report.launch.stderr and report.run["timeline"]["thinned"]
    if size > 10000:
        assert length_of(slices_of(chrome_events(report)), "wanted") > 0.3
    otf2_events(report)


def test_a_sample_takes_under_eight_bytes():
    report = profile(build("known/split.c"), 1, options=["-t", "-F", 1000])
    assert TRACE.stat().st_size < 8 * report.quality["samples"]


def test_timeline_survives_a_kill_and_a_cut():
    with start(PRUN, "-t", "-o", "experiment", regions_program(), "many", 1000, 60) as job:
        wait_until(lambda: TRACE.exists() and Report("experiment").json["regions"])
        os.killpg(job.pid, signal.SIGKILL)
        job.communicate()
    report = Report("experiment")
    slices = slices_of(chrome_events(report))
    assert len([piece for piece in slices if piece.name == "brief"]) == 1000 and length_of(slices, "wanted") > 0.1
    whole = TRACE.read_bytes()
    TRACE.write_bytes(whole + whole[:40])
    assert slices_of(chrome_events(report)) == slices, "a block that is cut short costs only itself"


def test_pause_is_a_gap():
    slices = slices_of(chrome_events(traced("switched", options=["-g", "io"])))
    assert length_of(slices, "across") > 0.199
    assert [length_of(slices, name) for name in ("unseen", "unwanted", "write")] == [0, 0, 0]


def test_run_without_a_timeline_says_how_to_get_one():
    result = run(REPORT, "--format", "chrome", profile("true").folder)
    assert (result.returncode, result.stdout) == (2, "") and "prun -t" in result.stderr
