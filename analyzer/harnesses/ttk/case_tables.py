"""The tables that ttk was given. They add detail to cases, and tell which never started."""

from collections import defaultdict

from analyzer.harnesses.ttk.events import CaseInputs, Description, TtkFile
from analyzer.harnesses.ttk.likeness import are_alike
from analyzer.harnesses.ttk.result_tables import base_name, is_named_after
from analyzer.harnesses.ttk.runs import TtkRun, closeness, folder_of
from analyzer.logs.file import InputFile

_FALSE = ("FALSE", "0", "NONE")


class CaseTables:
    def __init__(self, parts: list[tuple[InputFile, TtkFile]]) -> None:
        self._tables = {
            file.name: [event for event in part.entries if isinstance(event, Description)] for file, part in parts
        }
        self._rows: dict[str | None, list[Description]] = defaultdict(list)
        for rows in self._tables.values():
            for row in rows:
                self._rows[row.case].append(row)
        self._of_run: dict[TtkRun, str | None] = {}

    def table_of(self, run: TtkRun) -> str | None:
        """By the name that the console gives, or that the result table is named after."""
        if run not in self._of_run:
            given = run.fact("table")
            if given:
                named = [name for name in self._tables if base_name(name) == base_name(given)]
            else:
                named = [name for name in self._tables if run.table and is_named_after(run.table.name, name)]
            self._of_run[run] = max(named, key=lambda name: closeness(folder_of(name), run.folder), default=None)
        return self._of_run[run]

    def row(self, name: str, run: TtkRun, inputs: CaseInputs) -> Description | None:
        """Never one with other inputs than ran: another table may have the name, and a table may have been edited."""
        rows = [row for row in self._rows.get(name, ()) if are_alike(row.inputs, inputs)]
        if len(rows) < 2:
            return next(iter(rows), None)
        own = self.table_of(run)
        return max(rows, key=lambda row: (row.file == own, closeness(folder_of(row.file), run.folder)))

    def has(self, name: str) -> bool:
        return name in self._rows

    def enabled(self, run: TtkRun) -> list[str]:
        """The cases of the run's table that ttk runs on any chip, unless it is told to select."""
        names = []
        for definition in self._tables.get(self.table_of(run) or "", ()):
            cells = definition.row.cells() if definition.row else {}
            if cells.get("is_enabled", "").upper() not in _FALSE and cells.get("soc_series", "()") in ("()", "None"):
                names.append(definition.case or "")
        return list(dict.fromkeys(names))
