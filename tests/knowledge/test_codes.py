import json

import pytest
import rtoml
from typer.testing import CliRunner

from analyzer.cli import build_app
from analyzer.knowledge.codes import CODES, explain, table, topics
from analyzer.records.errors import TriageError
from analyzer.records.vocabulary import CAUSES


def test_every_listed_code_has_a_component():
    assert len(table("titles")["current"]) == 572
    names = [name for names in table("numbers").values() for name in names]
    for code in [*table("titles")["current"], *table("titles")["older"], *names]:
        explanation = explain(code)
        assert explanation.known and explanation.component, code


def test_every_explanation_is_of_a_real_code_and_complete_in_both_languages():
    for key in topics():
        code = key.replace("??", "00").replace("?", "K")
        english, chinese = explain(code, "en"), explain(code, "zh")
        assert english.known and english.meaning and english.causes and english.checks, code
        assert {usual.cause for usual in english.causes} <= set(CAUSES), code
        assert len(chinese.checks) == len(english.checks) and not chinese.meaning.isascii(), code


def test_no_code_is_explained_twice():
    files = [rtoml.load(file) for file in (CODES / "explained").glob("*.toml")]
    codes = [code for f in files for topic in f["topic"] for meaning in topic["meaning"] for code in meaning["codes"]]
    assert len(codes) == len(set(codes))


@pytest.mark.parametrize(
    ("typed", "code", "name"),
    [
        ("ez1001", "EZ1001", "AclNN_Parameter_Error"),
        ("ＥＺ１００１：", "EZ1001", "AclNN_Parameter_Error"),
        ("AclNN_Parameter_Error(EZ1001):", "EZ1001", "AclNN_Parameter_Error"),
        ("aclnn_parameter_error", "EZ1001", "AclNN_Parameter_Error"),
        ("aclnn_err_param_invalid", "161002", "ACLNN_ERR_PARAM_INVALID"),
        ("0x7BC9B", "507035", "ACL_ERROR_RT_VECTOR_CORE_EXCEPTION"),
        ("0x26", "507015", "ACL_ERROR_RT_AICORE_EXCEPTION"),
        ("aicore_timeout", "507014", "ACL_ERROR_RT_AICORE_TIMEOUT"),
        ("0x0000000005010009", "9", "HCCL_E_TIMEOUT"),
        ("-1", "4294967295", "FAILED"),
        ("1343225856", "1343225856", "MEMALLOC_FAILED"),
        ("err03007", "ERR03007", "GRAPH feature not supported"),
        ("EK8888", "EK8888", "Inner Error"),
        ("EN0003", "EN0003", "Invalid_Argument_Null_Pointer"),
    ],
)
def test_ways_to_write_a_code(typed, code, name):
    explanation = explain(typed)
    assert (explanation.known, explanation.code, explanation.name) == (True, code, name)


@pytest.mark.parametrize("code", ["EZ1001", "561103", "507033"])
def test_a_code_is_not_a_verdict(code):
    assert len(explain(code).causes) >= 3


@pytest.mark.parametrize(
    ("code", "component"),
    [("EE4242", "runtime"), ("507999", "runtime"), ("0x7150026", "runtime"), ("ERR77100", "torch_npu")]
    + [(code, None) for code in ("EX9999", "42", "0x9")],
)
def test_an_unlisted_code_tells_only_its_family(code, component):
    explanation = explain(code)
    assert (explanation.code, explanation.known, explanation.component) == (code, False, component)
    assert explanation.meaning is None


@pytest.mark.parametrize(("typed", "said"), [("", "no error code"), ("9" * 5000, "no error"), ("TIMEOUT", "fits")])
def test_what_is_not_one_code_is_refused(typed, said):
    with pytest.raises(TriageError, match=said):
        explain(typed)


def test_command():
    text = CliRunner().invoke(build_app(), ["explain", "507035", "--lang", "zh"])
    assert text.exit_code == 0 and "常见原因" in text.stdout
    unlisted = CliRunner().invoke(build_app(), ["explain", "EZ4242", "--format", "json"])
    assert unlisted.exit_code == 1 and json.loads(unlisted.stdout)["known"] is False
