"""The command line. Each command imports its work when it runs, so that start-up stays short."""

import sys

import typer

from analyzer.cli import (
    analyze,
    batch,
    contracts,
    evaluate,
    events,
    explain,
    history,
    label,
    patterns,
    run,
    schema,
    train,
)
from analyzer.records.errors import TriageError

app = typer.Typer(
    help="Find what broke on the Ascend stack, who must act and what to do next.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(analyze.analyze)
app.command(context_settings=run.CONTEXT)(run.run)
app.command()(contracts.audit)
app.command()(contracts.contract)
app.command()(batch.batch)
app.command()(label.label)
app.command()(train.train)
app.command()(evaluate.evaluate)
app.command()(events.events)
app.command()(schema.schema)
app.add_typer(history.app, name="history")
app.command()(explain.explain)
app.add_typer(patterns.app, name="patterns")


def main() -> None:
    try:
        app(prog_name="cann-triage")
    except TriageError as error:
        print(f"cann-triage: {error}", file=sys.stderr)
        sys.exit(2)
