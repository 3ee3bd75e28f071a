"""Each failure reads the same in both generations and from any subset of the files that holds its evidence."""

from dataclasses import replace
from typing import NamedTuple

import pytest

from tests.diagnosis.helpers import analyse, blame, by_name, report_of
from tests.ttk_builder import (
    KINDS,
    Case,
    Crashes,
    Differs,
    Invalid,
    Raises,
    Run,
    TimesOut,
    WritesOutOfBounds,
    failures,
    nightly,
    write,
)

SUBSETS = ("console", "logs", "results", "console plogs", "logs plogs", "results plogs", "logs results table")


class Planted(NamedTuple):
    route: str
    fields: dict
    blame: tuple
    needs: str = ""  # the evidence is only in these parts; by default in any
    needs_in_a: str | None = None  # the same for the older generation, if that differs
    # From these parts alone the cause is known, but not the detail that enters the fingerprint.
    less_detail: str = ""


LOGGED, MAIN = "console logs", "console results"
REJECTED = ("dtype_unsupported", "caller", None)
FAULT, WRONG = ("kernel_fault", "operator", True), ("precision_mismatch", "operator", True)
GOLDEN, INVALID = ("golden_error", "golden", False), ("case_invalid", "caller", False)
CRASH, DIFFERS = ("process_crash", "operator", None), ("nondeterminism", "operator", True)
BAD_RANGE = Raises("low >= high", "ValueError")

PLANTED = {
    "e2e rejected": Planted("e2e", {"eager": failures.dtype_rejected()}, REJECTED),
    "e2e fault": Planted("e2e", {"eager": failures.core_fault(cascade=False)}, FAULT),
    "e2e memory": Planted("e2e", {"eager": failures.out_of_memory()}, ("out_of_memory", "environment", False)),
    "e2e copy": Planted(
        "e2e", {"aclgraph": failures.input_copy_rejected()}, ("dtype_unsupported", "framework", False), "", LOGGED
    ),
    "e2e import": Planted("e2e", {"cst": failures.op_broadcast()}, ("version_skew", "environment", False), "", LOGGED),
    "e2e converter": Planted(
        "e2e", {"dyn": failures.converter_missing()}, ("graph_unsupported", "framework", False), "", LOGGED
    ),
    "e2e graph tiling": Planted(
        "e2e", {"dyn": failures.tiling_failed()}, ("tiling_failed", "operator", True), "", LOGGED
    ),
    "e2e compile": Planted("e2e", {"cst": failures.compile_failed()}, ("compile_failed", "operator", True), "", LOGGED),
    "e2e values": Planted("e2e", {"outcome": failures.all_zeros()}, WRONG),
    "e2e graph values": Planted("e2e", {"dyn": failures.not_a_number()}, WRONG),
    "e2e md5": Planted("e2e", {"eager": Differs()}, DIFFERS, "", LOGGED),
    "e2e no golden": Planted("e2e", {"golden": "UNSUPPORTED"}, GOLDEN),
    "e2e escape": Planted(
        "e2e",
        {"escapes": Raises("No module named 'scipy'", "ModuleNotFoundError")},
        ("install_incomplete", "environment", False),
        MAIN,
    ),
    "aclnn rejected": Planted("aclnn", {"outcome": failures.dtype_rejected()}, REJECTED),
    "aclnn tiling": Planted("aclnn", {"outcome": failures.tiling_failed()}, ("tiling_failed", "operator", None)),
    "aclnn fault": Planted("aclnn", {"outcome": failures.core_fault(cascade=False)}, FAULT),
    "aclnn md5": Planted("aclnn", {"outcome": Differs()}, DIFFERS),
    "kernel compile": Planted("kernel", {"dyn": failures.compile_failed()}, ("compile_failed", "operator", True)),
    "kernel tiling": Planted(
        "kernel", {"dyn": failures.tiling_failed()}, ("tiling_failed", "operator", None), less_detail="results"
    ),
    "kernel fault": Planted(
        "kernel", {"dyn": failures.core_fault(cascade=False)}, FAULT, less_detail="console logs results"
    ),
    "kernel overrun": Planted("kernel", {"dyn": WritesOutOfBounds()}, FAULT),
    "kernel md5": Planted("kernel", {"dyn": Differs()}, DIFFERS),
    "geir fault": Planted("geir", {"cst": failures.core_fault(cascade=False)}, FAULT, less_detail="results"),
    "geir one mode wrong": Planted("geir", {"dyn": failures.all_zeros()}, WRONG),
}
for route in ("e2e", "aclnn", "kernel", "geir"):
    PLANTED |= {
        f"{route} wrong": Planted(route, {"outcome": failures.not_a_number()}, WRONG),
        f"{route} size": Planted(route, {"outcome": failures.size_mismatch()}, WRONG),
        f"{route} golden": Planted(route, {"golden": failures.golden_raises()}, GOLDEN, less_detail="results"),
        f"{route} crash": Planted(route, {"outcome": Crashes(11)}, CRASH, MAIN),
        f"{route} timeout": Planted(route, {"outcome": TimesOut()}, ("timeout", "operator", None), MAIN),
    }
    if route != "geir":
        PLANTED[f"{route} invalid"] = Planted(route, {"invalid": Invalid()}, INVALID, MAIN)
        PLANTED[f"{route} inputs"] = Planted(route, {"inputs": BAD_RANGE}, INVALID, less_detail="results")


@pytest.mark.parametrize("generation", "AB")
@pytest.mark.parametrize("name", PLANTED)
def test_a_failure_reads_the_same_from_any_subset(tmp_path, name, generation):
    planted = PLANTED[name]
    needs = planted.needs_in_a if generation == "A" and planted.needs_in_a else planted.needs
    cases = Case("first_01"), Case("add_02", **planted.fields), Case("last_03")
    options = {"route": planted.route, "generation": generation, "dl": 1}
    whole = by_name(report_of(tmp_path / "all", *cases, **options))
    (expected,) = whole["add_02"].findings
    assert blame(expected) == planted.blame
    seen = {}
    for subset in SUBSETS:
        parts = set(subset.split())
        if needs and parts.isdisjoint(needs.split()):
            continue
        found = by_name(report_of(tmp_path / subset, *cases, parts=parts, **options))
        assert [found[name].status for name in ("first_01", "add_02", "last_03")] == ["passed", "failed", "passed"]
        findings = found["add_02"].findings
        seen[subset] = [(*blame(finding), finding.fingerprint) for finding in findings]
        if planted.less_detail and parts - {"plogs", "table"} <= set(planted.less_detail.split()):
            seen[subset] = [(*blame(finding), expected.fingerprint) for finding in findings]
        elif [found[:3] for found in seen[subset]] == [(expected.cause, "unknown", None)] and "console" not in parts:
            del seen[subset]  # only the console says in which phase a worker died
            assert expected.cause in ("process_crash", "timeout")
    assert {subset: found for subset, found in seen.items() if found != [(*planted.blame, expected.fingerprint)]} == {}


@pytest.mark.parametrize("name", ["ttk-error.log", "ttk-debug.log", "ttk-info.log"])
def test_one_level_log_of_the_older_generation(tmp_path, name):
    cases = [Case("add_01"), Case("add_02", aclgraph=failures.input_copy_rejected())]
    write(Run(cases, generation="A"), tmp_path)
    case = by_name(analyse(tmp_path / name))["add_02"]
    (finding,) = case.findings
    assert case.status == "failed"
    if name == "ttk-info.log":  # it has the status, and no error
        assert (finding.cause, finding.operator_at_fault, bool(finding.missing)) == ("unknown", None, True)
    else:
        assert blame(finding) == ("dtype_unsupported", "framework", False)


@pytest.mark.parametrize(
    ("seed", "parts", "options"),
    [
        (1, "console logs results table plogs", {}),
        (2, "console", {"colour": True}),
        (3, "results", {}),
        (4, "console plogs", {"metrics": False}),
        (5, "logs results plogs", {"generation": "A", "modes": ("eager", "cst", "dyn")}),
        (6, "logs", {"generation": "A", "modes": ("eager", "cst", "dyn"), "single_log": True}),
    ],
)
def test_a_nightly_run_gives_what_was_planted(tmp_path, seed, parts, options):
    run = nightly(120, 0.4, seed, **options)
    if run.generation == "A":  # there --aclgraph would switch eager off
        run.cases = [replace(case, aclgraph=None) for case in run.cases if case.kind != "input_copy"]
    write(run, tmp_path, set(parts.split()))
    found = by_name(analyse(tmp_path))
    assert found.keys() == {case.name for case in run.cases}
    for case in run.cases:
        findings = found[case.name].findings
        if not case.kind:
            assert found[case.name].status == "passed", case.name
            continue
        kind = KINDS[case.kind]
        assert len(findings) == (2 if case.kind == "input_copy" else 1), case.kind
        assert findings[0].cause == kind.cause, case.kind
        assert kind.category in (None, findings[0].category), case.kind
        assert findings[0].caused_by is None, case.kind
