"""A plain log may hold several failures, and one failure may be told many times."""

from analyzer.logs import storms
from tests.roots.test_plain_logs import DTYPE, OOM

ENDED = 'Traceback (most recent call last):\n  File "a.py", line 3, in <module>\n    main()'
K_AXIS = "EZ1001: [PID: 8] 2026-01-02-03:04:06.100.200 The k-axis of the two inputs are different."


def causes(found):
    return [finding.cause for finding in found]


def test_each_program_of_a_script(findings):
    errors = ("ModuleNotFoundError: No module named 'einops'", OOM.format("2 GiB"), "KeyError: 'label'")
    found = findings(*(f"{ENDED}\n{error}" for error in errors))
    assert causes(found) == ["install_incomplete", "out_of_memory", "unknown"]


def test_each_process_that_prints_an_error_block(findings):
    assert causes(findings("case 1", DTYPE, "case 2", K_AXIS)) == ["dtype_unsupported", "shape_invalid"]


def test_each_verdict_of_an_unknown_harness(findings):
    found = findings(
        "[FAIL] add: max diff 3.1 exceeds tolerance 0.001",
        "[PASS] sub",
        "[FAIL] mul: call aclnnMul failed, detail:EZ1001: self not implemented for DT_UINT16.",
        "[FAIL] div: NPU out of memory. Tried to allocate 2.00 GiB",
    )
    assert causes(found) == ["precision_mismatch", "dtype_unsupported", "out_of_memory"]


def test_ranks_that_fail_alike_are_one_finding(findings):
    assert causes(findings(*(DTYPE.replace("PID: 7", f"PID: {pid}") for pid in range(8)))) == ["dtype_unsupported"]


def storm(count):
    return [f"ERROR could not prepare {'xyz'[n % 3] * (n // 3 + 1)}, giving up" for n in range(count)]


def test_a_storm_hides_no_known_message_or_verdict(findings, monkeypatch):
    monkeypatch.setattr(storms, "FIRST", 5)
    monkeypatch.setattr(storms, "LAST", 2)
    work = [f"step {number} loss=0.5" for number in range(5)]
    assert causes(findings(*storm(30), "ERROR No module named 'einops'", *storm(30)))[0] == "install_incomplete"
    assert findings(*storm(30), *work) == []
    assert findings(*storm(30), "ERROR 2 failed, 8 passed", *storm(30), *work) != []


def test_a_storm_that_outlasts_the_work_is_a_failure(findings, monkeypatch):
    monkeypatch.setattr(storms, "FIRST", 5)
    work = [f"step {number} loss=0.5" for number in range(5)]
    assert findings(*storm(30), *work, *storm(30))[0].root.line > 35


def test_a_storm_of_one_harmless_error_hides_no_other(findings, monkeypatch):
    monkeypatch.setattr(storms, "FIRST", 5)
    monkeypatch.setattr(storms, "LAST", 2)
    harmless = [f"ERROR Cannot use FA version {number} on this platform" for number in range(30)]
    assert [finding.root.line for finding in findings(*harmless, "ERROR the frobnicator jammed", *harmless)] == [31]


def test_an_exception_after_a_storm_is_a_problem_of_its_own(findings):
    names = ("".join("ghijklmnop"[int(digit)] for digit in str(number)) for number in range(3000))
    errors = [f"ERROR could not prepare {name}, giving up" for name in names]
    assert "install_incomplete" in causes(findings(*errors, "ERROR ModuleNotFoundError: No module named 'triton'"))
