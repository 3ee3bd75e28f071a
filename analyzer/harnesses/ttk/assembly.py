"""From parsed files to the runs that count, each with its cases."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product

from msgspec import Struct

from analyzer.harnesses.protocol import Inputs
from analyzer.harnesses.ttk.attempts import attempts_in
from analyzer.harnesses.ttk.case import CaseRecord, log_as_case
from analyzer.harnesses.ttk.case_logs import LOG, case_of, checkout_of, is_case_log
from analyzer.harnesses.ttk.case_tables import CaseTables
from analyzer.harnesses.ttk.describing import Describer
from analyzer.harnesses.ttk.errors import with_errors_parsed
from analyzer.harnesses.ttk.events import Event
from analyzer.harnesses.ttk.file import TtkFile
from analyzer.harnesses.ttk.nights import leftovers
from analyzer.harnesses.ttk.placing import Parts, Placer, current_comparisons, runs_without_console
from analyzer.harnesses.ttk.result_tables import ResultTable, hand_out_rows, may_be_its_log
from analyzer.harnesses.ttk.runs import LONGEST_PAUSE, TtkRun, closeness, folder_of, is_related
from analyzer.harnesses.ttk.unattributed import as_events, place_records, place_text, take_text_inside
from analyzer.logs.file import InputFile
from analyzer.records.times import shifted
from analyzer.sources.walking import File

_NOT_ON_THIS_CHIP = "is not supported on current SOC"


class Assembly(Struct):
    runs: dict[TtkRun, list[CaseRecord]]  # the earliest first
    whole_logs: list[CaseRecord]  # the logs that name no case
    tables: CaseTables
    emptied: dict[str, list[str]]  # by checkout, the cases whose log is empty: they were selected, and never started


def assemble(inputs: Inputs, parts: Parts) -> Assembly:
    for file, _ in parts:
        file.has_tests = True
    logs = [(file, part) for file, part in parts if file.is_log]
    kinds = {file: {event.kind for event in part.events[:3]} for file, part in parts if not file.is_log}
    tables = CaseTables([(file, part) for file, part in parts if kinds.get(file) == {"definition"}])
    case_logs = {file.name: file for file in inputs.files if file.name.endswith(LOG) and is_case_log(file.name)}

    placer = Placer(logs)
    _place_logs(placer, logs, case_logs)
    results = [ResultTable(file, part) for file, part in parts if "result" in kinds.get(file, ())]
    runs = placer.runs + hand_out_rows(results, placer.runs)
    runs += _place_without_console(placer.unplaced, runs)
    _place_rechecks([part for file, part in parts if "recheck" in kinds.get(file, ())], runs)
    emptied = _note_unread_logs(case_logs, inputs.copies, placer.runs)
    runs = _of_the_latest_night(runs, emptied, inputs)

    describer = Describer(parts, tables, inputs.run.command)
    cases = {run: _cases_of(run, describer) for run in runs}
    whole_logs = _place_the_rest(logs, cases)
    _claim_plogs(inputs, parts, cases)
    return Assembly(cases, whole_logs, tables, emptied)


def _place_logs(placer: Placer, logs: Parts, case_logs: dict[str, InputFile]) -> None:
    # A compare log has the pids of few records, so it comes after the log that has all.
    for file, part in sorted(logs, key=lambda each: not each[0].name.endswith(LOG)):
        if not placer.has_runs(file):
            current, earlier = current_comparisons(file, [each for each in part.events if each.logged], case_logs)
            if current:
                placer.place(file, current)
            if earlier:
                placer.place_if_known(file, earlier)


def _note_unread_logs(logs: dict[str, InputFile], copies: Sequence[File], runs: list[TtkRun]) -> dict[str, list[str]]:
    """They only repeat a console, or are empty. Returns the cases of the empty ones, for each checkout."""
    repeated = defaultdict(set)
    for copy in copies:
        if copy.name.endswith(LOG):
            repeated[checkout_of(copy.name)].add(case_of(copy.name))
    emptied: dict[str, list[str]] = {checkout: [] for checkout in (*repeated, *map(checkout_of, logs))}
    for name, file in logs.items():
        if not (file.is_log or file.problem or file.size):
            emptied[checkout_of(name)].append(case_of(name))
    for run, (checkout, cases) in product(runs, repeated.items()):
        run.has_case_logs |= is_related(run.folder, checkout) and not cases.isdisjoint(run.cases)
    return emptied


def _place_without_console(unplaced: dict[str, list[Event]], runs: list[TtkRun]) -> list[TtkRun]:
    """A case's latest records go with its row of results. Returns the runs that the other records show."""
    rows = sorted((run for run in runs if not run.consoles), key=lambda run: run.rows_after)
    further = []
    for folder, events in unplaced.items():
        starts = sorted(run.first or "" for run in runs if run.has_start and is_related(run.folder, folder))
        near = sorted(rows, key=lambda run: closeness(run.folder, folder), reverse=True)
        near = [run for run in near if closeness(run.folder, folder)[0] == closeness(near[0].folder, folder)[0]]
        for loose in reversed(runs_without_console(folder, events, starts)):
            for name, logged in list(loose.cases.items()):
                if run := next((run for run in near if _lacks_log(run, name, logged)), None):
                    for event in [*loose.facts.values(), *loose.cases.pop(name)]:
                        run.add(event)
                    run.goldens |= loose.goldens
            further += [loose] if loose.cases or loose.unnamed else []
    return further


def _lacks_log(run: TtkRun, name: str, logged: list[Event]) -> bool:
    row = run.cases.get(name)
    return row is not None and not row[-1].logged and may_be_its_log(logged, row)


def _place_rechecks(summaries: list[TtkFile], runs: list[TtkRun]) -> None:
    """A summary of rounds stays until the next is written, so it counts only with the rounds that it judges."""
    alone = not runs
    for event in (event for part in summaries for event in part.events):
        judged = [run for run in runs if f"{event.case}__rc0" in run.cases]
        if alone and not runs:
            runs.append(TtkRun(folder_of(event.file)))
        if alone or judged:
            max(judged or runs, key=lambda run: (closeness(run.folder, event.file), run.first or "")).add(event)


def _of_the_latest_night(runs: list[TtkRun], checkouts: dict[str, list[str]], inputs: Inputs) -> list[TtkRun]:
    for run in runs:
        # A console or a table may have been saved in a folder of the checkout, or above it.
        related = [each for each in checkouts if is_related(each, run.folder)]
        if len(related) == 1 and (run.has_case_logs or related[0].startswith(run.folder)):
            run.folder = related[0]
    left = leftovers(runs, checkouts)
    kept = [run for run in runs if run not in left]
    inputs.run.earlier_cases = len(
        {name for run in left for name in run.cases}.difference(*(run.cases for run in kept))
    )
    for run in left:
        for file in set(run.consoles).difference(*(each.consoles for each in kept)):
            file.is_log = False
    return sorted(kept, key=lambda run: (run.first is None, run.first or "", -run.rows_after))


def _cases_of(run: TtkRun, describer: Describer) -> list[CaseRecord]:
    cases = []
    for name, events in run.cases.items():
        # A case's own log is the best place to point at, so it comes first, and a table last.
        events.sort(key=lambda event: (not event.logged, not event.file.endswith(LOG), event.file, event.line))
        attempts = (attempt for attempt in attempts_in(events) if any(map(_shows_a_case, attempt)))
        cases += [describer.case(name, with_errors_parsed(attempt), run) for attempt in attempts]
    return cases


def _shows_a_case(event: Event) -> bool:
    """Of the warnings in validation, only one refuses its case."""
    if (event.phase, event.level) == ("validation", "warning"):
        return _NOT_ON_THIS_CHIP in event.message
    return event.kind != "definition"


def _place_the_rest(logs: Parts, cases: dict[TtkRun, list[CaseRecord]]) -> list[CaseRecord]:
    """The lines that name no case. Where ttk has no case at all, each log with such lines is one."""
    unnamed: dict[str, list[Event]] = defaultdict(list)
    of_file = defaultdict(list)
    has_cases = any(cases.values())
    for run, own in cases.items():
        further, rest = place_records(run, own) if has_cases else ([], run.unnamed)
        own += further
        for event in rest:
            unnamed[event.file].append(event)
        for file in run.consoles:
            of_file[file].append(run)
    owners: dict[Event, CaseRecord] = {}
    whole_logs = []
    for file, part in logs:
        records = unnamed.get(file.name, [])
        if not file.is_log or (is_case_log(file.name) and not file.entries and not records and has_cases):
            continue
        if part.has_records and has_cases:
            text = take_text_inside(file, of_file[file])
            if (text or records) and not owners:
                owners = {event: case for own in cases.values() for case in own for event in case.events}
            place_text(file, part, text, records, owners)
        elif records or file.entries or not (of_file[file] or is_case_log(file.name) or _names_cases(part)):
            pasted = [event for event in part.events if not event.logged]
            events = sorted([*records, *pasted, *as_events(file.entries)], key=lambda event: event.line)
            whole_logs.append(log_as_case(file, events))
            file.entries = []
    return whole_logs


def _names_cases(part: TtkFile) -> bool:
    return any(event.case for event in part.events)


def _claim_plogs(inputs: Inputs, parts: Parts, cases: dict[TtkRun, list[CaseRecord]]) -> None:
    plogs = inputs.plogs
    if not plogs.processes:
        return
    plogs.claim(pid for own in cases.values() for case in own for pid in case.pids or case.quoted_pids)
    plogs.claim(pid for _, part in parts for pid in part.pids)
    # CANN keeps its logs for many nights, too.
    if start := min((run.first for run in cases if run.first and run.has_start), default=None):
        evening = shifted(start, -LONGEST_PAUSE)
        old = [each for each in plogs.processes if each.errors and (each.errors[-1].time or "") < evening]
        plogs.claim(pid for process in old for pid in process.pids)
