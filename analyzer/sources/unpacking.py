"""Opens a file, and what is packed inside it, recognising each layer by its content."""

import io
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from typing import IO, TYPE_CHECKING

from analyzer.records.own_output import is_own_output, is_ticket
from analyzer.sources import limits
from analyzer.sources.formats import COMPRESSED, format_of, has_lost_its_start, is_named_as_tensor
from analyzer.sources.layers import LAYERS, without_layer
from analyzer.sources.reading import (
    CHUNK,
    CutOffError,
    LimitError,
    Meter,
    Read,
    Reader,
    UnreadableError,
    blamed_on_input,
    check_fits_memory,
    copy_to_memory,
)
from analyzer.sources.stream import Stream
from analyzer.sources.walking import STDIN, File, is_passed_over, printable

if TYPE_CHECKING:
    from analyzer.sources.archives import Members

HEAD = 8192
_LOG_SUFFIXES = (".log", ".csv", ".xml")


def streams(file: File, advance: Callable[[int], None]) -> Iterator[Stream]:
    """Each must be read before the next is asked for."""
    if file.held:
        advance(file.size)
        yield file.held()
        return
    with ExitStack() as stack:
        try:
            raw = _open(file, stack)
            # A pipe cannot be opened again for measuring, but a bomb in it shows within the start.
            pipe = None if file.size else Reader(raw.read)
            start = pipe.read(2 * limits.FREE_EXPANSION // limits.MAX_EXPANSION) if pipe else b""
        except UnreadableError as error:
            yield Stream(file.name, "unread", problem=str(error))
            return
        meter = Meter(file.size, advance, lambda: _measured(file, io.BytesIO(start) if pipe else _open(file, stack)))
        if pipe:
            pipe.put_back(start)
        yield from _leaves(file, meter, pipe.read if pipe else raw.read, None if pipe else raw)


def ends_of(file: File, size: int) -> tuple[bytes, bytes]:
    """So many of its first and last bytes, as far as they are at hand. Several times as fast as `streams`."""
    if file.held:
        return file.held().head[:size], b""
    try:
        descriptor = os.open(file.path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            start = os.read(descriptor, size)
            os.lseek(descriptor, max(file.size - size, 0), os.SEEK_SET)
            return start, os.read(descriptor, size)
        finally:
            os.close(descriptor)
    except OSError:
        return b"", b""


def _measured(file: File, raw: IO[bytes]) -> Meter:
    meter = Meter(file.size, lambda _: None)
    for stream in _leaves(file, meter, raw.read, raw):
        with suppress(UnreadableError):
            while stream.read(CHUNK):
                pass
    return meter


def _leaves(file: File, meter: Meter, read: Read, raw: IO[bytes] | None) -> Iterator[Stream]:
    inside = "" if file.is_sole_input else f"{file.name}/"
    step = 1 << 16 if 0 < file.size < 1 << 16 else CHUNK  # a large buffer costs more to get than a small file to read
    return _Unpacker(meter).leaves(file.name, inside, lambda: Reader(read, meter.on_read, step), 0, raw)


def _open(file: File, stack: ExitStack) -> IO[bytes]:
    if file.problem or (file.path == STDIN and not sys.stdin):
        raise UnreadableError(file.problem or "it is closed")
    try:
        return sys.stdin.buffer if file.path == STDIN else stack.enter_context(open(file.path, "rb", 0))  # noqa: PTH123
    except OSError as error:
        raise blamed_on_input(error) from None


class _Unpacker:
    """Takes the layers off one file on disk."""

    def __init__(self, meter: Meter) -> None:
        self.meter = meter
        self._names: Counter[str] = Counter()

    def leaves(
        self, name: str, inside: str, open_reader: Callable[[], Reader], depth: int, raw: IO[bytes] | None = None
    ) -> Iterator[Stream]:
        """`inside` goes before the names of members. `raw` is the file on disk, if no layer lies around it."""
        if is_named_as_tensor(name):
            yield Stream(name, "binary", open_tensor=lambda: self._tensor(name, open_reader()))
            return
        count, format = 0, ""
        try:
            reader = open_reader()
            head, format = _peek(reader)
            if has_lost_its_start(name, head, format):
                raise UnreadableError("it is damaged: it does not start as an archive does")
            while format in LAYERS:
                depth, raw = _deeper(depth), None
                reader = without_layer(reader, format, self.meter)
                head, format = _peek(reader)
            for stream in self._contents(name, inside, reader, head, format, depth, raw):
                count += 1
                yield stream
        except UnreadableError as error:
            # A tar has no checksum for a member; its compressor's, at the very end, covers them all.
            is_tainted = format == "tar" and not isinstance(error, CutOffError | LimitError)
            yield Stream(name, "unread", problem=str(error), taints=count if is_tainted else 0)

    def _tensor(self, name: str, reader: Reader) -> Read:
        if not name.endswith(COMPRESSED):
            return reader.read
        if (format := _peek(reader)[1]) not in LAYERS:
            raise UnreadableError("it is damaged: it does not start as an archive does")
        return without_layer(reader, format, self.meter).read

    def _contents(
        self, name: str, inside: str, reader: Reader, head: bytes, format: str, depth: int, raw: IO[bytes] | None
    ) -> Iterator[Stream]:
        if format == "binary":
            # Damage just after the start can make anything look like a dump. Reading past the head brings it out.
            reader.read(len(head))
            reader.read(1)
            if name.endswith(_LOG_SUFFIXES):
                raise UnreadableError("it is named as a log, and is not text")
            yield Stream(name, "binary")
        elif format == "sealed":
            raise UnreadableError("7z, rar, lz4 and xls are not read: use tar, zip, gzip or xlsx")
        elif format == "tar":
            from analyzer.sources.archives import tar_members

            yield from self._members(tar_members(reader, self.meter), inside, _deeper(depth))
        elif format == "zip":
            yield from self._zip(name, inside, reader, _deeper(depth), raw)
        elif not head and depth and name.endswith(".log"):
            yield Stream(name, "empty")  # it shows a test that was planned and never started
        elif head and (not is_own_output(head[:4096]) or (is_ticket(head) and not inside and not depth)):
            # A ticket that is the only input was pasted on purpose, even if we wrote it.
            yield Stream(name, "text", reader.read(len(head)), reader.read)

    def _zip(self, name: str, inside: str, reader: Reader, depth: int, raw: IO[bytes] | None) -> Iterator[Stream]:
        from analyzer.sources.archives import open_zip, zip_members

        if not (packed := raw):
            copy_to_memory(reader.read, packed := io.BytesIO())
        archive = open_zip(packed)
        names = archive.namelist()
        if "xl/workbook.xml" in names:
            check_fits_memory(size := sum(member.file_size for member in archive.infolist()))
            self.meter.on_unpack(size)
            packed.seek(0)
            yield Stream(name, "workbook", packed.read(HEAD), Reader(packed.read).read)
        elif any(member.endswith("/data.pkl") or member == "[Content_Types].xml" for member in names[:2]):
            yield Stream(name, "binary")  # a torch checkpoint or an office document
        else:
            advance = self.meter.on_read if packed is raw else lambda _: None
            yield from self._members(zip_members(archive, self.meter, advance), inside, depth)

    def _members(self, members: "Members", inside: str, depth: int) -> Iterator[Stream]:
        for member, open_member in members:
            if is_passed_over(member):
                continue
            path = inside + printable(member.removeprefix("./"))
            self._names[path] += 1
            if self._names[path] > 1:  # `tar -r` adds a file again under the same name
                path = f"{path} ({self._names[path]})"
            yield from self.leaves(path, f"{path}/", open_member, depth)


def _deeper(depth: int) -> int:
    if depth >= limits.MAX_NESTING:
        raise LimitError(f"its archives are nested more than {limits.MAX_NESTING} deep")
    return depth + 1


def _peek(reader: Reader) -> tuple[bytes, str]:
    """The head, which stays in the reader, and the format."""
    head = reader.read(HEAD)
    if head.startswith(bytes(HEAD // 2)):
        # A log that was truncated while open starts with a hole; a dump may be nothing else.
        reader.put_back(head)
        reader.skip_nuls()
        head = reader.read(HEAD) or b"\0"
    reader.put_back(head)
    return head, format_of(head)
