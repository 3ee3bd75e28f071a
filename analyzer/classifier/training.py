"""Trains a model from the examples, with cross-validation that holds whole families out."""

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np
from scipy.special import softmax
from sklearn.svm import LinearSVC

from analyzer.classifier import fitting
from analyzer.classifier.calibration import Scores, score, signature_reliability
from analyzer.classifier.examples import VARIANTS, Example, compose, read_examples, read_table
from analyzer.classifier.fitting import Floats, Integers, Table
from analyzer.classifier.model import FORMAT, LABELS, Model
from analyzer.classifier.words import Lexicon, stemmed
from analyzer.signatures.library import load_library

FOLDS = 5
THRESHOLD = 0.35
FORMS = 1 + VARIANTS


class Corpus:
    """Examples as the model sees them: row `FORMS * n` is example n, and its composed forms follow it."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples
        self.lexicon = stemmed(read_table("lexicon"))
        surroundings = read_table("surroundings")
        self.forms = [form for example in examples for form in compose(example, surroundings)]
        self.table: Table = fitting.tabulate(Lexicon(self.lexicon), self.forms)
        self.labels: Integers = np.array([LABELS.index(form.label) for form in self.forms])
        self.weights: Floats = np.ones(len(self.forms))
        self.folds: Integers = np.repeat(_folds(examples), FORMS)

    def digest(self) -> str:
        """Changes with the examples, the lexicon, the surroundings and the featuriser."""
        parts = (self.table.keys, self.table.matrix.indices, self.table.matrix.indptr, self.labels, self.folds)
        return hashlib.sha256(b"".join(part.astype("<i8").tobytes() for part in parts)).hexdigest()[:16]

    def fit(self, rows: np.ndarray | slice = slice(None)) -> LinearSVC:
        return fitting.fit(self.table.matrix[rows], self.labels[rows], self.weights[rows])

    def held_out_margins(self) -> Floats:
        margins = np.full((len(self.forms), len(LABELS)), -2.0)
        for fold in np.unique(self.folds):
            held = self.folds == fold
            machine = self.fit(~held)
            margins[np.ix_(held, machine.classes_)] = machine.decision_function(self.table.matrix[held])
        return margins


@dataclass(frozen=True)
class Training:
    model: Model
    scores: Scores
    machine: LinearSVC
    corpus: Corpus


def train_model(extra: Sequence[Example] = (), examples: Sequence[Example] | None = None) -> Training:
    corpus = Corpus([*(read_examples() if examples is None else examples), *extra])
    margins = corpus.held_out_margins()
    sharpness = fitting.fit_sharpness(margins, corpus.labels)
    held_out = softmax(sharpness * margins[::FORMS], axis=1)
    scores = score(held_out, corpus.labels[::FORMS])
    machine = corpus.fit()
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
    }
    return Training(Model(header, weights), scores, machine, corpus)


def _folds(examples: Sequence[Example]) -> list[int]:
    """Deals each label's families round the folds."""
    dealt: dict[str, dict[str, int]] = defaultdict(dict)
    return [
        dealt[example.label].setdefault(example.family or example.message, len(dealt[example.label])) % FOLDS
        for example in examples
    ]
