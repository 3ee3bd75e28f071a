"""Pasted tickets, whose records are flattened onto one line."""

import re

import pytest

from tests.diagnosis.helpers import analyse_text, blame
from tests.ttk_builder import Case, Crashes, Differs, Run, failures, write

HEAD = "确定性问题描述:[功能问题][Add]Add算子存在 功能问题 用例名:aclnnAdd_L1_001 复现命令:{command} 问题现象:\n"
ANALYSIS = "\nCANNBot实际失败分析: 1) 失败根因与类别:NPU out of memory.\nModuleNotFoundError: No module named 'x'\n"


def ticket(folder, fields, route="e2e", command="python3 -m ttk e2e -i a.csv -c -d"):
    run = Run([Case("aclnnAdd_L1_001", **fields)], route=route)
    console = write(run, folder / "run", {"console"}).console.read_text(encoding="utf-8")
    records = re.split(r"\n(?=[\d :,-]{24}\[[A-Z]+\])", console)
    errors = " ".join(" ".join(record.split()) for record in records if record[24:].startswith(("[ERR", "[CRIT")))
    text = f"{HEAD.format(command=command)}【用例 aclnnAdd_L1_001】 {errors}{ANALYSIS}"
    (case,) = analyse_text(folder / "pasted", text, "ticket.txt").cases
    assert case.name == "aclnnAdd_L1_001"
    return case


@pytest.mark.parametrize(
    ("route", "fields", "expected"),
    [
        ("e2e", {"eager": failures.dtype_rejected()}, ("dtype_unsupported", "caller", None)),
        ("e2e", {"aclgraph": failures.input_copy_rejected()}, ("dtype_unsupported", "framework", False)),
        ("e2e", {"eager": failures.core_fault()}, ("kernel_fault", "operator", True)),
        ("e2e", {"dyn": failures.tiling_failed()}, ("tiling_failed", "operator", True)),
        ("e2e", {"cst": failures.converter_missing()}, ("graph_unsupported", "framework", False)),
        ("e2e", {"golden": failures.golden_raises()}, ("golden_error", "golden", False)),
        ("e2e", {"eager": Differs()}, ("nondeterminism", "operator", True)),
        ("e2e", {"cst": Crashes()}, ("process_crash", "operator", None)),
        ("aclnn", {"outcome": failures.shape_rejected()}, ("shape_invalid", "caller", None)),
        ("kernel", {"outcome": failures.compile_failed()}, ("compile_failed", "operator", True)),
    ],
)
def test_a_flattened_ticket_is_diagnosed_from_its_log_alone(tmp_path, route, fields, expected):
    assert [blame(finding) for finding in ticket(tmp_path, fields, route).findings] == [expected]


def test_a_graph_record_proves_nothing_of_eager_when_the_command_switches_it_off(tmp_path):
    case = ticket(tmp_path, {"dyn": failures.tiling_failed()}, command="python3 -m ttk e2e -i a.csv -d --eager=0")
    assert "eager" not in case.modes
    assert case.findings[0].operator_at_fault is None


def test_a_ticket_whose_log_has_no_ttk_header_is_still_its_case(tmp_path):
    text = HEAD.format(command="") + "【用例 aclnnAdd_L1_001】 RuntimeError: call aclnnAdd failed, error code is 561002"
    (case,) = analyse_text(tmp_path, text + ANALYSIS, "ticket.txt").cases
    assert [finding.cause for finding in case.findings] == ["tiling_failed"]
