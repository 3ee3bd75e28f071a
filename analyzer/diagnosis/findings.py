"""Writes a diagnosis and its blame out as a finding, with its ranking and fingerprint."""

import hashlib
from functools import lru_cache
from typing import TYPE_CHECKING

from analyzer.diagnosis.bare import bare_finding
from analyzer.diagnosis.blame import USUAL, Blame, assign_blame
from analyzer.diagnosis.circumstances import Circumstances
from analyzer.diagnosis.evidence import evidence_of
from analyzer.diagnosis.explanation import explain
from analyzer.diagnosis.precision import examination_of
from analyzer.knowledge.operators import operator_name
from analyzer.records.entries import MAX_TEXT
from analyzer.records.report import Drift, Evidence, Finding, Reading
from analyzer.records.tests import Test
from analyzer.records.vocabulary import ARGUMENT_CAUSES, OUTCOME_CAUSES, Category, Cause, Lang
from analyzer.records.wording import Text, say

if TYPE_CHECKING:
    from analyzer.contracts.settle import Settler

# How a cause's probability is shared among the owners, by whether a rule decided and how many owners there are.
_SHARES = {(True, 2): (0.8, 0.2), (False, 2): (0.6, 0.4), (False, 3): (0.55, 0.27, 0.18)}
_ABOUT_AN_OPERATOR = ARGUMENT_CAUSES | {"op_missing", "tiling_failed", "compile_failed", "kernel_fault", "timeout"}


class FindingWriter:
    def __init__(self, lang: Lang, soc: str | None, settler: "Settler | None") -> None:
        self._lang, self._soc, self._settler = lang, soc, settler

    def write(self, at: Circumstances) -> Finding:
        diagnosis = at.diagnosis
        blame = assign_blame(at)
        own_api_failed = at.test.layer == "aclnn" and blame.is_own and diagnosis.cause != "golden_error"
        api = diagnosis.facts.get("api") or (at.test.api if own_api_failed else None)
        if at.on_device and (reporter := diagnosis.facts.pop("api", None)):
            api, diagnosis.facts["reported_by"] = None, reporter
            if "kernel" in diagnosis.facts and not at.is_own:
                blame.reasoning.append(say("reason.only_reported", reporter=reporter))
        fingerprint = _fingerprint(at, blame)
        evidence = evidence_of(at)
        if self._settler and blame.is_rejection:
            blame.advice = []  # which was to give --ops-repo
        drift = self._settle(at, api, blame, evidence) if api and blame.is_rejection else []
        wordings = explain(at, blame)
        own = wordings.pop(self._lang)
        codes = diagnosis.facts.pop("codes", "").split()
        is_decided = blame.operator_at_fault is not None
        ranking = _ranking(diagnosis.cause, blame.categories, is_decided, *diagnosis.probabilities.items())
        return bare_finding(
            cause=diagnosis.cause,
            category=blame.categories[0],
            operator_at_fault=blame.operator_at_fault,
            confidence=round(diagnosis.probabilities.get(diagnosis.cause, 0.0), 3),
            ranking=list(ranking),
            modes=diagnosis.modes,
            api=api,
            codes=codes,
            facts=diagnosis.facts,
            evidence=evidence,
            summary=own.summary,
            reasoning=own.reasoning,
            missing=own.missing,
            advice=own.advice,
            translation=wordings.popitem()[1],
            fingerprint=fingerprint,
            signature=diagnosis.signature.id if diagnosis.signature else None,
            message=(diagnosis.root.message or diagnosis.root.text)[:MAX_TEXT],
            drift=drift,
            dump=examination_of(diagnosis).analysis,
        )

    def _settle(self, at: Circumstances, api: str, blame: Blame, evidence: list[Evidence]) -> list[Drift]:
        soc = self._soc or at.test.soc
        message = at.diagnosis.root.message
        settlement = self._settler and self._settler.settle(api, message, soc, at.test.dtypes)
        if not settlement:
            return []
        if settlement.decided:
            blame.categories = (settlement.category, *filter(None, [settlement.runner_up]))
            blame.operator_at_fault, blame.reasoning = settlement.operator_at_fault, []
        elif settlement.category != "unknown":
            blame.categories = tuple(dict.fromkeys((settlement.category, *blame.categories)))[:3]
        blame.reasoning += _texts(settlement.reasoning)
        at.diagnosis.advice = _texts(settlement.advice) or at.diagnosis.advice
        at.diagnosis.facts |= settlement.facts
        evidence += [
            Evidence(file=line.file, line=line.line, text=line.text[:MAX_TEXT]) for line in settlement.evidence
        ]
        return settlement.drift


def _texts(sentences: dict[Lang, list[str]]) -> list[Text]:
    return [{"en": en, "zh": zh} for en, zh in zip(sentences.get("en", []), sentences.get("zh", []), strict=False)]


def _fingerprint(at: Circumstances, blame: Blame) -> str:
    diagnosis, distinction = at.diagnosis, blame.distinction
    needs_operator = diagnosis.cause in OUTCOME_CAUSES or at.test.layer not in (None, "framework")
    if at.test.operator_is_inferred and (at.named or not needs_operator):
        # The message tells the problem, so it is the same in a test of any name, and in a log without tests.
        at = Circumstances(Test(at.test.name, at.test.harness, at.test.status), diagnosis)
        blame = assign_blame(at) if at.named else blame
    # A case's name is the last resort: the log's own word for what failed comes first.
    own = at.tested or (at.presumed if at.is_own or not at.named else at.named[0])
    operator = operator_name(own) if blame.is_own and own else ""
    # Not every file names what failed, so the operator under test stands for its own API and kernels.
    is_itself = operator and (at.is_own or own in at.named)
    names_another = at.named and diagnosis.cause in _ABOUT_AN_OPERATOR and not is_itself
    subject = at.named[0] if names_another else ""
    graph_only = "graph" if diagnosis.cause == "precision_mismatch" and at.in_graph else ""
    parts = (diagnosis.cause, diagnosis.problem, subject, operator or distinction, graph_only)
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:16]


@lru_cache(maxsize=1024)
def _ranking(cause: Cause, owners: tuple[Category, ...], is_decided: bool, *odds: tuple[Cause, float]) -> list[Reading]:
    own = dict(odds).get(cause, 0.0)
    shares = _SHARES.get((is_decided, len(owners)), (1.0,))
    readings = [(own * share, cause, owner) for owner, share in zip(owners, shares, strict=False)]
    others = sorted((item for item in odds if item[0] != cause), key=lambda item: -item[1])
    for other, probability in others[: 3 if cause == "unknown" else 2]:
        # Whichever argument it was, the circumstances are the same.
        alike = other in ARGUMENT_CAUSES and cause in ARGUMENT_CAUSES
        share = probability if cause == "unknown" else min(probability, own) * shares[0]
        readings.append((share, other, owners[0] if alike else USUAL[other][0]))
    readings.sort(key=lambda reading: -reading[0])
    return [Reading(cause=cause, category=category, probability=round(p, 4)) for p, cause, category in readings]
