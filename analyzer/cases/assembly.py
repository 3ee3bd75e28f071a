"""Decides which cases there are, and which events are whose."""

from collections import defaultdict

from analyzer.cases.attempts import latest_attempts
from analyzer.cases.record import CaseRecord, RunRecord, file_case
from analyzer.cases.strays import hand_out, stopped_early
from analyzer.cases.ttk_case import ttk_case
from analyzer.parsers.ttk.echoes import CASE_LOGS
from analyzer.records import lazy
from analyzer.records.events import Event, ParsedFile

_PLOG_NAME = lazy.pattern(r"(?:^|/)(?:plog|device(?:-app)?)-(\d{1,10})_[^/]*$")


def assemble(files: list[ParsedFile]) -> RunRecord:
    run = RunRecord(started=min((file.first_time for file in files if file.first_time), default=None))
    named: dict[str, list[Event]] = defaultdict(list)
    # A per-case log is the best place to point at, so it comes first.
    files = sorted(files, key=lambda file: (not file.name.endswith("ttk.log"), not file.is_ttk, file.name))
    unnamed = {file.name: _sort_events(file, run, named) for file in files}
    by_name = {file.name: file for file in files}
    ttk_cases = [case for name, events in named.items() for case in _cases_named(name, events, run, by_name)]
    run.cases = sorted(ttk_cases, key=_run_order)

    plog_files: dict[int, list[ParsedFile]] = defaultdict(list)
    by_case = {case.name: case for case in ttk_cases}
    for file in sorted((file for file in files if file.is_log), key=lambda file: file.name):
        events = unnamed[file.name]
        stopped = stopped_early(file, ttk_cases) if file.is_ttk and not file.name.endswith(CASE_LOGS) else None
        if not file.is_ttk and (plog := _PLOG_NAME.search(file.name)):
            plog_files[int(plog[1])].append(file)
        elif file.is_ttk and ttk_cases:
            further = hand_out(file, events, by_case)
            run.cases += further or ([file_case([file], [stopped])] if stopped else [])
        elif not _only_describes(file, events):
            has_error = any(event.level == "error" for event in events)
            run.cases.append(file_case([file], [*events, stopped] if stopped and not has_error else events))
    ttk_pids = {pid for case in ttk_cases for pid in case.pids or case.quoted_pids}
    ttk_pids.update(pid for file in files for pid in file.pids)
    for pid, group in sorted(plog_files.items()):
        events = sorted((event for file in group for event in unnamed[file.name]), key=lambda event: event.time or "~")
        host_pids = {pid} | {event.pid for event in events if event.pid and "plog-" in event.file}
        errors = [event for event in events if event.time and event.level == "error"]
        run.plogs |= dict.fromkeys(host_pids, errors)
        if host_pids.isdisjoint(ttk_pids):
            run.cases.append(file_case(group, events))
    return run


def _sort_events(file: ParsedFile, run: RunRecord, named: dict[str, list[Event]]) -> list[Event]:
    """Files each event under the run or its case. Returns the rest."""
    rest = []
    for event in file.events:
        if event.kind == "run" and event.data:
            run.settings = event.data | run.settings
        elif event.kind == "ticket" and event.data:
            run.ticket = event.data | run.ticket
            run.tickets[file.name] = event.data | run.tickets.get(file.name, {})
        elif event.kind == "version":
            run.version_lines.append(event)
        if event.level == "warning" and event.logged:
            run.warnings.append(event)
        if event.case:
            if event.kind != "copy":
                named[event.case].append(event)
        elif event.kind not in ("run", "ticket", "version"):
            rest.append(event)
    return rest


def _cases_named(name: str, events: list[Event], run: RunRecord, files: dict[str, ParsedFile]) -> list[CaseRecord]:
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


def _run_order(case: CaseRecord) -> tuple[bool, str, str, int]:
    return case.started is None, case.started or "", case.events[0].file, case.events[0].line


def _only_describes(file: ParsedFile, events: list[Event]) -> bool:
    """A version listing or a saved command line is no log."""
    looks_like_log = file.first_time or file.name.endswith(".log") or any(event.level == "error" for event in events)
    return not looks_like_log and any(event.kind in ("version", "ticket") for event in file.events)
