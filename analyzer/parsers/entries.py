"""Turns lines of any program's output into entries: plog records, tracebacks, error blocks and plain messages."""

import re
from collections import deque

from msgspec import Struct, field

from analyzer.parsers import cann
from analyzer.parsers.pieces import pieces
from analyzer.parsers.prefixes import strip_prefixes, time_in
from analyzer.records import lazy
from analyzer.records.events import MAX_MESSAGE, MAX_TEXT, Event, Level

KEPT_FRAMES = 8
MAX_DETAILS = 40  # lines after an error that still count as part of it

_LAYOUT = lazy.pattern(
    r"[\s|+]*(?![\s|+])(?:(?P<traceback>(?:Exception Group )?Traceback \((?:most recent call last|innermost))"
    r"|(?P<frame>File \\?\"(?P<path>[^\"]*?)\\?\", line (?P<number>\d+)(?:,? in (?P<function>\S+))?)"
    r"|(?P<chain>During handling of the above|The above exception was the direct)"
    r"|(?P<hint>Possible Cause ?:|Solution ?:|Recommended solutions?:|For details, see the troubleshooting)"
    r"|(?P<block>TraceBack \(most recent call last\))"
    r"|(?P<section>_{3,} .* _{3,}$)"
    r"|(?P<warning>(?:\S+:\d+: )?\w*[Ww]arning ?[:!]|(?:\S+: )?note: )"
    r"|(?P<exception>[\w.]+(?:Error|Exception|Interrupt|Failed|Unsupported)(?:\(\w+\))?(?::|$)|Exception:)"
    r"|(?P<code>[│╭╰]|[\^~ ]*$|frame #\d|#[1-9]\d* +0x|\[bt\] |(?:-+> ?)?\d+ {2,}\S|\d+ \|"
    r"|>?\s*(?:raise \w|def \w+\(|except[ :]|return |#[ !]"
    r"|(?:el)?if .*:$|(?:warnings|logger|logging|self|torch\.testing)\.[\w.]+\(|print\("
    r"|[\w.]+(?:, [\w.]+){0,8} [-+*]?= [\w.]+\(|f?[\"'].*[\"'][,)]*$)))"
)
_EXCEPTION_NAME = lazy.pattern(r"(?:\w+\.)*(?:_?[A-Z]\w*|[a-z]*error|timeout)(?::|$)")
_SAYS_ERROR = lazy.pattern(
    r"(?:^|: |\] ?)(?:[Ff]atal )?(?:[Ee]rror|ERROR)\]? ?:|\bERROR\b"
    r"|^(?:FAILED |Fatal |terminate called|CMake Error|Value error, )"
    r"|^(?:\S{0,80}[:\]\d>|] ){1,6}[\w.]{1,80}(?:Error|Exception): "  # an exception behind an unfamiliar prefix
)
_FLAT_EXCEPTION = lazy.pattern(r"(?<= )[\w.]+(?:Error|Exception): .*")
_ONLY_LABELS = lazy.pattern(r"\S+: +[\w:]*\[[^\]]*\],")
_UNENDED_BAR = lazy.pattern(r"%\|[^|]{0,300}\| *[\w.]+/[\w.]+ \[[^\]]{0,200}\] *(?=[^ \r])")
_IGNORED = ("Exception ignored ", "--- Logging error ---")  # Python prints these tracebacks and goes on
_TRAILER_PID = lazy.pattern(r"\(PID:(\d{1,10}),")
_HINT_GOES_ON = lazy.pattern(r"\s*(?:\d\.|[-*] )|\s{4,}[^\[]*$")


class _Writer(Struct):
    """What one process was in the middle of printing."""

    frames: deque[Event] = field(default_factory=lambda: deque(maxlen=KEPT_FRAMES))
    last: Event | None = None  # the entry that the next line may continue
    details: int = 0
    report: int = 0
    traceback_level: Level | None = None
    in_traceback: bool = False
    chained: bool = False
    in_hint: bool = False
    wants_source: bool = False
    assertion: tuple[int, str] = (0, "")  # the last `assert` statement quoted, and its line


def _end_paragraph(writer: _Writer) -> None:
    writer.in_hint = False
    if writer.last and not writer.last.message.endswith(":"):
        writer.last = None


class EntryParser:
    """Feed it lines in order; entries are appended to `events`."""

    def __init__(self, file: str, events: list[Event]) -> None:
        self.file, self.events = file, events
        self._writers: dict[str, _Writer] = {}

    def feed(self, number: int, line: str, level: Level | None = None, shown: str | None = None) -> None:
        """`level` is that of an enclosing record. `shown` is the physical line, if `line` is only a part of it."""
        if not line:
            _end_paragraph(self._writer(""))
            return
        shown, start = shown or line, 0
        line = line.replace("\xa0", " ")  # as pasted from a web page
        if "%|" in line:  # a progress bar leaves its line open for the next writer
            for bar in _UNENDED_BAR.finditer(line):
                self._add_line(number, line[start : bar.end()], level, shown)
                start = bar.end()
        self._add_line(number, line[start:], level, shown)

    def _add_line(self, number: int, line: str, level: Level | None, shown: str) -> None:
        plog = cann.PLOG.match(line)
        if plog and "[ERROR] " not in line[8:]:
            self._add_plog(number, shown[:MAX_MESSAGE], plog, self._writer(""))
            return
        rest, own_level, name, header = strip_prefixes(line)
        writer = self._writer(name)
        if header.endswith("] ") and (plog := cann.PLOG.search(line, max(len(line) - len(rest) - 11, 0))):
            rest = line[plog.start() :]
        if own_level and writer.last and writer.last.level != own_level:
            writer.last = None
        level, time = own_level or level, time_in(header) if header else None
        for index, piece in enumerate(pieces(rest)):
            text = shown if len(shown) <= MAX_TEXT else piece.strip()[:MAX_MESSAGE]
            if plog := cann.PLOG.match(piece):
                self._add_plog(number, text, plog, writer)
                continue
            if index:
                if not piece.strip():
                    continue
                piece, own_level, _, header = strip_prefixes(piece.replace('\\"', '"'))
                level = own_level or (None if "\r" in rest else level)
                time = time_in(header) if header else None
            event = Event("message", self.file, number, text, piece.strip()[:MAX_MESSAGE], level, time)
            self._add(event, piece, writer)

    def _writer(self, name: str) -> _Writer:
        return self._writers.get(name) or self._writers.setdefault(name, _Writer())

    def _add_plog(self, number: int, text: str, match: re.Match[str], writer: _Writer) -> None:
        event = Event("plog", self.file, number, text)
        cann.fill_plog(event, match)
        writer.last, writer.details, writer.in_hint = event, 0, False
        if event.level == "error":
            self.events.append(event)

    def _add(self, event: Event, piece: str, writer: _Writer) -> None:
        if not event.message:
            _end_paragraph(writer)
            return
        wants_source, writer.wants_source = writer.wants_source, False
        if event.message.lstrip("> ").startswith("assert "):
            writer.assertion = event.line, event.message.lstrip("> ")
        layout = _LAYOUT.match(piece)
        shape = layout.lastgroup if layout else None
        if layout and shape in ("traceback", "frame", "chain", "section"):
            self._follow_traceback(event, layout, writer)
            return
        indented = piece[0].isspace()
        if wants_source and indented and shape != "exception":
            frame = writer.frames[-1]
            frame.data = {**(frame.data or {}), "source": event.message, "source_line": event.line, "text": event.text}
            return
        if shape == "hint" or (writer.in_hint and shape != "block" and _HINT_GOES_ON.match(piece)):
            writer.in_hint = True
            return
        writer.in_hint = False
        if shape == "block":
            writer.last = Event("cann", self.file, event.line, "", level="error")
            writer.details = 0
            return
        if shape == "code" and not (piece.lstrip()[0] in "'\"" and writer.last and writer.last.message.endswith(":")):
            return
        headline = cann.HEADLINE.match(event.message)
        if headline and (headline["lead"] or headline["title"] or headline["pid"]):
            cann.fill_headline(event, headline)
        elif shape == "exception" or (writer.in_traceback and not indented and _EXCEPTION_NAME.match(piece)):
            self._end_traceback(event, writer)
        elif shape == "warning":
            event.level = "warning"
        else:
            self._continue_last(event, indented, writer)
        if "[F" in event.message or "[THREAD" in event.message:
            cann.take_source_tags(event)
        if "(PID:" in event.message and (trailer := _TRAILER_PID.search(event.message)):
            event.pid = int(trailer[1])
        if event.kind != "detail":
            writer.last, writer.details = event, 0
        if event.message:
            event.report = writer.report
            self.events.append(event)

    def _follow_traceback(self, event: Event, layout: re.Match[str], writer: _Writer) -> None:
        shape = layout.lastgroup
        crashed = (
            writer.last is not None
            and writer.last.line >= event.line - 4
            and "most recent call first" in writer.last.message
        )
        writer.in_hint = False
        if shape == "chain":
            writer.chained = True
        elif shape == "section":
            writer.report, writer.chained = event.line, False
        elif shape == "traceback":
            if not writer.chained:
                writer.report = event.line
                is_ignored = writer.last is not None and writer.last.message.startswith(_IGNORED)
                # One that a warning's own line opens was survived.
                writer.traceback_level = "warning" if is_ignored else event.level
            writer.frames.clear()
            writer.in_traceback, writer.chained = True, False
        else:
            event.kind = "frame"
            event.message = f"{layout['path']}:{layout['number']}"
            event.origin = f"{layout['function'] or ''} {layout['path'].rpartition('/')[2]}".strip()
            if crashed:  # faulthandler lists the innermost frame first, and no exception follows
                self.events.append(event)
                return
            writer.frames.append(event)
            writer.in_traceback = writer.wants_source = True
            # In a flattened traceback the exception follows the last frame on the same line.
            if flattened := _FLAT_EXCEPTION.search(layout.string, layout.end()):
                text = flattened[0][:MAX_MESSAGE]
                shown = event.text if text in event.text else text
                self._add(Event("message", self.file, event.line, shown, text, event.level), text, writer)
                return
        writer.last = None

    def _end_traceback(self, event: Event, writer: _Writer) -> None:
        event.kind = "exception"
        event.message = event.message.lstrip("|+ ")
        line, statement = writer.assertion
        if event.message == "AssertionError" and statement and event.line - line <= 2:  # the statement is its reason
            event.message = f"AssertionError: {statement}"[:MAX_MESSAGE]
        event.level = event.level or ("warning" if writer.traceback_level == "warning" else "error")
        for frame in writer.frames:
            frame.report = writer.report
        self.events += writer.frames
        if writer.frames:
            event.data = {"frames": list(writer.frames)}
        writer.frames.clear()
        writer.in_traceback, writer.traceback_level = False, None

    def _continue_last(self, event: Event, indented: bool, writer: _Writer) -> None:
        last = writer.last
        writer.details += 1
        follows = last is not None and not event.time and event.line - last.line <= writer.details + 1
        if last and follows and writer.details <= MAX_DETAILS:
            wrapped = (last.message[-1:].isalpha() or last.message[-1:] == ",") and event.message[0].islower()
            if last.level == "error" and (last.kind != "message" or indented or last.message.endswith(":")):
                event.kind, event.level = "detail", event.level or "error"
            elif indented and last.level:
                event.kind, event.level = "detail", event.level or last.level
            if event.kind == "detail" and wrapped and writer.details == 1 and not indented:
                if _ONLY_LABELS.fullmatch(last.message):
                    return
                last.message = f"{last.message} {event.message}"[:MAX_MESSAGE]
        if not event.level and _SAYS_ERROR.search(event.message):
            event.level = "error"
