"""What a C++ expression can be worth to the interpreter. Integers and booleans are Python ints, strings are strs."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache

from msgspec import Struct
from msgspec.structs import replace

from analyzer.contracts.checkout import Place
from analyzer.contracts.code.diagram import Branch, Value, combine, leaves, transform, variable
from analyzer.contracts.dtypes import DTYPES

NO, YES, MAYBE = 0, 1, 2
LOWEST_ERROR = 100_000
_MAX_CHOICES = 6
RANKS = tuple(range(10))
FORMATS = (
    *("ND", "NCHW", "NHWC", "HWCN", "NCL", "NCDHW", "NDHWC"),
    *("NC1HWC0", "NDC1HWC0", "FRACTAL_NZ", "FRACTAL_Z", "FRACTAL_Z_3D"),
)


class Subject(Struct, frozen=True):
    topic: str  # rank, shape, format or value; of irregular calls also empty or mixed
    param: str


class Symbol(Struct, frozen=True, eq=False):
    """An enumerator. There is one object for each, made by `symbol`."""

    family: str
    name: str


symbol = cache(Symbol)
NULL = symbol("pointer", "nullptr")
# Stands for every dtype that no list names. If it gets through, the parameter has no closed list.
UNLISTED = symbol("dtype", "unlisted")
DTYPE_DOMAIN = (*(symbol("dtype", name) for name in DTYPES), NULL, UNLISTED)
REAL_DTYPES = (1 << len(DTYPES)) - 1


class Unknown(Struct, frozen=True, eq=False):
    """A value that only the real call decides. `role` marks a view `shape`, a `storage` shape or an `extent`."""

    about: frozenset[Subject] = frozenset()
    role: str = ""


unknown = lru_cache(maxsize=1 << 14)(Unknown)
UNKNOWN = unknown(frozenset())


class Varying(Struct, frozen=True):
    """A function of one tensor's rank or format: its value for each of `RANKS` or `FORMATS`."""

    subject: Subject
    table: tuple[Value, ...]


class Tensor(Struct, frozen=True):
    """A tensor, scalar or tensor list. `param` names the API parameter whose shape and format it has."""

    dtype: Value
    param: str | None = None
    kind: str = "aclTensor"


class Items(Struct, frozen=True, eq=False):
    values: tuple[Value, ...]
    place: Place | None = None
    keyed: bool = False
    grown: bool = False  # filled in a loop or branch, so that the length and positions are not known


class Instance(Struct, frozen=True, eq=False):
    type: str
    fields: dict[str, Value]


class OneOf(Struct, frozen=True):
    """One of a few known values, picked by something unknown."""

    options: frozenset[Value]


@cache
def dtype_variable(number: int) -> Value:
    return variable(number, DTYPE_DOMAIN)


def about(*values: Value) -> frozenset[Subject]:
    found: set[Subject] = set()
    for value in values:
        for leaf in leaves(value):
            if type(leaf) is Unknown:
                found |= leaf.about
            elif type(leaf) is Varying:
                found.add(leaf.subject)
    return frozenset(found)


def unknown_from(*values: Value) -> Unknown:
    return unknown(about(*values))


def truth(value: Value) -> int:
    if type(value) is int:
        return YES if value else NO
    if type(value) is Tensor:
        return YES
    if type(value) is OneOf:
        answers = {truth(option) for option in value.options}
        return answers.pop() if len(answers) == 1 else MAYBE
    return NO if value is NULL else MAYBE


def may_hold(value: Value) -> int:
    return int(truth(value) != NO)


def may_fail(value: Value) -> int:
    return int(truth(value) != YES)


def is_error(value: Value) -> bool:
    return type(value) is int and LOWEST_ERROR < value < 10 * LOWEST_ERROR


def options(value: Value) -> Iterable[Value]:
    return value.options if type(value) is OneOf else (value,)


@lru_cache(maxsize=1 << 13)
def join(a: Value, b: Value) -> Value:
    """What is known of a value that may be either. Success wins over an error: we ask what can be accepted."""
    if a == b or is_error(b):
        return a
    if is_error(a):
        return b
    if type(a) is Instance and type(b) is Instance and a.type == b.type:
        return _choose_fields(MAYBE, a, b)
    if _same_tuple(a, b):
        return _choose_items(MAYBE, a, b)
    if type(a) is Tensor and type(b) is Tensor:
        return Tensor(combine(join, a.dtype, b.dtype), a.param if a.param == b.param else None, a.kind)
    choices = frozenset((*options(a), *options(b)))
    if len(choices) <= _MAX_CHOICES and all(type(choice) in (Symbol, Items, Tensor) for choice in choices):
        return OneOf(choices)
    return unknown_from(a, b)


def join_all(values: Iterable[Value]) -> Value:
    first, *others = values
    for other in others:
        first = combine(join, first, other)
    return first


def choose(condition: Value, if_yes: Value, if_no: Value) -> Value:
    """`condition` is a diagram of NO, YES and MAYBE."""
    if if_yes is if_no or condition == YES:
        return if_yes
    if condition == NO:
        return if_no
    if type(if_yes) is Instance and type(if_no) is Instance and if_yes.type == if_no.type:
        return _choose_fields(condition, if_yes, if_no)
    if _same_tuple(if_yes, if_no):
        return _choose_items(condition, if_yes, if_no)
    return combine(_pick, combine(_tag, condition, if_yes), if_no)


def _tag(answer: int, value: Value) -> tuple[int, Value]:
    return answer, value if answer else None


def _pick(tagged: tuple[int, Value], other: Value) -> Value:
    answer, value = tagged
    return value if answer == YES else other if answer == NO else join(value, other)


def _same_tuple(a: Value, b: Value) -> bool:
    """Two states of one tuple or array, as against two different lists."""
    return type(a) is Items and type(b) is Items and a.place == b.place and len(a.values) == len(b.values)


def _choose_items(condition: Value, a: Items, b: Items) -> Items:
    return replace(a, values=tuple(choose(condition, x, y) for x, y in zip(a.values, b.values, strict=True)))


def _choose_fields(condition: Value, a: Instance, b: Instance) -> Instance:
    fields = {name: choose(condition, value, b.fields.get(name, UNKNOWN)) for name, value in a.fields.items()}
    return replace(a, fields=fields)


def expand(function: Callable[[Value], Value], value: Value) -> Value:
    """Apply a function, which may itself give a diagram, to every value that `value` can have."""
    if type(value) is OneOf:
        return join_all(map(function, value.options))
    if type(value) is not Branch:
        return function(value)
    results = {leaf: expand(function, leaf) for leaf in leaves(value)}
    plain = transform(lambda leaf: NULL if type(results[leaf]) is Branch else results[leaf], value)
    for result in dict.fromkeys(result for result in results.values() if type(result) is Branch):
        plain = choose(transform({leaf: int(r is result) for leaf, r in results.items()}.get, value), result, plain)
    return plain
