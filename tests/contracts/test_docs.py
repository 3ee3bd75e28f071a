"""Doc and header layouts."""

import pytest

from tests.contracts.repository import HEADINGS, entry, html_table, page, row, term

ROWS = [row("self", "FLOAT32、BF16、uint8"), row("out", "FLOAT, BFLOAT16/UINT8")]
ALL = "FLOAT BFLOAT16 UINT8"


def declared(repo, soc="a2", **parts):
    repo.add(code=entry("aclnnDemo", ""), doc=page("aclnnDemo", **{"rows": ROWS} | parts))
    return tuple(param.doc and " ".join(param.doc) for param in repo.params(soc).values())


@pytest.mark.parametrize(
    ("notes", "expected"),
    [
        ("", (ALL, ALL)),
        (f"- {term('a2', 'a3')}：不支持BFLOAT16数据类型。", ("FLOAT UINT8", "FLOAT UINT8")),
        (f"{term('a2')}：`out`不支持UINT8、INT4。", (ALL, "FLOAT BFLOAT16")),
        (f"- {term('310b', '910', '310p', 'a3')}：不支持BFLOAT16。", (ALL, ALL)),
        (f"- {term('a2')}：self额外支持INT8，out不支持UINT8", ("FLOAT BFLOAT16 INT8 UINT8", "FLOAT BFLOAT16")),
        (f"- {term('a2')}：FLOAT、UINT8。", ("FLOAT UINT8", "FLOAT UINT8")),
        (f"- {term('a2')}：仅支持FLOAT。", ("FLOAT", "FLOAT")),
        (f"- {term('a2')}：\n  - self数据类型支持FLOAT，UINT8；\n- 其他说明", ("FLOAT UINT8", ALL)),
        ('<!-- npu="A3,910b" id7 -->\n- self不支持FLOAT。\n<!-- end id7 -->', ("BFLOAT16 UINT8", ALL)),
        (f"- {term('950')}：UINT8仅支持该产品。", ("FLOAT BFLOAT16", "FLOAT BFLOAT16")),
        (f"- {term('a2')}：当个数大于32时，不支持UINT8。", (ALL, ALL)),
    ],
)
def test_product_notes(repo, notes, expected):
    assert declared(repo, notes=notes) == expected


def test_a_conditional_note_puts_only_its_dtypes_in_doubt(repo):
    declared(repo, notes=f"- {term('a2')}：self不支持FLOAT。当个数大于32时，self不支持UINT8。")
    assert repo.params()["self"].uncertain == ["UINT8"]


@pytest.mark.parametrize(
    "params",
    [
        "| 参数名 | 输入/输出 | 描述 |\n|---|---|---|\n| self | 输入 | 数据类型支持INT8、BOOL，支持[非连续](a.md) |\n"
        "| out | 输出 | 数据类型与self一致。 |",
        f"  - self(aclTensor*，计算输入)：输入。\n    - {term('a2')}：数据类型支持INT8和BOOL。\n"
        "  - out（aclTensor\\*，计算输出）：数据类型支持INT8、BOOL，shape为1维。",
        html_table(
            HEADINGS, [row("self", "<ul><li>INT8</li><li>BOOL</li></ul>", "内部转为FLOAT"), row("out", "同self")]
        ),
        html_table(
            HEADINGS, [row("self", '<td rowspan="2">INT8<br>BOOL</td>'), ("out", "输出", "-", "-", "ND", "1", "√")]
        ),
        html_table(HEADINGS, [("self", "输入", "-", "INT8、BOOL", "ND", "0-8", "√"), row("out", "INT8、BOOL")]),
    ],
    ids=["markdown", "bullets", "lists and references", "rowspan", "ragged"],
)
def test_parameter_layouts(repo, params):
    assert declared(repo, params=params) == ("INT8 BOOL", "INT8 BOOL")


def test_footnote_marks_are_no_part_of_a_dtype(repo):
    rows = [row("self", "INT8<sup>1</sup>、FLOAT<sup>2</sup>"), row("out", "整型")]
    assert declared(repo, rows=rows, notes=f"- {term('a2')}：角标“1”表示不支持。") == ("FLOAT", None)


def test_product_support_as_a_table(repo):
    support = f"| 产品 | 是否支持 |\n|:--|:-:|\n| {term('a2')} | √ |\n| {term('310b')} | × |"
    assert declared(repo, "310b", support=support) == (None, None)
    assert declared(repo, "a2", support=support) == (ALL, ALL)


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("数据类型支持FLOAT、UNIT8、\n *   COMPLEX64，格式为ND。", ["FLOAT", "UINT8", "COMPLEX64"]),
        ("数据类型支持整型、浮点类型和BOOL。", None),
        ("数据类型支持BFLOT16、UIN8。", ["BFLOAT16", "UINT8"]),
        ("数据类型支持float,kHalf,kByte", ["FLOAT", "FLOAT16", "UINT8"]),
        ("一个张量。", None),
    ],
)
def test_header_comments(repo, comment, expected):
    repo.add(code=entry("aclnnDemo", ""), comments={"input": comment, "out": "输出。"})
    assert repo.params()["self"].header == expected


def test_files_saved_on_windows_read_the_same(drifting):
    before = drifting.audit()
    for file in drifting.root.rglob("*.*"):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert drifting.audit() == before
