"""What a pytest session's progress and summary say of its tests."""

import re
from collections import Counter, defaultdict

from msgspec import Struct

from analyzer.harnesses.suites.pytest.ids import new_test
from analyzer.harnesses.suites.pytest.layout import FILE, PROGRESS, SUBTEST, TEST_LINE, WORD, Layout
from analyzer.harnesses.suites.sessions import SessionReader, with_ends
from analyzer.harnesses.suites.text import Line, Stretch
from analyzer.records import lazy
from analyzer.records.tests import Test
from analyzer.records.vocabulary import Status

_STATUSES: dict[str, Status] = {
    "PASSED": "passed",
    "XPASS": "passed",
    "SKIPPED": "skipped",
    "XFAIL": "expected_failure",
    "FAILED": "failed",
    "ERROR": "failed",
    "SUBFAIL": "failed",
    "SUBFAILED": "failed",
}
_MARKS = {".": "passed", "X": "xpassed", "s": "skipped", "x": "xfailed", "F": "failed", "E": "error"}

# Under -s it may follow the test's last words, or have those of the tear-down after it.
_VERDICT = lazy.pattern(
    rf"(?<![A-Z_])({WORD})(?:(?<!ERROR)(?<!\wFAILED) ?[\[(].{{0,300}}?)? *{PROGRESS}?(?=\n)|(?<=\n)(PASSED|FAILED)"
)
_DOTS = lazy.pattern(
    rf"\n(?:(?P<file>{FILE}) (?P<first>[.FEsxXRu,y-]*)|(?!E\nE\s)(?P<marks>[.FEsxXRu,y-]+)(?= +{PROGRESS}\n|\n))"
)
_SUMMARY = lazy.pattern(
    rf"\n(?:{SUBTEST} (?=SUB))?(?P<word>{WORD}){SUBTEST} "  # the plugin that pytest 9 took in put it first
    rf"(?P<id>[^\n:\[]{{0,500}}?::[^\s\[]+(?:\[.*?\]\S*)?|{FILE}|[\w./-]+)"
    r"(?: - (?P<message>.*)| *)(?=\n)"
)
_COUNT = lazy.pattern(r"(\d{1,12}) ([a-z]+)")
_AFTER_MESSAGE = ("SKIPPED", "XFAIL", "XPASS", "!!", "==")


class Mention(Struct, eq=False):
    """A line that says that a test failed. A test has several if its tear-down or its subtests failed too."""

    test: Test
    word: str
    message: list[Line] = []
    line: Line | None = None  # the whole of the message's first line
    is_reported: bool = False
    in_teardown: bool = False

    @property
    def is_error(self) -> bool:
        return self.word == "ERROR"


class Results:
    def __init__(self, reader: SessionReader, layout: Layout) -> None:
        self.reader, self.layout = reader, layout
        self.progress = layout.stretches("progress")[0]
        self.tests: dict[str, Test] = {}
        self.outputs: dict[Test, list[Stretch]] = defaultdict(list)  # printed while it ran, under -s
        self.reruns: dict[Test, Test] = {}  # the first attempt of a test that was run again
        self.rerun_reports: dict[Test, Stretch] = {}
        self.mentions: list[Mention] = []
        self.marks: list[tuple[str, str]] = []  # a character of the progress, and its file
        self.last_result = self.progress[0]  # the start of its line
        self._read_test_lines()
        self.is_verbose = bool(self.tests)
        if not self.is_verbose:
            self._read_marks()
        self.counts = self._counts()
        self._read_summary()
        self._read_rerun_summary()

    def find(self, pattern: re.Pattern[str], start: int, end: int) -> list[re.Match[str]]:
        return self.layout.find(self.reader.text, pattern, start, end)

    def test(self, name: str, line: re.Match[str] | None = None) -> Test:
        """The first line that is given stands for its verdict."""
        test = self.tests.get(name) or self.tests.setdefault(name, new_test(name))
        if line and not test.status_line:
            test.status_line = self.reader.entry(self.reader.log.line(line.start()))
        return test

    def take_output(self, test: Test) -> list[Line]:
        stretches = self.outputs.pop(test, ())
        lines = (line for start, end in stretches for line in self.reader.log.lines_from(min(start + 1, end), end))
        return [line for line in lines if not _VERDICT.match(f"{line[1]}\n")]

    def _read_test_lines(self) -> None:
        lines = self.find(TEST_LINE, *self.progress)
        is_distributed = any(line.lastgroup == "ended" for line in lines)
        after_verdict = None  # with capture on, what follows a verdict is not that test's
        for line, end in with_ends(lines, self.progress[1]):
            self.last_result = line.start()
            name = line[line.lastgroup or 0]
            test = self.tests.get(name) or self.tests.setdefault(name, new_test(name))
            if line.lastgroup == "passed":
                test.status, after_verdict = test.status or "passed", line.end()
                continue
            if is_distributed:
                word, test.workers = line["word"], (line["worker"],) if line["worker"] else test.workers
            else:
                verdicts = self.find(_VERDICT, line.end(), end)
                if after_verdict and not verdicts:  # it died, and its stack may have overtaken its name
                    self.outputs[test].append((after_verdict, line.start()))
                after_verdict = verdicts[-1].end() if verdicts and verdicts[-1][0].endswith("%]") else None
                self.outputs[test].append((line.end(), after_verdict or end))
                word = verdicts[-1][1] or verdicts[-1][2] if verdicts else None
                self.last_result = self.reader.log.line_start(verdicts[-1].start()) if verdicts else line.start()
            status = _STATUSES.get(word or "")
            if word == "RERUN":
                self._rerun(test, line)
            elif status in ("failed", None):
                self.test(test.name, line)
            if status == "failed":
                self.mentions.append(Mention(test, word or ""))
            if status and test.status != "failed":
                test.status = status

    def _rerun(self, test: Test, line: re.Match[str]) -> Test:
        if test not in self.reruns:
            earlier = self.reruns[test] = new_test(test.name)
            earlier.status_line, earlier.workers = self.reader.entry(self.reader.log.line(line.start())), test.workers
            earlier.status, self.outputs[earlier] = "failed", self.outputs.get(test, [])
        self.outputs[test] = []
        return self.reruns[test]

    def _read_marks(self) -> None:
        file = ""
        for line in self.find(_DOTS, *self.progress):
            file, self.last_result = line["file"] or file, line.start()
            marks = line["marks"] or line["first"]
            if not (line["marks"] or self.reader.text[line.end()] in " \n"):
                marks = marks[:-1] if self.reader.text[line.end()].islower() else marks  # `F` of `Fatal`
            self.marks += [(mark, file) for mark in marks if mark in _MARKS]

    def _counts(self) -> Counter[str]:
        if not (totals := self.layout.totals):
            return Counter(_MARKS[mark] for mark, _ in self.marks)
        counts: Counter[str] = Counter()
        for line in (totals, *self.layout.beside):
            counts.update({word.removesuffix("s"): int(count) for count, word in _COUNT.findall(line[0])})
        return counts

    def _read_summary(self) -> None:
        """It replaces what the progress said: under -s, a test's own words can look like a verdict."""
        stretches = self.layout.stretches("short test summary info")
        is_pasted = not (stretches or self.layout.has_header or self.tests or self.marks)
        listed = []
        for start, end in [(self.layout.sections[-1][1], self.layout.end)] if is_pasted else stretches:
            lines = [line for line in self.find(_SUMMARY, start, end) if not is_pasted or "::" in line["id"]]
            for line, stop in with_ends(lines, end):
                status = _STATUSES.get(line["word"])
                if status == "failed":
                    test, whole = self.test(line["id"], line), self.reader.log.line(line.start())
                    listed.append(Mention(test, line["word"], self._message(line, stop), whole))
                elif status and "::" in line["id"]:
                    self.test(line["id"]).status = status
        # With -r, only the errors or only the failures may be listed.
        kinds = {each.is_error for each in listed} if self.layout.totals else set()
        tests = {(each.test, each.is_error) for each in listed}
        left_out = [each for each in self.mentions if (each.test, each.is_error) not in tests]
        is_counted = {False: self.counts["failed"], True: self.counts["error"]}
        self.mentions = listed + [
            each
            for each in left_out
            if each.is_error not in kinds and (is_counted[each.is_error] or not self.layout.totals)
        ]

    def _read_rerun_summary(self) -> None:
        for start, end in self.layout.stretches("rerun test summary info"):
            for line, stop in with_ends(self.find(_SUMMARY, start, end), end):
                if line["word"] == "RERUN":
                    self.rerun_reports.setdefault(self._rerun(self.test(line["id"], line), line), (line.end(), stop))
                elif line["word"] == "PASSED":
                    self.test(line["id"]).status = "passed"

    def _message(self, line: re.Match[str], stop: int) -> list[Line]:
        """In CI, pytest gives the whole message, in as many lines as it has."""
        if not line["message"]:
            return []
        first, *more = self.reader.log.lines(line.start(), max(stop, line.end()))
        ends = (at for at, (_, text) in enumerate(more) if text.startswith(_AFTER_MESSAGE))
        return [(first[0], line["message"]), *more[: next(ends, len(more))]]
