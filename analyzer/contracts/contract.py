"""Joins the doc, the header and the code of one API, parameter by parameter."""

from collections.abc import Sequence
from functools import cache, cached_property

from msgspec import Struct

from analyzer.contracts.checkout import Checkout
from analyzer.contracts.code.program import Program
from analyzer.contracts.code.reading import TENSOR_TYPES, WITH_DTYPE, CodeContract, read_code
from analyzer.contracts.doc.model import Declared, Doc, DocParam
from analyzer.contracts.doc.page import read_doc
from analyzer.contracts.doc.promotion import PromotionTable, read_promotion_tables
from analyzer.contracts.header import HeaderParam, read_header
from analyzer.records.products import PRODUCTS, Product


class Param(Struct, dict=True):
    name: str  # the doc's, where it has one
    code_name: str
    type: str
    doc: DocParam | None
    header: HeaderParam | None

    @property
    def is_tensor(self) -> bool:
        return self.type in TENSOR_TYPES

    @property
    def has_dtype(self) -> bool:
        """An integer attribute has none, whatever its row says. With no source, the row is all there is to go by."""
        return self.type in WITH_DTYPE or (not self.type and bool(self.doc and self.doc.dtype_text.strip("-")))

    @cached_property
    def header_dtypes(self) -> frozenset[str] | None:
        return self.header.dtypes if self.header else None

    def declared(self, product: Product) -> Declared:
        declared = self.doc.declared[product] if self.doc else Declared()
        # For a dtype attribute, one name is the type of the attribute itself.
        return Declared() if self.type == "aclDataType" and len(declared.dtypes or ()) < 2 else declared


class Contract(Struct, dict=True):
    api: str
    doc: Doc | None
    code: CodeContract | None
    params: list[Param]
    promotion_tables: dict[bool, PromotionTable]

    def supports(self, product: Product) -> bool:
        return self.doc is None or self.doc.supports(product)

    @cached_property
    def products(self) -> list[Product]:
        return [product for product in PRODUCTS if self.supports(product)]

    def param(self, code_name: str) -> Param:
        return next(param for param in self.params if param.code_name == code_name)

    def doc_dtypes(self, param: Param, product: Product) -> frozenset[str] | None:
        return param.declared(product).dtypes if self.supports(product) else None

    def code_dtypes(self, param: Param, product: Product) -> frozenset[str] | None:
        """None on a product that the doc rules out: the code often has no gate, and its list there means nothing."""
        return self.code.dtypes(param.code_name, product) if self.code and self.supports(product) else None


def _plain_name(name: str) -> str:
    return name.lower().replace("_", "").removesuffix("optional").removesuffix("ref")


def _align(names: list[str], others: list[str]) -> dict[str, int]:
    """The position in `others` of each name: by name, then by spelling, then by position."""
    found: dict[str, int] = {}
    for key in (str, _plain_name):
        for name in names:
            fitting = [n for n, other in enumerate(others) if key(other) == key(name) and n not in found.values()]
            if fitting and name not in found:
                found[name] = fitting[0]
    for position, name in enumerate(names if len(names) == len(others) else ()):
        if name not in found and position not in found.values():
            found[name] = position
    return found


def _join(doc: Doc | None, header: list[HeaderParam], code: CodeContract | None) -> list[Param]:
    rows = list(doc.params.values()) if doc else []
    types = code.types if code else {row.name: row.type.removeprefix("const ") for row in rows}
    in_doc = _align(list(types), [row.name for row in rows])
    in_header = _align(list(types), [comment.name for comment in header])
    params = []
    for name, kind in types.items():
        row = rows[in_doc[name]] if name in in_doc else None
        params.append(
            Param(row.name if row else name, name, kind, row, header[in_header[name]] if name in in_header else None)
        )
    return params


class Contracts:
    """Reads contracts from checkouts. An API may be documented in one and defined in another."""

    def __init__(self, checkouts: Sequence[Checkout]) -> None:
        self.checkouts = checkouts
        self.programs = [Program(checkout) for checkout in checkouts]
        self._tables = cache(read_promotion_tables)

    def read(self, api: str, irregular: bool = False) -> Contract | None:
        code = next(filter(None, (read_code(program, api, irregular) for program in self.programs)), None)
        own_first = sorted(self.checkouts, key=lambda checkout: not code or checkout is not code.place.checkout)
        doc = next(filter(None, (read_doc(checkout, api) for checkout in own_first)), None)
        if not (doc or code):
            return None
        header = read_header(own_first[0], api)
        tables = self._tables(doc.place.checkout) if doc and code and code.trace.promotions else {}
        return Contract(api, doc, code, _join(doc, header, code), tables)
