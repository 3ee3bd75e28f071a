"""People's verdicts, and how they follow a problem when its fingerprint changes.

Stored findings always hold our own verdict. Labels are laid over them on reading, which is why one can be undone.
"""

import sqlite3
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from analyzer.history.store import reading
from analyzer.records.errors import TriageError
from analyzer.records.vocabulary import Category, Cause
from analyzer.sources.walking import printable

# Pairs of fingerprints that different knowledge gave to one trace.
_RENAMINGS = """
    SELECT other.trace, other.fingerprint,
           (SELECT min(knowledge) FROM sightings WHERE fingerprint = other.fingerprint) > own.knowledge AS is_heir
    FROM sightings own JOIN sightings other ON other.trace = own.trace AND other.knowledge <> own.knowledge
    WHERE own.fingerprint = ?"""


class StoredLabel(NamedTuple):
    id: int
    fingerprint: str
    cause: Cause | None
    category: Category | None
    link: str | None
    note: str | None
    author: str
    time: str


class Labels:
    """The labels in force.

    A label covers its fingerprint and that fingerprint's heirs: those that newer knowledge made up for the same
    failures. Failures that moved into a problem which already existed keep the label, but do not pass it on.
    """

    def __init__(self, store: sqlite3.Connection) -> None:
        self.by_fingerprint: dict[str, StoredLabel] = {}
        self._by_finding: dict[tuple[str, str], StoredLabel] = {}
        query = f"SELECT {', '.join(StoredLabel._fields)} FROM labels WHERE undone IS NULL ORDER BY id DESC"
        for label in map(StoredLabel._make, store.execute(query).fetchall()):
            pending, reached = [label.fingerprint], {label.fingerprint}
            while pending:
                self.by_fingerprint.setdefault(fingerprint := pending.pop(), label)
                for trace, other, is_heir in store.execute(_RENAMINGS, (fingerprint,)):
                    self._by_finding.setdefault((other, trace), label)
                    if is_heir and other not in reached:
                        reached.add(other)
                        pending.append(other)

    def of(self, fingerprint: str, trace: str) -> StoredLabel | None:
        found = (self.by_fingerprint.get(fingerprint), self._by_finding.get((fingerprint, trace)))
        return max(filter(None, found), default=None)

    def any_on(self, fingerprint: str) -> StoredLabel | None:
        """The latest label on the problem or on some of its failures."""
        partial = (label for (other, _), label in self._by_finding.items() if other == fingerprint)
        return max(filter(None, [self.by_fingerprint.get(fingerprint), *partial]), default=None)


def full_fingerprint(store: sqlite3.Connection, start: str) -> str:
    """The fingerprint, current or former, that starts so."""
    start = printable(start.strip().lower())
    query = "SELECT DISTINCT fingerprint FROM sightings WHERE substr(fingerprint, 1, ?) = ? ORDER BY 1 LIMIT 4"
    found: list[str] = [row[0] for row in store.execute(query, (len(start), start))]
    if not start or not found:
        raise TriageError(f"no problem in the history has the fingerprint {start!r}; `history groups` lists them")
    if len(found) > 1 and start not in found:
        raise TriageError(f"several fingerprints start with {start!r}: {', '.join(found)}")
    return found[0]


def add_label(store: sqlite3.Connection, fingerprint: str, author: str, fields: dict[str, str | None]) -> StoredLabel:
    """A field that is None keeps the value of the label in force, so adding a link does not drop a cause."""
    current = Labels(store).by_fingerprint.get(fingerprint)
    row = {name: getattr(current, name, None) if given is None else printable(given) for name, given in fields.items()}
    row = {name: value or None for name, value in row.items()}
    row |= {"fingerprint": fingerprint, "author": printable(author), "time": _now()}
    store.execute(f"INSERT INTO labels ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", list(row.values()))
    return Labels(store).by_fingerprint[fingerprint]


def undo_label(store: sqlite3.Connection, fingerprint: str) -> StoredLabel | None:
    """Withdraw the latest label. Returns the one before it, which is in force again."""
    label = Labels(store).any_on(fingerprint)
    if label is None:
        raise TriageError(f"{fingerprint} has no label to undo")
    store.execute("UPDATE labels SET undone = ? WHERE id = ?", (_now(), label.id))
    return Labels(store).any_on(fingerprint)


def labelled_messages(db: Path) -> list[tuple[str, Cause]]:
    """Each distinct root message whose cause a person has given, to train on."""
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
