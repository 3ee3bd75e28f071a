"""Where in an operator repository a failure comes from."""

from typing import Literal

from pydantic import Field

from analyzer.records.base import Line, Record
from analyzer.records.vocabulary import Lang

# From the most telling to the least.
Touch = Literal["line", "function", "file", "part", "part_include", "operator", "include", "support"]
Bound = Literal["commits", "versions", "times"]


class Source(Line):
    """The statement that printed a root line. `file` is relative to the checkout."""

    repository: str = Field(default="", description="The name of the checkout's folder")
    last_line: int = 0
    function: str | None = None
    condition: str | None = Field(default=None, description="What was true when it printed, in C++")
    values: dict[str, str] = Field(default={}, description="The logged value of each expression, and constants")
    evaluated: str | None = Field(default=None, description="The condition with those values put in")
    passes_if: str | None = Field(default=None, description="What would pass, in C++, where the condition shows it")
    is_contradicted: bool = Field(default=False, description="The logged values pass it, so another version ran")


class Untraced(Record):
    """Why a root line has no source, though checkouts were searched."""

    fitting: Literal["none", "several"] = Field(description="How many statements could have printed it")
    unread: str | None = Field(default=None, description="The file that the line names, if it could not be read")


class Suspect(Record):
    """A commit that may have brought a problem."""

    commit: str
    author: str
    subject: str
    time: str = Field(default="", description="When it was committed, in ISO 8601")
    repository: str = ""
    touches: Touch = Field(default="operator", description="The most telling thing that it changes")
    files: list[str] = Field(default=[], description="The first few such files")


class Window(Record):
    """The span between a problem's last good run and its first bad one."""

    last_passed: str | None = Field(default=None, description="A run's name")
    first_failed: str | None = None
    times: tuple[str, str] = Field(default=("", ""), description="When the two runs started")
    recorded: tuple[dict[str, str], dict[str, str]] = Field(default=({}, {}), description="Their `Run.commits`")
    bounded_by: Bound | None = None
    start: str | None = Field(default=None, description="A commit, tag or time, by `bounded_by`")
    end: str | None = None
    commits: int = Field(default=0, description="All commits in it, suspect or not")
    suspects: int = Field(default=0, description="All suspects, of which the group lists the likeliest")
    versions: dict[str, tuple[str, str]] = Field(default={}, description="What changed in it: before and after")
    note: dict[Lang, str] = Field(default={}, description="Why there are no suspects, or why some may be missing")
