"""The compact forms in which the store keeps cases, modes and reports."""

import json
import sqlite3
import struct
import zlib
from collections.abc import Iterable
from hashlib import sha256
from itertools import accumulate, pairwise

from analyzer.records.report import Report

# A mode's place here is its bit in stored files, so a new mode goes at the end.
_MODES = ("eager", "aclgraph", "cst", "dyn", "bin", "aclnn")
_BITS = {mode: 1 << place for place, mode in enumerate(_MODES)}


def mode_bits(modes: Iterable[str]) -> int:
    return sum(_BITS[mode] for mode in modes)


def mode_names(bits: int) -> list[str]:
    return [mode for mode, bit in _BITS.items() if bits & bit]


def pack_ids(ids: Iterable[int]) -> bytes:
    """The gaps between sorted ids are nearly all 1, so a thousand cases take a few dozen bytes."""
    gaps = [later - earlier for earlier, later in pairwise([0, *sorted(ids)])]
    return zlib.compress(struct.pack(f"<{len(gaps)}I", *gaps))


def unpack_ids(packed: bytes) -> list[int]:
    gaps = zlib.decompress(packed)
    return list(accumulate(struct.unpack(f"<{len(gaps) // 4}I", gaps)))


def pack_report(report: Report, whole: bool = False) -> bytes:
    """Unless `whole`, with only the cases that have findings. It is JSON, so later releases can add fields to it."""
    kept = report.model_copy(update={"cases": [case for case in report.cases if whole or case.findings]})
    without = {"cases": {"__all__": {"findings": {"__all__": {"surroundings"}}}}}
    document = kept.model_dump(mode="json", exclude=without)
    for case, dumped in zip(kept.cases, document["cases"], strict=True):
        dumped["traits"] = {name: _disguised(value) for name, value in case.traits.items()}
    return zlib.compress(json.dumps(document, ensure_ascii=False).encode(errors="replace"))


def _disguised(trait: str) -> str:
    """Traits are not masked, and only need to be compared with a rerun's."""
    return trait if trait.startswith("#") else f"#{sha256(trait.encode(errors='replace')).hexdigest()[:8]}"


def unpack_report(packed: bytes) -> Report:
    return Report.model_validate_json(zlib.decompress(packed))


def stored_report(store: sqlite3.Connection, run: int) -> Report:
    return unpack_report(store.execute("SELECT report FROM reports WHERE run = ?", (run,)).fetchone()[0])
