"""Result tables and case tables, as ttk writes them or a spreadsheet saves them. Columns are read by name."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

from analyzer.parsers.ttk.cells import cell_entries
from analyzer.records.events import MAX_TEXT, Cell, Event
from analyzer.records.vocabulary import Mode, Route

MAX_TITLE_ROWS = 20

_MODE_COLUMNS: dict[str, Mode] = {
    "eager_precision": "eager",
    "graph_aclgraph_precision": "aclgraph",
    "graph_cst_precision": "cst",
    "graph_dyn_precision": "dyn",
    "dyn_precision": "dyn",
    "cst_precision": "cst",
    "bin_precision": "bin",
    "cst_bin_precision": "cst",
    "dyn_bin_precision": "dyn",
}
_CONTEXT_COLUMNS = {
    "api": ("api_name", "op_name"),
    "dtypes": ("tensor_dtypes", "input_dtypes", "stc_input_dtypes"),
    "shapes": ("tensor_view_shapes", "input_shapes", "stc_inputs"),
    "outputs": ("output_tensor_indexes",),
    "output_shapes": ("output_shapes", "stc_outputs"),
    "ranges": ("input_data_ranges",),
    "golden_api": ("golden_api",),
    "remark": ("remark",),
    "soc": ("soc",),
}
_RESULT_COLUMN = re.compile(
    r"(?:eager|graph_\w+|dyn|cst|bin|stc|api|op|golden)_(?:bin_)?(?:precision|\w*perf_us|kernel_\w+|tiling_\w+|block_dim"
    r"|compile_s|oob_result|workspaces|source)|\w*status|precision|precision_metrics|batch_consistency_id|batch_summary"
    r"|xpu_metrics|npu_memory|soc|log|data_\w+_size_b|fail_reason"
)
_CRASH_FILLERS = ("PROFILE_CRASH", "FAILURE")
_KERNEL_NAME = re.compile(r'"name": "([^"]+)"')


def separator_in(rows: Iterable[str]) -> str:
    header = next((row for row in rows if re.search(r"(?i)(?:testcase|api|op)[_ ]name", row)), "")
    return max(",;\t|", key=header.count)


def csv_rows(data: bytes) -> Iterator[tuple[int, list[str]]]:
    from charset_normalizer import from_bytes

    decoded = from_bytes(data, cp_isolation=["utf_8", "gb18030", "cp1252"], threshold=1.0).best()
    if decoded is None:
        raise ValueError("the table is in neither UTF-8 nor GB18030: save it as UTF-8")
    text = str(decoded).replace("\0", "")
    csv.field_size_limit(1 << 30)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator_in(text[:65536].splitlines()))
    line = 1
    for row in reader:
        yield line, row
        line = reader.line_num + 1


def workbook_sheets(data: bytes) -> Iterator[Iterator[tuple[int, list[str]]]]:
    from python_calamine import CalamineWorkbook

    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for name in workbook.sheet_names:
        rows = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
        yield ((line, [str(value).removesuffix(".0") for value in row]) for line, row in enumerate(rows, 1))


def parse_table(file: str, rows: Iterator[tuple[int, list[str]]], events: list[Event]) -> bool:
    """Appends the events of each row. False if no ttk header is found."""
    for line, row in rows:
        columns = [name.strip().lower().replace(" ", "_") for name in row]
        if {"testcase_name", "api_name", "op_name"} & set(columns) and sum(map(bool, columns)) > 1:
            break
        if line > MAX_TITLE_ROWS and any(columns):
            return False
    else:
        return False
    table = _Table(file, columns)
    cut_line = None
    for line, row in rows:
        if not any(value.strip() for value in row) or [name.strip().lower() for name in row[:2]] == columns[:2]:
            continue
        if table.status_column and len(row) <= table.last_verdict_column:
            cut_line = cut_line or line
            continue
        events += table.events(line, row)
    if cut_line:
        raise ValueError(f"the row on line {cut_line} is cut off")
    return True


class _Table:
    def __init__(self, file: str, columns: list[str]) -> None:
        self.file, self.columns, self.count = file, columns, 0
        self.input_columns = [name for name in columns if name and not _RESULT_COLUMN.fullmatch(name)]
        self.route = _route(columns)
        self.mode_columns = {name: mode for name, mode in _MODE_COLUMNS.items() if name in columns}
        if self.route == "aclnn":
            self.mode_columns = {"precision": "aclnn"}
        is_validation = "fail_reason" in columns and "status" in columns
        self.status_column = (
            "precision_status" if "precision_status" in columns else "status" if is_validation else None
        )
        verdicts = (self.status_column, *self.mode_columns)
        self.last_verdict_column = max((at for at, name in enumerate(columns) if name in verdicts), default=0)
        self.context = {
            key: column for key, names in _CONTEXT_COLUMNS.items() for column in reversed(names) if column in columns
        }
        if self.status_column and "testcase_name" not in columns:
            raise ValueError("a result table without a testcase_name column")

    def events(self, line: int, values: list[str]) -> list[Event]:
        self.count += 1
        row = dict(zip(self.columns, map(str.strip, values), strict=False))
        name = row.get("testcase_name") or f"auto_testcase_name_{self.count}"
        context: dict[str, Any] = {key: row[column] for key, column in self.context.items() if row.get(column)}
        context["row"] = {column: row[column] for column in self.input_columns if row.get(column)}
        context["route"] = self.route
        shown = row.get(self.context.get("dtypes", ""), "")[:MAX_TEXT]
        events = [Event("definition", self.file, line, shown, data=context)]
        if self.status_column:
            events += self._result(line, row, values)
        for event in events:
            event.case, event.report = name, line
        return events

    def _result(self, line: int, row: dict[str, str], values: list[str]) -> list[Event]:
        multiline = any("\n" in value for value in values)

        def cell(column: str) -> Cell:
            value = row.get(column, "")
            below = sum(v.count("\n") for v in values[: self.columns.index(column)]) if multiline and value else 0
            if column in self.mode_columns and value[:1].isdigit() and value.replace(".", "", 1).isdigit():
                return Cell(f"{float(value) * 100}%", line + below, value)  # a spreadsheet stores 100% as 1
            if value.lower() in ("pass", "fail", "skip"):
                return Cell(value.upper(), line + below, value)
            return Cell(value, line + below, value[:MAX_TEXT])

        status = cell(self.status_column or "")
        cells = {mode: cell(column) for column, mode in self.mode_columns.items() if row.get(column)}
        data: dict[str, Any] = {
            "route": self.route,
            "status": status,
            "cells": cells,
            "metrics": cell("precision_metrics"),
        }
        extra = [cell(column) for column in ("fail_reason",) if row.get(column)]
        if (cells and all(value.value in _CRASH_FILLERS for value in cells.values())) or status.value in _CRASH_FILLERS:
            # A dead worker's row fills every mode, run or not, and keeps the detail in its first result column.
            cells.clear()
            extra = [cell(column) for column in ("precision", "dyn_tiling_time_us") if row.get(column)]
        for key, column in (("deterministic", "deterministic_status"), ("memory_status", "memory_oob_status")):
            if row.get(column):
                data[key] = cell(column)
        if self.route == "kernel":
            data["memory"] = {mode: cell(f"{mode}_oob_result") for mode in cells}
            data["timings"] = {mode: cell(f"{mode}_perf_us") for mode in cells}
            data["perf_status"] = cell("perf_status")
        data["kernels"] = _KERNEL_NAME.findall(row.get("eager_kernel_details", ""))
        events = [Event("result", self.file, status.line, status.text, data=data)]
        for mode, value in cells.items():
            events += cell_entries(self.file, value, mode)
        for value in (*extra, *([status] if self.status_column == "precision_status" else [])):
            events += cell_entries(self.file, value, None)
        if "RealIndex" in row.get("log", ""):
            from analyzer.parsers.ttk.blocks import comparison

            events += comparison(self.file, row["log"], cell("log").line)
        return events


def _route(columns: list[str]) -> Route | None:
    if "op_name" in columns or "dyn_precision" in columns or "cst_bin_precision" in columns:
        return "geir" if "precision" in columns else "kernel" if "precision_status" in columns else None
    if "eager_precision" in columns:
        return "e2e"
    return "aclnn" if "precision" in columns else None
