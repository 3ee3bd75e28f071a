"""Puts one run into the store. The caller holds the transaction."""

import json
import sqlite3
from collections import defaultdict
from datetime import datetime, timezone
from pathlib import Path
from typing import Literal, cast

from msgspec import Struct
from msgspec.structs import astuple

from analyzer.history import whole_logs
from analyzer.history.changes import Analysis, altered
from analyzer.history.entry import Entry, Knowledge, trace_of
from analyzer.history.packing import pack_ids, stored_report, unpack_ids, unpack_report
from analyzer.history.reruns import add_rerun, night_of, with_its_reruns, with_results
from analyzer.records.report import Report
from analyzer.records.times import shifted

LATEST_COPY = 6 * 3600  # seconds; files that are written again later are another night's


class Saved(Struct, frozen=True):
    run: int
    how: Literal["added", "reanalysed", "updated", "reruns", "duplicate"]
    changed: int = 0
    settled: Report | None = None  # if it was a rerun, its night as it now stands


def save(store: sqlite3.Connection, entry: Entry, report: Report | None = None) -> Saved:
    """With its `report`, a rerun is recognised under any name."""
    knowledge = knowledge_id(store, entry.knowledge)
    whole_logs.link(store, entry, knowledge)
    old = _same_run(store, entry)
    entry = with_its_reruns(store, old["id"], entry) if old else entry
    if old is None and (night := night_of(store, entry, report)):
        settled = add_rerun(store, night, entry, report)
        _write_results(store, with_results(entry, settled), knowledge, night)
        saved = Saved(night, "reruns", settled=settled)
    elif old is None:
        saved = Saved(_write(store, entry, knowledge, None), "added")
    elif old["knowledge"] == knowledge and old["path"] != entry.path and _is_preferred_copy(old, entry):
        saved = Saved(old["id"], "duplicate")
    else:
        # New verdicts on other logs are not a reanalysis: the run went on, or its files were completed.
        again = old["knowledge"] != knowledge or (
            old["path"] == entry.path and entry.has_content_of(old["digest"], old["time"])
        )
        changed = _keep_earlier_verdicts(store, old, entry, knowledge) if again else 0
        _write(store, entry, knowledge, old)
        if changed or old["knowledge"] != knowledge:
            saved = Saved(old["id"], "reanalysed", changed)
        else:
            saved = Saved(old["id"], "updated" if old["path"] == entry.path else "duplicate")
    if entry.path:
        source = (entry.path, saved.run, knowledge, *astuple(entry.listing), saved.settled is not None)
        store.execute("INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?, ?)", source)
    return saved


def knowledge_id(store: sqlite3.Connection, knowledge: Knowledge) -> int:
    store.execute("INSERT OR IGNORE INTO knowledge (digest, version, options) VALUES (?, ?, ?)", astuple(knowledge))
    query = "SELECT id FROM knowledge WHERE (digest, version, options) = (?, ?, ?)"
    return int(store.execute(query, astuple(knowledge)).fetchone()[0])


def _starts(entry: Entry) -> set[str]:
    return {f"{case.started} {case.name}" for case in entry.cases if case.started}


def _same_run(store: sqlite3.Connection, entry: Entry) -> sqlite3.Row | None:
    """The stored run with this content; else the one last seen at this path, if these files are still that run's.

    CI jobs reuse folders, and some of ttk's logs are appended across runs, so neither the path nor the earliest time
    proves it. That the last case to start then still has the same start does.
    """
    old: sqlite3.Row | None = store.execute("SELECT * FROM runs WHERE digest = ?", (entry.digest,)).fetchone()
    if old := old if entry.is_dated else _same_undated_run(store, entry):
        return old
    query = "SELECT runs.*, listing FROM sources JOIN runs ON runs.id = run WHERE sources.path = ? AND NOT is_rerun"
    last: sqlite3.Row | None = store.execute(query, (entry.path,)).fetchone()
    has_its_files = last and (last["last_start"] in _starts(entry) or entry.listing.digest == last["listing"] != "")
    if last and has_its_files and (entry.is_dated or last["name"] == entry.name):
        return last
    return _same_night(store, entry) or _stored_by_0_2(store, entry)


def _same_night(store: sqlite3.Connection, entry: Entry) -> sqlite3.Row | None:
    """Analysed again with its reruns: as further paths, or in ttk's checkout, where a night has its own start."""
    paths, has_routes = set((entry.path or "").split("\n")), any(case.route for case in entry.cases)
    for old in store.execute("SELECT * FROM runs WHERE time = ? AND dated_by = 'logs'", (entry.time,)).fetchall():
        own = set((old["path"] or "").split("\n"))
        if entry.path and (own < paths or (own == paths and has_routes)):
            return cast(sqlite3.Row, old)
    return None


def _same_undated_run(store: sqlite3.Connection, entry: Entry) -> sqlite3.Row | None:
    """Equal results without a time are the same run only under the same name, and not if they were made again."""
    query = "SELECT * FROM runs WHERE name = ? ORDER BY time DESC, id DESC"
    for place, old in enumerate(store.execute(query, (entry.name,)).fetchall()):
        # In a batch a name is one run's, however late it was copied there.
        is_copy = not place and (entry.listing.digest or entry.time <= shifted(old["time"], LATEST_COPY))
        if entry.has_content_of(old["digest"], old["time"]) and (is_copy or old["time"] == entry.time):
            return cast(sqlite3.Row, old)
    return None


def _stored_by_0_2(store: sqlite3.Connection, entry: Entry) -> sqlite3.Row | None:
    """Releases up to 0.2 digested files in another way, so a moved run of theirs is known by the times in its logs."""
    query = "SELECT runs.* FROM runs JOIN knowledge ON knowledge.id = knowledge WHERE version IN ('0.1.0', '0.2.0')"
    starts = _starts(entry)
    for old in store.execute(f"{query} AND dated_by = 'logs' AND soc IS ?", (entry.soc,)).fetchall():
        if old["last_start"] in starts or (old["name"], old["time"]) == (entry.name, entry.time):
            return cast(sqlite3.Row, old)
    return None


def _is_preferred_copy(old: sqlite3.Row, entry: Entry) -> bool:
    """Of two copies of a run the first by name is kept, whichever was analysed first."""
    return entry.path is None or (bool(old["path"]) and old["name"] < entry.name and Path(old["path"]).exists())


def _write(store: sqlite3.Connection, entry: Entry, knowledge: int, old: sqlite3.Row | None) -> int:
    dating = (entry.time, entry.dated_by)
    if old and not entry.is_dated:  # copying a run does not make it younger
        dating = min(dating, (old["time"], old["dated_by"]))
    identity = (
        old and old["id"],
        entry.digest_at(dating[0]),
        entry.name,
        entry.path,
        *dating,
        max(_starts(entry), default=None),
    )
    facts = (entry.soc, json.dumps(entry.versions), entry.unread, knowledge, datetime.now(timezone.utc).isoformat())
    row = (*identity, *facts, json.dumps(entry.unnamed))
    run = store.execute(f"INSERT OR REPLACE INTO runs VALUES ({', '.join('?' * len(row))})", row).lastrowid
    assert run is not None
    _write_results(store, entry, knowledge, run)
    return run


def _write_results(store: sqlite3.Connection, entry: Entry, knowledge: int, run: int) -> None:
    for table in ("statuses", "findings", "reports"):
        store.execute(f"DELETE FROM {table} WHERE run = ?", (run,))
    ids = [_case_id(store, case.name, case.route) for case in entry.cases]
    alike = defaultdict(list)
    for case_id, case in zip(ids, entry.cases, strict=True):
        alike[case.status, case.modes].append(case_id)
    statuses = [(run, *key, len(members), pack_ids(members)) for key, members in alike.items()]
    store.executemany("INSERT INTO statuses VALUES (?, ?, ?, ?, ?)", statuses)
    findings = [(run, ids[finding.case], *astuple(finding)[1:]) for finding in entry.findings]
    store.executemany(f"INSERT INTO findings VALUES ({', '.join('?' * 13)})", findings)
    store.execute("INSERT INTO reports VALUES (?, ?)", (run, entry.report))
    sightings = [(finding.trace, finding.fingerprint, knowledge) for finding in entry.findings]
    store.executemany("INSERT OR IGNORE INTO sightings VALUES (?, ?, ?)", sightings)


def _case_id(store: sqlite3.Connection, name: str, route: str) -> int:
    known = store.execute("SELECT id FROM cases WHERE name = ? AND route = ?", (name, route)).fetchone()
    added = known or [store.execute("INSERT INTO cases (name, route) VALUES (?, ?)", (name, route)).lastrowid]
    return int(added[0])


def _stored_statuses(store: sqlite3.Connection, run: int) -> dict[str, str]:
    statuses = {}
    for status, packed in store.execute("SELECT status, cases FROM statuses WHERE run = ?", (run,)).fetchall():
        for case_id in unpack_ids(packed):
            statuses[store.execute("SELECT name FROM cases WHERE id = ?", (case_id,)).fetchone()[0]] = status
    return statuses


def _keep_earlier_verdicts(store: sqlite3.Connection, old: sqlite3.Row, entry: Entry, knowledge: int) -> int:
    before = Analysis(_stored_statuses(store, old["id"]), stored_report(store, old["id"]))
    after = Analysis({case.name: case.status for case in entry.cases}, unpack_report(entry.report))
    changes = list(altered(before, after))
    if not changes and old["knowledge"] == knowledge:
        return 0
    # A batch that was interrupted and resumed is one reanalysis.
    latest = store.execute("SELECT id, knowledge FROM reanalyses ORDER BY id DESC").fetchone()
    if latest and latest["knowledge"] == knowledge:
        reanalysis = latest["id"]
    else:
        reanalysis = store.execute("INSERT INTO reanalyses (knowledge) VALUES (?)", (knowledge,)).lastrowid
    rows = [(reanalysis, old["id"], old["knowledge"], name, *was.cells(), *now.cells()) for name, was, now in changes]
    store.executemany(f"INSERT INTO changes VALUES ({', '.join('?' * 14)})", rows)
    # Where the root moved to another line the trace moved too. It keeps its old fingerprints, and so its labels.
    moved = [
        (trace_of(now.case, now.finding), trace_of(was.case, was.finding))
        for _, was, now in changes
        if was.case and was.finding and now.case and now.finding
    ]
    copy = "INSERT OR IGNORE INTO sightings SELECT ?, fingerprint, knowledge FROM sightings WHERE trace = ?"
    store.executemany(copy, moved)
    return len(changes)
