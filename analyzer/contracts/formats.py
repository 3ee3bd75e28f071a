"""What a statement prints, as fixed text and holes, and whether a logged message fits it."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

PLACEHOLDER = re.compile(r"%%|%[-+#0]*[\d*]*(?:\.[\d*]+)?(?:hh|h|ll|l|z|j|t|L)?[sdiuofFgGxXcpeE]|\{\}")
_NUMBER = re.compile(r" ?[-+]?(?:0x)?(?:[\da-fA-F]+(?:\.\d+)?(?:e[-+]\d+)?|inf|nan)")
_SPACE = re.compile(r"\s+")
_CLOSING = " .。"
_MAX_TRIES = 2000
_MAX_PARTS = 300


class Hole(Struct, frozen=True):
    expression: str = ""
    is_number: bool = False
    conversion: str = ""  # printf's letter


Part = str | Hole


class Fit(Struct, frozen=True):
    fixed: int  # how many characters the statement itself explains
    values: tuple[tuple[Hole, str], ...]
    end: int
    is_cut: bool  # the message ends before the statement's text does


def squeezed(text: str) -> str:
    """Logs differ in their spaces and closing stops."""
    return _SPACE.sub(" ", text).lstrip().rstrip(_CLOSING)


def formatted(form: Sequence[Part], arguments: Iterable[Sequence[Part]]) -> Iterator[Part]:
    """printf, with arguments that may themselves be partly known."""
    waiting = iter(arguments)
    for part in joined(form):
        if isinstance(part, Hole):
            yield part
            continue
        position = 0
        for placeholder in PLACEHOLDER.finditer(part):
            yield part[position : placeholder.start()]
            position, kind = placeholder.end(), placeholder[0][-1]
            for _ in range(placeholder[0].count("*")):
                next(waiting, None)
            argument = ["%"] if kind == "%" else next(waiting, [placeholder[0] if kind == "}" else Hole()])
            if kind in "%s}":
                yield from argument
            else:
                given = argument[0].expression if argument and isinstance(argument[0], Hole) else ""
                yield Hole(given, is_number=kind not in "cp", conversion=kind)
        yield part[position:]


def joined(parts: Iterable[Part]) -> list[Part]:
    merged: list[Part] = []
    for part in filter(None, parts):
        if isinstance(part, str) and merged and isinstance(merged[-1], str):
            merged[-1] += part
        else:
            merged.append(part)
    return merged


def _tidied(parts: Iterable[Part]) -> list[Part]:
    tidy = [_SPACE.sub(" ", part) if isinstance(part, str) else part for part in joined(parts)]
    if tidy and isinstance(tidy[0], str):
        tidy[0] = tidy[0].lstrip()
    if tidy and isinstance(tidy[-1], str):
        tidy[-1] = tidy[-1].rstrip(_CLOSING)
    return list(filter(None, tidy))


class Template:
    def __init__(self, parts: Iterable[Part]) -> None:
        self.parts = _tidied(parts)
        self.pieces = [part for part in self.parts if isinstance(part, str)]

    def fit(self, text: str, start: int = 0, *, to_the_end: bool = True, may_be_cut: bool = False) -> Fit | None:
        """`text` is squeezed. Each hole takes as little as it can."""
        if len(self.parts) > _MAX_PARTS:
            return None
        failed: set[tuple[int, int]] = set()

        def rest(index: int, at: int) -> Fit | None:
            if index == len(self.parts):
                return Fit(0, (), at, False) if at == len(text) or not to_the_end else None
            if (index, at) in failed or len(failed) > _MAX_TRIES:
                return None
            failed.add((index, at))
            part = self.parts[index]
            if isinstance(part, Hole):
                for end in self._ends(index, text, at, may_be_cut):
                    if found := rest(index + 1, end):
                        return Fit(found.fixed, ((part, text[at:end].strip()), *found.values), found.end, found.is_cut)
                return None
            # An empty value leaves two spaces, or a space and a closing stop, which squeezing took away.
            shown = part[1:] if part[0] == " " and text[at - 1 : at] == " " else part
            if text.startswith(shown, at) and (found := rest(index + 1, at + len(shown))):
                return Fit(found.fixed + len(part), found.values, found.end, found.is_cut)
            if shown.startswith(left := text[at:]):
                is_cut = index < len(self.parts) - 2 or bool(shown[len(left) :].strip(_CLOSING))
                return Fit(len(left), (), len(text), is_cut) if may_be_cut or not is_cut else None
            return None

        return rest(0, start)

    def _ends(self, index: int, text: str, at: int, may_be_cut: bool) -> Iterator[int]:
        hole, following = self.parts[index], self.parts[index + 1 : index + 2]
        if isinstance(hole, Hole) and hole.is_number:
            number = _NUMBER.match(text, at)
            yield from range(number.end(), at, -1) if number else [at] if at == len(text) else ()
        elif not following:
            yield len(text)
        elif isinstance(piece := following[0], Hole):
            yield from range(at, len(text) + 1)
        else:
            end, sought = at - 1, piece.rstrip(_CLOSING) or piece
            while (end := text.find(sought, end + 1)) >= 0:
                yield end
            yield at
            if may_be_cut:
                yield len(text)
