"""`analyze --db`: stores the run, and gives its report what the history knows."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path

from analyzer.history.entry import entry_of
from analyzer.history.labels import Labels
from analyzer.history.packing import stored_report
from analyzer.history.relabelling import with_labels
from analyzer.history.saving import save
from analyzer.history.store import open_store, transaction
from analyzer.history.windows import add_windows
from analyzer.records.report import Group, Report

_EARLIER = """
    WITH this AS (SELECT * FROM runs WHERE id = :run), earlier AS (
        SELECT runs.* FROM runs, this WHERE (runs.time, runs.id) < (this.time, this.id))"""
_PREVIOUS_RUN = f"{_EARLIER} SELECT id FROM earlier WHERE soc IS (SELECT soc FROM this) ORDER BY time DESC, id DESC"
# A problem goes by its fingerprint, and by any that other knowledge gave to its failures.
_PRESENT = """
    SELECT DISTINCT other.fingerprint
    FROM findings JOIN sightings own USING (trace, fingerprint) JOIN sightings other USING (trace)
    WHERE run = :run AND (other.fingerprint = own.fingerprint OR other.knowledge <> own.knowledge)"""
_FIRST_SEEN = f"""{_EARLIER}
    SELECT min(time) FROM earlier WHERE id IN (
        SELECT run FROM findings WHERE fingerprint = :fingerprint
        UNION
        SELECT run FROM findings WHERE (fingerprint, trace) IN (
            SELECT other.fingerprint, other.trace FROM sightings own JOIN sightings other USING (trace)
            WHERE own.fingerprint = :fingerprint AND other.knowledge <> own.knowledge))"""


def record_run(db: Path, report: Report, paths: Sequence[Path]) -> Report:
    """Store the run; then apply the labels, and mark each group as new or as seen in an earlier run."""
    entry = entry_of(report, paths)
    with open_store(db, create=True) as store, transaction(store):
        saved = save(store, entry, report)
        run, settled = saved.run, saved.settled
        if settled:
            report = settled
            report.run.rerun_of = store.execute("SELECT name FROM runs WHERE id = ?", (run,)).fetchone()[0]
        for group in report.groups:
            group.first_seen = _first_seen(store, run, group.fingerprint)
            group.state = "ongoing" if group.first_seen else "new"
        add_windows(store, run, report)
        labels = Labels(store)
        report.gone = _gone(store, run, labels)
        return with_labels(report, labels, run)


def _gone(store: sqlite3.Connection, run: int, labels: Labels) -> list[Group]:
    """The groups of the run before, on the same SoC, that this one has under no name."""
    previous = store.execute(_PREVIOUS_RUN, {"run": run}).fetchone()
    if previous is None:
        return []
    present = {row[0] for row in store.execute(_PRESENT, {"run": run})}
    groups = with_labels(stored_report(store, previous[0]), labels, previous[0]).groups
    return [group for group in groups if group.fingerprint not in present]


def _first_seen(store: sqlite3.Connection, run: int, fingerprint: str) -> str | None:
    time: str | None = store.execute(_FIRST_SEEN, {"run": run, "fingerprint": fingerprint}).fetchone()[0]
    return time
