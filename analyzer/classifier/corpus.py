"""The examples as scikit-learn sees them, dealt into folds that keep each family together."""

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from sklearn.svm import LinearSVC

from analyzer.classifier import fitting
from analyzer.classifier.examples import VARIANTS, Example, compose, read_table
from analyzer.classifier.fitting import Floats, Integers
from analyzer.classifier.model import LABELS
from analyzer.classifier.words import Lexicon, stemmed

FOLDS = 5
FORMS = 1 + VARIANTS
FORM_WEIGHTS = [1.6, *[0.7] * VARIANTS]  # the example as written counts most
# A person's verdict on a real message has to outweigh the written examples that resemble it.
EXTRA_WEIGHT = 4.0
_UNSEEN_MARGIN = -2.0  # for a label that the other folds lack


class Corpus:
    """Row `FORMS * n` is example n, and its composed forms follow it."""

    def __init__(self, written: Sequence[Example], extra: Sequence[Example] = ()) -> None:
        self.examples = [*written, *extra]
        self.lexicon = stemmed(read_table("lexicon"))
        surroundings = read_table("surroundings")
        self.forms = [form for example in self.examples for form in compose(example, surroundings)]
        self.table = fitting.tabulate(Lexicon(self.lexicon), self.forms)
        self.labels: Integers = np.array([LABELS.index(form.label) for form in self.forms])
        self.weights: Floats = np.outer([1.0] * len(written) + [EXTRA_WEIGHT] * len(extra), FORM_WEIGHTS).ravel()
        self.folds: Integers = np.repeat([*_deal(written), *map(_fold_of, extra)], FORMS)

    def digest(self) -> str:
        """Changes with the examples, the lexicon, the surroundings and the featuriser."""
        parts = (self.table.keys, self.table.matrix.indices, self.table.matrix.indptr, self.labels, self.folds)
        return hashlib.sha256(b"".join(part.astype("<i8").tobytes() for part in parts)).hexdigest()[:16]

    def fit(self, weights: Floats) -> LinearSVC:
        """Rows of weight 0 are left out."""
        rows = weights > 0
        return fitting.fit(self.table.matrix[rows], self.labels[rows], weights[rows])

    def held_out_margins(self, weights: Floats) -> Floats:
        """Each row's margins, from a model that saw nothing of its fold."""
        margins = np.full((len(self.forms), len(LABELS)), _UNSEEN_MARGIN)
        for fold in np.unique(self.folds):
            held = self.folds == fold
            machine = self.fit(weights * ~held)
            margins[np.ix_(held, machine.classes_)] = machine.decision_function(self.table.matrix[held])
        return margins


def _deal(examples: Sequence[Example]) -> list[int]:
    """Deals each label's families round the folds."""
    dealt: dict[str, dict[str, int]] = defaultdict(dict)
    return [
        dealt[example.label].setdefault(example.family or example.message, len(dealt[example.label])) % FOLDS
        for example in examples
    ]


def _fold_of(example: Example) -> int:
    """Whatever its label, so that a relabelled message is held out together with its former self."""
    return zlib.crc32((example.family or example.message).encode("utf-8", "replace")) % FOLDS
