"""The contract that an API's code enforces."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from msgspec import Struct, field
from msgspec.structs import replace

from analyzer.contracts.checkout import Place
from analyzer.contracts.code.chips import CHIP
from analyzer.contracts.code.diagram import TooComplex, Value, both, leaves, project, restrict, transform
from analyzer.contracts.code.interpreter import Interpreter
from analyzer.contracts.code.program import ENTRY_SUFFIX, Program
from analyzer.contracts.code.source import Function
from analyzer.contracts.code.state import is_uncertain
from analyzer.contracts.code.trace import Check, Trace
from analyzer.contracts.code.values import (
    DTYPE_DOMAIN,
    FORMATS,
    NULL,
    RANKS,
    UNKNOWN,
    UNLISTED,
    Items,
    Subject,
    Tensor,
    Varying,
    dtype_variable,
    options,
    unknown,
)
from analyzer.contracts.dtypes import DTYPES
from analyzer.records.products import PRODUCTS, Product

TENSOR_TYPES = ("aclTensor", "aclTensorList")
WITH_DTYPE = (*TENSOR_TYPES, "aclScalar", "aclScalarList", "aclDataType")
_UNLISTED_BIT = 1 << DTYPE_DOMAIN.index(UNLISTED)
Limit = tuple[Check, str, frozenset[int | str]]


@lru_cache(maxsize=1 << 10)
def dtypes_of(mask: int) -> frozenset[str]:
    return frozenset(name for position, name in enumerate(DTYPES) if mask >> position & 1)


class CodeContract(Struct, dict=True):
    place: Place
    types: dict[str, str]  # the C type of each parameter, in order
    trace: Trace = field(default_factory=Trace)
    accepted: Value = None  # the guard under which some call succeeds; None if the code was too complex to follow
    _masks: dict[tuple[str, Product], int] = {}
    _lists: dict[tuple[str, Product], frozenset[str] | None] = {}
    _limits: dict[tuple[str, Product], list[Limit]] = {}

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The diagram variable of each parameter that has a dtype."""
        return {name: number for number, (name, kind) in enumerate(self.types.items(), 1) if kind in WITH_DTYPE}

    @cached_property
    def real(self) -> Value:
        """The guard that no parameter is `UNLISTED`, which promotes to anything and would let its partner through."""
        guard: Value = 1
        for number in reversed(self.numbers.values()):
            guard = both(transform(_is_real, dtype_variable(number)), guard)
        return guard

    @cached_property
    def passing(self) -> Value:
        """The guard under which some call with real dtypes succeeds."""
        return both(1 if self.accepted is None else self.accepted, self.real)

    def fix(self, product: Product, dtypes: dict[str, str] | None = None) -> dict[int, int]:
        given = {self.numbers[name]: DTYPES.index(dtype) for name, dtype in (dtypes or {}).items()}
        return {CHIP: PRODUCTS.index(product), **given}

    def accepts(self, product: Product, dtypes: dict[str, str] | None = None) -> bool:
        """Whether some call with these dtypes may pass. False is certain."""
        return bool(restrict(self.passing, self.fix(product, dtypes)) != 0)

    def _mask(self, param: str, product: Product) -> int:
        if self.accepted is None or param not in self.numbers:
            return -1
        if (param, product) not in self._masks:
            guards = (restrict(guard, self.fix(product)) for guard in (self.passing, self.accepted))
            real, any_kind = (project(guard, self.numbers[param]) for guard in guards)
            self._masks[param, product] = real | any_kind & _UNLISTED_BIT
        return self._masks[param, product]

    def possible(self, param: str, product: Product) -> frozenset[str]:
        """The dtypes that are not certainly refused."""
        return dtypes_of(self._mask(param, product))

    def dtypes(self, param: str, product: Product) -> frozenset[str] | None:
        """The dtypes that the parameter may have, if the code holds it to a list."""
        if (param, product) not in self._lists:
            mask = self._mask(param, product)
            unlisted = mask & _UNLISTED_BIT or self._list_varies(param, product, dtypes_of(mask))
            self._lists[param, product] = None if unlisted else dtypes_of(mask) or None
        return self._lists[param, product]

    def escapes(self, product: Product, param: str | None = None) -> bool:
        """Whether code that was not followed gets the parameter, or any, and so may refuse more."""
        relevant = (event for event, params in self.trace.escapes if param is None or param in params)
        return self.accepted is None or any(event.reached(self.fix(product)) != 0 for event in relevant)

    def dtype_checks(self, param: str) -> list[Check]:
        number = self.numbers.get(param)
        return [check for check in self.trace.checks if number in check.dtype_variables and not check.warning]

    def _tripped(self, params: Iterable[str], fixed: dict[int, int]) -> Iterator[tuple[Check, Value]]:
        """The checks on these parameters that the fixed dtypes can fail, in order, with what is left of each test."""
        numbers = {self.numbers.get(param) for param in params}
        relevant = (check for check in self.trace.checks if numbers & check.dtype_variables and not check.warning)
        outcomes = ((check, restrict(check.test.value, fixed)) for check in relevant)
        return ((check, outcome) for check, outcome in outcomes if outcome != 0 and check.reached(fixed) != 0)

    def refusal(self, product: Product, dtypes: dict[str, str]) -> Check | None:
        """The check that refuses these dtypes."""
        return _most_telling(self._tripped(dtypes, self.fix(product, dtypes)))

    def admission(self, param: str, product: Product) -> Check | None:
        """The check that holds the parameter to its list."""
        fixed = self.fix(product) | {self.numbers.get(param, -1): DTYPE_DOMAIN.index(UNLISTED)}
        return _most_telling(self._tripped([param], fixed))

    def refuses_outright(self, param: str, dtype: str, product: Product) -> bool:
        """Whether a check on this parameter alone refuses the dtype, as against no other argument going with it."""
        check = self.refusal(product, {param: dtype})
        return check is not None and check.dtype_variables == {self.numbers[param]}

    def _list_varies(self, param: str, product: Product, dtypes: frozenset[str]) -> bool:
        """Whether a shape, format or mode picks among lists, so that no one list is the answer."""
        number, fixed = self.numbers[param], self.fix(product)
        for check in self.dtype_checks(param):
            unsure = check.conditional or is_uncertain(check.test.value)
            if unsure and check.template and check.test.listed is not None and check.dtype_variables == {number}:
                refused = dtypes_of(project(check.reached(fixed), number))
                if dtypes & refused:
                    return True
        return False

    def limits(self, topic: str, product: Product) -> list[Limit]:
        """The checks on one parameter's rank or format alone, with the parameter and the values that each refuses."""
        if (topic, product) not in self._limits:
            found = self._limits[topic, product] = []
            for check in self.trace.checks:
                if check.returns and any(subject.topic == topic for subject in check.subjects):
                    limit = refused_values(check, self.fix(product))
                    if limit and check.reached(self.fix(product)) != 0:
                        found.append((check, limit[0].param, limit[1]))
        return self._limits[topic, product]

    def allowed(self, topic: str, param: str, product: Product) -> frozenset[int | str] | None:
        """The ranks or formats that the unconditional checks leave; None if there is no such check."""
        refused = [values for check, name, values in self.limits(topic, product) if name == param and check.always]
        domain: frozenset[int | str] = frozenset(RANKS if topic == "rank" else FORMATS)
        return domain.difference(*refused) if refused else None

    def places(self, check: Check, fixed: dict[int, int]) -> list[Place]:
        """The list that a check consults, the test itself, and the call that leads there from the API's own file."""
        lists = [leaf for value in leaves(restrict(check.test.listed, fixed)) for leaf in options(value)]
        listed = sorted(
            {leaf.place for leaf in lists if type(leaf) is Items and leaf.place}, key=lambda at: (at.file, at.line)
        )
        test = replace(check.place, line=check.test.line or check.place.line)
        own = [place for place in (*check.callers, test) if place.file == self.place.file]
        return [place for place in dict.fromkeys([*listed[:2], test, *own[-1:]]) if place.file]


def _is_real(dtype: Value) -> int:
    return int(dtype is not UNLISTED)


def _most_telling(tripped: Iterable[tuple[Check, Value]]) -> Check | None:
    """One that prints a message and needs to know no other argument; the checks around it only pass its failure on."""
    best = None
    for check, outcome in tripped:
        if check.template and outcome == 1:
            return check
        if check.template or best is None:
            best = check
    return best


def refused_values(check: Check, fixed: dict[int, int]) -> tuple[Subject, frozenset[int | str]] | None:
    tests = [leaf for leaf in leaves(restrict(check.test.value, fixed)) if leaf != 0]
    if len(tests) != 1 or type(tests[0]) is not Varying:
        return None
    domain: tuple[int | str, ...] = RANKS if tests[0].subject.topic == "rank" else FORMATS
    refused = frozenset(value for value, fails in zip(domain, tests[0].table, strict=True) if fails)
    return (tests[0].subject, refused) if refused else None


def _argument(name: str, kind: str, number: int) -> Value:
    if kind == "aclDataType":
        return transform(lambda dtype: UNLISTED if dtype is NULL else dtype, dtype_variable(number))
    if kind in WITH_DTYPE:
        tensor = Tensor(dtype_variable(number), name, kind)
        return transform(lambda dtype: NULL if dtype is NULL else tensor, tensor.dtype)
    return unknown(frozenset([Subject("value", name)]))


def read_code(program: Program, api: str, irregular: bool = False) -> CodeContract | None:
    """With `irregular`, tensors may be empty, and a list may mix dtypes."""
    path = program.checkout.source_of(api)
    if path is None:
        return None
    try:
        found = program.file(path).define(api + ENTRY_SUFFIX)
        entry = next((item for item in found if isinstance(item, Function)), None)
    except RecursionError:
        entry = None
    if entry is None:
        program.checkout.folder.unread[path] = f"the definition of {api}{ENTRY_SUFFIX} does not parse"
        return None
    types = {parameter.name: parameter.type for parameter in entry.parameters[:-2]}
    interpreter = Interpreter(program, entry.file, types if irregular else {})
    contract = CodeContract(Place(program.checkout, path, entry.line), types, interpreter.trace)
    arguments = [_argument(name, kind, number) for number, (name, kind) in enumerate(types.items(), 1)]
    try:
        status, _ = interpreter.enter(entry, [*arguments, UNKNOWN, UNKNOWN], 0)
        contract.accepted = transform(lambda leaf: int(type(leaf) is not int or leaf == 0), status)
    except TooComplex:
        pass
    except RecursionError:
        program.checkout.folder.unread[path] = f"{api}{ENTRY_SUFFIX} is nested too deeply"
    except (LookupError, TypeError, ValueError, AttributeError) as error:  # C++ of a shape that lowering let through
        program.checkout.folder.unread[path] = f"{api}{ENTRY_SUFFIX} cannot be followed ({type(error).__name__})"
    return contract
