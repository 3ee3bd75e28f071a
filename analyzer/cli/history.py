"""The `history` commands."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from analyzer.cli.options import LangOption, OutputOption, chosen_lang
from analyzer.cli.output import emit, tell

if TYPE_CHECKING:
    from pandas import DataFrame

    from analyzer.history.frames import History

app = typer.Typer(
    help="Query the history that `batch` or `analyze --db` keeps.", no_args_is_help=True, rich_markup_mode=None
)


class Format(str, Enum):
    text = "text"
    json = "json"
    csv = "csv"


class State(str, Enum):
    new = "new"
    came_back = "came-back"
    ongoing = "ongoing"
    fixed = "fixed"


class Dimension(str, Enum):
    category = "category"
    cause = "cause"
    operator = "operator"


Db = Annotated[Path, typer.Option("--db", metavar="FILE", help="The history store.", show_default=False)]
As = Annotated[Format, typer.Option("--format", help="json and csv have more columns than text.")]
Soc = Annotated[str | None, typer.Option("--soc", help="Only the runs on this product: a2, 950 or a full SoC name.")]
Fingerprint = Annotated[str, typer.Argument(help="Its first few characters suffice.")]
RunName = Annotated[str, typer.Argument(metavar="RUN", help="A name, id or date; or latest, or previous.")]


def _said(key: str, lang: LangOption, **values: str | int) -> str:
    from analyzer.records.wording import say

    return say(f"history.{key}", values)[chosen_lang(lang)]


@contextmanager
def _history(db: Path, soc: str | None, output: Path | None, lang: LangOption) -> Iterator["History"]:
    from analyzer.history.frames import History
    from analyzer.history.store import reading

    if output:
        from analyzer.ci.outputs import check_output

        check_output(output, [db])
    with reading(db) as store:
        history = History(store, soc)
        if incomplete := int((history.runs["unread"] > 0).sum()):
            tell(_said("unread", lang, n=incomplete))
        yield history


def _rendered(name: str, table: "DataFrame", format: Format, lang: LangOption, shown: str) -> str:
    from analyzer.history import tables

    if format is Format.text:
        language = chosen_lang(lang)
        return tables.as_text(table, shown.split(), language) if len(table) else _said(f"empty.{name}", lang)
    return tables.as_csv(table) if format is Format.csv else tables.as_json({name: tables.rows_of(table)})


@app.command()
def runs(
    db: Db, format: As = Format.text, output: OutputOption = None, lang: LangOption = None, soc: Soc = None
) -> None:
    """The runs, oldest first."""
    from analyzer.history import queries

    with _history(db, soc, output, lang) as history:
        table = queries.runs(history)
    rare = [name for name in ("skipped", "expected_failure", "unverified", "unread") if table[name].any()]
    shown = " ".join(["name id time soc cases passed failed", *rare, "problems"])
    emit(_rendered("runs", table, format, lang, shown), output)


@app.command()
def groups(
    db: Db,
    state: Annotated[list[State] | None, typer.Option("--state", help="Only these; repeatable.")] = None,
    format: As = Format.text,
    output: OutputOption = None,
    lang: LangOption = None,
    soc: Soc = None,
) -> None:
    """The problems: new, came back, ongoing or fixed."""
    from analyzer.history import problems

    with _history(db, soc, output, lang) as history:
        table = problems.groups(history)
    if state:
        table = table[table["state"].isin([chosen.value.replace("-", " ") for chosen in state])]
    shown = "fingerprint standing cause category first_seen last_seen runs count operators labelled_by link"
    emit(_rendered("groups", table, format, lang, shown), output)


@app.command()
def show(
    fingerprint: Fingerprint,
    db: Db,
    format: As = Format.text,
    output: OutputOption = None,
    lang: LangOption = None,
    soc: Soc = None,
) -> None:
    """One problem: its state, its latest evidence, and the runs that had it."""
    from analyzer.history import problems, queries, tables
    from analyzer.render.details import describe_case
    from analyzer.render.words import Words

    with _history(db, soc, output, lang) as history:
        fingerprint = queries.current_fingerprint(history, fingerprint)
        every = problems.groups(history)
        seen = queries.occurrences(history, fingerprint)
        run, example = queries.latest_examples(history, fingerprint)[fingerprint]
    [group] = tables.rows_of(every[every["fingerprint"] == fingerprint])
    if format is Format.json:
        document = {"group": group, "run": run, "case": example.model_dump(), "occurrences": tables.rows_of(seen)}
        content = tables.as_json(document)
    else:
        content = _rendered("occurrences", seen, format, lang, "run time count cases")
    if format is Format.text:
        language = chosen_lang(lang)
        del group["state"], group["flaky"]  # `standing` says both
        group = {name: group[name] for name in ("fingerprint", "standing", *group)}
        content = "\n\n".join(
            [tables.as_facts(group, language), describe_case(example, None, Words(language)), content]
        )
    emit(content, output)


@app.command()
def case(
    name: str, db: Db, format: As = Format.text, output: OutputOption = None, lang: LangOption = None, soc: Soc = None
) -> None:
    """One case's result in each run."""
    from analyzer.history import queries

    with _history(db, soc, output, lang) as history:
        table = queries.case(history, name)
    emit(
        _rendered("results", table, format, lang, "run time status failed_modes cause fingerprint caused_by message"),
        output,
    )


@app.command()
def diff(
    first: RunName,
    second: RunName,
    db: Db,
    everything: Annotated[bool, typer.Option("--all", help="List the cases that only one of the runs had.")] = False,
    format: As = Format.text,
    output: OutputOption = None,
    lang: LangOption = None,
) -> None:
    """What changed between two runs: versions, problems and cases."""
    from analyzer.history import queries

    with _history(db, None, output, lang) as history:
        table = queries.diff(history, first, second, chosen_lang(lang) if format is Format.text else "en", everything)
    emit(_rendered("differences", table, format, lang, "change subject before after cause"), output)


@app.command()
def flaky(
    db: Db, format: As = Format.text, output: OutputOption = None, lang: LangOption = None, soc: Soc = None
) -> None:
    """The cases that flip between passing and failing."""
    from analyzer.history import problems

    with _history(db, soc, output, lang) as history:
        table = problems.flaky(history)
    emit(_rendered("flaky", table, format, lang, "case soc runs failures flips last_failed causes"), output)


@app.command()
def changed(
    db: Db,
    everything: Annotated[bool, typer.Option("--all", help="Those of earlier reanalyses too.")] = False,
    format: As = Format.text,
    output: OutputOption = None,
    lang: LangOption = None,
    soc: Soc = None,
) -> None:
    """The verdicts that the last reanalysis altered, before and after."""
    from analyzer.history import queries

    with _history(db, soc, output, lang) as history:
        table = queries.changed(history, everything)
    if format is Format.text:
        table = queries.changes_in_brief(table, chosen_lang(lang))
    shown = "run case before after signature_after labelled_by"
    emit(_rendered("changed", table, format, lang, shown), output)


@app.command()
def unknown(
    db: Db,
    drafts: Annotated[
        Path | None,
        typer.Option("--drafts", metavar="DIR", help="Write a file for each draft; existing ones are kept."),
    ] = None,
    guessed: Annotated[
        bool, typer.Option("--guessed", help="Also failures that only the classifier explains.")
    ] = False,
    format: As = Format.text,
    output: OutputOption = None,
    lang: LangOption = None,
    soc: Soc = None,
) -> None:
    """The unexplained failures, clustered, each cluster with a draft signature."""
    from analyzer.history import unexplained
    from analyzer.records.files import encoded, write_atomically
    from analyzer.render.inert import plain

    with _history(db, soc, output, lang) as history:
        table = unexplained.unknown(history, guessed)
    texts = table["draft"].dropna().tolist()
    content = _rendered("unknown", table, format, lang, "count runs cases last_seen fingerprints template")
    if drafts:
        files = {drafts / f"{re.findall('draft[.][0-9a-f]+', text)[0]}.toml": text for text in texts}
        new = [file for file in files if not file.exists()]
        for file in new:
            write_atomically(file, encoded(files[file]))
        tell(_said("drafts", lang, folder=str(drafts), n=len(new), kept=len(files) - len(new)))
    elif format is Format.text:
        content = "\n\n".join([content, *("\n".join(map(plain, text.splitlines())) for text in texts)])
    emit(content, output)


@app.command()
def labels(db: Db, format: As = Format.text, output: OutputOption = None, lang: LangOption = None) -> None:
    """Every label that was ever given, oldest first."""
    from analyzer.history import queries

    with _history(db, None, output, lang) as history:
        table = queries.labels(history)
    emit(_rendered("labels", table, format, lang, " ".join(table.columns)), output)


@app.command()
def trends(
    db: Db,
    by: Annotated[Dimension, typer.Option("--by")] = Dimension.category,
    format: As = Format.text,
    output: OutputOption = None,
    lang: LangOption = None,
    soc: Soc = None,
) -> None:
    """The failed cases of each run, by owner, cause or operator."""
    from analyzer.history import queries

    with _history(db, soc, output, lang) as history:
        table = queries.trends(history, by.value).drop(columns="order")
    emit(_rendered("trends", table, format, lang, " ".join(table.columns)), output)


@app.command()
def report(db: Db, output: OutputOption = None, lang: LangOption = None, soc: Soc = None) -> None:
    """A one-file HTML page: the direction, each run's totals, and each problem with its cases and evidence."""
    from analyzer.history import trend_page

    with _history(db, soc, output, lang) as history:
        page = trend_page.render(history, chosen_lang(lang))
    emit(page, output)
