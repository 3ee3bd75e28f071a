"""Negative cases, whose arguments the API is meant to reject."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from analyzer.cases.outcome import Outcome
from analyzer.cases.record import CaseRecord
from analyzer.diagnosis.circumstances import Circumstances
from analyzer.diagnosis.clues import Weight
from analyzer.diagnosis.confidence import certain
from analyzer.diagnosis.facts import complete_facts, masked
from analyzer.diagnosis.landmarks import ACCEPTED
from analyzer.diagnosis.roots import Verdict
from analyzer.diagnosis.status import Ruling
from analyzer.records import lazy
from analyzer.records.events import Event
from analyzer.records.vocabulary import ARGUMENT_CAUSES
from analyzer.records.wording import say

_EXPECTS_ERROR = lazy.pattern(r"(?ai)(?<!\w)expect_error(?!\w|\s*[=:]\s*(?:false|no|off|0)\b)")
# Cells of a mode that gave an output, although nothing was compared with it.
_GAVE_OUTPUT = ("SUPPRESSED", "GOLDEN_", "UNSUPPORTED")


def is_negative(record: CaseRecord, patterns: Sequence[str]) -> bool:
    by_name = record.is_named and any(fnmatchcase(record.name, pattern) for pattern in patterns)
    return by_name or bool(_EXPECTS_ERROR.search(record.context.get("remark", "")))


def judge_negative(ruling: Ruling, record: CaseRecord, outcome: Outcome) -> None:
    # The golden may well refuse the same arguments.
    verdicts = [verdict for verdict in ruling.verdicts if verdict.cause != "golden_error"]
    gave_output = outcome.compared or any(cell.message.startswith(_GAVE_OUTPUT) for cell in outcome.cells.values())
    if verdicts and not gave_output and all(_is_rejection(record, outcome, verdict) for verdict in verdicts):
        ruling.status, ruling.verdicts = "expected_failure", []
        ruling.notes = [say("note.rejected_as_expected", message=masked(verdicts[0].root.message)[:200])]
    elif (
        not verdicts
        and outcome.verdict
        and ruling.status != "unverified"
        and (gave_output or ruling.status == "passed")
    ):
        ruling.status, ruling.verdicts = "failed", [_accepted(outcome.verdict)]


def _is_rejection(record: CaseRecord, outcome: Outcome, verdict: Verdict) -> bool:
    at = Circumstances(record, outcome, verdict)
    return verdict.cause in ARGUMENT_CAUSES and not (at.only_auxiliary and not at.is_own)


def _accepted(status_line: Event) -> Verdict:
    probabilities = certain("unknown", 0.7, "argument_invalid", "case_invalid")
    verdict = Verdict("unknown", probabilities, status_line, Weight.CAUSE, ACCEPTED)
    verdict.summary, verdict.advice = say("summary.accepted"), [say("advice.accepted")]
    complete_facts(verdict)
    return verdict
