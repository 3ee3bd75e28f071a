"""Sharing the work among processes changes nothing but the time."""

import os
import signal

import pytest

import analyzer
from analyzer.parsers import sharing
from analyzer.records import workers
from analyzer.sources import blocks
from tests.ttk_builder import nightly, write

QUIET = "[INFO] RUNTIME(7,python):2026-01-02-03:04:05.100.200 [api.cc:1]7 Launch:task sent, error count 0\n"
CHATTER = "(Server pid=7) INFO 01-02 03:04:05 [log.py:1] step done in 3 ms\n"
FAILURE = (
    'Traceback (most recent call last):\n  File "a.py", line 3, in main\n    step()\n'
    "RuntimeError: call aclnnMul failed, detail:EZ9999: Inner Error!\n"
    "EZ9999: [PID: 7] 2026-01-02-03:04:05.100.200 Op Mul does not has any binary.\n"
)


@pytest.fixture
def alone_and_shared(monkeypatch):
    def both(path):
        alone = analyzer.analyze(path)
        for module in (sharing, workers):
            monkeypatch.setattr(module, "worker_count", lambda: 2)
        monkeypatch.setattr(blocks, "BLOCK_SIZE", 40_000)
        for name in ("WORTH_SHARING", "BATCH", "STRETCH"):
            monkeypatch.setattr(sharing, name, 100_000)
        return alone, analyzer.analyze(path)

    return both


def test_a_run_of_many_files(tmp_path, alone_and_shared):
    write(nightly(60, 0.3, seed=3), tmp_path)
    alone, shared = alone_and_shared(tmp_path)
    assert alone.groups
    assert shared == alone


@pytest.mark.parametrize("lines", [0, 1500])
def test_case_logs_count_where_the_console_lacks_them(tmp_path, alone_and_shared, lines):
    console = write(nightly(60, 0.3, seed=3), tmp_path, parts={"console", "logs"}).console
    console.write_text("".join(console.read_text().splitlines(keepends=True)[:lines]) + CHATTER * 2000)
    alone, shared = alone_and_shared(tmp_path)
    assert len(shared.cases) >= 60
    assert shared == alone


def test_one_console_log(tmp_path, alone_and_shared):
    alone, shared = alone_and_shared(write(nightly(120, 0.3, seed=4), tmp_path, parts={"console"}).console)
    assert shared == alone


@pytest.mark.parametrize("filler", [QUIET, CHATTER])
def test_one_long_log(tmp_path, alone_and_shared, filler):
    (tmp_path / "job.log").write_text(filler * 5000 + FAILURE + filler * 3000)
    alone, shared = alone_and_shared(tmp_path)
    assert shared.cases[0].findings[0].root.line == 5005
    assert shared == alone


def test_a_killed_worker_is_an_error_and_no_hang(monkeypatch):
    monkeypatch.setattr(workers, "worker_count", lambda: 2)
    with pytest.raises(analyzer.TriageError, match="worker"):
        list(workers.forked_map(lambda _: os.kill(os.getpid(), signal.SIGKILL), range(3)))
