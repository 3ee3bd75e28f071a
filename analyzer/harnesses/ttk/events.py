"""What ttk's records and table rows are parsed into."""

from collections.abc import Sequence
from sys import intern
from typing import Literal
from zlib import crc32

from msgspec import Struct, field, to_builtins
from msgspec.structs import replace

from analyzer.records.entries import Entry, Kind
from analyzer.records.vocabulary import Mode, Route

Topic = Literal[
    "run",  # a fact of the whole run
    "phase",  # a worker took up a case or a mode
    "inputs",  # a case's input summary
    "definition",  # a row of a case table
    "result",  # a case's result block or result row
    "finished",  # the main process gave a case's status
    "recheck",  # the verdict on all of a case's rounds
    "compared",  # the comparison of one output
    "difference",  # one listed difference
    "unparsed",  # an error's text, of which other files may hold copies
    "progress",  # a worker's row in the last progress table
]
ROUTES: dict[str, Route] = {
    "framework-api": "e2e",
    "e2e": "e2e",
    "aclnn": "aclnn",
    "geir": "geir",
    "op": "kernel",
    "kernel": "kernel",
}
_SEPARATOR = "\x1f"


class Cell(Struct, frozen=True, gc=False):
    """One entry of a result block or result row."""

    value: str
    line: int = 0
    text: str = ""


class CaseInputs(Struct, frozen=True, gc=False, omit_defaults=True):
    """What ttk says that a case is, as it prints it."""

    route: Route | None = None
    api: str | None = None
    golden_api: str | None = None
    backend: str | None = None
    shapes: str | None = None
    dtypes: str | None = None
    attributes: str | None = None
    ranges: str | None = None
    outputs: str | None = None  # their indexes among the tensors
    output_shapes: str | None = None
    output_dtypes: str | None = None
    formats: str | None = None
    storage: str | None = None
    offsets: str | None = None
    strides: str | None = None
    scalar_dtypes: str | None = None
    scalar_ranges: str | None = None
    tolerances: str | None = None
    remark: str | None = None
    device: str | None = None
    soc: str | None = None
    tiling_key: str | None = None
    block_dim: str | None = None
    kernel: str | None = None
    fusion: str | None = None
    binary: str | None = None  # "release" where the shipped kernel ran

    def completed_by(self, other: "CaseInputs") -> "CaseInputs":
        return replace(other, **to_builtins(self))


class Row(Struct, gc=False):
    """The input columns of a table's row. Few rows are ever needed, so the cells are kept as one text."""

    columns: tuple[str, ...]
    packed: str
    index: int  # in its table, from 0
    is_result: bool
    sheet: str = ""
    has_namesake: bool = False  # in its table

    @classmethod
    def of(cls, columns: tuple[str, ...], cells: Sequence[str], index: int, is_result: bool, sheet: str) -> "Row":
        return cls(columns, _SEPARATOR.join(cells), index, is_result, sheet)

    def cells(self) -> dict[str, str]:
        """Those that are filled in."""
        cells = zip(self.columns, map(str.strip, self.packed.split(_SEPARATOR)), strict=False)
        return {column: cell for column, cell in cells if cell}


class Result(Struct, eq=False):
    route: Route | None = None
    status: Cell | None = None
    cells: dict[Mode, Cell] = {}  # each mode's comparison
    metrics: Cell | None = None
    deterministic: Cell | None = None
    memory_status: Cell | None = None
    perf_status: Cell | None = None
    golden_shapes: Cell | None = None
    golden_dtypes: Cell | None = None
    memory: dict[Mode, Cell] = {}
    timings: dict[Mode, Cell] = {}
    kernels: tuple[str, ...] = ()  # that eager launched
    is_binary: bool = False  # geir's -b
    ran_on_cpu: bool = False
    ran_once: bool = False  # it shows that no repeated runs were compared
    is_flawless: bool = False  # a perfect PASS
    words: str = ""  # of a flawless one, all that it says


class Event(Entry, eq=False, gc=False):
    kind: Kind | Topic  # type: ignore[assignment]
    case: str | None = None
    mode: Mode | None = None
    phase: str | None = None
    logged: str | None = None  # when ttk wrote the record that holds it; `time` is the line's own stamp
    main_pid: int | None = None  # if the main process wrote it


class RunFact(Event, eq=False):
    facts: dict[str, str] = {}  # by the group names of `records._RUN_FACT`


class Description(Event, eq=False):
    inputs: CaseInputs = CaseInputs()
    row: Row | None = None


class Verdict(Event, eq=False):
    result: Result = field(default_factory=Result)


class ListedDifference(Event, eq=False):
    index: int = 0
    expected: str = ""
    actual: str = ""


class BusyWorker(Event, eq=False):
    seconds: int = 0  # in its phase


class Unparsed(Event, eq=False):
    """A record, or a cell if `quoted`. Its `text` is its first physical line."""

    content: str = ""
    is_wrapped: bool = False
    digest: int = 0

    def __post_init__(self) -> None:
        self.digest = self.digest or crc32(self.content.encode(errors="replace"))
        self.content = intern(self.content)  # the console's cell and the table's become one text
