"""The SQLite file: its format, and how it is opened."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from analyzer.records.errors import TriageError

APPLICATION_ID = int.from_bytes(b"CnTr", "big")
LOCK_WAIT_SECONDS = 300

# Step n takes a store from format n to n + 1. A released step is never edited: add another.
MIGRATIONS: list[str] = [
    """
    CREATE TABLE knowledge (
        id INTEGER PRIMARY KEY, digest TEXT NOT NULL, version TEXT NOT NULL, options TEXT NOT NULL,
        UNIQUE (digest, version, options));
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, name TEXT NOT NULL, path TEXT,
        time TEXT NOT NULL, dated_by TEXT NOT NULL, last_start TEXT, soc TEXT, versions TEXT NOT NULL,
        unread INTEGER NOT NULL, knowledge INTEGER NOT NULL REFERENCES knowledge, analysed TEXT NOT NULL);
    CREATE TABLE sources (
        path TEXT PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, knowledge INTEGER NOT NULL REFERENCES knowledge,
        listing TEXT, files INTEGER, newest INTEGER) WITHOUT ROWID;
    CREATE TABLE cases (id INTEGER PRIMARY KEY, name TEXT NOT NULL, route TEXT NOT NULL, UNIQUE (name, route));
    CREATE TABLE statuses (
        run INTEGER NOT NULL REFERENCES runs, status TEXT NOT NULL, modes INTEGER NOT NULL,
        count INTEGER NOT NULL, cases BLOB NOT NULL, PRIMARY KEY (run, status, modes)) WITHOUT ROWID;
    CREATE TABLE findings (
        run INTEGER NOT NULL REFERENCES runs, case_id INTEGER NOT NULL REFERENCES cases, position INTEGER NOT NULL,
        fingerprint TEXT NOT NULL, trace TEXT NOT NULL, cause TEXT NOT NULL, category TEXT NOT NULL,
        modes INTEGER NOT NULL, operator TEXT, signature TEXT, caused_by TEXT, message TEXT NOT NULL);
    CREATE INDEX findings_by_run ON findings (run);
    CREATE INDEX findings_by_fingerprint ON findings (fingerprint, run);
    CREATE TABLE reports (run INTEGER PRIMARY KEY REFERENCES runs, report BLOB NOT NULL);
    CREATE TABLE sightings (
        trace TEXT NOT NULL, fingerprint TEXT NOT NULL, knowledge INTEGER NOT NULL REFERENCES knowledge,
        PRIMARY KEY (trace, fingerprint)) WITHOUT ROWID;
    CREATE INDEX sightings_by_fingerprint ON sightings (fingerprint, knowledge);
    CREATE TABLE reanalyses (id INTEGER PRIMARY KEY, knowledge INTEGER NOT NULL REFERENCES knowledge);
    CREATE TABLE changes (
        reanalysis INTEGER NOT NULL REFERENCES reanalyses, run INTEGER NOT NULL REFERENCES runs,
        knowledge_before INTEGER NOT NULL REFERENCES knowledge, case_name TEXT NOT NULL,
        status_before TEXT, cause_before TEXT, category_before TEXT, fingerprint_before TEXT, signature_before TEXT,
        status_after TEXT, cause_after TEXT, category_after TEXT, fingerprint_after TEXT, signature_after TEXT);
    CREATE TABLE labels (
        id INTEGER PRIMARY KEY, fingerprint TEXT NOT NULL, cause TEXT, category TEXT, link TEXT, note TEXT,
        author TEXT NOT NULL, time TEXT NOT NULL, undone TEXT)
    """,
    """
    ALTER TABLE runs ADD COLUMN unnamed TEXT NOT NULL DEFAULT '{}';
    ALTER TABLE sources ADD COLUMN is_rerun INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE labels ADD COLUMN run INTEGER REFERENCES runs;
    CREATE TABLE issues (fingerprint TEXT PRIMARY KEY, link TEXT NOT NULL, time TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE reruns (
        digest TEXT PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs, time TEXT NOT NULL, report BLOB NOT NULL)
    """,
    "ALTER TABLE findings ADD COLUMN is_proven INTEGER",  # NULL in older rows, where only the report says
]


@contextmanager
def open_store(file: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    """A connection to a store of the current format. Whatever SQLite refuses becomes a TriageError."""
    try:
        _check_identity(file, create)
        # The default rollback journal keeps the store one file, and unlike WAL it works on network storage.
        store = sqlite3.connect(file.absolute(), timeout=LOCK_WAIT_SECONDS, isolation_level=None)
    except (OSError, sqlite3.Error) as error:
        raise TriageError(f"cannot open the history {file}: {getattr(error, 'strerror', error)}") from None
    with closing(store):
        store.row_factory = sqlite3.Row
        try:
            if _format_of(store, file) < len(MIGRATIONS):
                _migrate(store, file)
            yield store
        except sqlite3.Error as error:
            raise TriageError(f"cannot use the history {file}: {error}") from None


@contextmanager
def transaction(store: sqlite3.Connection, *, write: bool = True) -> Iterator[None]:
    """All or nothing. A writer takes the lock at once, so that two of them queue instead of deadlocking."""
    store.execute("BEGIN IMMEDIATE" if write else "BEGIN")
    with store:
        yield


@contextmanager
def reading(file: Path) -> Iterator[sqlite3.Connection]:
    """One consistent view of the store, whoever else is writing."""
    with open_store(file) as store, transaction(store, write=False):
        yield store


def _check_identity(file: Path, create: bool) -> None:
    """Read the header ourselves: merely opening someone else's database can make SQLite write to it."""
    if file.exists() and not file.is_file():
        raise TriageError(f"{file} is not a file; --db takes the name of one SQLite file")
    if not file.exists() or not file.stat().st_size:
        if not create:
            raise TriageError(
                f"there is no history in {file}; `batch ROOT --db FILE` or `analyze --db FILE` starts one"
            )
        file.parent.mkdir(parents=True, exist_ok=True)
        return
    with file.open("rb") as stream:
        header = stream.read(72)
    if not header.startswith(b"SQLite format 3\0") or int.from_bytes(header[68:], "big") != APPLICATION_ID:
        raise TriageError(f"{file} is not a cann-triage history; it was left untouched")
    _refuse_newer(int.from_bytes(header[60:64], "big"), file)


def _refuse_newer(version: int, file: Path) -> None:
    if version > len(MIGRATIONS):
        raise TriageError(
            f"{file} was written by a newer cann-triage (format {version}; this one reads up to {len(MIGRATIONS)}). "
            "It was left untouched; upgrade to use it"
        )


def _format_of(store: sqlite3.Connection, file: Path) -> int:
    version: int = store.execute("PRAGMA user_version").fetchone()[0]
    _refuse_newer(version, file)
    return version


def _migrate(store: sqlite3.Connection, file: Path) -> None:
    with transaction(store):
        # Asked again under the lock: another process may have just done it.
        for step in MIGRATIONS[_format_of(store, file) :]:
            for statement in step.split(";"):
                store.execute(statement)
        store.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        store.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
