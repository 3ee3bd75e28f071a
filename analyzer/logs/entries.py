"""Turns lines of any program's output into entries: plog records, tracebacks, error blocks and plain messages."""

import re
from collections import deque
from functools import lru_cache
from typing import TypeVar, cast

from msgspec import Struct, field
from msgspec.structs import astuple

from analyzer.logs import cann
from analyzer.logs.flattened import pieces
from analyzer.logs.locales import in_english
from analyzer.logs.prefixes import strip_prefixes, time_in
from analyzer.records import lazy
from analyzer.records.entries import MAX_MESSAGE, MAX_TEXT, Entry, Level

AnyEntry = TypeVar("AnyEntry", bound=Entry)

KEPT_FRAMES = 8
CUT_TRACEBACK = "the log ends inside a traceback"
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
    r"|(?P<code>[│╭╰]|[\^~ ]*$|frame #\d|#[1-9]\d* +0x|\[bt\] |(?:-+> ?)?\d+ {2,}(?!.*  FAIL)\S|\d+ \|"
    r"|Message: ['\"]|Arguments: \("  # the record that Python's logging could not write
    r"|>?\s*(?:raise \w|def \w+\(|except[ :]|return |#[ !](?!(?:FAIL|ERROR|XPASS): +[1-9])"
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

    frames: deque[Entry] = field(default_factory=lambda: deque(maxlen=KEPT_FRAMES))
    last: Entry | None = None  # the entry that the next line may continue
    details: int = 0
    first_line: int = 0
    traceback_level: Level | None = None
    in_traceback: bool = False
    awaits_exception: bool = False  # a stack that is printed without a heading has none
    chained: bool = False
    in_hint: bool = False
    wants_source: bool = False
    assertion: tuple[int, str] = (0, "")  # the last `assert` statement quoted, and its line


@lru_cache(maxsize=256)  # tracebacks repeat their lines
def _layout_of(piece: str) -> re.Match[str] | None:
    return _LAYOUT.match(piece)


def _end_paragraph(writer: _Writer) -> None:
    writer.in_hint = False
    if writer.last and not writer.last.message.endswith(":"):
        writer.last = None


def _cut_at(frame: Entry, frames: tuple[Entry, ...]) -> Entry:
    """A failed assertion's statement is its reason, even where the exception's line is lost."""
    if frame.source and frame.source.message.startswith("assert "):
        last, message = frame.source, f"AssertionError: {frame.source.message}"
    else:
        last, message = frame, CUT_TRACEBACK
    return Entry("exception", frame.file, last.line, last.text, message, "error", frames=frames)


class EntryParser:
    """Feed it lines in order; entries are appended to `entries`."""

    def __init__(self, file: str, entries: list[AnyEntry], make: type[AnyEntry] = Entry) -> None:  # type: ignore[assignment]
        self.file, self._make = file, make
        self.entries = cast(list[Entry], entries)
        self._writers: dict[str, _Writer] = {}
        self._last_line = 0

    def feed(self, number: int, line: str, level: Level | None = None, shown: str | None = None) -> None:
        """`level` is that of an enclosing record. `shown` is the physical line, if `line` is only a part of it."""
        if not line:
            _end_paragraph(self._writer(""))
            return
        shown, start, self._last_line = shown or line, 0, number
        if "%|" in line:  # a progress bar leaves its line open for the next writer
            for bar in _UNENDED_BAR.finditer(line):
                self._add_line(number, line[start : bar.end()], level, shown)
                start = bar.end()
        self._add_line(number, line[start:], level, shown)

    def unfinished(self) -> list[Entry]:
        """For each traceback that the text ends in, an error on its last frame."""
        return [
            _cut_at(last, tuple(writer.frames))
            for writer in self._writers.values()
            if writer.frames and (last := writer.frames[-1]).line >= self._last_line - 2
            if writer.awaits_exception or last.level == "error"
        ]

    def _add_line(self, number: int, line: str, level: Level | None, shown: str) -> None:
        plog = cann.PLOG.match(line) if line[:1] == "[" else None
        if plog and "[ERROR] " not in line[8:]:
            self._add_plog(number, shown[:MAX_MESSAGE], plog, self._writer(""))
            return
        rest, own_level, name, header = astuple(strip_prefixes(line))
        writer = self._writer(name)
        if header.endswith("] ") and (plog := cann.PLOG.search(line, max(len(line) - len(rest) - 11, 0))):
            rest = line[plog.start() :]
        if own_level and writer.last and writer.last.level != own_level:
            writer.last = None
        level, time = own_level or level, time_in(header) if header else None
        for index, piece in enumerate(pieces(in_english(rest))):
            text = shown if len(shown) <= MAX_TEXT else piece.strip()[:MAX_MESSAGE]
            if piece[:1] == "[" and (plog := cann.PLOG.match(piece)):
                self._add_plog(number, text, plog, writer)
                continue
            if index:
                if not piece.strip():
                    continue
                piece, own_level, _, header = astuple(strip_prefixes(piece.replace('\\"', '"')))
                level = own_level or (None if "\r" in rest else level)
                time = time_in(header) if header else None
            entry = self._make("message", self.file, number, text, piece.strip()[:MAX_MESSAGE], level, time)
            self._add(entry, piece, writer)

    def _writer(self, name: str) -> _Writer:
        return self._writers.get(name) or self._writers.setdefault(name, _Writer())

    def _add_plog(self, number: int, text: str, match: re.Match[str], writer: _Writer) -> None:
        entry = self._make("plog", self.file, number, text)
        cann.fill_plog(entry, match)
        writer.last, writer.details, writer.in_hint = entry, 0, False
        if entry.level == "error":
            self.entries.append(entry)

    def _add(self, entry: Entry, piece: str, writer: _Writer) -> None:
        if not entry.message:
            _end_paragraph(writer)
            return
        wants_source, writer.wants_source = writer.wants_source, False
        if entry.message.lstrip("> ").startswith("assert "):
            writer.assertion = entry.line, entry.message.lstrip("> ")
        layout = _layout_of(piece)
        shape = layout.lastgroup if layout else None
        if layout and shape in ("traceback", "frame", "chain", "section"):
            self._follow_traceback(entry, layout, writer)
            return
        indented = piece[0].isspace()
        if wants_source and indented and shape != "exception":
            writer.frames[-1].source = entry
            return
        if shape == "hint" or (writer.in_hint and shape != "block" and _HINT_GOES_ON.match(piece)):
            writer.in_hint = True
            return
        writer.in_hint = False
        if shape == "block":
            writer.last = Entry("cann", self.file, entry.line, "", level="error")
            writer.details = 0
            return
        if shape == "code" and not (piece.lstrip()[0] in "'\"" and writer.last and writer.last.message.endswith(":")):
            return
        headline = cann.HEADLINE.match(entry.message)
        if headline and (headline["lead"] or headline["title"] or headline["pid"]):
            cann.fill_headline(entry, headline)
        elif shape == "exception" or (writer.in_traceback and not indented and _EXCEPTION_NAME.match(piece)):
            self._end_traceback(entry, writer)
        elif shape == "warning":
            entry.level = "warning"
        else:
            self._continue_last(entry, indented, writer)
        if "[F" in entry.message or "[THREAD" in entry.message:
            cann.take_source_tags(entry)
        if "(PID:" in entry.message and (trailer := _TRAILER_PID.search(entry.message)):
            entry.pid = int(trailer[1])
        if entry.kind != "detail":
            writer.last, writer.details = entry, 0
        if entry.message:
            entry.first_line = writer.first_line
            self.entries.append(entry)

    def _follow_traceback(self, entry: Entry, layout: re.Match[str], writer: _Writer) -> None:
        shape = layout.lastgroup
        crashed = (
            writer.last is not None
            and writer.last.line >= entry.line - 4
            and "most recent call first" in writer.last.message
        )
        writer.in_hint = False
        if shape == "chain":
            writer.chained = True
        elif shape == "section":
            writer.first_line, writer.chained = entry.line, False
        elif shape == "traceback":
            if not writer.chained:
                writer.first_line = entry.line
                is_ignored = writer.last is not None and writer.last.message.startswith(_IGNORED)
                # One that a warning's own line opens was survived.
                writer.traceback_level = "warning" if is_ignored else entry.level
            writer.frames.clear()
            writer.in_traceback, writer.awaits_exception, writer.chained = True, True, False
        else:
            entry.kind = "frame"
            entry.message = f"{layout['path']}:{layout['number']}"
            entry.origin = f"{layout['function'] or ''} {layout['path'].rpartition('/')[2]}".strip()
            if crashed:  # faulthandler lists the innermost frame first, and no exception follows
                self.entries.append(entry)
                return
            writer.frames.append(entry)
            writer.in_traceback = writer.wants_source = True
            # In a flattened traceback the exception follows the last frame on the same line.
            if flattened := _FLAT_EXCEPTION.search(layout.string, layout.end()):
                text = flattened[0][:MAX_MESSAGE]
                shown = entry.text if text in entry.text else text
                self._add(self._make("message", self.file, entry.line, shown, text, entry.level), text, writer)
                return
        writer.last = None

    def _end_traceback(self, entry: Entry, writer: _Writer) -> None:
        entry.kind = "exception"
        entry.message = entry.message.lstrip("|+ ")
        line, statement = writer.assertion
        if entry.message == "AssertionError" and statement and entry.line - line <= 2:  # the statement is its reason
            entry.message = f"AssertionError: {statement}"[:MAX_MESSAGE]
        entry.level = entry.level or ("warning" if writer.traceback_level == "warning" else "error")
        for frame in writer.frames:
            frame.first_line = writer.first_line
        self.entries += writer.frames
        entry.frames = tuple(writer.frames)
        writer.frames.clear()
        writer.in_traceback, writer.awaits_exception, writer.traceback_level = False, False, None

    def _continue_last(self, entry: Entry, indented: bool, writer: _Writer) -> None:
        last = writer.last
        writer.details += 1
        follows = last is not None and not entry.time and entry.line - last.line <= writer.details + 1
        if last and follows and writer.details <= MAX_DETAILS:
            wrapped = (last.message[-1:].isalpha() or last.message[-1:] == ",") and entry.message[0].islower()
            if last.level == "error" and (last.kind != "message" or indented or last.message.endswith(":")):
                entry.kind, entry.level = "detail", entry.level or "error"
            elif indented and last.level:
                entry.kind, entry.level = "detail", entry.level or last.level
            if entry.kind == "detail" and wrapped and writer.details == 1 and not indented:
                if _ONLY_LABELS.fullmatch(last.message):
                    return
                last.message = f"{last.message} {entry.message}"[:MAX_MESSAGE]
        if not entry.level and _SAYS_ERROR.search(entry.message):
            entry.level = "error"
