"""CTest's console. A test's output, where it is shown, may be a whole session of another harness."""

import re
import shlex
from collections import defaultdict

from analyzer.harnesses.suites.failures import add_death, add_failure, add_run_failure, check_totals
from analyzer.harnesses.suites.sessions import Session, SessionReader
from analyzer.harnesses.suites.text import Line
from analyzer.records import lazy
from analyzer.records.entries import Entry
from analyzer.records.tests import Failure, Test
from analyzer.records.vocabulary import Status

NAME = "ctest"

_RESULT = (
    r"(?:\d+/(?P<planned>\d{1,12}) +)?Test +#(?P<number>\d+): (?P<name>.{1,1000}?) \.*"
    r"(?P<verdict>   Passed|(?:[A-Z][a-z ]{1,30})?\*\*\*.{0,300}?)(?: +[\d.]+ sec)? *"
)
_TOTALS = r"\d+% tests passed(?:, (?P<failed>\d{1,12}) tests? failed)? out of (?P<total>\d{1,12})"

OPENING = lazy.pattern(
    rf"(?<!\S)(?:Test project /|The following tests FAILED:|{_TOTALS})|(?: {{2,}}|^)Start +\d+: \S"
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
_VERBOSE = lazy.pattern(r"(\d+):(?: |$)")
_OWN_WORDS = ("Test command: ", "Working Directory: ", "Test timeout computed", "Environment variables:")


def new_test(name: str) -> Test:
    return Test(name, NAME, None, classname=name, test_name=name)


def reproduce(name: str, folder: str | None) -> str:
    """Versions before 3.20 pass over --test-dir in silence."""
    pattern = re.sub(r"[\\^$.|?*+()\[\]]", r"\\\g<0>", name)
    command = f"ctest --output-on-failure -R {shlex.quote(f'^{pattern}$')}"
    return f"(cd {shlex.quote(folder)} && {command})" if folder else command


def status_of(verdict: str) -> Status:
    return "passed" if "Passed" in verdict else "skipped" if "Skipped" in verdict or "Disabled" in verdict else "failed"


def read_session(reader: SessionReader, at: int) -> Session | None:
    log, session = reader.log, Session(NAME, at)
    attempts: list[tuple[Test, list[Line]]] = []
    latest: dict[str, tuple[Test, list[Line]]] = {}
    prefixes: dict[int, str] = {}
    verbose: dict[str, list[Line]] = defaultdict(list)
    position, planned, totals, failed_last = at, 0, None, None

    def take_output(end: int) -> None:
        for number, text in log.lines(position, end):
            if failed_last is not None and not verbose:
                failed_last.append((number, text))
            if (prefix := _VERBOSE.match(text)) and prefix[1] in latest and latest[prefix[1]][0].status is None:
                prefixes[number] = prefix[0]
                verbose[prefix[1]] = latest[prefix[1]][1]
                verbose[prefix[1]] += (
                    [] if text.startswith(_OWN_WORDS, prefix.end()) else [(number, text[prefix.end() :])]
                )

    for mark in reader.matches(_MARK, at):
        if mark["folder"] and mark.start() > at:
            break
        take_output(mark.start())
        position, failed_last = mark.end(), None
        session.program = mark["folder"] or session.program
        if mark["totals"] or mark["listing"]:
            totals, position = mark, mark.end() if mark["totals"] else mark.start()
            break
        if number := mark["started"] or mark["number"]:
            if mark["started"] or number not in latest or latest[number][0].status:
                latest[number] = new_test(mark["starts"] or mark["name"]), []
                attempts.append(latest[number])
            test, output = latest[number]
            test.status = status_of(mark["verdict"]) if mark["verdict"] else None
            if test.status != "passed":
                test.status_line = reader.entry(log.line(mark.start()), mark["verdict"] or "")
            planned, failed_last = int(mark["planned"] or planned), output if test.status == "failed" else None
    if position == at and not totals:
        return None
    session.end = position if totals else _end_of_cut_off(reader, position, failed_last is not None or not verbose)
    tail = [] if totals else log.lines(position, session.end)
    if not totals:
        take_output(session.end)
    is_failed = False
    while totals and (listed := _SUMMARY.match(reader.text, session.end)):
        session.end, is_failed = listed.end(), listed["kind"] == "FAILED" if listed["kind"] else is_failed
        if listed["name"] and listed["number"] not in latest:
            test = new_test(listed["name"])
            attempts.append(latest.setdefault(listed["number"], (test, [])))
            test.status = "failed" if is_failed else "skipped"
            test.status_line = reader.entry(log.line(listed.start("name")), f"***{listed['verdict']}")
    for test, output in attempts:
        add_test(reader, session, test, output, prefixes)
    last_line, statuses = (
        reader.entry(log.line(totals.start() if totals else session.end - 1)),
        [test.status for test, _ in latest.values()],
    )
    if totals and totals["total"]:
        failed = int(totals["failed"] or 0)
        check_totals(session, last_line, failed, statuses.count("failed"))
        if (passed := int(totals["total"]) - failed - len(statuses) + statuses.count("failed")) > 0:
            session.unnamed["passed"] = session.unnamed.get("passed", 0) + passed
    elif len(latest) < planned and session.program and not any(test.fallback for test in session.tests):
        add_run_failure(session, last_line, "stopped_early", reader.entries(tail), done=len(latest), planned=planned)
    session.is_excerpt = not (totals or session.program)
    return session


def _end_of_cut_off(reader: SessionReader, at: int, may_end_in_output: bool) -> int:
    while not may_end_in_output and (_VERBOSE.match(reader.text, at + 1) or reader.text.startswith("\n\n", at)):
        at = reader.log.line_end(at)
    return reader.end_of_cut_off(at)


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
            each.reproduce = f"(export GTEST_FILTER={shlex.quote(each.name)}; {command})"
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
