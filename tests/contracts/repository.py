"""Writes small operator repositories in the layouts that real ones use."""

from pathlib import Path

from analyzer.contracts.audit import audit
from analyzer.contracts.dtypes import promote

TERMS = {
    "950": "Ascend 950PR/Ascend 950DT",
    "a3": "Atlas A3 训练系列产品/Atlas A3 推理系列产品",
    "a2": "Atlas A2 训练系列产品/Atlas A2 推理系列产品",
    "310b": "Atlas 200I/500 A2 推理产品",
    "310p": "Atlas 推理系列产品",
    "910": "Atlas 训练系列产品",
}
HEADINGS = ("参数名", "输入/输出", "描述", "使用说明", "数据类型", "数据格式", "维度(shape)", "非连续Tensor")
TWO_TENSORS = "const aclTensor* self, aclTensor* out"
REFUSE = "return ACLNN_ERR_PARAM_INVALID"
ALL_ROWS = ("self的数据类型不受支持。", "self的维度超过8。")


def term(*products):
    return "、".join(f"<term>{TERMS[product]}</term>" for product in products)


def dtype_list(name, dtypes):
    members = ", ".join(f"op::DataType::DT_{dtype}" for dtype in dtypes.split())
    return f"static const std::initializer_list<op::DataType> {name} = {{{members}}};\n"


def row(name, dtypes, usage="-", layout="ND", rank="0-8", kind="aclTensor*"):
    return (f"{name}（{kind}）", "输入", "一个参数。", usage, dtypes, layout, rank, "√")


def html_table(headings, rows):
    lines = ["<table><thead><tr>", *(f"<th>{heading}</th>" for heading in headings), "</tr></thead><tbody>"]
    for cells in rows:
        lines += ["<tr>", *(cell if cell.startswith("<td") else f"<td>{cell}</td>" for cell in cells), "</tr>"]
    return "\n".join(f"  {line}" for line in [*lines, "</tbody></table>"])


def error_table(causes):
    # The span is one short, as it often is.
    span = f'<td rowspan="{max(len(causes) - 1, 1)}">'
    rows = [("ACLNN_ERR_PARAM_NULLPTR", "161001", "有参数是空指针。")]
    rows += [(f"{span}ACLNN_ERR_PARAM_INVALID</td>", f"{span}161002</td>", cause) for cause in causes[:1]]
    return html_table(("返回值", "错误码", "描述"), rows + [(cause,) for cause in causes[1:]])


def page(api, rows=(), notes="", errors=ALL_ROWS, unsupported=(), params=None, support=None, constraints="无。"):
    listed = "\n".join(f"- {term(soc)}：{'不支持' if soc in unsupported else '支持'}" for soc in TERMS)
    return f"""# {api}

## 产品支持情况

{support or listed}

## {api}GetWorkspaceSize

- **参数说明：**

{params or html_table(HEADINGS, rows)}

{notes}

- **返回值：**

{errors if isinstance(errors, str) else error_table(errors)}

## {api}

第二段接口不支持FLOAT。

## 约束说明

{constraints}

## 调用示例

```Cpp
auto dtype = aclDataType::ACL_COMPLEX128;
```
"""


def entry(api, body, signature=TWO_TENSORS):
    return f"""aclnnStatus {api}GetWorkspaceSize({signature}, uint64_t* workspaceSize, aclOpExecutor** executor)
{{
    L2_DFX_PHASE_1({api}, DFX_IN(self), DFX_OUT(out));
    {body}
    return ACLNN_SUCCESS;
}}
"""


def header(api, **comments):
    lines = "".join(f" * @param [in] {name}: {text}\n" for name, text in comments.items())
    return f"/**\n * @brief 第一段接口。\n{lines} */\nACLNN_API aclnnStatus\n{api}GetWorkspaceSize({TWO_TENSORS});\n"


def promotion_page():
    short = {"FLOAT": "f32", "INT8": "s8", "UINT8": "u8", "INT16": "s16"}

    def table(result):
        lines = ["| 类型 | " + " | ".join(short.values()) + " |", "| :-: " * 5 + "|"]
        lines += [f"| **{short[b]}** | " + " | ".join(short[result(a, b)] for a in short) + " |" for b in short]
        return "\n".join(lines)

    with_scalar = table(lambda tensor, scalar: "FLOAT" if scalar == "FLOAT" else tensor)
    return f"# 推导\n\n## TensorTensor\n\n{table(promote)}\n\n## TensorScalar\n\n{with_scalar}\n"


class Repository:
    def __init__(self, root: Path):
        self.root = root
        self.write("docs/zh/context/deduction_relationship.md", promotion_page())

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")
        return file

    def add(self, api="aclnnDemo", code=None, doc=None, comments=None, folder=None):
        name = api.removeprefix("aclnn").lower()
        folder = folder or f"math/{name}"
        if code:
            linkage = '#ifdef __cplusplus\nextern "C" {\n#endif\n', "#ifdef __cplusplus\n}\n#endif\n"
            self.write(f"{folder}/op_api/aclnn_{name}.cpp", f'#include "aclnn_{name}.h"\n{code.join(linkage)}')
        if doc:
            self.write(f"{folder}/docs/{api}.md", doc)
        if comments:
            self.write(f"{folder}/op_api/aclnn_{name}.h", header(api, **comments))
        return self

    def audit(self, soc="a2", **options):
        return audit([self.root], (soc,), **options)

    def params(self, soc="a2", api="aclnnDemo"):
        return {param.name: param for param in self.audit(soc, apis=[api]).contracts[0].params}

    def drift(self, soc="a2"):
        return {(drift.kind, drift.param, " ".join(drift.dtypes)) for drift in self.audit(soc).drift}

    def quoted(self, line):
        return (self.root / line.file).read_text("utf-8").split("\n")[line.line - 1]
