import pytest

from analyzer.history.labels import labelled_messages
from analyzer.records.errors import TriageError
from analyzer.records.wording import say
from analyzer.render.formats import render
from tests.history.helpers import add, ask, cli, finding

MESSAGE = "RuntimeError: the frobnicator jammed at 0x7f31 after 12 turns"


def label(db, fingerprint, *options):
    return cli("label", fingerprint, "--db", db, "--author", "example", *options)


def verdicts(db):
    return {group["fingerprint"]: (group["cause"], group["labelled_by"]) for group in ask(db, "groups")}


@pytest.fixture
def labelled(db):
    add(db, 1, {"a": finding("old", MESSAGE), "b": finding("other", cause="timeout")})
    label(db, "old", "--cause", "op_missing", "--category", "operator", "--link", "https://example.com/1")
    return db


def test_a_label_is_the_verdict_of_later_runs(labelled):
    report = add(labelled, 2, {"z": finding("old", MESSAGE)})
    [group], [found] = report.groups, report.cases[0].findings
    assert (group.cause, group.operator_at_fault, group.known_issue) == ("op_missing", True, "https://example.com/1")
    assert (found.category, found.label.author) == ("operator", "example")
    assert found.advice[0] == say("label.advice.operator")["en"]
    assert "operator package" in found.advice[1]
    assert "example" in found.worded("zh").reasoning[0]
    assert labelled_messages(labelled) == [(MESSAGE, "op_missing")]
    assert ask(labelled, "unknown") == []


def test_the_latest_wins_keeps_what_it_does_not_mention_and_can_be_undone(labelled):
    label(labelled, "ol", "--cause", "compile_failed")
    add(labelled, 2, {"a": finding("old", MESSAGE)})
    group = ask(labelled, "show", "old")["group"]
    assert (group["cause"], group["category"], group["link"]) == ("compile_failed", "operator", "https://example.com/1")
    label(labelled, "old", "--undo")
    assert verdicts(labelled)["old"] == ("op_missing", "example")
    label(labelled, "old", "--undo")
    assert verdicts(labelled)["old"] == ("unknown", None)
    assert labelled_messages(labelled) == []
    assert [bool(row["undone"]) for row in ask(labelled, "labels")] == [True, True]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["old"], "give either"),
        (["old", "--undo", "--note", "x"], "give either"),
        (["old", "--cause", "gremlins"], "is none of"),
        (["zzz", "--note", "x"], "no problem"),
        (["o", "--note", "x"], "several"),
        (["other", "--undo"], "no label"),
    ],
)
def test_wrong_calls(labelled, arguments, reason):
    with pytest.raises(TriageError, match=reason):
        label(labelled, *arguments)


def test_a_label_follows_two_renamings_and_a_root_that_moves(labelled):
    add(labelled, 1, {"a": finding("second", "a deeper line", "timeout", line=7)}, knowledge="k2")
    add(labelled, 1, {"a": finding("third", "deeper still", "timeout", line=9)}, knowledge="k3")
    assert verdicts(labelled) == {"third": ("op_missing", "example")}
    assert add(labelled, 2, {"z": finding("third")}, knowledge="k3").groups[0].cause == "op_missing"
    assert ask(labelled, "show", "old")["group"]["fingerprint"] == "third"
    label(labelled, "third", "--undo")
    assert verdicts(labelled)["third"][1] is None


def test_a_renamed_problem_is_not_new_even_if_old_runs_were_never_reanalysed(labelled):
    again = finding("renamed", MESSAGE.replace("12", "40").replace("7f31", "ab00"), "timeout")
    [group] = add(labelled, 2, {"a": again}, knowledge="k2").groups
    assert (group.state, group.cause) == ("ongoing", "op_missing")
    assert {group["fingerprint"]: group["runs"] for group in ask(labelled, "groups")} == {"renamed": 2, "other": 1}


def test_a_label_does_not_spread_to_a_problem_that_its_failures_join(labelled):
    cases = {"a": finding("other", MESSAGE, "timeout"), "b": finding("other", cause="timeout")}
    report = add(labelled, 1, cases, knowledge="k2")
    assert [case.findings[0].cause for case in report.cases] == ["op_missing", "timeout"]
    assert labelled_messages(labelled) == [(MESSAGE, "op_missing")]


def test_other_wrong_values_under_other_knowledge_are_another_problem(db):
    add(db, 1, {"a": finding("zeros", "Expected: 0.5 Actual: 0.0", "precision_mismatch")})
    label(db, "zeros", "--category", "golden")
    later = add(db, 2, {"a": finding("near", "Expected: 0.5 Actual: 0.51", "precision_mismatch")}, knowledge="k2")
    assert (later.groups[0].state, later.cases[0].findings[0].label) == ("new", None)


def test_changed_is_about_the_last_reanalysis_only(labelled):
    def reanalyse(knowledge):
        cases = {"a": finding("new", MESSAGE, "timeout"), "b": finding("other", cause="timeout", confidence=0.9)}
        add(labelled, 1, cases, knowledge=knowledge)
        return [(row["case"], row["cause_before"], row["cause_after"]) for row in ask(labelled, "changed")]

    assert reanalyse("k2") == reanalyse("k2") == [("a", "unknown", "timeout")]
    assert reanalyse("k3") == []
    [row] = ask(labelled, "changed", "--all")
    assert (row["knowledge_before"], row["knowledge_after"], row["labelled_by"]) == ("k1", "k2", "example")


def test_the_advice_follows_the_owner(db):
    rejected = {
        "cause": "dtype_unsupported",
        "category": "caller",
        "advice": ["Cast it.", say("advice.ops_repo")["en"]],
    }

    def advice(category):
        label(db, "bool", "--category", category)
        [found] = add(db, 1, {"a": finding("bool", **rejected)}).cases[0].findings
        assert found.translation.advice[0] == say(f"label.advice.{category}")["zh"]
        return found.advice

    add(db, 1, {"a": finding("bool", **rejected)})
    assert advice("documentation") == [say("label.advice.documentation")["en"]]
    assert advice("caller") == [say("label.advice.caller")["en"], "Cast it."]


def test_a_label_can_be_limited_to_one_run(db, tmp_path):
    def owner(day):
        return add(db, day, {"a": finding("slow", cause="timeout", category="operator")}).groups[0].category

    saved = tmp_path / "report.json"
    owner(1)
    saved.write_text(add(db, 2, {"a": finding("slow", cause="timeout", category="operator")}).model_dump_json())
    add(db, 3, {"a": "passed"})
    said = label(db, "slow", "--category", "hardware", "--cause", "device_unavailable", "--run", "day2", "--lang", "zh")
    assert said == "slow 已由 example 标注（仅限运行 day2）：根因为设备不可用，责任方为硬件问题\n"
    label(db, "slow", "--link", "https://example.com/1")
    assert [owner(1), owner(2), owner(4)] == ["operator", "hardware", "operator"]
    assert [row["category"] for row in ask(db, "case", "a")] == ["operator", "hardware", None, "operator"]
    assert [row["run"] for row in ask(db, "labels")] == ["day2", None]
    assert "| hardware |" in cli("show", saved, "--db", db)
    assert labelled_messages(db) == []
    with pytest.raises(TriageError, match="does not have the problem"):
        label(db, "slow", "--category", "hardware", "--run", "day3")
    label(db, "slow", "--undo", "--run", "day2")
    assert owner(2) == "operator"
    with pytest.raises(TriageError, match="no label"):
        label(db, "slow", "--undo", "--run", "day2")


def test_a_link_alone_is_not_shown_as_a_verdict(db):
    add(db, 1, {"a": finding("old")})
    label(db, "old", "--link", "https://example.com/1")
    assert "confidence 50%" in render(add(db, 2, {"a": finding("old")}), "text", "en")
