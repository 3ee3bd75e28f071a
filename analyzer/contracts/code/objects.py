"""Calls functions, lambdas, constructors and methods that the checkout defines."""

from abc import abstractmethod
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from analyzer.contracts.code import library
from analyzer.contracts.code.diagram import TooComplex, Value, either, leaves, transform
from analyzer.contracts.code.expressions import THIS, Expressions, nearest
from analyzer.contracts.code.source import Function, SourceFile, StructType
from analyzer.contracts.code.state import Exit, Frame, State, is_uncertain, merge, overlap
from analyzer.contracts.code.syntax import Name, Node, Parameter
from analyzer.contracts.code.trace import Trace
from analyzer.contracts.code.values import UNKNOWN, Instance, Items, Symbol, Tensor, Unknown, choose, unknown

_MAX_DEPTH = 24
_SEQUENCES = {"", "auto", "initializer_list", "vector", "FVector", "array", "set", "unordered_set", "pair", "tuple"}
_MAPS = {"map", "unordered_map"}
SELF = Node("name", Name("", THIS))


class Lambda(Struct, eq=False):
    file: SourceFile
    namespace: str
    parameters: tuple[Parameter, ...]
    body: Node
    captured: dict[str, Value]


def _outcome(exits: list[Exit]) -> Value:
    """A function's result. Where the same dtypes can both pass and be refused (on shape, say), they pass."""
    value, covered = UNKNOWN, 0
    for end in reversed(exits):
        if not end.failed:
            value = end.value if covered == 0 else choose(overlap(end.state.guard, covered), end.value, value)
            covered = either(covered, end.state.guard)
    refusal = None
    for end in exits:
        if end.failed:
            refusal = end.value if refusal in (None, end.value) else choose(end.state.guard, end.value, refusal)
    return value if refusal is None else choose(covered, value, refusal)


def _fit(parameter: Parameter, value: Value) -> int:
    leaf = leaves(library.without_null(value))[0]
    if type(leaf) is Tensor:
        return 1 if parameter.type == leaf.kind else -1
    if type(leaf) is Instance:
        return int(parameter.type == leaf.type)
    if type(leaf) is Symbol and leaf.family == "dtype":
        return 1 if parameter.type == "DataType" else -1
    return -int(parameter.type in ("aclScalar", "aclTensorList", "DataType"))


class Objects(Expressions):
    trace: Trace
    _active: list[Function | Lambda]
    _types: dict[str, StructType]

    def overload(self, functions: Sequence[Function], qualifier: str, arguments: list[Value]) -> Function | None:
        def rank(function: Function) -> tuple[bool, int, int, bool]:
            named, enclosing = nearest(qualifier, self.frame.namespace, function.namespace)
            fit = sum(map(_fit, function.parameters, arguments))
            return named, fit, -len(function.parameters), enclosing

        fitting = [function for function in functions if len(function.parameters) >= len(arguments)]
        return max(fitting, key=rank) if len(fitting) > 1 else next(iter(fitting), None)

    def enter(
        self, function: Function | Lambda, arguments: list[Value], line: int, this: Value = None
    ) -> tuple[Value, Frame]:
        """A call that is recursive, too deep or over budget is not followed, and the rest of the result stands."""
        caller, depth = self.frame, len(self._active)
        if function not in self._active and depth < _MAX_DEPTH and not self.exhausted():
            try:
                return self._enter(function, arguments, line, this)
            except TooComplex:
                if not depth:
                    raise
                self.frame = caller
                del self._active[depth:]
        self.escape(line, [*arguments, this])
        return UNKNOWN, Frame(function.file, "", {})

    @abstractmethod
    def exhausted(self) -> bool: ...

    def _enter(
        self, function: Function | Lambda, arguments: list[Value], line: int, this: Value
    ) -> tuple[Value, Frame]:
        caller = self.frame
        variables = dict(function.captured) if isinstance(function, Lambda) else {}
        if this is not None:
            variables[THIS] = this
        uncertain = caller.uncertain or any(is_uncertain(test.value) for test in caller.tests)
        callers = (*caller.callers, self.place(line)) if line else caller.callers
        frame = Frame(function.file, function.namespace, variables, callers, (*caller.outer, caller.guard), uncertain)
        frame.outer_tests = (*caller.outer_tests, *caller.tests)
        self.frame = frame
        self._active.append(function)
        self.trace.files.add(function.file.path)
        for position, parameter in enumerate(function.parameters):
            given = position < len(arguments)
            value = arguments[position] if given else self.run(parameter.default) if parameter.default else UNKNOWN
            variables[parameter.name] = self._as_type(parameter.type, value)
        self.run_sequence(function.body)
        if frame.guard != 0:
            frame.exits.append(Exit(State(frame.guard, frame.variables), UNKNOWN, False))
        self._active.pop()
        self.frame = caller
        result = _outcome(frame.exits)
        if frame.consulted and type(result) is Unknown and not result.role:
            result = unknown(result.about | frame.consulted)
        return result, frame

    def _as_type(self, kind: str, value: Value) -> Value:
        if type(value) is Items and kind not in _SEQUENCES and (struct := self._struct_type(kind)):
            return self._instantiate(kind, struct, list(value.values), 0)
        return value

    def invoke(
        self, function: Function | Lambda, call: Node, arguments: list[Value], owner: Node | None = None
    ) -> Value:
        """Call, and copy what the function wrote through references back to the caller's variables."""
        result, frame = self.enter(function, arguments, call.line, self.run(owner) if owner else None)
        targets = call.kids[len(call.kids) - len(arguments) :]
        written = {p.name: target for p, target in zip(function.parameters, targets, strict=False) if p.writable}
        if owner:
            written[THIS] = owner
        if isinstance(function, Lambda):
            own = {parameter.name for parameter in function.parameters}
            captured = (name for name in function.captured if name in self.frame.variables and name not in own)
            written |= {name: Node("name", Name("", name)) for name in captured}
        final = _final_values(frame, list(written))
        for name, target in written.items():
            if not frame.exits:
                self.forget(target)
            elif name in final and target.kind in ("name", "field", "unary"):
                self.store(target, final[name])
        return result

    def run_lambda(self, node: Node) -> Lambda:
        frame = self.frame
        return Lambda(frame.file, frame.namespace, node.value, node.kids[0], dict(frame.variables))

    def call_lambda(self, function: Lambda, call: Node, arguments: list[Value]) -> Value:
        current = {name: self.frame.variables.get(name, value) for name, value in function.captured.items()}
        return self.invoke(replace(function, captured=current), call, arguments)

    def _struct_type(self, name: str) -> StructType | None:
        if name not in self._types and name and not name.startswith("acl"):
            self._types.update((name, found) for found in self.find(name) if isinstance(found, StructType))
        return self._types.get(name)

    def _lineage(self, name: str) -> list[str]:
        names = [name]
        for current in names:
            if struct := self._struct_type(current):
                names += [base for base in struct.bases if base not in names]
        return [name for name in names if name in self._types]

    def member_function(self, type_name: str, name: str, arguments: list[Value]) -> Function | None:
        for owner in self._lineage(type_name):
            found = [*self.program.find(name, self._types[owner].file), *self.find(name)]
            members = [item for item in found if isinstance(item, Function) and item.namespace.endswith(owner)]
            if function := self.overload(members, "", arguments):
                return function
        return None

    def run_construct(self, node: Node) -> Value:
        kind, form = node.value
        values = [self.run(kid) for kid in node.kids]
        if kind not in _SEQUENCES and (struct := self._struct_type(kind)):
            return self._instantiate(kind, struct, values, node.line)
        if form == "default":
            return Items(()) if kind in ("vector", "FVector") else UNKNOWN
        if form == "argument_list" and not kind.lower().startswith(("pair", "tuple")):
            copied = len(values) == 1 and (kind not in _SEQUENCES or type(values[0]) is Items)
            return values[0] if copied or values[1:] == [library.END] else UNKNOWN
        if len(values) == 1 and (kind in ("bool", "int", "int32_t", "int64_t", "size_t", "uint32_t", "uint64_t")):
            return values[0]
        if kind in ("Shape", "string") or not (values or kind in _SEQUENCES):
            return UNKNOWN
        place = self.place(node.line)
        return library.as_map(values, place) if kind in _MAPS else Items(tuple(values), place)

    def _instantiate(self, kind: str, struct: StructType, values: list[Value], line: int) -> Value:
        if len(values) == 1 and type(values[0]) is Instance and values[0].type == kind:
            return values[0]
        owners = [self._types[name] for name in reversed(self._lineage(kind))]
        fields = {
            name: self.run_in(owner.file, owner.namespace, start)
            for owner in owners
            for name, start in owner.fields.items()
        }
        if constructor := self.member_function(kind, kind, values):
            _, frame = self.enter(constructor, values, line, Instance(kind, fields))
            return _final_values(frame, [THIS]).get(THIS, UNKNOWN)
        return Instance(kind, fields | dict(zip(struct.fields, values, strict=False)))

    def run_initialise(self, node: Node) -> None:
        name, values = node.kids[0].value.name, [self.run(kid) for kid in node.kids[1:]]
        if name in self._types and (constructor := self.member_function(name, name, values)):
            self.invoke(constructor, node, values, SELF)
        else:
            self.store(Node("field", name, (SELF,)), values[0] if len(values) == 1 else UNKNOWN)

    def append(self, target: Node, value: Value) -> None:
        def grown(items: Value) -> Value:
            return replace(items, values=(*items.values, value), grown=True) if type(items) is Items else UNKNOWN

        self.store(target, transform(grown, self.run(target)))


def _final_values(frame: Frame, names: list[str]) -> dict[str, Value]:
    passed = [exit.state for exit in frame.exits if not exit.failed]
    if not (names and passed):
        return {}
    states = [State(each.guard, {name: each.variables.get(name, UNKNOWN) for name in names}) for each in passed]
    return merge(states).variables
