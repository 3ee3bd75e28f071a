"""What is remembered, or left unread, to save time changes no result."""

import pytest

from analyzer.harnesses.collecting import read_inputs
from analyzer.harnesses.ttk import harness, result_blocks
from analyzer.signatures.library import load_library
from analyzer.sources.walking import list_files
from tests.diagnosis.helpers import analyse, by_name
from tests.ttk_builder import Case, Crashes, Run, WrongValues, nightly, write


def test_remembered_tables_give_what_parsing_each_gives(tmp_path, monkeypatch):
    write(nightly(120, 0.2, seed=2), tmp_path, {"console"})
    monkeypatch.setattr(result_blocks, "_flawless", {})
    remembering = analyse(tmp_path)
    assert 0 < len(result_blocks._flawless) < 96
    monkeypatch.setattr(result_blocks, "_flawless", {})
    monkeypatch.setattr(result_blocks, "REMEMBERED", 0)
    assert analyse(tmp_path) == remembering


@pytest.mark.parametrize("share", ["  0.0%", " 10.0%", "90.10%"])
def test_a_table_that_differs_from_a_flawless_one_only_in_digits_is_read(tmp_path, share):
    """geir passes a case for its best mode."""
    run = Run([Case("a"), Case("b")], route="geir", modes=("cst", "dyn"), workers=1)
    console = write(run, tmp_path, {"console"}).console
    before, _, after = console.read_text("utf-8").rpartition("100.0%")
    console.write_text(before + share + after, "utf-8")
    assert {name: case.status for name, case in by_name(analyse(tmp_path)).items()} == {"a": "passed", "b": "failed"}


@pytest.mark.parametrize("route", ["e2e", "aclnn", "kernel", "geir"])
def test_only_the_logs_of_cases_that_went_wrong_are_read(tmp_path, route):
    cases = [Case("good"), Case("wrong", outcome=WrongValues()), Case("dead", outcome=Crashes())]
    write(Run(cases, route=route), tmp_path)
    read = read_inputs(list_files([tmp_path]), load_library())
    assert [file.name.split("/")[2] for file in read.files if file.name.endswith("/ttk.log")] == ["dead", "wrong"]
    assert len(read.files) + len(read.copies) + len(read.binaries) == len(list_files([tmp_path]))


def test_reading_a_failed_log_early_changes_nothing(tmp_path, monkeypatch):
    write(nightly(60, 0.5, seed=4), tmp_path)
    assert any(harness.is_worth_reading(log.read_bytes()[-2048:]) for log in tmp_path.rglob("ttk.log"))
    early = analyse(tmp_path)
    monkeypatch.setattr(harness, "is_worth_reading", lambda end: False)
    assert analyse(tmp_path) == early
