import os
import shutil

import pytest

from analyzer.records.errors import TriageError
from tests.history.helpers import ask, batch, cli, start
from tests.history.planted import JAMMED, JAMMED_CASE, NIGHTS, misread_stories, night_name, write_night, write_signature
from tests.ttk_builder import PARTS, Case, WrongValues


@pytest.fixture
def root(tmp_path):
    for night in range(2):
        write_night(tmp_path / "runs", night, [Case("good"), Case("bad", "torch.mul", eager=JAMMED)], PARTS)
    return tmp_path / "runs"


def done(summary):
    return {name: value for name, value in summary.items() if value and isinstance(value, list)}


def test_the_planted_stories_and_nothing_else(nights_db):
    assert misread_stories(ask(nights_db, "groups"), ask(nights_db, "flaky"), night_name(0)) == []
    assert [(run["name"], run["cases"]) for run in ask(nights_db, "runs")] == [
        (night_name(n), 60) for n in range(NIGHTS)
    ]


def test_a_repeat_skips_everything(nights, nights_db):
    before = nights_db.read_bytes()
    assert done(batch(nights, nights_db)) == {"unchanged": [night_name(night) for night in range(NIGHTS)]}
    assert nights_db.read_bytes() == before


def test_one_new_signature_changes_only_its_verdicts_and_no_label(nights, nights_db, db, tmp_path):
    shutil.copy(nights_db, db)
    before = {group["operators"][0]: group for group in ask(db, "groups")}
    for operator in ("Frexp", "Cummax"):
        cli("label", before[operator]["fingerprint"], "--category", "hardware", "--author", "example", "--db", db)
    summary = batch(nights, db, "--patterns", write_signature(tmp_path / "patterns"), "--workers", 2)
    assert (len(summary["reanalysed"]), summary["changed_verdicts"]) == (NIGHTS, NIGHTS)
    changed = [(row["run"], row["case"], row["cause_after"]) for row in ask(db, "changed")]
    assert changed == [(night_name(night), JAMMED_CASE, "op_missing") for night in range(NIGHTS)]
    labelled = {group["operators"][0]: group for group in ask(db, "groups") if group["labelled_by"]}
    assert {name: group["category"] for name, group in labelled.items()} == {"Frexp": "hardware", "Cummax": "hardware"}
    assert labelled["Frexp"]["fingerprint"] != before["Frexp"]["fingerprint"]


def test_archives_copies_links_and_broken_runs(root):
    db = root / "history.db"
    shutil.make_archive(root / "copy", "gztar", root, night_name(0))
    (root / "latest").symlink_to(night_name(1))
    (root / "empty").mkdir()
    (root / "cut.tar.gz").write_bytes((root / "copy.tar.gz").read_bytes()[:40])
    (root / "README.md").write_text("Our runs")
    summary = done(batch(root, db))
    assert [run["name"] for run in summary.pop("broken")] == ["cut.tar.gz", "empty"]
    assert summary == {"added": [night_name(0), night_name(1)], "duplicate": ["copy.tar.gz"], "not_runs": ["README.md"]}
    assert "Broken: cut.tar.gz: " in cli("batch", root, "--db", db, "--workers", 1)
    assert [run["name"] for run in ask(db, "runs")] == [night_name(0), night_name(1)]


def test_deleted_logs_take_nothing_from_the_history(root, db, tmp_path):
    batch(root, db)
    before = (ask(db, "runs"), ask(db, "groups"))
    shutil.rmtree(root / night_name(0))
    shutil.rmtree(root / night_name(1) / "log")
    (root / night_name(1) / "console.log").unlink()
    patterns = write_signature(tmp_path / "patterns")
    for _ in range(2):
        assert done(batch(root, db, "--patterns", patterns)) == {"pruned": [night_name(1)]}
    assert (ask(db, "runs"), ask(db, "groups")) == before


def test_a_run_whose_dumps_were_deleted_is_still_reanalysed(root, db, tmp_path):
    dump = root / night_name(0) / "output_0.bin"
    dump.write_bytes(bytes(range(256)) * 64)
    batch(root, db)
    dump.unlink()
    assert len(batch(root, db, "--patterns", write_signature(tmp_path / "patterns"))["reanalysed"]) == 2


def test_equal_tables_of_two_nights_are_two_runs(tmp_path, db):
    for night in range(2):
        write_night(tmp_path / "runs", night, [Case("good")], {"results"})
    assert len(batch(tmp_path / "runs", db)["added"]) == 2


def test_a_run_that_went_on_is_updated_and_a_reused_folder_is_another_run(root, db):
    batch(root, db)
    write_night(root, 0, [Case("good"), Case("bad", "torch.mul", eager=JAMMED), Case("late")], PARTS)
    shutil.rmtree(root / night_name(1))
    write_night(root, 1, [Case("good", eager=WrongValues())], PARTS, started="2026-03-01 01:00:00")
    assert done(batch(root, db)) == {"updated": [night_name(0)], "added": [night_name(1)]}
    assert [run["cases"] for run in ask(db, "runs")] == [3, 2, 1]
    assert ask(db, "changed") == []


def test_other_settings_are_other_knowledge(root, db, tmp_path):
    batch(root, db)
    (tmp_path / "settings.toml").write_text('negative_cases = ["good"]')
    assert len(batch(root, db, "--config", tmp_path / "settings.toml")["reanalysed"]) == 2
    assert {(row["case"], row["status_after"]) for row in ask(db, "changed")} == {("good", "failed")}


@pytest.mark.parametrize("form", ["text", "json"])
def test_why_a_run_is_broken_is_told_without_secrets_or_commands(root, db, form):
    (root / "cut").mkdir()
    (root / "cut/##[error] password=hunter22 .gz").write_bytes(b"\x1f\x8b\x08")
    told = cli("batch", root, "--db", db, "--format", form, "--workers", 1)
    assert ("password=***" in told, "hunter22" in told, "##[" in told) == (True, False, False)


def test_nothing_readable_is_an_error(tmp_path, db):
    with pytest.raises(TriageError, match="no folder or archive"):
        batch(tmp_path, db)
    (tmp_path / "empty").mkdir()
    with pytest.raises(TriageError, match="could be read"):
        batch(tmp_path, db)


def test_analyze_gates_on_new_problems_without_loading_pandas(root, db):
    def analyze(night):
        environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
        process = start("analyze", root / night_name(night), "--db", db, "--fail-on", "new", env=environment)
        imports = process.communicate()[1]
        assert "analyzer.history.saving" in imports
        assert "numpy" not in imports
        return process.returncode

    assert [analyze(0), analyze(0), analyze(1)] == [1, 1, 0]
    batch(root, db)
    assert len(ask(db, "runs")) == 2
