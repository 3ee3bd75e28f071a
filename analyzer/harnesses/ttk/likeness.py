"""The console, a result row and a case table spell the same inputs differently. Here they get one spelling."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import chain
from operator import attrgetter

from analyzer.harnesses.ttk.events import CaseInputs

_KERNEL_NAME_SHOWN = 38  # characters of it in the console's table
_DEFAULTS = frozenset({"", "ND", "0", "None", "None,None"})
_FUSED = re.compile(r"(\w+):hit=\d+,effect=[1-9]")
_words = re.compile(r"[\w.+-]+").findall
_lengths = re.compile(r"-?\d+").findall
_innermost = re.compile(r"[(\[]([^()\[\]]*)[)\]]").findall


def _dtypes(dtypes: str) -> str:
    """One dtype may stand for every tensor, so repeats do not count."""
    return " ".join(dict.fromkeys(re.findall(r"[a-z]\w+", dtypes)))


def _shapes(shapes: str) -> str:
    return " ".join(["x".join(_lengths(each)) or "scalar" for each in _innermost(shapes)])


def _attributes(attributes: str) -> str:
    return " ".join(_words(attributes)) or "none"


def _ranges(ranges: str) -> str:
    bounds = ("~".join(_words(each)) for each in _innermost(ranges))
    return " ".join(dict.fromkeys(bound for bound in bounds if bound != "None~None")) or "default"


def _distinct(value: str) -> str:
    """One item may stand for every tensor. What ttk fills in by itself counts as nothing."""
    groups = [_words(each) for each in _innermost(value) or [value]]
    items = map(",".join, groups) if value.count("(") + value.count("[") > 1 else chain(*groups)
    given = list(items)
    if _DEFAULTS.issuperset(given):
        return "default"
    return " ".join(given[:1] if len(set(given)) == 1 else given)


def _number(value: str) -> str:
    return number if (number := value.partition(" ")[0]).isdigit() else ""


def _fusion_passes(details: str) -> str:
    return "+".join(sorted(set(_FUSED.findall(details)))) or "-"


_PLAIN_SPELLERS: dict[str, Callable[[str], str]] = {
    "api": str,
    "dtypes": _dtypes,
    "shapes": _shapes,
    "attributes": _attributes,
    "ranges": _ranges,
    **dict.fromkeys(("formats", "storage", "offsets", "strides", "output_dtypes"), _distinct),
    **dict.fromkeys(("scalar_dtypes", "scalar_ranges", "tolerances"), _distinct),
    "tiling_key": _number,
    "block_dim": _number,
    "fusion": _fusion_passes,
}
# Few cases have all their inputs in common, but most have each of them in common with many.
_SPELLERS = {name: lru_cache(maxsize=1024)(speller) for name, speller in _PLAIN_SPELLERS.items()}
_spelt_fields = attrgetter(*_SPELLERS)


def are_alike(one: CaseInputs, other: CaseInputs) -> bool:
    """Attributes and ranges are left out: a plugin may change them, and a person may write them as expressions."""
    return not (
        _differ("api", one.api, other.api)
        or _differ("dtypes", one.dtypes, other.dtypes)
        or _differ("shapes", one.shapes, other.shapes)
    )


def _differ(name: str, one: str | None, other: str | None) -> bool:
    if one == other or not one or not other:
        return False
    first, second = _SPELLERS[name](one), _SPELLERS[name](other)
    return bool(first and second) and first != second


def traits_of(inputs: CaseInputs, kernels: tuple[str, ...], case: str) -> dict[str, str]:
    given = zip(_SPELLERS.items(), _spelt_fields(inputs), strict=True)
    traits = {name: spelt for (name, speller), value in given if value and (spelt := speller(value))}
    if kernel := _kernels((inputs.kernel,) if inputs.kernel and case not in inputs.kernel else kernels):
        traits["kernel"] = kernel
    return traits


@lru_cache(maxsize=1024)
def _kernels(names: tuple[str, ...]) -> str:
    return "+".join(sorted({name.removesuffix("..")[:_KERNEL_NAME_SHOWN] for name in names}))
