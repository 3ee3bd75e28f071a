"""Names what a group's failures have that the same operator's passing cases lack."""

import math
import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import Any

from analyzer.records import lazy
from analyzer.records.attempts import CHOICES
from analyzer.records.report import Case, Finding, Separator
from analyzer.records.wording import Text, say

MAX_LISTED = 4
MIN_ODDS = 3  # failures scattered at random would split so cleanly at most once in this many times

_Shape = tuple[int, ...]
_SHAPE = lazy.pattern(r"[(\[] *((?:-?\d{1,20}(?:, *| *(?=[)\]])))*)[)\]]")


class Sample:
    """The features of some cases of one operator. A feature is known only if every case has it."""

    def __init__(self, cases: list[Case]) -> None:
        self.cases = cases
        self._traits: dict[str, set[str]] = {}

    def _each(self, read: Callable[[Case], Any]) -> set[Any]:
        values = {read(case) for case in self.cases}
        return set() if None in values else values

    @cached_property
    def dtypes(self) -> set[str]:
        return self._each(lambda case: _dtype_names(case.dtypes or ""))

    @cached_property
    def devices(self) -> set[str]:
        return self._each(lambda case: case.device)

    def trait(self, name: str) -> set[str]:
        if name not in self._traits:
            self._traits[name] = self._each(lambda case: case.traits.get(name))
        return self._traits[name]

    @cached_property
    def shapes(self) -> set[_Shape]:
        return self._each(lambda case: _first_shape(case.shapes or ""))


@lru_cache(maxsize=1024)
def _dtype_names(dtypes: str) -> str | None:
    return "+".join(dict.fromkeys(re.findall(r"[a-z]\w+", dtypes))) or None


@lru_cache(maxsize=1024)
def _first_shape(shapes: str) -> _Shape | None:
    first = _SHAPE.search(shapes)
    return tuple(map(int, first[1].replace(",", " ").split())) if first else None


def _listed(values: set[Any]) -> str:
    ordered = sorted(values)
    return ", ".join(map(str, ordered[:MAX_LISTED])) + ("…" if len(ordered) > MAX_LISTED else "")


def separators(operator: str, members: list[tuple[Case, Finding]], passing: Sample) -> Iterator[Separator]:
    failing, lead = Sample([case for case, _ in members]), members[0][1]
    splits = math.comb(len(members) + len(passing.cases), len(members))

    def is_telling(failing_values: int = 1, passing_values: int = 1) -> bool:
        return math.comb(failing_values + passing_values, failing_values) * MIN_ODDS <= splits

    # An installation fault does not depend on the inputs.
    inputs_matter = lead.cause not in ("version_skew", "install_incomplete", "device_unavailable")
    dtypes_tell = lead.cause.startswith("dtype") or is_telling(len(failing.dtypes), len(passing.dtypes))
    if inputs_matter and dtypes_tell and (text := _contrast("dtype", failing.dtypes, passing.dtypes)):
        yield Separator(feature="dtype", operator=operator, text=text)
    shapes_tell = lead.cause == "shape_invalid" or (len(members) > 1 and is_telling())
    if inputs_matter and shapes_tell and (text := _shape_contrast(failing.shapes, passing.shapes, len(members))):
        yield Separator(feature="shape", operator=operator, text=text)
    for trait in CHOICES if inputs_matter else ():
        values, passing_values = failing.trait(trait), passing.trait(trait)
        if is_telling(len(values), len(passing_values)) and (text := _contrast(trait, values, passing_values)):
            yield Separator(feature=trait, operator=operator, text=text)
    failed = {mode for _, finding in members for mode in finding.modes}
    passed = {mode for case in failing.cases for mode, status in case.modes.items() if status == "passed"}
    if text := _contrast("mode", failed, passed):
        yield Separator(feature="mode", operator=operator, text=text)
    devices_tell = len(members) > 1 and is_telling(len(failing.devices), len(passing.devices))
    if devices_tell and (text := _contrast("device", failing.devices, passing.devices)):
        yield Separator(feature="device", operator=operator, text=text)


def _contrast(feature: str, failing: set[Any], passing: set[Any]) -> Text | None:
    if failing and passing and failing.isdisjoint(passing):
        return say(f"separator.{feature}", failing=_listed(failing), passing=_listed(passing))
    return None


def _shape_contrast(failing: set[_Shape], passing: set[_Shape], count: int) -> Text | None:
    if not failing or not passing or not failing.isdisjoint(passing):
        return None
    sizes, passing_sizes = {math.prod(shape) for shape in failing}, {math.prod(shape) for shape in passing}
    if sizes == {0} and 0 not in passing_sizes:
        return say("separator.empty")
    if by_rank := _contrast("rank", set(map(len, failing)), set(map(len, passing))):
        return by_rank
    if all(shape and shape[-1] % 8 for shape in failing) and not any(shape and shape[-1] % 8 for shape in passing):
        return say("separator.unaligned")
    if len(failing) == 1 and count > 1:
        return say("separator.shape", failing=_listed(failing))
    if min(sizes) > max(passing_sizes):
        return say("separator.large", failing=min(sizes), passing=max(passing_sizes))
    return None
