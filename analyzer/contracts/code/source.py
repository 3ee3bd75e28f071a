"""One C++ file: its functions, constants, structs and macros, each parsed when first asked for."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property

import tree_sitter_cpp
from msgspec import Struct
from tree_sitter import Language, Parser
from tree_sitter import Node as Tree

from analyzer.contracts.code import syntax
from analyzer.contracts.code.syntax import Name, Node, Parameter, innermost, lower, split_name, text

_COMMENT_OR_LITERAL = re.compile(
    rb'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|\'(?:[^\'\\\n]|\\.)\'|//[^\n]*|/\*[^*]*(?:\*(?!/)[^*]*)*(?:\*/)?', re.DOTALL
)
_DEFINE = re.compile(rb"#[ \t]*define[ \t]+(\w+)(\([^)]*\))?((?:[^\n\\]+|\\\n?)*)")
_DEFINE_WITH_BODY = re.compile(rb"define[ \t]+\w+\b[ \t]*\S")  # most headers define only their guard
_MACRO_WORD = re.compile(r'"(?:[^"\\]|\\.)*"|(?P<sign>#{0,2})(?P<name>\w+)')
_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*["<]([^">\n]+)')
_PROTOTYPE = re.compile(rb"[\w>](?<!return)[\s*&]+(\w+)\s*\((?:[^;{}()]|\{\}|\(\))*\)[\s\w]*;")
_LINKAGE = re.compile(rb'#ifdef __cplusplus\s*(?:extern "C"\s*\{|\})\s*#endif')
_RETURN_ARGUMENT = re.compile(rb",(\s*)return\b( *\))?")
# tree-sitter can read `k < low || k >= high` as an assignment to the template `k<low || k>`; `(k)` is no template.
_RANGE_TEST = re.compile(rb"(?<![\w.>:])(\w+)(?=\s*<[^;<>{}]*(?:\|\||&&)\s*\1\s*>)")
_CONTAINERS = {
    *("translation_unit", "declaration_list", "linkage_specification", "template_declaration", "ERROR"),
    *("preproc_if", "preproc_ifdef", "preproc_else", "preproc_elif", "field_declaration_list", "type_definition"),
}


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_cpp.language()))


def _blank(match: re.Match[bytes]) -> bytes:
    return b"\n" * match[0].count(b"\n") or b" "


def parse(code: bytes) -> Tree:
    mark = syntax.RETURN_MARK.encode()
    code = _RETURN_ARGUMENT.sub(lambda match: b"," + match[1] + mark + (match[2] or b"="), code)
    code = _RANGE_TEST.sub(rb"(\1)", code)
    return _parser().parse(code.replace(b"ACLNN_API", b"").replace(b"->operator[](", b"->at(")).root_node


class Function(Struct, eq=False, dict=True):
    file: "SourceFile"
    namespace: str
    tree: Tree
    declarator: Tree

    @property
    def line(self) -> int:
        return self.declarator.start_point[0] + 1

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        return syntax.parameters(self.declarator.child_by_field_name("parameters"))

    @cached_property
    def body(self) -> Node:
        steps = []
        for part in self.tree.named_children:
            for member in part.named_children if part.type == "field_initializer_list" else ():
                target = Node("name", split_name(text(member.named_children[0])))
                steps.append(Node("initialise", None, (target, *map(lower, member.named_children[-1].named_children))))
        return Node("block", None, (*steps, *lower(self.tree.child_by_field_name("body")).kids))


class Constant(Struct, eq=False):
    file: "SourceFile"
    namespace: str
    value: Node


class StructType(Struct, eq=False):
    file: "SourceFile"
    namespace: str
    bases: list[str]
    fields: dict[str, Node] = {}


class Macro(Struct, eq=False, dict=True):
    parameters: list[str]
    code: bytes
    is_called: bool = True

    @cached_property
    def _body(self) -> Node:
        code = re.sub(rb"##\s*(?=__VA_ARGS__)", b"", self.code)
        code = re.sub(rb'("(?:[^"\\]|\\.)*")|(?<!#)#(\w+)', lambda match: match[1] or b"_STR_(%s)" % match[2], code)
        function = parse(b"void f() {%s;}" % code).named_children[0]
        if function.has_error:
            return Node("unparsed", None, tuple(Node("name", Name("", name)) for name in self.parameters))
        steps = tuple(step for step in lower(function.child_by_field_name("body")).kids if step != syntax.NOTHING)
        return steps[0] if len(steps) == 1 else Node("sequence", None, steps)

    def spelled_out(self, arguments: Sequence[str]) -> str:
        """The text that the preprocessor puts in the place of a call."""
        bound = dict(zip(self.parameters, arguments, strict=False))
        if self.parameters[-1:] == ["..."]:
            bound["__VA_ARGS__"] = ", ".join(arguments[len(self.parameters) - 1 :])

        def substitute(match: re.Match[str]) -> str:
            if (argument := bound.get(match["name"])) is None:
                return match[0].removeprefix("##")
            if match["sign"] == "#":
                return '"' + re.sub(r'["\\]', r"\\\g<0>", " ".join(argument.split())) + '"'
            return argument

        return _MACRO_WORD.sub(substitute, self.text)

    @cached_property
    def text(self) -> str:
        return re.sub(r"\s*##\s*", "##", self.code.decode("utf-8", "replace"))

    def expand(self, arguments: tuple[Node, ...], line: int) -> Node:
        bound = {name: arguments[index : index + 1] for index, name in enumerate(self.parameters)}
        bound["__VA_ARGS__"] = arguments[len(self.parameters) - 1 :]

        def substitute(node: Node) -> tuple[Node, ...]:
            kind, value, kids = node.kind, node.value, node.kids
            if kind == "name":
                return bound.get(value.name, (node,))
            if kind == "call" and (callee := bound.get(value.name)) and callee[0].kind == "name":
                value = callee[0].value
            return (Node(kind, value, tuple([new for kid in kids for new in substitute(kid)]), line),)

        enough = len(arguments) >= len(self.parameters) - ("..." in self.parameters)
        return (substitute(self._body) or (syntax.NOTHING,))[0] if enough else syntax.OPAQUE


Definition = Function | Constant | StructType | Macro


class SourceFile:
    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data

    @cached_property
    def includes(self) -> list[str]:
        return [name.decode("utf-8", "replace") for name in _INCLUDE.findall(self.data)]

    @cached_property
    def code(self) -> bytes:
        return _COMMENT_OR_LITERAL.sub(lambda match: _blank(match) if match[0][:1] == b"/" else match[0], self.data)

    @cached_property
    def prototypes(self) -> set[str]:
        return {name.decode() for name in _PROTOTYPE.findall(self.code)}

    def define(self, name: str) -> list[Definition]:
        return self._definitions.get(name, []) if name.encode() in self.code else []

    @cached_property
    def macros(self) -> list[tuple[str, Macro]]:
        found = []
        for name, signature, body in _DEFINE.findall(self.code) if _DEFINE_WITH_BODY.search(self.data) else ():
            names = re.findall(r"\w+|\.\.\.", signature.decode("utf-8", "replace"))
            found.append((name.decode(), Macro(names, body.replace(b"\\\n", b" "), is_called=bool(signature))))
        return found

    @property
    def without_macros(self) -> bytes:
        return _LINKAGE.sub(_blank, _DEFINE.sub(_blank, self.code))

    @cached_property
    def _definitions(self) -> dict[str, list[Definition]]:
        found: dict[str, list[Definition]] = defaultdict(list)
        for name, macro in self.macros:
            found[name].append(macro if macro.is_called else Constant(self, "", macro.expand((), 0)))
        self._collect(parse(self.without_macros), "", found, None)
        return dict(found)

    def _collect(
        self, parent: Tree, namespace: str, found: dict[str, list[Definition]], owner: StructType | None
    ) -> None:
        for tree in parent.named_children:
            kind = tree.type
            if kind in _CONTAINERS:
                self._collect(tree, namespace, found, owner)
            elif kind in ("namespace_definition", "struct_specifier", "class_specifier"):
                self._collect_members(tree, namespace, found)
            elif kind == "function_definition" and (declarator := tree.child_by_field_name("declarator")):
                declarator = innermost(declarator)
                named = split_name(text(declarator.child_by_field_name("declarator")))
                if tree.child_by_field_name("body"):
                    found[named.name].append(
                        Function(self, f"{namespace}::{named.qualifier}".strip(":"), tree, declarator)
                    )
            elif kind == "enum_specifier":
                self._collect_enumerators(tree, namespace, found)
            elif kind in ("declaration", "field_declaration"):
                self._collect(tree, namespace, found, None)
                type_name = split_name(text(tree.child_by_field_name("type"))).name
                for declarator in tree.children_by_field_name("declarator"):
                    given = declarator.child_by_field_name("value") or tree.child_by_field_name("default_value")
                    name, value = text(innermost(declarator)), syntax.initial_value(type_name, given)
                    if owner and name.isidentifier() and not text(tree).startswith("static"):
                        owner.fields[name] = value if given or innermost(declarator) == declarator else syntax.OPAQUE
                    elif given:
                        found[name].append(Constant(self, namespace, value))

    def _collect_members(self, tree: Tree, namespace: str, found: dict[str, list[Definition]]) -> None:
        name, body = text(tree.child_by_field_name("name")), tree.child_by_field_name("body")
        if body is None:
            return
        struct = None
        if tree.type != "namespace_definition":
            clauses = (part for part in tree.named_children if part.type == "base_class_clause")
            bases = [split_name(text(base)).name for clause in clauses for base in clause.named_children]
            struct = StructType(self, namespace, [base for base in bases if base not in ("public", "private")])
            alias = tree.parent.child_by_field_name("declarator") if tree.parent else None
            found[name or text(alias)].append(struct)
        self._collect(body, f"{namespace}::{name}".strip(":"), found, struct)

    def _collect_enumerators(self, tree: Tree, namespace: str, found: dict[str, list[Definition]]) -> None:
        body = tree.child_by_field_name("body")
        namespace = f"{namespace}::{text(tree.child_by_field_name('name'))}".strip(":")
        start, offset = Node("constant", 0), 0
        for enumerator in body.named_children if body else ():
            if given := enumerator.child_by_field_name("value"):
                start, offset = lower(given), 0
            value = Node("binary", "+", (start, Node("constant", offset)))
            found[text(enumerator.child_by_field_name("name"))].append(Constant(self, namespace, value))
            offset += 1
