"""One failure's root and cause, before anyone is blamed."""

from enum import Enum, auto

from msgspec import Struct

from analyzer.knowledge.operators import activity_of
from analyzer.records.entries import Entry
from analyzer.records.tests import Failure, Stage
from analyzer.records.vocabulary import Cause, Mode
from analyzer.records.wording import Text
from analyzer.signatures.library import Match
from analyzer.signatures.schema import Signature

NAMES = ("api", "op", "kernel")  # facts that any line of a failure may supply


class Depth(Enum):
    """How much the root says."""

    WRAPPER = auto()  # that something failed, at most with a code
    SYMPTOM = auto()  # what went wrong, and not why
    REASON = auto()


class Related(Struct, eq=False):
    """A line of the failure, and what the signatures make of it."""

    entry: Entry
    matches: list[Match]  # the winner first
    cause: Cause | None  # that it points to
    is_error: bool  # false for a harmless line or a mere remark

    @property
    def signature(self) -> Signature | None:
        return self.matches[0].signature if self.matches else None


class Diagnosis(Struct, eq=False):
    cause: Cause
    probabilities: dict[Cause, float]
    root: Entry
    depth: Depth
    problem: str  # equal for the same problem in any test
    signature: Signature | None = None  # that gave the cause
    related: list[Related] = []
    frames: tuple[Entry, ...] = ()
    facts: dict[str, str] = {}
    failure: Failure | None = None
    modes: list[Mode] = []
    stage: Stage | None = None
    phase: str | None = None
    summary: Text | None = None
    reasoning: list[Text] = []
    missing: list[Text] = []
    advice: list[Text] = []
    context: list[Entry] = []

    @property
    def innermost_frame(self) -> Entry | None:
        return innermost(self.frames)

    @property
    def errors(self) -> list[Related]:
        return [line for line in self.related[:500] if line.is_error]

    def is_from(self, ids: str | tuple[str, ...]) -> bool:
        """Whether the signature that gave the cause has an id that starts so."""
        return self.signature is not None and self.signature.id.startswith(ids)

    def place_in(self, failure: Failure) -> "Diagnosis":
        self.failure, self.stage, self.phase = failure, failure.step.stage, failure.step.phase
        self.modes = [failure.step.mode] if failure.step.mode else []
        return self

    def absorb(self, other: "Diagnosis") -> None:
        """Takes another sighting of this failure as evidence."""
        self.modes += [mode for mode in other.modes if mode not in self.modes]
        self.related += other.related[:50]
        self.frames = self.frames or other.frames
        self.stage, self.phase = (self.stage, self.phase) if self.phase else (other.stage, other.phase)
        self.facts = {key: other.facts[key] for key in NAMES if key in other.facts} | self.facts


def innermost(frames: tuple[Entry, ...]) -> Entry | None:
    return next((frame for frame in frames[::-1] if activity_of(frame) != "passing_through"), None)


def ended_a_program(entry: Entry) -> bool:
    return bool(entry.frames) and entry.frames[0].origin.startswith("<module>")


def certain(cause: Cause, confidence: float, *others: Cause) -> dict[Cause, float]:
    """A distribution for a cause that a rule gave, with the doubt shared among `others`."""
    return {cause: confidence} | {other: (1 - confidence) / len(others) for other in others}
