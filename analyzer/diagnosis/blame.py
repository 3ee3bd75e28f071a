"""The rules of blame. The cause comes from the message; who must act comes from the circumstances."""

import re
from collections.abc import Callable

from msgspec import Struct

from analyzer.diagnosis.circumstances import Circumstances
from analyzer.diagnosis.negative import ACCEPTED
from analyzer.diagnosis.precision import examination_of
from analyzer.knowledge.operators import activity_of, shows_tracing, tests_one_operator
from analyzer.ranking.diagnosis import Diagnosis
from analyzer.records import lazy
from analyzer.records.names import CATEGORY_NAMES
from analyzer.records.vocabulary import ARGUMENT_CAUSES, Category, Cause
from analyzer.records.wording import Text, say
from analyzer.signatures.ids import OUT_OF_BOUNDS, OWN_KERNEL_COMPILE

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
SURE_ENOUGH_TO_BLAME = 0.7
KILLED = ("SIGKILL", "-9")
_STOPPED_FROM_OUTSIDE = (*KILLED, "SIGTERM", "-15")
_FRAMEWORK_FRAMES = ("copying_inputs", "converting", "tracing")
_FRAMEWORK_CAUSES = ("graph_unsupported", "capture_violation")
_INSIDE_AN_OPERATOR = ("tiling_failed", "kernel_fault", "compile_failed", "timeout", "op_missing")
_API_CHECK_CODES = ("EZ1001", "16100")
_SIZE = lazy.pattern(r"(?<!\d)(\d+(?:\.\d+)?) ?([KMGTPE]?)i?B", re.IGNORECASE)
_LARGER_THAN_ANY_DEVICE = 1 << 40


class Blame(Struct):
    categories: tuple[Category, ...]  # who must act, then the runners-up
    operator_at_fault: bool | None
    reasoning: list[Text] = []
    advice: list[Text] = []
    missing: list[Text] = []
    is_own: bool = False  # the tested operator's own API, kernel, result or golden failed
    is_rejection: bool = False  # an operator repository could settle it
    overrules_advice: bool = False  # the message's usual advice is for someone who is not at fault here
    distinction: str = ""  # makes it another problem than the same message with another owner


def _test_setup(at: Circumstances) -> Blame | None:
    if at.diagnosis.cause == "case_invalid":
        return Blame(("caller",), False, [at.say("reason.case")])
    if at.diagnosis.cause == "golden_error" and not any(signature.owner for signature in at.signatures):
        return Blame(("golden",), False, [at.say("reason.golden")], is_own=True)
    if at.diagnosis.problem == ACCEPTED:
        return Blame(("operator", "caller"), None, [at.say("reason.accepted")], is_own=True)
    return None


def _declared(at: Circumstances) -> Blame | None:
    owner = next((signature.owner for signature in at.signatures if signature.owner), None)
    if not owner:
        return None
    reason = at.say("reason.environment" if owner == "environment" else "reason.owner", category=CATEGORY_NAMES[owner])
    if owner == "operator":
        return Blame((owner,), at.is_own or None, [reason], is_own=bool(at.is_own))
    return Blame((owner,), False, [reason])


def _environment(at: Circumstances) -> Blame | None:
    if USUAL[at.diagnosis.cause] != ("environment",):
        return None
    facts = at.diagnosis.facts
    requested, capacity = _bytes(facts.get("requested", "")), _bytes(facts.get("capacity", ""))
    if requested > (capacity or _LARGER_THAN_ANY_DEVICE):
        reasoning, advice = [at.say("reason.oversized")], [at.say("advice.oversized")]
        blame = Blame(("caller", "operator"), None, reasoning, advice, is_own=True, overrules_advice=True)
        blame.distinction = "oversized"
        return blame
    return Blame(("environment",), False, [at.say("reason.environment")])


def _bytes(size: str) -> float:
    match = _SIZE.search(size)
    return float(match[1]) * 1024.0 ** " KMGTPE".index(match[2].upper() or " ") if match else 0


def _framework_work(at: Circumstances) -> Blame | None:
    work = _work_in_hand(at.diagnosis) if at.in_graph and not at.on_device else None
    return _framework(at, at.say("reason.framework_work", work=say(f"work.{work}"))) if work else None


def _graph_in_a_suite(at: Circumstances) -> Blame | None:
    """A suite has no modes, and no eager call shows the arguments to be right. So a failed trace is not enough."""
    if not at.test.operator_is_inferred or at.on_device:
        return None
    frame, cause = at.diagnosis.innermost_frame, at.diagnosis.cause
    work = activity_of(frame) if frame and "torchair/" in frame.message else None
    if work not in ("converting", "copying_inputs"):
        work = cause if cause == "graph_unsupported" and at.diagnosis.signature else None
    if not work:
        return None
    reasoning, advice = [at.say("reason.graph_work", work=say(f"work.{work}"))], [at.say("advice.framework")]
    blame = Blame(("framework",), False, reasoning, advice, overrules_advice=cause in ARGUMENT_CAUSES)
    blame.distinction = "" if USUAL[cause][0] in ("framework", "unknown") else work
    return blame


def _work_in_hand(diagnosis: Diagnosis) -> str | None:
    """What the framework was doing, if the failure is in work of its own."""
    frame = diagnosis.innermost_frame
    if frame and (activity := activity_of(frame)) in _FRAMEWORK_FRAMES:
        return activity
    if any(shows_tracing(line.entry.message) for line in diagnosis.related[:10]):
        return "tracing"
    return diagnosis.cause if diagnosis.cause in _FRAMEWORK_CAUSES else None


def _framework(at: Circumstances, *reasons: Text) -> Blame:
    """Clears the operator, because the framework's own work or a call that it made failed."""
    cause, is_other = at.diagnosis.cause, at.is_own is False
    reasoning = list(reasons)
    if is_other:
        reasoning.append(at.say("reason.auxiliary" if at.only_auxiliary else "reason.other_api"))
    advice = [at.say("advice.framework_call" if is_other else "advice.framework")]
    if is_other and cause == "dtype_unsupported" and "dtype" in at.diagnosis.facts:
        advice = [at.say("advice.framework_dtype")]
    if at.in_graph:
        reasoning += at.eager_sentence()
        advice.append(at.say("advice.avoid_modes"))
    return Blame(("framework",), False, reasoning, advice, overrules_advice=cause in ARGUMENT_CAUSES)


def _suspect(at: Circumstances) -> Blame | None:
    signature = next((signature for signature in at.signatures if signature.suspect), None)
    if not signature or not signature.suspect:
        return None
    others = [category for category in USUAL[at.diagnosis.cause] if category not in (signature.suspect, "unknown")]
    refused_data = signature.role == "proof" and signature.suspect == "caller"
    key = "reason.input_data" if refused_data else "reason.suspect"
    reason = at.say(key, category=CATEGORY_NAMES[signature.suspect])
    return Blame((signature.suspect, *others[:2]), None, [reason], is_own=bool(at.is_own))


def _wrong_result(at: Circumstances) -> Blame | None:
    cause = at.diagnosis.cause
    if not at.test.layer:
        return None
    if cause == "nondeterminism" or at.diagnosis.is_from(OUT_OF_BOUNDS):
        reason = at.say("reason.runs_differ" if cause == "nondeterminism" else "reason.out_of_bounds")
        return Blame(("operator",), True, [reason], is_own=True)
    if cause != "precision_mismatch":
        return None
    if at.golden_replaced:
        return Blame(("golden", "operator"), None, [at.say("reason.golden_replaced")], is_own=True)
    if against_golden := examination_of(at.diagnosis).against_golden:
        return Blame(("golden", "operator"), None, [against_golden], is_own=True)
    if at.in_graph and at.test.modes.get("eager") == "passed":
        reasoning, advice = [at.say("reason.graph_values")], [at.say("advice.graph_path")]
        return Blame(("operator", "framework"), True, reasoning, advice, is_own=True)
    categories: tuple[Category, ...] = ("operator", "framework") if at.in_graph else ("operator",)
    return Blame(categories, True, [at.say("reason.wrong_values")], is_own=True)


def _wrong_result_in_a_suite(at: Circumstances) -> Blame | None:
    """Where neither the test's folder nor the failure says which operator it is about."""
    if at.diagnosis.cause != "precision_mismatch" or not at.test.operator_is_inferred or at.is_own is False:
        return None
    if not tests_one_operator(at.test.name.partition("[")[0]):
        return Blame(("operator", "golden"), None, [at.say("reason.several_operators")], is_own=True)
    return Blame(("operator", "golden"), True, [at.say("reason.test_values")], is_own=True)


def _another_operator(at: Circumstances) -> Blame | None:
    if at.is_own is not False or not at.test.layer:
        return None
    if at.only_auxiliary and (at.in_graph or (at.test.layer != "aclnn" and at.diagnosis.cause in _INSIDE_AN_OPERATOR)):
        return _framework(at)
    if not at.in_graph or not at.eager_ran:
        return None
    if at.names_api:
        return _framework(at)
    # A graph may build the tested call from operators with other names.
    return Blame(("framework", "operator"), None, [at.say("reason.other_node"), *at.eager_sentence()])


def _graph_against_eager(at: Circumstances) -> Blame | None:
    cause = at.diagnosis.cause
    says_nothing = cause in ("unknown", "communication", "process_crash") or (cause == "timeout" and not at.on_device)
    if not at.in_graph or not at.eager_ran or says_nothing:
        return None
    if not _is_own(at):
        inside = cause in _INSIDE_AN_OPERATOR
        categories: tuple[Category, ...] = ("operator", "framework") if inside else ("framework", "operator")
        return Blame(categories, None, [at.say("reason.graph_unnamed")], is_own=inside)
    if cause == "op_missing":
        return Blame(("operator", "environment", "framework"), None, [at.say("reason.graph_missing")], is_own=True)
    if cause in ARGUMENT_CAUSES and any(code in at.diagnosis.facts["codes"] for code in _API_CHECK_CODES):
        return None  # the API's own check of its arguments
    reasoning, advice = [at.say("reason.own_graph_path")], [at.say("advice.graph_path")]
    overrules = cause in ARGUMENT_CAUSES
    return Blame(("operator", "framework"), True, reasoning, advice, is_own=True, overrules_advice=overrules)


def _is_own(at: Circumstances) -> bool:
    """A harness compiles no kernel but that of the operator under test."""
    compiled_by_harness = any(signature.id in OWN_KERNEL_COMPILE for signature in at.signatures)
    return bool(at.is_own) or (at.is_own is None and compiled_by_harness)


def _kernel(at: Circumstances) -> Blame | None:
    cause = at.diagnosis.cause
    if not at.on_device and cause != "compile_failed":
        return None
    missing = [at.say("missing.kernel")] if at.on_device and not at.named and not at.is_own else []
    if not at.test.layer:
        reasoning = [at.say("reason.kernel_named")] if at.on_device and at.named else []
        return Blame(USUAL[cause], None, reasoning, missing=missing)
    if _is_own(at):
        reason = at.say("reason.own_kernel" if at.on_device else "reason.own_compile")
        return Blame(("operator",), True, [reason], is_own=True)
    reasoning = [at.say("reason.other_kernel", kernel=at.named[0])] if at.named else []
    return Blame(("operator", "framework"), None, reasoning, missing=missing, is_own=not at.named)


def _rejection(at: Circumstances) -> Blame | None:
    if at.diagnosis.cause not in ARGUMENT_CAUSES:
        return None
    if at.is_own is False and at.only_auxiliary and at.test.layer not in (None, "aclnn"):
        return Blame(("framework", "caller"), None, [at.say("reason.auxiliary")])
    is_api = at.test.layer or "api" in at.diagnosis.facts
    advice = [at.say("advice.ops_repo")] if is_api else []
    reasoning = [at.say("reason.rejected")] if is_api else []
    if at.in_graph and at.eager_ran:
        reasoning.append(at.say("reason.rejected_in_graph"))
    return Blame(USUAL[at.diagnosis.cause], None, reasoning, advice, is_own=True, is_rejection=True)


def _dead_worker(at: Circumstances) -> Blame | None:
    cause, phase = at.diagnosis.cause, at.diagnosis.phase
    if cause not in ("process_crash", "timeout"):
        return None
    if at.diagnosis.stage == "golden":
        return Blame(("golden", "environment"), None, [at.say("reason.golden_phase")], is_own=True)
    from_outside = at.diagnosis.facts.get("signal") in _STOPPED_FROM_OUTSIDE
    if at.was_running and not from_outside:
        return Blame(USUAL[cause], None, [at.say("reason.died_running")], is_own=True)
    # A result row does not give the phase, and most workers die in the operator.
    return Blame(("unknown", "environment", "operator"), None, is_own=not phase and not from_outside)


def _undecided(at: Circumstances) -> Blame:
    cause = at.diagnosis.cause
    if cause == "op_missing" and at.test.layer == "kernel":
        return Blame(("environment", "caller", "operator"), None, is_own=True)
    is_own = USUAL[cause][0] == "operator" or (cause == "op_missing" and bool(at.is_own))
    return Blame(USUAL[cause], None, is_own=is_own and at.is_own is not False)


# The first rule that applies decides: case, golden, environment, then the rest.
_RULES: tuple[Callable[[Circumstances], Blame | None], ...] = (
    _test_setup,
    _declared,
    _environment,
    _framework_work,
    _suspect,
    _graph_in_a_suite,
    _wrong_result,
    _wrong_result_in_a_suite,
    _another_operator,
    _graph_against_eager,
    _kernel,
    _rejection,
    _dead_worker,
)


def assign_blame(at: Circumstances) -> Blame:
    blame = next(filter(None, (rule(at) for rule in _RULES)), None) or _undecided(at)
    is_guess = (
        not at.diagnosis.signature and at.diagnosis.probabilities.get(at.diagnosis.cause, 0.0) < SURE_ENOUGH_TO_BLAME
    )
    if is_guess and blame.categories[0] != "framework":  # the other rules rest on the cause
        blame.operator_at_fault = None
    if not blame.reasoning and blame.categories[0] != "unknown":
        blame.reasoning.append(at.say("reason.undecided", category=CATEGORY_NAMES[blame.categories[0]]))
    return blame
