"""Finds the test sessions in a log, one after another, and has each read by its harness."""

import re
from bisect import bisect_left, bisect_right
from collections import ChainMap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from heapq import merge
from importlib import import_module
from typing import Protocol, cast

from ahocorasick_rs import AhoCorasick
from msgspec import Struct

from analyzer.harnesses.registry import SUITES
from analyzer.harnesses.suites.commands import Command, command_before
from analyzer.harnesses.suites.text import Line, LogText, Stretch, as_spans, prefix_like
from analyzer.logs.closing import Says, read_closing
from analyzer.logs.quoted import Quotations
from analyzer.logs.spans import Span
from analyzer.logs.text import TextParser
from analyzer.records import lazy
from analyzer.records.entries import MAX_MESSAGE, MAX_TEXT, MESSAGE_KINDS, Entry, Kind
from analyzer.records.tests import Failure, Test
from analyzer.records.vocabulary import Status

MAX_PREFIX = 300  # characters before a harness's line
MAX_PREFIXES = 20  # kinds of them in one log
MAX_DEPTH = 4  # sessions inside one another
MAX_LEAD_IN = 20_000  # lines before its first own line that a session without a header may have printed
QUOTATION_LINES = 100
PAGE = 1 << 13  # characters that are searched for markers at once

_OWNERS = {marker: name for name, markers in SUITES.items() for marker in markers}
_HARNESSES, _LONGEST_MARKER = list(_OWNERS.values()), max(map(len, _OWNERS))
_GAVE_UP: tuple[Says, ...] = ("job_failed", "step_failed")
_COMMAND = lazy.pattern(r"[.FEsx]{0,100}\+{1,6} \S|\$ \S|##\[(?:end)?group\]")
# pytest's and unittest's progress, at either end of what the tests printed between.
_MARKS = lazy.pattern(
    r"(?m)^[.EFsxXu]+(?![a-z]|RROR|AIL|[A-Z\d]\d{4})|(?:\.|(?<![A-Za-z])[EFsxXu])[.EFsxXu]{0,100}(?= +\[ *\d+%\]$|$)"
)
_PIDS = (lazy.pattern(r"\[ERROR\] [A-Z_]+\((\d{1,10}),"), lazy.pattern(r"PID: ?(\d{1,10})[,\]]"))
_RUNTIME_ERROR = lazy.pattern(r"\[ERROR\] (?:RUNTIME|AICPU|CCECPU|TSCH)\(\d")


class Session(Struct, eq=False):
    """One run of a harness."""

    harness: str
    start: int = 0  # in the text
    end: int = 0
    tests: list[Test] = []  # in the order that they ran; one for each attempt
    unnamed: dict[Status, int] = {}  # those that it only totals
    failures: list[Failure] = []  # of the run itself
    outlived: list[Entry] = []  # errors of the runtime that no test can be named for
    program: str | None = None  # the binary, script or folder, where the output shows it
    command: Command = Command()
    is_rerun: bool = False  # it says that it runs a selection, or the same tests again
    last_failed: int = 0  # it says that it runs only so many, which failed the time before
    planned: int = 0  # where it was told to stop at a failure, and no test was deselected
    tests_by_file: dict[str, int] = {}  # where it ran to its end and names only its failed tests; "" for no file
    verdicts: dict[str, Status | None] = {}  # CTest's last on each program
    spare_dots: int = 0  # in its progress, beyond the passes that it counts; negative if there are fewer
    totals_line: Entry | None = None  # where it has spare dots
    iteration: int = 0  # of a program that was asked to repeat its tests
    is_excerpt: bool = False  # neither its start nor its end is there
    is_summary: bool = False  # it only lists verdicts, and shows no test running
    first_line: int = 0
    last_line: int = 0
    pids: set[int] = set()


class Console(Protocol):
    """A harness that prints its tests' results: a module with these two names, and a line in the registry."""

    OPENING: re.Pattern[str]  # finds, in one line, words that only this harness prints

    def read_session(self, reader: "SessionReader", at: int) -> Session | None:
        """The session that the line at this offset is the first sign of. None leaves that line to others."""


@cache
def _marker_finder() -> AhoCorasick:
    return AhoCorasick(list(_OWNERS))


@cache
def _console(name: str) -> Console:
    return cast(Console, import_module(f"analyzer.harnesses.suites.{name}"))


class Opening(Struct):
    harness: str
    at: int  # the newline before its line
    lead: str  # what stands before it on that line


def _lead(line: str, opening: re.Match[str]) -> str:
    """An opening that is indented has taken the blank that ends the prefix."""
    lead = line[: opening.start()]
    return f"{lead} " if lead and opening[0].startswith(" ") else lead


class SessionReader:
    def __init__(self, log: LogText, file: str, parser: TextParser, depth: int = 0) -> None:
        self.file, self._parser, self._depth = file, parser, depth
        self.rest: list[Iterator[Span]] = []  # the text outside the sessions
        self.deaths = 0  # tests that began and have no verdict
        self.only_counted: set[Test] = set()  # those of them that are too many to be cases
        self._hold(log)

    def _hold(self, log: LogText) -> None:
        self.log, self.text = log, log.text
        self.floor = 0  # where the last session ended
        self._hits: dict[int, list[tuple[int, str]]] = {}
        self._pairs: dict[tuple[re.Pattern[str], ...], dict[int, re.Match[str] | None]] = {}
        self._matches: dict[re.Pattern[str], list[re.Match[str]]] = {}

    def sessions(self) -> list[Session]:
        found: list[Session] = []
        position, prefixes = 0, 0
        while opening := self.next_opening(position):
            position = self.log.line_end(opening.at)
            if self._is_quoted(opening.at):
                continue
            if prefixes < MAX_PREFIXES and (prefix := self._prefix(opening)):
                self._hold(self.log.without_prefix(self.floor, prefix))
                position, prefixes = 0, prefixes + 1
            elif session := _console(opening.harness).read_session(self, opening.at):
                position = max(position, session.end)
                if session.tests or session.unnamed or session.failures:
                    found.append(self._taken(session, opening.at))
        self.rest.append(self.log.printed(self.floor, self.log.end))
        return found

    def _taken(self, session: Session, first_sign: int) -> Session:
        self.rest.append(self.log.printed(self.floor, session.start))
        session.command = command_before(self.text, self.floor, session.start, first_sign)
        session.first_line = self.log.line(session.start)[0]
        self.floor, session.last_line = session.end, self.log.line(session.end - 1)[0]
        if self.only_counted:
            session.tests = [test for test in session.tests if test not in self.only_counted]
            session.unnamed["failed"], self.only_counted = len(self.only_counted), set()
        if session.end == self.log.end:
            _drop_cut_name(session)
        session.pids = {int(pid) for each in _PIDS for pid in each.findall(self.text, session.start, session.end)}
        if not any(test.failures for test in session.tests):
            session.outlived = self.runtime_errors(session.start, session.end)
        return session

    def next_opening(self, position: int, end: int | None = None, but: str = "") -> Opening | None:
        line_end, tried = -1, set[str]()
        for at, harness in self._markers(position, len(self.text) if end is None else end):
            if at >= line_end:
                start, line_end = self.log.line_start(at), self.log.line_end(at)
                tried.clear()
            if harness not in tried and harness != but:
                tried.add(harness)
                line = self.text[start + 1 : min(line_end, start + MAX_TEXT)]
                if match := _console(harness).OPENING.search(line):
                    return Opening(harness, start, _lead(line, match))
        return None

    def _markers(self, start: int, end: int) -> Iterator[tuple[int, str]]:
        """Their places and harnesses. Each test's line has some, so a session that is read is not searched."""
        for page in range(start - start % PAGE, end, PAGE):
            if page not in self._hits:
                found = _marker_finder().find_matches_as_indexes(self.text[page : page + PAGE + _LONGEST_MARKER])
                self._hits[page] = [(page + at, _HARNESSES[marker]) for marker, at, _ in found if at < PAGE]
            hits = self._hits[page]
            yield from hits[bisect_left(hits, (start,)) : bisect_left(hits, (end,))]

    def _is_quoted(self, at: int) -> bool:
        quotations, start = Quotations(), self.log.line_start(max(self.floor, at - 80 * QUOTATION_LINES))
        is_alone = not any(sign in self.text[start:at] for sign in ("##[group]", "Date: "))
        lines = self.log.lines(at if is_alone else start, self.log.line_end(at))
        return [quotations.is_quoted(number, text[:MAX_TEXT]) for number, text in lines][-1]

    def _prefix(self, opening: Opening) -> re.Pattern[str] | None:
        """What stands before an opening is a prefix if it stands before a line beside it as well."""
        if not opening.lead or len(opening.lead) > MAX_PREFIX:
            return None
        prefix, after = prefix_like(opening.lead), self.log.line_end(opening.at)
        beside = [
            *self.text[max(self.floor, opening.at - MAX_TEXT) : opening.at].split("\n")[1:][-2:],
            *self.text[after : after + MAX_TEXT].split("\n")[1:4],
        ]
        others = [line for line in beside if line]
        return prefix if not others or any((m := prefix.match(line)) and m[0] for line in others) else None

    def matches(self, pattern: re.Pattern[str], start: int) -> Iterator[re.Match[str]]:
        """From `start` to the end of the log, which is searched only once however many sessions ask."""
        if pattern not in self._matches:
            self._matches[pattern] = list(pattern.finditer(self.text))
        found = self._matches[pattern]
        return (found[at] for at in range(bisect_left(found, start, key=re.Match.start), len(found)))

    def merged(self, patterns: Iterable[re.Pattern[str]], start: int) -> Iterator[re.Match[str]]:
        """Patterns that each start with a literal are much faster than one alternation."""
        return merge(*(self.matches(each, start) for each in patterns), key=re.Match.start)

    def pairs(self, *brackets: re.Pattern[str]) -> dict[int, re.Match[str] | None]:
        """By the line of each header (the group `opens`), the line that closes it. None if it was cut off."""
        if brackets not in self._pairs:
            pairs: dict[int, re.Match[str] | None] = {}
            open_ones = []
            for match in self.merged(brackets, 0):
                if match.lastgroup == "opens":
                    open_ones.append(self.log.line_start(match.start()))
                    pairs[open_ones[-1]] = None
                elif open_ones:
                    pairs[open_ones.pop()] = match
            self._pairs[brackets] = pairs
        return self._pairs[brackets]

    def start_without_header(self, at: int, results: int = 0) -> int:
        """After the command that CI echoed, or else after the last sign that an earlier program gave up.

        Where the progress marks after such a line are too few for the session's results, a test printed it.
        """
        earlier_death, marks = 0, 0
        for _ in range(MAX_LEAD_IN):
            if at <= self.floor:
                break
            start = self.log.line_start(at - 1)
            line = self.text[start + 1 : min(at, start + MAX_TEXT)]
            if not 0 < marks < results:
                if _COMMAND.match(line):
                    return at
                if not earlier_death and read_closing(line, _GAVE_UP):
                    earlier_death = at
                elif not earlier_death and line.startswith("Traceback ("):
                    earlier_death = self._uncaught_until(at)
            if marks < results:
                marks += sum(map(len, _MARKS.findall(self.text[start + 1 : at])))
            at = start
        return earlier_death or at

    def _uncaught_until(self, first_frame: int) -> int:
        at = self.log.line_end(first_frame)
        if not self.text.endswith(("in <module>", "in _run_module_as_main"), first_frame, at):
            return 0
        while self.text.startswith("\n ", at):
            at = self.log.line_end(at)
        return self.log.line_end(at)

    def end_of_cut_off(self, at: int) -> int:
        """Of a process whose last own line ends here: the line on which its shell gave up, or the next session."""
        opening = self.next_opening(at)
        limit = opening.at if opening else self.log.end
        while at < limit:
            end = self.log.line_end(at)
            line = self.text[at + 1 : min(end, at + MAX_TEXT)]
            if _COMMAND.match(line):
                break
            at = end
            if read_closing(line, _GAVE_UP):
                break
        return at

    def entry(self, line: Line, message: str | None = None, kind: Kind = "record") -> Entry:
        number, text = line
        shown = (self.log.prefixes.get(number, "") + text)[:MAX_MESSAGE]
        message = (text if message is None else message).strip()[:MAX_MESSAGE]
        return Entry(kind, self.file, number, shown, message, None if kind in ("record", "frame") else "error")

    def entries(self, lines: list[Line], test: str = "") -> list[Entry]:
        """The messages in these lines, without the test's name."""
        if not lines:
            return []
        parsed = self._parser.entries(self.file, as_spans(lines))
        for entry in {*parsed, *(frame.source for frame in parsed if frame.source)}:
            entry.text = self.log.prefixes.get(entry.line, "") + entry.text
            entry.message = entry.message.replace(test, "") if test else entry.message
        return [entry for entry in parsed if entry.kind in MESSAGE_KINDS]

    def runtime_errors(self, start: int, end: int) -> list[Entry]:
        """All that can fail a test that passed."""
        starts = dict.fromkeys(
            self.log.line_start(each.start()) for each in _RUNTIME_ERROR.finditer(self.text, start, end)
        )
        lines = [(number, text[max(text.find("[ERROR] "), 0) :]) for number, text in map(self.log.line, starts)]
        return self.entries(lines)

    @contextmanager
    def prefixed(self, prefixes: dict[int, str]) -> Iterator[None]:
        """While reading lines that a harness has taken its own prefix off."""
        outer = self.log.prefixes
        self.log.prefixes = ChainMap({at: outer.get(at, "") + prefix for at, prefix in prefixes.items()}, outer)
        yield
        self.log.prefixes = outer

    def nested(self, lines: list[Line], prefixes: dict[int, str] | None = None) -> tuple[list[Session], list[Line]]:
        """The sessions in what a test printed, and the other lines."""
        text = "".join([f"{text}\n" for _, text in lines])
        if not text or self._depth >= MAX_DEPTH or not _marker_finder().find_matches_as_indexes(text):
            return [], lines
        known = {number: self.log.prefixes.get(number, "") + (prefixes or {}).get(number, "") for number, _ in lines}
        inner = SessionReader(LogText.of_lines(lines, known), self.file, self._parser, self._depth + 1)
        if not (sessions := inner.sessions()):
            return [], lines
        left = {at for spans in inner.rest for first, text in spans for at in range(first, first + text.count(b"\n"))}
        return sessions, [line for line in lines if line[0] in left]


def _drop_cut_name(session: Session) -> None:
    """The log may end in the middle of a failed test's name, which is no other test's."""
    failed = [test for test in session.tests if test.status == "failed"]
    for test in failed:
        line = test.status_line
        is_bare = line and line.line == session.last_line and line.text.endswith(test.name)
        if is_bare and any(other.name.startswith(test.name) and other.name != test.name for other in failed):
            session.tests.remove(test)
            return


def is_opening(line: str, marker: str) -> bool:
    return bool(_console(_OWNERS[marker]).OPENING.search(line[:MAX_TEXT]))


def outside(stretches: list[Stretch], matches: Iterable[re.Match[str]]) -> list[re.Match[str]]:
    """The stretches are in order, and do not overlap."""

    def is_outside(match: re.Match[str]) -> bool:
        index = bisect_right(stretches, match.start(), key=lambda stretch: stretch[0])
        return not index or stretches[index - 1][1] <= match.start()

    return list(filter(is_outside, matches) if stretches else matches)


def with_ends(heads: list[re.Match[str]], end: int) -> Iterator[tuple[re.Match[str], int]]:
    """Each with the start of the next."""
    return zip(heads, [*map(re.Match.start, heads[1:]), end], strict=False)
