"""Runs a pattern under a limit, so that no signature can hang an analysis."""

import re
from functools import cache
from math import prod
from time import thread_time

import regex

# `regex` writes a repeat out its minimum number of times, and compiling has no timeout.
MAX_UNROLLED = 100_000


@cache
def compiled(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern)


@cache
def compiled_built_in(pattern: str) -> "re.Pattern[str] | regex.Pattern[str]":
    """Ours are checked for backtracking and need no limit. `re` is some three times as fast, but knows less syntax."""
    try:
        return re.compile(pattern)
    except re.error:
        return compiled(pattern)


def why_not_compilable(pattern: str) -> str | None:
    repeats = [(bool(group), int(count) or 1) for group, count in regex.findall(r"(\))?\{(\d{1,20})[,}]", pattern)]
    of_groups = prod(count for of_group, count in repeats if of_group)
    if of_groups * max((count for of_group, count in repeats if not of_group), default=1) > MAX_UNROLLED:
        return f"its repeat counts multiply to more than {MAX_UNROLLED:,}"
    try:
        compiled(pattern)
    except (regex.error, RecursionError, ValueError, KeyError) as error:
        return str(error)
    return None


def search_within(pattern: str, text: str, seconds: float) -> tuple[regex.Match[str] | None, float]:
    """The match, and the processor time that it took. A search that was cut off took at least `seconds`.

    `regex`'s own timeout also runs while other work has the processor. A search that was only kept waiting is
    tried again, so that a busy machine gives the same result as an idle one.
    """
    expression, timeout = compiled(pattern), seconds * 1.5
    while True:
        start = thread_time()
        try:
            return expression.search(text, timeout=timeout), thread_time() - start
        except MemoryError:  # endless recursion, as in (?R)
            return None, seconds
        except TimeoutError:
            if (spent := thread_time() - start) >= seconds:
                return None, spent
            timeout *= 2


class Allowance:
    """The processor time that one signature may still spend.

    Each message adds far more than a sound pattern needs. A signature that runs out is from then on tried only on
    messages under half the length of the one that stopped it. So it can run out a dozen times at most, and a pattern
    that is slow on long lines alone goes on matching ordinary ones.
    """

    FULL = 1.0
    PER_MESSAGE = 0.0002
    AFTER_RUNNING_OUT = 0.2

    def __init__(self) -> None:
        self.seconds = self.FULL
        self.longest: int | None = None

    def search(self, pattern: str, message: str) -> regex.Match[str] | None:
        if self.longest is not None and len(message) > self.longest:
            return None
        self.seconds = min(self.seconds + self.PER_MESSAGE, self.FULL)
        match, spent = search_within(pattern, message, self.seconds)
        self.seconds -= spent
        if self.seconds <= 0:
            self.seconds, self.longest = self.AFTER_RUNNING_OUT, len(message) // 2
        return match
