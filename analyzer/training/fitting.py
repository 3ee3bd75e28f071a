"""The classifier's side of scikit-learn: a matrix of features, a linear model over it, and its export as a table."""

import warnings
from collections.abc import Sequence
from itertools import chain

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_matrix
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from analyzer.classifier import features
from analyzer.training.samples import Message

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

MAX_FEATURES = 50_000  # 54 bytes each
PENALTY = 1.4
# A kind with a larger value is cheaper for the model to lean on. Concepts carry over to unseen wording; letters less.
KIND_VALUES = {
    features.WORD: 1.0,
    features.PAIR: 0.85,
    features.LETTERS: 0.5,
    features.CONCEPT: 1.15,
    features.GRAMMAR: 0.7,
    features.ORIGIN: 0.7,
    features.OUTLINE: 0.8,
}


class Table(Struct):
    """One row an example, one column a feature."""

    matrix: csr_matrix
    keys: Integers
    values: Floats


def tabulate(messages: Sequence[Message], weights: Floats) -> Table:
    sizes = [len(message.features) for message in messages]
    cells = np.fromiter(chain.from_iterable(message.features for message in messages), np.int64)
    distinct, indices = np.unique(cells, return_inverse=True)
    keys, kinds = np.divmod(distinct, len(features.KINDS))
    values = np.array([KIND_VALUES[kind] for kind in features.KINDS])[kinds]
    factors = np.repeat([features.length_factor(message.size) for message in messages], sizes)
    matrix = csr_matrix((values[indices] * factors, indices, np.cumsum([0, *sizes])))
    # The commonest features, in the order of their keys; features that share a key are left out.
    _, first, sharing = np.unique(keys, return_index=True, return_counts=True)
    unique = first[sharing == 1]
    counts = np.bincount(indices, np.repeat(weights, sizes))
    kept = unique[np.sort(np.argsort(-counts[unique], kind="stable")[:MAX_FEATURES])]
    return Table(matrix[:, kept].sorted_indices(), keys[kept], values[kept])


def fit(matrix: csr_matrix, labels: Integers, weights: Floats) -> LinearSVC:
    machine = LinearSVC(C=PENALTY, dual=True, tol=0.01, max_iter=200, intercept_scaling=0.3, random_state=0)
    with warnings.catch_warnings():
        # Contradictory labels from a history keep it from converging, and the scores then say how good it is.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return machine.fit(matrix, labels, sample_weight=weights)


def calibrated(margins: Floats, sharpness: float) -> Floats:
    """A sigmoid of each label's margin, scaled to sum to 1. A softmax is too sure when two labels both fit."""
    return np.asarray(normalize(expit(sharpness * margins), norm="l1"))


def fit_sharpness(margins: Floats, labels: Integers) -> float:
    """The factor that gives held-out margins the least log loss."""

    def loss(sharpness: float) -> float:
        return float(-np.log(calibrated(margins, sharpness)[np.arange(len(labels)), labels]).mean())

    return round(float(minimize_scalar(loss, bounds=(0.5, 12), method="bounded").x), 2)


def export(machine: LinearSVC, table: Table, sharpness: float) -> tuple[bytes, float]:
    """The bytes of the weights file, and what one unit in it is worth."""
    weights = sharpness * machine.coef_.T * table.values[:, None]
    step = float(f"{np.abs(weights).max() / 30_000:.2g}")
    return table.keys.astype("<u4").tobytes() + np.rint(weights / step).astype("<i2").tobytes(), step
