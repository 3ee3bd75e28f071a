"""JUnit XML, as pytest, GoogleTest, CTest, xmlrunner and others write it."""

import re
from xml.parsers import expat

from msgspec import Struct

from analyzer.harnesses.suites import ctest, gtest, pytest, unittest
from analyzer.harnesses.suites.failures import add_failure, check_totals
from analyzer.harnesses.suites.sessions import Session, SessionReader
from analyzer.harnesses.suites.text import Line, LogText
from analyzer.harnesses.suites.tracebacks import report_entries
from analyzer.logs.file import InputFile
from analyzer.logs.spans import without_terminal_codes
from analyzer.logs.text import TextParser
from analyzer.records import lazy
from analyzer.records.entries import Entry
from analyzer.records.tests import Failure, Test
from analyzer.records.times import shifted
from analyzer.sources.reading import LimitError
from analyzer.sources.text import as_utf8

NAME = "junit"
MAX_DEPTH = 100

_FAILURES = ("failure", "error")
_EARLIER_FAILURES = ("flakyFailure", "flakyError")
_OUTPUTS = ("system-out", "system-err")
_CONTROL_CHARACTERS = bytes(code for code in range(32) if code not in b"\t\n\r")
_CUT_OFF = (
    expat.errors.XML_ERROR_NO_ELEMENTS,
    expat.errors.XML_ERROR_UNCLOSED_TOKEN,
    expat.errors.XML_ERROR_UNCLOSED_CDATA_SECTION,
)
_TIME = lazy.pattern(r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d(?:\.\d{3})?)")
_CAPTURED = lazy.pattern(r"-+ Captured \w+ -+")


class _Element(Struct):
    tag: str
    attributes: dict[str, str]
    line: int
    text: list[str] = []
    text_line: int = 0

    def lines(self) -> list[Line]:
        """A line end that is written as a character reference starts no line of the file."""
        if "".join(self.text).strip():
            return list(enumerate("".join(self.text).split("\n"), self.text_line))
        return [(self.line, text) for text in self.attributes.get("message", "").split("\n") if text]


def read_report(data: bytes, file: InputFile, parser: TextParser) -> list[Session]:
    """What stands before any damage is kept."""
    report = _Report(SessionReader(LogText.of_lines([]), file.name, parser))
    try:
        report.xml.Parse(
            without_terminal_codes(as_utf8(data)).translate(None, _CONTROL_CHARACTERS).lstrip(b"\xef\xbb\xbf"), True
        )
    except expat.ExpatError as error:
        why = expat.ErrorString(error.code)
        file.problem = "it is cut off" if why in _CUT_OFF else f"it is damaged ({error})"
    except LimitError as error:
        file.problem = str(error)
    return report.sessions()


class _Report:
    def __init__(self, reader: SessionReader) -> None:
        self.reader, self.session = reader, Session(NAME)
        self.xml = expat.ParserCreate("utf-8")
        self.xml.StartElementHandler, self.xml.EndElementHandler = self._start, self._end
        self.xml.EntityDeclHandler = self.xml.AttlistDeclHandler = self._refuse
        self.open: list[_Element] = []
        self.children: list[_Element] = []  # of the test case in hand
        self.tests: dict[tuple[str, str, str], Test] = {}
        self.shown: list[int] = []  # for each open suite, the failures before it
        self.failures = 0

    def sessions(self) -> list[Session]:
        return [self.session] if self.session.tests or self.session.failures else []

    def _refuse(self, *_: object) -> None:
        raise LimitError("it declares XML entities or attributes")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self.open) >= MAX_DEPTH:
            raise LimitError(f"its XML is nested more than {MAX_DEPTH} deep")
        self.open.append(element := _Element(tag, attributes, self.xml.CurrentLineNumber))
        if tag == "testcase":
            self.children = []
        elif tag in ("testsuite", "testsuites"):
            self.shown.append(self.failures)
        else:
            self.children.append(element)
            self.xml.CharacterDataHandler = self._text

    def _text(self, text: str) -> None:
        element = self.open[-1]
        element.text_line = element.text_line or self.xml.CurrentLineNumber
        element.text.append(text)

    def _end(self, tag: str) -> None:
        element, self.xml.CharacterDataHandler = self.open.pop(), None
        if tag == "testcase":
            self._add(element, self.open[-1].attributes if self.open else {})
            self.children = []
        elif tag in ("testsuite", "testsuites"):
            counted = sum(_number(element.attributes.get(key, "")) for key in ("failures", "errors"))
            if not self.session.failures:
                check_totals(self.session, self._line(element), counted, self.failures - self.shown[-1])
            self.shown.pop()
        elif tag in _FAILURES and self.open and self.open[-1].tag != "testcase":
            entries = self.reader.entries(element.lines())
            check_totals(self.session, self._line(element), 1, 0)
            self.session.failures[-1].entries = entries

    def _line(self, element: _Element, message: str = "") -> Entry:
        shown = " ".join(f'{key}="{value}"' for key, value in list(element.attributes.items())[:6])
        return self.reader.entry((element.line, f"<{element.tag} {shown}>"), message)

    def _add(self, case: _Element, suite: dict[str, str]) -> None:
        attributes = case.attributes
        tool = self.session.harness = _tool(attributes, suite)
        key = (suite.get("name", ""), attributes.get("classname", ""), attributes.get("name", ""))
        failures = [child for child in self.children if child.tag in _FAILURES]
        skip = next((child.attributes for child in self.children if child.tag == "skipped"), None)
        output = [
            line
            for child in self.children
            if child.tag in _OUTPUTS
            for line in child.lines()
            if not _CAPTURED.fullmatch(line[1])
        ]
        self.failures += len(failures)
        test = _new_test(tool, *key, attributes.get("file"))
        test.status = "skipped" if skip is not None or attributes.get("status") in ("notrun", "disabled") else "passed"
        if skip and "xfail" in skip.get("type", "").lower():
            test.status = "expected_failure"
        if tool == ctest.NAME:
            self._add_ctest(test, case, failures, skip, output)
            return
        if flakes := [child for child in self.children if child.tag in _EARLIER_FAILURES and not failures]:
            self.session.tests.append(earlier := _new_test(tool, *key, attributes.get("file")))
            self._fail(earlier, case, flakes[:1], [])
        if key in self.tests:  # an error in tear-down, a subtest or a rerun
            test = self.tests[key]
        elif key[2] or key[0] != "NonTestSuiteFailure":
            self.session.tests.append(self.tests.setdefault(key, test))
        if failures:
            _add_times(test, attributes)
            self._fail(test, case, failures, output)
            self.session.failures += [] if key in self.tests else test.failures
        elif faults := [line for line in output if line[1].startswith("[ERROR] ")]:
            test.failures.append(Failure(test.name, entries=self.reader.entries(faults), is_outlived=True))

    def _fail(self, test: Test, case: _Element, failures: list[_Element], output: list[Line]) -> None:
        test.status_line = self._line(case)
        if self.session.harness == gtest.NAME:
            parts = [failure.lines() for failure in failures]
            gtest.add_report(
                self.reader,
                test,
                [line for lines in parts if lines for line in ((lines[0][0], f"{lines[0][1]}: Failure"), *lines[1:])],
            )
            return
        for failure in failures:
            in_setup = failure.attributes.get("message", "").startswith("failed on setup")
            add_failure(
                self.reader,
                test,
                report_entries(self.reader, failure.lines(), test.name),
                output,
                "setup" if in_setup else None,
            )
            output = []
        text = "".join(failures[0].text)
        if self.session.harness == pytest.NAME:
            test.reproduce = pytest.reproduce(test.name)
        elif self.session.harness == unittest.NAME:
            test.reproduce = unittest.reproduce(test.name, "." not in (test.classname or ""), text)

    def _add_ctest(
        self, test: Test, case: _Element, failures: list[_Element], skip: dict[str, str] | None, output: list[Line]
    ) -> None:
        """A test that could not be started is written as skipped, and fails the run."""
        not_started = skip is not None and not skip.get("message", "").startswith(("SKIP_", "Disabled"))
        if failures or not_started or case.attributes.get("status") == "fail":
            why = "Not Run" if not_started else failures[0].attributes.get("message") if failures else ""
            test.status, test.status_line = "failed", self._line(case, f"***{why or 'Failed'}")
        ctest.add_test(self.reader, self.session, test, output, {})


def _number(text: str) -> int:
    return int(text[:12]) if text.isdecimal() else 0


def _tool(case: dict[str, str], suite: dict[str, str]) -> str:
    if "status" in case and "hostname" in suite and case.get("classname") == case.get("name"):
        return ctest.NAME
    if case.get("status") in ("run", "notrun") and "disabled" in suite:
        return gtest.NAME
    if "timestamp" in case and re.search(r"(?:^|-)\d{14}$", suite.get("name", "")):  # xmlrunner
        return unittest.NAME
    is_python = re.search(r"(?:^|\.)(?:test_\w*|\w+_test)(?:\.[A-Z]\w*)*$", case.get("classname", "")) and case.get(
        "name", ""
    ).startswith("test")
    return pytest.NAME if suite.get("name") == "pytest" or is_python else NAME


def _new_test(tool: str, suite: str, classname: str, name: str, file: str | None) -> Test:
    if tool == gtest.NAME:
        test = gtest.new_test(f"{classname or suite}.{name or '*'}")
    elif tool == ctest.NAME:
        test = ctest.new_test(name)
    else:
        full = (
            _node_id(classname, name, file)
            if tool == pytest.NAME
            else ".".join(filter(None, [classname, name])) or suite
        )
        test = Test(full, NAME, None, classname=classname, test_name=name)
        test.program = suite if tool == NAME else None
    test.source = file
    return test


def _node_id(classname: str, name: str, file: str | None) -> str:
    """pytest writes a file's path with dots, and its classes after it."""
    parts = (classname or name).split(".")
    module = (file or "").removesuffix(".py").split("/")
    if parts[: len(module)] != module:
        module = parts[: max((at + 1 for at, part in enumerate(parts) if not part[:1].isupper()), default=1)]
    return "::".join(["/".join(module) + ".py", *parts[len(module) :], *([name] if classname else [])])


def _add_times(test: Test, case: dict[str, str]) -> None:
    """GoogleTest gives them to the millisecond, which is enough to find a test's plog lines."""
    if (stamp := _TIME.fullmatch(case.get("timestamp", ""))) and re.fullmatch(
        r"\d{1,6}(?:\.\d*)?", case.get("time", "")
    ):
        test.started = f"{stamp[1]} {stamp[2]}"
        test.ended = shifted(test.started, float(case["time"]) + 0.001)
