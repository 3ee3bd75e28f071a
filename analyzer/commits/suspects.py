"""Gives each problem of a report the commits that may have brought it."""

from collections.abc import Sequence
from pathlib import Path

from analyzer.commits.bounds import Bounds, Span
from analyzer.commits.git import Commit, Git, GitError
from analyzer.commits.touches import TOUCHES, Scene
from analyzer.contracts.folder import folders_at
from analyzer.records.masking import mask_secrets
from analyzer.records.provenance import Suspect, Window
from analyzer.records.report import Case, Finding, Group, Report
from analyzer.records.wording import Text, say
from analyzer.tracing.repository import Repository, operator_of

MOST_SUSPECTS = 10
_MOST_FILES = 5
_LONGEST_TEXT = 200
_NO_COMMIT_HELPS = ("environment", "hardware")

Rank = tuple[int, ...]


def add_suspects(report: Report, repos: Sequence[Path], *, has_history: bool) -> None:
    """The history has already given the groups their windows. What holds for the whole run is said once."""
    if not has_history:
        for group in [group for group in report.groups if group.category not in _NO_COMMIT_HELPS][:1]:
            group.window = Window(note=say("provenance.note.no_history"))
        return
    checkouts = [(Repository(folder), Bounds(Git(folder.root))) for folder in folders_at(repos)]
    examples = report.examples()
    for group in report.groups:
        if group.category in _NO_COMMIT_HELPS:
            if group.window:
                group.window.note = say("provenance.note.environment")
        elif group.window:
            _investigate(group, group.window, examples[group.fingerprint], checkouts)
        else:
            group.window = Window(note=say("provenance.note.never_passed"))


def _investigate(
    group: Group, window: Window, example: tuple[Case, Finding], checkouts: list[tuple[Repository, Bounds]]
) -> None:
    ranked: list[tuple[Rank, Suspect]] = []
    notes: list[Text] = []
    for repository, bounds in checkouts:
        scene = Scene(repository, bounds.git, group, *example)
        if not (scene.operators or scene.source):
            continue
        try:
            span = bounds.span(window)
            found = [suspect for commit in span.commits if (suspect := _suspect(commit, scene, repository.name))]
        except GitError as error:
            notes.append(error.sentence)
            continue
        _bound(window, span, replace=bool(found) and not ranked)
        ranked += found
        notes += filter(None, [span.note])
    ranked.sort(key=lambda each: each[0])  # ties stay newest first
    group.suspects, window.suspects = [suspect for _, suspect in ranked[:MOST_SUSPECTS]], len(ranked)
    if not ranked and not notes and (window.commits or not window.bounded_by):
        notes.append(say("provenance.note.untouched" if window.bounded_by else "provenance.note.no_operator"))
    window.note = notes[0] if notes else {}


def _bound(window: Window, span: Span, replace: bool) -> None:
    """Of several checkouts, the first with a suspect describes the window."""
    if replace or not window.bounded_by:
        window.bounded_by, window.start, window.end = span.bounded_by, span.start, span.end
        window.commits = len(span.commits)


def _suspect(commit: Commit, scene: Scene, repository: str) -> tuple[Rank, Suspect] | None:
    if not (found := scene.touch(commit)):
        return None
    touches, part, files = found
    suspect = Suspect(
        commit=commit.id,
        author=mask_secrets(commit.author)[:_LONGEST_TEXT],
        subject=mask_secrets(commit.subject)[:_LONGEST_TEXT],
        time=commit.time,
        repository=repository,
        touches=touches,
        files=files[:_MOST_FILES],
    )
    # A sweep over many operators would have broken many.
    breadth = len(set(map(operator_of, commit.files)))
    return (TOUCHES.index(touches), part, breadth.bit_length() // 2, -len(files)), suspect
