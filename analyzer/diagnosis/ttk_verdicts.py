"""The verdicts of one ttk case: one for each independent cause, across its modes and files."""

from msgspec.structs import replace

from analyzer.cases.failures import Failure, FailureFinder, mode_in, run_order
from analyzer.cases.outcome import Outcome
from analyzer.cases.record import CaseRecord
from analyzer.diagnosis.blame import KILLED
from analyzer.diagnosis.clues import Clue, Reader, Weight
from analyzer.diagnosis.facts import masked
from analyzer.diagnosis.landmarks import COLUMN_MESSAGES, hides_behind_pass
from analyzer.diagnosis.merging import merged
from analyzer.diagnosis.precision import precision_verdict
from analyzer.diagnosis.roots import Verdict, choose_root, reach_verdict
from analyzer.diagnosis.status import Ruling
from analyzer.diagnosis.unexplained import last_activity, unexplained_verdict
from analyzer.records.events import ENTRY_KINDS, Event
from analyzer.records.wording import say

CLASSIFIED = 40  # distinct messages of one failure that the classifier reads

_COUNTED = ("PASS", "FAIL", "PROFILE_CRASH", "COMPILE_FAILURE", "TIMEOUT", "CRASHED AT", "ERROR:", "INVALID")


def failures_to_judge(case: CaseRecord, outcome: Outcome, finder: FailureFinder) -> list[Failure] | None:
    """None for a case in which nothing at all went wrong."""
    return None if outcome.ttk_saw_no_failure and _is_quiet(case, outcome) else finder.failures(case, outcome)


def rule_on_ttk_case(
    case: CaseRecord, outcome: Outcome, failures: list[Failure], finder: FailureFinder, reader: Reader
) -> Ruling:
    ruling = Ruling(verdicts=_verdicts(case, outcome, failures, reader))
    if outcome.ttk_saw_no_failure:
        _keep_what_ttk_hides(ruling, outcome)
    elif not ruling.verdicts and not case.read_whole:
        return ruling
    elif not ruling.verdicts or (outcome.status is None and _went_on_after(case, ruling.verdicts)):
        last = unexplained_verdict(case, outcome, finder, reader)
        if all(known.cause != last.cause for known in ruling.verdicts):
            ruling.verdicts.append(last)
    if ruling.verdicts and outcome.status and not outcome.status.upper().startswith(_COUNTED):
        ruling.notes.append(say("note.counted_as_skip"))
    return ruling


def _is_quiet(case: CaseRecord, outcome: Outcome) -> bool:
    has_bad_verdict = outcome.wrong or not outcome.columns.keys().isdisjoint(COLUMN_MESSAGES)
    return not has_bad_verdict and not any(event.kind in ENTRY_KINDS for event in case.events)


def _keep_what_ttk_hides(ruling: Ruling, outcome: Outcome) -> None:
    """Most errors in a case that ttk did not fail were survived."""
    failed_modes = {mode for mode, status in outcome.modes.items() if status == "failed"}
    verdicts, ruling.verdicts = ruling.verdicts, []
    for verdict in verdicts:
        if hides_behind_pass(verdict) or verdict.cause == "precision_mismatch" or failed_modes & set(verdict.modes):
            verdict.reasoning.append(say("reason.despite_pass", status=outcome.status or ""))
            ruling.verdicts.append(verdict)
        elif verdict.cause == "golden_error" and outcome.status == "PASS":
            ruling.notes.append(say("note.plugin", message=masked(verdict.root.message)[:200]))


def _went_on_after(case: CaseRecord, verdicts: list[Verdict]) -> bool:
    """Whether a case without a verdict started more work after its last error."""
    if any(verdict.cause == "case_invalid" for verdict in verdicts):
        return False  # a worker takes up a refused case only to write its row
    errors = (clue.event.logged or "" for verdict in verdicts for clue in verdict.clues if clue.weight)
    last_error = max(errors, default="")
    return any(event.kind in ("phase", "inputs") and (event.logged or "") > last_error for event in case.events)


def _verdicts(case: CaseRecord, outcome: Outcome, failures: list[Failure], reader: Reader) -> list[Verdict]:
    """Verdicts on every error, whether or not ttk failed the case for it."""
    verdicts = []
    for failure in failures:
        verdict = _failure_verdict(case, failure, reader)
        survived = failure.mode and (outcome.modes.get(failure.mode) == "passed" or failure.mode in outcome.wrong)
        if verdict and (not survived or hides_behind_pass(verdict)):
            verdicts.append(verdict)
    for key, message in COLUMN_MESSAGES.items():
        column = outcome.columns.get(key)
        if column and (verdict := reach_verdict(reader.clues([replace(column, message=message)]), reader.model)):
            verdict.modes = [column.mode] if column.mode else []
            verdicts.append(verdict)
    if outcome.wrong:  # a plugin's comparison logs its own error, which says less than the metrics do
        verdicts = [verdict for verdict in verdicts if verdict.cause != "precision_mismatch"]
        verdicts += [precision_verdict(case, outcome, mode) for mode in outcome.wrong]
    verdicts = merged(verdicts, run_order(case))
    for verdict in verdicts:
        if verdict.cause in ("process_crash", "timeout"):
            _locate_death(case, verdict)
    return verdicts


def _failure_verdict(case: CaseRecord, failure: Failure, reader: Reader) -> Verdict | None:
    clues = reader.clues(_without_harmless_records(failure.entries, reader), CLASSIFIED)
    own = choose_root(clues)
    if not own and failure.is_logged and not any(line.in_cell for line in failure.plog):
        return None  # only harmless records, so what the plog holds for that time failed nothing
    if failure.plog:
        clues = _with_plog(clues, own, reader.clues(failure.plog, CLASSIFIED), verified=bool(failure.start))
    if own and own.weight < Weight.LIKELY and case.stray:
        stray = reader.clues([event for event in case.stray if event.kind in ENTRY_KINDS], CLASSIFIED)
        clues += [clue for clue in stray if clue.signature and clue.event.pid in (None, *case.pids)]
    verdict = reach_verdict(clues, reader.model)
    if verdict:
        verdict.modes, verdict.phase = [failure.mode] if failure.mode else [], failure.phase
        if failure.stale and verdict.weight < Weight.LIKELY:
            verdict.reasoning.append(say("reason.stale"))
    return verdict


def _without_harmless_records(entries: list[Event], reader: Reader) -> list[Event]:
    """The traceback of something that ttk itself calls harmless is harmless too."""
    harmless = set()
    for entry in entries:
        if entry.line == entry.report and not entry.in_cell:
            signature = reader.meaning(entry).signature
            if signature and (signature.component, signature.role) == ("ttk", "noise"):
                harmless.add(entry.logged)
    return [entry for entry in entries if entry.in_cell or entry.logged not in harmless] if harmless else entries


def _with_plog(clues: list[Clue], own: Clue | None, plog: list[Clue], verified: bool) -> list[Clue]:
    """The plog may give the reason that the call's own text lacks; it does not overrule one that it gives."""
    from_cann = any(clue.event.kind == "cann" or (clue.event.pid and clue.event.time) for clue in clues)
    is_foreign = own and own.weight in (Weight.GUESS, Weight.FOREIGN) and not from_cann and not verified
    if own and (own.weight >= Weight.CAUSE or is_foreign):
        agrees = any(clue.cause == own.cause for clue in plog)
        return clues + [clue for clue in plog if agrees and clue.cause in (None, own.cause)]
    return clues + plog


def _locate_death(case: CaseRecord, verdict: Verdict) -> None:
    """Adds where the worker was when it died: a result row does not say, but its log stops there."""
    if not verdict.phase and (last := last_activity(case)).kind in ("phase", "inputs"):
        mode = mode_in(case, last)
        verdict.phase, verdict.modes = last.phase, verdict.modes or ([mode] if mode else [])
    if verdict.cause == "process_crash":
        dump = [event for event in case.stray if event.kind == "frame" or "Fatal Python" in event.message]
        verdict.context += dump[:2]
        if not dump and verdict.facts.get("signal") not in KILLED:
            verdict.missing.append(say("missing.stack"))
