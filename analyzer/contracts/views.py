"""One contract on one product, as the three sources side by side."""

from analyzer.contracts.code.reading import CodeContract
from analyzer.contracts.contract import Contract, Param
from analyzer.contracts.document import ContractView, ParamView
from analyzer.contracts.dtype_drift import code_places, doc_places
from analyzer.contracts.dtypes import ordered
from analyzer.contracts.promotion_drift import rules
from analyzer.records.products import Product


def _why_not_api(contract: Contract, product: Product) -> str | None:
    if not contract.supports(product):
        return "unsupported"
    if contract.code is None:
        return "no_source"
    if contract.doc is None:
        return "no_doc"
    if contract.code.accepted is None:
        return "too_complex"
    return None if contract.code.accepts(product) else "always_refused"


def _why_no_list(code: CodeContract, param: Param, product: Product) -> str:
    if not code.possible(param.code_name, product):
        return "must_be_null"
    if code.escapes(product, param.code_name):
        return "not_followed"
    admission = code.admission(param.code_name, product)
    if admission is None:
        return "never_checked"
    return "conditional" if admission.conditional or len(admission.dtype_variables) == 1 else "relation_only"


def _listed(dtypes: frozenset[str] | None) -> list[str] | None:
    return None if dtypes is None else ordered(dtypes)


def _param_view(contract: Contract, param: Param, product: Product, unjudged: str | None) -> ParamView:
    code, documented, accepted = (
        contract.code,
        contract.doc_dtypes(param, product),
        contract.code_dtypes(param, product),
    )
    view = ParamView(
        name=param.name,
        type=param.type,
        doc=_listed(documented),
        header=_listed(param.header_dtypes),
        code=_listed(accepted),
        uncertain=ordered(param.declared(product).doubted & ((documented or frozenset()) | (accepted or frozenset()))),
        unjudged=unjudged or ("doc_silent" if documented is None else None),
    )
    places = {"doc": doc_places(contract, param, product), "header": [param.header.place] if param.header else []}
    if code and contract.supports(product):
        ranks, formats = (code.allowed(topic, param.code_name, product) for topic in ("rank", "format"))
        view.ranks = None if ranks is None else sorted(map(int, ranks))
        view.formats = None if formats is None else sorted(map(str, formats))
        if accepted:
            places["code"] = code_places(code, param, product, frozenset())
        elif not view.unjudged:
            view.unjudged = _why_no_list(code, param, product)
    view.lines = {source: [f"{at.file}:{at.line}" for at in found] for source, found in places.items() if found}
    return view


def view_of(contract: Contract, product: Product) -> ContractView:
    unjudged = _why_not_api(contract, product)
    promotion = [
        f"PromoteType({rule.first.name}, {rule.second.name}) {rule.call.place.file}:{rule.call.place.line}"
        for rule in (rules(contract, product) if contract.supports(product) else ())
    ]
    return ContractView(
        api=contract.api,
        soc=product,
        supported=contract.supports(product),
        params=[_param_view(contract, param, product, unjudged) for param in contract.params if param.has_dtype],
        promotion=promotion,
        unjudged=unjudged,
    )
