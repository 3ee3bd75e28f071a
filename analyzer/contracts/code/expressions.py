"""Evaluates names, operators and assignments."""

from abc import abstractmethod

from msgspec.structs import replace

from analyzer.contracts.checkout import Place
from analyzer.contracts.code import library
from analyzer.contracts.code.chips import enumerator
from analyzer.contracts.code.diagram import Branch, Value, leaves, transform
from analyzer.contracts.code.operators import binary, negate
from analyzer.contracts.code.program import Program
from analyzer.contracts.code.source import Constant, Definition, SourceFile
from analyzer.contracts.code.state import Alias, Frame, is_uncertain
from analyzer.contracts.code.statements import Statements
from analyzer.contracts.code.syntax import Name, Node
from analyzer.contracts.code.values import (
    NO,
    UNKNOWN,
    YES,
    Instance,
    Items,
    Tensor,
    Unknown,
    choose,
    truth,
    unknown_from,
)

THIS = "this"


def nearest(qualifier: str, caller: str, namespace: str) -> tuple[bool, bool]:
    """How well a definition in `namespace` fits a name used in `caller`; greater is better."""
    named = bool(qualifier) and namespace.endswith(qualifier.rpartition("::")[2])
    return named, caller.startswith(namespace) and bool(namespace)


class Expressions(Statements):
    program: Program
    entry_file: SourceFile
    changed_globals: set[str]

    @abstractmethod
    def escape(self, line: int, values: list[Value]) -> None: ...

    def place(self, line: int) -> Place:
        return Place(self.program.checkout, self.frame.file.path, line)

    def find(self, name: str) -> list[Definition]:
        # A header may rely on what the file that includes it has included.
        return self.program.find(name, self.frame.file) or self.program.find(name, self.entry_file)

    def run_constant(self, node: Node) -> Value:
        return node.value

    def run_opaque(self, _: Node) -> Value:
        return UNKNOWN

    def run_unparsed(self, node: Node) -> Value:
        self.escape(node.line, [self.run(kid) for kid in node.kids if kid.kind == "name"])
        return UNKNOWN

    run_case = run_opaque

    def run_name(self, node: Node) -> Value:
        qualifier, name = node.value.qualifier, node.value.name
        variables = self.frame.variables
        if name in variables and not qualifier:
            value = variables[name]
            return self.run(value.target) if type(value) is Alias else value
        if type(owner := variables.get(THIS)) is Instance and name in owner.fields:
            return owner.fields[name]
        if (known := enumerator(node.value)) is not None:
            return known
        constants = [found for found in self.find(name) if isinstance(found, Constant)]
        if not constants or name in self.changed_globals:
            return UNKNOWN
        constant = max(constants, key=lambda found: nearest(qualifier, self.frame.namespace, found.namespace))
        values = self.program.constants
        if constant not in values:
            values[constant] = UNKNOWN
            values[constant] = self.run_in(constant.file, constant.namespace, constant.value)
        return values[constant]

    def run_in(self, file: SourceFile, namespace: str, node: Node) -> Value:
        outer, self.frame = self.frame, Frame(file, namespace, {})
        try:
            return self.run(node)
        finally:
            self.frame = outer

    def run_field(self, node: Node) -> Value:
        return library.member(self.run(node.kids[0]), node.value)

    def run_index(self, node: Node) -> Value:
        return library.element(self.run(node.kids[0]), self.run(node.kids[-1]))

    def run_unary(self, node: Node) -> Value:
        value = self.run(node.kids[0])
        if node.value == "!":
            return negate(value)
        if node.value == "-":
            return binary("-", 0, value)
        return value if node.value in "*&+" else unknown_from(value)

    def run_binary(self, node: Node) -> Value:
        sign, (first, second) = node.value, node.kids
        left = self.run(first)
        if sign in ("&&", "||"):
            goes_on = left if sign == "&&" else negate(left)
            if type(goes_on) is not Branch and truth(goes_on) == NO:
                return int(sign == "||")
            return binary(sign, left, self._run_when(goes_on, second))
        if second.kind == "name" and second.value.name == "ACLNN_SUCCESS":
            # A call that was not followed is taken to succeed.
            left = transform(lambda leaf: 0 if type(leaf) is Unknown else leaf, left)
        return binary(sign, left, self.run(second))

    def _run_when(self, condition: Value, node: Node) -> Value:
        frame = self.frame
        outer, uncertain = frame.outer, frame.uncertain
        frame.outer, frame.uncertain = (*outer, condition), uncertain or is_uncertain(condition)
        value = self.run(node)
        frame.outer, frame.uncertain = outer, uncertain
        return value

    def run_ternary(self, node: Node) -> Value:
        condition = self.run(node.kids[0])
        answer = transform(truth, condition)
        if answer in (YES, NO):
            return self.run(node.kids[1 if answer == YES else 2])
        return choose(answer, self._run_when(condition, node.kids[1]), self._run_when(negate(condition), node.kids[2]))

    def run_assign(self, node: Node) -> Value:
        value = self.run(node.kids[-1])
        self.store(node.kids[0], value)
        return value

    def store(self, target: Node, value: Value) -> None:
        variables = self.frame.variables
        if target.kind == "name":
            if type(current := variables.get(target.value.name)) is Alias:
                self.store(current.target, value)
            elif current is not None:
                variables[target.value.name] = value
            elif THIS in variables:
                self.store(Node("field", target.value.name, (Node("name", Name("", THIS)),)), value)
            else:
                self.changed_globals.add(target.value.name)
        elif target.kind == "unary":
            self.store(target.kids[0], value)
        elif target.kind == "field":
            owner = self.run(target.kids[0])
            if any(type(leaf) is Instance for leaf in leaves(owner)):
                self.store(target.kids[0], transform(lambda leaf: _with_field(leaf, target.value, value), owner))
        elif target.kind == "index":
            items, index = self.run(target.kids[0]), self.run(target.kids[-1])
            if type(items) is Items and not items.keyed and type(index) is int and 0 <= index < len(items.values):
                values = (*items.values[:index], value, *items.values[index + 1 :])
                self.store(target.kids[0], replace(items, values=values))
            elif not any(type(leaf) is Tensor for leaf in leaves(items)):
                self.forget(target.kids[0])
        elif target.kind == "call" and target.value.name == "tie":
            for position, part in enumerate(target.kids):
                self.store(part, library.element(value, position))

    def forget(self, target: Node) -> None:
        """The target may have been changed in a way that is not modelled."""
        if target.kind in ("name", "field", "unary"):
            self.store(target, unknown_from(self.run(target)))


def _with_field(owner: Value, name: str, value: Value) -> Value:
    return replace(owner, fields=owner.fields | {name: value}) if type(owner) is Instance else owner
