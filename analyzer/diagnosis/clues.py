"""Weighs one entry: is it a cause, a symptom, a wrapper, a cascade or noise?"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property

from analyzer.classifier.model import Model
from analyzer.records import lazy
from analyzer.records.events import Event
from analyzer.records.vocabulary import ARGUMENT_CAUSES, CAUSES, Cause
from analyzer.signatures.library import Library, Match
from analyzer.signatures.schema import EXPLAINING_ROLES, Signature

SURE = 0.85  # from here the classifier's reading counts like a signature's
LIKELY = 0.5
AGREEING = 3.0  # how much likelier a cause is when a wrapper or symptom in the same failure points to it
OUTSIDE_TTK = 0.15  # how much less likely a golden or case fault is in another program's log
HARMLESS = 0.75  # probability of `none` that clears an error line
# Past this many unknown messages of one level in one failure, only exceptions and exactly known ones are weighed.
WEIGHED = 1000
NAMES = ("api", "op", "kernel")  # facts that any line of a failure may supply

_NUMBER = lazy.pattern(r"0x[0-9a-fA-F]+|\d+")
_WORD = lazy.pattern(r"[A-Za-z]{2,}|[\u4e00-\u9fff]")
_LABEL = lazy.pattern(r"^(?:[\w.]+(?:Error|Exception)|[\w/]*\(?E[0-9A-Z]\d{4}\)?): ")
_SAYS_FAILED = lazy.pattern(r"(?<!\b0 )\b(?:[Ff]ailed|FAIL|FAILED)\b|失败")
_SYMPTOMS: frozenset[Cause] = frozenset({"tiling_failed", "process_crash"})  # by definition not the reason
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
        facts = {key: value for match in self.matches[::-1] for key, value in match.facts.items() if key in NAMES}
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
    def is_terse(self) -> bool:
        """Too short to give a reason, or only the announcement of one."""
        return self.message.endswith(":") or len(_WORD.findall(_LABEL.sub("", self.message))) < 4


@dataclass(slots=True, eq=False)
class Clue:
    event: Event
    meaning: Meaning
    weight: Weight
    cause: Cause | None = None
    signature: Signature | None = None  # the one that gave `cause` and `weight`, if any did
    words: dict[str, float] | None = None  # the classifier's reading, in the light of the other clues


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

    def _by_signatures(self, entries: list[Event]) -> Iterator[Clue]:
        seen: set[tuple[str, str | None]] = set()
        unknown: dict[str | None, set[Meaning]] = defaultdict(set)
        for entry in entries:
            if (entry.message, entry.level) in seen:
                continue
            seen.add((entry.message, entry.level))
            is_surplus = len(unknown[entry.level]) >= WEIGHED and entry.kind != "exception"
            if is_surplus and not (self.library and self.library.matches(entry.message, broad=False)):
                continue
            meaning = self.meaning(entry)
            if not meaning.matches:
                unknown[entry.level].add(meaning)
            yield _by_signature(entry, meaning)

    def clues(self, entries: list[Event], budget: int = 200) -> list[Clue]:
        """The first of each distinct message. Only `budget` of them, errors first, go to the classifier."""
        clues = list(self._by_signatures(entries))
        open_clues = [clue for clue in clues if clue.event.level in ("error", None) and clue.meaning.unexplained]
        read: set[Meaning] = set()
        expected = _expectations(clues)
        for clue in sorted(open_clues, key=lambda clue: clue.event.level != "error"):
            if len(read) < budget or clue.meaning in read:
                read.add(clue.meaning)
                _by_words(clue, expected)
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
    elif event.level is None and signature.is_broad and meaning.probabilities["none"] > LIKELY:
        weight = Weight.NOTHING
    else:
        weight = Weight.PROOF if signature.role == "proof" else Weight.CAUSE
    return Clue(event, meaning, weight, signature.cause, signature)


def _expectations(clues: list[Clue]) -> dict[str, float]:
    """Factors on the causes that the failure's wrappers and symptoms lead one to expect."""
    factors: dict[str, float] = {}
    if not any(clue.event.logged or clue.event.in_cell for clue in clues[:5]):
        factors = dict.fromkeys(("golden_error", "case_invalid"), OUTSIDE_TTK)
    for cause in {clue.cause for clue in clues if Weight.HINT <= clue.weight <= Weight.SYMPTOM and clue.cause}:
        factors[cause] = AGREEING
        if cause in ("argument_invalid", "tiling_failed"):  # both are how a refused argument is reported
            factors |= dict.fromkeys(ARGUMENT_CAUSES, AGREEING)
    return factors


def _by_words(clue: Clue, expected: dict[str, float]) -> None:
    odds = {label: value * expected.get(label, 1.0) for label, value in clue.meaning.probabilities.items()}
    if clue.event.kind == "exception":  # it was raised, however harmless it sounds
        odds["unknown"], odds["none"] = odds["unknown"] + odds["none"] / 2, 0.0
    total = sum(odds.values())
    words = {label: value / total for label, value in odds.items()}
    cause = max(CAUSES[:-1], key=words.__getitem__)
    weight = _weight_by_words(clue, words, cause)
    if weight is None:
        return
    if cause in _SYMPTOMS or clue.meaning.is_terse:
        weight = weight if weight == Weight.FOREIGN else min(weight, Weight.SYMPTOM)
    clue.weight, clue.signature, clue.words = weight, None, words
    clue.cause = "unknown" if weight == Weight.FOREIGN else cause if weight >= Weight.GUESS else None


def _weight_by_words(clue: Clue, words: dict[str, float], cause: Cause) -> Weight | None:
    """None leaves the clue as it is."""
    belief, event = words[cause], clue.event
    raised = event.kind == "exception"
    if clue.signature:  # the rest of a wrapper's line
        return Weight.LIKELY if belief >= (1 + LIKELY) / 2 else None
    if event.level is None:  # nothing else says that this line reports a failure
        needed = LIKELY if words["none"] < 1 - SURE and _SAYS_FAILED.search(event.message) else SURE
        is_sentence = not clue.meaning.is_terse and (" " in event.message or not event.message.isascii())
        return Weight.LIKELY if belief >= needed and is_sentence else None
    if belief >= SURE:
        return Weight.CAUSE
    # A line may be plainly about an argument, and leave open which property of it.
    if belief >= LIKELY or (cause in ARGUMENT_CAUSES and sum(words[each] for each in ARGUMENT_CAUSES) >= HARMLESS):
        return Weight.LIKELY
    if raised and event.message.endswith(":"):
        return Weight.WRAPPER
    if raised:
        return (
            Weight.FOREIGN
            if words["unknown"] >= LIKELY
            else Weight.WRAPPER
            if words["wrapper"] >= LIKELY
            else Weight.GUESS
        )
    if words["none"] >= HARMLESS and event.kind != "cann":
        return Weight.NOTHING
    if words["wrapper"] >= LIKELY:
        return Weight.WRAPPER
    if event.kind == "detail" and words["none"] >= LIKELY:
        return Weight.CASCADE
    return Weight.GUESS if words["wrapper"] + words["none"] < 0.3 else Weight.UNREAD
