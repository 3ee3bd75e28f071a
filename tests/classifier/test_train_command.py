import json

import pytest
from typer.testing import CliRunner

import analyzer
from analyzer.classifier.model import HEADER_FILE, load_model
from analyzer.cli import build_app
from analyzer.records.errors import TriageError
from analyzer.training import learning, training
from analyzer.training.learning import as_examples
from tests.history.helpers import add, cli, finding

JAMMED = "RuntimeError: the frobnicator jammed after 12 turns"


@pytest.fixture(autouse=True)
def small_training_set(monkeypatch, few, few_sources):
    monkeypatch.setattr(training, "built_in_sources", lambda library: few_sources)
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


def labelled_logs(folder, logs):
    (folder / "logs").mkdir(parents=True)
    for number, (text, _) in enumerate(logs):
        (folder / "logs" / f"{number}.log").write_text(text)
    rows = (json.dumps({"file": f"{number}.log"} | label) for number, (_, label) in enumerate(logs))
    (folder / "labels.jsonl").write_text("\n".join(rows))
    return folder


def test_learns_the_root_and_the_cause_from_a_teams_logs(tmp_path):
    log = "ERROR: the sweeper of rack {0} is late\nERROR: the frobnicator {0} jammed\n"
    parts = ("wheel", "spring", "lever", "gear", "belt", "crank", "shaft", "valve", "axle", "cog")
    label = {"cause": "device_unavailable", "root_lines": [2]}
    logs = labelled_logs(tmp_path / "team", [(log.format(part), label) for part in parts])
    answer = json.loads(train("--logs", logs, "--output", tmp_path / "model", "--format", "json").stdout)
    assert answer["logs"]["team"] == {"logs": 10, "accuracy": 1.0, "root_line_accuracy": 1.0}

    (tmp_path / "new.log").write_text(log.format("piston"))
    (before,), (after,) = (
        analyzer.analyze(tmp_path / "new.log", model=model).cases[0].findings for model in (None, tmp_path / "model")
    )
    assert before.cause != "device_unavailable"
    assert (after.cause, after.root.line) == ("device_unavailable", 2)
    assert "frobnicator" not in (tmp_path / "model" / HEADER_FILE).read_text()
    with pytest.raises(TriageError, match="give --logs again"):
        train("--output", tmp_path / "model")


def test_a_log_that_teaches_nothing_is_named(tmp_path, caplog):
    logs = labelled_logs(tmp_path / "team", [("step 1\n", {"cause": "timeout", "root_lines": [1]})])
    with pytest.raises(TriageError, match="no log has a line to learn from"):
        train("--logs", logs, "--output", tmp_path / "model")
    assert "0.log: left out" in caplog.text


def test_wrong_calls(tmp_path):
    db = tmp_path / "unlabelled.db"
    add(db, 1, {"a": "f00d"})
    (tmp_path / HEADER_FILE).write_text('{"another": "program"}')
    for options, reason in [
        (["--db", db], "needs --output"),
        (["--logs", tmp_path], "needs --output"),
        (["--logs", tmp_path, "--output", tmp_path / "model"], "labels.jsonl"),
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
