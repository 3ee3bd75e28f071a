"""The answer to "who must act on this rejection?"."""

from dataclasses import dataclass, field, replace
from typing import get_args

from analyzer.contracts.findings import Difference, quoted
from analyzer.contracts.verdict import Answer, Verdict
from analyzer.contracts.wording import say
from analyzer.records.base import Line
from analyzer.records.products import PRODUCTS, Product
from analyzer.records.report import Drift
from analyzer.records.vocabulary import Category, Lang


@dataclass
class Settlement(Answer):
    drift: list[Drift] = field(default_factory=list)
    evidence: list[Line] = field(default_factory=list)
    reasoning: dict[Lang, list[str]] = field(default_factory=lambda: {"en": [], "zh": []})
    advice: dict[Lang, list[str]] = field(default_factory=lambda: {"en": [], "zh": []})


def _merged(verdicts: dict[Product, Verdict]) -> Verdict:
    """One verdict for all the products that the log leaves open."""
    first = next(iter(verdicts.values()))
    answers: dict[Category, list[Product]] = {}
    for product, verdict in verdicts.items():
        answers.setdefault(verdict.category if verdict.decided else "unknown", []).append(product)
    if len(answers) == 1:
        at_fault = {verdict.operator_at_fault for verdict in verdicts.values()}
        return replace(first, operator_at_fault=at_fault.pop() if len(at_fault) == 1 else None)
    merged = Verdict(facts=first.facts)
    merged.because("by_product", answers="; ".join(f"{', '.join(names)}: {who}" for who, names in answers.items()))
    for products in answers.values():
        merged.reasons += verdicts[products[0]].reasons[:1]
        merged.places += verdicts[products[0]].places
    return merged.advise("give_soc")


def settlement_of(api: str, verdicts: dict[Product, Verdict], inferred: bool) -> Settlement:
    verdict, first_product = _merged(verdicts), next(iter(verdicts))
    drift = [finding.worded(api, product, "en") for product, each in verdicts.items() for finding in each.findings]
    # With the products at odds, their findings are listed but not told.
    told = [each for each in drift if each.soc == first_product] if verdict.findings else []
    settlement = Settlement(
        verdict.category, verdict.runner_up, verdict.operator_at_fault, verdict.decided, facts=dict(verdict.facts)
    )
    settlement.drift = [Drift(**{name: getattr(each, name) for name in Drift.model_fields}) for each in drift]
    settlement.evidence = quoted(verdict.places)
    inferred = inferred and "printed_at" in verdict.facts and len(verdicts) < len(PRODUCTS)
    for lang in get_args(Lang):
        reasons = [say("settle.inferred", lang, soc=", ".join(verdicts))] if inferred else []
        reasons += [say(key, lang, **fields) for key, fields in verdict.reasons]
        fixes = [_fix(each, lang) for each in told]
        calls = [say(key, lang, **fields) for key, fields in verdict.advice]
        settlement.reasoning[lang] = reasons + [each.explained(lang) for each in told]
        settlement.advice[lang] = calls + fixes if verdict.category == "caller" else fixes + calls
    return settlement


def _fix(drift: Difference, lang: Lang) -> str:
    """What to change, and where."""
    advice, line = drift.sentence("advice", lang), drift.evidence[0]
    return (
        advice if "call" in drift.details else say("advice.at", lang, advice=advice, where=f"{line.file}:{line.line}")
    )
