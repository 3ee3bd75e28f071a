"""What ttk's cells and verdicts say of each mode, before any error is read."""

from typing import Any

from msgspec import Struct

from analyzer.cases.metrics import failed_outputs
from analyzer.cases.record import CaseRecord
from analyzer.parsers.ttk.cells import Reading, cell_entries, read_cell
from analyzer.records.events import Cell, Event
from analyzer.records.vocabulary import MODES, Mode, ModeStatus

CLEARLY_WRONG_BELOW = 99.0  # per cent; no default standard passes with fewer matching elements
SKIPS = frozenset({"SKIP", "COMPILE_ONLY", "MANUAL_DATA_PREPARED", "VALID", "NONE"})


class Outcome(Struct):
    status: str | None = None  # ttk's; NONE for an empty cell
    verdict: Event | None = None
    modes: dict[Mode, ModeStatus] = {}
    cells: dict[Mode, Event] = {}  # `message` is the cell
    wrong: list[Mode] = []  # gave values that differ from the golden
    metrics: dict[Mode, list[dict[str, Any]]] = {}
    columns: dict[str, Event] = {}  # the other verdicts: determinism, memory, timing
    device_statuses: list[Event] = []  # why a kernel gave no output
    compared: bool = False
    kernels: list[str] = []  # that eager launched

    @property
    def ttk_saw_no_failure(self) -> bool:
        return self.status == "PASS" or self.status in SKIPS


def _shown(event: Event, cell: Cell, mode: Mode | None = None) -> Event:
    return Event("result", event.file, cell.line, cell.text, cell.value, mode=mode, in_cell=True)


def read_outcome(case: CaseRecord) -> Outcome:
    outcome = Outcome()
    metrics = ""
    for event in case.events:
        data = event.data
        if not data or event.kind not in ("result", "finished"):
            continue
        if event.kind == "finished":
            _read_status(event, data["status"], outcome)
            continue
        if "status" in data:
            _read_status(event, data["status"].value, outcome)
        for mode, cell in data["cells"].items():
            if _is_worse(cell.value, outcome.cells.get(mode)):
                outcome.cells[mode] = _shown(event, cell, mode)
        if data.get("metrics") and data["metrics"].value and "False" not in metrics:
            metrics = data["metrics"].value
            outcome.columns["metrics"] = _shown(event, data["metrics"])
        _read_other_verdicts(event, data, outcome)
    if outcome.status is None and not outcome.cells:
        _read_comparisons_alone(case, outcome)
    _judge_modes(case, outcome, metrics)
    return outcome


def _read_status(event: Event, status: str, outcome: Outcome) -> None:
    """A failure in any file stands."""
    status = status or "NONE"
    if outcome.status is None or (outcome.ttk_saw_no_failure and status != "PASS" and status not in SKIPS):
        outcome.status, outcome.verdict = status, event


def _is_worse(value: str, known: Event | None) -> bool:
    """Of two files' cells for one mode, the worse stands."""
    if known:
        return value != known.message and _badness(value) > _badness(known.message)
    return read_cell(value).ran


def _badness(value: str) -> tuple[bool, float]:
    reading = read_cell(value)
    is_error = bool(reading.errors) and reading.errors != ("NO_OUTPUT",)
    return is_error or bool(reading.sizes) or not all(reading.verdicts), -min(reading.shares, default=101.0)


def _read_other_verdicts(event: Event, data: dict[str, Any], outcome: Outcome) -> None:
    outcome.kernels = outcome.kernels or data.get("kernels", [])
    for key in ("deterministic", "memory_status", "perf_status"):
        if data.get(key) and data[key].value == "FAIL":
            outcome.columns.setdefault(key, _shown(event, data[key]))
    for key in ("golden_dtypes", "golden_shapes"):
        if key in data and key not in outcome.columns:
            outcome.columns[key] = _shown(event, data[key])
    for mode, cell in data.get("memory", {}).items():
        if "OOB" in cell.value or "FAIL" in cell.value.split(","):
            outcome.columns["memory_status"] = _shown(event, cell, mode)
    for mode, cell in data.get("timings", {}).items():
        if mode in data["cells"] and "NO_OUTPUT" in data["cells"][mode].value:
            outcome.device_statuses += cell_entries(event.file, cell, mode)


def _read_comparisons_alone(case: CaseRecord, outcome: Outcome) -> None:
    """Only a compare log was given: the shares are all that there is."""
    if any(event.kind in ("inputs", "phase") and event.line > 1 for event in case.events):
        return
    for event in case.of_kind("compared"):
        mode = event.mode or ("aclnn" if case.route in ("aclnn", None) else "cst")
        if _is_worse(event.message, outcome.cells.get(mode)):
            outcome.cells[mode] = event
    if outcome.cells and not any(event.level == "error" for event in case.events):
        worst = max(outcome.cells.values(), key=lambda event: _badness(event.message))
        is_bad, negative_share = _badness(worst.message)
        outcome.status, outcome.verdict = "FAIL" if is_bad or -negative_share < CLEARLY_WRONG_BELOW else "PASS", worst


def _judge_modes(case: CaseRecord, outcome: Outcome, metrics: str) -> None:
    readings = {mode: read_cell(outcome.cells[mode].message) for mode in MODES if mode in outcome.cells}
    no_eager_output = "eager" in readings and readings["eager"].errors == ("NO_OUTPUT",)
    if no_eager_output and (len(readings) > 1 or outcome.ttk_saw_no_failure):  # switched off, or it returns nothing
        del readings["eager"], outcome.cells["eager"]
    outcome.metrics = failed_outputs(metrics, list(readings)) if metrics else {}
    outcome.compared = any(reading.compared for reading in readings.values())
    trusts_pass = outcome.status == "PASS" and case.route != "geir"
    imperfect: list[Mode] = []
    for mode, reading in readings.items():
        if reading.errors:
            outcome.modes[mode] = "failed"
        elif reading.sizes or not all(reading.verdicts) or outcome.metrics.get(mode):
            outcome.modes[mode] = "failed"
            outcome.wrong.append(mode)
        elif not reading.compared:
            if outcome.cells[mode].message.startswith("SUPPRESSED"):  # it ran, with no golden
                outcome.modes[mode] = "unknown"
        elif trusts_pass or mode in outcome.metrics or reading.is_perfect:
            outcome.modes[mode] = "passed"
        else:
            outcome.modes[mode] = "unknown"
            imperfect.append(mode)
    if imperfect:
        _judge_by_share(outcome, imperfect, readings)


def _judge_by_share(outcome: Outcome, imperfect: list[Mode], readings: dict[Mode, Reading]) -> None:
    """A share is no verdict, so these modes are judged by what else the case shows."""
    failed_otherwise = "failed" in outcome.modes.values() or "deterministic" in outcome.columns
    explains_failure = outcome.status == "FAIL" and not failed_otherwise
    if explains_failure and len(imperfect) == 1:
        outcome.modes[imperfect[0]] = "failed"
    shares = {mode: min(reading.shares) for mode, reading in readings.items() if reading.shares}
    # geir passes a case for its best mode, so that share at least was good enough.
    enough = min(CLEARLY_WRONG_BELOW, max(shares.values())) if outcome.status == "PASS" else CLEARLY_WRONG_BELOW
    outcome.wrong += [mode for mode in imperfect if shares[mode] < enough] or (imperfect if explains_failure else [])
