"""The console repeats each case's own log. For a case that passed without complaint, parsing one of them is enough."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import stringzilla

from analyzer.parsers.sifting import log_digest
from analyzer.records import lazy
from analyzer.records.events import Event, ParsedFile
from analyzer.sources.streams import HEAD
from analyzer.sources.walking import File

CASE_LOGS = ("/ttk.log", "/ttk-compare.log")
MAX_SIZE = 1 << 20

_COMPLAINTS = (b"[ERROR]", b"[WARNING]", b"[CRITICAL]")
_PASSED = lazy.pattern(rb"\| STATUS +\| +\| +\| PASS")
_LAST_RECORD = lazy.pattern(rb"([\d :-]{19}),(\d{3}) \[INFO\] \[(\d{1,10}) ")

Moment = tuple[int | None, str | None]  # the pid and time of a result record


class Echo(NamedTuple):
    """A case's folder, read but not parsed. It needs parsing only if no other file has this result."""

    result: Moment
    started: str
    files: list[tuple[str, int, str]]  # name, size and digest

    def unparsed(self, case: str) -> Iterator[ParsedFile]:
        """The files, with the one thing that the console lacks: when the worker took up the case."""
        for name, size, digest in self.files:
            start = [Event("phase", name, 1, "", pid=self.result[0], case=case, logged=self.started)]
            yield ParsedFile(name, start if name.endswith(CASE_LOGS[0]) else [], size, digest, is_log=False)


def as_echo(folder: list[File]) -> Echo | None:
    """None unless the case's log holds no complaint and ends in a PASS."""
    contents = {}
    for file in folder:
        try:
            with open(file.path, "rb", 0) as raw:  # noqa: PTH123
                contents[file.name] = raw.read(file.size + 1)
        except OSError:
            return None
    log = next((data for name, data in contents.items() if name.endswith(CASE_LOGS[0])), b"")
    record = _LAST_RECORD.match(log, max(log.rfind(b" [INFO] [") - 23, 0))
    if (
        not record
        or not _PASSED.search(log, record.end())
        or any(stringzilla.contains(log, level) for level in _COMPLAINTS)
    ):
        return None
    if not log[:4].isdigit() or any(len(contents[file.name]) != file.size for file in folder):
        return None  # not as ttk wrote it, or still being written
    moment = int(record[3]), f"{record[1].decode()}.{record[2].decode()}"
    files = [(name, len(data), log_digest(data[:HEAD], data.removesuffix(b"\n"))) for name, data in contents.items()]
    return Echo(moment, log[:23].decode("latin-1").replace(",", "."), files)


def flawless_results(files: Iterable[ParsedFile]) -> dict[Moment, str]:
    """The case of each."""
    return {
        (event.pid, event.logged): event.case
        for file in files
        for event in file.events
        if event.kind == "result" and event.case and event.data and event.data.get("flawless")
    }
