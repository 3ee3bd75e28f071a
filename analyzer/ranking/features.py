"""What the ranker knows of each (line, cause) pair. Training and scoring both use these features.

A pair's score is that of its line plus that of the cause on that line. No feature holds a word of the log.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import log

from msgspec import Struct

from analyzer.classifier.model import LABELS
from analyzer.records.vocabulary import ARGUMENT_CAUSES, KNOWN_CAUSES, SETUP_CAUSES, Cause

Features = list[tuple[str, float]]

EXPLAINING = ("proof", "exact", "broad", "symptom")
TELLING = 0.6  # the probability from which a line's words are taken to name a cause
FAR_FETCHED = 0.05

_AT = {label: index for index, label in enumerate(LABELS)}
_UNKNOWN, _NONE, _WRAPPER = _AT["unknown"], _AT["none"], _AT["wrapper"]
_ARGUMENTS = [_AT[cause] for cause in KNOWN_CAUSES if cause in ARGUMENT_CAUSES]
_KINDS = ("exception", "cann", "plog", "no level")


class Clue(Struct, frozen=True):
    """A candidate line, without its text."""

    traits: tuple[str, ...]
    words: tuple[float, ...]  # the classifier's probability for each label
    signature: str = ""
    role: str = ""  # the signature's, with `cause` divided into `exact` and `broad`
    cause: Cause | None = None  # the signature's


class Line(Struct):
    features: Features
    causes: dict[Cause, Features]  # those that the line may stand for


def lines_of(clues: Sequence[Clue], circumstances: tuple[str, ...]) -> Iterator[Line]:
    grades = list(map(grade_of, clues))
    named: dict[Cause, set[str]] = defaultdict(set)
    for clue in clues:
        if clue.cause and clue.role != "context":
            named[clue.cause].add(clue.role)
    heard = [sum(column) for column in zip(*(clue.words for clue in clues if _is_read(clue)), strict=True)]
    setting = [*circumstances, *(["a refusal"] if any("is a refusal" in clue.traits for clue in clues) else [])]
    was_called = "in a mode" in circumstances or any(clue.traits[0] in ("cann", "plog") for clue in clues[:5])
    readable = [cause for cause in KNOWN_CAUSES if not (was_called and cause in SETUP_CAUSES)]
    earlier: dict[str, set[Cause]] = defaultdict(set)
    last_places = {(grade, clue.cause): place for place, (clue, grade) in enumerate(zip(clues, grades, strict=True))}
    firsts = {clue.signature: place for place, clue in reversed(list(enumerate(clues))) if clue.signature}
    endings = (place for place, clue in enumerate(clues) if "ends the program" in clue.traits)
    fatal = next((place for place in endings if grades[place] in ("exact", "telling")), 0)
    strong = 0
    for place, (clue, grade) in enumerate(zip(clues, grades, strict=True)):
        likeliest = _likeliest(clue, readable)
        own = clue.cause or (likeliest[0] if grade == "telling" else "unknown")
        causes: list[Cause] = [own, *likeliest, *named, "unknown"]
        if "raised in golden" in clue.traits:
            causes.append("golden_error")
        later = dict.fromkeys(
            f"before {other} of {'this' if cause == own else 'another'} cause"
            for (other, cause), last in last_places.items()
            if last > place and other in EXPLAINING
        )
        if place < fatal:
            later["before the reason that ends the program"] = None
        if clue.signature in firsts and firsts[clue.signature] < place:
            later["repeats a signature"] = None
        explained = sorted({cause for other in EXPLAINING for cause in earlier.get(other, ())})
        order = () if grade == "proof" else _of_order(grade, place, strong, earlier, own)  # it may be printed last
        yield Line(
            [*_of_line(clue, grade), *order, *((name, 1.0) for name in later)],
            {
                cause: [
                    *_of_words(clue, cause),
                    *_of_others(clue, cause, named, heard, setting, strong),
                    *((f"{cause} after {other}", 1.0) for other in explained),
                ]
                for cause in dict.fromkeys(causes)
            },
        )
        if "from elsewhere" not in clue.traits or "joined" in clue.traits:
            earlier[grade].add(own)
            strong += grade in (*EXPLAINING, "telling", "foreign")


def of_no_failure(clues: Sequence[Clue]) -> Features | None:
    """The features of the answer that nothing failed. Only lines that have no level and are not known leave it open."""
    for clue in clues:
        is_error = clue.traits[0] not in ("no level", "low level") or "from elsewhere" in clue.traits
        if is_error or clue.role not in ("", "broad"):
            return None
    return [("no failure", 1.0), ("no failure: lines", log(len(clues)))]


def grade_of(clue: Clue) -> str:
    """How much the line says: its signature's role, or else what its words and kind suggest."""
    if clue.role and not _is_read(clue):
        return "code" if clue.role == "wrapper" and clue.cause else clue.role
    if clue.traits[0] == "no level" and "beside an error" not in clue.traits:
        return "remark"
    if max(*clue.words[:_UNKNOWN], _about_an_argument(clue) - 0.15) >= TELLING and not _is_status(clue):
        return "telling"
    if clue.role == "symptom":
        return "symptom"
    return "foreign" if clue.traits[0] == "exception" and clue.words[_WRAPPER] < 0.4 else "vague"


def _is_read(clue: Clue) -> bool:
    """Whether the line holds words that no signature accounts for."""
    return not clue.role or (clue.role in ("wrapper", "symptom") and "goes on" in clue.traits)


def _likeliest(clue: Clue, causes: list[Cause]) -> list[Cause]:
    if _is_status(clue):
        return []
    if grade_of(clue) == "code" and clue.cause == "argument_invalid":  # the code of every refusal
        return sorted(ARGUMENT_CAUSES)
    return sorted(causes, key=lambda cause: -clue.words[_AT[cause]])[:3]


def _is_status(clue: Clue) -> bool:
    """`DEVICE_FAILED` names a step, and no reason."""
    return "is a status word" in clue.traits


def _about_an_argument(clue: Clue) -> float:
    return sum(clue.words[index] for index in _ARGUMENTS)


def _standing(clue: Clue) -> str:
    return "read" if _is_read(clue) else "known" if clue.role in EXPLAINING else "passed on"


def _of_line(clue: Clue, grade: str) -> Iterator[tuple[str, float]]:
    standing = _standing(clue)
    yield grade, 1.0
    if clue.signature:
        yield f"signature {clue.signature}", 1.0
        yield f"role {clue.role}", 1.0
        yield f"{clue.role}, {clue.traits[0]}", 1.0
    for trait in clue.traits:
        yield trait, 1.0
        yield f"{standing}, {trait}", 1.0
        if clue.traits[0] == "no level":
            yield f"no level, {trait}", 1.0
    for name in (standing, clue.traits[0]):
        yield f"{name}: reads as harmless", clue.words[_NONE]
        yield f"{name}: reads as a wrapper", clue.words[_WRAPPER]


def _of_order(
    grade: str, place: int, strong: int, earlier: dict[str, set[Cause]], own: Cause
) -> Iterator[tuple[str, float]]:
    yield "lines before", log(1 + place)
    yield "reasons before", log(1 + strong)
    for other, causes in earlier.items():
        yield f"after {other}", 1.0
        yield f"{grade} after {other}", 1.0
        yield f"after {other} of {'this' if own in causes else 'another'} cause", 1.0


def _of_words(clue: Clue, cause: Cause) -> Iterator[tuple[str, float]]:
    chance = clue.words[_AT[cause]]
    standing = clue.role if clue.role == "broad" else _standing(clue)
    if cause == "unknown":
        yield f"{standing}: unknown", 1.0
        yield f"{standing}: unknown by its words", log(chance + 0.02)
        yield f"{standing}: gives no reason", log(chance + clue.words[_NONE] + clue.words[_WRAPPER] + 0.02)
    else:
        yield "words", log(chance + 0.01)
        yield f"{standing}: words", log(chance + 0.01)
        yield f"{standing}: sure words", chance
        if chance < FAR_FETCHED and cause != clue.cause:
            yield f"{standing}: far-fetched", 2.0
    if cause in ARGUMENT_CAUSES and clue.cause == "argument_invalid":
        yield f"refused by {clue.role}", 2.0
    if cause in ARGUMENT_CAUSES:
        yield f"{standing}: about an argument", _about_an_argument(clue)
    if cause == clue.cause:
        yield "named", 1.0
        yield f"named by {clue.role}{', which goes on' if _is_read(clue) else ''}", 1.0
        yield f"named by signature {clue.signature}", 1.0


def _of_others(
    clue: Clue,
    cause: Cause,
    named: dict[Cause, set[str]],
    heard: list[float],
    setting: list[str],
    strong: int,
) -> Iterator[tuple[str, float]]:
    standing = _standing(clue)
    yield cause, 1.0
    yield f"{cause}, {standing}", 1.0
    for circumstance in setting:
        yield f"{cause} with {circumstance}", 1.0
    for trait in clue.traits:
        if trait in _KINDS or trait.startswith(("raised in", "is from")):
            yield f"{cause}, {trait}", 1.0
    if strong:
        yield f"{cause} after a reason", 1.0
    if heard and cause != "unknown":
        yield "heard on other lines", log(1 + max(heard[_AT[cause]] - _is_read(clue) * clue.words[_AT[cause]], 0))
    for other, roles in named.items():
        others = roles - {clue.role} if other == clue.cause else roles
        if other == cause:
            yield from ((f"{standing}: another line's {role} agrees", 1.0) for role in sorted(others))
        if others:
            yield f"{'an argument' if cause in ARGUMENT_CAUSES else cause} beside {other}", 1.0
            if clue.role == "symptom" and other == cause != clue.cause:
                yield f"{clue.signature} stands for {cause}", 2.0
