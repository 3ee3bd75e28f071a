"""The tables that ttk was given. They add detail to cases, and tell which never started."""

from collections import defaultdict
from urllib.parse import unquote

from analyzer.harnesses.ttk.events import CaseInputs, Description
from analyzer.harnesses.ttk.file import TtkFile
from analyzer.harnesses.ttk.likeness import are_alike
from analyzer.harnesses.ttk.result_tables import RESULT_ENDING, base_name, is_named_after
from analyzer.harnesses.ttk.runs import TtkRun, closeness, folder_of
from analyzer.logs.file import InputFile
from analyzer.records import lazy

# The older ttk renames a second case of one name, after it has selected: name and API, then a number from 0.
RENAMED = lazy.pattern(r"(.+)_dup(\d{1,9})")
_FALSE = ("FALSE", "0", "NONE")


def logged_sheet(run: TtkRun) -> str | None:
    """Empty for the first. The newer ttk shows it only in the default name of its results."""
    if "loaded" in run.facts:
        return run.fact("sheet") or ""
    output, start = run.fact("output") or "", (run.fact("table") or "").rpartition(".")[0] + "_"
    return (unquote(output[len(start) : -len(RESULT_ENDING)]) or None) if output.startswith(start) else None


class CaseTables:
    def __init__(self, parts: list[tuple[InputFile, TtkFile]]) -> None:
        self._tables = {
            file.name: [event for event in part.events if isinstance(event, Description)] for file, part in parts
        }
        self._rows: dict[str | None, list[Description]] = defaultdict(list)
        for rows in self._tables.values():
            for row in rows:
                self._add(row)
        self._of_run: dict[TtkRun, str | None] = {}

    def _add(self, definition: Description) -> None:
        named = self._rows[definition.case]
        before, row = named[-1].row if named and named[-1].file == definition.file else None, definition.row
        if before and row and before.sheet == row.sheet:
            before.has_namesake = row.has_namesake = True
        named.append(definition)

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
        named = self._rows.get(name) or self._renamed(name, inputs)
        rows = [row for row in named if are_alike(row.inputs, inputs)]
        if len(rows) < 2:
            return next(iter(rows), None)
        own, sheet = self.table_of(run), logged_sheet(run)
        return max(
            rows, key=lambda row: (row.file == own, _is_on(row, sheet), closeness(folder_of(row.file), run.folder))
        )

    def _renamed(self, name: str, inputs: CaseInputs) -> list[Description]:
        renamed = RENAMED.fullmatch(name) if "_dup" in name else None
        if not renamed:
            return []
        rows = self._rows.get(renamed[1].removesuffix(f"_{inputs.api}"), [])
        return [row for row in rows[1:] if row.inputs.api == inputs.api][int(renamed[2]) :]

    def has(self, name: str) -> bool:
        return name in self._rows

    def enabled(self, run: TtkRun) -> list[str]:
        """The cases of the run's table that ttk runs on any chip, unless it is told to select."""
        names = []
        rows, sheet = self._tables.get(self.table_of(run) or "", []), logged_sheet(run)
        for definition in [row for row in rows if _is_on(row, sheet)] or rows:
            cells = definition.row.cells() if definition.row else {}
            if cells.get("is_enabled", "").upper() not in _FALSE and cells.get("soc_series", "()") in ("()", "None"):
                names.append(definition.case or "")
        return list(dict.fromkeys(names))


def _is_on(definition: Description, sheet: str | None) -> bool:
    return definition.row is not None and definition.row.sheet == sheet
