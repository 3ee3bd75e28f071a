"""Who is to blame when a check on a rank, format, shape, pointer or value refused a call."""

import re

from analyzer.contracts.attribution import Attribution, where
from analyzer.contracts.code.chips import PARAM_NULLPTR
from analyzer.contracts.code.reading import CodeContract, refused_values
from analyzer.contracts.code.trace import Check
from analyzer.contracts.code.values import FORMATS, Subject, Unknown, Varying
from analyzer.contracts.contract import Contract
from analyzer.contracts.doc.limits import documented, qualified, shape_model
from analyzer.contracts.doc.model import Doc, ErrorRow
from analyzer.contracts.dtypes import words
from analyzer.contracts.error_drift import gap, names, rows_about
from analyzer.contracts.findings import Finding, spans
from analyzer.contracts.messages import Match
from analyzer.contracts.stated_rules import rows_stating
from analyzer.records.products import Product

_SHAPE = re.compile(r"\[([-\d, ]*)\]")
# How an error row, and how a parameter's row, forbids each kind of irregular call.
_IRREGULAR = {
    "empty": (
        r"(?i)空\s*(?:的\s*)?(?:tensor|张量)|[为是]空(?!指针)",
        r"(?i)不(?:支持|能[为是])\s*空\s*(?:tensor|张量)",
    ),
    "mixed": (r"类型[^，。；]*(?:不一致|不相?同)", r"(?:所有|每个|各)[^，。；]*类型[^，。；]*(?:一致|相同)"),
}


def _logged_value(match: Match, subject: Subject) -> int | str | None:
    """The rank or format that the call had, where the message prints it."""
    for value, text in match.printed:
        if type(value) is Varying and value.subject == subject:
            spelt = (word.removeprefix("FORMAT_") for word in words(text))
            return int(text) if text.isdecimal() else next((word for word in spelt if word in FORMATS), None)
        own_shape = (
            type(value) is Unknown and value.role == "shape" and value.about == {Subject("shape", subject.param)}
        )
        if own_shape and subject.topic == "rank" and (shape := _SHAPE.search(text)):
            return len(re.findall(r"\d+", shape[1]))
    return None


def _by_rows(doc: Doc, check: Check, rows: list[ErrorRow], answer: Attribution) -> Attribution:
    if not rows:
        return answer.because("rule_not_stated").advise("read_check", where=where(check.place))
    row = doc.at(rows[0].line)
    answer.places.append(row)
    return (
        answer.blame("caller", False)
        .because("doc_states_rule", where=where(row))
        .advise("follow_rule", where=where(row))
    )


def _judge_limit(
    contract: Contract,
    doc: Doc,
    code: CodeContract,
    product: Product,
    match: Match,
    subject: Subject,
    refused: frozenset[int | str],
) -> Attribution:
    topic, param, answer = subject.topic, contract.param(subject.param), Attribution()
    logged = _logged_value(match, subject)
    possible = refused if logged is None else frozenset([logged])
    shown = "> 8" if possible == {9} else spans(possible)
    fields = {"param": param.name, "value": f"{topic} {shown}", "soc": product}
    stated = documented(doc, topic, param.doc) if param.doc else None
    answer.facts["param"] = param.name
    if (allowed := code.allowed(topic, subject.param, product)) and match.check.always:
        answer.advise(
            f"use_{topic}", param=param.name, allowed=spans(allowed & stated or allowed if stated else allowed)
        )
    if logged is not None and logged not in refused and not (topic == "rank" and int(logged) > 9):
        return Attribution().because("would_not_print", soc=product).advise("match_versions")
    if param.doc:
        answer.places.append(doc.at(param.doc.rank_line if topic == "rank" else param.doc.line))
    missing_row = gap(contract, match.check, topic, subject.param, product, spans(refused))
    if stated and not stated & possible:
        answer.blame("caller", False).because("doc_forbids", **fields).note(missing_row)
        return answer
    rows = [row for row in rows_about(doc, topic) if names(row, param.name) or not words(row.text)]
    if stated and param.doc:
        plain = possible <= stated and match.check.always and not (rows or qualified(doc, topic, param.doc))
        if plain and not shape_model(doc, param.doc):
            places = [*answer.places, *code.places(match.check, code.fix(product))]
            answer.findings.append(Finding(param.name, "doc_wider", topic, 0.8, places, details={"value": shown}))
            return (
                answer.blame("documentation", None, "operator").because("doc_allows", **fields).because("either_side")
            )
        return answer.because("doc_unclear", **fields)
    answer.findings += filter(None, [missing_row])
    return _by_rows(doc, match.check, rows, answer)


def _judge_null(contract: Contract, doc: Doc, match: Match) -> Attribution:
    spelt = {word for _, text in match.printed for word in words(text)}
    params = [param for param in contract.params if param.code_name in spelt or param.name in spelt]
    rows = [row for row in doc.errors if row.code == str(PARAM_NULLPTR)]
    named = [row for row in rows if any(names(row, param.name) for param in params)]
    optional = any(
        param.doc and re.search("可选|nullptr|空指针|Optional", param.doc.prose + param.name) for param in params
    )
    return _by_rows(doc, match.check, named or ([] if optional else rows), Attribution())


def _judge_irregular(contract: Contract, doc: Doc, check: Check, subjects: list[Subject]) -> Attribution:
    """A rule on empty tensors or on a list's dtypes. An error row states it, or the parameter's own row does."""
    rows = []
    for subject in subjects if check.test.listed is None else ():
        in_errors, in_prose = _IRREGULAR[subject.topic]
        param = contract.param(subject.param)
        errors = (row for row in doc.errors if row.code != str(PARAM_NULLPTR) and names(row, param.name))
        rows += [row for row in errors if re.search(in_errors, row.text)]
        if param.doc and re.search(in_prose, param.doc.prose):
            rows.append(ErrorRow("", param.doc.prose, param.doc.line))
    return _by_rows(doc, check, rows, Attribution())


def judge_other(contract: Contract, doc: Doc, code: CodeContract, product: Product, match: Match) -> Attribution:
    check = match.check
    if check.status == PARAM_NULLPTR:
        return _judge_null(contract, doc, match)
    if limit := refused_values(check, code.fix(product)):
        return _judge_limit(contract, doc, code, product, match, *limit)
    if irregular := [subject for subject in check.subjects if subject.topic in _IRREGULAR]:
        return _judge_irregular(contract, doc, check, sorted(irregular, key=lambda each: (each.param, each.topic)))
    return _by_rows(doc, check, rows_stating(contract, doc, check), Attribution())
