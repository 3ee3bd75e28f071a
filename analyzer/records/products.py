"""Which product line a SoC name belongs to."""

import re
from typing import Literal, get_args

from analyzer.records.errors import TriageError

Product = Literal["a2", "a3", "950", "910", "310p", "310b"]
PRODUCTS: tuple[Product, ...] = get_args(Product)

# `Ascend910B` with no digit is a first-generation chip; the short name `ascend910b` or `ASCEND910B` is A2.
_FIRST_GENERATION_B = "Ascend910B"
_NAMES: dict[Product, str] = {
    "a2": r"a2|910b(\d\w*(-\d+)?)?",
    "a3": r"a3|910_93\w*|910c",
    "950": r"950\w*|910_95\w*",
    "910": r"910(a|pro[ab]|premiuma)?",
    "310p": r"310p\w*",
    "310b": r"310b\w*",
}


def product_of(soc_name: str) -> Product | None:
    """The product of a short name (`a2`, `910b`) or a full one (`Ascend910B3`), in any letter case."""
    if soc_name.strip() == _FIRST_GENERATION_B:
        return "910"
    name = re.sub(r"^(ascend|atlas)[ _]?", "", soc_name.strip().lower())
    return next((product for product, pattern in _NAMES.items() if re.fullmatch(pattern, name)), None)


def require_product(soc_name: str) -> Product:
    """Like `product_of`, for a name that the user gave."""
    if product := product_of(soc_name):
        return product
    raise TriageError(f"unknown SoC {soc_name!r}: use {', '.join(PRODUCTS)} or a full name such as Ascend910B3")


def is_same_product(one: str | None, other: str | None) -> bool:
    """An unknown chip may be any."""
    return not one or not other or one == other or (product_of(one) or one) == (product_of(other) or other)
