"""A log as machines and people really leave it gives the clean log's answer."""

import json
import re

import pytest

from analyzer import analyze
from analyzer.sources import blocks
from tests.inputs.texts import CHAINED, CONSOLE, LAYOUTS, LOGS, PLOG, TICKET, analyze_bytes, answer, clean

_MESSAGE_START = rb"(?m)^(?=2026-|\[ERROR\] [A-Z]|Traceback|ModuleNot)"
BAR = b"".join(b"\r%3d%%|\xe2\x96\x88  | %d/100 [00:01<00:02, 9.1it/s]" % (step, step) for step in range(100))


def _before_each_line(data, extra):
    return b"".join(extra + line for line in data.splitlines(keepends=True))


# Each change, and the number of lines that it puts before the text.
CHANGES = {
    "crlf": (lambda data: data.replace(b"\n", b"\r\n"), 0),
    "crlf from a terminal": (lambda data: data.replace(b"\n", b"\r\r\n"), 0),
    "byte-order mark": (lambda data: b"\xef\xbb\xbf" + data, 0),
    "utf-16": (lambda data: data.decode().replace("\n", "\r\n").encode("utf-16"), 0),
    "utf-16 big-endian": (lambda data: ("\ufeff" + data.decode()).encode("utf-16-be"), 0),
    "progress bar on its own line": (lambda data: BAR * 20 + b"\n" + data, 1),
    "progress bar overwritten by each message": (lambda data: re.sub(_MESSAGE_START, BAR[:120] + b"\r", data), 0),
    "hole at the start": (lambda data: bytes(3 << 20) + data, 0),
    "short hole at the start": (lambda data: bytes(4000) + data, 0),
    "hole as long as the head": (lambda data: bytes(8190) + data, 0),
    "nul runs": (lambda data: _before_each_line(data, bytes(40)), 0),
    "short nul runs": (lambda data: _before_each_line(data, bytes(8)), 0),
    "nul run at the end": (lambda data: data + bytes(1 << 20), 0),
    "stray bytes": (lambda data: b"caf\xe9 \xff\xfe\x80\n" + data + b"\xc3\n", 1),
    "stray bytes like a utf-16 mark": (lambda data: b"\xff\xfe\x80 started\n" + data, 1),
    "raw tensor printed": (lambda data: bytes(range(256)).replace(b"\n", b"") * 12 + b"\n" + data, 1),
    "no final newline": (lambda data: data.rstrip(b"\n"), 0),
    "cut in the next record": (lambda data: data + b"[INFO] RUNTIME(4242,python3):2026-03-02-10:1", 0),
    "cut in a character": (lambda data: data + "完成".encode()[:4], 0),
    "blank lines first": (lambda data: b"\n" * 9000 + data, 9000),
}


@pytest.mark.parametrize("log", LOGS)
@pytest.mark.parametrize("change", CHANGES)
def test_changed_log(log, change):
    changed, shift = CHANGES[change]
    assert answer(analyze_bytes(changed(LOGS[log].encode())), shift) == clean(LOGS[log])


@pytest.mark.parametrize("log", ["traceback", "plog", "console"])
def test_line_of_30_megabytes(log):
    assert answer(analyze_bytes(b"0.5, " * 6_000_000 + b"\n" + LOGS[log].encode()), 1) == clean(LOGS[log])


def test_error_at_the_end_of_a_long_line():
    error = "ModuleNotFoundError: No module named 'tbe'\n"
    report = analyze_bytes("x" * 3_000_000 + " " + error)
    assert answer(report) == clean(error)
    assert "No module named 'tbe'" in report.cases[0].findings[0].root.text


@pytest.mark.parametrize("log", LOGS)
@pytest.mark.parametrize("name", ["nohup", "a.csv", "a.bin", "a.log.gz", "a.py", "昨晚 的 日志.txt", "caf\udce9.log"])
def test_any_name(log, name):
    report = analyze_bytes(LOGS[log], name)
    assert answer(report) == clean(LOGS[log])
    assert report.model_dump_json()


@pytest.mark.parametrize("log", ["traceback", "chained", "ticket"])
def test_no_break_spaces_from_a_web_page(log):
    assert answer(analyze_bytes(LOGS[log].replace("Error: ", "Error:\xa0").replace(" for ", "\xa0for\xa0"))) == clean(
        LOGS[log]
    )


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_ticket_from_notepad(encoding):
    report = analyze_bytes(TICKET.encode(encoding))
    assert answer(report) == clean(TICKET)
    assert report.run.ticket["通路"] == "e2e"


@pytest.mark.parametrize("text", [*LAYOUTS.values(), CHAINED, PLOG], ids=[*LAYOUTS, "chained", "plog"])
@pytest.mark.parametrize("escape_all", [False, True])
def test_error_escaped_in_a_json_line(text, escape_all):
    line = json.dumps({"level": "error", "message": text, "host": "节点-1"}, ensure_ascii=escape_all)
    report = analyze_bytes(f'{{"level": "info", "message": "started"}}\n{line}\n')
    assert answer(report, lines=False) == clean(text, lines=False)
    assert report.cases[0].findings[0].root.line == 2


def test_console_cut_anywhere_never_passes_a_failed_case():
    failed = {name for name, status, *_ in clean(CONSOLE) if status == "failed"}
    data = CONSOLE.encode()
    for end in range(200, len(data), 397):
        assert not failed & {case.name for case in analyze_bytes(data[:end]).cases if case.status != "failed"}, end


@pytest.mark.parametrize("log", ["traceback", "plog"])
def test_log_cut_anywhere_after_its_root(log):
    text = LOGS[log]
    [(*_, [(cause, _, line, _)])] = clean(text)
    for end in range(len("".join(text.splitlines(keepends=True)[:line])), len(text), 23):
        [finding] = analyze_bytes(text[:end]).cases[0].findings
        assert (finding.cause, finding.root.line) == (cause, line), end


def test_log_that_is_still_being_written(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 1000)
    file, data = tmp_path / "console.log", CONSOLE.encode()
    file.write_bytes(data[:15000])

    def write_on(done, _total):
        with file.open("ab") as log:
            log.write(data[file.stat().st_size : done + 1500])

    assert answer(analyze(file, progress=write_on)) == clean(CONSOLE)
