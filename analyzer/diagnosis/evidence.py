"""Chooses the lines that a finding shows: its root, and a few that bear on the cause or the blame."""

from collections.abc import Iterator

from analyzer.diagnosis.circumstances import Circumstances
from analyzer.diagnosis.clues import Weight
from analyzer.diagnosis.facts import masked
from analyzer.diagnosis.roots import Verdict
from analyzer.records.events import MAX_TEXT, Event
from analyzer.records.report import Evidence

MAX_CONTEXT = 7
MAX_SUPPORTING = 2
MAX_CLUES = 500

_ABOUT_DTYPES = ("dtype_unsupported", "dtype_mismatch", "precision_mismatch")


def evidence_of(at: Circumstances) -> list[Evidence]:
    verdict = at.verdict
    texts = {_shown(verdict.root): verdict.root}
    for event in (*verdict.context, *_naming_lines(verdict), *_circumstances(at), *_supporting_lines(verdict)):
        if event.text.strip():
            texts.setdefault(_shown(event), event)
    return [
        Evidence(role="context" if index else "root", file=event.file, line=event.line, text=text)
        for index, (text, event) in enumerate(list(texts.items())[: MAX_CONTEXT + 1])
    ]


def _naming_lines(verdict: Verdict) -> Iterator[Event]:
    """The first line that names the API, and the first that names the kernel."""
    names = {verdict.facts.get(key) for key in ("api", "reported_by", "kernel_name")} - {None}
    for clue in verdict.clues[:MAX_CLUES]:
        if clue.weight and (found := names.intersection(clue.meaning.facts.values())):
            names -= found
            yield clue.event


def _circumstances(at: Circumstances) -> Iterator[Event]:
    if frame := at.verdict.innermost_frame:
        yield frame
        if frame.data:
            yield Event("frame", frame.file, frame.data["source_line"], frame.data["text"])
    if at.in_graph and "eager" in at.outcome.cells:
        yield at.outcome.cells["eager"]
    if at.verdict.cause in _ABOUT_DTYPES:
        yield from (at.case.of_kind("inputs") or at.case.of_kind("definition"))[:1]
        if "golden_dtypes" in at.outcome.columns:
            yield at.outcome.columns["golden_dtypes"]


def _supporting_lines(verdict: Verdict) -> Iterator[Event]:
    """A remark and further lines of the same cause, one for each signature."""
    clues = [clue for clue in verdict.clues[:MAX_CLUES] if clue.event.in_cell == verdict.root.in_cell]
    remarks = [clue for clue in clues if clue.signature and clue.signature.role == "context"]
    agreeing = [clue for clue in clues if clue.cause == verdict.cause and clue.weight >= Weight.HINT]
    kinds = {verdict.signature.id if verdict.signature else ""}
    for clue in remarks[:1] + agreeing:
        kind = clue.signature.id if clue.signature else ""
        if kind not in kinds and len(kinds) <= MAX_SUPPORTING:
            kinds.add(kind)
            yield clue.event


def _shown(event: Event) -> str:
    text = masked(event.text.rstrip())
    start = text.find(event.message[:40]) if len(text) > MAX_TEXT else 0
    return text[start if start > MAX_TEXT // 2 else 0 :][:MAX_TEXT]
