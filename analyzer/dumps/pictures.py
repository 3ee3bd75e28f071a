"""The numbers behind the pictures of a wrong output. Their amount does not grow with the output."""

import math

import numpy as np

from analyzer.dumps.dtypes import Array
from analyzer.dumps.places import row_lengths
from analyzer.dumps.sample import Elements, Sample, spread
from analyzer.dumps.scanning import Scan
from analyzer.records.dumps import ErrorMap, Plot

_COLUMNS, _BANDS, _POINTS = 50, 24, 80


def _digits(wrong: Array, elements: Array) -> str:
    shares = wrong / np.maximum(elements, 1)
    return "".join(map(str, np.where(wrong > 0, np.rint(9 * shares).clip(1, 9), 0).astype(int).tolist()))


def strip_of(scan: Scan) -> str:
    return _digits(np.diff(scan.wrong_before), np.diff(scan.edges))


def map_of(sample: Sample, period: int | None) -> ErrorMap:
    """Rows are as long as the errors' period, or else as the tensor's own."""
    length = period or next(iter(row_lengths(sample.shape)), None) or math.isqrt(2 * sample.size)
    rows, kept = -(-sample.size // length), sample.scan.wrong.kept()
    edges = [
        np.linspace(0, count, min(most, count) + 1).round() for count, most in ((rows, _BANDS), (length, _COLUMNS))
    ]
    counts = np.histogram2d(kept // length, kept % length, edges)[0] * sample.scan.wrong.count / len(kept)
    cells = [_digits(band, height * np.diff(edges[1])) for band, height in zip(counts, np.diff(edges[0]), strict=True)]
    return ErrorMap(row_length=length, cells=cells)


def plot_of(sample: Sample) -> Plot | None:
    wrong = _points(sample.wrong)
    return Plot(right=_points(sample.right), wrong=wrong) if wrong else None


def _points(elements: Elements) -> list[tuple[float, float]]:
    pairs = np.stack([elements.golden, elements.output], axis=1)
    pairs = np.abs(pairs) if pairs.dtype.kind == "c" else pairs
    pairs = spread(pairs[(np.abs(pairs) < 1e300).all(axis=1)], _POINTS)
    return list(dict.fromkeys((float(f"{golden:.4g}"), float(f"{output:.4g}")) for golden, output in pairs.tolist()))
