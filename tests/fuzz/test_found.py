"""Replays what the fuzzer has found, and its seeds, so that the targets stay runnable."""

from itertools import islice
from pathlib import Path

import pytest

from tests.fuzz.seeds import SEEDS
from tests.fuzz.targets import TARGETS

FOUND = sorted(Path(__file__).with_name("found").glob("*/*"))


@pytest.mark.parametrize("file", FOUND, ids=lambda file: f"{file.parent.name}/{file.name}")
def test_finding_stays_mended(file):
    TARGETS[file.parent.name](file.read_bytes())


@pytest.mark.parametrize("name", TARGETS)
def test_seeds(name):
    for seed in islice(SEEDS[name](), 5):
        TARGETS[name](seed)
