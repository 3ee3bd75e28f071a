"""Writes a verdict and its blame out as a finding: facts, evidence, sentences, ranking and fingerprint."""

import hashlib
import re
from functools import lru_cache
from typing import TYPE_CHECKING

from analyzer.diagnosis.blame import USUAL, Blame, Circumstances, assign_blame
from analyzer.diagnosis.clues import Weight
from analyzer.diagnosis.operators import kernel_operator, operator_name
from analyzer.diagnosis.roots import Verdict
from analyzer.diagnosis.wording import LANGS, Text, fill, has_values, say
from analyzer.records.events import MAX_TEXT, Event
from analyzer.records.masking import mask_secrets
from analyzer.records.report import Drift, Evidence, Finding, Reading, Wording
from analyzer.records.vocabulary import ARGUMENT_CAUSES, MODES, Lang

if TYPE_CHECKING:
    from analyzer.contracts.settle import Settler

MAX_CONTEXT = 7
MAX_FACT = 500

_CODE = re.compile(
    r"\b(E[0-9A-Z]\d{4}|ERR\d{5})\b"
    r"|(?:[Ee]rror code(?: is)?|[Rr]esult|ErrCode|errno|[Ff]ailed|ret(?:Code)?)(?: ?[=:\[] ?| )([1-5]\d{5})\b"
)
_API = re.compile(r"OpName: ?\[(aclnn[A-Z][A-Za-z\d]*)")
_OP = re.compile(r"OpName: ?\[(?!aclnn)([A-Z][A-Za-z\d]*)")
_SHARES = {(True, 2): (0.8, 0.2), (False, 2): (0.6, 0.4), (False, 3): (0.55, 0.27, 0.18)}
_ABOUT_AN_OPERATOR = ARGUMENT_CAUSES | {"op_missing", "tiling_failed", "compile_failed", "kernel_fault", "timeout"}

masked = lru_cache(maxsize=4096)(mask_secrets)


@lru_cache(maxsize=4096)
def _codes_in(message: str) -> tuple[str, ...]:
    return tuple(named or number for named, number in _CODE.findall(message))


def codes_of(verdict: Verdict) -> list[str]:
    """The root's first; then CANN's public codes, numbers, inner codes and torch_npu's."""
    messages = [verdict.root.message, *(clue.event.message for clue in verdict.clues[:100] if clue.weight)]
    codes = dict.fromkeys(code for message in messages for code in _codes_in(message) if code[2:] != "8888")
    return sorted(codes, key=lambda code: (code.startswith("ERR"), code.endswith("9999"), code.isdigit()))[:8]


def complete_facts(verdict: Verdict) -> None:
    """Adds what the lines around the root say: the API, the kernel and the frame."""
    facts = verdict.facts
    for message in (verdict.root.message, *(clue.event.message for clue in verdict.clues[:30] if clue.weight)):
        if "OpName" in message:
            for key, pattern in (("api", _API), ("op", _OP)):
                if key not in facts and (named := pattern.search(message)):
                    facts[key] = named[1]
    if facts.get("op", "").startswith("aclnn"):
        facts.setdefault("api", facts.pop("op"))
    if "api" in facts:
        facts["api"] = facts["api"].removesuffix("GetWorkspaceSize")
    if "kernel" in facts and "kernel_name" not in facts:
        facts["kernel_name"], facts["kernel"] = facts["kernel"], kernel_operator(facts["kernel"])
    if frame := verdict.innermost_frame:
        facts["frame"] = frame.message.rpartition("/")[2]
        if frame.data:
            facts["frame_source"] = frame.data["source"]
    facts["codes"] = " ".join(codes_of(verdict))
    verdict.modes.sort(key=MODES.index)


class FindingWriter:
    def __init__(self, lang: Lang, soc: str | None, settler: "Settler | None") -> None:
        self._lang, self._soc, self._settler = lang, soc, settler

    def write(self, at: Circumstances) -> Finding:
        verdict = at.verdict
        verdict.facts = {key: masked(value)[:MAX_FACT] for key, value in verdict.facts.items()}
        blame = assign_blame(at)
        api = verdict.facts.get("api") or (at.case.api if at.case.route == "aclnn" and blame.is_own else None)
        if at.on_device and (reporter := verdict.facts.pop("api", None)):
            api, verdict.facts["reported_by"] = None, reporter
            if "kernel" in verdict.facts and not at.is_own:
                blame.reasoning.append(say("reason.only_reported", reporter=reporter))
        fingerprint = _fingerprint(at, blame)
        evidence = _evidence(at)
        drift = self._settle(at, api, blame, evidence) if api and blame.is_rejection else []
        wordings = {lang: _wording(at, blame, lang) for lang in LANGS}
        own = wordings.pop(self._lang)
        codes = verdict.facts.pop("codes", "").split()
        return Finding(
            cause=verdict.cause,
            category=blame.categories[0],
            operator_at_fault=blame.operator_at_fault,
            confidence=round(verdict.probabilities.get(verdict.cause, 0.0), 3),
            ranking=_ranking(verdict, blame),
            modes=verdict.modes,
            api=api,
            codes=codes,
            facts=verdict.facts,
            evidence=evidence,
            summary=own.summary,
            reasoning=own.reasoning,
            missing=own.missing,
            advice=own.advice,
            translation=wordings.popitem()[1],
            fingerprint=fingerprint,
            signature=verdict.signature.id if verdict.signature else None,
            message=masked(verdict.root.message or verdict.root.text)[:MAX_TEXT],
            drift=drift,
        )

    def _settle(self, at: Circumstances, api: str, blame: Blame, evidence: list[Evidence]) -> list[Drift]:
        soc = self._soc or at.case.context.get("soc")
        message = masked(at.verdict.root.message)
        settlement = self._settler and self._settler.settle(api, message, soc, at.case.context.get("dtypes"))
        if not settlement:
            return []
        if settlement.decided:
            blame.categories = (settlement.category, *filter(None, [settlement.runner_up]))
            blame.operator_at_fault, blame.reasoning = settlement.operator_at_fault, []
        elif settlement.category != "unknown":
            blame.categories = tuple(dict.fromkeys((settlement.category, *blame.categories)))[:3]
        blame.reasoning += _texts(settlement.reasoning)
        blame.advice = []
        at.verdict.advice = _texts(settlement.advice) or at.verdict.advice
        at.verdict.facts |= settlement.facts
        evidence += [
            Evidence(file=line.file, line=line.line, text=line.text[:MAX_TEXT]) for line in settlement.evidence
        ]
        return settlement.drift


def _texts(sentences: dict[Lang, list[str]]) -> list[Text]:
    return [{"en": en, "zh": zh} for en, zh in zip(sentences.get("en", []), sentences.get("zh", []), strict=False)]


def _fingerprint(at: Circumstances, blame: Blame) -> str:
    verdict = at.verdict
    subject = at.named[0] if at.named and verdict.cause in _ABOUT_AN_OPERATOR else ""
    operator = operator_name(at.tested) if blame.is_own and at.tested else ""
    graph_only = "graph" if verdict.cause == "precision_mismatch" and at.in_graph else ""
    parts = (verdict.cause, verdict.problem, subject, operator, graph_only)
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:16]


def _ranking(verdict: Verdict, blame: Blame) -> list[Reading]:
    own = verdict.probabilities.get(verdict.cause, 0.0)
    shares = _SHARES.get((blame.operator_at_fault is not None, len(blame.categories)), (1.0,))
    readings = [
        (own * share, verdict.cause, category) for category, share in zip(blame.categories, shares, strict=False)
    ]
    others = sorted(
        (item for item in verdict.probabilities.items() if item[0] != verdict.cause), key=lambda item: -item[1]
    )
    for cause, probability in others[: 3 if verdict.cause == "unknown" else 2]:
        # Whichever argument it was, the circumstances are the same.
        alike = cause in ARGUMENT_CAUSES and verdict.cause in ARGUMENT_CAUSES
        readings.append(
            (probability * (shares[0] if alike else 1), cause, blame.categories[0] if alike else USUAL[cause][0])
        )
    if verdict.cause == "unknown":
        readings.sort(key=lambda reading: -reading[0])
    else:
        readings[1:] = sorted(readings[1:], key=lambda reading: -reading[0])
    return [Reading(cause=cause, category=category, probability=round(p, 4)) for p, cause, category in readings]


def _evidence(at: Circumstances) -> list[Evidence]:
    verdict = at.verdict
    context = list(verdict.context)
    names = {verdict.facts.get(key) for key in ("api", "reported_by", "kernel_name")} - {None}
    for clue in verdict.clues[:500]:
        found = names & set(clue.meaning.facts.values())
        if found and clue.weight:
            context.append(clue.event)
            names -= found
    if frame := verdict.innermost_frame:
        context.append(frame)
        if frame.data:
            context.append(Event("frame", frame.file, frame.data["source_line"], frame.data["text"]))
    if at.in_graph and "eager" in at.outcome.cells:
        context.append(at.outcome.cells["eager"])
    if verdict.cause in ("dtype_unsupported", "dtype_mismatch", "precision_mismatch"):
        described = at.case.of_kind("inputs") or at.case.of_kind("definition")
        context += [*described[:1], *filter(None, [at.outcome.columns.get("golden_dtypes")])]
    supporting = [clue for clue in verdict.clues[:500] if clue.cause == verdict.cause and clue.weight >= Weight.HINT]
    remarks = [clue for clue in verdict.clues[:500] if clue.signature and clue.signature.role == "context"]
    kinds = {verdict.signature.id if verdict.signature else ""}
    for clue in remarks[:1] + supporting:
        kind = clue.signature.id if clue.signature else ""
        if kind not in kinds and len(kinds) < 3 and clue.event.in_cell == verdict.root.in_cell:
            kinds.add(kind)
            context.append(clue.event)
    root = _shown(verdict.root)
    texts = {root: verdict.root}
    for event in context:
        if event.text.strip():
            texts.setdefault(_shown(event), event)
    return [
        Evidence(role="context" if index else "root", file=event.file, line=event.line, text=text)
        for index, (text, event) in enumerate(list(texts.items())[: MAX_CONTEXT + 1])
    ]


def _shown(event: Event) -> str:
    text = masked(event.text.rstrip())
    start = text.find(event.message[:40]) if len(text) > MAX_TEXT else 0
    return text[start if start > MAX_TEXT // 2 else 0 :][:MAX_TEXT]


def _wording(at: Circumstances, blame: Blame, lang: Lang) -> Wording:
    verdict, values = at.verdict, at.values
    signature = verdict.signature
    advice = [text[lang] for text in verdict.advice]
    if verdict.summary:
        summary = verdict.summary[lang]
    elif signature and lang in signature.summary:
        summary = fill(signature.summary[lang], values, lang)
    elif (
        verdict.weight <= Weight.HINT
        and "api" in verdict.facts
        and (code := re.search(r"\b\d{6}", verdict.facts["codes"]))
    ):
        summary = at.say("summary.bare_code", code=code[0])[lang]
    else:
        summary = at.say(f"{verdict.cause}.summary")[lang]
    if signature and not advice:
        advice = [fill(item, values, lang) for item in signature.advice.get(lang, []) if has_values(item, values)]
    missing = [text[lang] for text in verdict.missing + blame.missing]
    reasoning = [text[lang] for text in blame.reasoning + verdict.reasoning]
    advice = (advice or [at.say(f"{verdict.cause}.advice")[lang]]) + [text[lang] for text in blame.advice]
    return Wording(
        lang=lang,
        summary=summary,
        reasoning=reasoning,
        missing=missing,
        advice=missing[:1] * (verdict.weight <= Weight.HINT) + advice,
    )
