"""The harness's word on each mode, corrected by what the errors show."""

from analyzer.ranking.diagnosis import Diagnosis
from analyzer.records.tests import NO_VERDICT, Test
from analyzer.records.vocabulary import GRAPH_MODES, MODES, Mode, ModeStatus


def settled_modes(test: Test, diagnoses: list[Diagnosis]) -> dict[Mode, ModeStatus]:
    modes = dict(test.modes)
    for diagnosis in diagnoses:
        for mode in list(diagnosis.modes):
            if diagnosis.cause == "case_invalid" and not (test.layer == "framework" and mode in GRAPH_MODES):
                modes.pop(mode, None)  # its result holds the refusal, but nothing ran
                diagnosis.modes.remove(mode)
            elif diagnosis.cause == "golden_error":
                modes[mode] = "unknown"
            elif diagnosis.cause != "precision_mismatch" and diagnosis.problem != NO_VERDICT:
                modes[mode] = "failed"
    return {mode: modes[mode] for mode in MODES if mode in modes}
