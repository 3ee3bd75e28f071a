"""Result tables and case tables, as ttk writes them or a spreadsheet saves them. Columns are read by name."""

import re
from functools import lru_cache
from itertools import compress
from sys import intern

from analyzer.harnesses.ttk.blocks import comparison
from analyzer.harnesses.ttk.cells import clip_errors, read_cell, shortened
from analyzer.harnesses.ttk.errors import unparsed_cell
from analyzer.harnesses.ttk.events import CaseInputs, Cell, Description, Event, Result, Row, Verdict
from analyzer.harnesses.ttk.rows import Rows
from analyzer.records.entries import MAX_TEXT
from analyzer.records.vocabulary import Mode, Route
from analyzer.sources.reading import CutOffError, UnreadableError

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
_INPUT_FIELDS = {
    "api": ("api_name", "op_name"),
    "dtypes": ("tensor_dtypes", "input_dtypes", "stc_input_dtypes"),
    "shapes": ("tensor_view_shapes", "input_shapes", "stc_inputs"),
    "outputs": ("output_tensor_indexes",),
    "output_shapes": ("output_shapes", "stc_outputs"),
    "ranges": ("input_data_ranges",),
    "output_dtypes": ("output_dtypes",),
    "formats": ("tensor_formats", "input_formats"),
    "storage": ("tensor_storage_shapes",),
    "offsets": ("tensor_view_offsets",),
    "strides": ("tensor_view_strides",),
    "scalar_dtypes": ("scalar_dtypes",),
    "scalar_ranges": ("scalar_data_ranges",),
    "tolerances": ("precision_tolerances",),
    "golden_api": ("golden_api",),
    "remark": ("remark",),
    "soc": ("soc",),
    "attributes": ("attributes",),
    "tiling_key": ("dyn_tiling_key", "bin_tiling_key"),
    "block_dim": ("dyn_block_dim", "cst_block_dim", "bin_block_dim"),
    "kernel": ("bin_kernel_name",),  # the other modes' kernels are named after the case
    "fusion": ("fusion_pass_details",),
}
_SWITCHED_OFF = ("DYN_OFF", "CST_OFF", "BIN_OFF")
_FILLERS = frozenset({"SUPPRESSED", "PROFILE_CRASH", "FAILURE"})
_INPUT_COLUMN = re.compile(
    r"(?:testcase|api|op)_name|(?:tensor|input|output|scalar|batch|manual|stc)_\w+|attributes\d?|inplace_input_indexes"
    r"|golden_api|precision_tolerances|absolute_precision|is_enabled|device_ids|remark|soc_series|priority"
)
_PADDING = "\ufeff \t\xa0\u3000"
_RESULT_COLUMN = re.compile(
    r"(?:eager|graph_\w+|dyn|cst|bin|stc|api|op|golden)_(?:bin_)?(?:precision|\w*perf_us|kernel_\w+|tiling_\w+|block_dim"
    r"|compile_s|oob_result|workspaces|source)|\w*status|precision|precision_metrics|batch_consistency_id|batch_summary"
    r"|xpu_metrics|npu_memory|soc|log|data_\w+_size_b|fail_reason|fusion_pass_details"
)
_NAME_COLUMNS = ("testcase_name", "api_name", "op_name")
_NAME_COLUMN = re.compile("_name| name|_NAME| NAME|[_ ]Name")
_KNOWN_COLUMNS = {*_NAME_COLUMNS, *_MODE_COLUMNS, "precision_status", "precision", "fail_reason"}.union(
    *(names for field, names in _INPUT_FIELDS.items() if field != "attributes")
)
_SHARE = re.compile(r"(\d{1,3}(?:[.,]\d{1,20})?(?:[eE]-\d\d?)?)( ?%)?")
_CRASH_FILLERS = ("PROFILE_CRASH", "FAILURE")
_GEIR_REFUSALS = ("FAIL", "INVALID")
_LETTER_OR_SHARE = re.compile(r"[^\W\d_]|%")
_KERNEL_NAME = re.compile(r'"name": "([^"]+)"')


def is_header(row: list[str]) -> bool:
    """One of ttk's name columns, and another column that it knows."""
    known = _KNOWN_COLUMNS.intersection(_column_names(row))
    return len(known) > 1 and not known.isdisjoint(_NAME_COLUMNS)


def _column_names(row: list[str]) -> list[str]:
    return [name[:80].strip(_PADDING).lower().replace(" ", "_") for name in row]


def parse_table(file: str, rows: Rows, events: list[Event], sheet: str = "") -> bool:
    """Appends the events of each row. False if no ttk header is found."""
    table, short_line = None, None
    for line, row in rows:
        if table and table.has_verdict(row):
            events += table.events(line, row)
        # Tables that were joined with `cat` each bring their own header.
        elif (not table or table.may_be_header(row)) and is_header(row):
            table = _Table(file, row, sheet)
        elif table and table.is_case(row):
            if len(row) <= table.status_at:
                short_line = short_line or line
            else:
                events += table.events(line, row)
    if short_line:
        raise CutOffError(f"the row on line {short_line} is cut off")
    return table is not None


class _Table:
    def __init__(self, file: str, header: list[str], sheet: str) -> None:
        columns = _column_names(header)
        self.file, self.sheet, self.columns, self.count = file, sheet, columns, 0
        self.route = _route(columns)
        self.mode_columns = {name: mode for name, mode in _MODE_COLUMNS.items() if name in columns}
        if self.route == "aclnn":
            self.mode_columns = {"precision": "aclnn"}
        is_validation = "fail_reason" in columns and "status" in columns
        self.status_column = (
            "precision_status" if "precision_status" in columns else "status" if is_validation else None
        )
        self.status_at = columns.index(self.status_column) if self.status_column else -1
        verdicts = (self.status_column, *self.mode_columns)
        self._telling = [at for at, name in enumerate(columns) if name in (*verdicts, *_INPUT_FIELDS["api"])]
        if self.status_column and "testcase_name" not in columns:
            raise UnreadableError("it is a result table without a testcase_name column")
        if not self.status_column and not _MODE_COLUMNS.keys().isdisjoint(columns):
            raise UnreadableError("it is a result table without a precision_status column")
        # Backwards, so that the first of a field's columns wins.
        fields = [(field, name) for field, names in _INPUT_FIELDS.items() for name in names[::-1] if name in columns]
        self._fields, self._field_columns = tuple(field for field, _ in fields), [name for _, name in fields]
        self._input_at = [
            at
            for at, name in enumerate(columns)
            if name and not (self.status_column and _RESULT_COLUMN.fullmatch(name))
        ]
        # A plugin gets the columns that ttk does not know by their exact names. Only a respelt header is put right.
        exact = [name.strip(_PADDING) for name in header]
        is_respelt = any(name in columns and name not in exact for name in _NAME_COLUMNS)
        self._input_columns = tuple(
            columns[at] if is_respelt and _INPUT_COLUMN.fullmatch(columns[at]) else exact[at] for at in self._input_at
        )

    def has_verdict(self, row: list[str]) -> bool:
        return 0 <= self.status_at < len(row) and row[self.status_at] in ("PASS", "FAIL")

    def may_be_header(self, row: list[str]) -> bool:
        return bool(_NAME_COLUMN.search("\n".join([value for value in row if 6 < len(value) < 20])))

    def is_case(self, row: list[str]) -> bool:
        """Not an empty row, a rule, a note or a total: it has an API or a verdict."""
        telling = [row[at] for at in self._telling if at < len(row)] if self._telling else row
        return any(map(_LETTER_OR_SHARE.search, telling))

    def events(self, line: int, values: list[str]) -> list[Event]:
        self.count += 1
        row = dict(compress(zip(self.columns, map(str.strip, values), strict=False), values))
        name = intern(row.get("testcase_name") or f"auto_testcase_name_{self.count}")
        if "total_rounds" in row and self.status_column:
            events = [self._recheck(line, row)]
        else:
            inputs = _inputs(self.route, self._fields, *map(row.get, self._field_columns))
            cells = [values[at] for at in self._input_at if at < len(values)]
            kept = Row.of(self._input_columns, cells, self.count - 1, self.status_column is not None, self.sheet)
            events = [
                Description("definition", self.file, line, (inputs.dtypes or "")[:MAX_TEXT], inputs=inputs, row=kept)
            ]
            events += self._result(line, row, values) if self.status_column else []
        for event in events:
            event.case, event.first_line = name, line
        return events

    def _recheck(self, line: int, row: dict[str, str]) -> Event:
        reason = row.get("reason", "")[:MAX_TEXT]
        status = row.get("precision_status", "")
        return Event("recheck", self.file, line, reason or status, f"{status} {reason}".strip(), quoted=True)

    def _result(self, line: int, row: dict[str, str], values: list[str]) -> list[Event]:
        multiline = "\n" in "".join(values)

        def cell(column: str) -> Cell:
            value = row.get(column, "")
            below = sum(v.count("\n") for v in values[: self.columns.index(column)]) if multiline and value else 0
            if len(value) < 30:
                return Cell(_as_ttk_wrote(value, column in self.mode_columns), line + below, value)
            return Cell(value, line + below, value[:MAX_TEXT])

        def filled(column: str) -> Cell | None:
            return cell(column) if row.get(column) else None

        status = cell(self.status_column or "")
        cells = {mode: cell(column) for column, mode in self.mode_columns.items() if row.get(column)}
        reason_columns = ["fail_reason"]
        if (cells and all(value.value in _CRASH_FILLERS for value in cells.values())) or status.value in _CRASH_FILLERS:
            # A dead worker's row fills every mode, run or not, and keeps the detail in its first result column.
            cells.clear()
            reason_columns = ["precision", "dyn_tiling_time_us"]
        elif (
            self.route == "geir"
            and status.value in _GEIR_REFUSALS
            and not any(read_cell(c.value).ran for c in cells.values())
        ):
            reason_columns = ["precision"]
        result = Result(
            self.route,
            status,
            cells,
            filled("precision_metrics"),
            filled("deterministic_status"),
            filled("memory_oob_status"),
            kernels=tuple(_KERNEL_NAME.findall(row.get("eager_kernel_details", ""))),
            is_binary="cst_bin_precision" in self.mode_columns,
            ran_on_cpu=self._ran_on_cpu(row),
            ran_once=row.get("deterministic_status") == "",
        )
        if self.route == "kernel":
            for mode in [mode for mode, value in cells.items() if value.value == "SUPPRESSED"]:
                if row.get(f"{mode}_compile_s", "").endswith("_OFF"):  # the cell says so of modes that were off, too
                    del cells[mode]
            result.memory = {mode: cell(f"{mode}_oob_result") for mode in cells}
            result.timings = {mode: cell(f"{mode}_perf_us") for mode in cells}
            result.perf_status = filled("perf_status")
        result = shortened(result)
        events: list[Event] = [Verdict("result", self.file, status.line, status.text, result=result)]
        if result.is_flawless:
            return events
        for mode, value in cells.items():
            events += unparsed_cell(self.file, value, mode)
        for column in [*reason_columns, *(["precision_status"] if self.status_column == "precision_status" else [])]:
            events += unparsed_cell(self.file, cell(column), None)
        if "RealIndex" in row.get("log", ""):
            events += comparison(self.file, row["log"], cell("log").line)
        clip_errors(result)
        return events

    def _ran_on_cpu(self, row: dict[str, str]) -> bool:
        """ttk fills `npu_memory` whenever eager runs on an NPU, even for a view that launches no kernel."""
        has_no_npu_figure = not row.get("npu_memory") and row.get("eager_device_perf_us", "----") == "----"
        return has_no_npu_figure and "eager_cpu_perf_us" in row and "npu_memory" in self.columns


@lru_cache(maxsize=4096)
def _inputs(route: Route | None, fields: tuple[str, ...], *cells: str | None) -> CaseInputs:
    given = {
        field: intern(cell)
        for field, cell in zip(fields, cells, strict=True)
        if cell and cell not in _FILLERS and not cell.startswith(_SWITCHED_OFF)
    }
    if given.get("api", "").endswith(".backward"):  # ttk drops it in all that it writes
        given["api"] = given["api"].removesuffix(".backward")
    return CaseInputs(route, **given)


@lru_cache(maxsize=1024)
def _as_ttk_wrote(value: str, is_share: bool) -> str:
    """A spreadsheet stores 100% as 1, and may write it with a decimal comma."""
    if is_share and (share := _SHARE.fullmatch(value)):
        number = float(share[1].replace(",", "."))
        return f"{number if share[2] or number > 1 else round(number * 100, 12)}%"
    return value.upper() if value.lower() in ("pass", "fail", "skip") else value


def _route(columns: list[str]) -> Route | None:
    if "op_name" in columns or "dyn_precision" in columns or "cst_bin_precision" in columns:
        return "geir" if "precision" in columns else "kernel" if "precision_status" in columns else None
    if "eager_precision" in columns:
        return "e2e"
    return "aclnn" if "precision" in columns else None
