"""A job summary or pull-request comment: the groups first, the details folded."""

from analyzer.records.own_output import MARK, TEXT_TITLE
from analyzer.records.report import Report
from analyzer.records.vocabulary import Lang
from analyzer.render import overview
from analyzer.render.inert import clip
from analyzer.render.markup import code, fenced, prose
from analyzer.render.overview import Problem
from analyzer.render.reproduce import Reproducer
from analyzer.render.words import Words, dotted

# A GitHub comment takes 65,536 characters and a step summary 1 MiB; counting bytes satisfies both.
LIMIT = 60_000
_TABLE_BYTES = 20_000
_LIST_BYTES = 4_000
_CLOSING_BYTES = 600


def _within(pieces: list[str], budget: int) -> list[str]:
    for count, piece in enumerate(pieces):
        budget -= len(piece.encode(errors="replace")) + 2
        if budget < 0:
            return pieces[:count]
    return pieces


def _listing(title: str, items: list[str], words: Words) -> list[str]:
    shown = _within([f"- {code(clip(item, 300))}" for item in items[:10]], _LIST_BYTES)
    if len(shown) < len(items):
        shown.append("- " + words("more", n=len(items) - len(shown)))
    return [f"**{title}**", "\n".join(shown)] if items else []


def _table_row(problem: Problem) -> str:
    group = problem.group
    cells = [
        str(problem.number),
        dotted([problem.state and f"**{prose(problem.state)}**", f"**{problem.cause}**"]),
        prose(clip(problem.wording.summary, 200)),
        prose(clip(dotted([problem.owner, problem.assignee]), 100)),
        f"{len(group.cases):,}",
        prose(clip(problem.words.some(group.operators, 3), 100)),
        f"{problem.finding.confidence:.0%}",
    ]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _details(problem: Problem, command: str | None) -> str:
    words, wording = problem.words, problem.wording
    rows = [
        ("cause", wording.summary),
        ("owner", dotted([problem.owner, problem.blame, problem.certainty])),
        ("cases", problem.scope(5)),
        *problem.remarks(),
        ("why", words["space"].join(wording.reasoning)),
        ("missing", words["space"].join(overview.gaps(wording))),
        ("next", words["space"].join(problem.steps)),
        ("fingerprint", problem.group.fingerprint),
    ]
    quoted = overview.quoted_lines(problem.finding)[:6]
    evidence = [text for line in quoted for text in (clip(overview.place(line), 300), "  " + clip(line.text, 500))]
    return "\n\n".join(
        [
            # Markdown is not read inside the tag, so only our own words go there.
            f"<details><summary>{problem.number}. {problem.cause} · {problem.owner} · {problem.size}</summary>",
            "\n".join(f"- **{words[key]}**{words['colon']}{prose(clip(text, 900))}" for key, text in rows if text),
            fenced(evidence),
            *([words["reproduce"] + words["colon"].strip(), fenced([command])] if command else []),
            "</details>",
        ]
    )


def render(report: Report, lang: Lang) -> str:
    words, reproducer = Words(lang), Reproducer(report.run)
    problems = overview.problems(report, words)
    title = dotted([TEXT_TITLE[lang], prose(clip(overview.describe_run(report, words), 200))])
    head = [f"<!-- {MARK} -->", f"## {title}", overview.totals(report, words)]
    if problems or report.gone:
        head.append(f"**{overview.problem_totals(report, words)}**")
    if owners := overview.owner_totals(report, words):
        head.append(words["by_owner"] + words["colon"] + owners)
    elif not report.unread:
        head.append(words["no_failures"])
    unread = overview.unread_files(report)
    head += _listing(words("n_unread", n=len(unread)), unread, words)

    rows = _within([_table_row(problem) for problem in problems[:50]], _TABLE_BYTES)
    if rows:
        labels = (words[key].capitalize() for key in ("cause", "problem", "owner", "cases", "operators", "confidence"))
        head.append("\n".join([f"| # | {' | '.join(labels)} |", "|--:|---|---|---|--:|---|--:|", *rows]))
    if rest := problems[len(rows) :]:
        head.append(overview.left_out(rest, words))

    tail = [
        *_listing(words["gone"], [overview.describe_gone(group, words) for group in report.gone], words),
        *_listing(words["unverified"].capitalize(), overview.unverified_reasons(report, words), words),
        *_listing(words["versions"], report.run.version_notes.get(lang, []), words),
    ]
    room = LIMIT - _CLOSING_BYTES - len("\n\n".join(head + tail).encode(errors="replace"))
    details = _within([_details(problem, reproducer.command(problem.case)) for problem in problems[: len(rows)]], room)
    if len(details) < len(rows):
        details.append(words("details_left_out", n=len(rows) - len(details)))
    return "\n\n".join(head + details + tail)
