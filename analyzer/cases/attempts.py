"""Logs and tables are appended across runs. A case is judged by its latest attempt."""

from analyzer.records.events import Event

_COMPARISON = ("compared", "difference")


def latest_attempts(events: list[Event]) -> dict[str | None, list[Event]]:
    """The events that count, by API: two tables may use one name for cases of different operators."""
    apis = {_api(event) for event in events} - {None}
    results = [event for event in events if event.kind == "result"]
    moments = {event.logged or (event.file, event.line) for event in results}
    # The usual case: one result in the logs, however many files repeat it, and one in a table.
    if len(apis) < 2 and len(moments) <= len({event.logged is None for event in results}):
        last = max((event.logged or "" for event in results), default="")
        if not any(event.kind == "inputs" and (event.logged or "") > last > "" for event in events):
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


def _logged_attempts(events: list[Event]) -> list[list[Event]]:
    attempts: list[list[Event]] = [[]]
    closed_at = None
    for event in sorted((event for event in events if event.logged), key=lambda event: event.logged or ""):
        # The main process reports on a case after its worker's result; its events have no phase.
        if closed_at and event.phase and event.logged != closed_at:
            attempts.append([])
            closed_at = None
        attempts[-1].append(event)
        if event.kind in ("result", "finished"):
            closed_at = event.logged
    return [attempt for attempt in attempts if attempt]


def _table_rows(events: list[Event]) -> list[list[Event]]:
    rows: dict[tuple[str, int], list[Event]] = {}
    for event in events:
        if not event.logged:
            rows.setdefault((event.file, event.report), []).append(event)
    return list(rows.values())


def _supersedes(later: list[Event], earlier: list[Event]) -> bool:
    """Rows of different tables have no order, and a rerun of fewer modes does not speak for the others."""
    if not later[0].logged and later[0].file != earlier[0].file:
        return False
    if all(event.kind in _COMPARISON for event in later):
        return False
    return bool(later[0].logged) == bool(earlier[0].logged) and _modes(earlier) <= _modes(later)


def _modes(attempt: list[Event]) -> set[str]:
    return {mode for event in attempt if event.kind == "result" and event.data for mode in event.data["cells"]}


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
