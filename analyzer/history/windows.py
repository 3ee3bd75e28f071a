"""When each problem came: the last run in which its cases passed, and the first after it in which they failed."""

import json
import sqlite3
from functools import cache

from analyzer.history.packing import stored_report, unpack_ids
from analyzer.records.provenance import Window
from analyzer.records.report import Group, Report

# A run that passed may not have named its chip.
_RUNS_BACKWARDS = """
    SELECT runs.* FROM runs, runs this
    WHERE this.id = ? AND (runs.time, runs.id) <= (this.time, this.id) AND coalesce(runs.soc = this.soc, 1)
    ORDER BY runs.time DESC, runs.id DESC"""
_CASES = "SELECT fingerprint, case_id FROM findings WHERE run = ? AND caused_by IS NULL"
_PASSED = "SELECT cases FROM statuses WHERE run = ? AND status IN ('passed', 'expected_failure')"


def add_windows(store: sqlite3.Connection, run: int, report: Report) -> None:
    """`run` is the report's own, already stored. A good run lacks the problem, and passed one of its cases."""
    cases: dict[str, set[int]] = {}
    for fingerprint, case in store.execute(_CASES, (run,)):
        cases.setdefault(fingerprint, set()).add(case)
    waiting = {group.fingerprint: group for group in report.groups if group.fingerprint in cases}
    first_failed: dict[str, sqlite3.Row] = {}

    @cache
    def commits_of(run: int) -> dict[str, str]:
        return stored_report(store, run).run.commits

    for row in store.execute(_RUNS_BACKWARDS, (run,)).fetchall():
        if not waiting:
            break
        present = {found[0] for found in store.execute("SELECT fingerprint FROM findings WHERE run = ?", (row["id"],))}
        passed = {case for (packed,) in store.execute(_PASSED, (row["id"],)) for case in unpack_ids(packed)}
        for fingerprint in list(waiting):
            if fingerprint in present:
                first_failed[fingerprint] = row
            elif not passed.isdisjoint(cases[fingerprint]):
                bad = first_failed[fingerprint]
                recorded = commits_of(row["id"]), report.run.commits if bad["id"] == run else commits_of(bad["id"])
                _set_window(waiting.pop(fingerprint), row, bad, recorded)


def _set_window(
    group: Group, good: sqlite3.Row, bad: sqlite3.Row, recorded: tuple[dict[str, str], dict[str, str]]
) -> None:
    before, after = json.loads(good["versions"]), json.loads(bad["versions"])
    group.last_passed = good["name"]
    group.window = Window(
        last_passed=good["name"],
        first_failed=bad["name"],
        times=(good["time"], bad["time"]),
        recorded=recorded,
        versions={name: (before[name], now) for name, now in after.items() if before.get(name, now) != now},
    )
