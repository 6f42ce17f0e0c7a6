"""Seeded random begins and ends, held against the rules in docs/regions.md."""

import random
from collections import Counter
from pathlib import Path

import pytest

from annotated import WITH_LIBPRUN, calls_by_path
from harness import build, near, profile

pytestmark = pytest.mark.side_by_side
NAMES = {"p": ["a", "b", "c"], "t": ["x", "y", "z"]}
DEEPEST = 7


def random_script(seed, disorder):
    """Its lines, the calls that each path must get, and whether a begin or an end is missing."""
    chance = random.Random(seed)
    lines, calls, open_regions, is_mismatched = [], Counter(), [], False
    while len(lines) < 1500 or open_regions:
        api = chance.choice("pt")
        name = chance.choice(NAMES[api])
        if len(lines) < 1500 and len(open_regions) < DEEPEST and (not open_regions or chance.random() < 0.5):
            open_regions.append((api, name))
            calls["/".join(name for _, name in open_regions)] += 1
            lines.append(f"+{api} {name}")
            continue
        if chance.random() >= disorder:
            api, name = open_regions[-1]
        lines.append(f"-{api} {name}")
        if (api, name) not in open_regions:
            is_mismatched = True
            continue
        ending = max(at for at, region in enumerate(open_regions) if region == (api, name))
        inside = open_regions[ending + 1 :]
        is_mismatched |= any(other == api for other, _ in inside)
        open_regions[ending:] = [region for region in inside if region[0] != api]
    return lines, calls, is_mismatched


@pytest.mark.parametrize("seed,disorder", [(1, 0), (2, 0), (3, 0.01), (4, 0.1), (5, 0.3), (6, 0.9)])
def test_any_order_gives_exact_calls_and_times_that_add_up(seed, disorder):
    lines, calls, is_mismatched = random_script(seed, disorder)
    Path("script").write_text("\n".join(lines))
    report = profile(build("known/region_script.c", *WITH_LIBPRUN), "script")
    assert {path: count for path, count in calls_by_path(report).items() if count} == calls
    assert ("mismatched" in report.notes or "missing end" in report.notes) == is_mismatched == (disorder > 0)
    rows = report.json["regions"]
    inside = Counter()
    for row in rows:
        inside[tuple(row["path"][:-1])] += row["total"]["sum"]
    for row in rows:
        assert row["self"]["sum"] >= 0
        assert row["total"]["sum"] == near(row["self"]["sum"] + inside[tuple(row["path"])], 1e-7)
