import json
from pathlib import Path

import pytest

from analyzer import analyze
from benchmarks import suite_logs
from tests.harnesses.planting import causes, counts, report_on
from tests.history.helpers import cli

SAMPLES = Path(__file__).parents[2] / "samples"


def test_the_samples():
    assert causes(analyze([SAMPLES / "pytest", SAMPLES / "gtest"])) == {
        "tests/ops/test_cat.py::test_cat[uint64]": "dtype_unsupported",
        "tests/ops/test_matmul.py::test_large_batch": "out_of_memory",
        "tests/ops/test_rms_norm.py::test_rms_norm[bfloat16]": "precision_mismatch",
        "l2_sin_test.bfloat16": "dtype_unsupported",
        "l2_sin_test.large_angle": "precision_mismatch",
    }


@pytest.mark.parametrize(
    ("sample", "test", "words"),
    [
        ("pytest", "tests/ops/test_cat.py::test_cat[uint64]", "DT_UINT64"),
        ("gtest", "l2_sin_test.bfloat16", "DT_BFLOAT16"),
    ],
)
def test_events_lists_each_failures_messages_with_its_test(sample, test, words):
    events = map(json.loads, cli("events", SAMPLES / sample).splitlines())
    assert [event["case"] for event in events if words in event["message"]] == [test]


@pytest.mark.parametrize("file", suite_logs.WRITERS)
def test_the_benchmarks_suites(tmp_path, file):
    assert counts(report_on(tmp_path, suite_logs.text_of(file, 500))) == {"passed": 480, "failed": 20}
