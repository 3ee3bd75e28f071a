"""Up to release 0.2 a test suite's log was one case. This finds its problems again among the tests' own."""

from typing import TYPE_CHECKING

from msgspec import Struct

from analyzer.history.tokens import without_values
from analyzer.records.vocabulary import OUTCOME_CAUSES

if TYPE_CHECKING:
    import sqlite3

    from analyzer.history.entry import Entry

RELEASES = ("0.1.0", "0.2.0")

_OLD_RUNS = f"SELECT runs.id FROM runs JOIN knowledge ON knowledge.id = knowledge WHERE version IN {RELEASES}"
_OLD_FINDINGS = f"""
    SELECT DISTINCT trace, fingerprint, knowledge, cause, signature, message
    FROM findings JOIN cases ON cases.id = case_id JOIN runs ON runs.id = run
    WHERE run IN ({_OLD_RUNS}) AND route = ''"""
_NEWER_FAILURES = f"SELECT DISTINCT name FROM findings JOIN cases ON cases.id = case_id WHERE run NOT IN ({_OLD_RUNS})"
HEIRS = f"""
    SELECT DISTINCT trace, fingerprint AS heir FROM sightings JOIN knowledge ON knowledge.id = knowledge
    WHERE version NOT IN {RELEASES}"""


class Problem(Struct, frozen=True):
    cause: str
    signature: str | None
    message: str


def stood_for(old: Problem, new: Problem, test: str, is_gone: bool) -> bool:
    """`is_gone`: no test has the old fingerprint, as happens where it was made with another test's API."""
    if old.signature and old.signature == new.signature and new.cause in OUTCOME_CAUSES:
        return True
    if old.signature and not is_gone:
        return False
    return f" {test} " in f"{old.message} " or (
        bool(old.message) and without_values(old.message) in without_values(new.message)
    )


def link(store: "sqlite3.Connection", entry: "Entry", knowledge: int) -> None:
    """Sights each such problem under both fingerprints, in the first run that gives a suite test by test."""
    own = [(entry.cases[each.case].name, each) for each in entry.findings if not entry.cases[each.case].route]
    earlier = store.execute(_OLD_FINDINGS).fetchall() if own else []
    if not earlier or not {row[0] for row in store.execute(_NEWER_FAILURES)}.isdisjoint(name for name, _ in own):
        return
    present = {each.fingerprint for _, each in own}
    for trace, fingerprint, old_knowledge, *problem in earlier:
        old, is_gone = Problem(*problem), fingerprint not in present
        for name, new in own:
            if stood_for(old, Problem(new.cause, new.signature, new.message), name, is_gone):
                sightings = [(trace, new.fingerprint, knowledge), (new.trace, fingerprint, old_knowledge)]
                store.executemany("INSERT OR IGNORE INTO sightings VALUES (?, ?, ?)", sightings)
