"""What a job printed before a session: the command that it echoed, and whether it is trying again."""

from msgspec import Struct

from analyzer.harnesses.suites.knowledge import pattern_of
from analyzer.records import lazy

LEAD_IN = 2000  # characters

_ECHOED = lazy.pattern(r"(?:\n\+{1,6}|\n\$|##\[group\]Run) (.+)")
_RUNNER = lazy.pattern(r"(?:pytest|py\.test|-m unittest|python[\d.]*(?= +\S+\.py))(?: (.*)|$)")
_ASSIGNMENT = lazy.pattern(r"(?<!\S)[A-Z][A-Z\d_]*=\S*")
_FOLDER = lazy.pattern(r"(?:^|&& |; )(?:cd|pushd) (\S+)")
_LONG_OPTION = lazy.pattern(r"(?<!\S)--[a-z][\w-]*(?:=\S*| (?![-|>&])\S+)?")


class Command(Struct, frozen=True):
    selection: frozenset[str] | None = None  # a Python runner's other arguments; None if it was not echoed
    settings: frozenset[str] = frozenset()  # the variables, folders and options that may change what a test does
    is_retry: bool = False


def command_before(text: str, floor: int, start: int) -> Command:
    lead_in = text[max(floor, start - LEAD_IN) : start]
    selection, settings = None, []
    for line in _ECHOED.findall(lead_in):
        settings += _ASSIGNMENT.findall(line) + _FOLDER.findall(line)
        if runner := _RUNNER.search(line):
            arguments = runner[1] or ""
            settings += (each for each in _LONG_OPTION.findall(arguments) if not pattern_of("own_option").match(each))
            words = (word.strip("'\"") for word in arguments.split())
            selection = frozenset(word for word in words if not word.startswith("-"))
    telling = frozenset(each for each in settings if not pattern_of("idle_setting").match(each))
    return Command(selection, telling, bool(pattern_of("retry").search(lead_in)))
