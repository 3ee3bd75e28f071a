"""The `events` command."""

from pathlib import Path
from typing import Annotated

import typer

from analyzer.cli import options
from analyzer.cli.output import emit, tell
from analyzer.records.errors import TriageError


def events(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", show_default=False, readable=False)],
    output: options.OutputOption = None,
    patterns: options.PatternsOption = None,
) -> None:
    """Print what the parsers find in the logs, as JSON Lines."""
    from analyzer.ci.outputs import check_output
    from analyzer.harnesses.collecting import all_entries, read_inputs
    from analyzer.render.events import render_events
    from analyzer.signatures.library import load_library
    from analyzer.sources.walking import list_files

    if output:
        check_output(output, paths)
    files = read_inputs(list_files(paths), load_library(patterns or ()), whole=True).files
    for file in files:
        if file.problem:
            tell(f"{file.name}: {file.problem}")
    if not any(file.size for file in files):
        raise TriageError("no log or table could be read")
    if lines := render_events(entry for file in files for entry in all_entries(file)):
        emit(lines, output)
