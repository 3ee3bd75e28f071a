"""Marks a run's groups as new, still there or gone, against an earlier JSON report."""

import json
from collections import defaultdict
from pathlib import Path

from pydantic import Field, ValidationError

from analyzer.history import whole_logs
from analyzer.records.base import Record
from analyzer.records.errors import TriageError
from analyzer.records.report import Case, Finding, Group, Report, Run


class Baseline(Record):
    """The part of a report that a comparison needs."""

    schema_version: int = Field(le=1)
    run: Run | None = None
    groups: list[Group]
    gone: list[Group] = Field([])
    cases: list[Case] = Field([])  # read only from a release that took a suite's log for one case


def read_baseline(file: Path) -> Baseline:
    try:
        document = json.loads(file.read_bytes())
        baseline = Baseline.model_validate(document | {"cases": []} if isinstance(document, dict) else document)
        is_old = baseline.run and baseline.run.knowledge.startswith(whole_logs.RELEASES)
        return Baseline.model_validate(document) if is_old else baseline
    except OSError as error:
        raise TriageError(f"cannot read the baseline {file}: {error.strerror}") from None
    except ValidationError as failure:
        first = failure.errors()[0]
        reason = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
        raise TriageError(f"the baseline {file} is not a report from `analyze --format json` ({reason})") from None
    except (ValueError, RecursionError):
        raise TriageError(f"the baseline {file} is not a report from `analyze --format json` (invalid JSON)") from None


def _is_same_run(one: Run, other: Run) -> bool:
    """Logs that hold no time can be equal on two nights; then only their names tell."""
    return bool(one.digest) and one.digest == other.digest and (bool(one.started) or one.inputs == other.inputs)


def compare(report: Report, baseline: Baseline) -> Report:
    earlier, started = baseline.groups, baseline.run.started if baseline.run else None
    if baseline.run and _is_same_run(baseline.run, report.run):
        # A run is never its own baseline; what that analysis knew of the runs before it still holds.
        earlier, started = [group for group in baseline.groups if group.state == "ongoing"] + baseline.gone, None
    before = {group.fingerprint: group for group in earlier}
    former, still_there = _former_fingerprints(report, baseline), set[str]()
    for group in report.groups:
        if known := before.keys() & {group.fingerprint, *former.get(group.fingerprint, ())}:
            still_there |= known
            dates = [group.first_seen, started, *(before[fingerprint].first_seen for fingerprint in known)]
            group.state, group.first_seen = "ongoing", min(filter(None, dates), default=None)
        elif group.state is None:  # the history may have seen it
            group.state = "new"
    report.gone = [group for group in before.values() if group.fingerprint not in still_there]
    return report


def _former_fingerprints(report: Report, baseline: Baseline) -> dict[str, list[str]]:
    """By a problem's fingerprint, those that it had as part of a whole log."""
    earlier = {(old.fingerprint, _problem(old)) for case in baseline.cases if not case.route for old in case.findings}
    own = [(case.name, new) for case in report.cases if not case.route for new in case.findings]
    present, former = {group.fingerprint for group in report.groups}, defaultdict(list)
    for fingerprint, old in earlier:
        for name, new in own:
            if whole_logs.stood_for(old, _problem(new), name, fingerprint not in present):
                former[new.fingerprint].append(fingerprint)
    return former


def _problem(finding: Finding) -> whole_logs.Problem:
    return whole_logs.Problem(finding.cause, finding.signature, finding.message)
