"""The headings and terms of the history's terminal tables, from `patterns/wording/history.toml`."""

from analyzer.records.names import CATEGORY_NAMES, CAUSE_NAMES
from analyzer.records.vocabulary import Lang
from analyzer.records.wording import say

_CAUSES = {str(cause): names for cause, names in CAUSE_NAMES.items()}
_NAMES = {"cause": _CAUSES, "causes": _CAUSES, "category": {str(key): names for key, names in CATEGORY_NAMES.items()}}
# The other columns hold names and log text, which stay as they are.
_WORDED = ("status", "standing", "change")


def heading(column: str, lang: Lang) -> str:
    return say(f"history.heading.{column}")[lang]


def term(column: str, value: str, lang: Lang) -> str:
    """In English a cause or owner is the value that JSON has and that options take."""
    if column in _WORDED and value:
        return say(f"history.{column}.{value}")[lang]
    return value if lang == "en" else _NAMES.get(column, {}).get(value, {}).get(lang, value)
