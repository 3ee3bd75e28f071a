"""Matches messages against the loaded signatures."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import regex
from ahocorasick_rs import AhoCorasick, Implementation

from analyzer.records.errors import TriageError
from analyzer.signatures.loading import BUILT_IN, Place, SignatureError, read_file, signature_files
from analyzer.signatures.schema import Signature
from analyzer.signatures.searching import Allowance, compiled_built_in, why_not_compilable


class Match(NamedTuple):
    signature: Signature
    facts: dict[str, str]
    start: int
    end: int


class Library:
    def __init__(self, signatures: Iterable[tuple[Place, Signature]], digest: str = "") -> None:
        """A later signature replaces an earlier one of the same id."""
        self.digest = digest
        self.places: dict[str, Place] = {}
        self.signatures: dict[str, Signature] = {}
        for place, signature in signatures:
            self.places[signature.id], self.signatures[signature.id] = place, signature
        teams_files = {file for file in {place.file for place in self.places.values()} if BUILT_IN not in file.parents}
        self.of_team = {name for name, place in self.places.items() if place.file in teams_files}
        # Signatures that ran out of time, and so were not tried on every message.
        self.too_slow: set[str] = set()
        self._allowances: dict[str, Allowance] = defaultdict(Allowance)
        by_anchor = defaultdict(list)
        for signature in self.signatures.values():
            for anchor in signature.anchors:
                by_anchor[anchor.lower()].append(signature.id)
        self._ids_by_anchor = list(by_anchor.values())
        exact = {name for name, signature in self.signatures.items() if signature.cause and not signature.is_broad}
        self._is_exact = [not exact.isdisjoint(names) for names in self._ids_by_anchor]
        self._anchors = AhoCorasick(list(by_anchor), implementation=Implementation.ContiguousNFA)

    def matches(self, message: str) -> list[Match]:
        """Every signature that fires on the message, the winner first."""
        hits = self._anchors.find_matches_as_indexes(message.lower(), overlapping=True)
        found = []
        for name in {name for anchor, _, _ in hits for name in self._ids_by_anchor[anchor]}:
            signature = self.signatures[name]
            if match := self._search(signature, message):
                facts = {group: value for group, value in match.groupdict().items() if value}
                found.append(Match(signature, facts, *match.span()))
        found.sort(key=lambda match: (-match.signature.precedence, match.start - match.end, match.signature.id))
        return found

    def _search(self, signature: Signature, message: str) -> "re.Match[str] | regex.Match[str] | None":
        if signature.id not in self.of_team:
            return compiled_built_in(signature.pattern).search(message)
        allowance = self._allowances[signature.id]
        match = allowance.search(signature.pattern, message)
        if allowance.longest is not None and signature.id not in self.too_slow:
            self._report_too_slow(signature.id)
        return match

    def may_match_exactly(self, message: str) -> bool:
        """Whether it holds an anchor of a signature that names the cause of one message. Far quicker than matching."""
        hits = self._anchors.find_matches_as_indexes(message.lower(), overlapping=True)
        return any(self._is_exact[anchor] for anchor, _, _ in hits)

    def winner(self, message: str) -> Signature | None:
        found = self.matches(message)
        return found[0].signature if found else None

    def meaning(self, message: str) -> tuple[str, ...]:
        """Equal for two messages that every signature reads alike."""
        return tuple(match.signature.id for match in self.matches(message))

    def _report_too_slow(self, name: str) -> None:
        import logging

        self.too_slow.add(name)
        logging.getLogger("cann-triage").warning(
            "%s: %s backtracks too long and is skipped on long messages; see `patterns check`", self.places[name], name
        )


def load_library(extra_folders: Sequence[Path] = ()) -> Library:
    """The built-in signatures, then those of each extra folder."""
    loaded, digest = [], hashlib.sha256()
    for folder in (BUILT_IN, *extra_folders):
        for file in signature_files(folder):
            for item in read_file(file, is_checked=folder is BUILT_IN):
                if isinstance(item, TriageError):
                    raise item
                if folder is not BUILT_IN:
                    _require_compilable(*item)
                loaded.append(item)
            digest.update(file.read_bytes())
    return Library(loaded, digest.hexdigest()[:16])


def _require_compilable(place: Place, signature: Signature) -> None:
    if problem := why_not_compilable(signature.pattern):
        raise SignatureError(place.file, place.line("pattern"), f"pattern: {problem}")
