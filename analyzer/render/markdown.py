"""A job summary or pull-request comment: the groups first, the details folded."""

from analyzer.records.own_output import MARK, TEXT_TITLE
from analyzer.records.report import Report
from analyzer.records.vocabulary import Lang
from analyzer.render import dump_line, overview
from analyzer.render.inert import clip, within
from analyzer.render.markup import code, fenced, prose, table
from analyzer.render.overview import Problem
from analyzer.render.provenance import provenance_rows
from analyzer.render.run_summary import appendices, headlines, reruns
from analyzer.render.words import Words, dotted

# A GitHub comment takes 65,536 characters and a step summary 1 MiB; counting bytes satisfies both.
LIMIT = 60_000
_TABLE_BYTES = 20_000
_LIST_BYTES = 4_000
_CLOSING_BYTES = 600


def _listing(title: str, items: list[str], words: Words) -> list[str]:
    shown = within([f"- {code(clip(item, 300))}" for item in items[:10]], _LIST_BYTES)
    if len(shown) < len(items):
        shown.append("- " + words("more", n=len(items) - len(shown)))
    return [f"**{title}**", "\n".join(shown)] if items else []


def _table_row(problem: Problem) -> list[str]:
    group = problem.group
    cause = prose(overview.rated_cause(problem.finding, problem.words))
    return [
        str(problem.number),
        dotted([problem.state and f"**{prose(problem.state)}**", cause]),
        prose(clip(problem.wording.summary, 200)),
        prose(clip(dotted([problem.owner, problem.assignee]), 100)),
        f"{len(group.cases):,}",
        prose(clip(problem.words.some(group.operators, 3), 100)),
    ]


def _details(problem: Problem, command: str | None) -> str:
    words, wording = problem.words, problem.wording
    rows = [
        ("cause", dotted([overview.rated_cause(problem.finding, words), wording.summary])),
        ("owner", dotted([problem.owner, problem.blame])),
        ("cases", problem.scope(5)),
        *problem.remarks(),
        ("why", words["space"].join(wording.reasoning)),
        ("missing", words["space"].join(overview.gaps(wording))),
        ("next", words["space"].join(problem.steps)),
        ("fingerprint", problem.group.fingerprint),
    ]
    items = [(words[key], prose(clip(text, 900))) for key, text in rows if text]
    for row in provenance_rows(problem.finding, problem.group, words.lang):
        items.append((row.label, (code if row.is_code else prose)(clip(row.text, 900))))
    if dump := problem.finding.dump:
        items.append((dump_line.caption(dump, words.lang).rstrip(".。"), code(dump_line.blocks(dump))))
    quoted = overview.quoted_lines(problem.finding)[:6]
    evidence = [text for line in quoted for text in (clip(overview.place(line), 300), "  " + clip(line.text, 500))]
    return "\n\n".join(
        [
            # Markdown is not read inside the tag, so only our own words go there.
            f"<details><summary>{problem.number}. {problem.cause} · {problem.owner} · {problem.size}</summary>",
            "\n".join(f"- **{label}**{words['colon']}{text}" for label, text in items),
            fenced(evidence),
            *([words["reproduce"] + words["colon"].strip(), fenced([command])] if command else []),
            "</details>",
        ]
    )


def render(report: Report, lang: Lang) -> str:
    words = Words(lang)
    problems = overview.problems(report, words)
    title = dotted([TEXT_TITLE[lang], prose(clip(overview.describe_run(report, words), 200))])
    head = [f"<!-- {MARK} -->", f"## {title}", *map(prose, headlines(report, words))]
    unread = overview.unread_files(report)
    head += _listing(words("n_unread", n=len(unread)), unread, words)

    rows = [_table_row(problem) for problem in problems[:50]]
    rows = rows[: len(within([" | ".join(row) for row in rows], _TABLE_BYTES))]
    if rows:
        labels = (words[key].capitalize() for key in ("cause", "problem", "owner", "cases", "operators"))
        head.append(table(["#", *labels], rows, numbers=(0, 4)))
    if rest := problems[len(rows) :]:
        head.append(overview.left_out(rest, words))

    tail = [part for title, items in appendices(report, words) for part in _listing(title, items, words)]
    if rerun := reruns(report, words):
        tail = [f"**{rerun[0]}**", *(fenced([command]) for command in rerun[1]), *tail]
    room = LIMIT - _CLOSING_BYTES - len("\n\n".join(head + tail).encode(errors="replace"))
    details = within([_details(problem, problem.case.reproduce) for problem in problems[: len(rows)]], room)
    if len(details) < len(rows):
        details.append(words("details_left_out", n=len(rows) - len(details)))
    return "\n\n".join(head + details + tail)
