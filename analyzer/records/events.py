"""What the parsers make of a log. Plain structs: there is one event per line, too many to validate."""

from typing import Any, Literal

from msgspec import Struct

from analyzer.records.vocabulary import Mode

Level = Literal["error", "warning", "info"]
Kind = Literal[
    # Entries: lines that may state a cause.
    "exception",  # the line that ends a Python traceback
    "cann",  # a line of CANN's error block
    "plog",  # a plog or device record
    "detail",  # a further line of the entry before it
    "message",  # any other line
    # Circumstances.
    "frame",  # a Python frame
    "version",  # a line that may name a version
    "ticket",  # the header fields of a ticket
    "run",  # a setting of the whole ttk run
    "phase",  # a ttk worker took up a case or a mode
    "inputs",  # a case's input summary
    "definition",  # a row of a case table
    "result",  # a case's result block or result row
    "finished",  # ttk's main process gave a case's status
    "compared",  # the comparison of one output
    "difference",  # one listed difference
    "progress",  # a worker's row in the last progress table
    "copy",  # the end of a console record that was parsed in the case's own log instead
]
ENTRY_KINDS: frozenset[Kind] = frozenset({"exception", "cann", "plog", "detail", "message"})

MAX_TEXT = 1000
MAX_MESSAGE = 2000


class Event(Struct, eq=False):
    kind: Kind
    file: str
    line: int
    text: str  # as printed
    message: str = ""  # without prefixes, pid and time
    level: Level | None = None
    time: str | None = None  # local, as 2026-11-10 20:03:33.564; some stamps have whole seconds only
    pid: int | None = None
    case: str | None = None
    mode: Mode | None = None
    phase: str | None = None
    origin: str = ""  # the function and source file that printed it
    report: int = 0  # the line on which its ttk record or chain of tracebacks starts
    logged: str | None = None  # when ttk wrote the record that holds it; `time` is the line's own stamp
    in_cell: bool = False  # quoted by a result table, not logged
    data: dict[str, Any] | None = None

    @property
    def is_flawless(self) -> bool:
        """True only of a result that is a perfect PASS."""
        return self.data is not None and "flawless" in self.data


class Cell(Struct):
    """One mode's entry in a result block or result row."""

    value: str
    line: int
    text: str


class ParsedFile(Struct):
    name: str
    events: list[Event] = []
    size: int = 0
    digest: str = ""
    is_log: bool = True  # false for tables, which are never cases of their own
    is_ttk: bool = False
    eager_runs_first: bool = False  # true of the newer ttk, whose graph modes follow a successful eager call
    pids: frozenset[int] = frozenset()  # of the ttk processes that wrote it
    first_time: str | None = None
    problem: str | None = None  # why it could not be read to its end
