"""Divides a log that has no tests and modes to divide it."""

from collections.abc import Iterator

from analyzer.records.entries import Entry
from analyzer.records.times import shifted

QUIET_SECONDS = 5
QUIET_LINES = 100
LONGEST_LEAD_UP = 300  # lines of errors before an exception that can still be part of its report


def incidents(entries: list[Entry]) -> Iterator[list[Entry]]:
    """Runs of entries, divided where another exception is reported or the log falls quiet."""
    current: list[Entry] = []
    report, last_time, quiet_after = None, "", ""
    for entry in entries:
        if entry.time and entry.time[:19] != last_time:
            is_new = bool(quiet_after) and entry.time > quiet_after
            last_time, quiet_after = entry.time[:19], shifted(entry.time, QUIET_SECONDS)
        else:
            is_new = not entry.time and bool(current) and entry.line - current[-1].line > QUIET_LINES
        if entry.kind == "exception" and current and report != (entry.first_line or entry.line):
            is_new |= report is not None or entry.line - current[0].line > LONGEST_LEAD_UP
        if is_new and current:
            yield current
            current, report = [], None
        current.append(entry)
        if entry.kind == "exception":
            report = entry.first_line or entry.line
    if current:
        yield current
