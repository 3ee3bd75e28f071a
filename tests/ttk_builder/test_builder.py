import csv
import re

import pytest

from tests.ttk_builder import (
    Case,
    Crashes,
    Differs,
    Invalid,
    NeverFinishes,
    Raises,
    Raw,
    Run,
    TimesOut,
    WritesOutOfBounds,
    WrongValues,
    failures,
    write,
)
from tests.ttk_builder.samples import SAMPLES, write_samples
from tests.ttk_builder.tables import boxed


def rows(files):
    with files.results.open(newline="", encoding="utf-8") as file:
        return {row["testcase_name"]: row for row in csv.DictReader(file)}


def contents(root):
    return {path.relative_to(root): path.read_bytes() for path in root.glob("*/**/*") if path.is_file()}


def test_samples_are_in_step_with_the_builder(tmp_path):
    write_samples(tmp_path)
    of_ttk = {path: data for path, data in contents(SAMPLES).items() if path.parts[0] not in ("pytest", "gtest")}
    assert of_ttk == contents(tmp_path), "run: python -m tests.ttk_builder"


def test_a_box_has_ttks_geometry():
    assert boxed([("Title",), ("a", "b\ncc")]).split("\n") == [
        "+----------+",
        "| Title    |",
        "+----------+",
        "| a  | b   |",
        "|    | cc  |",
        "+----------+",
    ]


@pytest.mark.parametrize("generation", "AB")
@pytest.mark.parametrize("route", ["e2e", "aclnn", "kernel", "geir"])
def test_every_outcome_in_every_route(tmp_path, route, generation):
    failing = [
        WrongValues(),
        failures.size_mismatch(),
        failures.bitwise_mismatch(),
        failures.overflow(),
        failures.dtype_rejected(),
        failures.tiling_failed(),
        failures.compile_failed(),
        failures.core_fault(cascade=False),
        Crashes(),
        TimesOut(),
    ]
    cases = [Case(f"bad_{n}", outcome=outcome) for n, outcome in enumerate(failing)]
    cases += [Case("bad_golden", golden=failures.golden_raises()), Case("bad_inputs", inputs=Raises("no range"))]
    cases += [Case("bad_escape", escapes=Raises("lost")), Case("invalid", invalid=Invalid())]
    cases += [Case("good", extra=[Raw("noise", phase="OnGenInput")]), Case("hung", outcome=NeverFinishes())]
    files = write(Run(cases, generation, route, workers=2), tmp_path)
    statuses = {name: row["precision_status"] for name, row in rows(files).items()}
    assert [name for name, status in statuses.items() if status == "PASS"] == ["good"]
    assert {case.name for case in cases} - set(statuses) == ({"hung", "invalid"} if route == "geir" else {"hung"})
    console = files.console.read_text(encoding="utf-8")
    assert "PassRate" not in console
    assert not re.search(r"<(pid|time|second|device|case)>|\[DEBUG\]", console)
    times = re.findall(r"^[\d-]+ [\d:,]+(?= \[)", console, re.MULTILINE)
    assert times == sorted(times)


def test_a_later_case_inherits_the_phase_and_the_plog(tmp_path):
    cases = [Case("first", eager=failures.dtype_rejected()), Case("second", cst=failures.op_broadcast())]
    files = write(Run(cases), tmp_path)
    assert " second OnEagerProfiling] " in files.case_log("second").read_text().split("\n")[0]
    assert "DT_COMPLEX32" in rows(files)["second"]["graph_cst_precision"]


def test_a_device_fault_lasts_until_the_worker_is_replaced(tmp_path):
    cases = [Case("fault", eager=failures.core_fault()), Case("victim"), Case("lost", escapes=Raises("x")), Case("new")]
    results = rows(write(Run(cases), tmp_path))
    assert "507035" in results["victim"]["eager_precision"]
    assert results["new"]["precision_status"] == "PASS"


@pytest.mark.parametrize(
    ("route", "case"),
    [
        ("geir", Case("x", dyn=WrongValues())),
        ("kernel", Case("x", dyn=WritesOutOfBounds())),
        ("e2e", Case("x", eager=Differs())),
    ],
)
def test_failures_that_ttk_calls_a_pass(tmp_path, route, case):
    assert rows(write(Run([case], route=route), tmp_path))["x"]["precision_status"] == "PASS"
