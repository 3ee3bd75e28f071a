"""ttk's multi-line blocks: input summaries, results, comparisons and the progress table.

Each function takes the block's text and the number of its first line. The caller fills in case, pid and time.
"""

import re
from functools import lru_cache
from sys import intern
from typing import Any

from analyzer.harnesses.ttk.cells import WRAP, clip_errors, shortened
from analyzer.harnesses.ttk.errors import unparsed_cell, with_errors_parsed
from analyzer.harnesses.ttk.events import (
    BusyWorker,
    CaseInputs,
    Cell,
    Description,
    Event,
    ListedDifference,
    Result,
    Verdict,
)
from analyzer.harnesses.ttk.phases import GRAPH_WORDS
from analyzer.logs.prefixes import strip_prefixes
from analyzer.records.entries import MAX_TEXT
from analyzer.records.vocabulary import Mode, Route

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
_SUMMARY_KEYS = {
    "API Name": "api",
    "Op Api Name": "api",
    "Op Name": "api",
    "Golden API": "golden_api",
    "Backend": "backend",
    "Input View Shapes": "shapes",
    "View Shape": "shapes",
    "Input Actual Shape": "shapes",
    "Input Dtypes": "dtypes",
    "Dtype": "dtypes",
    "Input Dtype": "dtypes",
    "Output Tensor Indexes": "outputs",
    "Output Shape": "output_shapes",
    "Input Data Range": "ranges",
    "Tensor Data Range": "ranges",
    "Output Dtype": "output_dtypes",
    "Input Formats": "formats",
    "Format": "formats",
    "Input Storage Shapes": "storage",
    "Storage Shape": "storage",
    "Input View Offsets": "offsets",
    "View Offset": "offsets",
    "Input View Strides": "strides",
    "View Stride": "strides",
    "Scalar Data Range": "scalar_ranges",
    "Precision Tolerance": "tolerances",
    "Device": "device",
}
_SUMMARY_LINE = re.compile(rf"\n({'|'.join(_SUMMARY_KEYS)}): *(.*)")
_SUMMARY_ROUTES: dict[str, Route] = {"API Name": "e2e", "Op Api Name": "aclnn", "Op Name": "kernel"}
_OWN_LINE = re.compile(r"\nPID: \d+")
_ATTRIBUTES = re.compile(r"/ Attributes /+\n(.*?)\n//////////// Test Config", re.DOTALL)
_ENABLED_KERNEL = re.compile(r": ENABLED, (?P<how>\w+), \w+ /+(?P<lines>(?:\n[^/\n].*)*)")
_KERNEL_KEYS = {"Kernel Name": "kernel", "BlockDim": "block_dim", "Tiling Key": "tiling_key"}
_KERNEL_LINE = re.compile(rf"\n({'|'.join(_KERNEL_KEYS)}): *(.+)")
_PLAIN_ROW = re.compile(r"(EAGER|GRAPH \w+|STATUS|Golden Shapes|Golden Dtypes): *(.*)")
_PLAIN_FIELD = re.compile(r"\b(?:(\w+?)_)?(GOLD|MEM|PERF|STATUS): *(.*?)(?= +\w*(?:GOLD|MEM|REL|PERF|STATUS):|$)")
_COMPARISON = re.compile(
    r"Comparing (?:graph )?(?P<subject>.+?) with .*|Output (?P<output>\d+) Precision is (?P<share>\S+).*"
    r"|(?P<structure>Output \d+ size is different.*|Dtype not bitwise-comparable.*)"
    r"|Index: \d+ RealIndex: (?P<index>\d{1,18}) (?:Expected: (?P<expected>.+?):* Actual: (?P<actual>.+?):* Diff:"
    r"|\[[LS]\] NPU\(t\)=(?P<npu>\S+) golden\(g\)=(?P<golden>\S+)).*"
)
_KERNEL_NAME_MODES: dict[str, Mode] = {"dyn_": "dyn", "cst_": "cst", "stc_": "cst", "bin_": "bin"}
_WORKER_ROW = re.compile(r"\| (\d{1,10}) +([^|]+?) +(\w+) +RUNNING +(\d{1,9})s")
_KERNEL_ROW = re.compile(r"\n\|? ?(\w[\w.]+) [ |]*\d+\.\d+ ")


def input_summary(file: str, text: str, line: int) -> list[Event]:
    # Without the pid, the summaries of a run repeat.
    inputs = _inputs(_OWN_LINE.sub("", text))
    if not inputs:
        return []
    start = text.rfind("\n", 0, max(text.find("Dtype"), 1))
    shown = intern(text[start + 1 : start + MAX_TEXT].partition("\n")[0]) if inputs.dtypes else ""
    return [Description("inputs", file, line + text.count("\n", 0, start + 1), shown, inputs=inputs)]


@lru_cache(maxsize=1024)
def _inputs(text: str) -> CaseInputs | None:
    lines = _SUMMARY_LINE.findall(text)
    # Backwards, so that the first of a key wins: aclnn prints `Dtype:` twice.
    fields = {_SUMMARY_KEYS[key]: intern(value.strip()) for key, value in lines[::-1] if value.strip()}
    if "api" not in fields:
        return None
    if attributes := _ATTRIBUTES.search(text):
        fields["attributes"] = intern(attributes[1].strip().removeprefix("N/A") or "{}")
    for enabled in _ENABLED_KERNEL.finditer(text):
        for key, value in _KERNEL_LINE.findall(enabled["lines"]):
            fields.setdefault(_KERNEL_KEYS[key], intern(value.strip()))
        fields |= {"binary": "release"} if enabled["how"] == "RELEASE" else {}
    return CaseInputs(next(_SUMMARY_ROUTES[key] for key, _ in lines if key in _SUMMARY_ROUTES), **fields)


def result_block(file: str, text: str, line: int) -> list[Event]:
    start = text.find("\n| MODE ")
    if start >= 0:
        result = _boxed_result(text[start + 1 :], line + text.count("\n", 0, start + 1))
    else:
        result = _plain_result(text, line)
    shown = result.status or next(iter(result.cells.values()), None)
    if not shown:
        return []
    is_wrapped = start >= 0 and result.route == "e2e"
    end = start if start >= 0 else max(text.find("Result Summary"), 0)
    graphs = text.find("Graph ", 0, end)
    result.kernels = tuple(_KERNEL_ROW.findall(text, 0, end if graphs < 0 else graphs))
    result = shortened(result)
    events: list[Event] = [Verdict("result", file, shown.line, intern(shown.text), result=result)]
    if result.is_flawless:
        return events
    for mode, cell in result.cells.items():
        events += unparsed_cell(file, cell, mode, is_wrapped)
    clip_errors(result)
    return events + (unparsed_cell(file, result.status, None) if result.status else [])


@lru_cache(maxsize=256)
def _layout(header: str) -> tuple[int, bool, bool]:
    """The place of the comparison column, whether its cells are wrapped, and whether a memory check follows."""
    titles = [title.strip() for title in header.split("|")]
    return titles.index("Comparison") if "Comparison" in titles else 0, "Device/us" in titles, "Memory check" in titles


def _boxed_result(table: str, first: int) -> Result:
    header, *rows = table.split("\n")
    column, wrapped, has_memory = _layout(header)
    if not column:
        return Result()
    found: dict[str, list[Any]] = {}
    memory: dict[str, Cell] = {}
    timings: dict[str, Cell] = {}
    current: list[Any] = []
    for number, row in enumerate(rows, first + 1):
        if row[:1] != "|":
            continue
        # The comparison cell can itself hold `|`, so the columns are counted from both ends.
        parts = row.rstrip().removesuffix("|").split("|", column)
        name = parts[1].strip() if len(parts) > 1 else ""
        if len(parts) <= column:
            name, colon, value = name.partition(": ")
            current = found.setdefault(name, [value, number, row]) if colon else []
            continue
        rest = parts[column]
        if has_memory:
            rest, _, check = rest.rpartition("|")
            memory[name] = Cell(check.strip(), number, row)
            timings[name] = Cell(parts[2].strip(), number, row)
        piece = rest[1 : WRAP + 1] if wrapped else rest.strip()
        if name:
            current = found[name] = [piece, number, row]
        elif current:
            current[0] += piece if wrapped else f"\n{piece}"
    cells = {
        name: Cell(intern(value.strip()), number, intern(row[:MAX_TEXT]))
        for name, (value, number, row) in found.items()
    }
    result = _result(cells, "e2e" if wrapped else "aclnn" if "API" in cells else "kernel" if has_memory else "geir")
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


def comparison(file: str, text: str, first: int, mode: Mode | None = None) -> list[Event]:
    events: list[Event] = []
    for number, row in enumerate(text.split("\n"), first):
        match = _COMPARISON.search(row, 0, MAX_TEXT) if len(row) > 1 else None
        if not match:
            continue
        if match["subject"]:
            mode = GRAPH_WORDS.get(match["subject"]) or _KERNEL_NAME_MODES.get(match["subject"][:4], mode)
        elif match["index"]:
            listed = ListedDifference("difference", file, number, intern(row[:MAX_TEXT]), intern(match[0]), mode=mode)
            listed.index, listed.expected = int(match["index"]), match["expected"] or match["golden"]
            listed.actual = match["actual"] or match["npu"]
            events.append(listed)
        else:
            events.append(Event("compared", file, number, row[:MAX_TEXT], match["share"] or match[0], mode=mode))
    return events


def progress_table(file: str, text: str, first: int) -> list[Event]:
    """The busy workers. A case's name is cut to its last 16 characters."""
    return [
        BusyWorker("progress", file, number, row[:MAX_TEXT], name, pid=int(pid), phase=phase, seconds=int(seconds))
        for number, row in enumerate(text.split("\n"), first)
        for pid, name, phase, seconds in _WORKER_ROW.findall(row[:MAX_TEXT])
    ]


def parse_fragment(file: str, lines: list[tuple[int, str]]) -> list[Event]:
    """Whatever blocks these consecutive lines hold."""
    text = "".join(f"\n{strip_prefixes(line).rest}" for _, line in lines)
    before = lines[0][0] - 1
    events = comparison(file, text, before) + progress_table(file, text, before)
    if "GOLD:" in text or "PRECISION_STATUS:" in text or "\n| MODE " in text or "\nEAGER:" in text:
        events += with_errors_parsed(result_block(file, text, before))
    return events
