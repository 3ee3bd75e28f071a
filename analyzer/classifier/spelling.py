"""Gives a missing name the "Did you mean" that Python before 3.10, and `str(error)` in any, leave out."""

from functools import cache

import rtoml

from analyzer.records import lazy
from analyzer.records.paths import PATTERNS

_MISSING = lazy.pattern(
    r"(?:'(?P<owner>[\w.]+)'(?: object)? has no attribute|cannot import name) '(?P<name>\w{4,40})'"
    r"(?: from '(?P<source>[\w.]+)')?"
)


def with_suggestion(message: str) -> str:
    """Only for the libraries of `names.toml`, whose long-standing names we know."""
    missing = _MISSING.search(message)
    if not missing or "Did you mean" in message:
        return message
    name, known = missing["name"], _names_of((missing["owner"] or missing["source"] or "").partition(".")[0])
    meant = None if name in known else next((each for each in known if _is_one_slip(name, each)), None)
    return f"{message}. Did you mean: '{meant}'?" if meant else message


def _is_one_slip(typed: str, meant: str) -> bool:
    """A letter too many, too few or wrong, or two that changed places."""
    while typed and typed[0] == meant[:1]:
        typed, meant = typed[1:], meant[1:]
    return meant in (typed[1:], typed[1::-1] + typed[2:]) or meant[1:] in (typed, typed[1:])


@cache
def _names_of(owner: str) -> list[str]:
    groups = rtoml.load(PATTERNS / "names.toml")["group"]
    return [name for group in groups if owner in group["owners"] for name in group["names"].split()]
