"""Lines that stand near the root and could be taken for it."""

import pytest

from tests.diagnosis.helpers import Log, analyse_text
from tests.roots.test_plain_logs import CALL, DTYPE, TRACEBACK

REPORT = "EZ9999: [PID: 7] 2026-01-02-03:04:05.100.200 {}"
PLOG = "[ERROR] GE(7,main):2026-01-02-03:04:05.100.200 [loader.cc:12]7 Load: {}"
TILING = REPORT.format("Gelu do tiling failed, ret is -1.")
FRAMES = "#0  0x0000ffff81000010 in {} () from /lib64/libc.so.6\n#1  0x0000ffff81000420 in Drain () from libqueue.so"
STALLED = "INFO 01-02 03:04:05 [shm.py:1] No available shared memory broadcast block found in 60 seconds."
CAPTURE = "RuntimeError: begin:graph.cpp:9 NPU function error: acl::AclmdlRICapture{}(stream), error code is 207005"
RAISED = TRACEBACK.format("a.py")

# The lines of a log, then the cause and root line of its first finding.
LOGS = {
    "a backtrace alone is a crash": ([FRAMES.format("memcpy")], "process_crash", 1),
    "a backtrace that waits is a hang": ([FRAMES.format("pthread_cond_wait")], "timeout", 1),
    "a reason outranks a backtrace": ([FRAMES.format("raise"), DTYPE], "dtype_unsupported", 3),
    "a capture call outranks canned text": (
        [CAPTURE.format("Begin"), "[Error]: Failed to apply for memory."],
        "capture_violation",
        1,
    ),
    "CANN's report explains a capture call": (
        [CAPTURE.format("End"), REPORT.format("a side stream is still being captured when the capture ends")],
        "capture_violation",
        2,
    ),
    "a bare failed step leaves the root to a symptom": (
        [REPORT.format("Run precompile failed, taskID[41:2]."), "    Failed to compile Op [Pad_3]. (optype: [Pad])"],
        "compile_failed",
        2,
    ),
    "a label is not the message under it": (
        [REPORT.format("op[Rope],"), "the last dim of x must be a multiple of 16, but it is 20."],
        "shape_invalid",
        2,
    ),
    "a tiling function's own null": (
        [REPORT.format("op[Roll2], splitParams is null.[FUNC:Tiling4Roll][FILE:roll.cc][LINE:9]")],
        "tiling_failed",
        1,
    ),
    "the reason follows the symptom on its line": (
        [REPORT.format("Do tiling failed, gamma has 3 dimensions and x only 2 dimensions")],
        "shape_invalid",
        1,
    ),
    "a server that cannot listen": (["[ERROR] The web server failed to listen on 10.1.1.1:8443"], "unknown", 1),
    "an assertion that gives no reason": (
        [PLOG.format("Assert (blocks.size() == 6U) failed, expect 6 actual 7")],
        "unknown",
        1,
    ),
    "a stall that ends the log": (["INFO 01-02 03:03:05 [llm.py:1] ready", STALLED], "timeout", 2),
    "a bare assertion is read by its statement": (
        ['  File "a.py", line 3, in load', "    assert table.shape == saved.shape", "AssertionError"],
        "shape_invalid",
        3,
    ),
    "a record after a progress bar": (
        ["Steps:  50%|#####     | 1/2 [00:01<00:01,  1.00s/it][rank0]: KeyError: 'label'"],
        "unknown",
        1,
    ),
    "an ignored exception": (
        ["Exception ignored in: <function Pool.__del__>", RAISED, "KeyError: 'pool'", RAISED, TILING],
        "tiling_failed",
        9,
    ),
    "a handler's own slip": (
        [TILING, RAISED, "AttributeError: 'NPUWorker' object has no attribute 'runner'"],
        "tiling_failed",
        1,
    ),
    "a crash after a coded failure": ([CALL.format(161002), "Segmentation fault (core dumped)"], "argument_invalid", 1),
    "a pipe closed by a crash": (["Segmentation fault (core dumped)", RAISED, "EOFError"], "process_crash", 1),
    "a peer lost to a crash": (
        ["Segmentation fault (core dumped)", RAISED, "RuntimeError: [gloo/pair.cc:5] Connection closed by peer [a]:1"],
        "process_crash",
        1,
    ),
    "a build tool's reason outranks its exit status": (
        [
            "CMake Error at CMakeLists.txt:4 (message):",
            "  The toolkit was not found, check that the CANN package is installed.",
            "subprocess.CalledProcessError: Command '['cmake', '..']' returned non-zero exit status 1.",
        ],
        "install_incomplete",
        2,
    ),
    "CANN's words outrank torch_npu's text for the code": (
        [
            "[Error]: The current capture mode does not support this operation.",
            REPORT.format("Not allow to synchronize captured-stream, stream_id=4."),
        ],
        "capture_violation",
        2,
    ),
    "a quoted paste": ([f"> {line}" for line in (*RAISED.split("\n"), "KeyError: 'label'")], "unknown", 4),
    "a wrapped frame is no exception": (
        ['  File "a.py", line 3, in', "run_step", "ModuleNotFoundError: No module named 'einops'"],
        "install_incomplete",
        3,
    ),
    "a code is alarm enough": (["EZ9999: x has 3 dims and gamma 2 dims"], "shape_invalid", 1),
}


@pytest.mark.parametrize(("lines", "cause", "line"), LOGS.values(), ids=LOGS)
def test_first_finding(findings, lines, cause, line):
    first = findings(*lines)[0]
    assert (first.cause, first.root.line) == (cause, line)


@pytest.mark.parametrize(
    "text",
    [
        "The dtype float8 is not supported on this chip. Will use bfloat16 instead.",
        "a.py:9: ImportWarning: \n    ****\n    The dtype float64 is not supported, and x should be float32.",
        "ERROR: ld.so: object 'a.so' from LD_PRELOAD cannot be preloaded (cannot open shared object file): ignored.",
        "tests/test_a.py::test_b XFAIL (dtype bfloat16 is not supported)",
    ],
)
def test_a_complaint_that_the_program_survives_is_no_failure(findings, text):
    assert findings(text) == []


def test_a_stall_that_passes_is_no_failure(findings):
    assert findings(STALLED, "INFO 01-02 03:05:05 [llm.py:1] compiled in 95 s") == []


def test_a_stall_comes_with_advice(findings):
    (finding,) = findings(STALLED)
    assert "py-spy" in finding.model_dump_json()


def test_the_findings_of_a_case_follow_their_logged_times(tmp_path):
    log = Log()
    log.add("ERROR", "gelu_1 OnBinOpTiling", "OPTILING_FAILURE")
    log.add("ERROR", "gelu_1 OnGenGolden", "Golden generation failure: division by zero")
    (case,) = analyse_text(tmp_path, log.text).cases
    assert [finding.cause for finding in case.findings] == ["tiling_failed", "golden_error"]
