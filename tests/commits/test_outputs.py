"""A team's two nights under each harness, seen in every output."""

import html
import json

import pytest

from analyzer.ci.settings import Settings
from analyzer.ci.step import Step
from analyzer.commits.recording import record_commits
from analyzer.contracts.folder import Folder
from analyzer.render.formats import render
from analyzer.tracing.repository import Repository
from tests.commits.test_suspects import API, KERNEL, WRONG, Team, subjects
from tests.tracing.test_sources import repository
from tests.ttk_builder import failures

MESSAGE = "The rank 8 of self is too high."
PYTEST = """============================= test session starts ==============================
collected 1 item

st/test_add.py::test_rank {verdict}                                       [100%]
"""
PYTEST_FAILURE = """
=================================== FAILURES ===================================
__________________________________ test_rank ___________________________________

    def test_rank():
>       run()
E       {error}

st/test_add.py:4: RuntimeError
=========================== short test summary info ============================
FAILED st/test_add.py::test_rank - RuntimeError
============================== 1 failed in 0.02s ===============================
"""
GTEST = """[==========] Running 1 test from 1 test suite.
[----------] 1 test from l2_add_test
[ RUN      ] l2_add_test.rank
{body}
[==========] 1 test from 1 test suite ran. (0 ms total)
{summary}
"""


def pytest_log(error):
    if not error:
        return PYTEST.format(verdict="PASSED") + f"\n{'=' * 30} 1 passed in 0.01s {'=' * 31}\n"
    return PYTEST.format(verdict="FAILED") + PYTEST_FAILURE.format(error=error)


def gtest_log(error):
    if not error:
        return GTEST.format(body="[       OK ] l2_add_test.rank (0 ms)", summary="[  PASSED  ] 1 test.")
    failed = "[  FAILED  ] l2_add_test.rank"
    body = f"{error}\ntest_aclnn_add.cpp:4: Failure\nValue of: ok\n  Actual: false\nExpected: true\n{failed} (0 ms)"
    return GTEST.format(body=body, summary=f"[  PASSED  ] 0 tests.\n[  FAILED  ] 1 test, listed below:\n{failed}")


def suite_night(team, log, error=None):
    (folder := team.folder / ("bad" if error else "good")).mkdir()
    (folder / "console.log").write_text(log(error))
    record_commits([team.repo], folder)
    options = {"db": team.folder / "history.db", "lang": "en", "ticket_lang": "en"}
    team.report = Step(paths=[folder], settings=Settings(), ops_repos=[team.repo], **options).analyze()
    return team.report.groups[0] if error else None


NIGHTS = {
    "ttk": lambda team, bad: team.night(2 + bad, failures.rejected("aclnnAdd", MESSAGE) if bad else None, record=True),
    "pytest": lambda team, bad: suite_night(
        team, pytest_log, bad and f"RuntimeError: call aclnnAdd failed, detail:EZ1001: {MESSAGE}"
    ),
    "gtest": lambda team, bad: suite_night(
        team, gtest_log, bad and f"[ERROR] [aclnn_add.cpp:6][NNOP][CheckRank][7] errno[161002] {MESSAGE}"
    ),
}


def shown(report, name, lang):
    return " ".join(html.unescape(render(report, name, lang, lang)).replace("\\", "").split())


@pytest.mark.parametrize("harness", NIGHTS)
def test_the_line_and_the_commit_are_in_every_output(tmp_path, harness):
    team = Team(tmp_path)
    NIGHTS[harness](team, False)
    team.commit(3, "Lower the limit", API, "MOST = 8", "MOST = 4")
    commit = NIGHTS[harness](team, True).suspects[0].commit

    document = json.loads(render(team.report, "json", "en"))
    case, suspect = document["cases"][0], document["groups"][0]["suspects"][0]
    source = case["findings"][0]["source"]
    assert (case["harness"], source["file"], source["line"], source["text"][:7]) == (harness, API, 6, "OP_LOGE")
    assert (suspect["commit"], suspect["author"], suspect["subject"]) == (commit, "cann-robot", "Lower the limit")

    for lang, words in (("en", ["recorded commits", "Suspect"]), ("zh", ["记录的提交", "可疑提交"])):
        for name in ("text", "markdown", "html", "cannbot"):
            text = shown(team.report, name, lang)
            expected = [f"{API}:6", "rank > MOST → 8 > 4", "rank <= 4", commit[:10], *words]
            assert [part for part in expected if part not in text] == [], (name, lang)


def test_a_suites_wrong_values_have_the_suspects_of_the_operator_in_its_name(tmp_path):
    team = Team(tmp_path)
    suite_night(team, pytest_log)
    team.commit(3, "kernel", KERNEL)
    team.commit(3, "other", "math/mul/op_kernel/mul.h")
    assert subjects(suite_night(team, pytest_log, "AssertionError: Tensor-likes are not close!")) == ["kernel"]


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("l2_add_test.case_1", {"math/add"}),
        ("AddRmsNormTiling.wide", {"norm/add_rms_norm"}),
        ("st/test_ops.py::TestAdd::test_large[add_rms_norm]", {"math/add"}),
        ("test_ops.py::test_aclnn_adds_fp16", {"math/add"}),
        ("norm/add_rms_norm/tests/test_all.py::test_one", {"norm/add_rms_norm"}),
        ("test_address.py::test_common", set()),
    ],
)
def test_a_tests_name_gives_its_operator(tmp_path, test, expected):
    paths = ["math/add/op_api/aclnn_adds.cpp", "norm/add_rms_norm/op_host/tiling.cpp", "common/op_host/log.h"]
    found = Repository(Folder(repository(tmp_path, dict.fromkeys(paths, "")))).operators_tested_by(test)
    assert set(found) == expected


@pytest.mark.parametrize(("lang", "sentence"), [("en", "shallow clone"), ("zh", "浅克隆")])
def test_every_output_says_why_there_are_no_suspects(tmp_path, lang, sentence):
    team = Team(tmp_path)
    team.night(2, record=True)
    team.commit(3, "kernel", KERNEL)
    team.git("clone", "-q", "--depth=1", team.repo.as_uri(), shallow := tmp_path / "shallow")
    team.night(3, WRONG, record=True, repo=shallow)
    for name in ("text", "markdown", "html", "cannbot", "json"):
        assert sentence in shown(team.report, name, lang), name


def test_whoever_gave_a_checkout_is_not_told_to_give_one(tmp_path):
    team = Team(tmp_path)
    team.night(2, failures.dtype_rejected("aclnnElsewhere"))
    assert "--ops-repo" not in " ".join(team.report.cases[0].findings[0].advice)
