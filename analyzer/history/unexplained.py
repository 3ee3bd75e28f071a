"""Clusters the failures that nothing explains, and drafts a signature for each cluster."""

import json
import re
from collections import defaultdict
from hashlib import sha256
from itertools import groupby

import pandas as pd
from msgspec import Struct

from analyzer.history.frames import History, most_frequent
from analyzer.history.tokens import Token, tokens
from analyzer.records.masking import MASK
from analyzer.signatures.library import load_library

_READ_TOKENS = 60  # a reason comes early, and a pattern should stay short enough to edit
_MAY_DIFFER = 0.25  # the share of words in which two messages of a cluster may differ
_COMPARED = 50  # a message is compared with this many of the most frequent clusters that are built like it
_VARYING = {
    "space": r"\s+",
    "list": r"[\[(][-\d, ]{1,200}[\])]",
    "value": r"[\w./+-]{1,400}",
    "word": r"[\w.+-]{1,200}",
    "masked": r".{1,400}",
}
_DRAFT = """\
# A draft (failures: {count}). Set the id, cause, summary and advice, then run `cann-triage patterns check`.
[[signature]]
id = "draft.{id}"
component = "unknown"
cause = "unknown"
specificity = {specificity}
anchors = [{anchor}]
pattern = {pattern}
summary.en = "A failure that has been seen before, and is not explained yet."
summary.zh = "曾经出现过、尚未查明原因的失败。"
advice.en = ["Find its cause, and complete this signature."]
advice.zh = ["请查明原因，并补全此特征。"]
examples = [{examples}]
near_misses = [{near_miss}]
"""


class _Cluster(Struct):
    tokens: list[Token]  # of its most frequent message
    varying: set[int] = set()  # the places of words that differ
    messages: list[str] = []

    def take(self, message: str, parts: list[Token]) -> bool:
        differing = self.varying | {n for n, part in enumerate(parts) if part.fixed != self.tokens[n].fixed}
        if len(differing) > _MAY_DIFFER * sum(part.kind == "word" for part in parts):
            return False
        self.varying = differing
        self.messages.append(message)
        return True

    def is_fixed(self, place: int) -> bool:
        return self.tokens[place].kind in ("word", "other") and place not in self.varying

    def template(self) -> str:
        shown = (part.text if self.is_fixed(n) or part.kind == "space" else "<*>" for n, part in enumerate(self.tokens))
        return "".join(shown).strip()

    def draft(self, count: int, specificity: int) -> str | None:
        """None if the messages share no words to match."""
        places = [n for n in range(len(self.tokens)) if self.is_fixed(n)]
        stretches = groupby(enumerate(self.tokens), lambda item: self.is_fixed(item[0]) or item[1].text == " ")
        literals = ["".join(part.text for _, part in items).strip() for fixed, items in stretches if fixed]
        shared = (text for text in [*literals, *(self.tokens[n].text for n in places)] if self._all_hold(text))
        anchor = max(shared, key=len, default="")[:60].strip()
        if not re.search(r"[^\W\d]{2}", anchor):
            return None
        pieces = (
            _escaped(part.text) if self.is_fixed(n) else _VARYING[part.kind]
            for n, part in enumerate(self.tokens)
            if places[0] <= n <= places[-1]
        )
        pattern = "".join(pieces)
        # The first message, cut short before the last thing that the pattern asks for.
        near_miss = "".join(part.text for part in self.tokens[: places[-1]]) + self.tokens[places[-1]].text[:-1]
        return _DRAFT.format(
            count=count,
            id=sha256(pattern.encode()).hexdigest()[:8],
            specificity=specificity,
            anchor=_toml(anchor),
            pattern=_toml(pattern),
            examples=", ".join(map(_toml, self.messages[:3])),
            near_miss=_toml(near_miss),
        )

    def _all_hold(self, text: str) -> bool:
        return all(text in message for message in self.messages)


def _escaped(text: str) -> str:
    return re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)


def _toml(text: str) -> str:
    if "\\" in text and "'" not in text and text.isprintable():
        return f"'{text}'"
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _parts(message: str) -> list[Token]:
    """A mask is a value: signatures are matched against the log, which has the secret in its place."""
    parts: list[Token] = []
    for part in tokens(message):
        parts.append(part)
        if [last.text for last in parts[-len(MASK) :]] == list(MASK):
            parts[-len(MASK) :] = [Token("masked", MASK)]
    return parts


def _clustered(messages: list[str]) -> list[_Cluster]:
    """`messages` come most frequent first."""
    by_build: dict[tuple[str, ...], list[_Cluster]] = defaultdict(list)
    by_text: dict[tuple[str, ...], _Cluster] = {}
    for message in messages:
        parts = _parts(message)[:_READ_TOKENS]
        text = tuple(part.fixed for part in parts)
        # Only words may differ, and not the first: it is often the exception's type.
        rivals = by_build[(*text[:1], *("" if part.kind == "word" else part.fixed for part in parts))]
        candidates = [by_text[text]] if text in by_text else rivals[:_COMPARED]
        if not (home := next((cluster for cluster in candidates if cluster.take(message, parts)), None)):
            rivals.append(home := _Cluster(parts, messages=[message]))
        by_text[text] = home
    return [cluster for rivals in by_build.values() for cluster in rivals]


def unknown(history: History, guessed: bool = False) -> pd.DataFrame:
    """With `guessed`, also the failures whose cause no signature backs."""
    columns = ["count", "runs", "cases", "last_seen", "template", "example", "operators", "fingerprints", "draft"]
    findings = history.findings
    findings = findings[findings["caused_by"].isna()]
    # Wrong values are read from ttk's comparison, which needs no signature.
    is_guess = findings["signature"].isna() & ~findings["cause"].isin(("precision_mismatch", "nondeterminism"))
    findings = findings[(findings["cause"] == "unknown") | (guessed & is_guess)]
    if findings.empty:
        return pd.DataFrame(columns=columns)
    frequent = findings.groupby("message").size().sort_values(ascending=False, kind="stable")
    clusters = _clustered(frequent.index.tolist())
    homes = {message: number for number, cluster in enumerate(clusters) for message in cluster.messages}
    findings = findings.assign(cluster=findings["message"].map(homes))
    table = findings.groupby("cluster").agg(
        count=("order", "size"), runs=("order", "nunique"), cases=("case_id", "nunique"), last=("order", "max")
    )
    library = load_library()
    # A draft has to win its own examples from the wrappers and broad signatures that match them today.
    rivals = (
        [match.signature.precedence for text in c.messages[:3] for match in library.matches(text)] for c in clusters
    )
    specificities = [min(99, max([49, *precedences]) + 1) for precedences in rivals]
    table = table.assign(
        last_seen=history.of_runs(table["last"], "time"),
        template=[cluster.template() for cluster in clusters],
        example=[cluster.messages[0] for cluster in clusters],
        operators=most_frequent(findings, "cluster", "operator"),
        fingerprints=most_frequent(findings, "cluster", "fingerprint"),
        draft=pd.Series(map(_Cluster.draft, clusters, table["count"], specificities)),
    )
    return table.sort_values(["count", "template"], ascending=[False, True])[columns]
