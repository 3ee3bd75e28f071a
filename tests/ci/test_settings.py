from pathlib import Path

import pytest

from analyzer import analyze
from analyzer.ci.settings import load_settings
from analyzer.records.errors import TriageError
from analyzer.records.report import Run
from analyzer.render.formats import render
from tests import ttk_builder
from tests.render.reports import case, finding, report

EXAMPLE = Path(__file__).parents[2] / "examples/ci/cann-triage.toml"


@pytest.fixture
def load(tmp_path):
    def from_text(text, *assignments):
        (tmp_path / "s.toml").write_bytes(text.encode())
        return load_settings(tmp_path / "s.toml", assignments)

    return from_text


def test_the_example_fills_a_ticket(tmp_path):
    settings = load_settings(EXAMPLE)
    run = report(case("r1", finding("0123456789abcdef"), operator="Real", api="torch.real"))
    ticket = render(settings.applied_to(run), "cannbot", "zh")
    ttk_builder.write(
        ttk_builder.Run([ttk_builder.Case("r1", "torch.real", outcome=ttk_builder.WrongValues())]), tmp_path
    )
    (failed,) = analyze(tmp_path, command=settings.command).cases
    assert "\ngolden链接:https://git.example.com/golden/Real/real.py\n" in ticket
    assert "--plugin /home/CI/golden/torch.real/ " in failed.reproduce
    assert "\n开发责任人:math-team\nPL:math-lead\n" in ticket
    assert "https://git.example.com/issues/252" in ticket


def test_an_option_beats_the_environment_which_beats_the_file(load, monkeypatch):
    monkeypatch.setenv("CANN_TRIAGE_TICKET_TTK_VERSION", "env")
    monkeypatch.setenv("CANN_TRIAGE_TICKET_CANN_VERSION", "env")
    monkeypatch.setenv("CANN_TRIAGE_NEGATIVE_CASES", "*_neg,bad_*")
    text = "[ticket]\ngolden_version = 'file'\nttk_version = 'file'\ncann_version = 'file'"
    settings = load(text, "ticket.cann_version=option")
    ticket = settings.ticket
    assert (ticket.golden_version, ticket.ttk_version, ticket.cann_version) == ("file", "env", "option")
    assert settings.negative_cases == ["*_neg", "bad_*"]


def test_a_list_may_have_spaces_after_its_commas(load):
    assert load("", "negative_cases=*_neg, bad_*, ").negative_cases == ["*_neg", "bad_*"]


def test_what_the_logs_say_stands(load):
    run = report(run=Run(command="true command", ticket={"cann版本": "logged", "ttk版本": ""}))
    load("command = 'ours'\n[ticket]\ncann_version = 'ours'\nttk_version = 'ours'").applied_to(run)
    assert (run.run.command, run.run.ticket) == ("true command", {"cann版本": "logged", "ttk版本": "ours"})


def test_secrets_in_settings_are_masked(load):
    link = "'https://ci:hunter22@example.com/x'"
    settings = load(f"command = 'HF_TOKEN=hunter22 ttk'\nticket.case_link = {link}\nknown_issues.f1 = {link}")
    assert "hunter22" not in settings.applied_to(report(case("a", finding()))).model_dump_json()


def test_a_file_as_notepad_saves_it_with_unquoted_versions(load):
    ticket = load("\ufeff[ticket]\r\ncann_version = 20261109\r\nttk_version = 2026-11-09\r\n").ticket
    assert (ticket.cann_version, ticket.ttk_version) == ("20261109", "2026-11-09")


def test_folders_are_relative_to_the_file(load, tmp_path):
    assert load("patterns = ['ours']").patterns == [tmp_path / "ours"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("paterns = []", "unknown key 'paterns'; did you mean 'patterns'"),
        ("[ticket]\ncan_version = '1'", "'ticket.can_version'; did you mean 'cann_version'"),
        ("[owners.operator.Real]\nPL = 'x'", "'owners.operator.Real.PL'; did you mean 'pl'"),
        ("[owners.category.enviroment]\npl = 'x'", "did you mean 'environment'"),
        ("[ticket]\ncommand = 'x'", "'ticket.command' is in the wrong table"),
        ("[ticket]\ncann_version = 8.10", "ticket.cann_version: .*quotes"),
        ("patterns = 'one'", "patterns: Input should be a valid list"),
        ("command = ", "not valid TOML.*line 1"),
    ],
)
def test_a_mistake_is_named(load, text, said):
    with pytest.raises(TriageError, match=said):
        load(text)


def test_a_misspelt_override_is_named_but_a_pipelines_own_variable_is_not_ours(monkeypatch):
    monkeypatch.setenv("CANN_TRIAGE_VERSION", "1")
    with pytest.raises(TriageError, match="--set: unknown key 'comand'"):
        load_settings(None, ["comand=x"])
    monkeypatch.setenv("CANN_TRIAGE_COMAND", "x")
    with pytest.raises(TriageError, match="CANN_TRIAGE_COMAND"):
        load_settings(None)
