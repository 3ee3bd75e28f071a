"""Chooses the lines that a finding shows: its root, and a few that bear on the cause or the blame."""

from collections.abc import Iterator

from analyzer.diagnosis.circumstances import Circumstances
from analyzer.ranking.diagnosis import Diagnosis
from analyzer.records.entries import MAX_TEXT, Entry
from analyzer.records.report import Evidence

MAX_CONTEXT = 7
MAX_SUPPORTING = 2

_ABOUT_DTYPES = ("dtype_unsupported", "dtype_mismatch", "precision_mismatch")


def evidence_of(at: Circumstances) -> list[Evidence]:
    diagnosis = at.diagnosis
    texts = {_shown(diagnosis.root): diagnosis.root}
    own = (*diagnosis.root.rest, *diagnosis.context)
    for entry in (*own, *_naming_lines(diagnosis), *_circumstances(at), *_supporting_lines(diagnosis)):
        if entry.text.strip():
            texts.setdefault(_shown(entry), entry)
    return [
        Evidence(role="context" if index else "root", file=entry.file, line=entry.line, text=text)
        for index, (text, entry) in enumerate(list(texts.items())[: MAX_CONTEXT + 1])
    ]


def _naming_lines(diagnosis: Diagnosis) -> Iterator[Entry]:
    """The first line that names the API, and the first that names the kernel."""
    names = {diagnosis.facts.get(key) for key in ("api", "reported_by", "kernel_name")} - {None}
    for line in diagnosis.errors:
        if found := names.intersection(fact for match in line.matches for fact in match.facts.values()):
            names -= found
            yield line.entry


def _circumstances(at: Circumstances) -> Iterator[Entry]:
    if frame := at.diagnosis.innermost_frame:
        yield frame
        if frame.source:
            yield frame.source
    if at.in_graph and "eager" in at.test.mode_lines:
        yield at.test.mode_lines["eager"]
    if at.diagnosis.cause in _ABOUT_DTYPES:
        yield from at.test.input_lines


def _supporting_lines(diagnosis: Diagnosis) -> Iterator[Entry]:
    """A remark and further lines of the same cause, one for each signature."""
    lines = [line for line in diagnosis.related if line.entry.quoted == diagnosis.root.quoted]
    remarks = [line for line in lines if line.signature and line.signature.role == "context"]
    agreeing = [line for line in lines if line.cause == diagnosis.cause]
    kinds = {diagnosis.signature.id if diagnosis.signature else ""}
    for line in remarks[:1] + agreeing:
        kind = line.signature.id if line.signature else ""
        if kind not in kinds and len(kinds) <= MAX_SUPPORTING:
            kinds.add(kind)
            yield line.entry


def _shown(entry: Entry) -> str:
    text = entry.text.rstrip()
    start = text.find(entry.message[:40]) if len(text) > MAX_TEXT else 0
    return text[start if start > MAX_TEXT // 2 else 0 :][:MAX_TEXT]
