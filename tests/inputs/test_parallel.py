"""Sharing the work among processes changes nothing but the time."""

import gc
import os
import random
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import analyzer
from analyzer.harnesses import parallel
from analyzer.records import workers
from analyzer.sources import blocks, in_memory
from analyzer.sources.walking import list_files
from tests.inputs import packing
from tests.ttk_builder import Case, Crashes, Run, failures, nightly, write

QUIET = "[INFO] RUNTIME(7,python):2026-01-02-03:04:05.100.200 [api.cc:1]7 Launch:task sent, error count 0\n"
CHATTER = "(Server pid=7) INFO 01-02 03:04:05 [log.py:1] step done in 3 ms\n"
FAILURE = (
    'Traceback (most recent call last):\n  File "a.py", line 3, in main\n    step()\n'
    "RuntimeError: call aclnnMul failed, detail:EZ9999: Inner Error!\n"
    "EZ9999: [PID: 7] 2026-01-02-03:04:05.100.200 Op Mul does not has any binary.\n"
)


PACKERS = {"zip": packing.zipped, "tar.gz": lambda files: packing.COMPRESSORS["gz"](packing.tar(files))}


@pytest.fixture
def share(monkeypatch):
    """From its call on, small inputs are treated as large ones."""

    def start(cores=2):
        for module in (parallel, workers):
            monkeypatch.setattr(module, "worker_count", lambda: cores)
        monkeypatch.setattr(blocks, "BLOCK_SIZE", 40_000)
        for name in ("WORTH_SHARING", "BATCH", "STRETCH"):
            monkeypatch.setattr(parallel, name, 100_000)
        monkeypatch.setattr(in_memory, "WORTH_OPENING", 1)

    return start


@pytest.fixture
def alone_and_shared(share):
    def both(path, cores=2):
        alone = analyzer.analyze(path)
        share(cores)
        return alone, analyzer.analyze(path)

    return both


def packed_run(folder, kind, **more):
    write(nightly(40, 0.3, seed=5), run := folder / "run")
    files = {str(file.relative_to(run)): file.read_bytes() for file in sorted(run.rglob("*")) if file.is_file()}
    (archive := folder / f"run.{kind}").write_bytes(PACKERS[kind](files | more))
    return archive


@pytest.mark.parametrize("cores", [1, 2, 5])
@pytest.mark.parametrize("parts", [{"console", "logs", "results", "table", "plogs"}, {"results", "plogs"}])
def test_a_run_of_many_files(tmp_path, alone_and_shared, parts, cores):
    write(nightly(60, 0.5, seed=3), tmp_path, parts=parts)
    alone, shared = alone_and_shared(tmp_path, cores)
    assert alone.groups
    assert shared == alone


def test_a_cascade_is_traced_across_workers(tmp_path, alone_and_shared):
    cases = [Case("abs_01", "torch.abs", eager=failures.core_fault("Abs")), Case("add_01"), Case("add_02")]
    write(Run(cases), tmp_path)
    alone, shared = alone_and_shared(tmp_path)
    assert [case.findings[0].caused_by for case in shared.cases] == [None, "abs_01", "abs_01"]
    assert shared == alone


@pytest.mark.parametrize("seed", range(3))
def test_the_console_counts_where_a_case_log_is_cut_or_lost(tmp_path, alone_and_shared, seed):
    write(nightly(40, 0.6, seed=seed), tmp_path, parts={"console", "logs"})
    chance = random.Random(seed)
    for log in sorted(tmp_path.rglob("ttk.log")):
        content = log.read_bytes()
        log.write_bytes(content[: chance.choice([0, chance.randrange(len(content)), len(content)])])
    alone, shared = alone_and_shared(tmp_path)
    assert sum(case.status == "failed" for case in shared.cases) == 24
    assert shared == alone


def test_stderr_goes_to_the_next_complaint_even_if_that_is_parsed_elsewhere(tmp_path, alone_and_shared):
    cases = [Case("add_01", outcome=failures.dtype_rejected("aclnnAdd", "DT_BOOL")), Case("add_02", eager=Crashes(11))]
    console = write(Run([*cases, *(Case(f"mul_{n}") for n in range(9))]), tmp_path).console
    lines = console.read_text().splitlines(keepends=True)
    first_error = next(at for at, line in enumerate(lines) if "[ERROR] [" in line)
    lines.insert(first_error, "terminate called after throwing an instance of 'std::bad_alloc'\n")
    console.write_text("".join(lines))
    alone, shared = alone_and_shared(tmp_path)
    assert [case.findings[0].cause for case in shared.cases[:2]] == ["dtype_unsupported", "process_crash"]
    assert shared == alone


@pytest.mark.parametrize("kind", PACKERS)
def test_an_archive_of_many_files(tmp_path, alone_and_shared, kind):
    archive = packed_run(
        tmp_path, kind, **{"dump.bin": bytes(range(256)), "old.log.gz": packing.COMPRESSORS["gz"](FAILURE.encode())}
    )
    alone, shared = alone_and_shared(archive)
    assert all(file.held for file in in_memory.with_archives_opened(list_files([archive])))
    assert (len(shared.cases), shared.run.binary_files) == (41, 1)
    assert shared == alone


@pytest.mark.parametrize("limit", ["MAX_HELD", "FREE_SIZE"])
def test_an_archive_too_large_to_hold_is_read_in_place(tmp_path, alone_and_shared, monkeypatch, limit):
    archive = packed_run(tmp_path, "tar.gz")
    monkeypatch.setattr(in_memory, limit, 100)
    alone, shared = alone_and_shared(archive)
    assert [Path(file.path) for file in in_memory.with_archives_opened(list_files([archive]))] == [archive]
    assert shared == alone


def test_a_cut_archive_of_many_files(tmp_path, alone_and_shared):
    archive = packed_run(tmp_path, "tar.gz")
    archive.write_bytes(archive.read_bytes()[:-9000])
    alone, shared = alone_and_shared(archive)
    assert shared.unread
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
        list(workers.parallel_map(lambda _: os.kill(os.getpid(), signal.SIGKILL), range(3)))


def test_results_come_in_order(monkeypatch):
    monkeypatch.setattr(workers, "worker_count", lambda: 4)
    assert list(workers.parallel_map(abs, range(-200, 0))) == list(range(200, 0, -1))


def test_a_library_call_leaves_the_process_alone(tmp_path, share):
    write(nightly(20, 0.5, seed=3), tmp_path)
    share()
    before, during = (gc.isenabled(), sys.getswitchinterval()), set()
    analyzer.analyze(tmp_path, progress=lambda *_: during.add((gc.isenabled(), sys.getswitchinterval())))
    assert during == {before}


def test_logs_that_differ_only_in_the_middle_are_two_runs(tmp_path):
    digests = set()
    for word in ("task", "item"):
        (tmp_path / "job.log").write_text(QUIET * 500 + QUIET.replace("task", word) + QUIET * 500)
        digests.add(analyzer.analyze(tmp_path).run.digest)
    assert len(digests) == 2


def test_an_item_that_kills_its_worker_costs_only_itself():
    def work(item):
        return os.kill(os.getpid(), signal.SIGKILL) if item == 3 else item

    assert list(workers.isolated_map(work, range(7), 2, lambda item: "fatal")) == [0, 1, 2, "fatal", 4, 5, 6]


def test_a_program_ends_though_it_left_workers_halfway_through_their_results():
    program = """
from analyzer.records.workers import parallel_map
for _ in range(5):
    results = parallel_map(bytes, [20_000_000] * 8)
    next(results)
    results.close()
"""
    assert subprocess.run([sys.executable, "-c", program], timeout=120).returncode == 0
