"""The fixed names of the public interface."""

from typing import Literal, get_args

Lang = Literal["en", "zh"]
Status = Literal["passed", "failed", "skipped", "expected_failure", "unverified"]
Mode = Literal["eager", "aclgraph", "cst", "dyn", "bin", "aclnn"]
ModeStatus = Literal["passed", "failed", "unknown"]
Route = Literal["e2e", "aclnn", "kernel", "geir"]
Category = Literal[
    "operator", "framework", "environment", "caller", "golden", "documentation", "test_tool", "hardware", "unknown"
]
Cause = Literal[
    "dtype_unsupported",
    "dtype_mismatch",
    "shape_invalid",
    "format_unsupported",
    "argument_invalid",
    "op_missing",
    "tiling_failed",
    "compile_failed",
    "graph_unsupported",
    "capture_violation",
    "kernel_fault",
    "out_of_memory",
    "timeout",
    "communication",
    "device_unavailable",
    "version_skew",
    "install_incomplete",
    "precision_mismatch",
    "nondeterminism",
    "process_crash",
    "golden_error",
    "case_invalid",
    "unknown",
]

CAUSES: tuple[Cause, ...] = get_args(Cause)
CATEGORIES: tuple[Category, ...] = get_args(Category)
MODES: tuple[Mode, ...] = get_args(Mode)  # in the order that e2e runs them
GRAPH_MODES: tuple[Mode, ...] = ("aclgraph", "cst", "dyn")
# These say how a test ended, in words that are the same for any operator.
OUTCOME_CAUSES: frozenset[Cause] = frozenset(
    {"precision_mismatch", "nondeterminism", "process_crash", "timeout", "kernel_fault"}
)
SETUP_CAUSES: tuple[Cause, ...] = ("case_invalid", "golden_error")  # of the test, before its operator is called
ARGUMENT_CAUSES: frozenset[Cause] = frozenset(
    {"dtype_unsupported", "dtype_mismatch", "shape_invalid", "format_unsupported", "argument_invalid"}
)
KNOWN_CAUSES: tuple[Cause, ...] = tuple(cause for cause in CAUSES if cause != "unknown")
