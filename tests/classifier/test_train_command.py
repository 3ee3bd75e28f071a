import json

import pytest
from typer.testing import CliRunner

from analyzer.classifier import learning, training
from analyzer.classifier.learning import as_examples
from analyzer.classifier.model import HEADER_FILE, load_model
from analyzer.cli import build_app
from analyzer.records.errors import TriageError
from tests.history.helpers import add, cli, finding

JAMMED = "RuntimeError: the frobnicator jammed after 12 turns"


@pytest.fixture(autouse=True)
def small_training_set(monkeypatch, few):
    for module in (learning, training):
        monkeypatch.setattr(module, "read_examples", lambda: few)
    # Among so few examples, a single one that tips over is more than the usual tolerance.
    monkeypatch.setattr(learning, "TOLERANCE", 0.02)


def train(*options):
    return CliRunner().invoke(build_app(), ["train", "--lang", "en", *map(str, options)], catch_exceptions=False)


def history(tmp_path, messages, cause):
    db = tmp_path / f"{cause}.db"
    add(db, 1, {f"case{index}": finding("f00d", message) for index, message in enumerate(messages)})
    cli("label", "f00d", "--db", db, "--author", "example", "--cause", cause)
    return db


def test_rebuilds_into_a_folder(tmp_path, few):
    result = train("--output", tmp_path / "new" / "model")
    assert result.exit_code == 0
    assert f"Cross-validated on {len(few)} messages" in result.stdout
    assert load_model(tmp_path / "new" / "model").header["scores"]["messages"] == len(few)


def test_learns_a_label_and_reports_before_and_after(tmp_path, few):
    db = history(tmp_path, [JAMMED], "op_missing")
    answer = json.loads(train("--db", db, "--output", tmp_path / "model", "--format", "json").stdout)
    assert answer["written"]
    assert answer["before"]["messages"] == answer["after"]["messages"] == len(few) + 1
    # Held out, the only message of its kind cannot be known.
    assert (answer["labelled"], answer["labelled_right_after"]) == (1, 0)
    learnt = load_model(tmp_path / "model")
    assert learnt.probabilities(JAMMED.replace("12", "7"))["op_missing"] > 0.8
    assert learnt.learnt == [(JAMMED, "op_missing")]


def test_refuses_to_replace_a_model_with_a_worse_one(tmp_path, examples):
    folder = tmp_path / "model"
    train("--output", folder)
    before = load_model(folder).digest
    causes = ("dtype_unsupported", "shape_invalid", "tiling_failed", "capture_violation")
    wrong = [example.message for example in examples if example.label in causes]
    db = tmp_path / "wrong.db"
    add(db, 1, {f"case{index}": finding(f"f{index % 12:02}", message) for index, message in enumerate(wrong[::4])})
    for index, cause in enumerate(["timeout", "golden_error", "process_crash", "communication"] * 3):
        cli("label", f"f{index:02}", "--db", db, "--author", "example", "--cause", cause)
    result = train("--db", db, "--output", folder)
    assert result.exit_code == 1
    assert "worse" in result.stdout
    assert load_model(folder).digest == before


def test_a_plain_rebuild_does_not_discard_what_a_model_has_learnt(tmp_path):
    parts = ("wheel", "spring", "lever", "gear", "belt", "crank", "shaft", "valve")
    messages = [
        f"the frobnicator {part} jammed {when}" for part in parts for when in ("early", "late", "twice", "again")
    ]
    folder = tmp_path / "model"
    assert train("--db", history(tmp_path, messages, "op_missing"), "--output", folder).exit_code == 0
    assert train("--output", folder).exit_code == 1
    assert len(load_model(folder).learnt) == len(messages)


def test_wrong_calls(tmp_path):
    db = tmp_path / "unlabelled.db"
    add(db, 1, {"a": "f00d"})
    (tmp_path / HEADER_FILE).write_text('{"another": "program"}')
    for options, reason in [
        (["--db", db], "needs --output"),
        (["--db", db, "--output", tmp_path / "model"], "no problem has a labelled cause"),
        (["--db", tmp_path / "absent.db", "--output", tmp_path / "model"], "absent.db"),
        (["--output", db], "not a folder"),
        (["--output", tmp_path], "did not write"),
    ]:
        with pytest.raises(TriageError, match=reason):
            train(*options)


def test_repeats_of_a_labelled_message_count_once_and_stay_in_one_family():
    messages = [
        "aclnnAdd jammed at 0x7f31, turn 3",
        "aclnnAdd jammed at 0x11, turn 40",
        "aclnnMul jammed at 0x2, turn 5",
    ]
    first, second = as_examples((message, "timeout") for message in messages)
    assert (first.message, second.message) == (messages[0], messages[2])
    assert first.family == second.family


def test_too_many_labelled_messages_are_refused(monkeypatch):
    monkeypatch.setattr(learning, "MAX_LABELLED", 1)
    with pytest.raises(TriageError, match="at most 1"):
        as_examples([("one", "timeout"), ("another", "timeout")])
