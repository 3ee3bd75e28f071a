"""Completes a diagnosis's facts from the lines around its root."""

from functools import lru_cache

from analyzer.knowledge.operators import kernel_operator
from analyzer.ranking.diagnosis import Diagnosis
from analyzer.records import lazy
from analyzer.records.vocabulary import ARGUMENT_CAUSES, MODES

MAX_FACT = 500

_CODE = lazy.pattern(
    r"\b(E[0-9A-Z]\d{4}|ERR\d{5})\b"
    r"|(?:[Ee]rror code(?: is)?|[Rr]esult|ErrCode|errno|[Ff]ailed|ret(?:Code)?)(?: ?[=:\[] ?| )([1-5]\d{5})\b"
)
_API = lazy.pattern(r"OpName: ?\[(aclnn[A-Z][A-Za-z\d]*)")
_OP = lazy.pattern(r"OpName: ?\[(?!aclnn)([A-Z][A-Za-z\d]*)")
_FAILED_STAGE = lazy.pattern(r"(?i)(tiling|infer(?= ?_?shape))[\w() ]{0,30}fail")


@lru_cache(maxsize=4096)
def _codes_in(message: str) -> tuple[str, ...]:
    return tuple(named or number for named, number in _CODE.findall(message))


def _codes_of(diagnosis: Diagnosis) -> list[str]:
    """The root's first; then CANN's public codes, numbers, inner codes and torch_npu's."""
    messages = [diagnosis.root.message, *(line.entry.message for line in diagnosis.errors[:100])]
    codes = dict.fromkeys(code for message in messages for code in _codes_in(message) if code[2:] != "8888")
    return sorted(codes, key=lambda code: (code.startswith("ERR"), code.endswith("9999"), code.isdigit()))[:8]


def complete_facts(diagnosis: Diagnosis) -> None:
    """Adds what the lines around the root say: the API, the kernel and the frame."""
    facts = diagnosis.facts
    for message in (diagnosis.root.message, *(line.entry.message for line in diagnosis.errors[:30])):
        if "OpName" in message:
            for key, pattern in (("api", _API), ("op", _OP)):
                if key not in facts and (named := pattern.search(message)):
                    facts[key] = named[1]
    if facts.get("op", "").startswith("aclnn"):
        facts.setdefault("api", facts.pop("op"))
    if "api" in facts:
        facts["api"] = facts["api"].removesuffix("GetWorkspaceSize")
    if "kernel" in facts and "kernel_name" not in facts:
        facts["kernel_name"], facts["kernel"] = facts["kernel"], kernel_operator(facts["kernel"])
    if diagnosis.cause in ARGUMENT_CAUSES:  # inference and tiling often make the same check
        messages = (line.entry.message for line in diagnosis.errors[:30])
        stages = {stage.lower() for message in messages for stage in _FAILED_STAGE.findall(message)}
        if len(stages) == 1:
            facts["stage"] = stages.pop()
    if frame := diagnosis.innermost_frame:
        facts["frame"] = frame.message.rpartition("/")[2]
        if frame.source:
            facts["frame_source"] = frame.source.message
    facts["codes"] = " ".join(_codes_of(diagnosis))
    diagnosis.facts = {key: value[:MAX_FACT] for key, value in facts.items()}
    diagnosis.modes.sort(key=MODES.index)
