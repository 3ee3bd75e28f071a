"""Log text in Markdown, which is also what a ticket becomes once it is pasted into a tracker."""

import re

from analyzer.render.inert import plain

# Only what would take effect is escaped, so that ordinary sentences stay readable as source.
_ACTIVE = re.compile(
    r"(?P<span>(?<!`)`[^`]+`(?!`))"
    r"|(?<!`)(?P<path>~/[A-Za-z0-9_./*-]*[A-Za-z0-9/*])(?![A-Za-z0-9_./*-]*`)"
    r"|<(?=[^\s=\d]|[^\s<]*@)|&(?=#?\w+;)|@(?=\w)|(?<![A-Za-z0-9&])[#!](?=\d)"
    r"|[`*~$]|\\(?=\W|_|$)|(?<=\])\(|\[(?=[!^])|(?<![^\W_])_"
)
_REPLACEMENTS = {"<": "&lt;", "&": "&amp;", "@": "@\u200b", "#": "#\u200b", "!": "!\u200b"}


def _escaped(match: re.Match[str]) -> str:
    if match.group("path"):
        return f"`{match.group()}`"
    return match.group("span") or _REPLACEMENTS.get(match.group(), "\\" + match.group())


def prose(text: str) -> str:
    """A sentence that may hold log text. Its own code spans stay. It must follow other text on its line."""
    return _ACTIVE.sub(_escaped, plain(text))


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def code(text: str) -> str:
    text = plain(text).strip() or " "
    ticks = _ticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def verbatim(text: str) -> str:
    """For what gets copied, such as a command: unchanged, and in a code span only if it needs one."""
    return text if prose(text) == text and "`" not in text else code(text)


def fenced(lines: list[str]) -> str:
    body = "\n".join(re.sub(r"^\s*:(?=:)", ": ", plain(line)) for line in lines)
    ticks = _ticks(body, 3)
    return f"{ticks}text\n{body}\n{ticks}"


def table(headings: list[str], rows: list[list[str]], numbers: tuple[int, ...] = ()) -> str:
    """The cells are Markdown already. `numbers` are the columns to align to the right."""
    rule = "|" + "".join("--:|" if column in numbers else "---|" for column in range(len(headings)))
    head, *body = ("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in [headings, *rows])
    return "\n".join([head, rule, *body])
