"""Gives the tests of a night's runs, and says what each run left undone and how to start it again."""

import sys

from analyzer.harnesses.protocol import Inputs
from analyzer.harnesses.ttk.assembly import Assembly
from analyzer.harnesses.ttk.case import CaseRecord
from analyzer.harnesses.ttk.commands import Launch, logged_options
from analyzer.harnesses.ttk.describing import ROUND
from analyzer.harnesses.ttk.events import ROUTES, CaseInputs
from analyzer.harnesses.ttk.file import TtkFile
from analyzer.harnesses.ttk.nights import is_named_as_rerun
from analyzer.harnesses.ttk.options import FILTERS, CommandLine, name_of, read_command
from analyzer.harnesses.ttk.plans import broken_plan, missing_rows, unshown_passes
from analyzer.harnesses.ttk.rounds import with_rounds_joined
from analyzer.harnesses.ttk.runs import TtkRun
from analyzer.harnesses.ttk.selections import Selection
from analyzer.harnesses.ttk.tests import Converter
from analyzer.knowledge.operators import operator_name
from analyzer.records.entries import Entry
from analyzer.records.products import is_same_product
from analyzer.records.tests import Failure, Test


def tests_of(night: Assembly, inputs: Inputs) -> list[Test]:
    _describe(night, inputs)
    typed, tests = read_command(inputs.run.command or ""), []
    plans = _Plans(night, inputs, typed)
    launches = {run: plans.launch(run) for run in night.runs}
    turns = {run: _turn(run, list(night.runs)) for run in night.runs}
    for run, launch in launches.items():
        cases = sorted(with_rounds_joined(night.runs.pop(run), night.tables), key=_run_order)
        converter = Converter(run, cases, inputs)
        run.forget_records()
        for case in cases:
            test, selection = converter.test(case)
            test.turn, case.events = turns[run], []  # a large night needs the memory again
            if selection:
                launch.cases[test] = selection
            tests.append(test)
        inputs.launches.append(launch)
    converter = Converter(TtkRun(""), night.whole_logs, inputs)
    return tests + [converter.test(case)[0] for case in night.whole_logs]


def _describe(night: Assembly, inputs: Inputs) -> None:
    described = inputs.run
    for run in night.runs:
        described.flags = logged_options(run) | described.flags
        described.table, described.soc = described.table or run.fact("table"), described.soc or run.fact("soc")
    # What earlier nights left in the same files must not date this one.
    for file, part in inputs.parts("ttk", TtkFile) if night.runs else ():
        file.first_time, part.events = None, []
    described.started = min((run.first for run in night.runs if run.first), default=None)


def _run_order(case: CaseRecord) -> tuple[bool, str, tuple[int, ...], int]:
    return case.started is None, case.started or "", case.pids if case.started else (), case.events[0].line


def _turn(run: TtkRun, runs: list[TtkRun]) -> tuple[str, int] | None:
    """Orders the runs of a folder where rows alone cannot. Tables without times have no order, but for our own."""
    if run.first:
        return run.folder, 1 + runs.index(run)
    if run.rows_after:
        return run.folder, -run.rows_after
    if is_named_as_rerun(run):
        return run.folder, 1 + len(runs)
    return None if any(each.first and each.folder == run.folder for each in runs) else (run.folder, 0)


class _Plans:
    def __init__(self, night: Assembly, inputs: Inputs, typed: CommandLine) -> None:
        self._night, self._inputs, self._typed = night, inputs, typed
        self._files = {file.name: file for file in inputs.files}

    def launch(self, run: TtkRun) -> Launch:
        """Fails the run's log for what it left undone, unless later runs have done it."""
        launch, cases = Launch(run, self._typed), self._night.runs[run]
        alongside = self._alongside(run)
        if passes := unshown_passes(run, cases, alongside):
            unnamed = self._inputs.run.unnamed
            unnamed["passed"] = unnamed.get("passed", 0) + passes
        never_started = self._never_started(run)
        statement = broken_plan(run, cases, alongside) if run.consoles else self._missing_rows(run, never_started)
        if not statement:
            return launch
        done_later = self._done_later(run)
        remaining = [name for name in never_started if name not in done_later]
        route = ROUTES.get(run.fact("route") or "") or next((case.route for case in cases if case.route), None)
        for name in dict.fromkeys(map(self._without_round, remaining)) if route else ():
            row = self._night.tables.row(name, run, CaseInputs())
            api = row.inputs.api if row else None
            rounds = int(run.fact("rounds") or 0)
            launch.never_started.append(Selection(name, route or "e2e", api, api and operator_name(api), row, rounds))
        if not self._is_told_otherwise(run, never_started, remaining, done_later):
            launch.cut_run = statement.file
            self._files[statement.file].run_failures.append(Failure(entries=[statement], is_whole_log=True))
        return launch

    def _is_told_otherwise(self, run: TtkRun, never_started: list[str], remaining: list[str], later: set[str]) -> bool:
        """By a case that the end cut off, by an error of the run, or by later runs that made up for it."""
        cases = self._night.runs[run]
        if "total" in run.facts:
            return False
        errors = [each for file in run.consoles for each in file.run_failures if not run.has_end]
        errors_alone = any(
            event.level == "error"
            for log in self._night.whole_logs
            for event in log.events
            if self._files[log.name] in run.consoles
        )
        if errors or errors_alone or any(not case.has_verdict and case.name not in later for case in cases):
            return not run.has_end
        if run.cases and later >= run.cases.keys() and len(later) >= int(run.fact("planned") or sys.maxsize):
            return not remaining  # it was started anew
        if run.consoles and "planned" not in run.facts:
            return later >= set(self._night.tables.enabled(run)) > set()
        missing = int(run.fact("planned") or len(cases) + len(never_started)) - len(cases)
        if len(never_started) >= missing:
            return not remaining and (missing > 0 or not later.isdisjoint(run.cases))
        return bool(later) and self._reruns_fill_gaps()

    def _reruns_fill_gaps(self) -> bool:
        """Where only their number is known. A shard repeats no other run's case, so a run that does is a rerun."""
        seen: set[str] = set()
        missing = 0
        for run in self._night.runs:
            if is_named_as_rerun(run) or not seen.isdisjoint(run.cases):
                missing -= len(run.cases.keys() - seen)
            elif not run.has_end:
                missing += int(run.fact("planned") or 0) - len(run.cases)
            seen.update(run.cases)
        return missing <= 0

    def _alongside(self, run: TtkRun) -> list[CaseRecord]:
        if run.reported:
            return []
        sharing = (each for each in self._night.runs if each is not run and set(each.consoles) & set(run.consoles))
        overlapping = (
            each
            for each in sharing
            if (each.first or "") <= (run.last or "") and (run.first or "") <= (each.last or "")
        )
        return [case for each in overlapping for case in self._night.runs[each]]

    def _done_later(self, run: TtkRun) -> set[str]:
        """By runs of the same table, or of cases that this one's table has: another shard makes up for nothing."""
        done: set[str] = set()
        own_table, tables = run.fact("table"), self._night.tables
        for other, cases in self._night.runs.items():
            is_later = other is not run and (not other.first or not run.last or other.first > run.last)
            if is_later and is_same_product(run.fact("soc"), other.fact("soc")):
                names = {case.name for case in cases}
                if is_named_as_rerun(other) or other.fact("table") == own_table or all(map(tables.has, names)):
                    done |= names
        return done

    def _never_started(self, run: TtkRun) -> list[str]:
        """Their names, as far as the case table or the emptied logs give them."""
        if run.has_end or (run.consoles and not run.has_start):
            return []
        others = [each for each in self._night.runs if each is not run and each.folder == run.folder]
        emptied, enabled = self._night.emptied.get(run.folder, []), self._night.tables.enabled(run)
        if not run.consoles:
            if any(each.consoles for each in others) or run.rows_after:
                return []
            is_selection = not FILTERS.isdisjoint(map(name_of, self._typed.options))
            names = emptied if run.first or emptied or is_selection else enabled
            return [name for name in names if name not in run.cases]
        planned = int(run.fact("planned") or 0)
        if planned == len(enabled):
            return [name for name in enabled if name not in run.cases]
        chosen = self._typed.value("--testcase")
        last_round = f"__rc{int(rounds) - 1}" if (rounds := run.fact("rounds")) else ""
        names = [name.strip() + last_round for name in chosen.split(",")] if chosen else emptied
        known = self._night.tables.table_of(run) and set(enabled)
        names = [name for name in names if name not in run.cases and (not known or self._without_round(name) in known)]
        return names if "working" in run.facts or chosen else []

    def _missing_rows(self, run: TtkRun, never_started: list[str]) -> Entry | None:
        events = [event for own in run.cases.values() for event in own]
        if not never_started or not events:
            return None
        shown = min(events, key=lambda event: (bool(event.logged), event.file, event.line))
        return missing_rows(shown, sum(case.has_verdict for case in self._night.runs[run]), len(never_started))

    def _without_round(self, name: str) -> str:
        match = ROUND.fullmatch(name)
        return match[1] if match and not self._night.tables.has(name) else name
