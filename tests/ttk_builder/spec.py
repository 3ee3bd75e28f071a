"""The description of a run: its options, its cases and what becomes of each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

# In the order that each route runs them.
ROUTE_MODES = {
    "e2e": ("eager", "aclgraph", "cst", "dyn"),
    "aclnn": ("aclnn",),
    "kernel": ("dyn", "cst", "bin"),
    "geir": ("cst", "dyn"),
}
_DEFAULT_APIS = {"e2e": "torch.add", "aclnn": "aclnnAdd", "kernel": "add", "geir": "add"}


class Frame(NamedTuple):
    file: str
    line: int
    function: str
    source: str


@dataclass(frozen=True)
class Passes:
    precision: str = "100.0%"


@dataclass(frozen=True)
class Differs(Passes):
    """The values pass, but repeated runs have different MD5 sums. Only aclnn fails the case for it."""


@dataclass(frozen=True)
class WritesOutOfBounds(Passes):
    """Kernel route only. `precision_status` stays PASS."""


@dataclass(frozen=True)
class WrongValues:
    precision: str = "50.0%"  # "6 vs 8" is a size mismatch
    differences: Sequence[tuple[int, float, float]] = ((3, 0.5, 0.75), (1, 1.0, 1.25))  # index, expected, actual
    metrics: dict | None = None  # of output 0; by default mix_tolerance's, worked out from the above


@dataclass(frozen=True)
class Raises:
    text: str
    type: str = "RuntimeError"
    frames: Sequence[Frame] = ()  # below ttk's own
    plog: Sequence[str] = ()  # appended to the worker's plog, where later failures of that pid find them too
    stage: str = "call"  # or tiling, compile, device: outside e2e each is reported in its own way
    then: Raises | None = None  # what every later call of this pid meets
    delay: float = 0.6  # seconds between CANN's stamp and ttk's record


@dataclass(frozen=True)
class NoBackend:
    """torchair cannot be set up: cst and dyn of e2e, with no traceback."""

    text: str


@dataclass(frozen=True)
class Crashes:
    signal: int = 11
    plog: Sequence[str] = ()


@dataclass(frozen=True)
class TimesOut:
    plog: Sequence[str] = ()


@dataclass(frozen=True)
class NeverFinishes:
    """The run is killed while this case is running: no row, no summary, no later case on this worker."""


Outcome = Passes | WrongValues | Raises | NoBackend | Crashes | TimesOut | NeverFinishes


@dataclass(frozen=True)
class Invalid:
    code: str = "DTYPES_COUNT_MISMATCH"
    message: str = "[<case>] tensor_dtypes top-level count (3) != tensor_view_shapes count (2)"  # "" logs nothing


@dataclass(frozen=True)
class Raw:
    """One more record, written when the case enters `phase`."""

    message: str
    level: str = "ERROR"
    phase: str = "OnGenInput"
    source: str = "worker.py:300"


@dataclass
class Case:
    name: str
    api: str = ""  # by default the route's spelling of Add
    dtypes: tuple[str, ...] = ("float16",)
    shapes: tuple[tuple[int, ...], ...] = ((2, 3),)
    attributes: dict = field(default_factory=dict)
    data_range: tuple[float, float] = (-1.0, 1.0)
    remark: str = ""
    device: int | None = None  # by default the first worker that is free takes the case
    outcome: Outcome = field(default_factory=Passes)  # of every mode that is not named below
    eager: Outcome | None = None
    aclgraph: Outcome | None = None
    cst: Outcome | None = None
    dyn: Outcome | None = None
    bin: Outcome | None = None
    aclnn: Outcome | None = None
    golden: Raises | str | None = None  # it raises, or is "UNSUPPORTED" or "SUPPRESSED"
    golden_dtypes: tuple[str, ...] | None = None
    inputs: Raises | None = None  # generating the inputs raises
    escapes: Raises | None = None  # an exception escapes the worker's own handler
    invalid: Invalid | None = None
    extra: Sequence[Raw] = ()
    backward: bool = False  # the table's API ends in .backward, which ttk drops from all that it writes
    device_ids: str = ""  # as in the table: "0" or "0,1"
    columns: dict = field(default_factory=dict)  # that ttk does not know; only the case table has them
    tiling_key: int = 0  # kernel
    block_dim: int = 8  # kernel
    fusion: str = ""  # geir: "PassA:hit=1,effect=1"
    kind: str = ""  # never written; for the test's own use

    def outcome_of(self, mode):
        return getattr(self, mode) or self.outcome


@dataclass
class Run:
    cases: Sequence[Case]
    generation: str = "B"
    route: str = "e2e"
    modes: Sequence[str] = ()  # by default the route's first, and any that a case names
    workers: int = 1  # --pc
    devices: int = 1
    dl: int = 0
    plugin: str = ""
    xpu_perf: bool = False
    backend: str = "npu"  # "cpu": the NPU probe fails, and graph modes are skipped
    proc_timeout: int = 60
    metrics: bool = True  # False leaves `precision_metrics` empty
    single_log: bool = False  # generation A's --single-log
    inputs_first: bool = False  # generation A's --csv-preserve
    colour: bool = False  # the console was a terminal
    soc: str = "Ascend910B3"
    table: str = "cases.csv"
    started: str = "2026-11-10 20:00:00"
    pid: int = 41000  # the main process; workers count up from it
    debug_lines: int = 2  # DEBUG filler in each phase
    only: Sequence[str] = ()  # -t
    binary: str = ""  # kernel: "release"; geir: "true"; e2e: "false"
    sheet: str = ""  # of a table that ends in .xlsx
    output: str = ""  # -o
    console: str = "console.log"
    rounds: int = 1  # --rerun=N
    degraded: Sequence[str] = ()  # the cases that the rounds' statistics fail
    killed_after: int | None = None  # milliseconds; nothing later is written

    def selected(self):
        """The cases that run, each once a round."""
        by_name = {case.name: case for case in self.cases}
        cases = [by_name[name] for name in self.only] or list(self.cases)
        if self.rounds == 1:
            return cases
        return [replace(case, name=f"{case.name}__rc{turn}") for case in cases for turn in range(self.rounds)]

    def named_after_table(self, ending):
        sheet = "".join(f"%{ord(c):02X}" if c in '\\/:*?"<>| %' else c for c in self.sheet)
        if self.generation == "A":
            sheet = "".join("_" if c in '\\/:*?"<>| ' else c for c in self.sheet)
        return self.table.rpartition(".")[0] + (f"_{sheet}" if sheet else "") + ending

    def enabled_modes(self):
        known = ROUTE_MODES[self.route]
        named = {mode for mode in known for case in self.cases if getattr(case, mode)}
        wanted = set(self.modes) or {known[0], *named}
        if not wanted <= set(known):
            raise ValueError(f"{self.route} has only the modes {known}")
        return tuple(mode for mode in known if mode in wanted)

    def api_of(self, case):
        return case.api or _DEFAULT_APIS[self.route]
