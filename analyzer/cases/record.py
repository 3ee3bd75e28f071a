"""Everything that the files say about one case, and about the run."""

from dataclasses import dataclass, field
from typing import Any

from analyzer.records.events import Event
from analyzer.records.vocabulary import Route


@dataclass(slots=True, eq=False)
class CaseRecord:
    name: str
    events: list[Event] = field(default_factory=list)
    is_ttk: bool = True  # false for a plain log
    is_named: bool = True  # false where the case is named after its file
    read_whole: bool = True
    eager_runs_first: bool = False
    context: dict[str, Any] = field(default_factory=dict)  # api, dtypes, shapes, device, remark, row...
    route: Route | None = None
    pids: tuple[int, ...] = ()
    started: str | None = None
    ended: str | None = None
    stray: list[Event] = field(default_factory=list)  # unattributed lines that may be this case's

    @property
    def api(self) -> str | None:
        api: str | None = self.context.get("api")
        return api

    def of_kind(self, kind: str) -> list[Event]:
        return [event for event in self.events if event.kind == kind]


@dataclass(slots=True)
class RunRecord:
    cases: list[CaseRecord] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)
    ticket: dict[str, str] = field(default_factory=dict)
    version_lines: list[Event] = field(default_factory=list)
    warnings: list[Event] = field(default_factory=list)  # ttk's, whichever case they came in
    plogs: dict[int, list[Event]] = field(default_factory=dict)  # error records by host pid, in order of time
    started: str | None = None
