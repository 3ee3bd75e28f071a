"""A report narrowed to some of its problems, or to one case. Every format can render the result."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from msgspec import Struct

from analyzer.records.errors import TriageError
from analyzer.records.names import CATEGORY_NAMES, CAUSE_NAMES
from analyzer.records.report import Case, Finding, Group, Report
from analyzer.records.vocabulary import Lang
from analyzer.render.people import developers, leads, people_for

NOBODY = "nobody"
_STATES: dict[str, dict[Lang, str]] = {state: {} for state in ("new", "ongoing", "known", "unfiled", "gone")}
_Key = TypeVar("_Key", bound=str)


class Filters(Struct, frozen=True):
    """A problem must meet every filter that is given, in one of its values."""

    owners: Sequence[str] = ()
    causes: Sequence[str] = ()
    operators: Sequence[str] = ()
    assignees: Sequence[str] = ()
    states: Sequence[str] = ()

    def __bool__(self) -> bool:
        return any((self.owners, self.causes, self.operators, self.assignees, self.states))


def _folded(names: Iterable[str]) -> set[str]:
    return {name.casefold() for name in names}


def _keys(option: str, given: Sequence[str], names: Mapping[_Key, dict[Lang, str]]) -> set[str]:
    """A value may be spelt as in the JSON, or as a report in either language shows it."""
    keys = {spelling.casefold(): key for key, shown in names.items() for spelling in [*shown.values(), str(key)]}
    if wrong := [value for value in given if value.casefold() not in keys]:
        raise TriageError(f"--{option}: {wrong[0]!r} is none of {', '.join(names)}")
    return {keys[value.casefold()] for value in given}


def filtered(report: Report, filters: Filters) -> tuple[list[Group], list[Group]]:
    """The run's problems that meet the filters, and those of the gone ones that do."""
    wanted = (
        _keys("owner", filters.owners, CATEGORY_NAMES),
        _keys("cause", filters.causes, CAUSE_NAMES),
        _folded(filters.operators),
        _folded(filters.assignees),
        _keys("state", filters.states, _STATES),
    )
    examples = report.examples()

    def meets(group: Group, example: tuple[Case, Finding] | None) -> bool:
        people = people_for(report.owners, group)
        names = [*(developers(people) or [NOBODY]), *leads(people)]
        states = [group.state or "new", "known" if group.known_issue else "unfiled"] if example else ["gone"]
        calls = filter(None, [example[0].api, example[1].api] if example else [])
        has: list[list[str]] = [[group.category], [group.cause], [*group.operators, *calls], names, states]
        return all(not values or values & _folded(own) for values, own in zip(wanted, has, strict=True))

    present = [group for group in report.groups if meets(group, examples[group.fingerprint])]
    return present, [group for group in report.gone if meets(group, None)]


def with_problems(report: Report, groups: list[Group], gone: Sequence[Group] = ()) -> Report:
    """Only their cases, and of those only these findings."""
    fingerprints = {group.fingerprint for group in groups}
    cases = [
        case.model_copy(update={"findings": findings})
        for case in report.cases
        if (findings := [finding for finding in case.findings if finding.fingerprint in fingerprints])
    ]
    return _narrowed(report, cases, groups, gone)


def with_case(report: Report, name: str, sought: str = "case") -> Report:
    cases = [case for case in report.cases if name in (case.name, case.title)]
    if not cases:
        from difflib import get_close_matches

        names = [case.name for case in report.cases]
        near = [other for other in names if name.casefold() in other.casefold()][:3] or get_close_matches(name, names)
        raise TriageError(f"no {sought} is named {name!r}" + (f"; the nearest are {', '.join(near)}" if near else ""))
    fingerprints = {finding.fingerprint for case in cases for finding in case.findings}
    groups = [
        group.model_copy(update={"cases": [cases[0].name]})
        for group in report.groups
        if group.fingerprint in fingerprints
    ]
    return _narrowed(report, cases, groups, ())


def problem_named(report: Report, start: str) -> Group | None:
    """The problem whose fingerprint starts so."""
    found = [group for group in report.groups if start and group.fingerprint.startswith(start.lower())]
    found = [group for group in found if group.fingerprint == start] or found
    if len(found) > 1:
        raise TriageError(f"several fingerprints start with {start!r}: {', '.join(g.fingerprint for g in found[:4])}")
    return found[0] if found else None


def _narrowed(report: Report, cases: list[Case], groups: list[Group], gone: Sequence[Group]) -> Report:
    run = report.run.model_copy(update={"unnamed": {}})
    return report.model_copy(update={"run": run, "cases": cases, "groups": groups, "gone": list(gone), "reruns": []})
