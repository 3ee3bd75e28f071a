"""The run as one HTML file. The groups are in the page itself; its script builds the matrix and the findings."""

import json
from collections import Counter

from markupsafe import Markup

from analyzer.records.own_output import TEXT_TITLE
from analyzer.records.report import Case, Finding, Report
from analyzer.records.vocabulary import CATEGORY_NAMES, MODES, Lang
from analyzer.render import overview
from analyzer.render.cannbot import TicketWriter
from analyzer.render.inert import plain
from analyzer.render.overview import Row
from analyzer.render.page import render_page
from analyzer.render.reproduce import Reproducer
from analyzer.render.tickets import plan_tickets
from analyzer.render.words import Words, dotted

_CHUNK = 100  # cases for each block of details; the browser parses a block only when one of its cases is opened
_PAGE_SIZE = 100
_SCRIPT_WORDS = (*overview.STATUS_ORDER, "unknown", "evidence", "reproduce", "copy_ticket", "copy_command", "copied")


def _data(value: object) -> Markup:
    return Markup(json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"))


def _excerpts(finding: Finding) -> dict[str, list[tuple[int, str, str]]]:
    """For each file, the evidence amid its neighbours: line number, role and text."""
    quoted = overview.quoted_lines(finding)
    taken = {(line.file, line.line) for line in quoted}
    lines = [(line, "root" if line is finding.root else "context") for line in quoted]
    lines += [(line, "") for line in finding.surroundings if (line.file, line.line) not in taken]
    files: dict[str, list[tuple[int, str, str]]] = {}
    for line, role in lines:
        files.setdefault(line.file, []).append((line.line, role, line.text))
    return {file: sorted(found, key=lambda item: item[0]) for file, found in files.items()}


class _Details:
    """Cases in full. Most sentences repeat from case to case, so a block holds each once and refers to it by number."""

    def __init__(self, report: Report, words: Words, ticket_lang: Lang) -> None:
        self._words, self._reproducer = words, Reproducer(report.run)
        self._strings: dict[str, int] = {}
        tickets, writer = plan_tickets(report), TicketWriter(report, ticket_lang)
        self.tickets = [writer.text(ticket) for ticket in tickets]
        self._ticket_of: dict[tuple[str, str | None], int] = {}
        for number, ticket in enumerate(tickets):
            for name in [*(case.name for case in ticket.cases), *ticket.victims]:
                self._ticket_of[name, ticket.group.fingerprint] = number
                self._ticket_of.setdefault((name, None), number)

    def block(self, cases: list[Case]) -> Markup:
        self._strings = {}
        details = [self._case(case) for case in cases]
        return _data({"cases": details, "strings": [plain(text) for text in self._strings]})

    def _text(self, text: str) -> int:
        return self._strings.setdefault(text, len(self._strings))

    def _rows(self, rows: list[Row]) -> list[tuple[int, int]]:
        return [(self._text(self._words[key]), self._text(text)) for key, text in rows]

    def _case(self, case: Case) -> dict[str, object]:
        return {
            "rows": self._rows(overview.case_rows(case, self._words)),
            "command": self._reproducer.command(case),
            "findings": [self._finding(case, finding) for finding in case.findings],
        }

    def _finding(self, case: Case, finding: Finding) -> dict[str, object]:
        text = self._text
        return {
            "owner": finding.category,
            "verdict": text(overview.verdict(finding, self._words)),
            "summary": text(finding.worded(self._words.lang).summary),
            "rows": self._rows(overview.finding_rows(finding, self._words)),
            "ticket": self._ticket_of.get((case.name, finding.fingerprint), self._ticket_of.get((case.name, None))),
            "excerpts": [
                (text(file), [(number, role, text(line)) for number, role, line in lines])
                for file, lines in _excerpts(finding).items()
            ],
        }


def _summary(report: Report, words: Words) -> dict[str, object]:
    """The page's totals, charts, filters and lists."""
    lang, statuses, owners = words.lang, overview.status_counts(report), overview.cases_by_owner(report)
    failed = (case for case in report.cases if case.status == "failed")
    causes = Counter(cause for case in failed for cause in dict.fromkeys(f.cause for f in case.findings)).most_common()
    states = {group.state for group in report.groups} | {"known" for group in report.groups if group.known_issue}
    installed = ", ".join(f"{name} {version}" for name, version in report.run.versions.items())
    return {
        "title": TEXT_TITLE[lang],
        "subtitle": overview.describe_run(report, words),
        "problem_totals": overview.problem_totals(report, words),
        "tiles": [
            (words["cases"].lower(), len(report.cases), "neutral"),
            (words["problems"].lower(), len(report.groups), "neutral"),
            *((words[status], count, status) for status, count in statuses.items()),
        ],
        "owners": [(CATEGORY_NAMES[owner][lang], count, owner) for owner, count in owners],
        "causes": [(overview.cause_name(cause, words), count, "neutral") for cause, count in causes],
        "owner_choices": [(owner, CATEGORY_NAMES[owner][lang]) for owner, _ in owners],
        "cause_choices": [(cause, overview.cause_name(cause, words)) for cause, _ in causes],
        "state_choices": [(state, words[state]) for state in ("new", "ongoing", "known") if state in states],
        "status_choices": [(status, words[status]) for status in statuses],
        "unread": overview.unread_files(report),
        "gone": [overview.describe_gone(group, words) for group in report.gone],
        "unverified": overview.unverified_reasons(report, words),
        "versions": [*filter(None, [installed]), *report.run.version_notes.get(lang, [])],
    }


def render(report: Report, lang: Lang, ticket_lang: Lang = "zh") -> str:
    words = Words(lang)
    problems = overview.problems(report, words)
    numbers = {problem.group.fingerprint: problem.number for problem in problems}
    cases = sorted(report.cases, key=lambda case: overview.STATUS_ORDER.index(case.status))
    used = {mode for case in cases for mode in case.modes}
    modes = [mode for mode in MODES if mode in used]
    index = [
        (
            plain(case.name),
            plain(dotted([case.operator, case.api])),
            case.status,
            [case.modes.get(mode, "") for mode in modes],
            [numbers.get(finding.fingerprint, 0) for finding in case.findings],
        )
        for case in cases
    ]
    details = _Details(report, words, ticket_lang)
    labels = {key: words[key] for key in _SCRIPT_WORDS}
    return render_page(
        "report.html",
        lang,
        script="report.js",
        words=words,
        problems=problems,
        modes=modes,
        page_size=_PAGE_SIZE,
        position={case.name: at for at, case in enumerate(cases)},
        index=_data({"cases": index, "chunk": _CHUNK, "pageSize": _PAGE_SIZE, "words": labels}),
        blocks=[details.block(cases[at : at + _CHUNK]) for at in range(0, len(cases), _CHUNK)],
        tickets=_data(details.tickets),
        **_summary(report, words),
    )
