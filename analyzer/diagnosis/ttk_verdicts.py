"""The verdicts of one ttk case: one for each independent cause, across its modes and files."""

from dataclasses import replace

from analyzer.cases.failures import Failure, FailureFinder
from analyzer.cases.outcome import Outcome
from analyzer.cases.record import CaseRecord
from analyzer.diagnosis.clues import Clue, Reader, Weight
from analyzer.diagnosis.precision import precision_verdict
from analyzer.diagnosis.roots import Verdict, certain, choose_root, reach_verdict
from analyzer.diagnosis.wording import say
from analyzer.records.events import ENTRY_KINDS, Event
from analyzer.records.vocabulary import MODES

HUNG_SECONDS = 300
_COLUMNS = {"deterministic": "deterministic_status=FAIL", "memory_status": "memory_oob_status=FAIL"}


def hides_behind_pass(verdict: Verdict) -> bool:
    """The failures that ttk logs, and passes the case all the same."""
    wrote_outside = verdict.signature and verdict.signature.id.startswith("ttk.out-of-bounds")
    return verdict.cause == "nondeterminism" or bool(wrote_outside)


def ttk_verdicts(case: CaseRecord, outcome: Outcome, finder: FailureFinder, reader: Reader) -> list[Verdict]:
    """Verdicts on every error, whether or not ttk failed the case for it."""
    failed = [mode for mode, status in outcome.modes.items() if status == "failed" and mode not in outcome.wrong]
    verdicts = []
    for failure in finder.failures(case, failed):
        verdict = _failure_verdict(case, failure, reader)
        survived = failure.mode and (outcome.modes.get(failure.mode) == "passed" or failure.mode in outcome.wrong)
        if verdict and (not survived or hides_behind_pass(verdict)):
            verdicts.append(verdict)
    for key, message in _COLUMNS.items():
        column = outcome.columns.get(key)
        if column and (verdict := reach_verdict(reader.clues([replace(column, message=message)]), reader.model)):
            verdict.modes = [column.mode] if column.mode else []
            if not any(known.cause == verdict.cause for known in verdicts):
                verdicts.append(verdict)
    # A plugin's comparison logs its own error, which says less than the metrics do.
    if outcome.wrong:
        verdicts = [verdict for verdict in verdicts if verdict.cause != "precision_mismatch"]
    verdicts += [precision_verdict(case, outcome, mode) for mode in outcome.wrong]
    return _merged(verdicts)


def _failure_verdict(case: CaseRecord, failure: Failure, reader: Reader) -> Verdict | None:
    clues = reader.clues(failure.entries, budget=40)
    own = choose_root(clues)
    if failure.plog and (own or failure.is_logged or not failure.entries or failure.plog[0].in_cell):
        clues = _with_plog(clues, own, reader.clues(failure.plog, budget=40), verified=bool(failure.start))
    if own and own.weight < Weight.LIKELY and case.stray:
        stray = reader.clues([event for event in case.stray if event.kind in ENTRY_KINDS], budget=10)
        clues += [clue for clue in stray if clue.signature and clue.event.pid in (None, *case.pids)]
    verdict = reach_verdict(clues, reader.model)
    if not verdict:
        return None
    verdict.modes, verdict.phase = [failure.mode] if failure.mode else [], failure.phase
    if verdict.cause == "process_crash":
        dump = [event for event in case.stray if event.kind == "frame" or "Fatal Python" in event.message]
        verdict.context += dump[:2]
        if not dump and verdict.facts.get("signal") not in ("SIGKILL", "-9"):
            verdict.missing.append(say("missing.stack"))
    if failure.stale and verdict.weight < Weight.LIKELY:
        verdict.reasoning.append(say("reason.stale"))
    return verdict


def _with_plog(clues: list[Clue], own: Clue | None, plog: list[Clue], verified: bool) -> list[Clue]:
    """The plog may give the reason that the call's own text lacks; it does not overrule one that it gives."""
    from_cann = any(clue.event.kind == "cann" or (clue.event.pid and clue.event.time) for clue in clues)
    is_foreign = own and own.weight in (Weight.GUESS, Weight.FOREIGN) and not from_cann and not verified
    if own and (own.weight >= Weight.CAUSE or is_foreign):
        agrees = any(clue.cause == own.cause for clue in plog)
        return clues + [clue for clue in plog if agrees and clue.cause in (None, own.cause)]
    return clues + plog


def _merged(verdicts: list[Verdict]) -> list[Verdict]:
    kept: list[Verdict] = []
    for verdict in sorted(verdicts, key=lambda verdict: (-verdict.weight, verdict.root.in_cell)):
        same = next((known for known in kept if _same_failure(known, verdict)), None)
        if same:
            same.absorb(verdict)
        else:
            kept.append(verdict)
    order = {id(verdict): index for index, verdict in enumerate(verdicts)}
    return sorted(kept, key=lambda verdict: (_stage(verdict), order[id(verdict)]))


def _stage(verdict: Verdict) -> int:
    if verdict.cause in ("case_invalid", "golden_error") and verdict.phase != "OnEagerComparison":
        return -1
    if verdict.cause == "precision_mismatch":  # comparison starts after every mode has run
        return len(MODES)
    return min(map(MODES.index, verdict.modes), default=0)


def _same_failure(known: Verdict, weaker: Verdict) -> bool:
    subjects = {verdict.facts.get("api") or verdict.facts.get("op") for verdict in (known, weaker)} - {None}
    if known.cause == weaker.cause and known.problem == weaker.problem and len(subjects) < 2:
        return True
    # A status cell repeats, in a word, what a record says in full.
    either_modeless = not known.modes or not weaker.modes
    only_repeats = weaker.weight < Weight.LIKELY and (either_modeless or set(weaker.modes) <= set(known.modes))
    if only_repeats and (weaker.cause in (known.cause, "unknown") or weaker.cause == "process_crash"):
        return not (weaker.modes and not weaker.root.in_cell and known.cause in ("golden_error", "precision_mismatch"))
    if either_modeless and weaker.root.in_cell and not known.root.in_cell:
        return known.cause == weaker.cause or any(_quotes(weaker.root, clue.event) for clue in known.clues)
    # The modes after a device fault fail on the same fault.
    return known.cause == "kernel_fault" and weaker.cause == "kernel_fault" and not hides_behind_pass(weaker)


def _quotes(cell: Event, logged: Event) -> bool:
    return cell.message[:80] in logged.message


def unexplained_verdict(case: CaseRecord, outcome: Outcome, finder: FailureFinder, reader: Reader) -> Verdict:
    """For a case that failed, or never finished, without an error of its own."""
    timed = [event for event in case.events if event.kind not in ("definition", "progress")]
    last = outcome.verdict or max(timed or case.events, key=lambda event: event.logged or "")
    failure = Failure(None if outcome.verdict else last.mode, last.phase)
    failure.entries = [event for event in case.stray if event.kind in ENTRY_KINDS]
    finder.join_plog(case, failure)
    clues = reader.clues(failure.entries + failure.plog, budget=40)
    verdict = reach_verdict(clues, reader.model)
    waiting = next((e for e in case.of_kind("progress") if e.data and e.phase != "OnAcquireLock"), None)
    if verdict and verdict.cause != "unknown":
        verdict.context.append(last)
    elif waiting and waiting.data and waiting.data["seconds"] >= HUNG_SECONDS:
        verdict = Verdict(
            "timeout", certain("timeout", 0.75, "unknown", "process_crash"), waiting, Weight.SYMPTOM, "hung"
        )
        verdict.summary = say("summary.hung", phase=waiting.phase or "", seconds=waiting.data["seconds"])
        failure.phase = waiting.phase
    elif not verdict or verdict.weight < Weight.GUESS:
        probabilities = certain("unknown", 0.6, "process_crash", "timeout")
        verdict = Verdict(
            "unknown", probabilities, last, Weight.UNREAD, "no reason" if outcome.verdict else "no verdict"
        )
        verdict.summary = say("summary.no_reason" if outcome.verdict else "summary.no_verdict")
        verdict.missing = [say("missing.exception" if outcome.verdict else "missing.console")]
        verdict.advice = [say("advice.rerun")]
    verdict.modes, verdict.phase = [failure.mode] if failure.mode else [], failure.phase
    return verdict
