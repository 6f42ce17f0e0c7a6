"""prun-report as a command."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from harness import LIBRARY, PROGRAMS, PRUN, REPORT, ROOT, Report, build, near, profile, run

pytestmark = pytest.mark.side_by_side

FORMATS = ROOT / "tests" / "formats"


@pytest.fixture
def work():
    return profile(build("known/stacks.c"), "libc_work")


@pytest.mark.parametrize(
    "arguments,words",
    [
        ([], "no experiment given"),
        (["nowhere"], "No such file"),
        (["."], "not a prun experiment"),
        (["/etc/passwd"], "not a prun experiment"),
        (["a", "b"], "give one experiment"),
        (["--formt=json", "."], "did you mean --format?"),
        (["--json", "."], "did you mean --format json?"),
        (["--HTML", "."], "did you mean --format HTML?"),
        (["--calltree", "."], "did you mean --view calltree?"),
        (["--format", "xml", "."], "choose from: text, json, folded"),
        (["-O", "nonsense", "."], "choose from: profile"),
        (["--groups", "nowhere", "."], "cannot read the group rules"),
        (["--groups", "/bin/sh", "."], "must be UTF-8 text"),
    ],
)
def test_mistakes_get_one_clear_line(arguments, words):
    result = run(REPORT, *arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert words in result.stderr


@pytest.mark.parametrize(
    "task,option",
    [
        (["--compare", "-O", "threads", "old"], ["--threads", "main"]),
        (["--compare", "old"], ["-O", "events"]),
        (["--compare", "--format", "csv", "old"], ["-O", "now"]),
        (["--compare", "--format", "html", "old"], ["-T"]),
        (["--compare", "old"], ["-s", "pe=ALL"]),
        (["--format", "json"], ["--brief"]),
        (["--format", "csv"], ["--threads", "main"]),
        (["--format", "folded"], ["--no-rollup"]),
        (["--format", "chrome"], ["--function", "main"]),
        (["--format", "chrome"], ["--group", "MPI"]),
        (["-O", "calltree"], ["-s", "traced_functions=show"]),
        (["-O", "mpi,threads"], ["--threads", "main"]),
        (["-O", "runtime-report"], ["--threads", "all"]),
        (["--merge"], ["-o", "file"]),
        (["--list-groups"], ["--format", "json"]),
    ],
    ids=" ".join,
)
def test_an_option_that_cannot_apply_changes_nothing_and_says_so(task, option):
    shutil.copytree(FORMATS / "v1-traced", "old")
    plain, warned = run(REPORT, *task, "old"), run(REPORT, *option, *task, "old")
    assert (plain.returncode, warned.returncode) == (0, 0) and warned.stdout == plain.stdout and "warning" not in plain.stderr
    (warning,) = warned.stderr.removesuffix(plain.stderr).splitlines()
    assert warning.startswith(f"prun-report: warning: {option[0]}") and "does not apply" in warning


@pytest.mark.parametrize(
    "task,option",
    [
        (["--compare", "--format", "csv", "old"], ["-O", "calltree"]),
        (["--compare", "old"], ["--group", "MPI"]),
        (["--format", "folded"], ["--threads", "main"]),
        (["--format", "chrome"], ["--no-rollup"]),
        (["--format", "html"], ["-O", "calltree"]),
        (["-O", "calltree,profile"], ["-s", "pe=ALL"]),
    ],
    ids=" ".join,
)
def test_an_option_that_applies_gets_no_warning(task, option):
    shutil.copytree(FORMATS / "v1-traced", "old")
    plain, changed = run(REPORT, *task, "old"), run(REPORT, *option, *task, "old")
    assert (changed.returncode, changed.stderr) == (0, "") and changed.stdout != plain.stdout


def test_a_finished_report_cannot_be_charged_anew():
    Path("old.json").write_text(Report(shutil.copytree(FORMATS / "v1", "old")).text("--format", "json"))
    assert "--no-rollup does not apply to 'old.json'" in run(REPORT, "--compare", "--no-rollup", "old", "old.json").stderr


def test_output_file(work):
    assert work.text("--format", "JSON", "-o", "out.json") == ""
    assert json.loads(Path("out.json").read_text()) == work.json
    full = run(REPORT, "-o", "/dev/full", work.folder)
    assert full.returncode == 2 and "No space left" in full.stderr


def test_formats_agree(work):
    assert sum(seconds for _, seconds in work.stacks()) == near(work.total("cpu_self"), 0.001)
    assert sum(seconds for _, seconds in work.stacks("--threads", "main")) == near(work.run["wall_seconds"], 0.002)
    for options in (["-T"], ["-T", "--no-rollup"]):
        rows = work.tables(*options)[0].values()
        assert sum(float(cells[1]) for _, cells in rows) == near(work.run["wall_seconds"], 0.002)


def test_rollup_can_be_turned_off():
    report = profile(build("known/stacks.c"), "formatting")
    assert report.row("snprintf") == ("STRING", near(0.3, 0.04))
    leaves = report.tables("--no-rollup")[0]
    assert len(leaves) > 2 and ("snprintf" not in leaves or float(leaves["snprintf"][1][1]) < 0.1)


def test_users_groups(work):
    Path("rules").write_bytes("\ufeff# mine\r\n\r\n  trig \t LIBM.so* , other  sin, cos # why\r\nUser libc.so* memcpy".encode())
    assert work.row("sin", "--groups", "rules")[0] == "TRIG"
    assert work.row("memcpy", "--groups", "rules")[0] == "USER"
    Path("rules").write_text("\nMINE\n")
    assert "rules, line 2:" in run(REPORT, "--groups", "rules", work.folder).stderr


@pytest.mark.parametrize("library,rule", [("libsolver.so", "SOLVER libsolver*"), ("libblas.so.9", "USER libblas*")])
def test_a_report_does_not_depend_on_the_rules_of_an_earlier_one(library, rule):
    Path("solver.c").write_text('#include "burn.h"\nstatic inline void inner(void) { BURN(0.05); }\nvoid solve(void) { inner(); }\n')
    Path("app.c").write_text("void solve(void);\nint main(void) { solve(); }\n")
    assert run("gcc", "-O2", "-g", "-I", PROGRAMS, *LIBRARY, "solver.c", "-o", library).returncode == 0
    assert run("gcc", "app.c", f"./{library}", "-o", "app").returncode == 0
    assert run(PRUN, "-o", "recorded", "./app").returncode == 0
    Path("rules").write_text(rule)
    choices = [[], ["--groups", "rules"]]

    def report(options, folder):
        return json.loads(run(REPORT, "--format", "json", *options, folder).stdout)

    copies = [shutil.copytree("recorded", f"copy{number}") for number in range(3)]
    firsts = [report(options, copy) for options, copy in zip(choices, copies)]
    assert sorted("inner" in [item["name"] for item in first["functions"]] for first in firsts) == [False, True]
    assert [report(options, copy) for options, copy in zip(choices, copies[1::-1])] == firsts
    report(choices[1], copies[2])
    os.unlink(library)
    shutil.rmtree(Path(copies[2], "modules"))
    assert "solve" in [item["name"] for item in report([], copies[2])["functions"]], "any cached names serve without the file"


def test_odd_bytes_stay_text():
    name = b'a"b;\n\xff\x1b[2J'
    os.link(shutil.copy(build("known/split.c", "-s"), "app"), name)
    report = profile(b"./" + name, 0.1, options=["--meta", b"k\xfe=<v>\n"], env={"LC_ALL": "de_DE.UTF-8"})
    assert report.run["command"][0] == './a"b;\n\ufffd\x1b[2J' and report.run["meta"] == {"k\ufffd": "<v>"}
    assert "\x1b" not in report.text()
    assert any(stack[-1].startswith('a"b:?\ufffd?[2J+0x') for stack, _ in report.stacks())


def test_a_wrapped_call_claims_no_count_among_the_regions():
    shutil.copytree(FORMATS / "v1-traced", "traced")
    among_regions, among_samples = re.findall(r"(?m)(\S+) \| MPI_Init$", Report("traced").text())[:2]
    assert (among_regions, among_samples) == ("--", "1,746")
