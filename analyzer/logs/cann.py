"""The layout of plog records and of CANN's error block."""

import re
from functools import lru_cache

from analyzer.logs.prefixes import time_in
from analyzer.records import lazy
from analyzer.records.entries import MAX_MESSAGE, Entry, Level

STAMP = r"\d{4}-\d\d-\d\d-\d\d:\d\d:\d\d\.\d{3}\.\d{3}"
CODE = r"E[0-9A-Z]\d{4}"
PLOG_START = r"\[(?:ERROR|CRITICAL|WARNING|INFO|DEBUG|EVENT)\] [A-Z0-9_]+\([^()]{1,80}\):"

# torchair puts a space after the date, MindSpore a thread id after the pid; pasted lines lose fields to "...".
PLOG = lazy.pattern(
    r"\[(?P<level>[A-Z]+)\] [A-Z0-9_]+\((?P<pid>\d{1,10})?[^()]{0,80}\):"
    r"(?:(?P<day>\d{4}-\d\d-\d\d)[- ](?P<clock>\d\d:\d\d:\d\d(?:\.\d{3})?)[.\d]*|\[?\.\.\.\]?)? *"
    r"(?:\[(?:[^\[\]]*/)?(?P<file>[^\[\]/:]+):\d+\])?"
    r"(?P<tags>(?: ?\[[\w:.() ~]{0,80}\])*)"
    r" ?(?:\d+ |\.\.\. |\(tid:\d+\) )?"
    r"(?:(?!OpName|ErrorNo)(?P<function>[\w~()]+)[:\]](?!:) ?)?(?:\[[A-Z]+\]\[[A-Z]+\])?"
)
PLOG_LEVELS: dict[str, Level] = {"ERROR": "error", "CRITICAL": "error", "WARNING": "warning"}

# All six layouts: the code leads or follows the pid and time, with or without a title.
HEADLINE = lazy.pattern(
    rf"(?:(?P<lead>{CODE})(?::|(?=\[PID|  ))\s*)?(?:\[PID: ?(?P<pid>\d{{1,10}})\]\s*)?(?P<stamp>{STAMP})?\s*"
    rf"(?:(?P<title>[\w/]{{0,80}}\({CODE}\)):\s*)?"
)
_SOURCE_TAG = lazy.pattern(r"\[(FUNC|FILE|LINE|THREAD):([^\]]*)\]?")


def fill_plog(entry: Entry, match: re.Match[str]) -> None:
    level, pid, day, clock, file, tags, function = match.groups()
    entry.kind = "plog"
    entry.level = PLOG_LEVELS.get(level, "info")
    entry.pid = int(pid) if pid else None
    entry.time = f"{day} {clock}" if day else None
    kept, tagged_function = _read_tags(tags)
    entry.origin = f"{function or tagged_function} {file or ''}".strip()
    rest = match.string[match.end() : match.end() + MAX_MESSAGE]
    if kept and function:
        rest = f"{function}: {rest}"
    entry.message = f"{kept} {rest}".strip()


@lru_cache(maxsize=1024)
def _read_tags(tags: str) -> tuple[str, str]:
    """Those after the thread id, such as [Init][Stream] or [ASSERT], belong to the message. A function precedes it."""
    names = tags.replace("] [", "][").strip("[] ").split("][") if tags else []
    thread = next((at for at, name in enumerate(names) if name.removeprefix("tid:").strip(".").isdigit()), None)
    kept = "".join(f"[{name}]" for name in names[0 if thread is None else thread + 1 :] if name != "...")
    return kept, names[thread - 1] if thread else ""


def fill_headline(entry: Entry, match: re.Match[str]) -> None:
    title, lead = match["title"], match["lead"]
    label = title if title and title[0] != "(" else lead or (title and title[1:-1])
    rest = match.string[match.end() :]
    entry.kind, entry.level = "cann", "error"
    entry.message = f"{label}: {rest}" if label else rest
    if match["pid"]:
        entry.pid = int(match["pid"])
    if match["stamp"]:
        entry.time = time_in(match["stamp"])


def take_source_tags(entry: Entry) -> None:
    """Moves a block entry's closing [FUNC:..][FILE:..] from the message to the origin."""
    tags = dict(_SOURCE_TAG.findall(entry.message))
    if tags:
        entry.message = _SOURCE_TAG.sub("", entry.message).strip()
        entry.origin = f"{tags.get('FUNC', '')} {tags.get('FILE', '')}".strip()
        entry.kind, entry.level = "cann", "error"
