"""A case or a problem in full, as text."""

from collections import defaultdict

from analyzer.records.base import Line
from analyzer.records.own_output import TEXT_TITLE
from analyzer.records.report import Case, Finding, Group, Report
from analyzer.records.vocabulary import Lang
from analyzer.render import dump_line, overview
from analyzer.render.inert import clip, plain
from analyzer.render.overview import Problem
from analyzer.render.provenance import provenance_rows
from analyzer.render.run_summary import reruns
from analyzer.render.terminal import BOLD, PLAIN_SCREEN, UNWRAPPED, YELLOW, Page, Screen
from analyzer.render.words import Words, dotted

_LABELS = 13
_NAMED_CASES = 50
_CONTEXT_LIMIT, _NEIGHBOUR_LIMIT = 500, 240


def add_dump(page: Page, finding: Finding) -> None:
    if finding.dump:
        page.add(dump_line.caption(finding.dump, page.words.lang), lead="   ", most=None)
        page.add_whole(dump_line.blocks(finding.dump), "   ")


def add_reruns(page: Page, report: Report) -> None:
    if rerun := reruns(report, page.words):
        page.add()
        page.add(rerun[0], YELLOW)
        for command in rerun[1]:
            page.add_whole(command, " $ ")


def _add_evidence(page: Page, finding: Finding, with_neighbours: bool) -> None:
    """By file and line. `>` marks the root, `-` the other evidence."""
    files: dict[str, list[tuple[Line, str, str]]] = defaultdict(list)
    for line in overview.quoted_lines(finding):
        files[line.file].append(
            (line, ">", line.text) if line is finding.root else (line, "-", clip(line.text, _CONTEXT_LIMIT))
        )
    for line in finding.surroundings if with_neighbours else ():
        is_telling = line.text.strip() and "[DEBUG]" not in line.text
        if is_telling and all(line.line != other.line for other, _, _ in files[line.file]):
            files[line.file].append((line, " ", clip(line.text, _NEIGHBOUR_LIMIT)))
    page.add(page.words["evidence"], lead="   ")
    for file, lines in files.items():
        page.add(overview.place(finding.root) if file == finding.root.file else file, lead="   ", most=None)
        for line, mark, text in sorted(lines, key=lambda item: item[0].line):
            page.add_whole(text, f"   {mark} {line.line:>5} | ")


def _add_finding(page: Page, finding: Finding, group: Group | None, with_neighbours: bool) -> None:
    words = page.words
    page.rows(overview.finding_rows(finding, words), None, _LABELS)
    page.labelled(((row.label, row.text) for row in provenance_rows(finding, group, words.lang)), None, _LABELS)
    add_dump(page, finding)
    _add_evidence(page, finding, with_neighbours)


def _add_heading(page: Page, finding: Finding, lead: str) -> None:
    page.add(overview.verdict(finding, page.words), BOLD, lead=lead, most=None)
    page.add(finding.worded(page.words.lang).summary, lead="   ", most=None)


def _add_inputs(page: Page, case: Case, command: str | None) -> None:
    page.rows(overview.case_rows(case, page.words), None, _LABELS)
    if command:
        page.add_whole(command, page.lead(page.words["reproduce"], _LABELS))


def describe_case(
    case: Case, command: str | None, words: Words, screen: Screen = UNWRAPPED, groups: dict[str, Group] | None = None
) -> str:
    """Unwrapped text is for a CI server's page, which gets no neighbouring lines."""
    page, groups = Page(words, screen), groups or {}
    page.add(dotted([case.title, case.api, words[case.status]]), BOLD, lead=words["case"] + words["colon"], most=None)
    _add_inputs(page, case, command)
    for number, finding in enumerate(case.findings, 1):
        page.add()
        _add_heading(page, finding, f"{number}. ")
        group = groups.get(finding.fingerprint)
        page.rows([("known", group.known_issue)] if group and group.known_issue else [], None, _LABELS)
        _add_finding(page, finding, group, with_neighbours=bool(screen.width))
    return str(page)


def _describe_problem(problem: Problem, command: str | None, screen: Screen) -> str:
    words, case = problem.words, problem.case
    page = Page(words, screen)
    _add_heading(page, problem.finding, words["problem"] + words["colon"])
    group = problem.group
    victims = words("n_victims", n=problem.victims) if problem.victims else None
    rows = [
        ("state", problem.state),
        ("operators", words["list"].join(group.operators)),
        ("cases", dotted([problem.size, victims, words.some(group.cases, _NAMED_CASES)])),
        *problem.remarks(),
    ]
    page.rows([row for row in rows if row[1]], None, _LABELS)
    page.add()
    page.add(dotted([case.title, case.api]), BOLD, lead=words["show.example"] + words["colon"], most=None)
    _add_inputs(page, case, command)
    page.add()
    _add_finding(page, problem.finding, group, with_neighbours=True)
    return str(page)


def _document(report: Report, words: Words, parts: list[str]) -> str:
    title = dotted([TEXT_TITLE[words.lang], plain(overview.describe_run(report, words))])
    unread = [words("n_unread", n=len(report.unread))] if report.unread else []
    return "\n\n".join([title, *unread, *parts])


def render_cases(report: Report, lang: Lang, screen: Screen = PLAIN_SCREEN) -> str:
    words = Words(lang)
    groups = {group.fingerprint: group for group in report.groups}
    cases = [describe_case(case, case.reproduce, words, screen, groups) for case in report.cases]
    return _document(report, words, cases)


def render_problems(report: Report, lang: Lang, screen: Screen = PLAIN_SCREEN) -> str:
    words = Words(lang)
    problems = overview.problems(report, words)
    return _document(report, words, [_describe_problem(p, p.case.reproduce, screen) for p in problems])
