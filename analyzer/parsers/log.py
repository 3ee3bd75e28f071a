"""Parses one text log, block by block."""

from collections.abc import Callable
from itertools import groupby
from typing import TYPE_CHECKING

import stringzilla

from analyzer.parsers import sifting
from analyzer.parsers.entries import EntryParser
from analyzer.parsers.picking import TTK_BLOCK, VERSION, LinePicker, Markers
from analyzer.parsers.prefixes import time_in
from analyzer.parsers.sifting import Sifted
from analyzer.records import lazy
from analyzer.records.events import MAX_TEXT, Event, ParsedFile
from analyzer.sources.formats import TICKET_SIGNS

if TYPE_CHECKING:
    from analyzer.parsers.ticket import TicketFilter
    from analyzer.parsers.ttk.records import RawRecord, RecordParser

MAX_REPEATS = 20  # of one message in a plain log; more add nothing but memory
KEPT_WHOLE = 16 << 10
MAX_HELD = 16 << 20

# Gives the text of a ttk case's own log, if that is parsed as well.
OwnLog = Callable[[str], bytes]

_TTK_HEADER = lazy.pattern(
    rb",\d\d\d \[(?<=.{25})([A-Z]+)\] \[(\d{1,10}) ([^\]\n]{1,600}(?:\](?! \[)[^\]\n]{0,600}){0,8})"
    rb"\] \[([^\[\]:\n]+)(?::\d+)?\]: ?"
)
_TTK_STAMP = len(b"2026-11-10 20:03:33")
_TICKET_SIGNS = tuple(sign.encode() for sign in TICKET_SIGNS)
_SOC = lazy.pattern(rb"(?:soc version is |SocVersion = |SOC_VERSION\[)(Ascend\w+)")


def narrowed(block: Sifted, markers: Markers) -> Sifted:
    """Without the lines that the parser would not pick, so that a worker has less to send back."""
    spans = []
    for before, span in block.spans:
        # The start of a span may finish a record or a message of the block before.
        cut = span.find(b"\n", KEPT_WHOLE)
        if cut < 0 or _TTK_HEADER.search(span):
            spans.append((before, span))
            continue
        spans.append((before, span[:cut]))
        whole = before + span.count(b"\n", 0, cut)
        picked = [(number, line) for number, line, _ in LinePicker(markers).lines(span, before) if number >= whole]
        for _, run in groupby(enumerate(picked), key=lambda item: item[1][0] - item[0]):
            lines = [line for _, line in run]
            spans.append((lines[0][0], "".join(f"\n{text}" for _, text in lines).encode()))
    return block._replace(spans=spans)


class LogParser:
    def __init__(self, parsed: ParsedFile, markers: Markers, own_log: OwnLog | None = None) -> None:
        self._parsed, self._own_log = parsed, own_log
        self._picker = LinePicker(markers)
        self._entries = EntryParser(parsed.name, parsed.events)
        self._ttk: RecordParser | None = None
        self._ticket: TicketFilter | None = None
        self._next_line = 1
        self.last_line = b""
        self._held: RawRecord | None = None  # it may go on in the next block
        self._fragment: list[tuple[int, str]] = []
        self._version_label = ""
        self._repeats: dict[bytes, int] = {}

    @property
    def is_ticket(self) -> bool:
        return self._ticket is not None

    def feed(self, block: bytes) -> None:
        opens_file = self._next_line == 1
        if opens_file:
            self._read_head(block)
        self.feed_sifted(sifting.sift(block, opens_file))

    def feed_sifted(self, block: Sifted) -> None:
        spans = [(self._next_line + before, span) for before, span in block.spans]
        if self._held and spans and spans[0][0] == self._next_line:
            _, prefix, record, line = self._held
            spans[0], self._held = (line, b"\n" + prefix + record + spans[0][1]), None
        self._release()
        self._next_line += block.lines
        self._parsed.size += block.size
        self.last_line = block.last_line
        for line, span in spans:
            may_go_on = (
                span is spans[-1][1] and line + sifting.count_lines(span) == self._next_line and not self._ticket
            )
            self._parse_span(self._ticket.log_text(span, line) if self._ticket else span, line, may_go_on)

    def close(self) -> None:
        self._release()
        self._parse_fragment()
        if self._ttk:
            self._ttk.close()
            self._parsed.eager_runs_first = self._ttk.has_graph_runner
            self._parsed.pids = frozenset(map(int, self._ttk.pids))
        self._parsed.events.sort(key=lambda event: event.line)

    def _read_head(self, block: bytes) -> None:
        self._parsed.first_time = time_in(block[:2048].decode("latin-1"))
        if not block.isascii() and any(sign in block for sign in _TICKET_SIGNS):
            from analyzer.parsers.ticket import TicketFilter

            self._ticket = TicketFilter(self._parsed.name, self._parsed.events)
        # Only a quiet line at start-up names the chip.
        if block.startswith(b"\n[") and (soc := _SOC.search(block)):
            line, text = sifting.count_lines(block, 0, soc.start()), soc[0].decode()
            self._parsed.events.append(Event("run", self._parsed.name, line, text, data={"soc": soc[1].decode()}))

    def _parse_span(self, span: bytes, line: int, may_go_on: bool) -> None:
        """Splits a span, which starts with the newline before `line`, into ttk records and other text."""
        headers = list(_TTK_HEADER.finditer(span, _TTK_STAMP + 1))
        if not headers:
            self._parse_text(span, line)
            return
        feed = (self._ttk or self._record_parser()).feed
        start, prefix, opened = 0, b"", None
        for header in headers:
            previous, start = start, header.start() - _TTK_STAMP
            # A record starts with its line, prefixes and all, unless it was flattened onto the line of the one before.
            newline = span.rfind(b"\n", previous, start)
            text = span[previous : start if newline < 0 else newline]
            if not opened:
                if text:
                    self._parse_text(text, line)
                line -= 1
            elif foreign := feed(opened, prefix, text, line):
                self._parse_foreign(foreign, text, line)
            line += stringzilla.count(text, b"\n") + (newline >= 0)
            opened, prefix = header, b"" if newline < 0 else span[newline + 1 : start]
        self._held = (header, prefix, span[start:], line)
        if not may_go_on or len(span) - start > MAX_HELD:
            self._release()

    def _release(self) -> None:
        held, self._held = self._held, None
        if held and self._ttk and (foreign := self._ttk.feed(*held)):
            self._parse_foreign(foreign, *held[2:])

    def _parse_foreign(self, foreign: bytes, record: bytes, line: int) -> None:
        self._parse_text(foreign, line + record.count(b"\n") - foreign.count(b"\n") + 1)

    def _record_parser(self) -> "RecordParser":
        from analyzer.parsers.ttk.records import RecordParser

        self._ttk = RecordParser(self._parsed.name, self._parsed.events, self._own_log)
        self._parsed.is_ttk = True
        return self._ttk

    def _parse_text(self, span: bytes, first: int) -> None:
        events = self._parsed.events
        for number, line, reasons in self._picker.lines(span, first):
            if reasons & VERSION or self._version_label:
                self._note_version(number, line[:MAX_TEXT])
            if self._fragment and number > self._fragment[-1][0] + 1:
                self._parse_fragment()
            if self._fragment or reasons & TTK_BLOCK:
                self._fragment.append((number, line))
            count = len(events)
            self._entries.feed(number, line)
            if not self._ttk and len(events) > count and events[-1].kind != "plog":
                fresh = events[count:]
                del events[count:]
                self._keep(fresh[-1], events, fresh)

    def _note_version(self, number: int, line: str) -> None:
        event = Event("version", self._parsed.name, number, line, self._version_label + line)
        # collect_env prints `CANN:` and the number on lines of their own.
        self._version_label = f"{line}\n" if line.rstrip().endswith(":") else ""
        self._keep(event, self._parsed.events)

    def _keep(self, event: Event, events: list[Event], together: list[Event] | None = None) -> None:
        shape = f"{event.kind}{event.level}{event.message}".encode(errors="replace").translate(None, b"0123456789")
        self._repeats[shape] = count = self._repeats.get(shape, 0) + 1
        if count <= MAX_REPEATS:
            events += together or [event]

    def _parse_fragment(self) -> None:
        """Reads a ttk block that was pasted without its record's header."""
        if self._fragment:
            from analyzer.parsers.ttk.blocks import parse_fragment

            self._parsed.events += parse_fragment(self._parsed.name, self._fragment)
            self._fragment = []
