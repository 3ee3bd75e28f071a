"""How a log ends: the job's last word, and up to where the program was still doing its work."""

from collections import deque
from collections.abc import Iterator

from msgspec import Struct

from analyzer.logs.closing import Says, has_anchor, read_closing
from analyzer.logs.prefixes import strip_prefixes, without_prefixes
from analyzer.logs.progress import broken_off, last_marks
from analyzer.logs.spans import Span, count_lines
from analyzer.logs.totals import tables_of_totals
from analyzer.records.entries import MAX_TEXT, Entry, Level

WINDOW = 1 << 20  # bytes at the end in which work is looked for
WINDOW_LINES = 3000
CLOSING_LINES = 3  # a CI server's last word is among so many last lines
ENOUGH_WORK = 3  # lines; another process may print one or two before it stops as well
SUMMARY_SIZE = 1 << 16  # bytes at the end in which a table of totals or a suite's command is looked for
LEAD_IN = 20  # lines before a suite's progress that may announce it

_JOB: tuple[Says, ...] = ("job_passed", "job_failed")
_COURSE: tuple[Says, ...] = ("job_passed", "finished", "working", "recovering", "done", "stopping")


class Ending(Struct):
    last_word: Entry | None = None  # of the CI server, or the exit status; at level error if the job failed
    exit_status: int | None = None  # where `run` recorded it
    worked_until: int = 0  # the last line that shows the program alive and well
    stopped_at: int = 0  # the line on which it was asked to stop, after that
    last_success: int = 0  # the last line with any word of work or success
    cut_progress: list[Entry] = []  # the marks of suites that died before they printed anything else
    totals: dict[int, Entry | None] = {}  # tables by the line of their heading, each with a row that counts a failure


class Tail:
    """Keeps the end of the spans that go through it."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._spans: deque[Span] = deque()

    def watching(self, spans: Iterator[Span]) -> Iterator[Span]:
        size = 0
        for span in spans:
            self._spans.append(span)
            size += len(span[1])
            while size - len(self._spans[0][1]) > WINDOW:
                size -= len(self._spans.popleft()[1])
            yield span

    def closing(self) -> Ending:
        """With only the job's last word."""
        ending = Ending()
        for number, line in self._backwards(CLOSING_LINES):
            if has_anchor(line, _JOB) and (closing := read_closing(message := without_prefixes(line).strip(), _JOB)):
                level: Level | None = "error" if closing[0] == "job_failed" else None
                ending.last_word = Entry("message", self._file, number, line, message, level)
                ending.exit_status = int(status) if (status := closing[1].groupdict().get("status")) else None
                break
        return ending

    def ending(self, has_errors: bool, has_own_lines: bool) -> Ending:
        """`has_own_lines` is false where a harness took all that could matter."""
        ending = self.closing()
        if has_errors:
            self._find_work(ending)
        ending.cut_progress += filter(None, [self._last_marks()])
        for span in self._last_spans():
            ending.cut_progress += (self._entry(span, start) for start in broken_off(span[1]))
            for heading, row in tables_of_totals(span[1]) if has_own_lines else ():
                ending.totals[self._entry(span, heading).line] = self._entry(span, row) if row else None
        return ending

    def _last_marks(self) -> Entry | None:
        lines = self._backwards(LEAD_IN)
        number, line = next(lines, (0, ""))
        marks = last_marks(line, (text for _, text in lines))
        return Entry("message", self._file, number, line, marks, "error") if marks else None

    def _last_spans(self) -> Iterator[Span]:
        """From the end, with those that are consecutive joined."""
        left, joined = SUMMARY_SIZE, None
        for number, text in reversed(self._spans):
            if len(text) > left:
                if (start := text.find(b"\n", len(text) - left)) < 0:
                    break
                number, text, left = number + count_lines(text[:start]), text[start:], 0
            left = max(left - len(text), 0)
            if joined and joined[0] == number + count_lines(text):
                text += joined[1]
            elif joined:
                yield joined
            joined = number, text
        yield from filter(None, [joined])

    def _entry(self, span: Span, start: int) -> Entry:
        line = span[1][start + 1 : start + MAX_TEXT].partition(b"\n")[0].decode("utf-8", "replace")
        number = span[0] + count_lines(span[1][:start])
        return Entry("message", self._file, number, line, without_prefixes(line).strip(), "error")

    def _find_work(self, ending: Ending) -> None:
        signs, last_sign = 0, 0
        for number, line in self._backwards(WINDOW_LINES):
            if not has_anchor(line, _COURSE):
                continue
            stripped = strip_prefixes(line)
            says = closing[0] if (closing := read_closing(stripped.rest.strip(), _COURSE)) else None
            if says == "stopping":
                ending.stopped_at = number
            elif says == "recovering" and last_sign:
                ending.worked_until = last_sign
                return
            elif says and says != "recovering" and stripped.level != "error":
                ending.last_success = ending.last_success or number
                signs, last_sign = signs + (says == "working"), number
                if says in ("finished", "job_passed") or signs >= ENOUGH_WORK:
                    ending.worked_until = number
                    return

    def _backwards(self, count: int) -> Iterator[tuple[int, str]]:
        """The last lines that are not blank, with their numbers."""
        for first, text in reversed(self._spans):
            number, end = first + count_lines(text), len(text)
            while end > 0:
                start, number = text.rfind(b"\n", 0, end), number - 1
                if end - start > 1 and (
                    line := text[max(start + 1, end - MAX_TEXT) : end].decode("utf-8", "replace").rstrip()
                ):
                    yield number, line
                    if not (count := count - 1):
                        return
                end = start
