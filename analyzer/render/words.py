"""The labels and fixed phrases of the reports, in English and Chinese."""

from collections.abc import Iterable, Sequence

from analyzer.records.vocabulary import Lang

# In English, `{s}` is the plural ending for `{n}`.
_PHRASES = {
    "passed": ("passed", "通过"),
    "failed": ("failed", "失败"),
    "skipped": ("skipped", "跳过"),
    "expected_failure": ("expected failure", "预期失败"),
    "unverified": ("unverified", "未验证"),
    "unknown": ("unknown", "未知"),
    "n_status": ("{n:,} {status}", "{status} {n:,}"),
    "n_cases": ("{n:,} case{s}", "{n:,} 个用例"),
    "n_problems": ("{n:,} problem{s}", "{n:,} 个问题"),
    "n_new": ("{n:,} new", "新增 {n:,}"),
    "n_ongoing": ("{n:,} still there", "仍存在 {n:,}"),
    "n_gone": ("{n:,} gone", "已消失 {n:,}"),
    "n_victims": ("{n:,} only hit by an earlier case's fault", "其中 {n:,} 个受先前用例的故障连带"),
    "n_unread": ("{n:,} file{s} not read, so this report is incomplete", "{n:,} 个文件未能读取，本报告不完整"),
    "and_more": ("{names} and {n:,} more", "{names} 等（另有 {n:,} 个）"),
    "more": ("… and {n:,} more", "……另有 {n:,} 个"),
    "more_problems": (
        "Left out: {n:,} more problem{s} in {cases}. The html and json formats list them all.",
        "已省略 {n:,} 个问题（{cases}），完整列表见 html 或 json 格式。",
    ),
    "details_left_out": (
        "Left out: the details of {n:,} problem{s}. The html and json formats have them.",
        "已省略 {n:,} 个问题的详情，完整内容见 html 或 json 格式。",
    ),
    "no_failures": ("No failure found.", "未发现失败。"),
    "see_case": ("One case in full: add --case {name}", "查看单个用例的完整分析：加 --case {name}"),
    "new": ("new", "新增"),
    "ongoing": ("still there", "仍存在"),
    "since": ("since {time}", "首次出现于 {time}"),
    "gone": ("Gone since the baseline", "相对基线已消失"),
    "known": ("known", "已知问题"),
    "labelled": ("verdict by {author}", "由 {author} 人工判定"),
    "at_fault": ("operator at fault", "被测算子有责"),
    "suspected": ("not proven", "尚未确证"),
    "cleared": ("operator cleared", "非被测算子缺陷"),
    "undecided": ("operator not ruled out", "尚不能排除被测算子"),
    "confidence": ("confidence", "置信度"),
    "n_confidence": ("confidence {p:.0%}", "置信度{p:.0%}"),
    "problem": ("Problem", "问题"),
    "problems": ("Problems", "问题"),
    "cause": ("Cause", "根因"),
    "owner": ("Owner", "责任方"),
    "assignee": ("Assignee", "责任人"),
    "case": ("Case", "用例"),
    "cases": ("Cases", "用例"),
    "status": ("Status", "状态"),
    "state": ("State", "状态"),
    "operators": ("Operators", "算子"),
    "modes": ("Modes", "模式"),
    "inputs": ("Inputs", "输入"),
    "device": ("Device", "设备"),
    "ttk_status": ("ttk said", "ttk 结论"),
    "root": ("Root", "根因行"),
    "at": ("At", "位置"),
    "why": ("Why", "依据"),
    "pattern": ("Pattern", "规律"),
    "missing": ("Missing", "缺少证据"),
    "next": ("Next", "下一步"),
    "evidence": ("Evidence", "证据"),
    "ranking": ("Ranking", "候选排序"),
    "codes": ("Codes", "错误码"),
    "caused_by": ("Caused by", "起因用例"),
    "note": ("Note", "说明"),
    "versions": ("Versions", "版本"),
    "reproduce": ("Reproduce", "复现命令"),
    "fingerprint": ("Fingerprint", "指纹"),
    "by_owner": ("Failed cases by owner", "各责任方的失败用例数"),
    "by_cause": ("Commonest causes", "最常见的根因"),
    "matrix": ("Cases by mode", "用例与模式"),
    "search": ("Search problems, cases, operators, codes", "搜索问题、用例、算子、错误码"),
    "all": ("all", "全部"),
    "show_more": ("Show more", "显示更多"),
    "no_match": ("Nothing matches.", "没有匹配项。"),
    "open": ("Open the finding", "查看详情"),
    "close": ("Close", "关闭"),
    "copy_ticket": ("Copy ticket", "复制问题单"),
    "copy_command": ("Copy command", "复制复现命令"),
    "copied": ("Copied", "已复制"),
    "needs_script": (
        "Scripts are off here, so search, the matrix and the findings are too. Download this file and open it.",
        "此处禁用了脚本，搜索、用例矩阵和详情不可用。请下载本文件后打开。",
    ),
    "no_tickets": ("There is no failure to file.", "没有需要提单的失败。"),
    "functional_problem": ("functional", "功能问题"),
    "precision_problem": ("precision", "精度问题"),
    "operator_title": ("[{kind}][{subject}] A test of {subject} fails", "[{kind}][{subject}]{subject}算子存在 {kind}"),
    "log_title": ("[{kind}][{subject}] {subject} fails", "[{kind}][{subject}]{subject}存在 {kind}"),
    "case_heading": ("[Case {name}]", "【用例 {name}】"),
    "blame_operator": ("A defect of {operator} ({cause}, {certainty})", "{operator}算子缺陷（{cause}，{certainty}）"),
    "blame_suspected": (
        "Probably a defect of {operator} ({cause}, {certainty}), though the logs do not prove it",
        "疑似{operator}算子缺陷（{cause}，{certainty}），日志尚不足以确证",
    ),
    "blame_cleared": (
        "The fault lies with the {owner} ({cause}, {certainty}), not a defect of {operator}",
        "{owner}（{cause}，{certainty}），非{operator}算子缺陷",
    ),
    "blame_open": (
        "The fault most likely lies with the {owner} ({cause}, {certainty}); {operator} is not ruled out",
        "倾向于{owner}（{cause}，{certainty}），尚不能排除{operator}算子",
    ),
    "blame_plain": ("The fault lies with the {owner} ({cause}, {certainty})", "{owner}（{cause}，{certainty}）"),
    "blame_plain_open": (
        "The fault most likely lies with the {owner} ({cause}, {certainty})",
        "倾向于{owner}（{cause}，{certainty}）",
    ),
    "blame_unknown": ("The logs do not show who must act ({cause})", "责任方待定（{cause}），现有日志不足以判定"),
    "other_in_modes": ("The failure in {modes} is a separate problem: ", "{modes}模式失败是另一独立问题："),
    "other_finding": ("There is also a separate problem: ", "另有一独立问题："),
    "side_owner": (" (category: {owner})", "，属{owner}"),
    "with_codes": (" (error code {codes})", "（错误码{codes}）"),
    "same_problem": ("{n:,} cases fail in this way; {name} is shown", "共{n:,}个用例因此失败，此处以{name}为例"),
    "victims": (
        "The fault also broke later cases of the same process, which only need a rerun: {names}",
        "该故障还连带同一进程的后续用例失败，重跑即可：{names}",
    ),
    "input_dtype": ("input dtypes", "输入dtype"),
    "input_shape": ("input shapes", "输入shape"),
    "space": (" ", ""),
    "stop": (".", "。"),
    "semicolon": ("; ", "；"),
    "comma": (", ", "，"),
    "list": (", ", "、"),
    "colon": (": ", "："),
}


class Words:
    def __init__(self, lang: Lang) -> None:
        self.lang = lang
        self._phrases = {key: pair[lang == "zh"] for key, pair in _PHRASES.items()}

    def __getitem__(self, key: str) -> str:
        return self._phrases[key]

    def __call__(self, key: str, **values: object) -> str:
        return self[key].format(s="" if values.get("n") == 1 else "s", **values)

    def some(self, names: Sequence[str], limit: int) -> str:
        shown = self["list"].join(names[:limit])
        return shown if len(names) <= limit else self("and_more", names=shown, n=len(names) - limit)


def dotted(parts: Iterable[str | None]) -> str:
    return " · ".join(filter(None, parts))
