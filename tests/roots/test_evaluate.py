import json

from typer.testing import CliRunner

from analyzer.cli import build_app
from analyzer.records.errors import TriageError

MISSING = "starting\nModuleNotFoundError: No module named 'einops'\n"
LOGS = [
    (MISSING, {"cause": "install_incomplete", "root_lines": [2]}),
    (MISSING, {"cause": "version_skew", "also_ok": ["install_incomplete"], "root_lines": [1]}),
    (MISSING, {"cause": "timeout", "root_lines": [2]}),
    ("KeyError: 'prompt'\n", {"cause": "unknown"}),
    ("all done\n", {"cause": "none"}),
]


def evaluate(folder, *options):
    return CliRunner().invoke(build_app(), ["evaluate", str(folder), *options])


def test_each_figure_counts_what_it_says(tmp_path):
    (tmp_path / "logs").mkdir()
    for number, (text, _) in enumerate(LOGS):
        (tmp_path / "logs" / f"{number}.log").write_text(text)
    labels = (json.dumps({"file": f"{number}.log"} | label) for number, (_, label) in enumerate(LOGS))
    (tmp_path / "labels.jsonl").write_text("\n".join(labels))

    scores = json.loads(evaluate(tmp_path, "--format", "json").stdout)

    assert list(scores) == ["combined", "signatures", "classifier"]
    figures = scores["combined"]
    assert (figures["accuracy"], figures["strict_accuracy"], figures["root_line_accuracy"]) == (0.8, 0.6, 0.6667)
    assert (figures["abstentions"], figures["confidently_wrong"]) == (1, 1)
    assert {"label": "timeout", "answer": "install_incomplete", "logs": 1} in figures["confusion"]
    assert "2.log" in evaluate(tmp_path, "--misses").stdout
    assert "2.log" not in evaluate(tmp_path).stdout


def test_a_broken_label_is_named_by_its_line(tmp_path):
    (tmp_path / "labels.jsonl").write_text('\n{"file": "a.log", "cause": "gremlins"}\n')
    error = evaluate(tmp_path).exception
    assert isinstance(error, TriageError)
    assert "labels.jsonl:2: cause" in str(error)


def test_the_scores_never_replace_the_labels(tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/0.log").write_text(MISSING)
    labels, text = tmp_path / "labels.jsonl", json.dumps({"file": "0.log", "cause": "install_incomplete"})
    labels.write_text(text)
    assert "is one of the inputs" in str(evaluate(tmp_path, "--output", str(labels)).exception)
    assert labels.read_text() == text
