"""The fixed names of the public interface, and how they read in each language."""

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
ARGUMENT_CAUSES: frozenset[Cause] = frozenset(
    {"dtype_unsupported", "dtype_mismatch", "shape_invalid", "format_unsupported", "argument_invalid"}
)
KNOWN_CAUSES: tuple[Cause, ...] = tuple(cause for cause in CAUSES if cause != "unknown")

CATEGORY_NAMES: dict[Category, dict[Lang, str]] = {
    "operator": {"en": "operator", "zh": "算子缺陷"},
    "framework": {"en": "framework", "zh": "框架/底层库问题"},
    "environment": {"en": "environment", "zh": "环境问题"},
    "caller": {"en": "caller", "zh": "用例/调用方问题"},
    "golden": {"en": "golden", "zh": "Golden问题"},
    "documentation": {"en": "documentation", "zh": "资料问题"},
    "test_tool": {"en": "test tool", "zh": "测试工具问题"},
    "hardware": {"en": "hardware", "zh": "硬件问题"},
    "unknown": {"en": "undecided", "zh": "待定"},
}

CAUSE_NAMES: dict[Cause, dict[Lang, str]] = {
    "dtype_unsupported": {"en": "unsupported dtype", "zh": "数据类型不支持"},
    "dtype_mismatch": {"en": "dtypes disagree", "zh": "数据类型不匹配"},
    "shape_invalid": {"en": "invalid shape", "zh": "shape不合法"},
    "format_unsupported": {"en": "unsupported format", "zh": "数据格式不支持"},
    "argument_invalid": {"en": "invalid argument", "zh": "参数不合法"},
    "op_missing": {"en": "operator missing", "zh": "算子缺失"},
    "tiling_failed": {"en": "tiling failed", "zh": "tiling失败"},
    "compile_failed": {"en": "compilation failed", "zh": "编译失败"},
    "graph_unsupported": {"en": "unsupported in graph mode", "zh": "图模式不支持"},
    "capture_violation": {"en": "graph capture violated", "zh": "图捕获违规"},
    "kernel_fault": {"en": "kernel fault", "zh": "kernel执行异常"},
    "out_of_memory": {"en": "out of memory", "zh": "内存不足"},
    "timeout": {"en": "timeout", "zh": "超时"},
    "communication": {"en": "communication failed", "zh": "通信失败"},
    "device_unavailable": {"en": "device unavailable", "zh": "设备不可用"},
    "version_skew": {"en": "versions do not fit", "zh": "版本不配套"},
    "install_incomplete": {"en": "installation incomplete", "zh": "安装不完整"},
    "precision_mismatch": {"en": "wrong values", "zh": "精度不达标"},
    "nondeterminism": {"en": "runs differ", "zh": "结果不确定"},
    "process_crash": {"en": "process crashed", "zh": "进程崩溃"},
    "golden_error": {"en": "golden failed", "zh": "Golden失败"},
    "case_invalid": {"en": "invalid case", "zh": "用例不合法"},
    "unknown": {"en": "unknown", "zh": "原因未知"},
}
