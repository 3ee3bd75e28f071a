"""Labelled messages and failures as numbers, which is all that the project keeps of other people's text."""

import lzma
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from analyzer.classifier.features import KINDS, extract, feature_key
from analyzer.classifier.words import Lexicon
from analyzer.records.paths import MODELS

NUMBERS = MODELS / "numbers.xz"
FOLDS = 5

# `tuned on` is real, but signatures were written from it. `composed` is put together from the signatures' examples.
Kind = Literal["real", "tuned on", "team", "written", "composed"]


class Message(Struct, frozen=True, array_like=True):
    features: tuple[int, ...]  # each a hash, times the number of kinds, plus its kind
    size: int  # before any were dropped for being rare


class Line(Struct, array_like=True):
    message: int  # among the source's
    traits: tuple[str, ...]
    signatures: tuple[str, ...]  # that match it, the winner first
    is_root: bool
    label: str | None = None  # what the classifier may learn from it


class Sample(Struct, array_like=True):
    """The candidate lines of one failure."""

    name: str
    causes: tuple[str, ...]  # the label, then those that are as defensible; `none` for a healthy log
    circumstances: tuple[str, ...]
    lines: list[Line]


class Source(Struct, array_like=True):
    """What one repository or folder gave. It is held out whole."""

    name: str
    kind: Kind
    messages: list[Message] = []
    checks: list[tuple[int, str]] = []  # a message of its source code, and the label
    samples: list[Sample] = []


def hashed(lexicon: Lexicon, message: str, origin: str = "") -> Message:
    features = extract(lexicon, message, origin)
    return Message(
        tuple(sorted(feature_key(each) * len(KINDS) + KINDS.index(each[0]) for each in features)), len(features)
    )


def save_sources(file: Path, sources: list[Source], known: set[int]) -> None:
    """A feature that is seen once, and is not `known` from elsewhere, would get no weight and is dropped."""
    counts = Counter(feature for source in sources for message in source.messages for feature in message.features)
    vocabulary = [feature for feature, count in counts.most_common() if count > 1 or feature in known]
    places = {feature: place for place, feature in enumerate(vocabulary)}

    def packed(message: Message) -> Message:
        ranks = sorted(places[feature] for feature in message.features if feature in places)
        return Message(tuple(second - first for first, second in pairwise([0, *ranks])), message.size)

    content = vocabulary, [msgspec.structs.replace(each, messages=list(map(packed, each.messages))) for each in sources]
    file.write_bytes(lzma.compress(msgspec.msgpack.encode(content)))


def load_sources(file: Path) -> Iterator[Source]:
    content = lzma.decompress(file.read_bytes())
    vocabulary, sources = msgspec.msgpack.decode(content, type=tuple[list[int], list[Source]])
    for source in sources:
        source.messages = [
            Message(tuple(vocabulary[rank] for rank in accumulate(message.features)), message.size)
            for message in source.messages
        ]
        yield source
