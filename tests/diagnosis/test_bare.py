"""Cases and findings go round pydantic, so a new field or a new pydantic must not make them differ."""

from pathlib import Path

from analyzer import analyze
from analyzer.diagnosis.bare import bare_case
from analyzer.records import tests
from analyzer.records.report import Case, Finding

NIGHT = Path(__file__).parents[2] / "samples" / "nightly"


def test_a_bare_case_is_what_validation_would_give():
    case = bare_case(tests.Test("a.py::test_add", "pytest", "passed", classname="a", test_name="test_add"))
    validated = Case(name="a.py::test_add", harness="pytest", status="passed", classname="a", test_name="test_add")
    assert case == validated
    assert case.model_dump_json() == validated.model_dump_json()


def test_bare_cases_share_nothing_that_can_change():
    one, other = (vars(bare_case(tests.Test(name, "pytest", "passed"))) for name in "ab")
    assert [name for name, value in one.items() if isinstance(value, list | dict | set) and value is other[name]] == []


def test_the_cases_of_a_report_are_what_validation_would_give():
    for case in analyze(NIGHT).cases:
        assert Case.model_validate(vars(case), strict=True) == case
        assert [Finding.model_validate(vars(finding), strict=True) for finding in case.findings] == case.findings


def test_findings_share_no_list_or_dict():
    findings = [each for case in analyze(NIGHT).cases for each in case.findings if not each.caused_by]
    own = [id(value) for each in findings for value in vars(each).values() if isinstance(value, list | dict)]
    assert len(set(own)) == len(own) > 0
