"""The terminal report: a screen or two for any run."""

import shlex

from analyzer.records.own_output import TEXT_TITLE
from analyzer.records.report import Report
from analyzer.records.vocabulary import Lang
from analyzer.render import dump_line, overview
from analyzer.render.details import add_dump, add_reruns
from analyzer.render.inert import clip
from analyzer.render.overview import Problem
from analyzer.render.provenance import brief_rows
from analyzer.render.run_summary import appendices, headlines
from analyzer.render.terminal import BOLD, PLAIN_SCREEN, RED, Page, Screen
from analyzer.render.words import Words, dotted

_EXPLAINED = 3  # up to this many problems there is room for all of the reasoning and advice
_BLOCK_LINES = 64  # further problems get one line each
_ONE_LINERS = 12


def _add_problem(page: Page, problem: Problem, said: set[str], explained: bool) -> None:
    wording, root = problem.wording, problem.finding.root
    heading = dotted([overview.verdict(problem.finding, page.words), problem.size, problem.state])
    page.add()
    page.add(heading, RED if problem.group.operator_at_fault else BOLD, lead=f"{problem.number}. ")
    page.add(wording.summary, lead="   ", most=3 if explained else 2)
    page.rows([("root", problem.root)], 3 if explained else 1)
    page.rows([("at", _tail(overview.place(root), page.screen.width - 12))], None)
    provenance = brief_rows(problem.finding, problem.group, page.words.lang, said, has_room=explained)
    page.labelled(((row.label, row.text) for row in provenance), 3 if explained else 2)
    if explained:
        add_dump(page, problem.finding)
        rows = [("cases", problem.scope(3)), *problem.remarks()]
        rows += [("why", sentence) for sentence in wording.reasoning[:3]]
        rows += [("missing", sentence) for sentence in overview.gaps(wording)[:2]]
        page.rows([*rows, *(("next", sentence) for sentence in problem.steps[:3])], 3)
    else:
        if problem.finding.dump:
            page.add_whole(dump_line.blocks(problem.finding.dump), page.lead(""))
        remarks = dict(problem.remarks())
        page.rows([("cases", dotted([problem.scope(1), remarks.pop("pattern", None)])), *remarks.items()], 1)
        page.rows([("next", sentence) for sentence in problem.steps[:1]], 2)


def _tail(path: str, limit: int) -> str:
    return path if len(path) <= limit else "…" + path[1 - limit :]


def _add_problems(page: Page, problems: list[Problem]) -> None:
    shown, said = 0, set[str]()
    while shown < len(problems) and len(page.lines) < _BLOCK_LINES:
        _add_problem(page, problems[shown], said, explained=len(problems) <= _EXPLAINED)
        shown += 1
    if shown < len(problems):
        page.add()
    for problem in problems[shown : shown + _ONE_LINERS]:
        cases = page.words.some(problem.group.cases, 1)
        line = dotted([problem.cause, problem.owner, problem.state, clip(cases, 50), problem.wording.summary])
        page.add(line, lead=f"{problem.number}. ", most=1)
    if rest := problems[shown + _ONE_LINERS :]:
        page.add(overview.left_out(rest, page.words))


def render(report: Report, lang: Lang, screen: Screen = PLAIN_SCREEN) -> str:
    words = Words(lang)
    page = Page(words, screen)
    page.add(dotted([TEXT_TITLE[lang], overview.describe_run(report, words)]), BOLD, most=1)
    for line in headlines(report, words):
        page.add(line)
    unread = overview.unread_files(report)
    page.listing(words("n_unread", n=len(unread)), unread)
    problems = overview.problems(report, words)
    _add_problems(page, problems)
    add_reruns(page, report)
    for title, items in appendices(report, words):
        page.listing(title, items)
    if problems:
        page.add()
        page.add(words("see_case", name=shlex.quote(clip(problems[0].case.name, 200))), most=None)
    return str(page)
