"""Drops the bulk of a block that can hold no evidence, without visiting its lines in Python."""

import re
import zlib
from typing import NamedTuple

import stringzilla

from analyzer.records import lazy

FLOOD_LINES = 200  # errors of one process in half a second
NUMBERS = b"0123456789abcdef"

# plog records below ERROR and ttk's DEBUG records: nearly all of a large log, and never evidence.
_QUIET = rb"\[(?:(?:INFO|DEBUG)\] [A-Z][A-Z]|(?:WARNING|EVENT)\] [A-Z_0-9]+\(\d)|[\d :,-]{24}\[DEBUG\] \[\d"
_ANY_LINE = lazy.pattern(rb"\n")
_LOUD_LINE = lazy.pattern(rb"\n(?!%s)" % _QUIET)
_QUIET_LINE = lazy.pattern(rb"\n(?=%s)" % _QUIET)
_COLOUR = lazy.pattern(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))?|\[(?:\d;)?\d\d?m(?=[(\[ \n])")
# One pid, in one half of a second: ttk waits that long after a failure, so no such run spans two cases.
_FLOOD = lazy.pattern(
    rb"\n\[ERROR\] \w+(\(\d+,[^)\n]{0,80}\):[\d:-]{19}\.)(?:([0-4])|[5-9]).*(?:\n\[ERROR\] \w+\1(?(2)[0-4]|[5-9]).*)*"
)


def count_lines(data: bytes, start: int = 0, end: int | None = None) -> int:
    return int(stringzilla.count(memoryview(data)[start:end], b"\n"))


class Sifted(NamedTuple):
    """What is left of a block. Each span starts with a newline, and comes with the number of lines before it."""

    spans: list[tuple[int, bytes]]
    lines: int
    size: int
    last_line: bytes


def sift(block: bytes, opens_file: bool = False) -> Sifted:
    """A file's first line always counts: it may be all that a crashed case left."""
    spans, before, position = [], 0, 0
    loud = _ANY_LINE.match(block) if opens_file else _LOUD_LINE.search(block)
    while loud:
        start = loud.start()
        quiet = _QUIET_LINE.search(block, start + 1)
        end = quiet.start() if quiet else len(block)
        before += count_lines(block, position, start)
        spans.append((before, _without_floods(without_terminal_codes(block[start:end]))))
        position = start
        loud = quiet and _LOUD_LINE.search(block, end + 1)
    return Sifted(spans, before + count_lines(block, position), len(block), _last_line(block))


def _last_line(data: bytes) -> bytes:
    return data[max(data.rfind(b"\n"), len(data) - 256, 0) :]


def log_digest(head: bytes, end: bytes) -> str:
    """With the size, the head and the last line tell one run's log from another's, at no cost on a large one."""
    return f"{zlib.crc32(_last_line(end), zlib.crc32(head)):x}"


def without_terminal_codes(span: bytes) -> bytes:
    if b"\x1b" in span:
        span = _COLOUR.sub(b"", span)
    if b"\0" in span:
        span = span.replace(b"\0", b"")
    if b"\r" in span:
        span = span.replace(b"\r\n", b"\n").removesuffix(b"\r")
    return span


def _without_floods(span: bytes) -> bytes:
    """Where a process floods its plog, blanks the errors that repeat with other numbers, as each core's do."""
    may_flood = len(span) > 50 * FLOOD_LINES and stringzilla.count(span, b"\n[ERROR] ") >= FLOOD_LINES
    return _FLOOD.sub(_first_of_each_shape, span) if may_flood else span


def _first_of_each_shape(burst: re.Match[bytes]) -> bytes:
    lines = burst[0].split(b"\n")
    if len(lines) <= FLOOD_LINES:
        return burst[0]
    shapes = burst[0].translate(None, NUMBERS).split(b"\n")
    kept = [b""] * len(lines)
    for index in dict(zip(shapes[::-1], range(len(lines) - 1, -1, -1), strict=True)).values():
        kept[index] = lines[index]
    return b"\n".join(kept)
