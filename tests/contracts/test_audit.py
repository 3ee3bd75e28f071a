import json
import subprocess
import sys

import pytest

from tests.contracts.repository import REFUSE, Repository, dtype_list, entry, page, row, term

FLOAT_ONLY = dtype_list("LIST", "FLOAT")
CHECK = f"OP_CHECK_DTYPE_NOT_SUPPORT(self, LIST, {REFUSE});"


def run(*arguments, given=None):
    command = [sys.executable, "-m", "analyzer", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", input=given, check=False)


def test_each_source_is_compared_with_the_code(drifting):
    assert drifting.drift() == {
        ("doc_wider", "self", "BOOL"),
        ("doc_wider", "out", "BOOL"),
        ("header_wider", "self", "INT32"),
        ("error_table_gap", "self", ""),
        ("error_table_gap", "out", ""),
    }
    # The header speaks for all products, so BFLOAT16 is no fault of it on one that lacks it.
    assert {("header_wider", "self", "INT32"), ("doc_wider", "self", "BFLOAT16 BOOL")} <= drifting.drift("910")


def test_evidence_quotes_the_lines_and_certain_findings_come_first(drifting):
    drift = drifting.audit().drift
    assert [each.confidence for each in drift] == sorted((each.confidence for each in drift), reverse=True)
    doc, listed, check = (drifting.quoted(line) for line in drift[0].evidence)
    assert ("BOOL" in doc, "NEW = " in listed, "NOT_SUPPORT(self" in check) == (True, True, True)


def test_a_note_for_a3_alone_lowers_the_confidence(repo):
    doc = page("aclnnDemo", [row("self", "INT8")], f"- {term('a3')}：self额外支持FLOAT。")
    repo.add(code=dtype_list("LIST", "FLOAT INT8") + entry("aclnnDemo", CHECK), doc=doc)
    (drift,) = repo.audit().drift
    assert (drift.kind, drift.confidence, "A3" in drift.note) == ("doc_narrower", 0.6, True)
    assert not repo.drift("a3")


@pytest.mark.parametrize(
    ("errors", "on_format", "topics"),
    [
        (["self的数据类型和数据格式不对。"], 'OP_LOGW("ND only");', ["format"]),
        (["self的数据类型和数据格式不对。"], f"{REFUSE};", []),
        (["cost和p的数据类型不对。"], "", ["name"]),
        ("```text\n161002(ACLNN_ERR_PARAM_INVALID): 1. selfRef的数据类型不对。\n```", "", []),
    ],
)
def test_error_table_overclaims(repo, errors, on_format, topics):
    body = f"{CHECK} if (self->GetStorageFormat() != Format::FORMAT_ND) {{ {on_format} }}"
    repo.add(code=FLOAT_ONLY + entry("aclnnDemo", body), doc=page("aclnnDemo", [row("self", "FLOAT")], errors=errors))
    assert [(each.kind, each.topic) for each in repo.audit().drift] == [("error_table_overclaim", t) for t in topics]


def test_experimental_is_a_namespace_of_its_own(drifting):
    drifting.add(code=FLOAT_ONLY + entry("aclnnDemo", CHECK), folder="experimental/math/demo")
    assert drifting.params()["self"].code == ["FLOAT", "FLOAT16", "BFLOAT16"]
    assert drifting.audit(experimental=True).contracts[0].params[0].code == ["FLOAT"]


def test_a_bad_file_costs_only_its_own_apis(drifting):
    drifting.add("aclnnBinary", doc=page("aclnnBinary", [row("self", "FLOAT")]))
    drifting.write("math/binary/op_api/aclnn_binary.cpp", "\0\1\2")
    drifting.add("aclnnDeep", code=entry("aclnnDeep", "if (1) {" * 3000 + "}" * 3000))
    result = drifting.audit()
    assert [unread.file.split("/")[1] for unread in result.unread] == ["binary", "deep"]
    assert result.coverage["a2"].apis_judged == 1
    assert len(result.drift) == 5


def test_many_apis_give_the_same_result_in_parts(tmp_path):
    repo = Repository(tmp_path)
    for number in range(45):
        api = f"aclnnOp{number:02}"
        repo.add(api, code=FLOAT_ONLY + entry(api, CHECK), doc=page(api, [row("self", "FLOAT、BOOL")]))
    assert [drift.api for drift in repo.audit().drift] == [f"aclnnOp{number:02}" for number in range(45)]


def test_changed_files_select_the_apis_that_they_bear_on(drifting):
    drifting.write("common/inc/lists.h", FLOAT_ONLY)
    drifting.add("aclnnOther", code='#include "lists.h"\n' + entry("aclnnOther", CHECK))
    for changed, apis in [
        ("common/inc/lists.h", ["aclnnOther"]),
        ("math/demo/docs/aclnnDemo.md", ["aclnnDemo"]),
        ("x", []),
    ]:
        assert [view.api for view in drifting.audit(changed=[changed]).contracts] == apis


def test_a_changed_file_may_be_named_as_git_quotes_it(drifting):
    drifting.write("docs/context/互推导关系.md", "# 互推导关系")
    quoted = r'"docs/context/\344\272\222\346\216\250\345\257\274\345\205\263\347\263\273.md"'
    result = run("audit", drifting.root, "--changed", "-", "--soc", "a2", "--format", "json", given=quoted + "\n")
    assert [view["api"] for view in json.loads(result.stdout)["contracts"]] == ["aclnnDemo"]


def test_the_baseline_gate_trips_on_new_drift_only(drifting, tmp_path):
    baseline, doc = tmp_path / "baseline.json", drifting.root / "math/demo/docs/aclnnDemo.md"
    assert run("audit", drifting.root, "--format", "json", "--output", baseline).returncode == 0
    assert set(json.loads(baseline.read_text("utf-8"))) >= {"schema_version", "drift", "contracts"}
    doc.write_text("\n\n" + doc.read_text("utf-8"), "utf-8")
    assert run("audit", drifting.root, "--baseline", baseline).returncode == 0
    doc.write_text(doc.read_text("utf-8").replace("BOOL", "BOOL、INT8"), "utf-8")
    result = run(
        "audit", drifting.root, "--baseline", baseline, "--changed", "-", given="math/demo/docs/aclnnDemo.md\n"
    )
    assert (result.returncode, "INT8" in result.stdout, "header_wider" in result.stdout) == (1, True, False)


def test_only_a_json_audit_replaces_the_baseline(drifting, tmp_path):
    baseline = tmp_path / "baseline.json"
    baseline.write_text('{"drift": []}')
    arguments = ["audit", drifting.root, "--baseline", baseline, "--output", baseline]
    assert (run(*arguments).returncode, baseline.read_text()) == (2, '{"drift": []}')
    assert run(*arguments, "--format", "json").returncode == 1
    assert json.loads(baseline.read_text("utf-8"))["drift"]


def test_repository_text_stays_text(drifting):
    doc = drifting.root / "math/demo/docs/aclnnDemo.md"
    doc.write_text(doc.read_text("utf-8").replace("BOOL</td>", "BOOL</td>\x1b[2J ``` ##[error]"), "utf-8")
    text = run("contract", "demo", "--ops-repo", drifting.root, "--lang", "en").stdout
    assert ("\x1b" in text, "##[" in text) == (False, False)
    assert ["BOOL", "yes", "no", "no", "<--"] in [line.split() for line in text.splitlines()]
    issues = run("audit", drifting.root, "--format", "markdown").stdout
    assert all(f"### {title}" in issues for title in ("现象", "期望", "影响", "建议"))
    assert "````text" in issues


def test_wrong_calls_exit_2_with_one_line(drifting, tmp_path):
    (tmp_path / "empty").mkdir()
    for arguments, hint in [
        (["audit", tmp_path / "empty"], "docs/aclnn*.md"),
        (["audit", drifting.root, "--soc", "a9"], "unknown SoC 'a9': use a2, a3"),
        (["contract", "aclnnDemp", "--ops-repo", drifting.root], "did you mean aclnnDemo"),
        (["audit", drifting.root, "--baseline", drifting.root / "math/demo/docs/aclnnDemo.md"], "--format json"),
    ]:
        result = run(*arguments)
        assert (result.returncode, result.stderr.count("\n"), hint in result.stderr) == (2, 1, True)
