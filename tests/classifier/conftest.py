from itertools import groupby, islice

import pytest

from analyzer.classifier.examples import read_examples
from analyzer.classifier.model import load_model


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
