from itertools import groupby, islice

import pytest
from msgspec.structs import replace

from analyzer.classifier.model import load_model
from analyzer.training.examples import read_examples
from analyzer.training.samples import NUMBERS, load_sources


@pytest.fixture(scope="session")
def model():
    return load_model()


@pytest.fixture(scope="session")
def examples():
    return read_examples()


@pytest.fixture(scope="session")
def few(examples):
    """Enough of every label to train on in a moment."""
    by_label = groupby(examples, lambda example: example.label)
    return [example for _, group in by_label for example in islice(group, 0, 60, 3)]


@pytest.fixture(scope="session")
def few_sources():
    """The small repositories, without their check messages."""
    return [replace(each, checks=[]) for each in load_sources(NUMBERS) if len(each.messages) < 200]
