import pytest

from analyzer.contracts.folder import Folder
from analyzer.contracts.settle import Settler
from tests.contracts.repository import REFUSE, dtype_list, entry, page, row, term

A2_LIST = "[DT_FLOAT,DT_FLOAT16,DT_BFLOAT16,]"
OLD_LIST = "[DT_FLOAT,DT_FLOAT16,]"
WRAPPER = "call aclnnDemo failed, error code is 161002"


def refused(dtype, listed=A2_LIST):
    return f"(EZ1001): Tensor self not implemented for DT_{dtype}, should be in dtype support list {listed}."


def settle(repo, message, soc="a2", dtypes=None):
    return Settler([Folder(repo.root)]).settle("aclnnDemo", message, soc, dtypes)


def outcome(settlement):
    return settlement.category, settlement.decided, sorted({drift.kind for drift in settlement.drift})


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (refused("BOOL"), ("documentation", True, ["doc_wider"])),
        (refused("INT32"), ("caller", True, ["header_wider"])),
        (refused("INT64"), ("caller", True, [])),
        ("Expected 0 dimension input, but got out with sizes [4].", ("caller", True, ["error_table_gap"])),
        ("Expected both tensors to have same dtype, but found self DT_FLOAT and out DT_FLOAT16.", ("caller", True, [])),
        ("Expected a proper Tensor but got null for argument self.", ("caller", True, [])),
        ("The self tensor cannot be larger than 4 dimensions.", ("unknown", False, [])),
        ("Something that no line of the checkout prints.", ("unknown", False, [])),
        (WRAPPER, ("unknown", False, [])),
    ],
)
def test_verdicts(drifting, message, expected):
    settlement = settle(drifting, message)
    assert outcome(settlement) == expected
    assert len(settlement.reasoning["en"]) == len(settlement.reasoning["zh"]) > 0


def test_a_settlement_quotes_both_sides_and_offers_dtypes(drifting):
    settlement = settle(drifting, refused("BOOL"), "Ascend910B3")
    assert [line.file.rpartition(".")[2] for line in settlement.evidence] == ["md", "cpp", "cpp"]
    assert "NOT_SUPPORT(self" in drifting.quoted(settlement.evidence[-1])
    assert settlement.facts["usable_dtypes"] == "FLOAT, FLOAT16, BFLOAT16"
    assert (settlement.runner_up, settlement.operator_at_fault) == ("operator", False)


@pytest.mark.parametrize(
    "message", [refused("BOOL", "[DT_FLOAT,DT_INT8,]"), refused("BOOL", OLD_LIST), refused("FLOAT")]
)
def test_another_version_blames_nobody(drifting, message):
    settlement = settle(drifting, message)
    assert (outcome(settlement), settlement.operator_at_fault) == (("unknown", False, []), None)
    assert "versions differ" in settlement.reasoning["en"][0]


def test_the_list_in_the_log_tells_the_product(drifting):
    assert {drift.soc for drift in settle(drifting, refused("BOOL"), None).drift} == {"a2", "a3"}


def test_an_answer_that_depends_on_the_product_says_so(drifting):
    doc = page("aclnnDemo", [row("self", "FLOAT、FLOAT16、BOOL")], f"- {term('910')}：不支持BOOL。")
    settlement = settle(drifting.add(doc=doc), refused("BOOL", OLD_LIST), None)
    assert not settlement.decided
    assert any("910: caller" in sentence for sentence in settlement.reasoning["en"])


def test_with_only_the_wrapper_the_case_dtypes_decide(drifting):
    assert outcome(settle(drifting, WRAPPER, dtypes="('bool',)")) == ("documentation", True, ["doc_wider"])
    assert not settle(drifting, WRAPPER, dtypes="('float32',)").decided
    assert not settle(drifting, WRAPPER.replace("161002", "561103"), dtypes="('bool',)").decided


def test_an_unknown_api_is_left_alone(drifting):
    assert Settler([Folder(drifting.root)]).settle("aclnnOther", refused("BOOL"), "a2") is None


@pytest.mark.parametrize(
    ("kind", "notes", "category"),
    [
        ("aclScalar", "", "operator"),
        ("aclScalar", f"- {term('950')}：满足TensorScalar互推导关系。", "caller"),
        ("aclTensor", "", "caller"),
    ],
)
def test_promotion_is_judged_by_the_table_that_applies(repo, kind, notes, category):
    body = f"""OP_CHECK_DTYPE_NOT_SUPPORT(self, LIST, {REFUSE});
    OP_CHECK_DTYPE_NOT_SUPPORT(other, LIST, {REFUSE});
    auto promoted = op::PromoteType(self->GetDataType(), other->GetDataType());
    CHECK_COND(CheckType(promoted, LIST), ACLNN_ERR_PARAM_INVALID, "%s with %s promotes " "badly",
        ToString(self->GetDataType()).GetString(), ToString(other->GetDataType()).GetString());"""
    code = dtype_list("LIST", "FLOAT INT8 UINT8") + entry(
        "aclnnDemo", body, f"const aclTensor* self, const {kind}* other"
    )
    rows = [row("self", "FLOAT、INT8、UINT8"), row("other", "FLOAT、INT8、UINT8", kind=kind)]
    repo.add(code=code, doc=page("aclnnDemo", rows, notes, ["推导后的数据类型不在支持范围内。"]))
    settlement = settle(repo, "EZ1001: DT_INT8 with DT_UINT8 promotes badly")
    assert (settlement.category, settlement.decided) == (category, True)
    assert repo.drift() == ({("promotion_mismatch", "other", "INT8 UINT8")} if category == "operator" else set())
    if category == "operator":
        assert settlement.facts["pairs"] == "INT8/UINT8, UINT8/INT8"
        assert any("op::PromoteType" in line.text for line in settlement.evidence)


def test_a_chinese_report_has_chinese_drift_notes(drifting):
    settlement = Settler([Folder(drifting.root)], "zh").settle("aclnnDemo", refused("BOOL"), "a2")
    assert [drift.note for drift in settlement.drift] == ["资料声明 self 在 a2 上支持 BOOL，实现会拒绝。"]


EMPTY = f'OP_LOGE(ACLNN_ERR_PARAM_INVALID, "self must not be an empty tensor."); {REFUSE};'


@pytest.mark.parametrize("test", ["self->IsEmpty()", "self->GetViewShape().GetShapeSize() == 0"])
@pytest.mark.parametrize(("error", "category"), [("self是空tensor。", "caller"), ("self的维度大于8。", "unknown")])
def test_a_refused_empty_tensor_is_judged_by_the_doc(repo, test, error, category):
    doc = page("aclnnDemo", [row("self", "FLOAT")], errors=[error])
    repo.add(code=entry("aclnnDemo", f"if ({test}) {{ {EMPTY} }}"), doc=doc)
    assert settle(repo, "self must not be an empty tensor.").category == category


def test_a_list_that_only_empty_tensors_meet_is_not_another_version(repo):
    body = f"""if (self->IsEmpty()) {{ OP_CHECK_DTYPE_NOT_SUPPORT(self, OLD, {REFUSE}); return ACLNN_SUCCESS; }}
    OP_CHECK_DTYPE_NOT_SUPPORT(self, NEW, {REFUSE});"""
    code = dtype_list("OLD", "FLOAT FLOAT16") + dtype_list("NEW", "FLOAT BOOL") + entry("aclnnDemo", body)
    repo.add(code=code, doc=page("aclnnDemo", [row("self", "FLOAT、BOOL")]))
    settlement = settle(repo, refused("BOOL", OLD_LIST))
    assert "versions" not in settlement.facts
    assert "NOT_SUPPORT(self, OLD" in repo.quoted(settlement.evidence[-1])


def test_a_list_of_mixed_dtypes_is_judged_by_the_doc(repo):
    body = f"""for (uint64_t i = 1; i < self->Size(); i++) {{
        auto first = (*self)[0]; auto next = (*self)[i]; OP_CHECK_DTYPE_NOT_SAME(first, next, {REFUSE}); }}"""
    code = entry("aclnnDemo", body, "const aclTensorList* self, aclTensor* out")
    repo.add(code=code, doc=page("aclnnDemo", [row("self", "FLOAT、INT8")], errors=["self中tensor的数据类型不一致。"]))
    settlement = settle(repo, "Expected both tensors to have same dtype, but found first DT_FLOAT and next DT_INT8.")
    assert (settlement.category, settlement.decided) == ("caller", True)


NOT_4D, NOT_A_PAIR = "self的shape不是4维。", "sizes的size不等于2。"
EXTENT = "self->GetViewShape().GetDim(1)"


@pytest.mark.parametrize(
    ("test", "message", "stating"),
    [
        (f"{EXTENT} > 1024", "self sizes should not be greater than 1024", None),
        (f"{EXTENT} > 1024", "self sizes should not be greater than 1024", "self的shape某一维超过1024。"),
        (f"{EXTENT} % 8 != 0", "the last dim of self must be divisible by 8", None),
        (f"{EXTENT} % 8 != 0", "the last dim of self must be divisible by 8", "self的最后一维不是8的倍数。"),
        (f"{EXTENT} != out->GetViewShape().GetDim(1)", "the channels differ", None),
        (f"{EXTENT} != out->GetViewShape().GetDim(1)", "the channels differ", "self和out的shape不一致。"),
        ("(*sizes)[0] <= 0", "sizes must be greater than 0", None),
        ("(*sizes)[0] <= 0", "sizes must be greater than 0", "sizes中存在小于等于0的元素。"),
        ("sizes->Size() != 2", "expected sizes to be a pair, but got size 3", NOT_A_PAIR),
    ],
)
def test_only_a_row_about_the_same_rule_clears_the_operator(repo, test, message, stating):
    body = f'if ({test}) {{ OP_LOGE(ACLNN_ERR_PARAM_INVALID, "{message}"); {REFUSE}; }}'
    errors = [NOT_4D, "self和out的维度大于8。", "self和sizes的数据类型不在支持的范围内。", NOT_A_PAIR]
    code = entry("aclnnDemo", body, "const aclTensor* self, const aclIntArray* sizes, aclTensor* out")
    repo.add(code=code, doc=page("aclnnDemo", [row("self", "FLOAT")], errors=errors + [stating] * bool(stating)))
    settlement = settle(repo, message)
    cited = [line.text.strip() for line in settlement.evidence if line.file.endswith(".md")]
    assert (settlement.operator_at_fault, cited) == ((False, [f"<td>{stating}</td>"]) if stating else (None, []))


def test_a_fault_inside_the_api_is_not_the_callers(repo):
    body = f'if ({EXTENT} != 2) {{ OP_LOGE(ACLNN_ERR_INNER, "the split gave a wrong result"); {REFUSE}; }}'
    repo.add(code=entry("aclnnDemo", body), doc=page("aclnnDemo", errors=["self的shape不满足约束。"]))
    assert not settle(repo, "the split gave a wrong result").decided


def test_an_error_table_headed_return_codes_and_a_rank_with_its_axes(repo):
    body = f"OP_CHECK_WRONG_DIMENSION(self, 2, {REFUSE});"
    doc = page("aclnnDemo", [row("self", "FLOAT", rank="2维，为(n, 4)")], errors=["self需为2维。"])
    repo.add(code=entry("aclnnDemo", body), doc=doc.replace("**返回值：**", "**返回码：**"))
    settlement = settle(repo, "Expected 2 dimension input, but got self with sizes [3].")
    assert outcome(settlement) == ("caller", True, [])
    assert "does not allow rank 1 for self" in settlement.reasoning["en"][0]


def test_a_refused_cast_cites_the_row_on_casts(repo):
    body = f"OP_CHECK_RESULT_DTYPE_CAST_FAILED(self->GetDataType(), out->GetDataType(), {REFUSE});"
    errors = ["self和out无法做数据类型推导。", "self的数据类型无法转换为out的类型。"]
    rows = [row("self", "FLOAT、INT32"), row("out", "FLOAT、INT32")]
    repo.add(code=entry("aclnnDemo", body), doc=page("aclnnDemo", rows, errors=errors))
    settlement = settle(repo, "Result type DT_FLOAT can't be cast to the desired output type DT_INT32.")
    assert errors[1] in settlement.evidence[0].text
