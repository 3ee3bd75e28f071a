"""Brings the tracker up to date with one run. Every step can be repeated: the tracker alone says what is done."""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import takewhile
from typing import Literal

from msgspec import Struct

from analyzer.publish.connection import RefusedError, UncertainError
from analyzer.publish.folder import TicketFolder
from analyzer.publish.gitcode import Comment, Issue, Repository, once
from analyzer.publish.notes import Event, Note, Passes, digest, fingerprint_in, note_for, note_in
from analyzer.records.tickets import IndexEntry

_GIVE_WAY_SECONDS = 3

Action = Event | Literal["up_to_date", "left_closed", "filed_elsewhere", "over_limit", "refused"]


class Filing(Struct):
    fingerprint: str
    action: Action
    title: str
    link: str | None = None
    assignee: str | None = None
    unassigned: bool = False  # the service did not accept the assignee
    error: str | None = None


class Publisher:
    """Without a repository, or without `write`, it only says what it would do."""

    def __init__(
        self,
        folder: TicketFolder,
        repository: Repository | None,
        write: bool,
        max_new: int,
        accounts: Mapping[str, str],
    ) -> None:
        self._folder, self._run, self._repository = folder, folder.run, repository
        self._writer = repository if write else None
        self._max_new, self._accounts = max_new, accounts
        self._ours: dict[str, Issue] = {}  # by fingerprint; of several, the first
        self._by_link: dict[str, Issue] = {}
        self._newest = 0
        self._opened = 0  # for this run, by whichever attempt
        self._overtaken = self._has_commented = False

    def publish(self) -> Iterator[Filing]:
        """New issues come first: they matter most, should the rest be cut short."""
        self._learn(self._repository.issues() if self._repository else ())
        entries = sorted(self._folder.entries, key=lambda entry: self._issue_of(entry) is not None)
        for entry in entries:
            try:
                yield self._publish(entry)
            except RefusedError as error:
                yield Filing(entry.fingerprint, "refused", entry.title, error=str(error))
        yield from self._fixes()

    def _learn(self, issues: Iterable[Issue]) -> None:
        for issue in issues:
            self._newest = max(self._newest, issue.number)
            self._by_link[issue.html_url] = issue
            fingerprint, note = fingerprint_in(issue.body), note_in(issue.body)
            if fingerprint and (fingerprint not in self._ours or issue.number < self._ours[fingerprint].number):
                self._ours[fingerprint] = issue
                self._opened += note is not None and note.run == self._run.id

    def _issue_of(self, entry: IndexEntry) -> Issue | None:
        """A link leads: a person chose it, or it has followed the problem to a new fingerprint."""
        return self._by_link.get(entry.link or "") or self._ours.get(entry.fingerprint)

    def _publish(self, entry: IndexEntry) -> Filing:
        outcome = Filing(entry.fingerprint, "opened", entry.title, entry.link)
        if self._writer and not entry.link and not self._issue_of(entry) and self._opened < self._max_new:
            self._catch_up(self._writer)
        if issue := self._issue_of(entry):
            outcome.action, outcome.link = self._report_failure(issue, entry), issue.html_url
        elif entry.link:
            outcome.action = "filed_elsewhere"
        elif self._opened >= self._max_new:
            outcome.action = "over_limit"
        else:
            names = (name.strip() for name in (entry.assignee or "").split(",") if name.strip())
            outcome.assignee = ",".join(self._accounts.get(name, name) for name in names) or None
            if self._writer:
                self._open(self._writer, entry, outcome)
            else:
                self._opened += 1
        return outcome

    def _catch_up(self, repository: Repository) -> None:
        """While another machine is filing tickets, let it finish."""
        while True:
            known = len(self._ours)
            self._learn(repository.issues_after(self._newest))
            if len(self._ours) == known:
                return
            time.sleep(_GIVE_WAY_SECONDS)

    def _open(self, repository: Repository, entry: IndexEntry, outcome: Filing) -> None:
        body = self._folder.issue_body(entry, note_for(entry.fingerprint, "opened", self._run, entry))

        def find() -> Issue | None:
            self._learn(repository.issues_after(self._newest))
            return self._ours.get(entry.fingerprint)

        try:
            issue = once(partial(repository.open_issue, entry.title, body, outcome.assignee), find)
        except RefusedError:
            if not outcome.assignee:
                raise
            issue = once(partial(repository.open_issue, entry.title, body, None), find)
        outcome.unassigned = bool(outcome.assignee) and not (issue.assignee or issue.assignees)
        if issue.number > self._newest + 1:  # someone else has filed something in between
            self._learn(other for other in repository.issues_after(self._newest) if other.number < issue.number)
        self._learn([issue])
        first = self._ours.setdefault(entry.fingerprint, issue)
        outcome.link = first.html_url
        if first.number != issue.number:  # two machines filed it in the same instant; the later gives way
            repository.set_state(issue, "close")
            with suppress(UncertainError):
                repository.comment(issue, self._folder.duplicate_body(first.number))
            outcome.action, outcome.assignee, outcome.unassigned = "up_to_date", None, False
            time.sleep(_GIVE_WAY_SECONDS)

    def _notes(self, issue: Issue) -> list[Note]:
        """Ours on this issue, for this chip: a problem may be fixed on one and still fail on another."""
        assert self._repository
        texts = [issue.body, *(comment.body for comment in self._repository.comments(issue))]
        return [note for note in map(note_in, texts) if note and note.chip == digest(self._run.soc)]

    def _is_told(self, notes: list[Note]) -> bool:
        """Of this run, or of a later one."""
        run = self._run
        return any(note.run == run.id or (run.started is not None and note.started > run.started) for note in notes)

    def _untold_notes(self, issue: Issue) -> list[Note] | None:
        """None if there is nothing left to say. Right behind another machine, wait before saying it too."""
        origin = note_in(issue.body)
        if origin and origin.run == self._run.id:
            return None
        notes = self._notes(issue)
        if self._writer and self._overtaken and not self._is_told(notes):
            time.sleep(_GIVE_WAY_SECONDS)
            notes = self._notes(issue)
        self._overtaken = self._is_told(notes)
        return None if self._overtaken else notes

    def _report_failure(self, issue: Issue, entry: IndexEntry) -> Action:
        notes = self._untold_notes(issue)
        if notes is None:
            return "up_to_date"
        since_fixed = list(takewhile(lambda note: note.event != "fixed", reversed(notes)))
        event: Event = "back" if not issue.is_open or (notes and not since_fixed) else "still_fails"
        note = note_for(entry.fingerprint, event, self._run, entry)
        if not issue.is_open:
            # Closed again after we reopened it, and it has not passed since: someone has decided to live with it.
            if any(other.reopened and other.last_passed == note.last_passed for other in since_fixed):
                return "left_closed"
            note.reopened = True
            if self._writer:
                self._writer.set_state(issue, "reopen")
        self._comment(issue, entry, note)
        return event

    def _fixes(self) -> Iterator[Filing]:
        """Closing an issue is left to its owner."""
        failing = {issue.number for issue in map(self._issue_of, self._folder.entries) if issue}
        present, passes = {*self._run.problems}, Passes(self._run)
        for fingerprint, issue in self._ours.items():
            if fingerprint in present or issue.number in failing or not issue.is_open:
                continue
            try:
                notes = self._untold_notes(issue)
                if notes and notes[-1].fingerprint not in present and passes.clear(notes[-1]):
                    self._comment(issue, None, note_for(fingerprint, "fixed", self._run, None))
                    yield Filing(fingerprint, "fixed", issue.title, issue.html_url)
            except RefusedError as error:
                yield Filing(fingerprint, "refused", issue.title, error=str(error))

    def _comment(self, issue: Issue, entry: IndexEntry | None, note: Note) -> None:
        if not (repository := self._writer):
            return

        def first_of_this_run() -> Comment | None:
            notes = ((comment, note_in(comment.body)) for comment in repository.comments(issue))
            return next((comment for comment, other in notes if other and other.run == note.run), None)

        ours = once(partial(repository.comment, issue, self._folder.comment_body(entry, note)), first_of_this_run)
        # Two machines that start together meet at their first comment. From then on, one stays behind.
        if not self._has_commented and (first := first_of_this_run()) and str(first.id) != str(ours.id):
            repository.withdraw(ours)
            self._overtaken = True
        self._has_commented = True
