"""However a log was saved, it gives the clean file's answer, or is unread."""

import ast
from pathlib import Path

import pytest

import analyzer
from analyzer.records.wording import translated

LOG = "开始执行用例 add_01\n加载模型完成\n未通过：精度比对不通过，最大误差 0.52 超过阈值 0.001\n退出\n"
SAVED = {
    "gb18030": LOG.encode("gb18030"),
    "gb18030, cut inside a character": LOG.encode("gb18030")[:-2],
    "two encodings": b"".join(
        line.encode("gb18030" if n % 2 == 0 else "utf-8") for n, line in enumerate(LOG.splitlines(True))
    ),
    "utf-8 with a stray byte": LOG.encode().replace(b"add_01", b"add_01\xff"),
    "utf-16": (LOG + "finished").encode("utf-16"),
    "bare CR": LOG.replace("\n", "\r").encode(),
    "no-break spaces": LOG.replace(" ", "\xa0").encode(),
}


def root_of(folder, content):
    (folder / "a.log").write_bytes(content)
    (finding,) = analyzer.analyze(folder).cases[0].findings
    return finding.cause, finding.root.line, finding.root.text


@pytest.mark.parametrize("how", SAVED)
def test_a_log_as_it_was_saved(tmp_path, how):
    assert root_of(tmp_path, SAVED[how]) == root_of(tmp_path, LOG.encode())


def test_a_progress_bar_is_no_line_end(tmp_path):
    bar = "".join(f"\r{n}%|█████| {n}/100" for n in range(900))
    assert root_of(tmp_path, f"{bar}\n{LOG}".encode())[1] == 4


def test_a_log_that_is_not_text_is_unread_in_the_language_of_the_report(tmp_path):
    (tmp_path / "a.log").write_bytes(bytes(range(256)) * 9)
    (tmp_path / "b.log").write_text("all good\n")
    (unread,) = analyzer.analyze(tmp_path, lang="zh").unread
    assert (unread.file, unread.reason) == ("a.log", "文件名像日志，内容却不是文本")


def test_every_reason_for_an_unread_file_has_its_chinese():
    reasons = [
        "".join(part.value if isinstance(part, ast.Constant) else "7" for part in getattr(text, "values", [text]))
        for package in ("sources", "logs", "harnesses")
        for file in (Path(analyzer.__file__).parent / package).rglob("*.py")
        for call in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(call, ast.Call)
        and getattr(call.func, "id", "") in ("UnreadableError", "CutOffError", "LimitError")
        for text in call.args[:1]
        if isinstance(text, ast.Constant | ast.JoinedStr)
    ]
    assert len(reasons) > 15
    assert [reason for reason in reasons if translated(reason, "unread", "zh") == reason] == []
