"""Which elements count as wrong."""

import numpy as np
from msgspec import Struct

from analyzer.dumps.dtypes import Array, is_whole, storage_of, values_of
from analyzer.dumps.tensors import widened


class Tolerance(Struct, frozen=True):
    relative: float = 0.0
    absolute: float = 0.0

    def around(self, golden: Array) -> Array:
        allowed: Array = self.absolute + self.relative * np.abs(golden)
        return allowed

    def is_near(self, values: Array, reference: Array) -> Array:
        """NaN is near NaN, and an infinity near itself."""
        close = (np.abs(values - reference) <= self.around(reference)) & np.isfinite(reference)
        near: Array = close | (values == reference) | (np.isnan(values) & np.isnan(reference))
        return near

    def times(self, factor: float) -> "Tolerance":
        return Tolerance(self.relative * factor, self.absolute * factor)

    def at_least(self, other: "Tolerance") -> "Tolerance":
        return Tolerance(max(self.relative, other.relative), max(self.absolute, other.absolute))


# The mixed tolerance that CANN's operators are held to. It is also our measure of what rounding can explain.
_USUAL = {
    "float16": Tolerance(2**-9, 2**-9),
    "complex32": Tolerance(2**-9, 2**-9),
    "bfloat16": Tolerance(2**-6, 2**-6),
    "float8_e4m3fn": Tolerance(2**-2, 2**-4),
    "float8_e5m2": Tolerance(2**-1, 2**-3),
    "hifloat8": Tolerance(2**-2, 2**-4),
}


def usual_tolerance(dtype: str) -> Tolerance:
    is_exact = is_whole(dtype) or "float4" in dtype or "e8m0" in dtype
    return Tolerance() if is_exact else _USUAL.get(dtype, Tolerance(2**-10, 2**-16))


def overflow_of(dtype: str) -> float:
    """From this size on, a golden of a wider type rounds to the output's infinity."""
    storage = storage_of(dtype)
    if is_whole(dtype) or storage.itemsize > 4:
        return np.inf
    if storage.kind == "f":
        below, top = np.nextafter(np.finfo(storage).max, np.float32(0)), np.finfo(storage).max
    else:
        values = widened(values_of(np.arange(np.iinfo(storage).max + 1), dtype))
        below, top = np.unique(values[np.isfinite(values)])[-2:]
    return float(top) + (float(top) - float(below)) / 2
