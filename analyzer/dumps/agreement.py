"""Whether a dump is the one that the log speaks of. Nothing cleans the folder, so it may be an earlier night's."""

import math
from typing import Any

import numpy as np

from analyzer.dumps.dtypes import is_whole
from analyzer.dumps.scanning import STEP, Scan
from analyzer.dumps.tensors import Tensor, UnusableError, widened
from analyzer.dumps.tolerance import Tolerance, usual_tolerance
from analyzer.records.dumps import LoggedOutput
from analyzer.records.tests import Difference

_AS_PRINTED = Tolerance(1e-5, 1e-10)
# What a relative error is divided by, besides the golden: by dtype, or the last in some versions of the standard.
_FLOORS = {"float16": 2.0**-11, "bfloat16": 2.0**-8, "float32": 2.0**-23}
_FLOOR = 1e-7


def scan_if_agreeing(output: Tensor, golden: Tensor, logged: LoggedOutput, listed: list[Difference]) -> Scan:
    found, missed = _look_up(output, golden, listed)
    if missed and not found:
        raise UnusableError("other_values", output.name, index=f"{missed[0]:,}")
    tolerance, is_logged = _tolerance(logged.figures, output.dtype)
    scan = Scan(output, golden, tolerance, _number(logged.figures, "max_abs_error_limit"))
    share_agrees = logged.matched is not None and _share_agrees(scan, logged.matched, golden.size)
    if logged.matched is not None and not share_agrees:
        # Under a tolerance that we do not know, the counts differ, but no tolerance passes gross errors.
        passes_gross = scan.gross.count > 1.05 * (1 - logged.matched / 100) * golden.size + 1
        if is_logged or missed or not found or passes_gross:
            own = f"{100 - 100 * scan.wrong.count / golden.size:.6g}"
            raise UnusableError("other_share", output.name, own=own, logged=f"{logged.matched:.6g}")
    largest = _number(logged.figures, "max_abs_error")
    if largest and not math.isclose(largest, scan.largest_error, rel_tol=1e-3):
        raise UnusableError("other_error", output.name, own=f"{scan.largest_error:.4g}", logged=f"{largest:.4g}")
    # A list may run on into another output or mode, so a part of it counts only beside a figure.
    if not (share_agrees or (found and not missed) or _relative_error_agrees(output, golden, logged.figures)):
        raise UnusableError("other_values" if missed else "unchecked", output.name, index=f"{min(missed or [0]):,}")
    if not scan.wrong.count:
        raise UnusableError("within_tolerance", output.name)
    return scan


def _look_up(output: Tensor, golden: Tensor, listed: list[Difference]) -> tuple[int, list[int]]:
    """How many of the listed differences the dump has, and the indices of those that it has not."""
    numbers = [(each.index, *pair) for each in listed if (pair := each.numbers())]
    positions = np.array([index for index, _, _ in numbers], np.int64)
    is_there = positions < golden.size
    for column, tensor in ((1, golden), (2, output)):
        values = tensor.take(positions.clip(max=golden.size - 1))
        printed = np.array([each[column] for each in numbers], np.complex128)
        is_there &= _AS_PRINTED.is_near(values != 0 if tensor.dtype == "bool" else values, printed)
    return int(is_there.sum()), positions[~is_there].tolist()


def _number(figures: dict[str, Any], name: str) -> float | None:
    value = figures.get(name)
    return float(value) if isinstance(value, int | float) and 0 <= value < 1e308 else None


def _tolerance(figures: dict[str, Any], dtype: str) -> tuple[Tolerance, bool]:
    """And whether the logged share was surely counted with it."""
    relative, absolute, threshold = (_number(figures, name) for name in ("rtol", "atol", "threshold"))
    standard = figures.get("standard")
    if relative is not None and absolute is not None:
        return Tolerance(relative, absolute), True
    if threshold is not None:
        return Tolerance(threshold, threshold * _FLOORS.get(dtype, _FLOOR)), False
    if standard == "binary_equal":
        return Tolerance(), is_whole(dtype)  # floats also differ by the sign of a zero
    if standard == "quant":
        return Tolerance(0, 1), True
    if standard == "isclose" or (not standard and dtype in ("complex64", "complex128")):
        return Tolerance(1e-3 if dtype in ("float16", "bfloat16", "complex32") else 1e-4, 1e-8), False
    return usual_tolerance(dtype), False


def _share_agrees(scan: Scan, matched: float, size: int) -> bool:
    """Only some versions of the standard count the elements that just pass its limit on the error."""
    logged = (1 - matched / 100) * size
    counts = (scan.wrong.count, scan.wrong.count - scan.only_past_limit)
    return any(abs(count - logged) < 0.5 + count / 1000 + size / 1e6 for count in counts)


def _relative_error_agrees(output: Tensor, golden: Tensor, figures: dict[str, Any]) -> bool:
    if not (logged := _number(figures, "mare")):
        return False
    floors, largest = np.array([[_FLOOR], [_FLOORS.get(output.dtype, _FLOOR)]]), np.zeros(2)
    for start in range(0, golden.size, STEP):
        expected = widened(golden.read(start, start + STEP))
        errors = np.abs(output.read(start, start + STEP) - expected) / (np.abs(expected) + floors)
        largest = np.maximum(largest, errors.max(axis=1, where=np.isfinite(errors), initial=0))
    if not np.isclose(largest, logged, rtol=1e-3, atol=0).any():
        raise UnusableError("other_error", output.name, own=f"{largest[1]:.4g}", logged=f"{logged:.4g}")
    return True
