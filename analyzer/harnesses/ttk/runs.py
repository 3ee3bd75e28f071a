"""One start of ttk, with its plan, its end and its own records. Finds them in the consoles."""

from collections import defaultdict
from functools import lru_cache
from os.path import commonprefix

from msgspec import Struct, field

from analyzer.harnesses.ttk.events import Event, RunFact
from analyzer.harnesses.ttk.file import TtkFile
from analyzer.logs.file import InputFile
from analyzer.records.times import shifted

WINDING_UP = 30  # seconds for which a worker may go on logging after its result, or after the run's end
LONGEST_PAUSE = 6 * 3600  # seconds without a record after which another night has begun

_OPENINGS = ("route", "began")


class TtkRun(Struct, eq=False):
    """Without a console it is the rows of a result table, or the logs that were written without a long pause."""

    folder: str  # of the checkout, as far as it is known
    consoles: list[InputFile] = []
    pid: int | None = None  # of the main process
    facts: dict[str, RunFact] = {}
    goldens: dict[str, str] = {}  # the plugin file that gave an API's golden
    cases: dict[str, list[Event]] = field(default_factory=lambda: defaultdict(list))
    unnamed: list[Event] = []  # its records that name no case
    reported: dict[str, Event] = {}  # the main process's verdict on each case
    table: InputFile | None = None  # of results
    rows_after: int = 0  # how many later runs appended their rows to that table
    first: str | None = None  # the times of its earliest and latest records
    last: str | None = None
    is_leftover_if_old: bool = False  # ttk itself leaves such files for the next night to find
    has_case_logs: bool = False

    def fact(self, name: str) -> str | None:
        return self.facts[name].facts[name] if name in self.facts else None

    @property
    def has_start(self) -> bool:
        return "route" in self.facts or "began" in self.facts

    @property
    def has_end(self) -> bool:
        return "ended" in self.facts or "validated" in self.facts

    def add(self, event: Event) -> None:
        if event.kind == "run" and isinstance(event, RunFact):
            self.facts = dict.fromkeys(event.facts, event) | self.facts
            if "golden" in event.facts:
                self.goldens[event.facts["golden_of"]] = event.facts["golden"]
        elif event.case:
            self.cases[event.case].append(event)
            if event.kind == "finished":
                self.reported[event.case] = event
        else:
            self.unnamed.append(event)
        if time := event.logged:
            if not self.last or time > self.last:
                self.last = time
            if not self.first or time < self.first:
                self.first = time

    def take_in(self, other: "TtkRun") -> None:
        """The same run, as another file shows it."""
        self.consoles += other.consoles
        self.is_leftover_if_old |= other.is_leftover_if_old
        for event in [*other.facts.values(), *other.reported.values()]:
            self.add(event)

    def forget_records(self) -> None:
        """Its facts are still needed, for the commands."""
        self.cases, self.reported, self.unnamed, self.consoles, self.table = {}, {}, [], [], None

    def period(self) -> tuple[str, str]:
        """When a record can be its own. Where its start or its end is not shown, it may have gone on for long."""
        first, last = self.first or "", self.last or ""
        start = first if self.has_start else shifted(first, -LONGEST_PAUSE)
        return start, shifted(last, WINDING_UP if self.has_end else LONGEST_PAUSE)


def folder_of(name: str) -> str:
    return name[: name.rfind("/") + 1]


def is_related(folder: str, other: str) -> bool:
    return folder.startswith(other) or other.startswith(folder)


@lru_cache(maxsize=4096)
def closeness(folder: str, other: str) -> tuple[int, int]:
    shared = commonprefix([folder, other])  # noqa: RUF071 - only whole names end in a slash
    return shared.count("/"), -abs(folder.count("/") - other.count("/"))


def shapes_run(event: Event) -> bool:
    return event.main_pid is not None and event.kind in ("run", "finished")


def runs_in(file: InputFile, part: TtkFile) -> list[TtkRun]:
    """Each main process that wrote in this log. Runs may follow one another in it, or be interleaved."""
    runs: list[TtkRun] = []
    current: dict[int | None, TtkRun] = {}
    for event in filter(shapes_run, part.events):
        run = current.get(event.main_pid)
        if not run or (isinstance(event, RunFact) and _starts_again(run, event)):
            runs.append(run := TtkRun(folder_of(file.name), [file], event.main_pid))
            current[event.main_pid] = run
        run.add(event)
    for run in runs[:-1]:
        run.is_leftover_if_old = True
    return runs


def _starts_again(run: TtkRun, event: RunFact) -> bool:
    """A container gives every run the same pid."""
    opening = next((name for name in _OPENINGS if name in event.facts), None)
    if opening in run.facts:
        return run.facts[opening].logged != event.logged
    return opening is not None and (run.has_end or bool(run.reported))


def without_copies(runs: list[TtkRun]) -> dict[TtkRun, TtkRun]:
    """For each run, the one that stands for it: the older ttk writes a run to several logs beside its console."""
    standing: dict[TtkRun, TtkRun] = {}
    seen: dict[tuple[str, int | None, str | None], TtkRun] = {}
    for run in sorted(runs, key=lambda run: -len(run.facts)):
        marks = [(run.folder, run.pid, event.logged) for event in run.facts.values()]
        first = next((seen[mark] for mark in marks if mark in seen and _may_be_one(seen[mark], run)), run)
        standing[run] = first
        seen.update((mark, first) for mark in marks if mark not in seen)
        if first is not run:
            first.take_in(run)
    return _with_pieces_joined(standing)


def _with_pieces_joined(standing: dict[TtkRun, TtkRun]) -> dict[TtkRun, TtkRun]:
    """A console that was rotated or split shows one run in several files."""
    latest: dict[tuple[str, int | None], TtkRun] = {}
    joined: dict[TtkRun, TtkRun] = {}
    for run in sorted(dict.fromkeys(standing.values()), key=lambda run: run.first or ""):
        before = latest.setdefault((run.folder, run.pid), run)
        paused_at, is_open = before.last or "", "total" not in before.facts and not run.has_start
        if before is not run and is_open and paused_at <= (run.first or "") <= shifted(paused_at, LONGEST_PAUSE):
            before.take_in(run)
            joined[run] = before
        else:
            latest[run.folder, run.pid] = run
    return {run: joined.get(first, first) for run, first in standing.items()}


def _may_be_one(run: TtkRun, other: TtkRun) -> bool:
    differs = any(run.fact(name) != other.fact(name) for name in run.facts.keys() & other.facts.keys() - {"ended"})
    fewer, more = sorted((run.reported.keys(), other.reported.keys()), key=len)
    return not differs and fewer <= more
