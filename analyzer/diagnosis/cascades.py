"""ttk keeps a worker after a device fault, so the cases that follow in it fail too."""

from typing import NamedTuple

from msgspec import Struct

from analyzer.cases.failures import shifted
from analyzer.cases.record import CaseRecord
from analyzer.diagnosis.circumstances import Circumstances
from analyzer.diagnosis.clues import Weight
from analyzer.diagnosis.landmarks import OUT_OF_BOUNDS, is_from
from analyzer.diagnosis.operators import same_operator
from analyzer.records.report import Finding, Reading
from analyzer.records.vocabulary import Lang
from analyzer.records.wording import say

MAX_IDLE = 3600  # seconds after which the same pid is taken for another run's


class _Fault(Struct):
    case: str
    finding: Finding
    last_seen: str | None
    successes: int  # how many cases had run well before it


class Bearing(NamedTuple):
    """What a finding's circumstances say of the device."""

    breaks_device: bool
    names_own_kernel: bool
    is_vague: bool


def bearing_of(at: Circumstances) -> Bearing:
    breaks_device = at.on_device and not is_from(at.verdict, OUT_OF_BOUNDS)
    return Bearing(breaks_device, bool(at.named and at.is_own), at.verdict.weight < Weight.CAUSE)


def _device_codes(finding: Finding) -> set[str]:
    return {code for code in finding.codes if code.startswith("507")}


class Cascades:
    """Give it the cases in the order they ran."""

    def __init__(self, lang: Lang) -> None:
        self._lang = lang
        self._faults: dict[int, _Fault] = {}
        self._successes = 0

    def device_worked(self, case: CaseRecord) -> None:
        self._successes += 1
        for pid in case.pids:
            self._faults.pop(pid, None)

    def traced(self, case: CaseRecord, finding: Finding, bearing: Bearing) -> Finding:
        """The finding, put down to an earlier case's fault if it is that fault again."""
        if not case.is_named or case.route in ("kernel", "geir"):  # there a fault ends the process that met it
            return finding
        pids = case.pids or case.quoted_pids
        for pid in pids:
            fault = self._faults.get(pid)
            if fault and self._may_persist(fault, case, bearing) and _is_repeat(finding, bearing, fault.finding):
                fault.last_seen = case.ended
                return self._victim(finding, fault, pid)
        if bearing.breaks_device or (finding.cause == "device_unavailable" and _device_codes(finding)):
            self._faults |= dict.fromkeys(pids, _Fault(case.name, finding, case.ended, self._successes))
        return finding

    def _may_persist(self, fault: _Fault, case: CaseRecord, bearing: Bearing) -> bool:
        if fault.case == case.name:
            return False
        if fault.last_seen and case.started:
            return case.started <= shifted(fault.last_seen, MAX_IDLE)
        # A passing row has no pid, so it may have been this worker's: then a new report on its own kernel is new.
        return self._successes == fault.successes or not bearing.names_own_kernel

    def _victim(self, finding: Finding, fault: _Fault, pid: int) -> Finding:
        first = fault.finding
        reason, advice = say("reason.cascade", culprit=fault.case, pid=pid), say("advice.cascade", culprit=fault.case)

        def sentences(lang: Lang) -> dict[str, object]:
            return {"reasoning": [reason[lang]], "advice": [advice[lang]], "missing": []}

        other: Lang = "zh" if self._lang == "en" else "en"
        lead = Reading(cause=first.cause, category=first.category, probability=first.confidence)
        update = {key: getattr(first, key) for key in ("cause", "category", "confidence", "fingerprint", "summary")}
        update |= sentences(self._lang) | {
            "caused_by": fault.case,
            "operator_at_fault": False,
            "translation": first.worded(other).model_copy(update=sentences(other)),
            "ranking": [lead, *(reading for reading in first.ranking if reading.cause != first.cause)],
        }
        return finding.model_copy(update=update)


def _is_repeat(finding: Finding, bearing: Bearing, first: Finding) -> bool:
    kernel, first_kernel = finding.facts.get("kernel"), first.facts.get("kernel")
    if kernel and first_kernel and not same_operator(kernel, first_kernel):
        return False
    codes, first_codes = _device_codes(finding), _device_codes(first)
    if finding.cause == first.cause:
        return bearing.is_vague or not (codes and first_codes and codes.isdisjoint(first_codes))
    return bearing.is_vague and not codes.isdisjoint(first_codes)
