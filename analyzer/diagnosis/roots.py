"""Chooses the root among a failure's clues."""

import re
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from analyzer.classifier.model import Model
from analyzer.diagnosis.clues import NAMES, Clue, Weight
from analyzer.diagnosis.confidence import certain, probabilities_of
from analyzer.diagnosis.landmarks import RUNTIME_CODES
from analyzer.diagnosis.operators import activity_of
from analyzer.records import lazy
from analyzer.records.events import Event
from analyzer.records.vocabulary import ARGUMENT_CAUSES, CAUSE_NAMES, CAUSES, Cause, Mode
from analyzer.records.wording import Text, say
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
_IN_WORDS = "[Error]:"  # opens the line in which torch_npu spells out a numeric code
NEARBY = 6  # lines

_VARYING = lazy.pattern(
    r"^(?:\[[^\]]*\] Error: |[\w.]+(?:Error|Exception): |[\w/]*\(?E[0-9A-Z]\d{4}\)?: "
    r"|errno\[\d+\] |OpName: ?\[[^\]]*\] ?"
    r"|\w+ \w+ execution failed: )+|\S*/\S+/\S*"
    r"|\b0x[0-9a-fA-F]+|\b[0-9a-f]*\d[0-9a-f]*\b|_[0-9a-f]*\d[0-9a-f]*(?![a-z])"
)
_NOT_WORDS = lazy.pattern(r"[\W_]+")


class Verdict(Struct, eq=False):
    """One failure's cause, before anyone is blamed."""

    cause: Cause
    probabilities: dict[Cause, float]
    root: Event
    weight: Weight
    problem: str  # equal for the same problem in any case
    signature: Signature | None = None
    clues: list[Clue] = []
    frames: list[Event] = []
    facts: dict[str, str] = {}
    modes: list[Mode] = []
    phase: str | None = None
    summary: Text | None = None
    reasoning: list[Text] = []
    missing: list[Text] = []
    advice: list[Text] = []
    context: list[Event] = []

    @property
    def innermost_frame(self) -> Event | None:
        return next((frame for frame in self.frames[::-1] if activity_of(frame) != "passing_through"), None)

    def absorb(self, other: "Verdict") -> None:
        """Takes another sighting of this failure as evidence."""
        self.modes += [mode for mode in other.modes if mode not in self.modes]
        self.clues += other.clues[:50]
        self.frames = self.frames or other.frames
        self.phase = self.phase or other.phase
        self.facts = {key: other.facts[key] for key in NAMES if key in other.facts} | self.facts


def shape_of(message: str) -> str:
    """The message without numbers, addresses and paths."""
    return _NOT_WORDS.sub(" ", _VARYING.sub(" ", message[:400])).strip().lower()


def choose_root(clues: list[Clue]) -> Clue | None:
    root = None
    for clue in clues:
        if clue.weight and (not root or _is_better(clue, root)):
            root = clue
    return _hang_over_trap(root, clues) if root else None


def _is_better(later: Clue, root: Clue) -> bool:
    if later.weight == root.weight:
        return _says_more(later, root)
    return later.weight > root.weight and _may_replace(root, later)


def _may_replace(root: Clue, later: Clue) -> bool:
    """What follows a device or link failure is mostly its aftermath, however specific it sounds."""
    if root.weight < Weight.HINT or later.weight == Weight.PROOF:
        return True
    if later.cause == root.cause:
        if later.signature or not root.signature or root.cause in REFINABLE or root.weight < Weight.SYMPTOM:
            return True
        return later.event.kind == "cann" and root.event.kind == "exception"  # CANN's report explains the exception
    if root.weight == Weight.FOREIGN:
        return bool(later.signature) and later.cause not in ("timeout", "communication", "process_crash")
    if is_aftermath(root.cause, root.weight, later.cause) or (
        later.cause == "process_crash" and root.event.kind == "exception"
    ):
        return False
    if root.weight == Weight.SYMPTOM and later.event.kind == "exception" and not later.signature:
        return root.cause in ("process_crash", "unknown") or later.cause in ARGUMENT_CAUSES  # or a handler's own slip
    if root.cause in REFINABLE or root.weight == Weight.GUESS:
        return (
            later.weight != Weight.FOREIGN or root.weight == Weight.GUESS or root.cause in ("process_crash", "unknown")
        )
    if not root.signature and later.weight == Weight.CAUSE and later.event.line - root.event.line <= NEARBY:
        return True
    if root.weight == Weight.HINT:
        return bool(later.signature) or later.weight == Weight.CAUSE
    return bool(later.signature) and (root.weight == Weight.SYMPTOM or _is_near(later, root))


def is_aftermath(first: Cause | None, weight: Weight, then: Cause | None) -> bool:
    """A process that failed may go on to die, and one that died leaves its peers waiting."""
    if then == "process_crash":
        return weight == Weight.HINT and first != then
    return first == "process_crash" and weight >= Weight.VAGUE_SYMPTOM and then in ("communication", "timeout")


def _says_more(later: Clue, root: Clue) -> bool:
    if root.weight == Weight.HINT and (root.cause in REFINABLE) != (later.cause in REFINABLE):
        return root.cause in REFINABLE
    if root.weight == Weight.HINT and later.cause == root.cause and later.event.message.startswith(_IN_WORDS):
        return True
    if root.weight in (Weight.WRAPPER, Weight.HINT):  # the one that names the failing API or kernel
        return not root.meaning.facts.keys() & NAMES and bool(later.meaning.facts.keys() & NAMES)
    if root.event.message.startswith(_IN_WORDS) and later.event.kind == "cann" and later.cause == root.cause:
        return True  # the same text stands under every error of that code
    if root.signature or not later.signature or (root.weight == Weight.SYMPTOM and not root.meaning.is_terse):
        return False
    # A known message is surer than a reading of the words, unless that line stands deeper in CANN's own report.
    is_deeper = root.event.kind in ("cann", "plog") and (later.cause != root.cause or later.signature.is_broad)
    return not is_deeper and (later.cause == root.cause or _is_near(later, root))


def _is_near(later: Clue, root: Clue) -> bool:
    return later.event.line - root.event.line <= 2


def _hang_over_trap(root: Clue, clues: list[Clue]) -> Clue:
    """A hung kernel prints the same head line as a faulting one. Only the error code tells them apart."""
    if root.cause == "kernel_fault" and root.weight == Weight.SYMPTOM:
        coded = {
            clue.cause: clue for clue in clues[::-1] if clue.signature and clue.signature.id.startswith(RUNTIME_CODES)
        }
        if "timeout" in coded and "kernel_fault" not in coded:
            says = next((clue for clue in clues if clue.weight and "timeout" in clue.event.message), coded["timeout"])
            return replace(coded["timeout"], event=says.event, weight=Weight.SYMPTOM)
    return root


def reach_verdict(clues: list[Clue], model: Model | None) -> Verdict | None:
    root = choose_root(clues)
    if not root:
        return None
    setup = _announced_setup_failure(root, clues)
    if setup:
        root = setup if setup.weight >= Weight.CAUSE else _reason_under(setup, clues)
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


def _announced_setup_failure(root: Clue, clues: list[Clue]) -> Clue | None:
    """ttk's word that the case or the golden failed outranks whatever the exception was about."""
    for cause in _TEST_SETUP:
        announced = [clue for clue in clues if clue.cause == cause and clue.signature and clue.weight]
        is_ttks = any(clue.event.logged or clue.event.in_cell for clue in announced)
        if announced and (is_ttks or not root.signature or announced[0].event.line <= root.event.line):
            return announced[0]
    return None


def _reason_under(announcement: Clue, clues: list[Clue]) -> Clue:
    """`Golden generation failure` gives the cause, and the first exception of its traceback the reason."""
    at = clues.index(announcement)
    raised = next((clue for clue in clues[at:] + clues[:at] if clue.event.kind == "exception"), None)
    continued = next((clue for clue in clues[at + 1 : at + 2] if clue.cause == announcement.cause), None)
    return raised or (continued if continued and announcement.meaning.is_terse else announcement)


def _verdict_on(root: Clue, namer: Clue, clues: list[Clue], model: Model | None) -> Verdict:
    """`namer` gives the cause. It is the root, unless a test plugin's failure was announced above it."""
    signature = namer.signature if namer.cause else None
    probabilities = probabilities_of(namer, clues, model)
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
    for clue in sorted((clue for clue in clues if clue.weight and clue.meaning.facts), key=partial(_distance, root)):
        facts = {key: value for key, value in clue.meaning.facts.items() if key in NAMES} | facts
    facts |= root.meaning.facts | namer.meaning.facts
    exact = signature and root is namer and not signature.is_broad
    if signature and exact:
        problem = " ".join(
            [signature.id, *(shape_of(facts.get(key, "")) or facts.get(key, "") for key in signature.key)]
        )
    else:
        problem = shape_of(_without_case_name(root.event))
    raised = [clue.event for clue in clues if clue.event.kind == "exception" and clue.event.data]
    nearest = next((event for event in raised[::-1] if event.line <= root.event.line), raised[0] if raised else None)
    frames = nearest.data["frames"] if nearest and nearest.data else []
    return Verdict(
        cause, probabilities, root.event, namer.weight, problem, signature, clues, frames, facts, reasoning=reasoning
    )


def _without_case_name(event: Event) -> str:
    if not event.case or event.case not in event.message:
        return event.message
    return re.sub(rf"(?<![A-Za-z\d]){re.escape(event.case)}(?![A-Za-z\d])", "", event.message)


def _distance(root: Clue, clue: Clue) -> tuple[bool, int]:
    return clue.event.file != root.event.file, abs(clue.event.line - root.event.line)
