"""Negative cases, whose arguments the API is meant to reject."""

from analyzer.diagnosis.circumstances import Circumstances
from analyzer.diagnosis.facts import complete_facts
from analyzer.ranking.diagnosis import Depth, Diagnosis, certain
from analyzer.records.entries import Entry
from analyzer.records.tests import Test
from analyzer.records.vocabulary import ARGUMENT_CAUSES
from analyzer.records.wording import say

ACCEPTED = "accepted"


def _of_the_api(diagnoses: list[Diagnosis]) -> list[Diagnosis]:
    """The golden may well refuse the same arguments."""
    return [diagnosis for diagnosis in diagnoses if diagnosis.cause != "golden_error"]


def was_rejected(test: Test, diagnoses: list[Diagnosis]) -> Diagnosis | None:
    """The rejection, if it is all that happened."""
    own = _of_the_api(diagnoses)
    is_clean = all(_is_rejection(Circumstances(test, diagnosis)) for diagnosis in own)
    return own[0] if own and is_clean and not test.gave_output else None


def _is_rejection(at: Circumstances) -> bool:
    return at.diagnosis.cause in ARGUMENT_CAUSES and not (at.only_auxiliary and not at.is_own)


def was_accepted(test: Test, diagnoses: list[Diagnosis]) -> bool:
    if not diagnoses:
        return test.status == "passed" or (test.gave_output and test.status != "unverified")
    return test.gave_output and not _of_the_api(diagnoses)


def accepted(status_line: Entry) -> Diagnosis:
    probabilities = certain("unknown", 0.7, "argument_invalid", "case_invalid")
    diagnosis = Diagnosis("unknown", probabilities, status_line, Depth.REASON, ACCEPTED)
    diagnosis.summary, diagnosis.advice = say("summary.accepted"), [say("advice.accepted")]
    complete_facts(diagnosis)
    return diagnosis
