"""Finds the run of each row of results. A table holds no time, so its name and its verdicts must tell."""

from collections import defaultdict
from functools import cache

from analyzer.harnesses.ttk.events import Description, Event, Verdict
from analyzer.harnesses.ttk.file import TtkFile
from analyzer.harnesses.ttk.likeness import are_alike
from analyzer.harnesses.ttk.runs import TtkRun, closeness, folder_of, is_related
from analyzer.logs.file import InputFile

RESULT_ENDING = "_result.csv"
_COMPARED_LENGTH = 24  # the console has a long status only in part


class ResultTable:
    def __init__(self, file: InputFile, part: TtkFile) -> None:
        self.file, self.folder = file, folder_of(file.name)
        self.rows: dict[str, list[list[Event]]] = defaultdict(list)  # `-a` gives a case a row for each run
        for event in part.events:
            if event.kind == "definition":
                self.rows[event.case or ""].append([])
            self.rows[event.case or ""][-1].append(event)
        self.taken = 0  # by how many runs

    def fit(self, run: TtkRun) -> tuple[bool, int, tuple[int, int]] | None:
        """None unless its last rows can be the run's."""
        is_cut = not run.has_end and "appended" not in run.facts
        if is_cut and len(self.rows) > int(run.fact("planned") or len(self.rows)):
            return None
        shared = [name for name in self.rows if name in run.cases]
        if not all(_agree(run.cases[name], self.rows[name][-1]) for name in shared):
            return None
        is_its_output = is_output_of(self.file, run) and is_related(self.folder, run.folder)
        # A case that the console shows no verdict of says nothing about whose table this is.
        matches = sum(_confirms(run.cases[name], self.rows[name][-1]) for name in shared)
        if not is_its_output and not (matches or (shared and not run.has_start)):
            return None
        return is_its_output, 2 * matches - len(self.rows), closeness(self.folder, run.folder)

    def give_to(self, run: TtkRun) -> None:
        # A console that is whole names every case of its run.
        takes_all = not (run.has_start and run.has_end and run.reported) and "appended" not in run.facts
        run.table = self.file
        self._move([name for name in self.rows if takes_all or name in run.cases], run)

    def runs_of_the_rest(self) -> list[TtkRun]:
        runs = []
        while self.rows:
            runs.append(TtkRun(self.folder, table=self.file, is_leftover_if_old=True))
            self._move(list(self.rows), runs[-1])
        return runs

    def _move(self, names: list[str], run: TtkRun) -> None:
        run.rows_after, self.taken = self.taken, self.taken + 1
        for name in names:
            run.cases[name] += self.rows[name].pop()
            if not self.rows[name]:
                del self.rows[name]


def base_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def is_output_of(file: InputFile, run: TtkRun) -> bool:
    output = run.fact("appended") or run.fact("output")
    return output is not None and "working" in run.facts and base_name(output) == base_name(file.name)


def is_named_after(results: str, table: str) -> bool:
    return base_name(results) == _result_name(table)


def _result_name(table: str) -> str:
    return base_name(table).rpartition(".")[0] + RESULT_ENDING


def hand_out_rows(tables: list[ResultTable], runs: list[TtkRun]) -> list[TtkRun]:
    """Each run takes the rows of one table, the latest run first. Returns the runs that the other rows show."""
    by_word = defaultdict(list)  # by its name and those of its cases
    for table in tables:
        for word in (base_name(table.file.name), *table.rows):
            by_word[word].append(table)
    folders, stale = {run.folder for run in runs}, set()
    nearest = cache(lambda folder: max(closeness(each, folder)[0] for each in ({folder} & folders or folders)))
    for run in sorted(runs, key=lambda run: run.first or "", reverse=True):
        if run.has_start and "working" not in run.facts and not any(map(_was_begun, run.cases.values())):
            # It was stopped before it emptied its table, which still has an earlier run's rows.
            stale |= {each for each in by_word[_result_name(run.fact("table") or "")] if each.folder == run.folder}
            continue
        words = (base_name(run.fact("appended") or run.fact("output") or ""), *run.cases)
        likely = dict.fromkeys(table for word in words for table in by_word.get(word, ()) if table not in stale)
        # Where folders have consoles of their own, a table is for the nearest.
        near = [table for table in likely if closeness(run.folder, table.folder)[0] == nearest(table.folder)]
        if fits := {table: fit for table in near if (fit := table.fit(run))}:
            max(fits, key=fits.__getitem__).give_to(run)
    return [run for table in tables if table not in stale for run in table.runs_of_the_rest()]


def _was_begun(events: list[Event]) -> bool:
    return any(event.phase != "validation" for event in events)


def may_be_its_log(logged: list[Event], row: list[Event]) -> bool:
    return _agree(logged, row) or _status(row) not in (None, "PASS", "FAIL", "SKIP")


def _confirms(logged: list[Event], row: list[Event]) -> bool:
    """The older ttk prints no verdict after an exception or a crash."""
    return _status(logged) is not None or (_status(row) != "PASS" and any(each.level == "error" for each in logged))


def _agree(logged: list[Event], row: list[Event]) -> bool:
    status = _status(logged)
    if status is not None and status != _status(row):
        return False
    summary = next((event for event in logged if isinstance(event, Description)), None)
    return not summary or not isinstance(row[0], Description) or are_alike(summary.inputs, row[0].inputs)


def _status(events: list[Event]) -> str | None:
    for event in events:
        if event.kind == "finished":
            return event.message[:_COMPARED_LENGTH].upper().partition("\n")[0].strip()
        if isinstance(event, Verdict) and event.result.status:
            return (event.result.status.value or "NONE")[:_COMPARED_LENGTH].upper().partition("\n")[0].strip()
    return None
