"""The shared logs of real test suites."""

import json

import pytest

from analyzer import analyze
from tests.diagnosis.helpers import SHARED, needs_shared
from tests.harnesses.planting import causes, counts

pytestmark = needs_shared


@pytest.mark.parametrize("file", ["pytest-4.log", "pytest-5.log", "pytest-6.log", "pytest-7.log", "unittest-8.log"])
def test_exactly_their_failed_tests(file):
    rows = map(json.loads, (SHARED / "whole/suites.jsonl").read_text("utf-8").splitlines())
    row = next(row for row in rows if row["file"] == file)
    names = (".".join(name.removesuffix(")").split(" (")[::-1]) for name in row["failed_tests"])
    report = analyze(SHARED / "whole/suites" / file)
    assert causes(report).keys() == {*names, *row.get("unfinished", ())}
    assert counts(report)["passed"] == row["passed"]


def test_an_unknown_harness_is_still_red():
    assert causes(analyze(SHARED / "whole/suites/cann-bench-9.log"))


@pytest.mark.parametrize(
    "file",
    ["pytest.log", "pytest-q.log", "pytest-short.log", "pytest-native.log", "xdist.log", "junit.xml", "unittest.log"],
)
def test_six_failures_each_with_its_cause_and_api(file):
    report = analyze(SHARED / "faults/harness" / file)
    assert {(finding.cause, finding.api) for case in report.cases for finding in case.findings} == {
        ("dtype_unsupported", "aclnnCat"),
        ("shape_invalid", "aclnnMatmul"),
        ("out_of_memory", None),
        ("op_missing", "aclnnEqScalar"),
        ("dtype_mismatch", "aclnnInplaceMaskedFillScalar"),
        ("precision_mismatch", None),
    }
    assert len(causes(report)) == 6
