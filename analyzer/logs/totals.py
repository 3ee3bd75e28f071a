"""Finds a count of failed tests in a table, where only the column's heading says what a number is."""

import re
from collections.abc import Iterator
from itertools import islice

from analyzer.logs.prefixes import without_prefixes
from analyzer.records import lazy

MAX_HEADINGS = 50  # that are looked at, from the end
MAX_WIDTH = 600  # bytes

_FAILURE_WORDS = tuple(word.encode() for word in ("fail", "失败", "不通过", "未通过"))
_OF_TESTS = r"(?:[ _]?(?:tests?|cases?|count|num)|用例)?(?:数量?|个数)?[^\w%]*"
_FAILED = lazy.pattern(rf"(?i)[^\w%]*(?:用例)?(?:fail(?:ed|ures?|s)?|errors?|失败|不通过|未通过){_OF_TESTS}")
_OTHER_WORDS = "pass|succe|total|tests|cases|通过|成功|用例|总"
_OTHERS = lazy.pattern(rf"(?i)\W*(?:用例)?(?:{_OTHER_WORDS})(?:e[ds]|ss|eded|计)?{_OF_TESTS}")
_MAY_HEAD = lazy.pattern(_OTHER_WORDS.encode())
_BORDER = lazy.pattern(r"[|│┃║]")
_SEPARATORS = tuple(map(lazy.pattern, (r" *[,\t] *", r" {2,}", r" +")))
_RULE = lazy.pattern(r"[\W_]+")
_COUNT = lazy.pattern(r"\W*0*[1-9]\d*(?: ?\(.*\))?\**")


def tables_of_totals(text: bytes) -> Iterator[tuple[int, int | None]]:
    """Where each starts, and its first row with a failure. `text` has a newline before each line."""
    for start in islice(_possible_headings(text.lower()), MAX_HEADINGS):
        lines = _lines(text, start)
        heading = next(lines)[1]
        for separator in (_BORDER,) if _BORDER.search(heading) else _SEPARATORS:
            names = _cells(heading, separator)
            # Counted from the right, as a row's first cell may be empty, or hold blanks or a prefix.
            columns = [at - len(names) for at, name in enumerate(names) if _FAILED.fullmatch(name)]
            if columns and any(map(_OTHERS.fullmatch, names)) and not any(map(str.isdecimal, names)):
                if rows := list(_rows(lines, separator, -columns[0])):
                    failing = (at for at, cells in rows if any(_COUNT.fullmatch(cells[each]) for each in columns))
                    yield start, next(failing, None)
                break


def _possible_headings(text: bytes) -> Iterator[int]:
    """From the end."""
    for word in _FAILURE_WORDS:
        end = len(text)
        while (at := text.rfind(word, 0, end)) > 0:
            end, stop = max(text.rfind(b"\n", 0, at), 0), text.find(b"\n", at)
            if 0 < stop <= end + MAX_WIDTH and _MAY_HEAD.search(text, end, stop):
                yield end


def _lines(text: bytes, start: int) -> Iterator[tuple[int, str]]:
    while start >= 0:
        end = text.find(b"\n", start + 1)
        yield start, text[start + 1 : end if end >= 0 else None][:MAX_WIDTH].decode("utf-8", "replace")
        start = end


def _cells(line: str, separator: re.Pattern[str]) -> list[str]:
    """A cell before a border can look like a container's prefix, so such a line keeps its prefixes."""
    line = line.rstrip().rstrip("|│┃║") if separator is _BORDER else without_prefixes(line).strip()
    return [cell.strip() for cell in separator.split(line)]


def _rows(lines: Iterator[tuple[int, str]], separator: re.Pattern[str], width: int) -> Iterator[tuple[int, list[str]]]:
    for at, line in lines:
        cells = _cells(line, separator)
        if len(cells) >= max(width, 2) and any(cell.strip("*").isdecimal() for cell in cells):
            yield at, cells
        elif not _RULE.fullmatch(without_prefixes(line)):
            return
