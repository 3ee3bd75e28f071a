"""The output of scripts that build a kernel, run it and check its values, often with no level on any line."""

import pytest

from tests.roots.test_plain_logs import TRACEBACK

CLEAN_UP = ["destroy context success", "end to finalize acl"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("CORRECT: False", "precision_mismatch"),
        ('{"op": "mish", "compiled": true, "correctness": false}', "precision_mismatch"),
        ("torch.allclose(y, ref): False", "precision_mismatch"),
        ("Outputs do not match!", "precision_mismatch"),
        ("the result is wrong", "precision_mismatch"),
        ("mismatches: 77, max_abs_err=3.5", "precision_mismatch"),
        ("COMPILED: False", "compile_failed"),
        ("Status: TIMEOUT (60s)", "timeout"),
        ("2026-01-05 10:00:00 [WARN]  Child process killed by signal 11", "process_crash"),
        ("Get Operator Workspace failed. error code is 561003", "op_missing"),
        ("link status: DOWN", "communication"),
        ("device(4) heart beat lost", "device_unavailable"),
        ("[FAILURE] The event sample failed.", "unknown"),
        ("mish_fp16 ....... ✘", "unknown"),
    ],
)
def test_a_verdict_needs_no_level(findings, line, cause):
    assert [finding.cause for finding in findings("starting", line)] == [cause]


@pytest.mark.parametrize("after", [[], CLEAN_UP])
@pytest.mark.parametrize("step", ["aclmdlExecute failed, ret[1]", "create stream fail!", "Run graph failed"])
def test_a_step_that_failed_is_a_failure(findings, step, after):
    assert [finding.root.text for finding in findings("load model success", step, *after)] == [step]


@pytest.mark.parametrize(
    "lines",
    [
        ["COMPILED: True", "CORRECT: True", "max diff: 0.0002"],
        ['{"op": "mish", "compiled": true, "correctness": true, "error": null}'],
        ["mismatches: 0, max_abs_err=1e-4"],
        ["tiling: tile=8192, the tail must be padded to 32 bytes", "Verification PASSED"],
        ["[block 0] tile=8192 tail=0 overflow=0", "Compare success."],
        ["bitwise allclose: False", "max diff: 0.0002", "PASS"],
        ["HCCL_BUFFSIZE is not set, use default 200", "running"],
    ],
)
def test_figures_and_plans_are_no_failure(findings, lines):
    assert findings(*lines) == []


def test_figures_explain_a_bare_verdict(findings):
    (finding,) = findings("idx=9 got=0.000000 ref=1.250000 diff=1.250000", "FAILED")
    assert (finding.cause, finding.root.line) == ("precision_mismatch", 1)


def test_a_checker_that_finds_no_output_is_not_the_root(findings):
    crash = "run.sh: line 7: 912 Segmentation fault      (core dumped) ./mish"
    missing = "FileNotFoundError: [Errno 2] No such file or directory: 'out/z.bin'"
    first = findings(crash, TRACEBACK.format("verify.py"), missing)[0]
    assert (first.cause, first.root.line) == ("process_crash", 1)


@pytest.mark.parametrize(
    ("lines", "root"),
    [
        (["running add", "RESULT: ERROR"], 2),
        (["id  shape  result", "1   [64,64]   PASS", "2   [64,4097]   FAIL"], 3),
        (["Signal 11 pid 77", "aaaad1d30000-aaaad1db2000 /var/aicpu_scheduler"], 1),
        (["[2026-01-02-03:04:05.1] system exception code [0xB4]: ModuleName [TS], ExceptionReason [TS_EXCEPTION]"], 1),
        (["CMake Error at CMakeLists.txt:9 (add_subdirectory):", "", "gmake: Makefile: No such file or directory"], 1),
    ],
)
def test_a_failure_that_looks_like_a_prefix_or_a_listing(findings, lines, root):
    assert findings(*lines)[0].root.line == root


@pytest.mark.parametrize(
    "line",
    [
        "log_level: ERROR",
        "41      status = FAIL",
        "2026-01-02 03:04:05.100[ERROR] slogd_main.c:87: slogd process quit, signal=15.",
    ],
)
def test_its_harmless_likeness(findings, line):
    assert findings("starting", line) == []


def test_a_test_program_that_aborts_under_ninja_did_not_fail_to_compile(findings):
    lines = ["FAILED: CMakeFiles/math_op_api_ut", "Subprocess aborted", "ninja: build stopped: subcommand failed."]
    assert [finding.cause for finding in findings(*lines)] == ["process_crash"]
