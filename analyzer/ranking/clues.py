"""Weighs one entry: is it a cause, a symptom, a wrapper, a cascade or noise?"""

from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property

from msgspec import Struct

from analyzer.classifier.model import Model
from analyzer.ranking import phrasing
from analyzer.ranking.diagnosis import NAMES
from analyzer.records import lazy
from analyzer.records.entries import Entry
from analyzer.records.tests import Failure
from analyzer.records.vocabulary import ARGUMENT_CAUSES, CAUSES, KNOWN_CAUSES, Cause
from analyzer.signatures.library import Library, Match
from analyzer.signatures.schema import EXPLAINING_ROLES, Signature

SURE = 0.85  # from here the classifier's reading counts like a signature's
LIKELY = 0.5
AGREEING = 3.0  # how much likelier a cause is when a wrapper or symptom in the same failure points to it
OUTSIDE_TTK = 0.15  # how much less likely a golden or case fault is in another program's log
# How much less likely an application's error or a harmless remark is from CANN, and again from a tiling function.
INSIDE_CANN = 0.3
HARMLESS = 0.75  # probability of `none` that clears an error line
# Past this many unknown messages of one level in one failure, only exceptions and exactly known ones are weighed.
WEIGHED = 1000
BESIDE = 4  # lines from a known error, within which a line without a level is taken as part of its report

_ADDRESS_OR_ID = lazy.pattern(r"0x[0-9a-f]{5,}|[iI]d=\d+")
_REFUSED = "EZ1001"  # the code of every aclnn parameter check
_NUMBER = lazy.pattern(r"0x[0-9a-fA-F]+|\d+")
_SYMPTOMS: frozenset[Cause] = frozenset({"tiling_failed", "process_crash"})  # by definition not the reason
_MAY_GO_ON: frozenset[Cause] = frozenset({"tiling_failed", "install_incomplete"})  # with the reason, on the same line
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


class Meaning(Struct, eq=False, dict=True):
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
        """What is left once the words that give no reason are taken out."""
        if not self.signature:
            return self.message
        is_lead_in = self.signature.role == "symptom" and self.signature.cause in _MAY_GO_ON
        if self.signature.role != "wrapper" and not is_lead_in:
            return ""
        if self.signature.cause is None and "reason" in self.facts:  # quoted inside the wrapper's words
            return self.message
        rest = phrasing.without_label(self.message[max(match.end for match in self.matches) :].strip(" ,:.'\"]"))
        return rest if phrasing.has_words(rest, 4) else ""

    @cached_property
    def probabilities(self) -> dict[str, float]:
        if not self.model:
            return dict.fromkeys((*CAUSES, "none", "wrapper"), 0.0) | {"unknown": 0.4, "wrapper": 0.6}
        return self.model.probabilities(self.unexplained or self.message, self.origin)

    @cached_property
    def is_terse(self) -> bool:
        return phrasing.is_terse(self.message)

    @cached_property
    def is_bare(self) -> bool:
        return phrasing.is_bare(self.message)


class Clue(Struct, eq=False):
    entry: Entry
    meaning: Meaning
    weight: Weight
    cause: Cause | None = None
    signature: Signature | None = None  # the one that gave `cause` and `weight`, if any did
    words: dict[str, float] | None = None  # the classifier's reading, in the light of the other clues


class Reader(Struct):
    library: Library | None
    model: Model | None
    _meanings: dict[tuple[str, str], Meaning] = {}

    def meaning(self, entry: Entry) -> Meaning:
        key = (entry.message, entry.origin)
        if not (meaning := self._meanings.get(key)):
            matches = self.library.matches(entry.message) if self.library else []
            meaning = self._meanings[key] = Meaning(entry.message, entry.origin, matches, self.model)
        return meaning

    def _by_signatures(self, entries: list[Entry]) -> Iterator[Clue]:
        seen: set[tuple[str, str | None]] = set()
        unknown: dict[str | None, dict[tuple[str, str], Meaning]] = defaultdict(dict)
        for entry in entries:
            if (repeat := (_ADDRESS_OR_ID.sub("", entry.message), entry.level)) in seen:
                continue
            seen.add(repeat)
            is_surplus = len(unknown[entry.level]) >= WEIGHED and entry.kind != "exception"
            if is_surplus and not (self.library and self.library.matches(entry.message, broad=False)):
                continue
            meaning = self.meaning(entry)
            if not meaning.matches:  # the classifier need not read it again for other numbers
                meaning = unknown[entry.level].setdefault((_NUMBER.sub("0", entry.message), entry.origin), meaning)
            yield _by_signature(entry, meaning)

    def clues(self, entries: list[Entry], failure: Failure, budget: int = 200) -> list[Clue]:
        """The first of each distinct message. Only `budget` of them, errors first, go to the classifier."""
        clues = list(self._by_signatures(entries))
        open_clues = [clue for clue in clues if clue.entry.level in ("error", None) and clue.meaning.unexplained]
        read: set[Meaning] = set()
        expected = _expectations(clues, failure)
        symptoms = {clue.cause for clue in clues if clue.weight == Weight.SYMPTOM} - _SYMPTOMS
        alarms = {clue.entry.line for clue in clues if clue.signature and clue.weight >= Weight.WRAPPER}
        for clue in sorted(open_clues, key=lambda clue: clue.entry.level != "error"):
            if len(read) < budget or clue.meaning in read:
                read.add(clue.meaning)
                line = clue.entry.line
                _by_words(clue, expected, not alarms.isdisjoint(range(line - BESIDE, line + BESIDE + 1)))
                if clue.words and clue.cause in symptoms and clue.meaning.is_bare:  # the known line says as much
                    clue.weight = min(clue.weight, Weight.GUESS)
        return clues


def _by_signature(entry: Entry, meaning: Meaning) -> Clue:
    signature = meaning.signature
    if not signature:
        return Clue(entry, meaning, Weight.UNREAD if entry.level == "error" else Weight.NOTHING)
    if signature.role in ("noise", "context") or (entry.level in ("warning", "info") and not signature.any_level):
        return Clue(entry, meaning, Weight.NOTHING, signature=signature)
    if signature.role not in EXPLAINING_ROLES:
        weight = Weight.CASCADE if signature.role == "cascade" else Weight.HINT if signature.cause else Weight.WRAPPER
    elif signature.role == "symptom":
        weight = Weight.VAGUE_SYMPTOM if signature.cause in _VAGUE else Weight.SYMPTOM
    elif entry.level is None and signature.is_broad and _is_remark(meaning):
        weight = Weight.NOTHING
    else:
        weight = Weight.PROOF if signature.role == "proof" else Weight.CAUSE
    return Clue(entry, meaning, weight, signature.cause, signature)


def _is_remark(meaning: Meaning) -> bool:
    return phrasing.recovers(meaning.message) or meaning.probabilities["none"] > LIKELY


def _expectations(clues: list[Clue], failure: Failure) -> dict[str, float]:
    """Factors on the causes that the failure's wrappers and symptoms lead one to expect."""
    factors: dict[str, float] = {}
    if not failure.has_golden:
        factors = dict.fromkeys(("golden_error", "case_invalid"), OUTSIDE_TTK)
    if failure.step.mode or any(clue.entry.kind in ("cann", "plog") for clue in clues[:5]):
        factors = dict.fromkeys(("golden_error", "case_invalid"), 0.0)  # the operator was reached
    if any(clue.entry.kind == "cann" and _REFUSED in clue.entry.message[:40] for clue in clues):
        factors |= dict.fromkeys(ARGUMENT_CAUSES, AGREEING)
    for cause in {clue.cause for clue in clues if Weight.HINT <= clue.weight <= Weight.SYMPTOM and clue.cause}:
        factors[cause] = AGREEING
        if cause in ("argument_invalid", "tiling_failed"):  # both are how a refused argument is reported
            factors |= dict.fromkeys(ARGUMENT_CAUSES, AGREEING)
    return factors


def _by_words(clue: Clue, expected: dict[str, float], is_beside_error: bool) -> None:
    odds = {label: value * expected.get(label, 1.0) for label, value in clue.meaning.probabilities.items()}
    if clue.entry.kind == "exception":  # it was raised, however harmless it sounds
        odds["unknown"], odds["none"] = odds["unknown"] + odds["none"] / 2, 0.0
    else:
        factor = INSIDE_CANN ** ((clue.entry.kind in ("cann", "plog")) + ("tiling" in clue.entry.origin.lower()))
        odds["unknown"], odds["none"] = odds["unknown"] * factor, odds["none"] * factor
    total = sum(odds.values())
    words = {label: value / total for label, value in odds.items()}
    cause = max(KNOWN_CAUSES, key=words.__getitem__)
    if clue.signature:
        weight = _weight_of_rest(clue, words[cause], cause)
    elif clue.entry.level is None:
        weight = _weight_without_level(clue, words, cause, is_beside_error)
    else:
        weight = _weight_of_error(clue.entry, words, cause)
    if weight is None:
        return
    if cause in _SYMPTOMS or clue.meaning.is_terse:
        most = Weight.VAGUE_SYMPTOM if cause == "process_crash" else Weight.SYMPTOM
        weight = weight if weight == Weight.FOREIGN else min(weight, most)
    clue.weight, clue.signature, clue.words = weight, None, words
    clue.cause = "unknown" if weight == Weight.FOREIGN else cause if weight >= Weight.GUESS else None


def _belief(words: dict[str, float], cause: Cause) -> float:
    """A line may be plainly about an argument, and leave open which property of it."""
    return sum(words[each] for each in ARGUMENT_CAUSES) if cause in ARGUMENT_CAUSES else words[cause]


def _weight_of_rest(clue: Clue, belief: float, cause: Cause) -> Weight | None:
    """For what follows a wrapper's or symptom's words on its line. None leaves the clue as it is."""
    if clue.weight == Weight.SYMPTOM:
        is_reason = cause != clue.cause and cause in (*ARGUMENT_CAUSES, "version_skew")
        return Weight.LIKELY if is_reason and belief >= SURE else None
    if belief >= (1 + LIKELY) / 2:
        return Weight.LIKELY
    return Weight.GUESS if belief >= LIKELY and not clue.cause else None


def _weight_without_level(clue: Clue, words: dict[str, float], cause: Cause, is_beside_error: bool) -> Weight | None:
    """Only its words and its neighbours say that such a line reports a failure."""
    message = clue.entry.message
    if clue.meaning.is_terse or (" " not in message and message.isascii()) or phrasing.recovers(message):
        return None
    is_alarming = words["none"] < 1 - SURE and (is_beside_error or phrasing.says_failed(message))
    is_complaint = words["none"] < 1 - SURE and phrasing.complains(message)
    if words[cause] >= (LIKELY if is_alarming else SURE) or (is_complaint and _belief(words, cause) >= SURE):
        return Weight.LIKELY
    return None


def _weight_of_error(entry: Entry, words: dict[str, float], cause: Cause) -> Weight:
    raised = entry.kind == "exception"
    if words[cause] >= SURE:
        return Weight.CAUSE
    if words[cause] >= LIKELY or _belief(words, cause) >= HARMLESS:
        return Weight.LIKELY
    if raised and entry.message.endswith(":"):
        return Weight.WRAPPER
    if raised:
        return (
            Weight.FOREIGN
            if words["unknown"] >= LIKELY
            else Weight.WRAPPER
            if words["wrapper"] >= LIKELY
            else Weight.GUESS
        )
    if words["none"] >= HARMLESS and entry.kind != "cann":
        return Weight.NOTHING
    if words["wrapper"] >= LIKELY:
        return Weight.WRAPPER
    if entry.kind == "detail" and words["none"] >= LIKELY:
        return Weight.CASCADE
    return Weight.GUESS if words["wrapper"] + words["none"] < 0.3 else Weight.UNREAD
