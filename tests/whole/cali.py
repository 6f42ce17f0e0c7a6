"""Reads Caliper's .cali format."""

import re


def cali_records(text):
    """The rows by path, and the globals."""
    nodes, rows, facts = {}, {}, {}

    def chain(number):
        while number in nodes:
            yield nodes[nodes[number]["attr"][0]]["data"][0], nodes[number]["data"][0]
            number = nodes[number].get("parent", [None])[0]

    for line in text.splitlines():
        fields = [[re.sub(r"\\(.)", r"\1", word) for word in re.findall(r"(?:\\.|[^=\\])+", field)] for field in re.findall(r"(?:\\.|[^,\\])+", line)]
        record = {key: values for key, *values in fields}
        if record["__rec"] == ["node"]:
            assert int(record["attr"][0]) < 12 or record["attr"][0] in nodes
            nodes[record["id"][0]] = record
        elif record["__rec"] == ["ctx"]:
            path = tuple(name for _, name in chain(record["ref"][0]))[::-1]
            assert path not in rows and (len(path) == 1 or path[:-1] in rows)
            rows[path] = {nodes[column]["data"][0]: float(value) for column, value in zip(record["attr"], record["data"], strict=True)}
        else:
            facts = dict(chain(record["ref"][0]))
    return rows, facts
