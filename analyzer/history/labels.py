"""People's verdicts, and how they follow a problem when its fingerprint changes.

Stored findings always hold our own verdict. Labels are laid over them on reading, which is why one can be undone.
"""

import sqlite3
from collections import defaultdict
from datetime import datetime
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from analyzer.history.store import reading
from analyzer.records.errors import TriageError
from analyzer.records.vocabulary import Category, Cause, Lang
from analyzer.records.wording import say
from analyzer.sources.walking import printable

# Pairs of fingerprints that different knowledge gave to one trace.
_RENAMINGS = """
    SELECT other.trace, other.fingerprint,
           (SELECT min(knowledge) FROM sightings WHERE fingerprint = other.fingerprint) > own.knowledge AS is_heir
    FROM sightings own JOIN sightings other ON other.trace = own.trace AND other.knowledge <> own.knowledge
    WHERE own.fingerprint = ?"""


class StoredLabel(Struct, frozen=True):
    id: int
    fingerprint: str
    cause: Cause | None
    category: Category | None
    link: str | None
    note: str | None
    author: str
    time: str
    run: int | None  # the one run that it is limited to


def precedence(label: StoredLabel) -> tuple[bool, int]:
    """In its run, a limited label wins over a general one. Otherwise the latest wins."""
    return label.run is not None, label.id


class Labels:
    """The labels in force: the general ones and, given a run, those limited to it.

    A label covers its fingerprint and that fingerprint's heirs: those that newer knowledge made up for the same
    failures. Failures that moved into a problem which already existed keep the label, but do not pass it on.
    """

    def __init__(self, store: sqlite3.Connection, run: int | None = None) -> None:
        self._store = store
        self._of_runs: dict[int, Labels] = {}
        self.by_fingerprint: dict[str, StoredLabel] = {}
        self._by_finding: dict[tuple[str, str], StoredLabel] = {}
        query = f"SELECT {', '.join(StoredLabel.__struct_fields__)} FROM labels WHERE undone IS NULL"
        labels = [StoredLabel(*row) for row in store.execute(query)]
        self.limited_runs = {label.run for label in labels if label.run is not None}
        for label in sorted((label for label in labels if label.run in (None, run)), key=precedence, reverse=True):
            heirs, moved = _successors(store, label.fingerprint)
            for fingerprint in heirs:
                self.by_fingerprint.setdefault(fingerprint, label)
            for finding in moved:
                self._by_finding.setdefault(finding, label)

    def for_run(self, run: int | None) -> "Labels":
        if run is None or run not in self.limited_runs:
            return self
        if run not in self._of_runs:
            self._of_runs[run] = Labels(self._store, run)
        return self._of_runs[run]

    def of(self, fingerprint: str, trace: str) -> StoredLabel | None:
        found = (self.by_fingerprint.get(fingerprint), self._by_finding.get((fingerprint, trace)))
        return max(filter(None, found), key=precedence, default=None)

    def any_on(self, fingerprint: str) -> StoredLabel | None:
        """The latest label on the problem or on some of its failures."""
        partial = (label for (other, _), label in self._by_finding.items() if other == fingerprint)
        return max(filter(None, [self.by_fingerprint.get(fingerprint), *partial]), key=precedence, default=None)

    def link_of(self, fingerprint: str) -> str | None:
        """The link that a person gave, or else that of the issue that `publish` filed."""
        label = self.any_on(fingerprint)
        return (label and label.link) or self._issues.get(fingerprint)

    @cached_property
    def _issues(self) -> dict[str, str]:
        own = dict(map(tuple, self._store.execute("SELECT fingerprint, link FROM issues ORDER BY time").fetchall()))
        return {heir: link for known, link in own.items() for heir in _successors(self._store, known)[0]} | own


def _successors(store: sqlite3.Connection, fingerprint: str) -> tuple[set[str], list[tuple[str, str]]]:
    """The fingerprint with its heirs; and the fingerprint and trace of each failure that has moved out of them."""
    pending, heirs, moved = [fingerprint], {fingerprint}, []
    while pending:
        for trace, other, is_heir in store.execute(_RENAMINGS, (pending.pop(),)):
            moved.append((other, trace))
            if is_heir and other not in heirs:
                heirs.add(other)
                pending.append(other)
    return heirs, moved


def full_fingerprint(store: sqlite3.Connection, start: str, lang: Lang = "en") -> str:
    """The fingerprint, current or former, that starts so."""
    start = printable(start.strip().lower())
    query = "SELECT DISTINCT fingerprint FROM sightings WHERE substr(fingerprint, 1, ?) = ? ORDER BY 1 LIMIT 4"
    found: list[str] = [row[0] for row in store.execute(query, (len(start), start))]
    if not start or not found:
        raise TriageError(say("label.error.no_problem", start=repr(start))[lang])
    if len(found) > 1 and start not in found:
        raise TriageError(say("label.error.several", start=repr(start), found=", ".join(found))[lang])
    return found[0]


def is_in_run(store: sqlite3.Connection, fingerprint: str, run: int) -> bool:
    """Under this fingerprint, or one that other knowledge gave to the same failures."""
    query = "SELECT 1 FROM findings JOIN sightings USING (trace) WHERE run = ? AND sightings.fingerprint = ?"
    return store.execute(query, (run, fingerprint)).fetchone() is not None


def add_label(
    store: sqlite3.Connection, fingerprint: str, author: str, fields: dict[str, str | None], run: int | None = None
) -> StoredLabel:
    """A field that is None keeps the value of the label in force, so adding a link does not drop a cause."""
    current = Labels(store, run).by_fingerprint.get(fingerprint)
    kept = {name: getattr(current, name, None) if given is None else printable(given) for name, given in fields.items()}
    row: dict[str, object] = {name: value or None for name, value in kept.items()}
    row |= {"fingerprint": fingerprint, "author": printable(author), "time": _now(), "run": run}
    store.execute(f"INSERT INTO labels ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", list(row.values()))
    return Labels(store, run).by_fingerprint[fingerprint]


def undo_label(store: sqlite3.Connection, fingerprint: str, run: int | None, lang: Lang) -> StoredLabel | None:
    """Withdraw the latest label of that scope. Returns the one before it, which is in force again."""
    label = Labels(store, run).any_on(fingerprint)
    if label is None or label.run != run:
        raise TriageError(say("label.error.no_label", fingerprint=fingerprint)[lang])
    store.execute("UPDATE labels SET undone = ? WHERE id = ?", (_now(), label.id))
    return Labels(store, run).any_on(fingerprint)


def record_issue(store: sqlite3.Connection, fingerprint: str, link: str) -> None:
    store.execute("INSERT OR REPLACE INTO issues VALUES (?, ?, ?)", (fingerprint, link, _now()))


def labelled_messages(db: Path) -> list[tuple[str, Cause]]:
    """Each distinct root message whose cause a person has given for every run, to train on."""
    with reading(db) as store:
        labels = Labels(store)
        # A cascade victim's message states its own trouble, not the labelled fault.
        query = "SELECT DISTINCT fingerprint, trace, message FROM findings WHERE caused_by IS NULL AND message <> ''"
        said = defaultdict(list)
        for fingerprint, trace, message in store.execute(query):
            if (label := labels.of(fingerprint, trace)) and label.cause:
                said[message].append((label.id, label.cause))
    return [(message, max(causes)[1]) for message, causes in sorted(said.items())]


def _now() -> str:
    return datetime.now().isoformat(" ", "seconds")
