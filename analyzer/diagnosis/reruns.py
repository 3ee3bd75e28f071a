"""The commands that run cases again: each failed one alone, and together those that a rerun can change."""

from analyzer.records.attempts import needs_only_rerun
from analyzer.records.commands import Rerun
from analyzer.records.launches import Launch
from analyzer.records.report import Case
from analyzer.records.tests import Test


def plan_reruns(cases: dict[Test, Case], launches: list[Launch]) -> list[Rerun]:
    """A harness that has no command for several cases gives one for each."""
    worth = {test: case for test, case in cases.items() if case.findings and needs_only_rerun(case)}
    alone = [
        Rerun(cases=[case.name], kind=case.harness, command=test.reproduce)
        for test, case in worth.items()
        if test.reproduce
    ]
    return [rerun for launch in launches for rerun in launch.reruns(worth)] + alone
