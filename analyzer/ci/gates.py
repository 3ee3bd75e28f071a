"""Whether a report should turn the build red."""

from analyzer.records.report import Report
from analyzer.records.wording import say


def tripped(report: Report, gate: str) -> str | None:
    """Why the gate (`any`, `operator` or `new`) trips, or None if it holds."""
    failed = [case for case in report.cases if case.status == "failed"]
    if gate == "new":
        count = sum(group.state != "ongoing" for group in report.groups)
    elif gate == "operator":
        count = sum(any(finding.operator_at_fault for finding in case.findings) for case in failed)
    else:
        count = len(failed)
    reason = gate
    if gate == "any" and not count:
        verified = {case.harness for case in report.cases if case.status == "passed"}
        count = sum(case.status == "unverified" and case.harness not in verified for case in report.cases)
        reason = "unverified"
    if not count:  # a file that was not read may hold exactly what the gate looks for
        count, reason = len(report.unread), "unread"
    return say(f"gate.{reason}", n=count)[report.lang] if count else None
