"""Parses the text of an error into entries.

The console, a case's log and the result table each hold it, so it waits until the copies can be left out.
"""

from collections.abc import Iterator
from sys import intern

from analyzer.harnesses.ttk.cells import WRAP, read_cell
from analyzer.harnesses.ttk.events import Cell, Event, Unparsed
from analyzer.logs.entries import EntryParser
from analyzer.records import lazy
from analyzer.records.entries import Level
from analyzer.records.vocabulary import Mode

MAX_CELL = 1 << 18  # of a longer cell, this much of each end is parsed

_STARS = "*" * 20  # the rule above and below quoted plog lines
_GRAPH_TOKEN, _ACLNN_TOKEN = "GRAPH_EXEC_FAILURE: ", "ACLNN_EXECUTE_FAILED: "
_BAR = lazy.pattern(r" \| (?:plog: )?")  # many times faster by itself
_JOINT = lazy.pattern(r" \| (?:plog: )?|\n")
_SIGNAL_HINT = lazy.pattern(r"(?<=[A-Z]\))：.*?(?= ?\(last stage: \w+\)|$)")


def unparsed_cell(file: str, cell: Cell, mode: Mode | None, is_wrapped: bool = False) -> list[Event]:
    """Empty unless it holds an error."""
    if not read_cell(cell.value).errors:
        return []
    return [
        Unparsed(
            "unparsed", file, cell.line, cell.text, quoted=True, mode=mode, content=cell.value, is_wrapped=is_wrapped
        )
    ]


def with_errors_parsed(events: list[Event]) -> list[Event]:
    """Of several copies the first is parsed. Each stays without its text, to mark its place in its file."""
    parsed: list[Event] = []
    seen: set[tuple[object, ...]] = set()
    for event in events:
        if isinstance(event, Unparsed):
            identity = (event.digest, event.mode) if event.quoted else (event.digest, event.logged, event.pid)
            if event.content and identity not in seen:
                parsed += _entries(event)
            seen.add(identity)
            event.content = ""
        parsed.append(event)
    return parsed


def _entries(error: Unparsed) -> list[Event]:
    if error.quoted:
        entries = cell_entries(error.file, Cell(error.content, error.line, error.text), error.mode, error.is_wrapped)
    else:
        entries = record_entries(error.file, error.text, error.content, error.line, "error")
    for entry in entries:
        entry.case, entry.mode, entry.phase, entry.logged = error.case, error.mode, error.phase, error.logged
        entry.pid, entry.main_pid, entry.first_line = entry.pid or error.pid, error.main_pid, error.first_line
        # Many cases fail in the same words.
        entry.text, entry.message, entry.origin = intern(entry.text), intern(entry.message), intern(entry.origin)
    return entries


def record_entries(file: str, first_line: str, body: str, line: int, level: Level) -> list[Event]:
    entries: list[Event] = []
    parser = EntryParser(file, entries, Event)
    first, *rest = body.split("\n")
    parser.feed(line, _without_signal_hint(first[:MAX_CELL]), level, first_line)
    for number, row in enumerate(rest, line + 1):
        if not row.startswith(_STARS):
            parser.feed(number, row[:MAX_CELL], level)
    for entry in entries if level == "warning" else ():
        if entry.kind != "plog":
            entry.level = level
    return entries


def _without_signal_hint(message: str) -> str:
    """ttk follows a signal's name with a fixed guess, which speaks of memory and versions whatever happened."""
    return _SIGNAL_HINT.sub("", message) if "：" in message else message


def cell_entries(file: str, cell: Cell, mode: Mode | None, wrapped: bool = False) -> list[Event]:
    entries: list[Event] = []
    for printed in read_cell(cell.value).errors:
        parser, error = EntryParser(file, entries, Event), _without_signal_hint(printed)
        shown = (
            cell.text
            if printed in cell.text and " | " not in error and "\n" not in error and not error.startswith(_ACLNN_TOKEN)
            else None
        )
        for start, end, newlines in _flattened_lines(error):
            line = cell.line + (start // WRAP if wrapped else newlines)
            parser.feed(line, error[start:end][:MAX_CELL], "error", shown)
    for entry in entries:
        entry.mode, entry.quoted = mode, True
    return entries


def _flattened_lines(error: str) -> Iterator[tuple[int, int, int]]:
    """Where each line of the error starts and ends, and how many real newlines precede it."""
    start, newlines = len(_GRAPH_TOKEN) if error.startswith(_GRAPH_TOKEN) else 0, 0
    if error.startswith(_ACLNN_TOKEN):
        yield 0, len(_ACLNN_TOKEN) - 2, 0
        start = len(_ACLNN_TOKEN)
    for joint in (_JOINT if "\n" in error else _BAR).finditer(error):
        if start < MAX_CELL or len(error) - joint.start() < MAX_CELL:
            yield start, joint.start(), newlines
        start, newlines = joint.end(), newlines + (joint[0] == "\n")
    yield start, len(error), newlines
