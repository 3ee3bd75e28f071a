"""Settles a pytest session: each test's status, the counts, and whether the run itself came to its end."""

from collections import Counter, deque

from analyzer.harnesses.suites.failures import add_death, add_failure, add_outlived, add_run_failure, check_totals
from analyzer.harnesses.suites.pytest.ids import NAME, reproduce
from analyzer.harnesses.suites.pytest.layout import lay_out
from analyzer.harnesses.suites.pytest.reports import add_reports
from analyzer.harnesses.suites.pytest.results import Results
from analyzer.harnesses.suites.sessions import Session, SessionReader
from analyzer.records import lazy
from analyzer.records.tests import Test
from analyzer.records.vocabulary import Status

_TOTALLED: dict[str, Status] = {
    "passed": "passed",
    "xpassed": "passed",
    "skipped": "skipped",
    "xfailed": "expected_failure",
}
_PLAN = lazy.pattern(
    r"collected (\d+) items?(?:.* (\d+) selected)?|workers? \[(\d+) items?\]|Running (\d+) items in this shard"
)
_ROOT = lazy.pattern(r"\nrootdir: ([^,\n]+)")
_LAST_FAILED = lazy.pattern(r"\nrun-last-failure: rerun previous (\d{1,12}) failures?(?! first|s)")
_PERCENT = lazy.pattern(r"\[ *(\d+)%\](?:\n| [A-Z]{4})")  # not that of a build which a test runs
_DOTS_AND_PERCENT = lazy.pattern(r"\n([.FEsxXR]+) +\[ *(\d+)%\]")
_PLUGIN_FAILED = lazy.pattern(r"\nFAIL Required test coverage .*")  # pytest exits 1, and its totals are green
_HEADER_SIZE = 20_000  # characters


def read_session(reader: SessionReader, at: int) -> Session | None:
    if not (layout := lay_out(reader, at)):
        return None
    results = Results(reader, layout)
    counts, mentions = results.counts, results.mentions
    if len(mentions) == 1 == sum(counts[word] for word in (*_TOTALLED, "failed", "error")) and layout.has_header:
        results.outputs.setdefault(mentions[0].test, [results.progress])  # no other test can have printed it
    session = Session(NAME, add_reports(results, at), layout.end, is_excerpt=not (layout.has_header or layout.totals))
    _settle_statuses(results)
    session.tests = _in_order(results)
    for test in session.tests:
        if test.failures or test.status == "failed":
            test.reproduce = reproduce(test.name)
    if results.reruns:
        session.tests = [attempt for test in session.tests for attempt in _attempts(results, test)]
    is_bare = not (layout.has_header or session.tests or layout.stop or results.marks)
    if is_bare and (_failures_counted(results) or (layout.totals and layout.totals["totals"])):
        return Session(NAME, end=layout.end)  # no test is named, so it is read as any other log
    has_reports = any(each.is_reported for each in mentions)
    session.is_summary = not (layout.has_header or results.marks or results.is_verbose or has_reports)
    planned = _read_header(results, session) if layout.has_header else 0
    session.unnamed = _unnamed(results, planned)
    if layout.totals and not (layout.stop or counts["deselected"]):
        session.tests_by_file = Counter(file for _, file in results.marks)
    elif layout.stop:
        session.planned, session.last_failed = 0 if counts["deselected"] else planned, 0
    _check_run(results, session, planned)
    return session


def _failures_counted(results: Results) -> int:
    return results.counts["failed"] + results.counts["error"]


def _read_header(results: Results, session: Session) -> int:
    """Returns how many tests were to run."""
    start, end = results.progress
    header = results.reader.text[start : min(end, start + _HEADER_SIZE) + 1]
    session.program = root[1] if (root := _ROOT.search(header)) else None
    session.last_failed = int(count[1]) if (count := _LAST_FAILED.search(header)) else 0
    plans = results.find(_PLAN, start, end)
    return int(plans[-1][plans[-1].lastindex or 0][:12]) if plans and not results.layout.beside else 0


def _settle_statuses(results: Results) -> None:
    reader, layout = results.reader, results.layout
    failed = {each.test for each in results.mentions}
    is_finished = layout.totals and not layout.stop
    last_words = [reader.log.line(layout.stop.start())] if layout.stop else []
    for test in results.tests.values():
        if test in failed:
            test.status = "failed"
        elif test.status == "failed" or (test.status is None and is_finished):
            test.status = "passed"
        elif test.status is None and last_words and "stopping after" in last_words[0][1]:
            test.status = "skipped"  # xdist had handed it out
        elif test.status is None:
            add_death(reader, test, results.take_output(test) + last_words)
    for test, stretches in results.outputs.items():
        for start, end in stretches if test.status == "passed" else ():
            add_outlived(reader, test, start, end)


def _in_order(results: Results) -> list[Test]:
    """The summary puts failures before errors, and the progress says how they alternated."""
    queues = {
        mark: deque(each.test for each in results.mentions if each.is_error == (mark == "E") and each.word[0] != "S")
        for mark in "FE"
    }
    ran = [queues[mark].popleft() for mark, _ in results.marks if queues.get(mark)]
    return list(dict.fromkeys([*ran, *results.tests.values()]))


def _attempts(results: Results, test: Test) -> list[Test]:
    if test.status == "failed" or not (earlier := results.reruns.get(test)):
        return [test]
    if not earlier.failures:
        add_failure(results.reader, earlier, [], results.take_output(earlier))
    earlier.reproduce = reproduce(test.name)
    return [earlier, test]


def _unnamed(results: Results, planned: int) -> dict[Status, int]:
    """pytest counts a test as passed, and again as failed, if only its tear-down or its subtests failed."""
    counted: Counter[Status | None] = Counter()
    for word, status in _TOTALLED.items():
        counted[status] += results.counts[word]
    counted -= Counter(test.status for test in results.tests.values())
    failed_itself = {each.test for each in results.mentions if not (each.in_teardown or each.word.startswith("SUB"))}
    counted["passed"] -= len({each.test for each in results.mentions} - failed_itself)
    if planned:
        uncollected = sum("::" not in name for name in results.tests)
        counted["passed"] -= max(len(results.tests) - uncollected + counted.total() - planned, 0)
    return {status: count for status, count in counted.items() if status and count > 0}


def _check_run(results: Results, session: Session, planned: int) -> None:
    reader, layout = results.reader, results.layout
    last = layout.stop or layout.totals
    line = reader.entry(reader.log.line(last.start() if last else layout.end - 1))
    done = len(results.tests) + sum(session.unnamed.values())
    crashed = reader.text.find("\nINTERNALERROR>", layout.start, layout.end)
    has_died_in_a_test = any(test.fallback for test in session.tests)
    if crashed >= 0 or (not has_died_in_a_test and _is_cut_short(results, planned, done)):
        start = crashed if crashed >= 0 else layout.stop.start() if layout.stop else results.last_result
        lines = [(number, text.removeprefix("INTERNALERROR> ")) for number, text in reader.log.lines(start, layout.end)]
        done += max(_failures_counted(results) - len(results.mentions), 0)
        why = "stopped_early" if planned else "stopped"
        add_run_failure(session, line, why, reader.entries(lines), done=done, planned=planned)
        return
    check_totals(session, line, _failures_counted(results), len(results.mentions))
    if session.failures and not results.mentions:  # no test has taken what there is of the reports
        session.failures[0].entries = reader.entries(reader.log.lines(results.last_result, layout.end))
    elif not (layout.totals or results.mentions or has_died_in_a_test) and len(layout.sections) == 1:
        session.end = max(reader.log.line_end(results.last_result), session.start)  # the rest is not pytest's
    elif not results.mentions:
        session.spare_dots = _spare_dots(results)
        session.totals_line = line if session.spare_dots > 0 else None
        for verdict in results.find(_PLUGIN_FAILED, results.last_result, layout.end):
            add_run_failure(session, reader.entry(reader.log.line(verdict.start())), "outside_tests")


def _is_cut_short(results: Results, planned: int, done: int) -> bool:
    layout = results.layout
    if layout.stop:
        is_asked_for = layout.stop["stop"].startswith(("stopping after", "Interrupted:", "xdist."))
        return not (is_asked_for and results.mentions)
    if results.mentions and (layout.totals or not layout.has_header or len(layout.sections) > 1):
        return False
    if not layout.totals and layout.has_header:
        done += max(_failures_counted(results) - len(results.mentions), 0)
        return not planned or layout.is_overrun or done < planned
    # A plugin may drop tests after they were counted, so the percentage is surer than the plan.
    percents = results.find(_PERCENT, *results.progress)
    return bool(percents) and percents[-1][1] != "100"


def _spare_dots(results: Results) -> int:
    totals = results.layout.totals
    if not totals or results.layout.has_header or "subtest" in totals[0]:
        return 0
    dots = 0
    for line in results.find(_DOTS_AND_PERCENT, *results.progress)[::-1]:
        if dots and line[2] == "100":  # an earlier run, under -qq
            break
        dots += line[1].count(".")
    return dots - results.counts["passed"]
