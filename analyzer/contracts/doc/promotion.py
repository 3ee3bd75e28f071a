"""The two promotion tables of a checkout, and which of them an API's doc applies."""

import re

from msgspec import Struct

from analyzer.contracts.checkout import Checkout, Place
from analyzer.contracts.doc.model import Doc
from analyzer.contracts.doc.tables import split_tables
from analyzer.contracts.dtypes import dtype_named
from analyzer.records.products import Product

_SHORT_FORMS = {"s": "INT", "u": "UINT", "c": "COMPLEX"}
_SCALAR_RULES = re.compile(r"Tensor-?Scalar", re.IGNORECASE)


class PromotionTable(Struct):
    """`results[column, row]`, None for an invalid pair. With a scalar, the column is the tensor's dtype."""

    for_scalars: bool
    results: dict[tuple[str, str], str | None]
    rows: dict[str, Place]


def _dtype(short: str) -> str | None:
    return dtype_named(re.sub(r"^[suc](?=\d)", lambda match: _SHORT_FORMS[match[0]], short))


def read_promotion_tables(checkout: Checkout) -> dict[bool, PromotionTable]:
    """By whether the table is the one for a tensor with a scalar."""
    found: dict[bool, PromotionTable] = {}
    for path in checkout.promotion_pages():
        text = checkout.text(path)
        for table in split_tables(text, 1)[0]:
            columns = [_dtype(cell.text) for cell in table.rows[0][1:]] if table.rows else []
            if not columns or None in columns:
                continue
            titles = re.findall(r"^#.*Tensor.*", "\n".join(text.split("\n")[: table.line]), re.MULTILINE)
            read = PromotionTable(bool(_SCALAR_RULES.search(titles[-1] if titles else path)), {}, {})
            for first, *cells in table.rows[1:]:
                if row := _dtype(first.text):
                    read.rows[row] = Place(checkout, path, first.line)
                    for column, cell in zip(columns, cells, strict=False):
                        read.results[column or "", row] = _dtype(cell.text)
            found.setdefault(read.for_scalars, read)
    return found


def applies_scalar_table(doc: Doc, product: Product) -> bool:
    """For an API with a scalar: yes, unless the doc keeps that table for other products."""
    naming = [note for note in (*doc.notes, *doc.constraints) if _SCALAR_RULES.search(note.text)]
    return not naming or any(note.covers(product) for note in naming)
