"""The answer to "who must act on this rejection?"."""

from msgspec.structs import replace

from analyzer.contracts.attribution import Answer, Attribution
from analyzer.contracts.findings import Difference, quoted
from analyzer.records.base import Line
from analyzer.records.names import CATEGORY_NAMES
from analyzer.records.products import PRODUCTS, Product
from analyzer.records.report import Drift
from analyzer.records.vocabulary import Category, Lang
from analyzer.records.wording import LANGS, say


class Settlement(Answer):
    drift: list[Drift] = []
    evidence: list[Line] = []
    reasoning: dict[Lang, list[str]] = {}
    advice: dict[Lang, list[str]] = {}


def _merged(attributions: dict[Product, Attribution]) -> Attribution:
    """One attribution for all the products that the log leaves open."""
    first = next(iter(attributions.values()))
    answers: dict[Category, list[Product]] = {}
    for product, answer in attributions.items():
        answers.setdefault(answer.category if answer.decided else "unknown", []).append(product)
    if len(answers) == 1:
        at_fault = {answer.operator_at_fault for answer in attributions.values()}
        return replace(first, operator_at_fault=at_fault.pop() if len(at_fault) == 1 else None)
    merged = Attribution(facts=first.facts)
    listed = {
        lang: "; ".join(f"{', '.join(names)}: {CATEGORY_NAMES[who][lang]}" for who, names in answers.items())
        for lang in LANGS
    }
    merged.because("by_product", answers=listed)
    for products in answers.values():
        merged.reasons += attributions[products[0]].reasons[:1]
        merged.places += attributions[products[0]].places
    return merged.advise("give_soc")


def settlement_of(api: str, attributions: dict[Product, Attribution], inferred: bool, lang: Lang) -> Settlement:
    answer, first_product = _merged(attributions), next(iter(attributions))
    drift = [finding.worded(api, product, lang) for product, each in attributions.items() for finding in each.findings]
    # With the products at odds, their findings are listed but not told.
    told = [each for each in drift if each.soc == first_product] if answer.findings else []
    settlement = Settlement(
        answer.category,
        answer.runner_up,
        answer.operator_at_fault,
        answer.decided,
        facts=dict(answer.facts),
    )
    settlement.drift = [Drift(**{name: getattr(each, name) for name in Drift.model_fields}) for each in drift]
    settlement.evidence = quoted(answer.places)
    inferred = inferred and "printed_at" in answer.facts and len(attributions) < len(PRODUCTS)
    reasons = [say("contracts.settle.inferred", soc=", ".join(attributions))] * inferred + answer.reasons
    for language in LANGS:
        fixes, calls = [_fix(drift, language) for drift in told], [advice[language] for advice in answer.advice]
        settlement.reasoning[language] = [reason[language] for reason in reasons] + [
            drift.explained(language) for drift in told
        ]
        settlement.advice[language] = calls + fixes if answer.category == "caller" else fixes + calls
    return settlement


def _fix(drift: Difference, lang: Lang) -> str:
    """What to change, and where."""
    advice, line = drift.sentence("advice", lang), drift.evidence[0]
    placed = say("contracts.advice.at", advice=advice, where=f"{line.file}:{line.line}")[lang]
    return advice if "call" in drift.details else placed
