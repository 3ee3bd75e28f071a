"""Analyses each labelled log by itself, and keeps its first finding."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from analyzer.api import diagnose
from analyzer.classifier.model import LABELS, load_model
from analyzer.ranking.meanings import Meanings
from analyzer.ranking.ranker import Ranker
from analyzer.records.errors import TriageError
from analyzer.records.vocabulary import Cause
from analyzer.signatures.library import Library, load_library
from analyzer.sources.walking import list_files

_SAYS_NOTHING = tuple(0.26 if label in ("unknown", "none", "wrapper") else 0.01 for label in LABELS)


class Label(BaseModel):
    file: str
    cause: Cause | Literal["none"]
    also_ok: list[Cause | Literal["none"]] = []
    root_lines: list[int] = []


def read_labels(folder: Path) -> list[Label]:
    file = folder / "labels.jsonl"
    try:
        lines = file.read_text("utf-8-sig").split("\n")
    except (OSError, ValueError) as error:
        raise TriageError(f"{file}: {getattr(error, 'strerror', error)}") from None
    labels = []
    for number, line in enumerate(lines, 1):
        try:
            labels += [Label.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            first = error.errors()[0]
            raise TriageError(f"{file}:{number}: {' '.join(map(str, first['loc'][:1]))} {first['msg']}") from None
    if not labels:
        raise TriageError(f"{file}: no labels")
    return labels


def collect_answers(folder: Path, patterns: Sequence[Path] = (), model: Path | None = None) -> list[dict[str, Any]]:
    """A row for each log and each of: everything, signatures alone, the classifier alone."""
    labels, library = read_labels(folder), load_library(patterns)
    rankers = {name: Ranker(library, load_model(model)) for name in ("combined", "signatures")}
    rankers["signatures"].meanings = Meanings(library, lambda *_: _SAYS_NOTHING)
    rankers["classifier"] = Ranker(Library([]), load_model(model))
    return [
        answer_for(name, ranker, folder / "logs" / label.file, label)
        for name, ranker in rankers.items()
        for label in labels
    ]


def answer_for(system: str, ranker: Ranker, log: Path, label: Label) -> dict[str, Any]:
    report = diagnose(list_files([log]), ranker)
    if report.unread:
        raise TriageError(f"{label.file}: {report.unread[0].reason}")
    finding = next((finding for case in report.cases for finding in case.findings), None)
    answer = finding.cause if finding else "none"
    ranked = list(dict.fromkeys([answer, *(reading.cause for reading in finding.ranking)] if finding else [answer]))
    accepted = {label.cause, *label.also_ok}
    has_root = label.cause not in ("none", "unknown")
    return {
        "system": system,
        "file": label.file,
        "label": label.cause,
        "answer": answer,
        "confidence": finding.confidence if finding else None,
        "line": finding.root.line if finding else None,
        "right": answer in accepted,
        "exact": answer == label.cause,
        "top3": not accepted.isdisjoint(ranked[:3]),
        "root": bool(finding and finding.root.line in label.root_lines) if has_root else None,
    }
