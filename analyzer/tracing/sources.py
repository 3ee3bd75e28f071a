"""Gives each finding of a report the statement that printed its root line."""

from collections.abc import Sequence

from analyzer.contracts.folder import Folder
from analyzer.records.entries import MAX_TEXT
from analyzer.records.provenance import Source, Untraced
from analyzer.records.report import Finding, Report
from analyzer.tracing.conditions import condition_of
from analyzer.tracing.literals import LiteralIndex
from analyzer.tracing.repository import Repository
from analyzer.tracing.root_line import RootLine
from analyzer.tracing.search import Query, Search
from analyzer.tracing.statements import Statement

# The test's own comparison, or a signal, gives these roots: no operator prints them.
_NOT_PRINTED = ("precision_mismatch", "nondeterminism", "golden_error", "case_invalid")


class Tracer:
    def __init__(self, folders: Sequence[Folder]) -> None:
        self._repositories = list(map(Repository, folders))
        self._index = LiteralIndex()

    def trace(self, query: Query) -> Source | Untraced:
        try:
            search = Search(query, self._repositories, self._index)
            found = search.statements()
            if len(found) == 1:
                return _source(found[0])
            return Untraced(fitting="several" if found or search.fits_anywhere else "none", unread=search.unread)
        except RecursionError:  # an expression of many hundred terms
            return Untraced(fitting="none")


def add_sources(report: Report, folders: Sequence[Folder]) -> None:
    tracer = Tracer(folders)
    traced: dict[tuple[object, ...], Source | Untraced] = {}
    for case in report.cases:
        for finding in filter(_may_be_printed, case.findings):
            soc = case.soc or report.run.soc
            about = finding.api, case.operator, soc, finding.facts.get("stage"), finding.facts.get("printed_at")
            query = Query(finding.root.text, finding.message, *about)
            root = RootLine(query.text, query.message)
            key = (root.core, root.path, root.function, root.line, *about)  # without the pid and the time
            result = traced[key] = traced.get(key) or tracer.trace(query)
            finding.source, finding.untraced = (result, None) if isinstance(result, Source) else (None, result)


def _may_be_printed(finding: Finding) -> bool:
    if not finding.evidence:
        return False
    return finding.cause not in _NOT_PRINTED or bool(RootLine(finding.root.text, finding.message).path)


def _source(statement: Statement) -> Source:
    code = statement.block.body[statement.call.start : statement.call.end]
    source = Source(
        file=statement.path,
        line=statement.line,
        last_line=statement.last_line,
        text=_clipped(" ".join(line.strip() for line in code.splitlines())),
        repository=statement.repository.name,
        function=statement.block.name or None,
    )
    if condition := condition_of(statement):
        source.condition, source.values = _clipped(condition.held), condition.values
        source.is_contradicted = condition.is_contradicted
        source.evaluated = condition.evaluated and _clipped(condition.evaluated)
        source.passes_if = condition.passes_if and _clipped(condition.passes_if)
    return source


def _clipped(code: str) -> str:
    return code[:MAX_TEXT]
