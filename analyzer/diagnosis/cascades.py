"""ttk keeps a worker after a device fault, so the cases that follow in it fail too."""

from dataclasses import dataclass

from analyzer.cases.record import CaseRecord
from analyzer.diagnosis.blame import Circumstances
from analyzer.diagnosis.clues import Weight
from analyzer.diagnosis.operators import same_operator
from analyzer.diagnosis.wording import say
from analyzer.records.report import Finding, Reading
from analyzer.records.vocabulary import Lang


@dataclass
class _Fault:
    case: str
    finding: Finding


def _device_codes(finding: Finding) -> set[str]:
    return {code for code in finding.codes if code.startswith("507")}


class Cascades:
    """Give it the cases in the order they ran."""

    def __init__(self, lang: Lang) -> None:
        self._lang = lang
        self._faults: dict[int, _Fault] = {}

    def device_worked(self, case: CaseRecord) -> None:
        for pid in case.pids:
            self._faults.pop(pid, None)

    def traced(self, at: Circumstances, finding: Finding) -> Finding:
        """The finding, put down to an earlier case's fault if it is that fault again."""
        for pid in at.case.pids:
            fault = self._faults.get(pid)
            if fault and fault.case != at.case.name and _is_repeat(at, finding, fault.finding):
                return self._victim(finding, fault, pid)
        wrote_outside = (finding.signature or "").startswith("ttk.out-of-bounds")
        if (at.on_device and not wrote_outside) or (finding.cause == "device_unavailable" and _device_codes(finding)):
            for pid in at.case.pids:
                self._faults[pid] = _Fault(at.case.name, finding)
        return finding

    def _victim(self, finding: Finding, fault: _Fault, pid: int) -> Finding:
        first = fault.finding
        reason, advice = say("reason.cascade", culprit=fault.case, pid=pid), say("advice.cascade", culprit=fault.case)
        other: Lang = "zh" if self._lang == "en" else "en"
        translation = first.worded(other).model_copy(
            update={"reasoning": [reason[other]], "advice": [advice[other]], "missing": []}
        )
        others = [reading for reading in first.ranking if reading.cause != first.cause]
        lead = Reading(cause=first.cause, category=first.category, probability=first.confidence)
        return finding.model_copy(
            update={key: getattr(first, key) for key in ("cause", "category", "confidence", "fingerprint", "summary")}
            | {"reasoning": [reason[self._lang]], "advice": [advice[self._lang]], "missing": []}
            | {
                "caused_by": fault.case,
                "operator_at_fault": False,
                "translation": translation,
                "ranking": [lead, *others],
            }
        )


def _is_repeat(at: Circumstances, finding: Finding, first: Finding) -> bool:
    kernel, first_kernel = finding.facts.get("kernel"), first.facts.get("kernel")
    if kernel and first_kernel and not same_operator(kernel, first_kernel):
        return False
    shares_code = bool(_device_codes(finding) & _device_codes(first))
    if finding.cause == first.cause:
        return shares_code or not _device_codes(finding) or not _device_codes(first) or at.verdict.weight < Weight.CAUSE
    return shares_code and at.verdict.weight < Weight.CAUSE
