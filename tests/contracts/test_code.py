"""What the interpreter makes of each way to write a check."""

import itertools
import random

import pytest

from analyzer.contracts.code import diagram
from tests.contracts.repository import REFUSE, dtype_list, entry

LISTS = dtype_list("WIDE", "FLOAT INT32") + dtype_list("NARROW", "FLOAT") + dtype_list("INDEX", "INT32 INT64")
CHECK = f"OP_CHECK_DTYPE_NOT_SUPPORT(self, {{}}, {REFUSE});"
WIDE, NARROW = CHECK.format("WIDE"), CHECK.format("NARROW")
SOC = "GetCurrentPlatformInfo().GetSocVersion()"
ARCH = "GetCurrentPlatformInfo().GetCurNpuArch()"


def accepted(repo, body, helpers="", soc="a2", param="self", **options):
    repo.add(code=LISTS + helpers + entry("aclnnDemo", body, **options))
    dtypes = repo.params(soc)[param].code
    return dtypes and " ".join(dtypes)


@pytest.mark.parametrize(
    ("selector", "wide_on"),
    [
        (f"return {SOC} >= SocVersion::ASCEND910B && {SOC} <= SocVersion::ASCEND910E ? WIDE : NARROW;", "a2 a3 950"),
        (f"bool old = {SOC} == SocVersion::ASCEND910; if (!old) {{ return NARROW; }} return WIDE;", "910"),
        ("auto list = NARROW; if (IsRegBase()) { list = WIDE; } return list;", "950"),
        (
            f"switch ({ARCH}) {{ case NpuArch::DAV_2002: case NpuArch::DAV_3002: {{ return WIDE; }}"
            " case NpuArch::DAV_1001: break; default: return NARROW; } return NARROW;",
            "310p 310b",
        ),
        (
            "static const std::map<NpuArch, const std::initializer_list<DataType>*> lists ="
            f" {{{{NpuArch::DAV_2201, &WIDE}}}}; auto found = lists.find({ARCH});"
            " if (found != lists.end()) { return *(found->second); } return NARROW;",
            "a2 a3",
        ),
    ],
)
def test_selectors_pick_the_list_of_each_chip(repo, selector, wide_on):
    for soc in ("a2", "a3", "950", "910", "310p", "310b"):
        found = accepted(repo, CHECK.format("Pick()"), f"static auto Pick() {{ {selector} }}\n", soc)
        assert found == ("FLOAT INT32" if soc in wide_on.split() else "FLOAT"), soc


@pytest.mark.parametrize(
    ("body", "helpers", "expected"),
    [
        (WIDE + CHECK.format("INDEX"), "", "INT32"),
        (
            f"auto alias = const_cast<aclTensor*>(self); OP_CHECK_DTYPE_NOT_MATCH(alias, DT_BF16, {REFUSE});",
            "",
            "BFLOAT16",
        ),
        (
            f"OP_CHECK_DTYPE_NOT_SUPPORT(out, INDEX, {REFUSE}); OP_CHECK_DTYPE_NOT_SAME(self, out, {REFUSE});",
            "",
            "INT32 INT64",
        ),
        (f"if (self->GetDataType() == DataType::DT_INT32) {{ {REFUSE}; }} {WIDE}", "", "FLOAT"),
        (f'if (!CheckType(self->GetDataType(), NARROW)) {{ OP_LOGW("slow"); }} {WIDE}', "", "FLOAT INT32"),
        (f"{WIDE} if (CheckType(self->GetDataType(), NARROW)) {{ return ACLNN_SUCCESS; }}", "", "FLOAT INT32"),
        (f"if (self->IsEmpty()) {{ return ACLNN_SUCCESS; }} {NARROW}", "", "FLOAT"),
        (f"if (Nothing()) {{ *workspaceSize = 0; return ACLNN_SUCCESS; }} {NARROW}", "", "FLOAT"),
        (f"{WIDE} CHECK_RET(PromoteType(self->GetDataType(), out->GetDataType()) == DT_INT64, 161002);", "", "INT32"),
        (f"if (self != nullptr) {{ {NARROW} }}", "", "FLOAT"),
        (f"// a comment that ends in a comma,\n if (false) // here too,\n return 0; {NARROW}", "", "FLOAT"),
        (f"OP_CHECK_RESULT_DTYPE_CAST_FAILED(DT_FLOAT, self->GetDataType(), {REFUSE}); {WIDE}", "", "FLOAT"),
        (
            f"const aclTensor* made = nullptr; l0op::Make(self, &made); CHECK_RET(made != nullptr, 561103); {NARROW}",
            "",
            "FLOAT",
        ),
        (
            "Args args = {out, self}; CHECK_RET(Valid(args), ACLNN_ERR_PARAM_INVALID);",
            "struct Args { const aclTensor* y; const aclTensor* x; };"
            "bool Valid(Args& args) { OP_CHECK_DTYPE_NOT_SUPPORT(args.x, NARROW, return false); return true; }",
            "FLOAT",
        ),
        (
            "auto rule = Build(); CHECK_RET(rule->Valid(self), ACLNN_ERR_PARAM_INVALID);",
            "class Base { public: bool Valid(const aclTensor* t) { return CheckType(t->GetDataType(), List()); } };"
            "class New : public Base { auto List() { return INDEX; } };"
            "class Old : public Base { auto List() { return NARROW; } };"
            "auto Build() { if (IsRegBase()) { return std::make_shared<Old>(); } return std::make_shared<New>(); }",
            "INT32 INT64",
        ),
        (
            "CHECK_RET(Listed(self->GetDataType()), ACLNN_ERR_PARAM_INVALID);",
            "bool Listed(DataType type) { for (auto t : WIDE) { if (t == type) { return true; } } return false; }",
            "FLOAT INT32",
        ),
        (
            "MUST_BE(self, INDEX);",
            f"#define MUST_BE(t, list) \\\n OP_CHECK_DTYPE_NOT_SUPPORT(t, list, {REFUSE})\n",
            "INT32 INT64",
        ),
        (
            f"auto k = Size(); REFUSE_IF((k < LOW || k >= HIGH), {{ {REFUSE}; }}); {NARROW}",
            "const int LOW = 256, HIGH = 65535;\n#define REFUSE_IF(wrong, action) if (wrong) { action; }\n",
            "FLOAT",
        ),
        (f"CHECK_NOT_NULL(self, out); for (auto t : {{out, self}}) {{ {NARROW.replace('self', 't')} }}", "", "FLOAT"),
    ],
)
def test_constraints(repo, body, helpers, expected):
    assert accepted(repo, body, helpers) == expected


@pytest.mark.parametrize(
    ("body", "helpers"),
    [
        ("", ""),
        (f"if (Mode() == 1) {{ {NARROW} }}", ""),
        (CHECK.format("(Mode() ? WIDE : NARROW)"), ""),
        (f"auto cast = l0op::Cast(self, DT_FLOAT, executor); {NARROW.replace('self', 'cast')}", ""),
        (f"if (!CheckType(PromoteType(self->GetDataType(), out->GetDataType()), WIDE)) {{ {REFUSE}; }}", ""),
        ("return aclnnInnerDemoGetWorkspaceSize(self, out, workspaceSize, executor);", ""),
        ("OP_CHECK_DTYPE_NOT_SUPPORT(self, NARROW, return false);", ""),  # false is ACLNN_SUCCESS
        ("Check(self);", "bool Check(const aclTensor* t) { OP_CHECK_DTYPE_NOT_SUPPORT(t, NARROW, return false); }"),
        ("CHECK_RET(Loop(self), ACLNN_ERR_PARAM_INVALID);", "bool Loop(const aclTensor* t) { return Loop(t); }"),
    ],
)
def test_cannot_tell(repo, body, helpers):
    assert accepted(repo, body, helpers) is None


def test_an_in_place_api_meets_the_checks_on_input_and_output(repo):
    both = entry("aclnnOther", f"{WIDE} OP_CHECK_DTYPE_NOT_SUPPORT(out, INDEX, {REFUSE});")
    repo.add("aclnnOther", code=LISTS + both)
    body = "return aclnnOtherGetWorkspaceSize(selfRef, selfRef, workspaceSize, executor);"
    assert accepted(repo, body, param="selfRef", signature="aclTensor* selfRef") == "INT32"


def test_shared_helpers_come_from_the_checkout(repo):
    repo.write("common/inc/op_api/check.h", f"inline bool IsRegBase() {{ return {ARCH} == NpuArch::DAV_2201; }}")
    assert (
        accepted(repo, CHECK.format("(IsRegBase() ? INDEX : NARROW)"), '#include "op_api/check.h"\n') == "INT32 INT64"
    )


def test_list_elements_and_converted_scalars_keep_their_dtype(repo):
    body = f"""for (uint64_t i = 0; i < list->Size(); i++) {{ OP_CHECK_DTYPE_NOT_SUPPORT((*list)[i], WIDE, {REFUSE}); }}
    auto self = (*executor)->ConvertToTensor(value, value->GetDataType()); {NARROW}"""
    signature = "const aclTensorList* list, const aclScalar* value"
    assert accepted(repo, body, param="list", signature=signature) == "FLOAT INT32"
    assert repo.params()["value"].code == ["FLOAT"]


def test_ranks_and_formats(repo):
    body = f"""auto rank = self->GetViewShape().GetDimNum();
    if (rank != 2 && rank != 3) {{ OP_LOGE(ACLNN_ERR_PARAM_INVALID, "bad rank"); {REFUSE}; }}
    if (out->GetStorageFormat() != Format::FORMAT_ND) {{ {REFUSE}; }}
    if (out->GetStorageShape().GetDimNum() != 5) {{ {REFUSE}; }}"""
    accepted(repo, body)
    params = repo.params()
    assert (params["self"].ranks, params["out"].formats, params["out"].ranks) == ([2, 3], ["ND"], None)


def test_diagrams_agree_with_enumeration():
    rng = random.Random(7)
    for _ in range(30):
        tables = [[rng.randrange(3) for _ in range(4)] for _ in range(3)]
        a, b, c = (diagram.variable(number, table) for number, table in enumerate(tables))
        guard = diagram.combine(lambda x, y: int(x == y), diagram.combine(max, c, a), b)
        holds = {
            point
            for point in itertools.product(range(4), repeat=3)
            if max(tables[2][point[2]], tables[0][point[0]]) == tables[1][point[1]]
        }
        for point in itertools.product(range(4), repeat=3):
            assert diagram.restrict(guard, dict(enumerate(point))) == (point in holds)
        assert {n for n in range(4) if diagram.project(guard, 1) >> n & 1} == {point[1] for point in holds}
