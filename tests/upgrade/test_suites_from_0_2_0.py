"""Release 0.2.0 took a pytest log and a GoogleTest log for one case each. The archive holds those logs, and the
baseline and history that it wrote, with a label on the wrong values. It is never rewritten."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

from tests.history.helpers import ask, cli

FIRST = "nights/2026-12-01"
KNOWN = ["test_cat[uint64]", "test_large_batch", "test_rms_norm[bfloat16]", "l2_sin_test.bfloat16"]


@pytest.fixture(autouse=True)
def team(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("suites-0.2.0.tar.xz")) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)


def night(day, *options, old="", new=""):
    """The groups by their first test, and those that are gone."""
    folder = Path(shutil.copytree(FIRST, f"nights/2026-12-{day:02}"))
    for file in folder.iterdir():
        file.write_text(file.read_text().replace("2026-12-01", folder.name).replace(old, new))
    report = json.loads(cli("analyze", folder, "--format", "json", *options))
    return {group["cases"][0].rpartition("::")[2]: group for group in report["groups"]}, report["gone"]


@pytest.mark.parametrize("earlier", [("--baseline", "baseline.json"), ("--db", "history.db")])
def test_its_problems_are_neither_new_nor_gone(earlier):
    groups, gone = night(2, *earlier)
    assert {name: groups[name]["state"] for name in KNOWN} == dict.fromkeys(KNOWN, "ongoing")
    assert not gone


@pytest.mark.parametrize("earlier", [("--baseline", "baseline.json"), ("--db", "history.db")])
def test_another_dtype_is_still_new(earlier):
    groups, _ = night(2, *earlier, old="DT_UINT64", new="DT_UINT16")
    assert groups["test_cat[uint64]"]["state"] == "new"


@pytest.mark.parametrize("is_reanalysed", [False, True])
def test_the_label_follows_the_problem_to_its_test(is_reanalysed):
    if is_reanalysed:
        cli("batch", "nights", "--db", "history.db")
    group = night(2, "--db", "history.db")[0]["test_rms_norm[bfloat16]"]
    assert (group["category"], group["known_issue"]) == ("golden", "https://git.example.com/issues/9")
    assert {each["fingerprint"]: each["state"] for each in ask("history.db", "groups")}[
        group["fingerprint"]
    ] == "ongoing"


def test_from_then_on_wrong_values_of_another_operator_are_new():
    night(2, "--db", "history.db")
    groups, _ = night(3, "--db", "history.db", old="rms_norm", new="softmax")
    assert (groups["test_softmax[bfloat16]"]["state"], groups["test_cat[uint64]"]["state"]) == ("new", "ongoing")
