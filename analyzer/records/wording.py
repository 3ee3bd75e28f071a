"""Sentences in both languages, from `patterns/wording/`."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import rtoml

from analyzer.records import lazy
from analyzer.records.paths import PATTERNS
from analyzer.records.vocabulary import Lang

Text = dict[Lang, str]
Values = Mapping[str, "str | int | Text"]
LANGS: tuple[Lang, ...] = ("en", "zh")

_PLACEHOLDER = lazy.pattern(r"\{(\w+)\}")


@cache
def _template(key: str) -> Text:
    found = _sentences()
    for part in key.split("."):
        found = found[part]
    return {lang: found[lang] for lang in LANGS}


@cache
def _sentences() -> dict[str, Any]:
    return {key: value for file in (PATTERNS / "wording").glob("*.toml") for key, value in rtoml.load(file).items()}


@cache
def _parts(template: str) -> list[str]:
    return _PLACEHOLDER.split(template)


def has_values(template: str, values: Values) -> bool:
    return all(name in values for name in _parts(template)[1::2])


def fill(template: str, values: Values, lang: Lang) -> str:
    parts = _parts(template).copy()
    for index in range(1, len(parts), 2):
        value = values.get(parts[index], "…")
        parts[index] = value[lang] if isinstance(value, dict) else str(value)
    text = "".join(parts)
    return text[0].upper() + text[1:] if template.startswith("{") and text.startswith("the ") else text


@cache
def _fixed(key: str) -> Text:
    return {lang: fill(_template(key)[lang], {}, lang) for lang in LANGS}


def say(key: str, values: Values | None = None, /, **more: "str | int | Text") -> Text:
    if not values and not more:
        return _fixed(key)
    template, values = _template(key), {**values, **more} if values and more else values or more
    return {lang: fill(template[lang], values, lang) for lang in LANGS}


def translated(english: str, table: str, lang: Lang) -> str:
    """A sentence that was made before the language was known, by the first of a list of templates that fits it."""
    for template in _sentences()[table] if lang != "en" else ():
        parts = _parts(template["en"])
        pattern = "".join(f"(?P<{part}>.*)" if index % 2 else re.escape(part) for index, part in enumerate(parts))
        if match := re.fullmatch(pattern, english, re.DOTALL):
            return fill(template[lang], match.groupdict(), lang)
    return english
