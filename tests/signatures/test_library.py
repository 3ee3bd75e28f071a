import json
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from analyzer.cli import build_app
from analyzer.records.errors import TriageError
from analyzer.signatures import searching
from analyzer.signatures.library import load_library
from tests.signatures.writing import write


def test_specificity_decides_and_groups_become_facts(tmp_path):
    write(tmp_path, {"id": "a", "specificity": 90}, {"id": "b", "specificity": 91})
    first, second = load_library([tmp_path]).matches("widget refuses x1")[:2]
    assert (first.signature.id, second.signature.id, first.facts) == ("b", "a", {"param": "x1"})


def test_a_file_as_windows_and_macos_leave_it(tmp_path):
    file = write(tmp_path, {}, name="TEAM.TOML")
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    (tmp_path / "._TEAM.TOML").write_bytes(b"\0\5\xff")
    assert "team.widget" in load_library([tmp_path]).signatures


def test_a_broken_signature_stops_loading_with_its_place(tmp_path):
    write(tmp_path, {"pattern": "("})
    with pytest.raises(TriageError, match=r"team\.toml:5: pattern"):
        load_library([tmp_path])


def test_a_runaway_pattern_is_named_and_still_matches_short_messages(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(searching.Allowance, "FULL", 0.05)
    write(tmp_path, {"pattern": "widget refuses (?P<param>(?:x|xx)+)1"})
    library = load_library([tmp_path])
    assert library.matches("widget refuses " + "x" * 99 + " 1") == []
    assert library.too_slow == {"team.widget"} and "team.toml:1" in caplog.text
    assert library.matches("widget refuses x1")[0].signature.id == "team.widget"


@pytest.mark.parametrize(("cost", "tried"), [(0.0001, range(10_000, 10_001)), (0.05, range(1, 50))])
def test_many_slow_searches_add_up(monkeypatch, cost, tried):
    calls = []
    monkeypatch.setattr(searching, "search_within", lambda *call: (calls.append(call), cost))
    allowance = searching.Allowance()
    for _ in range(10_000):
        allowance.search("", "x" * 200)
    assert len(calls) in tried


def test_a_search_that_was_only_kept_waiting_is_tried_again(monkeypatch):
    def search(text, timeout):
        if timeout < 50:
            raise TimeoutError
        return "found"

    monkeypatch.setattr(searching, "compiled", lambda _: SimpleNamespace(search=search))
    assert searching.search_within("", "", 10)[0] == "found"


def test_list(tmp_path):
    file = write(tmp_path, {})
    command = ["patterns", "list", "WIDGET", "--patterns", str(tmp_path)]
    assert "拒绝了" in CliRunner().invoke(build_app(), [*command, "--lang", "zh"]).stdout
    [listed] = json.loads(CliRunner().invoke(build_app(), [*command, "--format", "json"]).stdout)["signatures"]
    assert (listed["id"], listed["file"], listed["line"]) == ("team.widget", str(file), 1)
