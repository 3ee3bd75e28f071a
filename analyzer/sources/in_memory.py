"""Turns an archive of many small logs into files held in memory, which any worker can read, in any order."""

from functools import partial

from msgspec.structs import replace

from analyzer.sources import limits
from analyzer.sources.reading import CHUNK, Reader, UnreadableError
from analyzer.sources.stream import Stream
from analyzer.sources.unpacking import streams
from analyzer.sources.walking import File

WORTH_OPENING = 1 << 20  # bytes on disk
MAX_HELD = 512 << 20  # packed anew, of all archives together
# Large logs are parsed as fast as they could be held, so an archive may unpack to this much, and this much a member.
FREE_SIZE, SMALL_LOG = 128 << 20, 64 << 10


def with_archives_opened(files: list[File]) -> list[File]:
    opened, room = [], MAX_HELD
    for file in files:
        if file.size >= WORTH_OPENING and (archive := _Archive(file, room)).hold():
            opened += archive.members
            room = archive.room
        else:
            opened.append(file)
    return opened


class _Archive:
    def __init__(self, file: File, room: int) -> None:
        self._file, self.room = file, room
        self.members: list[File] = []
        self._packed = self._unpacked = 0

    def hold(self) -> bool:
        """False for a file that is better read front to back: no archive, too large, or with damage to report."""
        try:
            return all(map(self._hold_member, streams(self._file, self._on_read))) and bool(self.members)
        except UnreadableError:
            return False

    def _on_read(self, count: int) -> None:
        self._packed += count

    def _hold_member(self, stream: Stream) -> bool:
        if stream.problem or stream.name == self._file.name:
            return False
        from isal.isal_zlib import compress

        chunks, before, head = [], self._unpacked, stream.head
        while self._fits() and (data := head + stream.read(CHUNK)):
            chunks.append(compress(data, 1))
            self._unpacked, self.room, head = self._unpacked + len(data), self.room - len(chunks[-1]), b""
        if not self._fits():
            return False
        reopen = partial(_reopened, Stream(stream.name, stream.kind), len(stream.head), chunks)
        self.members.append(File(stream.name, self._file.path, self._unpacked - before, held=reopen))
        return True

    def _fits(self) -> bool:
        count = len(self.members)
        # Given up well before it is refused, so that a bomb is not unpacked twice.
        may_be_bomb = self._unpacked + count * limits.MEMBER_COST > self._packed * limits.MAX_EXPANSION // 2
        return self.room >= 0 and self._unpacked <= FREE_SIZE + count * SMALL_LOG and not may_be_bomb


def _reopened(stream: Stream, head_size: int, chunks: list[bytes]) -> Stream:
    from isal.isal_zlib import decompress

    parts = map(decompress, chunks)
    reader = Reader(lambda _: next(parts, b""))
    return replace(stream, head=reader.read(head_size), read=reader.read)
