"""Finds an owner for the lines of a ttk log that name no case: stderr, the progress table and batch errors."""

import re

from msgspec.structs import replace

from analyzer.harnesses.ttk.case import CaseRecord, file_case
from analyzer.harnesses.ttk.events import Event, TtkFile
from analyzer.logs.file import InputFile
from analyzer.records.entries import MESSAGE_KINDS

MAX_WORKERS = 128  # more unfinished cases than this were not all running when the log ended
MAX_DISTANCE = 500  # lines between something on stderr and the report that it may explain


def hand_out(file: InputFile, part: TtkFile, events: list[Event], cases: dict[str, CaseRecord]) -> list[CaseRecord]:
    """Gives the events to the cases that they may belong to. Returns the further cases that they show."""
    if not events:
        return []
    last_lines = {event.case: event.line for event in part.entries if event.case in cases}
    unfinished = {cases[name]: line for name, line in last_lines.items() if not cases[name].has_verdict}
    extra: list[CaseRecord] = []
    unprefixed: list[Event] = []
    complaints: list[Event] = []
    for event in events:
        if event.kind == "progress":
            extra += _place_busy_worker(event, cases)
        elif event.logged and event.level == "error" and _give_to_named(event, cases):
            continue
        elif event.kind in MESSAGE_KINDS or event.kind == "frame":
            (complaints if event.logged else unprefixed).append(event)
    _attach(part, unprefixed, cases, unfinished)
    end = max(last_lines.values(), default=0)
    closing = [line for line in unprefixed if _stops_ttk(line) or (line.line > end and len(last_lines) != 1)]
    of_the_run = sorted(complaints + closing, key=lambda event: event.line)
    if not unfinished and any(_fails_the_run(event, end) for event in of_the_run):
        extra.append(file_case(file, of_the_run))
    return extra


def stopped_early(file: InputFile, part: TtkFile, ttk_cases: list[CaseRecord]) -> Event | None:
    """An entry that says so, if this console's run ends between cases with some still to come."""
    settings = {key: event for event in part.entries if event.kind == "run" and event.data for key in event.data}
    planned, working = settings.get("planned"), settings.get("working")
    if not planned or not planned.data or not working or "ended" in settings or file.problem:
        return None
    count = int(planned.data["planned"])
    if len(ttk_cases) >= count or not all(case.has_verdict for case in ttk_cases):
        return None
    message = f"the log ends after {len(ttk_cases)} of {count} cases"
    return Event("message", file.name, planned.line, planned.text, message, "error")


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


def _attach(part: TtkFile, lines: list[Event], cases: dict[str, CaseRecord], unfinished: dict[CaseRecord, int]) -> None:
    """Each line goes to the next case that reports an error, else to the unfinished."""
    if not lines:
        return
    stray = set(lines)
    waiting: list[Event] = []
    for event in part.entries:
        if event in stray:
            waiting.append(event)
        elif waiting and event.case in cases and event.level in ("error", "warning"):
            cases[event.case].stray += [line for line in waiting if event.line - line.line < MAX_DISTANCE]
            waiting = []
    for case, last_line in sorted(unfinished.items(), key=lambda item: item[1])[-MAX_WORKERS:]:
        case.stray += [line for line in waiting if line.line > last_line]
