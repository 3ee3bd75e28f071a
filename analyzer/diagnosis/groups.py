"""Groups findings by fingerprint, and names what separates each group from the passing cases."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from analyzer.cases.metrics import literal
from analyzer.diagnosis.wording import Text, say
from analyzer.records.report import Case, Finding, Group, Separator
from analyzer.records.vocabulary import MODES

MAX_OPERATORS = 5  # of one group, for which separators are sought
MAX_LISTED = 4


def build_groups(cases: list[Case]) -> list[Group]:
    members: dict[str, list[tuple[Case, Finding]]] = defaultdict(list)
    passing: dict[str | None, list[Case]] = defaultdict(list)
    for case in cases:
        if case.status == "passed":
            passing[case.operator].append(case)
        for finding in case.findings:
            members[finding.fingerprint].append((case, finding))
    samples = {operator: _Sample(found) for operator, found in passing.items()}
    groups = [_group(found, samples) for found in members.values()]
    # What the operators' owners must fix comes first, and what nobody can act on last.
    return sorted(groups, key=lambda g: (g.cause == "unknown", not g.operator_at_fault, -len(g.cases), g.fingerprint))


def _group(members: list[tuple[Case, Finding]], passing: dict[str | None, "_Sample"]) -> Group:
    members = sorted(members, key=lambda member: (member[1].caused_by is not None, -member[1].confidence))
    lead = members[0][1]
    by_operator: dict[str, list[tuple[Case, Finding]]] = defaultdict(list)
    for case, finding in members:
        if case.operator and not finding.caused_by:
            by_operator[case.operator].append((case, finding))
    operators = sorted(by_operator, key=lambda operator: (-len(by_operator[operator]), operator))
    modes = {mode for _, finding in members for mode in finding.modes}
    return Group(
        fingerprint=lead.fingerprint,
        cases=[case.name for case, _ in members],
        cause=lead.cause,
        category=lead.category,
        operator_at_fault=lead.operator_at_fault,
        confidence=lead.confidence,
        operators=operators,
        modes=[mode for mode in MODES if mode in modes],
        separators=[
            separator
            for operator in operators[:MAX_OPERATORS]
            for separator in _separators(operator, by_operator[operator], passing.get(operator) or _Sample([]))
        ],
    )


class _Sample:
    """The features of some cases of one operator. A feature is known only if every case has it."""

    def __init__(self, cases: list[Case]) -> None:
        self.cases = cases

    def _each(self, read: Callable[[Case], Any]) -> set[Any]:
        values = {read(case) for case in self.cases}
        return set() if None in values else values

    @cached_property
    def dtypes(self) -> set[str]:
        return self._each(lambda case: "+".join(dict.fromkeys(re.findall(r"[a-z]\w+", case.dtypes or ""))) or None)

    @cached_property
    def devices(self) -> set[str]:
        return self._each(lambda case: case.device)

    @cached_property
    def shapes(self) -> set[tuple[int, ...]]:
        return self._each(lambda case: _first_shape(case.shapes or ""))


def _first_shape(shapes: str) -> tuple[int, ...] | None:
    first = re.search(r"[(\[][-\d, ]*[)\]]", shapes)
    shape = literal(first[0]) if first else None
    return tuple(shape) if isinstance(shape, tuple | list) else None


def _listed(values: set[Any]) -> str:
    ordered = sorted(values)
    return ", ".join(map(str, ordered[:MAX_LISTED])) + ("…" if len(ordered) > MAX_LISTED else "")


def _separators(operator: str, members: list[tuple[Case, Finding]], passing: _Sample) -> Iterator[Separator]:
    failing = _Sample([case for case, _ in members])
    by_dtype = _contrast("dtype", failing.dtypes, passing.dtypes)
    if by_dtype:
        yield Separator(feature="dtype", operator=operator, text=by_dtype)
    # One failing case differs from the passing ones in nearly everything; name only what repeats or stands alone.
    if (len(members) > 1 or not by_dtype) and (
        by_shape := _shape_contrast(failing.shapes, passing.shapes, len(members))
    ):
        yield Separator(feature="shape", operator=operator, text=by_shape)
    failed = {mode for _, finding in members for mode in finding.modes}
    passed = {mode for case, _ in members for mode, status in case.modes.items() if status == "passed"}
    if by_mode := _contrast("mode", set(failed), set(passed)):
        yield Separator(feature="mode", operator=operator, text=by_mode)
    if len(members) > 1 and (by_device := _contrast("device", failing.devices, passing.devices)):
        yield Separator(feature="device", operator=operator, text=by_device)


def _contrast(feature: str, failing: set[Any], passing: set[Any]) -> Text | None:
    if failing and passing and failing.isdisjoint(passing):
        return say(f"separator.{feature}", failing=_listed(failing), passing=_listed(passing))
    return None


def _shape_contrast(failing: set[tuple[int, ...]], passing: set[tuple[int, ...]], count: int) -> Text | None:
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
