import csv
import io
import json
import random
import sqlite3
from contextlib import closing

import pytest
from lxml import html

from analyzer.records.errors import TriageError
from analyzer.records.report import Case
from tests.history.helpers import add, add_story, ask, cli, finding

QUERIES = ("runs", "groups", "flaky", "changed", "unknown", "labels", "trends")


def states(db, *options):
    return {group["fingerprint"]: group["state"] for group in ask(db, "groups", *options)}


@pytest.mark.parametrize(
    ("stories", "expected"),
    [
        (["..x"], "new"),
        ([".xx"], "ongoing"),
        (["xx."], "fixed"),
        (["x..x"], "came back"),
        (["x.x."], "fixed"),
        (["xs"], "ongoing"),
        (["xy"], "ongoing"),  # another failure may hide it
        (["x  ", "..."], "ongoing"),
        (["x x", "..."], "ongoing"),
        (["x..", "x  "], "ongoing"),
        (["x..", "x ."], "fixed"),
        (["x..", ".xx"], "ongoing"),  # it only moved
        (["x..", "..x"], "came back"),
    ],
)
def test_states(db, stories, expected):
    add_story(db, **dict(zip("ab", stories, strict=False)))
    assert states(db)["x"] == expected


def test_states_agree_with_a_plain_replay(db):
    chance = random.Random(3)
    stories = {f"c{n}": "".join(chance.choices(f"....s {'abcdefgh'[n % 8]}", k=12)) for n in range(16)}
    add_story(db, **stories)
    expected = {}
    for mark in "abcdefgh":
        failing = set()
        for day in range(12):
            was_open = bool(failing)
            failing -= {name for name, story in stories.items() if story[day] == "."}
            failing |= {name for name, story in stories.items() if story[day] == mark}
            if failing and not was_open:
                expected[mark] = "came back" if mark in expected else "new" if day == 11 else "ongoing"
            elif was_open and not failing:
                expected[mark] = "fixed"
    assert states(db) == expected


def test_a_pass_without_the_failing_mode_fixes_nothing(db):
    for day in range(1, 7):
        add(db, day, {"a": finding("x", modes=["dyn"]) if day % 2 else "passed"})
    assert (states(db), ask(db, "flaky")) == ({"x": "ongoing"}, [])
    assert ask(db, "diff", "day5", "day6")[-1]["change"] == "mode not run"
    add(db, 7, {"a": Case(name="a", status="passed", modes={"eager": "passed", "dyn": "passed"})})
    assert [(group["state"], group["fixed_in"]) for group in ask(db, "groups")] == [("fixed", "day7")]


def test_a_pass_on_another_product_fixes_nothing(db):
    for day in range(1, 7):
        add(db, day, {"a": "x" if day % 2 else "passed"}, soc="Ascend950DT_9582" if day % 2 else "Ascend910B3")
    assert (states(db), ask(db, "flaky")) == ({"x": "ongoing"}, [])
    assert states(db, "--soc", "a2") == {}


def test_flaky_is_not_broken_once_or_back_once(db):
    add_story(
        db,
        flaky=".a..a......",
        slow=".bb..bb..bb.",
        once="....c......",
        regression=".....dddddd",
        comeback=".eee...eee.",
    )
    assert [(row["case"], row["flips"]) for row in ask(db, "flaky")] == [("slow", 6), ("flaky", 4)]
    assert {group["fingerprint"] for group in ask(db, "groups") if group["flaky"]} == {"a", "b"}


def test_outages_and_cascades_make_no_case_flaky(db):
    for day in range(1, 8):
        outage = {f"c{n}": "passed" if day % 2 else "x" for n in range(12)}
        add(db, day, outage | {"victim": "passed" if day % 2 else finding("y", caused_by="c0")})
    assert ask(db, "flaky") == []


def test_diff(db):
    add(db, 1, {"same": "x", "mended": "y", "breaks": "passed", "shifts": "x", "old": "passed"}, versions={"CANN": "8"})
    add(db, 2, {"same": "x", "mended": "passed", "breaks": "z", "shifts": "z", "young": "x"}, versions={"CANN": "9"})
    assert [
        (row["change"], row["subject"], row["before"], row["after"]) for row in ask(db, "diff", "day1", "day2")
    ] == [
        ("version", "CANN", "8", "9"),
        ("new problem", "z", "0 failed", "2 failed"),
        ("gone problem", "y", "1 failed", "0 failed"),
        ("added", "young", None, "failed"),
        ("broke", "breaks", "passed", "failed"),
        ("fails differently", "shifts", "failed", "failed"),
        ("fixed", "mended", "failed", "passed"),
        ("not run", "1 case", "passed", None),
    ]
    assert ask(db, "diff", "previous", "2026-01-02") == ask(db, "diff", ask(db, "runs")[0]["id"], "latest")
    with pytest.raises(TriageError, match="2 runs answer"):
        ask(db, "diff", "2026-01", "latest")


def test_diff_counts_the_cases_that_did_not_run(db):
    whole = {f"c{n}": "passed" for n in range(300)} | {"bad": "x", "kept": "passed"}
    add(db, 1, whole)
    add(db, 2, {"kept": "passed"})
    assert [
        (row["change"], row["subject"], row["before"], row["count"]) for row in ask(db, "diff", "day1", "day2")
    ] == [
        ("problem not run", "x", "1 failed", 1),
        ("not run", "1 case", "failed", 1),
        ("not run", "300 cases", "passed", 300),
    ]
    assert [row["subject"] for row in ask(db, "diff", "day2", "day1")] == ["x", "bad", "300 cases"]
    assert len(ask(db, "diff", "day1", "day2", "--all")) == 302


def test_a_problem_is_not_called_ongoing_unseen_nor_fixed_when_flaky(db):
    add_story(db, a="aaaas", b=".b.b.", c="cc...", d="ddddd")
    standings = {group["fingerprint"]: group["standing"] for group in ask(db, "groups")}
    assert standings == {"a": "not seen", "b": "flaky", "c": "fixed", "d": "ongoing"}
    assert cli("history", "groups", "--db", db, "--lang", "en").count("fixed") == 1


def test_each_product_that_ran_last_night_has_its_latest_run(db):
    add(db, 1, {"a": "retired"}, soc="Ascend310P3")
    add(db, 2, {"a": "early"}, soc="Ascend910B3")
    add(db, 3, {"a": "late"}, soc="Ascend950DT_9582", started="2026-01-02 05:00:00.000")
    standings = {group["fingerprint"]: group["standing"] for group in ask(db, "groups")}
    assert standings == {"retired": "not seen", "early": "new", "late": "new"}


def test_tests_that_a_log_only_totals_are_counted(db):
    add(db, 1, {"a": "x", "b": "passed"}, unnamed={"passed": 40, "skipped": 2})
    assert [(run["cases"], run["passed"], run["skipped"]) for run in ask(db, "runs")] == [(44, 41, 2)]
    add(db, 2, {"c": "x"}, unnamed={"passed": 43})
    assert {row["change"] for row in ask(db, "diff", "day1", "day2")} == {"failing", "not named"}


def test_case_show_and_trends(db):
    add_story(db, abs=".x x", neg="..xs")
    assert [(row["run"], row["status"]) for row in ask(db, "case", "abs")] == [
        ("day1", "passed"),
        ("day2", "failed"),
        ("day4", "failed"),
    ]
    shown = ask(db, "show", "x")
    assert (shown["group"]["count"], shown["group"]["operators"], shown["run"]) == (3, ["Abs", "Neg"], "day4")
    assert [row["cases"] for row in shown["occurrences"]] == [["abs"], ["neg"], ["abs"]]
    assert "console.log:1" in cli("history", "show", "x", "--db", db)
    assert [row["operator"] for row in ask(db, "trends", "--by", "operator")] == ["Abs", "Neg", "Abs"]
    with pytest.raises(TriageError, match="nearest"):
        ask(db, "case", "ab")


@pytest.mark.parametrize("cases", [{}, {"a": "passed"}, {"a": "x"}, {"a": finding("x", "", caused_by="b")}])
def test_every_query_answers_on_a_sparse_history(db, cases):
    add(db, 1, cases)
    for query in (*QUERIES, "diff latest day1"):
        for format in ("text", "csv", "json"):
            assert cli("history", *query.split(), "--db", db, "--format", format).strip()
    assert "Failure trends" in cli("history", "report", "--db", db, "--lang", "en")


def test_log_text_stays_text(db):
    name = "=cmd()\x1b[2J<script>alert(1)</script>"
    for day in range(1, 6):
        add(db, day, {name: finding("x", f"::error::{name}") if day % 2 else "passed"})
    cli("label", "x", "--link", "javascript:alert(1)", "--note", name, "--db", db)
    for query in (*([query] for query in QUERIES), ["show", "x"], ["case", name], ["diff", "day1", "day2"]):
        text = cli("history", *query, "--db", db)
        assert "\x1b" not in text
        assert not any(line.lstrip().startswith("::") for line in text.split("\n"))
        table = csv.reader(io.StringIO(cli("history", *query, "--db", db, "--format", "csv")))
        assert not any(cell.startswith("=") for row in table for cell in row)
    page = html.fromstring(cli("history", "report", "--db", db, "--lang", "zh"))
    assert page.xpath("//*[@href] | //*[@src] | //script[contains(., '<script>alert')]") == []
    assert len(page.xpath("//svg")) == 3
    assert "<script>" in page.get_element_by_id("flaky").text_content()


def test_output_never_replaces_the_store(db):
    add(db, 1, {})
    with pytest.raises(TriageError, match="one of the inputs"):
        cli("history", "runs", "--db", db, "--output", db)


def test_json_keeps_log_text_and_prints_harmlessly(db):
    message = "OddError: ##[error] \x9b2J"
    add(db, 1, {"a": finding("f", message)})
    printed = cli("history", "groups", "--db", db, "--format", "json")
    assert ("##[" in printed, "\x9b" in printed) == (False, False)
    assert json.loads(printed)["groups"][0]["message"] == message


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("runs", "名称 ID 时间 用例 通过 失败 跳过 问题"),
        ("groups", "x 不稳定 原因未知 待定"),
        ("show x", "状态 不稳定"),
        ("case flip", "失败 eager 原因未知 x RuntimeError: trouble x"),
        ("diff day1 day2", "开始失败 flip 通过 失败 原因未知"),
        ("flaky", "用例 运行次数 失败次数 翻转次数 最近失败 根因"),
        ("changed", "没有结论发生变化。"),
        ("unknown", "消息模板"),
        ("labels", "没有人工标注。"),
        ("trends", "运行 时间 责任方 失败"),
    ],
)
def test_lang_changes_the_text_of_a_query_but_not_its_data(db, query, expected):
    add_story(db, flip=".x.x.x", idle="s")
    arguments = ["history", *query.split(), "--db", db]
    assert expected in " ".join(cli(*arguments, "--lang", "zh").split())
    for form in ("json", "csv"):
        assert cli(*arguments, "--format", form, "--lang", "zh") == cli(*arguments, "--format", form, "--lang", "en")


def test_labels_and_changed_verdicts_in_chinese(db):
    add(db, 1, {"a": finding("old", "OddError: jam")})
    add(db, 1, {"a": finding("new", "OddError: jam", "timeout", "operator")}, knowledge="k2")
    cli("label", "new", "--db", db, "--category", "golden", "--author", "li", "--note", "timeout", "--link", "x")
    changed, labels = (cli("history", query, "--db", db, "--lang", "zh").split() for query in ("changed", "labels"))
    assert changed[-7:] == ["原因未知", "待定", "old", "超时", "算子缺陷", "new", "li"]
    assert (labels[-6], labels[-1]) == ("Golden问题", "timeout")


@pytest.mark.parametrize("is_old", [False, True])
def test_an_owner_that_is_not_proven_is_marked_until_a_label_settles_it(db, is_old):
    open_one = finding("aaaa", category="caller")
    add(db, 1, {"a": open_one, "b": finding("bbbb", category="golden", operator_at_fault=False), "c": "cccc"})
    if is_old:
        with closing(sqlite3.connect(db, isolation_level=None)) as store:
            store.execute("UPDATE findings SET is_proven = NULL")
    assert [group["fingerprint"] for group in ask(db, "groups") if group["unproven"]] == ["aaaa"]
    for query in (["groups"], ["show", "aaaa"], ["report"]):
        text = cli("history", *query, "--db", db, "--lang", "en")
        assert ("caller?" in text, "golden?" in text, "unknown?" in text) == (True, False, False)
    cli("label", "aaaa", "--db", db, "--category", "caller")
    assert not any(group["unproven"] for group in ask(db, "groups"))
