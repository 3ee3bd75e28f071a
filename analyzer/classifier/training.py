"""Trains a model, and scores it with whole families of messages held out."""

import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np
from sklearn.svm import LinearSVC

from analyzer.classifier import fitting
from analyzer.classifier.calibration import Scores, score, signature_reliability
from analyzer.classifier.corpus import FORMS, Corpus
from analyzer.classifier.examples import Example, read_examples
from analyzer.classifier.model import FORMAT, LABELS, Model
from analyzer.signatures.library import load_library

THRESHOLD = 0.35


@dataclass(frozen=True)
class Training:
    model: Model
    scores: Scores
    machine: LinearSVC
    corpus: Corpus


def train_model(extra: Sequence[Example] = (), written: Sequence[Example] | None = None) -> Training:
    """`written` replaces the built-in examples, and must cover every label."""
    corpus = Corpus(read_examples() if written is None else written, extra)
    margins = corpus.held_out_margins(corpus.weights)
    sharpness = fitting.fit_sharpness(margins, corpus.labels)
    held_out = fitting.calibrated(margins[::FORMS], sharpness)
    scores = score(held_out, corpus.labels[::FORMS])
    machine = corpus.fit(corpus.weights)
    weights, step = fitting.export(machine, corpus.table, sharpness)
    header = {
        "format": FORMAT,
        "labels": LABELS,
        "corpus": corpus.digest(),
        "scores": asdict(scores),
        "threshold": THRESHOLD,
        "reliability": signature_reliability(load_library(), corpus.examples, held_out),
        "sharpness": sharpness,
        "step": step,
        "intercepts": dict(zip(LABELS, np.round(sharpness * machine.intercept_, 4).tolist(), strict=True)),
        "weights_crc32": zlib.crc32(weights),
        "lexicon": corpus.lexicon,
        "learnt": [(example.message, example.label) for example in extra],
    }
    return Training(Model(header, weights), scores, machine, corpus)
