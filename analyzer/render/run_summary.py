"""What the terminal and Markdown reports say of the run as a whole, before and after its problems."""

from collections import defaultdict

from analyzer.records.report import Case, Report
from analyzer.render import overview
from analyzer.render.words import Words, dotted

_COMMANDS = 4
_COMMAND_LIMIT = 2_000


def counts(report: Report, words: Words) -> str:
    status = report.run.exit_status
    return dotted([overview.totals(report, words), None if status is None else words("show.exit_status", code=status)])


def headlines(report: Report, words: Words) -> list[str]:
    lines = [counts(report, words)]
    if report.groups or report.gone:
        lines.append(overview.problem_totals(report, words))
    if owners := overview.owner_totals(report, words):
        lines.append(words["by_owner"] + words["colon"] + owners)
    elif not (report.groups or report.unread or report.run.exit_status):
        statuses = overview.status_counts(report)
        lines += [words["no_failures"]] if statuses and "failed" not in statuses else []
    if report.run.earlier_cases:
        lines.append(words("show.earlier_cases", n=report.run.earlier_cases))
    if report.run.rerun_of:
        lines.append(words("show.rerun_of", run=report.run.rerun_of))
    return lines


def reruns(report: Report, words: Words) -> tuple[str, list[str]] | None:
    """How many cases only need a rerun, and the commands that are short enough to print."""
    if not report.reruns:
        return None
    commands = [rerun.command for rerun in report.reruns if rerun.command and len(rerun.command) <= _COMMAND_LIMIT]
    title = words("show.reruns", n=sum(len(rerun.cases) for rerun in report.reruns))
    is_whole = len(commands) == len(report.reruns) <= _COMMANDS
    return title if is_whole else title + words["show.reruns_in_files"], commands[:_COMMANDS]


def appendices(report: Report, words: Words) -> list[tuple[str, list[str]]]:
    """Titles, each with its items. A title without items is not shown."""
    passed = [case for case in report.cases if (case.notes or case.flaky) and case.status == "passed"]
    return [
        (words["unverified"].capitalize(), overview.unverified_reasons(report, words)),
        (words["show.flaky"], [case.title for case in passed if case.flaky]),
        (words["show.remarks"], _remarks([case for case in passed if not case.flaky], words)),
        (words["versions"], report.run.version_notes.get(words.lang, [])),
        (words["gone"], [overview.describe_gone(group, words) for group in report.gone]),
    ]


def _remarks(cases: list[Case], words: Words) -> list[str]:
    """A line for each remark, such as an error that the program outlived; the commonest first."""
    names = defaultdict(list)
    for case in cases:
        for note in case.notes.get(words.lang, []):
            names[note].append(case.title)
    ordered = sorted(names.items(), key=lambda item: -len(item[1]))
    return [dotted([words.some(named, 1), note]) for note, named in ordered]
