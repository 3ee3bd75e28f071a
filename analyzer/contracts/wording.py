"""The sentences about contracts, from patterns/contracts.toml."""

from functools import cache, reduce
from operator import getitem
from typing import Any

import rtoml

from analyzer.records.paths import PATTERNS
from analyzer.records.vocabulary import Lang


@cache
def _sentences() -> dict[str, Any]:
    return rtoml.load(PATTERNS / "contracts.toml")


def say(key: str, lang: Lang, /, **fields: object) -> str:
    sentence: Any = reduce(getitem, key.split("."), _sentences())
    return str(sentence[lang].format(**fields))
