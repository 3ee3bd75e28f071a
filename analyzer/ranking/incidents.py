"""Divides a log that has no tests and modes to divide it."""

from collections.abc import Iterator

from analyzer.records import lazy
from analyzer.records.entries import Entry
from analyzer.records.times import shifted

QUIET_SECONDS = 5
QUIET_LINES = 100
LONGEST_LEAD_UP = 300  # lines of errors before an exception that can still be part of its report

_VERDICT = lazy.pattern(r".{0,40}?\bFAIL(?:ED)?\b\W{1,4}\w")


def incidents(entries: list[Entry]) -> Iterator[list[Entry]]:
    """Runs of entries, divided where the log falls quiet, or opens a second report of one kind."""
    current: list[Entry] = []
    reports: dict[str, int] = {}
    last_time, quiet_after = "", ""
    for entry in entries:
        if entry.time and entry.time[:19] != last_time:
            is_new = bool(quiet_after) and entry.time > quiet_after
            last_time, quiet_after = entry.time[:19], shifted(entry.time, QUIET_SECONDS)
        else:
            is_new = not entry.time and bool(current) and entry.line - current[-1].line > QUIET_LINES
        kind, report = _report(entry)
        if kind in reports:
            is_new |= reports[kind] != report
        elif kind == "exception" and current:
            is_new |= entry.line - current[0].line > LONGEST_LEAD_UP
        if is_new and current:
            yield current
            current, reports = [], {}
        current.append(entry)
        if kind:
            reports[kind] = report
    if current:
        yield current


def is_verdict(entry: Entry) -> bool:
    """Of one test, in a harness that we do not know."""
    return "FAIL" in entry.message and _VERDICT.match(entry.message) is not None


def _report(entry: Entry) -> tuple[str, int]:
    """The kind of report that the entry opens, if any, and what tells it from others of that kind."""
    if entry.kind == "exception":
        return "exception", entry.first_line or entry.line
    if entry.kind == "cann" and entry.pid:
        return "error block", entry.pid
    return "verdict" if is_verdict(entry) else "", entry.line
