"""seeds.py FOLDER: writes the released experiments' files there, as they are and unpacked."""

import sys
import zlib
from pathlib import Path

formats = Path(__file__).parents[1] / "formats"
for number, path in enumerate(sorted([*formats.rglob("*.rank"), *formats.glob("*/names/*")])):
    sealed = path.read_bytes()
    size_ends = next(at for at in range(9, len(sealed)) if sealed[at] < 0x80)
    Path(sys.argv[1], f"{number}.sealed").write_bytes(sealed)
    Path(sys.argv[1], f"{number}.payload").write_bytes(zlib.decompress(sealed[size_ends + 1 :]))
