"""Writes the inputs of the benchmark, once, into a working folder."""

import gzip
import random
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from benchmarks import suite_logs
from tests.ttk_builder import nightly, write

SERVING_ERROR = "(Worker pid=7) ERROR 01-02 03:04:05 [worker.py:9] ModuleNotFoundError: No module named 'triton'\n"
_WORDS = "input output weight bias scale offset index mask axis group stride window cache block head token".split()  # noqa: SIM905


class Workloads:
    def __init__(self, folder: Path, plog_source: Path) -> None:
        self.folder, self.plog_source = folder.resolve(), plog_source.resolve()

    def _made(self, name: str, make: Callable[[Path], object]) -> Path:
        target, draft = self.folder / name, self.folder / f"draft-{name}"
        if not target.exists():
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            make(draft)
            draft.rename(target)
        return target

    def small_plog(self) -> Path:
        source = self.plog_source / "plog" / "vector-2025"
        return self._made(
            "small", lambda folder: shutil.copytree(source, folder / "log", copy_function=shutil.copyfile)
        )

    def plog(self, mix: str, megabytes: int) -> Path:
        def make(folder: Path) -> None:
            file = folder / "debug" / "plog" / "plog-370_20261110000000000.log"
            subprocess.run(
                [sys.executable, self.plog_source / "tools/make_plog.py", mix, str(megabytes), file], check=True
            )

        return self._made(f"{mix}-{megabytes}", make)

    def ttk_run(self, cases: int, failing: float) -> Path:
        return self._made(f"ttk-{cases}-{failing}", lambda folder: write(nightly(cases, failing, seed=7), folder))

    def varied_ttk_run(self, cases: int) -> Path:
        """As in a generated case table, few cases have the same shape."""
        rng = random.Random(0)
        shapes = [tuple(rng.choices(range(1, 200), k=rng.randint(1, 4))) for _ in range(10 * cases)]
        return self._made(f"ttk-{cases}-varied", lambda folder: write(nightly(cases, seed=9, shapes=shapes), folder))

    def suite(self, file: str, tests: int) -> Path:
        def make(folder: Path) -> None:
            (folder / file).write_text(suite_logs.text_of(file, tests))

        return self._made(f"{file}-{tests}", make)

    def gzipped(self, folder: Path) -> Path:
        def make(target: Path) -> None:
            with next(folder.rglob("*.log")).open("rb") as plain, gzip.open(target / "log.gz", "wb", 6) as packed:
                shutil.copyfileobj(plain, packed)

        return self._made(f"{folder.name}-gzip", make)

    def archived(self, folder: Path, format: str) -> Path:
        made = self._made(f"{folder.name}-{format}", lambda to: shutil.make_archive(str(to / "run"), format, folder))
        return next(made.iterdir())

    def serving_log(self, megabytes: int) -> Path:
        """A model server's chatter, with one failure at its end."""

        def line(rng: random.Random) -> str:
            return (
                f"(APIServer pid=7) INFO 01-02 03:{rng.randrange(60):02}:{rng.randrange(60):02} [loggers.py:127] "
                f"Engine 000: Avg prompt throughput: {rng.random() * 999:.1f} tokens/s, Running: {rng.randrange(99)} "
                f"reqs, Waiting: {rng.randrange(9)} reqs, KV cache usage: {rng.random() * 99:.1f}%\n"
            )

        return self._made(f"serving-{megabytes}", lambda folder: _fill(folder, megabytes, line, SERVING_ERROR))

    def distinct_errors(self, megabytes: int) -> Path:
        """Error lines that differ in their words, not only in their numbers."""

        def line(rng: random.Random) -> str:
            name = "_".join(rng.choices(_WORDS, k=6))
            return f"ERROR 01-02 03:04:05 [ops.py:3] could not prepare {name} for {rng.choice(_WORDS)}, giving up\n"

        return self._made(f"distinct-{megabytes}", lambda folder: _fill(folder, megabytes, line, SERVING_ERROR))


def _fill(folder: Path, megabytes: int, line: Callable[[random.Random], str], last: str) -> None:
    rng, written = random.Random(0), 0
    with (folder / "server.log").open("w") as file:
        while written < megabytes * 1_000_000:
            written += file.write(line(rng))
        file.write(last)
