import pytest

from analyzer.ci.baseline import compare, read_baseline
from analyzer.ci.gates import tripped
from analyzer.records.errors import TriageError
from analyzer.records.report import Case, Run, Unread
from analyzer.render.formats import render
from tests.render.reports import case, finding, report


def night(digest, *fingerprints):
    cases = (case(name, finding(name)) for name in fingerprints)
    return report(*cases, run=Run(digest=digest, started=f"2026-11-0{digest}"))


@pytest.fixture
def saved(tmp_path):
    def as_baseline(earlier, encoding="utf-8"):
        (tmp_path / "report.json").write_text(render(earlier, "json", "en"), encoding)
        return read_baseline(tmp_path / "report.json")

    return as_baseline


def states(run):
    return {group.fingerprint: group.state for group in run.groups} | {group.fingerprint: "gone" for group in run.gone}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_groups_are_new_still_there_or_gone(saved, encoding):
    second = compare(night("2", "b", "c"), saved(night("1", "a", "b"), encoding))
    assert states(second) == {"a": "gone", "b": "ongoing", "c": "new"}
    assert tripped(second, "new")
    third = compare(night("3", "b", "c"), saved(second))
    assert [group.first_seen for group in third.groups] == ["2026-11-01", "2026-11-02"]
    assert not tripped(third, "new")


def test_a_run_is_never_its_own_baseline(saved):
    assert states(compare(night("1", "a"), saved(night("1", "a")))) == {"a": "new"}
    second = compare(night("2", "b", "c"), saved(night("1", "a", "b")))
    assert states(compare(night("2", "b", "c"), saved(second))) == states(second)


def test_what_the_history_has_seen_is_not_new(saved):
    run = night("3", "a")
    run.groups[0].state = "ongoing"
    assert states(compare(run, saved(night("2")))) == {"a": "ongoing"}


@pytest.mark.parametrize("content", ["", "text", "{}", "[]", '{"schema_version": 2, "groups": []}'])
def test_anything_else_is_no_baseline(tmp_path, content):
    (tmp_path / "other.json").write_text(content)
    with pytest.raises(TriageError, match="is not a report"):
        read_baseline(tmp_path / "other.json")


@pytest.mark.parametrize(("at_fault", "trips"), [(True, True), (False, False), (None, False)])
def test_the_operator_gate_needs_the_operator_at_fault(at_fault, trips):
    run = report(case("a", finding(operator_at_fault=at_fault)))
    assert bool(tripped(run, "operator")) is trips
    assert tripped(run, "any")


@pytest.mark.parametrize("gate", ["any", "operator", "new"])
def test_every_gate_trips_on_a_file_that_was_not_read(gate):
    cases = [case(status, status=status) for status in ("passed", "skipped", "expected_failure")]
    assert not tripped(report(*cases), gate)
    assert "could not be read" in tripped(report(*cases, unread=[Unread(file="a.gz", reason="cut")]), gate)


@pytest.mark.parametrize(("other", "trips"), [("ttk", False), ("plain", True)])
def test_a_run_in_which_nothing_was_verified_is_not_green(other, trips):
    cases = [Case(name="a", harness="ttk", status="unverified"), Case(name="b", harness=other, status="passed")]
    assert bool(tripped(report(*cases), "any")) == trips
