"""The `batch` command."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec import to_builtins

from analyzer.cli import options
from analyzer.cli.history import Db
from analyzer.cli.output import emit, tell
from analyzer.records.errors import TriageError

if TYPE_CHECKING:
    from analyzer.history.batch import Summary, Workers
    from analyzer.render.words import Words

_READ = ("added", "reanalysed", "updated", "reruns", "duplicate", "unchanged")
_NAMED = ("pruned", "partly_read", "not_runs")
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
    lang: options.LangOption = None,
) -> None:
    """Analyse each folder or archive in ROOT as one run, into the history."""
    from analyzer.ci.settings import load_settings, settings_file
    from analyzer.history.batch import update_history
    from analyzer.history.jobs import Recipe
    from analyzer.render.words import Words

    if output:
        from analyzer.ci.outputs import check_output

        check_output(output, [root, db])
    settings = load_settings(settings_file(config))
    words = Words(options.chosen_langs(lang, settings.lang)[0])
    recipe = Recipe(
        patterns=tuple(folder.absolute() for folder in [*(patterns or []), *settings.patterns]),
        model=model and model.absolute(),
        ops_repos=tuple(folder.absolute() for folder in [*(ops_repo or []), *settings.ops_repos]),
        soc=soc or settings.soc,
        negative_cases=tuple(settings.negative_cases),
        lang=words.lang,
    )
    with _progress(words) as progress:
        summary = update_history(root, db, recipe, _workers(scheduler, workers), progress)
    emit(_as_json(summary) if format is options.TextOrJson.json else _as_text(summary, words), output)
    if summary.broken and not any(getattr(summary, how) for how in (*_READ, "pruned")):
        raise TriageError(words("batch.all_broken", root=root))


def _workers(scheduler: str | None, count: int | None) -> "Workers":
    if scheduler:
        from analyzer.history.dask_workers import run_on_cluster

        return partial(run_on_cluster, address=scheduler, tell=tell)
    from analyzer.history.jobs import died_on, perform
    from analyzer.records.workers import isolated_map, worker_count

    return lambda jobs: isolated_map(perform, list(jobs), count or worker_count(), died_on)


@contextmanager
def _progress(words: "Words") -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal. A CI log gets a line for each tenth of a long batch."""
    if not sys.stderr.isatty():

        def report(done: int, total: int) -> None:
            if total >= 50 and done and done * 10 // total > (done - 1) * 10 // total:
                tell(words("batch.progress", done=done, n=total))

        yield report
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    with Progress(
        *Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task(words["batch.analysing"], total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _as_json(summary: "Summary") -> str:
    import json

    from analyzer.records.own_output import MARK
    from analyzer.render.json_report import inert_json

    document = {
        "generator": MARK,
        "schema_version": 1,
        **to_builtins(summary),
    }
    return inert_json(json.dumps(document, ensure_ascii=False, indent=1))


def _as_text(summary: "Summary", words: "Words") -> str:
    from analyzer.render.inert import plain

    counts = [words(f"batch.{how}", n=len(runs)) for how in (*_READ, "broken") if (runs := getattr(summary, how))]
    lines = [words("batch.counts", counts=words["comma"].join(counts) or words["batch.none"])]
    if summary.reanalysed:
        lines.append(words("batch.changed_verdicts", n=summary.changed_verdicts))
    lines += [
        words(f"batch.{how}", names=words.some(runs, _LISTED)) for how in _NAMED if (runs := getattr(summary, how))
    ]
    lines += [words("batch.broken_run", name=run.name, reason=run.reason) for run in summary.broken]
    return "\n".join(map(plain, lines))
