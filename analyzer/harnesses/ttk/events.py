"""What ttk's records and table rows are parsed into."""

from typing import Any, Literal

from msgspec import Struct

from analyzer.records.entries import Entry, Kind
from analyzer.records.vocabulary import Mode

Topic = Literal[
    "run",  # a setting of the whole run
    "phase",  # a worker took up a case or a mode
    "inputs",  # a case's input summary
    "definition",  # a row of a case table
    "result",  # a case's result block or result row
    "finished",  # the main process gave a case's status
    "compared",  # the comparison of one output
    "difference",  # one listed difference
    "progress",  # a worker's row in the last progress table
]


class Event(Entry, eq=False):
    kind: Kind | Topic  # type: ignore[assignment]
    case: str | None = None
    mode: Mode | None = None
    phase: str | None = None
    logged: str | None = None  # when ttk wrote the record that holds it; `time` is the line's own stamp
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


class TtkFile(Struct):
    """What ttk wrote in one file."""

    entries: list[Event] = []
    has_records: bool = False  # false for a table, and for blocks that were pasted without their headers
    eager_runs_first: bool = False  # true of the newer ttk, whose graph modes follow a successful eager call
    pids: frozenset[int] = frozenset()
