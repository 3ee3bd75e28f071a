"""What a doc page says about one API."""

from msgspec import Struct, field
from msgspec.structs import replace

from analyzer.contracts.checkout import Place
from analyzer.records.products import PRODUCTS, Product


class Declared(Struct, frozen=True):
    """One parameter's dtypes on one product."""

    dtypes: frozenset[str] | None = None
    doubted: frozenset[str] = frozenset()  # named under a condition, or in words that were not understood
    lines: tuple[int, ...] = ()

    def allows(self, dtype: str) -> bool | None:
        return None if self.dtypes is None or dtype in self.doubted else dtype in self.dtypes


class DocParam(Struct):
    name: str
    line: int
    type: str = ""
    prose: str = ""  # the description and usage notes
    dtype_text: str = ""
    format_text: str = ""
    rank_text: str = ""
    rank_line: int = 0
    declared: dict[Product, Declared] = field(default_factory=lambda: dict.fromkeys(PRODUCTS, Declared()))


class ErrorRow(Struct, frozen=True):
    code: str
    text: str
    line: int


class Note(Struct, frozen=True):
    products: frozenset[Product] | None  # None: all
    text: str
    line: int
    lead: str = ""  # the bullets that it is nested in

    def covers(self, product: Product) -> bool:
        return self.products is None or product in self.products


class Doc(Struct):
    place: Place
    support: dict[Product, tuple[bool, int]]
    params: dict[str, DocParam]
    notes: list[Note]
    constraints: list[Note]
    errors: list[ErrorRow]

    def at(self, line: int) -> Place:
        return replace(self.place, line=line)

    def supports(self, product: Product) -> bool:
        """A page with no product list is taken to cover all."""
        return self.support.get(product, (not self.support,))[0]
