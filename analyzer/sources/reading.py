"""Reads bytes through any library, within the limits, with one kind of error for whatever is wrong with them."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from analyzer.sources import limits

Read = Callable[[int], bytes]
CHUNK = 1 << 19


class UnreadableError(Exception):
    """The input is at fault, not we. The message is the reason that the user sees."""


class CutOffError(UnreadableError):
    """The input ends too soon. What came before is sound."""

    def __init__(self, reason: str = "it is cut off") -> None:
        super().__init__(reason)


class LimitError(UnreadableError):
    """The input is past a stated limit."""


def blamed_on_input(error: BaseException) -> UnreadableError:
    if isinstance(error, UnreadableError):
        return error
    if isinstance(error, EOFError):
        return CutOffError()
    if isinstance(error, MemoryError):
        return LimitError("it needs more memory than there is")
    return UnreadableError(getattr(error, "strerror", None) or f"it is damaged ({error or type(error).__name__})")


@contextmanager
def library_call() -> Iterator[None]:
    """Archive readers raise many unrelated types on damaged input. Keep our own code out of this block."""
    try:
        yield
    except (KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # a panic in a Rust extension is no Exception
        raise blamed_on_input(error) from None


def check_expansion(packed: int, unpacked: int) -> None:
    if unpacked > max(limits.FREE_EXPANSION, limits.MAX_EXPANSION * packed):
        raise LimitError(f"it unpacks to more than {limits.MAX_EXPANSION} times its size: unpack it first")


class Meter:
    """Counts the bytes read from one file on disk, and those unpacked from it."""

    def __init__(self, size: int, advance: Callable[[int], None], measure: "Callable[[], Meter] | None" = None) -> None:
        """`measure` unpacks the file afresh without parsing it, which finds a bomb many times sooner."""
        self._size, self._advance, self._measure = size, advance, measure
        self._packed = self._unpacked = 0
        self.refusal: LimitError | None = None

    def on_read(self, count: int) -> None:
        # The members of a zip can overlap, and claim more bytes than the file has. A pipe has no size.
        self._packed = min(self._packed + count, self._size or sys.maxsize)
        self._advance(count)

    def on_unpack(self, count: int) -> None:
        self._unpacked += count
        if not self.refusal and self._unpacked > max(limits.SUSPECT_EXPANSION, limits.MAX_EXPANSION * self._packed):
            if self._measure:
                self.refusal, self._measure = self._measure().refusal, None
            try:
                check_expansion(self._packed, self._unpacked)
            except LimitError as error:
                self.refusal = error
        if self.refusal:
            raise self.refusal


class Reader:
    """A forward-only stream. It gives all the bytes that came before any damage, and only then raises."""

    def __init__(self, read: Read, count: Callable[[int], None] = lambda _: None, step: int = CHUNK) -> None:
        self._read, self._count, self._step = read, count, step
        self._ahead, self._at_end = b"", False
        self._error: UnreadableError | None = None

    def read(self, size: int) -> bytes:
        parts, have = [self._ahead] if self._ahead else [], len(self._ahead)
        while have < size and not self._error and not self._at_end:
            try:
                more = self._read(min(size - have, self._step))
            except Exception as error:
                self._error = blamed_on_input(error)
                break
            if not more:
                self._at_end = True
                break
            self._count(len(more))
            parts.append(more)
            have += len(more)
        if self._error and not have:
            raise self._error
        data = b"".join(parts)
        self._ahead = data[size:]
        return data[:size]

    def put_back(self, data: bytes) -> None:
        self._ahead = data + self._ahead

    def skip_nuls(self) -> None:
        skipped = 0
        while (data := self.read(CHUNK)) and data == bytes(len(data)):
            skipped += len(data)
            if skipped > limits.MAX_HOLE:
                raise LimitError(f"it holds more than {limits.MAX_HOLE >> 30} GiB of NUL bytes in a row")
        self.put_back(data.lstrip(b"\0"))


def copy_to_memory(read: Read, buffer: io.BytesIO) -> None:
    while buffer.write(read(CHUNK)):
        check_fits_memory(buffer.tell())


def check_fits_memory(size: int) -> None:
    if size > limits.MAX_IN_MEMORY:
        raise LimitError(f"it is a table, an XML report or a nested zip of more than {limits.MAX_IN_MEMORY >> 20} MiB")
