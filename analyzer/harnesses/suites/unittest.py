"""unittest's console, and that of the runners built on it, such as PyTorch's and xmlrunner."""

import re
import shlex
from collections import Counter, deque

from analyzer.harnesses.suites.failures import add_death, add_failure, add_outlived, check_totals
from analyzer.harnesses.suites.sessions import Session, SessionReader, outside
from analyzer.harnesses.suites.text import Line, Stretch
from analyzer.harnesses.suites.tracebacks import report_entries
from analyzer.records import lazy
from analyzer.records.tests import Test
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
    r"(?<!\S)(?:Ran \d+ tests? in \d[\d.]*s *$"
    r"|(?:ERROR|FAIL)(?: \[[\d.]+s\])?: (?:test|setUp|tearDown)[\w.-]* \(\w[\w.<>-]*\)"
    r"|test[\w.-]{0,300} \(\w+\.[\w.<>-]+\) \.\.\.(?: |$))"
)
_TOTALS = lazy.pattern(
    r"\nRan (?P<ran>\d{1,12}) tests? in \d[\d.]*s *"
    r"(?:\n+(?P<result>OK|FAILED|NO TESTS RAN)(?: \((?P<counts>.*)\))? *)?(?=\n)"
)
_VERBOSE = lazy.pattern(rf"\n *{_ID}(?: [\[(].*?)?(?:\n(?![\w.-]+ \().*?)? \.\.\.(?= |\n)")
_VERDICT = lazy.pattern(rf"(?:\n|\.\.\. ){_WORD}|(?<=[^ \n])(ok)(?=\n)")
_OUTER_VERDICT = lazy.pattern(rf"\n+{_WORD}")
_REPORT = lazy.pattern(rf"\n(?:={{20,}} *\n)?{_HEAD}(?P<subtest> .*)?(?:(?:\n.*)?\n-{{20,}} *)?(?=\n)")
_MARKS = lazy.pattern(r"\n([.EFsxu]+)(?=\n)")
_COUNT = lazy.pattern(r"([a-z][a-z ]*)=(\d{1,12})")
_OUTPUT = lazy.pattern(r"\nStd(?:out|err):(?=\n)")
_FRAME = lazy.pattern(r'File "([^"\n]+\.py)", line \d+, in (\S+)')
_PYTORCH_HINT = lazy.pattern(r"\nTo execute this test, run the following")


def read_session(reader: SessionReader, at: int) -> Session | None:
    text, log = reader.text, reader.log
    if not OPENING.match(log.line(at)[1].lstrip()):
        return None
    start = reader.start_without_header(at)
    totals, nested = _totals(reader, start)
    end = totals.end() if totals else _end_of_cut_off(reader, at)
    is_own = outside(nested)
    reports = list(filter(is_own, _REPORT.finditer(text, start, end + 1)))
    progress_end = reports[0].start() if reports else totals.start() if totals else end
    lines = list(filter(is_own, _VERBOSE.finditer(text, start, progress_end + 1)))
    session = Session(NAME, lines[0].start() if lines else start, end, is_excerpt=not totals)
    tests, outputs = _read_verbose(reader, lines, progress_end)
    reported = set()
    for report, stop in zip(
        reports, [*(each.start() for each in reports[1:]), totals.start() if totals else end], strict=False
    ):
        name = _name(report)
        test = tests.get(name) or tests.setdefault(name, new_test(name))
        test.status_line = reader.entry(log.line(report.start("kind")))
        is_alone = not lines and len(reports) == 1 and totals and totals["ran"] == "1"
        _read_report(reader, test, report, stop, outputs.pop(test, [(start, progress_end)] if is_alone else []))
        reported.add(test)
    counts = Counter({word: int(count) for word, count in _COUNT.findall(totals["counts"] or "" if totals else "")})
    failures = counts["failures"] + counts["errors"] + counts["unexpected successes"]
    ran = int(totals["ran"]) if totals else 0
    is_whole = totals is not None and len(tests) - _fixtures(reports) <= ran and len(reports) >= failures
    for test, stretches in outputs.items():
        output = [line for stretch in stretches for line in _lines(reader, *stretch)]
        if test.status is None and not is_whole:
            add_death(reader, test, output)
        elif test.status == "failed" and not is_whole:
            add_failure(reader, test, [], output)
        elif test.status in (None, "failed", "passed"):  # its own words may have looked like a verdict
            test.status = "passed"
            add_outlived(reader, test, stretches[0][0], stretches[-1][1])
        if test.status == "failed":
            test.reproduce = reproduce(test.name, lines[0]["owner"].startswith("__main__"), "")
    session.tests = _in_order(reader, tests, reports, start, progress_end) if not lines else list(tests.values())
    if not lines and not totals:
        session.start = reports[0].start() if reports else at
    if totals:
        if not tests and failures:
            return Session(NAME, end=end)  # no test is named, so it is read as any other log
        named = Counter(test.status for test in session.tests)
        skipped, expected = counts["skipped"], counts["expected failures"]
        passed = (
            ran
            - skipped
            - expected
            - max(named["failed"] - _fixtures(reports), 0)
            - max(failures - len(reports) - named["failed"], 0)
        )
        counted: Counter[Status | None] = Counter({"passed": passed, "skipped": skipped, "expected_failure": expected})
        session.unnamed = {status: count for status, count in (counted - named).items() if status}
        shown = len(reports) + named["failed"] - len(reported)
        check_totals(session, reader.entry(log.line(end - 1)), max(failures, totals["result"] == "FAILED"), shown)
    return session


def new_test(name: str) -> Test:
    classname, _, method = name.rpartition(".")
    return Test(name, NAME, None, classname=classname, test_name=method)


def reproduce(name: str, is_script: bool, traceback: str) -> str | None:
    """A script is named only by its frames. A module's frames show the folder that it is imported from."""
    frames = [
        frame for frame in _FRAME.findall(traceback) if "-packages/" not in frame[0] and "/lib/python" not in frame[0]
    ]
    frames.sort(key=lambda frame: frame[1] != name.rpartition(".")[2])
    if is_script:
        return f"python3 {shlex.quote(frames[0][0])} {shlex.quote(name)}" if frames else None
    parts = name.split(".")
    endings = [f"/{'/'.join(parts[:count])}.py" for count in range(len(parts), 0, -1)]
    folder = next((path.removesuffix(each) for path, _ in frames for each in endings if path.endswith(each)), "")
    return (
        f"PYTHONPATH={shlex.quote(folder)}:$PYTHONPATH " if folder else ""
    ) + f"python3 -m unittest {shlex.quote(name)}"


def _name(line: re.Match[str]) -> str:
    """Before Python 3.11 the brackets hold only the class."""
    method, owner = line["method"], line["owner"]
    if owner.startswith("unittest.loader."):  # a module that could not be imported
        return method
    name = owner if method in _FIXTURES or owner.endswith(f".{method}") else f"{owner}.{method}"
    return name.removeprefix("__main__.")


def _fixtures(reports: list[re.Match[str]]) -> int:
    """These fail without being counted as run."""
    return len({report["owner"] for report in reports if report["method"] in _FIXTURES})


def _totals(reader: SessionReader, start: int) -> tuple[re.Match[str] | None, list[Stretch]]:
    """Totals that a verdict follows are those of a suite that a test ran."""
    nested: list[Stretch] = []
    position = start
    for totals in reader.matches(_TOTALS, start):
        other = reader.next_opening(position, totals.start(), but=NAME)
        if (
            other
            and not _VERBOSE.search(reader.text, start, other.at + 1)
            and _REPORT.search(reader.text, start, other.at + 1)
        ):
            break
        position = totals.end()
        if not _OUTER_VERDICT.match(reader.text, totals.end()):
            return totals, nested
        floor = nested[-1][1] if nested else start
        lines = _VERBOSE.finditer(reader.text, floor, totals.start())
        outer = next((line for line in lines if not _VERDICT.match(reader.text, line.end() - 3)), None)
        nested.append((reader.log.line_end(outer.end() - 1) if outer else floor, totals.end()))
    return None, nested


def _end_of_cut_off(reader: SessionReader, at: int) -> int:
    at = reader.log.line_end(at)
    while (opening := reader.next_opening(at)) and opening.harness == NAME:
        at = reader.log.line_end(opening.at)
    return reader.end_of_cut_off(at)


def _read_verbose(
    reader: SessionReader, lines: list[re.Match[str]], end: int
) -> tuple[dict[str, Test], dict[Test, list[Stretch]]]:
    tests: dict[str, Test] = {}
    outputs: dict[Test, list[Stretch]] = {}
    for line, stop in zip(lines, [*(line.start() for line in lines[1:]), end], strict=False):
        name = _name(line)
        test = tests.get(name) or tests.setdefault(name, new_test(name))
        outputs.setdefault(test, []).append((line.end(), stop))
        verdicts = _VERDICT.findall(reader.text, line.end() - 3, stop + 1)
        if verdicts and test.status != "failed":
            test.status = _STATUSES["".join(verdicts[-1])]
        if test.status != "passed":
            test.status_line = reader.entry(reader.log.line(line.start("method")))
    return tests, outputs


def _lines(reader: SessionReader, start: int, end: int) -> list[Line]:
    return [line for line in reader.log.lines_from(start, end) if line[1].strip() not in _STATUSES]


def _read_report(reader: SessionReader, test: Test, report: re.Match[str], end: int, printed: list[Stretch]) -> None:
    """Under --buffer, what the test printed follows its traceback."""
    buffered = _OUTPUT.search(reader.text, report.end(), end + 1)
    output_start = buffered.start() if buffered else end
    hint = _PYTORCH_HINT.search(reader.text, report.end(), output_start)
    lines = [
        line
        for line in reader.log.lines(report.end(), hint.start() if hint else output_start)
        if line[1].strip("- ") or not line[1]
    ]
    output = [line for stretch in printed for line in _lines(reader, *stretch)] + reader.log.lines(output_start, end)
    is_import = report["owner"].startswith("unittest.loader.")
    entries = report_entries(reader, lines[1:] if is_import else lines, test.name)
    add_failure(reader, test, entries, output, "setup" if report["method"].startswith("setUp") else None)
    test.reproduce = reproduce(
        test.name, report["owner"].startswith("__main__"), reader.text[report.end() : output_start]
    )


def _in_order(
    reader: SessionReader, tests: dict[str, Test], reports: list[re.Match[str]], start: int, end: int
) -> list[Test]:
    """The reports put errors before failures, and the progress says how they alternated."""
    queues = {
        kind[0]: deque(tests[_name(each)] for each in reports if each["kind"] == kind) for kind in ("ERROR", "FAIL")
    }
    marks = "".join(_MARKS.findall(reader.text, start, end + 1))
    return list(dict.fromkeys([*(queues[mark].popleft() for mark in marks if queues.get(mark)), *tests.values()]))
