import csv
import io
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from analyzer.cli import build_app
from analyzer.records.commands import Rerun
from analyzer.records.errors import TriageError
from analyzer.records.report import Assignee, Owners, Unread
from analyzer.render.formats import render
from tests.history.helpers import cli
from tests.render.reports import case, finding, report

ROOT = Path(__file__).parents[2]
CLEARED = {"cause": "version_skew", "category": "environment", "operator_at_fault": False}


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    """The sample's report. Its logs are gone."""
    folder = tmp_path_factory.mktemp("night")
    shutil.copytree(ROOT / "samples/nightly", folder / "logs")
    cli("analyze", folder / "logs", "--format", "json", "--output", folder / "report.json")
    shutil.rmtree(folder / "logs")
    return folder / "report.json"


@pytest.fixture
def saved(tmp_path):
    owners = Owners(operator={"Add": Assignee(developer="li", pl="boss"), "Mul": Assignee(developer="wu", pl="boss")})
    run = report(
        case("add_1", finding("aa11"), finding("cc33", **CLEARED)),
        case("add_2", finding("aa22", cause="timeout")),
        case("mul_1", finding("bb11"), finding("cc33", **CLEARED), operator="Mul"),
        case("fine"),
        owners=owners,
        reruns=[Rerun(cases=["mul_1"], command="ttk -t mul_1")],
    )
    for group in run.groups:
        group.state = "new" if group.fingerprint == "aa22" else "ongoing"
    run.groups[0].known_issue = "https://example.com/1"
    run.gone = [run.groups[0].model_copy(update={"fingerprint": "dd44", "operators": ["Sin"]})]
    (tmp_path / "report.json").write_text(render(run, "json", "en"), "utf-8")
    return tmp_path / "report.json"


def listed(text):
    return re.findall(r"^(\w+) \|", text, re.MULTILINE)[1:]


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_every_problem_gets_one_short_line(tmp_path, lang):
    long = "很长的句子" * 200
    run = report(*(case(f"{long}{n}", finding(f"{n:016x}", summary=long), operator=long) for n in range(30)), case())
    run.unread = [Unread(file="cut.log.gz", reason="ends early")]
    (tmp_path / "report.json").write_text(render(run, "json", "en"), "utf-8")
    text = cli("show", tmp_path, "--lang", lang)
    assert listed(text) == [group.fingerprint for group in run.groups]
    assert len(text.encode()) <= 250 * 30
    assert "cut.log.gz" in text


def test_the_list_counts_every_case(night):
    document, text = json.loads(night.read_bytes()), cli("show", night, "--lang", "en")
    failed = sum(each["status"] == "failed" for each in document["cases"])
    assert f"{len(document['cases'])} cases: {failed} failed" in text
    assert listed(text) == [group["fingerprint"] for group in document["groups"]]


def test_a_problem_and_a_case_come_with_the_log_lines_around_their_evidence(night):
    document = json.loads(night.read_bytes())
    group = next(group for group in document["groups"] if group["cause"] == "kernel_fault")
    root = next(each for each in document["cases"] if each["name"] == group["cases"][0])["findings"][0]["evidence"][0]
    log = (ROOT / "samples/nightly" / root["file"]).read_text("utf-8").splitlines()
    for what in (group["fingerprint"][:6].upper(), group["cases"][0]):
        text = cli("show", night, what)
        assert re.search(rf"> +{root['line']} \| ", text)
        assert log[root["line"] - 6][:100] in text
        assert "-m ttk e2e" in text


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--owner environment", "cc33"),
        ("--owner 环境问题 --owner golden", "cc33"),
        ("--cause timeout", "aa22"),
        ("--operator mul", "cc33 bb11"),
        ("--operator Add --owner operator", "aa11 aa22 "),
        ("--assignee li", "aa11 aa22"),
        ("--assignee boss", "aa11 aa22 bb11"),
        ("--assignee nobody", "cc33 dd44"),
        ("--state new", "aa22"),
        ("--state known", "aa11"),
        ("--state unfiled", "cc33 aa22 bb11"),
        ("--state gone", "dd44"),
        ("--operator Tan", ""),
    ],
)
def test_filters(saved, options, expected):
    text = cli("show", saved, *options.split(), "--lang", "en")
    assert re.findall(r"^(\w\w\d\d) \|", text, re.MULTILINE) == expected.split()
    assert "4 cases: 3 failed, 1 passed" in text


def test_one_persons_morning_starts_with_what_is_new(saved):
    text = cli("show", saved, "--for", "li", "--lang", "en")
    assert re.findall(r"^\d\. (\w+)", text, re.MULTILINE) == ["aa22", "aa11"]
    assert text.count("Add the dtype.") == 2
    assert "https://example.com/1" in text


@pytest.mark.parametrize("name", ["json", "cannbot", "markdown", "html", "junit", "csv"])
def test_every_format_gives_the_whole_report_or_the_chosen_part(saved, name):
    assert "Problem aa22 happened" in cli("show", saved, "--format", name)
    for choice in (["bb"], ["--assignee", "wu"], ["mul_1"]):
        part = cli("show", saved, *choice, "--format", name)
        assert ("Problem bb11 happened" in part, "aa22" in part) == (True, False)
    assert "No failure" not in cli("show", saved, "--operator", "Tan", "--format", name, "--lang", "en")


def test_csv_names_all_the_cases_of_a_problem(saved):
    rows = csv.DictReader(io.StringIO(cli("show", saved, "cc", "--format", "csv").removeprefix("\ufeff")))
    assert [(row["case"], row["fingerprint"]) for row in rows] == [("add_1", "cc33"), ("mul_1", "cc33")]


def test_the_tickets_of_some_problems_and_the_reruns(saved, tmp_path):
    cli("show", saved, "--state", "new", "--tickets", tmp_path / "t")
    assert [entry["fingerprint"] for entry in json.loads((tmp_path / "t/index.json").read_bytes())] == ["aa22"]
    assert len(json.loads((tmp_path / "t/run.json").read_bytes())["problems"]) == 4
    assert "ttk -t mul_1" in cli("show", saved, "--reruns")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["aa"], "several fingerprints"),
        (["add"], "the nearest are .*add_1"),
        (["--owner", "gremlins"], "none of operator"),
        (["aa11", "--state", "new"], "give either"),
    ],
)
def test_wrong_questions(saved, arguments, reason):
    with pytest.raises(TriageError, match=reason):
        cli("show", saved, *arguments)


@pytest.mark.parametrize("options", [[], ["--full"]])
@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda text: text[:-200], "not a report"),
        (lambda text: "", "not a report"),
        (lambda text: '{"schema_version": 1, "drift": []}', "cases"),
        (lambda text: '{"cases": ' + "[" * 100_000, "not a report"),
        (lambda text: text.replace('"schema_version": 1', '"schema_version": 2'), "newer"),
        (lambda text: text.replace('"name": "add_2"', '"name": "other"'), "cases of problem aa22 are missing"),
    ],
)
def test_a_damaged_report_is_never_shown_as_clean(saved, damage, reason, options):
    saved.write_text(damage(saved.read_text("utf-8")), "utf-8")
    with pytest.raises(TriageError, match=reason):
        cli("show", saved, *options)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_a_report_as_windows_saves_it_or_from_a_pipe(night, encoding):
    data = night.read_text("utf-8").replace("\n", "\r\n").encode(encoding)
    assert CliRunner().invoke(build_app(), ["show", "-"], input=data).stdout == cli("show", night)


def test_the_report_is_not_overwritten(saved):
    with pytest.raises(TriageError, match="one of the inputs"):
        cli("show", saved, "--output", saved)


@pytest.mark.parametrize("name", ["text", "json", "cannbot", "markdown", "html", "junit", "csv"])
def test_a_report_of_release_0_2_opens(name):
    old = Path(__file__).with_name("report-0.2.0.json")
    assert "aclnnInplaceCopy" in cli("show", old, "--format", name)
    assert "-m ttk e2e" in cli("show", old, "aclnnReal_L1_003")


def test_the_skill_has_its_front_matter_and_its_commands_run(night, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (file,) = ROOT.glob("skills/*/SKILL.md")
    text = file.read_text("utf-8")
    assert yaml.safe_load(text.split("---")[1]).keys() == {"name", "description"}
    assert f"\nname: {file.parent.name}\n" in text
    group = json.loads(night.read_bytes())["groups"][0]
    values = {"REPORT": night, "FINGERPRINT": group["fingerprint"][:6], "CASE": group["cases"][0]}
    commands = re.findall(r"`cann-triage (show [^`]+)`", text)
    assert len(commands) >= 6
    for command in commands:
        if "--db" not in command:
            assert cli(*(values.get(word, word) for word in shlex.split(command)))


def test_the_heading_names_the_columns_that_the_lines_have(saved, night):
    for file in (saved, night):
        heading, *rows = [line for line in cli("show", file, "--lang", "en").splitlines() if " | " in line]
        assert heading.count(" | ") == max(row.count(" | ") for row in rows)


def test_a_problem_in_full_leaves_out_debug_lines_and_a_ranking_of_one(night):
    text = cli("show", night, "--full", "--lang", "en")
    assert "[DEBUG]" in night.read_text("utf-8")
    assert "[DEBUG]" not in text
    assert not re.search(r"Ranking .*\n   \w", text)
    assert "Ranking" in text


def test_a_persons_list_quotes_each_root(saved):
    assert cli("show", saved, "--for", "li", "--lang", "en").count("   Root ") == 2


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_an_owner_that_is_not_proven_is_marked_in_every_list(format):
    cases = [case(f"c{n}", finding(f"f{n}", operator_at_fault=None), operator=f"Op{n}") for n in range(20)]
    lines = [line for line in render(report(*cases), format, "en").splitlines() if re.match(r"\W*(?:18|19)\b", line)]
    assert lines
    assert all("operator?" in line for line in lines)


def test_a_problem_whose_cases_passed_on_rerun_says_so(tmp_path):
    run = report(case("add_1", finding("aa11")), case("mul_1", finding("bb11")))
    run.cases[0].status, run.cases[0].flaky = "passed", True
    (tmp_path / "report.json").write_text(render(run, "json", "en"), "utf-8")
    marked = [line[:4] for line in cli("show", tmp_path, "--lang", "en").splitlines() if "passed on rerun" in line]
    assert marked == ["aa11"]
