"""The command line. Each command imports its work when it runs, so that start-up stays short."""

import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Annotated

import typer

from analyzer import __version__
from analyzer.cli.output import tell
from analyzer.records.errors import TriageError

# Each command, and the module of `analyzer.cli` that defines it: as a function, or as an `app` with subcommands.
_COMMANDS = {
    "analyze": "analyze",
    "run": "run",
    "show": "show",
    "publish": "publish",
    "explain": "explain",
    "audit": "contracts",
    "contract": "contracts",
    "batch": "batch",
    "history": "history",
    "label": "label",
    "train": "train",
    "evaluate": "evaluate",
    "patterns": "patterns",
    "events": "events",
    "schema": "schema",
}


def build_app(only: str | None = None) -> typer.Typer:
    """With every command, or just the one that is being called."""
    app = typer.Typer(
        help="Find what broke on the Ascend stack, who must act and what to do next.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_common_options)
    for name in [only] if only and only in _COMMANDS else _COMMANDS:
        module = import_module(f"analyzer.cli.{_COMMANDS[name]}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command(context_settings=getattr(module, "CONTEXT", None))(getattr(module, name))
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"cann-triage {__version__}")
        raise typer.Exit


def _common_options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


def main() -> None:
    """Whatever goes wrong ends in one line. PYTHONDEVMODE=1 shows a bug's traceback."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, "w"))  # noqa: PTH123, SIM115
    try:
        build_app(next(iter(sys.argv[1:]), None))(prog_name="cann-triage")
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
