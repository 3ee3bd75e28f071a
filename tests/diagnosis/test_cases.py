"""Which cases there are, their modes and evidence, and how plogs and reruns are joined to them."""

import pytest

import analyzer
from tests.diagnosis.helpers import (
    ALL_MODES,
    Log,
    analyse,
    analyse_text,
    blame,
    by_name,
    case_of,
    case_of_row,
    e2e_row,
    finding_of,
    report_of,
    table,
)
from tests.ttk_builder import Case, Crashes, NeverFinishes, Raises, Run, WrongValues, failures, nightly, write

BARE = "call aclnnAdd failed, error code is 161002"
NO_BOOL = "Tensor self not implemented for DT_BOOL, should be in dtype support list [DT_FLOAT,]."


def test_a_case_table_adds_detail_and_no_cases(tmp_path):
    write(Run([Case("add_01", remark="smoke", outcome=WrongValues()), Case("add_02")]), tmp_path, {"table"})
    write(Run([Case("add_01", outcome=WrongValues())]), tmp_path, {"logs"})
    (case,) = analyse(tmp_path).cases
    assert (case.name, case.inputs["remark"]) == ("add_01", "smoke")


@pytest.mark.parametrize("name", ["add 01 (big)", "用例_加法", "a" * 60, "MP_01", "Process-add"])
def test_a_case_name_is_free_text(tmp_path, name):
    case = case_of(tmp_path, Case(name, outcome=Crashes()))
    assert (case.name, case.findings[0].cause) == (name, "process_crash")


def test_a_log_without_ttk_cases_is_a_case_of_its_own(tmp_path):
    write(Run([Case("add_01")]), tmp_path)
    report = analyse_text(tmp_path, "ModuleNotFoundError: No module named 'yaml'\n", "other/job.log")
    assert {case.name: case.status for case in report.cases} == {"add_01": "passed", "other/job.log": "failed"}


@pytest.mark.parametrize(
    ("row", "modes"),
    [
        (e2e_row("PASS", "99.2%", "100.0%"), {"eager": "passed", "cst": "passed"}),
        (e2e_row("FAIL", "100.0%", "99.99%"), {"eager": "passed", "cst": "failed"}),
        (e2e_row("FAIL", "99.5%", "50.0%"), {"eager": "unknown", "cst": "unknown"}),
        (e2e_row("FAIL", "99.5%", "GRAPH_EXEC_FAILURE"), {"eager": "unknown", "cst": "failed"}),
        (e2e_row("FAIL", "boom"), {"eager": "failed"}),
        (
            e2e_row(
                "FAIL",
                "99.5%",
                "100.0%",
                precision_metrics="{'eager': {0: {'pass': True}}, 'graph_cst': {0: {'pass': False, 'mare': nan}}}",
            ),
            {"eager": "passed", "cst": "failed"},
        ),
        (e2e_row("Crashed at profiling stage: Process Timeout", *["PROFILE_CRASH"] * 4), {}),
    ],
)
def test_the_modes_of_a_row(tmp_path, row, modes):
    assert case_of_row(tmp_path, row).modes == modes


def test_a_failed_row_whose_cells_all_match_has_an_unknown_finding(tmp_path):
    case = case_of_row(tmp_path, e2e_row("FAIL", "100.0%"))
    assert [blame(finding) for finding in case.findings] == [("unknown", "unknown", None)]


def test_findings_come_in_order_of_occurrence(tmp_path):
    fields = {"eager": WrongValues(), "aclgraph": failures.input_copy_rejected(), "dyn": failures.op_broadcast()}
    causes = [finding.cause for finding in case_of(tmp_path, Case("add_01", **fields)).findings]
    assert causes == ["dtype_unsupported", "version_skew", "precision_mismatch"]


@pytest.mark.parametrize("part", ["console", "logs", "results"])
def test_evidence_is_verbatim_and_has_one_root(tmp_path, part):
    write(nightly(40, 0.7, seed=3), tmp_path, {part})
    for finding in (finding for case in analyse(tmp_path).cases for finding in case.findings):
        assert [line.role for line in finding.evidence].count("root") == 1
        assert len(finding.ranking) >= 3
        assert finding.ranking[0].cause == finding.cause
        for line in finding.evidence:
            physical = (tmp_path / line.file).read_text(encoding="utf-8").split("\n")[line.line - 1]
            assert line.text.strip() in physical.replace('""', '"') or physical.startswith("|")
            assert 0 < len(line.text) <= 1000


def test_the_root_of_a_core_fault_is_its_error_string(tmp_path):
    assert failures.MTE_OUT_OF_RANGE in finding_of(tmp_path, Case("add_01", outcome=failures.core_fault())).root.text


def test_a_fingerprint_is_free_of_pids_times_names_and_shapes(tmp_path):
    def fingerprint(folder, name, shape, **options):
        outcome = failures.rejected("aclnnAdd", f"Expected 0 dimension input, but got value with sizes {shape}.")
        return finding_of(tmp_path / folder, Case(name, outcome=outcome), **options).fingerprint

    assert fingerprint("a", "add_01", [4]) == fingerprint("b", "other", [2, 3], pid=77, started="2027-01-01 01:00:00")


@pytest.mark.parametrize(
    ("fields", "groups"),
    [
        ({"aclgraph": failures.input_copy_rejected()}, 1),
        ({"cst": failures.op_broadcast()}, 1),
        ({"eager": failures.out_of_memory()}, 1),
        ({"eager": WrongValues()}, 2),
        ({"golden": failures.golden_raises()}, 2),
    ],
)
def test_a_fingerprint_holds_the_operator_only_where_its_own_part_failed(tmp_path, fields, groups):
    report = report_of(tmp_path, Case("a", "torch.add", **fields), Case("b", "torch.mul", **fields))
    assert len(report.groups) == groups


@pytest.mark.parametrize("generation", "AB")
def test_a_cause_that_only_the_plog_holds(tmp_path, generation):
    # So many lines follow that ttk's quotation has lost the first.
    plog = [failures.aclnn_plog("aclnnAdd", 161002, NO_BOOL)]
    plog += [failures.aclnn_plog("aclnnAdd", 161002, f"check failed {number}") for number in range(12)]
    cases = Case("add_01"), Case("add_02", outcome=Raises(BARE, plog=plog)), Case("add_03", outcome=Raises(BARE))
    _, joined, later = report_of(tmp_path, *cases, generation=generation).cases
    assert (joined.findings[0].cause, "plog-" in joined.findings[0].root.file) == ("dtype_unsupported", True)
    assert later.findings[0].cause != "dtype_unsupported"
    assert later.findings[0].missing


def test_the_plog_explains_a_crash(tmp_path):
    finding = finding_of(tmp_path, Case("add_01", outcome=Crashes(plog=failures.core_fault().plog)))
    assert blame(finding) == ("kernel_fault", "operator", True)


def test_a_cause_that_only_the_device_log_holds(tmp_path):
    log = Log().inputs("unique_01", "torch.unique")
    log.add(
        "ERROR", "unique_01 OnEagerProfiling", "[unique_01] Error: ACL stream synchronize failed, error code:507018"
    )
    line = "[ERROR] AICPU(9001,aicpu_scheduler):2026-11-10-20:00:01.500.000 [unique.cc:40][Compute][tid:7]"
    (tmp_path / "device-501_20261110200000000.log").write_text(
        f"{line}Unique kernel data type [DT_BOOL] not support.\n"
    )
    (case,) = analyse_text(tmp_path, log.finished("unique_01", "FAIL").text).cases
    assert case.findings[0].root.file.startswith("device-501")


def test_plog_errors_do_not_fail_a_case_that_passed(tmp_path):
    log = Log().inputs("add_01").finished("add_01", "PASS")
    line = failures.aclnn_plog("aclnnAdd", 161002, NO_BOOL).replace("<time>", "2026-11-10-20:00:01.500.000")
    (tmp_path / "plog-501_1.log").write_text(line.replace("<pid>", "501"))
    (tmp_path / "plog-777_1.log").write_text(line.replace("<pid>", "777"))
    statuses = {case.name: case.status for case in analyse_text(tmp_path, log.text).cases}
    assert statuses == {"add_01": "passed", "plog-777_1.log": "failed"}


@pytest.mark.parametrize("part", ["console", "logs"])
def test_a_case_that_never_finished_has_failed(tmp_path, part):
    _, case = report_of(tmp_path, Case("add_01"), Case("add_02", cst=NeverFinishes()), parts={part}).cases
    assert [blame(finding) for finding in case.findings] == [("unknown", "unknown", None)]
    assert case.findings[0].missing


def test_a_crash_after_a_graph_error_is_a_second_finding(tmp_path):
    case = case_of(tmp_path, Case("add_01", aclgraph=failures.input_copy_rejected(), dyn=Crashes()), modes=ALL_MODES)
    assert [finding.cause for finding in case.findings] == ["dtype_unsupported", "process_crash"]
    assert (case.findings[0].category, case.modes["aclgraph"], case.modes["dyn"]) == ("framework", "failed", "failed")


@pytest.mark.parametrize("generation", "AB")
@pytest.mark.parametrize("earlier", [failures.dtype_rejected(), WrongValues(), Crashes(), NeverFinishes()])
@pytest.mark.parametrize("fixed", [True, False])
def test_the_latest_of_appended_runs_counts(tmp_path, generation, earlier, fixed):
    runs = [Case("add_01", outcome=earlier), Case("add_01")][:: 1 if fixed else -1]
    text = ""
    for day, case in enumerate(runs, 1):
        run = Run([case], generation, started=f"2026-11-0{day} 01:00:00", pid=day * 100)
        text += write(run, tmp_path / str(day), {"console"}).console.read_text(encoding="utf-8")
    (case,) = analyse_text(tmp_path / "both", text).cases
    assert case.status == ("passed" if fixed else "failed")


def test_the_last_appended_row_counts(tmp_path):
    rows = e2e_row("FAIL", "50.0%"), e2e_row("PASS", "100.0%")
    assert [case.status for case in analyse_text(tmp_path, table(*rows), "result.csv").cases] == ["passed"]


def test_an_earlier_runs_differences_in_the_compare_log_are_ignored(tmp_path):
    old = write(
        Run([Case("add_01", outcome=failures.not_a_number())], pid=7, started="2026-11-01 01:00:00"), tmp_path / "a"
    )
    new = write(Run([Case("add_01", outcome=failures.all_zeros())]), tmp_path / "b", {"logs"})
    before, after = (files.logs / "add_01/ttk-compare.log" for files in (old, new))
    after.write_text(before.read_text() + after.read_text())
    assert analyse(new.root).cases[0].findings[0].facts["pattern"] == "all_zeros"


def test_one_name_in_two_operators_tables_is_two_cases(tmp_path):
    write(Run([Case("case_1", "torch.add", outcome=WrongValues())]), tmp_path / "add")
    write(Run([Case("case_1", "torch.mul")], pid=900, started="2026-11-10 21:00:00"), tmp_path / "mul")
    assert {case.api: case.status for case in analyse(tmp_path).cases} == {"torch.add": "failed", "torch.mul": "passed"}


def test_a_crash_stack_on_stderr_is_evidence(tmp_path):
    log = (
        Log()
        .inputs("add_01")
        .raw("Fatal Python error: Segmentation fault\n\nCurrent thread 0x1 (most recent call first):")
    )
    log.raw('  File "/x/execute.py", line 9 in call')
    log.main("WARNING", "Process add_01 exited unexpectedly with code -11 (SIGSEGV) (last stage: OnEagerProfiling)")
    (finding,) = by_name(analyse_text(tmp_path, log.text))["add_01"].findings
    assert finding.cause == "process_crash"
    assert "execute.py" in " ".join(line.text for line in finding.evidence)


@pytest.mark.parametrize(("level", "message"), [("INFO", "Dumped 2 files"), ("WARNING", "Failed to parse op.csv: x")])
def test_what_a_worker_logs_after_its_result_is_no_rerun(tmp_path, level, message):
    log = Log().inputs("add_01").add("INFO", "add_01 OnEagerComparison", "\nEAGER:  100.0%\nSTATUS: PASS\n" + "#" * 103)
    (case,) = analyse_text(tmp_path, log.add(level, "add_01 OnReturning", message).text).cases
    assert (case.status, case.modes) == ("passed", {"eager": "passed"})


def test_a_bracketed_word_in_the_main_process_is_no_case(tmp_path):
    log = Log().main("WARNING", "[rank0] falling back to gloo").finished("add_01", "PASS")
    assert [case.name for case in analyse_text(tmp_path, log.text).cases] == ["add_01"]


@pytest.mark.parametrize(
    "tidy", [str.rstrip, lambda line: f"{line}\r", lambda line: f"2026-11-10T12:00:00.1234567Z {line}"]
)
def test_a_console_as_an_editor_or_a_ci_service_saves_it(tmp_path, tidy):
    console = write(nightly(30, 0.5, seed=5), tmp_path / "run", {"console"}).console
    saved = "\n".join(map(tidy, console.read_text(encoding="utf-8").split("\n")))

    def summary(report):
        return [(case.name, case.status, case.modes, [f.fingerprint for f in case.findings]) for case in report.cases]

    assert summary(analyse_text(tmp_path / "saved", saved)) == summary(analyse(console))


def test_a_case_with_no_logged_start_does_not_inherit_the_previous_plog(tmp_path):
    cases = [Case("first", outcome=failures.dtype_rejected()), Case("second", outcome=failures.tiling_failed())]
    write(Run(cases, "A", "geir"), tmp_path)
    causes = [[finding.cause for finding in case.findings] for case in analyzer.analyze(tmp_path).cases]
    assert causes == [["dtype_unsupported"], ["tiling_failed"]]
