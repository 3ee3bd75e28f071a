"""The `analyze` command."""

import sys
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from analyzer.cli import options
from analyzer.cli.options import Format
from analyzer.cli.output import emit, progress_bar, rendered, tell

if TYPE_CHECKING:
    from analyzer.ci.step import Step
    from analyzer.records.report import Report


class Gate(str, Enum):
    any = "any"
    operator = "operator"
    new = "new"


def analyze(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", show_default=False, readable=False)],
    format: Annotated[Format, typer.Option("--format", help="What to print.")] = Format.text,
    output: options.OutputOption = None,
    case: Annotated[str | None, typer.Option("--case", metavar="NAME", help="Print this one case, in full.")] = None,
    report_dir: Annotated[
        Path | None, typer.Option("--report-dir", metavar="DIR", help="Also write every format and the tickets here.")
    ] = None,
    tickets: Annotated[
        Path | None, typer.Option("--tickets", metavar="DIR", help="Write the tickets and their case tables here.")
    ] = None,
    lang: options.LangOption = None,
    soc: options.SocOption = None,
    ops_repo: options.OpsRepoOption = None,
    patterns: options.PatternsOption = None,
    model: options.ModelOption = None,
    db: options.DbOption = None,
    baseline: options.BaselineOption = None,
    fail_on: Annotated[
        list[Gate] | None,
        typer.Option("--fail-on", help="Exit 1 on any failed case, on an operator's fault, or on a new problem."),
    ] = None,
    config: options.ConfigOption = None,
    overrides: options.SetOption = None,
) -> None:
    """Diagnose one run: folders, files, archives, or - for standard input."""
    from analyzer.ci.gates import tripped
    from analyzer.ci.outputs import check_output
    from analyzer.ci.settings import load_settings, settings_file
    from analyzer.ci.step import Step

    config = settings_file(config)
    settings = load_settings(config, overrides or ())
    if output:
        # Tonight's JSON report may replace last night's as the baseline.
        check_output(output, filter(None, [*paths, config, db, None if format is Format.json else baseline]))
    report_lang, ticket_lang = options.chosen_langs(lang, settings.lang)
    step = Step(
        paths=paths,
        settings=settings,
        lang=report_lang,
        ticket_lang=ticket_lang,
        soc=soc,
        ops_repos=ops_repo or (),
        patterns=patterns or (),
        model=model,
        db=db,
        baseline=baseline,
        report_dir=report_dir,
        tickets=tickets,
        surroundings=format in (Format.html, Format.json) or case is not None,
        exclude=[path for path in (output, config) if path],
    )
    report = perform(step, format, output, case)
    for gate in fail_on or ():
        if reason := tripped(report, gate.value):
            alone = " (there is no --baseline or --db)" if gate is Gate.new and not (baseline or db) else ""
            tell(f"--fail-on {gate.value}: {reason}{alone}")
            raise typer.Exit(1)


def perform(step: "Step", format: Format, output: Path | None = None, case: str | None = None) -> "Report":
    with progress_bar() as progress:
        report = step.analyze(progress)
    if case is None:
        emit(rendered(report, format, step.lang, step.ticket_lang, output), output)
    else:
        from analyzer.render.selection import with_case

        emit(rendered(with_case(report, case), format, step.lang, step.ticket_lang, output, "cases"), output)
    if annotations := step.publish(report):
        # The runner reads both streams; this one leaves standard output to the report.
        print(*annotations, sep="\n", file=sys.stderr)
    return report
