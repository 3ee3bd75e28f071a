"""Puts a finding into sentences: what broke, why this owner, what is missing and what to do."""

from analyzer.diagnosis.blame import Blame
from analyzer.diagnosis.circumstances import Circumstances
from analyzer.diagnosis.clues import Weight
from analyzer.records import lazy
from analyzer.records.report import Wording
from analyzer.records.vocabulary import Lang
from analyzer.records.wording import LANGS, Text, fill, has_values

_RETURN_CODE = lazy.pattern(r"\b\d{6}")


def explain(at: Circumstances, blame: Blame) -> dict[Lang, Wording]:
    verdict, summary = at.verdict, _summary(at)
    gap = [] if verdict.missing else _missing_reason(at)
    # Nothing else is worth doing before the reason is known.
    first_step = [at.say("advice.get_reason")] if gap and verdict.weight <= Weight.HINT else []
    return {
        lang: Wording(
            lang=lang,
            summary=summary[lang],
            reasoning=[text[lang] for text in blame.reasoning + verdict.reasoning],
            missing=[text[lang] for text in verdict.missing + gap + blame.missing],
            advice=[text[lang] for text in first_step] + _advice(at, blame, lang),
        )
        for lang in LANGS
    }


def _summary(at: Circumstances) -> Text:
    verdict, signature = at.verdict, at.verdict.signature
    if verdict.summary:
        return verdict.summary
    if signature and all(has_values(signature.summary.get(lang, "{none}"), at.values) for lang in LANGS):
        return {lang: fill(signature.summary[lang], at.values, lang) for lang in LANGS}
    code = _RETURN_CODE.search(verdict.facts["codes"])
    if code and verdict.weight <= Weight.HINT and "api" in verdict.facts:
        return at.say("summary.bare_code", code=code[0])
    return at.say(f"{verdict.cause}.summary")


def _missing_reason(at: Circumstances) -> list[Text]:
    verdict = at.verdict
    is_status_word = verdict.root.in_cell and " " not in verdict.root.message
    if is_status_word and verdict.cause not in ("precision_mismatch", "nondeterminism"):
        return [at.say("missing.exception")]
    if verdict.weight <= Weight.HINT or (verdict.cause == "tiling_failed" and verdict.weight < Weight.LIKELY):
        return [at.say("missing.reason" if at.case.is_named else "missing.reason_plain")]
    return []


def _advice(at: Circumstances, blame: Blame, lang: Lang) -> list[str]:
    verdict = at.verdict
    for_owner = [text[lang] for text in blame.advice]
    if blame.overrules_advice:
        return for_owner
    usual = [text[lang] for text in verdict.advice]
    if verdict.signature and not usual:
        templates = verdict.signature.advice.get(lang, [])
        usual = [fill(template, at.values, lang) for template in templates if has_values(template, at.values)]
    return (usual or [at.say(f"{verdict.cause}.advice")[lang]]) + for_owner
