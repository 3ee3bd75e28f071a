"""A page in headless Chromium."""

import os
import shutil
from contextlib import contextmanager

import pytest

DESKTOP, PHONE = (1280, 900), (390, 740)
ENTER, ESCAPE, CONTROL, SHIFT, TAB = "\ue007", "\ue00c", "\ue009", "\ue008", "\ue004"
_OFFLINE = "--disable-background-networking --disable-component-update --disable-sync --disable-quic --no-first-run"


@contextmanager
def chromium():
    webdriver = pytest.importorskip("selenium.webdriver")
    browser, driver = shutil.which("chromium") or shutil.which("google-chrome"), shutil.which("chromedriver")
    if not (browser and driver):
        pytest.skip("needs Chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for argument in ["--headless", "--disable-gpu", "--window-size=1280,1100", *_OFFLINE.split()]:
        options.add_argument(argument)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as session:
        yield session


class Page:
    def __init__(self, driver, folder):
        self.driver, self.folder, self.run = driver, folder, driver.execute_script

    def open(self, html, address="", size=DESKTOP):
        file = self.folder / f"page-{len(list(self.folder.iterdir()))}.html"
        file.write_text(html, "utf-8")
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.driver.get(file.as_uri() + address)
        return self

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def click(self, selector, text=""):
        """The first one in sight whose text starts so."""
        script = "return $$(arguments[0]).find((n) => n.checkVisibility() && n.textContent.startsWith(arguments[1]))"
        self.run(script, selector, text).click()
        return self

    def choose(self, name, value):
        self.find(f'#{name} option[value="{value}"]').click()
        return self

    def search(self, keys):
        self.find("#q").send_keys(keys)
        return self

    def texts(self, selector):
        """Of those that are displayed."""
        script = "return [...document.querySelectorAll(arguments[0])].filter((node) => node.checkVisibility())"
        return [" ".join(text.split()) for text in self.run(script + ".map((node) => node.innerText)", selector)]

    def all_text(self):
        """Displayed or not."""
        texts = "$$('body :not(script, noscript)').flatMap((node) => [...node.childNodes].map((child) => child.data))"
        return self.run(f"return {texts}.join(' ')")

    def boxes(self, selector):
        script = "return $$(arguments[0]).filter((node) => node.checkVisibility())"
        return self.run(script + ".map((node) => node.getBoundingClientRect().toJSON())", selector)

    def opened(self):
        return "".join(self.texts("#detail-title"))

    def overflowing(self):
        """What makes the reader scroll sideways, or is cut off at the screen's edge."""
        return self.run(
            """const width = document.documentElement.clientWidth;
            return $$("body *").filter((node) => node.checkVisibility() && !node.closest("svg, select")
              && node.getBoundingClientRect().right > width + 1).map((node) => node.outerHTML.slice(0, 60))"""
        )

    def wait_until(self, condition):
        from selenium.webdriver.support.ui import WebDriverWait

        return WebDriverWait(self.driver, 20, 0.02).until(lambda _: condition())

    def copied_by(self, selector):
        """What a paste gives after a click on the button."""
        self.find(selector).click()
        self.wait_until(lambda: self.find(selector).text == "Copied")
        area = self.run("return detail.appendChild(document.createElement('textarea'))")
        area.send_keys(CONTROL, "v")
        return self.run("arguments[0].remove(); return arguments[0].value", area)
