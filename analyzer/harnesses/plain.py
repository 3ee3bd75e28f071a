"""A log without tests is a case of its own. So is a failure outside every test of a log that has some.

Whether it failed is asked in this order: an unknown harness's verdict, the job's last word, how the log ends.
"""

import sys

from analyzer.harnesses.protocol import Inputs
from analyzer.logs.closing import FAILED, Says, read_closing
from analyzer.logs.ending import Ending
from analyzer.logs.entries import KEPT_FRAMES
from analyzer.logs.file import InputFile
from analyzer.records.entries import MESSAGE_KINDS, Entry
from analyzer.records.paths import CONSOLE, EXIT_STATUS
from analyzer.records.tests import Declared, Excuse, Failure, Test
from analyzer.records.wording import say

NAME = "plain"
LEAD_UP = 300  # lines before a failure that may be part of its report
NEAR = 3  # lines from a traceback in which its program may say that it carries on

_OUTERMOST_FRAMES = ("<module>", "_run_module_as_main", "_bootstrap")


def tests(inputs: Inputs) -> list[Test]:
    plogs = {file for process in inputs.plogs.processes for file in process.files}
    logs = [file for file in inputs.files if file not in plogs and (file.is_log or file.run_failures)]
    statuses = [file.ending.exit_status for file in logs if file.ending.exit_status is not None]
    inputs.run.exit_status = max(statuses, default=None)
    logs = _with_exit_statuses(logs)
    some_test_failed = any(test.status == "failed" for test in inputs.earlier_tests)
    found = []
    for file in logs:
        if file.has_tests and (file.entries or file.run_failures or file.ending.last_word or file.ending.cut_progress):
            found.append(_outside_tests(file, inputs, some_test_failed))
        elif not file.has_tests and not _only_describes(file):
            found.append(_log_test([file], file.entries, file.ending, inputs))
    for process in inputs.plogs.unclaimed():
        found.append(test := _log_test(process.files, process.entries, Ending(), inputs))
        for failure in test.failures if inputs.run.exit_status == 0 else ():
            failure.is_outlived = True
    return found


def _with_exit_statuses(logs: list[InputFile]) -> list[InputFile]:
    """`run` keeps a command's exit status beside its console. It is that log's last word."""
    by_name = {file.name: file for file in logs}
    for file in logs:
        if file.name.endswith(EXIT_STATUS) and (console := by_name.get(file.name.removesuffix(EXIT_STATUS) + CONSOLE)):
            console.ending.last_word = by_name.pop(file.name).ending.last_word
    return list(by_name.values())


def _only_describes(file: InputFile) -> bool:
    """A version listing or a saved command line is no log."""
    has_error = file.ending.last_word or any(entry.level == "error" for entry in file.entries)
    return not (file.first_time or file.name.endswith(".log") or has_error) and bool(file.version_lines or file.ticket)


def _outside_tests(file: InputFile, inputs: Inputs, some_test_failed: bool) -> Test:
    if totals := file.ending.totals:  # a harness takes the tables that stand in its output
        file.ending.totals = {entry.line: totals[entry.line] for entry in file.entries if entry.line in totals}
    if some_test_failed or file.run_failures:  # which is why the shell, the build tool and the job gave up
        closing = _closing_lines(file.entries)
        rest = [entry for entry in file.entries if closing.get(entry, "not_started") == "not_started"]
        test = _log_test([file], rest, Ending(worked_until=file.ending.worked_until, stopped_at=1), inputs)
    else:
        rest = [entry for entry in file.entries if not _is_exit_noise(entry)]
        test = _log_test([file], rest, file.ending, inputs)
    test.failures += file.run_failures
    test.is_listed_if_clean = False
    return test


def _is_exit_noise(entry: Entry) -> bool:
    """Helper processes complain when a suite's process ends. Alone, that fails nothing."""
    return read_closing(entry.message, ("orphaned",)) is not None


def _log_test(files: list[InputFile], entries: list[Entry], ending: Ending, inputs: Inputs) -> Test:
    """A case that is named after its log."""
    with_errors = {entry.file for entry in entries}
    name = min(files, key=lambda file: ("plog-" not in file.name, file.name not in with_errors, file.name)).name
    test = Test(
        name,
        NAME,
        None,
        files=tuple(file.name for file in files),
        was_read_whole=not any(file.problem for file in files),
        started=min((file.first_time for file in files if file.first_time), default=None),
        pids=tuple(dict.fromkeys(entry.pid for entry in entries if entry.pid and entry.kind != "plog")),
    )
    _divide(test, [entry for entry in entries if entry.kind in MESSAGE_KINDS], ending, files[0].has_tests)
    for failure in test.failures:
        failure.plog = [] if failure.is_outlived else inputs.plogs.errors_around(failure.entries)
    return test


def _divide(test: Test, entries: list[Entry], ending: Ending, has_tests: bool) -> None:
    """Into the errors that the program outlived, those that it ended on, and those after it was asked to stop."""
    last_word = ending.last_word
    optional = _optional_commands(entries, ending.last_success)
    if optional or ending.totals:
        entries = [entry for entry in entries if entry not in optional and entry.line not in ending.totals]
    closing = _closing_lines(entries)
    for entry in closing:
        entry.level = "error"
    closing |= dict.fromkeys(filter(None, [*ending.totals.values(), *ending.cut_progress]), "test_failed")
    job_passed = last_word is not None and last_word.level != "error"
    lasting = [entry for entry, says in closing.items() if says in _not_undone(job_passed, has_tests)]
    lasting += [] if job_passed else _uncaught_exceptions(entries)
    alive_until = sys.maxsize if job_passed else _end_of_work(entries, ending.worked_until)
    if (first := min((entry.first_line or entry.line for entry in lasting), default=alive_until)) < alive_until:
        alive_until = first - LEAD_UP
    stopped_at = ending.stopped_at if ending.stopped_at and not closing else sys.maxsize

    outlived = [entry for entry in entries if entry.line <= alive_until]
    live = [entry for entry in entries if alive_until < entry.line < stopped_at]
    aftermath = [entry for entry in entries if entry.line > alive_until and entry.line >= stopped_at]
    earlier_errors = [entry for entry in outlived if entry.level == "error"]
    test.failures = _excused([*optional, *outlived], "verdict" if job_passed else "work")
    test.failures += [Failure(entries=live, nearby=earlier_errors, is_whole_log=True)] if live else []
    test.failures += _excused(aftermath, "aftermath")

    last_word = last_word if not job_passed else None
    if says_failed := next((entry for entry in closing if entry.line > alive_until), last_word):
        summary = say("suite.stopped" if says_failed in ending.cut_progress else "summary.closing_line")
        declared = Declared("unknown", says_failed, "closing line", summary=summary)
        test.status, test.fallback = "failed", Failure(entries=[says_failed], declared=declared, is_whole_log=True)
        test.closing_line = last_word


def _optional_commands(entries: list[Entry], until: int) -> dict[Entry, None]:
    """Those that failed before a word of success. A script needs none of them to do its work."""
    earlier = (entry for entry in entries if entry.line < until and entry.kind in ("message", "detail"))
    return dict.fromkeys(entry for entry in earlier if read_closing(entry.message, ("optional",))) if until else {}


def _end_of_work(entries: list[Entry], line: int) -> int:
    """Lines without a prefix look like the rest of the error above them, even where they tell of work."""
    for entry in entries if line else ():
        if entry.line == line + 1 and entry.kind == "detail" and read_closing(entry.message, ("working", "done")):
            line += 1
    return line


def _not_undone(job_passed: bool, has_tests: bool) -> set[Says]:
    """A suite that passes says nothing for another that was never built or never started."""
    lasting: set[Says] = {"test_failed", "not_started"} if has_tests else {"test_failed"}
    if not job_passed:
        lasting |= {"job_failed", "not_built"} if has_tests else {"job_failed"}
    return lasting


def _excused(entries: list[Entry], excuse: Excuse) -> list[Failure]:
    return [Failure(entries=entries, is_outlived=True, excuse=excuse, is_whole_log=True)] if entries else []


def _closing_lines(entries: list[Entry]) -> dict[Entry, Says]:
    """Those that say that something failed. A warning or a line of CANN's own is no verdict, whatever its words."""
    spoken = (
        entry for entry in entries if entry.kind in ("message", "detail", "exception") and entry.level != "warning"
    )
    return {entry: closing[0] for entry in spoken if (closing := read_closing(entry.message, FAILED))}


def _uncaught_exceptions(entries: list[Entry]) -> list[Entry]:
    """A process ends on such a traceback. Work that follows it is another process's."""
    raised = [entry for entry in entries if entry.level == "error" and entry.frames and _reaches_the_top(entry)]
    if not raised:
        return []
    handled = {entry.line + 1 for entry in entries if entry.level == "warning"}  # it logged the traceback below it
    recoveries = (entry.line for entry in entries if not entry.frames and read_closing(entry.message, ("recovering",)))
    handled.update(line + offset for line in recoveries for offset in range(-NEAR, NEAR + 1))
    return [entry for entry in raised if entry.first_line not in handled and entry.line not in handled]


def _reaches_the_top(exception: Entry) -> bool:
    return len(exception.frames) >= KEPT_FRAMES or exception.frames[0].origin.startswith(_OUTERMOST_FRAMES)
