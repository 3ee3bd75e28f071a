"""Tells text that a log only quotes, such as an echoed script or a commit message, from what a program said."""

import re
from functools import cache
from typing import Any

import rtoml

from analyzer.logs.prefixes import without_carriers
from analyzer.records.paths import PATTERNS

MAX_BLOCK = 300  # lines; a block whose end was lost must not hide the rest of the log


@cache
def _rules() -> dict[str, Any]:
    return rtoml.load(PATTERNS / "quoted.toml")


@cache
def _single_line() -> re.Pattern[str]:
    return re.compile("|".join(_rules()["lines"]))


def quotation_markers() -> list[str]:
    return [*(block["opens"] for block in _rules()["block"]), "##[endgroup]"]


class Quotations:
    """Show it the lines in order. It need not see those without a marker."""

    def __init__(self) -> None:
        self._blocks: dict[str, str] = {block["opens"]: block["holds"] for block in _rules()["block"]}
        self._holds, self._until = "", 0

    def is_quoted(self, number: int, line: str) -> bool:
        if (not line or line.startswith("[ERROR] ")) and number > self._until:  # nearly all marked lines of a plog
            return False
        rest = without_carriers(line)
        if number <= self._until and re.match(self._holds, line if "##[" in line else rest):
            return True
        self._until = 0
        for opens, holds in self._blocks.items():
            if opens in line:
                self._holds, self._until = holds, number + MAX_BLOCK
                return True
        return _single_line().match(rest) is not None
