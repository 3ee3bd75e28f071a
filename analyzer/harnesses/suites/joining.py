"""Which results are of one test: a console and its XML report, and tests of one name in several sessions."""

from collections import Counter, defaultdict, deque

from analyzer.harnesses.suites.sessions import Session
from analyzer.logs.file import InputFile
from analyzer.records.tests import Test

Sessions = list[tuple[InputFile, Session]]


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
    joined: dict[tuple[object, ...], tuple[Session, Test]] = {}
    for file, report in sessions:
        if file.is_log:
            continue
        own, partner = [], None
        for test in report.tests:
            key = _key(test)
            if found := waiting[key].popleft() if waiting[key] else None:
                partner, joined[key] = found[0], found
                _complete(found[1], test, file.name)
            else:
                own.append(test)
        report.tests, counts = own, Counter(test.status for test in own)
        if not partner and (alike := by_passes[report.harness, counts["passed"]]):
            partner = alike.popleft()
        if partner:
            report.program = report.program or partner.program
            partner.unnamed = {
                status: left for status, count in partner.unnamed.items() if (left := count - counts[status]) > 0
            }
            if counts["failed"]:  # it names those that the console only counts
                partner.failures = [
                    each for each in partner.failures if not (each.declared and "not_shown" in each.declared.problem)
                ]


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


def tell_programs_apart(sessions: Sessions) -> None:
    """A session that does not name its program is taken for a rerun only if an earlier one had all of its tests."""
    ran: dict[str, tuple[str, set[str]]] = {}  # by test, the last program that ran it, and that one's tests
    for number, (_, session) in enumerate(sessions, 1):
        names = {test.name for test in session.tests}
        earlier = ran.get(session.tests[0].name) if names else None
        program = session.program
        has_full_ids = session.harness != "gtest" and all(name.count(".") > 1 or "::" in name for name in names)
        if (
            not program
            and earlier
            and (
                has_full_ids
                or (names <= earlier[1] and (session.is_rerun or len(earlier[1]) > 1 or session.harness != "gtest"))
            )
        ):
            program = earlier[0]
        program = program or ("" if has_full_ids else f"#{number}")
        if earlier and earlier[0] == "" and has_full_ids:
            program = ""
        record = (
            program,
            names | earlier[1]
            if earlier and earlier[0] == program and not names <= earlier[1] and len(earlier[1]) < 4 * len(names)
            else earlier[1]
            if earlier and earlier[0] == program
            else names,
        )
        ran |= dict.fromkeys(names, record)
        for test in session.tests:
            test.program = test.program or program
    programs: dict[str, set[str | None]] = defaultdict(set)
    for _, session in sessions:
        for test in session.tests:
            programs[test.name].add(test.program)
    for _, session in sessions:
        for test in session.tests:
            test.variant = (test.program or "#0") if len(programs[test.name]) > 1 else None
