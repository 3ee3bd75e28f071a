"""Which tickets a run needs: one for each operator, route and problem."""

from collections import Counter
from dataclasses import dataclass, field

from analyzer.records.report import Case, Finding, Group, Report
from analyzer.render.inert import file_part

_GRAPH_MODES = {"aclgraph", "cst", "dyn"}


@dataclass
class Ticket:
    group: Group
    case: Case  # the one that the ticket shows
    finding: Finding
    cases: list[Case] = field(default_factory=list)
    victims: list[str] = field(default_factory=list)
    path: str = ""  # 通路
    code: str = ""  # 错误码
    stem: str = ""  # shared by the ticket's file and its case table

    @property
    def subject(self) -> str:
        facts = self.finding.facts
        named = self.case.operator or self.case.api or self.finding.api or facts.get("op") or facts.get("kernel")
        return named or ""

    @property
    def table(self) -> str | None:
        return f"失败用例集_{self.stem}.csv" if has_row(self.case) else None


def has_row(case: Case) -> bool:
    """Whether the logs gave enough of the case to write a row that ttk accepts."""
    required = "input_shapes" if case.route in ("kernel", "geir") else "tensor_view_shapes"
    return case.route is not None and required in case.inputs


def _passes_by_itself(finding: Finding) -> bool:
    return bool(finding.caused_by) or finding.category in ("environment", "hardware")


def needs_only_rerun(case: Case) -> bool:
    return case.status == "failed" and case.route is not None and all(map(_passes_by_itself, case.findings))


def plan_tickets(report: Report) -> list[Ticket]:
    """In the order of the groups. A cascade's victims go into the ticket of the case that broke them."""
    failed = {case.name: case for case in report.cases if case.status == "failed"}
    tickets: list[Ticket] = []
    for group in report.groups:
        planned: dict[tuple[str | None, str | None], Ticket] = {}
        ticket_of: dict[str, Ticket] = {}
        for case in filter(None, map(failed.get, group.cases)):
            finding = next(finding for finding in case.findings if finding.fingerprint == group.fingerprint)
            if finding.caused_by in ticket_of:
                ticket_of[finding.caused_by].victims.append(case.name)
                continue
            key = (case.operator or case.api, case.route)
            ticket = ticket_of[case.name] = planned.setdefault(key, Ticket(group, case, finding))
            ticket.cases.append(case)
            if has_row(case) and not has_row(ticket.case):
                ticket.case, ticket.finding = case, finding
        tickets += planned.values()
    tickets = _without_side_issues(tickets)
    _name(tickets, report.run.ticket)
    return tickets


def _without_side_issues(tickets: list[Ticket]) -> list[Ticket]:
    """An environment problem needs no ticket of its own where the same cases' tickets already describe it."""
    described = {
        (case.name, finding.fingerprint)
        for ticket in tickets
        if ticket.finding.category != "environment"
        for finding in ticket.case.findings
        for case in ticket.cases
    }
    return [
        ticket
        for ticket in tickets
        if ticket.finding.category != "environment"
        or any((case.name, ticket.group.fingerprint) not in described for case in ticket.cases)
    ]


def _name(tickets: list[Ticket], pasted: dict[str, str]) -> None:
    """Where the input was itself a ticket, its route and its code stand."""
    taken: Counter[str] = Counter()
    for ticket in tickets:
        route = ticket.case.route
        in_graph = route == "e2e" and not _GRAPH_MODES.isdisjoint([*ticket.case.modes, *ticket.finding.modes])
        ticket.path = pasted.get("通路") or ("torchair" if in_graph else route or "")
        is_pasted = ticket.case.name == pasted.get("用例名") and ticket.finding is ticket.case.findings[0]
        ticket.code = (is_pasted and pasted.get("错误码")) or next(iter(ticket.finding.codes), "")
        parts = (ticket.subject or ticket.case.name, ticket.path or "log", ticket.code or ticket.finding.cause)
        stem = "{}_{}_功能失败-{}".format(*map(file_part, parts))
        # Compared in one letter case, as on Windows and macOS, where the artifacts get unpacked.
        taken[stem.lower()] += 1
        ticket.stem = stem if taken[stem.lower()] == 1 else f"{stem}+{taken[stem.lower()]}"
