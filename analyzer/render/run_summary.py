"""What the terminal and Markdown reports say of the run as a whole, before and after its problems."""

from collections import defaultdict

from analyzer.records.report import Case, Report
from analyzer.render import overview
from analyzer.render.words import Words, dotted


def counts(report: Report, words: Words) -> str:
    status = report.run.exit_status
    return dotted([overview.totals(report, words), None if status is None else words("show.exit_status", code=status)])


def headlines(report: Report, words: Words) -> list[str]:
    """None of them holds log text."""
    lines, statuses = [counts(report, words)], overview.status_counts(report)
    if report.groups or report.gone:
        lines.append(overview.problem_totals(report, words))
    if owners := overview.owner_totals(report, words):
        lines.append(words["by_owner"] + words["colon"] + owners)
    elif statuses and not ("failed" in statuses or report.groups or report.unread or report.run.exit_status):
        lines.append(words["no_failures"])
    return lines


def appendices(report: Report, words: Words) -> list[tuple[str, list[str]]]:
    """Titles, each with its items. A title without items is not shown."""
    passed = [case for case in report.cases if case.status == "passed"]
    return [
        (words["unverified"].capitalize(), overview.unverified_reasons(report, words)),
        (words["show.flaky"], [case.name for case in passed if case.flaky]),
        (words["show.remarks"], _remarks([case for case in passed if not case.flaky], words)),
        (words["versions"], report.run.version_notes.get(words.lang, [])),
        (words["gone"], [overview.describe_gone(group, words) for group in report.gone]),
    ]


def _remarks(cases: list[Case], words: Words) -> list[str]:
    """A line for each remark, such as an error that the program outlived; the commonest first."""
    names = defaultdict(list)
    for case in cases:
        for note in case.notes.get(words.lang, []):
            names[note].append(case.name)
    ordered = sorted(names.items(), key=lambda item: -len(item[1]))
    return [dotted([words.some(named, 1), note]) for note, named in ordered]
