"""seeds.py FOLDER: fills FOLDER/corpus from the released experiments, and makes the two that reader.c changes."""

import shutil
import sys
import zlib
from pathlib import Path

SEALED, PROFILE, TIMELINE, NAMES, KINDS = range(5)
OUTPUTS = 32


def past_number(data, start):
    return next(at for at in range(start, len(data)) if data[at] < 0x80) + 1


def payload(sealed):
    return zlib.decompressobj().decompress(sealed[past_number(sealed, 9) :])


formats, folder = Path(__file__).parents[1] / "formats", Path(sys.argv[1])
ranks, traces, names = ([path.read_bytes() for path in sorted(formats.glob(pattern))] for pattern in ("**/*.rank", "**/*.trace", "*/names/*"))
seeds = [(SEALED, data) for data in ranks] + [(NAMES, payload(data)) for data in names]
for output in range(0, OUTPUTS * KINDS, KINDS):
    seeds += [(output + PROFILE, payload(data)) for data in ranks]
    seeds += [(output + TIMELINE, payload(data[past_number(data, 0) :])) for data in traces]
for number, (kind, data) in enumerate(seeds):
    (folder / "corpus" / str(number)).write_bytes(bytes([kind]) + data)
for name in ("any-profile", "any-timeline"):
    shutil.copytree(formats / "v1-traced", folder / name, ignore=shutil.ignore_patterns("1.*"))
