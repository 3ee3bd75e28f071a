"""Everything that the files say about one case, and about the run."""

from typing import Any

from msgspec import Struct

from analyzer.records.events import ENTRY_KINDS, Event, ParsedFile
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

    @property
    def is_flawless(self) -> bool:
        """It has a result, every one is a perfect PASS, and nothing complained."""
        telling = [event for event in self.events if event.kind == "result" or event.kind in ENTRY_KINDS]
        return bool(telling) and all(event.is_flawless for event in telling)

    def of_kind(self, kind: str) -> list[Event]:
        return [event for event in self.events if event.kind == kind]


class RunRecord(Struct):
    cases: list[CaseRecord] = []
    settings: dict[str, str] = {}
    ticket: dict[str, str] = {}
    tickets: dict[str, dict[str, str]] = {}  # by file
    version_lines: list[Event] = []
    warnings: list[Event] = []  # ttk's, whichever case they came in
    plogs: dict[int, list[Event]] = {}  # error records by host pid, in order of time
    started: str | None = None


def file_case(files: list[ParsedFile], events: list[Event]) -> CaseRecord:
    """A case that is named after its log."""
    with_errors = {event.file for event in events}
    name = min(files, key=lambda file: ("plog-" not in file.name, file.name not in with_errors, file.name)).name
    case = CaseRecord(name, events, is_named=False, read_whole=not any(file.problem for file in files))
    case.is_ttk = any(event.kind in _TTK_KINDS for event in events)
    case.route = next((event.data.get("route") for event in case.of_kind("result") if event.data), None)
    case.started = min((file.first_time for file in files if file.first_time), default=None)
    case.pids = tuple(dict.fromkeys(event.pid for event in events if event.pid and event.kind != "plog"))
    return case
