"""Says how values are wrong, from the metrics and the listed differences."""

import math
from collections.abc import Iterator
from statistics import median
from typing import Any, NamedTuple

from analyzer.cases.metrics import literal
from analyzer.cases.outcome import Outcome
from analyzer.cases.record import CaseRecord
from analyzer.diagnosis.clues import Weight
from analyzer.diagnosis.confidence import certain
from analyzer.diagnosis.operators import operator_name
from analyzer.diagnosis.roots import Verdict
from analyzer.parsers.ttk.cells import read_cell
from analyzer.records.events import Event
from analyzer.records.vocabulary import Mode
from analyzer.records.wording import Text, say

LIST_CAPS = (20, 100, 200)  # a list of differences this long may have been cut
TAIL = 0.25  # share of the output that still counts as its tail
ROUNDING = 0.03  # relative error that low-precision arithmetic can explain
GROSS = 0.1
EXTREME_INPUT = 6e4  # float16 overflows above it


class _Difference(NamedTuple):
    position: int
    expected: complex
    actual: complex
    is_exact: bool  # integers and bools do not round


def precision_verdict(case: CaseRecord, outcome: Outcome, mode: Mode | None) -> Verdict:
    listed = case.of_kind("difference")
    lines = [line for line in listed if line.mode == mode] or [line for line in listed if not line.mode]
    lines = [line for line in lines if line.file == lines[0].file]
    cell = outcome.cells.get(mode) if mode else None
    reading = read_cell(cell.message if cell else "")
    share = min(reading.shares, default=None)
    metrics = outcome.metrics.get(mode, []) if mode else []
    differences = [difference for difference in map(_difference, lines) if difference]

    facts = {
        key: str(metrics[0][key]) for key in ("standard", "reason", "max_abs_error") if metrics and metrics[0].get(key)
    }
    total = _element_count(case, outcome) or _count_from_share(len(differences), share)
    kind = "size" if reading.sizes else _kind(differences, metrics, share, total)
    facts["pattern"] = kind
    if share is not None:
        facts["matched"] = f"{share:g}%"
    values = {
        "share": say("precision.common.share", share=f"{share:.6g}") if share is not None else "",
        "sizes": reading.sizes or "",
        "first": min((difference.position for difference in differences), default=0),
        "total": total or 0,
        "operator": operator_name(case.api) if case.api else say("stand_in.operator"),
    }
    root = lines[0] if lines and kind != "size" else cell or outcome.verdict or case.events[0]
    verdict = Verdict(
        "precision_mismatch",
        certain("precision_mismatch", 0.97, "golden_error", "nondeterminism"),
        root,
        Weight.CAUSE,
        problem="size" if kind == "size" else "values",
        facts=facts,
        modes=[mode] if mode else [],
        summary=say(f"precision.{kind}.summary", values),
        advice=[say(f"precision.{kind}.advice", values), say("precision.common.dump")],
        context=[event for event in (cell, outcome.columns.get("metrics") if metrics else None, *lines[1:3]) if event],
    )
    if not lines and kind != "size":
        verdict.missing.append(say("missing.differences"))
    verdict.reasoning += _doubts(case)
    return verdict


def _doubts(case: CaseRecord) -> Iterator[Text]:
    """What in the case itself could explain wrong values."""
    if _has_extreme_range(case.context.get("ranges", "")):
        yield say("reason.extreme_range", ranges=case.context["ranges"][:100])
    if case.context.get("golden_api") not in (None, "None", case.api):
        yield say("reason.other_golden", golden=case.context["golden_api"])


def _difference(line: Event) -> _Difference | None:
    def number(text: str) -> complex:
        return complex(text.startswith("True")) if text.startswith(("True", "False")) else complex(text.strip("()"))

    data = line.data or {}
    try:
        return _Difference(data["index"], number(data["expected"]), number(data["actual"]), "." not in data["expected"])
    except ValueError:
        return None


def _kind(differences: list[_Difference], metrics: list[dict[str, Any]], share: float | None, total: int | None) -> str:
    is_finite = all(math.isfinite(_size(each.actual) + _size(each.expected)) for each in differences)
    if not is_finite or any("NaN/Inf" in str(output.get("reason")) for output in metrics):
        return "nan_inf"
    if differences:
        if total and _is_tail(differences, share, total):
            return "tail"
        if all(each.actual == 0 for each in differences) and (len(differences) > 1 or share == 0):
            return "all_zeros"
        errors = [_size(each.actual - each.expected) / max(_size(each.expected), 0.05) for each in differences]
        if max(errors) <= ROUNDING and not differences[0].is_exact:
            return "marginal"
        if median(errors) >= GROSS:
            return "gross"
    excess = max(map(_excess, metrics), default=0.0)
    if 0 < excess <= 3:
        return "marginal"
    return "gross" if excess > 10 or (not excess and share is not None and share < 50) else "undetermined"


def _is_tail(differences: list[_Difference], share: float | None, total: int) -> bool:
    first = min(each.position for each in differences)
    if not total > first >= total * (1 - TAIL) or (len(differences) == 1 and first < total - 1):
        return False
    # The list is capped, so the share that is wrong must fit in the tail too.
    return share is None or (100 - share) / 100 * total <= (total - first) * 1.5 + 1


def _size(value: complex) -> float:
    return math.hypot(value.real, value.imag)


def _excess(output: dict[str, Any]) -> float:
    """How many times its limit the error is; 0 if the metrics do not say."""
    for value, limit, scale in (("max_abs_error", "max_abs_error_limit", 1), ("mare", "threshold", 10)):
        if isinstance(output.get(value), int | float) and isinstance(output.get(limit), int | float) and output[limit]:
            return float(output[value] / (output[limit] * scale))
    return 0.0


def _element_count(case: CaseRecord, outcome: Outcome) -> int | None:
    golden = outcome.columns.get("golden_shapes")
    shapes = literal(golden.message if golden else case.context.get("output_shapes", ""))
    try:
        count = math.prod(shapes[0]) if len(shapes) == 1 else None
    except (TypeError, KeyError):
        return None
    return count if isinstance(count, int) and count > 0 else None


def _count_from_share(listed: int, share: float | None) -> int | None:
    return round(100 * listed / (100 - share)) if listed and listed not in LIST_CAPS and share and share < 100 else None


def _has_extreme_range(ranges: str) -> bool:
    def numbers(value: Any) -> list[float]:
        if isinstance(value, tuple | list):
            return [number for item in value for number in numbers(item)]
        return [value] if isinstance(value, int | float) else []

    return "nan" in ranges or any(abs(number) > EXTREME_INPUT for number in numbers(literal(ranges)))
