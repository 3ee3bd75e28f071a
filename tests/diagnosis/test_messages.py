"""Every status token and failure message that ttk has gives one sensible finding."""

import pytest

from tests.diagnosis.helpers import Log, aclnn_row, analyse_text, case_of_row, e2e_row, kernel_row, raised

CASE, GOLDEN = ("case_invalid", "caller"), ("golden_error", "golden")
UNKNOWN, INSTALL = ("unknown", "unknown"), ("install_incomplete", "environment")
COMPILE, TILING, FAULT = ("compile_failed", "operator"), ("tiling_failed", "operator"), ("kernel_fault", "operator")
MISSING, TTK = ("op_missing", "environment"), ("unknown", "test_tool")


def each(expected, texts):
    return [(text.strip(), expected) for text in texts.split(";")]


def assert_one_finding(case, expected):
    assert case.status == "failed"
    assert [(finding.cause, finding.category) for finding in case.findings] == [expected]
    for lang in ("en", "zh"):
        wording = case.findings[0].worded(lang)
        assert wording.advice
        assert "?" not in wording.model_dump_json()


@pytest.mark.parametrize(
    ("cell", "expected"),
    each(
        CASE,
        """INPUT_GEN_FAILURE; PARAM_PLAN_FAILURE; API_PARSE_FAIL; INPUT_COUNT_EXCEEDED; ALL_TENSORS_MARKED_OUTPUT;
        PARAM_TYPE_MISMATCH; TENSOR_COUNT_MISMATCH; MISSING_REQUIRED_ATTR; MISSING_REQUIRED_OUTPUT;
        OUTPUT_INDEX_INVALID; OUTPUT_COUNT_MISMATCH; DTYPES_COUNT_MISMATCH; FORMATS_COUNT_MISMATCH;
        STORAGE_SHAPES_COUNT_MISMATCH; DYN_SHAPE_ON_OUTPUT_SLOT; api_name is empty; tensor_dtypes is empty;
        invalid device_ids 'x': not a list; unsupported backward suffix; MULTI_DEVICE_UNSUPPORTED_FOR_FRAMEWORK;
        MULTI_DEVICE_UNSUPPORTED_FOR_DYN_SHAPE; MANUAL_DATA_READ_FAILURE: byte size differs, 4 and 8;
        MANUAL_DATA_PREPARE_FAILURE: slot count""",
    )
    + each(
        GOLDEN,
        """GOLDEN_FAILURE; GOLDEN_FAILURE,GOLDEN_FAILURE; GOLDEN_TIMEOUT; UNSUPPORTED; COMPARE_FAILURE;
        DYN_SHAPE_REQUIRES_NPU_PREPROCESS; DYN_SHAPE_REQUIRES_GOLDEN_SOURCE; NPU_PREPROCESS_FAILURE: shape mismatch;
        DESCRIBE_MISSING_SHAPES; PRE_NPU_FAILURE: bad hook""",
    )
    + each(UNKNOWN, "NO_OUTPUT; UNKNOWN; MULTI_DEVICE_FAILED; 100.0%,NO_OUTPUT")
    + each(TTK, "NO_WORKER_RESULT; INVALID_WORKER_RESULT")
    + each(("precision_mismatch", "operator"), "FAIL; PASS,FAIL; 0%; 99.99%; 100.0%,12.5%; 4 vs 6 vs 6")
    + each(INSTALL, "MULTI_DEVICE_FAILED: No module named 'hccl'"),
)
def test_an_e2e_cell(tmp_path, cell, expected):
    assert_one_finding(case_of_row(tmp_path, e2e_row("FAIL", cell)), expected)


@pytest.mark.parametrize(
    ("token", "expected"),
    each(
        CASE,
        """OP_API_NOT_FOUND; API_NAME_MISSING; Tensor_COUNT_MISMATCH; Scalar_COUNT_MISMATCH; PARAM_COUNT_MISMATCH;
        TENSOR_PARAM_INVALID; TENSOR_DTYPES_INVALID; OUTPUT_INPLACE_INDEX_INVALID; OUTPUT_INDEX_MISMATCH""",
    )
    + each(GOLDEN, "COMPARE_FAILURE")
    + each(UNKNOWN, "ACLNN_EXECUTE_FAILED; MULTI_DEVICE_EXECUTION_FAILURE; THREAD_EXECUTION_FAILED; FAILURE"),
)
def test_an_aclnn_status(tmp_path, token, expected):
    assert_one_finding(case_of_row(tmp_path, aclnn_row(token, token)), expected)


@pytest.mark.parametrize(
    ("cell", "expected"),
    each(COMPILE, "DYN_COMPILE_FAILURE; DYN_COMPILE_TIMEOUT; COMPILE_FAILURE; MANUAL_COMPILE_FAILURE")
    + each(MISSING, "DYN_OPERATOR_NOT_FOUND; BINARY_MATCH_FAILURE; RTS_BINARY_FAILURE; RTS_FUNCTION_FAILURE")
    + each(MISSING, "FOUND_NOTHING")
    + each(COMPILE, "DYN_OPERATOR_BUILD_LOST")
    + each(TILING, "OPTILING_FAILURE; TILING_PARSE_FAILURE; INVALID_TILING")
    + each(GOLDEN, "OUTPUT_GEN_FAILURE; TOLERANCE_INVALID")
    + each(("process_crash", "operator"), "Crashed at stage OnDynCompilation: Process add_01 lost connection"),
)
def test_a_kernel_cell(tmp_path, cell, expected):
    assert_one_finding(case_of_row(tmp_path, kernel_row("FAIL", cell, dyn_perf_us=cell)), expected)


@pytest.mark.parametrize(
    ("timing", "expected"),
    each(FAULT, "TRAP; AIC_ERROR; OK,VEC_ERROR")
    + each(("timeout", "operator"), "TIMEOUT")
    + each(UNKNOWN, "LAUNCH_FAILED; UNKNOWN_RTS_ERROR; UNKNOWN"),
)
def test_a_kernel_device_status(tmp_path, timing, expected):
    assert_one_finding(case_of_row(tmp_path, kernel_row("FAIL", "NO_OUTPUT", dyn_perf_us=timing)), expected)


@pytest.mark.parametrize("status", ["SKIP", "", "COMPILE_ONLY", "MANUAL_DATA_PREPARED"])
def test_a_status_that_ran_or_compared_nothing_is_a_skip(tmp_path, status):
    assert case_of_row(tmp_path, e2e_row(status, "" if status else "NO_OUTPUT")).status == "skipped"


EAGER, CST = "OnEagerProfiling", "OnGraphCst"
WORKER_MESSAGES = [
    ("OnGenInput", raised("[add_01] Input generation failure", "ValueError: low >= high"), CASE),
    ("MainThread", "[add_01] Cannot resolve param plan for torch.add", CASE),
    (
        "OnGenInput",
        "[add_01] tensor_view_shapes declares -1 slot(s) [1], but no npu_preprocess hook is registered",
        GOLDEN,
    ),
    ("OnGenGolden", "[add_01] dynamic slot(s) [1] remain None on the CPU path; provide an E2E Golden plugin", GOLDEN),
    ("OnEagerComparison", raised("[add_01] Eager comparison failure", "ValueError: shapes differ"), GOLDEN),
    ("OnGraphComparison", raised("Graph static comparison failure", "KeyError: 'pass'"), GOLDEN),
    ("OnLoadManualData", raised("[add_01] Manual data loading failure", "ValueError: byte size"), CASE),
    ("OnGenInput", "[add_01] multi-device (hccl) supports torch only, got framework=tf (tf.add)", CASE),
    (
        CST,
        "Graph static execution failed: KERNEL_COMPILE_FAILURE: op_compiler exit code 1; compile output: /x",
        COMPILE,
    ),
    (EAGER, "[add_01] Error: NPU_PREPROCESS_FAILURE: hook returned 3 values", GOLDEN),
    ("OnGraphAclgraph", "Graph aclgraph execution failed: GENERATOR_GRAPH_UNSUPPORTED: explicit generator spec", CASE),
    (
        "OnDumpGolden",
        "[add_01] Error: add_01: failed to set NPU deterministic level=2; execution stopped. Check the sourced CANN "
        "environment, torch_npu/driver versions and device support. Original error: 500001",
        ("version_skew", "environment"),
    ),
    (
        "OnGraphAclgraph",
        "Graph aclgraph execution failed: --super-kernel with --aclgraph requires torch_npu SuperKernel scope APIs",
        ("version_skew", "environment"),
    ),
    (CST, "Failed to get TorchAir NPU backend: No module named 'torchair'", INSTALL),
    (CST, "Failed to get TorchAir NPU backend: bad config", ("unknown", "environment")),
    (
        "OnGenGolden",
        raised("Golden generation failure", "RuntimeError: \"add_cpu\" not implemented for 'ComplexHalf'")
        + raised(
            "\n\nThe above exception was the direct cause of the following exception:\n",
            "RuntimeError: torch.add cannot run on CPU and has no e2e custom plugin.",
        ),
        GOLDEN,
    ),
    ("OnGenGolden", raised("Golden generation timeout", "TimeoutError: 600 s"), GOLDEN),
    (EAGER, "[add_01] Error: Cannot resolve golden callable 'torch.ad': no such attribute", GOLDEN),
    ("OnEagerComparison", "[add_01] Error: Comparison standard [closee] is not recognized.", GOLDEN),
    ("OnGenGolden", "spec loader: spec file /p/add.py syntax error: invalid syntax", GOLDEN),
    ("OnEagerComparison", "[add_01] Output 0: indices differ (precision=87.5%)", ("precision_mismatch", "operator")),
    (
        "OnXpuCollect",
        "[add_01] golden-mode XPU: no third_party output (XPU down); case FAIL",
        ("golden_error", "environment"),
    ),
    ("OnProfiling", "API [aclnnAdd] not found in SO [libopapi.so]", INSTALL),
    (
        "OnProfiling",
        "aclnnAdd execute failed with error: Acl API Call aclnnAdd() Failed: ACLNN_ERR_INNER_TILING_ERROR, x",
        TILING,
    ),
    ("OnProfiling", "aclnnAdd execute failed with error: Acl API Call aclnnAdd() Failed: 561003, None", MISSING),
    (
        "OnComparison",
        "torch.as_strided failed. storage_shape=(4,) view_shape=(6,), view_stride=(1,), view_offset=0",
        CASE,
    ),
    ("OnDynProfiling", "Reached AICORE Trap Exception", FAULT),
    ("OnDynProfiling", "AIC Task TIMEOUT", ("timeout", "operator")),
    (
        "OnDynProfiling",
        "Detected critical device heartbeat lost exception, process will halt.",
        ("device_unavailable", "environment"),
    ),
    ("OnDynCompilation", raised("Compilation of Dyn operator dyn_op_add_01 timeout", "TimeoutError: 300 s"), COMPILE),
    ("OnDynCompilation", raised("Compilation of Dyn operator dyn_op_add_01 failed", "KeyError: 'x'"), COMPILE),
    ("OnDynCompilation", "CCEC Compilation Failure 1: add.cpp:3:5: error: use of undeclared identifier 'x'", COMPILE),
    ("OnDynOpTiling", raised("Dynamic tiling data parsing failure", "struct.error: bad buffer"), TILING),
    ("OnBinCompilation", "Binary kernel match failed.", MISSING),
    (
        "OnDynProfiling",
        "Kernel register failed. Expected symbol add_3 does not exist in add.o. "
        "This is usually caused by wrong tiling key.",
        TILING,
    ),
    ("OnParseParameters", "[add] tolerance invalid: rtol", GOLDEN),
    ("OnGeirCompile", "GEIR op compile timed out (300s)", ("compile_failed", "environment")),
    (
        "OnGeirCompile",
        "GEIR op compile failed:\nmain.cpp:3:5: error: 'x' was not declared in this scope",
        ("compile_failed", "environment"),
    ),
    (
        "OnGeirExecute",
        raised("GEIR profiling exception", "RuntimeError: GEIR serve timeout: incomplete frame"),
        ("timeout", "operator"),
    ),
]


@pytest.mark.parametrize(("phase", "message", "expected"), WORKER_MESSAGES, ids=lambda value: str(value)[:50])
def test_a_workers_error(tmp_path, phase, message, expected):
    log = Log().add("ERROR", f"add_01 {phase}", message).finished("add_01", "FAIL")
    (case,) = analyse_text(tmp_path, log.text).cases
    assert_one_finding(case, expected)


@pytest.mark.parametrize(
    "message",
    [
        "API [torch.add] input tensor count matches an overload, but type (Tensor/TensorList) does not. nested=[True].",
        "output_tensor_indexes [4] out of range [0, 3)",
        "L2 interface [aclnnAdd] has 3 tensor parameters, but testcase configured 2.",
        "Negative view_offset is not supported: -2",
        "OpApi [aclnnAdd3] is not found.",
        raised("Tensor dtypes parse failed: ('float17',)", "TypeError: data type 'float17' not understood"),
    ],
)
def test_a_validation_error_belongs_to_the_case_in_the_thread_name(tmp_path, message):
    log = Log().main("INFO", "Validating testcases ...").main("ERROR", message, "add_01", "testcase.py:9")
    log.main("INFO", "Case number: 2", "add_02").finished("add_01", "FAIL").finished("add_02", "PASS")
    log.main("INFO", "All testcases completed")
    refused, passed = analyse_text(tmp_path, log.text).cases
    assert_one_finding(refused, CASE)
    assert passed.status == "passed"


@pytest.mark.parametrize(
    ("level", "message", "expected"),
    [
        ("WARNING", "Process add_01 lost connection with the parent process", ("process_crash", "unknown")),
        (
            "WARNING",
            "Process add_01 exited unexpectedly with code exit code 1 (last stage: OnGenGolden)",
            ("process_crash", "golden"),
        ),
        (
            "CRITICAL",
            "Compilation process of mode Dyn crashed at stage OnDynOpTiling for testcase add_01 with pid 7. "
            "System error: Process add_01 exited unexpectedly with code -11 (SIGSEGV)",
            ("process_crash", "operator"),
        ),
        ("ERROR", "[add_01] NO_WORKER_RESULT: worker returned no result", TTK),
        (
            "ERROR",
            "Task add_01 failed at dispatch: Unavailable device(s) requested via CSV 'device_ids' field: 9",
            ("device_unavailable", "environment"),
        ),
    ],
)
def test_the_main_process_names_the_case_in_its_message(tmp_path, level, message, expected):
    log = Log().finished("add_02", "PASS").main(level, message, thread="add_02").finished("add_01", "FAIL")
    passed, failed = analyse_text(tmp_path, log.text).cases
    assert_one_finding(failed, expected)
    assert passed.status == "passed"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ttk: error: Install path of opp or compiler is not found. Please check Ascend installation.", INSTALL),
        ("ttk: error: Device count is invalid: 0", ("device_unavailable", "environment")),
        (
            "ttk: error: No testcases left after parsing and filtering. Check input CSV content and filter options.",
            CASE,
        ),
        (
            Log().add("ERROR", "TestcaseManager HeaderCheckDuplicateHeaders", "Detected duplicate header: remark").text,
            CASE,
        ),
        (
            Log()
            .add(
                "ERROR",
                "TestcaseManager TestcasePreParsing",
                raised("Failed to process header [tensor_dtypes] of row [7] with value [(]", "SyntaxError: bad"),
            )
            .text,
            CASE,
        ),
    ],
)
def test_a_failure_of_the_run_is_a_case_named_after_its_log(tmp_path, text, expected):
    log = Log(start="2026-11-10 19:59:00").main("INFO", "Command: ttk framework-api -i cases.csv").raw(text)
    (case,) = analyse_text(tmp_path, log.text).cases
    assert case.name == "console.log"
    assert_one_finding(case, expected)


@pytest.mark.parametrize(
    "message",
    [
        "Worker D0P1 died idle while not holding a task (discarded: exited unexpectedly with code -9); respawning",
        "Process D0P1 exited unexpectedly with code -9 (SIGKILL)",
        "Unhealthy device(s) excluded from scheduling: {3: 'Critical'}",
        "Testcase duplicate: add_01. Skip it ...",
        "Detected unidentified headers and will be ignored: ['x']",
    ],
)
def test_a_harmless_warning_of_the_main_process_fails_nothing(tmp_path, message):
    log = Log().main("WARNING", message, thread="add_01").finished("add_01", "PASS")
    assert [case.status for case in analyse_text(tmp_path, log.text).cases] == ["passed"]
