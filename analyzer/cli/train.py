"""The `train` command."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from analyzer.cli.options import FormatOption, LangOption, TextOrJson, chosen_lang
from analyzer.cli.output import emit
from analyzer.records.errors import TriageError
from analyzer.records.paths import MODELS
from analyzer.records.wording import say

if TYPE_CHECKING:
    from analyzer.records.vocabulary import Lang
    from analyzer.training.calibration import Scores
    from analyzer.training.learning import Comparison
    from analyzer.training.ranking import LogScores


def train(
    db: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also learn the causes labelled in this history.")
    ] = None,
    logs: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also learn these logs: labels.jsonl and logs/, as `evaluate`.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write the model. Default: over the built-in one.")
    ] = None,
    form: FormatOption = TextOrJson.text,
    lang: LangOption = None,
) -> None:
    """Rebuild the model. Exits 1, and writes nothing, if a history's labels would make it worse."""
    if (db or logs) and not output:
        raise TriageError(f"{'--db' if db else '--logs'} needs --output DIR; use the result with --model DIR")
    folder = output or MODELS
    labelled = _labelled(db) if db else []
    learnt = _learnt(folder, has_logs=logs is not None)

    from msgspec import to_builtins

    from analyzer.training.learning import as_examples, compare
    from analyzer.training.sampling import team_sources
    from analyzer.training.saving import save_model
    from analyzer.training.training import train_model

    team = team_sources(logs) if logs else []
    old, new = as_examples(learnt), as_examples(labelled)
    comparison = compare(old, new, truth=new or old) if old or new else None
    if comparison and comparison.worse:
        scores, log_scores, written = comparison.after, {}, False
    else:
        training = train_model(new, team=team)
        save_model(training.model, folder)
        scores, log_scores, written = comparison.after if comparison else training.scores, training.log_scores, True
    if form is TextOrJson.json:
        figures = to_builtins(comparison or {"before": None, "after": scores}) | {"logs": to_builtins(log_scores)}
        emit(json.dumps({"schema_version": 1, "output": str(folder), "written": written, **figures}, indent=1), None)
    else:
        verdict = say("train.written" if written else "train.refused", folder=str(folder))
        language = chosen_lang(lang)
        lines = [*_table(scores, comparison, language), *_log_table(log_scores, language), verdict[language]]
        emit("\n".join(lines), None)
    if not written:
        raise typer.Exit(1)


def _labelled(db: Path) -> list[tuple[str, str]]:
    from analyzer.history.labels import labelled_messages

    if labelled := labelled_messages(db):
        return list(labelled)
    raise TriageError(f"{db}: no problem has a labelled cause yet; give one with `label FINGERPRINT --cause CAUSE`")


def _learnt(folder: Path, has_logs: bool) -> list[tuple[str, str]]:
    """The labels behind the model that is about to be replaced."""
    from analyzer.classifier.model import load_model
    from analyzer.training.saving import require_replaceable

    require_replaceable(folder)
    try:
        model = load_model(folder)
    except TriageError:
        return []
    if model.header.get("team_logs") and not has_logs:
        raise TriageError(f"the model in {folder} has learnt from logs: give --logs again, or another --output")
    return model.learnt


def _table(scores: "Scores", comparison: "Comparison | None", lang: "Lang") -> Iterator[str]:
    columns = [comparison.before, scores] if comparison else [scores]
    yield say("train.messages", n=f"{scores.messages:,}")[lang]
    if comparison:
        yield f"  {say('train.columns')[lang]}"
    for name in ("accuracy", "top3", "macro_f1", "calibration_error"):
        yield "".join(f"{getattr(column, name):9.2%}" for column in columns) + f"  {say(f'train.{name}')[lang]}"
    if comparison:
        counts = f"{comparison.labelled_right_before:9,}{comparison.labelled_right_after:9,}"
        yield f"{counts}  {say('train.labelled', n=f'{comparison.labelled:,}')[lang]}"


def _log_table(by_kind: "dict[str, LogScores]", lang: "Lang") -> Iterator[str]:
    for kind, scores in by_kind.items():
        yield say(f"train.{kind}_logs", n=f"{scores.logs:,}")[lang]
        for name in ("accuracy", "root_line_accuracy"):
            if (figure := getattr(scores, name)) is not None:
                yield f"{figure:9.2%}  {say(f'train.{name}')[lang]}"
