"""Thins out a storm: errors that all differ in their words, and follow one another by the thousand."""

from collections import OrderedDict
from collections.abc import Callable

from analyzer.logs.closing import FAILED, has_anchor, read_closing
from analyzer.logs.markers import FOLLOWING_LINES
from analyzer.logs.prefixes import without_prefixes
from analyzer.records import lazy

# Errors of a storm that are always parsed. Its end must not look like the short lead-up to an exception after it.
FIRST, LAST = 2000, 400
CALM = 20  # lines without an error that end it

_STRUCTURED = lazy.pattern(r'E(?:rror|xception|[0-9A-Z]\d{4}|RROR\] \w+\()|Traceback|File "')


class Storms:
    """In the middle of one, only exceptions, CANN's own lines, verdicts and known messages are worth parsing."""

    def __init__(self, may_be_known: Callable[[str], bool]) -> None:
        self._may_be_known = may_be_known
        self._ends: list[OrderedDict[bytes, tuple[int, str]]] = []
        self._count = self._previous = self._needed_until = 0

    def holds_back(self, number: int, line: str) -> bool:
        if "ERROR" not in line:
            return False
        self._count, self._previous = 1 if number - self._previous > CALM else self._count + 1, number
        if self._count <= FIRST:
            return False
        if self._count == FIRST + 1:
            self._ends.append(OrderedDict())
        if _STRUCTURED.search(line):
            self._needed_until = number + FOLLOWING_LINES
        if number <= self._needed_until or self._may_be_known(line) or _is_verdict(line):
            return False
        # Repeats of a harmless error must not push a real one out.
        end, words = self._ends[-1], line.encode(errors="replace").translate(None, b"0123456789")
        end[words] = number, line
        end.move_to_end(words)
        if len(end) > LAST:
            end.popitem(last=False)
        return True

    def last_lines(self) -> list[tuple[int, str]]:
        """The last distinct ones that each storm held back, which show whether the program outlived it."""
        return [line for end in self._ends for line in end.values()]


def _is_verdict(line: str) -> bool:
    said = line.replace("ERROR ", "", 1).replace("[ERROR]", "", 1)  # the level is an anchor too, and each line has it
    return has_anchor(said, FAILED) and read_closing(without_prefixes(line).strip(), FAILED) is not None
