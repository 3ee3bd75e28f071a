"""The real pytest and unittest, on seeded projects, give back exactly the planted failures."""

import pytest

from tests.harnesses.planting import causes, check, plant_pytest, plant_unittest, report_on, shell

PYTEST_OPTIONS = [
    "",
    "-q",
    "-v",
    "-s",
    "-v -s --tb=short",
    "-q -s --tb=native",
    "--tb=line",
    "--tb=no",
    "-v --tb=no --no-summary",
    "--tb=long -l -rA --color=yes",
    "-rN -o log_cli=true",
    "-p xdist -n2",
    "-p xdist -n2 -v",
    "-p rerunfailures --reruns 1",
    "-p rerunfailures --reruns 1 -v -rR",
]


@pytest.mark.parametrize(("seed", "options"), list(enumerate(PYTEST_OPTIONS)))
def test_pytest(tmp_path, seed, options):
    planted = plant_pytest(tmp_path, seed)
    console = shell(tmp_path, f"python3 -m pytest {options} --junitxml=junit.xml")
    xml = (tmp_path / "junit.xml").read_text("utf-8")
    shows_tracebacks = "--tb=no" not in options
    check(report_on(tmp_path, console), planted, with_causes=shows_tracebacks)
    check(report_on(tmp_path, junit_xml=xml), planted)
    check(report_on(tmp_path, console, junit_xml=xml), planted)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("options", ["", "-v", "-b", "-v -b", "-q -b --locals"])
def test_unittest(tmp_path, seed, options):
    planted = plant_unittest(tmp_path, f"{seed} {options}")
    check(report_on(tmp_path, shell(tmp_path, f"python3 -m unittest {options}")), planted)


def test_pytest_in_ci_gives_whole_messages_without_tracebacks(tmp_path):
    planted = plant_pytest(tmp_path, "ci")
    check(report_on(tmp_path, shell(tmp_path, "CI=true python3 -m pytest --tb=no")), planted)


def test_pytest_runs_unittest_classes(tmp_path):
    planted = plant_unittest(tmp_path, "under pytest")
    report = report_on(tmp_path, shell(tmp_path, "python3 -m pytest -v"))
    names = {each: each.replace(".", "::").replace("::", ".py::", 1) for each in (one.name for one in planted)}
    assert causes(report) == {names[each.name]: each.cause for each in planted if each.status == "failed"}


@pytest.mark.parametrize(
    ("plant", "command"),
    [(plant_pytest, "-m pytest"), (plant_unittest, "-m unittest"), (plant_unittest, "test_one.py -v")],
)
def test_reproduce_runs_only_that_test(tmp_path, plant, command):
    plant(tmp_path, 1)
    failed = [case for case in report_on(tmp_path, shell(tmp_path, f"python3 {command}")).cases if case.findings]
    for case in sorted(failed, key=lambda case: -len(case.name))[:3]:
        again = report_on(tmp_path, shell(tmp_path, case.reproduce))
        assert [(each.name, each.findings[0].fingerprint) for each in again.cases] == [
            (case.name, case.findings[0].fingerprint)
        ]
        assert not again.run.unnamed
