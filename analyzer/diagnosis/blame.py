"""The rules of blame. The cause comes from the message; who must act comes from the circumstances."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from analyzer.cases.outcome import Outcome
from analyzer.cases.record import CaseRecord
from analyzer.diagnosis.operators import activity_of, is_auxiliary, operator_name, same_operator
from analyzer.diagnosis.roots import Verdict
from analyzer.diagnosis.wording import Text, say
from analyzer.records.vocabulary import ARGUMENT_CAUSES, CATEGORY_NAMES, Category, Cause

# Who usually acts on each cause, likeliest first, when no rule decides.
USUAL: dict[Cause, tuple[Category, ...]] = {
    **dict.fromkeys(ARGUMENT_CAUSES, ("caller", "operator", "documentation")),
    "op_missing": ("environment", "operator", "framework"),
    "tiling_failed": ("operator", "caller"),
    "compile_failed": ("operator", "environment"),
    "graph_unsupported": ("framework", "caller"),
    "capture_violation": ("framework", "caller"),
    "kernel_fault": ("operator", "caller", "framework"),
    "out_of_memory": ("environment",),
    "timeout": ("operator", "environment"),
    "communication": ("environment", "caller", "hardware"),
    "device_unavailable": ("environment",),
    "version_skew": ("environment",),
    "install_incomplete": ("environment",),
    "precision_mismatch": ("operator", "golden"),
    "nondeterminism": ("operator", "caller"),
    "process_crash": ("operator", "framework", "environment"),
    "golden_error": ("golden",),
    "case_invalid": ("caller",),
    "unknown": ("unknown",),
}
_GRAPH_MODES = ("aclgraph", "cst", "dyn")
_FRAMEWORK_WORK = ("copying_inputs", "converting", "tracing")
_SIZE = re.compile(r"(\d[\d.]*) ?([KMGTPE]?)i?B", re.IGNORECASE)


@dataclass
class Blame:
    categories: tuple[Category, ...]  # who must act, then the runners-up
    operator_at_fault: bool | None
    reasoning: list[Text] = field(default_factory=list)
    advice: list[Text] = field(default_factory=list)
    missing: list[Text] = field(default_factory=list)
    is_own: bool = False  # the tested operator's own API, kernel, result or golden failed
    is_rejection: bool = False  # an operator repository could settle it


@dataclass
class Circumstances:
    case: CaseRecord
    outcome: Outcome
    verdict: Verdict
    eager_ran: bool = False
    golden_replaced: bool = False

    @cached_property
    def tested(self) -> str | None:
        return self.case.api or self.case.context.get("operator")

    @cached_property
    def named(self) -> list[str]:
        """What the log says failed. For a device fault, only the kernel counts."""
        facts = self.verdict.facts
        return [facts[key] for key in (("kernel",) if self.on_device else ("api", "op", "kernel")) if key in facts]

    @property
    def on_device(self) -> bool:
        signature = self.verdict.signature
        is_kernel_hang = signature and signature.id.startswith(("device.", "ttk.kernel"))
        return self.verdict.cause == "kernel_fault" or (self.verdict.cause == "timeout" and bool(is_kernel_hang))

    @cached_property
    def is_own(self) -> bool | None:
        """Whether what failed is the operator under test; None if the log does not say."""
        if self.case.route in ("kernel", "aclnn", "geir") and not (self.named and self._only_auxiliary):
            return True  # nothing else runs there
        if not self.named:
            return None
        launched = [part for kernel in self.outcome.kernels for part in kernel.split("_") if not is_auxiliary(part)]
        own = [self.tested, *launched] if self.tested else self.case.name.split("_")[:2]
        if any(same_operator(name, other) for name in self.named for other in own if other):
            return True
        return False if self.tested or self._only_auxiliary else None

    @property
    def _only_auxiliary(self) -> bool:
        return all(map(is_auxiliary, self.named)) and self.case.route != "aclnn"

    @property
    def in_graph(self) -> bool:
        modes = self.verdict.modes
        return self.case.route == "e2e" and bool(modes) and all(mode in _GRAPH_MODES for mode in modes)

    @cached_property
    def values(self) -> dict[str, "str | Text"]:
        facts = self.verdict.facts
        values: dict[str, str | Text] = {key: say(f"stand_in.{key}") for key in ("api", "op", "kernel")}
        subject = next(iter(self.named), None) or (self.tested if not self.in_graph else None)
        if subject:
            values |= {"api": subject, "op": subject}
        pid = self.verdict.root.pid or next(iter(self.case.pids), "<pid>")
        return (
            values
            | facts
            | {
                "subject": subject or say("stand_in.subject"),
                "operator": operator_name(self.tested) if self.tested else say("stand_in.operator"),
                "modes": "/".join(self.verdict.modes).upper() or "?",
                "phase": self.verdict.phase or "?",
                "plog": f"~/ascend/log/debug/plog/plog-{pid}_*.log",
                "at": say("reason.at_frame", facts, source=facts["frame_source"]) if "frame_source" in facts else "",
            }
        )

    def say(self, key: str, **more: "str | Text") -> Text:
        return say(key, self.values, **more)

    def eager_sentence(self) -> list[Text]:
        if self.outcome.modes.get("eager") == "passed":
            return [self.say("reason.eager_passed")]
        return [self.say("reason.eager_ran")] if self.eager_ran else []


def _test_setup(at: Circumstances) -> Blame | None:
    if at.verdict.cause == "case_invalid":
        return Blame(("caller",), False, [at.say("reason.case")])
    if at.verdict.cause == "golden_error" and not (at.verdict.signature and at.verdict.signature.owner):
        return Blame(("golden",), False, [at.say("reason.golden")], is_own=True)
    return None


def _declared(at: Circumstances) -> Blame | None:
    signature = at.verdict.signature
    if signature and signature.owner:
        reason = at.say("reason.owner", category=CATEGORY_NAMES[signature.owner])
        is_operator = signature.owner == "operator"
        at_fault = (at.is_own or None) if is_operator else False
        return Blame((signature.owner,), at_fault, [reason], is_own=is_operator and bool(at.is_own))
    return None


def _environment(at: Circumstances) -> Blame | None:
    if USUAL[at.verdict.cause] != ("environment",):
        return None
    facts = at.verdict.facts
    requested, capacity = _bytes(facts.get("requested", "")), _bytes(facts.get("capacity", ""))
    if requested > capacity > 0 or requested >= 1 << 40:
        return Blame(("caller", "operator"), None, [at.say("reason.oversized")], is_own=True)
    return Blame(("environment",), False, [at.say("reason.environment")])


def _bytes(size: str) -> float:
    match = _SIZE.search(size)
    try:
        return float(match[1]) * 1024.0 ** " KMGTPE".index(match[2].upper() or " ") if match else 0
    except ValueError:
        return 0


def _framework_work(at: Circumstances) -> Blame | None:
    frame = at.verdict.innermost_frame
    work = activity_of(frame) if frame and at.in_graph and not at.on_device else None
    if work not in _FRAMEWORK_WORK:
        work = at.verdict.cause if at.verdict.cause in ("graph_unsupported", "capture_violation") else None
    if not work or not at.case.is_ttk or not at.verdict.modes:
        return None
    reasoning = [at.say("reason.framework_work", work=say(f"work.{work}"))]
    if at.is_own is False:
        reasoning.append(at.say("reason.auxiliary" if is_auxiliary(at.named[0]) else "reason.other_api"))
    return Blame(("framework",), False, reasoning + at.eager_sentence(), [at.say("advice.framework")])


def _suspect(at: Circumstances) -> Blame | None:
    signature = at.verdict.signature
    if not signature or not signature.suspect:
        return None
    others = [category for category in USUAL[at.verdict.cause] if category not in (signature.suspect, "unknown")]
    refused_data = signature.role == "proof" and signature.suspect == "caller"
    reason = at.say(
        "reason.input_data" if refused_data else "reason.suspect", category=CATEGORY_NAMES[signature.suspect]
    )
    return Blame((signature.suspect, *others[:2]), None, [reason], is_own=bool(at.is_own))


def _wrong_result(at: Circumstances) -> Blame | None:
    cause, signature = at.verdict.cause, at.verdict.signature
    if not at.case.is_ttk:
        return None
    if cause == "nondeterminism" or (signature and "out-of-bounds" in signature.id and signature.component == "ttk"):
        reason = at.say("reason.runs_differ" if cause == "nondeterminism" else "reason.out_of_bounds")
        return Blame(("operator",), True, [reason], is_own=True)
    if cause != "precision_mismatch":
        return None
    if at.golden_replaced:
        return Blame(("golden", "operator"), None, [at.say("reason.golden_replaced")], is_own=True)
    if at.in_graph and at.outcome.modes.get("eager") == "passed":
        reasoning, advice = [at.say("reason.graph_values")], [at.say("advice.graph_path")]
        return Blame(("operator", "framework"), True, reasoning, advice, is_own=True)
    return Blame(("operator",), True, [at.say("reason.wrong_values")] if at.verdict.modes else [], is_own=True)


def _graph_against_eager(at: Circumstances) -> Blame | None:
    cause = at.verdict.cause
    if not at.in_graph or not at.eager_ran:
        return None
    if at.is_own is False:
        reasoning = [at.say("reason.other_api"), *at.eager_sentence()]
        return Blame(("framework",), False, reasoning, [at.say("advice.framework")])
    if cause in ("unknown", "communication", "process_crash") or (cause == "timeout" and not at.on_device):
        return None
    if at.is_own is None:
        inside = cause in ("tiling_failed", "kernel_fault", "compile_failed", "timeout", "op_missing")
        categories: tuple[Category, ...] = ("operator", "framework") if inside else ("framework", "operator")
        return Blame(categories, None, [at.say("reason.graph_unnamed")], is_own=inside)
    if cause == "op_missing":
        return Blame(("operator", "environment", "framework"), None, at.eager_sentence(), is_own=True)
    if cause in ARGUMENT_CAUSES and any(code in at.verdict.facts.get("codes", "") for code in ("EZ1001", "16100")):
        return None  # the API's own check of its arguments
    reasoning, advice = [at.say("reason.own_graph_path")], [at.say("advice.graph_path")]
    return Blame(("operator", "framework"), True, reasoning, advice, is_own=True)


def _kernel(at: Circumstances) -> Blame | None:
    cause = at.verdict.cause
    if not at.on_device and cause != "compile_failed":
        return None
    missing = [at.say("missing.kernel")] if at.on_device and not at.named and not at.is_own else []
    if not at.case.is_named:
        reasoning = [at.say("reason.kernel_named")] if at.on_device and at.named else []
        return Blame(USUAL[cause], None, reasoning, missing=missing)
    if at.is_own or (cause == "compile_failed" and at.is_own is None):
        reason = at.say("reason.own_kernel" if at.on_device else "reason.own_compile")
        return Blame(("operator",), True, [reason], is_own=True)
    if at.is_own is False and all(map(is_auxiliary, at.named)):
        return Blame(("framework",), False, [at.say("reason.auxiliary")])
    reasoning = [at.say("reason.other_kernel", kernel=at.named[0])] if at.named else []
    return Blame(("operator", "framework"), None, reasoning, missing=missing, is_own=not at.named)


def _rejection(at: Circumstances) -> Blame | None:
    if at.verdict.cause not in ARGUMENT_CAUSES:
        return None
    if at.is_own is False and all(map(is_auxiliary, at.named)) and at.case.is_named:
        return Blame(("framework", "caller"), None, [at.say("reason.auxiliary")])
    is_api = at.case.is_named or "api" in at.verdict.facts
    advice = [at.say("advice.ops_repo")] if is_api else []
    reasoning = [at.say("reason.rejected")] if is_api else []
    return Blame(USUAL[at.verdict.cause], None, reasoning, advice, is_own=True, is_rejection=True)


def _undecided(at: Circumstances) -> Blame:
    cause, phase = at.verdict.cause, at.verdict.phase or ""
    categories = USUAL[cause]
    if cause in ("process_crash", "timeout"):
        if phase in ("OnGenGolden", "OnGenerateGolden"):
            return Blame(("golden", "environment"), None, [at.say("reason.golden_phase")], is_own=True)
        is_running = at.verdict.modes or "Profiling" in phase or "Execute" in phase
        if not is_running or at.verdict.facts.get("signal") in ("SIGKILL", "SIGTERM", "-9", "-15"):
            categories = ("unknown", "environment", "operator")
    elif cause == "op_missing" and at.case.route == "kernel":
        categories = ("environment", "caller", "operator")
    lead = categories[0]
    reasoning = [at.say("reason.undecided", category=CATEGORY_NAMES[lead])] if lead != "unknown" else []
    return Blame(categories, None, reasoning, is_own=lead == "operator" or (cause == "op_missing" and bool(at.is_own)))


# The first rule that applies decides: case, golden, environment, then the rest.
_RULES: tuple[Callable[[Circumstances], Blame | None], ...] = (
    _test_setup,
    _declared,
    _environment,
    _framework_work,
    _suspect,
    _wrong_result,
    _graph_against_eager,
    _kernel,
    _rejection,
)


def assign_blame(at: Circumstances) -> Blame:
    blame = next(filter(None, (rule(at) for rule in _RULES)), None) or _undecided(at)
    if not blame.reasoning and blame.categories[0] != "unknown":
        blame.reasoning.append(at.say("reason.undecided", category=CATEGORY_NAMES[blame.categories[0]]))
    return blame
