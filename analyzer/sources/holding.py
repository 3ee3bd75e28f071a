"""Turns an archive of many small logs into files held in memory, which any worker can read, in any order."""

from dataclasses import replace
from functools import partial

from analyzer.sources.reading import CHUNK, Reader, UnreadableError
from analyzer.sources.streams import Stream, streams
from analyzer.sources.walking import File

WORTH_OPENING = 1 << 20  # bytes on disk
MAX_HELD = 512 << 20  # packed, of all archives together
# Large logs are parsed as fast as they could be held, so an archive may unpack to this much, and this much a member.
FREE_SIZE, SMALL_LOG = 128 << 20, 64 << 10


def with_archives_opened(files: list[File]) -> list[File]:
    holder = _Holder()
    return [each for file in files for each in (file.size >= WORTH_OPENING and holder.members(file)) or [file]]


class _Holder:
    def __init__(self) -> None:
        self._room = MAX_HELD

    def members(self, file: File) -> list[File]:
        """None of a file that is better read front to back: no archive, too large, or with damage to report."""
        members: list[File] = []
        room, allowed = self._room, FREE_SIZE
        for stream in streams(file, lambda _: None):
            if stream.problem or stream.name == file.name:
                return []
            from isal.isal_zlib import compress

            chunks, size, data = [], 0, stream.head
            try:
                while data := data + stream.read(CHUNK):
                    chunks.append(compress(data, 1))
                    size, room, data = size + len(data), room - len(chunks[-1]), b""
                    if size > allowed or room < 0:
                        return []
            except UnreadableError:
                return []
            allowed += SMALL_LOG - size
            reopen = partial(_reopened, Stream(stream.name, stream.kind), len(stream.head), chunks)
            members.append(File(stream.name, file.path, size, held=reopen))
        self._room = room
        return members


def _reopened(stream: Stream, head_size: int, chunks: list[bytes]) -> Stream:
    from isal.isal_zlib import decompress

    parts = map(decompress, chunks)
    reader = Reader(lambda _: next(parts, b""))
    return replace(stream, head=reader.read(head_size), read=reader.read)
