"""Lesser differences, which are no kind of drift and trip no gate."""

from collections.abc import Iterator

from msgspec import Struct

from analyzer.contracts.checkout import Place
from analyzer.contracts.code.reading import CodeContract
from analyzer.contracts.contract import Contract, Param
from analyzer.contracts.doc.limits import documented, shape_model
from analyzer.contracts.doc.model import Doc
from analyzer.contracts.dtype_drift import doc_places
from analyzer.contracts.dtypes import ordered
from analyzer.contracts.findings import spans
from analyzer.records.products import Product


class Observation(Struct, frozen=True):
    param: str | None
    kind: str
    places: list[Place]
    details: dict[str, str]


def _on_header(param: Param) -> Iterator[Observation]:
    if param.header and param.header.name != param.code_name:
        yield Observation(param.name, "header_name", [param.header.place], {"name": param.header.name})
    if param.header and (slips := param.header.misspellings):
        yield Observation(param.name, "misspelt_dtype", [param.header.place], {"name": ", ".join(slips)})


def _on_rank(doc: Doc, code: CodeContract, param: Param, product: Product) -> Iterator[Observation]:
    allowed = code.allowed("rank", param.code_name, product)
    if not (allowed and param.doc):
        return
    check = next(check for check, name, _ in code.limits("rank", product) if name == param.code_name)
    test, details = code.places(check, code.fix(product)), {"allowed": spans(allowed)}
    stated, model = documented(doc, "rank", param.doc), shape_model(doc, param.doc)
    if allowed == {0} and model and documented(doc, "rank", model) != allowed:
        yield Observation(param.name, "doc_shape", [doc.at(param.doc.line), *test], details | {"name": model.name})
    elif stated and stated - allowed:
        yield Observation(
            param.name, "doc_rank", [doc.at(param.doc.rank_line), *test], details | {"name": spans(stated)}
        )
    if allowed == {0} and param.header and "broadcast" in param.header.text.lower():
        yield Observation(param.name, "header_rank", [param.header.place, *test], details)


def _on_unchecked(contract: Contract, code: CodeContract, param: Param, product: Product) -> Iterator[Observation]:
    declared = param.declared(product).dtypes
    if param.is_tensor and declared and not code.dtype_checks(param.code_name) and not code.escapes(product):
        yield Observation(param.name, "unchecked", [*doc_places(contract, param, product)[:1], code.place], {})
    if declared and param.header and param.header_dtypes and not code.dtypes(param.code_name, product):
        everywhere = frozenset().union(*(param.declared(other).dtypes or () for other in contract.products))
        if differing := everywhere ^ param.header_dtypes:
            places = [*doc_places(contract, param, product)[:1], param.header.place]
            yield Observation(param.name, "doc_and_header", places, {"name": ", ".join(ordered(differing))})


def observations(contract: Contract, code: CodeContract, product: Product) -> Iterator[Observation]:
    for param in contract.params:
        yield from _on_header(param)
        if contract.doc:
            yield from _on_rank(contract.doc, code, param, product)
            yield from _on_unchecked(contract, code, param, product)
