"""What a worker's phase says about the mode and the route."""

from functools import lru_cache

from analyzer.records import lazy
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
