"""Reads a result cell: shares, status tokens, or a flattened error with the plog lines that ttk quoted."""

from functools import lru_cache
from itertools import takewhile
from sys import intern

from msgspec import Struct

from analyzer.harnesses.ttk.events import Cell, Result
from analyzer.records import lazy
from analyzer.records.vocabulary import Mode, Route

WRAP = 80  # e2e's result table breaks a cell after this many characters
ERROR_START = 100

_ANY_ITEM = r"(?P<share>[\d.]+(?:e-?\d+)?) ?%|(?P<sizes>\d+(?: vs \d+)+)|(?P<token>[A-Z][A-Za-z]*(?:_[A-Z\d]+)*)"
_ITEM = lazy.pattern(_ANY_ITEM)
_FIRST_ITEM = lazy.pattern(rf"\s*(?:{_ANY_ITEM})\s*(?:,|\Z)")
_SHAPE = lazy.pattern(r"\((?<=[( ]\()[\d, ]*\)")
_NOT_RUN = lazy.pattern(r"(?:DYN|CST|BIN|STC)_(?:OFF|UNSUPPORTED)|None")
_NOT_COMPARED = frozenset({"SUPPRESSED", "MANUAL_DATA_PREPARED", "COMPILE_ONLY", "SKIP", "EXECUTED"})
_STOPPED = "PRE_NPU_STOPPED"  # a hook ended the case on purpose, and may add its reason


class Reading(Struct, frozen=True):
    ran: bool = True
    shares: tuple[float, ...] = ()  # per cent of each output that matched
    verdicts: tuple[bool, ...] = ()  # from standards that give PASS or FAIL
    sizes: str | None = None  # "6 vs 8": the element counts differ
    errors: tuple[str, ...] = ()  # failure tokens, or the whole text

    @property
    def compared(self) -> bool:
        return bool(self.shares or self.verdicts or self.sizes)

    @property
    def is_perfect(self) -> bool:
        return not self.errors and not self.sizes and all(self.verdicts) and min(self.shares, default=100.0) >= 100


def read_cell(value: str) -> Reading:
    is_prose = len(value) > 80 and not _FIRST_ITEM.match(value)
    return Reading(errors=(value,)) if is_prose and not value.startswith(_STOPPED) else _read_items(value)


@lru_cache(maxsize=4096)
def _read_items(value: str) -> Reading:
    items = [item.strip() for item in value.split(",")] if len(value) < 4096 else [value]
    if not value or all(map(_NOT_RUN.fullmatch, items)):
        return Reading(ran=False)
    if value.startswith(_STOPPED):
        return Reading()
    matches = list(filter(None, takewhile(bool, map(_ITEM.fullmatch, items))))
    if len(matches) < len(items):
        return Reading(errors=(value,))
    tokens = [match["token"] for match in matches if match["token"]]
    try:
        shares = tuple(float(match["share"]) for match in matches if match["share"])
    except ValueError:
        return Reading(errors=(value,))
    return Reading(
        shares=shares,
        verdicts=tuple(token == "PASS" for token in tokens if token in ("PASS", "FAIL")),
        sizes=next((match["sizes"] for match in matches if match["sizes"]), None),
        errors=tuple(dict.fromkeys(t for t in tokens if t not in _NOT_COMPARED and t not in ("PASS", "FAIL"))),
    )


def shortened(result: Result) -> Result:
    """The one place that decides that a case simply passed. Such a result loses the lines that only evidence would
    need, and those that are alike become one object."""
    if not result.status or result.status.value != "PASS" or any(map(is_out_of_bounds, result.memory.values())):
        return result
    verdicts = (result.deterministic, result.memory_status, result.perf_status)
    if any(cell and "FAIL" in cell.value for cell in verdicts) or (result.metrics and "False" in result.metrics.value):
        return result
    values = tuple([(mode, cell.value) for mode, cell in result.cells.items()])
    # Of the golden's shapes only the number is needed.
    shapes = _SHAPE.sub("None", result.golden_shapes.value) if result.golden_shapes else None
    how = (result.is_binary, result.ran_on_cpu, result.ran_once)
    return _flawless(result.route, values, shapes, result.kernels, *how) or result


@lru_cache(maxsize=4096)
def _flawless(
    route: Route | None,
    values: tuple[tuple[Mode, str], ...],
    golden_shapes: str | None,
    kernels: tuple[str, ...],
    is_binary: bool,
    ran_on_cpu: bool,
    ran_once: bool,
) -> Result | None:
    if not all(read_cell(value).is_perfect for _, value in values):
        return None
    return Result(
        route,
        Cell("PASS"),
        {mode: Cell(value) for mode, value in values},
        golden_shapes=Cell(golden_shapes) if golden_shapes else None,
        kernels=kernels,
        is_binary=is_binary,
        ran_on_cpu=ran_on_cpu,
        ran_once=ran_once,
        is_flawless=True,
        words=repr((route, values, golden_shapes, kernels, is_binary, ran_on_cpu, ran_once)),
    )


def clip_errors(result: Result) -> None:
    """For a result whose errors have become events of their own."""
    for mode, cell in result.cells.items():
        if len(cell.value) > ERROR_START and read_cell(cell.value).errors == (cell.value,):
            result.cells[mode] = Cell(intern(f"{cell.value[:ERROR_START]} ..."), cell.line, cell.text)


def is_out_of_bounds(memory_check: Cell) -> bool:
    return "OOB" in memory_check.value or "FAIL" in memory_check.value.split(",")
