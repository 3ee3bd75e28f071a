"""The terminal report: a screen or two for any run, or one case in full."""

import re
import shlex
from collections.abc import Iterable
from unicodedata import east_asian_width

from analyzer.records.own_output import TEXT_TITLE
from analyzer.records.report import Case, Report
from analyzer.records.vocabulary import Lang
from analyzer.render import overview
from analyzer.render.inert import clip, plain
from analyzer.render.overview import Problem, Row
from analyzer.render.reproduce import Reproducer
from analyzer.render.words import Words, dotted

WIDTH = 120
_EXPLAINED = 3  # up to this many problems there is room for all of the reasoning and advice
_BLOCK_LINES = 64  # further problems get one line each
_ONE_LINERS = 12
_LISTED = 3
_BOLD, _RED, _YELLOW = "1", "1;31", "33"
# A piece is one wide character with any closing punctuation, a word, or an item of a list of dtypes.
# `::` must never come to open a line.
_PIECE = r"(?:[!-\u024f]+?(?:,(?=[A-Z])|(?![!-\u024f]))|.)(?:[，。；：、）]|\s*::\S*)*\s*"


def _columns(text: str) -> int:
    return len(text) if text.isascii() else sum(2 if east_asian_width(char) in "WF" else 1 for char in text)


def _fit(text: str, width: int) -> str:
    if _columns(text) <= width:
        return text
    text = text[:width]
    while _columns(text) >= width:
        text = text[:-1]
    return text + "…"


def _wrap(text: str, width: int, most: int | None) -> list[str]:
    """Break between words or Chinese characters, which `textwrap` cannot; a long path stays whole."""
    lines, used = [""], 0
    for piece in re.findall(_PIECE, text):
        if used and used + _columns(piece.rstrip()) > width and len(lines) != most:
            lines.append("")
            used = 0
        lines[-1] += piece
        used += _columns(piece)
    return [_fit(line.rstrip(), width) if most else line.rstrip() for line in lines]


class _Page:
    def __init__(self, words: Words, width: int, colour: bool = False) -> None:
        self.words, self.width, self.colour = words, width, colour
        self.lines: list[str] = []

    def add(self, text: str = "", style: str = "", *, lead: str = "", most: int | None = 2) -> None:
        text = plain(text)
        lines = _wrap(text, self.width - _columns(lead), most) if self.width else [text]
        for line in lines:
            line = re.sub(r"^(\s*):(?=:)", r"\1: ", lead + line) if "::" in line else lead + line
            self.lines.append(f"\x1b[{style}m{line}\x1b[0m" if style and self.colour else line)
            lead = " " * _columns(lead)

    def rows(self, rows: Iterable[Row], most: int | None, indent: int = 3, labels: int = 9) -> None:
        previous = None
        for key, text in rows:
            label = "" if key == previous else self.words[key].capitalize() if key == "known" else self.words[key]
            lead = " " * indent + label + " " * max(1, labels - _columns(label))
            if key == "reproduce":  # on one line, to be copied
                self.lines.append(lead + plain(text))
            else:
                self.add(text, lead=lead, most=most)
            previous = key

    def listing(self, title: str, items: list[str]) -> None:
        if items:
            self.add()
            self.add(title, _YELLOW)
            for item in items[:_LISTED]:
                self.add(item, lead=" - ")
            if len(items) > _LISTED:
                self.add(self.words("more", n=len(items) - _LISTED), lead="   ")


def _add_problem(page: _Page, problem: Problem, explained: bool) -> None:
    wording, root = problem.wording, problem.finding.root
    heading = dotted([overview.verdict(problem.finding, page.words), problem.size, problem.state])
    page.add()
    page.add(heading, _RED if problem.group.operator_at_fault else _BOLD, lead=f"{problem.number}. ")
    page.add(wording.summary, lead="   ", most=3 if explained else 2)
    page.rows([("root", problem.root)], 3 if explained else 1)
    page.rows([("at", _tail(overview.place(root), page.width - 12))], None)
    if explained:
        rows = [("cases", problem.scope(3)), *problem.remarks()]
        rows += [("why", sentence) for sentence in wording.reasoning[:3]]
        rows += [("missing", sentence) for sentence in overview.gaps(wording)[:2]]
        page.rows([*rows, *(("next", sentence) for sentence in problem.steps[:3])], 3)
    else:
        remarks = dict(problem.remarks())
        page.rows([("cases", dotted([problem.scope(1), remarks.pop("pattern", None)])), *remarks.items()], 1)
        page.rows([("next", sentence) for sentence in problem.steps[:1]], 2)


def _tail(path: str, limit: int) -> str:
    return path if len(path) <= limit else "…" + path[1 - limit :]


def _add_problems(page: _Page, problems: list[Problem]) -> None:
    shown = 0
    while shown < len(problems) and len(page.lines) < _BLOCK_LINES:
        _add_problem(page, problems[shown], explained=len(problems) <= _EXPLAINED)
        shown += 1
    if shown < len(problems):
        page.add()
    for problem in problems[shown : shown + _ONE_LINERS]:
        cases = page.words.some(problem.group.cases, 1)
        line = dotted([problem.cause, problem.owner, problem.state, clip(cases, 50), problem.wording.summary])
        page.add(line, lead=f"{problem.number}. ", most=1)
    if rest := problems[shown + _ONE_LINERS :]:
        page.add(overview.left_out(rest, page.words))


def render(report: Report, lang: Lang, width: int = WIDTH, colour: bool = False) -> str:
    words = Words(lang)
    page = _Page(words, width, colour)
    page.add(dotted([TEXT_TITLE[lang], overview.describe_run(report, words)]), _BOLD, most=1)
    page.add(overview.totals(report, words))
    if report.groups or report.gone:
        page.add(overview.problem_totals(report, words))
    if owners := overview.owner_totals(report, words):
        page.add(words["by_owner"] + words["colon"] + owners)
    elif not report.unread:
        page.add(words["no_failures"])
    unread = overview.unread_files(report)
    page.listing(words("n_unread", n=len(unread)), unread)
    problems = overview.problems(report, words)
    _add_problems(page, problems)
    page.listing(words["unverified"].capitalize(), overview.unverified_reasons(report, words))
    page.listing(words["versions"], report.run.version_notes.get(lang, []))
    page.listing(words["gone"], [overview.describe_gone(group, words) for group in report.gone])
    if problems:
        page.add()
        page.add(words("see_case", name=shlex.quote(clip(problems[0].case.name, 200))), most=None)
    return "\n".join(page.lines)


def describe_case(case: Case, command: str | None, words: Words, width: int = 0, colour: bool = False) -> str:
    """All that is known about a case. Without a width, nothing is wrapped."""
    page = _Page(words, width, colour)
    page.add(dotted([case.name, case.api, words[case.status]]), _BOLD, lead=words["case"] + words["colon"], most=None)
    page.rows([*overview.case_rows(case, words), *([("reproduce", command)] if command else [])], None, labels=13)
    for number, finding in enumerate(case.findings, 1):
        page.add()
        page.add(overview.verdict(finding, words), _BOLD, lead=f"{number}. ", most=None)
        page.add(finding.worded(words.lang).summary, lead="   ", most=None)
        page.rows(overview.finding_rows(finding, words), None, labels=13)
        page.add(words["evidence"], lead="   ")
        for line in overview.quoted_lines(finding):
            page.add(overview.place(line), lead="   > " if line is finding.root else "   - ", most=None)
            page.lines.append("     | " + plain(line.text))
    return "\n".join(page.lines)


def render_cases(report: Report, lang: Lang, width: int = WIDTH, colour: bool = False) -> str:
    words, reproducer = Words(lang), Reproducer(report.run)
    title = dotted([TEXT_TITLE[lang], plain(overview.describe_run(report, words))])
    unread = [words("n_unread", n=len(report.unread))] if report.unread else []
    cases = (describe_case(case, reproducer.command(case), words, width, colour) for case in report.cases)
    return "\n\n".join([title, *unread, *cases])
