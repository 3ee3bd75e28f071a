"""The test suites' side of the protocol. They nest in one another, so one reader serves them all."""

from collections.abc import Iterator
from functools import cache
from heapq import merge
from itertools import chain

from ahocorasick_rs import BytesAhoCorasick

from analyzer.harnesses.protocol import Inputs
from analyzer.harnesses.registry import HARNESSES
from analyzer.harnesses.suites import gtest
from analyzer.harnesses.suites.chatter import Finder, without_chatter
from analyzer.harnesses.suites.failures import add_fallback, look_past_assertions
from analyzer.harnesses.suites.joining import (
    Sessions,
    drop_repeated_summaries,
    find_dead_runs,
    join_reports,
    keep_repeated_failures,
    name_mended,
    tell_programs_apart,
)
from analyzer.harnesses.suites.operators import add_operator
from analyzer.harnesses.suites.part import Part
from analyzer.harnesses.suites.plogs import add_plogs
from analyzer.harnesses.suites.sessions import Session, SessionReader, is_opening
from analyzer.harnesses.suites.text import LogText
from analyzer.logs.file import InputFile
from analyzer.logs.spans import Span
from analyzer.logs.text import TextParser
from analyzer.logs.whole import whole_content
from analyzer.records.tests import Test
from analyzer.sources.stream import Stream

NAME = "suites"


def read_file(stream: Stream, file: InputFile, parser: TextParser) -> bool:
    from analyzer.harnesses.suites.junit import read_report

    _keep(read_report(whole_content(stream, file), file, parser), file)
    return True


def is_own_line(line: str, marker: bytes) -> bool:
    return is_opening(line.rstrip(), marker.decode())


def read_log(spans: Iterator[Span], file: InputFile, parser: TextParser) -> Iterator[Span]:
    finders: list[Finder] = [parser.markers.find, _own_markers().find_matches_as_indexes]
    reader = SessionReader(LogText.of_spans(without_chatter(spans, finders)), file.name, parser)
    _keep(reader.sessions(), file)
    yield from merge(*reader.rest) if reader.log.prefixes else chain(*reader.rest)


@cache
def _own_markers() -> BytesAhoCorasick:
    return BytesAhoCorasick(HARNESSES[NAME].log_markers)


def _keep(sessions: list[Session], file: InputFile) -> None:
    if sessions:
        find_dead_runs(sessions)
        file.parts[NAME], file.has_tests = Part(sessions), True


def tests(inputs: Inputs) -> list[Test]:
    sessions: Sessions = [(file, session) for file, part in inputs.parts(NAME, Part) for session in part.sessions]
    drop_repeated_summaries(sessions)
    join_reports(sessions)
    name_mended(sessions)
    keep_repeated_failures(sessions)
    tell_programs_apart([session for _, session in sessions])
    for number, (file, session) in enumerate(sessions):
        file.run_failures += session.failures
        for failure in session.failures if session.harness == gtest.NAME else ():  # of its global set-up or tear-down
            look_past_assertions(failure, session.harness, inputs.library)
        own = range(session.first_line, session.last_line + 1)
        file.ending.cut_progress = [marks for marks in file.ending.cut_progress if marks.line not in own]
        if not session.is_excerpt:  # the job outlived whatever came before it
            file.ending.worked_until = max(file.ending.worked_until, session.last_line)
        for status, count in session.unnamed.items() if not file.problem else ():
            inputs.run.unnamed[status] = inputs.run.unnamed.get(status, 0) + count
        own_file, is_whole = (file.name,), not file.problem
        for test in session.tests:
            test.files, test.was_read_whole = own_file + test.files, is_whole
            if test.status == "failed":
                add_fallback(test, inputs.library)
                if test.harness == gtest.NAME and not test.reproduce:
                    test.reproduce = gtest.reproduce(test, session.program, inputs.run.command)
        _add_workers(session, f"{file.name} {number}")
    outside_tests = add_plogs(sessions, inputs.plogs)
    for _, session in sessions:
        for test in session.tests:
            if test.failures:
                add_operator(test, session.program or "")
    return [test for _, session in sessions for test in session.tests] + outside_tests


def _add_workers(session: Session, name: str) -> None:
    """A test that shows no pid ran in the same process as the last one of its worker that did."""
    pids: dict[tuple[str, ...], int] = {}
    processes: dict[tuple[str, ...], int] = {}
    for index, test in enumerate(session.tests):
        if not test.failures:
            continue
        entries = (entry for failure in test.failures for entry in (*failure.entries, *failure.plog))
        test.pids = tuple(dict.fromkeys(entry.pid for entry in entries if entry.pid))
        worker = (*test.workers, test.program or "", str(index) if test.harness == "ctest" else "")
        if test.pids and pids.setdefault(worker, test.pids[0]) != test.pids[0]:
            pids[worker], processes[worker] = test.pids[0], index
        test.workers = (f"{name} {worker} {processes.get(worker)}",)
