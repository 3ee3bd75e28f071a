"""Tells whether two names, of a torch function, an aclnn API or a kernel, mean one operator."""

import re
from functools import cache, lru_cache
from typing import Any

import rtoml

from analyzer.records import lazy
from analyzer.records.entries import Entry
from analyzer.records.paths import PATTERNS

_NAMESPACE = lazy.pattern(
    r"^(?:.*?\b(?:aten|npu|prims)(?:\.|::))?(?:(?:torch\w*|nn|functional|Tensor|ops|tf|linalg|special|fft)\.)*"
)
_DECORATION = lazy.pattern(r"^(?:aclnn(?:Inner)?(?:Inplace)?|_*npu_|te_)|GetWorkspaceSize$")
_WORD = lazy.pattern(r"[Vv]\d+$|[A-Z]?[a-z\d]+|[A-Z]+(?![a-z])")
_NAME_WORD = lazy.pattern(r"e2e|end2end|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_INSTALLED = lazy.pattern(r"(?:site|dist)-packages/|/lib/python|^<")
_HASH_OR_NUMBER = lazy.pattern(r"-?\d+|[0-9a-f]{12,}")
_CONVENTIONAL_NAME = lazy.pattern(r"([A-Za-z][A-Za-z\d]+)_.*\d")
_CAPITALISED = lazy.pattern(r"(?:(?<![A-Za-z])|(?<=[a-z]4)|(?<=[a-z]For))(?=([A-Z][A-Za-z\d]+))")


@cache
def _knowledge() -> dict[str, Any]:
    return rtoml.load(PATTERNS / "operators.toml")


@lru_cache(maxsize=4096)
def operator_name(api: str) -> str:
    """As tickets write it: torch.real and aclnnReal are both Real."""
    dotted = _NAMESPACE.sub("", api).split(".")
    name = dotted[0] if "aten" in api or dotted[-1] in ("default", "out") else dotted[-1]
    return "".join(word[:1].upper() + word[1:] for word in _DECORATION.sub("", name).split("_")) or api


def operator_in_case_name(name: str) -> str | None:
    """Cases are usually named like aclnnReal_L1_003 or add_fp16_01."""
    match = _CONVENTIONAL_NAME.fullmatch(name)
    return match[1] if match else None


def kernel_operator(kernel: str) -> str:
    """2_0_11_GatherV2 and GatherV2_7869a97190b9_high_performance_10 are both GatherV2."""
    parts = kernel.rpartition("/")[2].removeprefix("te_").split("_")
    if capitalised := [part for part in parts if part[:1].isupper()]:
        return capitalised[0].removesuffix("AiCore").removesuffix("AiCpu")
    while parts and _HASH_OR_NUMBER.fullmatch(parts[0]):
        del parts[0]
    end = next((index for index, part in enumerate(parts) if _HASH_OR_NUMBER.fullmatch(part)), len(parts))
    return "_".join(parts[:end]) or kernel


@lru_cache(maxsize=4096)
def _stems(name: str) -> frozenset[str]:
    """The name with each run of its suffixes taken off, and the families of those."""
    stem = "".join(_WORD.findall(operator_name(name[:200]))).lower()
    stem = re.sub("^arc(?=sin|cos|tan)", "a", stem)
    stems = {stem}
    ending = re.compile(rf"(?<=\w\w)(?:v?\d+|[ds]|{'|'.join(_knowledge()['suffixes'])})$")
    while (shorter := ending.sub("", stem)) != stem:
        stems.add(stem := shorter)
    return frozenset(stems.union(*(family for family in _knowledge()["families"] if not stems.isdisjoint(family))))


def same_operator(one: str, other: str) -> bool:
    return not _stems(one).isdisjoint(_stems(other))


def mentions(text: str, operator: str) -> bool:
    """Whether a line of CANN's names the operator, as in `op[Add]` or `Tiling4Add`."""
    return any(same_operator(word, operator) for word in _CAPITALISED.findall(text[:500]))


def moves_data(name: str) -> bool:
    return not _stems(name).isdisjoint(_knowledge()["moves_data"])


def is_auxiliary(name: str) -> bool:
    return not _stems(name).isdisjoint(_knowledge()["auxiliary"])


@lru_cache(maxsize=1024)
def shows_tracing(message: str) -> bool:
    return any(words in message for words in _knowledge()["tracing_words"])


@lru_cache(maxsize=4096)
def _activity(origin: str, place: str) -> str | None:
    frame = f"{origin.rpartition(' ')[0]} {place.rpartition(':')[0]}"
    patterns: dict[str, str] = _knowledge()["frames"]
    return next((activity for activity, pattern in patterns.items() if re.search(pattern, frame)), None)


def activity_of(frame: Entry) -> str | None:
    """A key of the `frames` table."""
    return _activity(frame.origin, frame.message)


@lru_cache(maxsize=4096)
def _has_word(name: str, words: str) -> bool:
    return bool(re.search(rf"(?x)\b(?:{words})\b", " ".join(_NAME_WORD.findall(name[:500])).lower()))


@lru_cache(maxsize=4096)
def tests_one_operator(test: str) -> bool:
    """By its id, without parameters. The folders above its file can only speak against it."""
    knowledge, own = _knowledge(), test.rpartition("/")[2] if "::" in test else test
    if _has_word(test, knowledge["not_one_operator"]):
        return False
    empty = "|".join([knowledge["empty"], *(family[0] for family in knowledge["families"])])
    return _has_word(own, knowledge["one_operator"]) or not _has_word(own, rf"(?!(?:{empty})\b)\w+")


def computes_golden(frames: tuple[Entry, ...]) -> Entry | None:
    """The innermost of a test's own frames that says what it does, if that is to compute the golden."""
    golden = _knowledge()["golden"]
    for frame in reversed(frames):
        function, _, file = frame.origin.rpartition(" ")
        if _uses_device(frame):
            return None
        if _INSTALLED.search(frame.message):
            continue
        if _has_word(function, golden["other_words"]):
            return None
        if _has_word(function, golden["words"]):
            return frame
        if _has_word(file, golden["words"]) and not _has_word(file, golden["other_words"]):
            return frame
    return None


def _uses_device(frame: Entry) -> bool:
    is_installed = _INSTALLED.search(frame.message)
    place = frame.message[is_installed.end() :] if is_installed else frame.source.message if frame.source else ""
    return _has_word(place, "npu|torchair|aclnn")
