"""The command line. Each command imports its work when it runs, so that start-up stays short."""

import os
import sys
from contextlib import suppress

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
from analyzer.cli.output import tell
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
    """Whatever goes wrong ends in one line. PYTHONDEVMODE=1 shows a bug's traceback."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, "w"))  # noqa: PTH123, SIM115
    try:
        app(prog_name="cann-triage")
    except TriageError as error:
        _stop(str(error), 2)
    except MemoryError:
        _stop("out of memory", 2)
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        _stop(f"this is a bug of ours: {error!r:.300}; run with PYTHONDEVMODE=1 for the traceback", 70)


def _stop(message: str, status: int) -> None:
    with suppress(OSError):
        tell(message)
    sys.exit(status)
