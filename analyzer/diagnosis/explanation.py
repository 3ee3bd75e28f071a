"""Puts a finding into sentences: what broke, why this owner, what is missing and what to do."""

from analyzer.diagnosis.blame import Blame
from analyzer.diagnosis.circumstances import Circumstances
from analyzer.ranking.diagnosis import Depth
from analyzer.records import lazy
from analyzer.records.report import Wording
from analyzer.records.vocabulary import Lang
from analyzer.records.wording import LANGS, Text, fill, has_values

_RETURN_CODE = lazy.pattern(r"\b\d{6}")


def explain(at: Circumstances, blame: Blame) -> dict[Lang, Wording]:
    diagnosis, summary = at.diagnosis, _summary(at)
    gap = [] if diagnosis.missing else _missing_reason(at)
    # Nothing else is worth doing before the reason is known.
    first_step = [at.say("advice.get_reason")] if gap and diagnosis.depth == Depth.WRAPPER else []
    return {
        lang: Wording(
            lang=lang,
            summary=summary[lang],
            reasoning=[text[lang] for text in blame.reasoning + diagnosis.reasoning],
            missing=[text[lang] for text in diagnosis.missing + gap + blame.missing],
            advice=[text[lang] for text in first_step] + _advice(at, blame, lang),
        )
        for lang in LANGS
    }


def _summary(at: Circumstances) -> Text:
    diagnosis, signature = at.diagnosis, at.diagnosis.signature
    if diagnosis.summary:
        return diagnosis.summary
    if signature and all(has_values(signature.summary.get(lang, "{none}"), at.values) for lang in LANGS):
        return {lang: fill(signature.summary[lang], at.values, lang) for lang in LANGS}
    code = _RETURN_CODE.search(diagnosis.facts["codes"])
    if code and diagnosis.depth == Depth.WRAPPER and "api" in diagnosis.facts:
        return at.say("summary.bare_code", code=code[0])
    return at.say(f"{diagnosis.cause}.summary")


def _missing_reason(at: Circumstances) -> list[Text]:
    diagnosis = at.diagnosis
    is_status_word = diagnosis.root.quoted and " " not in diagnosis.root.message
    if is_status_word and diagnosis.cause not in ("precision_mismatch", "nondeterminism"):
        return [at.say("missing.exception")]
    if diagnosis.depth == Depth.WRAPPER or (diagnosis.cause == "tiling_failed" and diagnosis.depth != Depth.REASON):
        return [
            at.say("missing.reason" if diagnosis.failure and diagnosis.failure.has_golden else "missing.reason_plain")
        ]
    return []


def _advice(at: Circumstances, blame: Blame, lang: Lang) -> list[str]:
    diagnosis = at.diagnosis
    for_owner = [text[lang] for text in blame.advice]
    if blame.overrules_advice:
        return for_owner
    usual = [text[lang] for text in diagnosis.advice]
    if diagnosis.signature and not usual:
        templates = diagnosis.signature.advice.get(lang, [])
        usual = [fill(template, at.values, lang) for template in templates if has_values(template, at.values)]
    return (usual or [at.say(f"{diagnosis.cause}.advice")[lang]]) + for_owner
