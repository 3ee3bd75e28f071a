"""Pairs of documented dtypes that the code refuses because it promotes them otherwise than the doc's table."""

from collections.abc import Iterator

from msgspec import Struct

from analyzer.contracts.code.chips import CHIP
from analyzer.contracts.code.diagram import restrict, variables
from analyzer.contracts.code.reading import CodeContract
from analyzer.contracts.code.trace import Promotion
from analyzer.contracts.code.values import Symbol
from analyzer.contracts.contract import Contract, Param
from analyzer.contracts.doc.promotion import PromotionTable, applies_scalar_table
from analyzer.contracts.dtypes import can_cast, ordered, promote
from analyzer.contracts.findings import Finding
from analyzer.records.products import Product

_PAIRS_TOLD = 6


class Rule(Struct):
    """One call of `PromoteType` on two parameters, the tensor first, and the table that the doc applies to them."""

    call: Promotion
    first: Param
    second: Param
    table: PromotionTable | None


def rules(contract: Contract, product: Product) -> Iterator[Rule]:
    code, seen = contract.code, set()
    if code is None:
        return
    by_number = {number: contract.param(name) for name, number in code.numbers.items()}
    for call in code.trace.promotions:
        numbers = [variables(operand) - {CHIP} for operand in call.operands]
        key = frozenset(numbers[0] | numbers[1])
        if (
            [len(numbers[0]), len(numbers[1]), len(key)] != [1, 1, 2]
            or key in seen
            or call.reached(code.fix(product)) == 0
        ):
            continue
        seen.add(key)
        first, second = sorted((by_number[number] for number in sorted(key)), key=lambda param: not param.is_tensor)
        scalar = second.type == "aclScalar" and (contract.doc is None or applies_scalar_table(contract.doc, product))
        if first.is_tensor:
            yield Rule(call, first, second, contract.promotion_tables.get(scalar))


def _documented(code: CodeContract, param: Param, product: Product) -> list[str]:
    declared = param.declared(product)
    return ordered(((declared.dtypes or frozenset()) - declared.doubted) & code.possible(param.code_name, product))


def wrongly_refused(contract: Contract, code: CodeContract, rule: Rule, product: Product) -> dict[tuple[str, str], str]:
    """Each refused pair, with what the code promotes it to."""
    first, second, found = rule.first.code_name, rule.second.code_name, {}
    firsts, seconds = _documented(code, rule.first, product), _documented(code, rule.second, product)
    in_place = contract.api.startswith("aclnnInplace")
    for a in firsts:
        for b in seconds:
            expected = rule.table.results.get((a, b)) if rule.table else None
            if expected not in firsts or expected == promote(a, b) or (in_place and not can_cast(expected, a)):
                continue
            pair = {first: a, second: b}
            if code.accepts(product, pair) or not code.accepts(product, {first: expected, second: expected}):
                continue
            actual = restrict(rule.call.result, code.fix(product, pair))
            if type(actual) is Symbol and actual.name != expected and rule.call.reached(code.fix(product, pair)) != 0:
                found[a, b] = actual.name
    return found


def mismatch(code: CodeContract, rule: Rule, refused: dict[tuple[str, str], str], product: Product) -> Finding:
    assert rule.table
    (a, b), actual = next(iter(refused.items()))
    check = code.refusal(product, {rule.first.code_name: a, rule.second.code_name: b})
    places = [rule.table.rows[row] for row in list(dict.fromkeys(row for _, row in refused))[:2]]
    places += [rule.call.place, *(code.places(check, code.fix(product)) if check else ())]
    pairs = [f"{x}/{y}" for x, y in refused]
    details = {
        "first": rule.first.name,
        "second": rule.second.name,
        "pairs": ", ".join(pairs),
        "some_pairs": ", ".join(pairs[:_PAIRS_TOLD]) + (f", ... ({len(pairs)})" if len(pairs) > _PAIRS_TOLD else ""),
        "example": f"{a}/{b}",
        "actual": actual,
        "expected": rule.table.results[a, b] or "",
        "table": "Tensor-Scalar" if rule.table.for_scalars else "Tensor-Tensor",
        "call": f"{rule.call.place.file}:{rule.call.place.line}",
    }
    dtypes = frozenset(dtype for pair in refused for dtype in pair)
    return Finding(rule.second.name, "promotion_mismatch", "dtype", 0.9, places, dtypes, details)


def promotion_drift(contract: Contract, code: CodeContract, product: Product) -> Iterator[Finding]:
    for rule in rules(contract, product):
        if refused := wrongly_refused(contract, code, rule, product):
            yield mismatch(code, rule, refused, product)
