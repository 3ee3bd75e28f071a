"""The `evaluate` command."""

from pathlib import Path
from typing import Annotated

import typer

from analyzer.cli import options
from analyzer.cli.output import emit


def evaluate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Holds labels.jsonl and logs/.", show_default=False)],
    format: options.FormatOption = options.TextOrJson.text,
    output: options.OutputOption = None,
    misses: Annotated[bool, typer.Option("--misses", help="Also list the logs that were answered wrongly.")] = False,
    patterns: options.PatternsOption = None,
    model: options.ModelOption = None,
) -> None:
    """Score the analysis on labelled logs: whole, signatures alone, and the classifier alone."""
    import json

    from analyzer.ci.outputs import check_output
    from analyzer.evaluation.answers import collect_answers
    from analyzer.evaluation.scores import as_text, score

    if output:
        check_output(output, [folder / "labels.jsonl", folder / "logs"])
    scores = score(collect_answers(folder, patterns or (), model))
    emit(json.dumps(scores, indent=1) if format is options.TextOrJson.json else as_text(scores, misses), output)
