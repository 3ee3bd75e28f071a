"""ttk's multi-line blocks: input summaries, comparisons and the progress table.

Each function takes the block's text and the number of its first line. The caller fills in case, pid and time.
"""

import re
from functools import lru_cache
from sys import intern

from analyzer.harnesses.ttk.errors import with_errors_parsed
from analyzer.harnesses.ttk.events import (
    BusyWorker,
    CaseInputs,
    Description,
    Event,
    ListedDifference,
)
from analyzer.harnesses.ttk.phases import GRAPH_WORDS
from analyzer.harnesses.ttk.result_blocks import result_block
from analyzer.logs.prefixes import strip_prefixes
from analyzer.records.entries import MAX_TEXT
from analyzer.records.vocabulary import Mode, Route

_SUMMARY_KEYS = {
    "API Name": "api",
    "Op Api Name": "api",
    "Op Name": "api",
    "Golden API": "golden_api",
    "Backend": "backend",
    "Input View Shapes": "shapes",
    "View Shape": "shapes",
    "Input Actual Shape": "shapes",
    "Input Dtypes": "dtypes",
    "Dtype": "dtypes",
    "Input Dtype": "dtypes",
    "Output Tensor Indexes": "outputs",
    "Output Shape": "output_shapes",
    "Input Data Range": "ranges",
    "Tensor Data Range": "ranges",
    "Output Dtype": "output_dtypes",
    "Input Formats": "formats",
    "Format": "formats",
    "Input Storage Shapes": "storage",
    "Storage Shape": "storage",
    "Input View Offsets": "offsets",
    "View Offset": "offsets",
    "Input View Strides": "strides",
    "View Stride": "strides",
    "Scalar Data Range": "scalar_ranges",
    "Precision Tolerance": "tolerances",
    "Device": "device",
}
_SUMMARY_LINE = re.compile(rf"\n({'|'.join(_SUMMARY_KEYS)}): *(.*)")
_SUMMARY_ROUTES: dict[str, Route] = {"API Name": "e2e", "Op Api Name": "aclnn", "Op Name": "kernel"}
_OWN_LINE = re.compile(r"\nPID: \d+")
_ATTRIBUTES = re.compile(r"/ Attributes /+\n(.*?)\n//////////// Test Config", re.DOTALL)
_ENABLED_KERNEL = re.compile(r": ENABLED, (?P<how>\w+), \w+ /+(?P<lines>(?:\n[^/\n].*)*)")
_KERNEL_KEYS = {"Kernel Name": "kernel", "BlockDim": "block_dim", "Tiling Key": "tiling_key"}
_KERNEL_LINE = re.compile(rf"\n({'|'.join(_KERNEL_KEYS)}): *(.+)")
_COMPARISON = re.compile(
    r"Comparing (?:graph )?(?P<subject>.+?) with .*|Output (?P<output>\d+) Precision is (?P<share>\S+).*"
    r"|(?P<structure>Output \d+ size is different.*|Dtype not bitwise-comparable.*)"
    r"|Index: \d+ RealIndex: (?P<index>\d{1,18}) (?:Expected: (?P<expected>.+?):* Actual: (?P<actual>.+?):* Diff:"
    r"|\[[LS]\] NPU\(t\)=(?P<npu>\S+) golden\(g\)=(?P<golden>\S+)).*"
)
_KERNEL_NAME_MODES: dict[str, Mode] = {"dyn_": "dyn", "cst_": "cst", "stc_": "cst", "bin_": "bin"}
_WORKER_ROW = re.compile(r"\| (\d{1,10}) +([^|]+?) +(\w+) +RUNNING +(\d{1,9})s")


def input_summary(file: str, text: str, line: int) -> list[Event]:
    # Without the pid, the summaries of a run repeat.
    inputs = _inputs(_OWN_LINE.sub("", text))
    if not inputs:
        return []
    start = text.rfind("\n", 0, max(text.find("Dtype"), 1))
    shown = intern(text[start + 1 : start + MAX_TEXT].partition("\n")[0]) if inputs.dtypes else ""
    return [Description("inputs", file, line + text.count("\n", 0, start + 1), shown, inputs=inputs)]


@lru_cache(maxsize=4096)
def _inputs(text: str) -> CaseInputs | None:
    lines = _SUMMARY_LINE.findall(text)
    # Backwards, so that the first of a key wins: aclnn prints `Dtype:` twice.
    fields = {_SUMMARY_KEYS[key]: intern(value.strip()) for key, value in lines[::-1] if value.strip()}
    if "api" not in fields:
        return None
    if attributes := _ATTRIBUTES.search(text):
        fields["attributes"] = intern(attributes[1].strip().removeprefix("N/A") or "{}")
    for enabled in _ENABLED_KERNEL.finditer(text):
        for key, value in _KERNEL_LINE.findall(enabled["lines"]):
            fields.setdefault(_KERNEL_KEYS[key], intern(value.strip()))
        fields |= {"binary": "release"} if enabled["how"] == "RELEASE" else {}
    return CaseInputs(next(_SUMMARY_ROUTES[key] for key, _ in lines if key in _SUMMARY_ROUTES), **fields)


def comparison(file: str, text: str, first: int, mode: Mode | None = None) -> list[Event]:
    events: list[Event] = []
    for number, row in enumerate(text.split("\n"), first):
        match = _COMPARISON.search(row, 0, MAX_TEXT) if len(row) > 1 else None
        if not match:
            continue
        if match["subject"]:
            mode = GRAPH_WORDS.get(match["subject"]) or _KERNEL_NAME_MODES.get(match["subject"][:4], mode)
        elif match["index"]:
            listed = ListedDifference("difference", file, number, intern(row[:MAX_TEXT]), intern(match[0]), mode=mode)
            listed.index, listed.expected = int(match["index"]), match["expected"] or match["golden"]
            listed.actual = match["actual"] or match["npu"]
            events.append(listed)
        else:
            events.append(Event("compared", file, number, row[:MAX_TEXT], match["share"] or match[0], mode=mode))
    return events


def progress_table(file: str, text: str, first: int) -> list[Event]:
    """The busy workers. A case's name is cut to its last 16 characters."""
    return [
        BusyWorker("progress", file, number, row[:MAX_TEXT], name, pid=int(pid), phase=phase, seconds=int(seconds))
        for number, row in enumerate(text.split("\n"), first)
        for pid, name, phase, seconds in _WORKER_ROW.findall(row[:MAX_TEXT])
    ]


def parse_fragment(file: str, lines: list[tuple[int, str]]) -> list[Event]:
    """Whatever blocks these consecutive lines hold."""
    text = "".join(f"\n{strip_prefixes(line).rest}" for _, line in lines)
    before = lines[0][0] - 1
    events = comparison(file, text, before) + progress_table(file, text, before)
    if "GOLD:" in text or "PRECISION_STATUS:" in text or "\n| MODE " in text or "\nEAGER:" in text:
        events += with_errors_parsed(result_block(file, text, before))
    return events
