"""Matches messages against the loaded signatures."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import regex
from ahocorasick_rs import AhoCorasick, Implementation

from analyzer.records.errors import TriageError
from analyzer.signatures.loading import BUILT_IN, Place, read_file, signature_files
from analyzer.signatures.schema import Signature

MATCH_SECONDS = 1.0


@dataclass(frozen=True, slots=True)
class Match:
    signature: Signature
    facts: dict[str, str]
    start: int
    end: int


@cache
def compiled(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern)


class Library:
    def __init__(self, signatures: Iterable[tuple[Place, Signature]], digest: str = "") -> None:
        """A later signature replaces an earlier one of the same id."""
        self.digest = digest
        self.places: dict[str, Place] = {}
        self.signatures: dict[str, Signature] = {}
        for place, signature in signatures:
            self.places[signature.id], self.signatures[signature.id] = place, signature
        by_anchor = defaultdict(list)
        for signature in self.signatures.values():
            for anchor in signature.anchors:
                by_anchor[anchor.lower()].append(signature.id)
        self._ids_by_anchor = list(by_anchor.values())
        self._anchors = AhoCorasick(list(by_anchor), implementation=Implementation.ContiguousNFA)

    def matches(self, message: str) -> list[Match]:
        """Every signature that fires on the message, the winner first."""
        hits = self._anchors.find_matches_as_indexes(message.lower(), overlapping=True)
        found = []
        for name in {name for anchor, _, _ in hits for name in self._ids_by_anchor[anchor]}:
            signature = self.signatures[name]
            try:
                match = compiled(signature.pattern).search(message, timeout=MATCH_SECONDS)
            except TimeoutError:
                raise TriageError(f"{self.places[name]}: {name} backtracks too long; see `patterns check`") from None
            if match:
                facts = {group: value for group, value in match.groupdict().items() if value}
                found.append(Match(signature, facts, *match.span()))
        found.sort(key=lambda match: (-match.signature.precedence, match.start - match.end, match.signature.id))
        return found


def load_library(extra_folders: Sequence[Path] = ()) -> Library:
    """The built-in signatures, then those of each extra folder."""
    loaded, digest = [], hashlib.sha256()
    for folder in (BUILT_IN, *extra_folders):
        for file in signature_files(folder):
            for item in read_file(file):
                if isinstance(item, TriageError):
                    raise item
                if folder is not BUILT_IN:
                    _require_compilable(*item)
                loaded.append(item)
            digest.update(file.read_bytes())
    return Library(loaded, digest.hexdigest()[:16])


def _require_compilable(place: Place, signature: Signature) -> None:
    try:
        compiled(signature.pattern)
    except regex.error as error:
        raise TriageError(f"{place}: pattern: {error}") from None
