"""The console repeats each case's own log, and parsing one of them is enough.

For a case that passed without complaint that is the console. For any other it is its own log, which evidence points at.
"""

import os
from collections import defaultdict
from typing import NamedTuple

import stringzilla

from analyzer.parsers.prefixes import record_time
from analyzer.records import lazy
from analyzer.records.events import Event, ParsedFile
from analyzer.sources.walking import File

CASE_LOGS = ("/ttk.log", "/ttk-compare.log")
MAX_SIZE = 1 << 20

_PASSED = lazy.pattern(rb"\n(?:\| STATUS +\| +\| +\| |STATUS: )PASS")
_COMPLAINTS = (b"[ERROR]", b"[WARNING]", b"[CRITICAL]")
_LAST_RECORD = lazy.pattern(rb"[\d :-]{19},\d{3} \[INFO\] \[(\d{1,10}) ")

Moment = tuple[int | None, str | None]  # the pid and time of a result record


class Echo(NamedTuple):
    """A case's folder, read but not parsed. It needs parsing only if no other file has this result."""

    result: Moment
    started: str
    log: str  # the name of its ttk.log
    files: int
    size: int


def has_passed(record: bytes) -> bool:
    """By e2e's verdict alone: other routes hide failures behind theirs."""
    return _PASSED.search(record, stringzilla.find(record, b"STATUS") - 3) is not None


def is_case_log(file: File) -> bool:
    return 0 < file.size < MAX_SIZE and file.name.endswith(CASE_LOGS)


def case_folders(files: list[File]) -> tuple[list[list[File]], list[File]]:
    """The logs of each case, and the other files."""
    folders: dict[str, list[File]] = defaultdict(list)
    others: list[File] = []
    for file in files:
        (folders[file.name.rpartition("/")[0]] if is_case_log(file) else others).append(file)
    return list(folders.values()), others


def as_echo(folder: list[File]) -> Echo | None:
    """None unless the case's log holds no complaint and ends in a PASS."""
    contents = {file.name: _content(file) for file in folder}
    name = next((name for name in contents if name.endswith(CASE_LOGS[0])), "")
    if not name or not (moment := _clean_pass(contents[name])) or not all(contents.values()):
        return None
    return Echo(moment, record_time(contents[name]), name, len(folder), sum(map(len, contents.values())))


class CaseLogs:
    """The cases' own logs, by the names of their folders."""

    def __init__(self, folders: list[list[File]]) -> None:
        logs = (file for folder in folders for file in folder if file.name.endswith(CASE_LOGS[0]))
        self._files = {file.name.rsplit("/", 2)[-2]: file for file in logs}

    def parsed_text(self, case: str) -> bytes:
        """The case's log if it is sure to be parsed, so that the console's copy of its records need not be."""
        log = _content(self._files[case]) if case in self._files else b""
        return b"" if _clean_pass(log) else log


def _content(file: File) -> bytes:
    """Nothing of a file that cannot be read or is still being written. The parser deals with those."""
    if file.held:
        stream = file.held()
        return stream.head + stream.read(file.size)
    try:
        descriptor = os.open(file.path, os.O_RDONLY)
        try:
            data = os.read(descriptor, file.size + 1)
        finally:
            os.close(descriptor)
    except OSError:
        return b""
    return data if len(data) == file.size else b""


def _clean_pass(log: bytes) -> Moment | None:
    record = _LAST_RECORD.match(log, max(stringzilla.rfind(log, b" [INFO] [") - 23, 0))
    if not record or not has_passed(log[record.end() :]):
        return None
    if not log[:4].isdigit() or not log.endswith(b"\n"):  # not as ttk wrote it
        return None
    if any(stringzilla.contains(log, level) for level in _COMPLAINTS):
        return None
    return int(record[1]), record_time(record[0])


def settle(echoes: list[Echo], files: list[ParsedFile]) -> list[Echo]:
    """Returns the echoes whose result no file has. A file that has it gains what it lacks: when the case began."""
    waiting = {echo.result: echo for echo in sorted(echoes, reverse=True)}  # workers finish in any order
    settled = set()
    for file in files:
        starts = []
        for event in file.events:
            if event.is_flawless and event.case and (echo := waiting.get((event.pid, event.logged))):
                starts.append(Event("phase", echo.log, 1, "", pid=event.pid, case=event.case, logged=echo.started))
                settled.add(echo.result)
        file.events[:0] = starts
    return [echo for echo in echoes if echo.result not in settled]
