"""Looks for a message on which a pattern is slow.

A pattern backtracks when a stretch of text can be divided among its repeats in many ways and what follows then
fails. So each probe follows an example up to some point, repeats a piece there, and ends wrongly.
"""

import re
from collections.abc import Iterator, Sequence
from time import perf_counter

from msgspec import Struct

from analyzer.signatures.schema import Signature
from analyzer.signatures.searching import search_within

LONGEST_MESSAGE = 2000
# On the longest message a quadratic pattern such as `\S+ failed` takes up to 0.1 s, and a cubic one seconds.
LIMIT_SECONDS = 0.5
# Probes are tried short first. Even a quartic pattern that passes here stays under the limit at full length.
SCREEN_LENGTH = 500
SCREEN_SECONDS = LIMIT_SECONDS / 256
MAX_TOKENS = 60

_TOKEN = re.compile(r"\w+|\W")
_SYNTAX = re.compile(r"\\\w|\(\?(?:P?<\w+>|[a-z]*[:)])|\{[\d,]+\}")
_LITERAL = re.compile(r"(?:\\\W|[^\\|()\[\]?*+.^$])+")
_ATOM = r"(?:\\.|\[(?:\\.|[^\]\\])+\]|[^\\\[()|?*+{])"
_OPTIONAL = rf"(?:{_ATOM}[?*]\??)*"
_NESTED = re.compile(rf"(?<!\\)\((?:\?:|\?P?<\w+>)?{_OPTIONAL}{_ATOM}[+*]\??{_OPTIONAL}\)(?:[+*]|\{{\d*,\}})(?!\+)")


class Probe(Struct, frozen=True):
    start: str
    piece: str
    end: str

    def text(self, length: int) -> str:
        return self.start + self.piece * (length // len(self.piece)) + self.end


def nested_repeat(pattern: str) -> str | None:
    """A repeated group that is itself one repeat, such as `(\\w+ ?)+`.

    How slow it is depends on what the engine happens to optimise, so it is refused on sight.
    """
    match = _NESTED.search(pattern)
    return match[0] if match else None


def slow_probe(signature: Signature, matched: Sequence[str]) -> Probe | None:
    """A probe that exceeds the limit. `matched` holds what the pattern matched in its examples."""
    for probe in dict.fromkeys(_probes(signature, matched)):
        started = perf_counter()
        search_within(signature.pattern, probe.text(SCREEN_LENGTH), LIMIT_SECONDS)
        if perf_counter() - started > SCREEN_SECONDS:
            text = probe.text(LONGEST_MESSAGE - len(probe.start) - len(probe.end))
            if all(search_within(signature.pattern, text, LIMIT_SECONDS)[1] >= LIMIT_SECONDS for _ in range(2)):
                return probe
    return None


def _probes(signature: Signature, matched: Sequence[str]) -> Iterator[Probe]:
    # `regex` gives up at once on a text that lacks a required literal, so the ending shows the pattern's own.
    words = [word.replace("\\", "") for word in _LITERAL.findall(_SYNTAX.sub("|", signature.pattern))]
    end = ("\0! " + "\0".join([*signature.anchors, *reversed(words)]))[:400] + "\0"
    pieces = dict.fromkeys(["a", "A", "0", " ", "a ", "0,", *(word for word in words if 0 < len(word) < 4)])
    for start in ("", *signature.anchors[:3], *(text[:400] for text in matched[:1])):
        for piece in pieces:
            yield Probe(start, piece, end)
    for text in matched:
        tokens = _TOKEN.findall(text[:400])[:MAX_TOKENS]
        for index, token in enumerate(tokens):
            before = "".join(tokens[:index])
            yield Probe(before, token, end)
            yield Probe(before, token[0], end)
            yield Probe(before, "".join(tokens[index : index + 2]), end)
            yield Probe("", before + token, "\0")
