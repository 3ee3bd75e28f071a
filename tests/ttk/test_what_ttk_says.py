"""Validation codes, reasons in tables, rounds, and what was chosen to run a case."""

import pytest

from analyzer import analyze
from analyzer.render.formats import render
from tests.diagnosis.helpers import Log, analyse_text, blame, case_of, e2e_row, finding_of, report_of, table
from tests.ttk_builder import PARTS, Case, Invalid, Raises, Run, WrongValues, failures, write

CODES = """CASE_FIELD_AMBIGUOUS DYN_SHAPE_INVALID DYN_SHAPE_IN_TENSORLIST DYN_SHAPE_ON_OUTPUT_SLOT UNKNOWN_ATTRIBUTE
MANUAL_XPU_BINARIES_INVALID DESCRIBE_FAILED INPUT_COUNT_EXCEEDED MISSING_REQUIRED_ATTR OUTPUT_INDEX_INVALID"""


@pytest.mark.parametrize("code", CODES.split())
@pytest.mark.parametrize(("route", "parts"), [("e2e", PARTS), ("e2e", {"results"}), ("aclnn", PARTS)])
def test_every_validation_code_is_an_invalid_case(tmp_path, code, route, parts):
    case = case_of(tmp_path, Case("a", invalid=Invalid(code, "")), parts, route=route)
    assert ([blame(finding) for finding in case.findings], case.modes) == ([("case_invalid", "caller", False)], {})


def test_geirs_reason_is_read_from_its_table(tmp_path):
    reason = "MANUAL_DATA_READ_FAILURE: byte size of input_1 differs"
    row = {"testcase_name": "a", "op_name": "add", "precision": reason, "precision_status": "FAIL"}
    (case,) = analyse_text(tmp_path, table(row | {"cst_precision": "", "dyn_precision": ""}), "out.csv").cases
    assert [(finding.cause, finding.root.text) for finding in case.findings] == [("case_invalid", reason)]


@pytest.mark.parametrize("parts", [PARTS, {"console"}, {"results"}])
def test_a_cases_rounds_are_one_case(tmp_path, parts):
    cases = [Case("good"), Case("wrong", outcome=WrongValues()), Case("drifting")]
    report = report_of(tmp_path, *cases, rounds=3, degraded=["drifting"], parts=parts)
    assert [(case.name, case.status, case.flaky) for case in report.cases] == [
        ("good", "passed", False),
        ("wrong", "failed", False),
        ("drifting", "failed", False),
    ]
    (finding,) = report.cases[2].findings
    assert finding.cause == "precision_mismatch"
    assert "systematic precision degradation" in finding.root.text


@pytest.mark.parametrize("parts", [PARTS, {"results"}])
@pytest.mark.parametrize(
    ("route", "feature", "good", "bad", "shown"),
    [
        ("kernel", "tiling_key", 1000, 2001, "2001"),
        ("kernel", "block_dim", 8, 48, "48"),
        ("geir", "fusion", "AddPass:hit=1,effect=0", "AddPass:hit=1,effect=1", "AddPass"),
    ],
)
def test_what_ran_separates_failing_from_passing(tmp_path, parts, route, feature, good, bad, shown):
    cases = [Case(f"good{n}", **{feature: good}) for n in range(4)]
    cases += [Case(f"bad{n}", outcome=WrongValues(), **{feature: bad}) for n in range(4)]
    (group,) = report_of(tmp_path, *cases, route=route, parts=parts).groups
    assert [(each.feature, shown in each.text["en"]) for each in group.separators] == [(feature, True)]


def test_the_kernels_name_separates_them_too(tmp_path):
    def row(name, status, share, kernel):
        return e2e_row(status, share, name=name, eager_kernel_details=f'[{{"name": "{kernel}"}}]')

    rows = [row(f"good{n}", "PASS", "100.0%", "AddAiCore") for n in range(4)]
    rows += [row(f"bad{n}", "FAIL", "50.0%", "AddAiCpu") for n in range(4)]
    (group,) = analyse_text(tmp_path, table(*rows), "out.csv").groups
    assert [(each.feature, "AddAiCpu" in each.text["en"]) for each in group.separators] == [("kernel", True)]


@pytest.mark.parametrize("parts", [PARTS, {"console"}])
def test_the_plugins_file_names_the_golden(tmp_path, parts):
    cases = [Case("good"), Case("wrong", outcome=WrongValues())]
    report = report_of(tmp_path, *cases, plugin="/opt/goldens/add.py", parts=parts)
    assert "/opt/goldens/add.py" in " ".join(
        [*report.cases[1].findings[0].reasoning, *report.cases[1].findings[0].advice]
    )
    assert "PosixPath" not in render(report, "cannbot", "en")


def test_an_empty_golden_api_names_no_golden(tmp_path):
    finding = finding_of(tmp_path, Case("a", outcome=WrongValues()))
    assert "The golden is" not in " ".join([*finding.reasoning, *finding.advice])


def test_geirs_invalid_row_has_its_code_in_another_column(tmp_path):
    row = {"testcase_name": "a", "op_name": "add", "precision": "CASE_FIELD_AMBIGUOUS", "precision_status": "INVALID"}
    (case,) = analyse_text(tmp_path, table(row | {"cst_precision": "", "dyn_precision": ""}), "out.csv").cases
    assert [finding.cause for finding in case.findings] == ["case_invalid"]


def test_validate_lists_cases_that_no_error_names(tmp_path):
    log = Log().main("INFO", "Command: ttk framework-api -i cases.csv").main("INFO", "Case number: 3")
    for message in (
        "Validate Complete: 3 total, 1 valid, 2 invalid",
        "Invalid reasons:",
        "  api_name is empty: 1",
        "Invalid cases:",
        "  a: api_name is empty",
        "  b (torch.add): CASE_FIELD_AMBIGUOUS",
    ):
        log.main("INFO", message)
    found = [(case.name, *map(blame, case.findings)) for case in analyse_text(tmp_path, log.text).cases]
    assert found == [(name, ("case_invalid", "caller", False)) for name in "ab"]


def test_the_older_ttk_lists_an_inconsistent_batch_at_level_info(tmp_path):
    text = write(Run([Case(name) for name in "abc"], generation="A", dl=3), tmp_path, {"console"}).console.read_text()
    log = Log(start="2026-11-10 20:00:09")
    for status, members in (("FAIL", ["a", "b"]), ("PASS", ["c"])):
        log.add("INFO", "MP MT", f"  [{status}] group=5f1c... members={members}", "instance_base.py:1", 41000)
    cases = analyse_text(tmp_path, text + log.text).cases
    assert [[finding.cause for finding in case.findings] for case in cases] == [["nondeterminism"]] * 2 + [[]]


def test_the_older_ttk_may_print_each_record_twice(tmp_path):
    """It removes only every other handler before it adds new ones."""
    cases = [Case("a"), Case("b", outcome=failures.dtype_rejected()), Case("c", outcome=WrongValues())]
    text = write(Run(cases, generation="A"), tmp_path, {"console"}).console.read_text()
    doubled = "".join(f"2026-{record}\n" * 2 for record in f"\n{text}".removesuffix("\n").split("\n2026-")[1:])
    found = [[finding.cause for finding in case.findings] for case in analyse_text(tmp_path, doubled).cases]
    assert found == [[], ["dtype_unsupported"], ["precision_mismatch"]]


@pytest.mark.parametrize("route", ["e2e", "aclnn", "kernel", "geir"])
def test_inputs_that_cannot_be_generated_are_an_invalid_case_on_every_route(tmp_path, route):
    case = case_of(tmp_path, Case("a", inputs=Raises("low >= high", "ValueError")), PARTS, route=route)
    assert [blame(finding) for finding in case.findings] == [("case_invalid", "caller", False)]


@pytest.mark.parametrize("generation", "AB")
@pytest.mark.parametrize("parts", [PARTS, {"console", "plogs"}])
def test_the_next_cases_plog_lines_are_not_this_ones(tmp_path, generation, parts):
    cases = [Case("a", outcome=failures.out_of_memory()), Case("b", outcome=failures.tiling_failed())]
    write(Run(cases, generation, "geir"), tmp_path, parts)
    found = [[finding.cause for finding in case.findings] for case in analyze(tmp_path).cases]
    assert found == [["out_of_memory"], ["tiling_failed"]]
