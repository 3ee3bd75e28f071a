"""The element types of dumps. Those that numpy lacks are read through a table of all their values."""

from collections.abc import Callable
from functools import cache
from math import inf, nan
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

BLOCK_BITS = 256  # the unit in which a core copies data
NATIVE = frozenset(
    {"float32", "float64", "complex64", "complex128"} | {f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)}
)
# Read as these, as ttk compares them: a bool by its byte, a complex32 as two halves.
_ALIASES = {
    "bool": "uint8",
    "uint1": "uint8",
    "double": "float64",
    "complex32": "float16",
    "hifloat4": "float4_e1m2",
    "float8_e8m0fnu": "float8_e8m0",
}


def _codes(dtype: str) -> Array:
    return np.arange(np.iinfo(dtype).max + 1, dtype=dtype)


def _signed(magnitudes: list[float]) -> Array:
    return np.array(magnitudes + [-value for value in magnitudes], np.float32)


def _small_float(exponent_bits: int, fraction_bits: int, bias: int) -> list[float]:
    steps = 1 << fraction_bits
    return [
        (bool(exponent) + fraction / steps) * 2.0 ** (max(exponent, 1) - bias)
        for exponent in range(1 << exponent_bits)
        for fraction in range(steps)
    ]


def _hifloat8() -> Array:
    """The further an exponent is from 0, the fewer steps it has. Positive exponents come before their negatives."""
    values = [0.0, *(2.0**exponent for exponent in range(-22, -15)), *(1 + step / 8 for step in range(8))]
    for least, steps in ((1, 8), (2, 8), (4, 4), (8, 2)):
        exponents = [sign * exponent for sign in (1, -1) for exponent in range(least, 2 * least)]
        values += [(1 + step / steps) * 2.0**exponent for exponent in exponents for step in range(steps)]
    values[0x6F] = inf
    table = _signed(values)
    table[0x80] = nan
    return table


_TABLES: dict[str, tuple[int, Callable[[], Array]]] = {
    "float16": (16, lambda: _codes("uint16").view(np.float16).astype(np.float32)),  # thrice as fast as numpy's cast
    "bfloat16": (16, lambda: (_codes("uint16").astype(np.uint32) << 16).view(np.float32)),
    "float8_e5m2": (8, lambda: (_codes("uint8").astype(np.uint16) << 8).view(np.float16).astype(np.float32)),
    "float8_e4m3fn": (8, lambda: _signed([*_small_float(4, 3, 7)[:-1], nan])),
    "float8_e8m0": (8, lambda: np.array([*(2.0**exponent for exponent in range(-127, 128)), nan], np.float32)),
    "hifloat8": (8, _hifloat8),
    "float4_e2m1": (4, lambda: _signed(_small_float(2, 1, 1))),
    "float4_e1m2": (4, lambda: _signed(_small_float(1, 2, 1))),
    "int4": (4, lambda: np.array([*range(8), *range(-8, 0)], np.int8)),
}


@cache
def _table(dtype: str) -> Array:
    return _TABLES[dtype][1]()


def bits_of(dtype: str) -> int | None:
    """None for a name that is no dtype of a dump."""
    dtype = _ALIASES.get(dtype, dtype)
    return np.dtype(dtype).itemsize * 8 if dtype in NATIVE else _TABLES[dtype][0] if dtype in _TABLES else None


def storage_of(dtype: str) -> np.dtype[Any]:
    """What holds one element, unpacked."""
    dtype = _ALIASES.get(dtype, dtype)
    return np.dtype(dtype if dtype in NATIVE else "uint16" if bits_of(dtype) == 16 else "uint8")


def values_of(stored: Array, dtype: str) -> Array:
    dtype = _ALIASES.get(dtype, dtype)
    return stored if dtype in NATIVE else _table(dtype).take(stored, mode="wrap")


def is_whole(dtype: str) -> bool:
    """Integers and bools, which do not round."""
    return dtype.startswith(("int", "uint", "bool"))
