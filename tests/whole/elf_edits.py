"""Changes to an ELF file that tools in the field make, and that the loader accepts."""

import struct
from pathlib import Path

HEADERS_OFFSET, SECTIONS_OFFSET, HEADER_COUNT, SECTION_COUNT = 32, 40, 56, 60
SEGMENT = struct.Struct("<IIQQQQQQ")
LOAD, READ_WRITE, PAGE = 1, 6, 65536


def move_program_headers(path, into_segment, unused_entries=0):
    """To the end of a longer file, as patchelf does: in a segment whose address is not its offset."""
    data = bytearray(Path(path).read_bytes())
    (offset,), (count,) = struct.unpack_from("<Q", data, HEADERS_OFFSET), struct.unpack_from("<H", data, HEADER_COUNT)
    segments = [(0,) * 8] * unused_entries + list(SEGMENT.iter_unpack(data[offset : offset + count * SEGMENT.size]))
    new_offset = (len(data) // PAGE + 100) * PAGE
    if into_segment:
        end = max(address + size for kind, _, _, address, _, _, size, _ in segments if kind == LOAD)
        address, size = (end // PAGE + 1) * PAGE, (len(segments) + 1) * SEGMENT.size
        segments.append((LOAD, READ_WRITE, new_offset, address, address, size, size, PAGE))
    struct.pack_into("<Q", data, HEADERS_OFFSET, new_offset)
    struct.pack_into("<H", data, HEADER_COUNT, len(segments))
    Path(path).write_bytes(data.ljust(new_offset, b"\0") + b"".join(SEGMENT.pack(*each) for each in segments))


def drop_section_headers(path):
    """As sstrip and `strip --strip-section-headers` do."""
    data = bytearray(Path(path).read_bytes())
    struct.pack_into("<Q", data, SECTIONS_OFFSET, 0)
    struct.pack_into("<HH", data, SECTION_COUNT, 0, 0)
    Path(path).write_bytes(data)
