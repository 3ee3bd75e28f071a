"""Gives a test its evidence: the harness's report on it, what it printed, and a finding to fall back on."""

from analyzer.harnesses.suites.knowledge import pattern_of
from analyzer.harnesses.suites.sessions import Session, SessionReader
from analyzer.harnesses.suites.text import Line
from analyzer.records import lazy
from analyzer.records.entries import Entry
from analyzer.records.tests import NO_VERDICT, Declared, Failure, Stage, Step, Test
from analyzer.records.wording import say
from analyzer.signatures.library import Library

MAX_DEATHS = 1000  # in one log. A process dies once, so more are left by a filter such as `grep RUN`

_NOT_SHOWN = "failures_not_shown"
_FROM_CANN = ("plog", "cann")
_PARAMETERS = lazy.pattern(r"\[.*|/[^.]*$")
_SEPARATOR = lazy.pattern(r"::|\.")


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
        failure.plog = [entry for entry in printed if entry.kind in _FROM_CANN]
        failure.nearby = [entry for entry in printed if entry.kind not in _FROM_CANN]
    test.failures.append(failure)


def add_death(reader: SessionReader, test: Test, output: list[Line]) -> None:
    """For a test that began and has no verdict."""
    if reader.deaths >= MAX_DEATHS:
        test.status = "failed"
        reader.only_counted.add(test)
        return
    reader.deaths += 1
    add_failure(reader, test, [], output, "run")
    if test.status_line:
        problem, summary = f"{NO_VERDICT} {function_of(test)}", say("summary.no_verdict")
        declared = Declared("unknown", test.status_line, problem, summary=summary, advice=[say("advice.rerun")])
        test.fallback = Failure(test.name, declared=declared)


def add_outlived(reader: SessionReader, test: Test, start: int, end: int) -> None:
    """For a test that passed. The diagnosis decides whether these errors prove a device fault."""
    if reader.text.find("[ERROR] ", start, end) >= 0 and (errors := reader.runtime_errors(start, end)):
        test.failures.append(Failure(test.name, entries=errors, is_outlived=True))


def passed_again(failed: Test) -> Test:
    """A later attempt, of which the log says only that it passed with the rest."""
    test = Test(failed.name, failed.harness, "passed", program=failed.program)
    test.classname, test.test_name = failed.classname, failed.test_name
    return test


def add_run_failure(session: Session, line: Entry, why: str, entries: list[Entry] | None = None, **counts: int) -> None:
    """`why` is a sentence of the table `suite`."""
    declared = Declared("unknown", line, f"{session.harness} {why}", summary=say(f"suite.{why}", **counts))
    session.failures.append(Failure(entries=entries or [], declared=declared))


def check_totals(session: Session, line: Entry, counted: int, shown: int) -> None:
    if counted > shown:
        add_run_failure(session, line, _NOT_SHOWN, counted=counted, shown=shown)


def only_counts(failure: Failure) -> bool:
    """Whether `check_totals` gave it."""
    return failure.declared is not None and failure.declared.problem.endswith(_NOT_SHOWN)


def add_fallback(test: Test, library: Library) -> None:
    """A failure without a reason is told from others by the place that failed: its words are everyone's."""
    stated = None
    for failure in test.failures:
        stated = stated or next((entry for entry in reversed(failure.entries) if entry.kind == "exception"), None)
        look_past_assertions(failure, function_of(test), library)
    if not test.fallback and (line := stated or test.status_line):
        declared = unexplained(line, function_of(test))
        if not stated:
            declared.summary = say("summary.no_reason", harness=test.harness)
            declared.missing = [say("suite.no_output")]
        test.fallback = Failure(test.name, declared=declared)


def look_past_assertions(failure: Failure, place: str, library: Library) -> None:
    raised = [entry for entry in failure.entries if entry.kind == "exception"]
    if raised and all(_gives_no_reason(entry, library) for entry in raised):
        failure.declared = failure.declared or unexplained(raised[-1], place)
        _look_in_output(failure, library)


def _gives_no_reason(entry: Entry, library: Library) -> bool:
    is_bare = pattern_of("no_reason").match(entry.message)
    return bool(is_bare) and not _is_known(entry, library)


def _is_known(entry: Entry, library: Library) -> bool:
    return any(match.signature.cause and not match.signature.is_broad for match in library.matches(entry.message))


def _look_in_output(failure: Failure, library: Library) -> None:
    """The reason, if there is one, is in a known message under the assertion or among the errors that it printed."""
    printed = [entry for entry in failure.nearby if entry.level == "error" or _is_known(entry, library)]
    explained = [entry for entry in failure.entries if entry.kind == "cann" or _is_known(entry, library)]
    failure.entries, failure.nearby = explained + printed, []


def unexplained(line: Entry, place: str) -> Declared:
    summary = say("suite.assertion", message=line.message[:200])
    return Declared("unknown", line, f"failed in {place}", summary=summary, advice=[say("suite.read_the_test")])
