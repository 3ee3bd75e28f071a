"""Finds the independent failures in a log that has no cases and modes to divide it."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from analyzer.ranking import phrasing
from analyzer.ranking.clues import Clue, Reader, Weight
from analyzer.ranking.diagnosis import certain
from analyzer.ranking.roots import NEARBY, REFINABLE, Weighed, diagnosis_of, is_aftermath
from analyzer.records.entries import Entry
from analyzer.records.tests import Failure
from analyzer.records.times import shifted
from analyzer.records.vocabulary import ARGUMENT_CAUSES, Cause
from analyzer.signatures.ids import SHUT_DOWN

QUIET_SECONDS = 5
QUIET_LINES = 100
LONGEST_LEAD_UP = 300  # lines of errors before an exception that can still be part of its report
CLASSIFIED = 300  # distinct messages of one log that the classifier reads
GOES_ON = 5  # lines after a remark that show that the program survived it
DOUBTED = 0.7  # the share of its probability that a cause keeps when only a remark names it

# After any failure, other processes wait, lose their peers and die.
_AFTERMATH: frozenset[Cause] = frozenset({"timeout", "communication", "process_crash", "device_unavailable", "unknown"})
# After these, nothing that the process says can be trusted.
_FATAL: frozenset[Cause] = frozenset({"kernel_fault", "device_unavailable"})


def incidents(entries: list[Entry]) -> Iterator[list[Entry]]:
    """Runs of entries, divided where a new traceback starts or the log falls quiet."""
    current: list[Entry] = []
    report, last_time, quiet_after = None, "", ""
    for entry in entries:
        if entry.time and entry.time[:19] != last_time:
            is_new = bool(quiet_after) and entry.time > quiet_after
            last_time, quiet_after = entry.time[:19], shifted(entry.time, QUIET_SECONDS)
        else:
            is_new = not entry.time and bool(current) and entry.line - current[-1].line > QUIET_LINES
        if entry.kind == "exception" and current and report != entry.first_line:
            is_new |= report is not None or entry.line - current[0].line > LONGEST_LEAD_UP
        if is_new and current:
            yield current
            current, report = [], None
        current.append(entry)
        if entry.kind == "exception":
            report = entry.first_line
    if current:
        yield current


def whole_log_diagnoses(failure: Failure, reader: Reader) -> list[Weighed]:
    diagnoses: list[Weighed] = []
    seen: set[str] = set()
    budget = CLASSIFIED
    last_resort: Weighed | None = None
    entries = failure.entries
    for incident in incidents(entries):
        if all(entry.message in seen for entry in incident):
            continue
        seen.update(entry.message for entry in incident)
        clues = reader.clues(incident, failure, max(budget, 0))
        budget -= len({clue.meaning for clue in clues if not clue.meaning.matches and clue.entry.level == "error"})
        remarks = _stray_remarks(clues)
        diagnosis = diagnosis_of([clue for clue in clues if clue not in remarks], failure, reader.model)
        if diagnosis and not _is_orderly_end(diagnosis):
            _add(diagnoses, diagnosis)
        if remarks and not last_resort:
            survived = {clue for clue in remarks if not diagnosis and _was_survived(clue, entries[-1])}
            if survived != remarks:
                last_resort = diagnosis_of([clue for clue in clues if clue not in survived], failure, reader.model)
    if last_resort and all(diagnosis.weight < Weight.HINT for diagnosis in diagnoses):
        for diagnosis in diagnoses:
            last_resort.absorb(diagnosis)
        return [_doubted(last_resort)]
    return diagnoses or _unanswered_notice(entries, failure, reader)


def _stray_remarks(clues: list[Clue]) -> set[Clue]:
    """Libraries print warnings without a level, in the words of errors. These stand apart from every real one."""
    remarks = {clue for clue in clues if clue.weight and _is_remark(clue)}
    if not remarks:
        return remarks
    alarms = [clue.entry for clue in clues if clue.weight and clue not in remarks]
    # An exception's report starts with its traceback.
    lines = sorted(
        [entry.line for entry in alarms] + [e.first_line for e in alarms if e.kind == "exception" and e.first_line]
    )
    return {
        clue
        for clue in remarks
        if bisect_left(lines, clue.entry.line - NEARBY) == bisect_left(lines, clue.entry.line + NEARBY + 1)
    }


def _is_remark(clue: Clue) -> bool:
    if clue.entry.level or clue.cause == "precision_mismatch" or phrasing.is_test_verdict(clue.entry.message):
        return False
    return not clue.signature or (clue.signature.is_broad and clue.cause in ARGUMENT_CAUSES)


def _was_survived(remark: Clue, last: Entry) -> bool:
    return last.line - remark.entry.line >= GOES_ON and not phrasing.says_failed(remark.entry.message)


def _doubted(diagnosis: Weighed) -> Weighed:
    probabilities = {cause: DOUBTED * value for cause, value in diagnosis.probabilities.items()}
    probabilities["unknown"] = probabilities.get("unknown", 0.0) + 1 - DOUBTED
    return replace(diagnosis, probabilities=probabilities)


def _is_orderly_end(diagnosis: Weighed) -> bool:
    """vLLM's client reports the death of an engine that it has just shut down."""
    return diagnosis.weight == Weight.CASCADE and any(
        clue.signature and clue.signature.id == SHUT_DOWN and clue.entry.line < diagnosis.root.line
        for clue in diagnosis.clues
    )


def _unanswered_notice(entries: list[Entry], failure: Failure, reader: Reader) -> list[Weighed]:
    """A notice that work has stalled is harmless once the work goes on. As a log's last word, it is a hang."""
    meaning = reader.meaning(entries[-1]) if entries else None
    if not (
        meaning and meaning.signature and (meaning.signature.role, meaning.signature.cause) == ("context", "timeout")
    ):
        return []
    diagnosis = diagnosis_of(
        [Clue(entries[-1], meaning, Weight.HINT, "timeout", meaning.signature)], failure, reader.model
    )
    return [replace(diagnosis, probabilities=certain("timeout", 0.6, "unknown", "communication"))] if diagnosis else []


def _add(diagnoses: list[Weighed], new: Weighed) -> None:
    if not diagnoses:
        diagnoses.append(new)
        return
    index = next((at for at, known in enumerate(islice(diagnoses, 200)) if _same(known, new)), None)
    if index is None and _explains(new, diagnoses[-1]):
        index = len(diagnoses) - 1
    if index is not None:
        known = diagnoses[index]
        if new.weight > known.weight:
            diagnoses[index], known, new = new, new, known
        known.absorb(new)
    elif diagnoses[-1].cause not in _FATAL and _is_independent(new):
        diagnoses.append(new)
    elif new.weight <= Weight.HINT:
        diagnoses[-1].absorb(new)


def _is_independent(later: Weighed) -> bool:
    needed = Weight.SYMPTOM if later.cause == "kernel_fault" else Weight.CAUSE
    return later.weight >= needed and later.cause not in _AFTERMATH


def _same(known: Weighed, new: Weighed) -> bool:
    if known.cause != new.cause or known.cause == "unknown":
        return False
    if known.cause in _FATAL or known.cause in _AFTERMATH:
        return True
    apis = {known.facts.get("api"), new.facts.get("api")} - {None}
    both_exact = known.signature and new.signature and min(known.weight, new.weight) >= Weight.CAUSE
    return len(apis) < 2 and (known.problem == new.problem or not both_exact)


def _explains(new: Weighed, known: Weighed) -> bool:
    """Whether a later report gives the reason that an earlier one lacked."""
    if known.weight < Weight.HINT or (known.cause == "unknown" and known.weight != Weight.FOREIGN):
        return new.weight > known.weight
    if (
        known.weight >= Weight.LIKELY
        or new.weight <= known.weight
        or is_aftermath(known.cause, known.weight, new.cause)
    ):
        return False
    if new.cause in _AFTERMATH:
        return known.cause in ("process_crash", "unknown") or known.weight == Weight.GUESS
    return (
        known.cause in REFINABLE or known.weight <= Weight.GUESS or (known.cause in _AFTERMATH and bool(new.signature))
    )
