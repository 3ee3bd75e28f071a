"""Cuts C++ text into functions and calls as the preprocessor sees them, so that only a small piece need be parsed."""

import re
from collections.abc import Iterator

from msgspec import Struct

STRING = r'"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"'
LITERAL = rf"{STRING}|'(?:[^'\\\n]|\\.)'"
_BRACE = re.compile(rf"{LITERAL}|\{{|\}}")
_CALL_TOKEN = re.compile(rf"{LITERAL}|\(|\)|,")
_NAME_BACKWARDS = re.compile(r"\s*(\w+)")
_DIRECTIVE = re.compile(r"\n[ \t]*#[^\n]*")
_CONTAINER = re.compile(r"\b(?:namespace|extern|class|struct|union)\b[^()=]*\Z")
_FUNCTION_NAME = re.compile(
    r"(?<![\w~])(?!(?:template|decltype|function|__\w+__)\b)([\w~]+)\s*(?:<[^(){};]{0,200}>)?\s*\("
)
_ATTRIBUTE = re.compile(r"__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)|\[\[[^\]]*\]\]")
_LONGEST_HEAD = 4000


class Block(Struct, frozen=True):
    """A function, or any other braces outside one, such as a table of lambdas."""

    name: str
    line: int  # of the opening brace
    body: str


class Call(Struct):
    name: str
    start: int
    end: int = 0
    arguments: list[str] = []
    inner: list["Call"] = []


def blocks(code: str) -> Iterator[Block]:
    """`code` has no comments."""
    code = _DIRECTIVE.sub("\n", code)
    depth = head_start = start = counted = 0
    line, name = 1, ""
    for token in _BRACE.finditer(code):
        if token[0] == "{" and depth:
            depth += 1
        elif token[0] == "{":
            start = token.start()
            head = code[max(head_start, start - _LONGEST_HEAD) : start].rpartition(";")[2]
            head_start = token.end()
            if not _CONTAINER.search(head):
                # A constructor's `member{value}` has cut its head in two.
                name, depth = name if head.strip()[:1] in ("", ",") else _name_in(head), 1
        elif token[0] == "}":
            head_start = token.end()
            if depth == 1:
                line, counted = line + code.count("\n", counted, start), start
                yield Block(name, line, code[start : token.end()])
            depth = max(depth - 1, 0)
    if depth:  # the branches of an `#if` each opened a brace
        yield Block("", line + code.count("\n", counted, start), code[start:])


def _name_in(head: str) -> str:
    names: list[str] = _FUNCTION_NAME.findall(_ATTRIBUTE.sub("", head))
    return next((name for name in names if not name.isupper()), names[-1] if names else "")


def calls(code: str) -> list[Call]:
    """The outermost calls. `if (...)` and the like count as calls."""
    top = Call("", 0)
    open_calls, starts = [top], [0]
    backwards = code[::-1]  # a pattern that began with the name would be tried at every word
    for token in _CALL_TOKEN.finditer(code):
        sign, call = token[0][-1], open_calls[-1]
        if sign == "(":
            name = _NAME_BACKWARDS.match(backwards, len(code) - token.start())
            open_calls.append(Call(name[1][::-1], len(code) - name.end()) if name else Call("", token.start()))
            starts.append(token.end())
        elif sign in ",)" and call is not top:
            call.arguments.append(code[starts[-1] : token.start()].strip())
            starts[-1] = call.end = token.end()
            if sign == ")":
                del open_calls[-1], starts[-1]
                open_calls[-1].inner += [call] if call.name else call.inner
    return top.inner
