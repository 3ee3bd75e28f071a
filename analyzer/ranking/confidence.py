"""How likely each cause is, once the root is chosen."""

from analyzer.classifier.model import Model
from analyzer.ranking.clues import HARMLESS, Clue, Weight
from analyzer.ranking.diagnosis import certain
from analyzer.records.vocabulary import ARGUMENT_CAUSES, CAUSES, KNOWN_CAUSES, Cause

SPLIT = 0.4  # below this, no one kind of bad argument leads
UNCORROBORATED = 0.9  # real logs stray further from the examples than the examples do from each other
_WITHOUT_MODEL = {"proof": 0.97, "cause": 0.95, "symptom": 0.85}


def probabilities_of(namer: Clue, clues: list[Clue], model: Model | None) -> dict[Cause, float]:
    words, signature = namer.meaning.probabilities, namer.signature
    if signature and signature.cause:
        if not model:
            return dict.fromkeys(CAUSES, 0.0) | certain(
                signature.cause, _WITHOUT_MODEL.get(signature.role, 0.6), "unknown"
            )
        named = model.with_signature(words, signature.cause, signature.role)
        # A pattern for a whole family of wordings is no surer than the words themselves.
        share = sum(words[cause] for cause in KNOWN_CAUSES) / 2 if signature.is_broad else 0.0
        return {
            cause: (1 - share) * named[cause] + (words[cause] / 2 if share and cause != "unknown" else 0)
            for cause in CAUSES
        }
    words = namer.words or words
    probabilities = {cause: words[cause] for cause in CAUSES}
    refusal = [words[cause] for cause in ARGUMENT_CAUSES]
    if sum(refusal) >= HARMLESS and max(refusal) < SPLIT:  # an argument is refused, and no one property stands out
        probabilities["argument_invalid"] += SPLIT
    best = max(CAUSES, key=probabilities.__getitem__)
    is_corroborated = any(clue.signature and clue.weight and _supports(clue.cause, best) for clue in clues)
    # The line was chosen as the reason, so "only a wrapper" now means "the log does not say".
    is_read = namer.weight >= Weight.GUESS
    probabilities["unknown"] += words["wrapper"] / (3 if is_read and is_corroborated else 1)
    probabilities["unknown"] += words["none"] / (3 if is_read else 1)
    total = sum(probabilities.values())
    kept = 1.0
    if not is_corroborated and best != "unknown":  # a failed step's subject need not be what is wrong
        kept = min(UNCORROBORATED, probabilities[best]) if namer.meaning.is_bare else UNCORROBORATED
    probabilities = {cause: kept * value / total for cause, value in probabilities.items()}
    probabilities["unknown"] += 1 - kept
    return probabilities


def _supports(named: Cause | None, cause: Cause) -> bool:
    return named == cause or (cause in ARGUMENT_CAUSES and named in ("argument_invalid", "tiling_failed"))
