"""The `label` command."""

from contextlib import suppress
from typing import Annotated

import typer

from analyzer.cli.history import Db, Fingerprint
from analyzer.cli.output import emit
from analyzer.records.errors import TriageError
from analyzer.records.vocabulary import CATEGORIES, CAUSES


def label(
    fingerprint: Fingerprint,
    db: Db,
    cause: Annotated[str | None, typer.Option(help=f"What went wrong: {', '.join(CAUSES)}.")] = None,
    category: Annotated[str | None, typer.Option(help=f"Who must act: {', '.join(CATEGORIES)}.")] = None,
    link: Annotated[str | None, typer.Option(metavar="URL", help="The problem's ticket.")] = None,
    note: Annotated[str | None, typer.Option()] = None,
    author: Annotated[str | None, typer.Option(metavar="NAME", help="Default: your login name.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Withdraw the latest label.")] = False,
) -> None:
    """Record your own verdict on a problem, for all past and future runs."""
    from analyzer.history import labels
    from analyzer.history.store import open_store, transaction
    from analyzer.records.masking import mask_secrets
    from analyzer.render.inert import plain

    fields = {
        "cause": cause,
        "category": category,
        "link": link and mask_secrets(link),
        "note": note and mask_secrets(note),
    }
    if undo == any(value is not None for value in fields.values()):
        raise TriageError("give either --undo, or at least one of --cause, --category, --link and --note")
    for name, value, allowed in (("cause", cause, CAUSES), ("category", category, CATEGORIES)):
        if value and value not in allowed:
            raise TriageError(f"--{name}: {value!r} is none of {', '.join(allowed)}")
    with open_store(db) as store, transaction(store):
        fingerprint = labels.full_fingerprint(store, fingerprint)
        if undo:
            now = labels.undo_label(store, fingerprint)
        else:
            now = labels.add_label(store, fingerprint, author or _login_name(), fields)
    state = "has no label now"
    if now:
        said = ", ".join(f"{name} {value}" for name in fields if (value := getattr(now, name)))
        state = f"is labelled by {now.author}: {said}"
    emit(plain(f"{fingerprint} {state}"), None)


def _login_name() -> str:
    from getpass import getuser

    with suppress(KeyError, OSError):  # a container's user may have no name
        return getuser()
    raise TriageError("cannot tell your login name; give --author")
