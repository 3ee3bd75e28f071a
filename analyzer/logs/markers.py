"""Finds the lines of a span that hold a marker, without visiting the others in Python."""

from collections.abc import Iterable, Iterator

from ahocorasick_rs import BytesAhoCorasick, Implementation

from analyzer.logs.repeats import outline
from analyzer.logs.spans import Span
from analyzer.records.entries import MAX_MESSAGE

Hit = tuple[int, int, int]  # marker, start and end

FOLLOWING_LINES = 6  # a message can run on in lines that hold no marker
SAME_LINES = 20  # in a row; a loop may print one line millions of times
LONG_LINE = 1 << 15
SLICE = 1 << 20

# Why a line is marked.
ALARM, VERSION = 1, 2

TRACEBACK_MARKERS = ('file "', "traceback", "above exception", "___ ")


class Markers:
    """Literals, in any letter case, that make a line worth parsing."""

    def __init__(self, alarms: Iterable[str], versions: Iterable[str] = (), for_much_text: bool = False) -> None:
        reasons: dict[bytes, int] = {}
        for reason, literals in ((ALARM, alarms), (VERSION, versions)):
            for literal in literals:
                word = literal.lower().encode()
                reasons[word] = reasons.get(word, 0) | reason
        self.reasons = list(reasons.values())
        self.literals = [word.decode() for word in reasons]
        implementation = Implementation.DFA if for_much_text else Implementation.ContiguousNFA  # slower to build
        self._automaton = BytesAhoCorasick(list(reasons), implementation=implementation)

    def find(self, text: bytes) -> list[Hit]:
        """In the order of their ends."""
        if len(text) > 2 * SLICE:
            return [hit for start in range(0, len(text), SLICE) for hit in self._find_in_slice(text, start)]
        return self._automaton.find_matches_as_indexes(text.lower(), overlapping=True)

    def _find_in_slice(self, text: bytes, start: int) -> Iterable[Hit]:
        """Inside one huge line, a hit in each 256 bytes will do. Millions would fill the memory."""
        left = max(start - 256, 0)
        piece = text[left : start + SLICE]
        found = self.find(piece)
        if b"\n" not in piece:
            found = list({hit[1] >> 8: hit for hit in reversed(found)}.values())[::-1]
        return ((marker, left + at, left + end) for marker, at, end in found if left + end > start)


class MarkedLines:
    """Gives each line that holds a marker, and a few after it, with its number and the reasons."""

    def __init__(self, markers: Markers) -> None:
        self._markers = markers
        self._follow_until = 0

    def of(self, span: Span) -> Iterator[tuple[int, str, int]]:
        number, text = span
        hits, reason_of, size = self._markers.find(text), self._markers.reasons, len(text)
        hits.append((0, size, size))
        at, start = 0, 0
        previous, repeats = b"", 0
        while start < size:
            if number > self._follow_until:
                if hits[at][1] == size:
                    return
                skipped, start = start, text.rfind(b"\n", start, hits[at][1] + 1)
                number += text.count(b"\n", skipped, start)
            end = text.find(b"\n", start + 1)
            end = size if end < 0 else end
            first_hit, reasons = at, 0
            while hits[at][1] < end:
                reasons |= reason_of[hits[at][0]]
                at += 1
            if reasons:
                self._follow_until = number + FOLLOWING_LINES
            if end - start <= LONG_LINE:
                line = text[start + 1 : end]
                repeats, previous = repeats + 1 if line == previous else 0, line
                if repeats < SAME_LINES:
                    yield number, line.decode("utf-8", "replace"), reasons
            else:
                for window in _windows(text, start + 1, end, (hit[1] for hit in hits[first_hit:at])):
                    yield number, window.decode("utf-8", "replace"), reasons
            start, number = end, number + 1


def _windows(text: bytes, start: int, end: int, hits: Iterable[int]) -> Iterator[bytes]:
    """The distinct stretches of a very long line that surround its markers."""
    seen: set[bytes] = set()
    for hit in hits:
        if hit < start:
            continue
        left = max(start, hit - 200)
        left = max(left, text.rfind(b"\r", left, hit) + 1)
        start = min(end, hit + 2 * MAX_MESSAGE)
        shape = outline(text[hit : hit + 200])
        if shape not in seen:
            seen.add(shape)
            yield text[left:start]
