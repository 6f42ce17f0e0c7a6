"""What a report of known/split.c says when it has the program's DWARF."""

from harness import PROGRAMS

SPLIT = PROGRAMS / "known" / "split.c"


def line_of(text):
    return next(number for number, line in enumerate(SPLIT.read_text().splitlines(), 1) if text in line)


def assert_has_source(report):
    inlined = report.function("inlined_fifth")
    assert (inlined["file"], inlined["line"]) == (str(SPLIT), line_of("void inlined_fifth"))
    assert [f["line"] for f in report.functions if (f["name"], f["file"]) == ("main", str(SPLIT))] == [line_of("int main")]
    assert any(stack[-3:] == ["main", "host", "inlined_fifth"] for stack, _ in report.stacks())
