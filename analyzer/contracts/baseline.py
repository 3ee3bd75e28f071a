"""Tells new drift from what an earlier audit already found."""

from pathlib import Path

from pydantic import ValidationError

from analyzer.contracts.document import Audit
from analyzer.contracts.findings import Difference
from analyzer.records.base import Record
from analyzer.records.errors import TriageError


class _Baseline(Record):
    drift: list[Difference]


def read_baseline(path: Path) -> list[Difference]:
    try:
        return _Baseline.model_validate_json(path.read_text("utf-8-sig")).drift
    except OSError as error:
        raise TriageError(f"cannot read the baseline {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise TriageError(f"the baseline {path} is not UTF-8") from None
    except ValidationError as error:
        first = error.errors()[0]
        cause = " ".join([*map(str, first["loc"]), first["msg"]])
        raise TriageError(f"{path} is not the output of `audit --format json`: {cause}") from None


def _claims(drift: Difference) -> set[tuple[str | None, ...]]:
    """What an entry asserts, free of line numbers: a shorter list is nothing new, a longer one is."""
    listed = drift.details.get("pairs") or drift.details.get("names")
    items = listed.split(", ") if listed else drift.dtypes or [""]
    return {(drift.api, drift.param, drift.soc, drift.kind, drift.topic, item) for item in items}


def mark_new(result: Audit, baseline: list[Difference]) -> int:
    known = set().union(*map(_claims, baseline))
    for drift in result.drift:
        drift.new = not _claims(drift) <= known
    return sum(bool(drift.new) for drift in result.drift)
