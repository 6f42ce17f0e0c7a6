"""prun -g gpu, on programs that give a GPU work of known sizes. make check-gpu runs them on a real one."""

import collections
import json
import os
import re
import shutil
import signal
from pathlib import Path

import jsonschema
import pytest

from gpus import cupti, driver_flags, gpu_findings, gpu_work, header_flags, kernels, stand_in_only, variables
from harness import LIBRARY, MODES, PROGRAMS, PRUN, REPORT, ROOT, Report, build, near, profile, run, start
from test_timeline import otf2_events
from timelines import chrome_events, slices_of

pytestmark = pytest.mark.side_by_side

RELAX, REFINE = "relax(long long)", "mesh::refine(long long)"
MB = 1 << 20


def on_gpu(*arguments, options=("-g", "gpu"), env=None, **more):
    return profile(gpu_work(), *arguments, options=options, env={**variables(), **(env or {})}, **more)


def spun(seconds):
    return pytest.approx(seconds, rel=0.02)


def warnings_of(report):
    return [line for line in report.launch.stderr.splitlines() if "warning" in line and "perf" not in line]


def as_ranks(*commands):
    jobs = [start(PRUN, "-g", "gpu", "-o", "ranks", gpu_work(), *command, env={**variables(), "SLURM_JOB_ID": 7, "SLURM_STEP_ID": 0, "SLURM_PROCID": rank, "SLURM_STEP_NUM_TASKS": len(commands)}) for rank, command in enumerate(commands)]
    for job in jobs:
        job.communicate()
        assert job.returncode == 0
    return Report("ranks")


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    return on_gpu("known", options=["-t", "-g", "gpu"], folder=tmp_path_factory.mktemp("gpu") / "known")


def test_the_declarations_are_those_of_every_record_since_cuda_12():
    flags = header_flags()
    text = run("gcc", "-E", *flags, PROGRAMS / "gpu/layout.c").stdout
    for macro, family, first in ("KERNEL", "Kernel", 9), ("COPY", "Memcpy", 5), ("MEMORY", "Memory", 3):
        versions = [number for number in map(int, re.findall(rf"\}} CUpti_Activity{family}(\d+);", text)) if number >= first]
        assert first in versions
        for version in versions:
            result = run("gcc", "-fsyntax-only", *flags, f"-D{macro}=CUpti_Activity{family}{version}", PROGRAMS / "gpu/layout.c")
            assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("options", [["-w"], ["-g", "GPU", "--no-regions"], *(["-g", "gpu", "--inject", mode] for mode in MODES)], ids=" ".join)
def test_kernels_have_their_calls_and_time_under_their_callers(options):
    report = on_gpu("known", options=options)
    assert kernels(report) == {RELAX: (25, spun(0.13)), REFINE: (22, spun(0.032))}
    totals = {name: report.seconds(name, "gpu_total") for name in ("smooth", "adapt", "replay_graph", "launch_from_thread")}
    assert totals == {"smooth": spun(0.12), "adapt": spun(0.04), "replay_graph": spun(0.012), "launch_from_thread": spun(0.01)}
    assert "gpu" in report.run["groups"] and not warnings_of(report) and "GPU" not in report.notes
    assert report.total("self") == pytest.approx(report.run["wall_seconds"], rel=0.01)


def test_copies_and_memory(known):
    gpu = known.json["gpu"]
    copies = {copy["direction"]: (copy["calls"], copy["bytes"], copy["pageable_time"] > 0) for copy in gpu["copies"]}
    assert copies == {"host_to_device": (2, 12 * MB, True), "device_to_host": (1, 2 * MB, False), "device_to_device": (1, 16 * MB, False)}
    assert (gpu["memsets"]["calls"], gpu["memsets"]["bytes"], gpu["lost_records"]) == (1, 3 * MB, 0)
    assert gpu["peak_memory_bytes"]["max"] == gpu["devices"][0]["peak_memory_bytes"] == near(96 * MB, MB)
    assert known.seconds("move_data", "gpu_total") == pytest.approx(sum(row["time"]["sum"] for row in [*gpu["copies"], gpu["memsets"]]))
    jsonschema.validate(known.json, json.loads((ROOT / "docs/report.schema.json").read_text()))


def test_work_is_on_the_line_that_launched_it(known):
    source = (PROGRAMS / "gpu/gpu_work.c").read_text().splitlines()
    top = known.json["gpu"]["sites"][0]
    assert (top["name"], top["caller"], top["calls"]) == (RELAX, "smooth", 24) and "smooth's line" in source[top["line"] - 1]
    assert f"relax from smooth (gpu_work.c:{top['line']})" in known.text("-O", "gpu")
    assert re.search(r"(?s)GPU Kernels.*relax.*GPU Copies.*host to device.*While the GPU Is Idle", known.text())
    assert known.function(RELAX)["kind"] == "gpu"


@stand_in_only
@pytest.mark.parametrize("optimisation", ["-O0", "-O2"])
def test_a_compilers_launch_stubs_are_left_out(optimisation):
    report = profile(build("gpu/launch_stubs.cpp", optimisation, *header_flags(), *driver_flags()), options=["-g", "gpu"], env=variables())
    line = 1 + ["the launch" in line for line in (PROGRAMS / "gpu/launch_stubs.cpp").read_text().splitlines()].index(True)
    assert [stack[-2:] for stack, _ in report.stacks("--metric", "device_time")] == [["main", RELAX]]
    assert f"launch_stubs.cpp:{line}  main" in report.text("-O", "lines", "--metric", "device_time")


def test_stacks_regions_and_comparisons_in_device_time(known):
    stacks = collections.Counter()
    for stack, seconds in known.stacks("--metric", "device_time"):
        stacks[tuple(stack[stack.index("known") + 1 :] if "known" in stack else stack[-2:])] += seconds
    assert stacks["smooth", RELAX] == spun(0.1) and stacks["adapt", "smooth", RELAX] == spun(0.02) and stacks["adapt", REFINE] == spun(0.02)
    assert known.row("relax", "--metric", "device_time") == ("GPU", spun(0.13))
    inside = json.loads(known.text("--format", "json", "--region", "adapting"))["gpu"]["kernels"]
    assert {kernel["name"]: kernel["calls"] for kernel in inside} == {RELAX: 4, REFINE: 10}

    longer = on_gpu("launches", 0, 60, 0.005)
    judged = run(REPORT, "--fail-on-regression", 5, "--metric", "device_time", "--format", "json", known.folder, longer.folder)
    assert judged.returncode == 1 and RELAX in [item["name"] for item in json.loads(judged.stdout)["regressions"]]
    assert "relax" in run(REPORT, "--compare", "-O", "gpu", known.folder, longer.folder).stdout


def test_streams_are_tracks_and_linked_to_their_launches(known):
    events = chrome_events(known)
    titles = {event["tid"]: event["args"]["name"] for event in events if event.get("name") == "thread_name"}
    bars = [bar for bar in slices_of(events) if bar.name == RELAX]
    assert len(bars) == 25 and sum(bar.end - bar.begin for bar in bars) == spun(0.13)
    arrows = collections.defaultdict(dict)
    for event in (event for event in events if event["ph"] in "sf"):
        arrows[event["id"]][event["ph"]] = event
    assert len(arrows) == 25 + 22 + 5
    for arrow in arrows.values():
        assert re.fullmatch(r"GPU 0 \(stream \d+\): kernels and copies", titles[arrow["f"]["tid"]])
        assert "thread" in titles[arrow["s"]["tid"]] and arrow["s"]["ts"] <= arrow["f"]["ts"]
    assert len({arrow["s"]["tid"] for arrow in arrows.values()}) == 2
    assert len(re.findall(r"(?m)^ENTER .*mesh::refine", otf2_events(known))) == 22


def test_overlap_counts_once():
    report = on_gpu("two_streams")
    launching = float(report.launch.stdout.split()[1])
    assert kernels(report) == {RELAX: (2, spun(0.6))}
    assert 0.299 < report.json["gpu"]["busy"]["sum"] == report.json["gpu"]["devices"][0]["busy"] < 0.306 + launching


@stand_in_only
def test_each_device_has_its_own_share():
    report = on_gpu("two_devices")
    devices = report.json["gpu"]["devices"]
    assert [(device["number"], device["name"], device["busy"]) for device in devices] == [(0, "Stand-in", spun(0.05)), (1, "Stand-in", spun(0.1))]
    assert devices[1]["busy_percent"] == pytest.approx(10 / report.run["wall_seconds"], rel=0.01)


@pytest.mark.alone
def test_idle_time_goes_to_what_the_main_thread_was_doing():
    report = on_gpu("take_turns")
    timed = collections.Counter()
    for name, seconds in map(str.split, report.launch.stdout.splitlines()):
        timed[name] += float(seconds)
    gpu, slack = report.json["gpu"], 0.04 + report.launch.stolen_seconds + report.waiting_for_core()
    assert gpu["busy"]["sum"] == spun(0.4) and gpu["busy"]["sum"] + gpu["idle"]["sum"] == pytest.approx(report.run["wall_seconds"], rel=0.001)
    idle = {name: report.seconds(name, "gpu_idle") for name in ("prepare", "nap", "work_meanwhile", "cuCtxSynchronize")}
    assert idle == {"prepare": near(timed["prepare"], slack), "nap": near(timed["nap"], slack), "work_meanwhile": near(0, slack), "cuCtxSynchronize": near(0, slack)}
    assert list(gpu_findings(report)) == ["idle_gpu"] and "in prepare;" in gpu_findings(report)["idle_gpu"]["text"]

    before = json.loads(report.text("--format", "json", "--window", "0-0.15"))
    length = before["run"]["window"]["to"]
    assert (before["gpu"]["kernels"], before["gpu"]["busy"]["sum"]) == ([], 0) and before["gpu"]["idle"]["sum"] == near(length, slack)
    after = json.loads(report.text("--format", "json", "--window", "0.15-100"))["gpu"]
    assert (after["busy"]["sum"], after["kernels"][0]["time"]["sum"]) == (spun(0.4), spun(0.4))


@pytest.mark.alone
@stand_in_only
@pytest.mark.parametrize(
    "work, expected",
    [
        (["launches", 0, 60000, 1e-6], ["tiny_launches"]),
        (["launches", 0, 2000, 2e-4], []),
        (["copies", "pageable", 0], ["pageable_copies"]),
        (["copies", "pinned", 0], ["gpu_copies"]),
        (["copies", "pinned", 0.4], []),
    ],
    ids=["tiny launches", "large launches", "pageable copies", "pinned copies", "copies beside a kernel"],
)
def test_findings(work, expected):
    assert list(gpu_findings(on_gpu(*work))) == expected


@stand_in_only
@pytest.mark.parametrize("devices, is_sick", [((0, 0), True), ((0, 1), False), ((0, 0, 1), False)])
def test_ranks_that_share_a_gpu_while_another_is_free(devices, is_sick):
    report = as_ranks(*(["launches", device, 10 * (1 + rank), 0.03] for rank, device in enumerate(devices)))
    finding = gpu_findings(report).get("shared_gpu")
    assert bool(finding) == is_sick and (not finding or "ranks 0-1 all use GPU 0, while 1 other" in finding["text"])
    time = report.json["gpu"]["kernels"][0]["time"]
    assert (time["min"], time["max"], time["max_rank"]) == (spun(0.3), spun(0.3 * len(devices)), len(devices) - 1)
    assert report.json == Report("ranks").json


@stand_in_only
def test_every_one_of_many_launches_is_counted_or_lost():
    report = on_gpu("launches", 0, 300000, 1e-6)
    (calls, seconds), lost = kernels(report)[RELAX], report.json["gpu"]["lost_records"]
    assert 300000 - lost <= calls <= 300000 and seconds == pytest.approx(calls * 1e-6)
    assert ("were lost" in report.notes) == (lost > 0)


@pytest.mark.alone
def test_a_kill_loses_at_most_a_second():
    with start(PRUN, "-g", "gpu", "-o", "killed", gpu_work(), "endless", env=variables()) as job:
        while int(job.stdout.readline()) < 15:
            continue
        os.killpg(job.pid, signal.SIGKILL)
        done = 15 + len(job.communicate()[0].split())
    report = Report("killed")
    assert done - 10 <= kernels(report)[RELAX][0] <= done + 1
    # The work that was lost must not pass for idle time.
    assert report.json["gpu"]["idle"]["sum"] <= report.run["wall_seconds"] - 0.1 * done + 0.01


def test_work_that_outlasts_the_program_is_counted_as_lost():
    report = on_gpu("unfinished")
    assert kernels(report) == {RELAX: (2, spun(0.01))} and report.json["gpu"]["lost_records"] == 1 and "were lost" in report.notes


def test_work_that_is_launched_in_a_pause_is_left_out():
    assert kernels(on_gpu("paused")) == {RELAX: (3, spun(0.015))}


def test_a_fork_and_the_environment_are_unharmed():
    assert kernels(on_gpu("forking")) == {RELAX: (3, spun(0.015))}


def test_the_programs_of_a_script_add_up_but_for_their_memory():
    report = profile("sh", "-c", '"$0" known; "$0" known', gpu_work(), options=["-g", "gpu"], env=variables())
    assert kernels(report)[RELAX] == (50, spun(0.26))
    assert [device["peak_memory_bytes"] for device in report.json["gpu"]["devices"]] == [near(96 * MB, MB)]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("when, own_kernels, note", [("early", 17, "not measured: the program or another tool"), ("late", 14, "only until the program began")])
def test_a_program_that_uses_cupti_keeps_it(when, own_kernels, note, mode):
    report = on_gpu("own_profiler", when, options=["-g", "gpu", "--inject", mode], env={"PRUN_CUPTI": cupti()})
    assert report.launch.stdout == f"{own_kernels}\n"
    assert len(warnings_of(report)) == 1 and note in report.notes
    assert report.json["gpu"] is None if when == "early" else kernels(report) == {RELAX: (3, spun(0.015))}


@stand_in_only
@pytest.mark.parametrize(
    "given, cause",
    [
        ({"PRUN_CUPTI": "/nowhere"}, "was not found; set PRUN_CUPTI"),
        ({"PRUN_CUPTI": "libm.so.6"}, "CUDA 12 and 13 only"),
        ({"STAND_IN_VERSION": 17}, "CUDA 12 and 13 only"),
        ({"STAND_IN_VERSION": 140000}, "CUDA 12 and 13 only"),
        ({"STAND_IN_REFUSES": 1}, "CUPTI did not start"),
        ({"CUDA_INJECTION64_PATH": "libm.so.6"}, "another tool profiles it"),
    ],
    ids=["missing", "another library", "old", "new", "refusing", "another tool"],
)
def test_without_a_usable_cupti_there_is_one_warning(given, cause):
    report = on_gpu("launches", 0, 3, 0.001, env=given)
    (warning,) = warnings_of(report)
    assert cause in warning and report.json["gpu"] is None and report.functions[0]["gpu_total"] is None


@stand_in_only
@pytest.mark.parametrize("place", ["toolkit/extras/CUPTI/lib64", "site-packages/nvidia/cu13/lib", "site-packages/nvidia/cuda_cupti/lib", "given"])
def test_cupti_is_found(place):
    Path(place).mkdir(parents=True)
    shutil.copy(cupti(), place)
    Path("site-packages").mkdir(exist_ok=True)
    extension = Path(shutil.copy(build("gpu/torch_engine.c", *LIBRARY, *header_flags(), *driver_flags()), "site-packages/extension.so")).resolve()
    given = {"toolkit": {"CUDA_HOME": "toolkit"}, "site-packages": {"LD_PRELOAD": extension}, "given": {"PRUN_CUPTI": "given"}}[place.split("/")[0]]
    assert kernels(profile(gpu_work(), "launches", 0, 3, 0.001, options=["-g", "gpu"], env=given)) == {RELAX: (3, spun(0.003))}


def test_without_the_group_the_header_says_what_to_add():
    report = on_gpu("launches", 0, 3, 0.001, options=[])
    assert "time on the GPU is not measured; for that, run prun -g gpu" in report.notes and report.json["gpu"] is None
    assert "run prun -g gpu" in run(REPORT, "-O", "gpu", report.folder).stdout


def test_a_job_without_a_gpu_hears_nothing_of_one():
    report = profile("true", options=["-w"])
    assert "GPU" not in report.launch.stderr + report.text() and report.json["gpu"] is None


@pytest.mark.alone
@stand_in_only
def test_python_and_a_backward_pass_on_another_thread():
    engine = build("gpu/torch_engine.c", *LIBRARY, *header_flags(), *driver_flags(), name="libtorch_cpu.so")
    Path("torch/autograd").mkdir(parents=True)
    Path("torch/autograd/graph.py").write_text("def _engine_run_backward(engine):\n    engine.run_backward()\n")
    Path("train.py").write_text(
        "import ctypes, sys\nfrom torch.autograd.graph import _engine_run_backward\nengine = ctypes.CDLL(sys.argv[1])\n"
        "def train_critic():\n    engine.forward()\n    _engine_run_backward(engine)\n"
        "def train_generator():\n    _engine_run_backward(engine)\n"
        "for _ in range(2):\n    train_critic(), train_critic(), train_generator()\n"
    )
    report = profile("/usr/bin/python3", "train.py", engine, options=["-g", "gpu"], env=variables())
    totals = {name: report.seconds(name, "gpu_total") for name in ("train_critic", "train_generator", "engine_thread")}
    assert totals == {"train_critic": spun(0.12), "train_generator": spun(0.04), "engine_thread": spun(0.12)}
