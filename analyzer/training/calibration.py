"""How often the classifier is right on held-out messages, and how well it knows that."""

import numpy as np
from msgspec import Struct
from sklearn.metrics import f1_score, log_loss

from analyzer.classifier.model import LABELS
from analyzer.training.fitting import Floats, Integers


class Scores(Struct):
    """Measured on messages whose whole family was held out."""

    messages: int
    accuracy: float
    top3: float
    macro_f1: float
    log_loss: float
    calibration_error: float
    confident_share: float
    confident_accuracy: float


def score(probabilities: Floats, labels: Integers) -> Scores:
    ranked = np.argsort(-probabilities, axis=1)
    right, confidence = ranked[:, 0] == labels, probabilities.max(axis=1)
    confident = confidence >= 0.8
    gaps = np.bincount((confidence * 10).astype(int), weights=confidence - right)
    figures = (
        right.mean(),
        (ranked[:, :3] == labels[:, None]).any(axis=1).mean(),
        f1_score(labels, ranked[:, 0], average="macro"),
        log_loss(labels, probabilities, labels=range(len(LABELS))),
        np.abs(gaps).sum() / len(labels),
        confident.mean(),
        right[confident].sum() / max(confident.sum(), 1),
    )
    return Scores(len(labels), *(round(float(figure), 4) for figure in figures))
