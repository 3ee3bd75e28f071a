"""What held-out probabilities say: how often the model is right, and how far a signature can be trusted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import f1_score, log_loss

from analyzer.classifier.examples import Example
from analyzer.classifier.fitting import Floats, Integers
from analyzer.classifier.model import LABELS, NAMING_ROLES, words_agree
from analyzer.signatures.library import Library

# Where a role is seldom seen, its reliability stays near these: when the words agree, and when they do not.
PRIORS = {"proof": (0.98, 0.9), "cause": (0.97, 0.85), "symptom": (0.9, 0.7), "wrapper": (0.7, 0.55)}
PRIOR_MESSAGES = 30
# A wrapper gives no reason, and its code covers several causes: it never makes a confident finding.
WRAPPER_CEILING = 0.75


@dataclass(frozen=True)
class Scores:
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


def signature_reliability(
    library: Library, examples: Sequence[Example], probabilities: Floats
) -> dict[str, dict[str, float]]:
    """How often the cause that the winning signature names is the example's, by role and by whether the words agree."""
    fired: Counter[tuple[str, bool]] = Counter()
    right: Counter[tuple[str, bool]] = Counter()
    for example, row in zip(examples, probabilities, strict=True):
        matches = library.matches(example.message)
        # An example of a wrapper has no cause to compare with.
        if not matches or example.label == "wrapper":
            continue
        signature = matches[0].signature
        if signature.cause and signature.role in NAMING_ROLES:
            group = signature.role, words_agree(dict(zip(LABELS, row, strict=True)), signature.cause)
            fired[group] += 1
            right[group] += signature.cause == example.label

    def smoothed(role: str, agree: bool) -> float:
        share = (right[role, agree] + PRIOR_MESSAGES * PRIORS[role][not agree]) / (fired[role, agree] + PRIOR_MESSAGES)
        return round(min(share, WRAPPER_CEILING if role == "wrapper" else 0.99), 3)

    return {
        role: {
            "agree": smoothed(role, True),
            "disagree": min(smoothed(role, False), smoothed(role, True)),
            "messages": fired[role, True] + fired[role, False],
        }
        for role in NAMING_ROLES
    }
