"""Warnings that are printed without a level, in the words of an error."""

import pytest

from tests.roots.test_plain_logs import TRACEBACK

REFUSAL = "Invalid input: the last dim of x must be a multiple of 16, but got 20"
FAILED_STEP = "Failed to create the communicator for the all-reduce between ranks"
WORK = [f"step {number}" for number in range(10)]
OUT_OF_MEMORY = "RuntimeError: NPU out of memory. Tried to allocate 2.00 GiB"
DIED = "ERROR 01-02 03:04:06 [client.py:1] Engine core proc EngineCore died unexpectedly, shutting down client."


@pytest.mark.parametrize("remark", [REFUSAL, FAILED_STEP])
@pytest.mark.parametrize(("error", "cause"), [(OUT_OF_MEMORY, "out_of_memory"), ("KeyError: 'loss'", "unknown")])
@pytest.mark.parametrize("distance", [1, 20])
def test_a_distant_remark_gives_way_to_a_reported_failure(findings, remark, error, cause, distance):
    found = findings(remark, *WORK * distance, TRACEBACK.format("a.py"), error)
    assert [(finding.cause, finding.root.text) for finding in found] == [(cause, error)]


def test_a_remark_just_above_a_long_traceback_is_its_reason(findings):
    frames = [f'  File "a.py", line {number}, in run' for number in range(20)]
    (finding,) = findings(REFUSAL, TRACEBACK.format("a.py"), *frames, "RuntimeError: call aclnnScale failed")
    assert (finding.cause, finding.root.line) == ("shape_invalid", 1)
    assert finding.confidence > 0.7


def test_a_remark_that_the_program_survives_is_no_failure(findings):
    assert findings(REFUSAL, *WORK) == []


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([REFUSAL], "shape_invalid"),
        ([REFUSAL, *WORK, "RuntimeError: call aclnnScale failed"], "shape_invalid"),
        ([FAILED_STEP, *WORK], "communication"),
    ],
)
def test_a_remark_is_the_cause_where_nothing_else_gives_one(findings, lines, cause):
    (finding,) = findings(*lines)
    assert (finding.cause, finding.root.line) == (cause, 1)


def test_a_remark_is_a_less_sure_cause_than_the_same_words_raised(findings):
    assert findings(FAILED_STEP, *WORK)[0].confidence < findings(f"RuntimeError: {FAILED_STEP}")[0].confidence


def test_a_failed_test_is_no_remark(findings):
    found = findings(f"case 3 FAILED: {REFUSAL}", *WORK * 20, OUT_OF_MEMORY)
    assert [finding.cause for finding in found] == ["shape_invalid", "out_of_memory"]


@pytest.mark.parametrize(
    "line",
    [
        "Unsupported layout for this backend, switching to the default layout",
        "Rope fusion not enabled: unsupported dtype float64",
        f"{REFUSAL}. This may cause slow kernels",
    ],
)
def test_a_line_that_says_how_the_program_goes_on_is_no_failure(findings, line):
    assert findings(line) == []


def test_an_engine_that_was_shut_down_did_not_die(findings):
    shut_down = "(EngineCore pid=41) INFO 01-02 03:04:05 [core.py:1] Shutdown complete"
    assert findings(shut_down, DIED) == []
    assert len(findings(DIED)) == len(findings(DIED, shut_down)) == 1
    assert [finding.cause for finding in findings(OUT_OF_MEMORY, shut_down, DIED)] == ["out_of_memory"]


@pytest.mark.parametrize(
    "text",
    [
        "2026-01-02 03:04:05.100200: I tensorflow/core/numa.cc:31] could not open the file of the NUMA node: failed",
        "2026-01-02 03:04:05.100200: E tensorflow/cuda_driver.cc:318] failed call to cuInit: UNKNOWN ERROR (303)",
        "[2026-01-02 03:04:05.100][UC][I] Failed to find the block, cache miss error count 3",
        "10/10 [====] - 1s 9ms/step - loss: 0.3 - mean_absolute_error: 0.41",
        "no error so far\nProcessed prompts:   0%|          | 0/200 [00:00<?, ?it/s, est. speed input: 0.00 toks/s]",
        f"--- Logging error ---\n{TRACEBACK.format('a.py')}\nValueError: closed\nMessage: 'failed'\nArguments: ()",
    ],
)
def test_what_healthy_programs_print_is_no_failure(findings, text):
    assert findings(text) == []


@pytest.mark.parametrize(
    "line",
    [
        "2026-01-02 03:04:05.100200300 [E:onnxruntime:, executor.cc:514 Run] Non-zero status code returned",
        "failed to register layer: write /usr/lib/libx.so: invalid tar header",
    ],
)
def test_an_unfamiliar_last_error_is_a_failure(findings, line):
    assert [finding.root.line for finding in findings("starting", line)] == [2]


def test_a_log_that_is_cut_after_an_assertion_is_read_by_its_statement(findings):
    frame = '  File "a.py", line 3, in load'
    (finding,) = findings("Traceback (most recent call last):", frame, "    assert table.shape == saved.shape")
    assert (finding.cause, finding.root.line) == ("shape_invalid", 3)


@pytest.mark.parametrize(
    "line",
    [
        "Result: FAIL",
        "构建结果：失败",
        "not ok 2 add_fp16",
        "py311: FAIL code 1 (2.1 seconds)\n  evaluation failed :( (2.2 seconds)",
        "Build step 'Execute shell' marked build as failure",
        "ERROR: script returned exit code 2",
        "cann-triage: the command exited with status 3",
    ],
)
def test_a_bare_verdict_has_no_cause(findings, line):
    assert [(finding.cause, finding.operator_at_fault) for finding in findings(line)] == [("unknown", None)]
