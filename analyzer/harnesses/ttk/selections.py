"""A case as ttk must be given it again: its name, its row, and what it needs of the command line."""

import re

from msgspec import Struct

from analyzer.harnesses.ttk.case_tables import RENAMED
from analyzer.harnesses.ttk.events import Description, Row
from analyzer.harnesses.ttk.options import Option
from analyzer.harnesses.ttk.result_tables import base_name
from analyzer.records.commands import testcase_option
from analyzer.records.vocabulary import Route

MAX_ARGUMENT = 100_000  # bytes; Linux takes 128 KiB


class Selection(Struct, eq=False):
    name: str
    route: Route
    api: str | None = None
    operator: str | None = None
    definition: Description | None = None
    rounds: int = 0
    binary: str | None = None  # the value of -b that its records show
    eager_was_off: bool = False
    is_multi_device: bool = False
    was_sent_to_cpu: bool = False
    is_older: bool = False

    def row(self) -> dict[str, str]:
        """Empty unless it is known well enough for ttk to take it."""
        if not self.definition or not (row := self.definition.row):
            return {}
        cells = {"testcase_name": self.name, **row.cells()} | {"testcase_name": self.name}
        if not row.is_result:
            return cells
        needed = ("input_shapes", "output_dtypes") if self.route in ("kernel", "geir") else ("tensor_view_shapes",)
        if "device_ids" in cells:  # written as (0, 1), and read as 0,1
            cells["device_ids"] = ",".join(self.device_ids())
        return cells if all(column in cells for column in needed) else {}

    def device_ids(self) -> list[str]:
        """`all`, or the numbers that its row names."""
        row = self.definition and self.definition.row
        return re.findall(r"\d+|all", row.cells().get("device_ids", "").lower()) if row else []

    def table(self) -> str | None:
        """A file among the inputs that ttk can run it from. ttk reads a table of results, too."""
        if not self.definition or not self.definition.row or not self.row():
            return None
        is_changed = self.definition.row.is_result and (self.rounds or self.device_ids())
        return None if is_changed else self.definition.file

    def row_in(self, table: str) -> Row | None:
        return self.definition.row if self.definition and base_name(self.definition.file) == base_name(table) else None

    def name_in(self, table: str) -> str:
        if (row := self.row_in(table)) and (name := row.cells().get("testcase_name")) and not self.rounds:
            return name
        renamed = RENAMED.fullmatch(self.name)
        return renamed[1].removesuffix(f"_{self.api}") if renamed and renamed[1].endswith(f"_{self.api}") else self.name

    def framework(self) -> str:
        """One table takes the APIs of one."""
        start = (self.api or "").partition(".")[0]
        return {"tf": "tf", "tensorflow": "tf", "onnx": "onnx"}.get(start, "") if self.route == "e2e" else ""


def choosing(cases: list[Selection], table: str) -> Option | None:
    """By name, and by place as well where a name is not enough."""
    by_name = testcase_option([case.name_in(table) for case in cases])
    rows = [row for case in cases if (row := case.row_in(table))]
    if len(rows) < len(cases) or (by_name and not any(row.has_namesake for row in rows)):
        return by_name
    return [f"--ti={','.join(str(row.index) for row in rows)}", *(by_name or ())]


def in_batches(cases: list[Selection]) -> list[list[Selection]]:
    batches: list[list[Selection]] = []
    size = MAX_ARGUMENT
    for case in cases:
        size += (length := len(case.name.encode(errors="replace")) + 1)
        if size > MAX_ARGUMENT:
            batches.append([])
            size = length
        batches[-1].append(case)
    return batches
