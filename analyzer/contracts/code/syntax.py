"""Turns tree-sitter's C++ tree into the few kinds of node that the interpreter runs."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from tree_sitter import Node as Tree

# `return x` as a macro argument is no C++; the source is rewritten to `_RET_= x` before it is parsed.
RETURN_MARK = "_RET_"
_IGNORED = ("OP_LOGD", "OP_LOGI", "L2_DFX", "DFX_", "CREATE_EXECUTOR", "DEPRECATED_")
_CASTS = {"static_cast", "const_cast", "reinterpret_cast", "dynamic_cast"}
_WORD_OPERATORS = {"and": "&&", "or": "||", "not": "!"}


class Node(Struct, frozen=True):
    kind: str
    value: Any = None
    kids: tuple["Node", ...] = ()
    line: int = 0


class Name(Struct, frozen=True):
    qualifier: str
    name: str


class Parameter(Struct, frozen=True):
    name: str
    type: str
    default: Node | None
    writable: bool


NOTHING = Node("block")
OPAQUE = Node("opaque")


def text(tree: Tree | None) -> str:
    return (tree.text or b"").decode("utf-8", "replace") if tree is not None else ""


@lru_cache(maxsize=1 << 12)
def split_name(spelling: str) -> Name:
    qualifier, _, name = re.sub(r"<.*>|\s", "", spelling, flags=re.DOTALL).rpartition("::")
    return Name(qualifier, name)


def innermost(declarator: Tree) -> Tree:
    """The name, or the function declarator, under any pointers and references."""
    while declarator.type in ("pointer_declarator", "reference_declarator", "array_declarator", "init_declarator"):
        declarator = declarator.child_by_field_name("declarator") or declarator.named_children[-1]
    return declarator


def parameters(tree: Tree | None) -> tuple[Parameter, ...]:
    found = []
    for item in tree.named_children if tree else ():
        if (spelling := text(item)) == "void":
            continue
        declarator, default = item.child_by_field_name("declarator"), item.child_by_field_name("default_value")
        kind = split_name(text(item.child_by_field_name("type"))).name
        indirections = spelling.count("*") + spelling.count("&")
        writable = indirections > 1 if kind.startswith("acl") else indirections > 0 and not spelling.startswith("const")
        writable = writable or kind.lower().startswith("tuple")  # usually a tuple of references
        name = text(innermost(declarator)) if declarator else ""
        found.append(Parameter(name, kind, lower(default) if default else None, writable))
    return tuple(found)


def lower(tree: Tree | None) -> Node:
    if tree is None:
        return NOTHING
    kind = tree.type
    if kind in _BY_FIELDS:
        name, *fields = _BY_FIELDS[kind]
        return Node(name, None, _fields(tree, *fields), tree.start_point[0] + 1)
    return _LOWERINGS[kind](tree) if kind in _LOWERINGS else OPAQUE


def _fields(tree: Tree, *names: str) -> tuple[Node, ...]:
    return tuple([lower(tree.child_by_field_name(name)) for name in names])


def _children(tree: Tree | None) -> tuple[Node, ...]:
    return tuple([lower(child) for child in tree.named_children]) if tree else ()


def _last(tree: Tree) -> Node:
    children = tree.named_children
    return lower(children[-1]) if children else NOTHING


def _all(kind: str) -> Callable[[Tree], Node]:
    return lambda tree: Node(kind, None, _children(tree), tree.start_point[0] + 1)


def _name(tree: Tree) -> Node:
    name = split_name(text(tree))
    return Node("return", None, (), tree.start_point[0] + 1) if name.name == RETURN_MARK else Node("name", name)


def _number(tree: Tree) -> Node:
    try:
        return Node("constant", int(text(tree).rstrip("uUlL"), 0))
    except ValueError:
        return OPAQUE


def _string(tree: Tree) -> Node:
    parts = tree.named_children if tree.type == "concatenated_string" else [tree]
    pieces = [text(part)[1:-1] if part.type == "string_literal" else "d" for part in parts]  # "%" PRId64
    return Node("constant", re.sub(r"\\(.)", lambda m: m[1].strip("nt\n") or " ", "".join(pieces), flags=re.DOTALL))


def _operator(kind: str, *fields: str) -> Callable[[Tree], Node]:
    def lowering(tree: Tree) -> Node:
        sign = text(tree.child_by_field_name("operator"))
        return Node(kind, _WORD_OPERATORS.get(sign, sign), _fields(tree, *fields))

    return lowering


def _assignment(tree: Tree) -> Node:
    target, value = _fields(tree, "left", "right")
    if target.kind == "return":
        return replace(target, kids=(value,))
    if sign := text(tree.child_by_field_name("operator"))[:-1]:
        value = Node("binary", sign, (target, value))
    return Node("assign", None, (target, value))


def _update(tree: Tree) -> Node:
    target = lower(tree.child_by_field_name("argument"))
    sign = text(tree.child_by_field_name("operator"))[0]
    return Node("assign", None, (target, Node("binary", sign, (target, Node("constant", 1)))))


def _field(tree: Tree) -> Node:
    return Node("field", text(tree.child_by_field_name("field")), _fields(tree, "argument"))


def _call(tree: Tree) -> Node:
    function = tree.child_by_field_name("function")
    method = _field(function) if function is not None and function.type == "field_expression" else None
    spelling = "" if method else text(function)
    if spelling.startswith(_IGNORED):
        return OPAQUE
    arguments, line = _children(tree.child_by_field_name("arguments")), tree.start_point[0] + 1
    if method:
        return Node("method", method.value, (*method.kids, *arguments), line)
    name = split_name(spelling)
    if name.name in _CASTS and arguments:
        return arguments[0]
    if name.name in ("get", "make_shared", "make_unique") and (given := re.search(r"<\s*([\w:]+)\s*>", spelling)):
        if name.name == "get" and arguments:
            index = Node("constant", int(given[1])) if given[1].isdigit() else Node("name", split_name(given[1]))
            return Node("index", None, (arguments[0], index))
        name = split_name(given[1])
    return Node("call", name, arguments, line)


def initial_value(kind: str, value: Tree | None) -> Node:
    """What a variable of type `kind` starts as."""
    if value is None or value.type in ("initializer_list", "argument_list"):
        form = value.type if value else "default"
        return Node("construct", (kind, form), _children(value), value.start_point[0] + 1 if value else 0)
    return lower(value)


def _declaration(tree: Tree) -> Node:
    kind = split_name(text(tree.child_by_field_name("type"))).name
    declared = []
    for declarator in tree.children_by_field_name("declarator"):
        inner = innermost(declarator)
        given = declarator.child_by_field_name("value")
        value = initial_value(kind if given or inner == declarator else "", given)
        if inner.type == "function_declarator":  # `Checker checker(self, out);` parses as a prototype
            passed = re.findall(r"\w+", text(inner.child_by_field_name("parameters")))
            value = Node("construct", (kind, "argument_list"), tuple(Node("name", Name("", name)) for name in passed))
            inner = inner.named_children[0]
        names = _declared_names(inner)
        refers = text(declarator).startswith("&") and len(names) == 1 and not text(tree).startswith("const")
        declared.append(Node("alias" if refers and _is_part(value, names[0]) else "declare", names, (value,)))
    return declared[0] if len(declared) == 1 else Node("sequence", None, tuple(declared))


def _is_part(node: Node, own_name: str) -> bool:
    """Whether the node is an element or field of another variable."""
    plain = (kid.kind == "constant" or (kid.kind == "name" and kid.value.name != own_name) for kid in node.kids)
    return node.kind in ("index", "field") and all(plain)


def _declared_names(declarator: Tree) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", text(declarator)))


def _each(tree: Tree) -> Node:
    declarator = tree.child_by_field_name("declarator")
    return Node("each", _declared_names(declarator) if declarator else (), _fields(tree, "right", "body"))


def _case(tree: Tree) -> Node:
    return Node("case", tree.child_by_field_name("value") is not None, _children(tree))


def _lambda(tree: Tree) -> Node:
    declarator = tree.child_by_field_name("declarator")
    signature = parameters(declarator.child_by_field_name("parameters") if declarator else None)
    return Node("lambda", signature, _fields(tree, "body"))


def _conditional_compilation(tree: Tree) -> Node:
    other = tree.child_by_field_name("alternative")
    body = tuple(lower(child) for child in tree.named_children[1:] if child != other)
    return Node("if", None, (OPAQUE, Node("sequence", None, body), lower(other)), tree.start_point[0] + 1)


_BY_FIELDS = {
    "if_statement": ("if", "condition", "consequence", "alternative"),
    "switch_statement": ("switch", "condition", "body"),
    "for_statement": ("loop", "initializer", "condition", "update", "body"),
    "while_statement": ("loop", "initializer", "condition", "update", "body"),
    "do_statement": ("once", "body"),
    "try_statement": ("block", "body"),
    "conditional_expression": ("ternary", "condition", "consequence", "alternative"),
    "subscript_expression": ("index", "argument", "indices"),
    "break_statement": ("break",),
    "continue_statement": ("continue",),
}
_LOWERINGS: dict[str, Callable[[Tree], Node]] = {
    **dict.fromkeys(("identifier", "qualified_identifier", "this"), _name),
    **dict.fromkeys(("string_literal", "concatenated_string"), _string),
    **dict.fromkeys(("parenthesized_expression", "expression_statement", "else_clause", "cast_expression"), _last),
    **dict.fromkeys(("subscript_argument_list", "initializer_pair", "labeled_statement"), _last),
    **dict.fromkeys(("preproc_if", "preproc_ifdef", "preproc_elif"), _conditional_compilation),
    **dict.fromkeys(("preproc_else", "comma_expression", "init_statement"), _all("sequence")),
    **dict.fromkeys(("unary_expression", "pointer_expression"), _operator("unary", "argument")),
    "condition_clause": lambda tree: _last(tree) if tree.named_child_count == 1 else _all("sequence")(tree),
    "compound_literal_expression": lambda tree: initial_value(
        split_name(text(tree.child_by_field_name("type"))).name, tree.child_by_field_name("value")
    ),
    "compound_statement": _all("block"),
    "initializer_list": lambda tree: initial_value("", tree),
    "return_statement": _all("return"),
    "binary_expression": _operator("binary", "left", "right"),
    "true": lambda _: Node("constant", 1),
    "false": lambda _: Node("constant", 0),
    "null": lambda _: Node("name", Name("", "nullptr")),
    "ERROR": _all("unparsed"),
    "number_literal": _number,
    "assignment_expression": _assignment,
    "update_expression": _update,
    "field_expression": _field,
    "call_expression": _call,
    "declaration": _declaration,
    "for_range_loop": _each,
    "case_statement": _case,
    "lambda_expression": _lambda,
}
