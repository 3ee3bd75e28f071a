"""Splits a log into ttk's records and the text of other writers."""

from collections.abc import Iterator
from functools import cache

from analyzer.harnesses.ttk.blocks import parse_fragment
from analyzer.harnesses.ttk.file import TtkFile
from analyzer.harnesses.ttk.records import NEWLINE, STAMP, RawRecord, RecordParser
from analyzer.logs.markers import MarkedLines, Markers
from analyzer.logs.spans import Span, count_lines
from analyzer.records import lazy

MAX_HELD = 16 << 20

_HEADER = lazy.pattern(
    rb",\d\d\d \[(?<=.{25})([A-Z]+)\] \[(\d{1,10}) ([^\]\n]{1,600}(?:\](?! \[)[^\]\n]{0,600}){0,8})"
    rb"\] \[([^\[\]:\n]+)(?::\d+)?\]: ?"
)
_NEWER_SOURCES = frozenset({b"graph_runner.py", b"worker.py"})
_OLDER_SOURCES = frozenset({b"graph_execution.py", b"profiling.py", b"instance_base.py"})


@cache
def _block_markers() -> Markers:
    return Markers(
        (
            "precision_status:",
            "gold: ",
            "realindex:",
            "| status ",
            "| mode ",
            "result summary",
            "(device total",
            "|\n+--",
        )
    )


class Console:
    def __init__(self, file: str) -> None:
        self._file, self.part = file, TtkFile()
        self._records = RecordParser(file, self.part.events)
        self._held: RawRecord | None = None  # it may go on in the next span
        self._block_lines = MarkedLines(_block_markers())
        self._fragment: list[tuple[int, str]] = []

    def feed(self, span: Span) -> Iterator[Span]:
        line, text = span
        if self._held:
            _, prefix, record, first = self._held
            if first + count_lines(record) + 1 == line and len(record) < MAX_HELD:
                line, text, self._held = first, b"\n" + prefix + record + text, None
        yield from self._release()
        start, prefix, opened = 0, b"", None
        for header in _HEADER.finditer(text, STAMP + 1):
            previous, start = start, header.start() - STAMP
            # A record starts with its line, prefixes and all, unless it was flattened onto the line of the one before.
            newline = text.rfind(b"\n", previous, start)
            record = text[previous : start if newline < 0 else newline]
            if not opened:
                if record:
                    yield self._other_text(line, record)
                line -= 1
            elif foreign := self._records.feed(opened, prefix, record, line):
                yield self._other_text(line + record.count(b"\n") - foreign.count(b"\n") + 1, foreign)
            line += (count_lines(record) if NEWLINE in record else 0) + (newline >= 0)
            opened, prefix = header, b"" if newline < 0 else text[newline + 1 : start]
        if opened:
            self._held, self.part.has_records = (opened, prefix, text[start:], line), True
        else:
            yield self._other_text(line, text)

    def close(self) -> Iterator[Span]:
        yield from self._release()
        self._parse_fragment()
        self._records.close()
        sources = self._records.sources
        self.part.generation = "newer" if sources & _NEWER_SOURCES else "older" if sources & _OLDER_SOURCES else None
        self.part.pids = frozenset(map(int, self._records.pids))
        self.part.events.sort(key=lambda event: event.line)

    def _release(self) -> Iterator[Span]:
        held, self._held = self._held, None
        if held and (foreign := self._records.feed(*held)):
            yield self._other_text(held[3] + held[2].count(b"\n") - foreign.count(b"\n") + 1, foreign)

    def _other_text(self, first: int, text: bytes) -> Span:
        """It may hold a block of ttk's that was pasted without its record's header."""
        for number, line, _ in self._block_lines.of((first, text)):
            if self._fragment and number > self._fragment[-1][0] + 1:
                self._parse_fragment()
            self._fragment.append((number, line))
        return first, text

    def _parse_fragment(self) -> None:
        if self._fragment:
            self.part.events += parse_fragment(self._file, self._fragment)
            self._fragment = []
