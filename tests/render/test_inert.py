"""Whatever a log, a case name or a file name holds, every format only shows it."""

import csv
import io
import json
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from analyzer.ci.github import annotations
from analyzer.ci.outputs import write_tickets
from analyzer.cli import build_app
from analyzer.records.own_output import is_own_output
from analyzer.render.formats import render, render_text
from analyzer.render.terminal import Screen
from analyzer.render.ticket_files import ticket_files
from tests.render.reports import report, saturated

FORMATS = ["text", "json", "cannbot", "markdown", "html", "junit", "csv"]
PAYLOADS = [
    "</script></details><img src=x onerror=alert(1)><!--",
    "[click](http://example.com) ![x](http://example.com/x.png) **bold** _it_ ~~x~~ a|b <http://example.com>",
    "@octocat and @org/team, see #12",
    "`a` `` ``` \\` <b>x</b> ` @octocat",
    "\x1b]0;title\x07\x1b[2J\x9b31m\x00\u202e\ufffe",
    "a\n::error::x\r\n# heading\n```\n<b>",
    "::stop-commands::x ##[error]y ##vso[task.complete]z",
    "word " * 22 + "::error::wrapped " * 9,
    "=cmd|' /C calc'!A0",
    "\t@SUM(1);=1+1",
    "]]> & [[ATTACHMENT|/x]]",
    "../../../outside",
    "/absolute\\path:" + "长" * 300,
]
each_payload = pytest.mark.parametrize("payload", PAYLOADS, ids=range(len(PAYLOADS)))


def assert_prints_harmlessly(content):
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", content.replace("\r\n", "\n"))
    assert not re.search(r"^\s*::|##(vso)?\[", content, re.MULTILINE)


@each_payload
@pytest.mark.parametrize("name", FORMATS)
def test_no_escape_or_workflow_command_gets_through(name, payload):
    assert_prints_harmlessly(render(saturated(payload), name, "en"))


@each_payload
def test_nor_through_the_view_of_one_case_or_the_ticket_files(payload):
    assert_prints_harmlessly(render_text(saturated(payload), "cases", "zh", Screen()))
    for view in ("problems", "list", "agenda", "reruns"):
        assert_prints_harmlessly(render_text(saturated(payload), view, "en", Screen()))
    for name, content in ticket_files(saturated(payload), "zh").items():
        # A table is for ttk, which must find the case under its own name.
        assert_prints_harmlessly(content.replace("\n::", "\n") if name.endswith(".csv") else content)


def markup_of(document):
    """The tags that a GitHub-like renderer makes, and the mentions that it would notify."""
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(document)
    tokens += [child for token in tokens for child in token.children or ()]
    tags = [token.content if "html" in token.type else token.type for token in tokens if "open" in token.type]
    tags += [token.content for token in tokens if "html" in token.type or token.type == "image"]
    return tags, [token.content for token in tokens if token.type == "text" and re.search(r"@\w", token.content)]


@each_payload
@pytest.mark.parametrize("name", ["markdown", "cannbot"])
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_markdown_gains_no_markup_or_mention(name, lang, payload):
    assert markup_of(render(saturated(payload), name, lang, lang)) == markup_of(
        render(saturated("x"), name, lang, lang)
    )


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"`\\|*_ \n[]!-#>", "``", "<b>", "@a", "(u)", "a", "~/a"]), min_size=1, max_size=8))
def test_nor_from_any_mix_of_its_punctuation(pieces):
    for name in ("markdown", "cannbot"):
        assert markup_of(render(saturated("".join(pieces) + "x"), name, "en")) == markup_of(
            render(saturated("x"), name, "en")
        )


def tags_of(page):
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, [name for name, _ in attributes]))
    parser.feed(page)
    return tags


@each_payload
def test_html_gains_no_tag_or_attribute(payload):
    assert tags_of(render(saturated(payload), "html", "en")) == tags_of(render(saturated("x"), "html", "en"))


def test_a_known_issue_is_a_link_only_to_the_web():
    assert not any("href" in names for _, names in tags_of(render(saturated("javascript:alert(1)"), "html", "en")))


@each_payload
def test_json_keeps_the_value(payload):
    assert json.loads(render(saturated(payload), "json", "en"))["cases"][0]["name"] == payload


@each_payload
def test_junit_stays_well_formed_and_attaches_nothing(payload):
    document = render(saturated(payload), "junit", "en")
    root = ElementTree.fromstring(document.encode())
    assert len(root.findall("testsuite/testcase")) == 4
    assert "[[ATTACHMENT|" not in root.find(".//failure").text


@each_payload
def test_no_cell_is_a_formula(payload):
    tables = [text for name, text in ticket_files(saturated(payload), "zh").items() if name.endswith(".csv")]
    assert tables
    for table in [render(saturated(payload), "csv", "en"), *tables]:
        assert not [cell for row in csv.reader(io.StringIO(table)) for cell in row if cell.startswith(tuple("=+-@\t"))]
    assert ";=" not in render(saturated(payload), "csv", "en")


@each_payload
def test_an_annotation_is_one_command(payload):
    for command in annotations(saturated(payload), "en"):
        assert re.fullmatch(r"::(notice|warning) title=[^:,\n\r]*::[^\n\r\x1b]*", command)


@each_payload
def test_no_name_leaves_the_ticket_folder(payload, tmp_path):
    folder = tmp_path / "a/b/c/tickets"
    write_tickets(saturated(payload), folder, "zh")
    assert {file.parent for file in tmp_path.rglob("*") if file.is_file()} == {folder, folder / "filed"}
    assert len(list(folder.glob("filed/问题单_*"))) == 1


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("name", FORMATS)
def test_each_format_is_known_as_ours(name, lang):
    for shown in (saturated("x"), saturated("长" * 2000), report()):
        content = render(shown, name, lang, lang).encode()
        assert is_own_output(content[:4096])
        assert not is_own_output(b"Traceback (most recent call last):\n" + content[:4000])


@pytest.mark.parametrize(
    "head",
    [
        "确定性问题描述:[功能问题-EZ1001][Real]Real算子存在 功能问题-EZ1001\n通路:torchair\nCANNBot实际失败分析:\n",
        '{"schema_version": 1, "level": "error", "message": "EZ9999"}',
        "cann-triage: logs are in triage-logs\n",
    ],
)
def test_other_files_are_not(head):
    assert not is_own_output(head.encode())


def test_events_keep_log_text_and_print_harmlessly(tmp_path):
    line = "RuntimeError: ##[error] \u202e odd"
    (tmp_path / "a.log").write_text(line + "\n", "utf-8")
    printed = CliRunner().invoke(build_app(), ["events", str(tmp_path)]).stdout
    assert ("##[" in printed, "\u202e" in printed) == (False, False)
    assert json.loads(printed)["text"] == line
