"""What the rules of blame ask about a failure: whose part failed, in which modes, and whether eager ran."""

from functools import cached_property

from msgspec import Struct

from analyzer.cases.outcome import Outcome
from analyzer.cases.record import CaseRecord
from analyzer.diagnosis.landmarks import KERNEL_HANG, is_from
from analyzer.diagnosis.operators import (
    is_auxiliary,
    mentions,
    moves_data,
    operator_in_case_name,
    operator_name,
    same_operator,
)
from analyzer.diagnosis.roots import Verdict
from analyzer.records import lazy
from analyzer.records.vocabulary import Mode
from analyzer.records.wording import Text, say
from analyzer.signatures.schema import Signature

GRAPH_MODES: tuple[Mode, ...] = ("aclgraph", "cst", "dyn")

_STAND_INS = ("api", "op", "kernel", "subject", "operator", "modes")
_KERNEL_TIMEOUT_CODES = ("507014", "507034")
_RUNNING_PHASE = lazy.pattern("Profiling|Execute|Compilation|Tiling")


def plog_path(case: CaseRecord, verdict: Verdict) -> str:
    pid = verdict.root.pid or next(iter(case.pids), "<pid>")
    return f"~/ascend/log/debug/plog/plog-{pid}_*.log"


class Circumstances(Struct, dict=True):
    case: CaseRecord
    outcome: Outcome
    verdict: Verdict
    eager_ran: bool = False
    golden_replaced: bool = False

    @cached_property
    def tested(self) -> str | None:
        """The API or operator under test, where the input states it."""
        return self.case.api or self.case.context.get("operator")

    @cached_property
    def presumed(self) -> str | None:
        """The same, or else what the case's name suggests."""
        return self.tested or (operator_in_case_name(self.case.name) if self.case.is_named else None)

    @cached_property
    def named(self) -> list[str]:
        """What the log says failed. For a device fault, only the kernel counts."""
        facts = self.verdict.facts
        return [facts[key] for key in (("kernel",) if self.on_device else ("api", "op", "kernel")) if key in facts]

    @cached_property
    def on_device(self) -> bool:
        cause = self.verdict.cause
        if cause == "timeout":
            codes = self.verdict.facts.get("codes", "")
            return is_from(self.verdict, KERNEL_HANG) or any(code in codes for code in _KERNEL_TIMEOUT_CODES)
        return cause == "kernel_fault"

    @cached_property
    def is_own(self) -> bool | None:
        """Whether what failed is the operator under test; None if the log does not say."""
        launched = [part for kernel in self.outcome.kernels for part in kernel.split("_") if not is_auxiliary(part)]
        own = [name for name in (self.presumed, *launched) if name]
        if any(same_operator(name, other) for name in self.named for other in own):
            return True
        if self.only_auxiliary and self.tested and moves_data(self.tested):
            return None
        if self.case.route in ("aclnn", "kernel", "geir"):  # nothing else runs there
            return not self.only_auxiliary
        if self.named:
            is_known = self.tested or (self.names_api and self.case.name.startswith("aclnn"))
            return False if is_known or self.only_auxiliary else None
        return True if self._is_mentioned() else None

    def _is_mentioned(self) -> bool:
        if not self.presumed or self.on_device:
            return False
        lines = (clue.event for clue in self.verdict.clues[:30] if clue.weight and clue.event.kind in ("cann", "plog"))
        return any(mentions(f"{line.origin} {line.message}", self.presumed) for line in lines)

    @property
    def names_api(self) -> bool:
        return bool(self.named) and self.named[0].startswith("aclnn")

    @property
    def only_auxiliary(self) -> bool:
        return bool(self.named) and all(map(is_auxiliary, self.named))

    @cached_property
    def in_graph(self) -> bool:
        modes = self.verdict.modes
        return self.case.route == "e2e" and bool(modes) and all(mode in GRAPH_MODES for mode in modes)

    @property
    def was_running(self) -> bool:
        """Whether the worker was building or executing the operator."""
        return bool(self.verdict.modes or _RUNNING_PHASE.search(self.verdict.phase or ""))

    @cached_property
    def signatures(self) -> list[Signature]:
        """The root's, then ttk's own announcements of the failure, which say what it was doing."""
        found = (match.signature for clue in self.verdict.clues[:30] if clue.weight for match in clue.meaning.matches)
        announced = [each for each in found if each.component == "ttk" and each.cause in (None, self.verdict.cause)]
        return [self.verdict.signature, *announced] if self.verdict.signature else announced

    @cached_property
    def values(self) -> dict[str, "str | Text"]:
        """What a sentence may name."""
        facts = self.verdict.facts
        values: dict[str, str | Text] = {key: say(f"stand_in.{key}") for key in _STAND_INS}
        if subject := next(iter(self.named), None) or (self.tested if self.is_own or not self.in_graph else None):
            values |= {"api": subject, "op": subject, "subject": subject}
        if self.tested:
            values["operator"] = operator_name(self.tested)
        if self.verdict.modes:
            values["modes"] = "/".join(self.verdict.modes).upper()
        at = say("reason.at_frame", facts, source=facts["frame_source"]) if "frame_source" in facts else ""
        return (
            values | facts | {"phase": self.verdict.phase or "", "plog": plog_path(self.case, self.verdict), "at": at}
        )

    def say(self, key: str, **more: "str | Text") -> Text:
        return say(key, self.values, **more)

    def eager_sentence(self) -> list[Text]:
        if self.outcome.modes.get("eager") == "passed":
            return [self.say("reason.eager_passed")]
        return [self.say("reason.eager_ran")] if self.eager_ran else []
