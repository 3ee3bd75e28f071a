"""`show`'s lists: a line for every problem, and one person's work for the morning."""

from analyzer.records.names import CATEGORY_NAMES
from analyzer.records.own_output import TEXT_TITLE
from analyzer.records.report import Group, Report
from analyzer.records.vocabulary import Lang
from analyzer.render import overview
from analyzer.render.inert import clip, clip_bytes, plain
from analyzer.render.overview import Problem
from analyzer.render.run_summary import counts
from analyzer.render.terminal import BOLD, RED, Page, Screen
from analyzer.render.words import Words, dotted

LINE_BYTES = 220  # an agent reads the whole list, and pays by the byte
_OPERATORS = 3
_STEPS = 2


def _headed(report: Report, words: Words, screen: Screen) -> Page:
    page = Page(words, screen)
    page.add(dotted([TEXT_TITLE[words.lang], overview.describe_run(report, words)]), BOLD, most=1)
    page.add(dotted([counts(report, words), words("show.listed", problems=overview.problem_totals(report, words))]))
    if report.reruns:
        page.add(words("show.reruns", n=sum(len(each.cases) for each in report.reruns)) + words["show.see_reruns"])
    unread = overview.unread_files(report)
    page.listing(words("n_unread", n=len(unread)), unread)
    return page


def _line(problem: Problem) -> str:
    group, finding, words = problem.group, problem.finding, problem.words
    certainty = words["show.labelled"] if finding.label and finding.label.is_verdict else f"{finding.confidence:.0%}"
    fields = [
        group.fingerprint,
        words["known"] if group.known_issue else group.state and words[f"show.{group.state}"],
        str(len(group.cases)) + (f", {words['show.passed_on_rerun']}" if problem.is_flaky else ""),
        f"{problem.cause} {certainty}",
        problem.owner,
        _subjects(group),
        problem.assignee and "@" + clip(problem.assignee, 24),
        problem.root if finding.cause == "unknown" else problem.wording.summary,
    ]
    return _joined(fields)


def _gone_line(group: Group, words: Words) -> str:
    cause, owner = overview.cause_name(group.cause, words), CATEGORY_NAMES[group.category][words.lang]
    return _joined([group.fingerprint, words["show.gone"], str(len(group.cases)), cause, owner, _subjects(group)])


def _subjects(group: Group) -> str:
    names = group.operators or group.cases
    shown = names[: _OPERATORS if group.operators else 1]
    return clip(",".join(shown), 50) + (f"+{len(names) - len(shown)}" if len(names) > len(shown) else "")


def _joined(fields: list[str | None]) -> str:
    return clip_bytes(plain(" | ".join(filter(None, fields))).lstrip(": "), LINE_BYTES)


def render_list(report: Report, lang: Lang, screen: Screen) -> str:
    words = Words(lang)
    page = _headed(report, words, screen)
    if problems := overview.problems(report, words):
        state = (
            words["show.state_column"] if any(each.group.state or each.group.known_issue for each in problems) else ""
        )
        assignee = words["show.assignee_column"] if any(each.assignee for each in problems) else ""
        page.add(words("show.columns", state=state, assignee=assignee))
    page.lines += map(_line, problems)
    page.lines += (_gone_line(group, words) for group in report.gone)
    return str(page)


def render_reruns(report: Report, lang: Lang, screen: Screen) -> str:
    """Each command whole, however long; without one, the names."""
    words = Words(lang)
    page = Page(words, screen)
    page.add(dotted([TEXT_TITLE[lang], words("show.reruns", n=sum(len(each.cases) for each in report.reruns))]), BOLD)
    for rerun in report.reruns:
        page.add_whole(rerun.command or ",".join(rerun.cases), " $ " if rerun.command else " - ")
    return str(page)


def render_agenda(report: Report, lang: Lang, screen: Screen) -> str:
    """What is new first, then what has no issue yet."""
    words = Words(lang)
    page = _headed(report, words, screen)
    problems = overview.problems(report, words)
    problems.sort(key=lambda problem: (problem.group.state != "new", bool(problem.group.known_issue)))
    for number, problem in enumerate(problems, 1):
        heading = dotted([problem.group.fingerprint, overview.verdict(problem.finding, words), problem.state])
        page.add()
        page.add(heading, RED if problem.group.state == "new" else BOLD, lead=f"{number}. ")
        page.add(problem.wording.summary, lead="   ")
        steps = (("next", step) for step in problem.steps[:_STEPS])
        page.rows([("root", problem.root)], 2, 10)
        page.rows([("cases", problem.scope(1)), *problem.remarks(), *steps], None, 10)
        if command := problem.case.reproduce:
            page.add_whole(command, page.lead(words["reproduce"], 10))
    return str(page)
