"""Groups findings by fingerprint, most important first."""

from collections import defaultdict

from analyzer.diagnosis.separators import Sample, separators
from analyzer.records.report import Case, Finding, Group
from analyzer.records.vocabulary import MODES

OPERATOR_WEIGHT = 3
MAX_OPERATORS = 5  # of one group, for which separators are sought


def build_groups(cases: list[Case]) -> list[Group]:
    members: dict[str, list[tuple[Case, Finding]]] = defaultdict(list)
    passing: dict[str | None, list[Case]] = defaultdict(list)
    for case in cases:
        if case.operator and case.status == "passed" and not case.flaky:
            passing[case.operator].append(case)
        for finding in case.findings:
            members[finding.fingerprint].append((case, finding))
    samples = {operator: Sample(found) for operator, found in passing.items()}
    groups = [_group(found, samples) for found in members.values()]
    return sorted(groups, key=_importance)


def _importance(group: Group) -> tuple[bool, int]:
    """By size, with an operator's own fault counting more, and what nobody can act on last. Ties stay in run order."""
    return group.cause == "unknown", -len(group.cases) * (OPERATOR_WEIGHT if group.operator_at_fault else 1)


def _fitness_as_example(finding: Finding) -> tuple[bool, float, bool]:
    return finding.caused_by is not None, -finding.confidence, not (finding.dump and finding.operator_at_fault)


def _group(members: list[tuple[Case, Finding]], passing: dict[str | None, Sample]) -> Group:
    members = sorted(members, key=lambda member: _fitness_as_example(member[1]))
    lead = members[0][1]
    by_operator: dict[str, list[tuple[Case, Finding]]] = defaultdict(list)
    for case, finding in members:
        if case.operator and not finding.caused_by:
            by_operator[case.operator].append((case, finding))
    operators = sorted(by_operator, key=lambda operator: (-len(by_operator[operator]), operator))
    modes = {mode for _, finding in members for mode in finding.modes}
    return Group(
        fingerprint=lead.fingerprint,
        cases=[case.name for case, _ in members],
        cause=lead.cause,
        category=lead.category,
        operator_at_fault=lead.operator_at_fault,
        confidence=lead.confidence,
        operators=operators,
        modes=[mode for mode in MODES if mode in modes],
        separators=[
            separator
            for operator in operators[:MAX_OPERATORS]
            for separator in separators(operator, by_operator[operator], passing.get(operator) or Sample([]))
        ],
    )
