"""Finds an owner for the lines of a ttk log that name no case: stderr, the progress table and batch errors."""

import re
from bisect import bisect_right

from msgspec.structs import astuple, replace

from analyzer.harnesses.ttk.case import CaseRecord
from analyzer.harnesses.ttk.events import Event
from analyzer.harnesses.ttk.file import TtkFile
from analyzer.harnesses.ttk.runs import TtkRun
from analyzer.logs.file import InputFile
from analyzer.records.entries import MESSAGE_KINDS, Entry
from analyzer.records.tests import Failure

MAX_WORKERS = 128  # more unfinished cases than this were not all running when the log ended
MAX_DISTANCE = 500  # lines between something on stderr and the report that it may explain


def as_events(entries: list[Entry]) -> list[Event]:
    return [Event(*astuple(entry)) for entry in entries]


def take_text_inside(file: InputFile, runs: list[TtkRun]) -> list[Event]:
    """What other writers printed while ttk ran. What they printed before or after it stays the file's."""
    spans = [_lines_of(run, file) for run in runs]
    inside: list[Entry] = []
    outside: list[Entry] = []
    for entry in file.entries:
        is_inside = not spans or any(first <= entry.line <= last for first, last in spans)
        (inside if is_inside else outside).append(entry)
    file.entries = outside
    if any(entry.kind == "exception" and entry.level == "error" and entry.frames for entry in outside):
        _fail_run(file, [entry for entry in outside if entry.kind in MESSAGE_KINDS])
        file.entries = []
    return as_events(inside)


def _lines_of(run: TtkRun, file: InputFile) -> tuple[float, float]:
    lines = {name: fact.line for name, fact in run.facts.items() if fact.file == file.name}
    return lines.get("route", lines.get("began", 0)), lines.get("total", lines.get("ended", float("inf")))


def _fail_run(file: InputFile, entries: list[Entry]) -> None:
    file.run_failures.append(Failure(entries=entries, has_golden=True, is_whole_log=True))


def place_records(run: TtkRun, cases: list[CaseRecord]) -> tuple[list[CaseRecord], list[Event]]:
    """Gives the run's unnamed records to their cases. Returns the further cases that they show, and the rest."""
    by_name = {case.name: case for case in cases} if run.unnamed else {}
    further, rest = [], []
    for event in run.unnamed:
        if event.kind == "progress":
            further += _place_busy_worker(event, by_name)
        elif not (event.level == "error" and _give_to_named(event, by_name)):
            rest.append(event)
    return further, rest


def place_text(
    file: InputFile, part: TtkFile, text: list[Event], complaints: list[Event], cases: dict[Event, CaseRecord]
) -> None:
    """Each line goes to the next case that reports an error, else to the unfinished. The rest may fail the run."""
    text = [line for line in text if line.kind in MESSAGE_KINDS or line.kind == "frame"]
    if not text and not complaints:
        return
    own = [event for event in part.events if event in cases]
    last_lines = {cases[event]: event.line for event in own}
    reports = [event for event in own if event.level in ("error", "warning")]
    report_lines, waiting = [event.line for event in reports], []
    for line in text:
        following = bisect_right(report_lines, line.line)
        if following == len(reports):
            waiting.append(line)
        elif report_lines[following] - line.line < MAX_DISTANCE:
            cases[reports[following]].nearby.append(line)
    unfinished = sorted((case for case in last_lines if not case.has_verdict), key=last_lines.__getitem__)
    for case in unfinished[-MAX_WORKERS:]:
        case.nearby += [line for line in waiting if line.line > last_lines[case]]
    end = max(last_lines.values(), default=0)
    closing = [line for line in text if _stops_ttk(line) or (line.line > end and len(last_lines) != 1)]
    of_the_run = sorted([*complaints, *closing], key=lambda event: event.line)
    if not unfinished and any(_fails_the_run(event, end) for event in of_the_run):
        _fail_run(file, [event for event in of_the_run if event.kind in MESSAGE_KINDS])


def _stops_ttk(event: Event) -> bool:
    return event.kind == "exception" or event.message.startswith("ttk: error:")


def _fails_the_run(event: Event, last_case_line: int) -> bool:
    """A traceback on stderr that cases follow did not stop ttk."""
    if event.level != "error":
        return False
    return bool(event.logged) or (_stops_ttk(event) and event.line > last_case_line)


def _place_busy_worker(row: Event, cases: dict[str, CaseRecord]) -> list[CaseRecord]:
    """The progress table gives only the end of a case's name."""
    matching = [case for name, case in cases.items() if name.endswith(row.message)]
    if not matching:
        cases[row.message] = CaseRecord(row.message, [row], pids=(row.pid or 0,))
        return [cases[row.message]]
    if running := next((case for case in matching if not case.has_verdict), None):
        running.events.append(row)
    return []


def _give_to_named(complaint: Event, cases: dict[str, CaseRecord]) -> bool:
    """A complaint about the whole batch names its cases."""
    named = [cases[word] for word in set(re.findall(r"[\w.-]+", complaint.message)) if word in cases]
    for case in named:
        case.events.append(replace(complaint, case=case.name))
    return bool(named)
