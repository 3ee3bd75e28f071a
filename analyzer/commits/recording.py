"""Notes which commit each checkout is at, beside a run's logs."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from analyzer.commits.git import Git, GitError
from analyzer.knowledge.versions import COMMIT_MARKER, COMMITS_FILE
from analyzer.records.files import encoded, write_atomically


def record_commits(repos: Sequence[Path], folder: Path) -> None:
    """What is no git checkout is left out; the analysis says why."""
    lines = ""
    for git in map(Git, repos):
        with suppress(GitError):
            if commit := git.commit_named("HEAD"):
                lines += f"{COMMIT_MARKER}{git.name}: {commit}\n"
    if lines:
        write_atomically(folder / COMMITS_FILE, encoded(lines))
