"""Compares two analyses of one run."""

from collections.abc import Callable, Iterator, Mapping

from msgspec import Struct

from analyzer.records.report import Case, Finding, Report

# How a finding is recognised in another analysis of its case, the surest way first.
_LIKENESSES: tuple[Callable[[Finding, Finding], bool], ...] = (
    lambda old, new: old.fingerprint == new.fingerprint,
    lambda old, new: (old.root.line, old.root.text) == (new.root.line, new.root.text),
    lambda old, new: bool(set(old.modes) & set(new.modes)),
)


class Answer(Struct, frozen=True):
    status: str | None
    case: Case | None
    finding: Finding | None

    def cells(self) -> tuple[str | None, ...]:
        if self.finding is None:
            return self.status, None, None, None, None
        return self.status, self.finding.cause, self.finding.category, self.finding.fingerprint, self.finding.signature

    def essence(self) -> tuple[object, ...]:
        """A new confidence, wording or signature id alone does not make another verdict."""
        return *self.cells()[:4], self.finding and self.finding.operator_at_fault


class Analysis(Struct, frozen=True):
    statuses: Mapping[str, str]  # of every case
    report: Report  # with only the cases that have findings


def altered(before: Analysis, after: Analysis) -> Iterator[tuple[str, Answer, Answer]]:
    old_cases, new_cases = ({case.name: case for case in analysis.report.cases} for analysis in (before, after))
    for name in sorted(before.statuses.keys() | after.statuses.keys()):
        old_case, new_case = old_cases.get(name), new_cases.get(name)
        pairs = _paired(old_case.findings if old_case else [], new_case.findings if new_case else [])
        for old_finding, new_finding in pairs or [(None, None)]:
            old = Answer(before.statuses.get(name), old_case, old_finding)
            new = Answer(after.statuses.get(name), new_case, new_finding)
            if old.essence() != new.essence():
                yield name, old, new


def _paired(olds: list[Finding], news: list[Finding]) -> list[tuple[Finding | None, Finding | None]]:
    olds, news = list(olds), list(news)
    pairs: list[tuple[Finding | None, Finding | None]] = []
    for alike in _LIKENESSES:
        for old in list(olds):
            if new := next((new for new in news if alike(old, new)), None):
                pairs.append((old, new))
                olds.remove(old)
                news.remove(new)
    if len(olds) == len(news) == 1 and not (olds[0].modes and news[0].modes):
        return [*pairs, (olds[0], news[0])]
    return [*pairs, *((old, None) for old in olds), *((None, new) for new in news)]
