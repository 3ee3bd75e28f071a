"""Where ttk's log and its verdict disagree, the status is what really happened."""

import pytest

from tests.diagnosis.helpers import (
    Log,
    analyse_text,
    blame,
    by_name,
    case_of,
    case_of_row,
    e2e_row,
    kernel_row,
    raised,
    report_of,
)
from tests.ttk_builder import Case, Differs, Raises, Raw, WritesOutOfBounds, WrongValues, failures

ONE_PART = pytest.mark.parametrize("part", ["console", "logs", "results"])
PLUGIN_ERROR = Raw("Failed to load custom golden add: No module named 'scipy'", phase="OnGenGolden")


@pytest.mark.parametrize("route", ["e2e", "kernel", "geir"])
def test_an_md5_mismatch_fails_a_case_that_ttk_passed(tmp_path, route):
    case = case_of(tmp_path, Case("add_01", outcome=Differs()), route=route, dl=1)
    assert (case.ttk_status, case.status) == ("PASS", "failed")
    assert [blame(finding) for finding in case.findings] == [("nondeterminism", "operator", True)]


def test_a_batch_consistency_failure_fails_the_cases_that_it_names(tmp_path):
    log = Log().finished("add_01", "PASS").finished("add_02", "PASS")
    log.main("ERROR", "batch consistency FAIL: ['add_02']", thread="add_01")
    found = by_name(analyse_text(tmp_path, log.text))
    assert {name: case.status for name, case in found.items()} == {"add_01": "passed", "add_02": "failed"}
    assert found["add_02"].findings[0].cause == "nondeterminism"


@pytest.mark.parametrize(
    ("level", "message"),
    [
        ("ERROR", "[<case>] XPU resolve failed: connection refused"),
        (
            "ERROR",
            raised("[E2E] reset_peak_memory_stats failed on device 0; npu_memory not captured", "RuntimeError: x"),
        ),
        ("ERROR", "[E2E] max_memory_allocated failed on device 0; npu_memory not captured"),
        ("WARNING", "NPU performance unavailable: Failed to parse op_summary.csv"),
        ("WARNING", "E2E worker rc=-11 but result.npz written; using fallback result (worker exit crash ignored)."),
    ],
)
def test_xpu_profiler_and_exit_errors_leave_the_case_unaffected(tmp_path, level, message):
    extra = [Raw(message, level, "OnEagerProfiling")]
    passes, fails = report_of(tmp_path, Case("a", extra=extra), Case("b", extra=extra, outcome=WrongValues())).cases
    assert passes.status == "passed"
    assert [finding.cause for finding in fails.findings] == ["precision_mismatch"]


def test_a_plugin_that_did_not_load_is_noted_on_a_pass(tmp_path):
    case = case_of(tmp_path, Case("add_01", extra=[PLUGIN_ERROR]))
    assert case.status == "passed"
    assert "plugin" in case.notes["en"][0]


def test_a_plugin_that_did_not_load_puts_wrong_values_in_doubt(tmp_path):
    case = case_of(tmp_path, Case("add_01", extra=[PLUGIN_ERROR], outcome=WrongValues()))
    assert blame(case.findings[0]) == ("golden_error", "golden", False)
    assert not any(finding.operator_at_fault for finding in case.findings)


@pytest.mark.parametrize("part", ["console", "logs"])
def test_a_pass_on_the_cpu_is_unverified(tmp_path, part):
    (case,) = report_of(tmp_path, Case("add_01"), parts={part}, backend="cpu", modes=("eager", "cst")).cases
    assert case.status == "unverified"
    assert "cst" not in case.modes


def test_no_eager_output_with_a_passing_graph_mode_passes(tmp_path):
    case = case_of_row(tmp_path, e2e_row("PASS", "NO_OUTPUT", cst="100.0%"))
    assert (case.status, case.modes) == ("passed", {"cst": "passed"})


def test_a_failing_graph_mode_fails_a_case_whose_eager_passed(tmp_path):
    case = case_of(tmp_path, Case("add_01", cst=failures.op_broadcast()))
    assert (case.status, case.modes) == ("failed", {"eager": "passed", "cst": "failed"})


def test_outputs_that_the_golden_lacks_are_noted(tmp_path):
    text = Log().inputs("add_01").text.replace("Device: 0", "Output Tensor Indexes: (1, 2)\nDevice: 0")
    block = "\nEAGER:       100.0%\nSTATUS: PASS\nGolden Shapes: ((2, 3),)\n" + "#" * 103
    text += Log(start="2026-11-10 20:01:00").add("INFO", "add_01 OnEagerComparison", block).text
    (case,) = analyse_text(tmp_path, text).cases
    assert case.status == "passed"
    assert "not compared" in case.notes["en"][0]


def test_a_kernel_mode_that_the_operator_declines_passes(tmp_path):
    message = raised("Compilation of Cst operator cst_op_add_01 unsupported", "RuntimeError: shape is not supported")
    log = Log().add("ERROR", "add_01 OnCstCompilation", message).finished("add_01", "PASS")
    assert analyse_text(tmp_path, log.text).cases[0].status == "passed"
    case = case_of_row(tmp_path, kernel_row("PASS", "100.0%", "CST_UNSUPPORTED"))
    assert (case.status, case.modes) == ("passed", {"dyn": "passed"})


@ONE_PART
def test_an_out_of_bounds_write_fails_a_case_that_ttk_passed(tmp_path, part):
    case = case_of(tmp_path, Case("add_01", outcome=WritesOutOfBounds()), {part}, route="kernel")
    assert (case.ttk_status, case.status, case.modes) == ("PASS", "failed", {"dyn": "failed"})


def test_a_kernel_pass_without_timing_is_noted(tmp_path):
    case = case_of_row(tmp_path, kernel_row("PASS", "100.0%", perf_status="FAIL"))
    assert case.status == "passed"
    assert "perf_status" in case.notes["en"][0]


@ONE_PART
def test_one_wrong_geir_mode_fails_a_case_that_ttk_passed(tmp_path, part):
    case = case_of(tmp_path, Case("add_01", dyn=WrongValues()), {part}, route="geir")
    assert (case.ttk_status, case.status, case.modes["cst"]) == ("PASS", "failed", "passed")
    assert case.findings[0].modes == ["dyn"]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("50.0%", "precision_mismatch"), ("6 vs 8", "precision_mismatch"), ("MULTI_DEVICE_TIMEOUT", "timeout")],
)
def test_a_failure_without_an_error_record_is_still_diagnosed(tmp_path, cell, cause):
    assert [finding.cause for finding in case_of_row(tmp_path, e2e_row("FAIL", cell)).findings] == [cause]


@pytest.mark.parametrize(
    ("route", "fields"),
    [
        ("e2e", {"escapes": Raises("boom")}),
        ("aclnn", {"inputs": Raises("boom")}),
        ("kernel", {"inputs": Raises("boom")}),
    ],
)
@pytest.mark.parametrize("part", ["console", "results"])
def test_a_failure_that_ttk_counts_as_a_skip_has_failed(tmp_path, route, fields, part):
    case = case_of(tmp_path, Case("add_01", **fields), {part}, route=route)
    assert (case.status, len(case.findings)) == ("failed", 1)
    assert "SKIP/NA" in case.notes["en"][0]


@ONE_PART
@pytest.mark.parametrize("route", ["e2e", "aclnn", "kernel", "geir"])
def test_a_case_without_a_golden_by_request_is_skipped(tmp_path, part, route):
    assert case_of(tmp_path, Case("add_01", golden="SUPPRESSED"), {part}, route=route).status == "skipped"


@pytest.mark.parametrize(
    "cell", ["SUPPRESSED", "MANUAL_DATA_PREPARED", "PRE_NPU_STOPPED", "PRE_NPU_STOPPED: by request"]
)
def test_a_pass_that_compared_nothing_is_unverified(tmp_path, cell):
    assert case_of_row(tmp_path, e2e_row("PASS", cell)).status == "unverified"
