"""Who is to blame when a check on dtypes refused a call."""

import re

from msgspec import Struct
from msgspec.structs import replace

from analyzer.contracts.attribution import Attribution, where
from analyzer.contracts.checkout import Place
from analyzer.contracts.code.diagram import Value, both, project, restrict, transform
from analyzer.contracts.code.reading import CodeContract, dtypes_of
from analyzer.contracts.code.trace import Check
from analyzer.contracts.code.values import dtype_variable
from analyzer.contracts.contract import Contract, Param
from analyzer.contracts.doc.model import Doc, ErrorRow
from analyzer.contracts.dtype_drift import doc_drift, doc_places, header_drift
from analyzer.contracts.dtypes import COMPLEXES, DTYPES, FLOATS, INTEGERS, ordered
from analyzer.contracts.error_drift import gap, names, rows_about
from analyzer.contracts.promotion_drift import mismatch, rules, wrongly_refused
from analyzer.records.products import Product

# How a doc words each kind of rule between dtypes.
_SAME = r"类型[^，。；]*(?:一致|相同|不同|同一|不匹配)"
_CONVERTED = r"转换|转为|转化|[cC]ast"
_CAST = rf"{_CONVERTED}|推导"
_PROMOTED = r"推导[^，。；]*(?:不在|不支持|范围)"
_DEPENDENT = r"对应关系"
_PROMOTABLE = r"推导"


class DtypeJudge(Struct, dict=True):
    contract: Contract
    doc: Doc
    code: CodeContract
    product: Product
    check: Check
    calls: Value  # the guard of the calls that fit the log
    printed: list[str]  # the dtypes in the message

    def __post_init__(self) -> None:
        self.calls = both(self.calls, self.code.real)
        numbers = self.code.numbers
        involved = [name for name, number in numbers.items() if number in self.check.dtype_variables]
        self.params = [self.contract.param(name) for name in involved]
        candidates = {name: dtypes_of(project(self.calls, numbers[name])) for name in involved}
        self.known = {name: next(iter(dtypes)) for name, dtypes in candidates.items() if len(dtypes) == 1}
        if len(involved) == 1 and self.printed and self.printed[0] in candidates[involved[0]]:
            self.known.setdefault(involved[0], self.printed[0])
        self.answer = Attribution()

    def judge(self) -> Attribution:
        given = [(param, self.known[param.code_name]) for param in self.params if param.code_name in self.known]
        for param, dtype in given:
            if param.declared(self.product).allows(dtype) is False:
                return self._forbidden(param, dtype)
        if not self._doc_may_allow():
            listed = ", ".join(param.name for param in self.params)
            self.answer.places += doc_places(self.contract, self.params[0], self.product)
            self._offer(self.params[0])
            return self.answer.blame("caller", False).because("doc_forbids_all", param=listed, soc=self.product)
        for param, dtype in given:
            if self._is_never_accepted(param, dtype):
                return self._never_accepted(param, dtype)
        if len(self.params) > 1 or (self.check.for_some_dtypes and not self.check.conditional):
            return self._misapplied_promotion() or self._relation()
        if given:
            self._about(*given[0]).because("depends", param=given[0][0].name, value=given[0][1])
        else:
            self._offer(self.params[0])
            self.answer.because("dtype_not_logged", param=self.params[0].name)
        return self.answer.advise("read_check", where=where(self.check.place))

    def _is_never_accepted(self, param: Param, dtype: str) -> bool:
        """Refused by the parameter's own list. For lack of a partner it is, too, but that is judged as a relation."""
        return len(self.params) == 1 and dtype not in self.code.possible(param.code_name, self.product)

    def _doc_may_allow(self) -> bool:
        guard = self.calls
        for param in self.params:
            allowed = {dtype for dtype in DTYPES if param.declared(self.product).allows(dtype) is not False}
            if len(allowed) < len(DTYPES):
                variable = dtype_variable(self.code.numbers[param.code_name])
                guard = both(guard, transform(lambda leaf, names=allowed: int(leaf.name in names), variable))  # type: ignore[misc]
        return bool(guard != 0)

    def _about(self, param: Param, dtype: str) -> Attribution:
        self.answer.places += doc_places(self.contract, param, self.product)
        self.answer.facts |= {"param": param.name, "dtype": f"DT_{dtype}"}
        return self.answer

    def _offer(self, param: Param, beside: Param | None = None) -> None:
        """The dtypes that would work: those that the code takes and, if there are any such, the doc declares."""
        fixed = {beside.code_name: self.known[beside.code_name]} if beside else {}
        guard = restrict(self.code.passing, self.code.fix(self.product, fixed))
        taken = dtypes_of(project(guard, self.code.numbers[param.code_name]))
        documented = taken & (param.declared(self.product).dtypes or frozenset())
        if not (usable := documented or (taken if self.code.dtypes(param.code_name, self.product) else None)):
            return
        fields = {"soc": self.product, "param": param.name, "dtypes": ", ".join(ordered(usable))}
        self.answer.facts["usable_dtypes"] = fields["dtypes"]
        if beside:
            self.answer.advise("use_partner", other=beside.name, value=self.known[beside.code_name], **fields)
        else:
            self.answer.advise("use_dtypes", **fields)

    def _forbidden(self, param: Param, dtype: str) -> Attribution:
        answer = self._about(param, dtype).blame("caller", False)
        answer.because("doc_forbids", param=param.name, value=dtype, soc=self.product)
        self._offer(param)
        for finding in header_drift(self.contract, self.code, param, self.product):
            if finding.kind == "header_wider" and dtype in finding.dtypes:
                answer.because("header_misled", param=param.name, value=dtype).note(finding)
                answer.places.append(finding.places[0])
        answer.note(gap(self.contract, self.check, "dtype", param.code_name, self.product))
        return answer

    def _never_accepted(self, param: Param, dtype: str) -> Attribution:
        answer = self._about(param, dtype)
        self._offer(param)
        fields = {"param": param.name, "value": dtype, "soc": self.product}
        found = doc_drift(self.contract, self.code, param, self.product)
        answer.findings += [finding for finding in found if finding.kind == "doc_wider" and dtype in finding.dtypes]
        if not answer.findings:
            return answer.because("doc_unclear", **fields)
        header_agrees = bool(param.header_dtypes and dtype not in param.header_dtypes)
        answer.blame("documentation", False if header_agrees else None, "operator").because("doc_allows", **fields)
        return answer.because("header_sides_with_code" if header_agrees else "either_side")

    def _misapplied_promotion(self) -> Attribution | None:
        for rule in rules(self.contract, self.product):
            pair = self.known.get(rule.first.code_name, ""), self.known.get(rule.second.code_name, "")
            if pair in (refused := wrongly_refused(self.contract, self.code, rule, self.product)):
                finding = mismatch(self.code, rule, {pair: refused[pair]} | refused, self.product)
                self.answer.findings.append(finding)
                self.answer.places += [finding.places[0], rule.call.place]
                self.answer.facts |= {"pairs": finding.details["pairs"], "promote_call": finding.details["call"]}
                self._offer(rule.second, rule.first)
                return self.answer.blame("operator", True, "documentation")
        return None

    def _rule_words(self) -> str:
        template = (self.check.template or "").lower()
        if "cast" in template:
            return _CAST
        if len(self.params) == 1:  # a list that depends on another argument
            return _DEPENDENT
        if "promot" in template or self.check.test.listed is not None:
            return _PROMOTED if self.check.test.listed is not None else _PROMOTABLE
        return _SAME if self._demands_equal() else _DEPENDENT

    def _demands_equal(self) -> bool:
        def fails(*dtypes: str) -> bool:
            given = {param.code_name: dtypes[min(position, 1)] for position, param in enumerate(self.params)}
            return bool(restrict(self.check.test.value, self.code.fix(self.product, given)) != 0)

        return fails("FLOAT", "INT32") and fails("INT8", "FLOAT16") and not fails("FLOAT", "FLOAT")

    def _statement(self, rule: str) -> Place | None:
        """The error row or the parameter's row that states the rule."""

        def named(row: ErrorRow) -> int:
            return sum(names(row, param.name) for param in self.params)

        least = min(len(self.params), 2) if rule == _SAME else 0
        if rows := [row for row in rows_about(self.doc, "dtype") if re.search(rule, row.text) and named(row) >= least]:
            best = max(rows, key=lambda row: (rule == _CAST and bool(re.search(_CONVERTED, row.text)), named(row)))
            return self.doc.at(best.line)
        for param in self.params:
            if param.doc and re.search(rule, f"{param.doc.prose}；类型{param.doc.dtype_text}"):
                return self.doc.at(param.doc.line)
        return None

    def _cast_is_documented(self) -> bool:
        """Whether the repository's page on conversions permits the cast that the code refuses."""
        source, target = [*self.printed, "", ""][:2]
        pages = " ".join(map(self.doc.place.checkout.text, self.doc.place.checkout.conversion_pages()))
        if source in FLOATS and target in INTEGERS:
            return bool(re.search(r"浮点类型间.*往.*整", pages))
        return source in COMPLEXES and target in FLOATS and bool(re.search(r"复数类型间.*往.*浮点", pages))

    def _relation(self) -> Attribution:
        rule, answer = self._rule_words(), self.answer
        known = [param for param in self.params if param.code_name in self.known]
        if known and (others := [param for param in self.params if param is not known[0]]):
            self._offer(others[-1], known[0])
        if not (statement := self._statement(rule)):
            answer.places += doc_places(self.contract, self.params[0], self.product)
            return answer.because("rule_not_stated").advise("read_check", where=where(self.check.place))
        answer.places.append(statement)
        if rule == _CAST and self._cast_is_documented():
            answer.because("cast_rules_differ", source=self.printed[0], target=self.printed[1])
            return replace(answer, category="caller", runner_up="documentation")
        answer.because("doc_states_rule", where=where(statement)).advise("follow_rule", where=where(statement))
        return answer.blame("caller", False)
