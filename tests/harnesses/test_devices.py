"""Plog lines, the operator under test, and what a device fault does to the tests after it."""

import pytest

from analyzer import analyze
from tests.harnesses.planting import causes, report_on, shell, write

KERNEL = "Gather_3ee04b5d550e4239498c29151be6bb50_high_performance_210000000"


def plog(second, message, module="RUNTIME", program="python3"):
    return f"[ERROR] {module}(4242,{program}):2026-12-01-10:00:{second:02}.100.456 [task.cc:66]4242 Check:{message}\n"


def core_fault(second, program="python3"):
    messages = [
        "The error from device(chipId:0, dieId:0), serial number is 7, there is an exception of aivec error, core id "
        "is 10, error code = 0x800000",
        "The extend info: errcode:(0x800000, 0, 0) errorStr: The DDR address of the MTE instruction is out of range.",
        f"[DFX_INFO]Aicore kernel execute failed, device_id=0, stream_id=2, task_id=1, fault kernel_name={KERNEL}, "
        "fault kernel info ext=none",
    ]
    return "".join(plog(second, message, program=program) for message in messages)


def synchronize_failed(second):
    return (
        "AclrtSynchronizeStreamWithTimeout(copy_stream), error code is 507035\n"
        f"[ERROR] 2026-12-01-10:00:{second:02} (PID:4242, Device:0, RankID:-1) ERR00100 PTA call acl api failed"
    )


def call_failed(second, api):
    return (
        f"call {api} failed, error code is 161002\n"
        f"[ERROR] 2026-12-01-10:00:{second:02} (PID:4242, Device:0, RankID:-1) ERR00100 PTA call acl api failed"
    )


def python_log(folder, runner, **errors):
    """In the order given; the names sort that way, as unittest needs."""
    tests = "".join(f"    def {name}(self): raise RuntimeError({error!r})\n" for name, error in errors.items())
    write(folder, {"test_a.py": f"import unittest\nclass Case(unittest.TestCase):\n{tests}"})
    return shell(folder, f"python3 -m {runner}")


def gtest_log(**printed):
    """A test that prints nothing, or only errors, passes."""
    lines = [f"[==========] Running {len(printed)} tests from 1 test suite."]
    for name, text in printed.items():
        verdict = "  FAILED  " if "Failure" in text else "       OK "
        lines += [f"[ RUN      ] {name.replace('__', '.')}", f"{text}[{verdict}] {name.replace('__', '.')} (1 ms)"]
    return "\n".join([*lines, f"[==========] {len(printed)} tests from 1 test suite ran. (9 ms total)\n"])


def returned(code):
    return f"a.cpp:9: Failure\nExpected equality of these values:\n  ret\n    Which is: {code}\n  ACL_SUCCESS\n    Which is: 0\n"  # noqa: E501


def findings(report):
    return {case.name.replace("::", ".").rpartition(".")[2]: case.findings[0] for case in report.cases if case.findings}


@pytest.mark.parametrize("runner", ["pytest", "unittest"])
def test_each_test_gets_its_own_plog_lines(tmp_path, runner):
    log = python_log(tmp_path, runner, test_cat=call_failed(10, "aclnnCat"), test_mm=call_failed(20, "aclnnMatmul"))
    refusals = [
        (5, "aclnnSin_0] Tensor self not implemented for DT_COMPLEX32, should be in dtype support list [DT_FLOAT,]."),
        (10, "aclnnCat_1] Tensor self not implemented for DT_UINT64, should be in dtype support list [DT_FLOAT,]."),
        (20, "aclnnMatmul_2] The k-axis of the two inputs are different [8,128], [64,64]"),
    ]
    lines = "".join(plog(second, f"errno[161002] OpName:[{text}", "OP") for second, text in refusals)
    write(tmp_path / "run", {"job.log": log, "plog/plog-4242_20261201100000000.log": lines})
    report = analyze(tmp_path / "run")
    assert {name: (each.cause, each.api, each.root.line) for name, each in findings(report).items()} == {
        "test_cat": ("dtype_unsupported", "aclnnCat", 2),
        "test_mm": ("shape_invalid", "aclnnMatmul", 3),
    }
    assert "COMPLEX32" not in report.model_dump_json()  # a passing test's


@pytest.mark.parametrize("runner", ["pytest", "unittest"])
def test_a_device_fault_takes_later_tests_with_it(tmp_path, runner):
    errors = {
        "test_gather": synchronize_failed(10),
        "test_relu": synchronize_failed(20),
        "test_sort": "NPU out of memory. Tried to allocate 72.00 MiB",
    }
    lines = core_fault(10) + plog(20, "rtStreamSynchronize execute failed, reason=[vector core exception]")
    write(tmp_path / "run", {"job.log": python_log(tmp_path, runner, **errors), "plog-4242_2026120110.log": lines})
    found = findings(report := analyze(tmp_path / "run"))
    assert (found["test_gather"].cause, found["test_gather"].operator_at_fault) == ("kernel_fault", True)
    assert found["test_relu"].caused_by.endswith("test_gather") and found["test_relu"].operator_at_fault is False
    assert (found["test_sort"].cause, found["test_sort"].caused_by) == ("out_of_memory", None)
    assert len(report.groups) == 2


def test_a_test_that_shows_no_time_gets_plog_lines_only_where_no_others_could_be_its_own(tmp_path):
    refused = (
        "errno[161002] OpName:[aclnn{}] Tensor self not implemented for DT_UINT64, should be in dtype support list"
    )
    lines = "".join(plog(5, refused.format(call), "OP", "ut") for call in ("Sin_0", "Cos_1", "Cos_2", "Tan_3"))
    log = gtest_log(
        l2_sin_test__a=returned(161002),
        l2_cos_test__negative="",
        l2_cos_test__b=returned(161002),
        l2_tan_test__negative="",
        l2_tan_test__c="a.cpp:9: Failure\nValue of: is_ready\n",
        GatherKernel__d=returned(507035),
    )
    write(tmp_path / "run", {"job.log": log, "plog-4242_2026120110.log": lines + core_fault(30, "ut")})
    assert {name: (each.cause, each.root.file[:3]) for name, each in findings(analyze(tmp_path / "run")).items()} == {
        "a": ("dtype_unsupported", "plo"),
        "b": ("argument_invalid", "job"),
        "c": ("unknown", "job"),
        "d": ("kernel_fault", "plo"),
    }


def test_a_cascade_stays_in_its_process(tmp_path):
    first = gtest_log(GatherKernel__a=core_fault(10, "ut") + returned(507035), ReluKernel__b=returned(507035))
    found = findings(report_on(tmp_path, first + gtest_log(SortKernel__c=returned(507035))))
    assert {name: each.caused_by for name, each in found.items()} == {"a": None, "b": "GatherKernel.a", "c": None}
    assert found["a"].operator_at_fault


def test_only_a_device_fault_overrides_a_pass(tmp_path):
    refusal = plog(5, "errno[161002] OpName:[aclnnSin_0] Tensor self not implemented for DT_UINT64", "OP", "ut")
    log = gtest_log(Sin__refuses=refusal, Gather__unchecked=core_fault(10, "ut"))
    assert causes(report_on(tmp_path, log)) == {"Gather.unchecked": "kernel_fault"}


def test_wrong_values_of_two_operators_are_two_problems(tmp_path):
    error = "Tensor-likes are not close!"
    report = report_on(tmp_path, python_log(tmp_path, "pytest", test_cat=error, test_cat_fp16=error, test_sort=error))
    assert [len(group.cases) for group in report.groups] == [2, 1]


def test_a_message_that_names_its_api_is_one_problem_in_any_test_or_log(tmp_path):
    error = "call aclnnEqScalar failed, detail:EZ9999: Op Equal does not has any binary."
    log = python_log(tmp_path, "pytest", test_eq_scalar=error, test_model=error)
    assert len(report_on(tmp_path, log, f"RuntimeError: {error}\n").groups) == 1


def test_a_passing_tests_refusal_is_not_the_root_of_a_device_error(tmp_path):
    log = python_log(tmp_path, "pytest", test_sum=synchronize_failed(10))
    refusal = "errno[161002] OpName:[aclnnDiv_1] Tensor self not implemented for DT_BOOL, should be in dtype list"
    write(tmp_path / "run", {"job.log": log, "plog/plog-4242_20261201100000000.log": plog(5, refusal, "OP")})
    assert findings(analyze(tmp_path / "run"))["test_sum"].cause == "kernel_fault"
