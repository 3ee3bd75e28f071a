"""Whether the output is wrong where an input is past some value, and only there."""

import math
from collections.abc import Callable

import numpy as np
from msgspec import Struct

from analyzer.dumps.dtypes import Array
from analyzer.dumps.sample import Elements, Sample
from analyzer.dumps.scanning import STEP, Positions
from analyzer.dumps.tensors import Tensor

# Each turns an input into a number that is larger further into the faulty range.
_SIDES: dict[str, Callable[[Array], Array]] = {
    "above": lambda values: values,
    "below": lambda values: -values,
    "large": np.abs,
    "small": lambda values: -np.abs(values),
}
_HALF, _SINGLE = float(np.finfo(np.float16).max), float(np.finfo(np.float32).max)
# Sizes of an input at which common steps break. `dump.limit` has a sentence for each.
_LIMITS = {
    "exp_half": math.log(_HALF),
    "exp_twice_half": math.log(_HALF) / 2,
    "exp_single": math.log(_SINGLE),
    "exp_twice_single": math.log(_SINGLE) / 2,
    "square_half": math.sqrt(_HALF),
    "cube_half": _HALF ** (1 / 3),
    "square_single": math.sqrt(_SINGLE),
    "half": _HALF,
    "whole_half": 2.0**11,
    "whole_single": 2.0**24,
    "int32": 2.0**31,
}
_MOSTLY = 0.6  # of the elements past the value are wrong
_MOST = 0.85  # of the inputs; a wrong formula is also right near zero
_CONTRAST = 4  # how much worse than the right elements: a steady error also fails only where the tolerance is tight


class Range(Struct):
    input: int
    side: str
    value: float  # the input nearest to the right ones at which the output is wrong, or a known limit
    limit: str | None


def find_range(sample: Sample, inputs: dict[int, Tensor]) -> Range | None:
    scan = sample.scan
    tries = [(scan.wrong, sample.wrong), *[(scan.gross, sample.worst)] * (sample.worst is not sample.wrong)]
    for wrong, elements in tries if scan.gross.count and _stands_out(sample) else ():
        for index, tensor in inputs.items():
            if found := _range_of(index, tensor, wrong, elements, sample):
                return found
    return None


def _stands_out(sample: Sample) -> bool:
    worst, right = sample.worst, sample.right
    if len(right) < 4:
        return False
    return all(
        np.median(np.nan_to_num(worst.error / scale(worst), nan=np.inf))
        > _CONTRAST * np.median(np.nan_to_num(right.error / scale(right), posinf=0))
        for scale in (lambda _: 1, lambda elements: np.abs(elements.golden))
    )


def _range_of(index: int, tensor: Tensor, wrong: Positions, elements: Elements, sample: Sample) -> Range | None:
    at_wrong, at_right = tensor.take(elements.positions), tensor.take(sample.right.positions)
    for side, depth in _SIDES.items():
        if at_wrong.dtype.kind == "c" and side in ("above", "below"):
            continue
        edge, safe = depth(at_wrong).min(), depth(at_right)
        if not np.isfinite(edge) or np.mean(safe >= edge) > 0.5:
            continue
        if np.mean(safe >= edge) * (sample.size - sample.scan.wrong.count) > 2 * wrong.count + 4 * sample.size / len(
            safe
        ):
            continue  # spares the pass below
        edge = depth(tensor.take(wrong.kept())).min()
        past, nearest = _count_past(tensor, depth, edge)
        chance = math.lgamma(past + 1) - math.lgamma(max(past - wrong.count, 0) + 1)
        chance -= math.lgamma(sample.size + 1) - math.lgamma(sample.size - wrong.count + 1)
        if wrong.count >= _MOSTLY * past and past < 0.99 * sample.size and chance < math.log(1e-5):
            if side in ("above", "below") and nearest <= 0 < edge:
                return Range(index, "positive" if side == "above" else "negative", 0, None)
            sign = -1 if side in ("below", "small") else 1
            limit = _limit_between(nearest, edge) if side != "small" else None
            if past > _MOST * sample.size and not limit:
                continue
            return Range(index, side, float(sign * (_LIMITS[limit] if limit else edge)) + 0.0, limit)
    return None


def _count_past(tensor: Tensor, depth: Callable[[Array], Array], edge: float) -> tuple[int, float]:
    """How many inputs are at or past the edge, and the nearest that is not."""
    past, nearest = 0, -math.inf
    for start in range(0, tensor.size, STEP):
        values = tensor.read(start, start + STEP)
        depths = depth(values.astype(np.result_type(np.float32, values), copy=False))
        past += int(np.count_nonzero(depths >= edge))
        nearest = max(nearest, float(np.where(depths < edge, depths, -np.inf).max()))
    return past, nearest


def _limit_between(safe: float, failing: float) -> str | None:
    """Only where the inputs lie close enough to tell it from any other value."""
    is_narrow = failing - safe < 0.2 * failing
    return next((name for name, at in _LIMITS.items() if is_narrow and safe * 0.998 <= at <= failing * 1.002), None)
