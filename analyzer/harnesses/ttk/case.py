"""Everything that the files say about one case, and about the run."""

from typing import Any

from msgspec import Struct

from analyzer.harnesses.ttk.events import Event
from analyzer.logs.file import InputFile
from analyzer.records.vocabulary import Route

_TTK_KINDS = ("result", "difference", "compared", "progress")


class CaseRecord(Struct, eq=False):
    name: str
    events: list[Event] = []
    is_ttk: bool = True  # false for a plain log
    is_named: bool = True  # false where the case is named after its file
    read_whole: bool = True
    eager_runs_first: bool = False
    context: dict[str, Any] = {}  # api, dtypes, shapes, device, remark, row...
    route: Route | None = None
    pids: tuple[int, ...] = ()
    quoted_pids: tuple[int, ...] = ()  # of the plog lines in its cells, where nothing else gives a pid
    started: str | None = None
    ended: str | None = None
    stray: list[Event] = []  # unattributed lines that may be this case's

    @property
    def api(self) -> str | None:
        api: str | None = self.context.get("api")
        return api

    @property
    def has_verdict(self) -> bool:
        return any(event.kind in ("result", "finished") for event in self.events)

    def of_kind(self, kind: str) -> list[Event]:
        return [event for event in self.events if event.kind == kind]


class RunRecord(Struct):
    cases: list[CaseRecord] = []
    settings: dict[str, str] = {}
    ticket: dict[str, str] = {}
    warnings: list[Event] = []  # whichever case they came in


def file_case(file: InputFile, events: list[Event]) -> CaseRecord:
    """A case that is named after its log."""
    case = CaseRecord(file.name, events, is_named=False, read_whole=not file.problem, started=file.first_time)
    case.is_ttk = any(event.kind in _TTK_KINDS for event in events)
    case.route = next((event.data.get("route") for event in case.of_kind("result") if event.data), None)
    case.pids = tuple(dict.fromkeys(event.pid for event in events if event.pid and event.kind != "plog"))
    return case
