"""The issues of one repository, through version 5 of GitCode's REST API."""

import re
import time
from collections.abc import Callable, Iterator
from itertools import count, takewhile
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec

from analyzer.publish.connection import WAITS, Connection, UncertainError
from analyzer.records.errors import TriageError

TITLE_LIMIT = 255
_PAGE = 100  # the most that the API gives
_SHORT_PAGE = 10
_EVERY_ISSUE = {"state": "all", "sort": "created"}
_ATTEMPTS = 3
_Item = TypeVar("_Item", bound="Issue | Comment")
_Result = TypeVar("_Result")


class Issue(msgspec.Struct):
    id: int | str
    number: int  # some calls give it as text
    state: str
    html_url: str
    title: str
    body: str | None = None
    assignee: Any = None
    assignees: Any = None

    @property
    def is_open(self) -> bool:
        return self.state not in ("closed", "close", "rejected")


class Comment(msgspec.Struct):
    id: int | str
    body: str | None = None


class Repository:
    def __init__(self, connection: Connection, name: str) -> None:
        if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name, re.ASCII):
            raise TriageError("the repository is named as OWNER/NAME, such as cann/ops-math")
        self._connection, self.name = connection, name
        self._owner, self._repo = name.split("/")

    def issues(self) -> Iterator[Issue]:
        """All of them, closed ones too: a search may lag behind what was just filed.

        Oldest first, so that one filed meanwhile moves no other to a page that has been read.
        """
        return self._pages(f"/repos/{self.name}/issues", Issue, _PAGE, **_EVERY_ISSUE, direction="asc")

    def issues_after(self, number: int) -> list[Issue]:
        newest = self._pages(f"/repos/{self.name}/issues", Issue, _SHORT_PAGE, **_EVERY_ISSUE, direction="desc")
        return list(takewhile(lambda issue: issue.number > number, newest))[::-1]

    def comments(self, issue: Issue) -> list[Comment]:
        return list(self._pages(f"/repos/{self.name}/issues/{issue.number}/comments", Comment, _PAGE))

    def open_issue(self, title: str, body: str, assignee: str | None) -> Issue:
        content = {"repo": self._repo, "title": title[:TITLE_LIMIT], "body": body}
        content |= {"assignee": assignee} if assignee else {}
        return self._create(f"/repos/{self._owner}/issues", content, Issue)

    def comment(self, issue: Issue, body: str) -> Comment:
        return self._create(f"/repos/{self.name}/issues/{issue.number}/comments", {"body": body}, Comment)

    def withdraw(self, comment: Comment) -> None:
        self._connection.send("DELETE", f"/repos/{self.name}/issues/comments/{quote(str(comment.id), safe='')}")

    def set_state(self, issue: Issue, state: str) -> None:
        """`close` or `reopen`. Doing either twice does no harm."""
        path, content = f"/repos/{self._owner}/issues/{issue.number}", {"repo": self._repo, "title": issue.title}
        once(lambda: self._connection.send("PATCH", path, content | {"state": state}), lambda: None)
        issue.state = "closed" if state == "close" else "open"

    def _create(self, path: str, content: dict[str, str], kind: type[_Item]) -> _Item:
        try:
            return msgspec.convert(self._connection.send("POST", path, content).value, kind, strict=False)
        except msgspec.ValidationError as error:
            raise UncertainError(f"POST {path}: not the reply expected ({error})", may_still_run=True) from None

    def _pages(self, path: str, kind: type[_Item], size: int, **query: str) -> Iterator[_Item]:
        seen: set[int | str] = set()
        for page in count(1):
            reply = self._connection.get(path, page=page, per_page=size, **query)
            try:
                items = [msgspec.convert(item, kind, strict=False) for item in msgspec.convert(reply.value, list)]
            except msgspec.ValidationError as error:
                raise TriageError(f"GET {path}: not the list that GitCode's API describes ({error})") from None
            fresh = [item for item in items if item.id not in seen]
            if items and not fresh:
                raise TriageError(f"GET {path}: the service gives the same page again, so earlier issues may be missed")
            seen.update(item.id for item in fresh)
            yield from fresh
            if not items or (reply.pages and page >= reply.pages):
                return


def once(write: Callable[[], _Result], find: Callable[[], _Result | None]) -> _Result:
    """Write, and where the reply is lost, look for the result before writing again."""
    attempts = 0
    while True:
        attempts += 1
        try:
            return write()
        except UncertainError as error:
            for wait in WAITS if error.may_still_run else WAITS[:1]:
                time.sleep(wait)
                if (found := find()) is not None:
                    return found
            if attempts == _ATTEMPTS:
                raise
