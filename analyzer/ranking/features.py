"""What the ranker knows of each (line, cause) pair. Training and scoring both use these features.

A pair's score is that of its line plus that of the cause on that line. No feature holds a word of the log.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import log

from msgspec import Struct

from analyzer.classifier.model import LABELS
from analyzer.records.vocabulary import ARGUMENT_CAUSES, KNOWN_CAUSES, SETUP_CAUSES, Cause

Feature = tuple[str, float]

EXPLAINING = ("proof", "exact", "broad", "symptom")
TELLING = 0.6  # the probability from which a line's words are taken to name a cause
FAR_FETCHED = 0.05

_REASONS = (*EXPLAINING, "telling", "foreign")
_AT = {label: index for index, label in enumerate(LABELS)}
_UNKNOWN, _NONE, _WRAPPER = _AT["unknown"], _AT["none"], _AT["wrapper"]
_ARGUMENTS = sorted(ARGUMENT_CAUSES)


class Clue(Struct, frozen=True):
    """A candidate line, without its text."""

    traits: tuple[str, ...]  # its kind first
    words: tuple[float, ...]  # the classifier's probability for each label
    signature: str = ""
    role: str = ""  # the signature's, with `cause` divided into `exact` and `broad`
    cause: Cause | None = None  # the signature's


class Line(Struct):
    features: list[Feature]
    causes: dict[Cause, list[Feature]]  # those that the line may stand for


def lines_of(clues: Sequence[Clue], circumstances: tuple[str, ...]) -> Iterator[Line]:
    whole, earlier = _Whole(clues, circumstances), _Earlier()
    for place, (clue, grade) in enumerate(zip(clues, whole.grades, strict=True)):
        likeliest = whole.likeliest(clue, grade)
        own = clue.cause or (likeliest[0] if grade == "telling" else "unknown")
        in_golden: list[Cause] = ["golden_error"] * ("raised in golden" in clue.traits)
        causes: list[Cause] = [own, *likeliest, *whole.named, "unknown", *in_golden]
        yield Line(
            [*_of_line(clue, grade), *earlier.of_line(clue, grade, own, place), *whole.of_line(own, place)],
            {
                cause: [("hidden behind a code", 2.0)]
                if grade == "code" and cause not in (*whole.named, "unknown")
                else [*_of_cause(clue, cause), *earlier.of_cause(cause), *whole.of_cause(clue, cause)]
                for cause in dict.fromkeys(causes)
            },
        )
        if "nearby" not in clue.traits:
            earlier.add(clue, grade, own)


def of_no_failure(clues: Sequence[Clue]) -> list[Feature] | None:
    """The features of the answer that nothing failed. An error or a known message rules it out."""
    for clue in clues:
        is_error = clue.traits[0] not in ("no level", "low level") or "from elsewhere" in clue.traits
        if is_error or clue.role not in ("", "broad"):
            return None
    return [("no failure", 1.0), ("no failure: lines", log(len(clues)))]


def grade_of(clue: Clue) -> str:
    """How much the line says: its signature's role, or else what its words and kind suggest."""
    if not _is_read(clue):
        return "code" if clue.role == "wrapper" and clue.cause else clue.role
    if clue.traits[0] == "no level" and "beside an error" not in clue.traits:
        return "remark"
    surest = max(*clue.words[:_UNKNOWN], _about_an_argument(clue) - 0.15)
    if surest >= TELLING and "gives no reason" not in clue.traits:
        return "telling"
    if clue.role == "symptom":
        return "symptom"
    return "foreign" if clue.traits[0] == "exception" and clue.words[_WRAPPER] < 0.4 else "vague"


class _Whole:
    """What all the lines of a failure say."""

    def __init__(self, clues: Sequence[Clue], circumstances: tuple[str, ...]) -> None:
        self.grades = list(map(grade_of, clues))
        self._counts = Counter(self.grades)
        self.named: dict[Cause, set[str]] = defaultdict(set)  # with the roles of the signatures that name it
        self._last_places: dict[tuple[str, Cause | None], int] = {}
        self._heard = [0.0] * len(LABELS)
        self._fatal = 0
        for place, (clue, grade) in enumerate(zip(clues, self.grades, strict=True)):
            if clue.cause and clue.role != "context":
                self.named[clue.cause].add(clue.role)
            if grade in EXPLAINING:
                self._last_places[grade, clue.cause] = place
            if _is_heard(clue):
                self._heard = [total + chance for total, chance in zip(self._heard, clue.words, strict=True)]
            if "ends the program" in clue.traits and grade in ("exact", "telling"):
                self._fatal = self._fatal or place
        self._setting = [*circumstances, *["a refusal"] * any("is a refusal" in clue.traits for clue in clues)]
        was_called = "in a mode" in circumstances or any(clue.traits[0] in ("cann", "plog") for clue in clues[:5])
        self._readable = [cause for cause in KNOWN_CAUSES if not (was_called and cause in SETUP_CAUSES)]

    def likeliest(self, clue: Clue, grade: str) -> list[Cause]:
        """By the line's words."""
        if grade == "code" and clue.cause == "argument_invalid":  # the code of every refusal
            return _ARGUMENTS
        if "gives no reason" in clue.traits or _standing(clue) == "passed on":
            return []
        return sorted(self._readable, key=lambda cause: -clue.words[_AT[cause]])[:3]

    def of_line(self, own: Cause, place: int) -> Iterator[Feature]:
        # Without this, many lines that say little would add up to more than one that gives the reason.
        yield f"{self.grades[place]} among its like", log(self._counts[self.grades[place]])
        later = {(grade, cause == own): None for (grade, cause), last in self._last_places.items() if last > place}
        for grade, agrees in later:
            yield f"before {grade} of {'this' if agrees else 'another'} cause", 1.0
        if place < self._fatal:
            yield "before the reason that ends the program", 1.0

    def of_cause(self, clue: Clue, cause: Cause) -> Iterator[Feature]:
        for circumstance in self._setting:
            yield f"{cause} with {circumstance}", 1.0
        if cause != "unknown":
            heard = self._heard[_AT[cause]] - _is_heard(clue) * clue.words[_AT[cause]]
            yield "heard on other lines", log(1 + max(heard, 0))
        for other, all_roles in self.named.items():
            if not (roles := all_roles - {clue.role} if other == clue.cause else all_roles):
                continue
            yield f"{'an argument' if cause in ARGUMENT_CAUSES else cause} beside {other}", 1.0
            if other == cause:
                yield from ((f"{_standing(clue)}: another line's {role} agrees", 1.0) for role in sorted(roles))
            if other == cause != clue.cause and clue.role == "symptom":
                yield f"{clue.signature} stands for {cause}", 2.0


class _Earlier:
    """What the lines so far have said."""

    def __init__(self) -> None:
        self._by_grade: dict[str, set[Cause]] = defaultdict(set)
        self._explained: dict[Cause, None] = {}
        self._signatures: set[str] = set()
        self._reasons = self._verdicts = 0

    def add(self, clue: Clue, grade: str, own: Cause) -> None:
        self._by_grade[grade].add(own)
        self._signatures.add(clue.signature)
        self._reasons += grade in _REASONS
        self._verdicts += grade in _REASONS and "gives a verdict" in clue.traits
        if grade in EXPLAINING:
            self._explained[own] = None

    def of_line(self, clue: Clue, grade: str, own: Cause, place: int) -> Iterator[Feature]:
        if clue.signature and clue.signature in self._signatures:
            yield "repeats a signature", 1.0
        if grade == "proof":  # it may be printed last
            return
        yield "lines before", log(1 + place)
        yield "reasons before", log(1 + self._reasons)
        if self._verdicts and "gives a verdict" in clue.traits:
            yield "another test's verdict", 2.0
        for other, causes in self._by_grade.items():
            yield f"after {other}", 1.0
            yield f"{grade} after {other}", 1.0
            yield f"after {other} of {'this' if own in causes else 'another'} cause", 1.0

    def of_cause(self, cause: Cause) -> Iterator[Feature]:
        if self._reasons:
            yield f"{cause} after a reason", 1.0
        yield from ((f"{cause} after {other}", 1.0) for other in self._explained)


def _of_line(clue: Clue, grade: str) -> Iterator[Feature]:
    standing, kind = _standing(clue), clue.traits[0]
    yield grade, 1.0
    if clue.signature:
        yield f"signature {clue.signature}", 1.0
        yield f"role {clue.role}", 1.0
        yield f"{clue.role}, {kind}", 1.0
    for trait in clue.traits:
        yield trait, 1.0
        yield f"{standing}, {trait}", 1.0
        if kind == "no level":
            yield f"no level, {trait}", 1.0
    for name in (standing, kind):
        yield f"{name}: reads as harmless", clue.words[_NONE]
        yield f"{name}: reads as a wrapper", clue.words[_WRAPPER]


def _of_cause(clue: Clue, cause: Cause) -> Iterator[Feature]:
    chance = clue.words[_AT[cause]]
    standing = clue.role if clue.role == "broad" else _standing(clue)
    yield cause, 1.0
    yield f"{cause}, {_standing(clue)}", 1.0
    for trait in clue.traits:
        if cause == "unknown" or trait.startswith(("raised in", "is from")):
            yield f"{cause}, {trait}", 1.0
    if cause == "unknown":
        yield f"{standing}: unknown", 1.0
        yield f"{standing}: unknown by its words", log(chance + 0.02)
        yield f"{standing}: gives no reason", log(chance + clue.words[_NONE] + clue.words[_WRAPPER] + 0.02)
    elif standing != "passed on":
        yield "words", log(chance + 0.01)
        yield f"{standing}: words", log(chance + 0.01)
        yield f"{standing}: sure words", chance
        if chance < FAR_FETCHED and cause != clue.cause:
            yield f"{standing}: far-fetched", 2.0
    if cause in ARGUMENT_CAUSES:
        yield f"{standing}: about an argument", _about_an_argument(clue)
        if clue.cause == "argument_invalid":
            yield f"refused by {clue.role}", 2.0
    if cause == clue.cause:
        yield "named", 1.0
        yield f"named by {clue.role}{', which goes on' if _is_read(clue) else ''}", 1.0
        yield f"named by signature {clue.signature}", 1.0


def _is_read(clue: Clue) -> bool:
    """Whether the line holds words that no signature accounts for."""
    return not clue.role or (clue.role in ("wrapper", "symptom") and "goes on" in clue.traits)


def _is_heard(clue: Clue) -> bool:
    """Chatter does not add up to a cause."""
    return _is_read(clue) and "no error in sight" not in clue.traits


def _about_an_argument(clue: Clue) -> float:
    return sum(clue.words[_AT[cause]] for cause in _ARGUMENTS)


def _standing(clue: Clue) -> str:
    return "read" if _is_read(clue) else "known" if clue.role in EXPLAINING else "passed on"
