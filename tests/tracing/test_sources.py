import pytest

from analyzer import TriageError, analyze
from analyzer.contracts.folder import Folder
from analyzer.contracts.formats import Hole, Template
from analyzer.records.provenance import Source
from analyzer.render.provenance import provenance_rows
from analyzer.tracing.search import Query
from analyzer.tracing.sources import Tracer

STAMP = "2026-03-04-01:02:03.456.789"
TILING = "math/demo/op_host/demo_tiling.cpp"


def repository(tmp_path, files):
    for path, text in files.items():
        (file := tmp_path / "ops" / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return tmp_path / "ops"


def function(body, name="Check"):
    return f"namespace optiling {{\nge::graphStatus Tiling::{name}(Context* context)\n{{\n{body}\n}}\n}}\n"


def tagged(message, name="Check", file="demo_tiling.cpp", line=300):
    return f"EZ9999[PID: 7] {STAMP} (EZ9999):  {message}[FUNC:{name}][FILE:{file}][LINE:{line}]"


def traced(tmp_path, files, text, **about):
    message = text.rpartition("): ")[2] or text
    return Tracer([Folder(repository(tmp_path, files))]).trace(Query(text, message, **about))


def where(result):
    return (result.file, result.line) if isinstance(result, Source) else result.fitting


@pytest.mark.parametrize(
    ("statement", "message", "condition", "evaluated", "passes_if"),
    [
        (
            'OP_CHECK_IF(rank > MAX_RANK, OP_LOGE(context, "rank %zu is " "too high.", rank), return FAILED);',
            "rank 9 is too high.",
            *("rank > MAX_RANK", "9 > 8", "rank <= 8"),
        ),
        (
            'if (axis < -rank || axis >= rank) { OP_LOGE("Demo", "axis %" PRId64 " of %d\\n", axis, rank); }',
            "axis 5 of 2",
            *("axis < -rank || axis >= rank", "5 >= 2", "axis >= -rank && axis < rank"),
        ),
        (
            'CHECK_COND(n % 16 == 0, ACLNN_ERR_PARAM_INVALID, "n is %ld, not 100%% aligned", static_cast<int64_t>(n));',
            "n is 17, not 100% aligned",
            *("n % 16 != 0", "17 % 16 != 0", "n % 16 == 0"),
        ),
        (
            'if (mode == 0) { Run(); } else if (mode == 1) { Walk(); } else { OP_LOGE(context, "bad mode %d", mode); }',
            "bad mode 4",
            *("mode != 0 && mode != 1", "4 != 0 && 4 != 1", "mode == 0 || mode == 1"),
        ),
        (
            "OP_CHECK_NULL_WITH_CONTEXT(context, xShape); OP_CHECK_NULL_WITH_CONTEXT(context, yShape);",
            "yShape is nullptr!",
            *("yShape == nullptr", None, "yShape != nullptr"),
        ),
        (
            'auto dims = x.GetDimNum(); if (x.GetDimNum() != 4) { std::string why = "x must be " + Name(4) + " here";'
            'OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(name, "x", std::to_string(dims).c_str(), why.c_str()); }',
            "Parameter x of Demo has incorrect shape dim 3. Reason: x must be 4D here.",
            *("x.GetDimNum() != 4", "3 != 4", "x.GetDimNum() == 4"),
        ),
        (
            'OP_TILING_CHECK(Split() != ge::GRAPH_SUCCESS, OWN_ERROR("split failed"), return FAILED);',
            "[demo] split failed",
            *("Split() != ge::GRAPH_SUCCESS", None, None),
        ),
        (
            'if (size == 0) { std::cerr << "the size " << size << " is no good" << std::endl; }',
            "the size 0 is no good",
            *("size == 0", "0 == 0", "size != 0"),
        ),
        (
            'TORCH_CHECK(x.dim() == 2, "x must have 2 dims, not ", x.dim());',
            "x must have 2 dims, not 3",
            *("x.dim() != 2", "3 != 2", "x.dim() == 2"),
        ),
        ('switch (k) { default: OP_LOGE(context, "no such kind"); }', "no such kind", None, None, None),
    ],
)
def test_the_condition_is_quoted_with_its_values(tmp_path, statement, message, condition, evaluated, passes_if):
    header = 'constexpr size_t MAX_RANK = 8;\n#define OWN_ERROR(fmt, ...) printf("[demo] " fmt, ##__VA_ARGS__)\n'
    files = {TILING: '#include "limits.h"\n' + function(statement), "common/limits.h": header}
    source = traced(tmp_path, files, tagged(message))
    assert (source.file, source.line, source.function) == (TILING, 5, "Check")
    assert (source.condition, source.evaluated, source.passes_if) == (condition, evaluated, passes_if)


LOG = 'OP_LOGE(context, "the block size %d is not supported here", size);'
MESSAGE = "the block size 3 is not supported here"


def test_the_function_chooses_among_equal_statements(tmp_path):
    files = {TILING: function(LOG, "First") + function(LOG, "Second")}
    assert where(traced(tmp_path, files, tagged(MESSAGE, "Second", line=4))) == (TILING, 10)


@pytest.mark.parametrize(
    ("gap", "line", "expected"),
    [(5, 20, "several"), (5, 9, (TILING, 9)), (200, 190, (TILING, 204)), (200, 99, "several")],
)
def test_a_drifted_line_number_chooses_only_where_it_is_clear(tmp_path, gap, line, expected):
    files = {TILING: function(LOG + "\n" * gap + LOG)}
    assert where(traced(tmp_path, files, tagged(MESSAGE, line=line))) == expected


def test_without_hints_a_message_must_be_unique_or_name_its_operator(tmp_path):
    files = {TILING: function(LOG)}
    assert where(traced(tmp_path, files, MESSAGE)) == (TILING, 4)
    files["math/other/op_host/other_tiling.cpp"] = function(LOG)
    assert where(traced(tmp_path, files, MESSAGE)) == "several"
    assert where(traced(tmp_path, files, f"E89999: op[Demo12], {MESSAGE}")) == (TILING, 4)
    assert where(traced(tmp_path, files, MESSAGE, operator="Demo")) == (TILING, 4)


def test_a_copy_in_another_operator_is_not_the_source(tmp_path):
    files = {TILING: function("return 0;"), "math/other/op_host/other_tiling.cpp": function(LOG)}
    assert where(traced(tmp_path, files, tagged(MESSAGE))) == "none"
    assert where(traced(tmp_path, files, MESSAGE, operator="Demo")) == "none"


def test_a_statement_that_moved_within_its_operator_is_found(tmp_path):
    moved = "math/demo/op_host/demo_checks.cpp"
    assert where(traced(tmp_path, {TILING: function(""), moved: function(LOG)}, tagged(MESSAGE))) == (moved, 4)


@pytest.mark.parametrize(
    "body", [f"// {LOG}", f"/* {LOG} */", LOG.replace("LOGE", "LOGD"), LOG.replace("%d", "%d bytes")]
)
def test_what_does_not_print_the_line_does_not_fit(tmp_path, body):
    assert where(traced(tmp_path, {TILING: function(body)}, tagged(MESSAGE))) == "none"


def test_an_api_chooses_the_check_that_it_reaches(tmp_path):
    check = "OP_CHECK_DTYPE_NOT_SUPPORT(self, LIST, return false);"
    code = "".join(
        f"bool Check{name}() {{ {check} }}\naclnnStatus aclnn{name}GetWorkspaceSize(int a) {{ Check{name}(); }}\n"
        for name in ("Demo", "Demos")
    )
    text = (
        "AclNN_Parameter_Error(EZ1001): Tensor self not implemented for DT_BOOL, should be in dtype support list [A,]."
    )
    source = traced(tmp_path, {"math/demo/op_api/aclnn_demo.cpp": code}, text, api="aclnnDemos")
    assert (source.line, source.evaluated) == (3, "DT_BOOL not in [A,]")


def test_the_chip_chooses_between_its_own_file_and_the_others(tmp_path):
    newer = "math/demo/op_host/arch35/demo_tiling.cpp"
    files = {TILING: function(LOG), newer: function(LOG)}
    found = [where(traced(tmp_path, files, tagged(MESSAGE), soc=soc)) for soc in ("Ascend950", "Ascend910B3", None)]
    assert found == [(newer, 4), (TILING, 4), "several"]


def test_a_teams_own_kernel_assertion_reaches_the_report(tmp_path):
    kernel = (
        "template <typename T>\n__aicore__ inline void Gather<T>::Check(int64_t val)\n{\n"
        '    assert((0 <= val && val < this->size_), "Index %d out of range[0 %d)!\\n", val, this->size_);\n}\n'
    )
    repo = repository(tmp_path, {"op_kernel/gather_custom.h": b"\xef\xbb\xbf" + kernel.replace("\n", "\r\n").encode()})
    (log := tmp_path / "run.log").write_text(
        f"[ERROR] IDEDD(7,python3):{STAMP} [dump_printf.cpp:548][tid:7] [ASSERT] [CANN_VERSION : 7.8][TimeStamp : 0]"
        " /opp/impl/dynamic/../ascendc/gather_custom/gather_custom.h:37: Assertion `(0 <= val && val < this->size_)'"
        " Index 1001 out of range[0 10)!\n"
    )
    finding = analyze(log, ops_repos=repo).cases[0].findings[0]
    assert [(row.label, row.text) for row in provenance_rows(finding, None, "zh")] == [
        ("源码", "op_kernel/gather_custom.h:4（Check）"),
        ("报错条件", "0 > val || val >= this->size_ → 1001 >= 10"),
        ("通过条件", "0 <= val && val < this->size_"),
    ]
    assert analyze(log).cases[0].findings[0].source is None


def test_the_report_says_when_several_fit(tmp_path):
    repo = repository(tmp_path, {TILING: function(LOG + LOG)})
    (log := tmp_path / "run.log").write_text(tagged(MESSAGE) + "\n")
    finding = analyze(log, ops_repos=repo).cases[0].findings[0]
    assert finding.source is None
    assert "Several statements" in provenance_rows(finding, None, "en")[0].text


@pytest.mark.parametrize(
    ("macro", "call", "message"),
    [
        ('#define NEED(p) if (!p) { OP_LOGE("Demo", "%s is null", #p); }', "NEED({})", "yDesc is null"),
        (
            '#define BAD(p) { const auto name = ErrorToString(p); OP_LOGE(op, "Bad input: %s.", name.c_str()); }',
            'BAD("{}")',
            "Bad input: yDesc.",
        ),
    ],
)
def test_a_teams_macro_prints_its_argument(tmp_path, macro, call, message):
    body = "".join(f"{call.format(name)};\n" for name in ("xDesc", "yDesc"))
    assert where(traced(tmp_path, {TILING: f"{macro}\n{function(body)}"}, tagged(message))) == (TILING, 6)


def test_the_operators_name_is_not_taken_for_the_format(tmp_path):
    files = {TILING: function('OP_LOGE("RecurrentGatedDeltaRuleDemo", "context is null");')}
    text = "[demo_tiling.cpp:9][OPS_BASE][Check][7] OpName:[RecurrentGatedDeltaRuleDemo] platform is null"
    assert where(traced(tmp_path, files, text)) == "none"


def test_an_attribute_is_not_the_functions_name(tmp_path):
    code = f'void First() {{ {LOG} }}\n__attribute__((visibility("default"))) int Second(int size) {{ {LOG} }}'
    assert where(traced(tmp_path, {TILING: code}, tagged(MESSAGE, "Second"))) == (TILING, 2)


def test_a_printed_constant_chooses_between_twins(tmp_path):
    body = "".join(f'OP_LOGE(context, "the rank must be %d", {name});\n' for name in ("RANK_ND", "RANK_NZ"))
    files = {TILING: "constexpr int RANK_ND = 3; constexpr int RANK_NZ = 5; " + function(body)}
    assert where(traced(tmp_path, files, tagged("the rank must be 5", line=4))) == (TILING, 5)


def test_the_failed_stage_chooses_between_inference_and_tiling(tmp_path):
    check = function('OP_LOGE_FOR_INVALID_SHAPEDIM(name, "x", std::to_string(rank).c_str(), "3");')
    repo = repository(tmp_path, {TILING: check, TILING.replace("tiling", "infershape"): check})
    root = f"[PID: 7] {STAMP} Invalid_Argument(EZ0011): Parameter x of Demo has incorrect shape dim 2. It should be 3."
    for after, expected in (("", None), ("        Demo do tiling failed, ret is -1.\n", TILING)):
        (log := tmp_path / "run.log").write_text(f"{root}\n        TraceBack (most recent call last):\n{after}")
        source = analyze(log, ops_repos=repo).cases[0].findings[0].source
        assert (source and source.file) == expected


def test_a_message_that_any_operator_may_print_needs_a_hint(tmp_path):
    files = {
        TILING: function('OP_LOGE(context, "currentWorkspace is nullptr!");'),
        "math/other/op_host/other_tiling.cpp": function("OP_CHECK_NULL_WITH_CONTEXT(context, currentWorkspace);"),
    }
    assert where(traced(tmp_path, files, "currentWorkspace is nullptr!")) == "several"
    assert where(traced(tmp_path, files, "currentWorkspace is nullptr!", operator="Demo")) == (TILING, 4)


def test_the_original_is_chosen_over_a_vendored_copy(tmp_path):
    files = {TILING: function(LOG), "mc2/3rd/demo/op_host/demo_tiling.cpp": function(LOG)}
    assert where(traced(tmp_path, files, tagged(MESSAGE))) == (TILING, 4)


def test_a_file_that_was_not_read_is_not_said_to_lack_the_statement(tmp_path):
    repo = repository(tmp_path, {TILING: function(LOG).encode("utf-16")})
    (log := tmp_path / "run.log").write_text(tagged(MESSAGE) + "\n")
    finding = analyze(log, ops_repos=repo).cases[0].findings[0]
    assert provenance_rows(finding, None, "en")[0].text.startswith(f"{TILING} was not searched")


def test_a_check_that_the_logged_values_pass_is_of_another_version(tmp_path):
    check = 'if (n < 1 || n > MOST) { OP_LOGE(context, "the size %d is out of range", n); }'
    files = {TILING: "constexpr int MOST = 4096;" + function(check)}
    source = traced(tmp_path, files, tagged("the size 2048 is out of range"))
    assert (source.is_contradicted, source.evaluated, source.passes_if) == (True, None, None)
    assert not traced(tmp_path, files, tagged("the size 5000 is out of range")).is_contradicted


def test_a_folder_without_code_is_refused(tmp_path):
    with pytest.raises(TriageError, match="no operator repository"):
        Folder(repository(tmp_path, {"README.md": "hello"}))


@pytest.mark.parametrize(
    "body",
    [
        "#define LOOP_LOG(x) LOOP_LOG(x) LOOP_LOG(x) LOOP_LOG(x) LOOP_LOG(x) LOOP_LOG(x) LOOP_LOG(x)\n"
        f'void f() {{ LOOP_LOG("{MESSAGE}!?"); }}',
        function("if (" + "(" * 3000 + "a" + ")" * 3000 + ") {" + LOG + "}"),
        function("if (" + "||".join(["a"] * 600) + ") {" + LOG + "}"),
        function('OP_LOGE(context, "the block size ' + "%s" * 3000 + '");'),
        function(LOG)[:-20],
        b"// \xb2\xe2\xca\xd4\n" + function(LOG).encode(),
    ],
    ids=["macro loop", "brackets", "long condition", "holes", "cut off", "GBK comment"],
)
def test_odd_source_costs_only_its_own_trace(tmp_path, body):
    result = traced(tmp_path, {TILING: body}, tagged(MESSAGE))
    assert result.file == TILING if isinstance(result, Source) else result.fitting == "none"


def test_a_number_is_not_any_text():
    template = Template(["size ", Hole("n", is_number=True), " of ", Hole("name")])
    assert [value for _, value in template.fit("size -12 of x of y").values] == ["-12", "x of y"]
    assert template.fit("size unknown of x") is None


@pytest.mark.parametrize(
    ("test", "form", "logged", "evaluated"),
    [("n > 20", "%x", "18", "0x18 > 20"), ("n < 0", "%.0f", "-0", "-0.0 < 0"), ("n > 5u", "%d", "-1", "-1 > 5u")],
)
def test_a_value_is_read_as_it_was_printed(tmp_path, test, form, logged, evaluated):
    files = {TILING: function(f'if ({test}) {{ OP_LOGE(context, "the size {form} is out of range", n); }}')}
    source = traced(tmp_path, files, tagged(f"the size {logged} is out of range"))
    assert (source.is_contradicted, source.evaluated) == (False, evaluated)


def test_a_branch_that_could_have_been_left_earlier_is_not_the_check(tmp_path):
    body = 'if (mode == 1) { if (Prepare()) { return OK; } OP_LOGE(context, "mode %d was not prepared", mode); }'
    source = traced(tmp_path, {TILING: function(body)}, tagged("mode 1 was not prepared"))
    assert (where(source), source.condition, source.passes_if) == ((TILING, 4), None, None)
