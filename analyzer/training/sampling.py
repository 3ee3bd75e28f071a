"""Turns labelled logs into samples, through the same reading that `analyze` gives them."""

import logging
from itertools import cycle
from pathlib import Path

from analyzer.api import diagnose
from analyzer.classifier.words import Lexicon, stemmed
from analyzer.evaluation.answers import Label, read_labels
from analyzer.ranking.candidates import Candidate, Selection, circumstances, described, from_elsewhere
from analyzer.ranking.diagnosis import Diagnosis
from analyzer.ranking.meanings import Meanings
from analyzer.ranking.ranker import Ranker
from analyzer.records.errors import TriageError
from analyzer.records.tests import Failure
from analyzer.signatures.library import Library, load_library
from analyzer.sources.walking import list_files
from analyzer.training.examples import read_table
from analyzer.training.samples import FOLDS, Kind, Line, Message, Sample, Source, hashed


class _Recorder(Ranker):
    """Stands in the ranker's place, to see the failures that it would be given."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self.failures: list[Failure] = []

    def diagnoses(self, failure: Failure) -> list[Diagnosis]:
        self.failures.append(failure)
        return []


class Sampler:
    def __init__(self, name: str, kind: Kind, library: Library) -> None:
        self.source = Source(name, kind)
        self._lexicon, self._meanings = Lexicon(stemmed(read_table("lexicon"))), Meanings(library, lambda *_: ())
        self._places: dict[Message, int] = {}

    def add_message(self, message: str, origin: str = "") -> int:
        numbers = hashed(self._lexicon, message, origin)
        if numbers not in self._places:
            self._places[numbers] = len(self.source.messages)
            self.source.messages.append(numbers)
        return self._places[numbers]

    def add_log(self, file: Path, label: Label) -> None:
        """Of a failed log, the failure that holds the root; of a healthy one, each that it might be failed for."""
        recorder = _Recorder(self._meanings.library)
        if unread := diagnose(list_files([file]), recorder).unread:
            raise TriageError(f"{label.file}: {unread[0].reason}")
        live = [failure for failure in recorder.failures if not failure.is_outlived]
        for failure in live:
            if self.add_failure(failure, label) and label.cause != "none":
                return

    def add_failure(self, failure: Failure, label: Label, teaches_words: bool = True) -> bool:
        own = described(Selection(failure.entries, self._meanings, failure.test).chosen, failure)
        candidates = own if label.cause == "none" else own + from_elsewhere(failure, self._meanings)
        roots = self._roots(failure, label)
        lines = [self._line(each, each.meaning.shape in roots or not label.root_lines, label) for each in candidates]
        for line in () if teaches_words else lines:
            line.label = None
        if is_usable := any(line.is_root for line in lines):
            causes = (label.cause, *label.also_ok)
            self.source.samples.append(Sample(label.file, causes, circumstances(failure), lines))
        return is_usable

    def _roots(self, failure: Failure, label: Label) -> set[str]:
        """A label need not list the repeats of its root."""
        entries = (*failure.entries, *failure.plog, *failure.nearby)
        return {self._meanings.of(each, failure.test).shape for each in entries if each.line in label.root_lines}

    def _line(self, candidate: Candidate, is_root: bool, label: Label) -> Line:
        meaning = candidate.meaning
        only_passes_on = meaning.signature and meaning.signature.role in ("wrapper", "cascade") and not meaning.rest
        is_remark = not candidate.entry.level and not meaning.signature
        says: str | None = None
        if label.cause == "none":
            says = "none" if is_remark else None
        elif is_root and label.root_lines and not only_passes_on:
            says = label.cause
        elif "apart from errors" in candidate.traits and is_remark and not is_root:
            says = "none"
        signatures = tuple(match.signature.id for match in meaning.matches)
        return Line(
            self.add_message(meaning.rest or meaning.message, meaning.origin),
            candidate.traits,
            signatures,
            is_root,
            says,
        )


def team_sources(folder: Path) -> list[Source]:
    """A team's labelled logs, in one source for each fold."""
    library = load_library()
    samplers = [Sampler(f"team {fold}", "team", library) for fold in range(FOLDS)]
    for sampler, label in zip(cycle(samplers), read_labels(folder)):
        known = len(sampler.source.samples)
        sampler.add_log(folder / "logs" / label.file, label)
        if label.cause != "none" and len(sampler.source.samples) == known:
            logging.getLogger("cann-triage").warning(
                "%s: left out, as no root line of it reads as an error", label.file
            )
    sources = [sampler.source for sampler in samplers if sampler.source.samples]
    if not sources:
        raise TriageError(f"{folder}: no log has a line to learn from")
    return sources
