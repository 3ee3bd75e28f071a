"""Whether a report should turn the build red."""

from analyzer.records.report import Report


def tripped(report: Report, gate: str) -> str | None:
    """Why the gate (`any`, `operator` or `new`) trips, or None if it holds."""
    failed = [case for case in report.cases if case.status == "failed"]
    if gate == "new":
        count, what = sum(group.state != "ongoing" for group in report.groups), "problems that no earlier run had"
    elif gate == "operator":
        count = sum(any(finding.operator_at_fault for finding in case.findings) for case in failed)
        what = "failed cases with the operator at fault"
    else:
        count, what = len(failed), "failed cases"
    if gate == "any" and not count:
        verified = {case.harness for case in report.cases if case.status == "passed"}
        count = sum(case.status == "unverified" and case.harness not in verified for case in report.cases)
        what = "unverified cases, and none that passed"
    if count:
        return f"{what}: {count}"
    # A file that was not read may hold exactly what the gate looks for.
    return f"files that could not be read: {len(report.unread)}" if report.unread else None
