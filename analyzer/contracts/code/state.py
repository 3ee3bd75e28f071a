"""The interpreter's state within one function, and how states merge where branches meet."""

from msgspec import Struct

from analyzer.contracts.checkout import Place
from analyzer.contracts.code.diagram import Value, combine, either, leaves_within
from analyzer.contracts.code.source import SourceFile
from analyzer.contracts.code.syntax import Node
from analyzer.contracts.code.trace import Check, Test
from analyzer.contracts.code.values import (
    MAYBE,
    NO,
    REAL_DTYPES,
    YES,
    Subject,
    choose,
    truth,
)


class Alias(Struct, eq=False):
    """A reference variable: reading and writing it reads and writes the target."""

    target: Node


class State(Struct, frozen=True):
    guard: Value
    variables: dict[str, Value]


class Exit(Struct, frozen=True):
    state: State
    value: Value
    failed: bool


class Frame(Struct):
    file: SourceFile
    namespace: str
    variables: dict[str, Value]
    callers: tuple[Place, ...] = ()
    outer: tuple[Value, ...] = ()  # the conditions under which the function was called
    uncertain: bool = False
    outer_tests: tuple[Test, ...] = ()
    guard: Value = 1
    tests: list[Test] = []
    logged: Check | None = None
    exits: list[Exit] = []
    breaks: list[State] = []
    continues: list[State] = []
    consulted: set[Subject] = set()

    def resume(self, state: State) -> None:
        self.guard, self.variables = state.guard, state.variables


def overlap(first: Value, second: Value) -> Value:
    """The condition that picks between what holds under two guards."""
    return combine(_which, first, second)


def _which(first: int, second: int) -> int:
    return (MAYBE if second else YES) if first else NO


def merge_variables(condition: Value, a: dict[str, Value], b: dict[str, Value]) -> dict[str, Value]:
    return {
        name: value if value is b[name] else choose(condition, value, b[name]) for name, value in a.items() if name in b
    }


def merge(states: list[State]) -> State:
    guard, variables = states[-1].guard, states[-1].variables
    for other in states[:-1]:
        if guard == 0:
            guard, variables = other.guard, other.variables
        elif other.guard != 0:
            if any(value is not variables.get(name, value) for name, value in other.variables.items()):
                variables = merge_variables(overlap(other.guard, guard), other.variables, variables)
            guard = either(guard, other.guard)
    return State(guard, variables)


def is_uncertain(value: Value) -> bool:
    """Whether real dtypes can leave the condition open."""
    return any(truth(leaf) == MAYBE for leaf in leaves_within(value, REAL_DTYPES))
