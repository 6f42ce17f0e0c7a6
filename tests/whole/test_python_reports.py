"""Python in the reports, on real runs. tests/unit/python_reports_test.c has the rules on made-up ones."""

import csv
import functools
import gzip
import io
import json
import os
import re
import shutil
import tempfile
from pathlib import Path

import jsonschema
import pytest

from harness import LIBRARY, REPORT, ROOT, Report, build, near, need, profile, run
from pythons import SCRIPTS, configuration, native_library
from samples import page_data

pytestmark = pytest.mark.side_by_side

SCRIPT = SCRIPTS / "reported.py"
LINES = {match[1]: number for number, text in enumerate(SCRIPT.read_text().splitlines(), 1) if (match := re.search(r"# line: (\w+)", text))}
BUSY_MODULE = "import time\nend = time.thread_time() + {}\nwhile time.thread_time() < end: sum(range(20000))\n"
RUNS = tempfile.TemporaryDirectory()


@functools.lru_cache
def reported(python):
    folder = Path(tempfile.mkdtemp(dir=RUNS.name))
    (folder / "heavy.py").write_text(BUSY_MODULE.format(0.1) + "import inner\nSIZE = 123457\n")
    (folder / "inner.py").write_text(BUSY_MODULE.format(0.06))
    options = ["-F", 1000, "-t", "-g", "io"]
    return profile(python, "-B", SCRIPT, native_library(), options=options, folder=folder / "experiment", env={"PYTHONPATH": folder})


def named(rows, name):
    """Before 3.11, names are not qualified."""
    (row,) = [row for row in rows if row["name"].rpartition(".")[2] == name and row.get("kind") != "native"]
    return row


def test_tables_have_pythons_functions_and_not_the_interpreters(python):
    report = reported(python)
    charged = {function["name"]: function["cpu_charged"]["sum"] for function in report.functions}
    expected = {"count_for": 0.32, "burn_in_c": 0.15}
    assert {name: charged[name] for name in expected} == near(expected, 0.04) and 0.13 < charged["[imports]"] <= report.seconds("[imports]")
    interpreters = [function for function in report.functions if function["kind"] == "native" and function["group"] == "PYTHON"]
    assert any(function["name"] == "_PyEval_EvalFrameDefault" for function in interpreters)
    assert not any(function["charged"]["sum"] for function in interpreters)
    for view in "profile", "ct", "ca", "ct+src", "lines", "python", "io", "threads":
        assert not re.findall(r"_PyEval|python3[\d.]*\+0x|_find_and_load", report.text("-O", view, "-T")), view
    assert any("_PyEval_EvalFrameDefault" in stack and "count_for" in stack for stack, _ in report.stacks())
    assert report.total("charged") == near(report.total("self"), 1e-6)
    assert "Python" not in report.notes and "python" not in report.notes

    assert named(report.functions, "step")["kind"] == "python"
    assert {function["group"] for function in report.functions if function["file"] == str(SCRIPT)} == {"USER"}
    (fraction,) = [function for function in report.functions if function["kind"] == "python" and function["name"].endswith("__new__") and function["file"].endswith("fractions.py")]
    assert fraction["group"] == "PYTHON" and fraction["cpu_charged"]["sum"] > 0.06
    assert max(function["charged"]["sum"] for function in report.functions if "sleep" in function["name"] or "select" in function["name"]) > 0.09


def test_the_python_view_divides_each_line(python):
    report = reported(python)
    jsonschema.validate(report.json, json.loads((ROOT / "docs/report.schema.json").read_text()))
    functions = report.json["python"]["functions"]
    lines = {row["line"]: row for row in report.json["python"]["lines"] if row["file"] == str(SCRIPT)}
    assert named(functions, "count_for")["interpreter"] == near(0.32, 0.04) and named(functions, "count_for")["native"] < 0.01
    assert lines[LINES["native"]]["native"] == near(0.15, 0.03)
    assert lines[LINES["sleep"]]["blocked"] == near(0.1, 0.02 + report.launch.stolen_seconds)
    assert lines[LINES["standard"]]["interpreter"] > 0.06
    imports = named(functions, "[imports]")
    below = {row["name"]: row["interpreter"] for row in functions if row["parent"] == imports["id"]}
    assert [below["heavy"], below["inner"]] == near([0.1, 0.06], 0.03)
    assert report.total("self") - 1e-6 <= sum(row["time"] for row in functions if row["parent"] is None) < report.total("self") + 0.02
    sheet = list(csv.DictReader(io.StringIO(report.text("-O", "python", "--format", "csv", "--function", "step"))))
    assert float(named(sheet, "count_for")["interpreter"]) == near(0.2, 0.04)


def test_a_call_is_put_down_to_a_line_of_the_script(python):
    calls = reported(python).json["io"]
    (site,) = [row for row in calls["sites"] if row["bytes"] == 123457]
    assert (site["caller"], site["file"], site["line"]) == ("save", str(SCRIPT), LINES["write"])
    (path,) = [row["stack"] for row in calls["paths"] if row["bytes"] == 123457]
    assert path[-2:] == ["<module>", "save"]
    assert {"[imports]", "[interpreter]"} <= {row["caller"] for row in calls["sites"]} and "[unknown place]" not in reported(python).text("-O", "io", "-T")


def test_every_export_tells_two_lambdas_apart(python):
    report = reported(python)
    labels = {f"<lambda> (reported.py:{function['line']})" for function in report.functions if (function["name"], function["file"]) == ("<lambda>", str(SCRIPT))}
    assert len(labels) == 2
    texts = [report.text("--format", name) for name in ("folded", "cali", "hatchet", "chrome")] + [report.text("-O", "ct")]
    report.text("--format", "pprof", "-o", "profile.gz")
    texts.append(gzip.decompress(Path("profile.gz").read_bytes()).decode(errors="replace"))
    texts.append(str(page_data(report)["functions"]))
    for text in texts:
        assert [label for label in labels if label not in text] == [] and "count_for" in text


@pytest.mark.debians_python
def test_a_comparison_names_the_function_that_grew(python):
    for name, seconds in ("before", 0.05), ("after", 0.4):
        Path("job.py").write_text("def outer():\n def grown():\n" + "".join(f"  {line}\n" for line in BUSY_MODULE.format(seconds).splitlines()) + " grown()\nouter()\n")
        Path(f"{name}.json").write_text(profile(python, "job.py", folder=name).text("--format", "json"))
    for runs in ["before", "after"], ["before.json", "after.json"]:
        for view in "profile", "ct", "lines", "python":
            result = run(REPORT, "--compare", "-O", view, *runs)
            assert (result.returncode, result.stderr) == (0, "") and "outer.<locals>.grown" in result.stdout, view


@pytest.mark.debians_python
def test_mpi4py_and_numpy_are_put_down_to_the_script(python):
    need("mpirun.openmpi")
    lines = [
        "import numpy",
        "from mpi4py import MPI",
        "def exchange():",
        "    grid = numpy.ones(3_000_000)",
        "    for _ in range(7): MPI.COMM_WORLD.Allreduce(MPI.IN_PLACE, grid)",
        "    for _ in range(9): numpy.sort(grid * grid)",
        "exchange()",
    ]
    Path("job.py").write_text("\n".join(lines))
    report = profile(python, "job.py", options=["-F", 1000, "-g", "mpi,heap"], under=["mpirun.openmpi", "-n", 1])
    (site,) = [row for row in report.json["mpi"]["sites"] if row["name"] == "MPI_Allreduce"]
    assert (site["caller"], site["line"], site["calls"]) == ("exchange", 5, 7)
    large = {row["line"]: row["bytes"] // 24_000_000 for row in report.json["heap"]["sites"] if row["bytes"] >= 24_000_000 and row["caller"] == "exchange"}
    assert large == {4: 1, 6: 18}
    assert {function["group"] for function in report.functions if "_multiarray_umath" in (function["module"] or "")} == {"NUMPY"}
    assert report.row("MPI_Init_thread")[0] == "MPI"


@pytest.mark.debians_python
def test_a_run_without_python_says_so(python):
    report = Report(shutil.copytree(ROOT / "tests/views/v1", "v1"))
    assert report.json["python"] is None and "This run has no Python frames" in report.text("-O", "python")


def finding_of(python, case, health, under=()):
    Path("heavy.py").write_text(BUSY_MODULE.format(0.5))
    report = profile(python, SCRIPTS / "faults.py", case, health, under=under, env={"PYTHONPATH": "."}, folder=health)
    return next((finding for finding in report.json["findings"] if finding["kind"] == case), None)


@pytest.mark.alone
def test_slow_imports_are_found(python):
    finding = finding_of(python, "imports", "sick")
    # Python's own imports count too, and take as long as the disk makes them.
    report = Report("sick")
    assert finding["seconds"] == near(report.seconds("[imports]", "total"), 0.02 + report.waiting_for_core())
    heavy = float(re.search(r"heavy \(([\d.]+) s\)", finding["text"])[1])
    assert heavy == near(0.5, 0.1)
    assert finding_of(python, "imports", "healthy") is None


@pytest.mark.alone
def test_a_queue_for_the_gil_is_found(python):
    finding = finding_of(python, "gil", "sick")
    if configuration(python).get("Py_GIL_DISABLED"):
        assert finding is None
    else:
        assert "mostly in count_for" in finding["text"] and 0.3 < finding["seconds"] < 0.8
    assert finding_of(python, "gil", "healthy") is None


@pytest.mark.alone
@pytest.mark.debians_python
def test_too_many_blas_threads_are_found(python):
    shutil.copy(build("python/threaded_blas.c", *LIBRARY, name="libopenblas.so"), ".")
    one_core = ["taskset", "-c", min(os.sched_getaffinity(0))]
    text = finding_of(python, "blas_threads", "sick", one_core)["text"]
    assert "3 of them in rank 0 share 1 core" in text and "OPENBLAS_NUM_THREADS and OMP_NUM_THREADS to 1 " in text
    assert finding_of(python, "blas_threads", "healthy", one_core) is None
