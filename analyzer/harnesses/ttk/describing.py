"""Works out a ttk case's circumstances from its events: API, route, workers and times."""

import re
from typing import Any

from analyzer.harnesses.ttk.case import CaseRecord, RunRecord
from analyzer.harnesses.ttk.events import Event, TtkFile
from analyzer.harnesses.ttk.phases import mode_and_route
from analyzer.logs.file import InputFile
from analyzer.records import lazy
from analyzer.records.vocabulary import Route

_ROUTES: dict[str, Route] = {
    "framework-api": "e2e",
    "e2e": "e2e",
    "aclnn": "aclnn",
    "geir": "geir",
    "op": "kernel",
    "kernel": "kernel",
}
_LOG_FOLDER = lazy.pattern(r"(?:^|/)(e2e|aclnn|kernel|geir)/[^/]+/ttk[^/]*$")
_TICKET_OPERATOR = lazy.pattern(r"\]\[(\w+)\]")
_EAGER_OFF = lazy.pattern(r"--eager[= ](?:false|0|no|off)\b", re.IGNORECASE)


def ttk_case(name: str, events: list[Event], run: RunRecord, files: dict[str, tuple[InputFile, TtkFile]]) -> CaseRecord:
    case = CaseRecord(name, events, context=_context(events))
    sources = [files[name] for name in dict.fromkeys(event.file for event in events)]
    ticket = next((file.ticket for file, _ in sources if file.ticket), None)
    if ticket:
        case.context = _ticket_context(ticket) | case.context
    case.route = _route(case, run)
    case.pids = tuple(dict.fromkeys(event.pid for event in events if event.pid and event.kind != "plog"))
    if not case.pids:
        case.quoted_pids = tuple(dict.fromkeys(event.pid for event in events if event.pid))
    if times := sorted([event.logged for event in events if event.logged]):
        case.started, case.ended = times[0], times[-1]
    command = (ticket or run.ticket).get("复现命令")
    case.eager_runs_first = any(part.eager_runs_first for _, part in sources) and not (
        command and _EAGER_OFF.search(command)
    )
    # The case's own verdict was read, wherever else a file breaks off.
    case.read_whole = not any(file.problem for file, _ in sources) or case.has_verdict
    return case


def _context(events: list[Event]) -> dict[str, Any]:
    context: dict[str, Any] = {}
    for event in events:
        if event.data and event.kind in ("inputs", "definition"):
            context = event.data | context
            if event.kind == "definition" and not event.data.get("route"):
                # A result table's row has defaults filled in; the case table's is what ttk was given.
                context["row"] = event.data["row"]
    return context


def _ticket_context(ticket: dict[str, str]) -> dict[str, Any]:
    context = {}
    if operator := _TICKET_OPERATOR.search(ticket.get("确定性问题描述", "")):
        context["operator"] = operator[1]
    linked = ticket.get("用例链接", "").rstrip("/").rpartition("/")[2]
    if linked.startswith(("torch", "aclnn")):
        context["api"] = linked
    return context


def _route(case: CaseRecord, run: RunRecord) -> Route | None:
    """The case's own records come first: one folder can hold runs of several routes."""
    for event in case.events:
        if event.data and event.kind in ("inputs", "definition", "result") and event.data.get("route"):
            return _ROUTES[event.data["route"]]
    for event in case.events:
        if event.phase and (route := mode_and_route(event.phase)[1]):
            return route
    if folder := _LOG_FOLDER.search(case.events[0].file):
        return _ROUTES[folder[1]]
    return _ROUTES.get(run.settings.get("route", "")) or ("aclnn" if (case.api or "").startswith("aclnn") else None)
