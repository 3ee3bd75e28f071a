"""The page of trends in a browser."""

import re

import pytest

from analyzer.records.report import Case
from tests.history.helpers import add, add_story, cli, finding
from tests.render.browser import ENTER, PHONE

LONG = "tests/ops/test_a_rather_long_module_name.py::TestSomeOperator::test_forward[float16-shape0]"


def trends(db, lang="en"):
    return cli("history", "report", "--db", db, "--lang", lang)


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    db = tmp_path_factory.mktemp("store") / "history.db"
    stories = {
        "abs": "aaaaaa",
        "acos": "..aaaa",
        LONG: "...aaa",
        "unseen": "uuuuus",
        "flip": ".b.b..",
        "mended": "m.....",
    }
    add_story(db, **stories, late=".....n")
    return {lang: trends(db, lang) for lang in ("en", "zh")}


def problems(page):
    return "".join(text[-1] for text in page.texts("#problems code"))


def test_a_problem_leads_to_its_evidence_and_its_cases(page, pages):
    page.open(pages["en"]).click("#problems .title", "unknown · Abs").driver.refresh()
    assert page.texts(".root-line") == ["RuntimeError: trouble a"]
    assert page.texts(".place")[0].endswith("in day6 · console.log:1")
    assert [text.split()[0] for text in page.texts(".results td.name")] == ["abs", "acos", LONG]
    marks = page.run("return $$('.results tbody tr:nth-child(2) i').map((node) => node.title)")
    assert marks[1:3] == ["day2 · passed", "day3 · failed"]
    page.driver.back()
    assert page.opened() == ""
    page.click("[data-view=flaky]").click("#flaky td a")
    assert page.texts(".results [aria-current] td.name") == ["flip RuntimeError: trouble b"]


def test_it_sorts_searches_and_filters(page, pages):
    assert problems(page.open(pages["en"])) == "nabum"
    assert problems(page.click("#problems th a", "Runs")) == "aubnm"
    assert problems(page.click("#problems th a", "Runs")) == "nmbua"
    assert problems(page.click(".tile.passed")) == "m"
    page.click("#clear").search("acos" + ENTER)
    assert (problems(page), page.texts(".results td.name")[0].split()[0]) == ("a", "acos")


def test_it_gives_each_runs_totals_and_the_direction(page, pages):
    page.open(pages["en"], "#view=runs")
    assert page.texts("#runs tbody tr")[0] == "day6 2026-01-06 01:00 7 2 1 4 0 57.1% 2 1"
    assert page.texts(".totals span") == ["3", "3", "3", "5", "4", "4"]
    assert "Getting worse day6: 4 of 7 cases failed (57.1%)" in page.texts("#direction")[0]


@pytest.mark.parametrize(("story", "said"), [("xxx.", "Getting better"), ("xxxx", "Steady"), (".x..", "Steady")])
def test_the_direction_compares_the_latest_run_with_the_usual(tmp_path, story, said):
    add_story(tmp_path / "db", a=story)
    assert said in trends(tmp_path / "db")


def test_a_case_with_two_causes_counts_once(page, tmp_path):
    both = [finding("x", cause="timeout", category="operator"), finding("y", category="environment")]
    add(tmp_path / "db", 1, {"a": Case(name="a", status="failed", findings=both), "b": "y"})
    page.open(trends(tmp_path / "db"))
    heights = page.run(
        "return $$('.columns svg').map((svg) => sum($$('rect', svg).map((r) => r.height.baseVal.value)))"
    )
    assert (heights, page.texts(".totals span")) == ([2, 2, 2], ["2"])
    assert problems(page.click("rect.unknown")) == "y"


def test_states_say_what_was_not_seen_and_what_is_flaky(page, pages):
    states = page.open(pages["en"]).texts("#problems .standing")
    assert states == ["new", "ongoing", "flaky", "open, not seen last run", "fixed"]
    assert "Fixed in" not in page.click("#problems .title", "unknown · Flip").texts("#detail")[0]


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_on_a_phone_the_first_screen_shows_problems_and_everything_fits(page, pages, lang):
    page.open(pages[lang], size=PHONE)
    assert page.boxes("#problems tbody tr")[0]["bottom"] < PHONE[1]
    assert page.click("#charts summary").overflowing() == []
    assert page.click("[data-view=runs]").overflowing() == []
    assert page.open(pages[lang], "#problem=a", PHONE).overflowing() == []


def test_the_chinese_page_has_no_english_of_ours(page, pages):
    page.open(pages["zh"], "#problem=b")
    text = page.all_text()
    from_the_logs = f"RuntimeError trouble day console log eager ours abs acos unseen flip mended late {LONG}"
    assert set(re.findall("[a-z]{3,}", text.lower())) <= set(re.findall("[a-z]{3,}", from_the_logs.lower()))
