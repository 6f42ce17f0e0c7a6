"""Every view and format still gives what the first release gave, apart from added keys and corrected faults.

tests/views/v1 is that release's experiment of known/every_view.c on two ranks, with -w -g heap -t -E task-clock.
None of its samples fell into prun's own code, which now has a row of its own wherever it runs.
v1-reports.json.xz has what its prun-report printed, by the options that it was given."""

import csv
import io
import json
import lzma
import re
import shutil

import pytest

from cali import cali_records
from harness import REPORT, ROOT, run

pytestmark = pytest.mark.side_by_side

STORED = ROOT / "tests" / "views"
RELEASED = json.loads(lzma.decompress((STORED / "v1-reports.json.xz").read_bytes()))


def losses(old, new, place=""):
    """Where `new` does not have what `old` has."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [loss for key in old for loss in (losses(old[key], new[key], f"{place}.{key}") if key in new else [f"{place}.{key} is gone"])]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [loss for at, pair in enumerate(zip(old, new)) for loss in losses(*pair, f"{place}[{at}]")]
    # Debug files on this machine can tell where a library's function is defined.
    if old in (None, "") and re.search(r"functions\[\d+\]\.(file|line)$|^\[\d+\]\.(file|line)$", place):
        return []
    is_same = type(old) is type(new) and (new == pytest.approx(old, rel=1e-9, abs=1e-12) if isinstance(old, float) else new == old)
    return [] if is_same else [f"{place}: {old!r:.80} is now {new!r:.80}"]


def csv_values(text):
    def value(cell):
        return float(cell) if re.fullmatch(r"-?[\d.]+(e[-+]\d+)?", cell) else cell

    return [{key: value(cell) for key, cell in row.items()} for row in csv.DictReader(io.StringIO(text))]


def lost_lines(old, new):
    """Text may gain tables and notes. Its sizes of files were means over ranks, and are now true."""
    old = re.sub(r"\nI/O by File\n.*?\|=+\n(Not shown.*?\n)?", "", old, flags=re.S)
    later, lost = new.splitlines(), []
    for line in old.splitlines():
        if line in later:
            later = later[later.index(line) + 1 :]
        elif not re.search(r"oldest save is \d+ s old", line):
            lost.append(line)
    return lost


@pytest.mark.parametrize("options", RELEASED)
def test_it_still_gives(options):
    shutil.copytree(STORED / "v1", "v1")
    result = run(REPORT, *options.split(), "v1", env={"TZ": "UTC"})
    assert (result.returncode, result.stderr) == (0, "")
    old, new = RELEASED[options], result.stdout
    kind = re.search(r"--format (\w+)|$", options)[1]
    if kind == "json":
        old, new = json.loads(old), json.loads(new)
        assert set(old["run"].pop("notes")) <= set(new["run"]["notes"]) and losses(old, new) == []
    elif kind == "hatchet":
        # Its rows have no order.
        assert losses(*({**split, "data": sorted(split["data"])} for split in map(json.loads, (old, new)))) == []
    elif kind == "csv":
        assert new.startswith(old.splitlines()[0]) and losses(csv_values(old), csv_values(new)) == []
    elif kind == "cali":
        (old_rows, old_facts), (new_rows, new_facts) = cali_records(old), cali_records(new)
        assert new_facts.pop("spot.metrics").startswith(old_facts.pop("spot.metrics"))
        assert list(new_rows) == list(old_rows) and losses([old_rows, old_facts], [new_rows, new_facts]) == []
    elif kind == "folded":
        assert sorted(new.splitlines()) == sorted(old.splitlines())
    else:
        assert lost_lines(old, new) == []
