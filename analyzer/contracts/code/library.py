"""The functions and methods that CANN's base library and the C++ library provide."""

from collections.abc import Callable
from functools import lru_cache, reduce

from analyzer.contracts import dtypes
from analyzer.contracts.checkout import Place
from analyzer.contracts.code.chips import ALL_FORMATS, PLATFORM
from analyzer.contracts.code.diagram import Value, combine, leaves, transform
from analyzer.contracts.code.operators import binary, pointwise
from analyzer.contracts.code.values import (
    FORMATS,
    NULL,
    RANKS,
    UNKNOWN,
    UNLISTED,
    Instance,
    Items,
    Subject,
    Symbol,
    Tensor,
    Unknown,
    Varying,
    choose,
    expand,
    join_all,
    symbol,
    truth,
    unknown,
    unknown_from,
)

_SHAPES = ("shape", "storage")
END = symbol("iterator", "end")
_FOUND = symbol("iterator", "found")


def _is_listed(value: Value) -> bool:
    return type(value) is Symbol and value is not UNLISTED


@pointwise
def _promote(a: Value, b: Value) -> Value:
    return symbol("dtype", dtypes.promote(a.name, b.name)) if _is_listed(a) and _is_listed(b) else UNKNOWN


@pointwise
def _can_cast(a: Value, b: Value) -> Value:
    return int(dtypes.can_cast(a.name, b.name)) if _is_listed(a) and _is_listed(b) else UNKNOWN


def _category(*names: str) -> Callable[..., Value]:
    return lambda value, with_bool=0: combine(_is_named, value, (*names, "BOOL") if with_bool == 1 else names)


@pointwise
def _is_named(value: Value, names: Value) -> Value:
    return int(value.name in names) if _is_listed(value) else UNKNOWN


def _key(item: Value) -> Value:
    return item.values[0] if type(item) is Items and item.values else item


def _equal(a: Value, b: Value) -> Value:
    if type(a) is Items and type(b) is Items and len(a.values) == len(b.values):
        pairs = (binary("==", x, y) for x, y in zip(a.values, b.values, strict=True))
        return reduce(lambda x, y: binary("&&", x, y), pairs, 1)
    return binary("==", a, _key(b))


@pointwise
def _is_member(value: Value, members: Value) -> Value:
    return int(value in members) if type(value) is Symbol else UNKNOWN


def contains(container: Value, value: Value) -> Value:
    def search(items: Value) -> Value:
        if type(items) is not Items:
            return unknown_from(value)
        if all(type(item) is Symbol for item in items.values):
            return combine(_is_member, value, frozenset(items.values))
        return reduce(lambda found, item: binary("||", found, _equal(value, item)), items.values, 0)

    return expand(search, container)


def _find(container: Value, value: Value) -> Value:
    """An iterator: the entry of a map, or just that something was found."""

    def search(items: Value) -> Value:
        if type(items) is Items and items.keyed and _is_map(items):
            return _entry(items, value)
        return transform(lambda leaf: (END, _FOUND, unknown_from(leaf))[truth(leaf)], contains(items, value))

    return expand(search, container)


def element(container: Value, index: Value) -> Value:
    """`container[index]`. Every element of a tensor list is one and the same tensor."""

    def pick(items: Value) -> Value:
        if type(items) is Tensor:
            return Tensor(items.dtype, items.param)
        if type(items) is Items and items.values:
            if _is_map(items):
                return member(_entry(items, index), "second")
            return join_all(items.values) if items.grown else expand(lambda at: _at(items, at), index)
        return _extent(items) if type(items) is Unknown and items.role in _SHAPES else unknown_from(items)

    return expand(pick, container)


def _is_map(items: Items) -> bool:
    return items.keyed and all(type(item) is Items and len(item.values) == 2 for item in items.values)


def _at(items: Items, index: Value) -> Value:
    return items.values[index] if type(index) is int and 0 <= index < len(items.values) else join_all(items.values)


def _entry(items: Items, key: Value) -> Value:
    result: Value = END
    for entry in items.values:
        result = choose(transform(truth, _equal(key, entry.values[0])), entry, result)
    return result


def as_map(entries: list[Value], place: Place) -> Items:
    """Inside a map, a braced list of key and list pairs is a map too."""

    def nested(entry: Value) -> Value:
        inner = entry.values[-1] if type(entry) is Items and entry.values else None
        pairs = inner.values if type(inner) is Items else ()
        if pairs and all(type(p) is Items and [type(v) is Items for v in p.values] == [False, True] for p in pairs):
            return Items((*entry.values[:-1], Items(pairs, place, keyed=True)))
        return entry

    return Items(tuple(map(nested, entries)), place, keyed=True)


def member(owner: Value, name: str) -> Value:
    def read(leaf: Value) -> Value:
        if type(leaf) is Instance:
            return leaf.fields.get(name, UNKNOWN)
        if type(leaf) is Items and name in ("first", "second") and len(leaf.values) == 2:
            return leaf.values[name == "second"]
        return unknown_from(leaf)

    return expand(read, owner)


@lru_cache(maxsize=1 << 10)
def dtype_of(tensor: Value) -> Value:
    return expand(lambda leaf: leaf.dtype if type(leaf) is Tensor else leaf if leaf is NULL else UNKNOWN, tensor)


def _extent(shape: Unknown) -> Unknown:
    return unknown(shape.about, "extent")


def _of_tensor(tensor: Tensor, name: str) -> Value:
    if name == "IsEmpty":
        return 0
    if name in ("at", "get"):
        return element(tensor, UNKNOWN)
    subjects = frozenset([Subject("shape", tensor.param)] if tensor.param else [])
    if name in ("Size", "Numel"):
        return unknown(subjects, "extent")
    if name.endswith("Shape"):
        return unknown(subjects, "storage" if name == "GetStorageShape" else "shape")
    if tensor.param is None:
        return UNKNOWN
    if name.startswith("Get") and name.endswith("Format"):
        return Varying(Subject("format", tensor.param), ALL_FORMATS)
    return unknown(frozenset([Subject("value", tensor.param)]))


def _of_shape(shape: Unknown, name: str) -> Value:
    if name in ("GetDimNum", "size", "IsScalar") and len(shape.about) == 1 and shape.role == "shape":
        rank = Varying(Subject("rank", next(iter(shape.about)).param), RANKS)
        return binary("==", rank, 0) if name == "IsScalar" else rank
    return _extent(shape) if name in ("GetDim", "GetShapeSize") else unknown_from(shape)


def method(receiver: Value, name: str, arguments: list[Value]) -> Value:
    if name in PLATFORM:
        return PLATFORM[name]
    if name in ("GetString", "c_str", "begin", "cbegin", "data"):
        return receiver
    if name in ("end", "cend"):
        return END
    if name == "GetDataType":
        return dtype_of(receiver)
    if len(arguments) == 1 and name in ("find", "count", "contains", "at"):
        return {"find": _find, "at": element}.get(name, contains)(receiver, arguments[0])

    def call(leaf: Value) -> Value:
        if type(leaf) is Tensor:
            return _of_tensor(leaf, name)
        if type(leaf) is Unknown and leaf.role in _SHAPES:
            return _of_shape(leaf, name)
        if type(leaf) is Items and name in ("size", "empty"):
            size = _extent(UNKNOWN) if leaf.grown else len(leaf.values)
            return size if name == "size" else binary("==", size, 0)
        return unknown_from(leaf)

    # Nothing is called on a null pointer, so that case need not stay apart.
    return expand(call, without_null(receiver))


def without_null(value: Value) -> Value:
    present = [leaf for leaf in leaves(value) if leaf is not NULL]
    return transform(lambda leaf: present[0] if leaf is NULL else leaf, value) if present else value


def _private_format(value: Value) -> Value:
    return contains(Items(ALL_FORMATS[FORMATS.index("NC1HWC0") :]), value)


def _same(value: Value, *_: Value) -> Value:
    return value


def _same_dtype(tensor: Value, *_: Value) -> Value:
    return Tensor(dtype_of(tensor))


def _as_list(tensor: Value) -> Value:
    return Tensor(tensor.dtype, tensor.param, "aclTensorList") if type(tensor) is Tensor else UNKNOWN


def _converted(*arguments: Value) -> Value:
    return Tensor(arguments[1] if len(arguments) > 1 else UNKNOWN)


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "CheckType": lambda dtype, listed: contains(listed, dtype),
    "PromoteType": lambda a, b: combine(_promote, a, b),
    "CanCast": lambda a, b: combine(_can_cast, a, b),
    "IsFloatingType": _category(*dtypes.FLOATS, *dtypes.SMALL_FLOATS),
    "IsComplexType": _category(*dtypes.COMPLEXES),
    "IsIntegralType": _category(*dtypes.INTEGERS),
    "IsPrivateFormat": _private_format,
    "find": lambda start, _, value: _find(start, value),
    "count": lambda start, _, value: contains(start, value),
    "end": lambda _: END,
    **dict.fromkeys(("make_pair", "make_tuple", "tuple", "pair", "tie"), lambda *values: Items(values)),
    **dict.fromkeys(("ToString", "GetPrimaryFormat", "ToOpDataType", "ToAclDataType", "DataType", "string"), _same),
    **dict.fromkeys(("likely", "unlikely", "move", "begin", "int64_t", "size_t", "int", "ToShapeVector"), _same),
}
# Level-0 operators launch kernels and are not followed. These are the ones whose result has a known dtype.
KERNELS: dict[str, Callable[..., Value]] = {
    "Contiguous": lambda tensor, *_: without_null(tensor),
    "Cast": _converted,
    **dict.fromkeys(("Reshape", "ReFormat", "Transpose", "TransData", "BroadcastTo", "CreateView"), _same_dtype),
    **dict.fromkeys(("UnsqueezeNd", "SqueezeNd"), _same_dtype),
    "ConvertToTensor": _converted,
    "AllocTensorList": lambda items, *_: expand(_as_list, element(items, UNKNOWN)),
}
