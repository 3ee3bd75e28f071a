"""Scores messages with exported weights. A model is two files of plain data, so loading one executes nothing."""

import hashlib
import json
import math
import sys
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec import Struct

from analyzer.classifier.features import extract, feature_key, length_factor
from analyzer.classifier.words import Lexicon
from analyzer.records.errors import TriageError
from analyzer.records.paths import MODELS
from analyzer.records.vocabulary import CAUSES

LABELS: tuple[str, ...] = (*CAUSES, "none", "wrapper")
FORMAT = 3  # raise it when the featuriser or the layout of the files changes
_WITHOUT_RANKER = 2  # the format of 0.2.0, whose classifier works with the built-in ranker
HEADER_FILE, WEIGHTS_FILE = "model.json", "weights.bin"
MAX_FILE_BYTES = 16 << 20
_ROW_BYTES = 2 * len(LABELS)
_LARGEST_EXPONENT = 50


def little_endian(numbers: "array[int]") -> "array[int]":
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers


class RankerWeights(Struct, eq=False):
    weights: dict[str, float]  # by the name of the feature
    # Turn the log odds of the best cause into those of its being right.
    slope: float
    offset: float


class Model:
    """The weights are the sorted uint32 keys of all features, then for each a row of int16, one a label."""

    def __init__(self, header: Mapping[str, Any], weights: bytes) -> None:
        count = len(weights) // (4 + _ROW_BYTES)
        if header["format"] not in (FORMAT, _WITHOUT_RANKER) or tuple(header["labels"]) != LABELS:
            raise ValueError("it was trained by another version of cann-triage")
        if header["weights_crc32"] != zlib.crc32(weights):
            raise ValueError(f"{WEIGHTS_FILE} does not belong to {HEADER_FILE}")
        self.header = header
        self.weights = weights
        self.digest = hashlib.sha256(json.dumps(header, sort_keys=True).encode()).hexdigest()[:16]
        ranker = (header if header["format"] == FORMAT else json.loads(_read(MODELS / HEADER_FILE)))["ranker"]
        self.ranker = RankerWeights(
            {name: _finite(weight) for name, weight in ranker["weights"].items()},
            _finite(ranker["slope"]),
            _finite(ranker["offset"]),
        )
        self._step = _finite(header["step"])
        self._intercepts = [_finite(header["intercepts"][label]) for label in LABELS]
        # The (message, label) pairs from a history that it was trained on, besides the built-in examples.
        self.learnt = [(str(message), label) for message, label in header["learnt"] if label in LABELS]
        self._lexicon = Lexicon(header["lexicon"])
        self._keys = little_endian(array("I", weights[: 4 * count]))
        self._row = lru_cache(maxsize=1 << 16)(self._find_row)
        self._probabilities = lru_cache(maxsize=256)(self._score)

    def read(self, message: str, origin: str = "") -> tuple[float, ...]:
        """The calibrated probability of each label. `origin` is the function and file that printed the message."""
        return self._probabilities(extract(self._lexicon, message, origin))

    def probabilities(self, message: str, origin: str = "") -> dict[str, float]:
        return dict(zip(LABELS, self.read(message, origin), strict=True))

    def _score(self, features: frozenset[str]) -> tuple[float, ...]:
        rows = little_endian(array("h", b"".join(map(self._row, features))))
        factor = self._step * length_factor(len(features))
        scores = [start + factor * sum(rows[index :: len(LABELS)]) for index, start in enumerate(self._intercepts)]
        chances = [1 / (1 + math.exp(min(-score, _LARGEST_EXPONENT))) for score in scores]
        total = sum(chances)
        return tuple(chance / total for chance in chances)

    def _find_row(self, feature: str) -> bytes:
        key = feature_key(feature)
        index = bisect_left(self._keys, key)
        if index == len(self._keys) or self._keys[index] != key:
            return b""
        start = 4 * len(self._keys) + index * _ROW_BYTES
        return self.weights[start : start + _ROW_BYTES]


def load_model(folder: Path | None = None) -> Model:
    """The model that `train` wrote to a folder, or the built-in one."""
    folder = folder or MODELS
    try:
        return Model(json.loads(_read(folder / HEADER_FILE)), _read(folder / WEIGHTS_FILE))
    except OSError as error:
        problem = f"{Path(error.filename or '').name}: {error.strerror}"
    except (KeyError, TypeError, AttributeError, OverflowError, RecursionError, UnicodeError, json.JSONDecodeError):
        problem = f"{HEADER_FILE} is damaged"
    except ValueError as error:
        problem = str(error)
    raise TriageError(f"{folder}: no usable model here ({problem}); `cann-triage train --output DIR` writes one")


def _read(file: Path) -> bytes:
    if file.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"{file.name} is larger than {MAX_FILE_BYTES >> 20} MB")
    return file.read_bytes()


def _finite(value: float) -> float:
    if not abs(value) < 1e6:
        raise ValueError(f"{HEADER_FILE} holds the number {value}")
    return value
