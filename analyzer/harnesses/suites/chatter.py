"""A log with tests in it is held in memory. This keeps a huge one small."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

from analyzer.logs.spans import Span

HELD_WHOLE = 16 << 20  # bytes
AROUND = 4 << 10  # bytes that are kept on either side of a marker

Finder = Callable[[bytes], Sequence[tuple[int, int, int]]]  # each marker's index, start and end


def without_chatter(spans: Iterable[Span], finders: Sequence[Finder]) -> Iterator[Span]:
    """Past the first few megabytes, drops the lines that are far from any marker of a harness or of an error."""
    size = 0
    for span in spans:
        size += len(span[1])
        yield from _near_markers(span, finders) if size > HELD_WHOLE else [span]


def _near_markers(span: Span, finders: Sequence[Finder]) -> Iterator[Span]:
    """Its two ends are kept as well: the next span may start with a marker."""
    number, text = span
    places, kept_from = sorted(start for find in finders for _, start, _ in find(text)), 0
    for before, after in pairwise([0, *places, len(text)]):
        if after - before <= 2 * AROUND:
            continue
        start, end = text.find(b"\n", before + AROUND), text.rfind(b"\n", 0, after - AROUND)
        if 0 <= start < end:
            yield number, text[kept_from:start]
            number, kept_from = number + text.count(b"\n", kept_from, end), end
    yield number, text[kept_from:]
