"""Which results are of one test: a console and its XML report, and tests of one name in several sessions."""

from collections import Counter, defaultdict, deque
from itertools import pairwise

from analyzer.harnesses.suites.commands import has_other_heading
from analyzer.harnesses.suites.failures import add_run_failure, only_counts, passed_again
from analyzer.harnesses.suites.sessions import Session
from analyzer.logs.file import InputFile
from analyzer.records.tests import Test
from analyzer.records.vocabulary import Status

Sessions = list[tuple[InputFile, Session]]

_NOT_PASSED: tuple[Status, ...] = ("skipped", "expected_failure")


def join_reports(sessions: Sessions) -> None:
    """The console's test stays, as it has the output too. What only the report names is no longer unnamed."""
    consoles = [session for file, session in sessions if file.is_log]
    if len(consoles) in (0, len(sessions)):
        return
    waiting: dict[tuple[object, ...], deque[tuple[Session, Test]]] = defaultdict(deque)
    by_passes: dict[tuple[str, int], deque[Session]] = defaultdict(deque)
    for console in consoles:
        by_passes[console.harness, console.unnamed.get("passed", 0)].append(console)
        for test in console.tests:
            waiting[_key(test)].append((console, test))
    for file, report in sessions:
        if file.is_log:
            continue
        own, partner = [], None
        for test in report.tests:
            if namesakes := waiting.get(_key(test)):
                partner, shown = namesakes.popleft()
                _complete(shown, test, file.name)
            else:
                own.append(test)
        report.tests = own
        if not partner and (alike := by_passes[report.harness, sum(test.status == "passed" for test in own)]):
            partner = alike.popleft()
        if partner:
            _share_totals(partner, report)
        for console in consoles if report.harness == "ctest" else ():
            _drop_programs(console, report, file.name)


def _share_totals(console: Session, report: Session) -> None:
    counts = Counter(test.status for test in report.tests)
    report.program = report.program or console.program
    left = {status: count - counts[status] for status, count in console.unnamed.items() if count > counts[status]}
    console.unnamed = {} if console.harness == "pytest" else left  # one session of pytest's has one report
    if not all(map(only_counts, console.failures)):
        report.failures = []  # both show what failed outside the tests
    if counts["failed"]:
        console.failures = [failure for failure in console.failures if not only_counts(failure)]


def _drop_programs(console: Session, report: Session, file: str) -> None:
    """CTest's report has the output that its console may lack, and so the tests inside each program."""
    inside = {test.program: test for test in report.tests}  # the last that each ran
    programs = {test for test in console.tests if test.harness == "ctest" and test.name in inside}
    programs = {test for test in programs if file not in test.files}
    for program in programs:
        if inside[program.name].fallback:  # it never ended, and only the console says why
            inside[program.name].failures += program.failures
    console.tests = [test for test in console.tests if test not in programs]


def _key(test: Test) -> tuple[object, ...]:
    """pytest's console gives paths from the working folder, and its report from the project's root."""
    file, separator, rest = test.name.partition("::")
    return (file.rpartition("/")[2] if separator else file, rest, test.status)


def _complete(test: Test, reported: Test, file: str) -> None:
    test.files += (file,)
    test.classname, test.test_name = reported.classname, reported.test_name
    test.source, test.started, test.ended = test.source or reported.source, reported.started, reported.ended
    if _detail(reported) > _detail(test):
        test.failures, test.fallback = reported.failures, reported.fallback


def _detail(test: Test) -> tuple[int, int]:
    """A console without tracebacks has at most the start of a message."""
    entries = [entry for failure in test.failures for entry in (*failure.entries, *failure.plog, *failure.nearby)]
    return len(entries), sum(len(entry.message) for entry in entries)


def drop_repeated_summaries(sessions: Sessions) -> None:
    """A job may end with `tail` or `grep FAILED` on its own log. That is no second attempt, and says less."""
    latest: dict[tuple[str, str], Test] = {}
    for file, session in sessions if any(session.is_summary for _, session in sessions) else ():
        if session.is_summary:
            earlier = {test: latest.get((file.name, test.name)) for test in session.tests}
            new = [test for test, known in earlier.items() if not known or known.status != test.status]
            if earlier and not new:
                session.unnamed = {}
                session.failures = [failure for failure in session.failures if not only_counts(failure)]
            session.tests = new
        latest |= {(file.name, test.name): test for test in session.tests}


def find_dead_runs(sessions: list[Session]) -> None:
    """A run with no header that dies leaves its dots to the next. Runs side by side only exchange theirs."""
    if sum(session.spare_dots for session in sessions) > 0:
        for session in sessions:
            if session.totals_line:
                add_run_failure(session, session.totals_line, "stopped")


def name_mended(sessions: Sessions) -> None:
    """Dots do not name the tests that now pass. They are those that failed before, and not again."""
    for (earlier_file, earlier), (file, session) in pairwise(sessions):
        is_alike = file is earlier_file and (session.harness, session.program) == (earlier.harness, earlier.program)
        if not is_alike or session.failures or _has_other_settings(earlier, session):
            continue
        if session.verdicts:
            _join_programs(earlier, session)
            continue
        failed = {test.name: test for test in earlier.tests if test.status == "failed"}
        is_whole_rerun = bool(failed) and _runs_all_again(earlier, session, list(failed))
        if not is_whole_rerun and session.last_failed != len(failed):
            chosen = session.command.selection if session.tests_by_file else None
            failed = {name: test for name, test in failed.items() if name in (chosen or ())}
        session.is_rerun |= is_whole_rerun or _is_same_command(earlier, session)
        named = {test.name for test in session.tests}
        mended = [test for name, test in failed.items() if name not in named]
        if all(session.unnamed.get(each, 0) <= earlier.unnamed.get(each, 0) * is_whole_rerun for each in _NOT_PASSED):
            session.unnamed = dict(Counter(session.unnamed) - Counter({"passed": len(mended)}))
            session.tests += map(passed_again, mended)


def _join_programs(earlier: Session, session: Session) -> None:
    """One run of CTest's may show the tests inside a program, and the next only the program, or the reverse."""
    named = {(test.program, test.name) for test in session.tests}
    failed = [test for test in earlier.tests if test.status == "failed" and (test.program, test.name) not in named]
    explained = {test.program for test in session.tests if test.status == "failed"}
    session.tests += [
        passed_again(test) for test in failed if session.verdicts.get(test.program or test.name) == "passed"
    ]
    superseded = {test for test in failed if not test.program and test.name in explained}
    earlier.tests = [test for test in earlier.tests if test not in superseded]


def _has_other_settings(earlier: Session, session: Session) -> bool:
    was, now = earlier.command, session.command
    if now.is_retry:
        return False
    if not (now.settings <= was.settings and was.own_settings <= now.settings):
        return True
    return now.selection == was.selection and not session.last_failed and has_other_heading(was, now)


def _is_same_command(earlier: Session, session: Session) -> bool:
    return session.command.selection is not None and session.command.selection == earlier.command.selection


def _runs_all_again(earlier: Session, session: Session, failed: list[str]) -> bool:
    """Two selections of as many tests look alike, and a failure must not pass for that."""
    counts = session.tests_by_file
    files = {name.partition("::")[0] for name in failed}
    is_as_planned = earlier.planned == sum(counts.values()) and files <= counts.keys()
    if not counts or not (counts == earlier.tests_by_file or is_as_planned):
        return False
    if len(counts) > 1 or _is_same_command(earlier, session):
        return True
    if None not in (session.command.selection, earlier.command.selection):
        return False
    if session.command.is_retry or session.command.selection is not None or "" in counts:
        return session.command.is_retry
    # One id selects several tests of a file only if it is that of a class, or of a function with parameters.
    return sum(counts.values()) > 1 and any(name.count("::") == 1 and "[" not in name for name in failed)


def keep_repeated_failures(sessions: Sessions) -> None:
    """Under --gtest_repeat a test must pass every time."""
    failed: set[str] = set()
    for _, session in sessions:
        if session.iteration <= 1:
            failed = set()
        if session.iteration:
            session.tests = [test for test in session.tests if test.status == "failed" or test.name not in failed]
            failed |= {test.name for test in session.tests if test.status == "failed"}


def tell_programs_apart(sessions: list[Session]) -> None:
    """Tests of one name in two binaries, scripts, projects or settings are two cases. Otherwise they are attempts."""
    if len(sessions) == 1 and not any(test.program for test in sessions[0].tests):
        return
    latest: dict[str, str] = {}  # by a test's name, the last program that ran it
    names_in: dict[str, set[str]] = defaultdict(set)
    programs: dict[str, set[str]] = defaultdict(set)
    first_in: dict[str, Session] = {}
    builds: dict[tuple[str, str], dict[str, list[Test]]] = defaultdict(dict)  # that a program of CTest's ran in
    for number, session in enumerate(sessions, 1):
        if not session.tests:
            continue
        names = {test.name for test in session.tests}
        earlier = next((latest[test.name] for test in session.tests if test.name in latest), None)
        if earlier is not None and _has_other_settings(first_in[earlier], session):
            program = f"{session.program or ''} #{number}".lstrip()
        elif earlier is not None and session.program == first_in[earlier].program and session.program:
            program = earlier
        elif _has_full_ids(session):
            program = session.program or earlier or ""
            program = "" if earlier == "" else program
        elif not session.program and earlier is not None and _repeats(session, names, names_in[earlier]):
            program = earlier
        else:
            program = session.program or f"#{number}"
        first_in.setdefault(program, session)
        latest |= dict.fromkeys(names, program)
        names_in[program] |= names
        for test in session.tests:
            if test.program and session.verdicts:
                builds[test.name, test.program].setdefault(program, []).append(test)
            test.program = test.program or program
            programs[test.name].add(test.program)
    for session in sessions:
        for test in session.tests:
            test.variant = (test.program or "#0") if len(programs[test.name]) > 1 else None
    for by_build in builds.values():
        for build, tests in by_build.items() if len(by_build) > 1 else ():
            for test in tests:
                test.variant = f"{build} {test.program}".lstrip()


def _has_full_ids(session: Session) -> bool:
    """With a file or a module in them, so that they name their program too."""
    return session.harness != "gtest" and all("::" in test.name or test.name.count(".") > 1 for test in session.tests)


def _repeats(session: Session, names: set[str], earlier: set[str]) -> bool:
    """Scripts, and binaries of a single test, are often copies of one template, names and all."""
    if session.harness == "unittest":
        return session.is_rerun
    return names <= earlier and (session.is_rerun or len(earlier) > 1 or session.harness != "gtest")
