"""Reads the Chrome export of a timeline."""

import collections
import json

Slice = collections.namedtuple("Slice", "rank track category name begin end depth")


def chrome_events(report):
    return json.loads(report.text("--format", "chrome"))["traceEvents"]


def slices_of(events):
    """Also checks that each track nests, and that its time never runs backwards."""
    stacks, latest, slices = collections.defaultdict(list), {}, []
    for event in (event for event in events if event["ph"] in "BE"):
        track = event["pid"], event["tid"]
        assert event["ts"] >= latest.get(track, 0)
        latest[track] = event["ts"]
        if event["ph"] == "B":
            stacks[track].append(event)
            continue
        begin = stacks[track].pop()
        assert begin["name"] == event["name"]
        slices.append(Slice(*track, event["cat"], event["name"], begin["ts"] / 1e6, event["ts"] / 1e6, len(stacks[track])))
    assert not any(stacks.values())
    return slices
