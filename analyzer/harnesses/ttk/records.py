"""Reads one record of a ttk log, and tells whose it is."""

import re
from sys import intern

from analyzer.harnesses.ttk import blocks
from analyzer.harnesses.ttk.errors import record_entries, unparsed_cell, with_errors_parsed
from analyzer.harnesses.ttk.events import Cell, Event, RunFact, Unparsed
from analyzer.harnesses.ttk.phases import GRAPH_WORDS, mode_and_route
from analyzer.harnesses.ttk.result_blocks import result_block
from analyzer.harnesses.ttk.tasks import Task, event_of
from analyzer.harnesses.ttk.writers import IDLE_WORKER, case_and_phase
from analyzer.logs.prefixes import record_time, strip_prefixes
from analyzer.records.entries import MAX_TEXT, Level
from analyzer.records.vocabulary import Mode

_MAIN_THREAD = re.compile(r"MT|MainThread|Initialization|Header[A-Z]\w+|TestcasePreParsing|FinalTestcase\w+")
_VALIDATORS = (b"testcase", b"info_keeper")
NEWLINE = ord("\n")  # found ten times faster than as bytes
STAMP = len(b"2026-11-10 20:03:33")  # a header is found by the milliseconds that follow
_RUN_ENDS = ("All testcases completed", "ttk Profiling complete")
_LEVELS: dict[bytes, Level] = {b"ERROR": "error", b"CRITICAL": "error", b"WARNING": "warning"}
_REPORTING = frozenset({*_LEVELS, b"COMPARE"})
_RUN_FACT = re.compile(
    rb"Command: ttk (?P<route>\S+)(?: -i (?P<table>.+))?|(?P<began>TTK Profiling Start)|Device Platform: (?P<soc>\S+)"
    rb"|Mode: (?P<simulator>ASCEND_CAMODEL)|Framework API mode: backend=(?P<backend>\w+)"
    rb"|Case number: (?P<planned>\d{1,9})|Device Count: (?P<devices>\d{1,3})|Recheck rounds=(?P<rounds>\d{1,9})"
    rb"|Output csv file is not specified\. It will be set as (?P<output>.+)"
    rb"|Reading testcases from (?P<loaded>.+?)(?: sheet=(?P<sheet>.+))? \.\.\. ?\r?$"
    rb"|Append mode: appending to existing (?P<appended>.+)"
    rb"|(?P<working>Process per device|Starting worker processes|Preparing Task Executors)"
    rb"|(?P<ended>All testcases completed|ttk Profiling complete)|(?P<validated>Validate Complete)"
    # Each worker says these once.
    rb"|NPU deterministic level(?:=| set to )(?:(?P<dl>[1-3])|(?P<no_dl>0))"
    rb"|\[E2E\] eager aclnn compile mode: (?P<online>online)"
    rb"|CustomPluginManager initialized with plugin_path: (?P<plugin>.+)"
    rb"|Loaded custom golden: \w+\.(?P<golden_of>\S+) from (?P<golden>.+)"
)
_SUMMARY = re.compile(
    r"\| Total +\| PASS .*\n.*\n\| (\d{1,9}) +\| (\d{1,9}) +\| (\d{1,9}) "
    r"|Total +: (\d{1,9})\s+PASS +: (\d{1,9})\s+FAIL +: (\d{1,9})"
)
_PROGRESS = re.compile(r"Progress: \S+ (?P<done>\d{1,9}) / (?P<planned>\d{1,9}) ")
_RECHECK = re.compile(r"\[(.+)\] rerun recheck verdict: (\w+) \(rounds=[^,)]*(?:, failed=\d+)?(?:, reason=(.*))?\)")
_MAIN_SUBJECT = re.compile(
    r"Process (?P<name>.+?) (?:exited unexpectedly|lost connection|Timeout)(?:.*\(last stage: (?P<stage>\w+)\))?"
    r"|(?:\w+ process (?:of mode (?P<mode>\w+) )?(?:crashed at stage (?P<at>\w+)|failed) for testcase )"
    r"(?P<case>.+?) with pid (?P<pid>\d{1,10})|\[(?P<bracketed>[^\]]+)\] \w+_WORKER_RESULT"
    r"|Task (?P<task>.+?) failed at dispatch|\[(?P<invalid>.+?)\] invalid: "
)
_INVALID_CASE = re.compile(r"  (.{1,600}?)(?: \(\S*\))?: (.*?) ?")
_GRAPH_MODE = re.compile(r"(?:TF g|G)raph (\w+) (?:execution|comparison) fail")
_FINISHED = re.compile(r"Testcase (.+) finished: precision_status=(.*)")
_DIFFERENCES_HEADING = re.compile(r"===== (.{1,600}?) (?:custom compare failures )?\(first \d+\) =====")
_STDERR = re.compile(rb"\n[^\n]{0,80}(?:Fatal Python error: |ttk: error: )")
_CLOSING_RULES = (b"--+ ", b"--- ", b"=== ", b"### ")
_BLOCK_END = re.compile(rb"[-+=#]{8} (?=\n)")

RawRecord = tuple[re.Match[bytes], bytes, bytes, int]  # header, what stands before it, its bytes, its line
_Subject = tuple[str | None, str, Mode | None, int | None]


class RecordParser:
    def __init__(self, file: str, events: list[Event]) -> None:
        self.file, self.events = file, events
        self.sources: set[bytes] = set()
        self.pids: set[bytes] = set()
        self._tasks: dict[bytes, Task] = {}  # by pid
        self._said: set[tuple[bytes, bytes]] = set()
        self._validating = self._lists_invalid = False
        self._differences_of: str | None = None
        self._last_progress: dict[int, tuple[str, int, str]] = {}  # by the main process's pid

    def feed(self, header: re.Match[bytes], prefix: bytes, record: bytes, line: int) -> bytes:
        """Returns the lines at the record's end that another writer put there."""
        level, pid, writer, source = header.groups()
        opening, foreign = len(header[0]) + STAMP, b""
        self.sources.add(source)
        if has_lines := NEWLINE in record:
            record, foreign = _split_foreign(record, opening, level)
            has_lines = not foreign or NEWLINE in record
        task = self._tasks.get(pid)
        if level in _REPORTING or not task or writer != task.writer:
            case, phase = case_and_phase(writer)
            if level in _REPORTING or not case:
                self._add_report(header, prefix, record, line, case, phase)
                return foreign
            if not task or task.case != case:
                self.events += task.taken_steps() if task and task.steps else ()
                task = self._tasks[pid] = Task(self.file, int(pid), case, phase)
            task.note(writer, phase, None if has_lines else record, opening, line)
        if has_lines:
            self.events += task.block(_body(record, opening, bool(prefix)), record, line)
        elif _RUN_FACT.match(record, opening) and (said := (pid, record[opening:])) not in self._said:
            self._said.add(said)  # each worker repeats it for each case
            self.events += task.own(self._run_fact(record, opening, line), record, line)
        return foreign

    def _add_report(
        self, header: re.Match[bytes], prefix: bytes, record: bytes, line: int, case: str | None, phase: str
    ) -> None:
        """A complaint, a comparison, or whatever the main process says."""
        level_name, pid_text, writer, source = header.groups()
        level, opening = _LEVELS.get(level_name, "info"), len(header[0]) + STAMP
        is_new_process = pid_text not in self.pids
        self.pids.add(pid_text)
        time, body = record_time(record), _body(record, opening, bool(prefix) and level == "info")
        pid: int | None = int(pid_text)
        main_pid = pid if not case and phase else None
        mode = mode_and_route(phase)[0] if case else None

        if main_pid and body.startswith("  ") and (listed := self._listed_failure(body)):
            level, body = "error", listed
        if level != "info":
            shown = (prefix + record.partition(b"\n")[0]).decode("utf-8", "replace")
            if case and (graph := _GRAPH_MODE.match(body)):
                mode = GRAPH_WORDS.get(graph[1], mode)
            if case and level == "error":
                events: list[Event] = [Unparsed("unparsed", self.file, line, shown, level=level, content=body)]
            else:
                events = record_entries(self.file, shown, body, line, level)
            if not case:
                case, phase, mode, pid = self._subject(body, phase, writer, source)
        elif level_name == b"COMPARE":
            events = blocks.comparison(self.file, body, line, mode) if "\n" in body or "Index" in body else []
        else:
            case, events = self._main_info(body, record, opening, line, int(pid_text))
            if is_new_process and main_pid and not events:
                events = [RunFact("run", self.file, line, body[:MAX_TEXT])]
            pid, phase = None, ""
        for event in events:
            event.case, event.phase, event.logged, event.first_line = case, phase or None, time, line
            event.pid, event.main_pid = event.pid or pid, main_pid
            if not event.quoted:
                event.mode = event.mode or mode
        self.events += events if case else with_errors_parsed(events)

    def close(self) -> None:
        self._end_tasks()
        for main_pid in list(self._last_progress):
            self._keep_last_progress(main_pid)

    def _end_tasks(self) -> None:
        self.pids.update(self._tasks)
        self.events += [step for task in self._tasks.values() for step in task.taken_steps()]
        self._tasks.clear()

    def _keep_last_progress(self, main_pid: int) -> None:
        """Of a run that did not end."""
        if last := self._last_progress.pop(main_pid, None):
            body, line, time = last
            events = blocks.progress_table(self.file, body, line)
            if total := _PROGRESS.search(body):
                events.append(RunFact("run", self.file, line + 2, total[0], facts=total.groupdict()))
            for event in events:
                event.logged, event.main_pid = time, main_pid
            self.events += events

    def _run_fact(self, record: bytes, opening: int, line: int) -> list[Event]:
        match = _RUN_FACT.match(record, opening)
        if not match:
            return []
        facts = {name: value.decode("utf-8", "replace").strip() for name, value in match.groupdict().items() if value}
        return [RunFact("run", self.file, line, match[0][:MAX_TEXT].decode("utf-8", "replace"), facts=facts)]

    def _main_info(self, body: str, record: bytes, opening: int, line: int, pid: int) -> tuple[str | None, list[Event]]:
        if finished := _FINISHED.match(body):
            status = finished[2].strip()
            text = record[:MAX_TEXT].decode("utf-8", "replace").partition("\n")[0]
            events = [Event("finished", self.file, line, text, intern(status))]
            # Longer texts arrive upper-cased, and are in an error record of their own.
            if status not in ("PASS", "FAIL", "NONE") and " " not in status:
                events += unparsed_cell(self.file, Cell(status, line, text), None)
            return intern(finished[1]), events
        if "Summary (Device Total" in body:
            self._last_progress[pid] = (body, line, record_time(record))
        elif summary := _SUMMARY.search(body):
            counts = dict(zip(("total", "passed", "failed"), filter(None, summary.groups()), strict=True))
            row = body.count("\n", 0, summary.end())
            facts = counts | {"ended": "summary"}
            return None, [RunFact("run", self.file, line + row, body.split("\n")[row][:MAX_TEXT], facts=facts)]
        elif recheck := _RECHECK.match(body):
            event = event_of("recheck", self.file, record, line)
            event.message = f"{recheck[2]} {recheck[3] or ''}".strip()[:MAX_TEXT]
            return recheck[1], [event]
        elif "=====" in body or "RealIndex" in body:
            if heading := _DIFFERENCES_HEADING.search(body):
                self._differences_of = heading[1]
            return self._differences_of, blocks.comparison(self.file, body, line)
        elif "STATUS" in body and "\n" in body:
            return None, result_block(self.file, body, line)
        elif body.startswith("Invalid cases:"):
            self._lists_invalid = True
        elif body.startswith(_RUN_ENDS):
            self._last_progress.pop(pid, None)
        elif body.startswith(("Validating testcases", "Case number:")):
            self._validating = body.startswith("V")
        elif body.startswith("Command: "):
            self._keep_last_progress(pid)
            self._said.clear()
            self._lists_invalid = False
            self._end_tasks()
        return None, self._run_fact(record, opening, line)

    def _listed_failure(self, body: str) -> str | None:
        """ttk lists these at level INFO. They get the words that it has for them elsewhere."""
        if body.startswith("  [FAIL] group="):
            return f"batch consistency FAIL: {body.partition('] ')[2]}"
        invalid = self._lists_invalid and _INVALID_CASE.fullmatch(body)
        return f"[{invalid[1]}] invalid: {invalid[2]}" if invalid else None

    def _subject(self, body: str, thread: str, writer: bytes, source: bytes) -> _Subject:
        """Case, phase, mode and pid of a main-process complaint. Its thread name is usually left over."""
        subject = _MAIN_SUBJECT.match(body[:MAX_TEXT])
        if subject and subject["invalid"]:
            return subject["invalid"], "validation", None, None
        name = subject and (subject["name"] or subject["case"] or subject["task"] or subject["bracketed"])
        if not subject or not name or IDLE_WORKER.fullmatch(name):
            validating = self._validating or writer.startswith(b"TestcaseManager") or source.startswith(_VALIDATORS)
            names_case = (
                (validating or body.startswith(f"[{thread}] ")) and thread and not _MAIN_THREAD.fullmatch(thread)
            )
            return (thread, "validation", None, None) if names_case else (None, "", None, None)
        phase = subject["stage"] or subject["at"] or ""
        mode = mode_and_route(f"On{subject['mode']}Compilation" if subject["mode"] else phase)[0]
        return name, phase, mode, int(subject["pid"] or 0) or None


def _body(record: bytes, opening: int, has_prefixes: bool) -> str:
    body = record[opening:].decode("utf-8", "replace")
    return "\n".join(strip_prefixes(row).rest for row in body.split("\n")) if has_prefixes and "\n" in body else body


def _split_foreign(record: bytes, opening: int, level_name: bytes) -> tuple[bytes, bytes]:
    level = _LEVELS.get(level_name, "info")
    if level_name == b"COMPARE" or (level == "info" and record.endswith(_CLOSING_RULES)):
        return record, b""
    if (end := record.find(b"\n", opening)) < 0:
        return record, b""
    if level == "error" or (level == "warning" and b"Traceback (most" in record):
        stderr = b" error: " in record and _STDERR.search(record, end)
        end = stderr.start() if stderr else len(record)
    elif not record[opening:end].strip():
        closing = _BLOCK_END.search(record, max(end, record.rfind(b"STATUS"), record.rfind(b"\nDevice: ")))
        end = closing.end() if closing else len(record)
    elif record[end - 1] != ord(" ") and level == "info":
        end = len(record) if b"RealIndex" in record or b"precision_status=" in record[:end] else end
    return record[:end], record[end:]
