"""Where the doc's or the header's dtype list differs from what the code accepts."""

from collections.abc import Iterator

from analyzer.contracts.checkout import Place
from analyzer.contracts.code.reading import CodeContract
from analyzer.contracts.contract import Contract, Param
from analyzer.contracts.doc.notes import products_in
from analyzer.contracts.dtypes import ordered
from analyzer.contracts.findings import Finding
from analyzer.records.products import Product
from analyzer.records.report import DriftKind


def doc_places(contract: Contract, param: Param, product: Product) -> list[Place]:
    if not (contract.doc and param.doc):
        return []
    return [contract.doc.at(line) for line in param.declared(product).lines or [param.doc.line]]


def code_places(code: CodeContract, param: Param, product: Product, refused: frozenset[str]) -> list[Place]:
    """The checks that refuse these dtypes or, given none, the one that holds the list."""
    checks = [code.refusal(product, {param.code_name: dtype}) for dtype in ordered(refused)[:1] + ordered(refused)[-1:]]
    places = [
        place
        for check in dict.fromkeys(checks or [code.admission(param.code_name, product)])
        if check
        for place in code.places(check, code.fix(product))
    ]
    return places or [code.place]


def _lost_product_name(param: Param, product: Product, dtypes: frozenset[str]) -> bool:
    """A2 and A3 share an architecture. A note that names only one of them has probably lost the other's name."""
    if product not in ("a2", "a3"):
        return False
    own, twin = param.declared(product), param.declared("a3" if product == "a2" else "a2")
    return len(twin.lines) > len(own.lines) and bool(
        ((twin.dtypes or frozenset()) ^ (own.dtypes or frozenset())) & dtypes
    )


def doc_drift(contract: Contract, code: CodeContract, param: Param, product: Product) -> Iterator[Finding]:
    declared, accepted = param.declared(product), code.dtypes(param.code_name, product)
    possible = code.possible(param.code_name, product)
    if declared.dtypes is None or not possible:
        return
    differences: dict[DriftKind, frozenset[str]] = {"doc_wider": declared.dtypes - possible}
    if accepted and not code.escapes(product, param.code_name):
        differences["doc_narrower"] = accepted - declared.dtypes
    for kind, differing in differences.items():
        if not (dtypes := differing - declared.doubted):
            continue
        wider = kind == "doc_wider"
        confidence, details = (0.95 if wider else 0.85), {}
        if param.header_dtypes and wider and not param.header_dtypes & dtypes:
            confidence = 0.98
        if accepted is None:
            confidence, details = 0.7, {"caveat": "no_list"}
        if _lost_product_name(param, product, dtypes):
            confidence, details = 0.6, {"caveat": "lost_product"}
        places = doc_places(contract, param, product) + code_places(
            code, param, product, dtypes if wider else frozenset()
        )
        yield Finding(param.name, kind, "dtype", confidence, places, dtypes, details)


def header_drift(contract: Contract, code: CodeContract, param: Param, product: Product) -> Iterator[Finding]:
    listed, accepted = param.header_dtypes, code.dtypes(param.code_name, product)
    if not (param.header and listed and accepted):
        return
    # A header speaks for all products, so an extra dtype is wrong only if none takes it.
    extra = listed.difference(*(code.possible(param.code_name, other) for other in contract.products))
    if extra:
        places = [param.header.place, *code_places(code, param, product, extra)]
        yield Finding(param.name, "header_wider", "dtype", 0.9, places, extra)
    if (missing := accepted - listed) and not code.escapes(product, param.code_name):
        named = products_in(param.header.text)
        if not named or product in named:
            places = [param.header.place, *code_places(code, param, product, frozenset())]
            yield Finding(param.name, "header_narrower", "dtype", 0.75, places, missing)
