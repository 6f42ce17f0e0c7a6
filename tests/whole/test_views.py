"""The text views, their filters, and CrayPat's spellings."""

import csv
import gzip
import io
import json
import os
import pty
import re
import shutil
import subprocess
import termios
from pathlib import Path

import pytest

from annotated import regions_program
from harness import PROGRAMS, PRUN, REPORT, ROOT, Report, near, need_perf_events, profile, run
from samples import faults_program, page_data

pytestmark = pytest.mark.side_by_side

PAIR = "LAMMPS_NS::PairLJCut::compute"
VIEWS = re.findall(r'(?m)^VIEW\("(.*?)"', (ROOT / "reports" / "analysis" / "views.def").read_text())


def rows_of(text):
    """Each row's cells, with the label last and still indented."""
    lines = [line.lstrip("|").split(" | ") for line in text.splitlines() if line.startswith("|") and " | " in line]
    return [[cell.strip() for cell in cells[:-1]] + [cells[-1]] for cells in lines]


def seconds(cell):
    return 0 if cell == "--" else float(cell)


def test_views_agree_on_lammps(lammps):
    wall = lammps.run["wall"]["mean"]
    table = {name: float(cells[1]) for name, (_, cells) in lammps.tables("-T")[0].items()}
    tree, callers, lines = (rows_of(lammps.text("-T", "-O", view).split("\nNot shown")[0]) for view in ("calltree", "callers", "lines"))
    balance = {row[-1]: row for row in rows_of(lammps.text("-T", "-O", "load_balance"))}
    paths = [line.rsplit(None, 4) for line in lammps.text("-T", "-O", "runtime-report").split("Time %\n")[1].splitlines()]
    assert table[PAIR] > 0.1
    for name in (PAIR, "MPI_Send", "MPI_Init"):
        same = near(table[name], 1e-4)
        assert sum(seconds(row[2]) for row in tree if row[-1].strip() == name) == same
        assert [float(row[1]) for row in callers if row[-1] == name] == [same]
        assert float(balance[name][0]) == same
    pair = lammps.function(PAIR + "(int, int)")
    assert sum(float(row[2]) for row in paths if row[0].strip() == PAIR) == near(pair["total"]["mean"], 1e-4)
    assert sum(float(row[1]) - seconds(row[2]) for row in lines if row[-1].endswith(PAIR)) == near(pair["self"]["mean"], 1e-4)
    assert balance[PAIR][4] == f"{pair['charged']['max_rank']} on {lammps.run['hosts'][0]}"
    totals = [
        sum(table.values()),
        sum(seconds(row[2]) for row in tree),
        sum(float(row[1]) for row in tree if not row[-1].startswith(" ")),
        sum(float(row[1]) for row in callers if not row[-1].startswith(" ")),
        sum(float(row[1]) for row in lines),
        sum(float(row[2]) for row in paths if not row[0].startswith(" ")),
        sum(node["self"]["mean"] for node in lammps.json["calltree"]),
    ]
    assert totals == [near(wall, 1e-3)] * len(totals)


@pytest.fixture(scope="module")
def timed(tmp_path_factory):
    return profile(faults_program(), "timed", 0.3, 0.15, folder=tmp_path_factory.mktemp("timed") / "experiment")


def line_of(words, source="known/faults.c"):
    return next(number for number, line in enumerate((PROGRAMS / source).read_text().splitlines(), 1) if words in line)


def test_craypats_spellings(timed):
    call = f"timed:faults.c:line.{line_of('common(strtod')}"
    assert timed.text("-O", "CT") == timed.text("-O", "calltree") and timed.text("-O", "ca") == timed.text("-O", "callers")
    labels = [row[-1] for row in rows_of(timed.text("-O", "ca+src", "--threads", "all"))]
    assert labels[:2] == ["common", f"  {call}"]
    assert any(row[-1].strip() == call and float(row[1]) >= 0.25 for row in rows_of(timed.text("-O", "ct+src")))
    several = timed.text("-O", "ct, ca", "-O", "Load-Balance")
    assert several.index("Call Tree") < several.index("Their Callers") < several.index("Load Balance")


def test_craypats_settings(lammps):
    rows = rows_of(lammps.text("-s", "pe=ALL"))
    at = next(at for at, row in enumerate(rows) if row[-1] == PAIR)
    spread = lammps.function(PAIR + "(int, int)")["charged"]
    assert [row[-1].strip() for row in rows[at + 1 : at + 3]] == ["pe.0", "pe.1"]
    assert sorted(float(row[1]) for row in rows[at + 1 : at + 3]) == near([spread["min"], spread["max"]], 1e-5)
    counted = profile(faults_program(), "imbalance", "well", options=["-g", "mpi"])
    assert "MPI_Comm_rank" not in counted.tables()[0] and "MPI_Comm_rank" in counted.tables("-s", "traced_functions=show")[0]


def test_craypats_variables():
    env = {"PAT_RT_PERFCTR": "PAPI_TOT_CYC, page-faults", "PAT_RT_EXPDIR_NAME": "named"}
    assert run(PRUN, "true", env=env).returncode == 0
    assert [event["name"] for event in Report("named").json["events"]] == ["PAPI_TOT_CYC", "page-faults"]
    assert [event["name"] for event in profile("true", options=["-E", "task-clock"], env=env).json["events"]] == ["task-clock"]
    assert "CrayPat's groups" in profile("true", env={"PAT_RT_PERFCTR": 1}, folder="group").launch.stderr


def test_lines_show_the_source_where_it_is_at_hand():
    shutil.copy(PROGRAMS / "burn.h", ".")
    Path("app.c").write_text('#include "burn.h"\nint main(void)\n{\n\tBURN(0.3); /* hot */\n\tBURN(0.1);\n}\n')
    os.utime("app.c", (1, 1))
    assert run("gcc", "-O2", "-g", "app.c", "-o", "app").returncode == 0
    report = profile("./app")
    assert [(line["line"], line["cpu_time"]["sum"]) for line in report.json["lines"][:2]] == [(4, near(0.3, 0.05)), (5, near(0.1, 0.04))]
    assert re.search(r"\d\.\d% +4 \|     BURN\(0.3\); /\* hot \*/", report.text("-O", "lines"))
    Path("app.c").touch()
    assert "has changed since the run" in report.text("-O", "lines")
    Path("app.c").unlink()
    assert "not at hand" in report.text("-O", "lines") and "app.c:4  main" in report.text("-O", "lines")


def test_one_line_number_in_two_files_of_a_function():
    Path("first.inc").write_text('BURN(0.1); REQUIRE(write(1, "1", 1) == 1);\n')
    Path("second.inc").write_text('BURN(0.3); REQUIRE(write(1, "22", 2) == 2);\n')
    Path("app.c").write_text('#include "burn.h"\n#include <unistd.h>\nint main(void)\n{\n#include "first.inc"\n#include "second.inc"\n}\n')
    assert run("gcc", "-O1", "-g", "-I", PROGRAMS, "app.c", "-o", "app").returncode == 0
    report = profile("./app", options=["-g", "io"])
    lines = {Path(line["file"]).name: line["cpu_time"]["sum"] for line in report.json["lines"] if line["line"] == 1}
    assert lines == {"first.inc": near(0.1, 0.04), "second.inc": near(0.3, 0.05)}
    assert {Path(site["file"]).name: site["bytes"] for site in report.json["io"]["sites"]} == {"first.inc": 1, "second.inc": 2}
    report.text("--format", "pprof", "-o", "app.pb.gz")
    for name in lines:
        assert f"main:{name}:line.1" in report.text("-T", "-O", "ct+src")
        assert name.encode() in gzip.decompress(Path("app.pb.gz").read_bytes())


def test_filters(lammps):
    def names(*options):
        return set(lammps.tables("-T", *options)[0])

    spread = lammps.function(PAIR + "(int, int)")["charged"]
    assert lammps.row(PAIR, "--ranks", spread["max_rank"])[1] == near(spread["max"], 1e-5)
    assert "missing" not in lammps.text("--ranks", 1) and "Only:       ranks 1" in lammps.text("--ranks", 1)
    assert {group for group, _ in lammps.tables("-T", "--group", "mpi")[0].values()} == {"MPI"}
    assert "MPI_Send" in names("--group", "mpi") and PAIR not in names("--group", "mpi")
    below = names("--function", "*commbrick*")
    assert "MPI_Send" in below and not below & {PAIR, "MPI_Init"}
    assert PAIR in names("--function", "compute")


def test_filter_by_thread():
    report = profile(faults_program(), "uneven", "sick", env={"OMP_WAIT_POLICY": "passive"})
    assert report.row("refine", "--threads", "1")[1] == near(1, 0.1)
    assert report.row("refine", "--threads", "0")[1] == near(0.1, 0.04)
    assert report.row("refine", "--threads", "all")[1] == near(1.1, 0.1)
    assert "--threads all" in report.text("-O", "ct")


@pytest.mark.parametrize(
    "options,words",
    [
        (["--function", "refin"], "did you mean refine?"),
        (["--region", "solve"], "no region 'solve'"),
        (["--group", "MPO"], "did you mean MPI?"),
        (["--ranks", "5"], "from 0 to 0"),
        (["--threads", "9"], "-O threads"),
        (["--event", "cycles"], "prun -E"),
        (["--event", "cycles", "--format", "json"], "prun -E"),
        (["--metric", "heap_live"], "heap"),
        (["--metric", "peak_memory_bytes"], "peak_memory_bytes"),
        (["--metric", "waiting", "--threads", "main"], "off_cpu"),
        (["--metric", " "], "-O metrics"),
        (["--window", "3"], "FROM-TO"),
        (["--window", "2-1"], "must end after"),
        (["--window", "500-600"], "500"),
        (["--format", "csv", "--table", "x"], "choose from: main_thread"),
        (["-O", "caltree"], "did you mean calltree?"),
        (["-s", "sort=x"], "pe=ALL"),
        (["--format", "otf2"], "-o"),
    ],
)
def test_filter_that_names_nothing(timed, options, words):
    result = run(REPORT, *options, timed.folder)
    assert (result.returncode, result.stdout) == (2, "") and words in result.stderr


def test_views_for_an_event():
    need_perf_events()
    report = profile(regions_program(), "faults", options=["-E", "page-faults"])
    total = report.json["events"][0]["total"]
    for view in ("profile", "ct", "ca", "lines"):
        text = report.text("-O", view, "--event", "PAGE-FAULTS")
        assert int(re.search(r"100.0% \| +([\d,]+)", text)[1].replace(",", "")) == near(total, 20)
    assert int(re.search(r"inner +(\d+)", report.text("-O", "runtime-report", "--event", "page-faults"))[1]) == near(700, 100)
    assert sum(int(line.split()[-1]) for line in report.text("--format", "folded", "--event", "page-faults").splitlines()) == near(total, 20)


def test_runtime_report_of_regions():
    report = profile(regions_program(), "nested")
    heading, *rows = report.text("-O", "runtime-report").split("\n\n")[1].splitlines()
    assert heading.split("  ")[0] == "Path" and heading.endswith("Min time/rank Avg time/rank Max time/rank     Time %")
    assert [row.rsplit(None, 4)[0] for row in rows] == ["main", "  outer", "    inner", "    asleep"]
    assert float(rows[2].split()[2]) == near(report.json["regions"][1]["total"]["mean"], 1e-6)


NEWER_VIEWS = {"python": "no Python frames", "phases": "no time axis", "peers": "earlier prun", "waits": "earlier prun", "gpu": "run prun -g gpu"}


@pytest.mark.parametrize("view", NEWER_VIEWS)
def test_an_old_experiment_says_which_views_it_cannot_give(view):
    report = Report(shutil.copytree(ROOT / "tests" / "views" / "v1", "v1"))
    assert NEWER_VIEWS[view] in report.text("-O", view)


@pytest.mark.parametrize("view", [view for view in VIEWS if view not in NEWER_VIEWS])
def test_every_view_is_in_every_format_and_can_be_filtered(view):
    report = Report(shutil.copytree(ROOT / "tests" / "views" / "v1", "v1"))
    tables, on_one_rank = (json.loads(report.text("-O", view, "--format", "json", *only))["tables"] for only in ([], ["--ranks", 1]))
    text = report.text("-O", view)
    page = page_data(report, "-O", view)
    # Every rank of this run has ended, so `now` has no rows.
    assert any(table["rows"] for table in tables) == (view != "now") == (on_one_rank != tables)
    for table in filter(lambda table: table["rows"], tables):
        sheet = list(csv.DictReader(io.StringIO(report.text("-O", view, "--format", "csv", "-T", "--table", table["key"]))))
        assert len(sheet) >= len(table["rows"]) and [key for key, value in table["rows"][0].items() if isinstance(value, str) and sheet[0][key] != value] == []
        (shown,) = [each for each in page["tables"] if each["key"] == table["key"]]
        assert [row["label"] for row in shown["rows"] if row["label"].strip() not in text] == [] != shown["rows"]


def test_two_functions_of_one_name_never_share_a_label():
    for name, seconds in (("one", 0.06), ("two", 0.12)):
        Path(f"{name}.c").write_text(f'#include "burn.h"\nstatic NOINLINE void work(void) {{ BURN({seconds}); free(*(void *volatile *)&(void *){{malloc(1)}}); }}\nvoid (*{name})(void) = work;\n')
    Path("app.c").write_text("extern void (*one)(void), (*two)(void);\nint main(void) { one(); two(); }\n")
    assert run("gcc", "-O1", "-g", "-I", PROGRAMS, "app.c", "one.c", "two.c", "-o", "app").returncode == 0
    report = profile("./app", options=["-g", "heap"])
    labels = {"work (one.c:2)", "work (two.c:2)"}
    for options in [["-O", view] for view in ("profile", "ct", "ca", "lines", "lb", "runtime-report", "heap")] + [["--format", name] for name in ("folded", "json")]:
        assert set(re.findall(r"work \(\w+.c:2\)", report.text(*options))) == labels, options


def test_two_times_of_one_function_are_explained():
    """This run was made on a crowded machine."""
    report = Report(shutil.copytree(ROOT / "tests" / "views" / "v1", "v1"))
    (counted,) = [row["time"]["mean"] for row in report.json["mpi"]["functions"] if row["name"] == "MPI_Bcast"]
    both = f"MPI_Bcast has {report.function('MPI_Bcast')['charged']['mean']:.2f} s in the profile and {counted:.2f} s among"
    assert re.search(rf"Note: +{both}.*\[waiting for a core\]", report.text())


def test_a_stripped_program_gets_one_hint():
    assert run("strip", "-o", "bare", faults_program()).returncode == 0
    text = profile("./bare", "timed", 0.1, 0).text()
    assert text.count("bare is stripped") == 1 and "PRUN_DEBUG_PATH" in text


def at_a_terminal(*command, columns, env=None):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    with subprocess.Popen([str(word) for word in command], stdout=theirs, env={"TERM": "xterm", **(env or {})}):
        os.close(theirs)
        output = b""
        with open(ours, "rb", buffering=0) as screen:
            try:
                while more := screen.read(65536):
                    output += more
            except OSError:
                return output.decode()
    return output.decode()


def test_text_fits_the_terminal_and_only_there_has_colour(lammps):
    options = ["-O", "profile,ct,ca,lines,runtime-report", lammps.folder]
    shown = at_a_terminal(REPORT, *options, columns=80)
    assert "\x1b[1m" in shown and max(map(len, re.sub(r"\x1b\[[\d;]*m", "", shown).splitlines())) <= 80
    assert "\x1b" not in at_a_terminal(REPORT, *options, columns=80, env={"NO_COLOR": "1"}) + lammps.text(*options[:-1])
