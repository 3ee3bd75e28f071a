"""Which tickets a run needs: one for each problem."""

from collections import Counter

from msgspec import Struct

from analyzer.records.report import Case, Finding, Group, Report
from analyzer.records.tickets import FILED_FOLDER, TicketState
from analyzer.render.inert import file_part

NAMED_CASES = 200  # past this, the names go into a file beside the ticket
_GRAPH_MODES = {"aclgraph", "cst", "dyn"}

Member = tuple[Case, Finding]


class Ticket(Struct):
    group: Group
    case: Case  # the one that the ticket shows
    finding: Finding
    members: list[Member]
    victims: list[str]
    paths: dict[str | None, str] = {}  # 通路, by route
    code: str = ""  # 错误码
    stems: dict[str | None, str] = {}  # of its files' names, by the kind of case

    @property
    def cases(self) -> list[Case]:
        return [case for case, _ in self.members]

    @property
    def operators(self) -> list[str]:
        return list(dict.fromkeys(case.operator for case in self.cases if case.operator))

    @property
    def failed_call(self) -> str:
        """What failed, if it is the same in every case."""
        calls = {found.api or found.facts.get("op") or found.facts.get("kernel") or "" for _, found in self.members}
        return calls.pop() if len(calls) == 1 else ""

    @property
    def state(self) -> TicketState:
        return "filed" if self.group.known_issue else self.group.state or "new"

    @property
    def folder(self) -> str:
        return f"{FILED_FOLDER}/" if self.state == "filed" else ""

    @property
    def file(self) -> str:
        return f"问题单_{self.stems[_kind(self.case)]}.txt"

    @property
    def name_list(self) -> str | None:
        return f"失败用例名_{self.stems[_kind(self.case)]}.txt" if len(self.members) > NAMED_CASES else None

    def table(self, case: Case) -> str | None:
        """The case table that holds this case. A table takes cases of one kind."""
        return f"失败用例集_{self.stems[_kind(case)]}.csv" if case.from_table else None

    def command(self) -> str | None:
        """It reads the attached table, if there is one."""
        table = self.table(self.case)
        return self.case.from_table.reading(table) if table and self.case.from_table else self.case.reproduce


def _kind(case: Case) -> str | None:
    return case.from_table.kind if case.from_table else case.route


def plan_tickets(report: Report) -> list[Ticket]:
    """Those still to be filed come first, in the order of the problems."""
    members = report.members()
    tickets = [_ticket(group, members[group.fingerprint]) for group in report.groups]
    taken: Counter[str] = Counter()
    for ticket in tickets:
        _name(ticket, report.run.ticket, taken)
    return sorted(tickets, key=lambda ticket: ticket.state == "filed")


def _ticket(group: Group, members: list[Member]) -> Ticket:
    """A cascade's victims are only named: they have not shown the problem themselves."""
    own = [(case, finding) for case, finding in members if not finding.caused_by]
    victims = [case.title for case, finding in members if finding.caused_by and own]
    own = own or members
    shown = min(own, key=lambda member: (member[0].status != "failed", not member[0].from_table))
    return Ticket(group, *shown, own, victims)


def _name(ticket: Ticket, pasted: dict[str, str], taken: Counter[str]) -> None:
    """Where the input was itself a ticket, its route and its code stand."""
    shown, finding = ticket.case, ticket.finding
    is_pasted = shown.name == pasted.get("用例名") and finding is shown.findings[0]
    ticket.code = (is_pasted and pasted.get("错误码")) or next(iter(finding.codes), "")
    if len(ticket.operators) > 1:
        subject = ticket.failed_call or finding.category
    else:
        subject = shown.operator or shown.api or ticket.failed_call or shown.name
    for case, found in [(shown, finding), *ticket.members]:
        if _kind(case) in ticket.stems:
            continue
        in_graph = case.route == "e2e" and not _GRAPH_MODES.isdisjoint([*case.modes, *found.modes])
        path = ticket.paths.setdefault(case.route, pasted.get("通路") or ("torchair" if in_graph else case.route or ""))
        stem = "{}_{}_功能失败-{}".format(*map(file_part, (subject, path or "log", ticket.code or finding.cause)))
        # Compared in one letter case, as on Windows and macOS, where the artifacts get unpacked.
        taken[stem.lower()] += 1
        ticket.stems[_kind(case)] = stem if taken[stem.lower()] == 1 else f"{stem}+{taken[stem.lower()]}"
