"""Finds the few lines of a block that are worth parsing, without visiting the others in Python."""

import re
from collections.abc import Iterable, Iterator

import stringzilla
from ahocorasick_rs import BytesAhoCorasick, Implementation

from analyzer.records.events import MAX_MESSAGE

FOLLOWING_LINES = 6  # a message can run on in lines that hold no marker
LONG_LINE = 1 << 15

# plog records below ERROR and ttk's DEBUG records: nearly all of a large log, and never evidence.
_QUIET = rb"\[(?:INFO|DEBUG|WARNING|EVENT)\] [A-Z_0-9]+\(\d|[\d :,-]{24}\[DEBUG\] \[\d"
_ANY_LINE = re.compile(rb"\n")
_LOUD_LINE = re.compile(rb"\n(?!%s)" % _QUIET)
_QUIET_LINE = re.compile(rb"\n(?=%s)" % _QUIET)
_COLOUR = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))?|\[(?:\d;)?\d\d?m(?=[(\[ \n])")
_NUMBERS = b"0123456789abcdef"


def count_lines(data: bytes, start: int = 0, end: int | None = None) -> int:
    return int(stringzilla.count(memoryview(data)[start:end], b"\n"))


def loud_spans(block: bytes, opens_file: bool) -> Iterator[tuple[int, int]]:
    """A file's first line always counts: it may be all that a crashed case left."""
    loud = _ANY_LINE.match(block) if opens_file else _LOUD_LINE.search(block)
    while loud:
        quiet = _QUIET_LINE.search(block, loud.end())
        end = quiet.start() if quiet else len(block)
        yield loud.start(), end
        loud = _LOUD_LINE.search(block, end)


def without_terminal_codes(span: bytes) -> bytes:
    if b"\x1b" in span:
        span = _COLOUR.sub(b"", span)
    if b"\0" in span:
        span = span.replace(b"\0", b"")
    if b"\r" in span:
        span = span.replace(b"\r\n", b"\n").removesuffix(b"\r")
    return span


def without_burst_repeats(span: bytes) -> bytes:
    """Blanks plog errors that repeat within a tenth of a second with other numbers, as they do for each core."""
    if not span.startswith(b"\n[ERROR] ") or len(span) < 4096:
        return span
    lines = span.split(b"\n")
    burst, seen = b"", set()
    for index, shape in enumerate(span.translate(None, _NUMBERS).split(b"\n")):
        line = lines[index]
        stamp = line.find(b"):", 0, 80) if line.startswith(b"[ERROR] ") else -1
        # From the pid to the tenths of a second.
        key = line[line.find(b"(") : stamp + 23] if stamp > 0 else b""
        if key != burst or not key:
            burst, seen = key, {shape}
        elif shape in seen:
            lines[index] = b""
        else:
            seen.add(shape)
    return b"\n".join(lines)


class Markers:
    """Literals, in any letter case, that make a line worth parsing."""

    def __init__(self, literals: Iterable[str]) -> None:
        self.literals = sorted({literal.lower() for literal in literals})
        self._automata: dict[bool, BytesAhoCorasick] = {}

    def positions(self, text: bytes) -> list[int]:
        large = len(text) > 1 << 18  # a DFA scans faster, and takes longer to build than a small log to scan
        if large not in self._automata:
            kind = Implementation.DFA if large else Implementation.NoncontiguousNFA
            self._automata[large] = BytesAhoCorasick([word.encode() for word in self.literals], implementation=kind)
        return [start for _, start, _ in self._automata[large].find_matches_as_indexes(text.lower())]


class LinePicker:
    """Picks the lines that hold a marker, and a few after each."""

    def __init__(self, markers: Markers) -> None:
        self._markers = markers
        self._follow_until = 0

    def lines(self, span: bytes, first: int) -> Iterator[tuple[int, str]]:
        """`span` starts with the newline before line `first`."""
        hits = self._markers.positions(span)
        at, start, number = 0, 0, first
        while start < len(span):
            if number > self._follow_until:
                if at == len(hits):
                    return
                skipped, start = start, span.rfind(b"\n", start, hits[at] + 1)
                number += span.count(b"\n", skipped, start)
            end = span.find(b"\n", start + 1)
            end = len(span) if end < 0 else end
            first_hit = at
            while at < len(hits) and hits[at] < end:
                at += 1
            if at > first_hit:
                self._follow_until = number + FOLLOWING_LINES
            if end - start <= LONG_LINE:
                yield number, span[start + 1 : end].decode("utf-8", "replace")
            else:
                for window in _windows(span, start + 1, end, hits[first_hit:at]):
                    yield number, window.decode("utf-8", "replace")
            start, number = end, number + 1


def _windows(span: bytes, start: int, end: int, hits: list[int]) -> Iterator[bytes]:
    """The distinct stretches of a very long line that surround its markers."""
    seen: set[bytes] = set()
    for hit in hits:
        if hit < start:
            continue
        left = max(start, hit - 200)
        left = max(left, span.rfind(b"\r", left, hit) + 1)
        start = min(end, hit + 2 * MAX_MESSAGE)
        shape = span[hit : hit + 200].translate(None, _NUMBERS)
        if shape not in seen:
            seen.add(shape)
            yield span[left:start]
