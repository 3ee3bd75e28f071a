"""Where a pytest session starts and ends in a log, its sections, and the sessions that its tests ran."""

import re
from functools import cache
from itertools import pairwise

from msgspec import Struct

from analyzer.harnesses.suites.pytest.ids import NAME
from analyzer.harnesses.suites.sessions import SessionReader, outside
from analyzer.harnesses.suites.text import Stretch
from analyzer.records import lazy

FILE = r"(?:[^\s:]{1,500}\.(?:py|ya?ml|txt|rst|md|ipynb))"
WORD = r"(?:PASSED|FAILED|SKIPPED|XFAIL|XPASS|RERUN|ERROR|SUB(?:PASS|FAIL|SKIP)(?:ED|PED)?)"
SUBTEST = r"(?:\[.{0,500}?\](?: \(.{0,500}?\))?|\(.{0,500}?\))?"  # its message and arguments, after the word
PROGRESS = r"(?:\[ *\d+%\]|\[ *\d+ ?/ ?\d+\]|[\d.]+[mu]?s)"

_ID = rf"{FILE}?::[^\s\[]{{1,500}}"
_BALANCED = r"\[(?:[^\[\]\n]|\[[^\[\]\n]*\]){0,2000}\]"
_COUNTS = (
    r"(?:\d+ (?:subtests? )?(?:failed|passed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun)"
    r"(?:, \d+ [a-z ]{1,30}){0,12}|no tests ran|[\d/]+ tests? collected[^=\n]{0,40}?) in \d[\d.]* ?s"
)
_QUIET_END = r"(?:econds| \([\d:]+\))? *"
_TITLES = (
    r"FAILURES|ERRORS|PASSES|XFAILURES|XPASSES|(?:short|rerun) test summary info"
    r"|warnings summary(?: \(final\))?|slowest .{0,20}durations"
)
_STOP = (
    r"!+ (?P<stop>(?:[\w.]+\.)?(?:KeyboardInterrupt|Exit:|Interrupted:|stopping after |session-timeout).{0,1000}?) !+"
)
_SUGAR_HEADER = r"Test session starts \(platform"
_SUGAR_TOTALS = r"Results \([\d.hms ]+\):(?:\n +(?:\d+ [a-z]+|- .*))*"

OPENING = lazy.pattern(
    rf"(?<!=)(?:=+ test session starts\b|=+ (?:FAILURES|ERRORS|short test summary info) =|=+ {_COUNTS})"
    rf"|(?:(?<![\w,=] )|(?<=\dZ )|(?<=[\d.]{{3}}\d ))"  # in a sentence it is no verdict, but after a time it is
    rf"(?<![^\s:\]]){_COUNTS}{_QUIET_END}$|(?<!!){_STOP}$|{_SUGAR_HEADER}"
    rf"|(?<![^\s:\]])(?:(?:\[gw\d+\] {PROGRESS} {WORD}|FAILED|ERROR) {FILE}::|{FILE}::\S.* {WORD}\b"
    rf"|_{{3,}} (?:ERROR at \w+ of |ERROR collecting )?[\w./]*[Tt]est.* _{{3,}}$|(?:{FILE} )?[.FEsxXR]+ +\[ *\d+%\]$)"
)
# Under -v. `passed` is the commonest line whole, which needs no second look.
TEST_LINE = lazy.pattern(
    rf"\n(?:(?P<passed>[^\s:]+::\S+) PASSED +\[ *\d+%\](?=\n)"
    rf"|\[(?P<worker>gw\d+)\](?: {PROGRESS})? (?P<word>{WORD}){SUBTEST} (?P<ended>{_ID}(?:\[.*\]\S*)?)"
    rf"|(?P<id>{_ID}(?:\[.{{0,2000}}\](?=(?: <- \S+)? {WORD}\b)|{_BALANCED}|\[.*?\])?)(?: <- \S+)?(?= |\n))"
)
HEADLINE = lazy.pattern(
    r"\n[_―]+ (?!_ )(?:ERROR (?:at (?P<when>setup|teardown|call) of|(?P<collecting>collecting)) )?"
    r"(?:\[doctest\] )?(?P<title>.+) [_―]+(?=\n)"
)

_BRACKETS = (
    lazy.pattern(rf"= (?:(?P<opens>test session starts\b)|{_COUNTS})"),
    lazy.pattern(rf"{_SUGAR_HEADER}(?P<opens>)"),
    lazy.pattern(_SUGAR_TOTALS),
)
_STRUCTURE = lazy.pattern(
    rf"\n(?:=+ (?:(?P<title>{_TITLES}) =|(?P<totals>{_COUNTS}))|(?P<quiet>{_COUNTS}){_QUIET_END}(?=\n)"
    rf"|-+ (?P<captured>Captured) |{_STOP}(?=\n))"
)
_FRAME = (
    _STRUCTURE,
    lazy.pattern(r"= test session starts\b(?P<header>)"),
    lazy.pattern(rf"{_SUGAR_HEADER}(?P<header>)"),
    lazy.pattern(rf"\n(?P<totals>{_SUGAR_TOTALS})"),
)
_STOP_LINE = lazy.pattern(rf"\n{_STOP}(?=\n)")
_REPORTS_GO_ON = lazy.pattern(rf"\n+(?:_+ .+ _+\n|-+ Captured |=+ (?!ERRORS)(?:{_TITLES}) =)")
_ANY_TOTALS = lazy.pattern(rf"\n(?:=+ )?{_COUNTS}")
_ROOT_IN_TMP = lazy.pattern(r"(?:\n(?!rootdir: ).*){0,10}\nrootdir: .*?(?P<base>pytest-of-[^/\s]+/pytest-\d+)/")
_RESULTS = lazy.pattern(r"(\d{1,12}) (?:failed|passed|skipped|xfailed|xpassed|error)")


class Layout(Struct):
    start: int
    end: int = 0
    has_header: bool = False
    sections: list[tuple[str, int]] = []  # titles, and where each section starts
    nested: list[Stretch] = []  # other pytest sessions, in what a test printed
    totals: re.Match[str] | None = None
    stop: re.Match[str] | None = None  # why it ended early
    beside: list[re.Match[str]] = []  # the totals of other sessions that wrote to the console at the same time
    is_overrun: bool = False  # a later session without a header went on in its progress

    def stretches(self, *titles: str) -> list[Stretch]:
        """In the order of the titles."""
        edges = list(pairwise([*self.sections, ("", self.totals.start() if self.totals else self.end)]))
        return [(start, end) for wanted in titles for (title, start), (_, end) in edges if title == wanted]

    def find(self, text: str, pattern: re.Pattern[str], start: int, end: int) -> list[re.Match[str]]:
        """Among its own lines."""
        return outside(self.nested, pattern.finditer(text, start, end + 1))


def lay_out(reader: SessionReader, at: int) -> Layout | None:
    pairs = reader.pairs(*_BRACKETS)
    if at not in pairs and not OPENING.match(reader.text[at + 1 : reader.log.line_end(at)]):
        return None
    layout = Layout(at, has_header=at in pairs, sections=[("progress", at)])
    last = _read_structure(reader, layout, is_closed=pairs.get(at) is not None)
    if layout.totals:
        layout.end = reader.log.line_end(layout.totals.end() - 1)
        if stop := _STOP_LINE.match(reader.text, layout.end):  # `pytest.exit` says so after the totals
            layout.stop, layout.end = stop, stop.end()
    else:
        layout.end = _end_of_cut_off(reader, reader.log.line_end(last))
    if not layout.has_header:
        # Under -s, the progress has no percentage, and so is no sign of the session.
        is_after_progress = not reader.log.line(at)[1].endswith("%]")
        results = sum(map(int, _RESULTS.findall(layout.totals[0]))) if layout.totals and is_after_progress else 0
        layout.start = reader.start_without_header(at, results)
        layout.sections[0] = ("progress", layout.start)
    return layout


def _read_structure(reader: SessionReader, layout: Layout, is_closed: bool) -> int:
    """Up to the totals or the next session. Returns where the last one is."""
    log, pairs = reader.log, reader.pairs(*_BRACKETS)
    last, captured = layout.start, 0
    skip_until = log.line_end(layout.start) if layout.has_header else layout.start
    shared_until = 0
    is_shared = cache(lambda: _shows_progress(reader, layout.start, pairs.get(layout.start)))
    for mark in reader.merged(_FRAME, layout.start):
        kind = mark.lastgroup
        if mark.start() < skip_until:
            continue
        if kind == "header":
            if not (inner := pairs.get(log.line_start(mark.start()))) or not (is_closed or captured):
                break
            is_beside = not captured and is_shared() and not _is_in_tmp_path(reader, mark.start(), layout.start)
            if is_beside and _has_failed(inner, pairs[layout.start]):
                shared_until = max(shared_until, inner.end())
            else:
                skip_until = log.line_end(inner.start())
                layout.nested.append((mark.start(), skip_until))
        elif kind == "totals" and mark.start() < shared_until:
            layout.beside.append(mark)
            layout.sections.append(("rest of the progress", mark.start()))
        elif kind == "quiet" and (
            is_closed or (captured and _REPORTS_GO_ON.match(reader.text, log.line_end(mark.start())))
        ):
            _drop_quiet_session(reader, layout, captured, mark)
        elif kind in ("totals", "quiet"):
            layout.totals = mark if kind == "totals" or not layout.has_header else None
            layout.is_overrun = not layout.totals
            break
        elif kind == "title":
            layout.sections.append((mark["title"], mark.start()))
        elif kind == "stop":
            layout.stop = mark
        else:
            captured = mark.start()
        last = max(mark.start(), skip_until - 1)
    return last


def _is_in_tmp_path(reader: SessionReader, inner: int, outer: int) -> bool:
    """Then a test started it, as pytester does. --capture=tee-sys shows such a session amid the percentages."""
    own, outers = (_ROOT_IN_TMP.match(reader.text, reader.log.line_end(start + 1)) for start in (inner, outer))
    return bool(own and not (outers and outers["base"] == own["base"]))


def _has_failed(*totals: re.Match[str] | None) -> bool:
    return any(each and ("error" in each[0] or " failed" in each[0]) for each in totals)


def _shows_progress(reader: SessionReader, start: int, totals: re.Match[str] | None) -> bool:
    """Whether it reached 100% as well as each session within it. Then it captured its tests' output, so those
    sessions ran beside it: under -s there is no percentage."""
    text = reader.text[start : totals.end()] if totals else ""
    return text.count("[100%]") >= len(_ANY_TOTALS.findall(text)) > 0


def _drop_quiet_session(reader: SessionReader, layout: Layout, captured: int, totals: re.Match[str]) -> None:
    """A test ran `pytest -q`, whose output starts with no header."""
    floor = max(captured, layout.nested[-1][1] - 1 if layout.nested else layout.start)
    if not captured:
        floor = max((line.start() for line in TEST_LINE.finditer(reader.text, floor, totals.start())), default=floor)
    while layout.sections[-1][1] > floor:
        layout.sections.pop()
    if layout.stop and layout.stop.start() > floor:
        layout.stop = None
    layout.nested.append((reader.log.line_end(floor), reader.log.line_end(totals.start())))


def _end_of_cut_off(reader: SessionReader, at: int) -> int:
    headers = reader.pairs(*_BRACKETS)
    while (opening := reader.next_opening(at)) and opening.harness == NAME and opening.at not in headers:
        if (mark := _STRUCTURE.match(reader.text, opening.at)) and mark.lastgroup in ("totals", "quiet"):
            break
        at = reader.log.line_end(opening.at)
    limit = opening.at if opening else reader.log.end
    for pattern in (TEST_LINE, HEADLINE):
        ends = (reader.log.line_end(line.start()) for line in pattern.finditer(reader.text, at, limit + 1))
        at = max(ends, default=at)
    return reader.end_of_cut_off(at)
