"""The console, a result row and a case table spell the same inputs differently. Here they get one spelling."""

import re
from functools import lru_cache
from itertools import chain

from analyzer.harnesses.ttk.events import CaseInputs

_KERNEL_NAME_SHOWN = 38  # characters of it in the console's table
_FURTHER_ARGUMENTS = (
    "formats",
    "storage",
    "offsets",
    "strides",
    "output_dtypes",
    "scalar_dtypes",
    "scalar_ranges",
    "tolerances",
)
_DEFAULTS = frozenset({"", "ND", "0", "None", "None,None"})
_FUSED = re.compile(r"(\w+):hit=\d+,effect=[1-9]")


@lru_cache(maxsize=4096)
def arguments_of(inputs: CaseInputs) -> dict[str, str]:
    """One dtype or range may stand for every tensor, so repeats do not count."""
    spelt = {
        "api": inputs.api,
        "dtypes": inputs.dtypes and " ".join(dict.fromkeys(re.findall(r"[a-z]\w+", inputs.dtypes))),
        "shapes": inputs.shapes
        and " ".join("x".join(re.findall(r"-?\d+", each)) or "scalar" for each in _innermost(inputs.shapes)),
        "attributes": inputs.attributes and (" ".join(re.findall(r"[\w.+-]+", inputs.attributes)) or "none"),
        "ranges": inputs.ranges and _ranges(inputs.ranges),
    }
    spelt |= {name: _distinct(value) for name in _FURTHER_ARGUMENTS if (value := getattr(inputs, name))}
    return {name: value for name, value in spelt.items() if value}


def _distinct(value: str) -> str:
    """One item may stand for every tensor. What ttk fills in by itself counts as nothing."""
    groups = [re.findall(r"[\w.+-]+", each) for each in _innermost(value) or [value]]
    items = map(",".join, groups) if value.count("(") + value.count("[") > 1 else chain(*groups)
    given = list(items)
    if _DEFAULTS.issuperset(given):
        return "default"
    return " ".join(given[:1] if len(set(given)) == 1 else given)


def _innermost(tuples: str) -> list[str]:
    return re.findall(r"[(\[]([^()\[\]]*)[)\]]", tuples)


def _ranges(ranges: str) -> str:
    bounds = ("~".join(re.findall(r"[\w.+-]+", each)) for each in _innermost(ranges))
    return " ".join(dict.fromkeys(bound for bound in bounds if bound != "None~None")) or "default"


def are_alike(one: CaseInputs, other: CaseInputs) -> bool:
    """Attributes and ranges are left out: a plugin may change them, and a person may write them as expressions."""
    first, second = arguments_of(one), arguments_of(other)
    return all(first[name] == second[name] for name in ("api", "dtypes", "shapes") if name in first and name in second)


def traits_of(inputs: CaseInputs, kernels: tuple[str, ...], case: str) -> dict[str, str]:
    kernel = inputs.kernel if inputs.kernel and case not in inputs.kernel else None
    return _traits(inputs, (kernel,) if kernel else kernels)


@lru_cache(maxsize=4096)
def _traits(inputs: CaseInputs, kernels: tuple[str, ...]) -> dict[str, str]:
    key = inputs.tiling_key and inputs.tiling_key.partition(" ")[0]
    chosen = {
        "tiling_key": key if key and key.isdigit() else None,
        "block_dim": inputs.block_dim if inputs.block_dim and inputs.block_dim.isdigit() else None,
        "kernel": "+".join(sorted({name.removesuffix("..")[:_KERNEL_NAME_SHOWN] for name in kernels})),
        "fusion": inputs.fusion and ("+".join(sorted(set(_FUSED.findall(inputs.fusion)))) or "-"),
    }
    return arguments_of(inputs) | {name: value for name, value in chosen.items() if value}
