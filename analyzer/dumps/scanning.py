"""One pass over an output and its golden. What it keeps is bounded, whatever their size."""

from functools import cache

import numpy as np

from analyzer.dumps.dtypes import Array
from analyzer.dumps.tensors import Tensor
from analyzer.dumps.tolerance import Tolerance, overflow_of, usual_tolerance

STEP = 1 << 16  # elements at a time: the arrays then stay in the processor's cache
KEPT = 1 << 17
STRETCHES = 48
GROSS = 4  # an error of this many tolerances is no rounding noise

_overflow_of = cache(overflow_of)


class Positions:
    """Rising positions. Of too many, an even random share is kept, with the first and the last."""

    def __init__(self) -> None:
        self.count = self.last = self._kept = 0
        self.earliest: Array = np.empty(0, np.int64)  # never thinned
        self._parts: list[Array] = []
        self._rate, self._chance = 1.0, np.random.default_rng(0)

    def add(self, offsets: Array, start: int) -> None:
        if not len(offsets):
            return
        self.count, self.last = self.count + len(offsets), start + int(offsets[-1])
        if len(self.earliest) < KEPT:
            self.earliest = np.concatenate([self.earliest, start + offsets])
        self._parts.append(start + self._thinned(offsets, self._rate))
        self._kept += len(self._parts[-1])
        if self._kept > KEPT:
            self._parts, self._rate = [self._thinned(np.concatenate(self._parts), 0.5)], self._rate / 2
            self._kept = len(self._parts[0])

    def _thinned(self, positions: Array, rate: float) -> Array:
        if rate == 1:
            return positions
        count = self._chance.binomial(len(positions), rate)
        return positions[np.sort(self._chance.choice(len(positions), count, replace=False, shuffle=False))]

    def kept(self) -> Array:
        if self._rate == 1:
            return self.earliest
        return np.unique(np.concatenate([self.earliest[:1], *self._parts, [self.last]]))


class Scan:
    """`limit` caps the error that the tolerance allows."""

    def __init__(self, output: Tensor, golden: Tensor, tolerance: Tolerance, limit: float | None) -> None:
        self.wrong, self.gross = Positions(), Positions()
        self.only_past_limit = 0
        self.largest_error = 0.0  # among finite elements
        self.is_all_zero = True
        self.edges = np.linspace(0, golden.size, min(STRETCHES, golden.size) + 1).round().astype(np.int64)
        self.wrong_before = np.zeros_like(self.edges)
        self.rounding = tolerance.at_least(usual_tolerance(output.dtype))
        # An 8-bit float's tolerance is so wide that four times it would pass a zero.
        relative = min(GROSS * self.rounding.relative, self.rounding.relative + 0.3)
        self._noise = Tolerance(relative, GROSS * self.rounding.absolute)
        self.tolerance, self._limit, self._dtype = tolerance, limit, output.dtype
        for start in range(0, golden.size, STEP):
            stop = min(start + STEP, golden.size)
            self._add(output.read(start, stop), golden.read(start, stop), start)

    def _add(self, output: Array, golden: Array, start: int) -> None:
        self.is_all_zero = self.is_all_zero and not output.any()
        if output.dtype.kind in "iu" and golden.dtype.kind in "iu" and self.tolerance == Tolerance():
            wrong = gross = np.flatnonzero(output != golden)
        else:
            common = np.result_type(np.float32, output, golden)
            wrong, gross = self._compare(output.astype(common, copy=False), golden.astype(common, copy=False))
        if len(wrong):
            self.wrong.add(wrong, start)
            self.gross.add(gross, start)
            self.wrong_before += np.searchsorted(wrong, self.edges - start)

    def _compare(self, output: Array, golden: Array) -> tuple[Array, Array]:
        error, allowed = np.abs(output - golden), self.tolerance.around(golden)
        largest = error.max()
        if not np.isfinite(largest):
            special = ~np.isfinite(error)
            largest = error.max(where=~special, initial=0)
            overflows = (np.abs(golden) >= _overflow_of(self._dtype)) & (output == golden * np.inf)
            agrees = (output == golden) | overflows | (np.isnan(output) & np.isnan(golden))
            error = np.where(special, np.where(agrees, 0, np.inf), error)
            golden = np.where(special, 0, golden)
            allowed = self.tolerance.around(golden)
        self.largest_error = max(self.largest_error, float(largest))
        is_wrong = error > allowed
        if self._limit is not None and largest > self._limit:
            before = np.count_nonzero(is_wrong)
            is_wrong |= error > self._limit
            self.only_past_limit += int(np.count_nonzero(is_wrong) - before)
        wrong = np.flatnonzero(is_wrong)
        if len(wrong) < len(error) // 8:
            return wrong, wrong[error[wrong] > self._noise.around(golden[wrong])]
        return wrong, np.flatnonzero(is_wrong & (error > self._noise.around(golden)))
