"""The `train` command."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from analyzer.cli.options import FormatOption, LangOption, TextOrJson, chosen_lang
from analyzer.cli.output import emit
from analyzer.records.errors import TriageError
from analyzer.records.paths import MODELS

if TYPE_CHECKING:
    from analyzer.classifier.calibration import Scores
    from analyzer.classifier.learning import Comparison
    from analyzer.records.vocabulary import Lang

_WORDS = {
    "heading": {
        "en": "Cross-validated on {messages:,} messages, each with its whole family held out:",
        "zh": "交叉验证（{messages:,} 条消息，同族消息整体留出）：",
    },
    "accuracy": {"en": "accuracy", "zh": "准确率"},
    "top3": {"en": "right label in the top 3", "zh": "前三命中率"},
    "macro_f1": {"en": "macro F1", "zh": "宏平均 F1"},
    "calibration_error": {"en": "calibration error", "zh": "校准误差"},
    "labelled": {"en": "of {count:,} labelled messages right", "zh": "{count:,} 条已标注消息中判对的条数"},
    "columns": {"en": " before    after", "zh": " 训练前   训练后"},
    "written": {"en": "Wrote the model to {folder}.", "zh": "模型已写入 {folder}。"},
    "refused": {
        "en": "The new model is worse, so {folder} was left as it was. Look for wrong or contradictory labels.",
        "zh": "新模型更差，{folder} 未作改动。请检查是否有错误或互相矛盾的标注。",
    },
}


def train(
    db: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also learn the causes labelled in this history.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write the model. Default: over the built-in one.")
    ] = None,
    form: FormatOption = TextOrJson.text,
    lang: LangOption = None,
) -> None:
    """Rebuild the classifier. Exits 1, and writes nothing, if labels would make it worse."""
    if db and not output:
        raise TriageError("--db needs --output DIR; use the result with --model DIR")
    folder = output or MODELS
    labelled = _labelled(db) if db else []
    learnt = _learnt(folder)

    from analyzer.classifier.learning import as_examples, compare
    from analyzer.classifier.saving import save_model
    from analyzer.classifier.training import train_model

    old, new = as_examples(learnt), as_examples(labelled)
    comparison = compare(old, new, truth=new or old) if old or new else None
    if comparison and comparison.worse:
        scores, written = comparison.after, False
    else:
        training = train_model(new)
        save_model(training.model, folder)
        scores, written = comparison.after if comparison else training.scores, True
    if form is TextOrJson.json:
        figures = asdict(comparison) if comparison else {"before": None, "after": asdict(scores)}
        emit(json.dumps({"schema_version": 1, "output": str(folder), "written": written, **figures}, indent=1), None)
    else:
        language = chosen_lang(lang)
        verdict = _WORDS["written" if written else "refused"][language].format(folder=folder)
        emit("\n".join([*_table(scores, comparison, language), verdict]), None)
    if not written:
        raise typer.Exit(1)


def _labelled(db: Path) -> list[tuple[str, str]]:
    from analyzer.history.labels import labelled_messages

    if labelled := labelled_messages(db):
        return list(labelled)
    raise TriageError(f"{db}: no problem has a labelled cause yet; give one with `label FINGERPRINT --cause CAUSE`")


def _learnt(folder: Path) -> list[tuple[str, str]]:
    """The labels behind the model that is about to be replaced."""
    from analyzer.classifier.model import load_model
    from analyzer.classifier.saving import require_replaceable

    require_replaceable(folder)
    try:
        return load_model(folder).learnt
    except TriageError:
        return []


def _table(scores: "Scores", comparison: "Comparison | None", lang: "Lang") -> list[str]:
    columns = [comparison.before, scores] if comparison else [scores]
    lines = [_WORDS["heading"][lang].format(messages=scores.messages)]
    if comparison:
        lines.append(f"  {_WORDS['columns'][lang]}")
    for name in ("accuracy", "top3", "macro_f1", "calibration_error"):
        lines.append("".join(f"{getattr(column, name):9.2%}" for column in columns) + f"  {_WORDS[name][lang]}")
    if comparison:
        counts = f"{comparison.labelled_right_before:9,}{comparison.labelled_right_after:9,}"
        lines.append(f"{counts}  {_WORDS['labelled'][lang].format(count=comparison.labelled)}")
    return lines
