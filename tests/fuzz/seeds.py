"""Small valid inputs for the fuzzer to start from."""

from dataclasses import replace

from tests.fuzz import dumps, saved_reports
from tests.fuzz.targets import NEXT_FILE
from tests.harnesses import outputs
from tests.inputs import carriers, packing, texts
from tests.ttk_builder import Case, Crashes, Run, TimesOut, failures, nightly

_CODE = """#include "aclnn_foo.h"
static const std::initializer_list<op::DataType> LIST = {op::DataType::DT_FLOAT, op::DataType::DT_INT32};
static bool CheckDtype(const aclTensor* self, const aclTensor* out) {
  OP_CHECK_DTYPE_NOT_SUPPORT(self, LIST, return false);
  if (GetCurrentPlatformInfo().GetSocVersion() == SocVersion::ASCEND910B && self->GetViewShape().GetDimNum() > 8) {
    return false;
  }
  return op::PromoteType(self->GetDataType(), out->GetDataType()) != DataType::DT_UNDEFINED;
}
aclnnStatus aclnnFooGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* size, aclOpExecutor** executor) {
  CHECK_RET(CheckDtype(self, out), ACLNN_ERR_PARAM_INVALID);
  return ACLNN_SUCCESS;
}
"""
_DOC = """# aclnnFoo
## aclnnFooGetWorkspaceSize
- **参数说明:**
  - self(aclTensor*, 计算输入):数据类型支持FLOAT、INT64。
  - out(aclTensor*, 计算输出):数据类型与self一致。
"""
_HEADER = """/** @param [in] self: 数据类型支持FLOAT、INT32。 */
aclnnStatus aclnnFooGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* size, aclOpExecutor** executor);
"""


def _contracts():
    yield NEXT_FILE.join(text.encode() for text in (_CODE, _DOC, _HEADER))


def _logs():
    for text in (*texts.LAYOUTS.values(), texts.CHAINED, texts.PLOG):
        yield text.encode()
    yield texts.CHAINED.encode() + NEXT_FILE + texts.PLOG.encode()
    members = {"a.log": texts.CHAINED, "b.log": texts.LAYOUTS["pid"]}
    yield packing.tar(members)
    yield packing.zipped(members)
    for compress in packing.COMPRESSORS.values():
        yield compress(packing.tar(members))


def _runs():
    """One case each, with every kind of failure and every route of both generations."""
    mixed = nightly(14, 0.95, debug_lines=0, workers=1, devices=1)
    runs = [replace(mixed, cases=[case]) for case in mixed.cases]
    for outcome in (failures.wrong_tail(), failures.core_fault(), Crashes(), TimesOut()):
        cases = [Case("a", outcome=outcome)]
        runs += [Run(cases, route=route) for route in ("aclnn", "kernel", "geir")]
        runs += [Run(cases, "A", route) for route in ("e2e", "aclnn", "kernel")]
    return map(texts.files_of, runs)


def _ttk():
    yield texts.TICKET.encode()
    for files in _runs():
        plog = next((content for name, content in files.items() if "plog-" in name), b"")
        yield files["console.log"]
        yield NEXT_FILE.join((files["console.log"], files["cases_result.csv"], b"", plog))


def _suites():
    kept = outputs.of_native_tools()
    yield from (text.encode() for name, text in kept.items() if name.endswith(".log"))
    yield NEXT_FILE.join(text.encode() for text in (kept["gtest-brief.log"], kept["gtest.xml"], texts.PLOG))
    yield NEXT_FILE.join(text.encode() for text in (kept["ctest.log"], kept["ctest.xml"]))
    for text in outputs.of_python_tools().values():
        yield from (text.encode(), carriers.carried(text, ["rank", "github"]).encode())


def _junit():
    for made_by in (outputs.of_native_tools, outputs.of_python_tools):
        yield from (text.encode() for name, text in made_by().items() if name.endswith(".xml"))


def _tables():
    for files in _runs():
        yield files["cases_result.csv"] + NEXT_FILE + files["cases.csv"]
    rows = packing.rows_of(texts.RESULTS)[:3]
    yield packing.table([["结果"], [], *rows], delimiter=";").encode("gb18030")
    yield packing.workbook(rows)


SEEDS = {
    "logs": _logs,
    "ttk": _ttk,
    "suites": _suites,
    "junit": _junit,
    "tables": _tables,
    "contracts": _contracts,
    "reports": saved_reports.seeds,
    "dumps": dumps.seeds,
}
