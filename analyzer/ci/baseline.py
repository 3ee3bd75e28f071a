"""Marks a run's groups as new, still there or gone, against an earlier JSON report."""

import json
from pathlib import Path

from pydantic import Field, ValidationError

from analyzer.records.base import Record
from analyzer.records.errors import TriageError
from analyzer.records.report import Group, Report, Run


class Baseline(Record):
    """The part of a report that a comparison needs."""

    schema_version: int = Field(le=1)
    run: Run | None = None
    groups: list[Group]
    gone: list[Group] = Field([])


def read_baseline(file: Path) -> Baseline:
    try:
        return Baseline.model_validate(json.loads(file.read_bytes()))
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
    for group in report.groups:
        if old := before.pop(group.fingerprint, None):
            dates = [group.first_seen, old.first_seen, started]
            group.state, group.first_seen = "ongoing", min(filter(None, dates), default=None)
        elif group.state is None:  # the history may have seen it
            group.state = "new"
    report.gone = list(before.values())
    return report
