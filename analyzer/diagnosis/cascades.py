"""A harness keeps its process after a device fault, so the tests that follow in it fail too."""

from msgspec import Struct

from analyzer.diagnosis.circumstances import Circumstances
from analyzer.knowledge.operators import same_operator
from analyzer.ranking.diagnosis import Depth
from analyzer.records.report import Finding, Reading
from analyzer.records.tests import Test
from analyzer.records.times import shifted
from analyzer.records.vocabulary import Lang
from analyzer.records.wording import say
from analyzer.signatures.ids import OUT_OF_BOUNDS

MAX_IDLE = 3600  # seconds after which the same pid is taken for another run's


class _Fault(Struct):
    case: str
    finding: Finding
    last_seen: str | None
    successes: int  # how many cases had run well before it


class DeviceState(Struct):
    """What a finding's circumstances say of the device."""

    breaks_device: bool
    names_own_kernel: bool
    is_vague: bool


def device_state(at: Circumstances) -> DeviceState:
    breaks_device = at.on_device and not at.diagnosis.is_from(OUT_OF_BOUNDS)
    return DeviceState(
        breaks_device, bool(at.named and at.is_own), at.diagnosis.depth != Depth.REASON or not at.diagnosis.signature
    )


def _device_codes(finding: Finding) -> set[str]:
    return {code for code in finding.codes if code.startswith("507")}


class Cascades:
    """Give it the cases in the order they ran."""

    def __init__(self, lang: Lang) -> None:
        self._lang = lang
        self._faults: dict[str, _Fault] = {}
        self._successes = 0

    def device_worked(self, test: Test) -> None:
        self._successes += 1
        for worker in test.workers:
            self._faults.pop(worker, None)

    def traced(self, test: Test, finding: Finding, state: DeviceState) -> Finding:
        """The finding, put down to an earlier case's fault if it is that fault again."""
        for worker in test.workers:
            fault = self._faults.get(worker)
            if fault and self._may_persist(fault, test, state) and _is_repeat(finding, state, fault.finding):
                fault.last_seen = test.ended
                return self._victim(finding, fault)
        if state.breaks_device or (finding.cause == "device_unavailable" and _device_codes(finding)):
            self._faults |= dict.fromkeys(test.workers, _Fault(test.name, finding, test.ended, self._successes))
        return finding

    def _may_persist(self, fault: _Fault, test: Test, state: DeviceState) -> bool:
        if fault.case == test.name:
            return False
        if fault.last_seen and test.started:
            return test.started <= shifted(fault.last_seen, MAX_IDLE)
        # A passing row has no pid, so it may have been this worker's: then a new report on its own kernel is new.
        return self._successes == fault.successes or not state.names_own_kernel

    def _victim(self, finding: Finding, fault: _Fault) -> Finding:
        first = fault.finding
        reason, advice = say("reason.cascade", culprit=fault.case), say("advice.cascade", culprit=fault.case)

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


def _is_repeat(finding: Finding, state: DeviceState, first: Finding) -> bool:
    kernel, first_kernel = finding.facts.get("kernel"), first.facts.get("kernel")
    if kernel and first_kernel and not same_operator(kernel, first_kernel):
        return False
    codes, first_codes = _device_codes(finding), _device_codes(first)
    if finding.cause == first.cause:
        return state.is_vague or not (codes and first_codes and codes.isdisjoint(first_codes))
    return state.is_vague and not codes.isdisjoint(first_codes)
