"""The run as one HTML file. The problems are in the page itself; its script builds the charts, cases and findings."""

from collections.abc import Iterable

from markupsafe import Markup

from analyzer.records.names import CATEGORY_NAMES
from analyzer.records.own_output import TEXT_TITLE
from analyzer.records.report import Case, Group, Report
from analyzer.records.vocabulary import MODES, Lang
from analyzer.render import overview, run_summary
from analyzer.render.cannbot import TicketWriter
from analyzer.render.inert import plain
from analyzer.render.overview import Problem
from analyzer.render.page import as_data, render_page
from analyzer.render.page_findings import Block, dump_figure
from analyzer.render.provenance import provenance_rows
from analyzer.render.ticket_files import attachments
from analyzer.render.tickets import plan_tickets
from analyzer.render.words import Words

_BLOCK_CASES = 100  # the browser parses a block of details only when one of its cases is opened


def render(report: Report, lang: Lang, ticket_lang: Lang = "zh") -> str:
    words = Words(lang)
    problems = overview.problems(report, words)
    cases = sorted(report.cases, key=lambda case: (overview.STATUS_ORDER.index(case.status), not case.flaky))
    return render_page(
        "report",
        words,
        title=TEXT_TITLE[lang],
        subtitle=overview.describe_run(report, words),
        statuses=overview.status_counts(report),
        unnamed=sum(report.run.unnamed.values()),
        filters=_filters(report, words),
        problems=problems,
        owner_and_blame=overview.owner_and_blame,
        figure_of=dump_figure,
        provenance_of=provenance_rows,
        gone=_gone(report, words),
        unread=overview.unread_files(report),
        is_clean=words["no_failures"] in run_summary.headlines(report, words),
        appendices=[listing for listing in run_summary.appendices(report, words) if listing[0] != words["gone"]],
        installed=", ".join(f"{name} {version}" for name, version in report.run.versions.items()),
        reruns=report.reruns,
        run=report.run,
        has_operators=any(case.operator or case.api for case in cases),
        new=sum(group.state == "new" for group in report.groups),
        has_flaky=any(case.flaky for case in cases),
        index=_index(report, cases, problems),
        blocks=[_details(report, cases[at : at + _BLOCK_CASES], words) for at in range(0, len(cases), _BLOCK_CASES)],
        tickets=_tickets(report, ticket_lang),
    )


def _index(report: Report, cases: list[Case], problems: list[Problem]) -> dict[str, object]:
    """What the filters and the table of cases need."""
    numbers = {problem.group.fingerprint: problem.number for problem in problems}
    places = {id(case): at for at, case in enumerate(cases)}
    used = {mode for case in cases for mode in case.modes}
    modes = [mode for mode in MODES if mode in used]
    return {
        "modes": modes,
        "blockSize": _BLOCK_CASES,
        "unnamed": report.run.unnamed,
        "cases": [
            (
                plain(case.title),
                plain(case.operator or ""),
                plain(case.api or ""),
                case.status,
                int(case.flaky),
                "".join(case.modes.get(mode, "-")[0] for mode in modes),
                [numbers.get(finding.fingerprint, 0) for finding in case.findings],
            )
            for case in cases
        ],
        "problems": [
            _facets(report, problem.group, problem.group.state)
            | {"lead": places[id(problem.case)], "codes": plain(" ".join(problem.finding.codes))}
            for problem in problems
        ],
        "gone": [_facets(report, group, "gone") | {"cases": _plain(group.cases)} for group in report.gone],
    }


def _plain(texts: Iterable[str]) -> list[str]:
    return [plain(text) for text in texts]


def _facets(report: Report, group: Group, state: str | None) -> dict[str, object]:
    return {
        "fingerprint": plain(group.fingerprint),
        "owner": [group.category],
        "cause": [group.cause],
        "state": [state, group.known_issue and "known"],
        "assignee": _plain(overview.assignees(report, group)),
        "operators": _plain(group.operators),
    }


def _filters(report: Report, words: Words) -> list[tuple[str, str, dict[str, str]]]:
    """Each filter's name, label and choices."""
    groups = [*report.groups, *report.gone]
    states = {group.state for group in report.groups} | {"known" for group in report.groups if group.known_issue}
    state_names = {state: words[state] for state in ("new", "ongoing", "known") if state in states}
    people = {name for group in groups for name in overview.assignees(report, group)}
    operators = {case.operator for case in report.cases if case.operator}
    return [
        ("owner", words["owner"], {group.category: CATEGORY_NAMES[group.category][words.lang] for group in groups}),
        ("cause", words["cause"], {group.cause: overview.cause_name(group.cause, words) for group in groups}),
        ("operator", words["page.operator"], {name: name for name in sorted(operators)}),
        ("state", words["state"], state_names | ({"gone": words["page.gone"]} if report.gone else {})),
        ("assignee", words["assignee"], {name: name for name in sorted(people)}),
    ]


def _gone(report: Report, words: Words) -> list[tuple[str, bool]]:
    """Each problem that is gone, and whether that is only because its cases did not run."""
    ran = {case.name for case in report.cases if case.status != "skipped"}
    return [
        (overview.describe_gone(group, words), not report.run.unnamed and ran.isdisjoint(group.cases))
        for group in report.gone
    ]


def _details(report: Report, cases: list[Case], words: Words) -> Markup:
    block = Block(words)
    details = [
        (
            block.rows(overview.case_rows(case, words)),
            plain(case.reproduce or ""),
            [block.finding(finding) for finding in case.findings],
        )
        for case in cases
    ]
    return as_data({"cases": details, "strings": block.strings})


def _tickets(report: Report, lang: Lang) -> dict[str, object]:
    """For each fingerprint, the ticket's text and its case tables by name."""
    writer = TicketWriter(report, lang)
    return {
        plain(ticket.group.fingerprint): (
            writer.text(ticket),
            attachments(ticket),
        )
        for ticket in plan_tickets(report)
    }
