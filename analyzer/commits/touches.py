"""What a commit changes of the code behind a problem, from the traced line down to the operator's docs."""

import re
from functools import cached_property
from typing import get_args

from analyzer.commits.git import Commit, Git
from analyzer.contracts.checkout import is_experimental
from analyzer.contracts.code.outline import blocks
from analyzer.contracts.code.source import SourceFile
from analyzer.records.products import product_of
from analyzer.records.provenance import Source, Touch
from analyzer.records.report import Case, Finding, Group
from analyzer.records.vocabulary import ARGUMENT_CAUSES, Cause
from analyzer.tracing.repository import Repository, is_only_for_950, operator_of

TOUCHES: tuple[Touch, ...] = get_args(Touch)
_KERNEL, _TILING, _API = r"op_kernel", r"tiling", r"op_api/|aclnn_"
# A project made by msopgen has its tiling and inference in one file, named for the operator alone.
_HOST = r"op_host/(?!.*(?:_def|_proto|infer|tiling))\w+\.cpp"
_REGISTRATION = r"_def\.|config/|CMakeLists|op_graph/|framework/"
# The paths of an operator that each cause points to, the likelier first.
_PARTS: dict[Cause, tuple[str, ...]] = {
    **dict.fromkeys(ARGUMENT_CAUSES, (f"{_API}|_def\\.", f"infer|{_TILING}|{_HOST}")),
    **dict.fromkeys(("precision_mismatch", "nondeterminism", "kernel_fault", "timeout"), (_KERNEL, _TILING, _HOST)),
    "shape_invalid": (f"infer|{_API}|{_HOST}", _TILING),
    "tiling_failed": (rf"op_host/.*{_TILING}|{_HOST}", _TILING),
    "compile_failed": (_KERNEL, _REGISTRATION),
    "op_missing": (_REGISTRATION,),
    "graph_unsupported": (f"infer|{_REGISTRATION}",),
    "out_of_memory": (_TILING, _API),
    "process_crash": (r"op_host/|op_api/",),
    "golden_error": (r"golden|tests/assets/",),
    "case_invalid": (r"tests/",),
}
_NO_PART = 9
_MOST_TESTS = 200
_SUPPORT = re.compile(r"(?:^|/)(?:tests?|docs)/|/examples/|\.md$")
_NOT_THE_OPERATORS = ("framework", "test_tool")


class Scene:
    """The files of one checkout that bear on one problem."""

    def __init__(self, repository: Repository, git: Git, group: Group, case: Case, finding: Finding) -> None:
        self._repository, self._git = repository, git
        self._cause: Cause = "tiling_failed" if finding.facts.get("stage") == "tiling" else group.cause
        source = finding.source
        self.source = source if source and source.repository == repository.name else None
        self._is_other_chip = product_of(case.soc or "") not in (None, "950")
        tested = [] if group.category in _NOT_THE_OPERATORS else [*group.operators, case.api]
        names = [name for name in (finding.api, finding.facts.get("op"), finding.facts.get("kernel"), *tested) if name]
        operators = {operator for name in names for operator in self._operators_for(name)}
        if not operators and group.category not in _NOT_THE_OPERATORS:
            operators = {each for test in group.cases[:_MOST_TESTS] for each in repository.operators_tested_by(test)}
        self.operators = {operator for operator in operators if not is_experimental(operator)} or operators
        if self.source and repository.is_operator(operator := operator_of(self.source.file)):
            self.operators.add(operator)

    def _operators_for(self, name: str) -> list[str]:
        """An API's own folder need not be that of the operator that it is named for."""
        apis = self._repository.checkout.sources_of(name if name.startswith("aclnn") else f"aclnn{name}")
        return [*self._repository.operators_named(name), *map(operator_of, apis)]

    @cached_property
    def _included(self) -> dict[str, int]:
        """Each file that the operators include, with the place of the likeliest part that includes it."""
        own = [path for operator in self.operators for path in self._repository.files_by_operator[operator]]
        own += [self.source.file] if self.source else []
        included: dict[str, int] = {}
        for path in sorted(own, key=self._part):
            for header in self._repository.with_includes([path]):
                included.setdefault(header, self._part(path))
        return included

    def _part(self, path: str) -> int:
        """0 for the likeliest part; past the end for any other."""
        parts = _PARTS.get(self._cause, ())
        inside = path.removeprefix(operator_of(path))
        is_support = _SUPPORT.search(inside) and self._cause not in ("golden_error", "case_invalid")
        if is_support or (self._is_other_chip and is_only_for_950(inside)):
            return _NO_PART
        return next((place for place, pattern in enumerate(parts) if re.search(pattern, inside)), _NO_PART)

    def touch(self, commit: Commit) -> tuple[Touch, int, list[str]] | None:
        """The most telling thing that the commit changes, the place of its part, and the files."""
        found = [(touch, path) for path in commit.files if (touch := self._touch(commit, path))]
        if not found:
            return None
        best = min((touch for touch, _ in found), key=lambda touch: (TOUCHES.index(touch[0]), touch[1]))
        return *best, [path for touch, path in found if touch == best]

    def _touch(self, commit: Commit, path: str) -> tuple[Touch, int] | None:
        if self.source and path == self.source.file:
            return self._in_traced_file(commit, self.source), 0
        if operator_of(path) in self.operators:
            if (part := self._part(path)) != _NO_PART:
                return "part", part
            return "support" if _SUPPORT.search(path) else "operator", 0
        if (included := self._included.get(path)) is not None:
            return ("include", 0) if included == _NO_PART else ("part_include", included)
        return None

    def _in_traced_file(self, commit: Commit, source: Source) -> Touch:
        """The statement is looked for in the commit's own version of the file, where its line was another."""
        changed = {line for lines in self._git.changed_lines(commit.id, source.file) for line in lines}
        code = SourceFile(source.file, self._git.text_at(commit.id, source.file).encode()).without_macros.decode()
        functions = [block for block in blocks(code) if block.name == source.function]
        statement = r"\s*".join(map(re.escape, re.findall(r"\w+|\S", source.text)))
        check: set[int] = set()
        for block in functions:
            for found in re.finditer(statement, block.body):
                # An `if` that guards the statement is part of the check.
                guard = block.body.rfind("if", 0, found.start()) if source.condition else -1
                start = guard if guard >= 0 and ";" not in block.body[guard : found.start()] else found.start()
                check |= _lines(block.body, start, found.end(), block.line)
        for name in set(re.findall(r"\b[A-Z][A-Z\d_]{2,}\b", source.condition or "")):
            for found in re.finditer(rf"\b{name}\s*=(?!=)[^;]*", code):
                check |= _lines(code, found.start(), found.end(), 1)
        if changed & check:
            return "line"
        in_function = any(changed & _lines(block.body, 0, len(block.body), block.line) for block in functions)
        return "function" if in_function else "file"


def _lines(code: str, start: int, end: int, first: int) -> set[int]:
    return set(range(first + code.count("\n", 0, start), first + code.count("\n", 0, end) + 1))
