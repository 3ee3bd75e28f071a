"""What ttk's cells and verdicts say of each mode, before any error is read."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from analyzer.harnesses.ttk.case import CaseRecord
from analyzer.harnesses.ttk.cells import Reading, is_out_of_bounds, read_cell
from analyzer.harnesses.ttk.errors import cell_entries
from analyzer.harnesses.ttk.events import Cell, Event, Result, Verdict
from analyzer.harnesses.ttk.metrics import failed_outputs
from analyzer.records.vocabulary import MODES, Mode, ModeStatus

CLEARLY_WRONG_BELOW = 99.0  # per cent; no default standard passes with fewer matching elements
SKIPS = frozenset({"SKIP", "COMPILE_ONLY", "MANUAL_DATA_PREPARED", "VALID", "NONE"})


class Results(Struct):
    status: str | None = None  # ttk's; NONE for an empty cell
    status_line: Event | None = None
    modes: dict[Mode, ModeStatus] = {}
    cells: dict[Mode, Event] = {}  # `message` is the cell
    wrong: list[Mode] = []  # gave values that differ from the golden
    metrics: dict[Mode, list[dict[str, Any]]] = {}
    columns: dict[str, Event] = {}  # the other verdicts: determinism, memory, timing
    device_statuses: list[Event] = []  # why a kernel gave no output
    compared: bool = False
    kernels: tuple[str, ...] = ()  # that eager launched
    is_binary: bool = False
    ran_on_cpu: bool = False
    ran_once: bool = False
    eager_was_off: bool = False
    eager_gave_way: bool = False  # to aclgraph, as it does in the older ttk

    @property
    def ttk_saw_no_failure(self) -> bool:
        return self.status == "PASS" or self.status in SKIPS


def _shown(event: Event, cell: Cell, mode: Mode | None = None) -> Event:
    return Event("result", event.file, cell.line, cell.text, cell.value, mode=mode, quoted=True)


class ResultsReader:
    """Most cases pass in just the same words, which are read once."""

    def __init__(self) -> None:
        self._known: dict[tuple[object, ...], Results] = {}

    def of(self, case: CaseRecord) -> Results:
        verdicts = [event for event in case.events if event.kind in ("result", "finished", "recheck")]
        words = [(each.file, each.result.words if isinstance(each, Verdict) else each.message) for each in verdicts]
        if not words or not all(word for _, word in words):
            return read_results(case)
        key = (case.route, case.eager_runs_first, *words)
        known = self._known.get(key) or read_results(case)
        if known.status != "PASS" or "recheck" in known.columns or not known.cells:
            return known
        self._known[key] = known
        return replace(known, status_line=verdicts[0])


def read_results(case: CaseRecord) -> Results:
    results = Results()
    metrics = ""
    for event in case.events:
        if event.kind == "finished":
            _read_status(event, event.message, results)
        elif event.kind == "recheck" and event.message.startswith("FAIL"):
            results.columns.setdefault("recheck", event)
        if not isinstance(event, Verdict):
            continue
        result = event.result
        if result.status:
            _read_status(event, result.status.value, results)
        for mode, cell in result.cells.items():
            if _is_worse(cell.value, results.cells.get(mode)):
                results.cells[mode] = _shown(event, cell, mode)
        if result.metrics and "False" not in metrics:
            metrics = result.metrics.value
            results.columns["metrics"] = _shown(event, result.metrics)
        _read_other_verdicts(event, result, results)
    results.eager_was_off = case.route == "e2e" and bool(results.cells) and "eager" not in results.cells
    if results.status is None and not results.cells:
        _read_comparisons_alone(case, results)
    _judge_modes(case, results, metrics)
    return results


def _read_status(event: Event, status: str, results: Results) -> None:
    """A failure in any file stands."""
    status = status or "NONE"
    if results.status is None or (results.ttk_saw_no_failure and status != "PASS" and status not in SKIPS):
        results.status, results.status_line = status, event


def _is_worse(value: str, known: Event | None) -> bool:
    """Of two files' cells for one mode, the worse stands."""
    if known:
        return value != known.message and _badness(value) > _badness(known.message)
    return read_cell(value).ran


def _badness(value: str) -> tuple[bool, float]:
    reading = read_cell(value)
    is_error = bool(reading.errors) and reading.errors != ("NO_OUTPUT",)
    return is_error or bool(reading.sizes) or not all(reading.verdicts), -min(reading.shares, default=101.0)


def _read_other_verdicts(event: Event, result: Result, results: Results) -> None:
    results.kernels = results.kernels or result.kernels
    results.is_binary |= result.is_binary
    results.ran_on_cpu |= result.ran_on_cpu
    results.ran_once |= result.ran_once
    if result.golden_shapes and "golden_shapes" not in results.columns:
        results.columns["golden_shapes"] = _shown(event, result.golden_shapes)
    if result.is_flawless:
        return
    if result.golden_dtypes:
        results.columns.setdefault("golden_dtypes", _shown(event, result.golden_dtypes))
    verdicts = {"deterministic": result.deterministic, "memory_status": result.memory_status}
    for key, cell in (*verdicts.items(), ("perf_status", result.perf_status)):
        if cell and cell.value == "FAIL":
            results.columns.setdefault(key, _shown(event, cell))
    for mode, cell in result.memory.items():
        if is_out_of_bounds(cell):
            results.columns["memory_status"] = _shown(event, cell, mode)
    for mode, cell in result.timings.items():
        if mode in result.cells and "NO_OUTPUT" in result.cells[mode].value:
            results.device_statuses += cell_entries(event.file, cell, mode)


def _read_comparisons_alone(case: CaseRecord, results: Results) -> None:
    """Only a compare log was given: the shares are all that there is."""
    if case.has_console or any(event.kind in ("inputs", "phase") for event in case.events):
        return
    for event in case.of_kind("compared"):
        mode = event.mode or ("aclnn" if case.route in ("aclnn", None) else "cst")
        if _is_worse(event.message, results.cells.get(mode)):
            results.cells[mode] = event
    if results.cells and not any(event.level == "error" for event in case.events):
        worst = max(results.cells.values(), key=lambda event: _badness(event.message))
        is_bad, negative_share = _badness(worst.message)
        results.status, results.status_line = (
            "FAIL" if is_bad or -negative_share < CLEARLY_WRONG_BELOW else "PASS",
            worst,
        )


def _judge_modes(case: CaseRecord, results: Results, metrics: str) -> None:
    readings = {mode: read_cell(results.cells[mode].message) for mode in MODES if mode in results.cells}
    no_eager_output = "eager" in readings and readings["eager"].errors == ("NO_OUTPUT",)
    if no_eager_output and (len(readings) > 1 or results.ttk_saw_no_failure):  # switched off, or it returns nothing
        del readings["eager"], results.cells["eager"]
        results.eager_gave_way = "aclgraph" in readings and not case.eager_runs_first
    results.metrics = failed_outputs(metrics, list(readings)) if metrics else {}
    results.compared = any(reading.compared for reading in readings.values())
    trusts_pass = results.status == "PASS" and case.route != "geir"
    imperfect: list[Mode] = []
    for mode, reading in readings.items():
        if reading.errors:
            results.modes[mode] = "failed"
        elif reading.sizes or not all(reading.verdicts) or results.metrics.get(mode):
            results.modes[mode] = "failed"
            results.wrong.append(mode)
        elif not reading.compared:
            if results.cells[mode].message.startswith("SUPPRESSED"):  # it ran, with no golden
                results.modes[mode] = "unknown"
        elif trusts_pass or mode in results.metrics or reading.is_perfect:
            results.modes[mode] = "passed"
        else:
            results.modes[mode] = "unknown"
            imperfect.append(mode)
    if imperfect:
        _judge_by_share(results, imperfect, readings)


def _judge_by_share(results: Results, imperfect: list[Mode], readings: dict[Mode, Reading]) -> None:
    """A share is no verdict, so these modes are judged by what else the case shows."""
    failed_otherwise = "failed" in results.modes.values() or "deterministic" in results.columns
    explains_failure = results.status == "FAIL" and not failed_otherwise
    if explains_failure and len(imperfect) == 1:
        results.modes[imperfect[0]] = "failed"
    shares = {mode: min(reading.shares) for mode, reading in readings.items() if reading.shares}
    # geir passes a case for its best mode, so that share at least was good enough.
    enough = min(CLEARLY_WRONG_BELOW, max(shares.values())) if results.status == "PASS" else CLEARLY_WRONG_BELOW
    results.wrong += [mode for mode in imperfect if shares[mode] < enough] or (imperfect if explains_failure else [])
