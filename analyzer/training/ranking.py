"""Fits the ranker, and calibrates it on real logs whose whole repository was held out."""

import random
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from msgspec import Struct
from sklearn.linear_model import LogisticRegression

from analyzer.classifier.model import RankerWeights
from analyzer.ranking.candidates import signed
from analyzer.ranking.choosing import Choice, choose, log_odds
from analyzer.ranking.features import Clue
from analyzer.signatures.library import Library
from analyzer.signatures.schema import EXPLAINING_ROLES
from analyzer.training.fitting import Floats
from analyzer.training.pairs import Pairs
from analyzer.training.samples import Sample, Source

# By kind of source: what one failure counts for, and the share of that for which its root's signature is hidden.
WEIGHTS = {
    "real": (1.0, 0.3),
    "tuned on": (1.5, 0.5),
    "team": (2.0, 0.3),
    "written": (2.0, 0.3),
    "composed": (0.2, 0.0),
}
OTHERS_HIDDEN = 0.3  # of the other lines' signatures, along with the root's
# In log odds. Signatures and examples were written with these logs' misses in view, so fresh logs do worse.
OPTIMISM = 0.4
CALIBRATED_ON = ("real", "team")


class Question(Struct):
    """A sample as the ranker is asked it."""

    source: Source
    sample: Sample
    clues: list[Clue]
    weight: float
    is_altered: bool = False


class LogScores(Struct):
    """Measured on logs that neither the classifier nor the ranker had seen."""

    logs: int
    accuracy: float
    root_line_accuracy: float | None


def train_ranker(
    sources: Sequence[Source], words: Mapping[str, Floats], folds: Mapping[str, int], library: Library
) -> tuple[RankerWeights, dict[str, LogScores]]:
    questions = [each for source in sources for each in questions_of(source, words[source.name], library)]
    pairs = Pairs([(question.sample, question.clues) for question in questions])
    weights = np.array([question.weight for question in questions])
    # Made-up failures are never held out.
    dealt = np.array([folds[each.source.name] if each.source.kind in CALIBRATED_ON else -1 for each in questions])
    answers: list[tuple[Question, Choice | None]] = []
    for fold in np.unique(dealt[dealt >= 0]):
        model = RankerWeights(pairs.fit(weights * (dealt != fold)), 1.0, 0.0)
        held = (each for each, at in zip(questions, dealt, strict=True) if at == fold and not each.is_altered)
        answers += [(each, choose(each.clues, each.sample.circumstances, model)) for each in held]
    scores = {
        kind: _scores(own)
        for kind in CALIBRATED_ON
        if (own := [answer for answer in answers if answer[0].source.kind == kind])
    }
    return RankerWeights(pairs.fit(weights), *_calibration(answers)), scores


def questions_of(source: Source, words: Floats, library: Library) -> Iterator[Question]:
    """Each sample as it is, and again as if no signature knew the root's wording, as happens on a fresh log."""
    weight, hidden = WEIGHTS[source.kind]
    for sample in source.samples:
        chance = random.Random(sample.name)
        whole = _clues(sample, words, library, [False] * len(sample.lines))
        unseen = _clues(
            sample, words, library, [line.is_root or chance.random() < OTHERS_HIDDEN for line in sample.lines]
        )
        share = hidden if unseen != whole and sample.causes[0] != "none" else 0.0
        yield Question(source, sample, whole, weight * (1 - share))
        if share:
            yield Question(source, sample, unseen, weight * share, is_altered=True)


def _clues(sample: Sample, words: Floats, library: Library, hides: Sequence[bool]) -> list[Clue]:
    clues = []
    for line, hide in zip(sample.lines, hides, strict=True):
        signatures = (library.signatures[name] for name in line.signatures if name in library.signatures)
        shown = (each for each in signatures if not (hide and each.role in EXPLAINING_ROLES))
        clues.append(signed(line.traits, tuple(words[line.message].tolist()), next(shown, None)))
    return clues


def _calibration(answers: list[tuple[Question, Choice | None]]) -> tuple[float, float]:
    """The slope and the offset."""
    named = [(choice, question.sample.causes) for question, choice in answers if choice]
    odds = [[log_odds(choice.probabilities[choice.cause])] for choice, _ in named]
    right = [choice.cause in causes for choice, causes in named]
    if len(set(right)) < 2:
        return 1.0, 0.0
    fitted = LogisticRegression().fit(odds, right)
    return round(float(fitted.coef_[0, 0]), 3), round(float(fitted.intercept_[0]) - OPTIMISM, 3)


def _scores(answers: list[tuple[Question, Choice | None]]) -> LogScores:
    right = [(choice.cause if choice else "none") in question.sample.causes for question, choice in answers]
    roots = [
        bool(choice and question.sample.lines[choice.root].is_root)
        for question, choice in answers
        if question.sample.causes[0] not in ("none", "unknown")
    ]
    return LogScores(
        len(right), round(sum(right) / len(right), 4), round(sum(roots) / len(roots), 4) if roots else None
    )
