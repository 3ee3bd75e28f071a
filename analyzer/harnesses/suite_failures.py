"""Gives a test its evidence: the harness's report on it, what it printed, and a finding to fall back on."""

from analyzer.harnesses.suite_sessions import Session, SessionReader
from analyzer.harnesses.suite_text import Line
from analyzer.records import lazy
from analyzer.records.entries import Entry
from analyzer.records.tests import NO_VERDICT, Declared, Failure, Stage, Step, Test
from analyzer.records.wording import say
from analyzer.signatures.ids import BARE_ASSERTION
from analyzer.signatures.library import Library

_PARAMETERS = lazy.pattern(r"\[.*|/[^.]*$")
_SEPARATOR = lazy.pattern(r"::|\.")
_WORDLESS = lazy.pattern(r"[\w.]*(?::[\W\d]*)?|.*\.\.\.")  # or cut short by a summary


def function_of(test: Test) -> str:
    """Without the file, the class and the parameters."""
    name = _PARAMETERS.sub("", test.name)
    is_python = "::" in name or test.harness == "unittest"
    return _SEPARATOR.split(name)[-1] if is_python else name


def add_failure(
    reader: SessionReader, test: Test, report: list[Entry], output: list[Line], stage: Stage | None = None
) -> None:
    """A suite that the test ran inside itself counts by its failed tests only."""
    sessions, output = reader.nested(output)
    printed = reader.entries(output, test.name)
    test.status = "failed"
    for session in sessions:
        test.failures += [failure for inner in session.tests if inner.status == "failed" for failure in inner.failures]
        test.failures += session.failures
    failure = Failure(test.name, Step(stage=stage), report or printed)
    if report:
        failure.plog = [entry for entry in printed if entry.kind == "plog"]
        failure.nearby = [entry for entry in printed if entry.kind != "plog"]
    test.failures.append(failure)


def add_death(reader: SessionReader, test: Test, output: list[Line]) -> None:
    """For a test that began and has no verdict."""
    add_failure(reader, test, [], output, "run")
    if test.status_line:
        problem, summary = f"{NO_VERDICT} {function_of(test)}", say("summary.no_verdict")
        declared = Declared("unknown", test.status_line, problem, summary=summary, advice=[say("advice.rerun")])
        test.fallback = Failure(test.name, declared=declared)


def add_outlived(reader: SessionReader, test: Test, start: int, end: int) -> None:
    """For a test that passed. The diagnosis decides whether these errors prove a device fault."""
    if reader.text.find("[ERROR] ", start, end) >= 0 and (errors := reader.runtime_errors(start, end)):
        test.failures.append(Failure(test.name, entries=errors, is_outlived=True))


def add_run_failure(session: Session, line: Entry, why: str, entries: list[Entry] | None = None, **counts: int) -> None:
    """`why` is a sentence of the table `suite`."""
    declared = Declared("unknown", line, f"{session.harness} {why}", summary=say(f"suite.{why}", **counts))
    session.failures.append(Failure(entries=entries or [], declared=declared))


def check_totals(session: Session, line: Entry, counted: int, shown: int) -> None:
    if counted > shown:
        add_run_failure(session, line, "failures_not_shown", counted=counted, shown=shown)


def add_fallback(test: Test, library: Library) -> None:
    """A failure without a reason is told from others by the place that failed: its words are everyone's."""
    stated = None
    for failure in test.failures:
        if last := next((entry for entry in failure.entries[::-1] if entry.kind == "exception"), None):
            stated = stated or last
            if not failure.declared and _gives_no_reason(last, library):
                failure.declared = unexplained(last, function_of(test))
    if not test.fallback and (line := stated or test.status_line):
        declared = unexplained(line, function_of(test))
        if not stated:
            declared.summary, declared.missing = (
                say("summary.no_reason", harness=test.harness),
                [say("suite.no_output")],
            )
        test.fallback = Failure(test.name, declared=declared)


def _gives_no_reason(entry: Entry, library: Library) -> bool:
    winner = library.winner(entry.message)
    return winner.id.startswith(BARE_ASSERTION) if winner else bool(_WORDLESS.fullmatch(entry.message))


def unexplained(line: Entry, place: str) -> Declared:
    summary = say("suite.assertion", message=line.message[:200])
    return Declared("unknown", line, f"failed in {place}", summary=summary, advice=[say("suite.read_the_test")])
