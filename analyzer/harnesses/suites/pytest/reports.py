"""Gives each failed pytest test its report and its output, in whichever form --tb left them."""

import re
from collections import defaultdict, deque
from itertools import islice

from analyzer.harnesses.suites.failures import add_failure
from analyzer.harnesses.suites.pytest.ids import from_headline, headline_of
from analyzer.harnesses.suites.pytest.layout import HEADLINE
from analyzer.harnesses.suites.pytest.results import Mention, Results
from analyzer.harnesses.suites.sessions import with_ends
from analyzer.harnesses.suites.tracebacks import report_entries
from analyzer.records import lazy
from analyzer.records.tests import Test

MAX_WITHOUT_LINE = 20  # failures in a row for which --tb=line prints no place

_SUBTEST = lazy.pattern(r"([^\s\[]+(?:\[.*?\])?) [\[(].*")
_CAPTURED = lazy.pattern(r"\n-+ (?:Captured \w+ \w+|generated xml file: .*|coverage: .*) -+(?=\n)")
_WORKER = lazy.pattern(r"\[(gw\d+)\] \w+ -- Python ")
_CRASHED = lazy.pattern(r"worker '\w+' crashed while running '(.*)'")
_ONE_LINE = lazy.pattern(r"\n(?:/|\w:\\)\S+:\d+: (.+)")
_IN_FILE = lazy.pattern(r"\n(?:(?:  File \")?(\S+\.py)(?::|\", line )\d+)")


def add_reports(results: Results, opening: int) -> int:
    """Returns where the session starts: in an excerpt, what precedes its first sign may belong to no test."""
    for earlier, (start, end) in results.rerun_reports.items():
        _add_report(results, earlier, start, end)
    _add_headlined(results)
    if not any(each.is_reported and not each.is_error for each in results.mentions):
        for start, end in results.layout.stretches("FAILURES"):
            _add_one_liners(results, start, end)
    start = _add_headless(results, opening)
    for mention in results.mentions:
        if not mention.test.failures:
            _add_message(results, mention)
    return start


def _add_headlined(results: Results) -> None:
    expected: dict[tuple[bool, str], deque[Mention]] = defaultdict(deque)
    for mention in results.mentions:
        expected[mention.is_error, headline_of(mention.test.name)].append(mention)
    files = {error: deque(file for mark, file in results.marks if mark == "FE"[error]) for error in (False, True)}
    titles = {title for _, title in expected}
    layout = results.layout
    # An excerpt may lack the titles, and --instafail puts the reports among the progress.
    has_sections = layout.has_header and layout.stretches("FAILURES", "ERRORS")
    for start, end in layout.stretches(*([] if has_sections else ["progress"]), "FAILURES", "ERRORS"):
        may_name_tests = has_sections or not layout.has_header
        heads = [
            head
            for head in results.find(HEADLINE, start, end)
            if head["collecting"] or head["title"] in titles or (may_name_tests and "test" in head["title"].lower())
        ]
        for head, stop in with_ends(heads, end):
            is_error, subtest = bool(head["when"] or head["collecting"]), _SUBTEST.fullmatch(head["title"])
            title = subtest[1] if subtest and head["title"] not in titles else head["title"]
            crashed = _CRASHED.search(results.reader.text, head.end(), min(stop, head.end() + 2000))
            file = files[is_error][0] if files[is_error] else ""
            if queue := expected[is_error, headline_of(crashed[1]) if crashed else title]:
                mention = queue.popleft() if len(queue) > 1 else queue[0]
                if mention.is_reported:  # a subtest that no line of its own names
                    results.mentions.append(mention := Mention(mention.test, mention.word))
            else:
                name = (
                    crashed[1] if crashed else title if head["collecting"] else _name(results, title, file, head, stop)
                )
                word = "ERROR" if is_error else "SUBFAILED" if subtest else "FAILED"
                results.mentions.append(mention := Mention(results.test(name, head), word))
            if files[is_error] and not subtest:
                files[is_error].popleft()
            mention.is_reported, mention.in_teardown = True, head["when"] == "teardown"
            _add_report(results, mention.test, head.end(), stop, head["when"] == "setup")


def _name(results: Results, title: str, file: str, head: re.Match[str], end: int) -> str:
    """The id of a test that only its report names. Without the progress, its frames may show the file."""
    files = _IN_FILE.findall(results.reader.text, head.end(), end) if not file else []
    own = (each for each in files if "test" in each.rpartition("/")[2] and "-packages/" not in each)
    return from_headline(title, file or next(own, ""))


def _add_report(results: Results, test: Test, start: int, end: int, in_setup: bool = False) -> None:
    reader, parts = results.reader, results.find(_CAPTURED, start, end)
    report = reader.log.lines(start, parts[0].start() if parts else end)
    if report and (worker := _WORKER.match(report[0][1])):
        test.workers, report = (worker[1],), report[1:]
    output = results.take_output(test)
    for part, stop in with_ends(parts, end):
        output += reader.log.lines(part.end(), stop) if " Captured " in part[0] else []
    if report or output:
        add_failure(reader, test, report_entries(reader, report, test.name), output, "setup" if in_setup else None)


def _add_one_liners(results: Results, start: int, end: int) -> None:
    """--tb=line names no test. Its lines are in the summary's order, and start with the summary's messages."""
    waiting = deque(each for each in results.mentions if not each.is_error)
    lines = results.find(_ONE_LINE, start, end)
    is_in_step = len(lines) == len(waiting)
    for line in lines:
        fitting = (
            each
            for each in islice(waiting, MAX_WITHOUT_LINE)
            if (line[1].startswith(each.message[0][1].removesuffix("...")) if each.message else is_in_step)
        )
        if not (mention := next(fitting, None)):
            continue
        while waiting.popleft() is not mention:
            pass
        mention.line = results.reader.log.line(line.start())
        mention.message = [(mention.line[0], line[1])]
        if (first := results.reader.text.find("\nE   ", start, line.start())) >= 0:
            _add_exception(results, mention.test, first, line.start())
        start = line.end()


def _add_exception(results: Results, test: Test, start: int, end: int) -> None:
    """Under --tb=line, only an exception's first line is marked."""
    reader, captured = results.reader, results.find(_CAPTURED, start, end)
    stop = captured[0].start() if captured else end
    printed = dict(reader.log.lines(start, stop))
    lines = [(number, f"E{text[1:]}" if text.startswith("    ") else text) for number, text in printed.items()]
    entries = report_entries(reader, lines, test.name)
    for entry in entries:
        entry.text = reader.entry((entry.line, printed[entry.line])).text
    add_failure(reader, test, entries, results.take_output(test) + reader.log.lines(stop, end))


def _add_headless(results: Results, opening: int) -> int:
    """An excerpt may start inside a report: that of the last test before the first that has a headline."""
    layout, text = results.layout, results.reader.text
    if layout.has_header or results.is_verbose or results.marks:
        return layout.start
    start, end = layout.start, min(results.progress[1], opening)
    if text.find("\nE   ", start, end) < 0 and text.find("\nTraceback (", start, end) < 0:
        return start if layout.totals else end
    test = None
    for mention in sorted(results.mentions, key=lambda mention: not mention.is_error):
        if mention.is_reported:
            break
        test = mention.test
    if test:
        _add_report(results, test, start, end)
    return start if test else end


def _add_message(results: Results, mention: Mention) -> None:
    """For a test that has no report, what the summary kept of its exception."""
    reader, test = results.reader, mention.test
    entries = report_entries(reader, mention.message, test.name)
    for entry in entries:
        if mention.line and entry.line == mention.line[0]:
            entry.text = reader.entry(mention.line).text
    add_failure(reader, test, entries, results.take_output(test))
