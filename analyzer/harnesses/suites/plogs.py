"""Gives each failed test its plog lines, and keeps the rest of a suite's plog from failing the run."""

from collections import Counter
from itertools import dropwhile, pairwise, takewhile

from analyzer.harnesses.plogs import LOOK_AHEAD, LOOK_BACK, MAX_JOINED, Plogs, Process
from analyzer.harnesses.suites.joining import Sessions
from analyzer.harnesses.suites.operators import API, is_named_after, subjects_in
from analyzer.knowledge.operators import same_operator
from analyzer.records import lazy
from analyzer.records.entries import Entry
from analyzer.records.tests import Failure, Test
from analyzer.records.times import shifted

PAUSE = 1  # seconds without an error, after which the next is another call's
MAX_PAIRS = 200_000  # of a test and a call; with more, hardly one would be sure

_DEVICE = "507"
_CODE = lazy.pattern(r"(?<![\w.])[1-5]\d{5}(?!\w|\.\d)")
_CALL = lazy.pattern(r"OpName:\[(\w+)\]")
_PROGRAM = lazy.pattern(r"\(\d+,([^)]*)\)")
_PYTHON = ("python", "pytest", "pt_", "[pytest")


def add_plogs(sessions: Sessions, plogs: Plogs) -> list[Test]:
    """Returns a case for each log whose other errors may prove a device fault. It is listed only if they do."""
    processes = _processes_of(sessions, plogs) if plogs.processes else []
    failed = [test for _, session in sessions for test in session.tests if test.status == "failed" and test.failures]
    taken: set[Entry] = set()
    for test in failed if processes else ():
        failure = test.failures[-1]
        if not any(entry.kind == "plog" for entry in (*failure.entries, *failure.plog)):
            lines = [line for line in _lines_of(test, failure, processes, plogs) if line not in taken]
            failure.plog += lines
            taken.update(lines)
    untimed = [test for test in failed if not (test.pids or test.started or test.failures[-1].plog)]
    if untimed:
        taken.update(_join_by_operator(untimed, [[e for e in each.errors if e not in taken] for each in processes]))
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
        before = _bursts([line for line in lines if (line.time or "") <= reported])[-1]
        # A kernel's own assertion is printed after the fault has been reported.
        return _of_same_api(before, failure) + [
            line for line in lines if (line.time or "") > reported and "[ASSERT]" in line.text
        ]
    if test.started and test.ended:
        found = [lines for process in processes if (lines := plogs.errors(min(process.pids), test.started, test.ended))]
        failure.start = test.started
        return found[0] if len(found) == 1 else []
    is_only_process = len(processes) == 1
    return (
        _bursts(processes[0].errors[-MAX_JOINED:])[-1]
        if is_only_process and test.lacks_verdict() and not failure.entries
        else []
    )


def _bursts(lines: list[Entry]) -> list[list[Entry]]:
    """The errors of one call each, as far as pauses tell. There is at least one, if only an empty one."""
    bursts: list[list[Entry]] = [lines[:1]]
    for before, line in pairwise(lines):
        if shifted(before.time or "", PAUSE) < (line.time or ""):
            bursts.append([])
        bursts[-1].append(line)
    return bursts


def _of_same_api(lines: list[Entry], failure: Failure) -> list[Entry]:
    """Tests follow one another within milliseconds. What ends in another API's or another code's error is another's."""
    if not (own := next((api[1] for entry in failure.entries if (api := API.search(entry.message))), None)):
        logged, raised = _codes(lines), _codes(failure.entries)
        return [] if logged and raised and logged.isdisjoint(raised) and _names_a_call(lines) else lines

    def may_be_own(line: Entry) -> bool:
        return not (api := API.search(line.text)) or same_operator(api[1], own)

    return list(takewhile(may_be_own, dropwhile(lambda line: not may_be_own(line), reversed(lines))))[::-1]


def _names_a_call(lines: list[Entry]) -> bool:
    return any(API.search(line.text) for line in lines)


def _join_by_operator(tests: list[Test], lines: list[list[Entry]]) -> list[Entry]:
    """For tests that show no time. One gets a call's errors if no other test or call has that operator and code."""
    calls = [(burst, subjects_in(burst), _codes(burst)) for errors in lines for burst in _calls(errors)]
    if len(tests) * len(calls) > MAX_PAIRS:
        return []
    pairs = [
        (test, index)
        for test in tests
        if (codes := _codes(test.failures[-1].entries))
        for index, (_, subjects, own_codes) in enumerate(calls)
        if codes & own_codes and any(is_named_after(test, subject) for subject in subjects)
    ]
    counts = Counter(each for pair in pairs for each in pair)
    joined = []
    for test, index in pairs:
        if counts[test] == 1 == counts[index]:
            test.failures[-1].plog += calls[index][0]
            joined += calls[index][0]
    return joined


def _calls(lines: list[Entry]) -> list[list[Entry]]:
    """Within a burst, a call's errors have its number after its API's name."""
    calls: list[list[Entry]] = []
    for burst in _bursts(lines):
        calls.append([])
        last = None
        for line in burst:
            call = _CALL.search(line.message)
            if call and last and call[1] != last:
                calls.append([])
            calls[-1].append(line)
            last = call[1] if call else last
    return calls


def _codes(entries: list[Entry]) -> set[str]:
    """A kernel's fault is logged with other numbers than the call returns, so all those count as one."""
    text = "\n".join(entry.message for entry in entries)
    codes = {_DEVICE if code.startswith(_DEVICE) else code for code in _CODE.findall(text)}
    return codes | {_DEVICE} if "fault kernel_name" in text else codes
