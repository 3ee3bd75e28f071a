"""Looks for a root line's statement where its hints point, then further afield, and chooses among those that fit."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from analyzer.contracts.checkout import is_experimental
from analyzer.contracts.code.program import ENTRY_SUFFIX
from analyzer.records.products import product_of
from analyzer.tracing.conditions import agrees_with_constants
from analyzer.tracing.literals import LiteralIndex
from analyzer.tracing.repository import (
    File,
    Operator,
    Repository,
    is_kernel,
    is_only_for_950,
    is_vendored,
    may_print,
    operator_of,
)
from analyzer.tracing.root_line import RootLine
from analyzer.tracing.statements import Statement, is_common, statements_in

# CANN's own header, which checkouts copy. The check that calls into it is what a reader wants.
_TOOLKIT_HEADER = "op_error_check.h"
_WORD = re.compile(r"\w+")
# How many characters a statement must explain, by how well the hints place it.
_IN_FUNCTION, _IN_FILE, _IN_OPERATOR, _ANYWHERE = 4, 8, 12, 20
_MOST_FILES = 12
_DRIFT, _MARGIN = 30, 10


class Query(Struct, frozen=True):
    text: str
    message: str
    api: str | None = None  # that failed
    operator: str | None = None  # under test
    soc: str | None = None
    stage: str | None = None  # `tiling` or `infer`, where the lines around the root name only one
    settled_at: str | None = None  # `file:line`, where the API's contract has shown it


class Search:
    def __init__(self, query: Query, repositories: Sequence[Repository], index: LiteralIndex) -> None:
        self._query, self._repositories, self._index = query, repositories, index
        self.root = RootLine(query.text, query.message)
        if self.root.path.endswith(_TOOLKIT_HEADER):
            self.root.path, self.root.function, self.root.line = "", "", None

    def statements(self) -> list[Statement]:
        """Those that nothing tells apart."""
        found = next(filter(None, self._widening()), []) if self.root.core else []
        for rule in self._preferences():
            if len(found) > 1:
                found = list(filter(rule, found)) or found
        return self._by_line(found) if len(found) > 1 else found

    @property
    def fits_anywhere(self) -> bool:
        """A message that any operator may print, with nothing to say which did."""
        hints = self.root.path, self.root.function, self.root.operators, self._api, self._query.operator
        return not any(hints) and is_common(self.root)

    @property
    def unread(self) -> str | None:
        return next((path for repository, path in self._named if path in repository.checkout.folder.unread), None)

    @cached_property
    def _named(self) -> list[File]:
        return self._files(lambda repository: repository.files_named(self.root.path)) if self.root.path else []

    def _widening(self) -> Iterator[list[Statement]]:
        root, named = self.root, self._named
        if root.function:
            yield self._best(named, _IN_FUNCTION, root.function)
        yield self._best(named, _IN_FILE)
        if root.path:  # the statement has moved, or its file has another name now
            yield self._best_of(self._owners())
            return
        yield self._best(self._with_includes(self._api_files), _IN_OPERATOR)
        yield self._best(self._with_includes(self._printing(self._operator_files)), _IN_OPERATOR)
        if root.function or not is_common(root):
            yield [each for each in self._best_of(self._usable()) if not self._is_in_another_api(each)]

    def _files(self, of: Callable[[Repository], Iterable[str]]) -> list[File]:
        return [(repository, path) for repository in self._repositories for path in of(repository)]

    def _printing(self, files: list[File]) -> list[File]:
        return [file for file in files if self.root.is_assertion or not is_kernel(file[1])]

    def _with_includes(self, files: list[File]) -> list[File]:
        return self._files(lambda each: each.with_includes(path for owner, path in files if owner is each))

    @cached_property
    def _api(self) -> str:
        api = self._query.api or next((name for name in self.root.operators if name.startswith("aclnn")), "")
        return api.partition("_")[0].removesuffix(ENTRY_SUFFIX)

    @cached_property
    def _api_files(self) -> list[File]:
        return self._files(lambda repository: repository.checkout.sources_of(self._api)) if self._api else []

    @cached_property
    def _operator_files(self) -> list[File]:
        """Those of the operator that the line names, else of the one that was called."""

        def files_of(names: Iterable[str | None]) -> list[File]:
            return self._files(
                lambda repository: (
                    path
                    for name in filter(None, names)
                    for operator in repository.operators_named(name)
                    for path in repository.files_by_operator[operator]
                )
            )

        return (
            files_of(name for name in self.root.operators if not name.startswith("aclnn"))
            or [(owner, each) for owner, path in self._api_files for each in owner.files_by_operator[operator_of(path)]]
            or files_of([self._api or self._query.operator])
        )

    def _best(self, files: Iterable[File], least: int, function: str = "") -> list[Statement]:
        found = [
            statement
            for repository, path in dict.fromkeys(files)
            if not path.endswith(_TOOLKIT_HEADER) and (self.root.path or may_print(path))
            for statement in statements_in(repository, path, self.root, function)
            if statement.fit.fixed >= min(least, max(len(self.root.core), _IN_FUNCTION) if least < _ANYWHERE else least)
        ]
        strongest = max((statement.strength for statement in found), default=None)
        return [statement for statement in found if statement.strength == strongest]

    def _best_of(self, operators: Iterable[Operator]) -> list[Statement]:
        files = self._index.files_with(self.root, set(operators))
        if self.root.function:
            name = self.root.function.encode()
            defining = [(repository, path) for repository, path in files if name in repository.checkout.read(path)]
            if found := self._best(defining[:_MOST_FILES], _IN_OPERATOR, self.root.function):
                return found
        return self._best(files[:_MOST_FILES], _ANYWHERE)

    def _owners(self) -> list[Operator]:
        """Of the named file. Operators copy one another's checks, so the same text elsewhere proves nothing."""
        if own := self._named or self._operator_files:
            return [(repository, operator_of(path)) for repository, path in own]
        stem = self.root.path.rpartition("/")[2].partition(".")[0]
        return self._files(lambda each: (name for name in each.files_by_operator if name.rpartition("/")[2] in stem))

    def _usable(self) -> list[Operator]:
        """Shared code and the operators that the called one uses; all, if it is not known."""
        used = [(each, operator_of(path)) for each, path in self._with_includes(self._printing(self._operator_files))]
        return used + self._files(lambda each: each.shared_folders if used else each.files_by_operator)

    def _is_in_another_api(self, statement: Statement) -> bool:
        return bool(self._api) and "/aclnn_" in f"/{statement.path}"

    def _preferences(self) -> Iterator[Callable[[Statement], bool]]:
        line, settled = self.root.line, self._query.settled_at
        if settled and (number := settled.rpartition(":")[2]).isdigit():
            yield lambda each: settled == f"{each.path}:{number}" and each.line <= int(number) <= each.last_line
        yield lambda each: (each.repository, each.path) in self._operator_files
        yield agrees_with_constants
        if line:
            yield lambda each: line in each.loggable_lines
        if stage := self._query.stage:
            yield lambda each: stage in each.path.rpartition("/")[2]
        if product := product_of(self._query.soc or ""):
            yield lambda each: is_only_for_950(each.path) == (product == "950")
        yield lambda each: not is_experimental(each.path)  # no release is built with it
        yield lambda each: not is_vendored(each.path)
        yield lambda each: (each.repository, each.path, each.block.name) in self._reached

    @cached_property
    def _reached(self) -> set[tuple[Repository, str, str]]:
        """The functions that the API names, directly or through others. A file's own function hides a namesake."""
        reached: set[tuple[Repository, str, str]] = set()
        for repository, entry_file in self._api_files:
            bodies: dict[str, dict[str, str]] = defaultdict(lambda: defaultdict(str))
            for path in repository.with_includes([entry_file]):
                for block in repository.blocks(path):
                    bodies[block.name][path] += block.body
            waiting = [(self._api + ENTRY_SUFFIX, entry_file)]
            for name, path in waiting:
                if (repository, path, name) not in reached:
                    reached.add((repository, path, name))
                    for called in bodies.keys() & _WORD.findall(bodies[name].get(path, "")):
                        waiting += [(called, each) for each in ([path] if path in bodies[called] else bodies[called])]
        return reached

    def _by_line(self, found: list[Statement]) -> list[Statement]:
        """Line numbers drift, so the nearest counts only if the next is clearly further off."""
        if not (line := self.root.line):
            return found
        distances = sorted((max(each.line - line, line - each.last_line), index) for index, each in enumerate(found))
        (nearest, index), (second, _) = distances[:2]
        return [found[index]] if nearest <= _DRIFT < second and second >= nearest + _MARGIN else found
