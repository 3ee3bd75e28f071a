"""Which row of the error table states the rule that a check enforces.

A row that only names the same parameter does not: "self is not 5-D" is no promise about the size of its dimensions.
So the kind of rule is read from the check's message, and a row counts if one of its sentences is of that kind.
"""

import re

from analyzer.contracts.code.chips import PARAM_INVALID, PARAM_NULLPTR
from analyzer.contracts.code.trace import Check
from analyzer.contracts.contract import Contract
from analyzer.contracts.doc.model import Doc, ErrorRow
from analyzer.contracts.error_drift import names, rows_about

_BROADCAST = r"[bB]roadcast|广播"
_COUNT = r"(?:(?<![A-Za-z])[sS]ize|长度|个数|数量)(?:\(\))?(?:大小)?"
# Words that leave the rule itself to the parameters' rows and the constraints.
_REFERS = r"范围|不满足|不符合|不合法|无效|约束|限制"
# What a row says of a rank, of a list's length and of dtypes, none of which is about an extent or a value.
_OF_RANK = re.compile(
    r"(?<![第后前\d])(?:不[是为]|超[过出]|[大小]于|需为)?[\d一二两三四五六七八]\s*[维D](?![度的])|"
    r"(?<![的个轴])(?:维度|维数)[值数]?(?:不在[^，。；]*范围)|(?:维度|维数|shape大小)[值数]?不?(?:[大小]于|等于|超[过出]|[为是])+\s*\d"
)
_OF_LENGTH = re.compile(rf"{_COUNT}不?(?:[大小]于|等于|[为是])+\s*\d")
_OF_DTYPE = re.compile(r"数据(?:类型|格式)(?![或和与、/]\s*(?:shape|维度))[^，。；]*")

# How a message words each kind of rule, and how a row does. The first that fits the message is its kind.
_KINDS = {
    "multiple": (r"divi[sd]|multiple of|be even|aligned (?:to|with|by) [%\d]", r"整除|倍|偶数|奇数|对齐"),
    "broadcast": (r"must match the size|broadcast", _BROADCAST),
    "finite": (r"finite|\bnan\b|\binf\b", r"(?i)inf|nan|无穷|有限"),
    "range": (r"\brange|between", rf"{_REFERS}|[大小]于|超|不在|之[间内]"),
    "sign": (
        r"(?:than|equal(?: to)?|[<>]=?) ?(?:0|zero)\b|positive|negative|empty|(?:greater|larger) than %ld, but got",
        rf"[大小]于[或等于]*\s*[01](?!\d)|负|正[整数]|[为是]\s*0|[为是非]空|取?值[^，。；]*(?:{_REFERS})",
    ),
    "ceiling": (
        r"not (?:be )?(?:greater|larger|more)|less than|at most|exceed|too (?:large|big)",
        r"大于(?![或等于]*\s*0)|超|小于(?![或等于]*\s*[01](?!\d))|范围",
    ),
    "length": (
        r"(?:size|length) of \w+ (?:must|should) be|got size|elements, but|tuple of|number of tensors",
        rf"{_COUNT}|{_REFERS}",
    ),
}
_RELATION = rf"一致|相同|不同|相等|等于|匹配|对应|关系|[大小]于|{_REFERS}"
_OWN_EXTENT = rf"一致|相同|相等|等于|不[是为]|{_REFERS}"
_OWN_VALUE = rf"值|支持|[大小等]于|不[是为在]|{_REFERS}"


def rows_stating(contract: Contract, doc: Doc, check: Check) -> list[ErrorRow]:
    """The most specific first."""
    if check.status != PARAM_INVALID:  # a fault inside the API
        return []
    topics = {subject.topic for subject in check.subjects}
    involved = {contract.param(subject.param).name for subject in check.subjects}
    message = (check.template or "").lower()
    kind = next((kind for kind, (said, _) in _KINDS.items() if re.search(said, message)), None)
    if "value" in topics:
        params = {contract.param(subject.param).name for subject in check.subjects if subject.topic == "value"}
        rows = [row for row in doc.errors if row.code != str(PARAM_NULLPTR)]
    else:
        params, rows = involved, rows_about(doc, "format" if topics == {"format"} else "shape")
    if kind == "broadcast":
        return [row for row in rows if re.search(_BROADCAST, row.text)]
    # A row must name all that the check compares, or the one thing.
    rows = [row for row in rows if sum(names(row, name) for name in params) >= min(len(params), 2) > 0]
    if topics not in ({"format"}, {"rank"}):
        plain = _RELATION if len(involved) > 1 else _OWN_VALUE if "value" in topics else _OWN_EXTENT
        wording = _KINDS[kind][1] if kind else plain
        rows = [row for row in rows if re.search(wording, _pertinent(row.text, topics, kind))]
    elif topics == {"rank"} and len(involved) == 1:
        rows = [row for row in rows if row in rows_about(doc, "rank")]
        rows = [row for row in rows if _OF_RANK.search(row.text)] or rows
    return sorted(
        rows, key=lambda row: (-sum(names(row, name) for name in involved), bool(re.search(_REFERS, row.text)))
    )


def _pertinent(text: str, topics: set[str], kind: str | None) -> str:
    if "format" not in topics:
        text = _OF_DTYPE.sub("", text)
    if "rank" not in topics:
        text = _OF_RANK.sub("", text)
    return _OF_LENGTH.sub("", text) if "value" in topics and kind != "length" else text
