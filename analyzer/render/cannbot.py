"""The CANNBot ticket: its title, its fields, the symptom and the failing inputs."""

import re
from collections import defaultdict

from analyzer import __version__
from analyzer.records.commands import fill
from analyzer.records.names import CATEGORY_NAMES
from analyzer.records.own_output import MARK, TICKET_MARK
from analyzer.records.report import Case, Report
from analyzer.records.vocabulary import Lang
from analyzer.render import overview, ticket_analysis
from analyzer.render.inert import clip, plain
from analyzer.render.markup import code, fenced, prose, table, verbatim
from analyzer.render.people import developers, leads, people_for
from analyzer.render.tickets import NAMED_CASES, Ticket, plan_tickets
from analyzer.render.words import Words

SEPARATOR = "\n\n" + "-" * 80 + "\n\n"
_TITLE_LIMIT = 200  # GitCode takes 255 characters
_INPUT_ROWS = 8
_NAMED_OPERATORS = 3
# These owners' problems are about the operator under test, whether or not it is at fault.
_ABOUT_THE_OPERATOR = ("operator", "caller", "golden", "documentation", "unknown")


class TicketWriter:
    def __init__(self, report: Report, lang: Lang) -> None:
        self._report, self._lang, self._words = report, lang, Words(lang)
        self._versions = {name.lower(): version for name, version in report.run.versions.items()}

    def text(self, ticket: Ticket) -> str:
        case, group, words, field = ticket.case, ticket.group, self._words, self._field
        people = people_for(self._report.owners, group)
        chips = dict.fromkeys(each.soc or self._report.run.soc for each in ticket.cases)

        def given(name: str, otherwise: str | None = None) -> str:
            """The settings and a pasted ticket know the fields by their Chinese names."""
            value = self._report.run.ticket.get(Words("zh")[f"ticket.field.{name}"], "")
            return field(name, _link(fill(value, case) or otherwise or ""))

        return "\n".join(
            [
                field("title", prose(self.title(ticket))),
                f"{TICKET_MARK[self._lang]} {__version__}",
                field("fingerprint", prose(group.fingerprint)),
                *([field("filed", _link(group.known_issue))] if group.known_issue else []),
                field("route", prose(",".join(filter(None, dict.fromkeys(ticket.paths.values()))))),
                field("chip", prose(",".join(filter(None, chips)))),
                field("operators", prose(",".join(ticket.operators))),
                field("last_passed", prose(group.last_passed or "")),
                given("golden_version"),
                given("golden_link"),
                given("cann_version", self._versions.get("cann")),
                given("ttk_version", self._versions.get("ttk")),
                given("case_link"),
                field("cases", self._case_names(ticket)),
                field("code", prose(ticket.code)),
                *([field("exit_status", str(status))] if (status := self._report.run.exit_status) else []),
                field("reproduce", verbatim(ticket.command() or "")),
                field("symptom"),
                words("ticket.case_heading", name=prose(case.title)),
                fenced(
                    list(dict.fromkeys(line.text.strip() for line in ticket_analysis.error_records(ticket.finding)))
                ),
                *self._inputs(ticket),
                field("analysis"),
                field("causes", ticket_analysis.causes(ticket, words)),
                field("evidence"),
                *(f"   - {line}" for line in ticket_analysis.evidence(ticket, words)),
                field("advice", ticket_analysis.advice(ticket, words)),
                "",
                given("developer", ",".join(developers(people))),
                given("pl", ",".join(leads(people))),
                given("source_link"),
                given("attachment_link"),
            ]
        )

    def title(self, ticket: Ticket) -> str:
        """Against the operator only where it is the one to act."""
        words, finding, operators = self._words, ticket.finding, ticket.operators
        wrong_values = finding.cause in ("precision_mismatch", "nondeterminism")
        kind = words["ticket.precision" if wrong_values else "ticket.functional"]
        values = {
            "kind": f"{kind}-{ticket.code or overview.cause_name(finding.cause, words)}",
            "owner": CATEGORY_NAMES[finding.category][self._lang],
            "summary": clip(finding.worded(self._lang).summary.rstrip(".。"), _TITLE_LIMIT // 2),
            "operators": words.some(operators, _NAMED_OPERATORS),
        }
        if len(operators) == 1 and finding.category in _ABOUT_THE_OPERATOR:
            form = "about_operator"
            if finding.category == "operator":
                form = "operator" if finding.operator_at_fault else "suspected"
        else:
            form = "affecting" if operators else "plain"
        return clip(plain(words(f"ticket.title.{form}", **values)), _TITLE_LIMIT)

    def assignee(self, ticket: Ticket) -> str | None:
        return ",".join(overview.assignees(self._report, ticket.group)) or None

    def _field(self, name: str, value: str = "") -> str:
        label = self._words[f"ticket.field.{name}"]
        return f"{label}:{value}" if self._lang == "zh" else f"{label}: {value}".rstrip()

    def _case_names(self, ticket: Ticket) -> str:
        names = prose(",".join(dict.fromkeys(case.name for case in ticket.cases[:NAMED_CASES])))
        if not ticket.name_list:
            return names
        return self._words("ticket.more_cases", names=names, n=len(ticket.members), file=prose(ticket.name_list))

    def _inputs(self, ticket: Ticket) -> list[str]:
        """A row for each distinct input. The operators take turns, so that a short table shows many of them."""
        words = self._words
        alike: dict[str, dict[tuple[str, str], list[Case]]] = defaultdict(lambda: defaultdict(list))
        for case in ticket.cases:
            if case.dtypes or case.shapes:
                alike[case.operator or case.api or ""][case.dtypes or "", case.shapes or ""].append(case)
        turns = [(turn, cases) for inputs in alike.values() for turn, cases in enumerate(inputs.values())]
        if not turns:
            return []
        rows = [
            [
                prose(clip(words.some([case.title for case in cases], 1), 120)),
                *(code(clip(value, 120)) if value else "" for value in (cases[0].dtypes, cases[0].shapes)),
            ]
            for _, cases in sorted(turns, key=lambda item: item[0])[:_INPUT_ROWS]
        ]
        if len(turns) > len(rows):
            rows.append([words("more", n=len(turns) - len(rows)), "", ""])
        return [self._field("inputs"), "", table([words["case"], "dtype", "shape"], rows), ""]


def _link(value: str) -> str:
    """A plain URL stays as it is, so that it can be followed."""
    return value if re.fullmatch(r"https?://[\w./%:?=&#+,~-]+", value) else prose(value)


def render(report: Report, lang: Lang) -> str:
    words, writer = Words(lang), TicketWriter(report, lang)
    parts = [writer.text(ticket) for ticket in plan_tickets(report)]
    if not parts:
        parts.append(f"<!-- {MARK} -->\n{words['ticket.none']} {overview.totals(report, words)}")
    if report.unread:
        files = (f"- {code(item)}" for item in overview.unread_files(report))
        parts.append("\n".join([words("n_unread", n=len(report.unread)), *files]))
    return SEPARATOR.join(parts)
