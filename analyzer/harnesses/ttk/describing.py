"""Works out a case's circumstances from its events: inputs, route, workers and times."""

import re

from msgspec.structs import replace

from analyzer.harnesses.ttk.case import CaseRecord
from analyzer.harnesses.ttk.case_tables import CaseTables
from analyzer.harnesses.ttk.events import ROUTES, CaseInputs, Description, Event, Verdict
from analyzer.harnesses.ttk.file import TtkFile
from analyzer.harnesses.ttk.phases import mode_and_route
from analyzer.harnesses.ttk.runs import TtkRun
from analyzer.logs.file import InputFile
from analyzer.records import lazy
from analyzer.records.vocabulary import Route

ROUND = lazy.pattern(r"(.+)__rc\d+")
_LOG_FOLDER = lazy.pattern(r"(?:^|/)(e2e|aclnn|kernel|geir)/[^/]+/ttk[^/]*$")
_TICKET_OPERATOR = lazy.pattern(r"\]\[(\w+)\]")
_EAGER_OFF = lazy.pattern(r"--eager[= ](?:false|0|no|off)\b", re.IGNORECASE)
_UNKNOWN = CaseInputs()


class Describer:
    def __init__(self, parts: list[tuple[InputFile, TtkFile]], tables: CaseTables, command: str | None) -> None:
        self._tables, self._command = tables, command
        self._newer = {file.name for file, part in parts if part.generation == "newer"}
        self._older = {file.name for file, part in parts if part.generation == "older"}
        self._damaged = {file.name for file, _ in parts if file.problem}
        self._tickets = {file.name: file.ticket for file, _ in parts if file.ticket}

    def case(self, name: str, events: list[Event], run: TtkRun) -> CaseRecord:
        case = CaseRecord(name, events, has_console=bool(run.consoles))
        self._add_inputs(case, run)
        files = {event.file for event in events}
        ticket = self._tickets and self._tickets.get(min(self._tickets.keys() & files, default=""))
        if ticket:
            _add_ticket(case, ticket)
        case.route = _route(case, run)
        case.golden_file = run.goldens.get(case.api or "")
        case.pids = tuple({event.pid: None for event in events if event.pid and event.kind != "plog"})
        if not case.pids:
            case.quoted_pids = tuple({event.pid: None for event in events if event.pid})
        if times := [event.logged for event in events if event.logged]:
            case.started, case.ended = min(times), max(times)
        command = ticket.get("复现命令") if ticket else self._command
        case.eager_runs_first = not self._newer.isdisjoint(files) and not (command and _EAGER_OFF.search(command))
        case.is_older = not self._older.isdisjoint(files)
        # The case's own verdict was read, wherever else a file breaks off.
        case.was_read_whole = self._damaged.isdisjoint(files) or case.has_verdict
        return case

    def _add_inputs(self, case: CaseRecord, run: TtkRun) -> None:
        """What ran comes first. A result row has defaults filled in, and the case table's is what ttk was given."""
        for event in case.events:
            if isinstance(event, Description):
                case.inputs = event.inputs if case.inputs is _UNKNOWN else case.inputs.completed_by(event.inputs)
                case.definition = event if event.row else case.definition
        is_round = "__rc" in case.name and not self._tables.has(case.name) and ROUND.fullmatch(case.name)
        if given := self._tables.row(is_round[1] if is_round else case.name, run, case.inputs):
            case.inputs, case.definition = case.inputs.completed_by(given.inputs), given


def _add_ticket(case: CaseRecord, ticket: dict[str, str]) -> None:
    if operator := _TICKET_OPERATOR.search(ticket.get("确定性问题描述", "")):
        case.operator = operator[1]
    linked = ticket.get("用例链接", "").rstrip("/").rpartition("/")[2]
    if linked.startswith(("torch", "aclnn")) and not case.api:
        case.inputs = replace(case.inputs, api=linked)


def _route(case: CaseRecord, run: TtkRun) -> Route | None:
    """The case's own records come first: they are there even where its console is not."""
    if case.inputs.route:
        return case.inputs.route
    for event in case.events:
        if isinstance(event, Verdict) and event.result.route:
            return event.result.route
    for event in case.events:
        if event.phase and (route := mode_and_route(event.phase)[1]):
            return route
    if folder := _LOG_FOLDER.search(case.events[0].file):
        return ROUTES[folder[1]]
    return ROUTES.get(run.fact("route") or "") or ("aclnn" if (case.api or "").startswith("aclnn") else None)
