"""JUnit XML, as pytest, GoogleTest, CTest, xmlrunner and others write it."""

from functools import lru_cache

from analyzer.harnesses.suites import ctest, gtest, unittest
from analyzer.harnesses.suites.failures import add_failure, add_run_failure, check_totals
from analyzer.harnesses.suites.junit_xml import EARLIER_FAILURES, FAILURES, OUTPUTS, Element, parse
from analyzer.harnesses.suites.pytest import ids as pytest
from analyzer.harnesses.suites.sessions import Session, SessionReader
from analyzer.harnesses.suites.text import Line, LogText
from analyzer.harnesses.suites.tracebacks import report_entries
from analyzer.logs.file import InputFile
from analyzer.logs.text import TextParser
from analyzer.records import lazy
from analyzer.records.entries import Entry
from analyzer.records.tests import Failure, Test
from analyzer.records.times import shifted
from analyzer.sources.reading import UnreadableError

NAME = "junit"

_TIME = lazy.pattern(r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d(?:\.\d{3})?)")
_SECONDS = lazy.pattern(r"\d{1,6}(?:\.\d*)?")
_CAPTURED = lazy.pattern(r"-+ Captured \w+ -+")
_XMLRUNNER_SUITE = lazy.pattern(r"(?:^|-)\d{14}$")
_PYTHON_TEST_MODULE = lazy.pattern(r"(?:^|\.)(?:test_\w*|\w+_test)(?:\.[A-Z]\w*)*$")


def read_report(data: bytes, file: InputFile, parser: TextParser) -> list[Session]:
    """What stands before any damage is kept."""
    report = _Report(SessionReader(LogText.of_lines([]), file.name, parser))
    try:
        parse(data, report)
    except UnreadableError as error:
        file.problem = file.problem or str(error)
    return [report.session] if report.session.tests or report.session.failures else []


class _Report:
    def __init__(self, reader: SessionReader) -> None:
        self.reader, self.session = reader, Session(NAME)
        self.tests: dict[tuple[str, str, str], Test] = {}

    def suite(self, suite: Element, failures: int) -> None:
        for own in (child for child in suite.children if child.tag in FAILURES):
            add_run_failure(self.session, self._line(own), "outside_tests", self.reader.entries(own.lines()))
        if not self.session.failures:
            counts = (suite.attributes.get(key, "") for key in ("failures", "errors"))
            counted = sum(int(count[:12]) for count in counts if count.isdecimal())
            check_totals(self.session, self._line(suite), counted, failures)

    def test_case(self, case: Element, suite: Element) -> None:
        attributes = case.attributes
        tool = self.session.harness = _tool(attributes, suite.attributes)
        name = attributes.get("name", "")
        name = name.partition(" ")[0] if tool == unittest.NAME else name  # without a subtest's arguments
        key = (suite.attributes.get("name", ""), attributes.get("classname", ""), name)
        test = _new_test(tool, *key, attributes.get("file"))
        test.status = "skipped" if attributes.get("status") in ("notrun", "disabled") else "passed"
        if tool == ctest.NAME:
            self._add_ctest(test, case)
            return
        if case.children and (flakes := _children(case, EARLIER_FAILURES)) and not _children(case, FAILURES):
            self.session.tests.append(earlier := _new_test(tool, *key, attributes.get("file")))
            self._fail(earlier, case, flakes[:1], [])
        is_outside_tests = key[0] == "NonTestSuiteFailure" and not key[2]  # as GoogleTest's environment can fail
        if key in self.tests:  # an error in tear-down, a subtest or a rerun
            test = self.tests[key]
        elif not is_outside_tests:
            self.session.tests.append(self.tests.setdefault(key, test))
        if case.children:
            self._add_outcome(test, case)
            self.session.failures += test.failures if is_outside_tests else []

    def _add_outcome(self, test: Test, case: Element) -> None:
        output = _output(case)
        if failures := _children(case, FAILURES):
            self._fail(test, case, failures, output)
        elif (skips := _children(case, ("skipped",))) and test.status != "failed":
            test.status = "expected_failure" if "xfail" in skips[0].attributes.get("type", "").lower() else "skipped"
        elif errors := [line for line in output if line[1].startswith("[ERROR] ")]:
            test.failures.append(Failure(test.name, entries=self.reader.entries(errors), is_outlived=True))

    def _line(self, element: Element, message: str = "") -> Entry:
        shown = " ".join(f'{key}="{value}"' for key, value in list(element.attributes.items())[:6])
        return self.reader.entry((element.line, f"<{element.tag} {shown}>"), message)

    def _fail(self, test: Test, case: Element, failures: list[Element], output: list[Line]) -> None:
        test.status_line, tool = self._line(case), self.session.harness
        _add_times(test, case.attributes)
        if tool == gtest.NAME:
            reports = filter(None, (failure.lines() for failure in failures))
            lines = [line for (at, place), *rest in reports for line in ((at, f"{place}: Failure"), *rest)]
            gtest.add_report(self.reader, test, lines)
            return
        for failure in failures:
            in_setup = failure.attributes.get("message", "").startswith("failed on setup")
            entries = report_entries(self.reader, failure.lines(), test.name)
            add_failure(self.reader, test, entries, output, "setup" if in_setup else None)
            output = []
        if tool == pytest.NAME:
            test.reproduce = pytest.reproduce(test.name)
        elif tool == unittest.NAME:
            test.reproduce = unittest.reproduce(test.name, "." not in (test.classname or ""), failures[0].text)

    def _add_ctest(self, test: Test, case: Element) -> None:
        """A test that could not be started is written as skipped, and fails the run."""
        failures, skips = _children(case, FAILURES), _children(case, ("skipped",))
        not_started = skips and not skips[0].attributes.get("message", "").startswith(("SKIP_", "Disabled"))
        if failures or not_started or case.attributes.get("status") == "fail":
            why = "Not Run" if not_started else failures[0].attributes.get("message") if failures else ""
            test.status, test.status_line = "failed", self._line(case, f"***{why or 'Failed'}")
        ctest.add_test(self.reader, self.session, test, _output(case), {})


def _children(case: Element, tags: tuple[str, ...]) -> list[Element]:
    return [child for child in case.children if child.tag in tags]


def _output(case: Element) -> list[Line]:
    return [line for child in _children(case, OUTPUTS) for line in child.lines() if not _CAPTURED.fullmatch(line[1])]


def _tool(case: dict[str, str], suite: dict[str, str]) -> str:
    """By the attributes that only that tool writes. pytest's suite can be renamed, so its ids count too."""
    if "status" in case and "hostname" in suite and case.get("classname") == case.get("name"):
        return ctest.NAME
    if case.get("status") in ("run", "notrun") and "disabled" in suite:
        return gtest.NAME
    if "timestamp" in case and _XMLRUNNER_SUITE.search(suite.get("name", "")):
        return unittest.NAME
    is_pytest = suite.get("name") == "pytest" or (
        case.get("name", "").startswith("test") and _is_python_module(case.get("classname", ""))
    )
    return pytest.NAME if is_pytest else NAME


@lru_cache(maxsize=256)
def _is_python_module(classname: str) -> bool:
    return bool(_PYTHON_TEST_MODULE.search(classname[-500:]))


def _new_test(tool: str, suite: str, classname: str, name: str, file: str | None) -> Test:
    if tool == gtest.NAME:
        test = gtest.new_test(f"{classname or suite}.{name or '*'}")
    elif tool == ctest.NAME:
        test = ctest.new_test(name)
    elif tool == pytest.NAME:
        test = Test(pytest.from_junit(classname, name, file), NAME, None, classname=classname, test_name=name)
    else:
        test = Test(".".join(filter(None, [classname, name])) or suite, NAME, None, classname=classname, test_name=name)
        test.program = suite if tool == NAME else None
    test.source = file
    return test


def _add_times(test: Test, case: dict[str, str]) -> None:
    """GoogleTest gives them to the millisecond, which is enough to find a test's plog lines."""
    if (stamp := _TIME.fullmatch(case.get("timestamp", ""))) and _SECONDS.fullmatch(case.get("time", "")):
        test.started = f"{stamp[1]} {stamp[2]}"
        test.ended = shifted(test.started, float(case["time"]) + 0.001)
