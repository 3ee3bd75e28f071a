"""The training examples, and the surroundings that real logs put around a message."""

import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import rtoml
from msgspec import Struct
from msgspec.structs import replace

from analyzer.classifier.model import LABELS
from analyzer.records.errors import TriageError
from analyzer.records.paths import MODELS

VARIANTS = 2  # composed forms of each example, besides the example itself


class Example(Struct, frozen=True):
    message: str
    label: str
    # Rewordings of one message or idea. A family is held out whole; an example without one is its own.
    family: str = ""
    origin: str = ""


def read_examples(folder: Path = MODELS / "examples") -> list[Example]:
    examples = []
    for file in sorted(folder.glob("*.txt")):
        if file.stem not in LABELS:
            raise TriageError(f"{file}: {file.stem} is not a label")
        family = ""
        for line in file.read_text("utf-8-sig").splitlines():
            if line.startswith("# "):
                family = f"{file.stem}: {line[2:].strip()}"
            elif line.strip():
                message, _, origin = line.partition("\t")
                examples.append(Example(message.strip(), file.stem, family, origin.strip()))
    return examples


def read_table(name: str) -> dict[str, Any]:
    return rtoml.loads((MODELS / f"{name}.toml").read_text("utf-8"))


def compose(example: Example, surroundings: Mapping[str, Any]) -> Iterator[Example]:
    """The example, then forms of it inside wrappers, under headlines, without its own headline, or cut short."""
    yield example
    # Seeded by the message, so that adding an example leaves the forms of all others as they were.
    chance = random.Random(example.message)
    frames: Sequence[str] = [
        frame
        for group in surroundings["group"]
        if example.label in group.get("labels", LABELS)
        for frame in group["frames"]
    ]
    head, _, rest = example.message.partition(": ")
    bare = rest if rest.count(" ") > 2 and head in surroundings["neutral_headlines"] else example.message
    for _ in range(VARIANTS):
        words = bare.split(" ")
        if len(words) > 14 and chance.random() < 0.3:
            words = words[: int(len(words) * chance.uniform(0.7, 0.95))]
        frame = chance.choice(frames).replace("{op}", chance.choice(surroundings["operators"]))
        origin = example.origin if chance.random() < 0.5 else ""
        yield replace(example, message=frame.replace("{}", " ".join(words)), origin=origin)
