"""`--rerun=N` runs each case N times, as `{case}__rc0` and so on, and may judge the rounds together."""

from collections import defaultdict

from analyzer.harnesses.ttk.case import CaseRecord
from analyzer.harnesses.ttk.case_tables import CaseTables
from analyzer.harnesses.ttk.describing import ROUND
from analyzer.harnesses.ttk.events import Event
from analyzer.harnesses.ttk.results import read_results


def with_rounds_joined(cases: list[CaseRecord], tables: CaseTables) -> list[CaseRecord]:
    """Each round has other inputs, so one that fails is a failure. The first such stands for the case."""
    rounds: dict[str, list[CaseRecord]] = defaultdict(list)
    for case in cases:
        if "__rc" in case.name and not tables.has(case.name) and (match := ROUND.fullmatch(case.name)):
            rounds[match[1]].append(case)
    if not rounds:
        return cases
    # The main process validates and judges a case under its own name.
    of_all: dict[str, list[Event]] = {case.name: case.events for case in cases if case.name in rounds}
    joined = []
    for name, each in rounds.items():
        failed = [case for case in each if _went_wrong(case)]
        shown = failed[0] if failed else each[-1]
        shown.events += [
            event for event in of_all.get(name, ()) if event.kind == "recheck" or event.phase == "validation"
        ]
        shown.name, shown.rounds, shown.failed_rounds = name, len(each), len(failed)
        joined.append(shown)
    left_out = {case for each in rounds.values() for case in each}
    return [case for case in cases if case not in left_out and case.name not in rounds] + joined


def _went_wrong(case: CaseRecord) -> bool:
    results = read_results(case)
    has_bad_verdict = not results.columns.keys().isdisjoint(("deterministic", "memory_status"))
    return not results.ttk_saw_no_failure or bool(results.wrong) or has_bad_verdict
