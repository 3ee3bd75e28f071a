"""Reads the `@param` comments above an API's declaration."""

import re

from msgspec import Struct

from analyzer.contracts.checkout import Checkout, Place
from analyzer.contracts.dtypes import dtype_named, dtypes_in, has_unknown_dtype, misspelt, words

_PARAM = re.compile(r"@param\s*(?:\[[^\]]*\])?\s*\*?(\w+)(.*?)(?=@[a-z]+|\Z)", re.DOTALL | re.ASCII)
_LINE_START = re.compile(r"\n[ \t]*(?:\*|//+)?")
_LIST = re.compile(r"(?:支持|类型|[Dd]type|[Tt]ypes?)[^，。；,]{0,12}?((?:[A-Za-z][A-Za-z0-9_]*[、,，/和或及与 \t]*)+)")
_VAGUE = re.compile(r"整[型数形]|浮点|复数|布尔|等(?![于效价])|所有(?:数据)?类型")
_QUALIFIED = re.compile(r"不支持[^，。；]*?(?:INT|FLOAT|BF|BOOL|DOUBLE|COMPLEX)|当[^。]*时")


class HeaderParam(Struct):
    name: str
    place: Place
    text: str

    @property
    def dtypes(self) -> frozenset[str] | None:
        """None unless the comment gives a plain list: category words are never expanded."""
        named = dtypes_in(self.text)
        if not named or has_unknown_dtype(self.text) or _VAGUE.search(self.text) or _QUALIFIED.search(self.text):
            return None
        return named if any(dtypes_in(listed) for listed in _LIST.findall(self.text)) else None

    @property
    def misspellings(self) -> list[str]:
        return [word for word in words(self.text) if misspelt(word)]


def _unwrapped(comment: str) -> str:
    """Join the lines, and a dtype that was broken across two of them."""
    text, *lines = [line.strip() for line in _LINE_START.split(comment.removesuffix("*/"))]
    for line in lines:
        broken = words(text[-16:])[-1:] + words(line[:16])[:1]
        whole = len(broken) == 2 and not dtype_named(broken[1]) and dtype_named("".join(broken))
        text += line if whole else f" {line}"
    return text.strip(":： ")


def _line_of_list(text: str, comment: re.Match[str]) -> int:
    offset = next((offset for offset, line in enumerate(comment[0].split("\n")) if dtypes_in(line)), 0)
    return text.count("\n", 0, comment.start()) + 1 + offset


def read_header(checkout: Checkout, api: str) -> list[HeaderParam]:
    path = checkout.header_of(api)
    text = checkout.text(path) if path else ""
    declaration = re.search(rf"{api}GetWorkspaceSize\s*\([^;{{}}]*\)\s*;", text)
    if not (path and declaration):
        return []
    # The comment is whatever stands between the previous declaration and this one.
    previous = [match.end() for match in re.finditer(r"\)\s*;[ \t]*\n(?![ \t]*\*)", text[: declaration.start()])]
    start = max(previous[-1] if previous else 0, text.rfind("/**", 0, declaration.start()))
    end = text.rfind("*/", start, declaration.start())
    return [
        HeaderParam(match[1], Place(checkout, path, _line_of_list(text, match)), _unwrapped(match[2]))
        for match in _PARAM.finditer(text, start, end if end > 0 else declaration.start())
        if not re.fullmatch("workspace_?size|executor|workspace|stream", match[1], re.IGNORECASE)
    ]
