"""The HTML report in a browser."""

import re
from functools import cache

import pytest

from analyzer.records.base import Line
from analyzer.records.provenance import Source, Suspect, Window
from analyzer.records.report import Assignee, Group, Owners, Reading, Run, Wording
from analyzer.render.formats import render
from tests.dumps.example import EXAMPLE
from tests.render.browser import ENTER, ESCAPE, PHONE, SHIFT, TAB
from tests.render.reports import case, finding, report, saturated

LONG = "tests/ops/test_a_rather_long_module_name.py::TestSomeOperator::test_forward[float16-shape0-a&b=c #1+%]"


def gone(fingerprint, cause, category, name):
    return Group(
        fingerprint=fingerprint, cases=[name], cause=cause, category=category, operator_at_fault=None, confidence=1
    )


@cache
def night(lang="en"):
    around = [Line(file="console.log", line=n, text=f"line {n}") for n in (6, 7, 8)]
    graph = finding("f2", category="framework", cause="graph_unsupported", advice=["Write the converter."])
    memory = finding("f3", category="environment", cause="out_of_memory", operator_at_fault=False)
    run = report(
        case("mul_1", graph, operator="Mul", api="torch.mul"),
        *(case(f"add_{n}", finding(surroundings=around), reproduce=f"ttk -t add_{n}") for n in range(149, -1, -1)),
        case("mul_2", graph, memory, operator="Mul", api="torch.mul"),
        case(LONG, memory, harness="pytest", route=None, operator=None, api=None, modes={}, inputs={}),
        case("fine"),
        run=Run(unnamed={"passed": 1000}),
        gone=[gone("g1", "timeout", "framework", "fine"), gone("g2", "golden_error", "golden", "absent")],
        owners=Owners(operator={"Mul": Assignee(developer="li")}),
    )
    run.groups[2].state = "new"
    return render(run, "html", lang)


def problems(page):
    return [re.search(r"f\d+", summary)[0] for summary in page.texts("article .summary")]


def test_the_address_holds_the_search_the_filters_and_what_is_open(page):
    page.open(night()).choose("owner", "framework").search("mul_2").click("article .open")
    link = page.driver.current_url

    def shown():
        return [page.find(control).get_property("value") for control in ("#owner", "#q")], problems(page), page.opened()

    whole = shown()
    assert whole == (["framework", "mul_2"], ["f2"], "mul_2 failed Mul · torch.mul")
    page.driver.refresh()
    assert shown() == whole
    for earlier in [
        (["framework", "mul_2"], ["f2"], ""),
        (["framework", ""], ["f2"], ""),
        (["", ""], ["f2", "f1", "f3"], ""),
    ]:
        page.driver.back()
        assert shown() == earlier
    page.driver.get("about:blank")
    page.driver.get(link)
    assert shown() == whole
    page.find("#close").send_keys(ESCAPE)
    page.wait_until(lambda: "case=" not in page.driver.current_url)


def test_a_link_opens_a_problem_or_says_that_it_is_not_here(page):
    assert page.open(night(), "#problem=f1").opened().startswith("add_149")
    assert page.click("#next").opened().startswith("mul_2")
    assert page.texts(".finding h3")[0].startswith("3. out of memory")
    page.open(night(), "#case=nobody&owner=hardware")
    assert ("nobody" in page.texts("#not-here")[0], problems(page), page.texts("#owner.set") != []) == (True, [], True)


def test_a_search_for_a_case_opens_that_case(page):
    page.open(night()).search("add_14").click("article .open")  # add_149 comes first, and has this in its name
    assert page.opened().startswith("add_14 ")
    assert page.copied_by(".copy_command") == "ttk -t add_14"
    assert page.open(night()).search("FINE" + ENTER).opened().startswith("fine passed")
    assert page.click("#close").texts("#found a") == ["fine"]


def test_case_names_lead_to_their_cases(page):
    page.open(night()).click("article .names a", "add_148")
    assert page.opened().startswith("add_148")
    assert page.click("#detail .links a", "add_140").opened().startswith("add_140")
    page.click("#close").click("article .names a", "tests/").driver.refresh()
    assert page.opened() == f"{LONG} failed"
    page.click("#close").click("article .names a", "and 147 more").click("#more-cases")
    assert len(page.texts("#cases td.name")) == 150


def test_two_cases_of_one_name_open_apart(page):
    twins = [case("twin", finding(), soc=soc, variant=soc) for soc in ("Ascend910B3", "Ascend950")]
    page.open(render(report(*twins), "html", "en"))
    chips = set()
    for which in ("first", "last"):
        page.click(f"article .names a:{which}-child").driver.refresh()
        chips |= {text for text in page.texts("#detail-body dd") if text.startswith("Ascend")}
        page.click("#close")
    assert chips == {"Ascend910B3", "Ascend950"}
    page.driver.get(page.driver.current_url + "case=twin")
    assert page.opened().startswith("twin [Ascend910B3]")


@pytest.mark.parametrize(
    ("typed", "found"),
    [("converter", ["f2"]), ("operator cleared", ["f3"]), ("new", ["f3"]), ("ez1001 torch.mul", ["f2", "f3"])],
)
def test_the_search_covers_what_the_cards_show(page, typed, found):
    assert problems(page.open(night(), f"#q={typed}")) == found


def test_counts_charts_and_the_gone_list_follow_the_filters(page):
    page.open(night())
    assert page.texts(".tile b") == ["3", "1", "1,154", "153", "1,001"]
    assert [line.endswith("ran this time") for line in page.texts("#gone li")] == [False, False]
    page.click(".bars a", "framework")
    assert (problems(page), page.find("#owner").get_property("value")) == (["f2"], "framework")
    assert page.texts(".tile b") == ["1 / 3", "0 / 1", "2 / 1,154", "2 / 153", "0 / 1,001"]
    assert page.texts("[data-chart=cause] a:not(.none)") == ["unsupported in graph mode 2"]
    assert [line.split(" · ")[0] for line in page.texts("#gone li")] == ["timeout"]
    assert page.click(".tile.failed").texts("#cases td.name") == ["mul_1", "mul_2"]
    page.click(".bars a", "framework").click(".tabs a", "Problems").choose("assignee", "li")
    assert (problems(page), page.texts("#gone")) == (["f2", "f3"], [])
    assert problems(page.click("#clear").click(".tile.new")) == ["f3"]
    page.choose("state", "gone")
    assert (problems(page), len(page.texts("#gone li"))) == ([], 2)


def test_a_problem_whose_cases_did_not_run_is_not_simply_gone(page):
    run = report(case("fine"), gone=[gone("g1", "timeout", "framework", name) for name in ("fine", "absent")])
    lines = page.open(render(run, "html", "en")).texts("#gone li")
    assert [line.endswith("none of its cases ran this time") for line in lines] == [False, True]


def test_the_order_is_stated_and_can_be_by_size(page):
    page.open(night())
    assert "number of cases" in page.texts("#importance")[0]
    assert problems(page.choose("sort", "size")) == ["f1", "f2", "f3"]
    assert problems(page.choose("sort", "new")) == ["f3", "f2", "f1"]


def test_a_finding_shows_its_root_line_first(page):
    page.open(night(), "#problem=f1", PHONE)
    assert page.texts(".finding > :not(header)")[:2] == ["Tensor self not implemented", "console.log:7"]
    assert page.boxes(".root-line")[0]["bottom"] < PHONE[1] / 3
    assert page.texts(".excerpt div") == ["line 6", "Tensor self not implemented", "line 8"]
    assert page.texts(".finding h3") == ["2. unsupported dtype (confidence 90%)"]


def test_the_table_that_a_ticket_names_is_downloaded_even_without_a_clipboard_api(page):
    page.open(night(), "#problem=f1").run("Object.defineProperty(navigator, 'clipboard', {value: undefined})")
    ticket = page.copied_by(".copy_ticket")
    page.driver.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(page.folder)})
    [table] = page.click("a.table").wait_until(lambda: list(page.folder.glob("*.csv")))
    assert table.name in ticket.replace("\\", "")
    assert len(table.read_text("utf-8-sig").splitlines()) == 151


def test_buttons_do_not_move_when_pressed(page):
    controls = "#bar > input, #bar select, #clear, .tabs a, .tile, [data-chart=owner] a"
    before = page.open(night()).boxes(controls)
    assert page.click(".bars a", "framework").boxes(controls) == before
    before = page.click("article .open").boxes("#detail button, #detail .button")
    page.click(".copy_ticket").wait_until(lambda: page.texts(".copied"))
    assert page.boxes("#detail button, #detail .button") == before


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_on_a_phone_the_first_screen_shows_problems_and_everything_fits(page, lang):
    page.open(night(lang), size=PHONE)
    assert page.boxes("article")[0]["bottom"] < PHONE[1]
    assert page.click("#unfold").click("#charts summary").overflowing() == []
    assert page.search("test").click("[data-view=cases]").overflowing() == []
    assert page.boxes("#cases td.name")[0]["width"] > 300
    assert page.click("#cases a").overflowing() == []


def test_the_bar_hides_no_heading_or_focused_control(page):
    page.open(night(), size=PHONE).click("#unfold")
    page.wait_until(
        lambda: page.run("return parseInt(getComputedStyle($('#bar')).getPropertyValue('--bar-height')) > 99")
    )
    page.run("$('#problem-2 h3').scrollIntoView()")
    bottom = page.boxes("#bar")[0]["bottom"]
    assert page.boxes("#problem-2 h3")[0]["top"] >= bottom
    page.run("$('#problem-2 .title').focus()")
    for _ in range(4):
        page.driver.switch_to.active_element.send_keys(SHIFT, TAB)
        assert page.boxes(":focus")[0]["top"] >= bottom


def test_dumps_sources_suspects_and_flaky_cases_are_shown(page):
    ranking = [Reading(cause="timeout", category="operator", probability=share) for share in (0.8, 0.16, 0.04)]
    source = Source(file="add.cpp", line=61, text="OP_LOGE()", condition="dim > 8")
    found = finding(dump=EXAMPLE, source=source, ranking=ranking)
    run = report(case("a", found), case("b", found, status="passed", flaky=True, notes={"en": ["Retried."]}))
    run.groups[0].suspects = [Suspect(commit="abc123", author="li", subject="Tighten the check")]
    run.groups[0].window, run.groups[0].last_passed = Window(suspects=1), "night-13"
    page.open(render(run, "html", "en"))
    for part in ("article", "#detail"):
        assert len(page.boxes(f"{part} figure > svg")) == 2
        assert all(text in page.texts(part)[0] for text in ("add.cpp:61", "dim > 8", "Tighten the check", "night-13"))
        page.click("article .names a" if part == "article" else "#detail .links a", "b")
    assert page.opened().startswith("b passed flaky")
    assert [text in page.texts("#detail")[0] for text in ("Retried.", "16% ", "4% ")] == [True, True, False]


def test_a_chinese_page_has_no_english_of_ours(page):
    said = Wording(lang="zh", summary="出错。", reasoning=["依据。"], advice=["建议。"])
    cases = [case(f"c{n}", finding(translation=said), api="x", operator="X", route=None) for n in range(5)]
    page.open(render(report(*cases, run=Run(unnamed={"passed": 2})), "html", "zh"), "#problem=f1")
    labels = page.run("return $$('[title], [aria-label]').map((node) => node.title + ' ' + node.ariaLabel)")
    text = page.all_text()
    from_the_log = "Tensor self not implemented console log eager cst cann triage null"
    assert set(re.findall("[A-Za-z]{3,}", " ".join([text, *labels]))) <= set(from_the_log.split())


def test_the_page_grows_in_step_with_its_problems():
    sizes = [
        len(render(report(case("a", *(finding(f"f{n}") for n in range(count)))), "html", "en")) for count in (30, 300)
    ]
    assert sizes[1] < 10 * sizes[0]


def test_a_run_that_failed_without_a_finding_is_not_called_clean():
    runs = [Run(), Run(exit_status=137), Run(unnamed={"failed": 1})]
    assert ["No failure found" in render(report(case(), run=run), "html", "en") for run in runs] == [True, False, False]


def test_without_scripts_every_problem_is_listed(page):
    html = render(report(*(case(f"c{n}", finding(f"f{n}")) for n in range(120))), "html", "en")
    assert len(problems(page.open(html))) == 100
    assert len(problems(page.open(re.sub("<script>.*</script>", "", html, flags=re.DOTALL)))) == 120
    assert page.texts("#bar, .open") == []


def test_markup_in_a_log_is_shown_and_nothing_is_fetched(page):
    markup = "</script><img src=x onerror=\"document.title='hit'\">"
    page.open(render(saturated(markup), "html", "en")).click("article .open")
    assert page.texts(".root-line") == [markup]
    assert page.run("return [document.images.length, performance.getEntriesByType('resource')]") == [0, []]
