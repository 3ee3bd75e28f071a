"""Recognises each stream by its content, and has it read by the harnesses that it belongs to."""

import re
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain

from ahocorasick_rs import BytesAhoCorasick

from analyzer.harnesses.protocol import LOOK_BACK
from analyzer.harnesses.registry import HARNESSES
from analyzer.logs.ending import Tail
from analyzer.logs.file import InputFile, ReadFiles
from analyzer.logs.log import Elsewhere, spans_of
from analyzer.logs.spans import Span
from analyzer.logs.text import TextParser
from analyzer.records.entries import MAX_TEXT
from analyzer.records.errors import BugWarning, TriageError
from analyzer.sources.formats import is_wordless
from analyzer.sources.reading import UnreadableError
from analyzer.sources.stream import Stream
from analyzer.sources.unpacking import streams
from analyzer.sources.walking import File


def read_files(
    files: list[File], parser: TextParser, advance: Callable[[int], None], elsewhere: Elsewhere | None = None
) -> ReadFiles:
    results: list[InputFile | None] = []
    binaries = []
    for file in files:
        for stream in streams(file, advance):
            for earlier in results[len(results) - stream.taints :]:
                if earlier and earlier.is_log and not earlier.parts:
                    earlier.problem = earlier.problem or "its archive is damaged"
            results.append(None if stream.kind == "binary" else read_stream(stream, parser, elsewhere))
            if not results[-1]:
                binaries.append(stream.name)
    return ReadFiles(list(filter(None, results)), binaries, sum(file.size for file in files))


def read_stream(stream: Stream, parser: TextParser, elsewhere: Elsewhere | None = None) -> InputFile | None:
    """None for what proves to be a dump, or a workbook of no harness."""
    file = InputFile(stream.name, problem=stream.problem, is_log=False)
    try:
        if stream.kind in ("unread", "empty") or _read_as_table(stream, file, parser):
            return file
        if stream.kind == "workbook":
            return None
        file.is_log = True
        tail = Tail(file.name)
        rest = _without_harness_output(tail.watching(spans_of(stream, file, elsewhere)), file, parser, tuple(HARNESSES))
        first = next(rest, None)  # none where a harness takes every line, as ttk does of its many logs
        for entry in parser.entries(file.name, chain([first], rest)) if first else ():
            (file.version_lines if entry.kind == "version" else file.entries).append(entry)
        has_errors = any(entry.kind != "plog" for entry in file.entries)
        file.ending = tail.ending(has_errors, has_own_lines=has_errors or not file.parts) if first else tail.closing()
        has_words = file.entries or file.version_lines or file.parts or file.ending.cut_progress
        if not (has_words or file.problem) and is_wordless(stream.head):
            return None
    except UnreadableError as error:
        file.problem = str(error)
    except (MemoryError, TriageError):
        raise
    except Exception as error:
        # The other files still get their diagnosis. The tests make this warning an error.
        file.problem = f"cann-triage has a bug that this file brings out ({error!r:.200})"
        warnings.warn(file.problem, BugWarning, stacklevel=1)
    return file


def _read_as_table(stream: Stream, file: InputFile, parser: TextParser) -> bool:
    start = stream.head.lower()
    return any(
        any(re.search(pattern, start) for pattern in harness.file_patterns)
        and harness.load().read_file(stream, file, parser)
        for harness in HARNESSES.values()
    )


@cache
def _marker_finder(names: tuple[str, ...]) -> tuple[BytesAhoCorasick, list[tuple[bytes, str]]]:
    owners = {marker: name for name in names for marker in HARNESSES[name].log_markers}
    return BytesAhoCorasick(list(owners)), list(owners.items())


def _first_harness(text: bytes, names: tuple[str, ...]) -> str | None:
    finder, owners = _marker_finder(names)
    text += b"\n" if text.endswith(b"]") else b""  # a marker may hold the end of its line
    for index, at, _ in finder.find_matches_as_indexes(text):
        marker, name = owners[index]
        if not HARNESSES[name].confirms_markers:
            return name
        if start := text.rfind(b"\n", max(at - MAX_TEXT, 0), at) + 1:
            line = text[start : start + 4 * MAX_TEXT].partition(b"\n")[0].decode("utf-8", "replace")
            if HARNESSES[name].load().is_own_line(line, marker):  # type: ignore[attr-defined]
                return name
    return None


def _without_harness_output(
    spans: Iterator[Span], file: InputFile, parser: TextParser, names: tuple[str, ...]
) -> Iterator[Span]:
    """From just before a harness's first marker on, the log goes through that harness."""
    held: deque[Span] = deque()
    size = 0
    for span in spans:
        held.append(span)
        if name := _first_harness(span[1], names):
            rest = HARNESSES[name].load().read_log(chain(held, spans), file, parser)
            yield from _without_harness_output(rest, file, parser, tuple(each for each in names if each != name))
            return
        size += len(span[1])
        while size > LOOK_BACK:
            size -= len(held[0][1])
            yield held.popleft()
    yield from held


def may_hold_tests(text: bytes) -> bool:
    return _first_harness(text, tuple(HARNESSES)) is not None
