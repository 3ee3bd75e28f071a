"""The `batch` command."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from analyzer.cli import options
from analyzer.cli.history import Db
from analyzer.cli.output import emit, tell
from analyzer.records.errors import TriageError

if TYPE_CHECKING:
    from analyzer.history.batch import Summary, Workers

_COUNTED = {
    "added": "added",
    "reanalysed": "reanalysed",
    "updated": "updated from changed files",
    "duplicate": "already there under another name",
    "unchanged": "unchanged",
    "broken": "broken",
}
_NAMED = {
    "pruned": "Kept as analysed before, since files have been deleted",
    "partly_read": "Stored, but some files could not be read",
    "not_runs": "Not analysed, being neither folder nor archive",
}
_LISTED = 10


def batch(
    root: Annotated[Path, typer.Argument(metavar="ROOT", show_default=False)],
    db: Db,
    workers: Annotated[int | None, typer.Option("--workers", min=1, help="Default: one for each core.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    patterns: options.PatternsOption = None,
    model: options.ModelOption = None,
    ops_repo: options.OpsRepoOption = None,
    soc: options.SocOption = None,
    config: options.ConfigOption = None,
    format: options.FormatOption = options.TextOrJson.text,
    output: options.OutputOption = None,
) -> None:
    """Analyse each folder or archive in ROOT as one run, into the history."""
    from analyzer.ci.settings import load_settings, settings_file
    from analyzer.history.batch import update_history
    from analyzer.history.jobs import Recipe

    if output:
        from analyzer.ci.outputs import check_output

        check_output(output, [root, db])
    settings = load_settings(settings_file(config))
    recipe = Recipe(
        patterns=tuple(folder.absolute() for folder in [*(patterns or []), *settings.patterns]),
        model=model and model.absolute(),
        ops_repos=tuple(folder.absolute() for folder in [*(ops_repo or []), *settings.ops_repos]),
        soc=soc or settings.soc,
        negative_cases=tuple(settings.negative_cases),
    )
    with _progress() as progress:
        summary = update_history(root, db, recipe, _workers(scheduler, workers), progress)
    emit(_as_json(summary) if format is options.TextOrJson.json else _as_text(summary), output)
    if summary.broken and not any(getattr(summary, name) for name in [*_COUNTED, "pruned"] if name != "broken"):
        raise TriageError(f"no run in {root} could be read")


def _workers(scheduler: str | None, count: int | None) -> "Workers":
    if scheduler:
        from analyzer.history.dask_workers import run_on_cluster

        return partial(run_on_cluster, address=scheduler, tell=tell)
    from analyzer.history.local_workers import run_locally
    from analyzer.records.workers import usable_cores

    return partial(run_locally, workers=count or usable_cores())


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal. A CI log gets a line for each tenth of a long batch."""
    if not sys.stderr.isatty():

        def report(done: int, total: int) -> None:
            if total >= 50 and done and done * 10 // total > (done - 1) * 10 // total:
                tell(f"{done} of {total} runs analysed")

        yield report
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    with Progress(
        *Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task("Analysing runs", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _as_json(summary: "Summary") -> str:
    import json

    from analyzer.records.own_output import MARK
    from analyzer.render.json_report import inert_json

    document = {
        "generator": MARK,
        "schema_version": 1,
        **vars(summary),
        "broken": [b._asdict() for b in summary.broken],
    }
    return inert_json(json.dumps(document, ensure_ascii=False, indent=1))


def _as_text(summary: "Summary") -> str:
    from analyzer.render.inert import plain

    counts = [f"{len(names)} {words}" for name, words in _COUNTED.items() if (names := getattr(summary, name))]
    lines = [f"Runs: {', '.join(counts) or 'none to analyse'}."]
    if summary.reanalysed:
        lines.append(f"Verdicts changed: {summary.changed_verdicts}. `history changed` lists them.")
    for name, words in _NAMED.items():
        if names := getattr(summary, name):
            rest = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
            lines.append(f"{words}: {', '.join(names[:_LISTED])}{rest}")
    lines += [f"Broken: {name}: {reason}" for name, reason in summary.broken]
    return "\n".join(map(plain, lines))
