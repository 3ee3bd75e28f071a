"""The `publish` command."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from analyzer.cli import options
from analyzer.cli.options import TextOrJson
from analyzer.cli.output import emit, tell
from analyzer.records.errors import TriageError

if TYPE_CHECKING:
    from analyzer.publish.publisher import Filing
    from analyzer.render.words import Words

TOKEN_VARIABLE = "GITCODE_TOKEN"


def publish(
    tickets: Annotated[Path, typer.Argument(metavar="TICKETS", help="A folder that `analyze` wrote.", readable=False)],
    repo: Annotated[str | None, typer.Option(metavar="OWNER/NAME", help="Where the issues live.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do it. Otherwise nothing is changed.")] = False,
    max_new: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="The most new issues for one run. Default: 20.")
    ] = None,
    db: Annotated[Path | None, typer.Option("--db", metavar="FILE", help="Record the links in this history.")] = None,
    api_url: Annotated[str | None, typer.Option(metavar="URL", help="Default: https://api.gitcode.com/api/v5.")] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", min=0.1, max=3600, help="For each reply.")] = 60,
    format: options.FormatOption = TextOrJson.text,
    output: options.OutputOption = None,
    lang: options.LangOption = None,
    config: options.ConfigOption = None,
    overrides: options.SetOption = None,
) -> None:
    """File tickets on GitCode, each problem once. The token comes from GITCODE_TOKEN."""
    from analyzer.ci.outputs import check_output
    from analyzer.ci.settings import PublishSettings, load_settings, settings_file
    from analyzer.publish.connection import Connection
    from analyzer.publish.folder import TicketFolder
    from analyzer.publish.gitcode import Repository
    from analyzer.publish.publisher import Publisher
    from analyzer.render.words import Words

    config = settings_file(config)
    settings = load_settings(config, overrides or ())
    given, words = settings.publish or PublishSettings(), Words(options.chosen_langs(lang, settings.lang)[0])
    repo, max_new = repo or given.repo, given.max_new if max_new is None else max_new
    token = os.getenv(TOKEN_VARIABLE, "").strip()
    folder = TicketFolder(tickets)
    if output:
        check_output(output, filter(None, [tickets, config, db]))
    repository = None
    if repo and token:
        repository = Repository(Connection(given.api_url if api_url is None else api_url, token, timeout, tell), repo)
    elif yes:
        raise TriageError(words["publish.needs_token" if repo else "publish.needs_repo"])
    else:
        tell(words["publish.unchecked"])

    outcomes: list[Filing] = []
    with _recording(db if yes else None) as record:
        try:
            for outcome in Publisher(folder, repository, yes, max_new, given.accounts).publish():
                outcomes.append(outcome)
                record(outcome)
        except TriageError as error:
            if outcomes:
                _report(outcomes, yes, format, output, words)
            raise TriageError(words("publish.stopped", reason=error)) from None
    _report(outcomes, yes, format, output, words)
    actions = Counter(outcome.action for outcome in outcomes)
    if actions["over_limit"]:
        tell(words("publish.limit", n=actions["over_limit"], limit=max_new))
    if actions["refused"]:
        raise TriageError(words("publish.refusals", n=actions["refused"]))
    raise typer.Exit(1 if yes and actions["over_limit"] else 0)


@contextmanager
def _recording(db: Path | None) -> Iterator[Callable[["Filing"], None]]:
    """The history is opened first, so that a wrong name is refused before anything is filed."""
    if db is None:
        yield lambda outcome: None
        return
    from analyzer.history.labels import record_issue
    from analyzer.history.store import open_store

    with open_store(db) as store:

        def record(outcome: "Filing") -> None:
            if outcome.link and outcome.action != "filed_elsewhere":
                record_issue(store, outcome.fingerprint, outcome.link)

        yield record


def _report(outcomes: list["Filing"], done: bool, format: TextOrJson, output: Path | None, words: "Words") -> None:
    from analyzer.publish.summary import as_json, as_text

    emit(as_json(outcomes, done) if format is TextOrJson.json else as_text(outcomes, done, words), output)
