"""The one result document. Every output is a function of it."""

from typing import Literal

from pydantic import Field

from analyzer.records.base import Line, Record
from analyzer.records.commands import Rerun, TableCommand
from analyzer.records.dumps import DumpAnalysis
from analyzer.records.provenance import Source, Suspect, Untraced, Window
from analyzer.records.vocabulary import Category, Cause, Lang, Mode, ModeStatus, Route, Status

DriftKind = Literal[
    "doc_wider",
    "doc_narrower",
    "header_wider",
    "header_narrower",
    "error_table_gap",
    "error_table_overclaim",
    "promotion_mismatch",
]


class Evidence(Line):
    role: Literal["root", "context"] = "context"


class Reading(Record):
    cause: Cause
    category: Category
    probability: float


class Drift(Record):
    api: str
    param: str | None = None
    soc: str
    kind: DriftKind
    dtypes: list[str] = []
    evidence: list[Line] = []
    confidence: float = 1.0
    note: str = ""


class Wording(Record):
    """A finding's sentences in one language."""

    lang: Lang
    summary: str
    reasoning: list[str] = []
    missing: list[str] = []
    advice: list[str] = []


class Label(Record):
    """A person's verdict, which replaced ours."""

    author: str = ""
    time: str = ""
    link: str | None = None
    note: str | None = None
    is_verdict: bool = Field(default=True, description="False where it gives only a link or a note")


class Finding(Record):
    cause: Cause
    category: Category
    operator_at_fault: bool | None
    confidence: float = Field(description="The probability that `cause` is right")
    ranking: list[Reading] = []
    modes: list[Mode] = []
    api: str | None = Field(default=None, description="The aclnn API that failed")
    codes: list[str] = Field(default=[], description="Error codes, the most telling first")
    facts: dict[str, str] = {}
    evidence: list[Evidence] = Field(default=[], description="The root first, then context")
    summary: str = Field(default="", description="What broke, in one sentence")
    reasoning: list[str] = Field(default=[], description="Why this owner: a sentence for each rule that fired")
    missing: list[str] = Field(default=[], description="Deciding evidence that is absent, and how to get it")
    advice: list[str] = []
    translation: Wording | None = Field(default=None, description="The same sentences in the other language")
    caused_by: str | None = None
    fingerprint: str
    signature: str | None = Field(default=None, description="The signature that matched the root; null if none did")
    message: str = Field(default="", description="The root without prefixes, pid and time: what signatures match")
    surroundings: list[Line] = Field(default=[], description="The log lines around the evidence, when asked for")
    drift: list[Drift] = []
    source: Source | None = Field(default=None, description="With an operator repository: what printed the root")
    untraced: Untraced | None = None
    dump: DumpAnalysis | None = None
    label: Label | None = None

    @property
    def root(self) -> Evidence:
        return self.evidence[0]

    def worded(self, lang: Lang) -> Wording:
        if self.translation and self.translation.lang == lang:
            return self.translation
        return Wording(
            lang=lang, summary=self.summary, reasoning=self.reasoning, missing=self.missing, advice=self.advice
        )


class Case(Record):
    name: str = Field(description="As the harness takes it. Cases with other inputs, or on other chips, may share it")
    variant: str | None = Field(default=None, description="What tells it from the other cases of its name")
    api: str | None = Field(default=None, description="The API under test")
    operator: str | None = Field(default=None, description="The operator under test, as tickets name it: Real")
    harness: str = Field(default="plain", description="ttk, pytest, unittest, gtest, ctest, junit or plain")
    classname: str | None = Field(default=None, description="As the harness's own JUnit XML would give it")
    test_name: str | None = Field(default=None, description="The `name` that goes with `classname`")
    status: Status
    flaky: bool = Field(default=False, description="It failed by its own fault, and passed when run again")
    failed_again: bool = Field(default=False, description="It was run again, and failed in the same way")
    reproduce: str | None = Field(default=None, description="The shell command that runs only this failed case")
    from_table: TableCommand | None = Field(default=None, description="Runs it from a table that holds `inputs`")
    unfinished: bool = Field(default=False, description="It began, and its run ended before it did")
    soc: str | None = Field(default=None, description="The chip that it ran on")
    modes: dict[Mode, ModeStatus] = {}
    findings: list[Finding] = []
    route: Route | None = Field(default=None, description="The ttk subcommand; null for a plain log")
    ttk_status: str | None = Field(default=None, description="What ttk itself said")
    notes: dict[Lang, list[str]] = Field(default={}, description="Why the status is not ttk's, and other remarks")
    dtypes: str | None = None
    shapes: str | None = None
    device: str | None = None
    started: str | None = Field(default=None, description="Local time, as 2026-11-10 20:03:21.102")
    inputs: dict[str, str] = Field(default={}, description="A failed case's row of the case table, by column")
    # Further inputs, and what was chosen to run them, such as the tiling key. They serve only to compare cases.
    traits: dict[str, str] = Field(default={}, exclude=True)

    @property
    def title(self) -> str:
        """Unique in a report."""
        return f"{self.name} [{self.variant}]" if self.variant else self.name


class Separator(Record):
    """What the failures of a group have that the same operator's passing cases lack."""

    feature: Literal["dtype", "shape", "mode", "device", "tiling_key", "block_dim", "kernel", "fusion"]
    operator: str
    text: dict[Lang, str]


class Group(Record):
    fingerprint: str
    cases: list[str] = Field(description="The first is the one to show; cascade victims come last")
    cause: Cause
    category: Category
    operator_at_fault: bool | None
    confidence: float
    operators: list[str] = []
    modes: list[Mode] = []
    separators: list[Separator] = []
    state: Literal["new", "ongoing"] | None = Field(default=None, description="Against a baseline or the history")
    first_seen: str | None = None
    known_issue: str | None = Field(default=None, description="The link of a known issue or a label")
    last_passed: str | None = Field(default=None, description="The latest run of the history in which its cases passed")
    suspects: list[Suspect] = Field(default=[], description="The commits that may have brought it, likeliest first")
    window: Window | None = None


class Unread(Record):
    file: str
    reason: str


class Run(Record):
    """What the logs say about the run as a whole."""

    inputs: list[str] = Field(default=[], description="The names of the analysed paths")
    started: str | None = Field(default=None, description="The earliest time in the logs")
    soc: str | None = None
    table: str | None = Field(default=None, description="ttk's -i")
    command: str | None = Field(default=None, description="The true command line, where a ticket or `run` kept it")
    commits: dict[str, str] = Field(default={}, description="The commit of each checkout when the run was made")
    flags: dict[str, str] = Field(
        default={}, description="ttk options recovered from the log, such as --dl and --plugin"
    )
    ticket: dict[str, str] = Field(
        default={}, description="The header fields of a pasted ticket, by their Chinese names"
    )
    versions: dict[str, str] = {}
    version_notes: dict[Lang, list[str]] = {}
    unnamed: dict[Status, int] = Field(default={}, description="Tests that a log only totals, and so are not cases")
    earlier_cases: int = Field(default=0, description="Cases left out, as only an earlier night's files show them")
    rerun_of: str | None = Field(default=None, description="The run of the history whose cases this one settled")
    exit_status: int | None = Field(default=None, description="Of the command, under `run`; 128 + N for signal N")
    files: int = 0
    binary_files: int = 0
    bytes: int = 0
    digest: str = Field(default="", description="Equal for two analyses of the same run, whatever the knowledge")
    knowledge: str = Field(default="", description="A digest of the signatures and the model that gave the verdicts")

    @property
    def identity(self) -> str:
        """Equal wherever the run is analysed. Logs that hold no time can be equal on two nights; then names tell."""
        return f"{self.digest} {self.started or self.inputs}"


class Assignee(Record, extra="forbid"):
    developer: str = ""
    pl: str = ""


class Owners(Record, extra="forbid"):
    """Who takes a ticket, from the settings."""

    operator: dict[str, Assignee] = {}
    category: dict[Category, Assignee] = {}

    def of(self, operator: str | None, finding: Finding | Group) -> Assignee:
        """The operator's people, unless the operator is cleared and the category has its own."""
        own, shared = self.operator.get(operator or ""), self.category.get(finding.category)
        return (shared or own if finding.operator_at_fault is False else own or shared) or Assignee()


class Report(Record):
    schema_version: int = 1
    lang: Lang = "en"
    run: Run = Field(default_factory=Run)
    cases: list[Case] = []
    groups: list[Group] = Field(default=[], description="Most important first")
    gone: list[Group] = Field(default=[], description="The baseline's groups that this run does not have")
    reruns: list[Rerun] = []
    unread: list[Unread] = []
    owners: Owners = Field(default_factory=Owners)

    def members(self) -> dict[str, list[tuple[Case, Finding]]]:
        """For each group's fingerprint, its cases with their findings, in the group's order."""
        found: dict[tuple[str, str], list[tuple[Case, Finding]]] = {}
        for case in self.cases:
            for finding in case.findings:
                found.setdefault((finding.fingerprint, case.name), []).append((case, finding))
        return {
            group.fingerprint: [each for name in group.cases for each in found.pop((group.fingerprint, name), ())]
            for group in self.groups
        }

    def examples(self) -> dict[str, tuple[Case, Finding]]:
        """For each group's fingerprint, the case and finding that stand for it."""
        return {fingerprint: members[0] for fingerprint, members in self.members().items() if members}
