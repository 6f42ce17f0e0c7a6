"""Many ranks and many threads: the merge, its cache, and the load on a shared file system."""

import json
import os
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from annotated import regions_program
from harness import PRUN, REPORT, Report, build, near, need, need_perf_events, profile, run
from samples import faults_program, page_data, with_ranks

pytestmark = pytest.mark.side_by_side

RANKS = 2500


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    """With something in every part of the model."""
    folder = tmp_path_factory.mktemp("real") / "experiment"
    return profile(regions_program(), "threads", 2, options=["-w", "-g", "heap", "-E", "page-faults"], folder=folder)


def json_of(folder, *under):
    result = run(*under, REPORT, "--format", "json", folder)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def test_merge_is_the_same_by_one_thread_by_many_and_from_the_cache(real):
    folder = with_ranks(real, "many", RANKS)
    first = json_of(folder)
    assert sorted(os.listdir("many/merged")) == ["0", "1", "2"]
    assert json_of(folder) == first
    shutil.rmtree("many/merged")
    assert json_of(folder, "taskset", "-c", min(os.sched_getaffinity(0))) == first


def test_batches_merge_to_what_one_pass_gives(real):
    report = Report(with_ranks(real, "many", RANKS))
    in_one_pass = report.text("-T", "-s", "pe=ALL", "-O", "lb,ct,lines,runtime-report,io,threads,counters")
    in_batches = report.text("-T", "-O", "lb,ct,lines,runtime-report,io,threads,counters")
    number = re.compile(r"\d[\d,]*(?:\.\d+)?")
    assert number.sub("N", in_batches) == number.sub("N", in_one_pass)
    # Sums in another order can round the other way in the last digit.
    digits = [[int(re.sub("[,.]", "", text)) for text in number.findall(whole)] for whole in (in_batches, in_one_pass)]
    assert digits[0] == pytest.approx(digits[1], abs=1)
    assert [row["calls"] for row in report.json["regions"]] == [RANKS * row["calls"] for row in real.json["regions"]]
    walls = [rank["wall"] for rank in report.json["per_rank"]]
    assert walls[report.run["wall"]["max_rank"]] == max(walls) and len(walls) == RANKS


def seconds_by_name(reports, key):
    sums = Counter()
    for report in reports:
        for function in report["functions"]:
            sums[function["name"]] += function[key]["sum"]
    return dict(sums)


def test_ranks_that_share_no_stacks_are_folded_alike_by_any_merge():
    need_perf_events()
    ranks = [0, 1, 2, 1000]
    for rank in ranks:
        job = {"OMPI_COMM_WORLD_RANK": rank, "OMPI_COMM_WORLD_SIZE": 1001, "PMIX_NAMESPACE": "job"}
        assert run(PRUN, "-o", "wide", "-F", 2000, build("known/wandering.c"), 0.25, env=job).returncode == 0
    first = json_of("wide")
    whole = json.loads(first)
    alone = [json.loads(run(REPORT, "--format", "json", "--ranks", rank, "wide").stdout) for rank in ranks]
    assert ["[small paths]" in "".join(report["run"]["notes"]) for report in [whole, *alone]] == [True] + [False] * len(ranks)
    for key in ("self", "total", "cpu_self", "cpu_total", "charged"):
        assert seconds_by_name([whole], key) == near(seconds_by_name(alone, key), 1e-9)
    wall = page_data(Report("wide"), "-O", "summary")["profiles"][0]
    assert sum(series[0] for *_, series in wall["paths"]) == near(sum(each["charged"]["mean"] for each in whole["functions"]), 1e-6)
    assert json_of("wide", "taskset", "-c", min(os.sched_getaffinity(0))) == first
    for task in range(2):
        assert run(REPORT, "--merge", "wide", env={"OMPI_COMM_WORLD_RANK": task, "OMPI_COMM_WORLD_SIZE": 2}).returncode == 0
    assert sorted(os.listdir("wide/merged")) == ["0", "1"] and json_of("wide") == first


def test_cache_follows_the_files(real):
    folder = with_ranks(real, "many", 200)
    assert Report(folder).run["ranks"] == 200
    Path("many/ranks/0/7.rank").write_bytes(b"broken")
    assert Report(folder).run["damaged_ranks"][0]["ranks"] == "7"
    Path("many/ranks/0/7.rank").unlink()
    assert Report(folder).run["missing_ranks"] == "7"
    Path("many/merged/0").write_bytes(b"broken")
    assert Report(folder).run["ranks"] == 199
    Path("rules").write_text("MINE * wanted\n")
    assert Report(folder).text("--groups", "rules").count("| MINE") > 0


def test_merge_by_the_tasks_of_a_job(real, slurm):
    need("strace")
    folder = with_ranks(real, "many", RANKS)
    expected = json_of(folder)
    shutil.rmtree("many/merged")
    merged = run("srun", "-n", 2, REPORT, "--merge", folder, env=slurm)
    assert (merged.returncode, merged.stdout) == (0, "") and merged.stderr.count("3 batches of ranks over 2 tasks") == 1
    assert json_of(folder, "strace", "-f", "-o", "calls", "-e", "trace=openat") == expected
    assert ".rank" not in Path("calls").read_text()


def test_each_task_merges_only_its_batches(real):
    with_ranks(real, "many", RANKS)
    assert run(REPORT, "--merge", "many", env={"OMPI_COMM_WORLD_RANK": 1, "OMPI_COMM_WORLD_SIZE": 2}).returncode == 0
    assert os.listdir("many/merged") == ["1"]


def test_no_folder_holds_many_files(ten_thousand):
    assert max(len(folders) + len(files) for _, folders, files in os.walk(ten_thousand.folder)) <= 1000


def test_a_rank_makes_a_handful_of_file_operations():
    need("strace")
    job = {"OMPI_COMM_WORLD_SIZE": 2, "PMIX_NAMESPACE": "job"}
    command = [PRUN, "-o", Path("shared").resolve(), faults_program(), "timed", 0.1, 0]
    run(*command, env={**job, "OMPI_COMM_WORLD_RANK": 0})
    stored = os.listdir("shared/modules")
    run("strace", "-f", "-o", "calls", "-e", "trace=%file", *command, env={**job, "OMPI_COMM_WORLD_RANK": 1})
    paths = [line.split("/shared/")[1].split('"')[0] for line in Path("calls").read_text().splitlines() if "/shared/" in line]
    modules = Counter(Path(path).stem for path in paths if path.startswith("modules/"))
    # strace can stretch the run to seconds. A save is two operations, at most once a second.
    later_saves = int(Report("shared").json["per_rank"][1]["wall"])
    assert 5 <= len(paths) - modules.total() <= 5 + 2 * later_saves, paths
    assert modules and all(count == (1 if name in stored else 4) for name, count in modules.items()), "a look at each, and three to store one"


def test_a_thousand_threads():
    report = profile(build("known/threads.c"), "thousand", timeout=120)
    assert report.run["threads"]["max"] == 1001 and report.quality["lost"] == 0
    # Each thread lives for a sample and a half, so the end of its life often has none.
    work, rest = (report.seconds(name) for name in ("crowd_work", "[not sampled]"))
    assert work > 3 and work + rest == pytest.approx(6, rel=0.2)
