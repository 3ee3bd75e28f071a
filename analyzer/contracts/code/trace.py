"""What one run of the interpreter saw."""

from functools import cached_property

from msgspec import Struct

from analyzer.contracts.checkout import Place
from analyzer.contracts.code.chips import CHIP
from analyzer.contracts.code.diagram import Value, both, restrict, transform, variables
from analyzer.contracts.code.values import DTYPE_DOMAIN, NULL, Subject, about, may_hold


class Test(Struct, frozen=True):
    """A condition on the way to a statement, turned so that it holds there."""

    value: Value
    line: int
    listed: Value = None  # the dtype list that it consulted
    skippable: bool = False  # an `if` with no `else`


class Event(Struct, eq=False):
    place: Place
    callers: tuple[Place, ...]
    conditions: tuple[Value, ...]

    def reached(self, fixed: dict[int, int]) -> Value:
        """The guard under which the statement runs, with some variables fixed."""
        guard: Value = 1
        for condition in reversed(self.conditions):
            if (guard := both(guard, transform(may_hold, restrict(condition, fixed)))) == 0:
                break
        return guard


class Check(Event, eq=False, dict=True):
    """A place where the code logs an error or a warning, or gives up."""

    test: Test
    status: Value = None
    template: str | None = None
    arguments: tuple[Value, ...] = ()
    warning: bool = False
    returns: bool = False
    conditional: bool = False  # reached only for some shapes, values or modes
    outer_tests: tuple[Test, ...] = ()  # the branches that it is nested in, through all callers

    @cached_property
    def always(self) -> bool:
        """Whether it is made whatever the dtypes, shapes and modes."""
        return not (self.conditional or self.dtype_variables or self.for_some_dtypes)

    @cached_property
    def for_some_dtypes(self) -> bool:
        return any(_dtype_variables(test.value) for test in self.outer_tests)

    @cached_property
    def subjects(self) -> frozenset[Subject]:
        return about(self.test.value)

    @cached_property
    def dtype_variables(self) -> frozenset[int]:
        return _dtype_variables(self.test.value)


def _dtype_variables(value: Value) -> frozenset[int]:
    """The parameters whose dtype, and not just whose absence, the value depends on."""
    return variables(value, ignoring=1 << DTYPE_DOMAIN.index(NULL)) - {CHIP}


class Promotion(Event, eq=False):
    """A call of `PromoteType`."""

    operands: tuple[Value, Value]
    result: Value


class Trace(Struct):
    checks: list[Check] = []
    promotions: list[Promotion] = []
    # Calls that got an argument and could not be followed, with the parameters that they got.
    escapes: list[tuple[Event, frozenset[str]]] = []
    files: set[str] = set()
