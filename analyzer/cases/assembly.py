"""Decides which cases there are, and which events are whose."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import cast

from analyzer.cases.attempts import latest_attempts
from analyzer.cases.record import CaseRecord, RunRecord
from analyzer.parsers.ttk.phases import mode_and_route
from analyzer.records.events import ENTRY_KINDS, Event, ParsedFile
from analyzer.records.vocabulary import Route

_PLOG_NAME = re.compile(r"(?:^|/)(?:plog|device(?:-app)?)-(\d{1,10})_[^/]*$")
_ROUTES: dict[str, Route] = {"framework-api": "e2e", "e2e": "e2e", "aclnn": "aclnn", "geir": "geir", "op": "kernel"}
_TTK_KINDS = ("result", "difference", "compared", "progress")
_TICKET_OPERATOR = re.compile(r"\]\[(\w+)\]")


def assemble(files: list[ParsedFile]) -> RunRecord:
    run = RunRecord()
    named: dict[str, list[Event]] = defaultdict(list)
    unnamed: dict[str, list[Event]] = {}
    plog_files: dict[int, list[ParsedFile]] = defaultdict(list)
    # A per-case log is the best place to point at, so it comes first.
    files = sorted(files, key=lambda file: (not file.name.endswith("ttk.log"), not file.is_ttk, file.name))
    for file in files:
        unnamed[file.name] = _sort_events(file, run, named)
        if not file.is_ttk and (plog := _PLOG_NAME.search(file.name)):
            plog_files[int(plog[1])].append(file)
    run.started = min((file.first_time for file in files if file.first_time), default=None)

    by_name = {file.name: file for file in files}
    for name, events in named.items():
        if any(
            event.kind != "definition" and (event.phase, event.level) != ("validation", "warning") for event in events
        ):
            attempts = latest_attempts(events)
            for api, kept in attempts.items():
                if any(event.kind != "definition" for event in kept):
                    run.cases.append(_ttk_case(f"{name} [{api}]" if len(attempts) > 1 else name, kept, run, by_name))
    run.cases.sort(key=_run_order)
    ttk_pids = {pid for case in run.cases for pid in case.pids}
    ttk_pids |= {pid for file in files for pid in file.pids}
    has_ttk_cases = bool(run.cases)

    cases_by_file: dict[str, list[CaseRecord]] = defaultdict(list)
    for case in run.cases:
        for name in {event.file for event in case.events}:
            cases_by_file[name].append(case)
    grouped = {file.name for group in plog_files.values() for file in group}
    for file in sorted(files, key=lambda file: file.name):
        events = unnamed[file.name]
        if file.name in grouped or not file.is_log:
            continue
        if file.is_ttk and has_ttk_cases:
            run.cases += _hand_out(file, events, cases_by_file[file.name])
        elif not _only_describes(file, events):
            run.cases.append(_file_case([file], events))
    for pid, group in sorted(plog_files.items()):
        events = sorted((e for file in group for e in unnamed[file.name]), key=lambda event: event.time or "~")
        host_pids = {pid} | {event.pid for event in events if event.pid and "plog-" in event.file}
        for host_pid in host_pids:
            run.plogs[host_pid] = [event for event in events if event.time and event.level == "error"]
        if host_pids.isdisjoint(ttk_pids):
            run.cases.append(_file_case(group, events))
    return run


def _sort_events(file: ParsedFile, run: RunRecord, named: dict[str, list[Event]]) -> list[Event]:
    """Files each event under the run or its case. Returns the rest."""
    rest = []
    for event in file.events:
        if event.kind == "run" and event.data:
            run.settings = event.data | run.settings
        elif event.kind == "ticket" and event.data:
            run.ticket = event.data | run.ticket
        elif event.kind == "version":
            run.version_lines.append(event)
        if event.level == "warning" and event.logged:
            run.warnings.append(event)
        if event.case:
            named[event.case].append(event)
        elif event.kind not in ("run", "ticket", "version"):
            rest.append(event)
    return rest


def _run_order(case: CaseRecord) -> tuple[bool, str, str, int]:
    return case.started is None, case.started or "", case.events[0].file, case.events[0].line


def _ttk_case(name: str, events: list[Event], run: RunRecord, files: dict[str, ParsedFile]) -> CaseRecord:
    case = CaseRecord(name, events)
    routes, times = [], []
    pids: dict[int, None] = {}
    for event in events:
        if event.data and event.kind in ("inputs", "definition", "result"):
            routes.append(event.data.get("route"))
            if event.kind != "result":
                # A result table's row has defaults filled in; the case table's is what ttk was given.
                own_row = {"row": event.data["row"]} if event.kind == "definition" and not routes[-1] else {}
                case.context = event.data | case.context | own_row
        if event.logged:
            times.append(event.logged)
        if event.pid and event.kind != "plog":
            pids[event.pid] = None
    routes.append(_ROUTES.get(run.settings.get("route", "")))
    case.route = next(filter(None, routes), None) or next(
        filter(None, (mode_and_route(event.phase)[1] for event in events if event.phase)), None
    )
    if not case.route and (case.api or "").startswith("aclnn"):
        case.route = "aclnn"
    if not case.route and run.settings.get("route") == "kernel":
        case.route = "kernel"
    case.pids, case.started, case.ended = tuple(pids), min(times, default=None), max(times, default=None)
    sources = [files[name] for name in {event.file for event in events}]
    case.eager_runs_first = any(file.eager_runs_first for file in sources)
    case.eager_runs_first &= "--eager=false" not in run.ticket.get("复现命令", "").lower()
    # The case's own verdict was read, wherever else a file breaks off.
    case.read_whole = any(event.kind in ("result", "finished") for event in events) or not any(
        file.problem for file in sources
    )
    if run.ticket and (operator := _TICKET_OPERATOR.search(run.ticket.get("确定性问题描述", ""))):
        case.context.setdefault("operator", operator[1])
        linked = run.ticket.get("用例链接", "").rstrip("/").rpartition("/")[2]
        if linked.startswith(("torch", "aclnn")):
            case.context.setdefault("api", linked)
    return case


def _hand_out(file: ParsedFile, events: list[Event], cases: list[CaseRecord]) -> list[CaseRecord]:
    """Gives a ttk log's unattributed lines to the cases that they may belong to. What is left failed the run."""
    if not events:
        return []
    by_name = {case.name: case for case in cases}
    last_lines = {e.case: e.line for e in file.events if e.case}
    open_cases = [case for case in cases if not any(e.kind in ("result", "finished") for e in case.events)]
    extra: list[CaseRecord] = []
    left = []
    for event in events:
        if event.kind == "progress":
            running = next((case for case in open_cases if case.name.endswith(event.message)), None)
            if running:
                running.events.append(event)
            elif not any(name.endswith(event.message) for name in by_name):
                extra.append(CaseRecord(event.message, [event], pids=(event.pid or 0,)))
        elif event.logged and event.level == "error":
            # A complaint about the whole batch names its cases.
            blamed = [by_name[word] for word in set(re.findall(r"[\w.-]+", event.message)) if word in by_name]
            for case in blamed:
                case.events.append(replace(event, case=case.name))
            if not blamed:
                left.append(event)
        elif event.kind in ENTRY_KINDS or event.kind == "frame":
            left.append(event)
    _attach_stray_lines(file, [event for event in left if not event.logged], by_name, open_cases)
    end = max(last_lines.values(), default=0)
    of_the_run = [
        event for event in left if event.logged or ((event.line > end and len(cases) != 1) or _stops_ttk(event))
    ]
    if not open_cases and any(event.level == "error" and (event.logged or _stops_ttk(event)) for event in of_the_run):
        extra.append(_file_case([file], of_the_run))
    return extra


def _stops_ttk(event: Event) -> bool:
    return event.kind == "exception" or event.message.startswith("ttk: error:")


def _attach_stray_lines(
    file: ParsedFile, lines: list[Event], cases: dict[str, CaseRecord], open_cases: list[CaseRecord]
) -> None:
    """Lines on stderr carry no case. Each goes to the next case that reports an error, else to the unfinished."""
    stray, waiting = set(lines), cast(list[Event], [])
    for event in file.events:
        if event in stray:
            waiting.append(event)
        elif waiting and event.case in cases and event.level in ("error", "warning"):
            cases[event.case].stray += [line for line in waiting if event.line - line.line < 500]
            waiting = []
    for case in open_cases:
        last = max((event.line for event in case.events if event.file == file.name), default=0)
        case.stray += [line for line in waiting[-200:] if line.line > last]


def _only_describes(file: ParsedFile, events: list[Event]) -> bool:
    """A version listing or a saved command line is no log."""
    describes = any(event.kind in ("version", "ticket") for event in file.events)
    return (
        describes
        and not file.first_time
        and not any(event.level == "error" for event in events)
        and (not file.name.endswith(".log"))
    )


def _file_case(files: list[ParsedFile], events: list[Event]) -> CaseRecord:
    with_errors = {event.file for event in events}
    name = min(files, key=lambda file: ("plog-" not in file.name, file.name not in with_errors, file.name)).name
    case = CaseRecord(name, events, is_named=False, read_whole=not any(file.problem for file in files))
    case.is_ttk = any(event.kind in _TTK_KINDS for event in events)
    case.route = next((e.data.get("route") for e in events if e.kind == "result" and e.data), None)
    case.started = min((file.first_time for file in files if file.first_time), default=None)
    case.pids = tuple(dict.fromkeys(event.pid for event in events if event.pid and event.kind != "plog"))
    return case
