"""What a job printed before a session: the command that it echoed, and whether it is trying again."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile

from msgspec import Struct

from analyzer.harnesses.suites.knowledge import pattern_of
from analyzer.records import lazy

LEAD_IN = 2000  # characters
MAX_PREAMBLE = 1 << 20  # a whole build may stand between a loop's heading and its tests

_ECHOED = lazy.pattern(r"(?:\n\+{1,6}|\n\$|##\[group\]Run) (.+)")
_FIRST_MARK = lazy.pattern(r"\n[.FEsx]+(?![A-Za-z/])")
_RUNNER = lazy.pattern(r"(?:pytest|py\.test|-m unittest|python[\d.]*(?= +\S+\.py))(?: (.*)|$)")
_ASSIGNMENT = lazy.pattern(r"(?<!\S)[A-Z][A-Z\d_]*=\S*")
_FOLDER = lazy.pattern(r"(?:^|&& |; )(?:cd|pushd) (\S+)")
_LONG_OPTION = lazy.pattern(r"(?<!\S)--[a-z][\w-]*(?:=\S*| (?![-|>&])\S+)?")
_NUMBER = lazy.pattern(r"(?a)\b\d+(?:T\d+|m?s|Z)?\b")  # a count or a time, unlike 310p and fp16
_NO_HEADING = ("+", "$ ", "Note: ")  # echoed commands, and GoogleTest's word on its selection


class Command(Struct, frozen=True):
    selection: frozenset[str] | None = None  # a Python runner's other arguments; None if it was not echoed
    settings: frozenset[str] = frozenset()  # the variables, folders and options that may change what a test does
    own_settings: frozenset[str] = frozenset()  # those of them that end with the command
    is_retry: bool = False
    preamble: str = ""  # all that the job printed since the session before


def command_before(text: str, floor: int, start: int, first_sign: int) -> Command:
    """A session without a header starts as early as it may, so there the job's words go on up to its first mark."""
    mark = _FIRST_MARK.search(text, start, min(first_sign + 2, start + LEAD_IN)) if start < first_sign else None
    end = mark.start() if mark else start
    lead_in = text[max(floor, start - LEAD_IN) : end]
    lines, selection, options = _ECHOED.findall(lead_in), None, []
    for runner in filter(None, map(_RUNNER.search, lines)):
        arguments = runner[1] or ""
        options = [each for each in _LONG_OPTION.findall(arguments) if not pattern_of("own_option").match(each)]
        selection = frozenset(word.strip("'\"") for word in arguments.split() if not word.startswith("-"))
    # The shell echoes `A=1 cmd` as two lines, and `export A=1` as that and `A=1`.
    assigned = [*lines[-1:], *takewhile(_ASSIGNMENT.fullmatch, lines[-2::-1])]
    own = _variables(assigned) - _variables(line for line in lines if line.startswith("export ")) | set(options)
    folders = {folder for line in lines for folder in _FOLDER.findall(line)}
    is_retry, preamble = bool(pattern_of("retry").search(lead_in)), text[max(floor, end - MAX_PREAMBLE) : end]
    return Command(selection, _variables(lines) | own | folders, own, is_retry, preamble)


def has_other_heading(earlier: Command, later: Command) -> bool:
    """A loop announces each round in a line of one form, with another chip, type or folder in it."""
    was, now = _lines_by_form(earlier.preamble), _lines_by_form(later.preamble)
    return any(form in was and not (lines <= was[form] or was[form] <= lines) for form, lines in now.items())


@lru_cache(maxsize=4)
def _lines_by_form(preamble: str) -> dict[tuple[str, int], set[str]]:
    """A line's form is its first word, if it has more, and the number of its words."""
    forms: dict[tuple[str, int], set[str]] = {}
    for line in _NUMBER.sub("0", preamble).split("\n"):
        if (words := line.split()) and not line.startswith(_NO_HEADING):
            forms.setdefault((words[0] if len(words) > 1 else "", len(words)), set()).add(line)
    return forms


def _variables(lines: Iterable[str]) -> frozenset[str]:
    found = (each for line in lines for each in _ASSIGNMENT.findall(line))
    return frozenset(each for each in found if not pattern_of("idle_setting").match(each))
