"""Recognises each stream by its content, and parses it."""

import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from analyzer.parsers.log import LogParser
from analyzer.parsers.picking import Markers
from analyzer.records.events import ParsedFile
from analyzer.sources.blocks import blocks
from analyzer.sources.streams import Stream, describe, read_whole, streams
from analyzer.sources.walking import File

# A header row, perhaps under a title: short cells, of which one is the case's or the API's name.
_TABLE = re.compile(
    rb'(?im)^(?:\xef\xbb\xbf)?(?:[\w" ]{0,40}[,;\t|])*[" ]*(?:testcase[_ ]name|api_name|op_name)[" ]*'
    rb'(?:[,;\t|][\w" ,;\t|]*|)\r?$'
    rb'|^(?:\xef\xbb\xbf)?(?:[^,;\t\n{:]{0,40}[,;\t])*[" ]*testcase[_ ]name[" ]*[,;\t\r]'
)


@dataclass
class Parsed:
    files: list[ParsedFile] = field(default_factory=list)
    binaries: int = 0


def parse_files(files: list[File], markers: Markers, advance: Callable[[int], None]) -> Parsed:
    parsed = Parsed()
    for stream in _all_streams(files, advance):
        result = None if stream.kind == "binary" else parse_stream(stream, markers)
        if result:
            parsed.files.append(result)
        else:
            parsed.binaries += 1
    return parsed


def _all_streams(files: list[File], advance: Callable[[int], None]) -> Iterator[Stream]:
    for file in files:
        yield from streams(file, advance)


def parse_stream(stream: Stream, markers: Markers) -> ParsedFile | None:
    """None for a workbook that is not ttk's."""
    parsed = ParsedFile(stream.name, problem=stream.problem, is_log=stream.kind == "text")
    try:
        if stream.kind == "workbook" or (stream.kind == "text" and _looks_like_table(stream.head)):
            return parsed if _parse_table(stream, parsed) or stream.kind == "text" else None
        if stream.kind == "text":
            _parse_log(stream, parsed, markers)
    # A damaged archive fails in the middle of a read, with whichever error its library likes.
    except Exception as error:
        parsed.problem = describe(error)
    return parsed


def _looks_like_table(head: bytes) -> bool:
    top = b"\n".join(head[:4096].splitlines()[:20]) if b"name" in head[:4096].lower() else b""
    return b"] [" not in top[:200] and _TABLE.search(top) is not None


def _parse_table(stream: Stream, parsed: ParsedFile) -> bool:
    from analyzer.parsers.ttk import tables

    parsed.is_log = False
    data = read_whole(stream.head, stream.read)
    parsed.size, parsed.digest = len(data), f"{zlib.crc32(data):x}"
    sheets = tables.workbook_sheets(data) if stream.kind == "workbook" else [tables.csv_rows(data)]
    found = [tables.parse_table(stream.name, rows, parsed.events) for rows in sheets]
    if not any(found) and stream.kind == "text":
        raise ValueError("it has a ttk column name, but no header row")
    return any(found)


def _parse_log(stream: Stream, parsed: ParsedFile, markers: Markers) -> None:
    parser = LogParser(parsed, markers)
    # The head, the size and the end tell one run's log from another's, at no cost on a large one.
    checksum, tail = zlib.crc32(stream.head), b""
    try:
        for block in blocks(stream.head, stream.read):
            parser.feed(block)
            parsed.size += len(block)
            tail = block[block.rfind(b"\n") :][-256:]
    finally:
        parser.close()
        parsed.digest = f"{zlib.crc32(tail, checksum):x}"
