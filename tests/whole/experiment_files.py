"""Reads and writes an experiment's binary files from docs/format.md alone, to make what no run here can."""

import io
import itertools
import json
import zlib

FACTS, OUTLINE, METRICS, MODULES, NAMED_FRAMES, THREADS, NODES, CELLS, CALLS = range(9)
THREAD_RECORD, SAMPLE_RECORD, CLOCK_RECORD = 0, 1, 13
CALL_RECORDS = {3, 4, 5, 6, 11, 15, 16, 17, 18}
LONG_RECORD = 7


def number(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + number(value >> 7)


def string(data):
    return number(len(data)) + data


class Reader(io.BytesIO):
    def number(self):
        (byte,) = self.read(1)
        return byte if byte < 0x80 else byte & 0x7F | self.number() << 7

    def string(self):
        return self.read(self.number())

    def all(self, read):
        found = []
        while self.tell() < len(self.getbuffer()):
            found.append(read(self))
        return found


def seal(magic, payload, version=2):
    return magic + number(version) + number(len(payload)) + zlib.compress(payload)


def unseal(data):
    """The version, the payload, and what follows it."""
    reader, stream = Reader(data[8:]), zlib.decompressobj()
    version, _ = reader.number(), reader.number()
    return version, stream.decompress(reader.read()), stream.unused_data


def decode_column(data, coding, count):
    reader, new = Reader(data or bytes(count)), []

    def recurring(_):
        earlier = reader.number()
        if not earlier:
            new.append(reader.number())
        return new[earlier - 1]

    if coding == "text":
        return [text.decode(errors="surrogateescape") for text in reader.all(Reader.string)]
    if coding == "recurring" and data:
        return reader.all(recurring)
    values = reader.all(Reader.number)
    if coding == "step":
        return list(itertools.accumulate(value >> 1 ^ -(value & 1) for value in values))
    return [index - value for index, value in enumerate(values)] if coding == "back" else values


class RankFile:
    def __init__(self, path):
        self.path = path
        _, payload, rest = unseal(path.read_bytes())
        self.sections = dict(Reader(payload).all(lambda reader: (reader.number(), reader.string())))
        self.attachments = Reader(rest).all(Reader.string)

    def table(self, tag):
        """How many records it has, and its columns."""
        reader = Reader(self.sections[tag])
        return reader.number(), reader.all(Reader.string)

    def records(self, tag, codings):
        """The first columns of each record, for as many as `codings` has words."""
        count, columns = self.table(tag)
        columns += [b""] * len(codings)
        return list(zip(*(decode_column(data, coding, count) for data, coding in zip(columns, codings.split()))))

    def set_table(self, tag, count, columns):
        self.sections[tag] = number(count) + b"".join(map(string, columns))

    def add_record(self, tag, *fields):
        """`fields` are already in their columns' codings. Returns the record's index."""
        count, columns = self.table(tag)
        columns += [b""] * (len(fields) - len(columns))
        self.set_table(tag, count + 1, [(column or bytes(count)) + field for column, field in zip(columns, fields)])
        return count

    def facts(self):
        return json.loads(Reader(self.sections[FACTS]).string())

    def update_facts(self, **facts):
        self.sections[FACTS] = string(json.dumps({**self.facts(), **facts}).encode())
        self.save()

    def save(self):
        payload = b"".join(number(tag) + string(body) for tag, body in self.sections.items())
        self.path.write_bytes(seal(b"PRUNRANK", payload) + b"".join(map(string, self.attachments)))


def read_records(path):
    """A timeline's records, each as its kind and the bytes of its fields."""

    def record(reader):
        kind, length = divmod(reader.number(), 8)
        return kind, reader.string() if length == LONG_RECORD else reader.read(length)

    return [found for block in Reader(path.read_bytes()).all(Reader.string) for found in Reader(unseal(block)[1]).all(record)]


def encode_records(records):
    def record(kind, fields):
        length = min(len(fields), LONG_RECORD)
        return number(8 * kind + length) + (string(fields) if length == LONG_RECORD else fields)

    return b"".join(itertools.starmap(record, records))


def write_records(path, records):
    path.write_bytes(string(seal(b"PRUNTIME", encode_records(records))))
    file = RankFile(path.with_suffix(".rank"))
    file.update_facts(timeline={**file.facts()["timeline"], "bytes": path.stat().st_size})


def move_to_another_host(folder, rank, seconds_ahead):
    """Gives a rank's facts and timeline the dates of a host whose clock is wrong. No namespace can do that."""
    file = RankFile(folder / f"ranks/0/{rank}.rank")
    file.update_facts(host=f"node{rank}", start=file.facts()["start"] + seconds_ahead)
    trace = file.path.with_suffix(".trace")
    (kind, fields), *rest = read_records(trace)
    assert kind == CLOCK_RECORD
    zero, date = Reader(fields).all(Reader.number)
    write_records(trace, [(kind, number(zero) + number(date + seconds_ahead * 10**9)), *rest])
