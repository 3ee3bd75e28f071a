"""Logs without the main process's records may hold a case more than once. Divides it into its attempts."""

from analyzer.harnesses.ttk.events import Event
from analyzer.harnesses.ttk.runs import WINDING_UP
from analyzer.records.times import shifted

_COMPARISON = ("compared", "difference")


def attempts_in(events: list[Event]) -> list[list[Event]]:
    """The earliest first. A row of results goes with the last."""
    if _is_one_attempt(events):
        return [_without_old_comparisons(events)]
    attempts = _logged_attempts(events)
    attempts[-1] += [event for event in events if not event.logged]
    order = {event: place for place, event in enumerate(events)}
    return [_without_old_comparisons(sorted(attempt, key=order.__getitem__)) for attempt in attempts]


def _is_one_attempt(events: list[Event]) -> bool:
    """The usual case: one start and one end, however many files repeat them."""
    moments: dict[str, str] = {}
    last_start, first_end = "", "~"
    for event in events:
        kind, logged = event.kind, event.logged
        if not logged:
            continue
        if kind in ("inputs", "result", "finished") and moments.setdefault(kind, logged) != logged:
            return False
        if kind in ("result", "finished") and logged < first_end:
            first_end = logged
        elif kind in ("phase", "inputs") and logged > last_start:
            last_start = logged
    return last_start <= first_end


def _logged_attempts(events: list[Event]) -> list[list[Event]]:
    attempts: list[list[Event]] = [[]]
    opened_at = closed_at = None
    for event in sorted((event for event in events if event.logged), key=lambda event: event.logged or ""):
        if closed_at and _starts_again(event, attempts[-1], closed_at):
            attempts.append([])
            opened_at = closed_at = None
        elif event.kind == "inputs" and opened_at not in (None, event.logged):
            attempts.append(_take_preparation(attempts[-1], event.pid))
        attempts[-1].append(event)
        if event.kind in ("result", "finished"):
            closed_at = event.logged
        elif event.kind == "inputs":
            opened_at = event.logged
    return [attempt for attempt in attempts if attempt]


def _starts_again(event: Event, closed: list[Event], closed_at: str) -> bool:
    """After its result a worker may log a little more, and the main process reports on it, without a phase."""
    if event.kind == "inputs" or event.phase == "validation":
        return True
    is_same_worker = event.pid is None or any(earlier.pid == event.pid for earlier in closed)
    return bool(event.phase) and not (is_same_worker and (event.logged or "") <= shifted(closed_at, WINDING_UP))


def _take_preparation(unfinished: list[Event], pid: int | None) -> list[Event]:
    """Moves what the next attempt's worker logged before its input summary out of an attempt that had no end."""
    count = len(unfinished)
    while (last := unfinished[count - 1]).pid == pid and not last.mode and last.kind != "inputs":
        count -= 1
    taken = unfinished[count:]
    del unfinished[count:]
    return taken


def _without_old_comparisons(events: list[Event]) -> list[Event]:
    """The compare log is never emptied, so it may hold earlier runs than the other files."""
    pids = {event.pid for event in events if event.kind in _COMPARISON and event.pid}
    if not pids:
        return events
    others = [event for event in events if event.logged and event.kind not in _COMPARISON]
    start = min((event.logged or "" for event in others if event.kind in ("phase", "inputs")), default="")
    current = {event.pid for event in others if event.pid}
    if not current:
        current = {max((e for e in events if e.kind in _COMPARISON), key=lambda event: event.logged or "").pid or 0}
    if pids <= current and not start:
        return events
    return [
        event
        for event in events
        if event.kind not in _COMPARISON or not event.pid or (event.pid in current and (event.logged or "") >= start)
    ]
