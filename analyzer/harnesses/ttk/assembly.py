"""Decides which cases there are, and which events are whose."""

from collections import defaultdict

from msgspec.structs import astuple

from analyzer.harnesses.protocol import Inputs
from analyzer.harnesses.ttk.attempts import latest_attempts
from analyzer.harnesses.ttk.case import CaseRecord, RunRecord, file_case
from analyzer.harnesses.ttk.describing import ttk_case
from analyzer.harnesses.ttk.events import Event, TtkFile
from analyzer.harnesses.ttk.unattributed import hand_out, stopped_early
from analyzer.logs.file import InputFile

CASE_LOGS = ("/ttk.log", "/ttk-compare.log")


def assemble(inputs: Inputs, parts: list[tuple[InputFile, TtkFile]]) -> RunRecord:
    run = RunRecord(ticket=inputs.run.ticket)
    named: dict[str, list[Event]] = defaultdict(list)
    for file, part in parts:
        part.entries += [Event(*astuple(entry)) for entry in file.entries]
        part.entries.sort(key=lambda event: event.line)
        file.entries, file.has_tests = [], True
    # A per-case log is the best place to point at, so it comes first.
    ordered = sorted(parts, key=lambda each: (not each[0].name.endswith("ttk.log"), not each[1].has_records))
    unnamed = {file: _sort_events(part, run, named) for file, part in ordered}
    by_name = {file.name: (file, part) for file, part in parts}
    ttk_cases = [case for name, events in named.items() for case in _cases_named(name, events, run, by_name)]
    run.cases = sorted(ttk_cases, key=_run_order)

    by_case = {case.name: case for case in ttk_cases}
    for file, part in parts:
        if not file.is_log:
            continue
        events = unnamed[file]
        is_console = part.has_records and not file.name.endswith(CASE_LOGS)
        stopped = stopped_early(file, part, ttk_cases) if is_console else None
        if part.has_records and ttk_cases:
            further = hand_out(file, part, events, by_case)
            run.cases += further or ([file_case(file, [stopped])] if stopped else [])
        else:
            has_error = any(event.level == "error" for event in events)
            run.cases.append(file_case(file, [*events, stopped] if stopped and not has_error else events))
    inputs.plogs.claim(pid for case in ttk_cases for pid in case.pids or case.quoted_pids)
    inputs.plogs.claim(pid for _, part in parts for pid in part.pids)
    return run


def _sort_events(part: TtkFile, run: RunRecord, named: dict[str, list[Event]]) -> list[Event]:
    """Files each event under the run or its case. Returns the rest."""
    rest = []
    for event in part.entries:
        if event.kind == "run" and event.data:
            run.settings = event.data | run.settings
        if event.level == "warning" and event.logged:
            run.warnings.append(event)
        if event.case:
            named[event.case].append(event)
        elif event.kind != "run":
            rest.append(event)
    return rest


def _cases_named(
    name: str, events: list[Event], run: RunRecord, files: dict[str, tuple[InputFile, TtkFile]]
) -> list[CaseRecord]:
    """Usually one; none if only a case table has the name; several if tables of different operators share it."""
    if not any(map(_shows_a_case, events)):
        return []
    attempts = latest_attempts(events)
    return [
        ttk_case(f"{name} [{api}]" if len(attempts) > 1 else name, kept, run, files)
        for api, kept in attempts.items()
        if any(map(_shows_a_case, kept))
    ]


def _shows_a_case(event: Event) -> bool:
    return event.kind != "definition" and (event.phase, event.level) != ("validation", "warning")


def _run_order(case: CaseRecord) -> tuple[bool, str, tuple[int, ...], str, int]:
    return (
        case.started is None,
        case.started or "",
        case.pids * bool(case.started),
        case.events[0].file,
        case.events[0].line,
    )
