"""Chooses the root among a failure's clues."""

import re
from functools import partial

from msgspec.structs import replace

from analyzer.classifier.model import Model
from analyzer.knowledge.operators import activity_of
from analyzer.ranking.clues import Clue, Weight
from analyzer.ranking.confidence import probabilities_of
from analyzer.ranking.diagnosis import NAMES, Depth, Diagnosis, Related, certain
from analyzer.records import lazy
from analyzer.records.names import CAUSE_NAMES
from analyzer.records.tests import Failure
from analyzer.records.vocabulary import ARGUMENT_CAUSES, CAUSES, Cause
from analyzer.records.wording import say
from analyzer.signatures.ids import RUNTIME_CODES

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


class Weighed(Diagnosis, eq=False):
    weight: Weight = Weight.NOTHING
    clues: list[Clue] = []

    def absorb(self, other: Diagnosis) -> None:
        super().absorb(other)
        self.clues += other.clues[:50] if isinstance(other, Weighed) else []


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
        return later.entry.kind == "cann" and root.entry.kind == "exception"  # CANN's report explains the exception
    if root.weight == Weight.FOREIGN:
        return bool(later.signature) and later.cause not in ("timeout", "communication", "process_crash")
    if is_aftermath(root.cause, root.weight, later.cause) or (
        later.cause == "process_crash" and root.entry.kind == "exception"
    ):
        return False
    if root.weight == Weight.SYMPTOM and later.entry.kind == "exception" and not later.signature:
        return root.cause in ("process_crash", "unknown") or later.cause in ARGUMENT_CAUSES  # or a handler's own slip
    if root.cause in REFINABLE or root.weight == Weight.GUESS:
        return (
            later.weight != Weight.FOREIGN or root.weight == Weight.GUESS or root.cause in ("process_crash", "unknown")
        )
    if not root.signature and later.weight == Weight.CAUSE and later.entry.line - root.entry.line <= NEARBY:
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
    if root.weight == Weight.HINT and later.cause == root.cause and later.entry.message.startswith(_IN_WORDS):
        return True
    if root.weight in (Weight.WRAPPER, Weight.HINT):  # the one that names the failing API or kernel
        return not root.meaning.facts.keys() & NAMES and bool(later.meaning.facts.keys() & NAMES)
    if root.entry.message.startswith(_IN_WORDS) and later.entry.kind == "cann" and later.cause == root.cause:
        return True  # the same text stands under every error of that code
    if root.signature or not later.signature or (root.weight == Weight.SYMPTOM and not root.meaning.is_terse):
        return False
    # A known message is surer than a reading of the words, unless that line stands deeper in CANN's own report.
    is_deeper = root.entry.kind in ("cann", "plog") and (later.cause != root.cause or later.signature.is_broad)
    return not is_deeper and (later.cause == root.cause or _is_near(later, root))


def _is_near(later: Clue, root: Clue) -> bool:
    return later.entry.line - root.entry.line <= 2


def _hang_over_trap(root: Clue, clues: list[Clue]) -> Clue:
    """A hung kernel prints the same head line as a faulting one. Only the error code tells them apart."""
    if root.cause == "kernel_fault" and root.weight == Weight.SYMPTOM:
        coded = {
            clue.cause: clue for clue in clues[::-1] if clue.signature and clue.signature.id.startswith(RUNTIME_CODES)
        }
        if "timeout" in coded and "kernel_fault" not in coded:
            says = next((clue for clue in clues if clue.weight and "timeout" in clue.entry.message), coded["timeout"])
            return replace(coded["timeout"], entry=says.entry, weight=Weight.SYMPTOM)
    return root


def diagnosis_of(clues: list[Clue], failure: Failure, model: Model | None) -> Weighed | None:
    root = choose_root(clues)
    if not root:
        return None
    setup = _announced_setup_failure(root, clues, failure)
    if setup:
        root = setup if setup.weight >= Weight.CAUSE else _reason_under(setup, clues)
    diagnosis = _diagnosis_on(root, setup or root, clues, failure, model)
    frame = diagnosis.innermost_frame
    activity = activity_of(frame) if frame else None
    if activity == "downloading" and diagnosis.cause in ("timeout", "communication", "unknown"):
        diagnosis.cause, diagnosis.signature, diagnosis.weight = "unknown", None, Weight.FOREIGN
        diagnosis.depth, diagnosis.probabilities = Depth.REASON, certain("unknown", 0.9, "timeout", "communication")
        diagnosis.reasoning = [say("reason.downloading")]
    elif (
        activity == "golden"
        and not setup
        and root.entry.kind == "exception"
        and failure.has_golden
        and not root.entry.quoted
    ):
        diagnosis.probabilities = certain("golden_error", 0.9, *{diagnosis.cause, "case_invalid"} - {"golden_error"})
        diagnosis.cause, diagnosis.signature, diagnosis.reasoning = "golden_error", None, []
    return diagnosis


def _announced_setup_failure(root: Clue, clues: list[Clue], failure: Failure) -> Clue | None:
    """ttk's word that the case or the golden failed outranks whatever the exception was about."""
    for cause in _TEST_SETUP:
        announced = [clue for clue in clues if clue.cause == cause and clue.signature and clue.weight]
        if announced and (failure.has_golden or not root.signature or announced[0].entry.line <= root.entry.line):
            return announced[0]
    return None


def _reason_under(announcement: Clue, clues: list[Clue]) -> Clue:
    """`Golden generation failure` gives the cause, and the first exception of its traceback the reason."""
    at = clues.index(announcement)
    raised = next((clue for clue in clues[at:] + clues[:at] if clue.entry.kind == "exception"), None)
    continued = next((clue for clue in clues[at + 1 : at + 2] if clue.cause == announcement.cause), None)
    return raised or (continued if continued and announcement.meaning.is_terse else announcement)


def _diagnosis_on(root: Clue, namer: Clue, clues: list[Clue], failure: Failure, model: Model | None) -> Weighed:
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
        problem = shape_of(_without_name(root.entry.message, failure.test))
    raised = [clue.entry for clue in clues if clue.entry.frames]
    nearest = next((entry for entry in raised[::-1] if entry.line <= root.entry.line), raised[0] if raised else None)
    weight = namer.weight
    return Weighed(
        cause,
        probabilities,
        root.entry,
        Depth.REASON if weight >= Weight.LIKELY else Depth.SYMPTOM if weight > Weight.HINT else Depth.WRAPPER,
        problem,
        signature,
        [
            Related(c.entry, c.meaning.matches, c.cause if c.weight >= Weight.HINT else None, bool(c.weight))
            for c in clues[:500]
        ],
        nearest.frames if nearest else (),
        facts,
        reasoning=reasoning,
        weight=weight,
        clues=clues,
    )


def _without_name(message: str, test: str) -> str:
    if not test or test not in message:
        return message
    return re.sub(rf"(?<![A-Za-z\d]){re.escape(test)}(?![A-Za-z\d])", "", message)


def _distance(root: Clue, clue: Clue) -> tuple[bool, int]:
    return clue.entry.file != root.entry.file, abs(clue.entry.line - root.entry.line)
