"""CTest's console. A test's output, where it is shown, may be a whole session of another harness."""

import re

from msgspec import Struct

from analyzer.harnesses.suites.failures import add_death, add_failure, add_run_failure, check_totals, passed_again
from analyzer.harnesses.suites.sessions import Session, SessionReader
from analyzer.harnesses.suites.text import Line
from analyzer.records import lazy
from analyzer.records.commands import shell_word
from analyzer.records.entries import Entry
from analyzer.records.tests import Failure, Test
from analyzer.records.vocabulary import Status

NAME = "ctest"

_RESULT = (
    r"(?:\d+/(?P<planned>\d{1,12}) +)?Test +#(?P<number>\d+): (?P<name>.{1,1000}?) \.*"
    r"(?P<verdict>   Passed|(?:[A-Z][a-z ]{1,30})?\*\*\*.{0,300}?)(?: +[\d.]+ sec *| *(?!\n\Z))"
)
_TOTALS = r"\d+% tests passed(?:, (?P<failed>\d{1,12}) tests? failed)? out of (?P<total>\d{1,12})"

OPENING = lazy.pattern(
    rf"(?<![^\s:\]])(?:Test project /|The following tests FAILED:|{_TOTALS})|(?: {{2,}}|^)Start +\d+: \S"
    r"|(?:(?<= ) +|(?<!\S))\d+/\d+ +Test +#\d+: .*(?:   Passed|\*\*\*)"
)
_MARK = lazy.pattern(
    rf"\n(?:Test project (?P<folder>.+)| *Start +(?P<started>\d+): (?P<starts>.+)| *{_RESULT}|(?P<totals>{_TOTALS}).*"
    r"|(?P<listing>The following tests FAILED:))(?=\n)"
)
_SUMMARY = lazy.pattern(
    r"\n(?:\s+(?P<number>\d+) - (?P<name>.+?) \((?P<verdict>[^()\n]+)\).*"
    r"|The following tests (?P<kind>FAILED|did not run):"
    r"|(?:Total Test time|\w+ Time Summary|Errors while running|Output from these tests"
    r"|Use \"--rerun-failed|\S+ += +[\d.]+ sec).*| *)(?=\n)"
)
_NOTHING_TO_RUN = lazy.pattern(r"No tests were found|\nTotal Tests: \d")  # the second ends the list of -N
_VERBOSE = lazy.pattern(r"(\d+):(?: |$)")
_OWN_WORDS = ("Test command: ", "Working Directory: ", "Test timeout computed", "Environment variables:")


def new_test(name: str) -> Test:
    return Test(name, NAME, None, classname=name, test_name=name)


def reproduce(name: str, folder: str | None) -> str:
    """Versions before 3.20 pass over --test-dir in silence."""
    pattern = re.sub(r"[\\^$.|?*+()\[\]]", r"\\\g<0>", name)
    command = f"ctest --output-on-failure -R {shell_word(f'^{pattern}$')}"
    return f"(cd {shell_word(folder)} && {command})" if folder else command


def _status_of(verdict: str) -> Status:
    return "passed" if "Passed" in verdict else "skipped" if "Skipped" in verdict or "Disabled" in verdict else "failed"


def read_session(reader: SessionReader, at: int) -> Session | None:
    return _Reading(reader, at).read()


class _Attempt(Struct):
    test: Test
    output: list[Line] = []


class _Reading:
    def __init__(self, reader: SessionReader, at: int) -> None:
        self.reader, self.log, self.session = reader, reader.log, Session(NAME, at)
        self.position, self.planned = at, 0  # after the last of its own lines
        self.attempts: list[_Attempt] = []
        self.latest: dict[str, _Attempt] = {}  # by the test's number
        self.just_failed: _Attempt | None = None  # under --output-on-failure, its output follows
        self.prefixes: dict[int, str] = {}  # under -V, each line of output has its test's number

    def read(self) -> Session | None:
        session, totals = self.session, self._read_results()
        if totals:
            session.end = self._read_summary(totals.end() if totals["totals"] else totals.start())
        elif self.position == session.start:
            return None
        else:
            session.end = self._end_of_cut_off()
            self._take_output(session.end)
        self._add_attempts()
        session.is_excerpt = not (totals or session.program)
        self._check_run(totals)
        return session

    def _add_attempts(self) -> None:
        """When a program passes at its next try, so have the tests in it, though their output is not shown."""
        tests, failed_in = self.session.tests, dict[str, list[Test]]()
        for attempt in self.attempts:
            first, program = len(tests), attempt.test
            add_test(self.reader, self.session, program, attempt.output, self.prefixes)
            own, earlier = tests[first:], failed_in.setdefault(program.name, [])
            if program.status == "passed":
                named = {test.name for test in own}
                tests += [passed_again(test) for test in earlier if test.name not in named]
                earlier.clear()
            earlier += [test for test in own if test.status == "failed"]
            self.session.verdicts[program.name] = program.status

    def _read_results(self) -> re.Match[str] | None:
        """Up to the totals, which it returns."""
        for mark in self.reader.matches(_MARK, self.session.start):
            if mark["folder"] and mark.start() > self.session.start:
                break
            self._take_output(mark.start())
            if mark["totals"] or mark["listing"]:
                return mark
            self.position, self.just_failed = mark.end(), None
            if mark["folder"]:
                self.session.program = mark["folder"]
                continue
            number = mark["started"] or mark["number"]
            if mark["started"] or number not in self.latest or self.latest[number].test.status:
                self._begin(number, mark["starts"] or mark["name"])
            test = self.latest[number].test
            test.status = _status_of(mark["verdict"]) if mark["verdict"] else None
            if test.status != "passed":
                test.status_line = self.reader.entry(self.log.line(mark.start()), mark["verdict"] or "")
            self.just_failed = self.latest[number] if test.status == "failed" else None
            self.planned = int(mark["planned"] or self.planned)
        return None

    def _begin(self, number: str, name: str) -> Test:
        self.attempts.append(attempt := _Attempt(new_test(name)))
        self.latest[number] = attempt
        return attempt.test

    def _take_output(self, end: int) -> None:
        for number, text in self.log.lines(self.position, end) if self.position < end else ():
            attempt = self.latest.get(prefix[1]) if (prefix := _VERBOSE.match(text)) else None
            if prefix and attempt and attempt.test.status is None:
                self.prefixes[number] = prefix[0]
                if not text.startswith(_OWN_WORDS, prefix.end()):
                    attempt.output.append((number, text[prefix.end() :]))
            elif self.just_failed and not self.prefixes:
                self.just_failed.output.append((number, text))

    def _read_summary(self, at: int) -> int:
        """A log's tail may name tests only here. Returns its end."""
        is_failed = False
        while listed := _SUMMARY.match(self.reader.text, at):
            at, is_failed = listed.end(), listed["kind"] == "FAILED" if listed["kind"] else is_failed
            if listed["name"] and listed["number"] not in self.latest:
                test = self._begin(listed["number"], listed["name"])
                test.status = "failed" if is_failed else "skipped"
                test.status_line = self.reader.entry(self.log.line(listed.start("name")), f"***{listed['verdict']}")
        return at

    def _end_of_cut_off(self) -> int:
        text, at = self.reader.text, self.position
        while self.prefixes and (_VERBOSE.match(text, at + 1) or text.startswith("\n\n", at)):
            at = self.log.line_end(at)
        return self.reader.end_of_cut_off(at)

    def _check_run(self, totals: re.Match[str] | None) -> None:
        reader, session, done = self.reader, self.session, len(self.latest)
        last_line = reader.entry(self.log.line(totals.start() if totals else session.end - 1))
        shown = sum(attempt.test.status == "failed" for attempt in self.latest.values())
        if totals and totals["total"]:
            failed = int(totals["failed"] or 0)
            check_totals(session, last_line, failed, shown)
            if (passed := int(totals["total"]) - failed - (done - shown)) > 0:
                session.unnamed["passed"] = session.unnamed.get("passed", 0) + passed
        elif session.program and not totals and not any(test.fallback for test in session.tests):
            if done < self.planned:
                entries = reader.entries(self.log.lines(self.position, session.end))
                add_run_failure(session, last_line, "stopped_early", entries, done=done, planned=self.planned)
            elif not done and not _NOTHING_TO_RUN.search(reader.text, session.start, session.end):
                add_run_failure(session, last_line, "stopped")


def add_test(reader: SessionReader, session: Session, test: Test, output: list[Line], prefixes: dict[int, str]) -> None:
    """Where it ran a suite, that suite's tests stand for it. It stays if it failed and none of them did."""
    sessions, rest = reader.nested(output, prefixes)
    inner = [each for one in sessions for each in one.tests]
    failed = [each for each in inner if each.status == "failed"]
    command = reproduce(test.name, session.program) if test.status != "passed" else None
    if test.status in ("passed", "skipped") and (failed or any(one.failures for one in sessions)):
        session.tests.append(test)  # it is meant to fail
        return
    verdict = _verdict(test)
    for each in inner:
        each.program = each.program or (test.name if each.name != test.name else None)
        if each.name == test.name:
            each.harness, each.reproduce = NAME, command
        elif each.harness == "gtest" and each.status == "failed":
            each.reproduce = f"(export GTEST_FILTER={shell_word(each.name)}; {command})"
        if each.fallback and verdict:  # it never ended, and ctest knows why
            each.failures.append(Failure(each.name, entries=verdict))
    for one in sessions:
        for status, count in one.unnamed.items():
            session.unnamed[status] = session.unnamed.get(status, 0) + count
    if test.status in ("passed", "skipped") or failed:
        session.tests += inner or ([] if sessions else [test])
        return
    session.tests += [*(each for each in inner if each.name != test.name), test]
    test.reproduce = command
    test.failures += [failure for one in sessions for failure in one.failures]
    with reader.prefixed({number: prefixes[number] for number, _ in rest if number in prefixes}):
        if test.status is None:
            add_death(reader, test, rest)
        else:
            add_failure(reader, test, [], rest)
            test.failures[-1].entries += verdict


def _verdict(test: Test) -> list[Entry]:
    """Only where it says more than that the test failed."""
    line = test.status_line
    if not line or line.message in ("", "***Failed") or test.status != "failed":
        return []
    return [Entry("message", line.file, line.line, line.text, line.message, "error")]
