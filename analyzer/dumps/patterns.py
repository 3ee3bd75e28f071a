"""Names the pattern of a wrong output: the first rule that fits, from the most specific on."""

from collections.abc import Callable

import numpy as np
from msgspec import Struct

from analyzer.dumps.describing import Description, describe_place, describe_range, describe_relation
from analyzer.dumps.places import Repeat, Stretch, find_place
from analyzer.dumps.ranges import Range, find_range
from analyzer.dumps.relations import Relation, find_relation
from analyzer.dumps.sample import NEARLY_ALL, Sample
from analyzer.dumps.tensors import Tensor
from analyzer.records.wording import Text, say


class Signs(Struct):
    """All that was found. One sign names the pattern, and the others are told after it."""

    sample: Sample
    place: Stretch | Repeat | None
    relation: Relation | None
    range: Range | None
    builds_up: bool


class Pattern(Struct):
    name: str
    summary: Text
    details: list[Text]
    advice: Text
    period: int | None


def find_pattern(sample: Sample, inputs: dict[int, Tensor]) -> Pattern:
    scan = sample.scan
    place = find_place(scan.wrong, sample.shape)
    builds_up = isinstance(place, Stretch) and _builds_up(place, sample)
    if sample.worst is not sample.wrong and (not place or place.inside < 1):
        place = find_place(scan.gross, sample.shape) or place
    place = None if builds_up else place
    signs = Signs(sample, place, find_relation(sample, inputs), find_range(sample, inputs), builds_up)
    lead = next(filter(None, (rule(signs) for rule in _RULES)))
    is_whole_fault = lead in (_all_zeros(signs), _relation_everywhere(signs))
    others = [] if is_whole_fault else [_place(signs), _not_finite(signs) or _zeros(signs) or _relation(signs)]
    details = [other.sentence for other in others if other and other != lead]
    return Pattern(lead.pattern, lead.sentence, details, lead.advice, place.period if type(place) is Repeat else None)


def _builds_up(place: Stretch, sample: Sample) -> bool:
    """The error creeps past the tolerance and grows on, so where the stretch begins means nothing."""
    wrong = sample.wrong
    is_inside = (wrong.positions >= place.start) & (wrong.positions < place.stop)
    multiples = (wrong.error / sample.scan.rounding.around(wrong.golden))[is_inside]
    return len(multiples) >= 200 and bool(np.median(multiples[:30]) <= min(1.5, np.median(multiples[-100:]) / 1.5))


def _drift(signs: Signs) -> Description | None:
    return _plain("undetermined", "drift") if signs.builds_up else None


def _plain(pattern: str, key: str = "", **values: str) -> Description:
    """Some patterns also show in a log, and have their advice from there."""
    key = key or pattern
    topic = "dump" if key in ("zeros", "drift", "last_bits", "undetermined") else "precision"
    return Description(pattern, say(f"dump.{key}.summary", values), say(f"{topic}.{key}.advice"))


def _all_zeros(signs: Signs) -> Description | None:
    return _plain("all_zeros") if signs.sample.scan.is_all_zero else None


def _relation(signs: Signs) -> Description | None:
    return describe_relation(signs.relation) if signs.relation else None


def _relation_everywhere(signs: Signs) -> Description | None:
    """A factor or offset that rounding could explain is only remarked on."""
    if not signs.relation or not signs.relation.is_everywhere:
        return None
    return None if signs.relation.may_be_rounding and _marginal(signs) else _relation(signs)


def _range(signs: Signs) -> Description | None:
    """Sorted inputs make any stretch look like a range."""
    return describe_range(signs.range) if signs.range and (signs.range.limit or not signs.place) else None


def _place(signs: Signs) -> Description | None:
    return describe_place(signs.place, signs.sample) if signs.place else None


def _tail_or_repeat(signs: Signs) -> Description | None:
    """Memory that was never written may hold NaN, but a stretch of NaN elsewhere is more often one row's overflow."""
    place = _place(signs)
    return place if place and place.pattern != "block" else None


def _not_finite(signs: Signs) -> Description | None:
    worst = signs.sample.worst
    if np.mean(~np.isfinite(worst.output - worst.golden)) < 0.5:
        return None
    at = int(np.argmin(np.isfinite(worst.output - worst.golden)))
    values = {"output": f"{worst.output[at]:.4g}", "golden": f"{worst.golden[at]:.4g}"}
    return _plain("nan_inf", index=f"{worst.positions[at]:,}", **values)


def _zeros(signs: Signs) -> Description | None:
    worst = signs.sample.worst
    is_zero = len(worst) > 1 and np.mean(worst.output == 0) >= NEARLY_ALL
    if not is_zero or signs.sample.output.dtype == "bool":  # a wrong truth value is zero half of the time
        return None
    is_most = signs.sample.scan.wrong.count >= signs.sample.size / 2
    return _plain("all_zeros" if is_most else "gross", "zeros")


def _last_bits(signs: Signs) -> Description | None:
    """Integers that differ, and are equal as floats."""
    return None if signs.sample.worst.error.any() else _plain("undetermined", "last_bits")


def _marginal(signs: Signs) -> Description | None:
    """Within a few tolerances, and, since an 8-bit float's tolerance is wide, well short of the value itself."""
    wrong, worst, rounding = signs.sample.wrong, signs.sample.worst, signs.sample.scan.rounding
    multiples = np.sort(wrong.error / rounding.around(wrong.golden))
    is_marginal = (
        multiples[len(wrong) // 2] <= 3.5
        and multiples[len(wrong) * 99 // 100] <= 8
        and np.max(worst.error / rounding.around(worst.golden)) <= 30
        and np.median(wrong.error / np.maximum(np.abs(wrong.golden), 10 * rounding.absolute)) < 0.45
    )
    return _plain("marginal", largest=f"{signs.sample.scan.largest_error:.3g}") if is_marginal else None


def _unexplained(signs: Signs) -> Description:
    worst, rounding = signs.sample.worst, signs.sample.scan.rounding
    size = np.median(np.abs(worst.golden))
    is_gross = np.mean(worst.error >= np.minimum(0.1 * size, 30 * rounding.around(size) or np.inf)) >= 0.5
    return _plain("gross" if is_gross else "undetermined", usual=f"{np.median(worst.error):.3g}", size=f"{size:.3g}")


_RULES: tuple[Callable[[Signs], Description | None], ...] = (
    _all_zeros,
    _relation_everywhere,
    _range,
    _tail_or_repeat,
    _not_finite,
    _place,
    _zeros,
    _last_bits,
    _marginal,
    _relation,
    _drift,
    _unexplained,
)
