"""Retrains with people's labels, and checks that the result is no worse than the model it would replace."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct

from analyzer.classifier.words import READ_CHARACTERS
from analyzer.records.errors import TriageError
from analyzer.records.shapes import shape_of
from analyzer.training import fitting
from analyzer.training.calibration import Scores, score
from analyzer.training.corpus import FORMS, Corpus
from analyzer.training.examples import Example, read_examples

MAX_LABELLED = 10_000
# Any new example tips a few borderline ones either way. A loss of accuracy within this is that noise.
TOLERANCE = 0.002

_NAME = re.compile(r"\w*(?:[\d_]|[a-z][A-Z])\w*")


class Comparison(Struct):
    """Both models on the same held-out messages: the written examples and the labelled ones."""

    before: Scores
    after: Scores
    labelled: int
    labelled_right_before: int
    labelled_right_after: int

    @property
    def worse(self) -> bool:
        return self.after.accuracy < self.before.accuracy - TOLERANCE


def as_examples(labelled: Iterable[tuple[str, str]]) -> list[Example]:
    """Messages that differ only in numbers are one example; those that differ only in names are one family."""
    distinct: dict[tuple[str, str], Example] = {}
    for whole, label in labelled:
        message = whole.encode("utf-8", "replace").decode()[:READ_CHARACTERS]
        distinct.setdefault((shape_of(message), label), Example(message, label, _NAME.sub("_", message)))
    if len(distinct) > MAX_LABELLED:
        raise TriageError(f"{len(distinct):,} distinct labelled messages; training takes at most {MAX_LABELLED:,}")
    return list(distinct.values())


def compare(
    old: Sequence[Example], new: Sequence[Example], truth: Sequence[Example], written: Sequence[Example] | None = None
) -> Comparison:
    """Cross-validate training with the `old` labels against training with the `new`, as judged by `truth`."""
    written = read_examples() if written is None else written
    extra = list(dict.fromkeys([*old, *new, *truth]))
    corpus = Corpus(written, extra)

    def chosen(labelled: Sequence[Example]) -> np.ndarray:
        wanted = set(labelled)
        return np.array([True] * len(written) + [example in wanted for example in extra])

    judged = chosen(truth)
    labels = corpus.labels[::FORMS][judged]

    def measure(labelled: Sequence[Example]) -> tuple[Scores, int]:
        margins = corpus.held_out_margins(corpus.weights * np.repeat(chosen(labelled), FORMS))[::FORMS][judged]
        right = margins.argmax(axis=1) == labels
        probabilities = fitting.calibrated(margins, fitting.fit_sharpness(margins, labels))
        return score(probabilities, labels), int(right[len(written) :].sum())

    (before, right_before), (after, right_after) = measure(old), measure(new)
    return Comparison(before, after, len(truth), right_before, right_after)
