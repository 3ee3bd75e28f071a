"""Finds a count of failed tests in a table, where only the column's heading says what a number is."""

from collections.abc import Iterator

from analyzer.logs.prefixes import strip_prefixes
from analyzer.records import lazy

MAX_HEADINGS = 20  # that are looked at, from the end
MAX_ROWS = 2000

_MAY_HEAD = lazy.pattern(rb"fail(?:ed|ures?|s)?\b(?![^\n]{200})" + "|失败|不通过|未通过".encode())
_BORDER = lazy.pattern(r"[|│┃║,\t]")
_GAP = lazy.pattern(r" {2,}")
_RULE = lazy.pattern(r"[\W_]*")
_OF_TESTS = r"(?:[ _]?(?:tests?|cases?|count|num)|用例)?(?:数量?|个数)?"
_FAILED = lazy.pattern(rf"(?i)[^\w%]*(?:用例)?(?:fail(?:ed|ures?|s)?|errors?|失败|不通过|未通过){_OF_TESTS}[^\w%]*")
_PASSED = lazy.pattern(
    rf"(?i)\W*(?:用例)?(?:pass(?:ed|es)?|success|succeeded|tests|cases|通过|成功|用例){_OF_TESTS}\W*"
)
_COUNT = lazy.pattern(r"\W*0*[1-9]\d*(?: ?\(.*\))?\**")

Row = tuple[int, int]  # the offsets of the newlines before a heading and before its row


def failing_rows(text: bytes) -> Iterator[Row]:
    """The first of each table. `text` has a newline before each line."""
    lowered = text.lower()
    starts = dict.fromkeys(lowered.rfind(b"\n", 0, word.start()) for word in _MAY_HEAD.finditer(lowered))
    headings = (start for start in reversed(starts) if _has_column_of_passes(lowered, start))
    for start, _ in zip(headings, range(MAX_HEADINGS), strict=False):
        if row := _failing_row(text, start):
            yield start, row


def _has_column_of_passes(lowered: bytes, start: int) -> bool:
    line = lowered[start + 1 : start + 1000].partition(b"\n")[0]
    return any(
        word in line for word in (b"pass", b"succe", b"tests", b"cases", *map(str.encode, ("通过", "成功", "用例")))
    )


def _failing_row(text: bytes, start: int) -> int | None:
    lines = _lines(text, start)
    heading = next(lines)[1]
    split = _by_borders if _BORDER.search(heading) else _by_gaps if len(_by_gaps(heading)) > 1 else str.split
    names = split(heading)
    if not any(map(_FAILED.fullmatch, names)) and split is _by_gaps:
        split, names = str.split, heading.split()
    # Counted from the right, as a row's first cell may be empty or hold blanks.
    columns = [at - len(names) for at, name in enumerate(names) if _FAILED.fullmatch(name)]
    if not columns or not any(map(_PASSED.fullmatch, names)) or any(name.isdecimal() for name in names):
        return None
    for at, line in lines:
        if line and _RULE.fullmatch(line):
            continue
        cells = split(line)
        if len(cells) < max(-columns[0], 2) or not any(cell.strip("*").isdecimal() for cell in cells):
            break
        if any(_COUNT.fullmatch(cells[column]) for column in columns):
            return at
    return None


def _lines(text: bytes, start: int) -> Iterator[tuple[int, str]]:
    for _ in range(MAX_ROWS):
        end = text.find(b"\n", start + 1)
        line = text[start + 1 : end if end >= 0 else None][:1000].decode("utf-8", "replace")
        yield start, strip_prefixes(line).rest.strip()
        if (start := end) < 0:
            return


def _by_borders(line: str) -> list[str]:
    return [cell.strip() for cell in _BORDER.split(line.strip("|│┃║"))]


def _by_gaps(line: str) -> list[str]:
    return _GAP.split(line)
