"""The labelled logs beside the project. The model was fitted to most of them, so these only guard against a relapse."""

from pathlib import Path

import pytest

from analyzer.classifier.model import load_model
from analyzer.evaluation.answers import answer_for, read_labels
from analyzer.ranking.ranker import Ranker
from analyzer.signatures.library import load_library

SHARED = Path(__file__).parents[3] / "shared"


@pytest.mark.parametrize(("name", "least"), [("faults/causes", 1.0), ("field", 0.96)])
def test_causes_and_roots(name, least):
    folder = SHARED / name
    if not folder.is_dir():
        pytest.skip("the labelled logs are not here")
    ranker = Ranker(load_library(), load_model())
    answers = [answer_for("", ranker, folder / "logs" / label.file, label) for label in read_labels(folder)]
    assert sum(answer["right"] and answer["root"] is not False for answer in answers) >= least * len(answers)
    assert all(answer["right"] for answer in answers if "none" in (answer["label"], answer["answer"]))
