"""Keeps a pasted ticket's log lines, and takes out what people wrote around them."""

import re

_FIELDS = (
    "确定性问题描述|通路|golden版本|golden链接|cann版本|ttk版本|用例链接|用例名|错误码|复现命令"
    "|开发责任人|PL|迁移来源|附件下载链接"
)
_ANALYSIS = (
    r"CANNBot\w*分析|(?:失败|根因|原因|问题|初步)分析|失败根因\w*|定位建议|定位结论"
    r"|(?i:(?:root[ -]cause )?analysis|root cause)"
)
_HEADING = re.compile(
    rf"(?<![^\s*#])(?:(?P<field>{_FIELDS})|(?P<analysis>{_ANALYSIS})|(?P<log>问题现象))\** ?[:：]\**"
    r"|(?P<case>【用例[^】\n]{0,300}】)"
)
_NOT_NEWLINE = re.compile(r"[^\n]+")


class TicketFilter:
    def __init__(self, fields: dict[str, str]) -> None:
        self._fields = fields
        self._in_analysis = False

    def log_text(self, span: bytes) -> bytes:
        """The span without fields and analysis. Lines keep their numbers."""
        text = span.decode("utf-8", "replace")
        headings = list(_HEADING.finditer(text))
        starts = [heading.start() for heading in headings] + [len(text)]
        kept = [self._unless_analysis(text[: starts[0]])]
        for heading, end in zip(headings, starts[1:], strict=True):
            body = text[heading.end() : end]
            if heading.lastgroup == "field":
                value, newline, below = body.partition("\n")
                self._fields.setdefault(heading["field"], value.strip())
                body = newline + below
            else:
                self._in_analysis = heading.lastgroup == "analysis"
            kept.append(self._unless_analysis(body))
        return "".join(kept).encode()

    def _unless_analysis(self, text: str) -> str:
        return _NOT_NEWLINE.sub("", text) if self._in_analysis else text
