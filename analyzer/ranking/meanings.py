"""What the signatures and the classifier make of a message, wherever it stands."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

import rtoml
from msgspec import Struct

from analyzer.classifier.spelling import with_suggestion
from analyzer.ranking.diagnosis import NAMES
from analyzer.records import lazy
from analyzer.records.entries import Entry
from analyzer.records.lazy import cached_property
from analyzer.records.paths import PATTERNS
from analyzer.records.shapes import shape_of
from analyzer.signatures.library import Library, Match
from analyzer.signatures.schema import Signature

Reading = Callable[[str, str], tuple[float, ...]]  # the classifier, given a message and its origin

REMEMBERED = 20_000  # messages

_WORD = lazy.pattern(r"[A-Za-z]{2,}|[\u4e00-\u9fff]")
_CALL_NUMBER = lazy.pattern(r"(OpName:\[aclnn[A-Za-z\d]+)_\d+\]")
_PID = lazy.pattern(r"(?<=(?:PID|pid)[ :=])\d+")
_LEADS_IN = ("tiling_failed", "install_incomplete")  # symptoms whose line may go on to give the reason


class Meaning(Struct, eq=False, dict=True):
    message: str
    origin: str
    matches: list[Match]  # the winner first
    read: Reading

    @cached_property
    def signature(self) -> Signature | None:
        return self.matches[0].signature if self.matches else None

    @cached_property
    def facts(self) -> dict[str, str]:
        """The winner's, and the names that any other signature found."""
        facts = {key: value for match in self.matches[::-1] for key, value in match.facts.items() if key in NAMES}
        return facts | (self.matches[0].facts if self.matches else {})

    @cached_property
    def shape(self) -> str:
        return shape_of(self.message)

    @cached_property
    def rest(self) -> str:
        """What follows the words that only pass an error on, if it is long enough to be the reason."""
        lead_ins = [match for match in self.matches if _leads_in(match.signature)]
        if any(match.signature.cause is None and "reason" in match.facts for match in lead_ins):
            return self.message  # the reason is quoted inside them
        rest = self.message[max(match.end for match in lead_ins) :].strip(" ,:.'\"]") if lead_ins else ""
        return rest if len(_WORD.findall(shape_of(rest))) >= 4 else ""

    @cached_property
    def words(self) -> tuple[float, ...]:
        """The classifier's probability for each of its labels."""
        return self.read(_without_pid(self.rest or self.message), self.origin)

    @cached_property
    def phrasing(self) -> tuple[str, ...]:
        count = len(_WORD.findall(self.shape))
        return (
            "is terse" if count < 4 else "is short" if count < 7 else "is long",
            *(["goes on"] if self.rest else []),
            *(["is from tiling"] if "tiling" in self.origin.lower() else []),
            *(["names what failed"] if self.facts.keys() & NAMES else []),
            *_phrased_as(_without_pid(self.message)[:400]),
        )


class Meanings:
    """Works each distinct message out once."""

    def __init__(self, library: Library, read: Reading) -> None:
        self.library, self._read = library, lru_cache(maxsize=1024)(read)
        self._known: dict[tuple[str, str], Meaning] = {}

    def of(self, entry: Entry, test: str = "") -> Meaning:
        """The words of the test's name are no evidence."""
        message = _CALL_NUMBER.sub(r"\1_0]", entry.message) if "OpName:[aclnn" in entry.message else entry.message
        key = _without(test, message) if test and test in message else message, entry.origin
        if not (meaning := self._known.get(key)):
            if len(self._known) >= REMEMBERED:
                self._known.clear()
            message = key[0]
            is_missing = "no attribute '" in message or "import name '" in message
            matches = self.library.matches(with_suggestion(message) if is_missing else message)
            meaning = self._known[key] = Meaning(*key, matches, self._read)
        return meaning


def _without(name: str, message: str) -> str:
    """Only where it stands apart: `add` is also a part of `torch.add` and `padding`."""
    for before, after in ("[]", "  ", " :", " .", " ,"):
        message = message.replace(before + name + after, f"{before}_{after}")
    return message


def _without_pid(message: str) -> str:
    """Each worker of a run repeats the same words under its own."""
    return _PID.sub("99", message) if "PID" in message or "pid" in message else message


@lru_cache(maxsize=1024)
def _phrased_as(message: str) -> list[str]:
    return [name for name, pattern in _phrasings() if pattern.search(message)]


def _leads_in(signature: Signature) -> bool:
    return signature.role == "wrapper" or (signature.role == "symptom" and signature.cause in _LEADS_IN)


@cache
def _phrasings() -> list[tuple[str, re.Pattern[str]]]:
    table = rtoml.loads((PATTERNS / "phrasing.toml").read_text("utf-8"))
    return [(name, re.compile(pattern)) for name, pattern in table.items()]
