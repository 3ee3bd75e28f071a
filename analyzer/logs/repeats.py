"""Thins out lines that repeat with other numbers, keeping each whose numbers could change the diagnosis."""

import re
from collections.abc import Callable, Hashable
from functools import lru_cache
from io import BytesIO
from itertools import compress

from analyzer.records import lazy
from analyzer.records.entries import Entry

MAX_REPEATS = 20  # of one message; more add nothing but memory
FLOOD_LINES = 200  # errors of one process in half a second

_HEX_DIGITS = b"0123456789abcdef"
# A longer hexadecimal one is a register or the runtime's inner status, and tells no cause from another.
_CODE = lazy.pattern(rb"(?:code|Code|result|errno|ret)[ is=:\[]{0,5}(-?(?:0x[\da-fA-F]{1,2}|\d+))\b|E([0-9A-Z]\d{4})\b")
_ZERO = lazy.pattern(rb"(?<![\w.:-])0(?:\.0+)?(?![\w.:-])")
# One pid, in one half of a second: ttk waits that long after a failure, so no such run spans two cases.
_FLOOD = lazy.pattern(
    rb"\n\[ERROR\] \w+(\(\d+,[^)\n]{0,80}\):[\d:-]{19}\.)(?:([0-4])|[5-9]).*(?:\n\[ERROR\] \w+\1(?(2)[0-4]|[5-9]).*)*"
)


def outline(line: bytes) -> bytes:
    """The line without its numbers, but for error codes and whether a number is zero."""
    return _ZERO.sub(b"#", line).translate(None, _HEX_DIGITS) + _codes(line)


def _codes(line: bytes) -> bytes:
    return b" ".join(map(b"".join, _CODE.findall(line)))


class Repeats:
    """Passes on the first few of each message, and at the end its last: only that one shows how the log ended."""

    def __init__(self, meaning: Callable[[str], Hashable]) -> None:
        """Messages that differ in `meaning` are never repeats of one another."""
        self._meaning = meaning
        self._counts: dict[bytes, int] = {}
        self._meanings: set[tuple[bytes, Hashable]] = set()
        self._raised = b""  # the exception that the lines in hand continue
        self._last: dict[bytes, list[Entry]] = {}

    def kept(self, entries: list[Entry]) -> list[Entry]:
        """`entries` are those of one line, or an exception after its frames."""
        entry = entries[-1]
        said = " ".join([each.message for each in entries if each.kind != "frame" or each is entry])
        key = outline(f"{entry.kind}{entry.level} {said}".encode(errors="replace"))
        if entries[0].kind in ("cann", "detail") and self._raised:  # the same reason for another call is no repeat
            key += self._raised
        else:
            self._raised = key if any(each.kind == "exception" for each in entries) else b""
        self._counts[key] = count = self._counts.get(key, 0) + 1
        if count <= MAX_REPEATS:
            return entries
        if (meaning := (key, self._meaning(entry.message))) not in self._meanings:
            self._meanings.add(meaning)
            return entries
        self._last[key] = entries
        return []

    def last_ones(self) -> list[Entry]:
        return [entry for entries in self._last.values() for entry in entries]


def without_floods(text: bytes) -> bytes:
    """Where a process floods its plog, blanks the errors that repeat with other numbers, as each core's do."""
    may_flood = len(text) > 50 * FLOOD_LINES and b"\n[ERROR] " in text
    return _FLOOD.sub(_first_of_each, text) if may_flood else text


def _first_of_each(flood: re.Match[bytes]) -> bytes:
    text = flood[0] + b"\n"
    lines = BytesIO(text).readlines()  # three times as fast as `split`
    if len(lines) <= FLOOD_LINES:
        return flood[0]
    shapes = BytesIO(text.translate(None, _HEX_DIGITS)).readlines()
    firsts = dict(zip(shapes[::-1], range(len(lines) - 1, -1, -1), strict=True))
    kept, seen = [b"\n"] * len(lines), set()
    for index in firsts.values():
        kept[index] = lines[index]
    # Searching every line for codes would be slow, and most have those of the first of their shape.
    usual = {shape: codes for shape, at in firsts.items() if (codes := _code_phrases(lines[at].partition(b" [")[2]))}
    for index in compress(range(len(lines)), map(usual.__contains__, shapes)):
        line, shape = lines[index], shapes[index]
        for phrase in usual[shape]:
            if line.find(phrase) < 0 and (key := (shape, _codes(line))) not in seen:
                seen.add(key)
                kept[index] = line
    return b"".join(kept)[:-1]


@lru_cache(maxsize=4096)
def _code_phrases(message: bytes) -> list[bytes]:
    return [code[0] for code in _CODE.finditer(message)]
