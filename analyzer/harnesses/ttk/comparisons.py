"""Gathers what ttk logged of a mode's wrong values."""

import math

from analyzer.harnesses.ttk.case import CaseRecord
from analyzer.harnesses.ttk.cells import read_cell
from analyzer.harnesses.ttk.results import Results
from analyzer.records.literals import literal
from analyzer.records.tests import Comparison, Difference
from analyzer.records.vocabulary import Mode

LIST_CAPS = (20, 100, 200)  # a list of differences this long may have been cut


def comparison_of(case: CaseRecord, results: Results, mode: Mode | None) -> Comparison:
    listed = case.of_kind("difference")
    lines = [line for line in listed if line.mode == mode] or [line for line in listed if not line.mode]
    differences = [Difference(line, **line.data) for line in lines if line.file == lines[0].file and line.data]
    cell = results.cells.get(mode) if mode else None
    reading = read_cell(cell.message if cell else "")
    share = min(reading.shares, default=None)
    metrics = results.metrics.get(mode, []) if mode else []
    golden = case.context.get("golden_api")
    return Comparison(
        result=cell or results.status_line or case.events[0],
        context=[line for line in (cell, results.columns.get("metrics") if metrics else None) if line],
        differences=differences,
        matched=share,
        sizes=reading.sizes,
        elements=_element_count(case, results) or _count_from_share(len(differences), share),
        metrics=metrics,
        input_ranges=case.context.get("ranges", ""),
        golden=golden if golden not in ("", "None", case.api) else None,
    )


def _element_count(case: CaseRecord, results: Results) -> int | None:
    golden = results.columns.get("golden_shapes")
    shapes = literal(golden.message if golden else case.context.get("output_shapes", ""))
    try:
        count = math.prod(shapes[0]) if len(shapes) == 1 else None
    except (TypeError, KeyError):
        return None
    return count if isinstance(count, int) and count > 0 else None


def _count_from_share(listed: int, share: float | None) -> int | None:
    return round(100 * listed / (100 - share)) if listed and listed not in LIST_CAPS and share and share < 100 else None
