"""Trains the classifier, then the ranker on what the classifier makes of lines that it has not seen."""

import hashlib
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict
from sklearn.svm import LinearSVC

from analyzer.classifier.model import FORMAT, LABELS, Model
from analyzer.records.paths import MODELS
from analyzer.signatures.library import Library, load_library
from analyzer.training import fitting
from analyzer.training.calibration import Scores, score
from analyzer.training.corpus import FORMS, Corpus
from analyzer.training.examples import Example, read_examples
from analyzer.training.made_up import made_up_sources
from analyzer.training.ranking import LogScores, train_ranker
from analyzer.training.samples import NUMBERS, Source, load_sources


class Training(Struct):
    model: Model
    scores: Scores
    log_scores: dict[str, LogScores]  # by kind of source
    machine: LinearSVC
    corpus: Corpus


def built_in_sources(library: Library) -> list[Source]:
    return [*load_sources(NUMBERS), *made_up_sources(library)]


def train_model(
    extra: Sequence[Example] = (),
    written: Sequence[Example] | None = None,
    sources: Sequence[Source] | None = None,
    team: Sequence[Source] = (),
) -> Training:
    """`written` replaces the built-in examples, and must cover every label. `sources` replaces the built-in ones."""
    library = load_library()
    sources = [*(built_in_sources(library) if sources is None else sources), *team]
    corpus = Corpus(read_examples() if written is None else written, extra, sources)
    margins, labelled = corpus.held_out_margins(corpus.weights), corpus.weights > 0
    sharpness = fitting.fit_sharpness(margins[labelled], corpus.labels[labelled])
    held_out = fitting.calibrated(margins, sharpness)
    examples = slice(0, len(corpus.forms), FORMS)
    scores = score(held_out[examples], corpus.labels[examples])
    words = {source.name: held_out[corpus.starts[source.name] :] for source in sources}
    ranker, log_scores = train_ranker(sources, words, corpus.fold_of, library)
    machine = corpus.fit(corpus.weights)
    weights, step = fitting.export(machine, corpus.table, sharpness)
    header: dict[str, Any] = {
        "format": FORMAT,
        "labels": LABELS,
        "data": data_digest(),
        "scores": asdict(scores),
        "sharpness": sharpness,
        "step": step,
        "intercepts": dict(zip(LABELS, np.round(sharpness * machine.intercept_, 4).tolist(), strict=True)),
        "weights_crc32": zlib.crc32(weights),
        "lexicon": corpus.lexicon,
        "learnt": [(example.message, example.label) for example in extra],
        "team_logs": sum(len(source.samples) for source in team),
        "ranker": asdict(ranker),
    }
    return Training(Model(header, weights), scores, log_scores, machine, corpus)


def data_digest() -> str:
    """Changes with the examples, the lexicon, the surroundings and the numbers."""
    files = [*sorted((MODELS / "examples").rglob("*.txt")), *sorted(MODELS.glob("*.toml")), NUMBERS]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]
