"""A team's folder as release 0.2.0 left it: a night's logs, settings, a signature, a history with two labels,
a baseline and a model trained on those labels. The archive is never rewritten."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

from tests.history.helpers import ask, cli

NIGHT = "nights/2026-11-10"
WEDGED, SORT, COPY = "44e1d5bc219b9f2e", "2c312ea19e50e5ae", "f3ad3a8ceb78458f"


@pytest.fixture(autouse=True)
def team(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("team-0.2.0.tar.xz")) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def baseline():
    return json.loads(Path("baseline.json").read_text("utf-8"))


def analyzed(*arguments):
    return json.loads(cli("analyze", *arguments, "--format", "json"))


def first_finding(report, name):
    return next(case for case in report["cases"] if case["name"] == name)["findings"][0]


def next_night():
    shutil.copytree(NIGHT, "next")
    for file in filter(Path.is_file, Path("next").rglob("*")):
        file.write_bytes(file.read_bytes().replace(b"2026-11-1", b"2026-12-1"))
    return "next"


def test_no_problem_of_the_baseline_is_new_or_gone(baseline):
    report = analyzed(next_night(), "--baseline", "baseline.json", "--fail-on", "new")
    assert {group["fingerprint"]: group["state"] for group in report["groups"]} == {
        group["fingerprint"]: "ongoing" for group in baseline["groups"]
    }
    assert not report["gone"]


def test_the_baseline_can_be_asked():
    assert "aclnnInplaceCopy" in cli("show", "baseline.json", COPY)


def test_the_history_keeps_its_run_problems_and_labels(baseline):
    assert [run["cases"] for run in ask("history.db", "runs")] == [len(baseline["cases"])]
    groups = {group["fingerprint"]: group for group in ask("history.db", "groups")}
    assert groups.keys() == {group["fingerprint"] for group in baseline["groups"]}
    assert (groups[WEDGED]["category"], groups[SORT]["category"]) == ("hardware", "framework")


def test_the_next_night_knows_the_problems_and_labels_of_the_history():
    report = analyzed(next_night(), "--db", "history.db", "--fail-on", "new")
    groups = {group["fingerprint"]: group for group in report["groups"]}
    assert (groups[WEDGED]["cause"], groups[WEDGED]["category"]) == ("device_unavailable", "hardware")
    assert groups[SORT]["known_issue"] == "https://git.example.com/issues/7"
    assert len(ask("history.db", "runs")) == 2


def test_analysing_the_stored_night_again_adds_no_run_and_loses_no_label():
    cli("batch", "nights", "--db", "history.db")
    assert len(ask("history.db", "runs")) == 1
    groups = {group["fingerprint"]: group for group in ask("history.db", "groups")}
    assert (groups[WEDGED]["category"], groups[SORT]["category"]) == ("hardware", "framework")


def test_the_settings_and_the_signature_apply():
    report = analyzed(NIGHT)
    gate = first_finding(report, "gate.log")
    assert (gate["signature"], gate["cause"], gate["facts"]["count"]) == ("team.fused-gate-lanes", "shape_invalid", "3")
    known = {group["fingerprint"]: group["known_issue"] for group in report["groups"] if group["known_issue"]}
    assert known == {COPY: "https://git.example.com/issues/252"}
    assert "ci-team" in cli("analyze", NIGHT, "--format", "cannbot")


def test_the_model_still_knows_what_it_was_taught():
    Path("job.log").write_text("RuntimeError: the frobnicator wedged in slot 9\n")
    assert first_finding(analyzed("job.log"), "job.log")["cause"] == "unknown"
    assert first_finding(analyzed("job.log", "--model", "model"), "job.log")["cause"] == "device_unavailable"
