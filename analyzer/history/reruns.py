"""A rerun is no run of its own: it settles the cases of its night.

A night that has reruns keeps its own results beside theirs, so that either can be analysed again.
"""

import sqlite3
from functools import reduce

from msgspec.structs import replace

from analyzer.diagnosis.amending import amended, earlier_attempts
from analyzer.history.entry import CaseRow, Entry, rows_of
from analyzer.history.packing import mode_names, pack_report, unpack_ids, unpack_report
from analyzer.records.attempts import LATEST_RERUN, is_rerun_name
from analyzer.records.products import is_same_product
from analyzer.records.report import Case, Report
from analyzer.records.times import shifted

MAX_NIGHTS = 16  # such as the shards of the latest one
_RECENT = "SELECT * FROM runs WHERE time <= ? OR (dated_by = 'logs') <> ? ORDER BY time DESC, id DESC LIMIT ?"


def night_of(store: sqlite3.Connection, entry: Entry, report: Report | None) -> int | None:
    """`report` is the entry's. A batch has none: there every folder is a run, unless its name says otherwise."""
    if known := store.execute("SELECT run FROM reruns WHERE digest = ?", (_key(entry),)).fetchone():
        return int(known[0])
    if not report and not is_rerun_name(entry.name):
        return None
    rerun = _rerun_report(entry, report)
    says_so = any(map(is_rerun_name, [entry.name, rerun.run.table or ""]))
    has_log_time = entry.dated_by == "logs"
    nights = store.execute(_RECENT, (entry.time, has_log_time, MAX_NIGHTS)).fetchall()
    for place, row in enumerate(row for row in nights if is_same_product(row["soc"], entry.soc)):
        is_recent = has_log_time == (row["dated_by"] == "logs") and entry.time <= shifted(row["time"], LATEST_RERUN)
        if (is_recent or not place) and _is_rerun(rerun, whole_report(store, row["id"]), says_so, is_recent):
            return int(row["id"])
    return None


def _is_rerun(rerun: Report, night: Report, says_so: bool, is_recent: bool) -> bool:
    """It runs a part of the night with the same software, and mostly what had not passed."""
    listed = {name for each in night.reruns for name in each.cases}
    never_started = listed.difference(case.name for case in night.cases)
    places = zip(rerun.cases, earlier_attempts(night, rerun), strict=True)
    tests = [(case.name, place) for case, place in places if case.harness != "plain"]
    due = sum(
        name in never_started if place is None else night.cases[place].status == "failed" for name, place in tests
    )
    if says_so:
        return due > 0
    before, now = night.run.commits | night.run.versions, rerun.run.commits | rerun.run.versions
    if any(before.get(name, version) != version for name, version in now.items()):
        return False
    size = len(tests) + sum(rerun.run.unnamed.values())
    in_night = sum(case.harness != "plain" for case in night.cases) + sum(night.run.unnamed.values())
    is_part = size < in_night + len(never_started) and all(at is not None or name in listed for name, at in tests)
    return is_part and 2 * due > size and (is_recent or listed == {name for name, _ in tests})


def add_rerun(store: sqlite3.Connection, night: int, entry: Entry, report: Report | None) -> Report:
    """Returns the night as it now stands."""
    if not _has_reruns(store, night):
        _keep(store, f"night {night}", night, "", whole_report(store, night))
    _keep(store, _key(entry), night, entry.time, _rerun_report(entry, report))
    return settled_night(store, night)


def with_its_reruns(store: sqlite3.Connection, night: int, entry: Entry) -> Entry:
    """For a night that is analysed again."""
    if not _has_reruns(store, night):
        return entry
    _keep(store, f"night {night}", night, "", _completed(unpack_report(entry.report), entry.cases))
    return with_results(entry, settled_night(store, night))


def with_results(entry: Entry, report: Report) -> Entry:
    cases, findings = rows_of(report)
    return replace(entry, cases=cases, findings=findings, report=pack_report(report))


def settled_night(store: sqlite3.Connection, night: int) -> Report:
    attempts = store.execute("SELECT report FROM reruns WHERE run = ? ORDER BY time", (night,)).fetchall()
    return reduce(amended, [unpack_report(row[0]) for row in attempts])


def whole_report(store: sqlite3.Connection, run: int) -> Report:
    known = {row[0]: (row[1], row[2]) for row in store.execute("SELECT id, name, route FROM cases")}
    statuses = store.execute("SELECT status, modes, cases FROM statuses WHERE run = ?", (run,))
    rows = [CaseRow(*known[case], status, modes, None) for status, modes, ids in statuses for case in unpack_ids(ids)]
    packed = store.execute("SELECT report FROM reports WHERE run = ?", (run,)).fetchone()[0]
    return _completed(unpack_report(packed), rows)


def _completed(report: Report, rows: list[CaseRow]) -> Report:
    """With the cases that have no findings, as far as the store knows them."""
    whole = {(case.name, case.status) for case in report.cases}
    harness = next((case.harness for case in report.cases if case.harness != "plain"), "plain")
    for row in rows:
        if (row.name, row.status) not in whole:
            facts = {"name": row.name, "route": row.route or None, "status": row.status}
            modes = dict.fromkeys(mode_names(row.modes), "passed")
            report.cases.append(
                Case.model_validate(facts | {"modes": modes, "harness": "ttk" if row.route else harness})
            )
    return report


def _rerun_report(entry: Entry, report: Report | None) -> Report:
    if report:
        return unpack_report(pack_report(report, whole=True))
    return _completed(unpack_report(entry.report), entry.cases)


def _key(entry: Entry) -> str:
    return entry.digest_at(entry.time)


def _has_reruns(store: sqlite3.Connection, night: int) -> bool:
    return bool(store.execute("SELECT 1 FROM reruns WHERE run = ?", (night,)).fetchone())


def _keep(store: sqlite3.Connection, key: str, night: int, time: str, report: Report) -> None:
    store.execute("INSERT OR REPLACE INTO reruns VALUES (?, ?, ?, ?)", (key, night, time, pack_report(report, True)))
