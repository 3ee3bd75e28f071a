"""`plugins/` keeps what pytest wrote with pytest-sugar, -cov, -timeout and -forked on made-up tests."""

from pathlib import Path

import pytest

from analyzer import analyze
from tests.harnesses.planting import causes, counts


@pytest.mark.parametrize(
    ("name", "failed", "passed"),
    [
        ("sugar-red", {"test_a.py::test_1": "out_of_memory", "test_a.py::test_3": "install_incomplete"}, 2),
        ("sugar-green", {}, 2),
        ("sugar-died", {"sugar-died.log": "unknown"}, 0),
        ("cov-too-low", {"cov-too-low.log": "unknown"}, 1),
        ("cov-enough", {}, 1),
        ("timeout-session", {"timeout-session.log": "timeout"}, 2),
        ("forked-crash", {"test_a.py::test_1": "process_crash"}, 2),
    ],
)
def test_the_verdict(name, failed, passed):
    report = analyze(Path(__file__).with_name("plugins") / f"{name}.log")
    assert (causes(report), counts(report).get("passed", 0)) == (failed, passed)
