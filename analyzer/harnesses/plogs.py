"""The plog and device logs, by the process that wrote them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter

from analyzer.logs.file import InputFile
from analyzer.records import lazy
from analyzer.records.entries import Entry
from analyzer.records.times import shifted

LOOK_BACK = 30  # seconds of plog before an error whose work has no known start
LOOK_AHEAD = 2  # a kernel's own assertion is printed after the fault has been reported
MAX_JOINED = 400

_NAME = lazy.pattern(r"(?:^|/)(?:plog|device(?:-app)?)-(\d{1,10})_[^/]*$")
_time = attrgetter("time")


class Process:
    def __init__(self, pid: int, files: list[InputFile]) -> None:
        self.files = files
        self.entries = sorted((entry for file in files for entry in file.entries), key=lambda entry: entry.time or "~")
        self.errors = [entry for entry in self.entries if entry.time and entry.level == "error"]
        self.pids = {pid} | {entry.pid for entry in self.entries if entry.pid and "plog-" in entry.file}


class Plogs:
    def __init__(self, files: list[InputFile]) -> None:
        by_pid: dict[int, list[InputFile]] = defaultdict(list)
        for file in files:
            if file.is_log and not file.parts and (name := _NAME.search(file.name)):
                by_pid[int(name[1])].append(file)
        self.processes = [Process(pid, group) for pid, group in sorted(by_pid.items())]
        self._by_pid = {pid: process for process in self.processes for pid in process.pids}
        self._claimed: set[int] = set()

    def claim(self, pids: Iterable[int]) -> None:
        """These processes ran a harness's tests, so their plogs are no cases of their own."""
        self._claimed.update(pids)

    def unclaimed(self) -> list[Process]:
        return [process for process in self.processes if self._claimed.isdisjoint(process.pids)]

    def errors(self, pid: int, since: str, until: str) -> list[Entry]:
        lines = self._by_pid[pid].errors if pid in self._by_pid else []
        first = bisect_left(lines, since, key=_time)
        return lines[first : min(bisect_left(lines, until, first, key=_time), first + MAX_JOINED)]

    def errors_around(self, entries: list[Entry]) -> list[Entry]:
        """What the processes that printed these entries logged meanwhile, and shortly before."""
        stamps = [entry.time for entry in entries if entry.time and entry.pid]
        if not stamps or not self.processes:
            return []
        since, until = shifted(min(stamps), -LOOK_BACK), shifted(max(stamps), LOOK_AHEAD)
        pids = dict.fromkeys(entry.pid for entry in entries if entry.pid and entry.kind != "plog")
        return [line for pid in pids for line in self.errors(pid, since, until)]
