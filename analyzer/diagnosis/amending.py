"""A night's report, amended by the report of a later rerun."""

from collections import defaultdict

from analyzer.diagnosis.groups import build_groups
from analyzer.records.attempts import after_rerun, differences
from analyzer.records.commands import Rerun
from analyzer.records.report import Case, Report


def earlier_attempts(night: Report, rerun: Report) -> list[int | None]:
    """For each case of the rerun, its place among the night's. A log that stands for a run is no attempt."""
    places: dict[str, list[int]] = defaultdict(list)
    for place, case in enumerate(night.cases):
        places[case.name] += [place] if case.harness != "plain" else []
    return [
        next((place for place in places[case.name] if not differences(case, night.cases[place])), None)
        for case in rerun.cases
    ]


def amended(night: Report, rerun: Report) -> Report:
    """The cases of both are changed."""
    done = {case.name for case in rerun.cases}
    waiting = [rest for each in night.reruns if (rest := _without(each, done)).cases]
    known = done.union(case.name for case in night.cases)
    lacks_cases = any(name not in known for each in waiting for name in each.cases)
    cases: list[Case] = list(night.cases)
    for place, case in zip(earlier_attempts(night, rerun), rerun.cases, strict=True):
        if place is None:
            cases.append(case)
        elif not (cases[place].unfinished and lacks_cases):  # it also stands for the cases that never started
            cases[place] = after_rerun(cases[place], case)
    made_up = {each.cut_run for each in night.reruns} - {each.cut_run for each in waiting}
    cases = [case for place, case in enumerate(cases) if place >= len(night.cases) or case.name not in made_up]
    groups = build_groups(cases)
    # The history keeps too little of a passing case to compare it.
    separators = {group.fingerprint: group.separators for group in [*rerun.groups, *night.groups]}
    for group in groups:
        group.separators = separators.get(group.fingerprint, [])
    confirmed = {case.name for case in cases if case.failed_again}
    waiting += [rest for each in rerun.reruns if (rest := _without(each, confirmed)).cases]
    parts = {"cases": cases, "groups": groups, "reruns": waiting, "unread": night.unread + rerun.unread}
    return night.model_copy(update=parts | {"lang": rerun.lang})


def _without(rerun: Rerun, done: set[str]) -> Rerun:
    """Its command still runs them all."""
    rows = [row for name, row in zip(rerun.cases, rerun.rows, strict=False) if name not in done]
    return rerun.model_copy(update={"cases": [name for name in rerun.cases if name not in done], "rows": rows})
