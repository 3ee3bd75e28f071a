"""Reads any part of a dumped tensor, without holding a large one in memory. Nothing is ever unpickled."""

import math
import os
import warnings
from typing import BinaryIO

import numpy as np

from analyzer.dumps import limits
from analyzer.dumps.dtypes import Array, bits_of, storage_of, values_of
from analyzer.records.dumps import DumpFile
from analyzer.records.wording import Text, say
from analyzer.sources.reading import UnreadableError, library_call

_HELD = 4 << 20  # bytes; a file up to this size is read once


class UnusableError(Exception):
    """The dump says nothing of this failure."""

    def __init__(self, kind: str, file: str, /, **values: str | int) -> None:
        self.kind = kind
        self.reason: Text = say(f"dump.unusable.{kind}", values, file=file)
        super().__init__(self.reason["en"])


class Tensor:
    """Flat, in row-major order. `shape` is None where the file does not say."""

    def __init__(self, file: DumpFile, opened: BinaryIO) -> None:
        self.name, self.dtype, self.shape = file.name, file.dtype or "", file.shape
        self._file, self._start = opened, 0
        size, is_column_major = os.fstat(opened.fileno()).st_size, False
        if is_npy := file.format == "npy":
            is_column_major = self._read_header()
        if not (bits := bits_of(self.dtype)):
            raise UnusableError("dtype", self.name)
        self._storage, self._is_packed = storage_of(self.dtype), bits == 4 and not is_npy
        self.bits = bits
        size -= self._start
        self.size, spare = (size * 2, 0) if self._is_packed else divmod(size, self._storage.itemsize)
        if spare or (is_npy and self.size != math.prod(self.shape or ())):
            raise UnusableError("cut", self.name, size=f"{size:,}", dtype=self.dtype)
        if self.size > limits.MAX_ELEMENTS:
            raise UnusableError("huge", self.name, limit=f"{limits.MAX_ELEMENTS:,}")
        if is_column_major and size > limits.MAX_COLUMN_MAJOR:
            raise UnusableError("column_major", self.name, limit=limits.MAX_COLUMN_MAJOR >> 20)
        self._held = self._stored(0, self.size) if size <= _HELD or is_column_major else None
        if is_column_major and self._held is not None and self.size:
            self._held = self._held.reshape(self.shape or (), order="F").ravel()

    def _read_header(self) -> bool:
        """Whether the order is column-major. numpy stores a type that it lacks as plain bytes: the name says which."""
        npy = np.lib.format
        try:
            with library_call(), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                read = npy.read_array_header_1_0 if npy.read_magic(self._file)[0] == 1 else npy.read_array_header_2_0
                shape, is_column_major, stored = read(self._file)
        except UnreadableError:
            raise UnusableError("header", self.name) from None
        if min(shape, default=0) < 0 or len(shape) > limits.MAX_DIMENSIONS:
            raise UnusableError("header", self.name)
        if stored.kind not in "Vu" or stored.itemsize != storage_of(self.dtype).itemsize or not bits_of(self.dtype):
            self.dtype = stored.name
        if stored.hasobject or stored.names or not stored.isnative:
            raise UnusableError("dtype", self.name)
        self.shape, self._start = tuple(map(int, shape)), self._file.tell()
        return is_column_major

    def _stored(self, start: int, stop: int) -> Array:
        if not self._is_packed:
            return self._items(start, stop - start)
        pairs = self._items(start // 2, (stop + 1) // 2 - start // 2)
        return np.stack([pairs & 15, pairs >> 4], axis=1).ravel()[start % 2 :][: stop - start]

    def _items(self, first: int, count: int) -> Array:
        width = self._storage.itemsize
        try:
            data = os.pread(self._file.fileno(), count * width, self._start + first * width)
        except OSError as error:
            raise UnusableError("unreadable", self.name, why=str(error.strerror)) from None
        if len(data) < count * width:  # a run that is still going has written it anew
            raise UnusableError("cut", self.name, size=f"{first * width + len(data):,}", dtype=self.dtype)
        return np.frombuffer(data, self._storage)

    def read(self, start: int, stop: int) -> Array:
        stop = min(stop, self.size)
        return values_of(self._stored(start, stop) if self._held is None else self._held[start:stop], self.dtype)

    def take(self, positions: Array) -> Array:
        """As floats or complex numbers of full width. In a large file each position costs a read."""
        if self._held is not None:
            stored = self._held[positions]
        else:
            stored = np.array([self._stored(at, at + 1)[0] for at in positions.tolist()], self._storage)
        return widened(values_of(stored, self.dtype))


class Paired(Tensor):
    """A tensor of halves, as the complex numbers that they make in pairs."""

    def __init__(self, halves: Tensor) -> None:
        self._halves = halves
        self.name, self.dtype, self.shape, self.bits, self.size = halves.name, "complex32", None, 32, halves.size // 2

    def read(self, start: int, stop: int) -> Array:
        return self._halves.read(2 * start, 2 * stop).view(np.complex64)

    def take(self, positions: Array) -> Array:
        return self._halves.take(np.stack([2 * positions, 2 * positions + 1], axis=1).ravel()).view(np.complex128)


def widened(values: Array) -> Array:
    return values.astype(np.complex128 if values.dtype.kind == "c" else np.float64)
