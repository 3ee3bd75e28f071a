import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from analyzer.history import store
from analyzer.history.labels import labelled_messages
from analyzer.history.packing import mode_bits, mode_names, pack_ids, unpack_ids
from analyzer.history.recording import record_run
from analyzer.records.errors import TriageError
from analyzer.records.report import Case
from analyzer.records.vocabulary import MODES
from tests.history.helpers import add, ask, cli, contents, finding, report

# Written once by format 1, and never rewritten: every later release must open it.
FORMAT_1 = Path(__file__).parent / "format-1.db"


def sql(db, statement):
    with closing(sqlite3.connect(db, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def test_the_first_format_still_opens(db):
    shutil.copy(FORMAT_1, db)
    assert [(run["name"], run["cases"]) for run in ask(db, "runs")] == [(f"2026-01-0{n}", 3) for n in (1, 2, 3)]
    groups = {group["operators"][0]: group for group in ask(db, "groups")}
    assert {operator: group["state"] for operator, group in groups.items()} == {"Add": "fixed", "Mul": "ongoing"}
    shown = ask(db, "show", groups["Mul"]["fingerprint"])
    [found] = shown["case"]["findings"]
    assert (found["category"], found["label"]["author"]) == ("framework", "example")
    assert "frobnicator" in found["evidence"][0]["text"]
    assert {row["cause_after"] for row in ask(db, "changed")} == {"op_missing"}
    assert [cause for _, cause in labelled_messages(db)] == ["compile_failed"]
    add(db, 9, {"later": "passed"})
    assert len(ask(db, "runs")) == 4


def test_a_migration_runs_once_and_keeps_the_data(db, monkeypatch):
    shutil.copy(FORMAT_1, db)
    before = ask(db, "groups")
    monkeypatch.setattr(
        store, "MIGRATIONS", [*store.MIGRATIONS, "CREATE TABLE extra (n); INSERT INTO extra VALUES (1)"]
    )
    assert ask(db, "groups") == ask(db, "groups") == before
    assert sql(db, "SELECT * FROM extra") == [(1,)]
    assert sql(db, "PRAGMA user_version") == [(len(store.MIGRATIONS),)]


def test_a_migration_that_fails_changes_nothing(db, monkeypatch):
    shutil.copy(FORMAT_1, db)
    monkeypatch.setattr(store, "MIGRATIONS", [*store.MIGRATIONS, "DELETE FROM labels; no such statement"])
    with pytest.raises(TriageError):
        ask(db, "runs")
    assert db.read_bytes() == FORMAT_1.read_bytes()


def newer(db):
    shutil.copy(FORMAT_1, db)
    sql(db, "PRAGMA user_version = 999")


def foreign(db):
    sql(db, "PRAGMA journal_mode = WAL")
    sql(db, "CREATE TABLE runs (id)")


@pytest.mark.parametrize(
    ("make", "reason"),
    [(newer, "newer cann-triage"), (foreign, "not a cann-triage"), (lambda db: db.write_text("a,b\n"), "not a cann")],
)
def test_other_files_are_refused_untouched(db, make, reason):
    make(db)
    before = db.read_bytes()
    for use in (lambda: add(db, 1, {}), lambda: ask(db, "runs"), lambda: cli("label", "a", "--note", "x", "--db", db)):
        with pytest.raises(TriageError, match=reason):
            use()
    assert db.read_bytes() == before
    assert list(db.parent.iterdir()) == [db]


def test_a_query_does_not_create_a_store(db):
    with pytest.raises(TriageError, match="no history"):
        ask(db, "runs")
    assert not db.exists()


def test_a_run_enters_whole_or_not_at_all(db):
    add(db, 1, {"a": "x"})
    before = contents(db)
    sql(db, "CREATE TRIGGER refuse BEFORE INSERT ON reports BEGIN SELECT RAISE(ABORT, 'disk trouble'); END")
    for day in (1, 2):
        with pytest.raises(TriageError, match="disk trouble"):
            add(db, day, {"a": "y", "b": "z"}, knowledge="k2")
    assert contents(db) == before


def test_runs_go_by_their_logs_and_count_once(db):
    for day in (3, 1, 2, 1):
        add(db, day, {"a": "passed"})
    assert [run["name"] for run in ask(db, "runs")] == ["day1", "day2", "day3"]


def test_a_run_without_times_is_dated_by_its_name(db, tmp_path):
    record_run(db, report(1, {}, started=None), [tmp_path / "nightly_20250607_0130"])
    assert [(run["time"], run["dated_by"]) for run in ask(db, "runs")] == [("2025-06-07 01:30:00", "name")]


def test_a_reused_folder_holds_a_new_run_unless_the_old_one_went_on(db):
    def record(digest, **starts):
        cases = {name: Case(name=name, status="passed", started=start) for name, start in starts.items()}
        record_run(db, report(1, cases, digest=digest), [Path("out")])
        return [run["cases"] for run in ask(db, "runs")]

    assert record("a", first="2026-01-01 01:00:01") == [1]
    assert record("b", first="2026-01-01 01:00:01", second="2026-01-01 01:00:02") == [2]
    assert record("c", first="2026-01-02 01:00:01") == [2, 1]


def test_a_group_is_new_unless_an_earlier_run_had_it(db):
    def marks(day, cases):
        return {group.fingerprint: (group.state, group.first_seen) for group in add(db, day, cases).groups}

    assert marks(2, {"a": "x"}) == marks(2, {"a": "x"}) == {"x": ("new", None)}
    assert marks(3, {"b": "x", "c": "y"}) == {"x": ("ongoing", "2026-01-02 01:00:00.000"), "y": ("new", None)}
    assert marks(1, {"c": "y"}) == {"y": ("new", None)}


def test_gone_is_against_the_run_before(db):
    add(db, 1, {"a": "x", "b": "y", "c": "z"})
    add(db, 2, {"a": finding("x", "trouble"), "b": "y", "c": "passed"})
    latest = add(db, 3, {"a": finding("renamed", "trouble"), "b": "passed"}, knowledge="k2")
    assert [group.fingerprint for group in latest.gone] == ["y"]


def test_passing_cases_take_next_to_no_room():
    assert len(pack_ids(range(1, 10_001))) < 100
    assert unpack_ids(pack_ids([70_000, 3, 9])) == [3, 9, 70_000]
    assert set(mode_names(mode_bits(MODES))) == set(MODES)
