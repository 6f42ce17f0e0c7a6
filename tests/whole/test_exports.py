"""The formats for other programs, and users' text in each of them."""

import csv
import io
import json
import re
import shutil

import pytest

from cali import cali_records
from harness import REPORT, ROOT, Report, build, near, need, profile, run
from samples import ODD_NAMES, faults_program

PAIR = "LAMMPS_NS::PairLJCut::compute(int, int)"
AS_JSON = [name.decode(errors="replace") for name in ODD_NAMES]
AS_LINE = [name.replace("\n", "?") for name in AS_JSON]

pytestmark = pytest.mark.side_by_side


def keys_beyond(schema, value, whole):
    """The keys of `value` that the schema does not describe."""
    schema = {**whole["$defs"].get(schema.get("$ref", "").split("/")[-1], {}), **schema}
    schema = {**schema.get("oneOf", [{}])[0], **schema}
    if isinstance(value, list):
        return {key for item in value for key in keys_beyond(schema["items"], item, whole)}
    if not isinstance(value, dict) or "properties" not in schema:
        return set()
    known = schema["properties"]
    return {beyond for key, item in value.items() for beyond in (keys_beyond(known[key], item, whole) if key in known else [key])}


def abridged(value):
    """With only the ends of each long list, since validation is slow."""
    if isinstance(value, dict):
        return {key: abridged(item) for key, item in value.items()}
    return [abridged(item) for item in (value[:10] + value[-10:] if len(value) > 20 else value)] if isinstance(value, list) else value


def test_json_follows_its_schema(lammps, odd_names, stages):
    jsonschema = pytest.importorskip("jsonschema")
    schema = json.loads((ROOT / "docs" / "report.schema.json").read_text())
    shutil.copytree(ROOT / "tests" / "formats" / "v1", "old")
    everything = profile(faults_program(), "uneven", "sick", options=["-w", "-g", "heap", "-E", "PAPI_TOT_CYC,page-faults"])
    chosen = json.loads(stages.text("--format", "json", "-O", "profile,ca,io", "--metric", "cpu", "--window", "0.1-"))
    for report in (lammps.json, odd_names.json, Report("old").json, everything.json, stages.json, chosen):
        jsonschema.validate(abridged(report), schema)
        assert keys_beyond(schema, report, schema) == set()


def csv_rows(report, *options):
    return list(csv.DictReader(io.StringIO(report.text("--format", "csv", *options)), strict=True))


def test_csv(lammps):
    rows = {row["name"]: row for row in csv_rows(lammps)}
    assert float(rows[PAIR]["self.mean"]) == near(lammps.function(PAIR)["self"]["mean"], 1e-9) and rows[PAIR]["calls"] == ""
    assert [row["rank"] for row in csv_rows(lammps, "-O", "load_balance")] == ["0", "1"]
    assert sum(float(row["self.mean"]) for row in csv_rows(lammps, "-O", "ct")) == near(lammps.run["wall"]["mean"], 1e-4)
    assert "prun -g io" in run(REPORT, "--format", "csv", "-O", "io", lammps.folder).stderr


def pprof(report, *options, report_options=()):
    need("go")
    report.text("--format", "pprof", "-o", "profile.pb.gz", *report_options)
    result = run("go", "tool", "pprof", "-symbolize=none", *options, "profile.pb.gz", timeout=300)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("index,kind", [("cpu", "cpu_self"), ("wall", "self")])
def test_pprof_reads_it(lammps, index, kind):
    top = pprof(lammps, "-top", "-unit=ms", f"-sample_index={index}")
    assert float(re.search(rf"([\d.]+)ms .*{re.escape(PAIR)}", top)[1]) == near(1000 * lammps.seconds(PAIR, kind), 1)
    assert float(re.search(r"of ([\d.]+)ms total", top)[1]) == near(1000 * lammps.total(kind), 1)


def test_pprof_in_bytes(stages):
    assert re.search(r"60000000B .* make_grid", pprof(stages, "-top", "-cum", "-unit=B", report_options=["--metric", "heap_live"]))


def test_pprof_has_lines():
    assert re.search(r"ms +\d+: +common\(strtod", pprof(profile(faults_program(), "timed", 0.2, 0), "-list", "^timed$"))


def test_cali(lammps):
    rows, facts = cali_records(lammps.text("--format", "cali"))
    assert facts["jobsize"] == "2" and set(facts["spot.metrics"].split(",")) == set(next(iter(rows.values())))
    inclusive = sum(row["avg#inclusive#sum#time.duration"] for path, row in rows.items() if path[-1] == PAIR)
    assert inclusive == near(lammps.function(PAIR)["total"]["mean"], 1e-6)
    assert sum(row["avg#scale#sum#time.duration.ns"] for row in rows.values()) == near(lammps.run["wall"]["mean"], 1e-4)


def test_cali_has_typed_globals_an_order_and_calls():
    text = Report(shutil.copytree(ROOT / "tests" / "views" / "v1", "v1")).text("--format", "cali")
    types = {name: kind for kind, name in re.findall(r"data=(\w+),parent=\d\n.*attr=10,.*\n.*attr=8,data=(size|dt|build),", text)}
    assert types == {"size": "int", "dt": "double", "build": "string"}
    rows, _ = cali_records(text)
    order = {path[1:]: row["min#min#aggregate.slot"] for path, row in rows.items()}
    assert order[()] < order[("MPI_Init_thread",)] < order[("step",)] < order[("step", "smooth")] < order[("MPI_Finalize",)]
    assert [rows["main", "step"][f"{statistic}#sum#rc.count"] for statistic in ("min", "avg", "max", "sum")] == [4, 4, 4, 8]


def test_hatchet_has_every_rank(lammps):
    split = json.loads(lammps.text("--format", "hatchet"))
    assert split["columns"][:2] == ["path", "mpi.rank"] and all(node.get("parent", -1) < at for at, node in enumerate(split["nodes"]))
    for rank in lammps.json["per_rank"]:
        assert sum(row[2] for row in split["data"] if row[1] == rank["rank"]) == near(rank["wall"], 1e-4)


def test_odd_names_stay_text(odd_names):
    assert [row["name"] for row in odd_names.json["regions"]] == AS_JSON == list(odd_names.run["meta"].values())[: len(AS_JSON)]
    assert [row["name"] for row in csv_rows(odd_names, "-O", "runtime-report")] == [name.replace("=1", "'=1") for name in AS_LINE]
    rows, facts = cali_records(odd_names.text("--format", "cali"))
    assert [path[-1] for path in rows] == ["main", *AS_LINE] and facts['k3<"'] == AS_LINE[3] and facts["meta.region"] == "2"
    split = json.loads(odd_names.text("--format", "hatchet"))
    assert [node["label"] for node in split["nodes"]] == ["main", *AS_JSON] and len(split["data"]) == len(split["nodes"])
    events = json.loads(odd_names.text("--format", "chrome"))["traceEvents"]
    assert [event["name"] for event in events if event["ph"] == "B" and event["cat"] == "region"] == AS_JSON
    text = odd_names.text("-O", "profile,runtime-report,events,lb")
    assert all(text.count(name) >= 5 for name in AS_LINE)


@pytest.mark.parametrize("name", ["text", "json", "csv"])
def test_odd_names_stay_text_in_a_comparison(odd_names, name):
    result = run(REPORT, "--compare", "--format", name, "-O", "regions", odd_names.folder, odd_names.folder, errors="strict")
    assert result.returncode == 0 and "\ufffd\ufffd" in result.stdout and "\ufffd\n" not in result.stdout


def test_a_vast_call_tree_is_cut_down_and_still_adds_up():
    report = profile("timeout", 0.6, build("known/endings.c"), "many_stacks", options=["-q", "-F", 1000], status=124)
    nodes, wall = report.json["calltree"], report.run["wall"]["mean"]
    assert len(nodes) < 10_100 and any(node["omitted"] for node in nodes)
    assert sum(node["self"]["mean"] + node["omitted"] for node in nodes) == near(wall, 1e-4)
    paths = json.loads(report.text("--compare", "--format", "json", report.folder))["paths"]
    assert sum(path["new"] for path in paths) == near(wall, 1e-4)
