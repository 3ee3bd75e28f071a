import json
import math
import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analyzer.classifier.model import HEADER_FILE, LABELS, WEIGHTS_FILE, load_model
from analyzer.records.errors import TriageError
from analyzer.records.paths import MODELS

UNSEEN = [
    ("when the dtype of w is int8, the last dim of w must be a multiple of 8", "shape_invalid"),
    ("when the last dim of w is 8, the dtype of w must be int8", "dtype_unsupported"),
    ("when the last dim of w is 8, w must be in the NZ format", "format_unsupported"),
    ("when the format of w is NZ, attr splitMode only supports 1", "argument_invalid"),
    ("anchorDtype and boxDtype shoud be the same", "dtype_mismatch"),
    ("EZ1001: no binary is registered for op Frobnicate", "op_missing"),
    ("Tiling4Frobnicate: ub is too small for one tile", "tiling_failed"),
    ("输入anchors的维度必须为3", "shape_invalid"),
    ("KeyError: 'frobnicator'", "unknown"),
]


def best(probabilities):
    return max(probabilities, key=probabilities.get)


@pytest.mark.parametrize(("message", "label"), UNSEEN)
def test_reads_messages_that_are_no_examples(model, examples, message, label):
    assert message not in {example.message for example in examples}
    assert best(model.probabilities(message)) == label


@pytest.mark.parametrize("frame", ["EZ1001: {}", "RuntimeError: {}", "OpName:[Tile] {}, please check."])
def test_a_headline_does_not_decide(model, frame):
    assert [best(model.probabilities(frame.format(message))) for message, _ in UNSEEN[:5]] == [
        label for _, label in UNSEEN[:5]
    ]


@pytest.mark.parametrize("message", ["", "zorp blarg quux", "\udc80\x00", "?" * 5000])
def test_nonsense_names_no_cause(model, message):
    probabilities = model.probabilities(message)
    assert max(probabilities[label] for label in LABELS[:-3]) < 0.35


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(), st.text(max_size=30))
def test_any_text_gets_a_distribution(model, message, origin):
    probabilities = model.probabilities(message, origin)
    assert tuple(probabilities) == LABELS
    assert math.isclose(sum(probabilities.values()), 1)


def test_scoring_imports_no_numerical_library():
    code = (
        "import sys; from analyzer.classifier.model import load_model; load_model().probabilities('x');"
        "print(sorted({'numpy', 'scipy', 'sklearn', 'pickle'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.fixture
def copy(tmp_path):
    for name in (HEADER_FILE, WEIGHTS_FILE):
        shutil.copy(MODELS / name, tmp_path)
    return tmp_path


def test_a_copy_is_the_same_model(model, copy):
    assert load_model(copy).digest == model.digest


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        (HEADER_FILE, None, "model.json: No such file"),
        (WEIGHTS_FILE, None, "weights.bin: No such file"),
        (WEIGHTS_FILE, b"cut short", "does not belong"),
        (HEADER_FILE, b"{", "damaged"),
        (HEADER_FILE, b"[]", "damaged"),
        (HEADER_FILE, b"\x80\x04pickle", "damaged"),
        (HEADER_FILE, b"[" * 100_000, "damaged"),
    ],
    ids=range(7),
)
def test_a_broken_folder_is_refused(copy, name, content, reason):
    (copy / name).unlink()
    if content:
        (copy / name).write_bytes(content)
    with pytest.raises(TriageError, match=reason):
        load_model(copy)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"format": 0}, "another version"),
        ({"step": math.nan}, "nan"),
        ({"ranker": {"weights": {"first": math.inf}, "slope": 1, "offset": 0}}, "inf"),
        ({"ranker": {"weights": []}}, "damaged"),
        ({"intercepts": {}}, "damaged"),
        ({"lexicon": {"topic": 1}}, "damaged"),
    ],
)
def test_a_header_out_of_shape_is_refused(model, copy, change, reason):
    (copy / HEADER_FILE).write_text(json.dumps({**model.header, **change}))
    with pytest.raises(TriageError, match=reason):
        load_model(copy)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("rtFrobnicateWithTimeout failed", "rtFrobnicate failed"),
        ("run failed on node:Transpose_1(Transpose)", "run failed on node:Cast_2(Cast)"),
        ("cannot read /ci/timeout_cases/out_of_memory.py", "cannot read /ci/a/b.py"),
        ("test_dtype_unsupported did not end", "test_add did not end"),
        ("'float' object has no attribute 'x'", "'list' object has no attribute 'x'"),
    ],
)
def test_a_name_that_sounds_like_a_cause_does_not_count(model, one, other):
    assert model.probabilities(one) == pytest.approx(model.probabilities(other))
