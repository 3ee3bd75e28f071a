"""The text that a C++ expression gives, as far as the source shows it."""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node as Tree

from analyzer.contracts.code.outline import LITERAL, STRING
from analyzer.contracts.code.source import parse
from analyzer.contracts.code.syntax import text
from analyzer.contracts.formats import PLACEHOLDER, Hole, Part, formatted, joined

_WORD = re.compile(rf"{STRING}|\w+")
_ONLY_LITERALS = re.compile(rf"(?:(?:{STRING}|PRI\w+)\s*)*")
_ESCAPE = re.compile(r"\\([\s\S])")
_ESCAPES = {"n": "\n", "t": " ", "r": " ", "\n": ""}
_TEXT_OF = re.compile(r"\.(?:c_str|str|data|GetString)\(\)$")
_VARIABLE = re.compile(r"(\w+)(?:\.(?:c_str|str|data)\(\))*")
_SAME_TEXT = re.compile(r"(?:std::)?string|get_cstr|.*GetSafeStr|.*(?:Ascend|To)String")
_JOINS = re.compile(r"(?i)concat|strcat|c10::str")
_SETTING = re.compile(rf"(?<![\w.>])(\w+)(?:\[\])?\s*(=(?!=)|\+=|<<|\(|\.append\(|;)((?<=;)|(?:{LITERAL}|[^;\"'])*)")
_DEEPEST = 4

Lookup = Callable[[str], str | None]


def literal_text(literal: str) -> str:
    return _ESCAPE.sub(lambda match: _ESCAPES.get(match[1], match[1]), literal[1:-1])


def expression(code: str) -> Tree | None:
    root = parse(b"auto _ = (%s);" % code.encode())
    if root.has_error:
        return None
    declarator = root.named_children[0].child_by_field_name("declarator")
    value = declarator and declarator.child_by_field_name("value")
    return value.named_children[0] if value and value.named_children else None


def built_before(name: str, code: str) -> str | None:
    """The expression that a string or stream variable holds at the end of `code`."""
    terms: list[str] = []
    at = 0
    while (at := code.find(name, at)) >= 0:
        found = _SETTING.match(code, at)
        if not (found and found[1] == name):
            at += len(name)
            continue
        sign, value, at = found[2], found[3], found.end()
        term = f"({value}" if sign.endswith("(") else f"({value})" if sign != "<<" else f'("" << {value})'
        terms = terms if sign == ";" else [term] if sign in ("=", "(") else [*terms, term]
    return " + ".join(terms) if any('"' in term for term in terms) else None


def spelled(code: str, lookup: Lookup, depth: int = 0) -> list[Part]:
    """`lookup` gives the expression that a variable or constant holds."""
    if _ONLY_LITERALS.fullmatch(code):
        return [_piece(word) for word in _WORD.findall(code)]
    if variable := _VARIABLE.fullmatch(code):
        held = lookup(variable[1]) if depth < _DEEPEST else None
        parts = spelled(held, lambda name: None if name == variable[1] else lookup(name), depth + 1) if held else []
        return parts if any(isinstance(part, str) for part in parts) else [Hole(code)]
    tree = expression(code) if '"' in code or "+" in code else None
    return joined(_spelled(tree, lookup, depth)) if tree else [Hole(code)]


def _piece(word: str) -> Part:
    return literal_text(word) if word[0] == '"' else word[3] if word.startswith("PRI") else Hole(word)


def _spelled(tree: Tree, lookup: Lookup, depth: int) -> Iterator[Part]:
    code, children = text(tree), tree.named_children

    def each(trees: list[Tree]) -> list[list[Part]]:
        return [joined(_spelled(child, lookup, depth)) for child in trees]

    parts: list[Part] = []
    if tree.type in ("string_literal", "concatenated_string"):
        parts = [_piece(word) for word in _WORD.findall(code)]
    elif tree.type == "char_literal":
        parts = [literal_text(code)]
    elif _VARIABLE.fullmatch(code):
        parts = spelled(code, lookup, depth)
    elif tree.type == "parenthesized_expression" or text(tree.child_by_field_name("operator")) in ("+", "<<"):
        parts = [part for term in each(children) for part in term]
    elif tree.type == "call_expression" and _TEXT_OF.search(code):
        parts = each(children[0].named_children[:1])[0]
    elif tree.type == "call_expression" and '"' in code:
        name, arguments = text(children[0]), each(children[1].named_children)
        if _SAME_TEXT.fullmatch(name) or _JOINS.search(name):
            parts = [part for argument in arguments for part in argument]
        elif arguments and (has_placeholders(arguments[0]) or "format" in name.lower()):
            parts = list(formatted(arguments[0], arguments[1:]))
    yield from parts if any(isinstance(part, str) for part in parts) else [Hole(code)]


def has_placeholders(parts: list[Part]) -> bool:
    return any(isinstance(part, str) and PLACEHOLDER.search(part) for part in joined(parts))
