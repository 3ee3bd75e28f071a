"""Thins out a storm: errors that all differ in their words, and follow one another by the thousand."""

from collections import deque
from collections.abc import Callable

from analyzer.logs.closing import FAILED, has_anchor, read_closing
from analyzer.logs.markers import FOLLOWING_LINES
from analyzer.logs.prefixes import strip_prefixes
from analyzer.records import lazy

FIRST, LAST = 2000, 100  # errors of a storm that are always parsed
CALM = 20  # lines without an error that end it

_STRUCTURED = lazy.pattern(r'E(?:rror|xception|[0-9A-Z]\d{4}|RROR\] \w+\()|Traceback|File "')


class Storms:
    """In the middle of one, only exceptions, CANN's own lines, verdicts and known messages are worth parsing."""

    def __init__(self, may_be_known: Callable[[str], bool]) -> None:
        self._may_be_known = may_be_known
        self._ends: list[deque[tuple[int, str]]] = []
        self._count = self._previous = self._needed_until = 0

    def holds_back(self, number: int, line: str) -> bool:
        if "ERROR" not in line:
            return False
        self._count, self._previous = 1 if number - self._previous > CALM else self._count + 1, number
        if self._count <= FIRST:
            return False
        if self._count == FIRST + 1:
            self._ends.append(deque(maxlen=LAST))
        if _STRUCTURED.search(line):
            self._needed_until = number + FOLLOWING_LINES
        if number <= self._needed_until or self._may_be_known(line) or _is_verdict(line):
            return False
        self._ends[-1].append((number, line))
        return True

    def last_lines(self) -> list[tuple[int, str]]:
        """Those held back at the end of each storm, which show whether the program outlived it."""
        return [line for end in self._ends for line in end]


def _is_verdict(line: str) -> bool:
    return has_anchor(line, FAILED) and read_closing(strip_prefixes(line).rest.strip(), FAILED) is not None
