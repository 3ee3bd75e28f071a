"""The verdict on a case that failed, or never finished, without an error of its own."""

from analyzer.cases.failures import Failure, FailureFinder, mode_in
from analyzer.cases.outcome import Outcome
from analyzer.cases.record import CaseRecord
from analyzer.diagnosis.clues import Reader, Weight
from analyzer.diagnosis.confidence import certain
from analyzer.diagnosis.landmarks import NO_VERDICT
from analyzer.diagnosis.roots import Verdict, reach_verdict
from analyzer.records.events import ENTRY_KINDS, Event
from analyzer.records.wording import say

HUNG_SECONDS = 300


def last_activity(case: CaseRecord) -> Event:
    timed = [event for event in case.events if event.kind not in ("definition", "progress")]
    return max(timed or case.events, key=lambda event: event.logged or "")


def unexplained_verdict(case: CaseRecord, outcome: Outcome, finder: FailureFinder, reader: Reader) -> Verdict:
    last = outcome.verdict or last_activity(case)
    failure = Failure(None if outcome.verdict else mode_in(case, last), last.phase)
    failure.entries = [event for event in case.stray if event.kind in ENTRY_KINDS]
    finder.join_plog(case, failure)
    verdict = reach_verdict(reader.clues(failure.entries + failure.plog, budget=40), reader.model)
    if verdict and verdict.cause != "unknown":
        verdict.context.append(last)
    elif hung := _hung(case):
        verdict = hung
    elif not verdict or verdict.weight < Weight.GUESS:
        verdict = _no_reason(last, has_status=outcome.verdict is not None)
    verdict.modes, verdict.phase = [failure.mode] if failure.mode else [], verdict.phase or failure.phase
    return verdict


def _hung(case: CaseRecord) -> Verdict | None:
    """A long wait for the lock only means that another worker holds the device."""
    for row in case.of_kind("progress"):
        if row.data and row.data["seconds"] >= HUNG_SECONDS and row.phase != "OnAcquireLock":
            summary = say("summary.hung", phase=row.phase or "", seconds=row.data["seconds"])
            probabilities = certain("timeout", 0.75, "unknown", "process_crash")
            return Verdict("timeout", probabilities, row, Weight.SYMPTOM, "hung", phase=row.phase, summary=summary)
    return None


def _no_reason(last: Event, has_status: bool) -> Verdict:
    return Verdict(
        "unknown",
        certain("unknown", 0.6, "process_crash", "timeout"),
        last,
        Weight.UNREAD,
        "no reason" if has_status else NO_VERDICT,
        summary=say("summary.no_reason" if has_status else "summary.no_verdict"),
        missing=[say("missing.exception" if has_status else "missing.console")],
        advice=[say("advice.rerun")],
    )
