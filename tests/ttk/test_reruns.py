"""A rerun settles its night's cases, whether both are analysed together or the night is in the history."""

import json
import os
import shutil
from dataclasses import replace

import pytest

from analyzer import analyze
from analyzer.ci.gates import tripped
from analyzer.history.recording import record_run
from analyzer.render.formats import render
from tests.diagnosis.helpers import by_name
from tests.history.helpers import ask, batch, cli
from tests.ttk_builder import Case, Crashes, Differs, NeverFinishes, Raises, Run, TimesOut, WrongValues, failures, write

NIGHT = Run(
    [
        Case("good"),
        Case("wrong", "torch.mul", outcome=WrongValues()),
        Case("hung", "torch.sin", outcome=TimesOut()),
        Case("crashed", "torch.cos", outcome=Crashes()),
        Case("full", "torch.exp", outcome=failures.out_of_memory()),
        Case("lacking", "torch.erf", outcome=Raises("No module named 'tbe'", "ModuleNotFoundError")),
        Case("culprit", "torch.abs", outcome=failures.core_fault("Abs")),
        Case("victim", "torch.neg"),
    ]
)
SETTLED = dict.fromkeys(("good", "hung", "full", "victim"), "passed") | dict.fromkeys(
    ("wrong", "crashed", "lacking", "culprit"), "failed"
)


def rerun(night, *names, still=(), **options):
    cases = [case if case.name in still else Case(case.name, case.api) for case in night.cases]
    options = {"started": "2026-11-10 23:00:00", "pid": 52000} | options
    return replace(night, cases=cases, only=names, killed_after=None, **options)


def record(db, *folders):
    return record_run(db, analyze(folders), folders)


@pytest.fixture
def runs(tmp_path):
    write(NIGHT, tmp_path / "night")
    write(rerun(NIGHT, "hung", "crashed", "full", "victim", still=["crashed"]), tmp_path / "second")
    return tmp_path / "night", tmp_path / "second"


def assert_settled(report):
    assert {case.name: case.status for case in report.cases} == SETTLED
    assert {case.name: [each.cause for each in case.findings] for case in report.cases if case.flaky} == {
        "hung": ["timeout"],
        "full": ["out_of_memory"],
    }
    assert not any("victim" in group.cases for group in report.groups)
    assert ([case.name for case in report.cases if case.failed_again], report.reruns) == (["crashed"], [])


def test_the_list_has_what_a_rerun_can_change_and_the_terminal_gives_its_command(runs):
    report = analyze(runs[0])
    (listed,) = report.reruns
    assert listed.cases == ["hung", "crashed", "full", "victim"]
    assert listed.command.endswith(" -t hung,crashed,full,victim")
    text = render(report, "text", "en")
    assert "4 cases" in text.partition(listed.command)[0].splitlines()[-2]


@pytest.mark.parametrize("order", [1, -1])
def test_night_and_rerun_together(runs, order):
    assert_settled(analyze(runs[::order]))


def test_their_result_tables_alone_are_in_the_order_given(runs):
    report = analyze([folder / "cases_result.csv" for folder in runs])
    assert {case.name: case.status for case in report.cases} == SETTLED


@pytest.mark.parametrize("started", ["2026-11-10 23:00:00", "2026-11-13 09:00:00"])
def test_a_rerun_in_the_same_checkout(runs, started):
    files = {"console": "again.log", "output": "rerun_e2e_cases.csv", "started": started}
    write(rerun(NIGHT, "hung", "crashed", "full", "victim", still=["crashed"], **files), runs[0])
    assert_settled(analyze(runs[0]))


def test_a_rerun_amends_its_night_in_the_history(runs, tmp_path):
    db = tmp_path / "history.db"
    record(db, runs[0])
    for _ in range(2):
        report = record(db, runs[1])
        assert_settled(report)
        assert report.run.rerun_of == "night"
    for again in [(), runs[:1], runs]:
        if again:
            record(db, *again)
        assert [(run["time"][:16], run["cases"], run["failed"]) for run in ask(db, "runs")] == [
            ("2026-11-10 20:00", 8, 4)
        ]
        assert {row["case"] for row in ask(db, "flaky")} == {"hung", "full"}
    standings = {group["cause"]: group["standing"] for group in ask(db, "groups")}
    assert (standings["timeout"], standings["precision_mismatch"]) == ("flaky", "new")
    assert ask(db, "changed") == []


def test_a_problem_that_a_rerun_cleared_is_not_new_the_next_night(runs, tmp_path):
    write(replace(NIGHT, started="2026-11-11 20:00:00"), tmp_path / "next")
    for folder in (*runs, tmp_path / "next"):
        record(tmp_path / "history.db", folder)
    assert "new problem" not in [row["change"] for row in ask(tmp_path / "history.db", "diff", "previous", "latest")]


def test_the_command_prints_the_settled_night(runs, tmp_path):
    cli("analyze", runs[0], "--db", tmp_path / "history.db")
    report = json.loads(cli("analyze", runs[1], "--db", tmp_path / "history.db", "--format", "json"))
    assert {case["name"]: case["status"] for case in report["cases"]} == SETTLED


@pytest.mark.parametrize(("name", "nights"), [("night-rerun", 1), ("second", 2)])
def test_in_a_batch_only_its_name_makes_a_folder_a_rerun(runs, tmp_path, name, nights):
    runs[1].rename(tmp_path / name)
    assert len(batch(tmp_path, tmp_path / "history.db")["reruns"]) == 2 - nights
    assert len(batch(tmp_path, tmp_path / "history.db")["unchanged"]) == 2
    assert len(ask(tmp_path / "history.db", "runs")) == nights


@pytest.mark.parametrize(
    "later",
    [
        rerun(NIGHT, "wrong", "hung", started="2026-11-11 20:00:00"),
        rerun(NIGHT, "wrong", "good"),
        rerun(NIGHT),
        rerun(NIGHT, "hung", soc="Ascend950PR_9589"),
        replace(rerun(NIGHT), cases=[Case("hung", "torch.sin", dtypes=("int8",))]),
    ],
    ids=["the next night", "half had passed", "every case", "another chip", "other inputs"],
)
def test_what_is_no_rerun(runs, tmp_path, later):
    write(later, tmp_path / "later")
    record(tmp_path / "history.db", runs[0])
    assert record(tmp_path / "history.db", tmp_path / "later").run.rerun_of is None
    assert len(ask(tmp_path / "history.db", "runs")) == 2


@pytest.mark.parametrize("by_history", [False, True])
@pytest.mark.parametrize(("names", "is_green"), [("bc", True), ("b", False), ("c", False)])
@pytest.mark.parametrize("killed_in_case", [False, True])
def test_a_cut_night_is_green_once_all_that_it_left_has_passed(tmp_path, killed_in_case, names, is_green, by_history):
    night = Run([Case("a"), Case("b", outcome=NeverFinishes()), Case("c")])
    console = write(night, tmp_path / "night", {"console", "table"}).console
    if not killed_in_case:
        text = console.read_text("utf-8")
        console.write_text(text[: text.index("\n", text.index("Testcase a finished")) + 1], "utf-8")
    assert [each.cases for each in analyze(tmp_path / "night").reruns] == [["b", "c"]]
    write(rerun(night, *names), tmp_path / "second")
    if by_history:
        record(tmp_path / "history.db", tmp_path / "night")
        report = record(tmp_path / "history.db", tmp_path / "second")
    else:
        report = analyze([tmp_path / "night", tmp_path / "second"])
    assert (tripped(report, "any") is None) == is_green
    assert not any(case.flaky for case in report.cases)


def test_a_pass_in_other_modes_settles_nothing(tmp_path):
    write(Run([Case("a"), Case("b", cst=WrongValues())]), tmp_path / "night")
    write(Run([Case("b")], started="2026-11-10 23:00:00"), tmp_path / "second")
    assert by_name(analyze([tmp_path / "night", tmp_path / "second"]))["b"].status == "failed"


def write_table(folder, outcome, day):
    shutil.rmtree(folder, ignore_errors=True)
    table = write(Run([Case("a", **outcome)]), folder, {"results"}).results
    os.utime(table, (1.8e9 + 86400 * day,) * 2)
    return folder


@pytest.mark.parametrize("one_folder", [False, True])
def test_a_third_night_that_equals_the_first_is_a_night(tmp_path, one_folder):
    db = tmp_path / "history.db"
    for day, outcome in enumerate([{"outcome": WrongValues()}, {}, {"outcome": WrongValues()}]):
        folder = write_table(tmp_path / "runs" / ("out" if one_folder else f"night{day}"), outcome, day)
        record(db, folder), record(db, folder) if one_folder else batch(tmp_path / "runs", db)
    assert len(ask(db, "runs")) == 3
    assert [group["state"] for group in ask(db, "groups")] == ["came back"]


def test_each_night_of_a_reused_checkout_has_its_own_date(tmp_path):
    for day, outcome in ((10, {"outcome": WrongValues()}), (11, {}), (12, {"outcome": WrongValues()})):
        write(Run([Case("a", **outcome)], started=f"2026-11-{day} 20:00:00"), tmp_path / "checkout")
        shutil.copytree(tmp_path / "checkout", tmp_path / "runs" / f"build-{day - 2}")
    batch(tmp_path / "runs", tmp_path / "history.db")
    assert [run["time"][:10] for run in ask(tmp_path / "history.db", "runs")] == [f"2026-11-{n}" for n in (10, 11, 12)]
    assert [group["state"] for group in ask(tmp_path / "history.db", "groups")] == ["came back"]


def test_two_logs_of_one_size_are_two_runs(tmp_path):
    for name, text in (("n1", "step 1: all is well.........\n"), ("n2", "RuntimeError: it is not well\n")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "job.log").write_text(text)
    assert batch(tmp_path, tmp_path / "history.db")["added"] == ["n1", "n2"]


@pytest.mark.parametrize("by_history", [False, True])
@pytest.mark.parametrize("parts", [{"console"}, {"logs", "results"}])
@pytest.mark.parametrize(("level", "status"), [(0, "failed"), (1, "passed")])
def test_runs_that_differed_are_settled_only_by_comparing_runs_again(tmp_path, level, status, parts, by_history):
    night = Run([Case("a"), Case("b", outcome=Differs())], dl=1)
    folders = [tmp_path / "night", tmp_path / "second"]
    write(night, folders[0], parts)
    write(rerun(night, "b", dl=level), folders[1], parts)
    report = [record(tmp_path / "history.db", each) for each in folders][-1] if by_history else analyze(folders)
    assert {case.name: case.status for case in report.cases} == {"a": "passed", "b": status}
