"""Recognises the lines that say how a job, or a step of it, went. `patterns/closing.toml` has them."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache
from typing import Literal, get_args

import msgspec
import rtoml
from ahocorasick_rs import AhoCorasick, Implementation

from analyzer.records.paths import PATTERNS

Failed = Literal["job_failed", "test_failed", "not_started", "not_built", "step_failed"]
Well = Literal["job_passed", "finished", "passed", "working", "recovering", "done"]
Says = Literal[Failed, Well, "optional", "stopping", "orphaned"]
FAILED: tuple[Says, ...] = get_args(Failed)
MAX_LENGTH = 600  # a longer line is cut


class Rule(msgspec.Struct, forbid_unknown_fields=True):
    says: Says
    anchors: list[str]
    pattern: str
    examples: list[str]
    near_misses: list[str]


@cache
def rules() -> list[Rule]:
    return msgspec.convert(rtoml.load(PATTERNS / "closing.toml")["line"], list[Rule])


def anchors_of(kinds: Collection[Says]) -> list[str]:
    return [anchor for rule in rules() if rule.says in kinds for anchor in rule.anchors]


@cache
def _finder(kinds: tuple[Says, ...]) -> tuple[AhoCorasick, list[list[int]]]:
    by_anchor = defaultdict(list)
    for index, rule in enumerate(rules()):
        for anchor in rule.anchors if rule.says in kinds else ():
            by_anchor[anchor].append(index)
    return AhoCorasick(list(by_anchor), implementation=Implementation.ContiguousNFA), list(by_anchor.values())


def has_anchor(line: str, kinds: tuple[Says, ...]) -> bool:
    return bool(_finder(kinds)[0].find_matches_as_indexes(line.lower()))


def read_closing(message: str, kinds: tuple[Says, ...]) -> tuple[Says, re.Match[str]] | None:
    """By the first rule of these kinds that fits."""
    finder, indexes = _finder(kinds)
    message = message[:MAX_LENGTH]
    if hits := finder.find_matches_as_indexes(message.lower(), overlapping=True):
        for index in sorted({index for anchor, _, _ in hits for index in indexes[anchor]}):
            if match := re.search(rules()[index].pattern, message):
                return rules()[index].says, match
    return None
