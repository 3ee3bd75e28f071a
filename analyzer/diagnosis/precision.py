"""Says how values are wrong, from the dumps, or else from the metrics and the listed differences."""

import math
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from analyzer.knowledge.operators import operator_name
from analyzer.ranking.diagnosis import Depth, Diagnosis, certain
from analyzer.records.dumps import Examination
from analyzer.records.literals import literal
from analyzer.records.tests import Comparison, Difference, Test
from analyzer.records.wording import Text, say

TAIL = 0.25  # share of the output that still counts as its tail
ROUNDING = 0.03  # relative error that low-precision arithmetic can explain
GROSS = 0.1
EXTREME_INPUT = 6e4  # float16 overflows above it


class _Difference(Struct):
    position: int
    expected: complex
    actual: complex
    is_exact: bool  # integers and bools do not round


def wrong_values(comparison: Comparison, test: Test) -> Diagnosis:
    share, metrics, total = comparison.matched, comparison.metrics, comparison.elements
    lines = [difference.entry for difference in comparison.differences]
    differences = list(filter(None, map(_as_numbers, comparison.differences)))
    facts = {
        key: str(metrics[0][key]) for key in ("standard", "reason", "max_abs_error") if metrics and metrics[0].get(key)
    }
    kind = "size" if comparison.sizes else _kind(differences, metrics, share, total)
    facts["pattern"] = kind
    if share is not None:
        facts["matched"] = f"{share:g}%"
    values = {
        "share": say("precision.common.share", share=f"{share:.6g}") if share is not None else "",
        "sizes": comparison.sizes or "",
        "first": min((difference.position for difference in differences), default=0),
        "total": total or 0,
        "operator": operator_name(test.api) if test.api else say("stand_in.operator"),
    }
    root = lines[0] if lines and kind != "size" else comparison.result
    diagnosis = Diagnosis(
        "precision_mismatch",
        certain("precision_mismatch", 0.97, "golden_error", "nondeterminism"),
        root,
        Depth.REASON,
        problem="size" if kind == "size" else "values",
        facts=facts,
        summary=say(f"precision.{kind}.summary", values),
        advice=[say(f"precision.{kind}.advice", values), say("precision.common.dump")],
        context=[*comparison.context, *lines[1:3]],
    )
    dumped = comparison.examination or Examination()
    if dumped.analysis:
        facts["pattern"], diagnosis.summary, diagnosis.advice = dumped.pattern, dumped.summary, list(dumped.advice)
    elif not lines and kind != "size":
        diagnosis.missing.append(say("missing.differences"))
    diagnosis.missing += dumped.missing
    diagnosis.reasoning += [*dumped.reasoning, *_doubts(comparison)]
    return diagnosis


def examination_of(diagnosis: Diagnosis) -> Examination:
    comparison = diagnosis.failure.comparison if diagnosis.failure else None
    return (comparison and comparison.examination) or Examination()


def _doubts(comparison: Comparison) -> Iterator[Text]:
    """What in the case itself could explain wrong values."""
    if _has_extreme_range(comparison.input_ranges):
        yield say("reason.extreme_range", ranges=comparison.input_ranges[:100])
    if comparison.golden:
        yield say("reason.other_golden", golden=comparison.golden)


def _as_numbers(listed: Difference) -> _Difference | None:
    numbers = listed.numbers()
    return _Difference(listed.index, *numbers, "." not in listed.expected) if numbers else None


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
        if sorted(errors)[len(errors) // 2] >= GROSS:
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


def _has_extreme_range(ranges: str) -> bool:
    def numbers(value: Any) -> list[float]:
        if isinstance(value, tuple | list):
            return [number for item in value for number in numbers(item)]
        return [value] if isinstance(value, int | float) else []

    return "nan" in ranges or any(abs(number) > EXTREME_INPUT for number in numbers(literal(ranges)))
