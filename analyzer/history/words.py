"""The Chinese for the history's terminal tables. JSON and CSV are the same in either language."""

from analyzer.records.vocabulary import CATEGORY_NAMES, CAUSE_NAMES, Lang
from analyzer.render.overview import STATUS_ORDER
from analyzer.render.words import Words

_STATUSES: dict[str, str] = {status: Words("zh")[status] for status in STATUS_ORDER}
_HEADINGS = _STATUSES | {
    "after": "之后",
    "author": "标注人",
    "before": "之前",
    "came_back_in": "复发于",
    "case": "用例",
    "cases": "用例",
    "category": "责任方",
    "cause": "根因",
    "caused_by": "起因用例",
    "causes": "根因",
    "change": "变化",
    "count": "失败次数",
    "failed_modes": "失败模式",
    "failures": "失败次数",
    "fingerprint": "指纹",
    "fingerprints": "指纹",
    "first_run": "首次运行",
    "first_seen": "首次出现",
    "fixed_in": "修复于",
    "flaky": "不稳定",
    "flips": "翻转次数",
    "id": "ID",
    "labelled_by": "人工判定",
    "last_failed": "最近失败",
    "last_run": "最近运行",
    "last_seen": "最近出现",
    "link": "链接",
    "message": "根因行",
    "name": "名称",
    "note": "说明",
    "operator": "算子",
    "operators": "算子",
    "problems": "问题",
    "run": "运行",
    "runs": "运行次数",
    "signature_after": "现匹配特征",
    "soc": "芯片",
    "state": "状态",
    "status": "状态",
    "subject": "对象",
    "template": "消息模板",
    "time": "时间",
    "undone": "撤销时间",
    "unread": "未读文件",
}
_CAUSES: dict[str, str] = {cause: names["zh"] for cause, names in CAUSE_NAMES.items()}
# The columns that hold words of ours. The others hold names and log text, which stay as they are.
_TERMS: dict[str, dict[str, str]] = {
    "status": _STATUSES | {"absent": "不存在"},
    "cause": _CAUSES,
    "causes": _CAUSES,
    "category": {category: names["zh"] for category, names in CATEGORY_NAMES.items()},
    "state": {"new": "新增", "came back": "复发", "ongoing": "仍存在", "fixed": "已修复"},
    "flaky": {"yes": "是"},
    "change": {
        "version": "版本",
        "new problem": "新增问题",
        "gone problem": "消失的问题",
        "added": "新增用例",
        "not run": "未运行",
        "fails differently": "失败方式不同",
        "fixed": "已修复",
        "mode not run": "模式未运行",
        "broke": "开始失败",
        "status": "状态变化",
    },
}


def heading(column: str, lang: Lang) -> str:
    return _HEADINGS[column] if lang == "zh" else column.replace("_", " ")


def term(column: str, value: str, lang: Lang) -> str:
    return _TERMS.get(column, {}).get(value, value) if lang == "zh" else value
