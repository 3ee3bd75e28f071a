"""What ttk wrote in one file."""

import pickle
from copy import copy
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import astuple

from analyzer.harnesses.ttk.errors import with_errors_parsed
from analyzer.harnesses.ttk.events import Event

_PIECE = 4000  # events


class TtkFile(Struct):
    events: list[Event] = []
    has_records: bool = False  # false for a table, and for blocks that were pasted without their headers
    generation: Literal["older", "newer"] | None = None
    pids: frozenset[int] = frozenset()

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker sends it in pieces: pickle keeps a copy of each object's fields until it is done with the whole."""
        if len(self.events) <= _PIECE:
            return TtkFile, astuple(self)
        pieces = [pickle.dumps(self.events[at : at + _PIECE], -1) for at in range(0, len(self.events), _PIECE)]
        return _from_pieces, (pieces, self.has_records, self.generation, self.pids)

    @property
    def entries(self) -> list[Event]:
        """For those who list a file's entries."""
        return [event for event in with_errors_parsed(list(map(copy, self.events))) if event.kind != "unparsed"]


def _from_pieces(pieces: list[bytes], *others: Any) -> TtkFile:
    return TtkFile([event for piece in pieces for event in pickle.loads(piece)], *others)
