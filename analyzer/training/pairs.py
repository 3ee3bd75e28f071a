"""A table of the (line, cause) pairs of many failures, and the weights that rank them best.

The model is a conditional logit: one softmax over each failure's pairs, of which several may be right.
scikit-learn has none, and its logistic regression on the differences between pairs ranked worse.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix

from analyzer.ranking.features import Clue, Feature, lines_of, of_no_failure
from analyzer.training.fitting import Floats, Integers
from analyzer.training.samples import Sample

PENALTY = 1.2
ALSO_OK = 0.3  # what a defensible cause is worth beside the label
NEGLIGIBLE = 0.01


class _Rows:
    def __init__(self, columns: dict[str, int]) -> None:
        self._columns, self.ends = columns, [0]
        self._cells: list[int] = []
        self._values: list[float] = []

    def add(self, features: list[Feature]) -> int:
        self._cells += [self._columns.setdefault(name, len(self._columns)) for name, _ in features]
        self._values += [value for _, value in features]
        self.ends.append(len(self._cells))
        return len(self.ends) - 2

    def matrix(self) -> csr_matrix:
        return csr_matrix((self._values, self._cells, self.ends), (len(self.ends) - 1, len(self._columns)))


class Pairs:
    def __init__(self, questions: Sequence[tuple[Sample, list[Clue]]]) -> None:
        self.columns: dict[str, int] = {}
        lines, causes = _Rows(self.columns), _Rows(self.columns)
        line_of: list[int] = []
        merits: list[float] = []
        starts = []
        for sample, clues in questions:
            starts.append(len(merits))
            merit = dict.fromkeys(sample.causes[1:], ALSO_OK) | {sample.causes[0]: 1.0}
            for line, scored in zip(sample.lines, lines_of(clues, sample.circumstances), strict=True):
                row = lines.add(scored.features)
                for cause, features in scored.causes.items():
                    causes.add(features)
                    line_of.append(row)
                    merits.append(merit.get(cause, 0.0) * line.is_root)
            if clean := of_no_failure(clues):
                causes.add([])
                line_of.append(lines.add(clean))
                merits.append(merit.get("none", 0.0))
        self.lines, self.causes = lines.matrix(), causes.matrix()
        self.line_of: Integers = np.array(line_of)
        self.merits: Floats = np.array(merits)
        self.starts: Integers = np.array(starts)
        self.question_of = np.repeat(np.arange(len(starts)), np.diff([*starts, len(merits)]))

    def fit(self, weights: Floats) -> dict[str, float]:
        """`weights` says what each failure counts for."""
        weights = weights * (np.add.reduceat(self.merits, self.starts) > 0)
        start = np.zeros(len(self.columns))
        fitted = minimize(self._loss, start, (weights,), "L-BFGS-B", jac=True, options={"maxiter": 200}).x
        by_name = sorted(zip(self.columns, fitted.tolist(), strict=True))
        return {name: round(weight, 2) for name, weight in by_name if abs(weight) > NEGLIGIBLE}

    def _loss(self, tried: Floats, weights: Floats) -> tuple[float, Floats]:
        """The log loss of the right pairs, and its gradient."""
        scores = (self.lines @ tried)[self.line_of] + self.causes @ tried
        odds = np.exp(scores - np.maximum.reduceat(scores, self.starts)[self.question_of])
        of_all = np.add.reduceat(odds, self.starts)
        of_right = np.add.reduceat(odds * self.merits, self.starts) + 1e-300
        shares = odds / of_all[self.question_of] - odds * self.merits / of_right[self.question_of]
        slopes = weights[self.question_of] * shares
        gradient = self.causes.T @ slopes + self.lines.T @ np.bincount(self.line_of, slopes, self.lines.shape[0])
        loss = weights @ np.log(of_all / of_right) + PENALTY * tried @ tried / 2
        return float(loss), gradient + PENALTY * tried
