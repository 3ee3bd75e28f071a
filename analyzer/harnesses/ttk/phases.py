"""What a worker's phase says about the mode and the route."""

import re
from functools import lru_cache

from analyzer.records import lazy
from analyzer.records.tests import Stage, Step
from analyzer.records.vocabulary import Mode, Route

MODE_STARTS = "Executing graph mode"
GRAPH_WORDS: dict[str, Mode] = {"eager": "eager", "aclgraph": "aclgraph", "static": "cst", "dynamic": "dyn"}
_E2E: dict[str, Mode] = {
    "OnEagerProfiling": "eager",
    "OnEagerComparison": "eager",
    "OnGraphAclgraph": "aclgraph",
    "OnGraphCst": "cst",
    "OnGraphDyn": "dyn",
}
_KERNEL = lazy.pattern(r"(?:Init|On)?(Dyn|Cst|Bin)[A-Z]")
_STAGES: dict[Stage, re.Pattern[str]] = {
    "golden": lazy.pattern("^OnGen(?:erate)?Golden$"),
    "compare": lazy.pattern("Compar"),
    "run": lazy.pattern("Profiling|Execute|Compilation|Tiling"),
    "setup": lazy.pattern("^validation$|Input|Parameters"),
}
_KERNEL_MODES: dict[str, Mode] = {"Dyn": "dyn", "Cst": "cst", "Bin": "bin"}


@lru_cache(maxsize=256)
def mode_and_route(phase: str) -> tuple[Mode | None, Route | None]:
    if phase in _E2E or phase == "OnGraphComparison":
        return _E2E.get(phase), "e2e"
    if kernel := _KERNEL.match(phase):
        return _KERNEL_MODES[kernel[1]], "kernel"
    if phase == "OnProfiling":
        return "aclnn", None  # a multi-device e2e case runs in this phase too
    return None, "geir" if phase.startswith("OnGeir") else None


@lru_cache(maxsize=256)
def step_of(phase: str | None, mode: Mode | None) -> Step:
    stage = next((stage for stage, pattern in _STAGES.items() if phase and pattern.search(phase)), None)
    return Step(mode, stage, phase)
