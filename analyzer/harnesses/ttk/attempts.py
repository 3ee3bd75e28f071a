"""Logs and tables are appended across runs. A case is judged by its latest attempt."""

from analyzer.harnesses.ttk.cells import read_cell
from analyzer.harnesses.ttk.events import Cell, Event
from analyzer.records.times import shifted

WINDING_UP = 30  # seconds

_COMPARISON = ("compared", "difference")


def latest_attempts(events: list[Event]) -> dict[str | None, list[Event]]:
    """The events that count, by API: two tables may use one name for cases of different operators."""
    apis = set(map(_api, events)) - {None}
    if len(apis) < 2 and _is_one_attempt(events):
        return {None: _without_old_comparisons(events)}
    by_api: dict[str | None, list[list[Event]]] = {}
    for attempt in _logged_attempts(events) + _table_rows(events):
        api = next(filter(None, map(_api, attempt)), None) if len(apis) > 1 else None
        kept = by_api.setdefault(api, [])
        kept[:] = [earlier for earlier in kept if not _supersedes(attempt, earlier)]
        kept.append(attempt)
    if len(by_api) > 1 and None in by_api:
        unnamed = by_api.pop(None)
        next(iter(by_api.values())).extend(unnamed)
    return {api: _without_old_comparisons([e for attempt in kept for e in attempt]) for api, kept in by_api.items()}


def _api(event: Event) -> str | None:
    return event.data.get("api") if event.data and event.kind in ("inputs", "definition") else None


def _is_one_attempt(events: list[Event]) -> bool:
    """The usual case: one start and one end in the logs, however many files repeat them, and one row."""
    moments: dict[str, object] = {}
    last_start, first_end = "", "~"
    for event in events:
        kind, logged = event.kind, event.logged
        if kind in ("inputs", "result", "finished"):
            moment = logged or (event.file, event.line)
            if moments.setdefault(kind if logged else "row", moment) != moment:
                return False
        if logged and kind in ("result", "finished") and logged < first_end:
            first_end = logged
        elif logged and kind in ("phase", "inputs") and logged > last_start:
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


def _table_rows(events: list[Event]) -> list[list[Event]]:
    rows: dict[tuple[str, int], list[Event]] = {}
    for event in events:
        if not event.logged:
            rows.setdefault((event.file, event.first_line), []).append(event)
    return list(rows.values())


def _supersedes(later: list[Event], earlier: list[Event]) -> bool:
    """Rows of different tables have no order, and a rerun of other modes does not speak for a failed one."""
    if bool(later[0].logged) != bool(earlier[0].logged) or (not later[0].logged and later[0].file != earlier[0].file):
        return False
    if all(event.kind in _COMPARISON for event in later):
        return False
    rerun = _cells(later)
    return not rerun or all(mode in rerun or read_cell(cell.value).is_perfect for mode, cell in _cells(earlier).items())


def _cells(attempt: list[Event]) -> dict[str, Cell]:
    results = [event.data["cells"] for event in attempt if event.kind == "result" and event.data]
    return {mode: cell for cells in results for mode, cell in cells.items() if read_cell(cell.value).ran}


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
