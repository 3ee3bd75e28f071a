"""Scores a failure's (line, cause) pairs with the trained weights. Root, cause and confidence are one answer."""

from collections import defaultdict
from collections.abc import Sequence
from math import exp, log

from msgspec import Struct

from analyzer.classifier.model import RankerWeights
from analyzer.ranking.features import Clue, Feature, lines_of, of_no_failure
from analyzer.records.vocabulary import CAUSES, Cause

SUREST = 0.99  # two readers of one log agree no more often


class Choice(Struct, frozen=True):
    root: int  # among the clues
    cause: Cause
    probabilities: dict[Cause, float]


def choose(clues: Sequence[Clue], circumstances: tuple[str, ...], model: RankerWeights) -> Choice | None:
    """None if most likely no line reports an error."""

    def score(features: list[Feature]) -> float:
        return sum([model.weights.get(name, 0.0) * value for name, value in features])

    scores: dict[tuple[int, Cause], float] = {}
    for index, line in enumerate(lines_of(clues, circumstances)):
        start = score(line.features)
        scores |= {(index, cause): start + score(features) for cause, features in line.causes.items()}
    best = max(scores.values())
    odds: dict[Cause, float] = defaultdict(float)
    for (_, cause), value in scores.items():
        odds[cause] += exp(value - best)
    cause = max(odds, key=odds.__getitem__)
    clean = of_no_failure(clues)
    harmless = exp(min(score(clean) - best, 50)) if clean else 0.0
    if harmless > sum(odds.values()):
        return None
    root = max((pair for pair in scores if pair[1] == cause), key=scores.__getitem__)[0]
    return Choice(root, cause, _calibrated(odds, harmless, cause, model))


def log_odds(share: float) -> float:
    return log((share + 1e-3) / (1 - share + 1e-3))


def _calibrated(odds: dict[Cause, float], harmless: float, cause: Cause, model: RankerWeights) -> dict[Cause, float]:
    """The other causes share the doubt, and none of them passes the chosen one."""
    total = sum(odds.values()) + harmless
    confidence = min(1 / (1 + exp(-model.slope * log_odds(odds[cause] / total) - model.offset)), SUREST)
    others = {other: odds.get(other, 0.0) / total + 1e-6 for other in CAUSES}
    others["unknown"] += harmless / total
    del others[cause]
    share = (1 - confidence) / sum(others.values())
    return {cause: confidence} | {other: min(share * value, confidence) for other, value in others.items()}
