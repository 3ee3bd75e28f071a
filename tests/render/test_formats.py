import csv
import io
from xml.etree import ElementTree

import pytest

from analyzer.records.commands import Rerun
from analyzer.records.provenance import Source, Suspect, Window
from analyzer.records.report import Evidence, Run, Unread, Wording
from analyzer.render.formats import render, render_text
from analyzer.render.terminal import Screen
from tests.dumps.example import EXAMPLE
from tests.render.reports import case, finding, report

UNREAD = [Unread(file="cut.log.gz", reason="ends early")]


@pytest.fixture(scope="module")
def crowded():
    long = "很长的句子 long sentence " * 60
    root = [Evidence(role="root", file=long, line=1, text=long)]
    wordy = {"summary": long, "advice": [long] * 9, "reasoning": [long] * 9, "evidence": root}
    run = report(*(case(f"case_{n}", finding(f"f{n}", **wordy)) for n in range(400)), unread=UNREAD * 500)
    run.gone = run.groups
    return run


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_text_fits_two_screens_and_says_what_it_left_out(crowded, lang):
    lines = render(crowded, "text", lang).splitlines()
    assert len(lines) <= 100
    assert max(len(line.encode("gbk", "replace")) for line in lines) <= 124  # GBK spends a byte for each column
    listed = sum(line.partition(".")[0].isdigit() for line in lines)
    assert any(str(400 - listed) in line and "html" in line for line in lines)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_markdown_fits_a_github_comment_and_says_what_it_left_out(crowded, lang):
    summary = render(crowded, "markdown", lang)
    assert len(summary.encode()) < 65_536
    listed, detailed = summary.count("\n| ") - 1, summary.count("<details>")
    assert 0 < detailed == summary.count("</details>") < listed
    omissions = [line for line in summary.splitlines() if "html" in line]
    assert str(400 - listed) in omissions[0]
    assert str(listed - detailed) in omissions[1]


@pytest.mark.parametrize("name", ["text", "markdown", "cannbot", "html", "junit", "csv"])
def test_an_unread_file_shows_in_every_format(name):
    content = render(report(case(), unread=UNREAD), name, "en", "en")
    assert "cut.log.gz" in content
    assert "No failure found" not in content


@pytest.mark.parametrize("name", ["text", "markdown", "cannbot", "html", "junit", "csv"])
def test_every_format_speaks_the_other_language(name):
    run = report(case("a", finding(translation=Wording(lang="zh", summary="出了问题。"))))
    content = render(run, name, "zh")
    assert "出了问题" in content
    assert "happened" not in content


@pytest.mark.parametrize("name", ["text", "markdown", "cannbot", "html", "junit", "csv"])
def test_a_known_issue_is_shown_with_its_link(name):
    run = report(case("a", finding()))
    run.groups[0].known_issue = "https://example.com/issues/7"
    content = render(run, name, "en")
    assert "https://example.com/issues/7" in content
    assert "Problem f1 happened" in content


def test_junit_has_a_test_case_for_each_case_and_only_what_jenkins_allows():
    statuses = ("passed", "skipped", "unverified", "expected_failure")
    run = report(case("bad", finding(), finding("f2")), *(case(name, status=name) for name in statuses), unread=UNREAD)
    root = ElementTree.fromstring(render(run, "junit", "en").encode())
    (suite,) = root
    assert root.attrib == {"name": "cann-triage", "tests": "6", "failures": "1", "errors": "1"}
    assert suite.attrib == root.attrib | {"skipped": "2"}
    assert {test.get("name"): [child.tag for child in test] for test in suite} == {
        "bad": ["failure"],
        "passed": [],
        "skipped": ["skipped"],
        "unverified": ["skipped"],
        "expected_failure": [],
        "cut.log.gz": ["error"],
    }
    assert all(set(test.attrib) == {"classname", "name"} for test in suite)
    failure = suite.find("testcase/failure")
    assert "Problem f1 happened." in failure.get("message")
    assert "Problem f2 happened." in failure.get("message")
    assert "console.log:7" in failure.text


def test_csv_has_a_row_for_each_finding_and_tells_excel_its_encoding():
    data = render(report(case("用例", finding(), finding("f2")), case("fine")), "csv", "en").encode()
    assert data.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
    assert [(row["case"], row["fingerprint"]) for row in rows] == [("用例", "f1"), ("用例", "f2")]


def test_junit_keeps_a_tests_own_id_and_counts_the_passes_that_a_log_only_totals():
    ids = {"classname": "tests.test_add.TestAdd", "test_name": "test_half[2.5]", "route": None}
    flaky = case("again", finding(), status="passed", flaky=True)
    run = report(case("tests/test_add.py::TestAdd::test_half[2.5]", finding(), **ids), flaky)
    run.run = Run(unnamed={"passed": 40, "skipped": 2}, exit_status=1)
    (suite,) = ElementTree.fromstring(render(run, "junit", "en").encode())
    assert (suite.get("tests"), suite.get("failures"), suite.get("skipped")) == ("44", "1", "2")
    assert suite.find("properties/property").attrib == {"name": "exit_status", "value": "1"}
    first, second = suite.findall("testcase")
    assert first.attrib == {"classname": "tests.test_add.TestAdd", "name": "test_half[2.5]"}
    assert "Problem f1 happened" in second.find("system-out").text


@pytest.mark.parametrize("name", ["text", "markdown"])
def test_the_run_as_a_whole(name):
    outlived = case("serve.log", notes={"en": ["It outlived an error."]})
    run = report(outlived, case("again", finding(), status="passed", flaky=True))
    run.run = Run(unnamed={"passed": 40}, exit_status=0, earlier_cases=7)
    run.reruns = [Rerun(cases=["a", "b"], command="ttk -t a,b"), Rerun(cases=["c"], command="x" * 3000)]
    content = render(run, name, "en")
    for said in ("42 passed", "exit status 0", "outlived", "when run again", "7 cases", "rerun: 3 cases", "ttk -t a,b"):
        assert said in content
    assert "xxx" not in content
    assert "No failure" not in content


@pytest.mark.parametrize("name", ["text", "markdown", "cannbot", "junit"])
def test_the_source_the_suspects_and_the_dump_are_shown(name):
    source = Source(file="math/add.cpp", line=61, text="OP_LOGE()")
    run = report(case("a", finding(source=source, dump=EXAMPLE)))
    run.groups[0].window = Window(suspects=1)
    run.groups[0].suspects = [Suspect(commit="c0ffee", author="Example", subject="Narrow the list", touches="file")]
    content = render(run, name, "en", "en")
    for said in ("math/add.cpp:61", "Narrow the list", "█"):
        assert said in content


def test_the_terminal_shows_where_an_output_is_wrong_among_many_problems_too():
    run = report(*(case(f"a{n}", finding(f"f{n}", dump=EXAMPLE)) for n in range(5)))
    assert sum("█" in line for line in render(run, "text", "en").splitlines()) == 5


def test_text_wraps_by_columns_and_keeps_a_path_whole():
    path = "/very" + "/long" * 30
    advice = ["请检查" * 60 + "。", f"Look in {path} first."]
    lines = render_text(report(case("a", finding(advice=advice))), "cases", "zh", Screen(60)).splitlines()
    chinese = [line for line in lines if "检查" in line]
    assert {len(line.encode("gbk")) for line in chinese[:-1]} == {60}
    assert "".join(chinese).replace(" ", "") == "下一步" + advice[0]
    assert path in [line.strip() for line in lines]
