"""What a ticket folder says of itself, for `publish` and other programs."""

from typing import Literal

from pydantic import Field

from analyzer.records.base import Record
from analyzer.records.own_output import MARK
from analyzer.records.vocabulary import Lang

INDEX_FILE = "index.json"
RUN_FILE = "run.json"
FILED_FOLDER = "filed"
WHOLE_CASE = "case"  # stands among the modes for the case's own status

TicketState = Literal["new", "ongoing", "filed"]


class IndexEntry(Record):
    fingerprint: str = Field(pattern=r"^\w+$")
    title: str
    file: str = Field(description="Relative to the folder")
    attachments: list[str] = []
    assignee: str | None = None
    state: TicketState = "new"
    link: str | None = None
    cases: dict[str, list[str]] = Field(default={}, description="Each case, and the modes in which it has the problem")
    last_passed: str | None = None


class TicketRun(Record):
    """The run that the tickets come from."""

    generator: str = MARK
    id: str = Field(description="Equal wherever and whenever the run is analysed")
    name: str
    started: str | None = None
    soc: str | None = None
    lang: Lang = "zh"
    problems: list[str] = Field(default=[], description="Every fingerprint, also those left without a ticket")
    passed: dict[str, list[str]] = Field(default={}, description="Case names, by the modes in which they passed")
