"""Where the doc's or the header's dtype list differs from what the code accepts."""

from collections.abc import Iterator

from analyzer.contracts.checkout import Place
from analyzer.contracts.code.reading import CodeContract
from analyzer.contracts.contract import Contract, Param
from analyzer.contracts.doc.notes import products_in
from analyzer.contracts.dtypes import dtypes_in, ordered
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
    found = [check for check in checks or [code.admission(param.code_name, product)] if check]
    # A parameter that only has to equal another takes its list from that one.
    partners = [name for name, number in code.numbers.items() if found and number in found[0].dtype_variables]
    if len(partners) == 2 and found[0].test.listed is None:
        found += filter(None, [code.admission(name, product) for name in partners if name != param.code_name])
    places = [place for check in dict.fromkeys(found) for place in code.places(check, code.fix(product))]
    return list(dict.fromkeys(places)) or [code.place]


def _lost_product_name(param: Param, product: Product, dtypes: frozenset[str]) -> bool:
    """A2 and A3 share an architecture. A note that names only one of them has probably lost the other's name."""
    if product not in ("a2", "a3"):
        return False
    own, twin = param.declared(product), param.declared("a3" if product == "a2" else "a2")
    return len(twin.lines) > len(own.lines) and bool(
        ((twin.dtypes or frozenset()) ^ (own.dtypes or frozenset())) & dtypes
    )


def _promised_alone(contract: Contract, code: CodeContract, param: Param, dtype: str, product: Product) -> bool:
    """False where a note that takes the dtype from `self` may be meant for `out` as well."""
    others = [other for other in contract.params if other is not param and other.doc]
    narrowed = [other for other in others if other.doc and dtype in dtypes_in(other.doc.dtype_text)]
    answers = {other.declared(product).allows(dtype) for other in narrowed}
    if code.refuses_outright(param.code_name, dtype, product):
        return None not in answers
    return answers <= {True} and code.dtypes(param.code_name, product) is not None


def doc_drift(contract: Contract, code: CodeContract, param: Param, product: Product) -> Iterator[Finding]:
    declared, accepted = param.declared(product), code.dtypes(param.code_name, product)
    possible = code.possible(param.code_name, product)
    if declared.dtypes is None or not possible:
        return
    refused = (dtype for dtype in declared.dtypes - possible if _promised_alone(contract, code, param, dtype, product))
    differences: dict[DriftKind, frozenset[str]] = {"doc_wider": frozenset(refused)}
    if accepted and not code.escapes(product, param.code_name):
        differences["doc_narrower"] = accepted - declared.dtypes
    for kind, differing in differences.items():
        if not (dtypes := differing - declared.doubted):
            continue
        wider = kind == "doc_wider"
        confidence, details = (0.95 if wider else 0.85), {}
        if param.header_dtypes and wider and not param.header_dtypes & dtypes:
            confidence = 0.98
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
