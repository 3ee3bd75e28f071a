"""A query's table as terminal text, JSON or CSV."""

import csv
import io
import json
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd
from rich.cells import cell_len, set_cell_size

from analyzer.history.words import heading, term
from analyzer.records.own_output import MARK
from analyzer.records.vocabulary import Lang
from analyzer.render.findings_csv import spreadsheet_cell
from analyzer.render.inert import clip, plain
from analyzer.render.json_report import inert_json

Row = dict[str, Any]

_CELL_WIDTH = 90
_LABEL_WIDTH = 14
_LISTED = 3
_TIME_COLUMNS = ("time", "first_seen", "last_seen", "last_failed")


def rows_of(table: pd.DataFrame) -> list[Row]:
    """Plain Python values, with None for what is missing."""
    columns = [table[name].astype(object).where(table[name].notna(), None).tolist() for name in table.columns]
    return [dict(zip(table.columns, values, strict=True)) for values in zip(*columns, strict=True)]


def as_json(document: Row) -> str:
    return inert_json(json.dumps({"generator": MARK, "schema_version": 1} | document, ensure_ascii=False, indent=1))


def as_csv(table: pd.DataFrame) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(table.columns)
    writer.writerows([spreadsheet_cell(_flat(value)) for value in row.values()] for row in rows_of(table))
    return "\ufeff" + text.getvalue()


def as_text(table: pd.DataFrame, columns: Sequence[str], lang: Lang) -> str:
    """The given columns, but for those that are empty in every row."""
    rows, aligned = rows_of(table), []
    for name in columns:
        cells = [heading(name, lang).upper(), *(_cell(name, row, lang) for row in rows)]
        if not any(cells[1:]):
            continue
        width = max(map(cell_len, cells))
        gaps = [(cell, " " * (width - cell_len(cell))) for cell in cells]
        is_number = pd.api.types.is_integer_dtype(table[name])
        aligned.append([gap + cell if is_number else cell + gap for cell, gap in gaps])
    # A line that starts with `::` is a command to a CI runner.
    return "\n".join(re.sub(r"^(\s*):(?=:)", r"\1: ", "  ".join(line).rstrip()) for line in zip(*aligned, strict=True))


def as_facts(row: Row, lang: Lang) -> str:
    """One row, with a line for each cell that holds something."""
    cells = ((heading(name, lang), _cell(name, row, lang)) for name in row if name != "unproven")
    return "\n".join(set_cell_size(label, _LABEL_WIDTH) + text for label, text in cells if text)


def _cell(name: str, row: Row, lang: Lang) -> str:
    """An owner that the logs do not prove has a question mark, as in the reports."""
    return brief(name, row[name], lang) + "?" * (name == "category" and bool(row.get("unproven")))


def brief(name: str, value: Any, lang: Lang = "en") -> str:
    """A cell for reading. Names and fingerprints stay whole, since they get copied into the next command."""
    if isinstance(value, list):
        rest = [f"+{len(value) - _LISTED}"] if len(value) > _LISTED else []
        value = [*(term(name, item, lang) for item in value[:_LISTED]), *rest]
    text = plain(term(name, "yes" if value is True else "" if value is False else _flat(value), lang))
    if name in _TIME_COLUMNS:
        return text[:16]
    return clip(text, _CELL_WIDTH) if name in ("message", "template", "note") else text


def _flat(value: Any) -> str:
    if isinstance(value, dict):
        value = [f"{name}={version}" for name, version in value.items()]
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else " ".join(value) if isinstance(value, list) else str(value)
