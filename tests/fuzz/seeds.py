"""seeds.py FOLDER: fills FOLDER/corpus from the stored experiments, and makes the two that reader.c changes."""

import shutil
import sys
from pathlib import Path

TESTS = Path(__file__).parents[1]
sys.path.append(str(TESTS / "whole"))
sys.dont_write_bytecode = True

from experiment_files import Reader, string, unseal

SEALED, PROFILE, TIMELINE, NAMES, KINDS = range(5)
OUTPUTS = 64
TIMELINE_OUTPUTS = 8


def seeds_of(experiment):
    """Each as its kind, version, choice of output, and input."""
    for number, path in enumerate(sorted(experiment.glob("ranks/*/*.rank"))):
        version, payload, rest = unseal(path.read_bytes())
        epochs = unseal(Reader(rest).string())[1] if rest else b""
        yield SEALED, version, 0, path.read_bytes()
        yield from ((PROFILE, version, output, string(epochs) + payload) for output in range(number, OUTPUTS, 2))
    for path in sorted(experiment.glob("ranks/*/*.trace")):
        version, payload, _ = unseal(Reader(path.read_bytes()).string())
        yield from ((TIMELINE, version, output, payload) for output in range(TIMELINE_OUTPUTS))
    for path in sorted(experiment.glob("names/*")):
        version, payload, _ = unseal(path.read_bytes())
        yield NAMES, version, 0, payload


formats, folder = TESTS / "formats", Path(sys.argv[1])
seeds = [seed for experiment in sorted(formats.iterdir()) for seed in seeds_of(experiment)]
for number, (kind, version, output, data) in enumerate(seeds):
    (folder / "corpus" / str(number)).write_bytes(bytes([kind + KINDS * (version - 1), output]) + data)
shutil.copytree(formats / "v2-traced", folder / "any-profile", ignore=shutil.ignore_patterns("1.*"))
# Its ranks are on two hosts, so their clocks are aligned too.
shutil.copytree(formats / "v2-traced", folder / "any-timeline")
