"""Reads a result cell: shares, status tokens, or a flattened error with the plog lines that ttk quoted."""

import re
from functools import lru_cache
from typing import NamedTuple

from analyzer.parsers.entries import EntryParser
from analyzer.records.events import MAX_TEXT, Cell, Event
from analyzer.records.vocabulary import Mode

WRAP = 80  # e2e's result table breaks a cell after this many characters
MAX_CELL = 1 << 18  # of a longer cell, this much of each end is parsed

_ITEM = re.compile(
    r"(?P<share>[\d.]+(?:e-?\d+)?) ?%|(?P<sizes>\d+(?: vs \d+)+)|(?P<token>[A-Z][A-Za-z]*(?:_[A-Z\d]+)*)"
)
_NOT_RUN = re.compile(r"(?:DYN|CST|BIN|STC)_(?:OFF|UNSUPPORTED)|None")
_NOT_COMPARED = frozenset({"SUPPRESSED", "MANUAL_DATA_PREPARED", "COMPILE_ONLY", "SKIP", "EXECUTED"})
_JOINT = re.compile(r" \| (?:plog: )?|\n|(?<=^GRAPH_EXEC_FAILURE): |(?<=^ACLNN_EXECUTE_FAILED): ")


class Reading(NamedTuple):
    ran: bool = True
    shares: tuple[float, ...] = ()  # per cent of each output that matched
    verdicts: tuple[bool, ...] = ()  # from standards that give PASS or FAIL
    sizes: str | None = None  # "6 vs 8": the element counts differ
    errors: tuple[str, ...] = ()  # failure tokens, or the whole text

    @property
    def compared(self) -> bool:
        return bool(self.shares or self.verdicts or self.sizes)


@lru_cache(maxsize=4096)
def read_cell(value: str) -> Reading:
    items = [item.strip() for item in value.split(",")] if len(value) < 4096 else [value]
    if not value or all(map(_NOT_RUN.fullmatch, items)):
        return Reading(ran=False)
    matches = [match for match in map(_ITEM.fullmatch, items) if match]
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


def cell_entries(file: str, cell: Cell, mode: Mode | None, wrapped: bool = False) -> list[Event]:
    entries: list[Event] = []
    for error in read_cell(cell.value).errors:
        parser = EntryParser(file, entries)
        start, line = 0, cell.line
        for joint in [*_JOINT.finditer(error), None]:
            end = joint.start() if joint else len(error)
            if start < MAX_CELL or len(error) - end < MAX_CELL:
                whole = error == cell.value and not start and not joint and len(cell.text) <= MAX_TEXT
                shown = cell.text if (whole or error != cell.value) and error in cell.text else None
                parser.feed(cell.line + start // WRAP if wrapped else line, error[start:end][:MAX_CELL], "error", shown)
            if joint:
                start, line = joint.end(), line + (joint[0] == "\n")
    for entry in entries:
        entry.mode, entry.in_cell = mode, True
    return entries
