"""`patterns/suites.toml`."""

import re
from functools import cache
from typing import Any

import rtoml

from analyzer.records.paths import PATTERNS


@cache
def knowledge() -> dict[str, Any]:
    return rtoml.load(PATTERNS / "suites.toml")


@cache
def pattern_of(key: str) -> re.Pattern[str]:
    """A list stands for any of its patterns."""
    source = knowledge()[key]
    return re.compile(source if isinstance(source, str) else "|".join(source))
