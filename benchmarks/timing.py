"""Times whole processes, and refuses a time whose answer is wrong."""

import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from statistics import median

import psutil


@dataclass
class Job:
    """A shell command, and a test of what it prints."""

    command: str
    is_right: Callable[[str], bool]
    seconds: list[float] = field(default_factory=list)

    def run(self, watch: Callable[[subprocess.Popen], object] = subprocess.Popen.wait) -> float:
        with tempfile.TemporaryFile() as output, tempfile.TemporaryDirectory() as scratch:
            started = time.perf_counter()
            process = subprocess.Popen(self.command, shell=True, stdout=output, cwd=scratch)
            watch(process)
            seconds = time.perf_counter() - started
            output.seek(0)
            if process.wait() or not self.is_right(output.read().decode()):
                raise SystemExit(f"wrong answer from: {self.command}")
        return seconds

    @property
    def median(self) -> float:
        return median(self.seconds)

    def peak_megabytes(self) -> float:
        """Proportional set size of the process and its workers, sampled in a run of its own."""
        peaks = [0]

        def sample(process: subprocess.Popen) -> None:
            while process.poll() is None:
                with suppress(psutil.Error):
                    top = psutil.Process(process.pid)
                    peaks.append(sum(each.memory_full_info().pss for each in (top, *top.children(recursive=True))))
                time.sleep(0.02)

        self.run(sample)
        return max(peaks) / 1e6


def side_by_side(jobs: list[Job], repeats: int) -> None:
    """Takes turns, so that a busy moment hits all alike. The first round only warms the caches."""
    for round in range(repeats + 1):
        for job in jobs:
            seconds = job.run()
            if round:
                job.seconds.append(seconds)


def quoted(*words: object) -> str:
    return shlex.join(map(str, words))
