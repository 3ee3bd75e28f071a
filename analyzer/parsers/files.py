"""Recognises each stream by its content, and parses it."""

import io
import re
import warnings
import zlib
from collections.abc import Callable, Iterator

from msgspec import Struct

from analyzer.parsers.log import LogParser, OwnLog
from analyzer.parsers.picking import Markers
from analyzer.parsers.sifting import Sifted, log_digest
from analyzer.records.errors import BugWarning, TriageError
from analyzer.records.events import ParsedFile
from analyzer.sources.blocks import blocks
from analyzer.sources.formats import is_wordless
from analyzer.sources.reading import CutOffError, UnreadableError, copy_to_memory
from analyzer.sources.streams import Stream, streams
from analyzer.sources.walking import File

# Spares nearly every log the closer look for a table's header.
_ENDS_A_NAME_CELL = re.compile(rb'name"? *[,;\t|\r\n]')
# Offers to have the rest of a stream, from an offset on, sifted elsewhere.
Share = Callable[[Stream, int], Iterator[Sifted] | None]


class Parsed(Struct):
    files: list[ParsedFile] = []
    binaries: int = 0
    echoed_files: int = 0  # case logs that were read, and needed no parsing
    echoed_bytes: int = 0


def parse_files(
    files: list[File],
    markers: Markers,
    advance: Callable[[int], None],
    share: Share | None = None,
    own_log: OwnLog | None = None,
) -> Parsed:
    results: list[ParsedFile | None] = []
    for file in files:
        for stream in streams(file, advance):
            for earlier in results[len(results) - stream.taints :]:
                if earlier and earlier.is_log and not earlier.is_ttk:
                    earlier.problem = earlier.problem or "its archive is damaged"
            results.append(None if stream.kind == "binary" else parse_stream(stream, markers, share, own_log))
    return Parsed(sorted(filter(None, results), key=lambda file: file.name), results.count(None))


def parse_stream(stream: Stream, markers: Markers, share: Share | None, own_log: OwnLog | None) -> ParsedFile | None:
    """None for what proves to be a dump, or a workbook that is not ttk's."""
    parsed = ParsedFile(stream.name, problem=stream.problem, is_log=False)
    try:
        if stream.kind == "workbook":
            return parsed if _parse_workbook(stream, parsed) else None
        if stream.kind == "text" and not (_ENDS_A_NAME_CELL.search(stream.head.lower()) and _parse_csv(stream, parsed)):
            parsed.is_log = True
            _parse_log(stream, parsed, LogParser(parsed, markers, own_log), share)
            if not parsed.events and is_wordless(stream.head):
                return None
    except UnreadableError as error:
        parsed.problem = str(error)
    except (MemoryError, TriageError):
        raise
    except Exception as error:
        # The other files still get their diagnosis. The tests make this warning an error.
        parsed.problem = f"cann-triage has a bug that this file brings out ({error!r:.200})"
        warnings.warn(parsed.problem, BugWarning, stacklevel=1)
    return parsed


def _whole_table(stream: Stream, parsed: ParsedFile) -> bytes:
    """Of a file that is cut off, its whole lines."""
    buffer = io.BytesIO()
    buffer.write(stream.head)
    try:
        copy_to_memory(stream.read, buffer)
    except CutOffError as error:
        parsed.problem = str(error)
        buffer.truncate(buffer.getvalue().rfind(b"\n") + 1)
    data = buffer.getvalue()
    parsed.size, parsed.digest = len(data), f"{zlib.crc32(data):x}"
    return data


def _parse_workbook(stream: Stream, parsed: ParsedFile) -> bool:
    from analyzer.parsers.ttk import rows, tables

    sheets = rows.workbook_sheets(_whole_table(stream, parsed))
    return sum(tables.parse_table(stream.name, sheet, parsed.events) for sheet in sheets) > 0


def _parse_csv(stream: Stream, parsed: ParsedFile) -> bool:
    """False for a log, even one that prints a table at its top. The stream can then still be read."""
    from analyzer.parsers.ttk import rows, tables

    header = rows.find_header(stream.head, tables.is_header)
    if not header:
        return False
    data = _whole_table(stream, parsed)
    try:
        if tables.parse_table(stream.name, rows.csv_rows(data, header), parsed.events):
            return True
    except rows.NotATableError:
        parsed.events.clear()
    parsed.size, stream.read = 0, io.BytesIO(data[len(stream.head) :]).read
    return False


def _parse_log(stream: Stream, parsed: ParsedFile, parser: LogParser, share: Share | None) -> None:
    try:
        for block in blocks(stream.head, stream.read):
            parser.feed(block)
            if share and not parser.is_ticket and (rest := share(stream, parsed.size)):
                for sifted in rest:
                    parser.feed_sifted(sifted)
                break
            share = None
    finally:
        parser.close()
        parsed.digest = log_digest(stream.head, parser.last_line)
