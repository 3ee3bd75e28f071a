"""Picks the lines of a span that hold a marker, without visiting the others in Python."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import itemgetter
from typing import TYPE_CHECKING

from ahocorasick_rs import BytesAhoCorasick, Implementation

from analyzer.parsers.sifting import NUMBERS
from analyzer.records.events import MAX_MESSAGE

if TYPE_CHECKING:
    import hyperscan

Hit = tuple[int, int, int]  # marker, start and end

FOLLOWING_LINES = 6  # a message can run on in lines that hold no marker
SAME_LINES = 20  # in a row; a loop may print one line millions of times
LONG_LINE = 1 << 15
SLICE = 1 << 20
# Hyperscan scans seven times faster than the automaton, but is slower to set up, to call and to report a hit.
WORTH_HYPERSCAN, LONG_SPAN, HIT_COST = 2 << 20, 4 << 10, 80  # all in bytes scanned

# Why a line was picked.
ALARM, VERSION, TTK_BLOCK = 1, 2, 4

_LAYOUT = ('file "', "traceback", "above exception", "___ ")
_TTK_BLOCK = ("precision_status:", "gold: ", "realindex:", "| status ", "| mode ", "result summary", "(device total")


class Markers:
    """Literals, in any letter case, that make a line worth parsing."""

    def __init__(self, alarms: Iterable[str], versions: Iterable[str] = ()) -> None:
        reasons: dict[bytes, int] = {}
        for reason, literals in ((ALARM, alarms), (ALARM, _LAYOUT), (VERSION, versions), (TTK_BLOCK, _TTK_BLOCK)):
            for literal in literals:
                word = literal.lower().encode()
                reasons[word] = reasons.get(word, 0) | reason
        self._words, self.reasons = list(reasons), list(reasons.values())
        self._automaton = BytesAhoCorasick(self._words, implementation=Implementation.ContiguousNFA)
        self._gain = 0

    def find(self, text: bytes) -> list[Hit]:
        """In the order of their ends."""
        if len(text) > 2 * SLICE:
            return [hit for start in range(0, len(text), SLICE) for hit in self._find_in_slice(text, start)]
        return self._scan(text)

    def _scan(self, text: bytes) -> list[Hit]:
        """Both scanners give the same hits."""
        if len(text) < LONG_SPAN or self._gain < WORTH_HYPERSCAN:
            hits = self._automaton.find_matches_as_indexes(text.lower(), overlapping=True)
        else:
            hits, words = [], self._words
            self._database.scan(text, lambda marker, _, end, *__: hits.append((marker, end - len(words[marker]), end)))
            hits.sort(key=itemgetter(2, 1))
        if len(text) >= LONG_SPAN:
            self._gain += len(text) - HIT_COST * len(hits)
        return hits

    @cached_property
    def _database(self) -> "hyperscan.Database":
        import hyperscan

        database = hyperscan.Database()
        database.compile(self._words, list(range(len(self._words))), flags=hyperscan.HS_FLAG_CASELESS, literal=True)
        return database

    def _find_in_slice(self, text: bytes, start: int) -> Iterable[Hit]:
        """Inside one huge line, a hit in each 256 bytes will do. Millions would fill the memory."""
        left = max(start - 256, 0)
        piece = text[left : start + SLICE]
        found = self._scan(piece)
        if b"\n" not in piece:
            found = list({hit[1] >> 8: hit for hit in reversed(found)}.values())[::-1]
        return ((marker, left + at, left + end) for marker, at, end in found if left + end > start)


class LinePicker:
    """Gives each line that holds a marker, and a few after it, with its number and the reasons."""

    def __init__(self, markers: Markers) -> None:
        self._markers = markers
        self._follow_until = 0

    def lines(self, span: bytes, first: int) -> Iterator[tuple[int, str, int]]:
        """`span` starts with the newline before line `first`."""
        hits, reason_of, size = self._markers.find(span), self._markers.reasons, len(span)
        hits.append((0, size, size))
        at, start, number = 0, 0, first
        previous, repeats = b"", 0
        while start < size:
            if number > self._follow_until:
                if hits[at][1] == size:
                    return
                skipped, start = start, span.rfind(b"\n", start, hits[at][1] + 1)
                number += span.count(b"\n", skipped, start)
            end = span.find(b"\n", start + 1)
            end = size if end < 0 else end
            first_hit, reasons = at, 0
            while hits[at][1] < end:
                reasons |= reason_of[hits[at][0]]
                at += 1
            if reasons:
                self._follow_until = number + FOLLOWING_LINES
            if end - start <= LONG_LINE:
                line = span[start + 1 : end]
                repeats, previous = repeats + 1 if line == previous else 0, line
                if repeats < SAME_LINES:
                    yield number, line.decode("utf-8", "replace"), reasons
            else:
                for window in _windows(span, start + 1, end, (hit[1] for hit in hits[first_hit:at])):
                    yield number, window.decode("utf-8", "replace"), reasons
            start, number = end, number + 1


def _windows(span: bytes, start: int, end: int, hits: Iterable[int]) -> Iterator[bytes]:
    """The distinct stretches of a very long line that surround its markers."""
    seen: set[bytes] = set()
    for hit in hits:
        if hit < start:
            continue
        left = max(start, hit - 200)
        left = max(left, span.rfind(b"\r", left, hit) + 1)
        start = min(end, hit + 2 * MAX_MESSAGE)
        shape = span[hit : hit + 200].translate(None, NUMBERS)
        if shape not in seen:
            seen.add(shape)
            yield span[left:start]
