import os
from pathlib import Path

import pytest

from analyzer.ci.outputs import check_output, check_report_dir, write_tickets
from analyzer.cli.output import emit
from analyzer.records.errors import TriageError
from analyzer.records.own_output import FOLDER_MARK
from analyzer.render.formats import render
from tests.render.reports import case, finding, report


def night(*operators):
    return report(*(case(name, finding(name), operator=name) for name in operators))


def test_an_input_is_never_the_output_under_any_name(tmp_path):
    logs = tmp_path / "logs"
    logs.mkdir()
    (logs / "a.log").write_text("a log")
    (tmp_path / "link").symlink_to(logs / "a.log")
    for output in (logs / "a.log", logs / "../logs/a.log", tmp_path / "link"):
        for given in (logs, logs / "a.log"):
            with pytest.raises(TriageError, match="one of the inputs"):
                check_output(output, [given])


def test_an_earlier_report_among_the_logs_may_be_replaced(tmp_path):
    emit(render(night("Add"), "text", "en"), tmp_path / "out.txt")
    check_output(tmp_path / "out.txt", [tmp_path])
    with pytest.raises(TriageError):
        check_output(tmp_path / "out.txt", [tmp_path / "out.txt"])


def test_another_tools_junit_file_is_not_overwritten(tmp_path):
    (tmp_path / "junit.xml").write_text("<testsuites/>")
    with pytest.raises(TriageError, match="not one of our reports"):
        check_report_dir(tmp_path)


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def fill_the_disk(self, data):
        self.write_text("part")
        raise OSError(28, "No space left on device")

    emit("old", tmp_path / "out")
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(TriageError, match="No space"):
        emit("new", tmp_path / "out")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"out": "old\n"}


def test_a_pipe_is_written_to_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    emit("report", tmp_path / "pipe")
    assert os.read(reader, 99) == b"report\n"
    os.close(reader)


def test_last_nights_tickets_go_unless_someone_edited_them(tmp_path):
    write_tickets(night("Add", "Mul"), tmp_path, "zh")
    assert (tmp_path / FOLDER_MARK).exists()
    (edited,) = tmp_path.glob("问题单_Mul*")
    edited.write_text(edited.read_text("utf-8") + "my notes", "utf-8")
    write_tickets(night("Sin"), tmp_path, "zh")
    assert sorted(file.name.split("_")[1] for file in tmp_path.glob("*_*")) == ["Mul", "Sin", "Sin"]


def test_a_folder_that_holds_logs_is_not_hidden_from_the_next_analysis(tmp_path):
    write_tickets(night("Add"), tmp_path, "zh")
    (tmp_path / "console.log").write_text("a log")
    write_tickets(night("Add"), tmp_path, "zh")
    assert not (tmp_path / FOLDER_MARK).exists()


def test_someone_elses_table_of_the_same_name_is_kept(tmp_path):
    theirs = tmp_path / "失败用例集_Add_torchair_功能失败-EZ1001.csv"
    theirs.write_text("testcase_name\ntheirs\n")
    with pytest.raises(TriageError, match="not one of our reports"):
        write_tickets(night("Add"), tmp_path, "zh")
    assert "theirs" in theirs.read_text()


def test_a_ticket_moves_when_its_problem_is_filed_and_goes_when_it_is_fixed(tmp_path):
    run = night("Add")
    write_tickets(run, tmp_path, "zh")
    run.groups[0].known_issue = "https://example.com/1"
    for _ in range(2):
        write_tickets(run, tmp_path, "zh")
    assert {file.parent.name for file in tmp_path.rglob("*_Add_*")} == {"filed"}
    assert (tmp_path / FOLDER_MARK).exists()
    write_tickets(night(), tmp_path, "zh")
    assert not list(tmp_path.rglob("*_Add_*"))


def test_someone_elses_index_is_kept(tmp_path):
    (tmp_path / "index.json").write_text('[{"page": 1}]')
    with pytest.raises(TriageError, match="not one of our reports"):
        write_tickets(night("Add"), tmp_path, "zh")
    assert "page" in (tmp_path / "index.json").read_text()
