"""The `label` command."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from analyzer.cli.history import Db, Fingerprint
from analyzer.cli.options import LangOption, chosen_lang
from analyzer.cli.output import emit
from analyzer.records.errors import TriageError
from analyzer.records.names import CATEGORY_NAMES, CAUSE_NAMES
from analyzer.records.vocabulary import CATEGORIES, CAUSES

if TYPE_CHECKING:
    from analyzer.history.labels import StoredLabel
    from analyzer.render.words import Words


def label(
    fingerprint: Fingerprint,
    db: Db,
    cause: Annotated[str | None, typer.Option(help=f"What went wrong: {', '.join(CAUSES)}.")] = None,
    category: Annotated[str | None, typer.Option(help=f"Who must act: {', '.join(CATEGORIES)}.")] = None,
    link: Annotated[str | None, typer.Option(metavar="URL", help="The problem's ticket.")] = None,
    note: Annotated[str | None, typer.Option()] = None,
    run: Annotated[
        str | None, typer.Option("--run", metavar="RUN", help="Only in this run: its name, id or date, or `latest`.")
    ] = None,
    author: Annotated[str | None, typer.Option(metavar="NAME", help="Default: your login name.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Withdraw the latest label.")] = False,
    lang: LangOption = None,
) -> None:
    """Record your own verdict on a problem, for all past and future runs or for one."""
    from analyzer.history import labels
    from analyzer.history.store import open_store, transaction
    from analyzer.records.masking import mask_secrets
    from analyzer.render.inert import plain
    from analyzer.render.words import Words

    words = Words(chosen_lang(lang))
    fields = {
        "cause": cause,
        "category": category,
        "link": link and mask_secrets(link),
        "note": note and mask_secrets(note),
    }
    if undo == any(value is not None for value in fields.values()):
        raise TriageError(words["label.error.nothing"])
    for name, value, allowed in (("cause", cause, CAUSES), ("category", category, CATEGORIES)):
        if value and value not in allowed:
            raise TriageError(words("label.error.none_of", option=name, value=repr(value), allowed=", ".join(allowed)))
    with open_store(db) as store, transaction(store):
        fingerprint, run_id, scope = labels.full_fingerprint(store, fingerprint, words.lang), None, ""
        if run is not None:
            from analyzer.history.frames import History

            found = History(store).find_run(run)
            run_id, scope = int(found["run"]), words("label.scope", run=found["name"])
            if not labels.is_in_run(store, fingerprint, run_id):
                raise TriageError(words("label.error.not_in_run", run=found["name"], fingerprint=fingerprint))
        if undo:
            now = labels.undo_label(store, fingerprint, run_id, words.lang)
        else:
            now = labels.add_label(store, fingerprint, author or _login_name(words), fields, run_id)
    said = {"author": now.author, "said": _described(now, words)} if now else {}
    emit(
        plain(words("label.labelled" if now else "label.unlabelled", fingerprint=fingerprint, scope=scope, **said)),
        None,
    )


def _described(label: "StoredLabel", words: "Words") -> str:
    values = {
        "cause": label.cause and CAUSE_NAMES[label.cause][words.lang],
        "category": label.category and CATEGORY_NAMES[label.category][words.lang],
        "link": label.link,
        "note": label.note,
    }
    return words["comma"].join(words(f"label.field.{name}", value=value) for name, value in values.items() if value)


def _login_name(words: "Words") -> str:
    from getpass import getuser

    with suppress(KeyError, OSError):  # a container's user may have no name
        return getuser()
    raise TriageError(words["label.error.no_login"])
