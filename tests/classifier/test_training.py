import os
import subprocess
import sys
from collections import Counter, defaultdict

import numpy as np
import pytest

from analyzer.classifier.model import LABELS, WEIGHTS_FILE
from analyzer.classifier.words import stemmed
from analyzer.records.errors import TriageError
from analyzer.records.paths import MODELS
from analyzer.training import fitting
from analyzer.training.corpus import FORMS, Corpus
from analyzer.training.examples import Example, read_examples, read_table
from analyzer.training.samples import NUMBERS, load_sources
from analyzer.training.training import data_digest, train_model
from models.refresh import SET_ASIDE


@pytest.fixture(scope="module")
def corpus(examples):
    return Corpus(examples)


def test_the_weights_are_in_step_with_the_examples(model, corpus):
    assert model.header["data"] == data_digest(), "run `cann-triage train`"
    assert model.header["lexicon"] == corpus.lexicon, "run `cann-triage train`"
    assert (MODELS / WEIGHTS_FILE).stat().st_size < 3_000_000


def test_the_exported_scorer_agrees_with_scikit_learn(few, few_sources):
    training = train_model(written=few, sources=few_sources)
    margins = training.machine.decision_function(training.corpus.table.matrix[: len(training.corpus.forms)])
    expected = fitting.calibrated(margins, training.model.header["sharpness"])
    exported = [
        list(training.model.probabilities(form.message, form.origin).values()) for form in training.corpus.forms
    ]
    np.testing.assert_allclose(exported, expected, atol=1e-3)


def test_training_does_not_depend_on_the_order_of_sets():
    code = (
        "from analyzer.training.training import *;"
        "sources = [each for each in load_sources(NUMBERS) if len(each.messages) < 200];"
        "print(train_model(written=read_examples()[::20], sources=sources).model.digest)"
    )
    digests = {
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(digests) == 1


def test_the_repositories_set_aside_are_not_trained_on():
    names = {source.name for source in load_sources(NUMBERS)}
    assert "vllm-project+vllm-ascend" in names
    assert names.isdisjoint(SET_ASIDE)


def test_a_family_and_its_composed_forms_share_a_fold(corpus):
    folds = defaultdict(set)
    for form, fold in zip(corpus.forms, corpus.folds, strict=True):
        folds[form.family].add(fold)
    assert {len(used) for used in folds.values()} == {1}
    assert corpus.forms[::FORMS] == corpus.examples


def test_the_examples_are_many_distinct_and_in_families(examples):
    assert [message for message, count in Counter(example.message for example in examples).items() if count > 1] == []
    assert len(examples) >= 3000
    assert {example.label for example in examples} == set(LABELS)
    assert all(example.family for example in examples)


def test_a_word_has_one_concept():
    concepts = defaultdict(set)
    for part in stemmed(read_table("lexicon")).values():
        for concept, stems in part.items():
            for stem in stems.split():
                concepts[stem].add(concept)
    assert {stem: names for stem, names in concepts.items() if len(names) > 1} == {}


def test_an_example_file_as_windows_saves_it(tmp_path):
    (tmp_path / "timeout.txt").write_bytes("\ufeff# hung\r\n\r\nit hung\tWait a.cpp\r\n#3 超时\r\n".encode())
    assert read_examples(tmp_path) == [
        Example("it hung", "timeout", "timeout: hung", "Wait a.cpp"),
        Example("#3 超时", "timeout", "timeout: hung"),
    ]


def test_an_example_file_must_be_named_after_a_label(tmp_path):
    (tmp_path / "gremlins.txt").write_text("they did it\n")
    with pytest.raises(TriageError, match="gremlins is not a label"):
        read_examples(tmp_path)
