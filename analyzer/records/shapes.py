"""Reduces a message to what stays the same when it is printed again."""

from functools import lru_cache

from analyzer.records import lazy

_VARYING = lazy.pattern(
    r"^(?:\[[^\]]*\] Error: |[\w.]+(?:Error|Exception): |[\w/]*\(?E[0-9A-Z]\d{4}\)?: "
    r"|errno\[\d+\] |OpName: ?\[[^\]]*\] ?"
    r"|\w+ \w+ execution failed: )+|\S*/\S+/\S*"
    r"|\b0x[0-9a-fA-F]+|\b[0-9a-f]*\d[0-9a-f]*\b|_[0-9a-f]*\d[0-9a-f]*(?![a-z])"
)
_NOT_WORDS = lazy.pattern(r"[\W_]+")


@lru_cache(maxsize=1024)
def shape_of(message: str) -> str:
    """The message without its label, numbers, addresses and paths. It enters fingerprints, so it must not change."""
    return _NOT_WORDS.sub(" ", _VARYING.sub(" ", message[:400])).strip().lower()
