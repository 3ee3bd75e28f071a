"""The commits between two runs: by what the runs recorded, else by their versions, else by their times."""

from datetime import datetime
from functools import cache

from msgspec import Struct

from analyzer.commits.git import Commit, Git, GitError
from analyzer.records.provenance import Bound, Window
from analyzer.records.wording import Text, say

MOST_COMMITS = 5000


class Span(Struct):
    bounded_by: Bound
    start: str
    end: str
    commits: list[Commit]
    note: Text | None = None


class Bounds:
    """Of one checkout. A night's problems mostly share their window, so git is asked once."""

    def __init__(self, git: Git) -> None:
        self.git = git
        self._named, self._at, self._between = cache(git.commit_named), cache(git.commit_at), cache(self._commits)

    def span(self, window: Window) -> Span:
        recorded = [next(filter(None, map(self._named, commits.values())), None) for commits in window.recorded]
        if recorded[0] and recorded[1]:
            return self._span("commits", (recorded[0], recorded[1]), *recorded)
        # CANN's repositories tag each release.
        tags = tuple(f"v{version}" for version in window.versions.get("cann", ()))
        if tags and all(tagged := [self._named(f"refs/tags/{tag}") for tag in tags]):
            return self._span("versions", tags, *tagged)
        start, end = (self._at(datetime.fromisoformat(time)) for time in window.times)
        if not (recorded[0] or start) and self.git.is_shallow():
            raise GitError(say("provenance.note.shallow", repository=self.git.name))
        span = self._span("times", tuple(time[:16] for time in window.times), recorded[0] or start, recorded[1] or end)
        if any(
            self.git.name in commits and not found for commits, found in zip(window.recorded, recorded, strict=True)
        ):
            span.note = say("provenance.note.unknown_commit", repository=self.git.name)
        elif not span.commits and end == self._named("HEAD"):
            span.note = say("provenance.note.behind", repository=self.git.name)
        return span

    def _span(self, bound: Bound, names: tuple[str, ...], start: str | None, end: str | None) -> Span:
        commits = self._between(start, end) if end else []
        note = say("provenance.note.many", n=MOST_COMMITS) if len(commits) == MOST_COMMITS else None
        return Span(bound, names[0], names[1], commits, note)

    def _commits(self, start: str | None, end: str) -> list[Commit]:
        if self.git.has_gap(start, end):
            raise GitError(say("provenance.note.shallow", repository=self.git.name))
        return self.git.commits(start, end, MOST_COMMITS)
