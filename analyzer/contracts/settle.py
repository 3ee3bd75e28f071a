"""Settles an argument rejection with the contract of the API that made it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from analyzer.contracts.attribution import Attribution, where
from analyzer.contracts.checkout import Checkout
from analyzer.contracts.code.chips import PARAM_NULLPTR
from analyzer.contracts.code.diagram import Value, both, transform
from analyzer.contracts.code.reading import CodeContract
from analyzer.contracts.code.values import dtype_variable
from analyzer.contracts.contract import Contract, Contracts
from analyzer.contracts.dtypes import dtype_named, ordered, words
from analyzer.contracts.folder import Folder
from analyzer.contracts.judge_dtypes import DtypeJudge
from analyzer.contracts.judge_shapes import judge_other
from analyzer.contracts.messages import Match, matches, printing_lines
from analyzer.contracts.settlement import Settlement, settlement_of
from analyzer.records.products import PRODUCTS, Product, product_of
from analyzer.records.vocabulary import Lang
from analyzer.records.wording import say

_WRAPPER = re.compile(r"call aclnn\w+ failed|aclnn\w+ (?:call )?failed|^\s*$")
_STATUS = re.compile(r"(?<!\d)[1-5]\d{5}(?!\d)")


class Settler:
    def __init__(self, folders: Sequence[Folder], lang: Lang = "en") -> None:
        self._lang = lang
        self._contract = cache(Contracts(list(map(Checkout, folders))).read)

    def settle(self, api: str, message: str, soc: str | None, case_dtypes: str | None = None) -> Settlement | None:
        """None if no checkout knows the API. `case_dtypes` is the cell of a ttk case: `('float16','int8')`."""
        contract = self._contract(api.removesuffix("GetWorkspaceSize"))
        if contract is None:
            return None
        product = product_of(soc) if soc else None
        rejection = _Rejection(contract, message, case_dtypes or "")
        if rejection.is_unexplained(product) and (irregular := self._contract(contract.api, True)):
            other = _Rejection(irregular, message, case_dtypes or "")
            rejection = rejection if other.is_unexplained(product) else other
        return settlement_of(contract.api, rejection.attributions(product), inferred=product is None, lang=self._lang)


class _Rejection:
    def __init__(self, contract: Contract, message: str, case_dtypes: str) -> None:
        self.contract = contract
        self.message = message
        self.case = [dtype_named(word) for word in words(case_dtypes)]
        self.matches = self._candidates(contract.code) if contract.code else []

    def _candidates(self, code: CodeContract) -> list[Match]:
        """A message prints the name that the checking function uses; failing that, take it for the parameter's."""
        found = list(matches(code, self.message))

        def names_a_subject(match: Match) -> bool:
            spelt = {word for value, text in match.printed if type(value) is str for word in words(text)}
            subjects = {subject.param for subject in match.check.subjects}
            subjects |= {name for name, number in code.numbers.items() if number in match.check.dtype_variables}
            return bool(spelt) and all(
                any(word in (name, self.contract.param(name).name) for name in subjects) for word in spelt
            )

        return [match for match in found if match.fits_names()] or list(filter(names_a_subject, found))

    def is_unexplained(self, product: Product | None) -> bool:
        """The message gives a reason, and no check of an argument would print it."""
        code, products = self.contract.code, [product] if product else PRODUCTS
        if code is None or _WRAPPER.search(self.message):
            return False
        checks = (match.check for each in products for match, _ in self._fitting(code, each))
        return not any(check.subjects or check.dtype_variables or check.status == PARAM_NULLPTR for check in checks)

    def attributions(self, product: Product | None) -> dict[Product, Attribution]:
        contract, code = self.contract, self.contract.code
        products = [product] if product else contract.products or list(PRODUCTS)
        if code is None:
            answer = Attribution(places=[contract.doc.place] if contract.doc else []).because(
                "no_source", api=contract.api
            )
            return dict.fromkeys(products, answer)
        if not self.matches:
            return {each: self._without_check(code, each) for each in products}
        fitting = {each: found for each in products if (found := self._fitting(code, each))}
        if not fitting:
            others = [each for each in PRODUCTS if self._fitting(code, each)]
            return {products[0]: self._versions_differ(code, products, others)}
        return {each: self._agreed(code, each, found) for each, found in fitting.items()}

    def _fitting(self, code: CodeContract, product: Product) -> list[tuple[Match, Value]]:
        return [(match, calls) for match in self.matches if (calls := match.calls(code, product)) != 0]

    def _agreed(self, code: CodeContract, product: Product, fitting: list[tuple[Match, Value]]) -> Attribution:
        """One line can check several parameters in turn. Decide only if it makes no difference which it was."""
        narrowed = [(match, both(calls, self._case_guard(code))) for match, calls in fitting]
        narrowed = [(match, calls) for match, calls in narrowed if calls != 0] or fitting
        first, *others = [self._judge(code, product, match, calls) for match, calls in narrowed[:8]]
        if len({match.check.place for match, _ in narrowed}) > 1:
            first.facts.pop("printed_at", None)
        if any(other.decided and other.category != first.category for other in others):
            return Attribution(places=first.places, facts=first.facts).because("several_checks")
        return first

    def _judge(self, code: CodeContract, product: Product, match: Match, calls: Value) -> Attribution:
        contract, check, doc = self.contract, match.check, self.contract.doc
        if doc is None:
            answer = Attribution().because("no_doc", api=contract.api).advise("read_check", where=where(check.place))
        elif not doc.supports(product):
            answer = Attribution(places=[doc.at(doc.support.get(product, (False, 1))[1])])
            answer.because("unsupported", api=contract.api, soc=product)
        elif check.dtype_variables and not check.subjects:
            printed = [name for _, text in match.printed for word in words(text) if (name := dtype_named(word))]
            answer = DtypeJudge(contract, doc, code, product, check, calls, printed).judge()
        else:
            answer = judge_other(contract, doc, code, product, match)
        answer.places += [*code.places(check, code.fix(product)), check.place]
        if check.place.file:
            answer.facts["printed_at"] = where(check.place)
        return answer

    def _case_arguments(self, code: CodeContract) -> dict[str, str]:
        """The case's dtypes by parameter, if they line up with all the tensors or with the inputs."""
        tensors = [param for param in self.contract.params if param.is_tensor]
        inputs = [param for param in tensors if not re.search(r"^(out|result|y$)|Out$", param.name)]
        lined_up = next((params for params in (tensors, inputs) if len(params) == len(self.case)), [])
        return {param.code_name: dtype for param, dtype in zip(lined_up, self.case, strict=False) if dtype}

    def _case_guard(self, code: CodeContract) -> Value:
        guard: Value = 1
        for name, dtype in self._case_arguments(code).items():
            variable = dtype_variable(code.numbers[name])
            guard = both(guard, transform(lambda leaf, wanted=dtype: int(leaf.name == wanted), variable))  # type: ignore[misc]
        return guard

    def _without_check(self, code: CodeContract, product: Product) -> Attribution:
        api = self.contract.api
        if not _WRAPPER.search(self.message):
            places = list(printing_lines(code, self.message))
            if not places:
                return Attribution().because("no_line", api=api)
            place = places[0]
            answer = Attribution(places=[place], facts={} if places[1:] else {"printed_at": where(place)})
            return answer.because("rule_not_stated").advise("read_check", where=where(place))
        arguments = self._case_arguments(code)
        invalid_parameter = set(_STATUS.findall(self.message)) <= {"161002"}
        if invalid_parameter and arguments and code.accepts(product) and not code.accepts(product, arguments):
            for check in filter(None, [code.refusal(product, arguments)]):
                calls = both(check.reached(code.fix(product)), self._case_guard(code))
                answer = self._judge(code, product, Match(check, []), calls)
                answer.facts.pop("printed_at", None)
                answer.reasons.insert(0, say("contracts.settle.from_case", value=", ".join(arguments.values())))
                return answer
        return Attribution().because("no_reason", api=api).advise("get_reason")

    def _versions_differ(self, code: CodeContract, products: list[Product], others: list[Product]) -> Attribution:
        by_distance = defaultdict(list)
        for product in products:
            for match in self.matches:
                if match.check.reached(code.fix(product)) != 0 and (lists := match.lists(code, product)):
                    by_distance[len(lists[0] ^ lists[1])].append((product, match, *lists))
        answer = Attribution(facts={"versions": "differ"})
        if by_distance:
            product, match, logged, own = by_distance[min(by_distance)][0]
            log_only, checkout_only = (", ".join(ordered(extra)) or "-" for extra in (logged - own, own - logged))
            answer.because("versions_differ", soc=product, log_only=log_only, checkout_only=checkout_only)
        else:
            product, match = products[0], self.matches[0]
            answer.because("would_not_print", soc=", ".join(products))
        answer.places += code.places(match.check, code.fix(product))
        if others:
            answer.because("fits_other", others=", ".join(others))
        return answer.advise("match_versions")
