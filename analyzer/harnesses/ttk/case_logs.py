"""The two logs that the newer ttk keeps for each case, in log/{route}/{case}/."""

from collections import defaultdict
from collections.abc import Iterator

from analyzer.harnesses.ttk.cells import read_cell
from analyzer.harnesses.ttk.events import ROUTES, Result, Verdict
from analyzer.harnesses.ttk.file import TtkFile
from analyzer.harnesses.ttk.runs import folder_of, is_related
from analyzer.logs.file import InputFile
from analyzer.logs.prefixes import record_time

LOG, COMPARE_LOG = "ttk.log", "ttk-compare.log"


def is_case_log(name: str) -> bool:
    return name.rpartition("/")[2] in (LOG, COMPARE_LOG)


def checkout_of(name: str) -> str:
    """The folder that holds `log/`; for any other file, its own."""
    parts = name.split("/")
    if len(parts) < 3 or parts[-3] not in ROUTES:
        return folder_of(folder_of(name)[:-1]) if parts[-1] == LOG else folder_of(name)
    above = parts[:-4] if parts[-4:-3] == ["log"] else parts[:-3]
    return "/".join([*above, ""])


def case_of(name: str) -> str:
    return name.rpartition("/")[0].rpartition("/")[2]


def mere_copies(openings: dict[str, bytes], parts: list[tuple[InputFile, TtkFile]]) -> Iterator[str]:
    """The logs of the cases that a console shows to have simply passed, and the compare logs of those in which it shows
    nothing to differ. They hold nothing more."""
    results: dict[str | None, list[tuple[str, str, str]]] = defaultdict(list)
    troubled, differing = set(), set()
    for console, part in parts:
        folder = folder_of(console.name)
        for event in part.events:
            if isinstance(event, Verdict):
                if event.logged and console.first_time:
                    results[event.case].append((folder, console.first_time, event.logged))
                if not event.result.is_flawless:
                    troubled.add(event.case)
                    differing.add(event.case if _may_differ(event.result) else None)
            elif event.kind not in ("inputs", "definition", "finished", "run"):
                troubled.add(event.case)
    for name, opening in openings.items():
        if (case := case_of(name)) in differing:
            continue
        # A later run, whose console is not here, may have written it anew.
        begun = record_time(opening)
        for folder, since, until in results.get(case, ()):
            if since <= begun <= until and (not folder or is_related(folder, checkout_of(name))):
                yield name.removesuffix(LOG) + COMPARE_LOG
                yield from () if case in troubled else (name,)


def _may_differ(result: Result) -> bool:
    readings = [read_cell(cell.value) for cell in result.cells.values()]
    return any(each.compared and not each.is_perfect for each in readings) or not any(each.errors for each in readings)
