"""Where the wrong elements lie: in one stretch, or at the same places of every row or tile.

Some elements of a faulty region are right by chance, and a few elsewhere may be wrong. So a region is taken when it
holds nearly all wrong elements, densely, and as many scattered ones would hardly ever fit into it.
"""

import math
from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from analyzer.dumps.dtypes import Array
from analyzer.dumps.scanning import Positions

STRAYS = 0.1  # the share of wrong elements that may lie outside
DENSE = 0.15  # the least share of a region that is wrong
UNLIKELY = math.log(1e-4)
_WINDOW = 1 << 19  # elements that are searched for a repeat
_MOST_ROWS = 0.7


class Stretch(Struct):
    start: int
    stop: int
    slack: int  # how far an end may really lie further out, behind elements that are right by chance
    inside: float  # the share of the wrong elements
    surprise: float  # the log of the chance that scattered errors look like this


class Repeat(Struct):
    period: int
    runs: list[tuple[int, int]]  # the wrong places within a period, each as (start, stop)
    rows: tuple[int, int]  # the first and the last period that has any
    inside: float
    surprise: float


def find_place(wrong: Positions, shape: tuple[int, ...]) -> Stretch | Repeat | None:
    size, kept = math.prod(shape), wrong.kept()
    if not 0 < wrong.count <= size - max(2, size // 100):
        return None
    rate = len(kept) / wrong.count
    stretch = _stretch(kept, size, rate)
    if stretch and stretch.stop - stretch.start < _MOST_ROWS * size and not _spans_gaps(kept, stretch):
        return stretch
    rows = row_lengths(shape)
    periods = dict.fromkeys([*rows, *_repeating_distances(wrong.earliest, kept)])
    repeats = [_repeat(kept, size, rate, period, period in rows) for period in periods if 1 < period <= size / 2]
    return min(filter(None, [stretch, *repeats]), key=lambda place: place.surprise, default=None)


def row_lengths(shape: tuple[int, ...]) -> list[int]:
    """The elements in a step along each axis but the last, the shortest first."""
    return sorted({math.prod(shape[axis:]) for axis in range(1, len(shape))} - {1, math.prod(shape)})


def _log_choices(among: int, count: int) -> float:
    return math.lgamma(among + 1) - math.lgamma(count + 1) - math.lgamma(among - count + 1)


def _surprise(size: int, count: int, region: int, inside: int) -> float:
    return _log_choices(region, inside) + _log_choices(size - region, count - inside) - _log_choices(size, count)


def _longest_hole(density: float, tries: int) -> int:
    """How many elements in a row can be right by chance."""
    return int(math.log(1e-3 / tries) / math.log1p(-density))


def _stretch(kept: Array, size: int, rate: float) -> Stretch | None:
    core = kept[len(kept) // 4 : len(kept) - len(kept) // 4]
    span = int(core[-1] - core[0]) + 1
    hole = max(_longest_hole(len(core) / (span + 1), len(kept)), span // 10)
    edges = np.concatenate([[0], np.flatnonzero(np.diff(kept) > hole + 1) + 1, [len(kept)]])
    largest = int(np.argmax(np.diff(edges)))
    held = kept[edges[largest] : edges[largest + 1]]
    start, stop = int(held[0]), int(held[-1]) + 1
    length = stop - start
    if len(held) < (1 - STRAYS) * len(kept) or len(held) < DENSE * rate * length or size - length < size // 100:
        return None
    if _is_uneven(held, start, stop):
        return None
    slack = 0 if length == len(held) == 1 else _longest_hole(len(held) / (length + 1), 1)
    surprise = _surprise(size, len(kept), length, len(held))
    surprise += math.log(size - length + 1) if stop + slack < size and start else 0
    # A few elements cannot be as sure, and a run without holes is worth naming even so.
    is_solid = length == len(kept) and surprise < math.log(0.02 if stop == size else 0.001)
    if surprise + math.log(length) > UNLIKELY and not is_solid:
        return None
    return Stretch(start, size if stop + slack >= size else stop, slack, len(held) / len(kept), surprise)


def _is_uneven(values: Array, start: int, stop: int) -> bool:
    """Errors that thin out toward one end have no edge there."""
    quarters = np.histogram(values, 4, (start, stop))[0]
    return len(values) >= 40 and stop - start >= 8 and bool(quarters.min() < quarters.max() / 3)


def _spans_gaps(kept: Array, stretch: Stretch) -> bool:
    """Whether it may be a few long runs, one in each row."""
    return bool(np.diff(kept).max(initial=0) > max(10 * stretch.slack, (stretch.stop - stretch.start) // 10))


def _repeating_distances(earliest: Array, kept: Array) -> Iterator[int]:
    """Candidates for a period that the shape does not show: a tile, or a core's share."""
    if len(kept) < 3:
        return
    gaps = np.diff(kept)
    after_gap = np.flatnonzero(gaps > np.sort(gaps)[-2] / 2)
    for edges in (kept[after_gap], kept[after_gap + 1]):
        if len(edges) > 1:
            yield int(np.median(np.diff(edges)))
            yield round(int(edges[-1] - edges[0]) / (len(edges) - 1))
    offsets = earliest[earliest < earliest[0] + _WINDOW] - earliest[0]
    length = int(offsets[-1]) + 1
    if length < 5:
        return
    marks = np.full(length, -len(offsets) / length)
    marks[offsets] += 1
    padded = 1 << (length * 3 // 2).bit_length()
    likeness = np.fft.irfft(np.abs(np.fft.rfft(marks, padded)) ** 2)[: length // 2 + 2]
    likeness[: int(np.argmax(likeness < 0))] = 0  # a run is like itself moved a little
    for distance in np.argsort(-likeness, kind="stable")[:4].tolist():
        yield distance
        yield from (distance // parts for parts in range(2, 9) if distance % parts == 0)


def _repeat(kept: Array, size: int, rate: float, period: int, is_row: bool) -> Repeat | None:
    rows, places = np.divmod(kept, period)
    runs = _runs(places)
    width = int((runs[:, 1] - runs[:, 0]).sum())
    # Many runs that leave little between them are a wrong output with a few lucky places.
    if width > (0.99 if len(runs) == 1 else 0.7) * period:
        return None
    is_inside = np.searchsorted(runs.ravel(), places, side="right") % 2 == 1
    inside, rows = int(is_inside.sum()), rows[is_inside]
    region = size // period * width + int(np.diff(runs.clip(max=size % period)).sum())
    # Each number that was free to fit the errors makes the fit less surprising.
    choices = np.count_nonzero(runs[:, 0] * (period - runs[:, 1])) + (not is_row)
    surprise = _surprise(size, len(kept), region, inside) + choices * math.log(period)
    surprise += 2 * float(np.log1p(np.diff(runs)).sum())
    if inside < (1 - STRAYS) * len(kept) or surprise > UNLIKELY:
        return None
    frequent = _frequent(rows)[0]
    first, last, hit = int(frequent[0]), int(frequent[-1]), len(frequent)
    spanned = last - first + 1
    density = min(inside / (spanned * width), 1)
    least_rows = 6 if spanned < _MOST_ROWS * (size // period) else 2 if is_row else 3
    if hit < least_rows or density < DENSE * rate:
        return None
    if hit < _MOST_ROWS * spanned * (1 - (1 - density) ** width) or _is_uneven(rows, first, last + 1):
        return None
    if hit < 6 and len(np.unique(places)) > 0.9 * len(places) and rate == 1:  # the rows share no place
        return None
    return Repeat(period, [(start, stop) for start, stop in runs.tolist()], (first, last), inside / len(kept), surprise)


def _frequent(values: Array) -> tuple[Array, float]:
    """The distinct values but for the rare ones, and how often one usually occurs."""
    seen, counts = np.unique(values, return_counts=True)
    usual = float(np.median(np.repeat(counts, counts)))
    return seen[counts > usual / 6], usual


def _runs(places: Array) -> Array:
    """The places that are wrong again and again, with the holes that chance leaves among them filled."""
    seen, usual = _frequent(places)
    hole = 0 if usual >= 8 else int(12 / usual if usual > 1 else 12 * np.median(np.diff(seen, prepend=seen[0] - 1)))
    breaks = np.flatnonzero(np.diff(seen) > hole + 1)
    return np.stack([seen[np.append(0, breaks + 1)], seen[np.append(breaks, -1)] + 1], axis=1)
