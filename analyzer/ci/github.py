"""On GitHub Actions: the step summary, and an annotation for each group."""

import os
from pathlib import Path

from analyzer.records.errors import TriageError
from analyzer.records.files import encoded
from analyzer.records.report import Report
from analyzer.records.vocabulary import Lang
from analyzer.render import markdown, overview
from analyzer.render.inert import clip, plain
from analyzer.render.words import Words, dotted


def _command(level: str, title: str, lines: list[str]) -> str:
    def data(text: str) -> str:
        return plain(clip(text, 500)).replace("%", "%25")

    return f"::{level} title={data(title).replace(':', '%3A').replace(',', '%2C')}::{'%0A'.join(map(data, lines))}"


def annotations(report: Report, lang: Lang) -> list[str]:
    """Most important first, since GitHub shows only the first ten of each level."""
    words = Words(lang)
    commands = []
    if report.unread:
        files = overview.unread_files(report)[:5]
        commands.append(_command("warning", words("n_unread", n=len(report.unread)), files))
    for problem in overview.problems(report, words):
        group, root = problem.group, problem.finding.root
        level = "notice" if group.known_issue else "warning" if group.state == "ongoing" else "error"
        title = dotted([problem.cause, problem.owner, problem.size, problem.state])
        lines = [problem.wording.summary, problem.scope(3), f"{overview.place(root)}: {root.text}"]
        commands.append(_command(level, title, [*lines, *problem.wording.advice[:1]]))
    return commands


def announce(report: Report, lang: Lang) -> list[str]:
    """Add to the step summary. Returns the workflow commands to print; elsewhere there are none."""
    if summary := os.getenv("GITHUB_STEP_SUMMARY"):
        try:
            with Path(summary).open("ab") as stream:
                stream.write(b"\n" + encoded(markdown.render(report, lang)))
        except OSError as error:
            raise TriageError(f"cannot write the step summary {summary}: {error.strerror}") from None
    return annotations(report, lang) if os.getenv("GITHUB_ACTIONS") == "true" else []
