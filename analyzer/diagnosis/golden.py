"""A test in a suite computes its own golden, so only its traceback shows that this is what failed."""

from analyzer.knowledge.operators import computes_golden
from analyzer.ranking.diagnosis import Diagnosis, certain
from analyzer.records.vocabulary import ARGUMENT_CAUSES
from analyzer.records.wording import say

CONFIDENCE = 0.9

# The others may surface in any call: a fault of the device or the machine, or a comparison.
_OWN_DOING = ARGUMENT_CAUSES | {"unknown", "op_missing", "case_invalid"}


def recognise_golden(diagnosis: Diagnosis) -> None:
    is_from_cann = diagnosis.facts["codes"] or "api" in diagnosis.facts
    if diagnosis.cause not in _OWN_DOING or is_from_cann or not (frame := computes_golden(diagnosis.frames)):
        return
    diagnosis.probabilities = certain("golden_error", CONFIDENCE, *dict.fromkeys((diagnosis.cause, "unknown")))
    diagnosis.cause, diagnosis.summary = "golden_error", say("golden_error.summary")
    diagnosis.advice, diagnosis.missing = [say("golden_error.advice")], []
    diagnosis.context.append(frame)
