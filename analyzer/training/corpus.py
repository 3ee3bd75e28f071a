"""Every message that training knows, as scikit-learn sees them, dealt into folds that keep like with like."""

import zlib
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from sklearn.svm import LinearSVC

from analyzer.classifier.model import LABELS
from analyzer.classifier.words import Lexicon, stemmed
from analyzer.training import fitting
from analyzer.training.examples import VARIANTS, Example, compose, read_table
from analyzer.training.fitting import Floats, Integers
from analyzer.training.samples import FOLDS, Source, hashed

FORMS = 1 + VARIANTS
FORM_WEIGHTS = [1.6, *[0.7] * VARIANTS]  # the example as written counts most
# A person's verdict on a real message has to outweigh the written examples that resemble it.
EXTRA_WEIGHT = 4.0
CHECK_WEIGHT = 1.0
ROOT_WEIGHT = 5.0
REMARK_WEIGHT = 1.0
_UNSEEN_MARGIN = -2.0  # for a label that the other folds lack


class Corpus:
    """Row `FORMS * n` is example n, and its composed forms follow it. Then come the messages of each source."""

    def __init__(self, written: Sequence[Example], extra: Sequence[Example] = (), sources: Sequence[Source] = ()):
        self.examples = [*written, *extra]
        self.lexicon = stemmed(read_table("lexicon"))
        surroundings, lexicon = read_table("surroundings"), Lexicon(self.lexicon)
        self.forms = [form for example in self.examples for form in compose(example, surroundings)]
        messages = [hashed(lexicon, form.message, form.origin) for form in self.forms]
        labels = [form.label for form in self.forms]
        weights = list(np.outer([1.0] * len(written) + [EXTRA_WEIGHT] * len(extra), FORM_WEIGHTS).ravel())
        folds = list(np.repeat([*_deal(written), *map(_fold_of, extra)], FORMS))
        # A made-up failure may quote an example, and is then held out with it.
        of_examples = dict(zip(messages, folds, strict=True))
        self.starts: dict[str, int] = {}
        self.fold_of = deal_sources(sources)
        for source in sources:
            self.starts[source.name] = len(messages)
            lessons = _lessons(source)
            messages += source.messages
            labels += [lessons.get(index, ("none", 0.0))[0] for index in range(len(source.messages))]
            weights += [lessons.get(index, ("none", 0.0))[1] for index in range(len(source.messages))]
            own = self.fold_of[source.name]
            folds += [of_examples.get(message, own) if own == FOLDS else own for message in source.messages]
        self.labels: Integers = np.array([LABELS.index(label) for label in labels])
        self.weights: Floats = np.array(weights)
        self.folds: Integers = np.array(folds)
        self.table = fitting.tabulate(messages, self.weights)

    def fit(self, weights: Floats) -> LinearSVC:
        """Rows of weight 0 are left out."""
        rows = weights > 0
        return fitting.fit(self.table.matrix[rows], self.labels[rows], weights[rows])

    def held_out_margins(self, weights: Floats) -> Floats:
        """Each row's margins, from a model that saw nothing of its fold."""
        margins = np.full((len(self.labels), len(LABELS)), _UNSEEN_MARGIN)
        for fold in np.unique(self.folds):
            held = self.folds == fold
            machine = self.fit(weights * ~held)
            margins[np.ix_(held, machine.classes_)] = machine.decision_function(self.table.matrix[held])
        return margins


def deal_sources(sources: Sequence[Source]) -> dict[str, int]:
    """The largest first, each to the fold that has fewest logs so far. Made-up ones have a fold to themselves."""
    sizes = [0.0] * FOLDS
    folds = {source.name: FOLDS for source in sources if source.kind in ("written", "composed")}
    folds |= {source.name: fold for fold, source in enumerate(each for each in sources if each.kind == "team")}
    for source in sorted((each for each in sources if each.name not in folds), key=_size, reverse=True):
        folds[source.name] = fold = sizes.index(min(sizes))
        sizes[fold] += _size(source)
    return folds


def _size(source: Source) -> float:
    return len(source.samples) + len(source.checks) / 50


def _lessons(source: Source) -> dict[int, tuple[str, float]]:
    """The label and weight of each message that has one. The roots of one log share a weight."""
    lessons = {index: (label, CHECK_WEIGHT) for index, label in source.checks}
    for sample in source.samples:
        labelled = [line for line in sample.lines if line.label]
        roots = sum(line.label != "none" for line in labelled)
        for line in labelled:
            lessons[line.message] = line.label or "", REMARK_WEIGHT if line.label == "none" else ROOT_WEIGHT / roots
    return lessons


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
