import re

from tests.history.helpers import cli


def test_a_chinese_batch_has_no_english_and_stores_the_same_verdicts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    root = tmp_path / "1"
    (root / "2").mkdir(parents=True)
    (root / "2/console.log").write_text("ModuleNotFoundError: No module named 'tbe'\n")
    (root / "3").mkdir()
    (root / "4.gz").write_bytes(b"\x1f\x8b\x08\0")
    (root / "5").touch()
    said = {lang: cli("batch", "1", "--db", lang, "--workers", 1, "--lang", lang) for lang in ("en", "zh")}
    assert said["zh"].startswith("运行：新增 1 次，2 次无法分析。")
    assert re.findall("[a-z]{3,}", said["zh"].replace(str(root), "")) == []
    pages = [cli("history", "report", "--db", db, "--lang", "en") for db in said]
    assert pages[0] == pages[1]
    assert "1 unchanged" in cli("batch", "1", "--db", "zh", "--workers", 1, "--lang", "en")
