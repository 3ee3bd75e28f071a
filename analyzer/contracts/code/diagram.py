"""Decision diagrams: a value that depends on the chip and on the arguments' dtypes.

A diagram is a `Branch` or, where nothing varies, the plain value itself. Variables are numbered and take small
integers; an edge carries the set of integers that follow it as a bit mask.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

Value = Any
_EVERY = (1 << 62) - 1
_MAX_PAIRS = 5_000  # in one operation; the work up to here is thrown away


class TooComplex(Exception):
    """The code relates more arguments, or runs longer, than is worth following."""


class Meter:
    """The work asked for so far, whether or not a cache saved it, so that a budget cuts at the same place each run."""

    pairs = 0


class Branch:
    __slots__ = ("edges", "leaves", "variable")

    def __init__(self, variable: int, edges: tuple[tuple[int, Value], ...]) -> None:
        self.variable = variable
        self.edges = edges
        self.leaves: tuple[Value, ...] | None = None


_shared_branch = lru_cache(maxsize=1 << 16)(Branch)


def _node(variable: int, masks: dict[Value, int]) -> Value:
    if len(masks) == 1:
        return next(iter(masks))
    return _shared_branch(variable, tuple(sorted(zip(masks.values(), masks, strict=True))))


def variable(number: int, values: Sequence[Value]) -> Value:
    """The diagram that is `values[i]` where the variable is `i`."""
    masks: dict[Value, int] = {values[-1]: _EVERY >> len(values) << len(values)}
    for position, value in enumerate(values):
        masks[value] = masks.get(value, 0) | 1 << position
    return _node(number, masks)


def transform(function: Callable[[Value], Value], value: Value) -> Value:
    return _transform(function, value) if type(value) is Branch else function(value)


# Most APIs ask the same few questions of their first two or three parameters.
@lru_cache(maxsize=1 << 12)
def _transform(function: Callable[[Value], Value], value: Branch) -> Value:
    done: dict[Value, Value] = {}

    def visit(node: Branch) -> Value:
        masks: dict[Value, int] = {}
        for mask, child in node.edges:
            if child in done:
                result = done[child]
            else:
                result = done[child] = visit(child) if type(child) is Branch else function(child)
            masks[result] = masks.get(result, 0) | mask
        return _node(node.variable, masks)

    return visit(value)


def combine(
    function: Callable[[Value, Value], Value], left: Value, right: Value, absorbing: int | None = None
) -> Value:
    """Apply `function` to both values everywhere. With `absorbing`, it is `and` (0) or `or` (1) on guards."""
    if type(left) is Branch or type(right) is Branch:
        result, pairs = _combine(function, left, right, absorbing)
        Meter.pairs += pairs
        return result
    return function(left, right)


@lru_cache(maxsize=1 << 13)
def _combine(
    function: Callable[[Value, Value], Value], left: Value, right: Value, absorbing: int | None
) -> tuple[Value, int]:
    done: dict[tuple[Value, Value], Value] = {}

    def visit(a: Value, b: Value) -> Value:
        edges_a: tuple[tuple[int, Value], ...]
        if type(a) is not Branch:
            if absorbing is not None:
                return a if a == absorbing else b
            if type(b) is not Branch:
                return function(a, b)
            top = b.variable
            edges_a, edges_b = ((_EVERY, a),), b.edges
        elif type(b) is not Branch:
            if absorbing is not None:
                return b if b == absorbing else a
            top = a.variable
            edges_a, edges_b = a.edges, ((_EVERY, b),)
        else:
            top = min(a.variable, b.variable)
            edges_a = a.edges if a.variable == top else ((_EVERY, a),)
            edges_b = b.edges if b.variable == top else ((_EVERY, b),)
        masks: dict[Value, int] = {}
        for mask_a, child_a in edges_a:
            for mask_b, child_b in edges_b:
                if mask := mask_a & mask_b:
                    pair = child_a, child_b
                    if pair in done:
                        result = done[pair]
                    else:
                        result = done[pair] = visit(child_a, child_b)
                    masks[result] = masks.get(result, 0) | mask
        if len(done) > _MAX_PAIRS:
            raise TooComplex
        return _node(top, masks)

    return visit(left, right), len(done)


def both(left: Value, right: Value) -> Value:
    return left if left is right else combine(min, left, right, absorbing=0)


def either(left: Value, right: Value) -> Value:
    return left if left is right else combine(max, left, right, absorbing=1)


def _nodes(value: Value) -> Iterator[Value]:
    seen = {value}
    queue = [value]
    for node in queue:
        yield node
        if type(node) is Branch:
            for _, child in node.edges:
                if child not in seen:
                    seen.add(child)
                    queue.append(child)


def leaves(value: Value) -> tuple[Value, ...]:
    if type(value) is not Branch:
        return (value,)
    if value.leaves is None:
        found: dict[Value, None] = {}
        for _, child in value.edges:
            found.update(dict.fromkeys(leaves(child)))
        value.leaves = tuple(found)
    return value.leaves


@lru_cache(maxsize=1 << 12)
def leaves_within(value: Value, mask: int) -> frozenset[Value]:
    """The leaves that are reached while every variable keeps to the integers in `mask`."""
    if type(value) is not Branch:
        return frozenset([value])
    return frozenset().union(*(leaves_within(child, mask) for edge, child in value.edges if edge & mask))


@lru_cache(maxsize=1 << 12)
def variables(value: Value, ignoring: int = 0) -> frozenset[int]:
    """The variables that the value depends on, other than by being one of the integers in the mask `ignoring`."""
    branches = (node for node in _nodes(value) if type(node) is Branch)
    return frozenset(node.variable for node in branches if sum(1 for mask, _ in node.edges if mask & ~ignoring) > 1)


def restrict(value: Value, fixed: Mapping[int, int]) -> Value:
    """The diagram with some variables fixed."""
    return _restrict(value, tuple(fixed.items())) if type(value) is Branch else value


@lru_cache(maxsize=1 << 13)
def _restrict(value: Branch, assignment: tuple[tuple[int, int], ...]) -> Value:
    fixed = dict(assignment)
    last = max(fixed, default=-1)
    done: dict[Branch, Value] = {}

    def visit(node: Value) -> Value:
        while type(node) is Branch and node.variable in fixed:
            bit = 1 << fixed[node.variable]
            node = next(child for mask, child in node.edges if mask & bit)
        if type(node) is not Branch or node.variable > last:
            return node
        if node not in done:
            masks: dict[Value, int] = {}
            for mask, child in node.edges:
                result = visit(child)
                masks[result] = masks.get(result, 0) | mask
            done[node] = _node(node.variable, masks)
        return done[node]

    return visit(value)


def project(guard: Value, number: int) -> int:
    """The mask of the values that one variable takes where the guard holds."""
    found = 0
    seen = set()
    stack = [guard] if guard != 0 else []
    while stack:
        node = stack.pop()
        if type(node) is not Branch or node.variable > number:
            return _EVERY
        for mask, child in node.edges:
            if child == 0:
                continue
            if node.variable == number:
                found |= mask
            elif child not in seen:
                seen.add(child)
                stack.append(child)
    return found
