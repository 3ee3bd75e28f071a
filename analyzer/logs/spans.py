"""Drops the bulk of a block that can hold no evidence, without visiting its lines in Python."""

from isal.isal_zlib import crc32
from msgspec import Struct

from analyzer.logs.repeats import without_floods
from analyzer.records import lazy

# Consecutive lines: the number of the first, and their UTF-8 text with a newline before each.
Span = tuple[int, bytes]

# plog records below ERROR and DEBUG records of Python's logging: nearly all of a large log, and never evidence.
_QUIET = (
    rb"\[INFO\] [A-Z][A-Z]",
    rb"\[WARNING\] [A-Z_0-9]+\(\d",
    rb"\[DEBUG\] [A-Z][A-Z]",
    rb"\[(?:EVENT|TRACE)\] [A-Z_0-9]+\(\d",
    rb"\d[\d :,-]{23}\[DEBUG\] \[\d",
)
_ANY_LINE = lazy.pattern(rb"\n")
_LOUD_LINE = lazy.pattern(rb"\n" + b"".join(b"(?!%s)" % each for each in _QUIET))  # faster than one alternation
_QUIET_LINE = lazy.pattern(rb"\n(?=[\[\d])(?=%s)" % b"|".join(_QUIET))
_COLOUR = lazy.pattern(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))?|\[(?:\d;)?\d\d?m(?=[(\[ \n])")


def count_lines(text: bytes) -> int:
    """Three times as fast as `count`, which does not use memchr."""
    return len(text) - len(text.replace(b"\n", b""))


class FilteredBlock(Struct):
    spans: list[Span]  # numbered from 0 within the block
    lines: int
    size: int
    checksum: int


def filtered(block: bytes, opens_file: bool = False) -> FilteredBlock:
    """A file's first line always counts: it may be all that a crashed case left."""
    spans, before, position = [], 0, 0
    loud = _ANY_LINE.match(block) if opens_file else _LOUD_LINE.search(block)
    while loud:
        start = loud.start()
        quiet = _QUIET_LINE.search(block, start + 1)
        end = quiet.start() if quiet else len(block)
        before += count_lines(block[position:start])
        spans.append((before, without_floods(without_terminal_codes(block[start:end]))))
        position = start
        loud = quiet and _LOUD_LINE.search(block, end + 1)
    return FilteredBlock(spans, before + count_lines(block[position:]), len(block), crc32(block))


def without_terminal_codes(text: bytes) -> bytes:
    if b"\x1b" in text:
        text = _COLOUR.sub(b"", text)
    if b"\0" in text:
        text = text.replace(b"\0", b"")
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").removesuffix(b"\r")
    return text
