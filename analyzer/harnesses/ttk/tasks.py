"""Follows a worker through one case, by what it says at level INFO."""

from sys import intern

from msgspec import Struct

from analyzer.harnesses.ttk import blocks
from analyzer.harnesses.ttk.events import Event, Topic
from analyzer.harnesses.ttk.phases import MODE_STARTS, mode_and_route
from analyzer.harnesses.ttk.result_blocks import flawless_verdict, result_block
from analyzer.logs.prefixes import record_time
from analyzer.records.entries import MAX_TEXT
from analyzer.records.vocabulary import Mode

_MODE_STARTS = MODE_STARTS.encode()


class Task(Struct, gc=False):
    """Its steps tell where the case was when it went wrong. They are parsed only if it does not simply pass."""

    file: str
    pid: int
    case: str
    first_phase: str  # which may be left over from the worker's previous case
    phase: str | None = None
    mode: Mode | None = None
    writer: bytes = b""  # of its latest record, if another of that writer can be no step
    steps: list[tuple[bytes, int, str, Mode | None]] = []  # the records at which it took up the case, and each mode

    def note(self, writer: bytes, phase: str, record: bytes | None, opening: int, line: int) -> None:
        """`record` is None for a block."""
        mode, self.writer = None, b""
        if phase != self.first_phase or (record and record.startswith(_MODE_STARTS, opening)):
            mode, self.first_phase, self.writer = mode_and_route(phase)[0], "", writer
        if record and (mode != self.mode or self.phase is None):
            self.steps.append((record, line, phase, mode))
        self.phase, self.mode = phase, mode

    def block(self, body: str, record: bytes, line: int) -> list[Event]:
        if "Name: " in body[:400]:
            return self.own(blocks.input_summary(self.file, body, line), record, line)
        events = self.own(result_block(self.file, body, line), record, line) if body.rfind("STATUS") >= 0 else []
        if flawless_verdict(events):
            self.steps = []
        # The same pid may take up the same case in a later run.
        return self.taken_steps() + events if events and self.steps else events

    def own(self, events: list[Event], record: bytes, line: int) -> list[Event]:
        time = record_time(record)
        for event in events:
            event.case, event.phase, event.logged, event.first_line = self.case, self.phase or None, time, line
            event.pid = self.pid
            if not event.quoted:
                event.mode = self.mode
        return events

    def taken_steps(self) -> list[Event]:
        events = []
        for record, line, phase, mode in self.steps:
            events.append(event := event_of("phase", self.file, record, line))
            event.case, event.phase, event.mode = self.case, phase, mode
            event.pid, event.logged, event.first_line = self.pid, record_time(record), line
        self.steps = []
        return events


def event_of(kind: Topic, file: str, record: bytes, line: int) -> Event:
    text = record[:MAX_TEXT].decode("utf-8", "replace").partition("\n")[0]
    return Event(kind, file, line, text, intern(text.partition("]: ")[2].strip()))
