"""Turns a message into features. Training and scoring both use this one featuriser."""

import re
import zlib
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from analyzer.classifier.words import Lexicon, Word

# The kind of a feature is its first character.
WORD, PAIR, LETTERS, CONCEPT, GRAMMAR, ORIGIN = "wplcgo"

_CONDITION_LIMIT = 24  # words; a longer "condition" has lost its comma
_SOURCE_FILE = re.compile(r"\.(?:cpp|cc|h|py)\b")


def feature_key(feature: str) -> int:
    return zlib.crc32(feature.encode("utf-8", "replace"))


def length_factor(features: set[str]) -> float:
    """Every feature counts, known or not, so that a message of strange words gets flat probabilities."""
    return float((len(features) + 20) ** -0.5)


def extract(lexicon: Lexicon, message: str, origin: str = "") -> set[str]:
    words = lexicon.read(message)
    stems = [word.stem for word in words]
    features = {f"{PAIR}{first} {second}" for first, second in pairwise(stems)}
    for stem in stems:
        features.update(_spelling(stem))
    concepts = [word.concept for word in words if word.concept and word.part != "joint"]
    features.update(CONCEPT + concept for concept in concepts)
    features.update(f"{CONCEPT}{first}>{second}" for first, second in pairwise(concepts))
    features.update(_grammar(words))
    if origin:
        for word in lexicon.read(_SOURCE_FILE.sub("", origin)):
            features.add(ORIGIN + (word.concept or word.stem))
    return features


@lru_cache(maxsize=1 << 14)
def _spelling(stem: str) -> tuple[str, ...]:
    """The word, and runs of its letters, which survive a typo or a lost space."""
    marked = f"<{stem}>"
    runs = range(len(marked) - 3) if len(stem) > 4 and stem.isalpha() else ()
    return WORD + stem, *(LETTERS + marked[start : start + 4] for start in runs)


def _grammar(words: list[Word]) -> Iterator[str]:
    """What the complaint is about: in "when dtype is int4, dim 1 must be even", a dimension and not a dtype."""
    main = _main_clauses(words)
    topics = [word.concept for word in main if word.part == "topic"]
    verdicts = [index for index, word in enumerate(main) if word.part == "verdict"]
    kinds = {main[index].concept for index in verdicts}
    for topic in set(topics):
        yield f"{GRAMMAR}main {topic}"
        yield from (f"{GRAMMAR}{topic}+{kind}" for kind in kinds)
    yield from (f"{GRAMMAR}alone {kind}" for kind in kinds if not topics)
    yield f"{GRAMMAR}first {topics[0] if topics else ''}"
    for index in verdicts[:4]:
        verdict = main[index].concept
        before = _nearest_topic(main[max(index - 12, 0) : index][::-1])
        after = _nearest_topic(main[index + 1 : index + 9])
        yield f"{GRAMMAR}{before}<{verdict}"
        yield f"{GRAMMAR}{verdict}>{after}"
        yield f"{GRAMMAR}about {before or after}"


def _nearest_topic(words: list[Word]) -> str:
    for word in words:
        if word.concept == "stop":
            break
        if word.part == "topic":
            return word.concept
    return ""


def _main_clauses(words: list[Word]) -> list[Word]:
    """The message without its conditions; a condition runs from "when" or "if" to the next comma or full stop."""
    main: list[Word] = []
    condition: list[Word] = []
    judged = False
    for word in words:
        if condition and word.concept in ("comma", "stop"):
            condition = []
        elif condition and (word.concept == "must" or len(condition) > _CONDITION_LIMIT):
            main += [*condition[-3:], word]
            condition = []
        elif condition or word.concept == "condition":
            condition.append(word)
        else:
            main.append(word)
            judged = judged or (word.part == "verdict" and word.concept != "failed")
    # "Error when checking the shape" has nothing but its condition to go by.
    return main if judged else words
