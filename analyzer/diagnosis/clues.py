"""Weighs one entry: is it a cause, a symptom, a wrapper, a cascade or noise?"""

import re
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

from analyzer.classifier.model import Model
from analyzer.records.events import Event
from analyzer.records.vocabulary import CAUSES, Cause
from analyzer.signatures.library import Library, Match
from analyzer.signatures.schema import EXPLAINING_ROLES, Signature

SURE = 0.85  # from here the classifier's reading counts like a signature's
LIKELY = 0.5
HARMLESS = 0.75  # probability of `none` that clears an error line
BROAD = 50  # below this specificity a signature stands for a family of wordings, not for one message

_NUMBER = re.compile(r"0x[0-9a-fA-F]+|\d+")
_WORD = re.compile(r"[A-Za-z]{2,}|[\u4e00-\u9fff]")
_LABEL = re.compile(r"^(?:[\w.]+(?:Error|Exception)|[\w/]*\(?E[0-9A-Z]\d{4}\)?): ")
_VAGUE: frozenset[Cause] = frozenset({"argument_invalid", "process_crash", "unknown"})


class Weight(IntEnum):
    """A failure's root is its earliest entry of the greatest weight."""

    NOTHING = 0
    CASCADE = 1
    WRAPPER = 2
    UNREAD = 3  # an error line that neither a signature nor the classifier can place
    HINT = 4  # a wrapper whose code names a cause
    GUESS = 5  # the classifier leans to a cause
    VAGUE_SYMPTOM = 6
    SYMPTOM = 7
    LIKELY = 8
    FOREIGN = 9  # an application's own exception
    CAUSE = 10
    PROOF = 11


@dataclass(eq=False)
class Meaning:
    """What a message says, wherever it stands. Each distinct message is worked out once."""

    message: str
    origin: str
    matches: list[Match]
    model: Model | None

    @cached_property
    def signature(self) -> Signature | None:
        return self.matches[0].signature if self.matches else None

    @cached_property
    def facts(self) -> dict[str, str]:
        """The winner's, and the names that any other signature found."""
        names = ("api", "op", "kernel")
        facts = {key: value for match in self.matches[::-1] for key, value in match.facts.items() if key in names}
        return facts | (self.matches[0].facts if self.matches else {})

    @cached_property
    def unexplained(self) -> str:
        """What is left once wrappers' own words are taken out."""
        if not self.signature:
            return self.message
        if self.signature.role != "wrapper":
            return ""
        rest = _LABEL.sub("", self.message[max(match.end for match in self.matches) :].strip(" ,:.'\"]"))
        return rest if len(_WORD.findall(rest)) >= 4 else ""

    @cached_property
    def probabilities(self) -> dict[str, float]:
        if not self.model:
            return dict.fromkeys((*CAUSES, "none", "wrapper"), 0.0) | {"unknown": 0.4, "wrapper": 0.6}
        return self.model.probabilities(self.unexplained or self.message, self.origin)

    @cached_property
    def likeliest(self) -> Cause:
        return max(CAUSES[:-1], key=self.probabilities.__getitem__)


@dataclass(slots=True, eq=False)
class Clue:
    event: Event
    meaning: Meaning
    weight: Weight
    cause: Cause | None = None
    signature: Signature | None = None  # the one that gave `cause` and `weight`, if any did


@dataclass
class Reader:
    library: Library | None
    model: Model | None
    _meanings: dict[tuple[str, str], Meaning] = field(default_factory=dict)
    _unmatched: dict[tuple[str, str], Meaning] = field(default_factory=dict)

    def meaning(self, event: Event) -> Meaning:
        key = (event.message, event.origin)
        if not (meaning := self._meanings.get(key)):
            matches = self.library.matches(event.message) if self.library else []
            meaning = Meaning(event.message, event.origin, matches, self.model)
            if not matches:  # the classifier need not read it again for other numbers
                meaning = self._unmatched.setdefault((_NUMBER.sub("0", event.message), event.origin), meaning)
            self._meanings[key] = meaning
        return meaning

    def clues(self, entries: list[Event], budget: int = 200) -> list[Clue]:
        """The first of each distinct message. Only `budget` of them, errors first, go to the classifier."""
        first: dict[tuple[str, str | None], Event] = {}
        for entry in entries:
            first.setdefault((entry.message, entry.level), entry)
        clues = [_by_signature(entry, self.meaning(entry)) for entry in first.values()]
        open_clues = [clue for clue in clues if clue.event.level in ("error", None) and clue.meaning.unexplained]
        read: set[Meaning] = set()
        for clue in sorted(open_clues, key=lambda clue: clue.event.level != "error"):
            if len(read) < budget or clue.meaning in read:
                read.add(clue.meaning)
                _by_words(clue)
        return clues


def _by_signature(event: Event, meaning: Meaning) -> Clue:
    signature = meaning.signature
    if not signature:
        return Clue(event, meaning, Weight.UNREAD if event.level == "error" else Weight.NOTHING)
    if signature.role in ("noise", "context") or (event.level in ("warning", "info") and not signature.any_level):
        return Clue(event, meaning, Weight.NOTHING, signature=signature)
    if signature.role not in EXPLAINING_ROLES:
        weight = Weight.CASCADE if signature.role == "cascade" else Weight.HINT if signature.cause else Weight.WRAPPER
    elif signature.role == "symptom":
        weight = Weight.VAGUE_SYMPTOM if signature.cause in _VAGUE else Weight.SYMPTOM
    elif event.level is None and signature.precedence < BROAD and meaning.probabilities["none"] > LIKELY:
        weight = Weight.NOTHING
    else:
        weight = Weight.PROOF if signature.role == "proof" else Weight.CAUSE
    return Clue(event, meaning, weight, signature.cause, signature)


def _by_words(clue: Clue) -> None:
    probabilities, cause = clue.meaning.probabilities, clue.meaning.likeliest
    belief, event = probabilities[cause], clue.event
    raised = event.kind == "exception"
    if clue.signature or event.level is None:
        # Nothing else says that this text reports a cause, so the words must be plain.
        if belief >= SURE or (clue.signature and belief >= (1 + LIKELY) / 2):
            clue.weight, clue.cause, clue.signature = Weight.LIKELY, cause, None
    elif belief >= LIKELY:
        clue.weight, clue.cause = Weight.CAUSE if belief >= SURE else Weight.LIKELY, cause
    elif raised and probabilities["unknown"] >= LIKELY:
        clue.weight, clue.cause = Weight.FOREIGN, "unknown"
    elif probabilities["none"] >= HARMLESS and not raised and event.kind != "cann":
        clue.weight = Weight.NOTHING
    elif probabilities["wrapper"] >= LIKELY:
        clue.weight = Weight.WRAPPER
    elif event.kind == "detail" and probabilities["none"] >= LIKELY:
        clue.weight = Weight.CASCADE
    elif raised or probabilities["wrapper"] + probabilities["none"] < 0.3:
        clue.weight, clue.cause = Weight.GUESS, cause
