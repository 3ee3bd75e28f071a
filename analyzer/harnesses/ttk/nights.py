"""ttk never cleans its checkout. Tells the latest night's runs from what earlier nights left there."""

from collections import defaultdict

from analyzer.harnesses.ttk.events import Event, Verdict
from analyzer.harnesses.ttk.result_tables import base_name, is_output_of, may_be_its_log
from analyzer.harnesses.ttk.runs import LONGEST_PAUSE, TtkRun
from analyzer.records.attempts import LATEST_RERUN, is_rerun_name
from analyzer.records.times import shifted

LONGEST_NIGHT = 12 * 3600  # seconds from the start of one suite to that of another


def leftovers(runs: list[TtkRun], emptied: dict[str, list[str]]) -> set[TtkRun]:
    """`emptied` has each folder in which ttk keeps logs, with the cases whose log is empty."""
    by_folder = defaultdict(list)
    for run in runs:
        by_folder[run.folder].append(run)
    return {run for folder, together in by_folder.items() for run in _leftovers(together, emptied.get(folder))}


def _leftovers(runs: list[TtkRun], emptied: list[str] | None) -> list[TtkRun]:
    is_checkout = emptied is not None
    kept: list[TtkRun] = []
    left: list[TtkRun] = []
    for run in sorted((run for run in runs if run.first), key=lambda run: run.first or "", reverse=True):
        may_be_left = run.is_leftover_if_old or is_checkout
        (left if kept and may_be_left and _is_of_earlier_night(run, kept) else kept).append(run)
    undated = [run for run in runs if not run.first]
    overtaken = [run for run in undated if is_checkout and _was_overtaken(run, kept + left, set(emptied or ()))]
    return left + overtaken + [run for run in undated if _repeats(run, left)]


def _repeats(rows: TtkRun, earlier: list[TtkRun]) -> bool:
    """The older ttk's shards share their logs, so a table may fit their cases and yet no one run's."""
    shared = [run for run in earlier if len(run.consoles) > 1]
    return all(
        any(name in run.cases and may_be_its_log(run.cases[name], row) for run in shared)
        for name, row in rows.cases.items()
    )


def _is_of_earlier_night(run: TtkRun, later: list[TtkRun]) -> bool:
    following = later[-1]
    start = following.first or ""
    if not run.consoles and not run.table and following.has_start:
        return True  # a run empties the log of every case that it selects
    is_recent = start <= shifted(run.first or "", LATEST_RERUN) or all(map(is_named_as_rerun, later))
    if is_recent and all(is_rerun(each, run) for each in later):
        return False
    if start <= shifted(run.last or "", LONGEST_PAUSE):
        return False
    is_same_job = any(not run.cases.keys().isdisjoint(each.cases) for each in later)
    return is_same_job or start > shifted(run.first or "", LONGEST_NIGHT)


def _was_overtaken(rows: TtkRun, later: list[TtkRun], emptied: set[str]) -> bool:
    """Rows whose cases' logs have all been emptied or rewritten by other runs were written before those."""
    if rows.table and not rows.rows_after and any(is_output_of(rows.table, run) for run in later):
        return False
    logged = [run for run in later if run.has_start and run.has_case_logs]
    return all(name in emptied or any(name in run.cases for run in logged) for name in rows.cases)


def is_named_as_rerun(run: TtkRun) -> bool:
    """As the results of our own commands are."""
    return run.table is not None and is_rerun_name(base_name(run.table.name))


def is_rerun(run: TtkRun, night: TtkRun) -> bool:
    """It leaves out some case of the night, and most of its own had not passed there."""
    passed = {name for name, events in night.cases.items() if _has_passed(events)}
    is_whole = night.has_end or not night.consoles
    others = [name for name in run.cases if name not in night.cases]
    if (others and is_whole) or night.cases.keys() <= run.cases.keys():
        return False
    return 2 * len(passed.intersection(run.cases)) < len(run.cases)


def _has_passed(events: list[Event]) -> bool:
    return any(isinstance(event, Verdict) and event.result.is_flawless for event in events)
