import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from analyzer.cli import build_app
from analyzer.harnesses.collecting import messages_in
from analyzer.signatures import backtracking, checking
from tests.signatures.writing import write

PLOG = "[ERROR] OP(12,python3):2026-01-02-03:04:05.678.901 [w.cpp:7][NNOP][Check][12] widget refuses x1"


@pytest.fixture
def built_in(tmp_path, monkeypatch):
    folder = tmp_path / "built-in"
    gadget = {"anchors": ["gadget"], "pattern": r"gadget (?P<param>\w+)", "examples": ["gadget broke"]}
    write(folder, gadget | {"id": "own.gadget"})
    monkeypatch.setattr(checking, "BUILT_IN", folder)
    monkeypatch.setattr(backtracking, "LIMIT_SECONDS", 0.1)
    return folder


@pytest.fixture
def team(tmp_path, built_in):
    return tmp_path / "team"


def found(*folders):
    """Each problem's severity, its check, and the text of the line that it points at."""
    return [
        (p.severity, p.check, Path(p.file).read_text("utf-8", "replace").split("\n")[p.line - 1])
        for p in checking.check(folders, messages_in).problems
    ]


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"id": "own.gadget"},
        {"pattern": r"^widget refuses (?P<param>\w+)", "examples": [PLOG]},
        {"pattern": r"(?P<param>\S+) widget refuses(?: \w+)+", "examples": ["a widget refuses b c"]},
    ],
)
def test_sound_signatures_pass(team, change):
    write(team, change)
    assert found(team) == []


@pytest.mark.parametrize(
    ("change", "check", "line"),
    [
        ({"cause": "gremlins"}, "schema", "cause"),
        ({"anchors": [""]}, "schema", "anchors"),
        ({"colour": "red"}, "schema", "colour"),
        ({"advice": {"en": [], "zh": ["好"]}}, "schema", "[signature.advice]"),
        ({"pattern": "widget (refuses"}, "pattern", "pattern"),
        ({"pattern": "((a{999}){999}){999}"}, "pattern", "pattern"),
        ({"examples": ["widget refuses"]}, "example", "examples"),
        ({"anchors": ["sprocket"]}, "example", "examples"),
        ({"near_misses": ["the widget refuses y"]}, "near_miss", "near_misses"),
        ({"key": ["dtype"]}, "group", "key"),
        ({"summary": {"en": "{dtype}", "zh": "好"}}, "group", 'en = "{dtype}"'),
        ({"pattern": r"widget refuses (?P<param>(\w+ ?)+)$"}, "backtracking", "pattern"),
        ({"pattern": r"widget refuses (?P<param>(?:x|xx)+)1"}, "backtracking", "pattern"),
        (
            {"pattern": r"\w*.*\w*.*\w*.*(?P<param>\d+): widget refuses!", "examples": ["a 1: widget refuses!"]},
            "backtracking",
            "pattern",
        ),
    ],
)
def test_a_fault_is_reported_at_its_line(team, change, check, line):
    write(team, {"id": "other", "anchors": ["z"], "pattern": "(?P<param>z)", "examples": ["z"]}, change)
    [(severity, failed, text)] = found(team)
    assert (severity, failed) == ("error", check)
    assert text.startswith(line)


@pytest.mark.parametrize("content", [b'[[signature]]\n\npattern = "\\d"', b"[[signature]]\n\n# \xd6\xd0"])
def test_an_unreadable_file_is_reported_at_its_line(team, content):
    write(team, {}).write_bytes(content)
    assert [problem.line for problem in checking.check([team], messages_in).problems] == [3]


def test_an_empty_file_is_warned_of(team):
    write(team)
    assert found(team) == [("warning", "schema", "")]


def test_a_pattern_that_needs_the_header_is_warned_of(team):
    write(team, {"pattern": r"OP\(.* widget refuses (?P<param>\w+)", "examples": [PLOG]})
    assert [problem[:2] for problem in found(team)] == [("warning", "example")]


def test_an_id_may_repeat_only_across_folders(team, tmp_path):
    write(team, {})
    write(tmp_path / "mine", {})
    assert [problem[:2] for problem in found(team, tmp_path / "mine")] == [("warning", "duplicate")]
    write(team, {}, name="again.toml")
    assert [problem[:2] for problem in found(team)] == [("error", "duplicate")]


def test_a_hidden_signature_is_an_error(team):
    write(team, {}, {"id": "team.greedy", "specificity": 60, "examples": ["widget refuses y"]})
    assert found(team) == [("error", "hidden", 'examples = ["widget refuses x1"]')]


def test_taking_a_built_in_example_is_a_warning(team):
    write(team, {"specificity": 60, "anchors": ["broke"], "pattern": "(?P<param>broke)", "examples": ["it broke"]})
    assert [problem[:2] for problem in found(team)] == [("warning", "hidden")]


def test_command_checks_the_built_ins_unless_given_a_folder(team):
    file = write(team, {"key": ["dtype"]})
    assert CliRunner().invoke(build_app(), ["patterns", "check"]).stdout == "1 signature, 0 errors, 0 warnings\n"
    text = CliRunner().invoke(build_app(), ["patterns", "check", str(team)])
    assert text.exit_code == 1 and text.stdout.startswith(f"{file}:7: error: team.widget: key names")
    document = json.loads(CliRunner().invoke(build_app(), ["patterns", "check", str(team), "--format", "json"]).stdout)
    assert (document["errors"], document["problems"][0]["line"]) == (1, 7)


def test_the_manual_s_example_passes(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "signatures.md").read_text("utf-8")
    (tmp_path / "team.toml").write_text(re.search(r"```toml\n(.*?)```", manual, re.S)[1], "utf-8")
    assert checking.check([tmp_path], messages_in) == checking.CheckResult(1, [])
