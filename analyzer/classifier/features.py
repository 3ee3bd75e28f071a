"""Turns a message into features. Training and scoring both use this one featuriser."""

import re
import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from analyzer.classifier.words import READ_CHARACTERS, Lexicon, Word

Words = Sequence[Word]

# The kind of a feature is its first character.
KINDS = "wplcgos"
WORD, PAIR, LETTERS, CONCEPT, GRAMMAR, ORIGIN, OUTLINE = tuple(KINDS)

_CONDITION_LIMIT = 24  # words; a longer "condition" has lost its comma
_SOURCE_FILE = re.compile(r"\.(?:cpp|cc|h|py)\b")
# The words of a file's path or a test's name are no cause. A library's name is kept, since it says what is missing.
_NAMED_BY_PEOPLE = re.compile(r"(?<![\w./+-])[\w.+-]*(?:/[\w.+-]+)+\.(?:py|cpp|cc|h|sh|log|txt)\b|\btest_\w+")
_MARKS = {
    "raised": re.compile(r"^[\w.]{0,80}(?:Error|Exception)\b"),
    "assignment": re.compile(r"^[\w.%, ]{1,60} = "),
    "call": re.compile(r"\w\([\w*\"]"),
    "field": re.compile(r"\w ?[:=] ?\d"),
    "quoted": re.compile(r"['`]\w"),
    "option": re.compile(r" --[a-z]"),
    "member": re.compile(r"[a-z]\.[a-z_]"),
    "snake": re.compile(r"[a-z]_[a-z]"),
    "camel": re.compile(r"[a-z][A-Z][a-z]+ "),
}


def feature_key(feature: str) -> int:
    return zlib.crc32(feature.encode("utf-8", "replace"))


def length_factor(features: int) -> float:
    """Every feature counts, known or not, so that a message of strange words gets flat probabilities."""
    return float((features + 20) ** -0.5)


def extract(lexicon: Lexicon, message: str, origin: str = "") -> frozenset[str]:
    source = lexicon.read(_SOURCE_FILE.sub("", origin)) if origin else []
    message = (
        _NAMED_BY_PEOPLE.sub("/path/", message[:READ_CHARACTERS]) if "/" in message or "test_" in message else message
    )
    return _features(tuple(lexicon.read(message)), tuple(_punctuation(message)), tuple(source))


@lru_cache(maxsize=256)  # a run's messages differ mostly in names and numbers, which are no words
def _features(words: Words, punctuation: tuple[str, ...], origin: Words) -> frozenset[str]:
    main = _main_clauses(words)
    features = {*_concepts(main), *_grammar(main), *punctuation}
    features.update(f"{OUTLINE}opens {word.stem}" for word in words[:1])
    for word in words:
        features.update(_spelling(word.stem))
    for first, second in pairwise(words):
        features.add(f"{PAIR}{first.stem} {second.stem}")
        if first.concept or second.concept:
            features.add(f"{PAIR}{first.concept or first.stem}~{second.concept or second.stem}")
    features.update(ORIGIN + (word.concept or word.stem) for word in origin)
    return frozenset(features)


@lru_cache(maxsize=1 << 14)
def _spelling(stem: str) -> tuple[str, ...]:
    """The word, and runs of its letters, which survive a typo or a lost space."""
    marked = f"<{stem}>"
    runs = range(len(marked) - 3) if len(stem) > 4 and stem.isalpha() else ()
    return WORD + stem, *(LETTERS + marked[start : start + 4] for start in runs)


def _punctuation(message: str) -> Iterator[str]:
    """How the line is built. Source code, settings and progress have other punctuation than a complaint."""
    yield from (OUTLINE + name for name, mark in _MARKS.items() if mark.search(message, 0, READ_CHARACTERS))
    yield f"{OUTLINE}ends {'' if message[-1:].isalnum() else message[-1:]}"


def _concepts(main: Words) -> Iterator[str]:
    concepts = [word.concept for word in main if word.concept and word.part != "joint"]
    yield from (CONCEPT + concept for concept in concepts)
    yield from (f"{CONCEPT}{first}>{second}" for first, second in pairwise(concepts))
    yield f"{CONCEPT}any verdict {any(word.part == 'verdict' for word in main)}"


def _grammar(main: Words) -> Iterator[str]:
    """What the complaint is about: in "when dtype is int4, dim 1 must be even", a dimension and not a dtype."""
    spoken = [word.concept or word.stem for word in main if word.part != "joint"] or [""]
    yield f"{GRAMMAR}last {spoken[-1]}"
    yield f"{GRAMMAR}length {len(spoken).bit_length()}"
    yield f"{GRAMMAR}first {next((word.concept for word in main if word.part == 'topic'), '')}"
    verdicts = [index for index, word in enumerate(main) if word.part == "verdict"]
    subjects = {word.concept for word in main if word.part in ("topic", "theme")} or {""}
    for verdict in {main[index].concept for index in verdicts} or {""}:
        yield from (f"{GRAMMAR}{subject}+{verdict}" for subject in subjects)
    for index in verdicts[:4]:
        verdict = main[index].concept
        before = _nearest_topic(main[max(index - 12, 0) : index][::-1])
        after = _nearest_topic(main[index + 1 : index + 9])
        yield f"{GRAMMAR}{before}<{verdict}"
        yield f"{GRAMMAR}{verdict}>{after}"
        yield f"{GRAMMAR}about {before or after}"


def _nearest_topic(words: Words) -> str:
    for word in words:
        if word.concept == "stop":
            break
        if word.part == "topic":
            return word.concept
    return ""


def _main_clauses(words: Words) -> Words:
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
