"""Gives each failed test its plog lines, and keeps the rest of a suite's plog from failing the run."""

from analyzer.harnesses.plogs import LOOK_AHEAD, LOOK_BACK, Plogs, Process
from analyzer.harnesses.suites.joining import Sessions
from analyzer.knowledge.operators import same_operator
from analyzer.records import lazy
from analyzer.records.entries import Entry
from analyzer.records.tests import Failure, Test
from analyzer.records.times import shifted

PAUSE = 1  # seconds without an error, after which the next is another call's

_PROGRAM = lazy.pattern(r"\(\d+,([^)]*)\)")
_PYTHON = ("python", "pytest", "pt_", "[pytest")
_API = lazy.pattern(r"\baclnn[A-Z][A-Za-z\d]*")


def add_plogs(sessions: Sessions, plogs: Plogs) -> list[Test]:
    """Returns a case for each log whose other errors may prove a device fault. It is listed only if they do."""
    processes = _processes_of(sessions, plogs)
    failed = [test for _, session in sessions for test in session.tests if test.status == "failed" and test.failures]
    taken: set[Entry] = set()
    for test in failed if processes else ():
        failure = test.failures[-1]
        if not any(entry.kind == "plog" for entry in (*failure.entries, *failure.plog)):
            lines = [line for line in _lines_of(test, failure, processes, plogs) if line not in taken]
            failure.plog += lines
            taken.update(lines)
    plogs.claim(pid for process in processes for pid in process.pids)
    shown = {pid for test in failed for pid in test.pids} | {line.pid for line in taken}
    logs = [(process.files[0].name, process.errors) for process in processes if shown.isdisjoint(process.pids)]
    logs += [(file.name, session.outlived) for file, session in sessions]
    return [
        Test(
            name,
            "plain",
            None,
            [Failure(entries=errors, is_outlived=True, is_whole_log=True)],
            files=(name,),
            is_listed_if_clean=False,
        )
        for name, errors in logs
        if errors
    ]


def _processes_of(sessions: Sessions, plogs: Plogs) -> list[Process]:
    """By the pids that the output shows. Where a session shows none, by the kind of program."""
    pids = {pid for _, session in sessions for pid in session.pids}
    pids.update(pid for _, session in sessions for test in session.tests for pid in test.pids)
    kinds = {session.harness in ("pytest", "unittest") for _, session in sessions if session.harness != "junit"}
    kinds = kinds if all(session.harness not in ("junit", "ctest") for _, session in sessions) else {True, False}
    return [
        process for process in plogs.unclaimed() if not pids.isdisjoint(process.pids) or _is_python(process) in kinds
    ]


def _is_python(process: Process) -> bool:
    program = _PROGRAM.search(process.errors[0].text) if process.errors else None
    return not program or program[1].startswith(_PYTHON)


def _lines_of(test: Test, failure: Failure, processes: list[Process], plogs: Plogs) -> list[Entry]:
    stamps = [entry.time for entry in failure.entries if entry.time and entry.pid]
    if stamps:
        first, last = min(stamps), max(stamps)
        reported = last if "." in last else f"{last}.999"
        until = shifted(last, LOOK_AHEAD)
        lines = [line for pid in test.pids for line in plogs.errors(pid, shifted(first, -LOOK_BACK), until)]
        before = _last_burst([line for line in lines if (line.time or "") <= reported])
        # A kernel's own assertion is printed after the fault has been reported.
        return _of_same_api(before, failure) + [
            line for line in lines if (line.time or "") > reported and "[ASSERT]" in line.text
        ]
    if test.started and test.ended:
        found = [lines for process in processes if (lines := plogs.errors(min(process.pids), test.started, test.ended))]
        failure.start = test.started
        return found[0] if len(found) == 1 else []
    is_last_word = test.fallback and test.fallback.declared and test.fallback.declared.problem.startswith("no verdict")
    return (
        _last_burst(processes[0].errors[-400:]) if is_last_word and len(processes) == 1 and not failure.entries else []
    )


def _last_burst(lines: list[Entry]) -> list[Entry]:
    at = len(lines) - 1
    while at > 0 and shifted(lines[at - 1].time or "", PAUSE) >= (lines[at].time or ""):
        at -= 1
    return lines[max(at, 0) :]


def _of_same_api(lines: list[Entry], failure: Failure) -> list[Entry]:
    """Tests follow one another within milliseconds. What ends in another API's error is another test's."""
    own = next((api[0] for entry in failure.entries if (api := _API.search(entry.message))), None)
    for at in range(len(lines) - 1, -1, -1) if own else ():
        if own and (api := _API.search(lines[at].text)) and not same_operator(api[0], own):
            if any(_API.search(line.text) for line in lines[at + 1 :]) or at + 1 < len(lines):
                return lines[at + 1 :]
            return _of_same_api(lines[:at], failure) if at < 100 else []
    return lines
