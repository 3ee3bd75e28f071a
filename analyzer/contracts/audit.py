"""Compares the doc, the header and the code of many APIs."""

import difflib
import os
import posixpath
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from msgspec import Struct

from analyzer.contracts.checkout import EXPERIMENTAL, Checkout
from analyzer.contracts.code.reading import CodeContract
from analyzer.contracts.contract import Contract, Contracts
from analyzer.contracts.document import Audit, Remark, coverage_of
from analyzer.contracts.dtype_drift import doc_drift, header_drift
from analyzer.contracts.error_drift import error_table_drift
from analyzer.contracts.findings import Finding, quoted
from analyzer.contracts.folder import Folder
from analyzer.contracts.promotion_drift import promotion_drift
from analyzer.contracts.remarks import observations
from analyzer.contracts.views import view_of
from analyzer.records.errors import TriageError
from analyzer.records.products import PRODUCTS, Product, require_product
from analyzer.records.report import Unread
from analyzer.records.vocabulary import Lang
from analyzer.records.wording import say, translated
from analyzer.records.workers import parallel_map, worker_count

_MAX_WORKERS = 3  # each holds about 130 MB
_PART_SIZE = 20


def products_for(soc: str | None) -> tuple[Product, ...]:
    return PRODUCTS if soc is None else (require_product(soc),)


def _findings(contract: Contract, code: CodeContract, product: Product) -> Iterator[Finding]:
    for param in contract.params:
        if param.has_dtype:
            yield from doc_drift(contract, code, param, product)
            yield from header_drift(contract, code, param, product)
    if contract.doc:
        yield from error_table_drift(contract, contract.doc, code, product)
        yield from promotion_drift(contract, code, product)


def _add(audit: Audit, contract: Contract, products: Sequence[Product], lang: Lang) -> None:
    remarks: dict[tuple[str | None, str], Remark] = {}
    for product in products:
        audit.contracts.append(view_of(contract, product))
        code = contract.code
        if not (code and contract.supports(product) and code.accepted is not None and code.accepts(product)):
            continue
        audit.drift += [finding.worded(contract.api, product, lang) for finding in _findings(contract, code, product)]
        for seen in observations(contract, code, product):
            param, kind = seen.param, seen.kind
            note = say(f"contracts.remark.{kind}", param=param or "", **seen.details)[lang]
            if (param, note) not in remarks:
                remarks[param, note] = Remark(
                    api=contract.api, param=param, socs=[], kind=kind, note=note, evidence=quoted(seen.places)
                )
            remarks[param, note].socs.append(product)
    audit.remarks += remarks.values()


class _Examiner(Struct):
    contracts: Contracts
    products: Sequence[Product]
    lang: Lang

    def __call__(self, apis: list[str]) -> Audit:
        part, checkouts = Audit(), self.contracts.checkouts
        for source, same_file in groupby(apis, checkouts[0].source_of):
            for contract in filter(None, map(self.contracts.read, same_file)):
                _add(part, contract, self.products, self.lang)
            self.contracts.programs[0].release(source or "")
        unread = [item for checkout in checkouts for item in checkout.folder.unread.items()]
        part.unread = [Unread(file=file, reason=translated(why, "unread", self.lang)) for file, why in unread]
        return part


def _in_parts(examiner: _Examiner, apis: list[str]) -> list[Audit]:
    if worker_count() == 1 or len(apis) <= 2 * _PART_SIZE:
        return [examiner(apis)]
    parts = [apis[start : start + _PART_SIZE] for start in range(0, len(apis), _PART_SIZE)]
    return list(parallel_map(examiner, parts, at_most=_MAX_WORKERS))


def _known_apis(checkouts: Sequence[Checkout]) -> list[str]:
    return sorted({api for checkout in checkouts for api in (*checkout.sources, *checkout.pages)})


def _resolve_api(name: str, checkouts: Sequence[Checkout]) -> str:
    api = name.removesuffix("GetWorkspaceSize")
    if any(checkout.source_of(api) or checkout.doc_of(api) for checkout in checkouts):
        return api
    known = {other.lower(): other for other in _known_apis(checkouts)}
    spelling = "aclnn" + api.lower().removeprefix("aclnn")
    if spelling in known:
        return known[spelling]
    close = [known[other] for other in difflib.get_close_matches(spelling, known, cutoff=0.8)]
    hint = f"; did you mean {', '.join(close)}?" if close else ""
    raise TriageError(f"no doc or source for {name} in {', '.join(str(each.root) for each in checkouts)}{hint}")


def _relative(name: str, checkout: Checkout) -> str:
    """A changed file as git lists it, from the top of the repository, or any path to a file inside it."""
    inside = os.path.relpath(Path(name).resolve(), checkout.root.resolve())
    return inside if Path(name).exists() and not inside.startswith("..") else posixpath.normpath(name)


def _touched(contracts: Contracts, changed: Sequence[str]) -> set[str]:
    """The APIs whose contract a change to these files can alter."""
    checkout, program = contracts.checkouts[0], contracts.programs[0]
    paths = {_relative(name, checkout) for name in changed}
    if paths.intersection(checkout.promotion_pages()):
        return set(_known_apis([checkout]))
    # A changed source reaches other APIs through the header of the same name.
    paths |= {path.removesuffix(".cpp") + ".h" for path in paths}
    apis = {api for api, page in checkout.pages.items() if page in paths}
    apis |= {api for api, headers in checkout.headers.items() if not paths.isdisjoint(headers)}
    for api, (source, *_) in checkout.sources.items():
        if any(file.path in paths for file in program.visible(program.file(source))):
            apis.add(api)
    return apis


def audit(
    repos: Sequence[Path],
    products: Sequence[Product] = PRODUCTS,
    lang: Lang = "en",
    apis: Sequence[str] = (),
    changed: Sequence[str] | None = None,
    experimental: bool = False,
) -> Audit:
    """Audit the first repository; the others only supply a doc or a definition that it lacks."""
    checkouts = [Checkout(Folder(repo), experimental) for repo in repos]
    for checkout in checkouts:
        checkout.require_apis()
    contracts, main = Contracts(checkouts), checkouts[0]
    chosen = {_resolve_api(name, checkouts) for name in apis}
    if changed is not None:
        chosen |= _touched(contracts, changed)
    elif not apis:
        chosen = set(_known_apis([main]))
        if not chosen:
            where = main.root / EXPERIMENTAL if experimental else main.root
            unread = "".join(f"; {file}: {why}" for file, why in list(main.folder.unread.items())[:3])
            raise TriageError(f"{where} documents and defines no aclnn*GetWorkspaceSize{unread}")
    result = Audit()
    by_source = sorted(chosen, key=lambda api: (main.source_of(api) or "", api))
    for part in _in_parts(_Examiner(contracts, products, lang), by_source):
        result.drift += part.drift
        result.contracts += part.contracts
        result.remarks += part.remarks
        result.unread += [unread for unread in part.unread if unread not in result.unread]
    result.drift.sort(key=lambda drift: (-drift.confidence, drift.api))
    result.contracts.sort(key=lambda view: view.api)
    result.remarks.sort(key=lambda remark: (remark.kind, remark.api))
    result.coverage = {soc: coverage_of([view for view in result.contracts if view.soc == soc]) for soc in products}
    result.unread.sort(key=lambda unread: unread.file)
    return result
