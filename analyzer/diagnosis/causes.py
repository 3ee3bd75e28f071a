"""The independent causes of one test's failures."""

from collections.abc import Iterator

from analyzer.diagnosis.blame import KILLED
from analyzer.diagnosis.facts import complete_facts
from analyzer.diagnosis.golden import recognise_golden
from analyzer.diagnosis.precision import wrong_values
from analyzer.ranking.diagnosis import Depth, Diagnosis, certain
from analyzer.ranking.merging import merged
from analyzer.ranking.ranker import Ranker
from analyzer.records.tests import Declared, Excuse, Failure, Test
from analyzer.records.vocabulary import Cause
from analyzer.records.wording import Text, say
from analyzer.signatures.ids import OUT_OF_BOUNDS, RUNS_DIFFER

_NOT_UNDONE_BY_WORK: tuple[Cause, ...] = ("kernel_fault", "process_crash", "precision_mismatch", "nondeterminism")
_OTHER_READINGS: tuple[Cause, ...] = ("unknown", "process_crash", "timeout")


def diagnose_test(test: Test, ranker: Ranker) -> tuple[list[Diagnosis], list[Text]]:
    """Its diagnoses in order of occurrence, and notes on the errors that it outlived."""
    found: list[Diagnosis] = []
    outlived: list[Diagnosis] = []
    for failure in test.failures:
        for diagnosis in _diagnoses(failure, test, ranker):
            (outlived if failure.is_outlived and not _is_inexcusable(diagnosis, failure.excuse) else found).append(
                diagnosis
            )
    if any(failure.comparison for failure in test.failures):  # an error about the same values says less
        found = [each for each in found if each.cause != "precision_mismatch" or (each.failure or Failure()).comparison]
    found = merged(found, test.mode_order)
    if test.fallback and (not found or (test.fallback.comparison and all(each.cause == "unknown" for each in found))):
        found = _diagnoses(test.fallback, test, ranker)
    for diagnosis in found:
        _add_circumstances(diagnosis, test)
        complete_facts(diagnosis)
        if test.operator_is_inferred:
            recognise_golden(diagnosis)
    return found, [] if found else list(_notes(outlived))


def _diagnoses(failure: Failure, test: Test, ranker: Ranker) -> list[Diagnosis]:
    if failure.comparison:
        return [wrong_values(failure.comparison, test).place_in(failure)]
    found = ranker.diagnoses(failure)
    declared = failure.declared
    if not declared:
        return found
    found = [each for each in found if each.cause not in declared.overrules]
    if found and (found[0].cause != "unknown" or (declared.cause == "unknown" and found[0].depth != Depth.WRAPPER)):
        found[0].context.append(declared.entry)
        return found
    return [_as_declared(declared).place_in(failure)]


def _as_declared(declared: Declared) -> Diagnosis:
    others = [cause for cause in _OTHER_READINGS if cause != declared.cause][:2]
    return Diagnosis(
        declared.cause,
        certain(declared.cause, declared.confidence, *others),
        declared.entry,
        Depth.WRAPPER if declared.cause == "unknown" else Depth.SYMPTOM,
        declared.problem,
        summary=declared.summary,
        missing=list(declared.missing),
        advice=list(declared.advice),
    )


def _is_inexcusable(diagnosis: Diagnosis, excuse: Excuse) -> bool:
    if excuse == "aftermath":
        return diagnosis.depth != Depth.WRAPPER
    is_sure = diagnosis.signature is not None and (diagnosis.root.level == "error" or not diagnosis.signature.is_broad)
    is_lasting = excuse == "work" and is_sure and diagnosis.cause in _NOT_UNDONE_BY_WORK
    return is_lasting or _is_proof(diagnosis)


def _is_proof(diagnosis: Diagnosis) -> bool:
    """What fails a test whatever its harness says. A device fault counts where the runtime itself logged it."""
    is_device_fault = diagnosis.cause == "kernel_fault" and diagnosis.signature and diagnosis.root.kind == "plog"
    return diagnosis.is_from((OUT_OF_BOUNDS, *RUNS_DIFFER)) or bool(is_device_fault and not diagnosis.root.quoted)


def _notes(outlived: list[Diagnosis]) -> Iterator[Text]:
    for diagnosis in outlived:
        if diagnosis.cause == "golden_error" and diagnosis.signature:
            yield say("note.plugin", message=diagnosis.root.message[:200])
    if first := next((each.root for each in outlived if each.failure and each.failure.is_whole_log), None):
        yield say("note.outlived", file=first.file, line=first.line, message=first.message[:200])


def _add_circumstances(diagnosis: Diagnosis, test: Test) -> None:
    failure = diagnosis.failure or Failure()
    diagnosis.context += filter(None, [test.closing_line])
    if failure.had_stale_lines and diagnosis.depth != Depth.REASON:
        diagnosis.reasoning.append(say("reason.stale"))
    if test.status not in ("failed", None):
        diagnosis.reasoning.append(say("reason.despite_pass", harness=test.harness, status=test.status_text or "PASS"))
    if diagnosis.cause in ("process_crash", "timeout") and not failure.is_whole_log and not failure.declared:
        _locate_death(diagnosis, failure, test)
    if diagnosis.cause == "process_crash" and diagnosis.facts.get("signal") in KILLED and test.memory_warning:
        diagnosis.cause, diagnosis.problem = "out_of_memory", "killed"
        diagnosis.probabilities = certain("out_of_memory", 0.9, "process_crash", "unknown")
        diagnosis.summary, diagnosis.advice = say("summary.killed_low_memory"), [say("advice.killed_low_memory")]
        diagnosis.reasoning.append(say("reason.killed_low_memory"))
        diagnosis.context.append(test.memory_warning)


def _locate_death(diagnosis: Diagnosis, failure: Failure, test: Test) -> None:
    """Adds where the process was when it died: a result row does not say, but its log stops there."""
    if not diagnosis.phase and (step := test.last_step):
        diagnosis.stage, diagnosis.phase = step.stage, step.phase
        diagnosis.modes = diagnosis.modes or ([step.mode] if step.mode else [])
    if diagnosis.cause == "process_crash":
        lines = [*failure.nearby, *failure.entries]
        stack = [entry for entry in lines if entry.kind == "frame" or "Fatal Python" in entry.message]
        diagnosis.context += stack[:2]
        if not stack and diagnosis.facts.get("signal") not in KILLED:
            diagnosis.missing.append(say("missing.stack"))
