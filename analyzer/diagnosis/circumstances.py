"""What the rules of blame ask about a failure: whose part failed, in which modes, and whether eager ran."""

from msgspec import Struct

from analyzer.knowledge.operators import (
    is_auxiliary,
    mentions,
    moves_data,
    operator_name,
    same_operator,
)
from analyzer.ranking.diagnosis import Diagnosis
from analyzer.records.lazy import cached_property
from analyzer.records.tests import Test
from analyzer.records.vocabulary import GRAPH_MODES, Mode, ModeStatus
from analyzer.records.wording import Text, say
from analyzer.signatures.ids import HARNESS, KERNEL_HANG
from analyzer.signatures.schema import Signature

_STAND_INS: dict[str, "str | Text"] = {
    key: say(f"stand_in.{key}") for key in ("api", "op", "kernel", "subject", "operator", "modes")
}
_KERNEL_TIMEOUT_CODES = ("507014", "507034")


def plog_path(test: Test, diagnosis: Diagnosis) -> str:
    pid = diagnosis.root.pid or next(iter(test.pids), "<pid>")
    return f"~/ascend/log/debug/plog/plog-{pid}_*.log"


class Circumstances(Struct, dict=True):
    test: Test
    diagnosis: Diagnosis
    modes: dict[Mode, ModeStatus] = {}
    golden_replaced: bool = False

    @cached_property
    def eager_ran(self) -> bool:
        """Whether the eager call raised nothing, whatever values it gave."""
        compared = any(failure.comparison and failure.step.mode == "eager" for failure in self.test.failures)
        return compared or self.modes.get("eager", "failed") != "failed"

    @cached_property
    def tested(self) -> str | None:
        """The API or operator under test, where the input states it."""
        return self.test.api or self.test.operator

    @cached_property
    def presumed(self) -> str | None:
        """The same, or else what the case's name suggests."""
        return self.tested or self.test.likely_operator

    @cached_property
    def named(self) -> list[str]:
        """What the log says failed. For a device fault, only the kernel counts."""
        facts = self.diagnosis.facts
        return [facts[key] for key in (("kernel",) if self.on_device else ("api", "op", "kernel")) if key in facts]

    @cached_property
    def on_device(self) -> bool:
        cause = self.diagnosis.cause
        if cause == "timeout":
            codes = self.diagnosis.facts.get("codes", "")
            return self.diagnosis.is_from(KERNEL_HANG) or any(code in codes for code in _KERNEL_TIMEOUT_CODES)
        return cause == "kernel_fault"

    @cached_property
    def is_own(self) -> bool | None:
        """Whether what failed is the operator under test; None if the log does not say."""
        launched = [part for kernel in self.test.kernels for part in kernel.split("_") if not is_auxiliary(part)]
        own = [name for name in (self.presumed, *launched) if name]
        if any(same_operator(name, other) for name in self.named for other in own):
            return True
        if self.only_auxiliary and self.tested and moves_data(self.tested):
            return None
        if self.test.layer in ("aclnn", "kernel", "graph"):  # nothing else runs there
            return not self.only_auxiliary
        if self.named:
            is_known = self.tested or (self.names_api and (self.presumed or "").startswith("aclnn"))
            return False if is_known or self.only_auxiliary else None
        return True if self._is_mentioned() else None

    def _is_mentioned(self) -> bool:
        if not self.presumed or self.on_device:
            return False
        lines = (line.entry for line in self.diagnosis.errors[:30] if line.entry.kind in ("cann", "plog"))
        return any(mentions(f"{line.origin} {line.message}", self.presumed) for line in lines)

    @property
    def names_api(self) -> bool:
        return bool(self.named) and self.named[0].startswith("aclnn")

    @property
    def only_auxiliary(self) -> bool:
        return bool(self.named) and all(map(is_auxiliary, self.named))

    @cached_property
    def in_graph(self) -> bool:
        modes = self.diagnosis.modes
        return self.test.layer == "framework" and bool(modes) and all(mode in GRAPH_MODES for mode in modes)

    @property
    def was_running(self) -> bool:
        """Whether the worker was building or executing the operator."""
        return bool(self.diagnosis.modes or self.diagnosis.stage == "run")

    @cached_property
    def signatures(self) -> list[Signature]:
        """The root's, then the harness's own announcements of the failure, which say what it was doing."""
        found = (match.signature for line in self.diagnosis.errors[:30] for match in line.matches)
        announced = [
            each for each in found if each.id.startswith(HARNESS) and each.cause in (None, self.diagnosis.cause)
        ]
        return [self.diagnosis.signature, *announced] if self.diagnosis.signature else announced

    @cached_property
    def values(self) -> dict[str, "str | Text"]:
        """What a sentence may name."""
        facts = self.diagnosis.facts
        values = _STAND_INS.copy()
        if subject := next(iter(self.named), None) or (self.tested if self.is_own or not self.in_graph else None):
            values |= {"api": subject, "op": subject, "subject": subject}
        if self.tested:
            values["operator"] = operator_name(self.tested)
        if self.diagnosis.modes:
            values["modes"] = "/".join(self.diagnosis.modes).upper()
        at = say("reason.at_frame", facts, source=facts["frame_source"]) if "frame_source" in facts else ""
        return (
            values
            | facts
            | {"phase": self.diagnosis.phase or "", "plog": plog_path(self.test, self.diagnosis), "at": at}
        )

    def say(self, key: str, **more: "str | Text") -> Text:
        return say(key, self.values, **more)

    def eager_sentence(self) -> list[Text]:
        if self.test.modes.get("eager") == "passed":
            return [self.say("reason.eager_passed")]
        return [self.say("reason.eager_ran")] if self.eager_ran else []
