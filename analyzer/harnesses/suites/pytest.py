"""pytest's console: progress, the reports on failed tests, the summary and the totals. Any of them may be missing."""

import re
import shlex
from collections import Counter, defaultdict, deque
from itertools import pairwise

from msgspec import Struct

from analyzer.harnesses.suites.failures import add_death, add_failure, add_outlived, add_run_failure, check_totals
from analyzer.harnesses.suites.sessions import Session, SessionReader, outside
from analyzer.harnesses.suites.text import Line, Stretch
from analyzer.harnesses.suites.tracebacks import report_entries
from analyzer.records import lazy
from analyzer.records.tests import Test
from analyzer.records.vocabulary import Status

NAME = "pytest"

_STATUSES: dict[str, Status] = {
    "PASSED": "passed",
    "XPASS": "passed",
    "SKIPPED": "skipped",
    "XFAIL": "expected_failure",
    "FAILED": "failed",
    "ERROR": "failed",
    "SUBFAIL": "failed",
    "SUBFAILED": "failed",
    "RERUN": "failed",
}
_TOTALLED: dict[str, Status] = {
    "passed": "passed",
    "xpassed": "passed",
    "skipped": "skipped",
    "xfailed": "expected_failure",
}
_MARKS = {".": "passed", "X": "xpassed", "s": "skipped", "x": "xfailed", "F": "failed", "E": "error"}

_FILE = r"(?:[^\s:]{1,500}\.(?:py|ya?ml|txt|rst|md|ipynb))"
_ID = rf"{_FILE}?::[^\s\[]{{1,500}}"
_WORD = r"(?:PASSED|FAILED|SKIPPED|XFAIL|XPASS|RERUN|ERROR|SUB(?:PASS|FAIL|SKIP)(?:ED|PED)?)"
_PROGRESS = r"(?:\[ *\d+%\]|\[ *\d+ ?/ ?\d+\]|[\d.]+[mu]?s)"
_HEADER = r"=+ test session starts\b"
_COUNTS = (
    r"(?:\d+ (?:subtests? )?(?:failed|passed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun)"
    r"(?:, \d+ [a-z ]{1,30}){0,12}|no tests ran|[\d/]+ tests? collected[^=\n]{0,40}?) in \d[\d.]* ?s"
)
_TITLES = (
    r"FAILURES|ERRORS|PASSES|XFAILURES|XPASSES|(?:short|rerun) test summary info"
    r"|warnings summary(?: \(final\))?|slowest .{0,20}durations"
)

OPENING = lazy.pattern(
    rf"(?<!=)(?:{_HEADER}|=+ (?:FAILURES|ERRORS|short test summary info) =|=+ {_COUNTS})"
    rf"|(?<![\w,=] )(?<!\S){_COUNTS}(?:econds| \([\d:]+\))?$"
    rf"|(?<!\S)(?:(?:\[gw\d+\] {_PROGRESS} {_WORD}|FAILED|ERROR) {_FILE}::|{_FILE}::\S.* {_WORD}\b"
    rf"|_{{3,}} (?:ERROR at \w+ of |ERROR collecting )?[\w./]*[Tt]est.* _{{3,}}$|(?:{_FILE} )?[.FEsxXR]+ +\[ *\d+%\]$)"
)
_BRACKETS = lazy.pattern(rf"= (?:(?P<opens>test session starts\b)|{_COUNTS})")
_LANDMARK = lazy.pattern(
    rf"\n(?:=+ (?:(?P<title>{_TITLES}) =|(?P<totals>{_COUNTS}))|(?P<quiet>{_COUNTS})(?:econds| \([\d:]+\))? *(?=\n)"
    rf"|-+ (?P<captured>Captured) |!+ (?P<stop>.{{1,300}}) !+(?=\n)|.{{0,300}}?(?P<header>= test session starts\b))"
)
_VERBOSE = lazy.pattern(
    rf"\n(?:\[(?P<worker>gw\d+)\](?: {_PROGRESS})? (?P<word>{_WORD})(?:[\[(].*?)? (?P<ended>{_ID}(?:\[.*\]\S*)?)"
    rf"|(?P<id>{_ID}(?:\[.*\](?=(?: <- \S+)? {_WORD}\b)|\[.*?\](?= |\n))?)(?: <- \S+)?(?= |\n))"
)
_VERDICT = lazy.pattern(
    rf"(?:(?<![A-Z_])({_WORD})(?:(?<!ERROR)(?<!\wFAILED) ?[\[(].{{0,300}}?)? *{_PROGRESS}?(?=\n)"
    r"|(?<=\n)(PASSED|FAILED))"
)
_DOTS = lazy.pattern(
    rf"\n(?:(?P<file>{_FILE}) (?P<first>[.FEsxXRu,y-]*)|(?!E\nE\s)(?P<marks>[.FEsxXRu,y-]+)(?= +{_PROGRESS}\n|\n))"
)
_PERCENT = lazy.pattern(r"\[ *(\d+)%\](?<=\]).*")
_PLAN = lazy.pattern(
    r"(?:collected (\d+) items?(?:.* (\d+) selected)?|workers? \[(\d+) items?\]|Running (\d+) items in this shard)"
)
_ROOT = lazy.pattern(r"\nrootdir: ([^,\n]+)")
_SUMMARY = lazy.pattern(
    rf"\n(?P<word>{_WORD})(?:[\[(].*?)? (?P<id>[^\n:\[]{{0,500}}?::[^\s\[]+(?:\[.*?\]\S*)?|{_FILE}|[\w./-]+)"
    r"(?: - (?P<message>.*)| *)(?=\n)"
)
_HEADLINE = lazy.pattern(
    r"\n_+ (?!_ )(?:ERROR (?:at (?P<when>setup|teardown|call) of|(?P<collecting>collecting)) )?"
    r"(?:\[doctest\] )?(?P<title>.+) _+(?=\n)"
)
_SUBTEST = lazy.pattern(r"([^\s\[]+(?:\[.*?\])?) [\[(].*")
_CAPTURED = lazy.pattern(r"\n-+ (?:Captured \w+ \w+|generated xml file: .*|coverage: .*) -+(?=\n)")
_WORKER = lazy.pattern(r"\[(gw\d+)\] \w+ -- Python ")
_CRASHED = lazy.pattern(r"worker '\w+' crashed while running '(.*)'")
_ONE_LINE = lazy.pattern(r"\n(?:/|\w:\\)\S+:\d+: (.+)")
_IN_FILE = lazy.pattern(r"\n(?:(?:  File \")?(\S+\.py)(?::|\", line )\d+)")


class _Layout(Struct):
    start: int
    end: int = 0
    has_header: bool = False
    sections: list[tuple[str, int]] = []  # titles, and where each section starts
    nested: list[Stretch] = []  # other pytest sessions, in what a test printed
    totals: re.Match[str] | None = None
    stop: re.Match[str] | None = None  # why it ended early

    def stretches(self, *titles: str) -> list[Stretch]:
        edges = [*self.sections, ("", self.totals.start() if self.totals else self.end)]
        return [(start, end) for (title, start), (_, end) in pairwise(edges) if title in titles]


class _Mention(Struct):
    """A line that says that a test failed."""

    test: Test
    word: str
    message: list[Line] = []
    is_reported: bool = False


def read_session(reader: SessionReader, at: int) -> Session | None:
    layout = _lay_out(reader, at)
    return _Reading(reader, layout).session(at) if layout else None


def new_test(name: str, harness: str = NAME) -> Test:
    path, bracket, parameters = name.partition("[")
    file, *names = path.split("::")
    *classes, function = [file.removesuffix(".py").replace("/", "."), *names]
    return Test(name, harness, None, classname=".".join(classes), test_name=function + bracket + parameters)


def reproduce(name: str) -> str:
    name = re.sub(r"@\w+$", "", name)  # xdist's group
    return f"python3 -m pytest {shlex.quote(f'./{name}' if name.startswith('-') else name)}"


def _lay_out(reader: SessionReader, at: int) -> _Layout | None:
    pairs = reader.pairs(_BRACKETS)
    has_header, closer = at in pairs, pairs.get(at)
    if not has_header and not OPENING.match(reader.text[at + 1 : reader.log.line_end(at)]):
        return None
    layout = _Layout(at if has_header else reader.start_without_header(at), has_header=has_header)
    layout.sections.append(("progress", layout.start))
    last, captured, skip_until = at, 0, at + has_header
    for mark in reader.matches(_LANDMARK, at):
        kind = mark.lastgroup
        if mark.start() < skip_until:
            continue
        if kind == "header":
            if not (inner := pairs.get(mark.start())) or not (closer or captured):
                break
            skip_until = reader.log.line_end(inner.start())
            layout.nested.append((mark.start(), skip_until))
        elif kind == "quiet" and closer:
            _drop_quiet_session(reader, layout, captured, mark)
        elif kind in ("totals", "quiet"):
            if kind == "totals" or not has_header:
                layout.totals = mark
            break
        elif kind == "title":
            layout.sections.append((mark["title"], mark.start()))
        elif kind == "stop":
            layout.stop = mark
        else:
            captured = mark.start()
        last = max(mark.start(), skip_until - 1)
    if layout.totals:
        layout.end = reader.log.line_end(layout.totals.start())
    else:
        layout.end = _end_of_cut_off(reader, reader.log.line_end(last), pairs)
    return layout


def _drop_quiet_session(reader: SessionReader, layout: _Layout, captured: int, totals: re.Match[str]) -> None:
    """A test ran `pytest -q`, whose output starts with no header."""
    floor = max(captured, layout.nested[-1][1] if layout.nested else layout.start)
    if not captured:
        floor = max((line.start() for line in _VERBOSE.finditer(reader.text, floor, totals.start())), default=floor)
    layout.sections = [section for section in layout.sections if section[1] <= floor]
    layout.nested.append((reader.log.line_end(floor), reader.log.line_end(totals.start())))


def _end_of_cut_off(reader: SessionReader, at: int, headers: dict[int, re.Match[str] | None]) -> int:
    while (opening := reader.next_opening(at)) and opening.harness == NAME and opening.at not in headers:
        if (mark := _LANDMARK.match(reader.text, opening.at)) and mark.lastgroup in ("totals", "quiet"):
            break
        at = reader.log.line_end(opening.at)
    limit = opening.at if opening else reader.log.end
    for pattern in (_VERBOSE, _HEADLINE):
        at = max(
            (reader.log.line_end(line.start()) for line in pattern.finditer(reader.text, at, limit + 1)), default=at
        )
    return reader.end_of_cut_off(at)


class _Reading:
    def __init__(self, reader: SessionReader, layout: _Layout) -> None:
        self.reader, self.text, self.layout = reader, reader.text, layout
        self.is_own = outside(layout.nested)
        self.progress = layout.stretches("progress")[0]
        self.tests: dict[str, Test] = {}
        self.outputs: dict[Test, list[Stretch]] = defaultdict(list)  # printed while it ran, under -s
        self.reruns: dict[Test, Test] = {}  # the first attempt of a test that was run again
        self.mentions: list[_Mention] = []
        self.marks: list[tuple[str, str]] = []  # a character of the progress, and its file
        self.counts: Counter[str] = Counter()
        self.reports, self.is_verbose = 0, False

    def session(self, at: int) -> Session | None:
        layout = self.layout
        session = Session(NAME, layout.start, layout.end, is_excerpt=not (layout.has_header or layout.totals))
        if layout.has_header and (root := _ROOT.search(self.text, *self.progress)):
            session.program = root[1]
        self._read_verbose()
        self.is_verbose = bool(self.tests)
        self._read_counts()
        self._read_summary()
        if self.counts.total() - self.counts["deselected"] - self.counts["warning"] == 1 == len(self.mentions):
            self.outputs.setdefault(self.mentions[0].test, [self.progress] if layout.has_header else [])
        self._read_reports()
        self._read_the_rest(session, at)
        self._settle_statuses()
        session.tests = [each for test in self._in_order() for each in self._attempts(test)]
        is_last_line = layout.totals and layout.totals["totals"] and not self.marks
        if not (layout.has_header or session.tests) and (self._failures_counted() or is_last_line):
            return Session(NAME, end=layout.end)  # no test is named, so it is read as any other log
        named = Counter(test.status for test in self.tests.values())
        named["passed"] += len({each.test for each in self.mentions if each.word == "teardown"})
        counted: Counter[Status | None] = Counter()
        for word, status in _TOTALLED.items():
            counted[status] += self.counts[word]
        session.unnamed = {status: count for status, count in (counted - named).items() if status}
        self._check_run(session)
        return session

    def _find(self, pattern: re.Pattern[str], start: int, end: int) -> list[re.Match[str]]:
        return list(filter(self.is_own, pattern.finditer(self.text, start, end + 1)))

    def _test(self, name: str, at: int) -> Test:
        if not (test := self.tests.get(name)):
            test = self.tests[name] = new_test(name)
        if not test.status_line and at:
            test.status_line = self.reader.entry(self.reader.log.line(at))
        return test

    def _read_verbose(self) -> None:
        lines = self._find(_VERBOSE, *self.progress)
        is_distributed = any(line["worker"] for line in lines)
        for line, end in zip(lines, [*(line.start() for line in lines[1:]), self.progress[1]], strict=False):
            test = self._test(line["id"] or line["ended"], 0)
            word = line["word"]
            if line["worker"]:
                test.workers = (line["worker"],)
            elif not is_distributed:
                self.outputs[test].append((line.end(), end))
                word = "".join(found[-1]) if (found := _VERDICT.findall(self.text, line.end(), end + 1)) else None
            status = _STATUSES.get(word or "")
            if status != "passed":
                self._test(test.name, line.start() + 1)
            if word == "RERUN":
                self._rerun(test, line.start() + 1)
            elif status == "failed":
                self.mentions.append(_Mention(test, word))
            if status and test.status != "failed" and word != "RERUN":
                test.status = status

    def _rerun(self, test: Test, at: int) -> Test:
        if test not in self.reruns:
            earlier = self.reruns[test] = new_test(test.name)
            earlier.status_line, earlier.workers = self.reader.entry(self.reader.log.line(at)), test.workers
            earlier.status, self.outputs[earlier] = "failed", self.outputs.get(test, [])
        self.outputs[test] = []
        return self.reruns[test]

    def _read_counts(self) -> None:
        file = ""
        for line in self._find(_DOTS, *self.progress) if not self.tests else ():
            file = line["file"] or file
            ends_line = line["marks"] or self.text[line.end()] in " \n"
            marks = line["marks"] or line["first"]
            self.marks += [(mark, file) for mark in (marks if ends_line else marks[:-1]) if mark in _MARKS]
        if totals := self.layout.totals:
            for count, word in re.findall(r"(\d+) ([a-z]+)(?! passed)", totals["totals"] or totals["quiet"]):
                self.counts[word.removesuffix("s")] += int(count[:12])
        else:
            self.counts.update(_MARKS[mark] for mark, _ in self.marks)

    def _failures_counted(self) -> int:
        return self.counts["failed"] + self.counts["error"]

    def _read_summary(self) -> None:
        stretches = self.layout.stretches("short test summary info")
        is_pasted = not (stretches or self.layout.has_header or self.tests or self.marks)
        listed = []
        for start, end in [(self.layout.sections[-1][1], self.layout.end)] if is_pasted else stretches:
            lines = [line for line in self._find(_SUMMARY, start, end) if not is_pasted or "::" in line["id"]]
            for line, stop in zip(lines, [*(line.start() for line in lines[1:]), end], strict=False):
                status = _STATUSES.get(line["word"])
                if status == "failed":
                    test = self._test(line["id"], line.start() + 1)
                    test.status = status
                    listed.append(_Mention(test, line["word"], self._message(line, stop)))
                elif status and "::" in line["id"]:
                    test = self._test(line["id"], 0)
                    test.status = (
                        test.status if any(each.test is test for each in listed[-1:]) else test.status or status
                    )
        words = {each.word == "ERROR" for each in listed}
        is_whole = bool(self.layout.totals)
        seen = {each.test for each in listed}
        self.mentions = listed + [
            each
            for each in self.mentions
            if each.test not in seen and not (is_whole and (each.word == "ERROR") in words)
        ]
        for start, end in self.layout.stretches("rerun test summary info"):
            lines = self._find(_SUMMARY, start, end)
            for line, stop in zip(lines, [*(line.start() for line in lines[1:]), end], strict=False):
                if (
                    line["word"] == "RERUN"
                    and not (earlier := self._rerun(self._test(line["id"], 0), line.start() + 1)).failures
                ):
                    self._report(earlier, line.end(), stop)

    def _message(self, line: re.Match[str], stop: int) -> list[Line]:
        """In CI, pytest gives the whole message, in as many lines as it has."""
        if not line["message"]:
            return []
        first, *more = self.reader.log.lines(line.start(), max(stop, line.end()))
        ends = (at for at, (_, text) in enumerate(more) if text.startswith(("SKIPPED", "XFAIL", "XPASS", "!!", "==")))
        return [(first[0], line["message"]), *more[: next(ends, len(more))]]

    def _read_reports(self) -> None:
        expected: dict[tuple[bool, str], deque[_Mention]] = defaultdict(deque)
        for mention in self.mentions:
            expected[mention.word == "ERROR", _title(mention.test.name)].append(mention)
        files = {error: deque(file for mark, file in self.marks if mark == "FE"[error]) for error in (False, True)}
        titles = ("ERRORS", "FAILURES") if self.layout.has_header else ("progress", "ERRORS", "FAILURES")
        for start, end in self.layout.stretches(*titles):
            heads = [
                head
                for head in self._find(_HEADLINE, start, end)
                if "test" in head["title"].lower()
                or head["collecting"]
                or any((each, head["title"]) in expected for each in (False, True))
            ]
            for head, stop in zip(heads, [*(head.start() for head in heads[1:]), end], strict=False):
                is_error = bool(head["when"] or head["collecting"])
                title = subtest[1] if (subtest := _SUBTEST.fullmatch(head["title"])) else head["title"]
                if crashed := _CRASHED.search(self.text, head.end(), min(stop, head.end() + 2000)):
                    title = _title(crashed[1])
                queue = expected[is_error, title] or expected[is_error, head["title"]]
                if queue:
                    mention = queue.popleft() if len(queue) > 1 else queue[0]
                else:
                    file = files[is_error][0] if files[is_error] else ""
                    name = (
                        crashed[1]
                        if crashed
                        else title
                        if head["collecting"]
                        else self._name(title, file, head.end(), stop)
                    )
                    self.mentions.append(mention := _Mention(self._test(name, head.start() + 1), "FAILED"))
                if files[is_error] and not subtest:
                    files[is_error].popleft()
                mention.is_reported, self.reports = True, self.reports + 1
                is_first = not mention.test.failures and not any(
                    mention.test is each.test for each in expected[False, title]
                )
                mention.word = "teardown" if head["when"] == "teardown" and is_first else mention.word
                self._report(mention.test, head.end(), stop, head["when"] == "setup")

    def _name(self, title: str, file: str, start: int, end: int) -> str:
        """The id of a test that only its report names."""
        path, bracket, parameters = title.partition("[")
        files = _IN_FILE.findall(self.text, start, end) if not file else []
        file = file or next(
            (each for each in files if "test" in each.rpartition("/")[2] and "-packages/" not in each), ""
        )
        return "::".join(filter(None, [file, *path.split(".")])) + bracket + parameters

    def _report(self, test: Test, start: int, end: int, in_setup: bool = False) -> None:
        log = self.reader.log
        parts = self._find(_CAPTURED, start, end)
        report = log.lines(start, parts[0].start() if parts else end)
        if report and (worker := _WORKER.match(report[0][1])):
            test.workers, report = (worker[1],), report[1:]
        output = self._output(test)
        for part, stop in zip(parts, [*(part.start() for part in parts[1:]), end], strict=False):
            output += log.lines(part.end(), stop) if " Captured " in part[0] else []
        if report or output:
            entries = report_entries(self.reader, report, test.name)
            add_failure(self.reader, test, entries, output, "setup" if in_setup else None)

    def _output(self, test: Test) -> list[Line]:
        stretches = self.outputs.pop(test, ())
        lines = (line for start, end in stretches for line in self.reader.log.lines_from(min(start + 1, end), end))
        return [line for line in lines if not _VERDICT.match(f"{line[1]}\n")]

    def _read_the_rest(self, session: Session, at: int) -> None:
        """Failed tests without a headline: under --tb=line or --tb=no, or where an excerpt starts in a report."""
        reported = {each.test for each in self.mentions if each.is_reported}
        waiting = deque(each for each in self.mentions if each.test not in reported and each.word != "ERROR")
        for start, end in (
            self.layout.stretches("FAILURES")
            if not any(each.is_reported and each.word == "FAILED" for each in self.mentions)
            else ()
        ):
            lines = self._find(_ONE_LINE, start, end)
            is_in_step = len(lines) == len(waiting)
            for line in lines:
                while waiting and not is_in_step and not _starts_alike(waiting[0].message, line[1]):
                    waiting.popleft()
                if waiting:
                    mention = waiting.popleft()
                    mention.message = [(self.reader.log.line(line.end() - 1)[0], line[1])]
                    if (first := self.text.find("\nE   ", start, line.start())) >= 0:
                        self._one_line_report(mention.test, first, line.start())
                start = line.end()
        start, end = self.progress
        if not (self.layout.has_header or self.is_verbose or self.marks):
            end = min(end, at)
            has_report = self.text.find("\nE   ", start, end) >= 0 or self.text.find("\nTraceback (", start, end) >= 0
            if has_report and (test := self._reported_first()):
                self._report(test, start, end)
            elif has_report or session.is_excerpt:
                session.start = end
        for mention in self.mentions:
            if not mention.test.failures:
                entries = report_entries(self.reader, mention.message, mention.test.name)
                for entry in entries[:1]:
                    entry.text = self.reader.entry(self._printed(mention, entry.line)).text
                add_failure(self.reader, mention.test, entries, self._output(mention.test))

    def _printed(self, mention: _Mention, number: int) -> Line:
        line = mention.test.status_line
        is_summary = line is not None and line.line == number
        return (0, line.text) if line and is_summary else next(each for each in mention.message if each[0] == number)

    def _one_line_report(self, test: Test, start: int, end: int) -> None:
        """Only an exception's first line is marked."""
        captured = self._find(_CAPTURED, start, end)
        stop = captured[0].start() if captured else end
        lines = [
            (number, f"E{text[1:]}" if text.startswith("    ") else text)
            for number, text in self.reader.log.lines(start, stop)
        ]
        entries, printed = report_entries(self.reader, lines, test.name), dict(self.reader.log.lines(start, stop))
        for entry in entries:
            entry.text = self.reader.entry((entry.line, printed[entry.line])).text
        add_failure(self.reader, test, entries, self._output(test) + self.reader.log.lines(stop, end))

    def _reported_first(self) -> Test | None:
        """The test whose report comes before the first that has a headline."""
        found = None
        for mention in sorted(self.mentions, key=lambda mention: mention.word != "ERROR"):
            if mention.is_reported:
                break
            found = mention.test
        return found

    def _settle_statuses(self) -> None:
        """Under -s a test's own words can look like a verdict, so a finished session's reports decide."""
        failed = {each.test for each in self.mentions}
        is_finished = self.layout.totals and not self.layout.stop
        for test in self.tests.values():
            if test in failed:
                test.status = "failed"
            elif test.status is None and not is_finished and not (self.layout.stop and failed):
                add_death(self.reader, test, self._output(test) + self._last_words())
            elif test.status in (None, "failed"):
                test.status = "passed" if is_finished or test.status else "skipped"
            for start, end in self.outputs.get(test, ()) if test.status == "passed" else ():
                add_outlived(self.reader, test, start, end)

    def _last_words(self) -> list[Line]:
        stop = self.layout.stop
        return [self.reader.log.line(stop.end() - 1)] if stop else []

    def _in_order(self) -> list[Test]:
        """The reports put errors before failures, and the progress says how they alternated."""
        marks = [mark for mark, _ in self.marks if mark in "FE"]
        queues = {
            mark: deque(each.test for each in self.mentions if (each.word in ("ERROR", "teardown")) == (mark == "E"))
            for mark in "FE"
        }
        ran = [queues[mark].popleft() for mark in marks if queues[mark]]
        return list(dict.fromkeys([*ran, *self.tests.values()]))

    def _attempts(self, test: Test) -> list[Test]:
        earlier = self.reruns.get(test) if test.status != "failed" else None
        if earlier and not earlier.failures:
            add_failure(self.reader, earlier, [], self._output(earlier))
        for each in (earlier, test):
            if each and (each.failures or each.status == "failed"):
                each.reproduce = (
                    reproduce(each.name) if "::" in each.name.partition("[")[0] or "." in each.name else None
                )
        return [earlier, test] if earlier else [test]

    def _check_run(self, session: Session) -> None:
        layout, reader = self.layout, self.reader
        last = layout.stop or layout.totals
        line = reader.entry(reader.log.line(last.end() - 1 if last else layout.end - 1))
        shown = max(len(self.mentions), self.reports)
        check_totals(session, line, self._failures_counted(), shown)
        if session.failures or any(test.fallback for test in session.tests):
            return
        plans = _PLAN.findall(self.text, *self.progress) if layout.has_header else []
        planned = int(next(filter(None, plans[-1][::-1]))[:12]) if plans else 0
        done = len(self.tests) + sum(session.unnamed.values())
        percents = _PERCENT.findall(self.text, *self.progress)
        is_short = (
            percents[-1] != "100" if percents and (layout.totals or not plans) else done < planned and not layout.totals
        )
        stopped = layout.stop["stop"] if layout.stop else ""
        is_deliberate = (
            shown and (not stopped or "stopping after" in stopped or "during collection" in stopped) and last
        )
        crashed = self.text.find("\nINTERNALERROR>", layout.start, layout.end)
        never_began = layout.has_header and not (layout.totals or plans or done)
        if (
            crashed >= 0
            or never_began
            or ((is_short or stopped) and not is_deliberate and not (session.is_excerpt and shown))
        ):
            start = crashed if crashed >= 0 else layout.stop.start() if layout.stop else self._after_last_result()
            lines = [
                (number, text.removeprefix("INTERNALERROR> ")) for number, text in reader.log.lines(start, layout.end)
            ]
            why = "stopped_early" if planned else "stopped"
            add_run_failure(session, line, why, reader.entries(lines), done=done, planned=planned)
        elif not layout.totals and len(layout.sections) == 1 and not shown:
            session.end = max(reader.log.line_end(self._after_last_result()), session.start)

    def _after_last_result(self) -> int:
        lines = self._find(_VERBOSE if self.tests else _DOTS, *self.progress)
        if (
            self.tests
            and lines
            and (verdicts := list(_VERDICT.finditer(self.text, lines[-1].end(), self.progress[1] + 1)))
        ):
            return self.reader.log.line_start(verdicts[-1].start())
        return lines[-1].start() if lines else self.progress[0]


def _title(name: str) -> str:
    """As a report's headline gives the id."""
    path, bracket, parameters = re.sub(r"@\w+$", "", name).partition("[")
    return (path.partition("::")[2] or path).replace("::()", "").replace("::", ".") + bracket + parameters


def _starts_alike(message: list[Line], other: str) -> bool:
    return bool(message) and other.startswith(message[0][1].removesuffix("..."))
