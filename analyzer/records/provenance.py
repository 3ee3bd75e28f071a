"""Where in an operator repository a failure comes from."""

from analyzer.records.base import Line, Record


class Source(Line):
    """The statement that printed a root line. `file` is relative to the checkout."""


class Suspect(Record):
    """A commit that may have brought a problem."""

    commit: str
    author: str
    subject: str


class Window(Record):
    """The span between a problem's last good run and its first bad one."""
