"""C++ operators on interpreter values."""

import operator
from collections.abc import Callable
from functools import cache, lru_cache, reduce
from itertools import product, starmap

from analyzer.contracts.code.diagram import Value, combine, transform
from analyzer.contracts.code.values import (
    MAYBE,
    NO,
    UNKNOWN,
    UNLISTED,
    YES,
    Instance,
    Items,
    OneOf,
    Symbol,
    Tensor,
    Unknown,
    Varying,
    join,
    options,
    truth,
    unknown_from,
)

Binary = Callable[[Value, Value], Value]

_ON_INTEGERS: dict[str, Callable[[int, int], int]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "&": operator.and_,
    "|": operator.or_,
}
_KNOWN = (Symbol, Tensor, Items, Instance)


def pointwise(function: Binary) -> Binary:
    """Extend a function of two plain values to alternatives, and to functions of a rank or format."""

    @lru_cache(maxsize=1 << 13)
    def extended(a: Value, b: Value) -> Value:
        if type(a) is OneOf or type(b) is OneOf:
            return reduce(join, starmap(extended, product(options(a), options(b))))
        if type(a) is not Varying and type(b) is not Varying:
            return function(a, b)
        lead = a if type(a) is Varying else b
        if type(b) is Varying and b.subject != lead.subject:
            return unknown_from(a, b)
        columns = [side.table if type(side) is Varying else (side,) * len(lead.table) for side in (a, b)]
        table = tuple(map(function, *columns))
        if any(type(cell) not in (int, Symbol) for cell in table):
            return unknown_from(a, b)
        return Varying(lead.subject, table)

    return extended


def _plain(sign: str, a: Value, b: Value) -> Value:
    if type(a) is int and type(b) is int:
        result = _ON_INTEGERS[sign](a, b) if sign in _ON_INTEGERS else None
        return UNKNOWN if result is None or abs(result) >> 64 else int(result)
    if sign in ("==", "!="):
        if a is UNLISTED and b is UNLISTED:
            return int(sign == "==")
        if type(a) in _KNOWN and type(b) in _KNOWN and Symbol in (type(a), type(b)):
            return int((a is b) == (sign == "=="))
    if type(a) is Unknown and a.role == "extent" and b == 0 and sign in _ON_INTEGERS:
        # Empty tensors often return early, unchecked. The contract is that of tensors with elements.
        return _plain(sign, 1, 0) if sign in ("==", "!=", ">", "<=") else unknown_from(a)
    return unknown_from(a, b)


@cache
def _operation(sign: str) -> Binary:
    if sign in ("&&", "||"):
        decisive = NO if sign == "&&" else YES
        uncertain = pointwise(lambda a, b: _logical(decisive, a, b))
        return lambda a, b: decisive if decisive in (truth(a), truth(b)) else uncertain(a, b)
    return pointwise(lambda a, b: _plain(sign, a, b))


def _logical(decisive: int, a: Value, b: Value) -> Value:
    answers = truth(a), truth(b)
    if decisive in answers:
        return decisive
    return unknown_from(a, b) if MAYBE in answers else 1 - decisive


def binary(sign: str, left: Value, right: Value) -> Value:
    return combine(_operation(sign), left, right)


def _negate(value: Value) -> Value:
    if type(value) is Varying:
        return Varying(value.subject, tuple(int(not cell) for cell in value.table))
    answer = truth(value)
    return unknown_from(value) if answer == MAYBE else 1 - answer


def negate(value: Value) -> Value:
    return transform(_negate, value)
