"""Where the error table and the code disagree. The rows are free prose, so only plain cases are judged."""

import re
from collections.abc import Iterator

from analyzer.contracts.checkout import Place
from analyzer.contracts.code.chips import PARAM_INVALID, PARAM_NULLPTR
from analyzer.contracts.code.reading import CodeContract
from analyzer.contracts.code.trace import Check
from analyzer.contracts.contract import Contract
from analyzer.contracts.doc.model import Doc, ErrorRow
from analyzer.contracts.dtypes import dtype_named, words
from analyzer.contracts.findings import Finding, spans
from analyzer.records.products import Product

_TOPICS = {
    "rank": r"维度|维数|[\d一二两三四五六七八零多]\s*维|[dD]im\w*[不大小超]|rank|\dD|标量|轴|"
    r"[sS]hape[^。；]{0,20}不在[^，。；]*范围|[sS]hape[^，。；]{0,12}(?:不在|不满足(?!.?[bB]road|广播)|不符合|不支持|不合法|不正确|错误|大于|超|范围|不是|不为)",
    "dtype": r"类型|[dD][tT]ype|[dD]ata[tT]ype",
    "format": r"格式|[fF]ormat",
    "shape": r"[sS]hape|形状|[bB]roadcast|广播|维|大小|元素(?:个数|数量|总数)|长度|[sS]ize",
}
_CATCH_ALL = re.compile(r"参数说明|约束|规格|接口说明|参数(?:校验|不合法|无效)")
_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_SUBJECTS = re.compile(
    rf"(?:^|传入的|参数|输入的?|[，。；])\s*({_NAME}(?:\s*[、,，和或与及者]+\s*{_NAME})*)\s*"
    r"(?:的?(?:数据类型|数据格式|维度|维数|shape)|[是为]空指针|无法做)"
)
_COMMON_WORDS = {
    *("tensor", "tensors", "tensorlist", "scalar", "shape", "dtype", "format", "input", "output", "acltensor"),
    *(
        "workspacesize",
        "executor",
        "dim",
        "dims",
        "size",
        "nd",
        "broadcast",
        "batch",
        "array",
        "aclintarray",
        "list",
        "infershape",
    ),
}


def rows_about(doc: Doc, topic: str) -> list[ErrorRow]:
    invalid = (row for row in doc.errors if row.code != str(PARAM_NULLPTR))
    return [row for row in invalid if re.search(_TOPICS[topic], row.text) or _CATCH_ALL.search(row.text)]


def names(row: ErrorRow, param: str) -> bool:
    return param.removesuffix("Ref").lower() in (word.removesuffix("Ref").lower() for word in words(row.text))


def _table(doc: Doc) -> list[Place]:
    rows = [row for row in doc.errors if row.code == str(PARAM_INVALID)] or doc.errors
    return [doc.at(row.line) for row in rows[:1]]


def gap(
    contract: Contract, check: Check, topic: str, code_name: str, product: Product, refused: str = ""
) -> Finding | None:
    """The finding for a check that no row of the error table covers."""
    doc, code, name = contract.doc, contract.code, contract.param(code_name).name
    if not (doc and doc.errors and code) or rows_about(doc, topic):
        return None
    # "out's shape is not the expected one" covers a demand for one exact rank, but not the limit of eight.
    if topic == "rank" and refused != "9" and any(names(row, name) for row in rows_about(doc, "shape")):
        return None
    places = [*_table(doc), *code.places(check, code.fix(product))]
    details = {"refused": "> 8" if refused == "9" else refused}
    return Finding(name, "error_table_gap", topic, 0.65 if refused == "9" else 0.8, places, details=details)


def _gaps(contract: Contract, doc: Doc, code: CodeContract, product: Product) -> Iterator[Finding]:
    candidates: dict[tuple[str, str], tuple[Check, frozenset[int | str]]] = {}
    for topic in ("rank", "format"):
        for check, param, refused in [] if rows_about(doc, topic) else code.limits(topic, product):
            if check.status == PARAM_INVALID and check.always:
                first, before = candidates.get((topic, param), (check, frozenset()))
                candidates[topic, param] = first, before | refused
    for param in [] if rows_about(doc, "dtype") else code.numbers:
        if code.dtypes(param, product) and (admission := code.admission(param, product)):
            candidates["dtype", param] = admission, frozenset()
    for (topic, param), (check, refused) in candidates.items():
        if finding := gap(contract, check, topic, param, product, spans(refused)):
            yield finding


def _stem(name: str) -> str:
    return re.sub(r"(?<=.)(ref|optional|out|tensor)+$", "", name)


def _strangers(contract: Contract, doc: Doc, code: CodeContract) -> Iterator[Finding]:
    known = {name.lower().replace("_", "") for name in (*doc.params, *code.types)}
    found: dict[str, list[Place]] = {}
    for row in doc.errors:
        for word in (word for listed in _SUBJECTS.findall(row.text) for word in words(listed)):
            spelling = word.lower().replace("_", "")
            # `self` for `selfRef`, or `bias` for `biasOptional`, misleads nobody.
            akin = spelling in known or any(_stem(spelling) == _stem(name) for name in known)
            if not (akin or spelling in _COMMON_WORDS or dtype_named(word) or word.isupper()):
                found.setdefault(word, []).append(doc.at(row.line))
    if found:
        places = [*sorted({place for places in found.values() for place in places}, key=lambda at: at.line), code.place]
        details = {"names": ", ".join(found), "params": ", ".join(param.name for param in contract.params)}
        yield Finding(None, "error_table_overclaim", "name", 0.8, places, details=details)


def _about_format(check: Check) -> bool:
    return any(subject.topic == "format" for subject in check.subjects) or "format" in (check.template or "").lower()


def _only_warned_format(contract: Contract, doc: Doc, code: CodeContract, product: Product) -> Iterator[Finding]:
    rows = [row for row in doc.errors if row.code == str(PARAM_INVALID) and re.search(_TOPICS["format"], row.text)]
    fixed = code.fix(product)
    checks = [check for check in code.trace.checks if rows and _about_format(check) and check.reached(fixed) != 0]
    if checks and all(check.warning for check in checks) and not code.escapes(product):
        subjects = sorted(subject.param for subject in checks[0].subjects if subject.topic == "format")
        param = contract.param(subjects[0]).name if len(subjects) == 1 else None
        places = [doc.at(rows[0].line), *code.places(checks[0], fixed)[:1], checks[0].place]
        yield Finding(param, "error_table_overclaim", "format", 0.8, places)


def error_table_drift(contract: Contract, doc: Doc, code: CodeContract, product: Product) -> Iterator[Finding]:
    if doc.errors:
        yield from _gaps(contract, doc, code, product)
        yield from _strangers(contract, doc, code)
        yield from _only_warned_format(contract, doc, code, product)
