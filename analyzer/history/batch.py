"""Brings the store up to date with a folder of runs."""

import os
import sqlite3
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from pathlib import Path

from msgspec import Struct
from msgspec.structs import astuple, replace

from analyzer.history.entry import Knowledge, source_key
from analyzer.history.jobs import Broken, Job, Recipe, Result
from analyzer.history.listing import Listing, list_files
from analyzer.history.saving import knowledge_id, save
from analyzer.history.store import open_store, transaction
from analyzer.records.errors import TriageError
from analyzer.records.masking import mask_secrets
from analyzer.records.own_output import FOLDER_MARK
from analyzer.records.vocabulary import Lang
from analyzer.records.wording import say
from analyzer.sources.walking import printable

ARCHIVES = (".zip", ".tar", ".tgz", ".tbz2", ".txz", ".gz", ".bz2", ".xz", ".zst", ".7z", ".rar")

Workers = Callable[[Sequence[Job]], Generator[Result]]


class Summary(Struct):
    """The names of ROOT's children, by what became of them."""

    added: list[str] = []
    reanalysed: list[str] = []  # with other knowledge
    updated: list[str] = []  # their files had changed
    reruns: list[str] = []  # each has amended its night
    duplicate: list[str] = []
    unchanged: list[str] = []
    pruned: list[str] = []  # logs were deleted, so the stored analysis is the better one
    not_runs: list[str] = []
    partly_read: list[str] = []
    broken: list[Broken] = []
    changed_verdicts: int = 0


def update_history(
    root: Path, db: Path, recipe: Recipe, workers: Workers, progress: Callable[[int, int], None]
) -> Summary:
    """Each run is committed as it arrives, so an interrupted batch resumes where it stopped."""
    summary = Summary()
    paths = _runs_in(root, db, summary, recipe.lang)
    knowledge = recipe.knowledge()
    with open_store(db, create=True) as store:
        planned = (_plan(store, Job(path, list_files([path.resolve()]), recipe, knowledge), summary) for path in paths)
        jobs = {printable(job.path.name): job for job in planned if job}
        if jobs:
            progress(0, len(jobs))
            with closing(workers(list(jobs.values()))) as results:
                for done, result in enumerate(results, 1):
                    _take(store, jobs[printable(result.name)], result, summary)
                    progress(done, len(jobs))
        incomplete = "SELECT sources.path FROM sources JOIN runs ON runs.id = run WHERE unread"
        partly_read = {row[0] for row in store.execute(incomplete)}
    summary.partly_read = [path.name for path in paths if partly_read and source_key([path]) in partly_read]
    for names in astuple(summary):
        if isinstance(names, list):
            names.sort()
    return summary


def _runs_in(root: Path, db: Path, summary: Summary, lang: Lang) -> list[Path]:
    try:
        # Links last, so that `latest` is not taken for one more run.
        children = sorted(os.scandir(root.absolute()), key=lambda child: (child.is_symlink(), child.name))
    except OSError as error:
        raise TriageError(say("batch.bad_root", root=str(root), why=str(error.strerror))[lang]) from None
    runs: dict[str, Path] = {}
    store = os.path.realpath(db)
    for child in children:
        real = os.path.realpath(child)
        if child.name.startswith(".") or real in (store, f"{store}-journal") or os.access(f"{real}/{FOLDER_MARK}", 0):
            continue
        if os.path.isdir(real) or child.name.lower().endswith(ARCHIVES):  # noqa: PTH112 (this one never raises)
            runs.setdefault(real, Path(child.path))
        else:
            summary.not_runs.append(child.name)
    if not runs and not db.exists():
        raise TriageError(say("batch.empty_root", root=str(root))[lang])
    return list(runs.values())


def _last_seen(store: sqlite3.Connection, job: Job) -> tuple[sqlite3.Row | None, bool]:
    """What the store knows of the path, and whether files have been deleted from it since."""
    query = """
        SELECT listing, files, newest, knowledge.digest, version, options,
               runs.digest AS run_digest, time, is_rerun OR sources.knowledge = runs.knowledge AS gave_verdicts
        FROM sources JOIN runs ON runs.id = run JOIN knowledge ON knowledge.id = sources.knowledge
        WHERE sources.path = ?"""
    seen = store.execute(query, (source_key([job.path]),)).fetchone()
    return seen, bool(seen) and job.listing.is_pruned_from(Listing(*seen[:3]))


def _plan(store: sqlite3.Connection, job: Job, summary: Summary) -> Job | None:
    """The job, unless it has been done."""
    seen, is_pruned = _last_seen(store, job)
    if not seen or seen["listing"] != job.listing.digest or Knowledge(*seen[3:6]) != job.knowledge:
        return job
    if is_pruned:
        summary.pruned.append(job.path.name)
    elif seen["gave_verdicts"]:
        summary.unchanged.append(job.path.name)
    else:
        return job
    return None


def _take(store: sqlite3.Connection, job: Job, result: Result, summary: Summary) -> None:
    with transaction(store):
        seen, is_pruned = _last_seen(store, job)
        # If only dumps were deleted, the same logs were read and the digest is the same.
        if (
            seen
            and is_pruned
            and (isinstance(result, Broken) or not result.has_content_of(seen["run_digest"], seen["time"]))
        ):
            tried = (job.listing.digest, knowledge_id(store, job.knowledge), source_key([job.path]))
            store.execute("UPDATE sources SET listing = ?, knowledge = ? WHERE path = ?", tried)
            summary.pruned.append(result.name)
        elif isinstance(result, Broken):
            summary.broken.append(replace(result, reason=mask_secrets(result.reason)))
        else:
            saved = save(store, result)
            getattr(summary, saved.how).append(result.name)
            summary.changed_verdicts += saved.changed
