"""The HTML report in headless Chromium."""

import os
import shutil

import pytest

from analyzer.records.base import Line
from analyzer.render.formats import render
from tests.render.reports import case, finding, report, saturated

webdriver = pytest.importorskip("selenium.webdriver")
ui = pytest.importorskip("selenium.webdriver.support.ui")
CHROMIUM, DRIVER = shutil.which("chromium") or shutil.which("google-chrome"), shutil.which("chromedriver")
pytestmark = pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="needs Chromium and chromedriver")


class Page:
    def __init__(self, driver, folder):
        self.driver, self.folder = driver, folder

    def open(self, shown):
        file = self.folder / "report.html"
        file.write_text(render(shown, "html", "en"), "utf-8")
        self.driver.get(file.as_uri())
        return self

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)"
        return self.driver.execute_script(script, selector)

    def problems(self):
        return self.texts("article:not([hidden]) > p")

    def rows(self):
        return self.texts("#matrix td:first-child")

    def copied_by(self, selector):
        """What a paste gives after a click on the button."""
        self.find(selector).click()
        ui.WebDriverWait(self.driver, 10, 0.05).until(lambda _: self.find(selector).text == "Copied")
        area = self.driver.execute_script("return detail.appendChild(document.createElement('textarea'))")
        area.send_keys(webdriver.Keys.CONTROL, "v")
        return area.get_property("value")


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for argument in ["--headless", "--window-size=1280,1000", "--disable-background-networking"]:
        options.add_argument(argument)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        yield Page(driver, tmp_path_factory.mktemp("page"))


@pytest.fixture
def run():
    around = [Line(file="console.log", line=n, text=f"line {n}") for n in (6, 7, 8)]
    return report(
        *(case(f"add_{n:03}", finding(surroundings=around)) for n in range(150)),
        case("mul_1", finding("f2", category="framework", cause="graph_unsupported"), operator="Mul"),
        case("fine"),
    )


def test_search_and_filters_narrow_the_groups_and_the_matrix(page, run):
    page.open(run)
    assert (len(page.problems()), len(page.rows())) == (2, 100)
    page.find("#more-cases").click()
    assert len(page.rows()) == 152
    ui.Select(page.find("#owner")).select_by_value("framework")
    assert (page.problems(), page.rows()) == (["Problem f2 happened."], ["mul_1"])
    ui.Select(page.find("#owner")).select_by_value("")
    page.find("#search").send_keys("ADD_149 ez1001")
    assert (page.problems(), page.rows()) == (["Problem f1 happened."], ["add_149"])
    assert page.texts("#matrix td")[2:5] == ["failed", "passed", "failed"]
    page.find("#search").send_keys("x")
    assert (page.problems(), page.rows()) == ([], [])
    assert page.find("#no-groups").is_displayed()


def test_a_finding_opens_with_its_evidence_and_copies_its_command(page, run):
    page.open(run).find("#search").send_keys("add_149")
    page.find("#matrix td button").click()
    assert page.texts(".excerpt div") == ["line 6", "Tensor self not implemented", "line 8"]
    assert "Eager passed." in page.find("#detail").text
    assert page.copied_by(".copy_command") == "python3 -m ttk e2e -i CASE_TABLE.csv -c -o repro_add_149.csv -t add_149"


def test_a_ticket_is_copied_where_there_is_no_clipboard_api(page, run):
    page.open(run).driver.execute_script("Object.defineProperty(navigator, 'clipboard', {value: undefined})")
    page.find("#problem-2 button").click()
    assert page.copied_by(".copy_ticket").startswith("确定性问题描述:[功能问题-EZ1001][Mul]")


def test_markup_in_a_log_is_shown_and_nothing_is_fetched(page):
    markup = "</script><img src=x onerror=\"document.title='hit'\">"
    page.open(saturated(markup)).find("article button").click()
    assert markup in page.find(".excerpt .root").text
    assert page.texts("img") == []
    assert page.driver.execute_script("return performance.getEntriesByType('resource')") == []
    assert page.driver.get_log("browser") == []
