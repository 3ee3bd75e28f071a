"""The rebuilt complex32 run, the ticket that it was rebuilt from, and real plogs and ttk files."""

import pytest

from tests.diagnosis.helpers import CHECKOUT, SHARED, analyse, blame, needs_shared

SAMPLE = CHECKOUT / "samples/complex32-copy"


@pytest.mark.parametrize("part", ["", "console.log", "log", "cases_result.csv"])
def test_the_complex32_run_has_two_findings_from_any_one_of_its_parts(part):
    (case,) = analyse(SAMPLE / part).cases
    copy, skew = case.findings
    assert (case.name, case.api, case.status) == ("aclnnReal_L1_003", "torch.real", "failed")
    assert case.modes == {"eager": "passed", "aclgraph": "failed", "cst": "failed", "dyn": "failed"}
    assert blame(copy) == ("dtype_unsupported", "framework", False)
    assert (copy.api, copy.modes, copy.facts["dtype"]) == ("aclnnInplaceCopy", ["aclgraph"], "DT_COMPLEX32")
    assert copy.codes == ["EZ1001", "161002", "ERR00100"]
    evidence = " ".join(line.text for line in copy.evidence)
    assert "complex32" in evidence
    assert ('acl_graph.py", line 1535' in evidence) == (part != "cases_result.csv")
    assert (*blame(skew), skew.modes) == ("version_skew", "environment", False, ["cst", "dyn"])
    assert "--aclgraph" in skew.advice[0]
    assert [each.fingerprint for each in case.findings] == [f.fingerprint for f in analyse(SAMPLE).cases[0].findings]


@needs_shared
@pytest.mark.parametrize("name", ["inputs/000-ticket-symptom.txt", "000-real-ticket.txt"])
def test_the_real_ticket_gives_both_findings_and_says_what_is_missing(name):
    (case,) = analyse(SHARED / "reports" / name).cases
    copy, skew = case.findings
    assert (case.name, copy.api, copy.category) == ("aclnnReal_L1_003", "aclnnInplaceCopy", "framework")
    assert "161002" in copy.codes
    assert copy.confidence < 0.8
    assert copy.missing
    assert "DT_COMPLEX32" not in copy.model_dump_json()  # only the ticket's analysis says it
    assert blame(skew) == ("version_skew", "environment", False)


@needs_shared
@pytest.mark.parametrize(
    ("run", "kernel"), [("aicore-2021", "TransData"), ("aicore-2023", "GatherV2"), ("vector-2025", "GatherV3")]
)
def test_a_real_faulty_plog_gives_one_fault_that_names_its_kernel(run, kernel):
    (finding,) = [finding for case in analyse(SHARED / "plog" / run).cases for finding in case.findings]
    assert finding.cause == "kernel_fault"
    assert kernel.lower() in finding.facts["kernel"].replace("_", "").lower()


@needs_shared
@pytest.mark.parametrize(
    ("folder", "statuses"),
    [("plog/clean-2024", {"passed"}), ("ttk/logs", {"passed"}), ("ttk/results", {"unverified"})],
)
def test_real_files_without_a_failure(folder, statuses):
    assert {case.status for case in analyse(SHARED / folder).cases} == statuses
