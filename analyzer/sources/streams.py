"""Opens a file, and what is packed inside it, recognising each layer by its content."""

import codecs
import io
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import IO, Any, Literal, cast

from analyzer.records.own_output import is_own_output
from analyzer.sources import limits
from analyzer.sources.limits import LimitError
from analyzer.sources.walking import STDIN, File, is_passed_over, printable

HEAD = 8192
_LAYERS = re.compile(
    rb"(?P<gzip>\x1f\x8b\x08)|(?P<bz2>BZh\d1AY)|(?P<lzma>\xfd7zXZ)|(?P<zstd>\x28\xb5\x2f\xfd)|(?P<zip>PK\x03\x04)"
    rb"|(?P<sealed>7z\xbc\xaf|Rar!\x1a|\x04\x22\x4d\x18|\xd0\xcf\x11\xe0)|(?P<binary>\x7fELF|\x93NUMPY|%PDF-)"
    rb"|(?P<utf16>(?:\xff\xfe|\xfe\xff).*?(?:[ -~]\0){6})|(?P<tar>.{257}ustar)",
    re.DOTALL,
)
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_NUL_RUN = re.compile(rb"\0{16,}")
_CONTROL = bytes(set(range(32)) - set(b"\t\n\r\x1b\x08\x0c\x07"))


@dataclass(slots=True)
class Stream:
    """One leaf of the input. `read` gives what follows `head`."""

    name: str
    kind: Literal["text", "workbook", "binary", "unread"]
    head: bytes = b""
    read: Callable[[int], bytes] = io.BytesIO().read
    problem: str | None = None


class _Meter:
    """Counts the bytes read from one file on disk, and those unpacked from it."""

    def __init__(self, size: int, advance: Callable[[int], None]) -> None:
        self.size, self.advance, self.packed, self.unpacked = size, advance, 0, 0

    def on_read(self, count: int) -> None:
        self.packed += count
        self.advance(count)

    def on_unpack(self, count: int) -> None:
        self.unpacked += count
        if self.unpacked > max(limits.FREE_EXPANSION, limits.MAX_EXPANSION * max(self.size, self.packed)):
            raise LimitError(f"expands to more than {limits.MAX_EXPANSION} times its size")


class _Reader:
    """A stream that reports what is read from it, and can have its start put back."""

    def __init__(self, inner: IO[bytes], count: Callable[[int], None]) -> None:
        self.inner, self.count, self.put_back = inner, count, b""

    def read(self, size: int) -> bytes:
        data, self.put_back = self.put_back[:size], self.put_back[size:]
        if len(data) < size:
            more = self.inner.read(size - len(data))
            self.count(len(more))
            return data + more
        return data


def describe(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error) or type(error).__name__


def read_whole(head: bytes, read: Callable[[int], bytes]) -> bytes:
    buffer = io.BytesIO()
    while head:
        if buffer.write(head) and buffer.tell() > limits.MAX_IN_MEMORY:
            raise LimitError(f"a table or nested zip larger than {limits.MAX_IN_MEMORY >> 30} GiB")
        head = read(1 << 20)
    return buffer.getvalue()


def streams(file: File, advance: Callable[[int], None]) -> Iterator[Stream]:
    """Each must be read before the next is asked for."""
    if file.problem:
        yield Stream(file.name, "unread", problem=file.problem)
        return
    meter = _Meter(file.size, advance)
    try:
        with open(sys.stdin.fileno() if file.path == STDIN else file.path, "rb", closefd=file.path != STDIN) as raw:
            inside = "" if file.is_sole_input else f"{file.name}/"
            yield from _leaves(file.name, inside, _Reader(raw, meter.on_read), meter, 0)
    # Decompressors and archive readers raise many unrelated types on damaged input.
    except Exception as error:
        yield Stream(file.name, "unread", problem=describe(error))


def _leaves(name: str, inside: str, reader: _Reader, meter: _Meter, depth: int) -> Iterator[Stream]:
    if depth > limits.MAX_NESTING:
        raise LimitError(f"archives nested more than {limits.MAX_NESTING} deep")
    head = reader.read(HEAD)
    if head and not head.strip(b"\0"):
        # A log that was truncated while open starts with a hole; a dump may be nothing else.
        while (more := reader.read(1 << 20)) and not more.strip(b"\0"):
            pass
        reader.put_back = more.lstrip(b"\0")
        head = reader.read(HEAD) or b"\0"
    match = _LAYERS.match(head)
    layer = match.lastgroup if match else None
    if layer is None or layer == "binary":
        if layer or _is_binary(head):
            yield Stream(name, "binary")
        elif head and not is_own_output(head[:4096]):
            yield Stream(name, "text", head, reader.read)
        return
    if layer == "sealed":
        yield Stream(name, "unread", problem="7z, rar, lz4 and xls are not read: use tar, zip, gzip or xlsx")
        return
    reader.put_back = head + reader.put_back
    source = cast(IO[bytes], reader)
    if layer == "tar":
        members = _tar_members(source)
    elif layer == "zip":
        seekable = reader.inner if depth == 0 and reader.inner.seekable() else None
        packed = seekable or io.BytesIO(read_whole(reader.read(HEAD), reader.read))
        archive = import_module("zipfile").ZipFile(packed)
        if "xl/workbook.xml" in archive.namelist():
            meter.on_unpack(sum(member.file_size for member in archive.infolist()))
            packed.seek(0)
            yield Stream(name, "workbook", packed.read(HEAD), packed.read)
            return
        if any(member.endswith(("/data.pkl", "[Content_Types].xml")) for member in archive.namelist()):
            yield Stream(name, "binary")  # a torch checkpoint or an office document
            return
        members = _zip_members(archive)
    else:
        if layer == "utf16":
            unpacked = cast(IO[bytes], codecs.EncodedFile(source, "utf-8", "utf-16", "replace"))
        else:
            unpacked = import_module(_ZSTD if layer == "zstd" else layer).open(source, "rb")
        yield from _leaves(name, inside, _Reader(unpacked, meter.on_unpack), meter, depth + 1)
        return
    for member, open_member in members:
        if is_passed_over(member):
            continue
        path = inside + printable(member.removeprefix("./"))
        try:
            yield from _leaves(path, f"{path}/", _Reader(open_member(), meter.on_unpack), meter, depth + 1)
        except LimitError:
            raise
        except Exception as error:
            yield Stream(path, "unread", problem=describe(error))
        meter.on_unpack(0)


_Members = Iterator[tuple[str, Callable[[], Any]]]


def _tar_members(source: IO[bytes]) -> _Members:
    import tarfile
    from functools import partial

    class StrictInfo(tarfile.TarInfo):
        @classmethod
        def fromtarfile(cls, archive: tarfile.TarFile) -> "StrictInfo":
            # tarfile takes a cut or damaged header for the end of the archive.
            try:
                return super().fromtarfile(archive)
            except tarfile.HeaderError as error:
                if type(error).__name__ == "EOFHeaderError":
                    raise
                raise EOFError("the archive is cut off or damaged") from None

    with tarfile.open(fileobj=source, mode="r|", bufsize=1 << 16, tarinfo=StrictInfo) as archive:
        for member in archive:
            if member.isfile():
                yield member.name, partial(archive.extractfile, member)


def _zip_members(archive: Any) -> _Members:
    from functools import partial

    return ((member.filename, partial(archive.open, member)) for member in archive.infolist() if not member.is_dir())


def _is_binary(head: bytes) -> bool:
    sample = _NUL_RUN.sub(b"", head) if b"\0" in head else head
    if len(sample) - len(sample.translate(None, _CONTROL)) > max(len(sample) // 25, 0 if b" " not in sample else 15):
        return True
    # A tensor of one repeated value can be free of control bytes.
    return b" " not in sample and sample.decode("utf-8", "replace").count("\ufffd") > len(sample) // 5
