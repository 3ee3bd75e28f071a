"""Lines for a terminal: wrapped, labelled, coloured, and with log text defused."""

import re
from collections.abc import Iterable
from itertools import pairwise

from msgspec import Struct
from rich._wrap import divide_line  # `Text.wrap` would cut a long path in two, and slow every start
from rich.cells import cell_len, set_cell_size

from analyzer.records import lazy
from analyzer.render.inert import plain
from analyzer.render.overview import Row
from analyzer.render.words import Words

WIDTH = 120
BOLD, RED, YELLOW = "1", "1;31", "33"
_LISTED = 3
# rich breaks lines at white space, of which this is the invisible kind. Chinese and lists of dtypes have none.
_BREAK = "\x1f"
_MAY_BREAK = lazy.pattern(r"(?<=[^\x00-\u2e7f（])(?![，。；：、） ])|(?<=,)(?=[A-Z])")


class Screen(Struct, frozen=True):
    width: int = WIDTH  # 0 leaves lines whole
    colour: bool = False


PLAIN_SCREEN, UNWRAPPED = Screen(), Screen(width=0)


def _wrapped(text: str, width: int, most: int | None) -> list[str]:
    """A word longer than the line, such as a path, stays whole unless the number of lines is limited."""
    if cell_len(text) <= width:
        return [text]
    breakable = _MAY_BREAK.sub(_BREAK, text[: (most + 1) * width] if most else text)
    ends = divide_line(breakable, width, fold=False)[: most and most - 1]
    lines = [breakable[start:end].replace(_BREAK, "").rstrip() for start, end in pairwise([0, *ends, None])]
    return [set_cell_size(line, width - 1) + "…" if most and cell_len(line) > width else line for line in lines]


class Page:
    def __init__(self, words: Words, screen: Screen) -> None:
        self.words, self.screen = words, screen
        self.lines: list[str] = []

    def __str__(self) -> str:
        return "\n".join(self.lines)

    def add(self, text: str = "", style: str = "", *, lead: str = "", most: int | None = 2) -> None:
        text, width = plain(text), self.screen.width
        for line in _wrapped(text, width - cell_len(lead), most) if width else [text]:
            line = re.sub(r"^(\s*):(?=:)", r"\1: ", lead + line) if "::" in line else lead + line
            self.lines.append(f"\x1b[{style}m{line}\x1b[0m" if style and self.screen.colour else line)
            lead = " " * cell_len(lead)

    def add_whole(self, text: str, lead: str) -> None:
        """On one line, to be copied. Log text needs a visible `lead`, or it could open a workflow command."""
        self.lines.append(lead + plain(text))

    def rows(self, rows: Iterable[Row], most: int | None, labels: int = 9) -> None:
        named = ((self.words[key].capitalize() if key == "known" else self.words[key], text) for key, text in rows)
        self.labelled(named, most, labels)

    def labelled(self, rows: Iterable[tuple[str, str]], most: int | None, labels: int = 9) -> None:
        previous = None
        for label, text in rows:
            self.add(text, lead=self.lead("" if label == previous else label, labels), most=most)
            previous = label

    def lead(self, label: str, labels: int = 9) -> str:
        return "   " + set_cell_size(label, max(labels, cell_len(label) + 1))

    def listing(self, title: str, items: list[str]) -> None:
        if items:
            self.add()
            self.add(title, YELLOW)
            for item in items[:_LISTED]:
                self.add(item, lead=" - ")
            if len(items) > _LISTED:
                self.add(self.words("more", n=len(items) - _LISTED), lead="   ")
