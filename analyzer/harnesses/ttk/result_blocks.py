"""The block in which a worker gives a case's result: a boxed table, or the older ttk's plain lines."""

import re
from functools import lru_cache
from sys import intern

from msgspec import Struct

from analyzer.harnesses.ttk.cells import WRAP, clip_errors, shortened
from analyzer.harnesses.ttk.errors import unparsed_cell
from analyzer.harnesses.ttk.events import Cell, Event, Result, Verdict
from analyzer.records.entries import MAX_TEXT
from analyzer.records.vocabulary import Mode, Route

REMEMBERED = 4096  # flawless tables

_ROW_MODES: dict[str, Mode] = {
    "EAGER": "eager",
    "GRAPH ACLGRAPH": "aclgraph",
    "GRAPH CST": "cst",
    "GRAPH DYN": "dyn",
    "API": "aclnn",
    "": "aclnn",  # the older aclnn block's `GOLD:` has no mode before it
    "DYN": "dyn",
    "CST": "cst",
    "STC": "cst",
    "BIN": "bin",
    "CST_BIN": "cst",
    "DYN_BIN": "dyn",
}
_PLAIN_ROW = re.compile(r"(EAGER|GRAPH \w+|STATUS|Golden Shapes|Golden Dtypes): *(.*)")
_PLAIN_FIELD = re.compile(r"\b(?:(\w+?)_)?(GOLD|MEM|PERF|STATUS): *(.*?)(?= +\w*(?:GOLD|MEM|REL|PERF|STATUS):|$)")
_KERNEL_ROW = re.compile(r"\n\|? ?(\w[\w.]+) [ |]*\d+\.\d+ ")

_flawless: dict[tuple[bytes, tuple[str, ...]], tuple[int, Result]] = {}  # with the row of its status


class _Layout(Struct, frozen=True):
    column: int  # of the comparison
    is_wrapped: bool
    has_memory: bool  # a column follows the comparison
    blank: str  # the start of a row that only continues a comparison


def result_block(file: str, text: str, line: int) -> list[Event]:
    """`line` is the number of the text's first. The caller fills in case, pid and time."""
    start = text.find("\n| MODE ") + 1
    end = start - 1 if start else max(text.find("Result Summary"), 0)
    graphs = text.find("Graph ", 0, end)
    kernels = tuple(_KERNEL_ROW.findall(text, 0, end if graphs < 0 else graphs))
    if not start:
        return _events(file, _plain_result(text, line), kernels)
    table, line = text[start:], line + text.count("\n", 0, start)
    outline = _outline(table) if table.rfind("FAIL") < 0 else b""
    if known := _flawless.get((outline, kernels)):
        row, result = known
        return [Verdict("result", file, line + row, intern(table.split("\n", row + 1)[row][:MAX_TEXT]), result=result)]
    result = _boxed_result(table, line)
    events = _events(file, result, kernels, is_wrapped=result.route == "e2e")
    if outline and len(_flawless) < REMEMBERED and (verdict := flawless_verdict(events)):
        _flawless[outline, kernels] = verdict.line - line, verdict.result
    return events


def flawless_verdict(events: list[Event]) -> Verdict | None:
    return events[0] if events and isinstance(events[0], Verdict) and events[0].result.is_flawless else None


def _outline(table: str) -> bytes:
    """Equal for flawless tables that differ only in their timings and lengths. Empty if a share would be lost."""
    marked = table.replace(" 100.0%", "\0").replace(",100.0%", ",\0")
    return b"" if "%" in marked else marked.encode(errors="replace").translate(None, b"0123456789 -")


def _events(file: str, result: Result, kernels: tuple[str, ...], is_wrapped: bool = False) -> list[Event]:
    shown = result.status or next(iter(result.cells.values()), None)
    if not shown:
        return []
    result.kernels = kernels
    result = shortened(result)
    events: list[Event] = [Verdict("result", file, shown.line, intern(shown.text), result=result)]
    if result.is_flawless:
        return events
    for mode, cell in result.cells.items():
        events += unparsed_cell(file, cell, mode, is_wrapped)
    clip_errors(result)
    return events + (unparsed_cell(file, result.status, None) if result.status else [])


@lru_cache(maxsize=256)
def _layout(header: str) -> _Layout:
    cells = header.split("|")
    titles = [cell.strip() for cell in cells]
    column = titles.index("Comparison") if "Comparison" in titles else 0
    blank = "".join(" " * len(cell) + "|" for cell in cells[:column])
    return _Layout(column, "Device/us" in titles, "Memory check" in titles, blank)


def _boxed_result(table: str, first: int) -> Result:
    header, *rows = table.split("\n")
    layout = _layout(header)
    column, blank, start = layout.column, layout.blank, len(layout.blank) + 1
    if not column:
        return Result()
    found: dict[str, tuple[list[str], int, str]] = {}
    memory: dict[str, Cell] = {}
    timings: dict[str, Cell] = {}
    pieces: list[str] = []
    for number, row in enumerate(rows, first + 1):
        if row[:1] != "|":
            continue
        if layout.is_wrapped and row.startswith(blank) and len(row) > start + WRAP + 1:  # most rows of a long error
            pieces.append(row[start : start + WRAP])
            continue
        # The comparison cell can itself hold `|`, so the columns are counted from both ends.
        parts = row.rstrip().removesuffix("|").split("|", column)
        name = parts[1].strip() if len(parts) > 1 else ""
        if len(parts) <= column:
            name, colon, value = name.partition(": ")
            pieces = found.setdefault(name, ([value], number, row))[0] if colon else []
            continue
        rest = parts[column]
        if layout.has_memory:
            rest, _, check = rest.rpartition("|")
            memory[name] = Cell(check.strip(), number, row)
            timings[name] = Cell(parts[2].strip(), number, row)
        if name:
            found[name] = (pieces := []), number, row
        pieces.append(rest[1 : WRAP + 1] if layout.is_wrapped else rest.strip())
    joint = "" if layout.is_wrapped else "\n"
    cells = {
        name: Cell(intern(joint.join(pieces).strip()), number, intern(row[:MAX_TEXT]))
        for name, (pieces, number, row) in found.items()
    }
    is_kernel = layout.has_memory
    result = _result(
        cells, "e2e" if layout.is_wrapped else "aclnn" if "API" in cells else "kernel" if is_kernel else "geir"
    )
    result.ran_once = result.route == "e2e" and not result.deterministic
    if result.route == "kernel":  # aclnn's memory verdict reads FAIL on passing cases
        result.memory = {_ROW_MODES[name]: cell for name, cell in memory.items() if name in _ROW_MODES and name}
        result.timings = {_ROW_MODES[name]: cell for name, cell in timings.items() if name in _ROW_MODES and name}
        result.memory_status, result.perf_status = memory.get("STATUS"), timings.get("STATUS")
    return result


def _plain_result(text: str, first: int) -> Result:
    cells: dict[str, Cell] = {}
    by_field: dict[str, dict[Mode, Cell]] = {"MEM": {}, "PERF": {}}
    is_e2e = "PRECISION_STATUS" not in text and "GOLD:" not in text
    for number, row in enumerate(text.split("\n"), first):
        if is_e2e:
            if match := _PLAIN_ROW.match(row.strip()):
                cells[match[1]] = Cell(match[2], number, row[:MAX_TEXT])
            continue
        for name, field, value in _PLAIN_FIELD.findall(row.rstrip()[: 8 * MAX_TEXT]):
            cell = Cell(value, number, row[:MAX_TEXT])
            if field == "GOLD" and value != "STC_OFF" and not (value == "CST_OFF" and "STC" in cells):
                cells[name] = cell
            elif field in by_field and name in _ROW_MODES:
                by_field[field][_ROW_MODES[name]] = cell
            elif name == "PRECISION":
                cells["STATUS"] = cell
    result = _result(cells, "e2e" if is_e2e else "aclnn" if "" in cells else "kernel" if by_field["MEM"] else None)
    if result.route == "kernel":
        result.memory, result.timings = by_field["MEM"], by_field["PERF"]
    return result


def _result(rows: dict[str, Cell], route: Route | None) -> Result:
    return Result(
        route,
        rows.get("STATUS"),
        {_ROW_MODES[name]: cell for name, cell in rows.items() if name in _ROW_MODES},
        deterministic=rows.get("DETERMINISTIC"),
        golden_shapes=rows.get("Golden Shapes"),
        golden_dtypes=rows.get("Golden Dtypes"),
        is_binary="CST_BIN" in rows,
    )
