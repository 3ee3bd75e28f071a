"""GoogleTest's console. Shards, and binaries under `make -j`, may write to it at the same time."""

import re
from collections import Counter

from analyzer.harnesses.suites.failures import (
    add_death,
    add_failure,
    add_outlived,
    add_run_failure,
    check_totals,
    unexplained,
)
from analyzer.harnesses.suites.sessions import Session, SessionReader
from analyzer.harnesses.suites.text import Line
from analyzer.records import lazy
from analyzer.records.commands import shell_word
from analyzer.records.entries import MAX_TEXT, Entry
from analyzer.records.tests import Test
from analyzer.records.vocabulary import Status

NAME = "gtest"
LEAD_IN = 4000  # characters before a session in which its binary may be named
MAX_ASSERTIONS = 20  # of one test, with different words

_STATUSES: dict[str, Status] = {"OK": "passed", "FAILED": "failed", "SKIPPED": "skipped", "DISABLED": "skipped"}
_TEST = r"[^\s.,:]{1,500}\.[^\s,]{1,500}"
_RAN = r"(?P<ran>\d{1,12}) tests? from \d+ test (?:suite|case)s? ran\."
_MAIN = r"Running main\(\) from \S{0,500}g(?:test|mock)_main\.cc"

OPENING = lazy.pattern(
    rf"\[={{10}}\] (?:Running \d|\d+ tests? from)|\[(?: RUN {{6}}| {{7}}OK |  FAILED  )\] {_TEST}|{_MAIN}"
)
_BANNER = lazy.pattern(rf"(?P<opens>{_MAIN})")
_TOTALS = lazy.pattern(rf"\[={{10}}\] {_RAN}")
_LIST_OR_HELP = lazy.pattern(r"\n[\w/]{1,500}\.(?:  # TypeParam.*)?\n  \w|This program contains tests written using")
_BRACKETS = lazy.pattern(rf"\[={{10}}\] (?:(?P<opens>Running \d)|{_RAN})")
_MARK = lazy.pattern(
    rf"\[(?: RUN {{6}}\] (?P<silent>{_TEST})\n\[ {{7}}OK \] (?P=silent)(?!\S)"  # most tests, in one step
    rf"|(?P<tag> RUN {{6}}| {{7}}OK |  FAILED  |  SKIPPED | DISABLED |  PASSED  )\] "
    rf"(?:(?P<count>\d{{1,12}}) tests?\b|(?P<suite>\S+): SetUpTest|(?P<name>{_TEST}))"
    rf"|={{10}}\] (?:Running (?P<planned>\d{{1,12}})|{_RAN})"
    rf"|-{{10}}\] (?:\d+ tests? from (?P<group>[^\s,]+)(?P<done> \(\d+ ms)?)?).*"
)
_LISTED = lazy.pattern(
    r"\n\[  (?:PASSED|FAILED|SKIPPED) +\] .*|\n *(?=\n)|\n *(?:\d+ FAILED TEST|YOU HAVE \d+ DISABLED).*"
)
_PLACE = lazy.pattern(r"(?:(?P<file>\S{1,500}):\d+|unknown file): Failure *$")
_VALUE = lazy.pattern(r"Which is: .*|evaluates to .*|(?:, )?[Aa]ctual: .*| is \S+ which exceeds")
_OWN_LINE = lazy.pattern(r"\s|Expected|Value of|To be equal|With diff|.* evaluates to ")
_CODE = lazy.pattern(r"\b\d{6}\b")
_SUCCESS = r"(?:(?:\w{0,40}SUCCESS|\w{0,40}ERROR_NONE)(?: Which is: 0)?|0)"
_RETURNED = lazy.pattern(rf"Which is: (\d{{6}}) {_SUCCESS}(?!\S)|values: {_SUCCESS} .{{1,200}}? Which is: (\d{{6}})\b")
_EXPECTED = lazy.pattern(r"SUCCESS|ERROR_NONE|(?i:expect|golden)")
_RUNNING = ("[ RUN      ] ", ": Failure")
_SELECTION = ("Note: Google Test filter", "Repeating all tests")
_ITERATION = lazy.pattern(r"Repeating all tests \(iteration (\d{1,12})\)")
_BINARY = lazy.pattern(
    r"Linking CXX executable (?:\S*/)?(?P<built>[\w.+-]+)|\nCommand: \"(?P<quoted>[^\"\n]+)\""
    r"|\n(?:\++|\$|\S{0,80}[$#]) (?:\w+=\S* )*(?P<echoed>\.{0,2}/\S+|\w\S*/\S+)(?: --gtest_\S+)* *(?=\n)"
)
_PLOG_PROGRAM = lazy.pattern(r"\] [A-Z_]+\(\d+,(\w[\w.+-]*)\):")
_OPERATOR_BINARY = lazy.pattern(
    r"(?P<repo>math|nn|cv|transformer)_op_(?P<part>api|host|graph|kernel)_ut(?:_(?P<soc>\w+))?"
)


def new_test(name: str) -> Test:
    classname, _, test_name = name.partition(".")
    return Test(name, NAME, None, classname=classname, test_name=test_name)


def reproduce(test: Test, program: str | None, command: str | None) -> str:
    """The operator repositories run their binaries from build.sh, with the environment that those need."""
    selection, binary = shell_word(test.name), program or _binary_run_by(command or "") or _binary_in_plog(test)
    if built := _OPERATOR_BINARY.fullmatch(binary or ""):
        build = f"bash build.sh -u --op{built['part']}" + (f" --soc={built['soc']}" if built["soc"] else "")
        has_option = built["repo"] == "math"
        return f"{build} --gtest_filter={selection}" if has_option else f"GTEST_FILTER={selection} {build}"
    if binary and "/" not in binary:
        return f'"$(find . -type f -name {shell_word(binary)} -print -quit)" --gtest_filter={selection}'
    return (shell_word(binary) if binary else '"${TEST_BINARY:?}"') + f" --gtest_filter={selection}"


def _binary_run_by(command: str) -> str | None:
    """The program that `run` started, if that is a binary with no options but GoogleTest's."""
    program, *options = command.split() or [""]
    is_binary = "/" in program and not program.endswith((".sh", ".py")) and "/bin/" not in program
    return program if is_binary and all(option.startswith("--gtest_") for option in options) else None


def _binary_in_plog(test: Test) -> str | None:
    lines = (entry for failure in test.failures for entry in (*failure.plog, *failure.entries) if entry.kind == "plog")
    return next((name[1] for line in lines if (name := _PLOG_PROGRAM.search(line.text))), None)


def read_session(reader: SessionReader, at: int) -> Session | None:
    text, log = reader.text, reader.log
    if at in (banners := reader.pairs(_BANNER, _TOTALS)):
        return None if banners[at] else _silent_session(reader, at)
    pairs = reader.pairs(_BRACKETS)
    is_brief = at not in pairs and "[ RUN " not in log.line(at)[1]
    session = Session(NAME, reader.start_without_header(at) if is_brief else at)
    lead_in = text[max(reader.floor, at - LEAD_IN) : at + 1]
    session.is_rerun = any(words in lead_in for words in _SELECTION)
    session.iteration = int(iteration[1]) if (iteration := _ITERATION.search(lead_in)) else 0
    if binaries := _BINARY.findall(lead_in):
        session.program = "".join(binaries[-1])
    reading = _Reading(reader, session)
    closer, totals = pairs.get(at), None
    for mark in reader.matches(_MARK, at):
        if mark["planned"] and not closer and log.line_start(mark.start()) > at:
            break
        if not closer and reader.next_opening(max(reading.position, log.line_end(at)), mark.start(), but=NAME):
            break
        reading.take(mark)
        if mark["ran"] and (not closer or mark.start() >= closer.start()):
            totals = mark
            break
    if totals:
        session.end = totals.end()
        while listed := _LISTED.match(text, session.end):
            session.end = listed.end()
        for mark in _MARK.finditer(text, totals.end(), session.end):
            reading.take(mark)
    else:
        session.end = reader.end_of_cut_off(max(reading.position, log.line_end(at)))
    session.is_excerpt = not (totals or at in pairs)
    session.is_summary = is_brief and not any(text.find(sign, session.start, session.end) >= 0 for sign in _RUNNING)
    reading.finish(reader.entry(log.line(totals.start() if totals else session.end - 1)), totals is not None)
    return session


def _silent_session(reader: SessionReader, at: int) -> Session | None:
    """Under --gtest_brief, a binary that dies before a test has failed leaves only the banner of its main()."""
    start = reader.log.line_end(at)
    end = reader.end_of_cut_off(start)
    if _LIST_OR_HELP.search(reader.text, start, end) or _MARK.search(reader.text, start, reader.log.line_end(end)):
        return None
    session = Session(NAME, at, end)
    entries = reader.entries(reader.log.lines_from(start, end))
    add_run_failure(session, reader.entry(reader.log.line(end - 1)), "stopped", entries)
    return session


class _Reading:
    def __init__(self, reader: SessionReader, session: Session) -> None:
        self.reader, self.session = reader, session
        self.position = session.start  # after the last mark
        self.running: dict[str, tuple[Test, re.Match[str]]] = {}
        self.latest: dict[str, Test] = {}
        self.counts: Counter[str] = Counter()
        self.suite, self.is_listing = "", False

    def take(self, mark: re.Match[str]) -> None:
        if name := mark["silent"]:
            self._outside_tests(mark.start())
            self._new(name).status, self.is_listing, self.position = "passed", False, mark.end()
            return
        tag, name = (mark["tag"] or "").strip(), mark["name"]
        if tag == "RUN" and name:
            self._outside_tests(mark.start())
            self.running[name], self.is_listing = self.running.get(name) or (self._new(name), mark), False
        elif name and tag in _STATUSES:
            self._verdict(name, _STATUSES[tag], mark)
        elif mark["count"]:
            self.counts[tag] += int(mark["count"])
        elif mark["suite"] and f"{mark['suite']}.*" not in self.latest:
            self._fail(self._new(f"{mark['suite']}.*"), mark, [])
        elif not self.running:
            self._outside_tests(mark.start())
            self.suite = "" if mark["done"] else mark["group"] or ""
        for word in ("planned", "ran") if not tag else ():
            self.counts[word] += int(mark[word] or 0)
        self.is_listing |= bool(mark["ran"])
        self.position = mark.end()

    def _new(self, name: str) -> Test:
        self.session.tests.append(test := new_test(name))
        self.latest[name] = test
        return test

    def _verdict(self, name: str, status: Status, mark: re.Match[str]) -> None:
        test, began = self.running.pop(name, (None, None))
        if not test and name in self.latest and (self.is_listing or self.latest[name].status == status):
            return
        test = test or self._new(name)
        test.status = status
        if status == "failed":
            lines = self.reader.log.lines_from(self.position, mark.start())
            is_alone = began is not None and began.end() == self.position and not self.running
            self._fail(test, mark, lines if is_alone else _surely_its_own(lines))
        elif began:
            add_outlived(self.reader, test, self.position, mark.start())

    def _fail(self, test: Test, mark: re.Match[str], lines: list[Line]) -> None:
        test.status_line = self.reader.entry(self.reader.log.line(mark.start()))
        add_report(self.reader, test, lines)

    def _outside_tests(self, end: int) -> None:
        """An assertion in a suite's or the environment's set-up or tear-down."""
        if self.running or self.reader.text.find(": Failure", self.position, end) < 0:
            return
        lines = self.reader.log.lines_from(self.position, end)
        if first := next((line for line in lines if _PLACE.search(line[1])), None):
            test = self._new(f"{self.suite}.*") if self.suite else new_test("")
            test.status_line = self.reader.entry(first)
            add_report(self.reader, test, lines)
            self.session.failures += [] if self.suite else test.failures

    def finish(self, last_line: Entry, has_totals: bool) -> None:
        session, counts = self.session, self.counts
        for test, began in self.running.values():
            test.status_line = self.reader.entry(self.reader.log.line(began.start()))
            lines = self.reader.log.lines_from(began.end(), session.end) if began.end() == self.position else []
            add_death(self.reader, test, lines)
        named = Counter(test.status for test in session.tests)
        totals: Counter[Status | None] = Counter({"passed": counts["PASSED"], "skipped": counts["SKIPPED"]})
        session.unnamed = {status: count for status, count in (totals - named).items() if status}
        check_totals(session, last_line, counts["FAILED"], named["failed"])
        done = counts["ran"] if has_totals else len(session.tests)
        if not (self.running or session.failures) and (
            done < counts["planned"] or (counts["planned"] and not has_totals)
        ):
            entries = self.reader.entries(self.reader.log.lines_from(self.position, session.end))
            add_run_failure(session, last_line, "stopped_early", entries, done=done, planned=counts["planned"])
        if len(self.latest) < len(session.tests):  # binaries that ran side by side, so neither is the other's retry
            failed = {test.name for test in session.tests if test.status == "failed"}
            session.tests = [test for test in session.tests if test.status == "failed" or test.name not in failed]


def _surely_its_own(lines: list[Line]) -> list[Line]:
    """Where other tests print too: its assertions, and the last line before them with the code that they show."""
    first = next((at for at, (_, text) in enumerate(lines) if _PLACE.search(text)), len(lines))
    codes = {code for _, text in lines[first:] for code in _CODE.findall(text)}
    before = [line for line in lines[max(first - 1, 0) : first] if not codes.isdisjoint(_CODE.findall(line[1]))]
    return before + lines[first:]


def _message(texts: list[str]) -> str:
    """A code where success was expected is added in CANN's own words, which the signatures know."""
    message = " ".join(filter(None, texts))
    returned = _RETURNED.search(message[:MAX_TEXT])
    return f"{message}, error code is {returned[1] or returned[2]}" if returned else message


def _assertion(reader: SessionReader, lines: list[Line], message: str) -> Entry:
    """Its line is the first with a value that was not the expected success: EXPECT_EQ's heading says nothing."""
    if not lines[0][1].startswith("Expected equality") or len(lines) == 1:
        return reader.entry(lines[0], message, "exception")
    values = [at for at, (_, text) in enumerate(lines) if text.startswith("    Which is: ")]
    at = next((at for at in values if not _EXPECTED.search(lines[at - 1][1])), values[0] if values else 1)
    entry = reader.entry(lines[at], message, "exception")
    entry.rest = tuple(reader.entry(line) for line in lines[:5] if line is not lines[at])
    return entry


def add_report(reader: SessionReader, test: Test, lines: list[Line]) -> None:
    """An assertion takes several lines, and is read as one message."""
    assertions: dict[str, Entry] = {}
    output, at = [], 0
    while at < len(lines):
        place = _PLACE.search(lines[at][1]) if "Failure" in lines[at][1] else None
        if not place or at + 1 == len(lines):
            output.append(lines[at])
            at += 1
            continue
        end = next((each for each in range(at + 2, len(lines)) if not _OWN_LINE.match(lines[each][1])), len(lines))
        texts = [text.strip() for _, text in lines[at + 1 : end]]
        if len(assertions) < MAX_ASSERTIONS:
            statement = " ".join(filter(None, (_VALUE.sub("", text) for text in texts)))
            if statement not in assertions:
                assertions[statement] = _assertion(reader, lines[at + 1 : end], _message(texts))
        test.source = test.source or place["file"]
        at = end
    add_failure(reader, test, list(assertions.values()), output)
    for statement, entry in list(assertions.items())[:1]:
        suite = (test.classname or "").partition("/")[2] or test.classname
        test.failures[-1].declared = unexplained(entry, f"{suite} {statement[:300]}")
