"""Puts what was found into sentences, with the numbers that point into a kernel: blocks, tiles, rows and cores."""

from collections.abc import Iterator

from msgspec import Struct

from analyzer.dumps.dtypes import BLOCK_BITS
from analyzer.dumps.places import Repeat, Stretch, row_lengths
from analyzer.dumps.ranges import Range
from analyzer.dumps.relations import Relation
from analyzer.dumps.sample import Sample
from analyzer.records.wording import Text, say

MAX_CORES = 128
_PATTERNS = {"offset": "gross", "fractal": "transposed"}
_FACTORS = {"0.5": "half", "2": "twice", "-1": "negated"}


class Description(Struct):
    pattern: str
    sentence: Text
    advice: Text


def _numbers(**values: int) -> dict[str, str]:
    return {name: f"{value:,}" for name, value in values.items()}


def describe_relation(relation: Relation) -> Description:
    kind, values = relation.kind, relation.values
    factor = _FACTORS.get(values.get("factor", ""))
    what = say(f"dump.factor.{factor}") if factor else say(f"dump.{kind}.what", values)
    sentence = say("dump.relation.everywhere" if relation.is_everywhere else "dump.relation.where_wrong", what=what)
    topic = "shifted" if kind in ("late", "early") else kind
    advice = say("dump.factor.sign_advice" if factor == "negated" else f"dump.{topic}.advice", values)
    return Description(_PATTERNS.get(kind, topic), sentence, advice)


def describe_range(found: Range) -> Description:
    value = format(found.value, ",.0f" if 1e3 <= abs(found.value) < 1e12 else ".4g")
    where = say(f"dump.input_range.{found.side}", input=found.input, value=value)
    limit = say(f"dump.limit.{found.limit}") if found.limit else ""
    advice = say("dump.input_range.overflow_advice" if limit else "dump.input_range.advice", where=where)
    return Description("input_range", say("dump.input_range.summary", where=where, limit=limit), advice)


def describe_place(place: Stretch | Repeat, sample: Sample) -> Description:
    return _stretch(place, sample) if isinstance(place, Stretch) else _repeat(place, sample)


def _stretch(place: Stretch, sample: Sample) -> Description:
    """Right elements may hide where it begins, so it is widened to a boundary that lies near enough."""
    size, pattern = sample.size, "tail" if place.stop == sample.size else "block"
    fitting = (
        each
        for each in _boundaries(place, size, sample.shape, BLOCK_BITS // sample.output.bits)
        if 0 <= place.start - each[1] <= place.slack and 0 <= each[2] - place.stop <= place.slack
    )
    unit, start, stop, numbers = min(
        fitting, key=lambda each: each[2] - each[1], default=("", place.start, place.stop, {})
    )
    values = _numbers(first=start, last=stop - 1, count=stop - start, size=size) | numbers
    sentence = say(f"dump.{pattern}.summary", values, unit=say(f"dump.unit.{unit}", values) if unit else "")
    advice = f"dump.unit.{unit}_advice" if unit in ("core", "block") else f"dump.{pattern}.advice"
    return Description(pattern, sentence, say(advice, values))


def _boundaries(
    place: Stretch, size: int, shape: tuple[int, ...], block: int
) -> Iterator[tuple[str, int, int, dict[str, str]]]:
    """Stretches that mean something to a kernel. Of two that are equal, the first is told."""
    if place.stop == size:
        yield "block", size // block * block, size, {}
        for tile in (block << doublings for doublings in range(1, 16)):
            if size - place.start < tile <= size:
                yield "tile", size // tile * tile, size, _numbers(tile=tile)
    guess = round(size / (place.stop - place.start))
    for cores in sorted(range(max(guess - 2, 2), min(guess + 2, MAX_CORES) + 1), key=lambda cores: size % cores):
        even = -(-size // cores)
        for share in (even, -(-even // block) * block):
            core = place.start // share
            yield "core", core * share, min((core + 1) * share, size), _numbers(core=core, cores=cores)
    for length in row_lengths(shape)[:1]:
        first, stop = place.start // length, -(-place.stop // length)
        unit = "row" if stop - first == 1 else "rows"
        yield unit, first * length, stop * length, _numbers(row=first, last_row=stop - 1, length=length)


def _repeat(place: Repeat, sample: Sample) -> Description:
    (start, stop), period, block = place.runs[0], place.period, BLOCK_BITS // sample.output.bits
    count = sum(end - begin for begin, end in place.runs)
    if len(place.runs) > 1:
        kind = "scattered"
    else:
        kind = "one" if count == 1 else "last" if stop == period else "first" if start == 0 else "middle"
    values = _numbers(first=start, last=place.runs[-1][1] - 1, count=count, period=period)
    is_past_block = len(place.runs) == 1 and stop == period and start == period // block * block
    first, last = place.rows
    is_partial = last - first + 1 < 0.9 * (sample.size // period)
    span = _numbers(first=first * period, last=min((last + 1) * period, sample.size) - 1)
    sentence = say(
        "dump.periodic.summary",
        places=say(f"dump.periodic.{kind}", values),
        unit=say("dump.unit.block") if is_past_block else "",
        span=say("dump.periodic.span", span) if is_partial else "",
    )
    advice = "row_advice" if period in row_lengths(sample.shape) else "tile_advice"
    return Description(
        "periodic", sentence, say("dump.unit.block_advice" if is_past_block else f"dump.periodic.{advice}", values)
    )
