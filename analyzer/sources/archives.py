"""Lists the members of tar and zip archives, and reads them in place."""

import copy
import io
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any, cast

from analyzer.sources import limits
from analyzer.sources.layers import without_layer
from analyzer.sources.reading import (
    CHUNK,
    CutOffError,
    LimitError,
    Meter,
    Reader,
    UnreadableError,
    check_expansion,
    library_call,
)
from analyzer.sources.text import encoding_of

Members = Iterator[tuple[str, Callable[[], Reader]]]

_ZIP_ENCRYPTED, _ZIP_UTF8_NAME = 0x1, 0x800
_ZIP_HEADERS = 76  # the least that a member takes up beside its data
_ZIP_STEP = 1 << 14  # zipfile unpacks at once all the LZMA that it reads


class _Tape:
    """A forward-only stream, as tarfile needs it. Its own stream mode is slower, and drops the bytes before a cut."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._position = reader, 0

    def tell(self) -> int:
        return self._position

    def seek(self, position: int) -> None:
        if position < self._position:
            raise UnreadableError("it is damaged (a member has a negative size)")
        while self.read_up_to(position, CHUNK):
            pass

    def read(self, size: int) -> bytes:
        data = b""
        while more := self.read_up_to(self._position + size - len(data), size):
            data += more
        return data

    def read_up_to(self, end: int, size: int) -> bytes:
        if end <= self._position:
            return b""
        data = self._reader.read(min(size, end - self._position))
        if not data:
            raise CutOffError
        self._position += len(data)
        return data


def tar_members(reader: Reader, meter: Meter) -> Members:
    tape = _Tape(reader)
    while True:
        with library_call():
            archive = tarfile.TarFile(fileobj=cast(Any, tape), tarinfo=_StrictInfo, encoding="utf-8")
        while member := _next_member(archive):
            meter.on_unpack(limits.MEMBER_COST)
            if member.issparse():
                yield member.name, partial(Reader, cast(IO[bytes], archive.extractfile(member)).read, meter.on_unpack)
            elif member.isfile():
                yield member.name, partial(Reader, partial(tape.read_up_to, member.offset_data + member.size))
        # Reading on to the end checks the compressor's checksum, and finds an archive that was appended.
        reader.skip_nuls()
        if not (rest := reader.read(1)):
            return
        reader.put_back(rest)


class _StrictInfo(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> Any:
        """tarfile's hook for subclasses, called before it reads a long name or attributes into memory."""
        if self.type in (b"L", b"K", b"x", b"g", b"X") and not 0 <= self.size <= limits.MAX_TAR_HEADER:
            raise LimitError(f"it has a tar header of more than {limits.MAX_TAR_HEADER >> 20} MiB")
        return super()._proc_member(archive)  # type: ignore[misc]

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> "_StrictInfo":
        # tarfile takes a damaged header for the end of the archive.
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ == "EOFHeaderError":
                raise
            raise UnreadableError(f"it is damaged ({error})") from None


def _next_member(archive: tarfile.TarFile) -> tarfile.TarInfo | None:
    cast(Any, archive).members.clear()  # it would keep every header
    with library_call():
        return archive.next()


def open_zip(packed: IO[bytes]) -> zipfile.ZipFile:
    with library_call():
        try:
            return zipfile.ZipFile(packed)
        except zipfile.BadZipFile:
            raise CutOffError("it is cut off or damaged: the zip's index, at its end, is missing") from None


def zip_members(archive: zipfile.ZipFile, meter: Meter, advance: Callable[[int], None]) -> Members:
    # Windows writes names in the local code page, and zipfile reads them as cp437.
    unmarked = {
        member: member.filename.encode("cp437", "replace")
        for member in archive.infolist()
        if not (member.flag_bits & _ZIP_UTF8_NAME or member.filename.isascii())
    }
    encoding = (unmarked and encoding_of(b"\n".join(sorted(unmarked.values())))) or "cp437"
    for member in archive.infolist():
        advance(member.compress_size + _ZIP_HEADERS)
        meter.on_unpack(limits.MEMBER_COST)
        name = unmarked[member].decode(encoding) if member in unmarked else member.filename
        if not (name := name.replace("\\", "/")).endswith("/"):
            yield name, partial(_open_zip_member, archive, member, meter)


def _open_zip_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, meter: Meter) -> Reader:
    if member.flag_bits & _ZIP_ENCRYPTED:
        raise UnreadableError("it is encrypted")
    check_expansion(member.compress_size, member.file_size)
    if is_bz2 := member.compress_type == zipfile.ZIP_BZIP2:
        # zipfile would unpack gigabytes in one call. Taken as stored, it is a bz2 stream like any other.
        member = copy.copy(member)
        member.compress_type, member.file_size = zipfile.ZIP_STORED, member.compress_size
        del member.CRC
    with library_call():
        reader = Reader(cast(io.BufferedIOBase, archive.open(member)).read1, meter.on_unpack, _ZIP_STEP)
    return without_layer(reader, "bz2", meter) if is_bz2 else reader
