"""The two logs that the newer ttk keeps for each case, in log/{route}/{case}/."""

import os
from collections import defaultdict
from collections.abc import Iterator

from analyzer.harnesses.ttk.events import ROUTES, TtkFile, Verdict
from analyzer.harnesses.ttk.runs import folder_of, is_related
from analyzer.logs.file import InputFile
from analyzer.logs.prefixes import record_time
from analyzer.sources.walking import File

LOG, COMPARE_LOG = "ttk.log", "ttk-compare.log"
_STAMP = 23


def is_case_log(name: str) -> bool:
    return name.rpartition("/")[2] in (LOG, COMPARE_LOG)


def checkout_of(name: str) -> str:
    """The folder that holds `log/`; for any other file, its own."""
    parts = name.split("/")
    if len(parts) < 3 or parts[-3] not in ROUTES:
        return folder_of(folder_of(name)[:-1]) if parts[-1] == LOG else folder_of(name)
    above = parts[:-4] if parts[-4:-3] == ["log"] else parts[:-3]
    return "".join(f"{part}/" for part in above)


def case_of(name: str) -> str:
    return name.rpartition("/")[0].rpartition("/")[2]


def mere_copies(waiting: list[File], parts: list[tuple[InputFile, TtkFile]]) -> Iterator[File]:
    """The logs of the cases that a console shows to have simply passed. They hold nothing more."""
    passes: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
    troubled = set()
    for console, part in parts:
        folder = folder_of(console.name)
        for event in part.events:
            if isinstance(event, Verdict) and event.result.is_flawless:
                if event.case and event.logged and console.first_time:
                    passes[event.case].append((folder, console.first_time, event.logged))
            elif event.kind not in ("inputs", "definition", "finished", "run"):
                troubled.add(event.case)
    by_name = {file.name: file for file in waiting}
    for file in waiting:
        case = case_of(file.name)
        if file.name.endswith(LOG) and case in passes and case not in troubled:
            # A later run, whose console is not here, may have written it anew.
            begun, checkout = _first_time(file), checkout_of(file.name)
            if any(since <= begun <= until and is_related(folder, checkout) for folder, since, until in passes[case]):
                yield file
                if compare_log := by_name.get(file.name.removesuffix(LOG) + COMPARE_LOG):
                    yield compare_log


def _first_time(file: File) -> str:
    if file.held:
        return record_time(file.held().head)
    try:
        descriptor = os.open(file.path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            return record_time(os.read(descriptor, _STAMP))
        finally:
            os.close(descriptor)
    except OSError:
        return ""
