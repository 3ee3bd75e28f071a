"""Tells from a record's `processName threadName` whose it is. A worker is named after its case and its phase."""

import re
from functools import lru_cache
from sys import intern

IDLE_WORKER = re.compile(r"D\d+P\d+|CompilePool\w*|[A-Za-z]*Process-\d+")
_MAIN_PROCESSES = frozenset({"MP", "MainProcess", "TestcaseManager"})


def case_and_phase(writer: bytes) -> tuple[str | None, str]:
    """The main process has no case, and an idle worker no phase either."""
    process, _, thread = writer.rpartition(b" ")
    if (case := _plain_name(process)) and (phase := _plain_phase(thread)):
        return case, phase
    return _with_spaces(writer)


@lru_cache(maxsize=1024)
def _plain_name(process: bytes) -> str | None:
    name = process.decode("utf-8", "replace")
    return None if " " in name or name in _MAIN_PROCESSES or IDLE_WORKER.fullmatch(name) else intern(name)


@lru_cache(maxsize=256)
def _plain_phase(thread: bytes) -> str | None:
    return None if thread.endswith(b")") else intern(thread.decode("utf-8", "replace"))


@lru_cache(maxsize=64)
def _with_spaces(writer: bytes) -> tuple[str | None, str]:
    """Both names can hold them."""
    text = writer.decode("utf-8", "replace")
    process, _, thread = text.partition(" ")
    if process in _MAIN_PROCESSES:
        return None, thread
    if IDLE_WORKER.fullmatch(process):
        return None, ""
    if text.endswith(")"):  # a foreign thread, such as `Thread-1 (run)`
        text = text.rpartition(" (")[0] or text
    process, _, thread = text.rpartition(" ")
    return intern(process) or None, intern(thread)
