"""Attaches the log lines around each finding's root."""

from collections import defaultdict

from analyzer.logs.spans import without_terminal_codes
from analyzer.records.base import Line
from analyzer.records.entries import MAX_TEXT
from analyzer.records.report import Finding, Report
from analyzer.sources.excerpts import read_lines
from analyzer.sources.walking import File

BEFORE, AFTER = 6, 4


def add_surroundings(report: Report, files: list[File]) -> None:
    findings = [finding for case in report.cases for finding in case.findings]
    wanted: dict[str, set[int]] = defaultdict(set)
    for finding in findings:
        wanted[finding.root.file].update(_around(finding))
    lines = {
        (name, number): Line(file=name, line=number, text=_text(content))
        for name, number, content in read_lines(files, wanted)
    }
    for finding in findings:
        finding.surroundings = [
            lines[key] for number in _around(finding) if (key := (finding.root.file, number)) in lines
        ]


def _around(finding: Finding) -> range:
    return range(max(finding.root.line - BEFORE, 1), finding.root.line + AFTER + 1)


def _text(content: bytes) -> str:
    return without_terminal_codes(content[: 8 * MAX_TEXT]).decode("utf-8", "replace")[:MAX_TEXT]
