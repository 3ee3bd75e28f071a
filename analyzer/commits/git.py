"""Reads a user's checkout with git's plumbing, which runs none of the programs that a checkout's settings can name."""

import os
import re
import subprocess
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from analyzer.records.wording import Text, say

_TIMEOUT_SECONDS = 60
_SETTINGS = ("core.fsmonitor=false", f"core.hooksPath={os.devnull}", "log.showSignature=false", "core.quotePath=false")
# With no protocol allowed, a partial clone cannot fetch what it lacks.
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "LC_ALL": "C",
}
_DIFF = ("diff-tree", "-r", "--root", "--relative", "--no-renames", "--no-ext-diff", "--no-textconv")
_HUNK = re.compile(r"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_CO_AUTHOR = re.compile(r"^Co-authored-by: *([^<\n]+)", re.MULTILINE | re.IGNORECASE)
_ROBOT = re.compile(r"(?i)(?:\b|_)(?:ro)?bot\b")


class GitError(Exception):
    def __init__(self, sentence: Text) -> None:
        self.sentence = sentence


class Commit(Struct, frozen=True):
    id: str
    author: str
    time: str
    subject: str
    files: tuple[str, ...]


class Git:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.name = folder.resolve().name

    def _run(self, *arguments: str, given: str = "", may_fail: bool = False) -> str:
        # A hook or a CI step may have pointed git at another repository. Its settings, such as safe.directory, stay.
        kept = {key: value for key, value in os.environ.items() if not re.match("GIT_(?!CONFIG)", key)}
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        try:
            done = subprocess.run(
                ["git", "--no-pager", "-C", str(self._folder), *settings, *arguments],
                input=given.encode(),
                capture_output=True,
                env=kept | _ENVIRONMENT,
                timeout=_TIMEOUT_SECONDS,
                check=False,
            )
        except OSError:
            raise GitError(say("provenance.note.no_git")) from None
        except subprocess.TimeoutExpired:
            raise GitError(say("provenance.note.slow", repository=self.name, n=_TIMEOUT_SECONDS)) from None
        complaint = done.stderr.decode("utf-8", "replace").strip().partition("\n")[0]
        if "not a git repository" in complaint:
            raise GitError(say("provenance.note.no_checkout", repository=self.name))
        if done.returncode and not (may_fail and done.returncode == 1):
            raise GitError(say("provenance.note.failed", repository=self.name, reason=complaint[:200]))
        return done.stdout.decode("utf-8", "replace")

    def commit_named(self, name: str) -> str | None:
        """`name` is HEAD, a commit's id or a full ref."""
        if not re.fullmatch(r"\w[\w./+-]*", name):
            return None
        return self._run("rev-parse", "--verify", "--quiet", f"{name}^{{commit}}", may_fail=True).strip() or None

    def commit_at(self, time: datetime) -> str | None:
        """Where the branch stood then."""
        before = f"--min-age={int(time.timestamp())}"
        return self._run("rev-list", "-1", "--first-parent", before, "HEAD", "--").strip() or None

    def is_shallow(self) -> bool:
        return self._run("rev-parse", "--is-shallow-repository").strip() == "true"

    def has_gap(self, start: str | None, end: str) -> bool:
        """Whether a shallow clone is cut between the two."""
        return self.is_shallow() and bool(self._run("rev-list", "--max-parents=0", *_span(start, end), "--"))

    def commits(self, start: str | None, end: str, most: int) -> list[Commit]:
        """The newest first. A merge's changes are those of the commits that it brought."""
        layout = "--format=%x00%H%x00%an%x00%cI%x00%s%x00%b%x00"
        options = ["--no-merges", f"--max-count={most}", "--encoding=UTF-8", layout]
        fields = self._run("rev-list", *options, *_span(start, end), "--").split("\0")
        rows = [fields[at : at + 5] for at in range(1, len(fields) - 1, 6)]
        files = self._files([row[0] for row in rows])
        return [
            Commit(id, _person(author, body), time, subject, tuple(files.get(id, ())))
            for id, author, time, subject, body in rows
        ]

    def _files(self, commits: Sequence[str]) -> dict[str, list[str]]:
        listed = self._run(*_DIFF, "--stdin", "--raw", "-z", given="".join(f"{commit}\n" for commit in commits))
        files: dict[str, list[str]] = {}
        words, current = iter(listed.split("\0")), []
        for word in words:
            if word.startswith(":"):
                current.append(next(words))
            else:
                current = files[word] = []
        return files

    def changed_lines(self, commit: str, path: str) -> list[range]:
        """In the file as the commit left it. A deletion counts for the lines on both sides of it."""
        hunks = _HUNK.findall(self._run(*_DIFF, "-p", "-U0", "--ignore-all-space", commit, "--", path))
        return [range(int(first), int(first) + (int(count or 1) or 2)) for first, count in hunks]

    def text_at(self, commit: str, path: str) -> str:
        """Empty where the commit has no such file."""
        return self._run("cat-file", "--batch", given=f"{commit}:./{path}\n").partition("\n")[2]


def _span(start: str | None, end: str) -> list[str]:
    return [end, f"^{start}"] if start else [end]


def _person(author: str, body: str) -> str:
    """A merge robot squashes a request under its own name, and credits the person in a trailer."""
    credited = _CO_AUTHOR.search(body) if _ROBOT.search(author) else None
    return credited[1].strip() if credited else author
