"""Finds a suite that died early. `pytest -q` and unittest begin with nothing but a mark for each test."""

from collections.abc import Iterable, Iterator

from analyzer.logs.prefixes import without_prefixes
from analyzer.records import lazy
from analyzer.records.entries import MAX_TEXT

_MARKS = r"(?=[FEsx]{0,100}\.)[.FEsx]{1,100}"
_ONLY_MARKS = lazy.pattern(_MARKS)
# The next program's words go on in the same line.
_OPEN_LINE = lazy.pattern(rf"\n(?:\S{{20,40}}Z\]? )?{_MARKS}(?![./]| +\[| *\n)".encode())
_COMMAND = lazy.pattern(rb"(?:[+$]|Run) .{0,200}(?:pytest|unittest)\b|bringing up nodes\.\.\.")  # the last is xdist's
_SIGNS = (b"pytest", b"unittest", b"bringing up nodes")
_ANNOUNCED = lazy.pattern(
    r"(?i)pytest|unittest|bringing up nodes|\A(?!.*(?:pass|success|通过|成功))"
    r"(?=.*(?:run|start|\+ |执行|运行|开始)).*(?:test|\b[us]t\b|用例|测试)"
)
_NO_TOTALS = "-qq"  # such a run may end well on its marks
_ELLIPSES = ("...", "......")  # also where a person left lines out, and the end of a YAML document
# What other programs print above their own dots. A suite that dies in its first line has no dots above it.
_OTHER_DOTS = lazy.pattern(r"(?i)download|upload|wait|extract|unpack|下载|上传|等待|解压|\A\.+\Z")


def broken_off(text: bytes) -> Iterator[int]:
    """The newline before each line of marks that follows the suite's echoed command, and was never ended."""
    for marks in _OPEN_LINE.finditer(text) if any(word in text for word in _SIGNS) else ():
        above = text[max(marks.start() - MAX_TEXT, 0) : marks.start()].rstrip().rpartition(b"\n")[2]
        if _COMMAND.search(above) and _NO_TOTALS.encode() not in above:
            yield marks.start()


def last_marks(last: str, above: Iterable[str]) -> str | None:
    """A log that ends on marks was cut short, unless something else explains them."""
    start = last.rstrip(".FEsx")
    if start == last or start[-1:].isalnum() or not _ONLY_MARKS.fullmatch(marks := without_prefixes(last)):
        return None
    before = "\n".join(above)  # the nearest line first
    if "F" in marks or "E" in marks:
        return marks
    if _NO_TOTALS in before:
        return None
    if not before or _ANNOUNCED.search(before):
        return marks
    nearest = without_prefixes(before.partition("\n")[0]).strip()
    return None if marks in _ELLIPSES or _OTHER_DOTS.search(nearest) else marks
