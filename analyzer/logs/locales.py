"""Puts a compiler's own words back into English, so that what is known of its messages holds in any locale."""

from analyzer.records import lazy

# From the zh_CN catalogues of GCC and glibc.
_LEVELS = {
    "错误": "error",
    "致命错误": "fatal error",
    "编译器内部错误": "internal compiler error",
    "警告": "warning",
    "附注": "note",
}
_DIAGNOSTIC = lazy.pattern(
    rf"(\S{{1,500}}:\d+|cc1\w*|collect2|[\w-]{{0,40}}(?:gcc|[gc]\+\+)): ({'|'.join(_LEVELS)})： ?"
)


def in_english(line: str) -> str:
    if line.isascii() or not (found := _DIAGNOSTIC.match(line)):
        return line
    rest = line[found.end() :].replace("：没有那个文件或目录", ": No such file or directory")
    return f"{found[1]}: {_LEVELS[found[2]]}: {rest}"
