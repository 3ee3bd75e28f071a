"""One test for each rule of blame."""

from dataclasses import replace

import pytest

from analyzer import analyze
from tests.diagnosis.helpers import (
    ALL_MODES,
    Log,
    analyse,
    analyse_text,
    blame,
    by_name,
    case_of,
    finding_of,
    report_of,
)
from tests.ttk_builder import (
    Case,
    Crashes,
    Differs,
    Frame,
    Invalid,
    Raises,
    Raw,
    Run,
    TimesOut,
    WritesOutOfBounds,
    WrongValues,
    failures,
    write,
)

ONE_PART = pytest.mark.parametrize("part", ["console", "logs", "results"])
MEMORY_LOW = "Memory low: available 1.2 GB < floor 4.0 GB (limit 64.0 GB); waiting up to 600 s (override: touch go)"
ASSERTION = (
    "[ERROR] RUNTIME(<pid>,python3):<time> [printf.cc:1]<pid> Print:[ASSERT] gather_v3_base.h:137: "
    "Assertion `(0 <= val && val < this->gxSize_)' Index 900 out of range[0 4)!"
)


@pytest.mark.parametrize(
    "fields",
    [
        {"aclgraph": failures.input_copy_rejected()},
        {"cst": failures.converter_missing()},
        {"dyn": Raises("Dynamic control flow is not supported", "torch._dynamo.exc.Unsupported")},
    ],
)
def test_the_frameworks_own_work_in_a_graph_mode_clears_the_operator(tmp_path, fields):
    finding = finding_of(tmp_path, Case("add_01", **fields))
    assert (finding.category, finding.operator_at_fault) == ("framework", False)
    assert not finding.advice[0].startswith("Cast")
    assert "DT_INT8" not in " ".join(finding.advice)


@ONE_PART
def test_another_api_failing_in_a_graph_mode_clears_the_operator(tmp_path, part):
    finding = finding_of(tmp_path, Case("add_01", aclgraph=failures.shape_rejected("aclnnSort")), {part})
    assert (*blame(finding), finding.api) == ("shape_invalid", "framework", False, "aclnnSort")


@pytest.mark.parametrize(
    "outcome", [failures.tiling_failed(), failures.core_fault(cascade=False), failures.all_zeros()]
)
def test_the_operators_own_failure_in_a_graph_mode_is_its_fault_with_the_framework_second(tmp_path, outcome):
    finding = finding_of(tmp_path, Case("add_01", dyn=outcome))
    assert (finding.operator_at_fault, finding.modes) == (True, ["dyn"])
    assert [reading.category for reading in finding.ranking[:2]] == ["operator", "framework"]


def test_the_operators_kernel_under_another_name_is_not_the_frameworks_fault(tmp_path):
    case = Case("pool_01", "torch.nn.functional.avg_pool2d", cst=failures.core_fault("Pooling"))
    assert finding_of(tmp_path, case).operator_at_fault is None


@pytest.mark.parametrize(
    ("cause", "outcome", "route"),
    [
        ("precision_mismatch", WrongValues(), "e2e"),
        ("nondeterminism", Differs(), "e2e"),
        ("kernel_fault", WritesOutOfBounds(), "kernel"),
        ("kernel_fault", failures.core_fault(), "e2e"),
        ("compile_failed", failures.compile_failed(), "kernel"),
    ],
)
def test_wrong_results_and_its_own_kernel_are_the_operators_fault(tmp_path, cause, outcome, route):
    assert blame(finding_of(tmp_path, Case("add_01", outcome=outcome), route=route)) == (cause, "operator", True)


def test_an_extreme_input_range_is_mentioned(tmp_path):
    finding = finding_of(tmp_path, Case("add_01", outcome=failures.overflow(), data_range=(-65000.0, 65000.0)))
    assert "65000" in " ".join(finding.reasoning)


@pytest.mark.parametrize("mode", ["eager", "cst"])
def test_a_kernels_assertion_on_its_input_leaves_the_caller_leading(tmp_path, mode):
    fault = failures.core_fault("GatherV3", cascade=False)
    case = Case("gather_01", "torch.gather", **{mode: replace(fault, plog=[*fault.plog, ASSERTION])})
    finding = finding_of(tmp_path, case)
    assert blame(finding) == ("kernel_fault", "caller", None)
    assert "Index 900 out of range" in finding.root.text


@pytest.mark.parametrize(
    ("outcome", "cause", "category"),
    [
        (Raises("cannot import name 'x' from 'torch_npu'", "ImportError"), "version_skew", "environment"),
        (Raises("libhccl.so: cannot open shared object file", "OSError"), "install_incomplete", "environment"),
        (failures.out_of_memory(), "out_of_memory", "environment"),
        (
            Raises("rtStreamSynchronize execute failed, reason=[hbm Multi-bit ECC error]"),
            "device_unavailable",
            "hardware",
        ),
    ],
)
def test_installation_device_and_memory_failures_clear_the_operator(tmp_path, outcome, cause, category):
    assert blame(finding_of(tmp_path, Case("add_01", outcome=outcome))) == (cause, category, False)


@pytest.mark.parametrize("generation", "AB")
def test_sigkill_after_a_memory_warning_is_out_of_memory(tmp_path, generation):
    case = Case("add_01", outcome=Crashes(9), extra=[Raw(MEMORY_LOW, "WARNING")])
    assert blame(finding_of(tmp_path, case, generation=generation)) == ("out_of_memory", "environment", False)


def test_an_allocation_larger_than_the_device_is_undecided(tmp_path):
    finding = finding_of(tmp_path, Case("add_01", outcome=failures.out_of_memory("512.00 GiB")))
    assert finding.operator_at_fault is None
    assert {reading.category for reading in finding.ranking[:2]} == {"caller", "operator"}


@pytest.mark.parametrize("golden", [failures.golden_raises(), "UNSUPPORTED"])
def test_a_failed_or_missing_golden_clears_the_operator(tmp_path, golden):
    case = case_of(tmp_path, Case("add_01", golden=golden), modes=ALL_MODES)
    assert [blame(finding) for finding in case.findings] == [("golden_error", "golden", False)]
    assert case.modes == dict.fromkeys(ALL_MODES, "unknown")


def test_the_phase_alone_does_not_blame_the_golden(tmp_path):
    error = Raw("[<case>] Error: No module named 'torch_npu'", phase="OnDumpGolden")
    findings = case_of(tmp_path, Case("add_01", extra=[error], outcome=TimesOut()), {"logs"}).findings
    assert blame(findings[0]) == ("install_incomplete", "environment", False)


def test_the_golden_comes_before_the_environment(tmp_path):
    golden = replace(failures.golden_raises("No module named 'scipy'"), type="ModuleNotFoundError")
    assert blame(finding_of(tmp_path, Case("add_01", golden=golden))) == ("golden_error", "golden", False)


def test_a_case_refused_before_it_ran_is_the_callers(tmp_path):
    case = case_of(tmp_path, Case("add_01", invalid=Invalid()))
    assert [blame(finding) for finding in case.findings] == [("case_invalid", "caller", False)]
    assert case.modes == {}


@ONE_PART
def test_the_tested_api_rejecting_its_arguments_is_undecided(tmp_path, part):
    finding = finding_of(tmp_path, Case("add_01", eager=failures.dtype_rejected()), {part})
    assert finding.operator_at_fault is None
    assert [reading.category for reading in finding.ranking[:3]] == ["caller", "operator", "documentation"]
    assert "--ops-repo" in " ".join(finding.advice)


@pytest.mark.parametrize("route", ["e2e", "aclnn"])
@pytest.mark.parametrize("golden", [None, failures.golden_raises()])
def test_a_negative_case_that_is_cleanly_rejected_is_an_expected_failure(tmp_path, route, golden):
    negative = Case("add_01", outcome=failures.dtype_rejected(), golden=golden, remark="expect_error")
    case = case_of(tmp_path, negative, route=route)
    assert (case.status, case.findings) == ("expected_failure", [])


def test_negative_cases_can_be_named_by_a_pattern(tmp_path):
    write(Run([Case(name, outcome=failures.shape_rejected()) for name in ("add_L2_01", "add_L1_01")]), tmp_path)
    statuses = [case.status for case in analyse(tmp_path, negative_cases=["*_L2_*"]).cases]
    assert statuses == ["expected_failure", "failed"]
    assert [case.status for case in analyze(tmp_path, negative_cases="*_L2_*").cases] == statuses


@pytest.mark.parametrize(
    "fields",
    [
        {"outcome": Crashes()},
        {"outcome": TimesOut()},
        {"outcome": failures.core_fault()},
        {"outcome": failures.out_of_memory()},
        {"invalid": Invalid()},
        {"aclgraph": failures.input_copy_rejected()},
        {},
    ],
)
def test_a_negative_case_that_fails_otherwise_or_is_accepted_has_failed(tmp_path, fields):
    case = case_of(tmp_path, Case("add_01", remark="expect_error", **fields))
    assert case.status == "failed"
    assert case.findings


def test_a_negative_case_is_accepted_even_if_the_golden_refuses_it(tmp_path):
    case = case_of(tmp_path, Case("add_01", remark="expect_error", golden=failures.golden_raises()))
    assert "accepted" in " ".join(finding.summary for finding in case.findings)


def test_the_faulting_kernel_is_the_subject_not_the_call_that_reported_it(tmp_path):
    own = finding_of(tmp_path / "own", Case("add_01", eager=failures.core_fault("Add", reported_by="aclnnInplaceCopy")))
    assert (own.facts["kernel"], own.operator_at_fault) == ("Add", True)
    other = finding_of(tmp_path / "x", Case("add_01", eager=failures.core_fault("TransData", reported_by="aclnnAdd")))
    assert (other.facts["kernel"], other.category, other.operator_at_fault) == ("TransData", "framework", False)


@pytest.mark.parametrize("parts", ["console", "logs", "results", "console logs results plogs", "results plogs"])
@pytest.mark.parametrize(("route", "generation"), [("e2e", "A"), ("e2e", "B"), ("aclnn", "A"), ("aclnn", "B")])
def test_later_cases_of_a_faulted_worker_are_caused_by_the_first(tmp_path, parts, route, generation):
    api = {"e2e": "torch.abs", "aclnn": "aclnnAbs"}[route]
    victims = [Case(f"abs_{number:02}", api, device=0) for number in range(12)]
    cases = [Case("add_01", outcome=failures.core_fault(), device=0), *victims, Case("elsewhere", device=1)]
    report = report_of(tmp_path, *cases, parts=set(parts.split()), route=route, generation=generation, devices=2)
    found = by_name(report)
    assert (found["add_01"].findings[0].caused_by, found["elsewhere"].status) == (None, "passed")
    for victim in victims:
        (finding,) = found[victim.name].findings
        assert (finding.caused_by, finding.operator_at_fault, finding.cause) == ("add_01", False, "kernel_fault")
    (group,) = report.groups
    assert (group.cases[0], len(group.cases), group.operator_at_fault) == ("add_01", 13, True)


def test_the_modes_after_a_fault_are_one_finding(tmp_path):
    finding = finding_of(tmp_path, Case("add_01", aclgraph=failures.core_fault()), modes=ALL_MODES)
    assert (*blame(finding), finding.modes) == ("kernel_fault", "operator", True, ["aclgraph", "cst", "dyn"])


@ONE_PART
@pytest.mark.parametrize("between", [[], [Case("passes")]])
def test_a_fresh_fault_of_another_kernel_is_not_a_cascade(tmp_path, part, between):
    first = Case("add_01", outcome=failures.core_fault(cascade=False))
    second = Case("abs_01", "torch.abs", outcome=failures.core_fault("Abs", cascade=False))
    (finding,) = report_of(tmp_path, first, *between, second, parts={part}).cases[-1].findings
    assert (finding.caused_by, finding.operator_at_fault, finding.facts["kernel"]) == (None, True, "Abs")


@pytest.mark.parametrize("parts", ["console", "logs", "results", "logs plogs", "results plogs"])
def test_plog_lines_of_an_earlier_case_or_mode_are_stale(tmp_path, parts):
    vague = Raises("list index out of range", "IndexError")
    cases = Case("add_01", aclgraph=failures.input_copy_rejected(), cst=vague), Case("add_02", eager=vague)
    first, second = report_of(tmp_path, *cases, parts=set(parts.split())).cases
    for finding in (first.findings[1], *second.findings):
        assert "list index" in finding.root.text
        assert "161002" not in finding.codes
        assert "COMPLEX32" not in str(finding.facts)


def test_a_stale_quotation_is_ignored_when_its_case_is_not_in_the_input(tmp_path):
    cases = [Case("add_01", outcome=failures.dtype_rejected()), Case("add_02", outcome=Raises("?"))]
    files = write(Run(cases, route="aclnn"), tmp_path)
    (finding,) = analyse(files.case_log("add_02")).cases[0].findings
    assert (finding.cause, finding.operator_at_fault) == ("unknown", None)
    assert finding.missing


def test_a_stale_first_entry_of_the_error_block_is_ignored(tmp_path):
    old = "[PID: <pid>] 2026-11-10-19:00:00.000.000 AclNN_Parameter_Error(EZ1001): "
    old += "Tensor self not implemented for DT_BOOL"
    text = f"call aclnnAdd failed, error code is 561002\n{old}\n        TraceBack (most recent call last):\n"
    finding = finding_of(tmp_path, Case("add_01", eager=Raises(f"{text}        Tiling failed")))
    assert finding.cause == "tiling_failed"


@pytest.mark.parametrize("signal", [6, 7, 9, 11, 15])
@pytest.mark.parametrize("part", ["console", "results"])
def test_ttks_signal_hints_are_never_evidence(tmp_path, signal, part):
    finding = finding_of(tmp_path, Case("add_01", outcome=Crashes(signal)), {part})
    assert (finding.cause, finding.operator_at_fault) == ("process_crash", None)


@ONE_PART
def test_canns_fixed_hints_are_never_evidence(tmp_path, part):
    hints = "\n        Possible Cause: 1. Out of memory.\n        Solution: Check that libhccl.so is installed."
    outcome = Raises(f"call aclnnAdd failed, error code is 561002\nEZ9999: Tiling failed{hints}")
    assert finding_of(tmp_path, Case("add_01", eager=outcome), {part}).cause == "tiling_failed"


def test_a_graph_record_proves_that_eager_ran_only_in_the_newer_generation(tmp_path):
    case = Case("add_01", aclgraph=failures.tiling_failed())
    assert finding_of(tmp_path / "b", case).operator_at_fault is True
    assert finding_of(tmp_path / "a", case, generation="A").operator_at_fault is None


def test_a_traceback_through_a_folder_named_golden_is_not_the_goldens_failure(tmp_path):
    frame = Frame("/home/ci/golden_env/lib/torch_npu/npu/utils.py", 72, "synchronize", "return sync()")
    outcome = replace(failures.core_fault(), frames=[frame])
    assert finding_of(tmp_path, Case("add_01", eager=outcome)).cause == "kernel_fault"


def test_kernel_cases_that_share_only_a_compile_process_are_no_cascade(tmp_path):
    log = Log()
    for name, runner in (("add_01", 601), ("add_02", 602)):
        log.add("INFO", f"{name} OnDynCompilation", "Compiling", pid=600)
        log.add("ERROR", f"{name} OnDynProfiling", "VEC_ERROR encountered", pid=runner).finished(name, "FAIL")
    assert [case.findings[0].caused_by for case in analyse_text(tmp_path, log.text).cases] == [None, None]


def test_the_operator_is_recognised_in_a_line_that_no_signature_takes_a_name_from(tmp_path):
    text = "E19999: Inner Error!\nE19999: the ub size is not enough[FUNC:Tiling4Add][FILE:tiling.cpp][LINE:40]"
    assert blame(finding_of(tmp_path, Case("x", dyn=Raises(text)))) == ("tiling_failed", "operator", True)


@ONE_PART
def test_a_failure_while_tracing_is_the_frameworks_whatever_it_says(tmp_path, part):
    text = (
        "Failed running call_function add(*(FakeTensor(..., size=(2, 3)),), **{}):\nAttempting to broadcast a dimension"
    )
    case = Case("add_01", cst=Raises(f"{text} of length 3 at -1!", "torch._dynamo.exc.TorchRuntimeError"))
    assert blame(finding_of(tmp_path, case, {part}))[1:] == ("framework", False)
