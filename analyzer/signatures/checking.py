"""Validates folders of signatures: each by itself, then against the others and the built-in ones."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

import regex
from msgspec import Struct

from analyzer.signatures.backtracking import LIMIT_SECONDS, nested_repeat, slow_probe
from analyzer.signatures.library import Library
from analyzer.signatures.loading import BUILT_IN, Place, SignatureError, read_file, signature_files
from analyzer.signatures.schema import Signature
from analyzer.signatures.searching import compiled, search_within, why_not_compilable

Severity = Literal["error", "warning"]
MessagesIn = Callable[[str], list[str]]

ALWAYS_KNOWN = frozenset({"api", "op", "kernel"})
_PLACEHOLDER = re.compile(r"(?<!\$)\{([A-Za-z_]\w*)\}", re.ASCII)


class Problem(Struct, frozen=True, order=True):
    file: str
    line: int
    severity: Severity
    check: str
    signature: str
    message: str


class CheckResult(Struct, frozen=True):
    signatures: int
    problems: list[Problem]

    def count(self, severity: Severity) -> int:
        return sum(problem.severity == severity for problem in self.problems)


class _Entry(Struct, frozen=True):
    place: Place
    signature: Signature
    layer: Path  # an id may repeat only across layers: the built-in signatures, and each extra folder
    checked: bool

    def problem(self, check: str, key: str, message: str, value: str = "", severity: Severity = "error") -> Problem:
        return Problem(str(self.place.file), self.place.line(key, value), severity, check, self.signature.id, message)


class _TooSlow(Exception):
    """The pattern ran out of time on the text in args[0]."""


def check(folders: Sequence[Path], messages_in: MessagesIn) -> CheckResult:
    """Check the folders, or the built-in signatures if there is none. `messages_in` parses a pasted log line."""
    messages_in = cache(messages_in)
    entries, problems = _read(folders or [BUILT_IN])
    problems += _duplicates(entries)
    usable = []
    for entry in entries:
        own = list(_check_alone(entry, messages_in)) if entry.checked else []
        problems += own
        if not any(problem.check in ("pattern", "backtracking") for problem in own):
            usable.append(entry)
    problems += _hidden(usable, messages_in)
    return CheckResult(sum(entry.checked for entry in entries), sorted(set(problems)))


def _read(folders: Sequence[Path]) -> tuple[list[_Entry], list[Problem]]:
    asked = {file.resolve(): (file, folder) for folder in folders for file in signature_files(folder)}
    built_in = {file.resolve(): (file, BUILT_IN) for file in signature_files(BUILT_IN)}
    entries, problems = [], []
    for real, (file, folder) in (built_in | asked).items():
        items = list(read_file(file))
        if not items and real in asked:
            problems.append(Problem(str(file), 1, "warning", "schema", "", "the file holds no signature"))
        for item in items:
            if isinstance(item, tuple):
                entries.append(_Entry(*item, layer=BUILT_IN if real in built_in else folder, checked=real in asked))
            elif isinstance(item, SignatureError) and real in asked:
                problems.append(Problem(str(file), item.line, "error", "schema", "", item.problem))
    return entries, problems


def _duplicates(entries: list[_Entry]) -> Iterator[Problem]:
    latest: dict[str, _Entry] = {}
    for entry in entries:
        earlier, latest[entry.signature.id] = latest.get(entry.signature.id), entry
        if earlier is None or not (entry.checked or earlier.checked):
            continue
        if earlier.layer == entry.layer:
            yield entry.problem("duplicate", "id", f"duplicate id: also at {earlier.place}")
        elif earlier.layer != BUILT_IN:
            yield entry.problem("duplicate", "id", f"replaces the one at {earlier.place}", severity="warning")


def _check_alone(entry: _Entry, messages_in: MessagesIn) -> Iterator[Problem]:
    signature = entry.signature
    if reason := why_not_compilable(signature.pattern):
        yield entry.problem("pattern", "pattern", f"the pattern does not compile: {reason}")
        return
    yield from _check_names(entry)
    if nested := nested_repeat(signature.pattern):
        message = f"the pattern backtracks badly: {nested} repeats a repeat; use one character class, as in [\\w ]+"
        yield entry.problem("backtracking", "pattern", message)
        return
    try:
        yield from _check_examples(entry, messages_in)
        yield from _check_near_misses(entry, messages_in)
        matched = [m[0] for text in signature.examples if (m := _first_match(signature, [text, *messages_in(text)]))]
        if not (probe := slow_probe(signature, matched)):
            return
        slow_on = f"{_quoted(probe.start)} followed by many {_quoted(probe.piece)}"
    except _TooSlow as error:
        slow_on = _quoted(error.args[0])
    yield entry.problem(
        "backtracking",
        "pattern",
        f"the pattern backtracks badly: over {LIMIT_SECONDS} s on {slow_on}; "
        "do not nest repeats, and bound those that can match the same text, as in .{0,80}",
    )


def _check_names(entry: _Entry) -> Iterator[Problem]:
    signature = entry.signature
    groups = compiled(signature.pattern).groupindex
    for name in signature.key:
        if name not in groups:
            yield entry.problem("group", "key", f"key names {_quoted(name)}, which is no group of the pattern")
    advice = [sentence for sentences in signature.advice.values() for sentence in sentences]
    for key, sentences in (("summary", list(signature.summary.values())), ("advice", advice)):
        for name in set(_PLACEHOLDER.findall(" ".join(sentences))) - groups.keys() - ALWAYS_KNOWN:
            yield entry.problem("group", key, f"{key} uses {{{name}}}, which is no group of the pattern", f"{{{name}}}")
        if not all(sentence.strip() for sentence in sentences):
            yield entry.problem("schema", key, f"{key} has an empty sentence")
    if not all(signature.advice.values()):
        yield entry.problem("schema", "advice", "advice needs at least one sentence in each language")


def _check_examples(entry: _Entry, messages_in: MessagesIn) -> Iterator[Problem]:
    signature = entry.signature
    in_summary = set(_PLACEHOLDER.findall(" ".join(signature.summary.values()))) - ALWAYS_KNOWN
    for example in signature.examples:
        parsed = messages_in(example)
        severity: Severity = "error"
        if not (match := _first_match(signature, [*parsed, example])):
            if any(_search(signature, text) for text in [*parsed, example]):
                fault = "holds none of the anchors, so the pattern would never be tried"
            else:
                fault = "does not match the pattern"
        elif parsed and not _first_match(signature, parsed):
            severity, fault = "warning", f"matches as typed, but from a log it would be read as {_quoted(parsed[0])}"
        elif empty := sorted(name for name, value in match.groupdict().items() if name in in_summary and not value):
            severity, fault = "warning", f"leaves {{{empty[0]}}} empty, which the summary shows"
        else:
            continue
        yield entry.problem("example", "examples", f"example {_quoted(example)} {fault}", example, severity)


def _check_near_misses(entry: _Entry, messages_in: MessagesIn) -> Iterator[Problem]:
    for text in entry.signature.near_misses:
        if _first_match(entry.signature, [text, *messages_in(text)]):
            yield entry.problem("near_miss", "near_misses", f"near miss {_quoted(text)} matches the pattern", text)


def _hidden(entries: list[_Entry], messages_in: MessagesIn) -> Iterator[Problem]:
    """Examples that another signature wins."""
    library = Library((entry.place, entry.signature) for entry in entries)
    by_id = {entry.signature.id: entry for entry in entries}
    for entry in by_id.values():
        for example in entry.signature.examples:
            rival = _winning_rival(library, entry.signature, [messages_in(example), [example]])
            if rival is None:
                continue
            scores = f"specificity {rival.precedence} against {entry.signature.precedence}"
            if entry.checked:
                message = f"hidden by {rival.id} ({by_id[rival.id].place}; {scores}), which wins {_quoted(example)}"
                yield entry.problem("hidden", "examples", message, example)
            elif (thief := by_id[rival.id]).checked:
                message = f"hides {entry.signature.id} ({entry.place}; {scores}): it wins {_quoted(example)}"
                severity: Severity = "error" if thief.layer == BUILT_IN else "warning"
                yield thief.problem("hidden", "pattern", message, severity=severity)


def _winning_rival(library: Library, signature: Signature, readings: list[list[str]]) -> Signature | None:
    """Who beats the signature on every message that it matches, in the first reading where it matches any."""
    for messages in readings:
        contests = [[match.signature for match in library.matches(message)] for message in messages]
        if winners := [contest[0] for contest in contests if signature in contest]:
            return None if signature in winners else winners[0]
    return None


def _search(signature: Signature, text: str) -> regex.Match[str] | None:
    match, spent = search_within(signature.pattern, text, LIMIT_SECONDS)
    if spent >= LIMIT_SECONDS:
        raise _TooSlow(text)
    return match


def _first_match(signature: Signature, texts: list[str]) -> regex.Match[str] | None:
    anchored = (text for text in texts if any(anchor.lower() in text.lower() for anchor in signature.anchors))
    return next(filter(None, (_search(signature, text) for text in anchored)), None)


def _quoted(text: str) -> str:
    return json.dumps(text if len(text) <= 100 else text[:97] + "...", ensure_ascii=False)
