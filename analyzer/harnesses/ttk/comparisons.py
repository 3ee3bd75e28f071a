"""Gathers what ttk logged of a mode's wrong values."""

import math
from typing import Any

from analyzer.harnesses.ttk.case import CaseRecord
from analyzer.harnesses.ttk.cells import read_cell
from analyzer.harnesses.ttk.events import ListedDifference
from analyzer.harnesses.ttk.results import Results
from analyzer.records.dumps import LoggedOutput
from analyzer.records.literals import literal
from analyzer.records.tests import Comparison, Difference
from analyzer.records.vocabulary import Mode

LIST_CAPS = (20, 100, 200)  # a list of differences this long may have been cut
MAX_OUTPUTS = 256

Shape = tuple[int, ...]


def comparison_of(case: CaseRecord, results: Results, mode: Mode | None) -> Comparison:
    listed = [event for event in case.events if isinstance(event, ListedDifference)]
    lines = [line for line in listed if line.mode == mode] or [line for line in listed if not line.mode]
    differences = [
        Difference(each, each.index, each.expected, each.actual) for each in lines if each.file == lines[0].file
    ]
    cell = results.cells.get(mode) if mode else None
    reading = read_cell(cell.message if cell else "")
    share = min(reading.shares, default=None)
    metrics = results.metrics.get(mode, []) if mode else []
    golden = case.inputs.golden_api or case.golden_file
    shapes = results.columns.get("golden_shapes")
    output_shapes = shapes_in(shapes.message if shapes else case.inputs.output_shapes or "")
    dtypes = results.columns.get("golden_dtypes")
    return Comparison(
        result=cell or results.status_line or case.events[0],
        context=[line for line in (cell, results.columns.get("metrics") if metrics else None) if line],
        differences=differences,
        matched=share,
        sizes=reading.sizes,
        elements=_element_count(output_shapes) or _count_from_share(len(differences), share),
        metrics=metrics,
        input_ranges=case.inputs.ranges or "",
        golden=golden if golden not in ("None", case.api) else None,
        outputs=_failed_outputs(cell.message if cell else "", metrics, output_shapes),
        golden_dtypes=dtypes.message if dtypes else "",
    )


def shapes_in(text: str) -> list[Shape | None]:
    """One for each tensor, with lists of tensors flattened."""

    def flat(value: Any) -> list[Shape | None]:
        if not isinstance(value, tuple | list):
            return [None]
        if all(isinstance(length, int) for length in value):
            return [tuple(value) if min(value, default=0) >= 0 else None]
        return [shape for item in value for shape in flat(item)]

    return flat(shapes) if (shapes := literal(text)) else []


def _failed_outputs(cell: str, metrics: list[dict[str, Any]], shapes: list[Shape | None]) -> list[LoggedOutput]:
    """By the metrics, or else every output that is not flawless, the worst first."""
    readings = dict(enumerate(map(read_cell, cell.split(",", MAX_OUTPUTS))))
    shares = {index: reading.shares[0] for index, reading in readings.items() if reading.shares}
    figures = {output["output"]: output for output in metrics if isinstance(output["output"], int)}
    flawed = [index for index, reading in readings.items() if shares.get(index, 100) < 100 or not all(reading.verdicts)]
    return [
        LoggedOutput(index, shares.get(index), figures.get(index, {}), dict(enumerate(shapes)).get(index))
        for index in figures or sorted(flawed, key=lambda index: shares.get(index, 0)) or [0]
    ]


def _element_count(shapes: list[Shape | None]) -> int | None:
    return (math.prod(shapes[0]) or None) if len(shapes) == 1 and shapes[0] is not None else None


def _count_from_share(listed: int, share: float | None) -> int | None:
    return round(100 * listed / (100 - share)) if listed and listed not in LIST_CAPS and share and share < 100 else None
