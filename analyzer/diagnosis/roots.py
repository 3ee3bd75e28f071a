"""Chooses the root among a failure's clues, and says how likely each cause is."""

import re
from dataclasses import dataclass, field

from analyzer.classifier.model import Model
from analyzer.diagnosis.clues import BROAD, Clue, Weight
from analyzer.diagnosis.operators import activity_of
from analyzer.diagnosis.wording import Text, say
from analyzer.records.events import Event
from analyzer.records.vocabulary import ARGUMENT_CAUSES, CAUSE_NAMES, CAUSES, Cause, Mode
from analyzer.signatures.schema import Signature

# Symptoms with many possible reasons, which a line of another cause may supply.
REFINABLE: frozenset[Cause] = frozenset(
    {
        "tiling_failed",
        "argument_invalid",
        "process_crash",
        "compile_failed",
        "graph_unsupported",
        "op_missing",
        "unknown",
    }
)
_TEST_SETUP: tuple[Cause, ...] = ("case_invalid", "golden_error")
_WITHOUT_MODEL = {"proof": 0.97, "cause": 0.95, "symptom": 0.85}

_VARYING = re.compile(
    r"^(?:\[[^\]]*\] Error: |[\w.]+(?:Error|Exception): |[\w/]*\(?E[0-9A-Z]\d{4}\)?: |errno\[\d+\] |OpName: ?\[[^\]]*\] ?"
    r"|\w+ \w+ execution failed: )+|\S*/\S+/\S*|\b(?:0x)?[0-9a-f]*\d[0-9a-f]*\b|_[0-9a-f]*\d[0-9a-f]*(?![a-z])"
)
_NOT_WORDS = re.compile(r"[\W_]+")


@dataclass(eq=False)
class Verdict:
    """One failure's cause, before anyone is blamed."""

    cause: Cause
    probabilities: dict[Cause, float]
    root: Event
    weight: Weight
    problem: str  # equal for the same problem in any case
    signature: Signature | None = None
    clues: list[Clue] = field(default_factory=list)
    frames: list[Event] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)
    modes: list[Mode] = field(default_factory=list)
    phase: str | None = None
    summary: Text | None = None
    reasoning: list[Text] = field(default_factory=list)
    missing: list[Text] = field(default_factory=list)
    advice: list[Text] = field(default_factory=list)
    context: list[Event] = field(default_factory=list)

    @property
    def innermost_frame(self) -> Event | None:
        return next((frame for frame in self.frames[::-1] if activity_of(frame) != "passing_through"), None)

    def absorb(self, other: "Verdict") -> None:
        """Takes another sighting of this failure as evidence."""
        self.modes += [mode for mode in other.modes if mode not in self.modes]
        self.clues += other.clues[:50]
        self.frames = self.frames or other.frames
        self.phase = self.phase or other.phase
        self.facts = {key: other.facts[key] for key in ("api", "op", "kernel") if key in other.facts} | self.facts


def certain(cause: Cause, confidence: float, *others: Cause) -> dict[Cause, float]:
    """A distribution for a cause that a rule gave, with the doubt shared among `others`."""
    return {cause: confidence} | {other: (1 - confidence) / len(others) for other in others}


def shape_of(message: str) -> str:
    """The message without numbers, addresses and paths."""
    return _NOT_WORDS.sub(" ", _VARYING.sub(" ", message[:400])).strip().lower()


def choose_root(clues: list[Clue]) -> Clue | None:
    root = None
    for clue in clues:
        if (clue.weight > (root.weight if root else Weight.NOTHING) and (not root or _may_replace(root, clue))) or (
            root and clue.weight == root.weight and _says_more(clue, root)
        ):
            root = clue
    return root


def _may_replace(root: Clue, later: Clue) -> bool:
    """What follows a device or link failure is mostly its aftermath, however specific it sounds."""
    if root.weight < Weight.SYMPTOM or later.cause == root.cause or later.weight == Weight.PROOF:
        return True
    if root.weight == Weight.FOREIGN:
        return bool(later.signature) and later.cause not in ("timeout", "communication", "process_crash")
    if root.cause in REFINABLE:
        return later.weight != Weight.FOREIGN or root.cause in ("process_crash", "unknown")
    return bool(later.signature) and (root.weight == Weight.SYMPTOM or later.event.line - root.event.line <= 2)


def _says_more(later: Clue, root: Clue) -> bool:
    if root.weight == Weight.HINT:
        return root.cause in REFINABLE and later.cause not in REFINABLE
    # Of two wrappers, the one that names the failing API or operator.
    return root.weight == Weight.WRAPPER and not root.meaning.facts and bool(later.meaning.facts)


def reach_verdict(clues: list[Clue], model: Model | None) -> Verdict | None:
    root = choose_root(clues)
    if not root:
        return None
    setup = next((clue for cause in _TEST_SETUP for clue in clues if clue.cause == cause and clue.signature), None)
    if setup and setup.weight > Weight.NOTHING and (setup.event.logged or setup.event.in_cell or setup is clues[0]):
        root = setup if setup.weight >= Weight.CAUSE else _exception_under(setup, clues)
    else:
        setup = None
    verdict = _verdict_on(root, setup or root, clues, model)
    frame = verdict.innermost_frame
    activity = activity_of(frame) if frame else None
    if activity == "downloading" and verdict.cause in ("timeout", "communication", "unknown"):
        verdict.cause, verdict.signature, verdict.weight = "unknown", None, Weight.FOREIGN
        verdict.probabilities = certain("unknown", 0.9, "timeout", "communication")
        verdict.reasoning = [say("reason.downloading")]
    elif activity == "golden" and not setup and root.event.kind == "exception" and root.event.logged:
        verdict.probabilities = certain("golden_error", 0.9, *{verdict.cause, "case_invalid"} - {"golden_error"})
        verdict.cause, verdict.signature, verdict.reasoning = "golden_error", None, []
    return verdict


def _exception_under(announcement: Clue, clues: list[Clue]) -> Clue:
    """`Golden generation failure` gives the cause, and the first exception of its traceback the reason."""
    later = clues[clues.index(announcement) :]
    return next((clue for clue in later if clue.event.kind == "exception"), announcement)


def _verdict_on(root: Clue, namer: Clue, clues: list[Clue], model: Model | None) -> Verdict:
    """`namer` gives the cause. It is the root, unless a test plugin's failure was announced above it."""
    signature = namer.signature if namer.cause else None
    probabilities = _probabilities(namer, clues, model)
    cause = max(CAUSES, key=probabilities.__getitem__)
    reasoning = []
    if signature and signature.cause:
        cause = signature.cause
    elif cause != "unknown" and model and probabilities[cause] < model.threshold:
        percent = round(100 * probabilities[cause])
        reasoning.append(say("reason.unsure", cause=CAUSE_NAMES[cause], percent=percent))
        cause = "unknown"
    elif cause != "unknown":
        reasoning.append(say("reason.by_words"))

    facts: dict[str, str] = {}
    for clue in clues:
        if clue.weight > Weight.NOTHING:
            facts = {key: value for key, value in clue.meaning.facts.items() if key in ("api", "op", "kernel")} | facts
    facts |= root.meaning.facts | namer.meaning.facts
    exact = signature and root is namer and signature.precedence not in range(40, BROAD)
    if signature and exact:
        problem = " ".join(
            [signature.id, *(shape_of(facts.get(key, "")) or facts.get(key, "") for key in signature.key)]
        )
    else:
        problem = shape_of(root.event.message.replace(root.event.case or "\0", ""))
    raised = [clue.event for clue in clues if clue.event.kind == "exception" and clue.event.data]
    nearest = next((event for event in raised[::-1] if event.line <= root.event.line), raised[0] if raised else None)
    frames = nearest.data["frames"] if nearest and nearest.data else []
    return Verdict(
        cause, probabilities, root.event, namer.weight, problem, signature, clues, frames, facts, reasoning=reasoning
    )


def _probabilities(namer: Clue, clues: list[Clue], model: Model | None) -> dict[Cause, float]:
    words, signature = namer.meaning.probabilities, namer.signature
    if signature and signature.cause:
        if not model:
            return dict.fromkeys(CAUSES, 0.0) | certain(
                signature.cause, _WITHOUT_MODEL.get(signature.role, 0.6), "unknown"
            )
        named = model.with_signature(words, signature.cause, signature.role)
        return {cause: named[cause] for cause in CAUSES}
    probabilities = {cause: words[cause] for cause in CAUSES}
    # The line was chosen as the reason, so "only a wrapper" now means "the log does not say".
    silent = words["wrapper"] + words["none"]
    probabilities["unknown"] += silent if namer.weight < Weight.GUESS else silent / 3
    if any(clue.signature and clue.weight == Weight.HINT and clue.cause == "argument_invalid" for clue in clues):
        for cause in ARGUMENT_CAUSES:  # 161002 says that an argument was refused
            probabilities[cause] *= 4
    total = sum(probabilities.values())
    return {cause: value / total for cause, value in probabilities.items()}
