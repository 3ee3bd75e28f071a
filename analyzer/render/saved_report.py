"""Reads a saved JSON report, of this release or an earlier one."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from analyzer.records.base import reason_of
from analyzer.records.commands import shell_word
from analyzer.records.errors import TriageError
from analyzer.records.report import Case, Report
from analyzer.records.vocabulary import Status
from analyzer.records.wording import LANGS

SCHEMA_VERSION = Report.model_fields["schema_version"].default


class _Case(msgspec.Struct):
    name: str
    status: Status
    flaky: bool = False


class _Group(msgspec.Struct):
    cases: list[str]


class _Parts(msgspec.Struct):
    schema_version: int
    cases: list[msgspec.Raw]
    groups: list[_Group]


def read_report(data: bytes, name: str) -> Report:
    with _refusing(name):
        data = _as_utf8(data)
        _check_version(msgspec.json.decode(data, type=_Parts), name)
        return _checked(Report.model_validate_json(data), whole=True)


def read_outline(data: bytes, name: str) -> Report:
    """Enough for a list of problems, in a fraction of the time: a case for each, with the others only counted."""
    with _refusing(name):
        document = msgspec.json.decode(_as_utf8(data), type=dict[str, msgspec.Raw])
        parts = _Parts(*(_field(document, field) for field in msgspec.structs.fields(_Parts)))
        _check_version(parts, name)
        examples = {name for group in parts.groups for name in group.cases[:1]}
        decode = msgspec.json.Decoder(_Case).decode
        kept, others = [], Counter[Status]()
        for raw in parts.cases:
            case = decode(raw)
            if case.name in examples or case.flaky:
                kept.append(raw)
            else:
                others[case.status] += 1
        report = Report.model_validate_json(msgspec.json.encode({**document, "cases": kept}))
        report.run.unnamed = others + Counter(report.run.unnamed)
        return _checked(report, whole=False)


def _field(document: dict[str, msgspec.Raw], field: msgspec.structs.FieldInfo) -> Any:
    if field.name not in document:
        raise ValueError(f"it has no `{field.name}`")
    return msgspec.json.decode(document[field.name], type=field.type)


def _as_utf8(data: bytes) -> bytes:
    """PowerShell's `>` writes UTF-16."""
    encoding = json.detect_encoding(data)
    return data if encoding == "utf-8" else data.decode(encoding).encode()


def _check_version(parts: _Parts, name: str) -> None:
    if parts.schema_version > SCHEMA_VERSION:
        raise TriageError(f"{name} was written by a newer cann-triage; upgrade to read it")


def _checked(report: Report, whole: bool) -> Report:
    """What every renderer takes for granted."""
    found = {(case.name, finding.fingerprint) for case in report.cases for finding in case.findings}
    for group in report.groups:
        names = group.cases if whole else group.cases[:1]
        if not names or not all((name, group.fingerprint) in found for name in names):
            raise ValueError(f"the cases of problem {group.fingerprint} are missing")
        if any(len(separator.text) < len(LANGS) for separator in group.separators):
            raise ValueError(f"a sentence of problem {group.fingerprint} lacks a language")
    if len({group.fingerprint for group in report.groups}) < len(report.groups):
        raise ValueError("a problem is listed twice")
    for case in report.cases if "reruns" not in report.model_fields_set else ():
        case.reproduce = case.reproduce or _command_of_release_0_2(case, report)
    if not all(finding.evidence for case in report.cases for finding in case.findings):
        raise ValueError("a finding has no evidence")
    return report


def _command_of_release_0_2(case: Case, report: Report) -> str | None:
    """It saved no commands, and too little to tell a case's options."""
    if case.status != "failed" or not case.route or not report.run.table:
        return None
    chosen = shell_word(f"--testcase={case.name}")
    return f"python3 -m ttk {case.route} -i {shell_word(report.run.table)} -o repro.csv {chosen}"


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise TriageError(f"{name} is not a report from `analyze --format json` ({reason_of(error)})") from None
