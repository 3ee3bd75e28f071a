"""unittest's console, and that of the runners built on it, such as PyTorch's and xmlrunner."""

import re
from collections import Counter, deque
from collections.abc import Iterable
from itertools import pairwise

from analyzer.harnesses.suites.failures import add_death, add_failure, add_outlived, add_run_failure, check_totals
from analyzer.harnesses.suites.sessions import Session, SessionReader, outside, with_ends
from analyzer.harnesses.suites.text import Line, Stretch
from analyzer.harnesses.suites.tracebacks import report_entries
from analyzer.records import lazy
from analyzer.records.commands import shell_word
from analyzer.records.tests import Stage, Test
from analyzer.records.vocabulary import Status

NAME = "unittest"

_STATUSES: dict[str, Status] = {
    "ok": "passed",
    "skip": "skipped",
    "skipped": "skipped",
    "expected failure": "expected_failure",
    "FAIL": "failed",
    "ERROR": "failed",
    "unexpected success": "failed",
}
_FIXTURES = ("setUpClass", "tearDownClass", "setUpModule", "tearDownModule")

_ID = r"(?P<method>[\w.-]{1,300}) \((?P<owner>[\w.<>-]{1,500})\)"
_HEAD = rf"(?P<kind>ERROR|FAIL|UNEXPECTED SUCCESS)(?: \[[\d.]+s\])?: {_ID}"
_WORD = rf"({'|'.join(_STATUSES)})(?:(?<=skipped) ['\"].*|(?<=skip):.*)?(?: \([\d.]+s\))? *(?=\n)"

OPENING = lazy.pattern(
    r"(?<![^\s:\]])(?:Ran \d+ tests? in \d[\d.]*s *$"
    r"|(?:ERROR|FAIL)(?: \[[\d.]+s\])?: (?:test|setUp|tearDown)[\w.-]* \(\w[\w.<>-]*\)"
    r"|test[\w.-]{0,300} \(\w+\.[\w.<>-]+\) \.\.\.(?: |$))"
)
_TOTALS = lazy.pattern(
    r"\nRan (?P<ran>\d{1,12}) tests? in \d[\d.]*s *"
    r"(?:\n+(?P<result>OK|FAILED|NO TESTS RAN)(?: \((?P<counts>.*)\))? *)?(?=\n)"
)
# A test that dies leaves its line open for the next session's first.
_TEST_LINE = lazy.pattern(rf"(?:\n *|(?<=\.\.\. )){_ID}(?: [\[(].*?)?(?:\n(?![\w.-]+ \().*?)? \.\.\.(?= |\n)")
_VERDICT = lazy.pattern(rf"(?:\n|\.\.\. ){_WORD}|(?<=[^ \n])(ok)(?=\n)")
_OUTER_VERDICT = lazy.pattern(rf"\n+{_WORD}")
_REPORT = lazy.pattern(rf"\n(?:={{20,}} *\n)?{_HEAD}(?P<subtest> .*)?(?:(?:\n.*)?\n-{{20,}} *)?(?=\n)")
_MARKS = lazy.pattern(r"\n([.EFsxu]+)(?=\n)")
_LAST_MARKS = lazy.pattern(r"\n([.EFsxu]+)\n-{20,}\n\Z")
_COUNT = lazy.pattern(r"([a-z][a-z ]{0,30})=(\d{1,12})")
_OUTPUT = lazy.pattern(r"\nStd(?:out|err):(?=\n)")
_FRAME = lazy.pattern(r'File "([^"\n]+\.py)", line \d+, in (\S+)')
_PYTORCH_HINT = lazy.pattern(r"\nTo execute this test, run the following")


def new_test(name: str) -> Test:
    classname, _, method = name.rpartition(".")
    return Test(name, NAME, None, classname=classname, test_name=method)


def reproduce(name: str, is_script: bool, traceback: str) -> str | None:
    """A script is named only by its frames. A module's frames show the folder that it is imported from."""
    frames = [
        each for each in _FRAME.findall(traceback) if "-packages/" not in each[0] and "/lib/python" not in each[0]
    ]
    frames.sort(key=lambda frame: frame[1] != name.rpartition(".")[2])
    if is_script:
        return f"python3 {shell_word(frames[0][0])} {shell_word(name)}" if frames else None
    parts = name.split(".")
    endings = [f"/{'/'.join(parts[:count])}.py" for count in range(len(parts), 0, -1)]
    folder = next((path.removesuffix(each) for path, _ in frames for each in endings if path.endswith(each)), "")
    command = f"python3 -m unittest {shell_word(name)}"
    return f"PYTHONPATH={shell_word(folder)}:$PYTHONPATH {command}" if folder else command


def read_session(reader: SessionReader, at: int) -> Session | None:
    if not OPENING.match(reader.log.line(at)[1].lstrip()):
        return None
    return _Reading(reader, at).session()


class _Reading:
    def __init__(self, reader: SessionReader, at: int) -> None:
        self.reader, self.text = reader, reader.text
        start = reader.start_without_header(at)
        self.totals, nested = _totals(reader, start)
        next_session = _next_session(reader, at, self.totals, nested) if self.totals else None
        self.totals = None if next_session else self.totals
        self.ran = int(self.totals["ran"]) if self.totals else 0
        self.counts = Counter({word: int(n) for word, n in _COUNT.findall(self.totals[0] if self.totals else "")})
        self.failures = self.counts["failures"] + self.counts["errors"] + self.counts["unexpected successes"]
        self.reports_end = self.totals.start() if self.totals else next_session or _end_of_cut_off(reader, at)
        self.end = self.totals.end() if self.totals else reader.log.line_end(self.reports_end - 1)
        self.reports = outside(nested, _REPORT.finditer(self.text, start, self.reports_end + 1))
        marks = self.ran + len(self.reports) - len({report.group("method", "owner") for report in self.reports})
        self.start = start if _TEST_LINE.match(self.text, at) else reader.start_without_header(at, marks)
        self.progress_end = self.reports[0].start() if self.reports else self.reports_end
        self.lines = outside(nested, _TEST_LINE.finditer(self.text, self.start, self.progress_end + 1))
        # These fail without being counted as run.
        self.fixtures = len({report["owner"] for report in self.reports if report["method"] in _FIXTURES})
        self.tests: dict[str, Test] = {}
        self.outputs: dict[Test, list[Stretch]] = {}  # of the tests that have no report

    def session(self) -> Session:
        self._read_test_lines()
        for report, end in with_ends(self.reports, self.reports_end):
            self._read_report(report, end)
        self._settle_unreported()
        if self.failures and not self.tests:
            return Session(NAME, end=self.end)  # no test is named, so it is read as any other log
        heads = self.lines or (self.reports if not self.totals else [])
        session = Session(
            NAME,
            self.reader.log.line_start(heads[0].start()) if heads else self.start,
            self.end,
            is_excerpt=not self.totals,
        )
        session.tests = list(self.tests.values()) if self.lines else self._in_order()
        self._check_run(session)
        return session

    def _test(self, line: re.Match[str]) -> Test:
        """Before Python 3.11 the brackets hold only the class."""
        method, owner = line["method"], line["owner"]
        name = owner if method in _FIXTURES or owner.endswith(f".{method}") else f"{owner}.{method}"
        name = method if _is_import(line) else name.removeprefix("__main__.")
        return self.tests.get(name) or self.tests.setdefault(name, new_test(name))

    def _read_test_lines(self) -> None:
        for line, end in with_ends(self.lines, self.progress_end):
            test = self._test(line)
            self.outputs.setdefault(test, []).append((line.end(), end))
            verdicts = _VERDICT.findall(self.text, line.end() - len("..."), end + 1)
            if verdicts and test.status != "failed":
                test.status = _STATUSES["".join(verdicts[-1])]
            if test.status != "passed":
                test.status_line = self.reader.entry(self.reader.log.line(line.start("method")))

    def _read_report(self, report: re.Match[str], end: int) -> None:
        """Under --buffer, what the test printed follows its traceback."""
        reader, test = self.reader, self._test(report)
        test.status_line = reader.entry(reader.log.line(report.start("kind")))
        buffered = _OUTPUT.search(self.text, report.end(), end + 1)
        output_start = buffered.start() if buffered else end
        hint = _PYTORCH_HINT.search(self.text, report.end(), output_start)
        lines = reader.log.lines(report.end(), hint.start() if hint else output_start)
        lines = [line for line in lines if line[1].strip("- ") or not line[1]]
        is_alone = not self.lines and self.ran == 1 == len(self.reports)
        output = self._printed(self.outputs.pop(test, [(self.start, self.progress_end)] if is_alone else []))
        entries = report_entries(reader, lines[1:] if _is_import(report) else lines, test.name)
        stage: Stage | None = "setup" if report["method"].startswith("setUp") else None
        add_failure(reader, test, entries, output + reader.log.lines(output_start, end), stage)
        test.reproduce = reproduce(test.name, _is_script(report), self.text[report.end() : output_start])

    def _printed(self, stretches: list[Stretch]) -> list[Line]:
        lines = (line for stretch in stretches for line in self.reader.log.lines_from(*stretch))
        return [line for line in lines if line[1].strip() not in _STATUSES]

    def _settle_unreported(self) -> None:
        """A test's own words can look like a verdict, so where all reports are there, those decide."""
        named = len(self.tests) - self.fixtures
        is_whole = self.totals and named <= self.ran and len(self.reports) >= self.failures
        for test, stretches in self.outputs.items():
            if test.status is None and not (is_whole and named == self.ran):  # the totals may be the next session's
                add_death(self.reader, test, self._printed(stretches))
            elif test.status == "failed" and not is_whole:
                add_failure(self.reader, test, [], self._printed(stretches))
            elif test.status in (None, "failed", "passed"):
                test.status = "passed"
                add_outlived(self.reader, test, stretches[0][0], stretches[-1][1])
            if test.status == "failed":
                test.reproduce = reproduce(test.name, _is_script(self.lines[0]), "")

    def _in_order(self) -> list[Test]:
        """The reports put errors before failures, and the progress says how they alternated."""
        queues = {
            kind[0]: deque(self._test(each) for each in self.reports if each["kind"] == kind)
            for kind in ("ERROR", "FAIL")
        }
        marks = "".join(_MARKS.findall(self.text, self.start, self.progress_end + 1))
        return list(dict.fromkeys([*(queues[m].popleft() for m in marks if queues.get(m)), *self.tests.values()]))

    def _check_run(self, session: Session) -> None:
        reader, named = self.reader, Counter(test.status for test in session.tests)
        last_line = reader.entry(reader.log.line(self.end - 1))
        if not self.totals:
            if self.lines and not named["failed"]:  # unittest states no plan, so only its totals show that it ended
                rest = reader.log.lines(reader.log.line_end(self.lines[-1].end() - 1), self.end)
                add_run_failure(session, last_line, "stopped", reader.entries(rest))
            return
        shown = len(self.reports) + sum(test.status == "failed" for test in self.outputs)
        check_totals(session, last_line, max(self.failures, self.totals["result"] == "FAILED"), shown)
        counted: Counter[Status | None] = Counter()
        counted["skipped"], counted["expected_failure"] = self.counts["skipped"], self.counts["expected failures"]
        failed = named["failed"] - self.fixtures + max(self.failures - shown, 0)
        counted["passed"] = self.ran - counted.total() - failed
        if not (self.lines or self.failures):
            dots = _LAST_MARKS.search(self.text, self.start, self.totals.start() + 1)
            session.spare_dots = dots[1].count(".") - self.ran if dots else -self.ran
            session.totals_line = last_line if session.spare_dots > 0 else None
        session.tests_by_file = {} if self.lines else {"": self.ran}
        session.unnamed = {status: count for status, count in (counted - named).items() if status}


def _is_import(line: re.Match[str]) -> bool:
    """Of a module that could not be imported."""
    return line["owner"].startswith("unittest.loader.")


def _is_script(line: re.Match[str]) -> bool:
    return line["owner"].startswith("__main__")


def _totals(reader: SessionReader, start: int) -> tuple[re.Match[str] | None, list[Stretch]]:
    """Totals that a verdict follows are those of a suite that a test ran. Also returns where those suites are."""
    text, position = reader.text, start
    nested: list[Stretch] = []
    for totals in reader.matches(_TOTALS, start):
        other = reader.next_opening(position, totals.start(), but=NAME)
        if other and not _TEST_LINE.search(text, start, other.at + 1) and _REPORT.search(text, start, other.at + 1):
            break  # it was cut off in its reports, and these totals are a later session's
        position = totals.end()
        if not _OUTER_VERDICT.match(text, totals.end()):
            return totals, nested
        floor = nested[-1][1] if nested else start
        lines = _TEST_LINE.finditer(text, floor, totals.start())
        outer = next((line for line in lines if not _VERDICT.match(text, line.end() - len("..."))), None)
        if outer and totals["result"] == "FAILED" and len(_runs(lines)) > int(totals["ran"]):
            return totals, nested  # more tests ran meanwhile than it counts, so it ran beside the other
        nested.append((outer.end() if outer else floor, totals.end()))
    return None, nested


def _runs(lines: Iterable[re.Match[str]]) -> list[re.Match[str]]:
    """Those that count as a test that ran: no subtests and no fixtures."""
    return [line for line in lines if not line[0].startswith("\n ") and line["method"] not in _FIXTURES]


def _next_session(reader: SessionReader, start: int, totals: re.Match[str], nested: list[Stretch]) -> int | None:
    """Where the session of these totals starts, if a test that never ended stands before all that they count."""
    text, lines = reader.text, _runs(outside(nested, _TEST_LINE.finditer(reader.text, start, totals.start() + 1)))
    ran = max(int(totals["ran"]), 1)
    for following, line in pairwise(lines[::-1][ran - 1 :]):
        if not _VERDICT.search(text, line.end() - len("..."), following.start() + 1):
            return following.start()
    return None


def _end_of_cut_off(reader: SessionReader, at: int) -> int:
    at = reader.log.line_end(at)
    while (opening := reader.next_opening(at)) and opening.harness == NAME:
        at = reader.log.line_end(opening.at)
    return reader.end_of_cut_off(at)
