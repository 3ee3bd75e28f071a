"""Which operator a test is about, and by which layer it reaches it."""

import re
from collections.abc import Iterable
from functools import lru_cache

from analyzer.harnesses.suites.knowledge import knowledge, pattern_of
from analyzer.knowledge.operators import is_auxiliary, kernel_operator, same_operator
from analyzer.records import lazy
from analyzer.records.entries import Entry
from analyzer.records.tests import Layer, Test

MAX_WORDS = 12
MAX_ENTRIES = 50  # of a failure, that are searched for its operator

_WORD = lazy.pattern(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+(?:\d+[a-z]?(?![a-z]))?|\d+")
_SEPARATOR = lazy.pattern(r"::|\.py\b|\.")
API = lazy.pattern(r"\b(aclnn[A-Z][A-Za-z\d]*?)(?:GetWorkspaceSize)?(?![A-Za-z\d])")
_KERNEL = lazy.pattern(r"fault kernel_name=([^\s,]{1,300})")


def add_operator(test: Test, program: str) -> None:
    """The operator is stated only where the failure names one that the test is named after."""
    test.operator_is_inferred = True
    path, names = test.name.partition("[")[0], _names(test)
    test.likely_operator = "_".join(names[0]) if names else None
    test.layer = _layer(f"{program} {test.program or ''} {path}") or _layer(test.source or "")
    entries = (entry for each in test.failures for entry in (*each.entries, *each.plog)[:MAX_ENTRIES])
    if not (own := next((each for each in subjects_in(entries) if is_named_after(test, each)), None)):
        return
    is_api = own.startswith("aclnn")
    test.api, test.operator = (own, None) if is_api else (None, own)
    test.layer = test.layer or ("framework" if _is_python(test) else "aclnn" if is_api else "kernel")


def subjects_in(entries: Iterable[Entry]) -> list[str]:
    """The APIs that they name, and then the operators of their kernels."""
    text = "\n".join(f"{entry.message} {entry.origin}" for entry in entries)
    return list(dict.fromkeys([*API.findall(text), *map(kernel_operator, _KERNEL.findall(text))]))


def is_named_after(test: Test, operator: str) -> bool:
    return any(_starts_with(words, operator) for words in _names(test))


def _is_python(test: Test) -> bool:
    return "::" in test.name.partition("[")[0] or test.harness in ("pytest", "unittest")


def _names(test: Test) -> list[tuple[str, ...]]:
    return _names_in(test.name.partition("[")[0], _is_python(test))


@lru_cache(maxsize=4096)
def _names_in(path: str, is_python: bool) -> list[tuple[str, ...]]:
    return [words for part in _parts(path, is_python) if (words := _words(part))]


def _parts(path: str, is_python: bool) -> list[str]:
    """The likeliest to name the operator first: a Python test's function, or a GoogleTest's suite."""
    if is_python:
        parts = [part.rpartition("/")[2] for part in _SEPARATOR.split(path) if part][::-1][:3]
        is_one_operator = _layer(path) and len(parts) > 1 and _words(parts[-1])
        return [parts[-1], *parts[:-1]] if is_one_operator and "::" in path else parts
    suite, _, name = path.partition(".")
    return [*[part for part in suite.split("/") if not part.isdecimal()][-1:], name]


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    """From the first word that may be an operator's to the first after it that cannot."""
    words: list[str] = []
    for word in _WORD.findall(name[:200]):
        if not pattern_of("filler").fullmatch(word.lower()):
            words.append(word.lower())
        elif words:
            break
    return tuple(words[:MAX_WORDS])


@lru_cache(maxsize=4096)
def _layer(place: str) -> Layer | None:
    layers: dict[Layer, str] = knowledge()["layers"]
    return next((layer for layer, pattern in layers.items() if re.search(pattern, place[:1000])), None)


@lru_cache(maxsize=4096)
def _starts_with(words: tuple[str, ...], operator: str) -> bool:
    """Any test may copy or cast, so only a test of nothing else is one of those."""
    counts = [len(words)] if is_auxiliary(operator) else range(1, len(words) + 1)
    return any(same_operator("_".join(words[:count]), operator) for count in counts)
