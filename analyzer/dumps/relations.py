"""What the wrong values are instead: the golden scaled, moved or transposed, or an input unchanged."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, permutations

import numpy as np
from msgspec import Struct

from analyzer.dumps.dtypes import BLOCK_BITS, Array, is_whole
from analyzer.dumps.places import row_lengths
from analyzer.dumps.sample import NEARLY_ALL, Elements, Sample, spread
from analyzer.dumps.tensors import Tensor

MAX_SHIFT = 1 << 16  # besides whole rows
_PROBES = 32


class Relation(Struct):
    kind: str
    values: dict[str, str]  # for its sentence
    # The output that it predicts at some positions, and for which of them it predicts one.
    predict: Callable[[Array], tuple[Array, Array | bool]]
    slack: float = 0
    may_be_rounding: bool = False
    is_everywhere: bool = False  # it holds of the right elements too, so it is the whole fault


def find_relation(sample: Sample, inputs: dict[int, Tensor]) -> Relation | None:
    """The first that holds everywhere, or else the first that holds of the wrong elements."""
    partial = None
    if not sample.worst.error.any():  # integers so large that, as floats, they equal the golden and so fit any guess
        return None
    probes = Elements(spread(sample.worst.positions, _PROBES), sample.output, sample.golden)
    for guesses in (_copies(inputs), _scalings(sample), _transpositions(sample), _shifts(sample), _offsets(sample)):
        for guess in guesses:
            if _holds(guess, sample, probes, 0.7) and _holds(guess, sample, sample.worst, NEARLY_ALL):
                guess.is_everywhere = _holds_elsewhere(guess, sample)
                if guess.is_everywhere:
                    return guess
                partial = partial or (guess if len(sample.worst) >= 8 else None)
    return partial


def _holds(guess: Relation, sample: Sample, elements: Elements, share: float) -> bool:
    predicted, applies = guess.predict(elements.positions)
    explained = sample.explains(predicted, elements, guess.slack)[np.broadcast_to(applies, len(elements))]
    return len(explained) >= max(4, len(elements) / 3) and bool(explained.mean() >= share)


def _holds_elsewhere(guess: Relation, sample: Sample) -> bool:
    predicted, applies = guess.predict(sample.right.positions)
    fits = sample.scan.rounding.times(2).is_near(sample.right.output, predicted)
    fits |= np.abs(sample.right.output - predicted) < guess.slack
    misfits = np.count_nonzero(~fits & applies) / max(len(fits), 1) * (sample.size - sample.scan.wrong.count)
    return bool(misfits <= 0.01 * sample.scan.wrong.count)


def _copies(inputs: dict[int, Tensor]) -> Iterator[Relation]:
    for index, tensor in inputs.items():
        yield Relation("input_copied", {"input": str(index)}, _taking(tensor, lambda positions: (positions, True)))


def _taking(
    tensor: Tensor, source: Callable[[Array], tuple[Array, Array | bool]]
) -> Callable[[Array], tuple[Array, Array | bool]]:
    def predict(positions: Array) -> tuple[Array, Array | bool]:
        sources, applies = source(positions)
        return tensor.take(sources.clip(0, tensor.size - 1)), applies

    return predict


def _middle(values: Array) -> complex | float | None:
    if not len(values := values[np.isfinite(values)]):
        return None
    real, imaginary = float(np.median(values.real)), float(np.median(values.imag))
    return complex(real, imaginary) if abs(imaginary) > abs(real) / 1000 else real


def _scalings(sample: Sample) -> Iterator[Relation]:
    worst = sample.worst
    is_large = np.abs(worst.golden) >= np.median(np.abs(worst.golden))  # where rounding distorts the ratio least
    factor = _middle(worst.output[is_large] / worst.golden[is_large])
    distinct = len(np.unique(worst.output))
    if factor and (distinct > 2 or _is_flat(sample)):
        # Whole numbers are rounded after scaling.
        slack = 1.25 * (is_whole(sample.output.dtype) and factor != round(factor.real) and distinct > 4)
        values = {"factor": f"{factor:.4g}", "inverse": f"{1 / factor:.4g}"}
        yield Relation(
            "scaled",
            values,
            lambda positions: (factor * sample.golden.take(positions), True),
            slack,
            abs(factor - 1) < 0.06,
        )


def _is_flat(sample: Sample) -> bool:
    """A golden of one value, as from inputs of ones, that is wrong throughout."""
    return not len(sample.right) and len(np.unique(sample.wrong.golden)) == 1 and "bool" not in sample.output.dtype


def _offsets(sample: Sample) -> Iterator[Relation]:
    offset = _middle(sample.worst.output - sample.worst.golden)
    if offset and len(np.unique(sample.worst.golden)) > 2:
        values = {"offset": f"{offset:+.4g}"}
        yield Relation("offset", values, lambda positions: (offset + sample.golden.take(positions), True), 0, True)


def _transpositions(sample: Sample) -> Iterator[Relation]:
    """The result was written in another order of axes, or its memory was read in one."""
    shape = sample.shape
    for order in _axis_orders(shape):
        moved = tuple(shape[axis] for axis in order)
        values = {"order": str(order), "shape": "×".join(map(str, shape))}
        for source in (_reordering(shape, order), _reordering(moved, np.argsort(order).tolist())):
            yield Relation("transposed", values, _taking(sample.golden, source))
    if len(shape) > 1:
        yield from _fractals(sample)


def _fractals(sample: Sample) -> Iterator[Relation]:
    """FRACTAL_NZ stores a matrix in strips of columns, 16 elements or one block wide."""
    rows, columns = sample.shape[-2:]
    for width in dict.fromkeys((16, BLOCK_BITS // sample.output.bits)):
        if rows > 1 and columns > width and columns % width == 0:
            matrices, strips = sample.size // (rows * columns), columns // width
            for split in ((matrices, rows, strips, width), (matrices, strips, rows, width)):
                yield Relation(
                    "fractal", {"width": str(width)}, _taking(sample.golden, _reordering(split, (0, 2, 1, 3)))
                )


def _axis_orders(shape: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    long = [axis for axis, length in enumerate(shape) if length > 1][-8:]
    swaps = [{one: other, other: one} for one, other in combinations(long, 2)]
    others = permutations(long) if len(long) <= 4 else [tuple(reversed(long))]
    moves = swaps + [dict(zip(long, order, strict=True)) for order in others]
    orders = dict.fromkeys(tuple(move.get(axis, axis) for axis in range(len(shape))) for move in moves)
    return (order for order in orders if list(order) != sorted(order))


def _reordering(shape: tuple[int, ...], order: Sequence[int]) -> Callable[[Array], tuple[Array, bool]]:
    """Where each element of `array.reshape(shape).transpose(order)` was."""

    def source(positions: Array) -> tuple[Array, bool]:
        indices = np.unravel_index(positions, [shape[axis] for axis in order])
        return sum(index * math.prod(shape[axis + 1 :]) for index, axis in zip(indices, order, strict=True)), True  # type: ignore[return-value]

    return source


def _shifts(sample: Sample) -> Iterator[Relation]:
    rows = row_lengths(sample.shape)
    for shift in dict.fromkeys([*_likely_shifts(sample), *rows, *(-length for length in rows)]):
        # The whole output may have moved, or each row by itself.
        for within in (sample.size, *[length for length in rows if length > abs(shift)][:1]):
            values = {"shift": f"{abs(shift):,}"}
            yield Relation("late" if shift > 0 else "early", values, _taking(sample.golden, _moving(shift, within)))


def _moving(shift: int, within: int) -> Callable[[Array], tuple[Array, Array]]:
    return lambda positions: (positions - shift, (positions - shift) // within == positions // within)


def _likely_shifts(sample: Sample) -> list[int]:
    """Neighbouring wrong values vote for every distance at which the golden has them."""
    earliest = (sample.scan.gross if sample.scan.gross.count else sample.scan.wrong).earliest
    probes = earliest[max(len(earliest) // 2 - _PROBES // 2, 0) :][:_PROBES]
    probes = probes[probes < probes[0] + MAX_SHIFT]
    reach = min(MAX_SHIFT, sample.size - 1)
    start, stop = int(probes[0]) - reach, int(probes[-1]) + reach + 1
    read = sample.golden.read(max(start, 0), stop)
    golden = np.full(stop - start, np.nan, np.result_type(np.float32, read))
    golden[max(-start, 0) :][: len(read)] = read
    allowed = sample.scan.rounding.times(1.5).around(golden)
    votes = np.zeros(2 * reach + 1, np.int16)
    for offset, value in zip((probes - probes[0]).tolist(), sample.output.take(probes).tolist(), strict=True):
        near = slice(offset, offset + len(votes))
        votes += np.abs(golden[near] - value) <= allowed[near]
    shifts = reach - np.flatnonzero(votes >= max(votes.max() * 0.8, len(probes) / 3))
    shifts = shifts[np.lexsort((np.abs(shifts), -votes[reach - shifts]))]
    return [shift for shift in shifts[:8].tolist() if shift]
