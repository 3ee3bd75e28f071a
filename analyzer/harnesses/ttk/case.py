"""Everything that one run's files say about one case."""

from msgspec import Struct

from analyzer.harnesses.ttk.events import CaseInputs, Description, Event, Verdict
from analyzer.logs.file import InputFile
from analyzer.records.vocabulary import Route

_TTK_KINDS = ("result", "difference", "compared", "progress")


class CaseRecord(Struct, eq=False):
    name: str
    events: list[Event] = []
    is_whole_log: bool = False  # a log that names no case stands for one
    was_read_whole: bool = True
    has_console: bool = False  # its run has, so its verdict would be known if it had one
    eager_runs_first: bool = False  # true of the newer ttk, whose graph modes follow a successful eager call
    is_older: bool = False  # its logs show the older ttk
    inputs: CaseInputs = CaseInputs()
    operator: str | None = None  # where a ticket states it
    golden_file: str | None = None
    definition: Description | None = None  # its row in the case table, or else among the results
    route: Route | None = None
    rounds: int = 0  # of ttk's `--rerun`
    failed_rounds: int = 0
    pids: tuple[int, ...] = ()
    quoted_pids: tuple[int, ...] = ()  # of the plog lines in its cells, where nothing else gives a pid
    started: str | None = None
    ended: str | None = None
    nearby: list[Event] = []  # lines on stderr that may be this case's
    status: str | None = None  # ttk's first word on it

    def __post_init__(self) -> None:
        for event in self.events:
            if event.kind == "finished":
                self.status = event.message
                break
            if isinstance(event, Verdict):
                self.status = event.result.status.value if event.result.status else ""
                break

    @property
    def api(self) -> str | None:
        return self.inputs.api

    @property
    def has_verdict(self) -> bool:
        return self.status is not None

    @property
    def shows_ttk_output(self) -> bool:
        return not self.is_whole_log or any(event.kind in _TTK_KINDS for event in self.events)

    def of_kind(self, kind: str) -> list[Event]:
        return [event for event in self.events if event.kind == kind]


def log_as_case(file: InputFile, events: list[Event]) -> CaseRecord:
    case = CaseRecord(file.name, events, is_whole_log=True, was_read_whole=not file.problem, started=file.first_time)
    case.route = next((event.result.route for event in events if isinstance(event, Verdict)), None)
    case.pids = tuple(dict.fromkeys(event.pid for event in events if event.pid and event.kind != "plog"))
    return case
