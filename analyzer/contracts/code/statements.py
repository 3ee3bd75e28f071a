"""Runs statements for all chips and dtypes at once: both sides of an undecided branch run, and their states merge."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from analyzer.contracts.code import library
from analyzer.contracts.code.diagram import Branch, Value, both, either, leaves, transform
from analyzer.contracts.code.operators import binary, negate
from analyzer.contracts.code.state import Alias, Exit, Frame, State, is_uncertain, merge, merge_variables
from analyzer.contracts.code.syntax import NOTHING, Node
from analyzer.contracts.code.trace import Check, Test
from analyzer.contracts.code.values import (
    MAYBE,
    NO,
    UNKNOWN,
    YES,
    Items,
    about,
    expand,
    is_error,
    may_fail,
    may_hold,
    truth,
)

_MAX_UNROLLED = 40


def _assigned(node: Node) -> Iterator[str]:
    if node.kind == "assign" and node.kids[0].kind == "name":
        yield node.kids[0].value.name
    for kid in node.kids:
        yield from _assigned(kid)


class Statements(ABC):
    frame: Frame
    last_list: Value = None

    @abstractmethod
    def run(self, node: Node) -> Value: ...

    @abstractmethod
    def note_check(self, line: int, status: Value) -> Check: ...

    @abstractmethod
    def spend(self) -> None: ...

    def run_sequence(self, node: Node) -> Value:
        value = UNKNOWN
        for kid in node.kids:
            if self.frame.guard == 0:
                break
            value = self.run(kid)
        return value

    def run_block(self, node: Node) -> None:
        frame = self.frame
        declared = (name for kid in node.kids if kid.kind in ("declare", "alias") for name in kid.value)
        shadowed = {name: frame.variables[name] for name in declared if name in frame.variables}
        self.run_sequence(node)
        frame.variables.update(shadowed)

    def run_alias(self, node: Node) -> None:
        self.frame.variables[node.value[0]] = Alias(node.kids[0])

    def run_declare(self, node: Node) -> Value:
        value = self.run(node.kids[0])
        self._bind(node.value, value)
        return value

    def _bind(self, names: tuple[str, ...], value: Value) -> None:
        for position, name in enumerate(names):
            self.frame.variables[name] = library.element(value, position) if len(names) > 1 else value

    def run_if(self, node: Node) -> None:
        condition, then, otherwise = node.kids
        self.last_list = None
        test = Test(self.run(condition), node.line, self.last_list, otherwise == NOTHING)
        self.fork(test, lambda: self.run(then), None if otherwise == NOTHING else lambda: self.run(otherwise))

    def fork(self, test: Test, then: Callable[[], Value], otherwise: Callable[[], Value] | None) -> None:
        frame = self.frame
        before = State(frame.guard, frame.variables)
        if type(test.value) is not Branch and (answer := truth(test.value)) != MAYBE:
            if taken := then if answer else otherwise:
                self._side(replace(test, value=YES), taken, before.guard, before.variables)
            return
        self.spend()
        frame.consulted |= about(test.value)
        guards = [both(before.guard, transform(side, test.value)) for side in (may_hold, may_fail)]
        first = self._side(test, then, guards[0], dict(before.variables))
        second = State(guards[1], before.variables)
        if otherwise:
            second = self._side(replace(test, value=negate(test.value)), otherwise, second.guard, second.variables)
        if first.guard == 0 or second.guard == 0:
            frame.resume(second if first.guard == 0 else first)
            return
        unchanged = first.guard is guards[0] and second.guard is guards[1]
        frame.guard = before.guard if unchanged else either(first.guard, second.guard)
        frame.variables = merge_variables(transform(truth, test.value), first.variables, second.variables)

    def _side(self, test: Test, body: Callable[[], Value], guard: Value, variables: dict[str, Value]) -> State:
        frame = self.frame
        frame.guard, frame.variables = guard, variables
        if guard != 0:
            logged = frame.logged
            frame.tests.append(test)
            body()
            frame.tests.pop()
            if test.value != YES:
                frame.logged = logged
        return State(frame.guard, frame.variables)

    def _leave(self) -> State:
        state = State(self.frame.guard, dict(self.frame.variables))
        self.frame.guard = 0
        return state

    def run_return(self, node: Node) -> None:
        frame = self.frame
        value = self.run(node.kids[0]) if node.kids else UNKNOWN
        if value == 0 and frame.variables.get("workspaceSize") == 0 and self._only_sometimes():
            # "Nothing to compute", on a condition that is not about dtypes: the contract is that of the other calls.
            frame.guard = 0
            return
        if frame.logged is None and is_error(value):
            frame.logged = self.note_check(node.line, value)
        if frame.logged:
            frame.logged.returns = True
        elif any(is_uncertain(test.value) for test in frame.tests):
            frame.uncertain = True
        frame.exits.append(Exit(self._leave(), value, frame.logged is not None))
        frame.logged = None

    def _only_sometimes(self) -> bool:
        test = self.frame.tests[-1] if self.frame.tests else Test(YES, 0)
        return test.skippable and all(truth(leaf) != YES for leaf in leaves(test.value))

    def run_break(self, _: Node) -> None:
        self.frame.breaks.append(self._leave())

    def run_continue(self, _: Node) -> None:
        self.frame.continues.append(self._leave())

    def _rejoin(self, states: list[State]) -> None:
        frame = self.frame
        if states:
            frame.resume(merge([*states, State(frame.guard, frame.variables)]))

    def _breakable(self, body: Callable[[], Value]) -> None:
        frame = self.frame
        outer, frame.breaks = frame.breaks, []
        body()
        self._rejoin(frame.breaks)
        frame.breaks = outer

    def _iterate(self, body: Node) -> None:
        frame = self.frame
        self.spend()
        outer, frame.continues = frame.continues, []
        self.run(body)
        self._rejoin(frame.continues)
        frame.continues = outer

    def _iterate_unknown(self, loop: Node) -> None:
        """One pass stands for all of them, with the counters and flags that the loop changes made unknown."""
        changed = set(_assigned(loop))
        self._forget_numbers(changed)
        self._iterate(loop.kids[-1])
        self._forget_numbers(changed)

    def _forget_numbers(self, names: set[str]) -> None:
        variables = self.frame.variables
        variables.update({name: UNKNOWN for name in names if type(variables.get(name)) is int})

    def run_once(self, node: Node) -> None:
        self._breakable(lambda: self._iterate(node.kids[0]))

    def run_loop(self, node: Node) -> None:
        start, condition, update, body = node.kids

        def passes() -> None:
            for _ in range(_MAX_UNROLLED):
                again = self.run(condition) if self.frame.guard != 0 else NO
                if again == NO:
                    return
                if type(again) is not int:
                    break
                self._iterate(body)
                self.run(update)
            self._iterate_unknown(node)

        self.run(start)
        self._breakable(passes)

    def run_each(self, node: Node) -> None:
        container = self.run(node.kids[0])

        def passes(items: Value) -> None:
            if type(items) is not Items:
                self._bind(node.value, expand(lambda leaf: library.element(leaf, UNKNOWN), items))
                self._iterate_unknown(node)
                return
            for item in items.values:
                if self.frame.guard != 0:
                    self._bind(node.value, item)
                    self._iterate(node.kids[1])

        self._breakable(lambda: self.for_each_leaf(container, node.line, passes))
        self.last_list = container

    def for_each_leaf(self, value: Value, line: int, body: Callable[[Value], None], start: int = 0) -> None:
        """Run `body` once for each plain value that a diagram has, where it has it."""
        first, *others = leaves(value)[start:]
        if not others:
            body(first)
            return
        chosen = Test(transform(lambda leaf: int(leaf is first), value), line)
        self.fork(chosen, lambda: body(first), lambda: self.for_each_leaf(value, line, body, start + 1))

    def run_switch(self, node: Node) -> None:
        subject = self.run(node.kids[0])
        cases = [case for case in node.kids[1].kids if case.kind == "case"]
        matches = [binary("==", subject, self.run(case.kids[0])) if case.value else None for case in cases]
        unmatched: Value = YES
        for match in matches:
            unmatched = unmatched if match is None else binary("&&", unmatched, negate(match))
        frame = self.frame
        guard, variables, logged = frame.guard, frame.variables, frame.logged

        def entered(match: Value) -> State:
            return State(both(guard, transform(may_hold, match)), dict(variables))

        def fall_through() -> None:
            frame.guard = 0
            for case, match in zip(cases, matches, strict=True):
                test = Test(unmatched if match is None else match, node.line)
                self._rejoin([entered(test.value)])
                body = Node("sequence", None, case.kids[case.value :])
                self._side(test, lambda body=body: self.run(body), frame.guard, frame.variables)  # type: ignore[misc]
            if None not in matches:
                self._rejoin([entered(unmatched)])

        self._breakable(fall_through)
        frame.logged = logged
