"""Checks what a run set out to do, and what it says it did, against the results that it shows."""

from analyzer.harnesses.ttk.case import CaseRecord
from analyzer.harnesses.ttk.events import Event
from analyzer.harnesses.ttk.runs import TtkRun
from analyzer.records.entries import Entry


def _statement(event: Event, message: str) -> Entry:
    """These are not ttk's words. `patterns/signatures/ttk/run.toml` explains each."""
    return Entry("message", event.file, event.line, event.text, message, "error")


def broken_plan(run: TtkRun, cases: list[CaseRecord], alongside: list[CaseRecord]) -> Entry | None:
    """`alongside` has the cases of runs that wrote to the same log meanwhile, and cannot be told from its own."""
    if not run.consoles or all(file.problem for file in run.consoles):
        return None
    done, planned = sum(case.has_verdict for case in cases + alongside), int(run.fact("planned") or 0)
    if "total" in run.facts:
        failed, shown = int(run.fact("failed") or 0), sum(case.status != "PASS" for case in cases + alongside)
        if shown < failed:
            return _statement(run.facts["total"], f"the log shows {shown} of {failed} failed cases")
    elif run.has_end:
        # geir gives no result for a case that it refuses.
        if len(cases + alongside) < planned and "validated" not in run.facts and run.fact("route") != "geir":
            return _statement(run.facts["planned"], f"the log has results for {done} of {planned} cases")
    elif "planned" in run.facts:
        done = done if run.has_start else int(run.fact("done") or done)
        return _statement(run.facts["planned"], f"the log ends after {min(done, planned)} of {planned} cases")
    elif run.has_start and not cases:
        return _statement(max(run.facts.values(), key=lambda fact: fact.line), "the log ends before the first case")
    return None


def missing_rows(first_row: Event, done: int, never_started: int) -> Entry:
    return _statement(first_row, f"the log has results for {done} of {done + never_started} cases")


def unshown_passes(run: TtkRun, cases: list[CaseRecord], alongside: list[CaseRecord]) -> int:
    """Those that only the summary counts, as in a console's tail."""
    passed = int(run.fact("passed") or 0)
    return 0 if alongside else max(passed - sum(case.status == "PASS" for case in cases), 0)
