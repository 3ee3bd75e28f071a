"""A failure is the evidence of one case in one mode. Gathers it from logs, cells and plogs, and drops what is stale."""

from bisect import bisect_left
from collections.abc import Iterator
from datetime import datetime, timedelta
from math import inf

from msgspec import Struct

from analyzer.cases.outcome import Outcome
from analyzer.cases.record import CaseRecord, RunRecord
from analyzer.parsers.ttk.phases import MODE_STARTS
from analyzer.records.events import ENTRY_KINDS, Event
from analyzer.records.vocabulary import MODES, Mode

LOOK_BACK = 30  # seconds of plog before an error whose mode has no known start
LOOK_AHEAD = 2  # a kernel's own assertion is printed after the fault has been reported
MAX_JOINED = 400
_END_OF_TIME = "9999"
_KERNEL_ORDER: tuple[Mode, ...] = ("dyn", "cst", "bin", "eager", "aclgraph", "aclnn")

_Identity = tuple[int | None, str | None, str]


class Failure(Struct):
    mode: Mode | None
    phase: str | None = None
    entries: list[Event] = []  # what the failing call itself said
    plog: list[Event] = []  # quoted by ttk, or joined by pid and time
    stale: list[Event] = []
    start: str | None = None
    end: str | None = None

    @property
    def is_logged(self) -> bool:
        return any(not entry.in_cell for entry in self.entries)


def shifted(time: str, seconds: float) -> str:
    try:
        return (datetime.fromisoformat(time) + timedelta(seconds=seconds)).isoformat(" ", "milliseconds")
    except (ValueError, OverflowError):
        return time


class FailureFinder:
    """Ask it for `failures` in the order that the cases ran: it remembers which case first had each plog line."""

    def __init__(self, run: RunRecord) -> None:
        self._plogs = run.plogs
        self._turns = {case: turn for turn, case in enumerate(run.cases)}
        self._quoted: dict[_Identity, int] = {}
        self._joined: dict[_Identity, int] = {}
        self._starts: dict[int, list[str]] = {}
        self._ends: dict[int, list[str]] = {}
        for case in run.cases:
            for pid in case.pids:
                if case.started and case.is_named:
                    self._starts.setdefault(pid, []).append(case.started)
                    self._ends.setdefault(pid, []).append(case.ended or case.started)

    def failures(self, case: CaseRecord, outcome: Outcome) -> list[Failure]:
        raised = [mode for mode, status in outcome.modes.items() if status == "failed" and mode not in outcome.wrong]
        found: dict[str | None, Failure] = {mode: Failure(mode) for mode in raised}
        entries = [event for event in case.events if event.kind in ENTRY_KINDS] + outcome.device_statuses
        for entry in sorted(entries, key=lambda entry: entry.in_cell):
            mode = mode_in(case, entry)
            if entry.in_cell and (mode not in outcome.cells if mode else entry.message == "NONE"):
                continue  # that mode did not run
            key = mode or ("cell" if entry.in_cell else entry.phase)
            failure = found.get(key) or found.setdefault(key, Failure(mode))
            failure.phase = failure.phase or (None if entry.in_cell else entry.phase)
            failure.entries.append(entry)
        failures = sorted(found.values(), key=lambda failure: _occurrence(case, failure))
        for failure in failures:
            _find_window(case, failure)
            self._set_aside_stale(case, failure)
            self.join_plog(case, failure)
        return failures

    def _set_aside_stale(self, case: CaseRecord, failure: Failure) -> None:
        first: dict[tuple[str, str | None], Event] = {}
        for entry in failure.entries:
            first.setdefault((entry.message, entry.time), entry)
        # Without the mode's start, the exception's own stamp bounds how old its evidence can be.
        raised_at = max((entry.time for entry in first.values() if entry.time and entry.kind != "plog"), default="")
        earliest = failure.start or (raised_at and shifted(raised_at, -LOOK_BACK))
        failure.entries = []
        for entry in first.values():
            if _is_stamped(entry) and ((entry.time or "") < earliest or _identity(entry) in self._quoted):
                failure.stale.append(entry)
            else:
                (failure.plog if entry.kind == "plog" else failure.entries).append(entry)
        for entry in filter(_is_stamped, failure.entries + failure.plog):
            self._quoted.setdefault(_identity(entry), self._turns[case])

    def join_plog(self, case: CaseRecord, failure: Failure) -> None:
        if not self._plogs:
            return
        own, turn = {_identity(line) for line in failure.plog}, self._turns[case]
        joined = [
            line
            for line in self._lines_during(case, failure)
            if (key := _identity(line)) in own or min(self._quoted.get(key, inf), self._joined.get(key, inf)) > turn
        ]
        # The file is whole, where ttk's quotation is only its last lines.
        known = {(line.time, line.message) for line in joined}
        failure.plog = joined + [line for line in failure.plog if (line.time, line.message) not in known]
        if failure.start:
            for line in joined:
                self._joined.setdefault(_identity(line), turn)

    def _lines_during(self, case: CaseRecord, failure: Failure) -> Iterator[Event]:
        evidence = failure.entries + failure.plog
        stamps = [entry.time for entry in evidence if entry.time]
        start = failure.start or _likely_start(case, failure, stamps)
        if not start:
            return
        end = failure.end or (shifted(max(stamps), LOOK_AHEAD) if stamps else _END_OF_TIME)
        for pid in dict.fromkeys([entry.pid for entry in evidence if entry.pid] or case.pids):
            lines, starts = self._plogs.get(pid, []), self._starts.get(pid, [])
            following = bisect_left(starts, f"{case.started}~")
            until = min([end, *starts[following : following + 1]])
            # What came before the end of the worker's previous case is that case's.
            previous_end = self._ends[pid][following - 2] if following > 1 and case.is_named else ""
            since = max(start, previous_end) if previous_end <= (case.started or "") else start
            first = bisect_left(lines, since, key=lambda event: event.time or "")
            yield from (line for line in lines[first : first + MAX_JOINED] if (line.time or "") < until)


def mode_in(case: CaseRecord, event: Event) -> Mode | None:
    """A multi-device e2e case runs in the phase that otherwise means aclnn."""
    return "eager" if event.mode == "aclnn" and case.route == "e2e" else event.mode


def run_order(case: CaseRecord) -> tuple[Mode, ...]:
    return _KERNEL_ORDER if case.route == "kernel" else MODES


def _identity(line: Event) -> _Identity:
    return line.pid, line.time, line.message


def _is_stamped(entry: Event) -> bool:
    return entry.time is not None and entry.kind in ("plog", "cann")


def _likely_start(case: CaseRecord, failure: Failure, stamps: list[str]) -> str | None:
    if case.is_named and case.started != case.ended:
        return case.started
    reported = min(stamps, default=None) or (failure.end and shifted(failure.end, -LOOK_AHEAD))
    return shifted(reported, -LOOK_BACK) if reported else case.started if case.is_named else None


def _find_window(case: CaseRecord, failure: Failure) -> None:
    """Sets when the failing work started and ended, as far as the case's records show."""
    errors = [entry.logged or "" for entry in failure.entries if not entry.in_cell and entry.level == "error"]
    records = [(event.logged, event) for event in case.events if event.logged and event.pid and not event.in_cell]
    times = errors or [time for time, event in records if failure.mode and event.mode == failure.mode][:1]
    if not times:
        return
    first, last = min(times), max(times)
    failure.start = max((time for time, event in records if time <= first and _precedes(event, failure)), default=None)
    later_work = [time for time, event in records if time > last and _follows(event, failure)]
    failure.end = min(later_work + ([shifted(last, LOOK_AHEAD)] if errors else []), default=None)


def _precedes(event: Event, failure: Failure) -> bool:
    """Whether the failing work cannot have begun before this earlier record."""
    if event.kind == "inputs" or event.message.startswith(MODE_STARTS):
        return True
    if event.kind in ("phase", "run"):
        return event.phase != failure.phase
    return bool(event.mode and failure.mode and event.mode != failure.mode)


def _follows(event: Event, failure: Failure) -> bool:
    """Whether this later record shows that other work had begun."""
    return event.kind == "inputs" or event.mode not in (None, failure.mode)


def _occurrence(case: CaseRecord, failure: Failure) -> tuple[int, str]:
    logged = min((entry.logged or "~" for entry in failure.entries if not entry.in_cell), default="~")
    if failure.mode:
        return 1 + run_order(case).index(failure.mode), logged
    before_running = failure.phase and not any(word in failure.phase for word in ("Compar", "Output"))
    return (0 if before_running else 1 + len(MODES)), logged
