"""The `run` command."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from analyzer.cli import options
from analyzer.cli.output import tell
from analyzer.records.errors import TriageError

# What follows the command's first word is the command's, with or without `--`.
CONTEXT = {"allow_interspersed_args": False}
# Python would look in the working folder first, where a project may have an `analyzer` of its own.
_ANALYZE = """import sys
sys.path[:] = [*filter(None, sys.path), sys.argv.pop(1)]
from analyzer.cli import main
main()
"""


def run(
    command: Annotated[list[str], typer.Argument(metavar="-- COMMAND...", show_default=False)],
    report_dir: Annotated[Path, typer.Option("--report-dir", metavar="DIR", help="For the reports.")] = Path("triage"),
    logs: Annotated[
        Path, typer.Option("--logs", metavar="DIR", help="Each run's logs go, unmasked, into a new folder here.")
    ] = Path("triage-logs"),
    include: Annotated[
        list[Path] | None, typer.Option("--include", metavar="PATH", help="Analyse this too; repeatable.")
    ] = None,
    lang: options.LangOption = None,
    soc: options.SocOption = None,
    ops_repo: options.OpsRepoOption = None,
    patterns: options.PatternsOption = None,
    model: options.ModelOption = None,
    db: options.DbOption = None,
    baseline: options.BaselineOption = None,
    config: options.ConfigOption = None,
    overrides: options.SetOption = None,
) -> None:
    """Run a test command, keep its logs, and analyse them. The exit status is the command's."""
    if sys.platform != "linux":
        raise TriageError("`run` needs Linux; elsewhere, save the command's output and use `analyze`")
    from datetime import datetime

    from analyzer.ci.collecting import Collector
    from analyzer.ci.outputs import withdraw_reports
    from analyzer.ci.settings import load_settings, settings_file
    from analyzer.ci.wrapper import Console, run_through
    from analyzer.commits.recording import record_commits
    from analyzer.records.paths import CONSOLE
    from analyzer.records.wording import say

    folder = logs / f"{datetime.now():%Y%m%d-%H%M%S}-{os.getpid()}"
    collector, console = Collector(command, folder), Console(folder / CONSOLE)
    with suppress(TriageError):  # the analysis reports wrong settings, and the command runs whatever they are
        record_commits([*(ops_repo or ()), *load_settings(settings_file(config), overrides or ()).ops_repos], folder)
    try:
        status = run_through(command, console, collector.watch)
    except OSError as error:
        tell(f"cannot run {command[0]}: {error.strerror}")
        raise typer.Exit(127 if isinstance(error, FileNotFoundError) else 126) from None

    single = {"report-dir": report_dir, "lang": lang and lang.value, "soc": soc, "model": model, "db": db}
    single |= {"baseline": baseline, "config": config}
    repeated = {"ops-repo": ops_repo, "patterns": patterns, "set": overrides}
    arguments = [f"--{name}={value}" for name, value in single.items() if value]
    arguments += [f"--{name}={value}" for name, values in repeated.items() for value in values or ()]
    with suppress(OSError):  # from `tell`, if standard error is closed
        try:
            withdraw_reports(report_dir)
            if console.error:
                raise console.error
            for failure in collector.collect(status):
                tell(f"not collected: {failure}")
            analysed = _analyze([*arguments, "--", str(folder), *map(str, include or ())])
            key = "wrapper.analysed" if analysed else "wrapper.not_analysed"
            tell(say(key, logs=str(folder), reports=str(report_dir))[options.chosen_lang(lang)])
        except (Exception, KeyboardInterrupt) as error:  # nothing here may change the command's exit status
            tell(f"the run was not analysed: {error or 'interrupted'}")
    raise typer.Exit(status)


def _analyze(arguments: list[str]) -> bool:
    """In a process of its own, so that not even its death by signal reaches the exit status."""
    import subprocess

    home = str(Path(__file__).parents[2])
    call = [sys.executable, "-c", _ANALYZE, home, "analyze", *arguments]
    return subprocess.run(call, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=False).returncode == 0
