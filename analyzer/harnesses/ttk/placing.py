"""Gives every logged record to the one run that wrote it."""

from bisect import bisect_right
from collections import defaultdict

from analyzer.harnesses.ttk.case_logs import COMPARE_LOG, LOG, checkout_of
from analyzer.harnesses.ttk.events import Event
from analyzer.harnesses.ttk.file import TtkFile
from analyzer.harnesses.ttk.runs import (
    LONGEST_PAUSE,
    TtkRun,
    closeness,
    folder_of,
    is_related,
    runs_in,
    shapes_run,
    without_copies,
)
from analyzer.logs.file import InputFile
from analyzer.records.times import shifted

Parts = list[tuple[InputFile, TtkFile]]


class Placer:
    """Knows the runs that have a console. A record that fits none of them waits in `unplaced`, by its folder."""

    def __init__(self, logs: Parts) -> None:
        found = {file: runs_in(file, part) for file, part in logs}
        standing = without_copies([run for runs in found.values() for run in runs])
        self._own = {file: list(dict.fromkeys(map(standing.__getitem__, runs))) for file, runs in found.items()}
        self.runs = [run for run, first in standing.items() if run is first]
        self.unplaced: dict[str, list[Event]] = defaultdict(list)
        # A run's own console says which cases are its own in a log that it shares.
        for file, part in sorted(logs, key=lambda each: len(self._own[each[0]])):
            if self._own[file]:
                self._place_console(file, part)
        self._periods = {run: run.period() for run in self.runs}

    def has_runs(self, file: InputFile) -> bool:
        return bool(self._own.get(file))

    def _place_console(self, file: InputFile, part: TtkFile) -> None:
        runs = sorted(self._own[file], key=lambda run: run.first or "")
        opening = (runs[0].first or "") if runs[0].has_start else ""
        for event in part.events:
            if shapes_run(event) or not event.logged:
                continue
            if event.logged < opening:
                self.unplaced[folder_of(file.name)].append(event)
            else:
                (runs[0] if len(runs) == 1 else _among(runs, event)).add(event)

    def place(self, file: InputFile, events: list[Event]) -> None:
        """The records of a log that no main process wrote in."""
        checkout = checkout_of(file.name)
        if file.name.endswith(LOG) and len({event.case for event in events} - {None}) == 1:  # one run wrote it all
            batches = [events]
        else:
            batches = [[event] for event in events]
        for batch in batches:
            if run := self._writer(batch, checkout):
                run.has_case_logs |= file.name.endswith(LOG)
                for event in batch:
                    run.add(event)
            else:
                self.unplaced[checkout] += batch

    def place_if_known(self, file: InputFile, events: list[Event]) -> None:
        """Records that count only if a console shows the run that wrote them."""
        for event in events:
            run = self._writer([event], checkout_of(file.name))
            if run and any(each.pid == event.pid for each in run.cases.get(event.case or "", ())):
                run.add(event)

    def _writer(self, events: list[Event], checkout: str) -> TtkRun | None:
        first = next((event for event in events if event.case), events[0])
        time, pids = first.logged or "", {event.pid for event in events if event.pid}

        def fit(run: TtkRun) -> int:
            known = run.cases.get(first.case or "", ())
            if run.pid == first.main_pid is not None or any(each.pid in pids and not each.quoted for each in known):
                return 3
            if not is_related(run.folder, checkout):
                return 0
            # A finished run has said something of each of its cases.
            return 2 if known else int(not (run.has_end and run.has_start and run.reported and first.case))

        running = [run for run, (start, end) in self._periods.items() if start <= time <= end]
        if len(running) == 1:
            return running[0] if fit(running[0]) else None
        fits = {run: fit(run) for run in running}
        best = max(running, key=lambda run: (fits[run], closeness(run.folder, checkout), run.first or ""), default=None)
        return best if best and fits[best] else None


def _among(runs: list[TtkRun], event: Event) -> TtkRun:
    """Of several runs in one log, in the order of their starts."""
    time = event.logged or ""
    begun = [run for run in runs if (run.first or "") <= time] or runs[:1]
    if event.main_pid:
        return next((run for run in reversed(begun) if run.pid == event.main_pid), begun[-1])
    # Shards that run side by side each report their own cases.
    for run in reversed(begun):
        if (verdict := run.reported.get(event.case or "")) and (verdict.logged or "") >= time:
            return run
    running = [run for run in begun if (run.last or "") >= time]
    return ([run for run in running if event.case in run.cases] or running or begun)[-1]


def current_comparisons(file: InputFile, events: list[Event], logs: dict[str, InputFile]) -> tuple[list[Event], ...]:
    """The compare log is never emptied. Divides it into the records of its case's latest run, and those before."""
    if not file.name.endswith(COMPARE_LOG) or not (log := logs.get(file.name.removesuffix(COMPARE_LOG) + LOG)):
        return events, []
    start = log.first_time or "~"
    return [each for each in events if (each.logged or "") >= start], [
        each for each in events if (each.logged or "") < start
    ]


def runs_without_console(folder: str, events: list[Event], starts: list[str]) -> list[TtkRun]:
    """A long pause ends one, and so does the start of a run that is known."""
    runs: list[TtkRun] = []
    limit, turn = "", -1
    for event in sorted(events, key=lambda event: event.logged or ""):
        time = event.logged or ""
        if runs and time > limit:
            limit = shifted(runs[-1].last or "", LONGEST_PAUSE)
        if time > limit or bisect_right(starts, time) != turn:
            runs.append(TtkRun(folder, is_leftover_if_old=True))
            limit, turn = shifted(time, LONGEST_PAUSE), bisect_right(starts, time)
        runs[-1].is_leftover_if_old &= event.file.rpartition("/")[2].startswith(("ttk.", "ttk-"))
        runs[-1].has_case_logs |= event.file.endswith(LOG)
        runs[-1].add(event)
    return runs
