"""The command line as a process: standard input, pipes, Ctrl-C and bad input."""

import gzip
import json
import os
import signal
import subprocess
import sys

import pytest

from analyzer import Report, cli
from tests.inputs.packing import rows_of, tar, workbook, zipped
from tests.inputs.texts import CHAINED, CONSOLE, PLOG, RESULTS, answer, clean, fill

COMMAND = [sys.executable, "-m", "analyzer"]


def _run(*arguments, **options):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([*COMMAND, *map(str, arguments)], check=False, **streams)


PIPED = {
    "text": (CHAINED, bytes),
    "tar.gz": (CONSOLE, lambda data: gzip.compress(tar({"a": data}))),
    "zip": (PLOG, lambda data: zipped({"a": data})),
    "xlsx": (RESULTS, lambda data: workbook(rows_of(data.decode()))),
}


@pytest.mark.parametrize(("kind", "path"), [*((kind, "-") for kind in PIPED), ("text", "/dev/stdin")])
def test_standard_input(kind, path):
    text, pack = PIPED[kind]
    done = _run("analyze", path, "--format=json", input=pack(text.encode()))
    assert answer(Report.model_validate_json(done.stdout)) == clean(text)


@pytest.mark.parametrize(("command", "path"), [("analyze", "gone\nfor good"), ("analyze", "-"), ("events", ".")])
def test_nothing_to_read_is_one_line(command, path, tmp_path):
    done = _run(command, path if path == "-" else tmp_path / path, input=b"")
    assert (done.returncode, done.stdout, done.stderr.count(b"\n")) == (2, b"", 1)


def test_events(tmp_path):
    fill(tmp_path, {"console.log.gz": gzip.compress(CONSOLE.encode("utf-16")), "cut.gz": b"\x1f\x8b\x08"})
    done = _run("events", tmp_path)
    events = [json.loads(line) for line in done.stdout.splitlines()]
    root = next(event for event in events if "not implemented for DT_BOOL" in event["message"])
    assert (root["file"], root["case"], root["mode"]) == ("console.log.gz", "加法_02", "eager")
    assert root["pid"]
    assert root["time"].startswith("2026-11-10")
    assert root["text"] in CONSOLE.split("\n")[root["line"] - 1]
    assert (done.returncode, done.stderr) == (0, b"cann-triage: cut.gz: it is cut off\n")


@pytest.mark.parametrize("arguments", ["analyze -", "events -", "schema", "patterns list", "explain EZ1001", "--help"])
def test_closed_pipe_is_quiet(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = _run(*arguments.split(), input=CONSOLE.encode(), stdout=writer)
    os.close(writer)
    assert done.stderr == b""
    assert done.returncode == 0 or arguments == "--help"


@pytest.mark.parametrize("command", ["analyze", "events"])
def test_ctrl_c_is_quiet(command):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [*COMMAND, command, "-"], preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **pipes
    ) as process:
        process.stdin.write(PLOG.encode() * 200)  # more than a pipe holds, so it is reading when this returns
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert (process.communicate(), process.returncode) == ((b"", b""), 130)


def test_bug_is_one_line_with_a_status_of_its_own(monkeypatch, capsys):
    monkeypatch.setattr(cli, "build_app", lambda _: {}["key"])
    with pytest.raises(SystemExit, match="70"):
        cli.main()
    assert "a bug of ours: KeyError('key')" in capsys.readouterr().err
