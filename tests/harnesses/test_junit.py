"""JUnit XML of any writer, damaged or past a limit, and the ids in the XML that we write."""

from xml.etree import ElementTree

import pytest

from analyzer import analyze
from analyzer.ci.gates import tripped
from analyzer.render import junit
from analyzer.sources import limits
from tests.harnesses.planting import causes, counts, report_on

OOM = "RuntimeError: NPU out of memory. Tried to allocate 72.00 MiB"
FAILED = f'<testcase classname="a.B" name="c"><failure message="{OOM}"/></testcase>'
PASSED = '<testcase classname="a.B" name="d"/>'


def suite(body, counted=""):
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuite name="s" {counted}>\n{body}\n</testsuite>\n'


def ids(xml):
    return sorted((case.get("classname"), case.get("name")) for case in ElementTree.fromstring(xml).iter("testcase"))


@pytest.mark.parametrize(("xml", "console"), [("junit.xml", "pytest -v -s"), ("gtest.xml", "gtest.log")])
def test_our_xml_keeps_the_tests_own_ids(tmp_path, outputs, xml, console):
    for text in (outputs[xml], outputs[console]):
        assert ids(junit.render(report_on(tmp_path, text), "en")) == sorted(set(ids(outputs[xml])))


@pytest.mark.parametrize(
    "data",
    [
        suite(FAILED + PASSED).encode("utf-8-sig"),
        suite(FAILED + PASSED).replace("UTF-8", "UTF-16").encode("utf-16"),
        suite(f"{FAILED}{PASSED}<!-- 夜间构建的测试结果 -->").replace("UTF-8", "GBK").encode("gb18030"),
        b"\r\n" + suite(FAILED + PASSED).replace("\n", "\r\n").encode(),
        suite(FAILED.replace("MiB", "MiB&#x1B;\x07") + PASSED).encode(),
        suite(f"<testsuite name='inner'>{FAILED}</testsuite><properties><property/></properties>{PASSED}").encode(),
    ],
)
def test_as_it_is_saved(tmp_path, data):
    (tmp_path / "report.xml").write_bytes(data)
    report = analyze(tmp_path)
    assert (causes(report), counts(report)["passed"], report.unread) == ({"a.B.c": "out_of_memory"}, 1, [])


def test_the_root_is_on_its_line_of_the_file(tmp_path):
    xml = "\n" + suite(f"<testcase name='c'><error>first &amp; last\nsecond\n{OOM}</error></testcase>")
    assert report_on(tmp_path, a_xml=xml).cases[0].findings[0].root.line == 6


@pytest.mark.parametrize(
    ("xml", "cause"),
    [(suite(PASSED, 'errors="1"'), "unknown"), (suite(f"{PASSED}<error>{OOM}</error>"), "out_of_memory")],
)
def test_a_failure_of_the_suite_itself(tmp_path, xml, cause):
    assert causes(report_on(tmp_path, a_xml=xml)) == {"a.xml": cause}


def test_a_test_that_passed_when_run_again(tmp_path):
    (case,) = report_on(tmp_path, a_xml=suite(FAILED.replace("<failure", "<flakyFailure"))).cases
    assert (case.status, case.flaky, case.findings[0].cause) == ("passed", True, "out_of_memory")


@pytest.mark.parametrize(
    ("xml", "reason"),
    [
        (suite(PASSED + FAILED)[:-9], "it is cut off"),
        (suite(f"{PASSED}{FAILED}<a></b>"), "it is damaged"),
        (suite(PASSED + FAILED + "<a>" * 101), "nested more than 100 deep"),
        (suite(f"{PASSED}{FAILED}<a b='{'x' * (4 << 20)}'/>"), "longer than 1 MiB"),
    ],
    ids=lambda value: value[:9],
)
def test_failures_before_damage_are_kept_and_passes_are_not(tmp_path, monkeypatch, xml, reason):
    monkeypatch.setattr(limits, "MAX_XML_TAG", 1 << 20)
    report = report_on(tmp_path, a_xml=xml)
    assert (causes(report), counts(report)) == ({"a.B.c": "out_of_memory"}, {"failed": 1})
    assert reason in report.unread[0].reason


@pytest.mark.parametrize(
    ("xml", "reason"),
    [
        ('<!DOCTYPE testsuite [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><testsuite>&b;</testsuite>', "entities"),
        ('<!DOCTYPE testsuite [<!ENTITY a SYSTEM "job0.log">]><testsuite>&a;</testsuite>', "entities"),
        (suite(PASSED * 11), "more than 10 tests"),
        (suite("<a/>" * 101), "more than 100 XML tags"),
    ],
    ids=lambda value: value[-9:],
)
def test_what_is_refused_is_not_green(tmp_path, monkeypatch, xml, reason):
    monkeypatch.setattr(limits, "MAX_XML_TESTS", 10)
    monkeypatch.setattr(limits, "MAX_XML_TAGS", 100)
    report = report_on(tmp_path, "all is well\n", a_xml=xml)
    assert reason in report.unread[0].reason and tripped(report, "any")
