"""Reads one record of a ttk log, and tells whose it is."""

import re
from sys import intern

from analyzer.harnesses.ttk import blocks
from analyzer.harnesses.ttk.cells import MAX_CELL, cell_entries, without_signal_hint
from analyzer.harnesses.ttk.events import Cell, Event, Topic
from analyzer.harnesses.ttk.phases import GRAPH_WORDS, MODE_STARTS, mode_and_route
from analyzer.logs.entries import EntryParser
from analyzer.logs.prefixes import record_time, strip_prefixes
from analyzer.records.entries import MAX_TEXT, Level
from analyzer.records.vocabulary import Mode

_MAIN_PROCESSES = frozenset({"MP", "MainProcess", "TestcaseManager"})
_IDLE_WORKER = re.compile(r"D\d+P\d+|CompilePool\w*|[A-Za-z]*Process-\d+")
_MAIN_THREAD = re.compile(r"MT|MainThread|Initialization|Header[A-Z]\w+|TestcasePreParsing|FinalTestcase\w+")
_NEWER_SOURCES = frozenset({b"graph_runner.py", b"worker.py"})
_VALIDATORS = (b"testcase", b"info_keeper")
_PASS = {"status": "PASS"}  # shared, as most cases have it
_STARS = "*" * 20  # the rule above and below quoted plog lines
_RUN_ENDS = ("All testcases completed", "ttk Profiling complete")
_LEVELS: dict[bytes, Level] = {b"ERROR": "error", b"CRITICAL": "error", b"WARNING": "warning"}
_SETTING = re.compile(
    r"Command: ttk (?P<route>\S+) -i (?P<table>.+)|Device Platform: (?P<soc>\S+)"
    r"|Framework API mode: backend=(?P<backend>\w+)|NPU deterministic level(?:=| set to )(?P<dl>\d)"
    r"|CustomPluginManager initialized with plugin_path: (?P<plugin>.+)"
    r"|\[E2E\] eager aclnn compile mode: (?P<online>online)|Case number: (?P<planned>\d{1,9})"
    r"|(?P<working>Starting worker processes|Preparing Task Executors)"
    r"|(?P<ended>All testcases completed|ttk Profiling complete)"
)
_MAIN_SUBJECT = re.compile(
    r"Process (?P<name>.+?) (?:exited unexpectedly|lost connection|Timeout)(?:.*\(last stage: (?P<stage>\w+)\))?"
    r"|(?:\w+ process (?:of mode (?P<mode>\w+) )?(?:crashed at stage (?P<at>\w+)|failed) for testcase )"
    r"(?P<case>.+?) with pid (?P<pid>\d{1,10})|\[(?P<bracketed>[^\]]+)\] \w+_WORKER_RESULT"
    r"|Task (?P<task>.+?) failed at dispatch"
)
_GRAPH_MODE = re.compile(r"(?:TF g|G)raph (\w+) (?:execution|comparison) fail")
_FINISHED = re.compile(r"Testcase (.+) finished: precision_status=(.*)")
_ECHO = re.compile(r"===== (.{1,600}?) (?:custom compare failures )?\(first \d+\) =====")
_STDERR = re.compile(rb"\n[^\n]{0,80}(?:Fatal Python error: |ttk: error: )")
_CLOSING_RULES = (b"--+ ", b"--- ", b"=== ", b"### ")
_BLOCK_END = re.compile(rb"[-+=#]{8} (?=\n)")

RawRecord = tuple[re.Match[bytes], bytes, bytes, int]  # header, what stands before it, its bytes, its line
_Subject = tuple[str | None, str, Mode | None, int | None]


class RecordParser:
    def __init__(self, file: str, events: list[Event]) -> None:
        self.file, self.events = file, events
        self._working_on: dict[bytes, tuple[str, Mode | None]] = {}
        self.has_graph_runner = False  # true of the newer generation
        self.pids: set[bytes] = set()
        self._validating = False
        self._echoing: str | None = None
        self._last_progress: tuple[str, int, str] | None = None

    def feed(self, header: re.Match[bytes], prefix: bytes, record: bytes, line: int) -> bytes:
        """Returns the lines at the record's end that another writer put there."""
        level_name, pid_text, writer, source = header.groups()
        time = record_time(record)
        level = _LEVELS.get(level_name, "info")
        opening = header.end() - header.start() + 19
        record, foreign = _split_foreign(record, opening, level, level_name == b"COMPARE")
        body = record[opening:].decode("utf-8", "replace")
        if prefix and "\n" in body and level == "info":
            body = "\n".join(strip_prefixes(row).rest for row in body.split("\n"))
        case, phase = _case_and_phase(writer)
        pid: int | None = int(pid_text)
        self.pids.add(pid_text)
        mode = mode_and_route(phase)[0] if case else None
        if source in _NEWER_SOURCES:
            self.has_graph_runner = True

        if level != "info":
            if not case:
                case, phase, mode, pid = self._subject(body, phase, writer, source)
            elif graph := _GRAPH_MODE.match(body):
                mode = GRAPH_WORDS.get(graph[1], mode)
            events = self._entries((prefix + record).decode("utf-8", "replace"), body, line, level)
        elif level_name == b"COMPARE":
            events = blocks.comparison(self.file, body, line, mode) if "\n" in body or "Index" in body else []
        elif case:
            before = self._working_on.get(pid_text)
            if (not before or before[0] != case) and not body.startswith(MODE_STARTS):
                mode = None  # the phase may be left over from the worker's previous case
            events = self._worker_info(body, line)
            if not events and before != (case, mode):
                events = [self._event("phase", record, line)]
            self._working_on[pid_text] = (case, mode)
        else:
            case, events = self._main_info(body, record, line, time)
            pid, phase = None, ""
        for event in events:
            event.case, event.phase, event.logged, event.first_line = case, phase or None, time, line
            event.pid = event.pid or pid
            if not event.quoted:
                event.mode = event.mode or mode
        self.events += events
        return foreign

    def close(self) -> None:
        if self._last_progress:
            body, line, time = self._last_progress
            for event in blocks.progress_table(self.file, body, line):
                event.logged = time
                self.events.append(event)

    def _event(self, kind: Topic, record: bytes, line: int, data: dict[str, str] | None = None) -> Event:
        text = record[:MAX_TEXT].decode("utf-8", "replace").partition("\n")[0]
        return Event(kind, self.file, line, text, text.partition("]: ")[2].strip(), data=data)

    def _entries(self, record: str, body: str, line: int, level: Level) -> list[Event]:
        entries: list[Event] = []
        parser = EntryParser(self.file, entries, Event)
        first, *rest = body.split("\n")
        parser.feed(line, without_signal_hint(first[:MAX_CELL]), level, record.partition("\n")[0])
        for number, row in enumerate(rest, line + 1):
            if not row.startswith(_STARS):
                parser.feed(number, row[:MAX_CELL], level)
        for entry in entries:
            if level == "warning" and entry.kind != "plog":
                entry.level = level
        return entries

    def _worker_info(self, body: str, line: int) -> list[Event]:
        if "\n" in body:
            if "Name: " in body[:400]:
                return blocks.input_summary(self.file, body, line)
            return blocks.result_block(self.file, body, line) if "STATUS" in body else []
        return self._setting(body, line)

    def _setting(self, body: str, line: int) -> list[Event]:
        setting = _SETTING.match(body)
        if not setting:
            return []
        data = {name: value.strip() for name, value in setting.groupdict().items() if value}
        return [Event("run", self.file, line, body[:MAX_TEXT], data=data)]

    def _main_info(self, body: str, record: bytes, line: int, time: str) -> tuple[str | None, list[Event]]:
        if finished := _FINISHED.match(body):
            status = finished[2].strip()
            event = self._event("finished", record, line, _PASS if status == "PASS" else {"status": status})
            if status == "PASS":
                return intern(finished[1]), [event]
            # Longer texts arrive upper-cased, and are in an error record of their own.
            tokens = cell_entries(self.file, Cell(status, line, event.text), None) if " " not in status else []
            return finished[1], [event, *(token for token in tokens if status != "NONE")]
        if "Summary (Device Total" in body:
            self._last_progress = (body, line, time)
        elif body.startswith(_RUN_ENDS):
            self._last_progress = None
        elif "=====" in body or "RealIndex" in body:
            if echo := _ECHO.search(body):
                self._echoing = echo[1]
            return self._echoing, blocks.comparison(self.file, body, line)
        elif body.startswith(("Validating testcases", "Case number:")):
            self._validating = body.startswith("V")
        elif "STATUS" in body and "\n" in body:
            return None, blocks.result_block(self.file, body, line)
        return None, self._setting(body, line)

    def _subject(self, body: str, thread: str, writer: bytes, source: bytes) -> _Subject:
        """Case, phase, mode and pid of a main-process complaint. Its thread name is usually left over."""
        subject = _MAIN_SUBJECT.match(body[:MAX_TEXT])
        name = subject and (subject["name"] or subject["case"] or subject["task"] or subject["bracketed"])
        if not subject or not name or _IDLE_WORKER.fullmatch(name):
            validating = self._validating or writer.startswith(b"TestcaseManager") or source.startswith(_VALIDATORS)
            names_case = (
                (validating or body.startswith(f"[{thread}] ")) and thread and not _MAIN_THREAD.fullmatch(thread)
            )
            return (thread, "validation", None, None) if names_case else (None, "", None, None)
        phase = subject["stage"] or subject["at"] or ""
        mode = mode_and_route(f"On{subject['mode']}Compilation" if subject["mode"] else phase)[0]
        return name, phase, mode, int(subject["pid"] or 0) or None


def _case_and_phase(writer: bytes) -> tuple[str | None, str]:
    """Splits `processName threadName`. Both can hold spaces."""
    text = writer.decode("utf-8", "replace")
    process, _, thread = text.partition(" ")
    if process in _MAIN_PROCESSES:
        return None, thread
    if _IDLE_WORKER.fullmatch(process):
        return None, ""
    if text.endswith(")"):  # a foreign thread, such as `Thread-1 (run)`
        text = text.rpartition(" (")[0] or text
    process, _, thread = text.rpartition(" ")
    return intern(process) or None, intern(thread)


def _split_foreign(record: bytes, opening: int, level: Level, is_comparison: bool) -> tuple[bytes, bytes]:
    end = record.find(b"\n", opening)
    if end < 0 or is_comparison or (level == "info" and record.endswith(_CLOSING_RULES)):
        return record, b""
    if level == "error" or (level == "warning" and b"Traceback (most" in record):
        stderr = _STDERR.search(record, end)
        end = stderr.start() if stderr else len(record)
    elif not record[opening:end].strip():
        closing = _BLOCK_END.search(record, max(end, record.rfind(b"STATUS"), record.rfind(b"\nDevice: ")))
        end = closing.end() if closing else len(record)
    elif record[end - 1] != ord(" ") and level == "info":
        end = len(record) if b"RealIndex" in record or b"precision_status=" in record[:end] else end
    return record[:end], record[end:]
