"""A failure is the evidence of one case in one mode. Gathers it from logs, cells and plogs, and drops what is stale."""

from bisect import bisect_left
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from analyzer.cases.record import CaseRecord, RunRecord
from analyzer.records.events import ENTRY_KINDS, Event
from analyzer.records.vocabulary import MODES, Mode

LOOK_BACK = 30  # seconds of plog before an error whose mode has no known start
LOOK_AHEAD = 2  # a kernel's own assertion is printed after the fault has been reported
MAX_JOINED = 400
_END_OF_TIME = "9999"


@dataclass(slots=True)
class Failure:
    mode: Mode | None
    phase: str | None = None
    entries: list[Event] = field(default_factory=list)  # what the failing call itself said
    plog: list[Event] = field(default_factory=list)  # quoted by ttk, or joined by pid and time
    stale: list[Event] = field(default_factory=list)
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
    """Give it the cases in the order they ran: it remembers which plog lines were already quoted."""

    def __init__(self, run: RunRecord) -> None:
        self._plogs = run.plogs
        self._quoted: set[tuple[int | None, str | None, str]] = set()
        self._starts: dict[int, list[str]] = {}
        for case in run.cases:
            for pid in case.pids:
                if case.started and case.is_named:
                    self._starts.setdefault(pid, []).append(case.started)

    def failures(self, case: CaseRecord, failed_modes: list[Mode]) -> list[Failure]:
        found: dict[object, Failure] = {mode: Failure(mode) for mode in failed_modes}
        for event in sorted(case.events, key=lambda event: event.in_cell):
            if event.kind in ENTRY_KINDS and (event.mode or not event.in_cell or event.message != "NONE"):
                mode = "eager" if event.mode == "aclnn" and case.route == "e2e" else event.mode
                key = mode or ("cell" if event.in_cell else event.phase)
                failure = found.get(key) or found.setdefault(key, Failure(mode))
                failure.phase = failure.phase or (None if event.in_cell else event.phase)
                failure.entries.append(event)
        failures = sorted(found.values(), key=_occurrence)
        for failure in failures:
            self._find_window(case, failure)
            self._set_aside_stale(failure)
            self.join_plog(case, failure)
        return failures

    def _find_window(self, case: CaseRecord, failure: Failure) -> None:
        logged = [entry.logged or "" for entry in failure.entries if not entry.in_cell and entry.level == "error"]
        own = [event for event in case.events if event.logged and not event.in_cell and event.pid]
        if not logged:
            logged = [event.logged or "" for event in own if event.mode == failure.mode and failure.mode][:1]
        if not logged:
            return
        first, last = min(logged), max(logged)
        before = [
            event.logged or ""
            for event in own
            if (event.logged or "") <= first
            and (
                event.message.startswith("Executing graph mode")
                or event.kind == "inputs"
                or _ended_before(event, failure)
            )
        ]
        failure.start = max(before, default=None)
        after = [e.logged or "" for e in own if (e.logged or "") > last and e.mode and e.mode != failure.mode]
        if any(entry.level == "error" and not entry.in_cell for entry in failure.entries):
            after.append(shifted(last, LOOK_AHEAD))
        failure.end = min(after, default=None)

    def _set_aside_stale(self, failure: Failure) -> None:
        entries, failure.entries = failure.entries, []
        seen: set[tuple[str, str | None]] = set()
        quoted = set()
        for entry in entries:
            if (entry.message, entry.time) in seen:
                continue
            seen.add((entry.message, entry.time))
            from_cann = entry.time is not None and entry.kind in ("plog", "cann")
            identity = (entry.pid, entry.time, entry.message)
            is_old = from_cann and failure.start and (entry.time or "") < failure.start
            if is_old or (from_cann and identity in self._quoted):
                failure.stale.append(entry)
                continue
            (failure.plog if entry.kind == "plog" else failure.entries).append(entry)
            if from_cann:
                quoted.add(identity)
        self._quoted |= quoted

    def join_plog(self, case: CaseRecord, failure: Failure) -> None:
        stamps = [entry.time for entry in failure.entries + failure.plog if entry.time]
        anchor = min(stamps, default=None) or (failure.end and shifted(failure.end, -LOOK_AHEAD))
        start = failure.start or (case.is_named and case.started != case.ended and case.started) or None
        start = start or (anchor and shifted(anchor, -LOOK_BACK)) or (case.started if case.is_named else None)
        pids = [entry.pid for entry in failure.entries + failure.plog if entry.pid] or case.pids
        if not start:
            return
        joined: list[Event] = []
        for pid in dict.fromkeys(pids):
            lines = self._plogs.get(pid)
            if not lines:
                continue
            starts = self._starts.get(pid, [])
            following = bisect_left(starts, f"{case.started}~")
            end = failure.end or (shifted(max(stamps), LOOK_AHEAD) if stamps else _END_OF_TIME)
            end = min([end, *starts[following : following + 1]])
            first = bisect_left(lines, start, key=lambda event: event.time or "")
            joined += [line for line in lines[first : first + MAX_JOINED] if (line.time or "") < end]
        own = {(line.pid, line.time, line.message) for line in failure.plog}
        fresh = [
            line for line in joined if (key := (line.pid, line.time, line.message)) in own or key not in self._quoted
        ]
        if fresh:
            # The file is whole, where ttk's quotation is only its last lines.
            known = {(line.time, line.message) for line in fresh}
            failure.plog = fresh + [line for line in failure.plog if (line.time, line.message) not in known]
            if failure.start:
                self._quoted |= {(line.pid, line.time, line.message) for line in fresh}


def _ended_before(event: Event, failure: Failure) -> bool:
    """Whether the event is from an earlier mode, so that this one cannot have started before it."""
    return bool(event.mode and failure.mode and event.mode != failure.mode)


def _occurrence(failure: Failure) -> tuple[int, str]:
    logged = min((entry.logged or "~" for entry in failure.entries if not entry.in_cell), default="~")
    if failure.mode:
        return 1 + MODES.index(failure.mode), logged
    before_running = failure.is_logged and not any(word in (failure.phase or "") for word in ("Compar", "Output"))
    return (0 if before_running and failure.phase else 99), logged
