import json
import os
import subprocess
import sys

import pytest

from analyzer.ci.settings import Settings
from analyzer.ci.step import Step
from analyzer.commits.recording import record_commits
from analyzer.render.formats import render
from analyzer.render.provenance import provenance_rows
from tests.ttk_builder import Case, Raises, Run, failures, write

KERNEL, TILING = "math/add/op_kernel/add.h", "math/add/op_host/add_tiling.cpp"
API, SHARED = "math/add/op_api/aclnn_add.cpp", "common/inc/blocks.h"
API_CODE = """constexpr int MOST = 8;
bool CheckRank(int rank)
{
    int unused = 0;
    if (rank > MOST) {
        OP_LOGE(ACLNN_ERR_PARAM_INVALID, "The rank %d of self is too high.", rank);
    }
}
aclnnStatus aclnnAddGetWorkspaceSize(int rank, uint64_t* size, aclOpExecutor** executor) { CheckRank(rank); }
"""
WRONG = failures.wrong_tail()


class Team:
    """A checkout and its nightly runs, on days of November 2026."""

    def __init__(self, folder):
        self.folder, self.repo = folder, folder / "ops"
        self.repo.mkdir()
        self.git("init", "-q")
        files = {KERNEL: '#include "blocks.h"\n', TILING: "", API: API_CODE, SHARED: "", "math/mul/op_kernel/mul.h": ""}
        for path, text in files.items():
            (self.repo / path).parent.mkdir(parents=True, exist_ok=True)
            (self.repo / path).write_text(text)
        self.commit(1, "Start", "README.md")

    def git(self, *arguments, day=1):
        who = {"NAME": "cann-robot", "EMAIL": "robot@example.com", "DATE": f"2026-11-{day:02} 12:00:00"}
        env = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in who.items()}
        subprocess.run(["git", "-C", self.repo, *arguments], env=os.environ | env, check=True, capture_output=True)

    def commit(self, day, message, path, old=None, new=None):
        (file := self.repo / path).parent.mkdir(parents=True, exist_ok=True)
        text = file.read_text() if file.exists() else ""
        file.write_text(text.replace(old, new) if old else text + "int more;\n")
        self.git("add", "-A")
        self.git("commit", "-qm", message, day=day)

    def night(self, day, outcome=None, *, record=False, cann=None, repo=None, history=True):
        folder = self.folder / f"night-{day}"
        case = Case("add_01", "torch.add", **({"outcome": outcome} if outcome else {}))
        write(Run([case], started=f"2026-11-{day:02} 20:00:00"), folder)
        if record:
            record_commits([self.repo], folder)
        if cann:
            (folder / "version.info").write_text(f"Version={cann}\n")
        options = {"db": self.folder / "history.db" if history else None, "lang": "en", "ticket_lang": "en"}
        self.report = Step(paths=[folder], settings=Settings(), ops_repos=[repo or self.repo], **options).analyze()
        return self.report.groups[0] if outcome else None


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


def subjects(group):
    return [suspect.subject for suspect in group.suspects]


@pytest.mark.parametrize(
    ("failure", "expected"),
    [
        (WRONG, ["kernel", "tiling", "shared", "api", "docs"]),
        (failures.tiling_failed(), ["tiling", "api", "kernel", "shared", "docs"]),
    ],
)
def test_suspects_are_ranked_by_the_part_that_failed(team, failure, expected):
    team.commit(2, "too early", KERNEL)
    team.night(2)
    paths = {"kernel": KERNEL, "tiling": TILING, "shared": SHARED, "api": API, "docs": "math/add/docs/aclnnAdd.md"}
    for subject, path in (paths | {"other": "math/mul/op_kernel/mul.h"}).items():
        team.commit(3, subject, path)
    team.commit(4, "too late", KERNEL)
    group = team.night(3, failure)
    assert subjects(group) == expected
    assert (group.last_passed, group.window.bounded_by, group.window.commits) == ("night-2", "times", 6)


@pytest.mark.parametrize(("old", "new"), [("MOST = 8", "MOST = 4"), ("rank > MOST", "rank >= MOST")])
def test_the_commit_that_changed_the_traced_check_is_first(team, old, new):
    team.night(2)
    team.commit(3, "limit", API, old, new)
    team.commit(3, "nearby", API, "unused = 0", "unused = 1")
    team.commit(3, "moved", API, "constexpr", "\n" * 20 + "int other;\n\nconstexpr")
    group = team.night(3, failures.rejected("aclnnAdd", "The rank 8 of self is too high."))
    assert [(each.subject, each.touches) for each in group.suspects] == [
        ("limit", "line"),
        ("nearby", "function"),
        ("moved", "file"),
    ]


def test_an_ongoing_problem_keeps_the_window_in_which_it_came(team):
    team.night(2)
    team.commit(3, "first", KERNEL)
    team.night(3, WRONG)
    team.commit(4, "later", KERNEL)
    group = team.night(4, WRONG)
    assert (subjects(group), group.window.first_failed) == (["first"], "night-3")


def test_recorded_commits_outrank_times(team):
    team.night(5, record=True)
    team.commit(2, "dated before both runs", KERNEL)
    group = team.night(6, WRONG, record=True)
    assert (subjects(group), group.window.bounded_by) == (["dated before both runs"], "commits")
    assert [case.name for case in team.report.cases] == ["add_01"]


def test_run_records_the_commit(team):
    places = [f"--logs={team.folder}/logs", f"--report-dir={team.folder}/triage", f"--ops-repo={team.repo}"]
    subprocess.run([sys.executable, "-m", "analyzer", "run", *places, "--", "echo", "all is well"], check=True)
    head = subprocess.check_output(["git", "-C", team.repo, "rev-parse", "HEAD"], text=True).strip()
    assert json.loads((team.folder / "triage/report.json").read_text())["run"]["commits"] == {"ops": head}


def test_versions_bound_the_window_by_their_tags(team):
    team.git("tag", "v8.5.0")
    team.commit(2, "released", KERNEL)
    team.git("tag", "v9.0.0")
    team.night(5, cann="8.5.0")
    team.commit(6, "not released", KERNEL)
    group = team.night(6, WRONG, cann="9.0.0")
    assert (subjects(group), group.window.bounded_by) == (["released"], "versions")
    assert "cann 8.5.0 → 9.0.0" in [row.text for row in provenance_rows(None, group, "en")]


def test_an_environment_problem_has_its_versions_and_no_suspect(team):
    team.night(2, cann="8.5.0")
    team.commit(3, "kernel", KERNEL)
    missing = Raises("No module named 'tbe'", "ModuleNotFoundError")
    group = team.night(3, missing, cann="9.0.0")
    assert (group.category, group.suspects, group.window.versions) == ("environment", [], {"cann": ("8.5.0", "9.0.0")})


def test_what_is_missing_is_said_in_one_sentence(team, monkeypatch):
    def note(**options):
        group = team.night(3, WRONG, **options)
        assert not group.suspects
        return group.window.note["en"]

    assert "--db" in note(history=False)
    assert "No earlier run" in note()
    team.night(2)
    team.commit(3, "kernel", KERNEL)
    shallow = team.folder / "shallow"
    team.git("clone", "-q", "--depth=1", team.repo.as_uri(), shallow)
    assert "shallow clone" in note(repo=shallow)
    (shallow / ".git").rename(team.folder / "away")
    assert "not a git checkout" in note(repo=shallow)
    monkeypatch.setenv("PATH", "")
    assert "not installed" in note()


def test_a_checkouts_settings_run_nothing_and_its_text_stays_text(team, monkeypatch):
    team.night(2)
    subject = "<script>x</script> \x1b[31m @all password=hunter2hunter2"
    team.commit(3, f"{subject}\n\nCo-authored-by: Li Lei<li@example.com>", API, "MOST = 8", "MOST = 4")
    witness = team.folder / "witness"
    for setting in (
        "core.pager",
        "core.fsmonitor",
        "diff.external",
        "diff.x.textconv",
        "diff.x.command",
        "gpg.program",
    ):
        team.git("config", setting, f"touch {witness}")
    (team.repo / ".git/info/attributes").write_text("* diff=x\n")
    monkeypatch.setenv("GIT_DIR", str(team.folder / "elsewhere"))
    group = team.night(3, failures.rejected("aclnnAdd", "The rank 8 of self is too high."))
    assert (group.suspects[0].author, group.suspects[0].touches, witness.exists()) == ("Li Lei", "line", False)
    for name in ("markdown", "html", "cannbot"):
        shown = render(team.report, name, "en", "zh")
        assert group.suspects[0].commit[:10] in shown
        assert not any(active in shown for active in ("<script>x", "\x1b", "hunter2"))
