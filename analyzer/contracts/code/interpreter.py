"""Runs the first phase of an API and notes each check on the way. Nothing is compiled or executed."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec.structs import replace

from analyzer.contracts.checkout import Place
from analyzer.contracts.code import library
from analyzer.contracts.code.chips import PARAM_INVALID
from analyzer.contracts.code.diagram import Branch, Meter, TooComplex, Value, leaves
from analyzer.contracts.code.expressions import THIS
from analyzer.contracts.code.objects import SELF, Lambda, Objects
from analyzer.contracts.code.operators import binary
from analyzer.contracts.code.program import Program
from analyzer.contracts.code.source import Function, Macro, SourceFile, StructType
from analyzer.contracts.code.state import Frame, is_uncertain
from analyzer.contracts.code.syntax import Name, Node
from analyzer.contracts.code.trace import Check, Event, Promotion, Test, Trace
from analyzer.contracts.code.values import (
    NULL,
    UNKNOWN,
    YES,
    Instance,
    Items,
    Subject,
    Tensor,
    Unknown,
    unknown,
    unknown_from,
)

_MAX_STEPS = 8_000  # calls, branches and passes of loops
_MAX_PAIRS = 120_000
_OWNER, _RESULT = Node("name", Name("", "<owner>")), "<result>"
_PASTED_MACROS = ("CHECK_NOT_NULL", "CHECK_SHAPE_ALL_EQUAL")
_MUTATORS = ("insert", "erase", "clear", "resize", "assign", "pop_back", "swap", "emplace", "SetDim", "AppendDim")
_HARMLESS = ("IsContiguous", "aclGet", "aclDestroy", "abs", "max", "min", "to_string", "free", "Validate")
# The words of the OP_LOGE_FOR_INVALID_* messages.
_INVALID = {
    "DTYPE": "dtype",
    "SHAPE": "shape",
    "SHAPEDIM": "shape dim",
    "FORMAT": "format",
    "VALUE": "value",
    "SHAPESIZE": "shape size",
    "LISTSIZE": "element nums",
}


def _params_in(value: Value) -> Iterator[str]:
    for leaf in leaves(value):
        if type(leaf) is Tensor and leaf.param:
            yield leaf.param
        elif type(leaf) in (Instance, Items):
            for part in leaf.fields.values() if type(leaf) is Instance else leaf.values:
                yield from _params_in(part)


class Interpreter(Objects):
    """Tensors have elements and a list has one dtype, unless `irregular` gives the parameters and their types."""

    def __init__(self, program: Program, entry_file: SourceFile, irregular: dict[str, str]) -> None:
        self._irregular = irregular
        self.program = program
        self.entry_file = entry_file
        self.trace = Trace()
        self.frame = Frame(entry_file, "", {})
        self._active = []
        self._types = {}
        self.changed_globals = set()
        self._steps = 0
        self._last_pair = Meter.pairs + _MAX_PAIRS
        self._retyped: set[str] = set()

    def run(self, node: Node) -> Value:
        value = _RUNNERS[node.kind](self, node)
        return UNKNOWN if value is None else value

    def spend(self) -> None:
        self._steps += 1
        if self._steps > 2 * _MAX_STEPS:
            raise TooComplex

    def exhausted(self) -> bool:
        return self._steps > _MAX_STEPS or Meter.pairs > self._last_pair

    def _here(self, line: int) -> tuple[Place, tuple[Place, ...], tuple[Value, ...]]:
        frame = self.frame
        return self.place(line), frame.callers, (*frame.outer, frame.guard)

    def note_check(self, line: int, status: Value, **details: Any) -> Check:
        frame = self.frame
        # Outside any branch, what leads here is that no earlier `return` was taken: a search that found nothing.
        fallen_through = Test(frame.guard, line, self.last_list)
        *outer, test = [test for test in frame.tests if test.value != YES] or [fallen_through]
        conditional = frame.uncertain or any(is_uncertain(other.value) for other in outer)
        check = Check(*self._here(line), test, status, conditional=conditional, **details)
        check.outer_tests = (*frame.outer_tests, *outer)
        self.trace.checks.append(check)
        return check

    def escape(self, line: int, values: list[Value]) -> None:
        if params := frozenset(param for value in values for param in _params_in(value)):
            self.trace.escapes.append((Event(*self._here(line)), params))

    def run_evaluated(self, node: Node) -> Value:
        value, self.last_list = node.value
        return value

    def run_call(self, node: Node) -> Value:
        qualifier, name = node.value.qualifier, node.value.name
        self.spend()
        if name == "GetCurrentPlatformInfo":
            return UNKNOWN
        if name.startswith(("OP_LOGE", "OP_LOGW", "_FAIL_")):
            return self._log(name, node)
        if name == "CHECK_RET" and len(node.kids) == 2:
            # Half of all statements are this macro on a pointer that a kernel returned, which says nothing.
            self.last_list = None
            passes = self.run(node.kids[0])
            if passes is UNKNOWN or passes == YES:
                return UNKNOWN
            node = replace(node, kids=(Node("evaluated", (passes, self.last_list)), node.kids[1]))
        if name == "_STR_":
            return _spelling(node.kids[0]) if node.kids else UNKNOWN
        if qualifier.endswith("l0op"):
            return self._kernel(name, node.kids)
        found = [] if qualifier in ("std", "ge") else self.find(f"_{name}" if name in _PASTED_MACROS else name)
        if found and isinstance(found[0], Macro):
            return self.run(found[0].expand(node.kids, node.line))
        if found and isinstance(found[0], StructType):
            return self.run_construct(replace(node, value=(name, "argument_list")))
        arguments = [self.run(kid) for kid in node.kids]
        variables = self.frame.variables
        if type(local := variables.get(name)) is Lambda:
            return self.call_lambda(local, node, arguments)
        owner = variables.get(THIS)
        if type(owner) is Instance and (method := self.member_function(qualifier or owner.type, name, arguments)):
            return self.invoke(method, node, arguments, SELF)
        functions = [item for item in found if isinstance(item, Function) and not item.namespace.endswith("l0op")]
        if name in library.FUNCTIONS:  # a local function of the same name may be an overload
            functions = [item for item in functions if qualifier != "op" and len(item.parameters) == len(arguments)]
            functions = [item for item in functions if item not in self._active]
        if function := self.overload(functions, qualifier, arguments):
            return self.invoke(function, node, arguments)
        return self._external(node, arguments)

    def _external(self, node: Node, arguments: list[Value]) -> Value:
        name = node.value.name
        if name in ("any_of", "all_of", "none_of") and len(arguments) == 3:
            return self._quantify(node, arguments[0], arguments[2])
        if name in library.FUNCTIONS:
            try:
                result = library.FUNCTIONS[name](*arguments)
            except TypeError:  # some other overload
                return unknown_from(*arguments)
            if name == "PromoteType":
                self.trace.promotions.append(Promotion(*self._here(node.line), (arguments[0], arguments[1]), result))
            elif name in ("CheckType", "find"):
                self.last_list = arguments[name == "CheckType"]
            return result
        harmless = name.startswith(_HARMLESS) or node.value.qualifier == "std"
        if not harmless:
            self.escape(node.line, arguments)
        self._forget_outputs(node.kids, arguments, () if harmless else (int, Instance, Items))
        return unknown_from(*arguments)

    def _forget_outputs(self, targets: tuple[Node, ...], values: list[Value], kinds: tuple[type, ...]) -> None:
        """A function that is not followed may fill in what it gets by address or by reference."""
        for target, value in zip(targets, values, strict=True):
            local = target.kind == "name" and target.value.name in self.frame.variables
            if (target.kind, target.value) == ("unary", "&") or (local and (value is NULL or type(value) in kinds)):
                self.forget(target)

    def _quantify(self, node: Node, items: Value, predicate: Value) -> Value:
        if type(items) is not Items or type(predicate) is not Lambda:
            return UNKNOWN
        every = node.value.name == "all_of"
        result: Value = int(every)
        for item in items.values:
            result = binary("&&" if every else "||", result, self.enter(predicate, [item], node.line)[0])
        return binary("==", result, 0) if node.value.name == "none_of" else result

    def _kernel(self, name: str, arguments: tuple[Node, ...]) -> Value:
        values = [self.run(argument) for argument in arguments]
        if name in library.KERNELS and values:
            return library.KERNELS[name](*values)
        self._forget_outputs(arguments, values, ())
        return UNKNOWN

    def run_method(self, node: Node) -> Value:
        name, target = node.value, node.kids[0]
        if name in ("CreateView", "ConvertToTensor", "AllocTensorList"):
            return self._kernel(name, node.kids[1:])
        receiver, *arguments = [self.run(kid) for kid in node.kids]
        if type(receiver) is Branch and any(type(leaf) is Instance for leaf in leaves(receiver)):
            return self._dispatch(node, receiver, arguments)
        if type(receiver) is Instance:
            if method := self.member_function(receiver.type, name, arguments):
                return self.invoke(method, node, arguments, target)
            if name == "get":
                return receiver
            self.escape(node.line, [receiver, *arguments])
            self.forget(target)
        elif name == "SetDataType":
            self._retyped.update(_params_in(receiver))
            self.forget(target)
        elif name == "GetDataType" and self._retyped and self._retyped.intersection(_params_in(receiver)):
            return UNKNOWN
        elif name in ("push_back", "emplace_back") and len(arguments) == 1:
            self.append(target, arguments[0])
        elif name in _MUTATORS or name == "emplace_back":
            self.forget(target)
        elif type(receiver) is Unknown and not name.startswith(("Alloc", "Set", "Update", "Abandon")):
            self.escape(node.line, arguments)
        result = library.method(receiver, name, arguments)
        return self._left_open(receiver, name, result) if self._irregular else result

    def _left_open(self, receiver: Value, name: str, result: Value) -> Value:
        params = list(_params_in(receiver))
        if name == "IsEmpty":
            return unknown(frozenset(Subject("empty", param) for param in params))
        if name == "GetDataType" and params and self._irregular.get(params[0]) == "aclTensorList":
            return unknown(frozenset([Subject("mixed", params[0])]))
        if type(result) is Unknown and result.role == "extent":
            return unknown(result.about | {Subject("empty", subject.param) for subject in result.about})
        return result

    def _dispatch(self, node: Node, receiver: Value, arguments: list[Value]) -> Value:
        """Call a method of an object whose class depends on the chip or on a dtype."""

        def call(owner: Value) -> None:
            method = self.member_function(owner.type, node.value, arguments) if type(owner) is Instance else None
            if method is None:
                self.escape(node.line, arguments)
                return
            self.frame.variables[_OWNER.value.name] = owner
            result = self.invoke(method, node, arguments, _OWNER)
            self.frame.variables[_RESULT] = result

        self.frame.variables[_RESULT] = UNKNOWN
        self.for_each_leaf(receiver, node.line, call)
        return self.frame.variables.pop(_RESULT, UNKNOWN)

    def _log(self, macro: str, node: Node) -> None:
        if macro == "_FAIL_":
            self.frame.logged = self.note_check(node.line, None)
            return
        values = [self.run(kid) for kid in node.kids]
        status, template = values[0] if values else None, None
        if macro.startswith("OP_LOGE_FOR_INVALID_"):
            status = PARAM_INVALID
            what, _, reason = macro.removeprefix("OP_LOGE_FOR_INVALID_").partition("_")
            plural = "s" if what.endswith("S") else ""
            if (word := _INVALID.get(what.removesuffix("S"))) and len(values) == 4:
                ending = "Reason: %s" if reason else "It should be %s"
                verb = "have" if plural else "has"
                template = f"Parameter{plural} %s of %s {verb} incorrect {word}{plural} %s. {ending}"
                values = [values[1], UNKNOWN, *values[2:]]
        elif texts := [position for position, value in enumerate(values[:2]) if type(value) is str]:
            template, values = values[texts[-1]], values[texts[-1] + 1 :]
        warning = macro == "OP_LOGW"
        check = self.note_check(node.line, status, template=template, arguments=tuple(values), warning=warning)
        if not warning:
            self.frame.logged = check


_RUNNERS: dict[str, Callable[[Interpreter, Node], Value]] = {
    name.removeprefix("run_"): getattr(Interpreter, name) for name in dir(Interpreter) if name.startswith("run_")
}


def _spelling(node: Node) -> Value:
    """What `#argument` ends with."""
    if node.kind == "name" and not node.value.name.startswith("_"):
        return node.value.name
    return node.value if node.kind == "field" else UNKNOWN
