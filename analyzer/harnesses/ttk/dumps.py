"""Finds the tensors that ttk dumped for a case, by their names."""

import hashlib
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from analyzer.harnesses.ttk.comparisons import shapes_in
from analyzer.records import lazy
from analyzer.records.dumps import DumpFile
from analyzer.records.tests import Comparison, Test
from analyzer.records.vocabulary import Mode
from analyzer.sources.formats import without_compression

# In a folder named after the case.
_NAME = lazy.pattern(
    r"(?P<role>input|output|golden|xpu)(?:_(?P<segment>[\w.-]+?))??_(?P<index>\d{1,4})_(?P<dtype>[a-z]\w*?)"
    r"(?:_shape_(?P<shape>scalar|\d{1,12}(?:x\d{1,12})*))?\.(?P<format>bin|npy|pt)"
)
# Generation A keeps all cases in one folder, and names no dtype.
_OLD_NAME = lazy.pattern(
    r"(?P<case>.+?)(?:_(?P<segment>dyn|cst|bin))?_(?P<role>input|output|golden)(?:_tensor)?_(?P<index>\d{1,4})"
    r"\.(?P<format>bin|npy|pt)"
)
_MODES = {"const": "cst", "dynamic": "dyn"}
_DTYPE = lazy.pattern(r"'(\w+)'")
_SPELT_OUT = {"fp16": "float16", "fp32": "float32", "float": "float32", "fp64": "float64", "bf16": "bfloat16"}
_PROMOTED = {"float16": "float32", "bfloat16": "float32", "float32": "float64", "complex64": "complex128"}
_MAX_NAME = 255

# A dump, and the mode that its name gives.
_Named = tuple[DumpFile, str | None]


def with_dumps(tests: list[Test], binaries: Sequence[str]) -> list[Test]:
    compared = [(test, *each) for test in tests for each in test.comparisons()] if binaries else []
    by_case = _by_case(binaries) if compared else {}
    for test, mode, comparison in compared:
        name = test.inputs.get("dump_file_prefix") or test.name
        named = [each for key in dict.fromkeys((_folder_name(name), name)) for each in by_case.get(key, ())]
        if named and not comparison.sizes:
            comparison.dumps = _nearest_first(list(_for_mode(named, mode, test, comparison)), comparison)
            _assume_shapes(test, comparison)
    return tests


def _by_case(binaries: Sequence[str]) -> dict[str, list[_Named]]:
    found = defaultdict(list)
    for name in binaries:
        *_, folder, file = ["", *without_compression(name).split("/")]
        if len(file) <= _MAX_NAME and (match := _NAME.fullmatch(file) or _OLD_NAME.fullmatch(file)):
            parts: dict[str, Any] = match.groupdict()
            shape = tuple(map(int, re.findall(r"\d+", parts["shape"]))) if parts.get("shape") else None
            role: Any = "third_party" if parts["role"] == "xpu" else parts["role"]
            dump = DumpFile(name, role, int(parts["index"]), parts["format"], parts.get("dtype"), shape)
            segment = parts["segment"] and parts["segment"].removeprefix("graph_")
            if dump.dtype != "none":
                found[parts.get("case", folder)].append((dump, _MODES.get(segment, segment)))
    return found


def _folder_name(case: str) -> str:
    """ttk replaces what a path cannot hold, and then adds a digest."""
    safe = re.sub(r"[^A-Za-z0-9_.-]+", "_", case).strip("._") or "case"
    if safe == case and len(case) <= 120:
        return case
    return f"{safe[:96]}-{hashlib.sha256(case.encode(errors='replace')).hexdigest()[:12]}"


def _for_mode(named: list[_Named], mode: Mode | None, test: Test, comparison: Comparison) -> Iterator[DumpFile]:
    """The modes share their inputs, unless this one has its own."""
    declared = [_SPELT_OUT.get(dtype, dtype) for dtype in _DTYPE.findall(test.dtypes or "")]
    goldens = _DTYPE.findall(comparison.golden_dtypes)
    for dump, segment in sorted(named, key=lambda each: each[1] != mode):
        if dump.role == "output" and mode and segment not in (mode, None):
            continue
        if dump.dtype:
            yield dump
        elif dump.role == "input":
            yield replace(dump, dtype=declared[min(dump.index, len(declared) - 1)] if declared else None)
        else:
            # Only the right guess agrees with the log.
            known = [*declared[::-1], *goldens] if dump.role == "output" else goldens[dump.index :][:1]
            guesses = known or [*declared[::-1], *filter(None, map(_PROMOTED.get, declared))]
            yield from [replace(dump, dtype=dtype) for dtype in dict.fromkeys(guesses)][:6] or [dump]


def _nearest_first(dumps: list[DumpFile], comparison: Comparison) -> list[DumpFile]:
    """Shards and chips repeat case names. A share alone could agree by chance with the dump of another."""
    log = comparison.result.file.split("/")[:-1]

    def distance(dump: DumpFile) -> tuple[int, int]:
        folders = dump.folder.split("/")
        shared_start = list(takewhile(lambda pair: pair[0] == pair[1], zip(log, folders, strict=False)))
        return -len(shared_start), -len(set(log) & set(folders))

    nearest = min(map(distance, dumps), default=None)
    return sorted((dump for dump in dumps if comparison.differences or distance(dump) == nearest), key=distance)


def _assume_shapes(test: Test, comparison: Comparison) -> None:
    """Where the log has no shape for an output, that of the largest input is offered. It counts if the sizes fit."""
    shapes = [shape for shape in shapes_in(test.shapes or "") if shape is not None]
    for output in comparison.outputs:
        if output.shape is None:
            output.shape = max(shapes[::-1], key=math.prod, default=None)
