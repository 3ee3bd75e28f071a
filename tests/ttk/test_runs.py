"""Which records are a run's own, and whether it did what it set out to do."""

from dataclasses import replace

import pytest

from analyzer.harnesses.collecting import read_inputs
from analyzer.signatures.library import load_library
from analyzer.sources.walking import list_files
from tests.diagnosis.helpers import analyse, analyse_text, blame, by_name, report_of
from tests.ttk_builder import PARTS, Case, Crashes, Passes, Run, WrongValues, failures, write

GREEN = Run([Case("a"), Case("b"), Case("c")])
TONIGHT = {"started": "2026-11-11 20:00:00", "pid": 52000}


def statuses(report):
    return {case.title: case.status for case in report.cases}


def lines_of(run, folder):
    return write(run, folder, {"console"}).console.read_text("utf-8").splitlines(keepends=True)


def until(lines, words):
    return "".join(lines[: 1 + next(at for at, line in enumerate(lines) if words in line)])


def killed_after_its_first_case(folder, **options):
    run = replace(GREEN, **TONIGHT | options)
    finished = next(line for line in lines_of(run, folder) if "Testcase a finished" in line)
    return replace(run, killed_after=int(finished[17:23].replace(",", "")))


@pytest.mark.parametrize("parts", [PARTS, PARTS - {"console"}, {"logs"}])
def test_last_nights_compare_logs_are_no_result(tmp_path, parts):
    checkout, killed = tmp_path / "checkout", killed_after_its_first_case(tmp_path)
    write(GREEN, checkout, parts)
    write(killed, checkout, parts)
    report = analyse(checkout)
    assert [case.name for case in report.cases if case.status == "passed"] == ["a"]
    assert "failed" in statuses(report).values()
    assert report.run.started.startswith("2026-11-11")


@pytest.mark.parametrize("console", ["console.log", "out/console.log"])
def test_a_case_that_only_last_night_ran_is_left_out(tmp_path, console):
    write(Run([Case("a"), Case("b", outcome=WrongValues())], console=console), tmp_path)
    write(Run([Case("a")], console=console, **TONIGHT), tmp_path)
    report = analyse(tmp_path)
    assert (statuses(report), report.run.earlier_cases) == ({"a": "passed"}, 1)


def test_a_killed_shard_is_not_hidden_by_a_whole_one(tmp_path):
    write(Run([Case("x"), Case("y"), Case("z")], started="2026-11-11 21:00:00"), tmp_path / "run/one", {"console"})
    write(killed_after_its_first_case(tmp_path), tmp_path / "run/two", {"console"})
    assert statuses(analyse(tmp_path / "run")) == dict.fromkeys("axyz", "passed") | {"two/console.log": "failed"}


def test_a_consoles_tail_fails_for_what_only_its_summary_counts(tmp_path):
    text = "".join(lines_of(Run([Case("a", outcome=WrongValues()), Case("b"), Case("c")]), tmp_path))
    report = analyse_text(tmp_path, text.partition("Testcase b finished: precision_status=PASS \n")[2])
    assert (statuses(report), report.run.unnamed) == ({"c": "passed", "console.log": "failed"}, {"passed": 1})


@pytest.mark.parametrize("words", ["Command: ttk", "Device Count", "Case number", "Starting worker"])
def test_a_start_without_a_case_fails(tmp_path, words):
    assert statuses(analyse_text(tmp_path, until(lines_of(GREEN, tmp_path), words))) == {"console.log": "failed"}


def test_fewer_results_than_the_table_has_cases(tmp_path):
    write(killed_after_its_first_case(tmp_path), tmp_path / "run", {"results", "table"})
    report = analyse(tmp_path / "run")
    assert statuses(report) == {"a": "passed", "cases_result.csv": "failed"}
    assert [each.cases for each in report.reruns] == [["b", "c"]]


@pytest.mark.parametrize("layout", ["{error}{console}", "{console}{error}"])
def test_an_error_before_or_after_ttk_is_kept(tmp_path, layout):
    error = 'Traceback (most recent call last):\n  File "warm_up.py", line 3, in <module>\n    import tbe\n'
    error += "ModuleNotFoundError: No module named 'tbe'\n"
    report = analyse_text(tmp_path, layout.format(error=error, console="".join(lines_of(GREEN, tmp_path))))
    assert statuses(report) == dict.fromkeys("abc", "passed") | {"console.log": "failed"}
    assert [finding.cause for finding in report.cases[-1].findings] == ["install_incomplete"]


def test_a_compare_log_with_only_its_opening_line_is_no_case(tmp_path):
    report = report_of(tmp_path, Case("a", outcome=failures.dtype_rejected()), parts={"logs"})
    assert "run start" in (tmp_path / "log/e2e/a/ttk-compare.log").read_text("utf-8")
    assert statuses(report) == {"a": "failed"}


def test_a_case_killed_after_its_comparison_has_not_passed(tmp_path):
    log = write(Run([Case("a")], route="geir"), tmp_path, {"logs"}).case_log("a")
    log.write_text(log.read_text("utf-8").splitlines(keepends=True)[0], "utf-8")
    assert statuses(analyse(tmp_path)) == {"a": "failed"}


def test_the_older_ttks_quoted_lines_are_the_failing_modes_own(tmp_path):
    case = Case("a", "torch.real", aclgraph=failures.input_copy_rejected(), cst=failures.op_broadcast())
    (found,) = report_of(tmp_path, case, generation="A").cases
    assert [blame(finding)[:2] for finding in found.findings] == [
        ("dtype_unsupported", "framework"),
        ("version_skew", "environment"),
    ]


@pytest.mark.parametrize("parts", [PARTS, {"console"}, {"results"}])
def test_one_name_with_other_inputs_is_two_cases(tmp_path, parts):
    write(Run([Case("a", outcome=WrongValues())], table="half.csv"), tmp_path / "one", parts)
    write(Run([Case("a", dtypes=("float32",))], table="full.csv", started="2026-11-10 21:00"), tmp_path / "two", parts)
    report = analyse(tmp_path)
    assert statuses(report) == {"a [float16]": "failed", "a [float32]": "passed"}
    assert not any(case.flaky for case in report.cases)


def test_one_name_on_two_chips_is_two_cases(tmp_path):
    write(Run([Case("a")]), tmp_path / "one")
    write(Run([Case("a", outcome=WrongValues())], soc="Ascend950PR_9589"), tmp_path / "two")
    assert [(case.soc, case.status) for case in analyse(tmp_path).cases if case.findings] == [
        ("Ascend950PR_9589", "failed")
    ]


def test_a_crashed_cases_row_names_no_chip(tmp_path):
    (case,) = report_of(tmp_path, Case("a", outcome=Crashes()), route="aclnn", parts={"results"}).cases
    assert case.soc is None


def test_the_table_of_a_run_on_the_cpu_is_unverified(tmp_path):
    assert statuses(report_of(tmp_path, Case("a"), backend="cpu", parts={"results"})) == {"a": "unverified"}


def test_a_backward_case_keeps_its_name_and_its_row(tmp_path):
    case = by_name(report_of(tmp_path, Case("a", backward=True, outcome=WrongValues())))["a"]
    assert (case.api, case.inputs["api_name"]) == ("torch.add", "torch.add.backward")


@pytest.mark.parametrize(
    "line",
    [
        "2026-11-10 20:00:00,003 [INFO] [worker.py:12] loaded",
        "[2026-11-10 20:00:00] [INFO] [1234] server is up",
        "2026-11-10 20:00:00,003 [INFO] [4100] [engine.py:7]: step",
        "2026-11-10 20:00:00.003 [ERROR] [41 main] [llm.cpp:9]: retrying",
    ],
)
def test_another_programs_log_is_not_ttks(tmp_path, line):
    (tmp_path / "server.log").write_text(f"{line}\n" * 3)
    (file,) = read_inputs(list_files([tmp_path]), load_library()).files
    assert not file.parts


@pytest.mark.parametrize("parts", [PARTS, {"console"}, {"results"}])
def test_cases_on_several_devices(tmp_path, parts):
    outcomes = {"a": Passes(), "b": WrongValues(), "c": failures.dtype_rejected()}
    cases = [Case(name, device_ids="0,1", device=0, outcome=outcome) for name, outcome in outcomes.items()]
    report = report_of(tmp_path, *cases, devices=2, parts=parts)
    assert [(case.modes, [finding.cause for finding in case.findings]) for case in report.cases] == [
        ({"eager": "passed"}, []),
        ({"eager": "failed"}, ["precision_mismatch"]),
        ({"eager": "failed"}, ["dtype_unsupported"]),
    ]


@pytest.mark.parametrize("in_one_console", [False, True])
def test_a_night_of_one_run_for_each_operator(tmp_path, in_one_console):
    consoles = []
    for number in range(30):
        cases = [Case("first", f"torch.op{number}", **{"outcome": WrongValues()} if number == 7 else {})]
        options = {"table": f"op{number}.csv", "console": f"op{number}.log", "pid": 1000 + 10 * number}
        consoles.append(write(Run(cases, started=f"2026-11-10 20:{number:02}:00", **options), tmp_path).console)
    if in_one_console:
        (tmp_path / "console.log").write_bytes(b"".join(each.read_bytes() for each in consoles))
        for each in consoles:
            each.unlink()
    cases = analyse(tmp_path).cases
    assert [case.api for case in cases] == [f"torch.op{number}" for number in range(30)]
    assert [(case.api, " -i op7.csv " in case.reproduce) for case in cases if case.findings] == [("torch.op7", True)]


@pytest.mark.parametrize(
    ("key", "value"),
    [("Formats", "('NZ',)"), ("View Strides", "((1, 2),)"), ("View Offsets", "(4,)"), ("Storage Shapes", "((4, 3),)")],
)
def test_a_pass_with_another_layout_is_another_case(tmp_path, key, value):
    failing = "".join(lines_of(Run([Case("a", outcome=WrongValues())]), tmp_path))
    passing = "".join(lines_of(Run([Case("a")], started="2026-11-10 20:05:00"), tmp_path))
    report = analyse_text(tmp_path, failing + passing.replace(f"Input {key}: ()", f"Input {key}: {value}"))
    assert [(case.status, case.flaky) for case in report.cases] == [("failed", False), ("passed", False)]


@pytest.mark.parametrize("route", ["e2e", "aclnn", "kernel", "geir"])
def test_a_console_and_a_result_table_spell_one_case_alike(tmp_path, route):
    write(Run([Case("a", outcome=WrongValues())], route=route), tmp_path / "night", {"console"})
    write(Run([Case("a")], route=route), tmp_path / "second", {"results"})
    assert [case.flaky for case in analyse(tmp_path / "night", tmp_path / "second").cases] == [True]


def test_a_console_copied_from_jenkins(tmp_path):
    lines = lines_of(Run([Case("a", outcome=WrongValues()), Case("b", outcome=failures.dtype_rejected())]), tmp_path)
    cases = analyse_text(tmp_path, "".join(f"10:00:00  {line}" for line in lines)).cases
    assert [[finding.cause for finding in case.findings] for case in cases] == [
        ["precision_mismatch"],
        ["dtype_unsupported"],
    ]
