"""What identifies a run, a run that stops early, and names that differ for one operator."""

import pytest

import analyzer
from analyzer.knowledge.operators import same_operator
from tests.ttk_builder import Case, Raises, Run, failures, nightly, write


def test_a_console_is_the_same_run_with_or_without_its_other_files(tmp_path):
    files = write(nightly(40, 0.4, seed=1), tmp_path / "one")
    write(nightly(40, 0.4, seed=2), tmp_path / "two")
    paths = (files.console, tmp_path / "one", tmp_path / "two")
    console, whole, other = (analyzer.analyze(path).run.digest for path in paths)
    assert console == whole != other


@pytest.mark.parametrize(("last_line", "done"), [("Starting worker", 0), ("Testcase a finished", 1)])
def test_a_run_that_stops_between_cases_has_failed(tmp_path, last_line, done):
    console = write(Run([Case("a"), Case("b")]), tmp_path, parts={"console"}).console
    text = console.read_text()
    console.write_text(text[: text.index("\n", text.index(last_line)) + 1])
    *passed, stopped = analyzer.analyze(console).cases
    assert (len(passed), stopped.name, stopped.status) == (done, "console.log", "failed")
    assert f"{done} of 2" in stopped.findings[0].summary


@pytest.mark.parametrize(
    ("api", "kernel", "at_fault"),
    [("torch.Tensor.to", "Cast", True), ("torch.Tensor.to", "TransData", None), ("torch.add", "Cast", False)],
)
def test_an_auxiliary_kernel_may_be_the_tested_operator(tmp_path, api, kernel, at_fault):
    write(Run([Case("a", api, eager=failures.core_fault(kernel))]), tmp_path)
    assert analyzer.analyze(tmp_path).cases[0].findings[0].operator_at_fault is at_fault


def test_aliases_are_one_operator():
    assert same_operator("torch.arcsin", "aclnnAsin")
    assert same_operator("torch.special.expit", "aclnnSigmoid")
    assert not same_operator("torch.arcsin", "aclnnSin")


def test_words_alone_do_not_blame_the_golden_for_a_refusal(tmp_path):
    refusal = "call aclnnAdd failed, error code is 161002\nEZ1001: check golden reference tensor failed"
    write(Run([Case("a", eager=Raises(refusal))]), tmp_path)
    (finding,) = analyzer.analyze(tmp_path).cases[0].findings
    assert finding.operator_at_fault is None
    assert finding.category != "golden"


def test_a_fingerprint_ignores_addresses_and_case_names(tmp_path):
    cases = [
        Case(name, eager=Raises(f"the thing at {at} went missing")) for name, at in (("t", "0xffab"), ("u", "0x12"))
    ]
    write(Run(cases), tmp_path)
    assert len(analyzer.analyze(tmp_path).groups) == 1


def test_a_remark_can_deny_that_an_error_is_expected(tmp_path):
    remarks = ("expect_error", "expect_error=false", "no_expect_error")
    cases = [Case(f"c{at}", remark=remark, eager=failures.dtype_rejected()) for at, remark in enumerate(remarks)]
    write(Run(cases), tmp_path)
    assert [case.status for case in analyzer.analyze(tmp_path).cases] == ["expected_failure", "failed", "failed"]


def test_a_kernel_mode_that_was_off_is_absent_though_its_cell_says_suppressed(tmp_path):
    (tmp_path / "result.csv").write_text(
        "testcase_name,op_name,dyn_compile_s,cst_compile_s,dyn_precision,cst_precision,precision_status\n"
        "a,add,1.5,CST_OFF,SUPPRESSED,SUPPRESSED,PASS\n"
    )
    (case,) = analyzer.analyze(tmp_path).cases
    assert (case.status, case.modes) == ("unverified", {"dyn": "unknown"})
