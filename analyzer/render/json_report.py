"""The report as the interface's JSON document."""

import re

from analyzer.records.report import Report
from analyzer.records.vocabulary import Lang
from analyzer.render.inert import INVISIBLE, RUNNER_COMMAND

_ACTIVE = re.compile(f"[{INVISIBLE}]")


def _escaped(match: re.Match[str]) -> str:
    return f"\\u{ord(match.group()):04x}"


def inert_json(document: str) -> str:
    """The same value, spelt so that printing it moves neither a terminal nor a CI runner."""
    if "##" in document:
        document = re.sub(RUNNER_COMMAND, _escaped, document)
    return _ACTIVE.sub(_escaped, document)


def render(report: Report, lang: Lang) -> str:
    return inert_json(report.model_dump_json(indent=1))
