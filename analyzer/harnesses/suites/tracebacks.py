"""Reads the report on a failed Python test: a traceback in Python's style, or in one of pytest's."""

from itertools import pairwise

from analyzer.harnesses.suites.sessions import SessionReader
from analyzer.harnesses.suites.text import Line
from analyzer.logs.entries import KEPT_FRAMES
from analyzer.records import lazy
from analyzer.records.entries import Entry

_PLACE = lazy.pattern(r"(?P<path>[^\s:]{1,500}):(?P<number>\d+):(?: in (?P<function>\S+)| [\w.]*)?")
_DEFINITION = lazy.pattern(r"[> ] {3,}(?:async )?def (\w+)")
_MARKED = lazy.pattern(r"E(?: {3}|\s*$)")
_CHAIN = ("During handling of the above", "The above exception was the direct")


def report_entries(reader: SessionReader, lines: list[Line], test: str) -> list[Entry]:
    if any(text.startswith("E   ") for _, text in lines):
        return _marked_entries(reader, lines, test)
    entries = reader.entries(lines, test)
    if not any(entry.kind == "exception" for entry in entries) and (first := _message_line(lines)):
        entries = _with_exception(reader, first, first[1].replace(test, ""), entries)
    return entries


def _message_line(lines: list[Line]) -> Line | None:
    """Of a report that is only a message, or whose exception has an unusual name."""
    last_frame = max((at for at, (_, text) in enumerate(lines) if text.startswith('  File "')), default=-1)
    return next(
        (line for line in lines[last_frame + 1 :] if line[1].strip() and (last_frame < 0 or line[1][0] != " ")), None
    )


def _with_exception(reader: SessionReader, line: Line, message: str, entries: list[Entry]) -> list[Entry]:
    own = next((entry for entry in entries if entry.line == line[0]), None)
    if own and own.kind in ("cann", "plog"):
        return entries
    if not own:
        entries = sorted([own := reader.entry(line, message, "exception"), *entries], key=lambda entry: entry.line)
    own.kind, own.level = "exception", "error"
    if own.message.startswith("assert "):  # pytest leaves the exception's name out
        own.message = f"AssertionError: {own.message}"
    return entries


def _marked_entries(reader: SessionReader, lines: list[Line], test: str) -> list[Entry]:
    """pytest marks an exception's lines with E. The others are source, arguments and places."""
    entries: list[Entry] = []
    starts = [at for at, (_, text) in enumerate(lines) if text.startswith(_CHAIN)]
    for part in (lines[start:end] for start, end in pairwise([0, *starts, len(lines)])):
        if not (marked := [line for line in part if _MARKED.match(line[1])]):
            continue
        indent = len(marked[0][1]) - len(marked[0][1][1:].lstrip())
        bare = [(number, text[1:indent].lstrip() + text[indent:]) for number, text in marked]
        first = next((line for line in bare if line[1][:1].strip() and not line[1].startswith("File ")), bare[0])
        found = _with_exception(reader, first, first[1], reader.entries(bare, test))
        printed, frames = dict(marked), _frames(reader, part)
        for entry in found:
            if len(printed[entry.line]) <= len(entry.text) + indent:  # else only a piece of the line is shown
                entry.text = reader.entry((entry.line, printed[entry.line])).text
            entry.first_line = lines[0][0]
            if entry.line == first[0]:
                entry.frames = frames
                if entry.message == "AssertionError":
                    _add_statement(entry, part)
        entries += found
    return entries


def _add_statement(exception: Entry, lines: list[Line]) -> None:
    """Outside test modules an assertion has no message, and the statement is its reason."""
    above = next((text for number, text in lines if number == exception.line - 1), "").lstrip("> ")
    if above.startswith("assert "):
        exception.message = f"AssertionError: {above}"


def _frames(reader: SessionReader, lines: list[Line]) -> tuple[Entry, ...]:
    """In the long style, only the source above a place shows its function."""
    frames, source, function = [], None, ""
    for at, line in enumerate(lines):
        if not function and "def " in line[1] and (definition := _DEFINITION.match(line[1])):
            function = definition[1]
        if line[1].startswith(">"):
            source = line
        elif line[1][:1].strip() and (place := _PLACE.fullmatch(line[1].rstrip())):
            frame = reader.entry(line, f"{place['path']}:{place['number']}", "frame")
            frame.origin = f"{place['function'] or function} {place['path'].rpartition('/')[2]}".strip()
            source = lines[at + 1] if place["function"] and at + 1 < len(lines) else source
            frame.source, source, function = reader.entry(source) if source else None, None, ""
            frames.append(frame)
    return tuple(frames[-KEPT_FRAMES:])
