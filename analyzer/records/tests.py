"""What a harness hands to the diagnosis: its tests, and the evidence of those that went wrong."""

from typing import Any, Literal

from msgspec import Struct

from analyzer.records.dumps import DumpFile, Examination, LoggedOutput
from analyzer.records.entries import Entry
from analyzer.records.vocabulary import MODES, Cause, Mode, ModeStatus, Route, Status
from analyzer.records.wording import Text

Stage = Literal["setup", "golden", "run", "compare"]
# How a test reaches its operator: through torch or the like, by its aclnn API, as a GE graph, or by its kernel.
Layer = Literal["framework", "aclnn", "graph", "kernel"]
# Why an error may be no failure: the harness or the job passed; the program went on with its work; or it is what a
# requested stop or an earlier failure brings with it.
Excuse = Literal["verdict", "work", "aftermath"]

NO_VERDICT = "no verdict"  # the problem of a test that began and never ended


class Step(Struct, frozen=True):
    """What a test was doing."""

    mode: Mode | None = None
    stage: Stage | None = None
    phase: str | None = None  # the harness's own word for it


class Difference(Struct):
    """One element that a harness lists as wrong. The values are as printed."""

    entry: Entry
    index: int
    expected: str
    actual: str

    def numbers(self) -> tuple[complex, complex] | None:
        """Expected and actual."""
        texts = [text.partition("(")[0] or text for text in (self.expected, self.actual)]
        try:
            expected, actual = (complex({"True": "1", "False": "0"}.get(text, text)) for text in texts)
        except ValueError:
            return None
        return expected, actual


class Comparison(Struct):
    """What a harness logged of values that differ from the golden."""

    result: Entry  # the line that gives the comparison's result
    context: list[Entry] = []
    differences: list[Difference] = []
    matched: float | None = None  # per cent of the elements
    sizes: str | None = None  # "6 vs 8", where the element counts differ
    elements: int | None = None
    metrics: list[dict[str, Any]] = []  # for each failed output, its figures by name
    input_ranges: str = ""
    golden: str | None = None  # where it is not the API under test
    outputs: list[LoggedOutput] = []
    golden_dtypes: str = ""
    dumps: list[DumpFile] = []  # that may be this comparison's, the likeliest first
    examination: Examination | None = None


class Declared(Struct):
    """A cause that the harness knows without reading a message. It stands unless an entry names another."""

    cause: Cause
    entry: Entry
    problem: str  # equal for the same problem in any test; it enters the fingerprint
    confidence: float = 0.6
    summary: Text | None = None
    missing: list[Text] = []
    advice: list[Text] = []
    overrules: frozenset[Cause] = frozenset()  # causes that its entries may seem to name


class Failure(Struct, eq=False):
    """The evidence of one test in one mode."""

    test: str = ""  # its name, whose words are no evidence
    step: Step = Step()
    entries: list[Entry] = []  # what the failing work itself printed
    plog: list[Entry] = []  # quoted by the harness, or joined by pid and time
    nearby: list[Entry] = []  # output that may be this test's; it counts where the entries give no reason
    declared: Declared | None = None
    comparison: Comparison | None = None
    time: str | None = None  # when it was reported
    start: str | None = None  # when the failing work began; with it, the plog lines are surely its own
    end: str | None = None
    had_stale_lines: bool = False  # lines of earlier work were quoted with it, and left out
    has_golden: bool = False  # the harness builds the inputs and the golden, so a message may be about those
    is_outlived: bool = False  # the work went on and passed, so only proof makes this a failure
    excuse: Excuse = "verdict"  # of one that is outlived
    is_whole_log: bool = False  # it may hold several failures, or none


class Test(Struct, eq=False):
    __test__ = False  # not for pytest to collect

    name: str
    harness: str
    status: Status | None  # the harness's verdict; None where only the failures can tell
    failures: list[Failure] = []  # in order of occurrence
    fallback: Failure | None = None  # explains a failed test whose failures do not
    reproduce: str | None = None
    classname: str | None = None  # with `test_name`, its id in JUnit XML
    test_name: str | None = None
    source: str | None = None  # the file that defines it
    program: str | None = None  # the binary, script or folder that it belongs to
    variant: str | None = None  # what tells it from other tests of its name
    notes: list[Text] = []
    files: tuple[str, ...] = ()  # that show it
    was_read_whole: bool = True  # if not, it is listed only where it failed
    is_listed_if_clean: bool = True  # false for the output outside a log's tests
    identity: tuple[str, ...] = ()  # what tells this attempt from any other night's, whichever files show it

    layer: Layer | None = None  # None where no operator is under test
    api: str | None = None
    operator: str | None = None  # where the input states it
    likely_operator: str | None = None  # what the test's name suggests
    operator_is_inferred: bool = False  # `layer`, `api` and `operator` too come from its name
    kernels: list[str] = []  # that it launched without failing
    dtypes: str | None = None
    shapes: str | None = None
    inputs: dict[str, str] = {}
    traits: dict[str, str] = {}  # as `Case.traits`
    input_lines: list[Entry] = []  # that show its dtypes
    expects_rejection: bool = False
    gave_output: bool = False

    modes: dict[Mode, ModeStatus] = {}
    mode_order: tuple[Mode, ...] = MODES
    mode_lines: dict[Mode, Entry] = {}  # each mode's result
    status_line: Entry | None = None
    closing_line: Entry | None = None  # the exit status, or the CI server's last word
    status_text: str | None = None  # the harness's own word
    route: Route | None = None  # only shown
    last_step: Step | None = None  # where its output stops

    soc: str | None = None
    device: str | None = None
    started: str | None = None
    ended: str | None = None
    turn: tuple[str, int] | None = None  # a folder, and its run's place among that folder's, where times are lacking
    pids: tuple[int, ...] = ()
    workers: tuple[str, ...] = ()  # the processes that ran it and go on to run other tests
    used_device: bool = False  # the device was in order when it ended
    memory_warning: Entry | None = None  # that the host was short of memory before it ended

    def has_more_than_a_verdict(self) -> bool:
        shown = self.failures or self.fallback or self.notes or self.layer or self.route or self.status_text
        return bool(shown or self.used_device)

    def lacks_verdict(self) -> bool:
        declared = (each.declared for each in (*self.failures, self.fallback) if each and each.declared)
        return any(each.problem.startswith(NO_VERDICT) for each in declared)

    def comparisons(self) -> list[tuple[Mode | None, Comparison]]:
        if not (self.failures or self.fallback):
            return []
        return [
            (each.step.mode, each.comparison) for each in (*self.failures, self.fallback) if each and each.comparison
        ]
