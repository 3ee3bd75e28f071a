"""Which line of a plain log is the root, and how many problems it holds."""

import pytest

import analyzer

CALL = "RuntimeError: call aclnnMul failed, error code is {}"
DTYPE = "EZ1001: [PID: 7] 2026-01-02-03:04:05.100.200 Tensor other not implemented for DT_UINT16, should be in dtype support list [DT_FLOAT,]."  # noqa: E501
OOM = "torch.OutOfMemoryError: NPU out of memory. Tried to allocate {} (NPU 0; 29.50 GiB total capacity; 28.00 GiB already allocated)"  # noqa: E501
HEAD = "EZ9999: [PID: 7] 2026-01-02-03:04:05.100.200 The error from device(chipId:0, dieId:0), serial number is 2, there is an exception of aivec error, core id is 3, error code = 0"  # noqa: E501
TRACEBACK = 'Traceback (most recent call last):\n  File "{}", line 3, in main\n    step()'


def test_the_reason_outranks_the_wrapper_above_it(findings):
    (finding,) = findings(TRACEBACK.format("a.py"), CALL.format(161002), DTYPE)
    assert (finding.cause, finding.root.line, finding.api) == ("dtype_unsupported", 5, "aclnnMul")
    assert finding.codes == ["EZ1001", "161002"]


def test_a_wrapper_alone_is_unsure_and_says_what_is_missing(findings):
    (finding,) = findings(CALL.format(161002))
    assert finding.cause == "argument_invalid"
    assert finding.confidence < findings(CALL.format(161002), DTYPE)[0].confidence - 0.1
    assert "plog" in finding.missing[0]


def test_an_unknown_reason_outranks_the_tiling_symptom(findings):
    (finding,) = findings(
        CALL.format(561002),
        "EZ9999: Inner Error!",
        "EZ9999: [PID: 7] 2026-01-02-03:04:05.100.200 the second dimension of gate is 96 but that of up is 128"
        "[FUNC:CheckShapes][FILE:mul_tiling.cpp][LINE:40]",
        "        TraceBack (most recent call last):",
        "        Mul do tiling failed, ret is -1.",
    )
    assert (finding.cause, finding.root.line) == ("shape_invalid", 3)


def test_fixed_hints_are_not_evidence(findings):
    (finding,) = findings(
        "EE9999: [PID: 7] 2026-01-02-03:04:05.100.200 Submit task failed, retCode=0x7020010.",
        "        Possible Cause: 1. NPU out of memory. Tried to allocate too much.",
        "        2. No module named 'tbe'.",
        "        Solution: Getting socket times out.",
    )
    assert (finding.cause, finding.root.line) == ("unknown", 1)


def test_the_first_exception_of_a_chain_is_the_root(findings):
    (finding,) = findings(
        TRACEBACK.format("a.py"),
        "ModuleNotFoundError: No module named 'einops'",
        "\nThe above exception was the direct cause of the following exception:\n",
        TRACEBACK.format("b.py"),
        "RuntimeError: Engine core initialization failed. See root cause above.",
    )
    assert (finding.cause, finding.root.line) == ("install_incomplete", 4)


def test_a_later_report_supplies_the_reason_that_a_wrapper_lacked(findings):
    wrapper = "RuntimeError: Engine core initialization failed. See root cause above."
    (finding,) = findings(TRACEBACK.format("a.py"), wrapper, TRACEBACK.format("b.py"), OOM.format("2.00 GiB"))
    assert (finding.cause, finding.root.line) == ("out_of_memory", 8)


def test_independent_failures_are_findings_in_order_and_repeats_are_not(findings):
    rejected = (TRACEBACK.format("a.py"), CALL.format(161002), DTYPE)
    found = findings(*rejected, TRACEBACK.format("b.py"), OOM.format("2.00 GiB"), *rejected)
    assert [finding.cause for finding in found] == ["dtype_unsupported", "out_of_memory"]


def test_a_peer_that_times_out_afterwards_is_no_second_finding(findings):
    waited = "RuntimeError: EI0006: Getting socket times out. Reason: Remote Rank did not send the data in time."
    found = findings(TRACEBACK.format("a.py"), OOM.format("2.00 GiB"), TRACEBACK.format("b.py"), waited)
    assert [finding.cause for finding in found] == ["out_of_memory"]


@pytest.mark.parametrize(("code", "cause"), [(507034, "timeout"), (507035, "kernel_fault")])
def test_the_code_tells_a_hang_from_a_trap(findings, code, cause):
    extended = "       The extend info: errcode:(0, 0, 0) errorStr: timeout or trap error. fixp_error0 info: 0x1"
    (finding,) = findings(f"RuntimeError: ACL stream synchronize failed, error code:{code}", HEAD, extended)
    assert (finding.cause, finding.root.line) == (cause, 3 if cause == "timeout" else 2)


def test_a_download_that_times_out_is_not_a_hang(findings):
    (finding,) = findings(TRACEBACK.format("/lib/site-packages/urllib3/connection.py"), "TimeoutError: timed out")
    assert (finding.cause, finding.category) == ("unknown", "unknown")


def test_an_application_error_is_unknown_with_a_ranking(findings):
    (finding,) = findings(TRACEBACK.format("a.py"), "KeyError: 'prompt'")
    assert (finding.cause, finding.operator_at_fault, finding.root.line) == ("unknown", None, 4)
    assert len({reading.cause for reading in finding.ranking}) >= 3


@pytest.mark.parametrize(
    "text",
    [
        "INFO 01-02 03:04:05 [a.py:1] timeout=300, on_error=retry, failed requests: 0",
        "2026-01-02 03:04:05,678 WARNING Failed to import flash_attn: No module named 'flash_attn'",
        '    raise ValueError("the shape of x must be the same as y")',
        "=========== 42 passed, 0 failed in 3.1s ===========",
        "2026-01-02 03:04:05,678 - app - WARNING - " + TRACEBACK.format("a.py") + "\nOSError: busy",
    ],
)
def test_alarming_words_alone_are_no_failure(findings, text):
    assert findings(text) == []


def test_a_plog_of_the_same_process_supplies_the_reason(tmp_path):
    trailer = "[ERROR] 2026-01-02-03:04:05 (PID:7, Device:0, RankID:-1) ERR00100 PTA call acl api failed."
    (tmp_path / "job.log").write_text(f"{CALL.format(561103)}\n{trailer}\n")
    reason = "[ERROR] OP(7,python):2026-01-02-03:04:05.100.200 [k.cpp:1][NNOP][Run][7] Op Mul does not has any binary."
    (tmp_path / "plog-7_20260102030400000.log").write_text(f"{reason}\n")
    job = next(case for case in analyzer.analyze(tmp_path).cases if case.name == "job.log")
    assert [(finding.cause, finding.root.text) for finding in job.findings] == [("op_missing", reason)]


def test_versions_are_reported_and_a_listing_is_no_case(tmp_path):
    (tmp_path / "job.log").write_text(CALL.format(161002))
    (tmp_path / "env.txt").write_text("torch==2.6.0\ntorch_npu==2.1.0.post10\nCANN:\n8.2.RC1\n")
    report = analyzer.analyze(tmp_path)
    assert [case.name for case in report.cases] == ["job.log"]
    assert report.run.versions == {"torch": "2.6.0", "torch_npu": "2.1.0.post10", "cann": "8.2.RC1"}
    assert report.run.version_notes["en"]


def test_an_error_is_found_after_any_amount_of_chatter(findings, monkeypatch):
    monkeypatch.setattr("analyzer.ranking.candidates.COMPARED", 5)
    chatter = [f"INFO request {'x' * length} had no error" for length in range(1, 20)]
    unknown = [f"ERROR could not open the {'y' * length} store" for length in range(1, 20)]
    assert findings(*chatter, unknown[0])[0].root.line == 20
    assert findings(*unknown, DTYPE)[0].cause == "dtype_unsupported"


def test_records_flattened_with_their_prefixes_keep_their_own_levels(findings):
    records = ("INFO 01-02 03:04:05 [a.py:1] loading", "ERROR 01-02 03:04:06 [a.py:2] No module named 'einops'")
    (finding,) = findings(" ".join(f"(Worker pid=7) {record}" for record in records))
    assert finding.cause == "install_incomplete"


def test_endless_errors_do_not_hide_the_exception_that_ends_the_job(findings):
    chatter = [f"ERROR the layout of block {'z' * length} is not contiguous, skipped" for length in range(1, 400)]
    found = findings(*chatter, "ModuleNotFoundError: No module named 'einops'")
    assert found[-1].cause == "install_incomplete"


def test_a_tensor_of_a_list_is_named_with_its_number(findings):
    (finding,) = findings(DTYPE.replace("Tensor other", "tensor 0"))
    assert finding.facts["param"] == "tensor 0"


def test_a_missing_part_of_an_installed_library_is_a_version_skew(findings):
    missing = "ModuleNotFoundError: No module named '{}'"
    assert findings(missing.format("vllm.attention.layer"))[0].cause == "version_skew"
    assert findings(missing.format("vllm"))[0].cause == "install_incomplete"
