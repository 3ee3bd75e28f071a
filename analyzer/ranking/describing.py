"""Writes the ranker's choice out as a diagnosis: what backs it, how much it says, and the lines around it."""

import re

from analyzer.classifier.model import LABELS
from analyzer.knowledge.operators import activity_of
from analyzer.ranking.candidates import Candidate, clue_of, may_be_root
from analyzer.ranking.choosing import Choice
from analyzer.ranking.diagnosis import NAMES, Depth, Diagnosis, Related
from analyzer.ranking.features import grade_of
from analyzer.ranking.meanings import Meaning, Meanings
from analyzer.records.entries import Entry
from analyzer.records.shapes import shape_of
from analyzer.records.tests import Failure
from analyzer.records.vocabulary import CAUSES, SETUP_CAUSES, Cause
from analyzer.records.wording import say
from analyzer.signatures.schema import Signature

RELATED = 200  # distinct messages

_SYMPTOMS: tuple[Cause, ...] = ("tiling_failed", "process_crash")  # by definition not the reason
_DEPTHS = {"symptom": Depth.SYMPTOM} | dict.fromkeys(("proof", "exact", "broad"), Depth.REASON)

Read = tuple[Entry, Meaning]


def diagnosis_of(
    root: Candidate, choice: Choice, entries: list[Entry], failure: Failure, meanings: Meanings
) -> Diagnosis:
    """`entries` are those of the root's incident."""
    cause = choice.cause
    lines = _read(entries if root.entry in entries else [*entries, root.entry], failure, meanings)
    plog = _read(failure.plog, failure, meanings)
    namer = _namer(root, cause, lines + plog)
    signature = namer.signature if namer else None
    depth = _depth(root, cause, signature)
    lines += _from_plog(cause, depth, plog)
    related = [_related(entry, meaning) for entry, meaning in lines]

    facts: dict[str, str] = {}
    errors = [line for line, each in zip(lines, related, strict=True) if each.is_error and line[1].facts]
    for _, meaning in sorted(errors, key=lambda line: _distance(root.entry, line[0])):
        facts = {key: value for key, value in meaning.facts.items() if key in NAMES} | facts
    facts |= root.meaning.facts | (namer.facts if namer else {})
    if signature and not signature.is_broad and (namer is root.meaning or cause not in SETUP_CAUSES):
        keys = (shape_of(facts.get(key, "")) or facts.get(key, "") for key in signature.key)
        problem = " ".join([signature.id, *keys])
    else:
        problem = shape_of(_without_name(root.entry.message, failure.test))

    raised = [entry for entry, _ in lines if entry.frames]
    nearest = next((entry for entry in raised[::-1] if entry.line <= root.entry.line), raised[0] if raised else None)
    frames = nearest.frames if nearest else ()
    diagnosis = Diagnosis(cause, choice.probabilities, root.entry, depth, problem, signature, related, frames, facts)
    frame = diagnosis.innermost_frame
    if cause == "unknown" and frame and activity_of(frame) == "downloading":
        diagnosis.depth, diagnosis.reasoning = Depth.REASON, [say("reason.downloading")]
    elif cause != "unknown" and not signature:
        diagnosis.reasoning = [say("reason.by_words")]
    return diagnosis.place_in(failure)


def _read(entries: list[Entry], failure: Failure, meanings: Meanings) -> list[Read]:
    firsts: dict[tuple[str, str | None], Entry] = {}
    for entry in entries:
        if len(firsts) < RELATED or entry.kind == "exception":
            firsts.setdefault((entry.message, entry.level), entry)
    return [(entry, meanings.of(entry, failure.test)) for entry in firsts.values()]


def _namer(root: Candidate, cause: Cause, lines: list[Read]) -> Meaning | None:
    """The message whose signature backs the cause. A harness announces a golden's failure above the exception."""
    own = root.meaning.signature
    if cause in SETUP_CAUSES or (
        own and own.cause and own.cause != cause and not root.meaning.rest and not own.is_broad
    ):
        named = (meaning for entry, meaning in lines if meaning.signature and may_be_root(entry, meaning))
        if first := next((each for each in named if each.signature and each.signature.cause == cause), None):
            return first
    return root.meaning if own and own.cause == cause else None


def _depth(root: Candidate, cause: Cause, signature: Signature | None) -> Depth:
    grade = grade_of(clue_of(root))
    if signature and cause in SETUP_CAUSES:
        return Depth.REASON if signature.role == "cause" else Depth.SYMPTOM
    if signature:
        return _DEPTHS.get(clue_of(root).role, Depth.WRAPPER)
    if grade in ("code", "wrapper", "cascade") or (cause == "unknown" and grade != "foreign"):
        return Depth.WRAPPER
    is_vague = cause in _SYMPTOMS or grade == "vague" or "is terse" in root.traits
    return Depth.SYMPTOM if is_vague and cause != "unknown" else Depth.REASON


def _from_plog(cause: Cause, depth: Depth, plog: list[Read]) -> list[Read]:
    """Beside a reason, only a plog that tells of the same one is evidence."""
    if depth != Depth.REASON:
        return plog
    causes = [_related(*line).cause for line in plog]
    return [line for line, each in zip(plog, causes, strict=True) if each in (None, cause)] if cause in causes else []


def _related(entry: Entry, meaning: Meaning) -> Related:
    signature = meaning.signature
    is_error = may_be_root(entry, meaning) and bool(signature or entry.level)
    cause = signature.cause if signature else None
    if is_error and not cause and (meaning.rest or not signature) and max(meaning.words) > 0.5:
        label = LABELS[meaning.words.index(max(meaning.words))]
        cause = next((each for each in CAUSES if each == label), None)
    return Related(entry, meaning.matches, cause if is_error else None, is_error)


def _without_name(message: str, test: str) -> str:
    if not test or test not in message:
        return message
    return re.sub(rf"(?<![A-Za-z\d]){re.escape(test)}(?![A-Za-z\d])", "", message)


def _distance(root: Entry, entry: Entry) -> tuple[bool, int]:
    return entry.file != root.file, abs(entry.line - root.line)
