"""A failure is the evidence of one case in one mode. Gathers it from logs, cells and plogs, and drops what is stale."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from math import inf

from ahocorasick_rs import AhoCorasick
from msgspec import Struct
from msgspec.structs import replace

from analyzer.harnesses.plogs import LOOK_AHEAD, LOOK_BACK
from analyzer.harnesses.protocol import Inputs
from analyzer.harnesses.ttk.case import CaseRecord
from analyzer.harnesses.ttk.comparisons import comparison_of
from analyzer.harnesses.ttk.events import BusyWorker, Event
from analyzer.harnesses.ttk.phases import MODE_STARTS, step_of
from analyzer.harnesses.ttk.results import Results
from analyzer.records.entries import MESSAGE_KINDS, Entry
from analyzer.records.tests import NO_VERDICT, Declared, Failure, Step
from analyzer.records.times import shifted
from analyzer.records.vocabulary import ARGUMENT_CAUSES, MODES, Mode
from analyzer.records.wording import say
from analyzer.signatures.ids import HARNESS
from analyzer.signatures.library import Library
from analyzer.signatures.schema import Signature

HUNG_SECONDS = 300
_SAME_MOMENT = 0.002  # seconds
# The verdict columns, as the messages that their signatures match.
_COLUMN_MESSAGES = {"deterministic": "deterministic_status=FAIL", "memory_status": "memory_oob_status=FAIL"}
_NO_REASON = say("summary.no_reason", harness="ttk")
_END_OF_TIME = "9999"
_KERNEL_ORDER: tuple[Mode, ...] = ("dyn", "cst", "bin", "eager", "aclgraph", "aclnn")

_Identity = tuple[int | None, str | None, str]


class Evidence(Struct):
    mode: Mode | None
    phase: str | None = None
    entries: list[Event] = []  # what the failing call itself said
    plog: list[Entry] = []  # quoted by ttk, or joined by pid and time
    stale: list[Event] = []
    start: str | None = None
    end: str | None = None


class FailureFinder:
    """Ask it for `failures` in the order that the cases ran: it remembers which case first had each plog line."""

    def __init__(self, cases: list[CaseRecord], inputs: Inputs) -> None:
        self._plogs, self._library = inputs.plogs, inputs.library
        self._harmless = _harmless_anchors(inputs.library)
        self._turns = {case: turn for turn, case in enumerate(cases)}
        self._quoted: dict[_Identity, int] = {}
        self._joined: dict[_Identity, int] = {}
        self._starts: dict[int, list[str]] = {}
        self._ends: dict[int, list[str]] = {}
        for case in cases:
            for pid in case.pids:
                if case.started and not case.is_whole_log:
                    self._starts.setdefault(pid, []).append(case.started)
                    self._ends.setdefault(pid, []).append(case.ended or case.started)

    def failures(self, case: CaseRecord, results: Results) -> list[Failure]:
        columns = [(results.columns[key], text) for key, text in _COLUMN_MESSAGES.items() if key in results.columns]
        if (recheck := results.columns.get("recheck")) and not results.wrong:
            mode = next((mode for mode in results.modes if f"{mode}/out" in recheck.message), None)
            columns.append((replace(recheck, mode=mode), f"recheck {recheck.message}"))
        has_errors = not results.ttk_saw_no_failure or any(event.kind in MESSAGE_KINDS for event in case.events)
        failures = [self._failure(case, results, each) for each in self._evidence(case, results)] if has_errors else []
        failures += [
            Failure(case.name, Step(column.mode), [replace(column, message=text)], has_golden=True)
            for column, text in columns
        ]
        failures += [
            Failure(case.name, Step(mode), comparison=comparison_of(case, results, mode)) for mode in results.wrong
        ]
        return failures

    def ending(self, case: CaseRecord, results: Results) -> Failure:
        """The failure of a case that has no error of its own, or never finished."""
        last = results.status_line or last_activity(case)
        evidence = Evidence(None if results.status_line else mode_in(case, last), last.phase)
        evidence.entries = [event for event in case.nearby if event.kind in MESSAGE_KINDS]
        self.join_plog(case, evidence)
        hung = next((row for row in case.events if isinstance(row, BusyWorker) and _is_hung(row)), None)
        declared = _hang(hung) if hung else _no_reason(last, has_status=results.status_line is not None)
        step = step_of(hung.phase if hung else last.phase, evidence.mode)
        return Failure(case.name, step, [*evidence.entries, *evidence.plog], declared=declared)

    def _failure(self, case: CaseRecord, results: Results, evidence: Evidence) -> Failure:
        status = results.modes.get(evidence.mode) if evidence.mode else None
        ran_to_its_end = status == "passed" or evidence.mode in results.wrong
        return Failure(
            case.name,
            step_of(evidence.phase, evidence.mode),
            self._without_harmless_records(evidence.entries),
            evidence.plog,
            [event for event in case.nearby if event.pid in (None, *case.pids)],
            _refusal(evidence) or _without_inputs(evidence),
            time=min((each.logged for each in evidence.entries if each.logged and not each.quoted), default=None),
            start=evidence.start,
            end=evidence.end,
            had_stale_lines=bool(evidence.stale),
            has_golden=True,
            is_outlived=ran_to_its_end or (results.ttk_saw_no_failure and status != "failed"),
        )

    def _without_harmless_records(self, entries: list[Event]) -> list[Entry]:
        """The traceback of something that ttk itself calls harmless is harmless too."""
        harmless = {}
        for entry in entries:
            is_opening = entry.line == entry.first_line and not entry.quoted
            may_be = is_opening and self._harmless.find_matches_as_indexes(entry.message.lower())
            if may_be and _is_harmless(self._library.winner(entry.message)):
                harmless[entry.logged] = entry
        return [entry for entry in entries if entry.quoted or harmless.get(entry.logged, entry) is entry]

    def _evidence(self, case: CaseRecord, results: Results) -> list[Evidence]:
        raised = [mode for mode, status in results.modes.items() if status == "failed" and mode not in results.wrong]
        found: dict[str | None, Evidence] = {mode: Evidence(mode) for mode in raised}
        entries = [event for event in case.events if event.kind in MESSAGE_KINDS] + results.device_statuses
        if results.status and not results.compared and any(map(_is_objection, entries)):
            return [Evidence(None, "validation", sorted(entries, key=lambda entry: entry.quoted))]
        for entry in sorted(entries, key=lambda entry: entry.quoted):
            mode = mode_in(case, entry)
            if entry.quoted and (mode not in results.cells if mode else entry.message == "NONE"):
                continue  # that mode did not run
            key = mode or ("cell" if entry.quoted else entry.phase)
            failure = found.get(key) or found.setdefault(key, Evidence(mode))
            failure.phase = failure.phase or (None if entry.quoted else entry.phase)
            failure.entries.append(entry)
        failures = sorted(found.values(), key=lambda failure: _occurrence(case, failure))
        for failure in failures:
            _find_window(case, failure)
            self._set_aside_stale(case, failure)
            self.join_plog(case, failure)
        return failures

    def _set_aside_stale(self, case: CaseRecord, failure: Evidence) -> None:
        first: dict[tuple[str, str | None], Event] = {}
        for entry in failure.entries:
            first.setdefault((entry.message, entry.time), entry)
        # Without the mode's start, the exception's own stamp bounds how old its evidence can be.
        raised_at = max((entry.time for entry in first.values() if entry.time and entry.kind != "plog"), default="")
        earliest = failure.start or (raised_at and shifted(raised_at, -LOOK_BACK))
        failure.entries = []
        for entry in first.values():
            if _is_stamped(entry) and ((entry.time or "") < earliest or _identity(entry) in self._quoted):
                failure.stale.append(entry)
            else:
                failure.plog.append(entry) if entry.kind == "plog" else failure.entries.append(entry)
        for line in filter(_is_stamped, [*failure.entries, *failure.plog]):
            self._quoted.setdefault(_identity(line), self._turns[case])

    def join_plog(self, case: CaseRecord, failure: Evidence) -> None:
        if not self._plogs.processes:
            return
        own, turn = {_identity(line) for line in failure.plog}, self._turns[case]
        joined = [
            line
            for line in self._lines_during(case, failure)
            if (key := _identity(line)) in own or min(self._quoted.get(key, inf), self._joined.get(key, inf)) > turn
        ]
        # The file is whole, where ttk's quotation is only its last lines.
        known = {(line.time, line.message) for line in joined}
        failure.plog = joined + [line for line in failure.plog if (line.time, line.message) not in known]
        if failure.start:
            for line in joined:
                self._joined.setdefault(_identity(line), turn)

    def _lines_during(self, case: CaseRecord, failure: Evidence) -> Iterator[Entry]:
        evidence = [*failure.entries, *failure.plog]
        stamps = [entry.time for entry in evidence if entry.time]
        start = failure.start or _likely_start(case, failure, stamps)
        if not start:
            return
        end = failure.end or (shifted(max(stamps), LOOK_AHEAD) if stamps else _END_OF_TIME)
        for pid in dict.fromkeys([entry.pid for entry in evidence if entry.pid] or case.pids):
            starts = self._starts.get(pid, [])
            following = bisect_left(starts, f"{case.started}~")
            until = end
            if following < len(starts):
                # A console may show nothing of the next case before its error: what follows this one may be its.
                is_reported = case.ended and any(entry.level == "error" and entry.logged for entry in case.events)
                until = min(end, starts[following], shifted(case.ended or "", _SAME_MOMENT) if is_reported else end)
            # What came before the end of the worker's previous case is that case's.
            previous_end = self._ends[pid][following - 2] if following > 1 and not case.is_whole_log else ""
            since = max(start, previous_end) if previous_end <= (case.started or "") else start
            yield from self._plogs.errors(pid, since, until)


def last_activity(case: CaseRecord) -> Event:
    timed = [event for event in case.events if event.kind not in ("definition", "progress")]
    return max(timed or case.events, key=lambda event: event.logged or "")


@lru_cache(maxsize=1)
def _harmless_anchors(library: Library) -> AhoCorasick:
    harmless = filter(_is_harmless, library.signatures.values())
    return AhoCorasick([anchor.lower() for signature in harmless for anchor in signature.anchors])


def _is_harmless(signature: Signature | None) -> bool:
    return signature is not None and signature.role == "noise" and signature.id.startswith(HARNESS)


def _is_objection(entry: Event) -> bool:
    return (entry.phase, entry.level) == ("validation", "error")


def _refusal(evidence: Evidence) -> Declared | None:
    """Whatever the main process objects to in validation, the case is at fault unless the message says otherwise."""
    errors = [entry for entry in evidence.entries if entry.level == "error"]
    if evidence.phase != "validation" or not errors:
        return None
    code = next((entry.message for entry in errors if entry.quoted), "")[:60]
    return Declared("case_invalid", errors[0], f"refused {code}", 0.9, say("ttk.refused"), overrules=ARGUMENT_CAUSES)


def _without_inputs(evidence: Evidence) -> Declared | None:
    """The other routes say that the inputs could not be generated. In geir only the phase does."""
    raised = [entry for entry in evidence.entries if entry.kind == "exception" and not entry.quoted]
    if evidence.phase != "OnGenerateInput" or not raised:
        return None
    summary, advice = say("ttk.no_inputs"), [say("ttk.check_inputs")]
    return Declared("case_invalid", raised[0], "no inputs", 0.85, summary, advice=advice, overrules=ARGUMENT_CAUSES)


def _is_hung(row: BusyWorker) -> bool:
    """A long wait for the lock only means that another worker holds the device."""
    return row.seconds >= HUNG_SECONDS and row.phase != "OnAcquireLock"


def _hang(row: BusyWorker) -> Declared:
    summary = say("summary.hung", phase=row.phase or "", seconds=row.seconds)
    return Declared("timeout", row, "hung", 0.75, summary)


def _no_reason(last: Event, has_status: bool) -> Declared:
    return Declared(
        "unknown",
        last,
        "no reason" if has_status else NO_VERDICT,
        summary=_NO_REASON if has_status else say("summary.no_verdict"),
        missing=[say("missing.exception" if has_status else "missing.console")],
        advice=[say("advice.rerun")],
    )


def mode_in(case: CaseRecord, event: Event) -> Mode | None:
    """A multi-device e2e case runs in the phase that otherwise means aclnn."""
    return "eager" if event.mode == "aclnn" and case.route == "e2e" else event.mode


def run_order(case: CaseRecord) -> tuple[Mode, ...]:
    return _KERNEL_ORDER if case.route == "kernel" else MODES


def _identity(line: Entry) -> _Identity:
    return line.pid, line.time, line.message


def _is_stamped(entry: Entry) -> bool:
    return entry.time is not None and entry.kind in ("plog", "cann")


def _likely_start(case: CaseRecord, failure: Evidence, stamps: list[str]) -> str | None:
    if not case.is_whole_log and case.started != case.ended:
        return case.started
    reported = min(stamps, default=None) or (failure.end and shifted(failure.end, -LOOK_AHEAD))
    return shifted(reported, -LOOK_BACK) if reported else None if case.is_whole_log else case.started


def _find_window(case: CaseRecord, failure: Evidence) -> None:
    """Sets when the failing work started and ended, as far as the case's records show."""
    errors = [entry.logged or "" for entry in failure.entries if not entry.quoted and entry.level == "error"]
    records = [(event.logged, event) for event in case.events if event.logged and event.pid and not event.quoted]
    times = errors or [time for time, event in records if failure.mode and event.mode == failure.mode][:1]
    if not times:
        return
    first, last = min(times), max(times)
    # The next mode may begin in the very millisecond in which this one's error is logged.
    before = [
        (time, event) for time, event in records if time < first or (time == first and not _follows(event, failure))
    ]
    failure.start = max((time for time, event in before if _precedes(event, failure)), default=None)
    later_work = [time for time, event in records if time > last and _follows(event, failure)]
    failure.end = min(later_work + ([shifted(last, LOOK_AHEAD)] if errors else []), default=None)


def _precedes(event: Event, failure: Evidence) -> bool:
    """Whether the failing work cannot have begun before this earlier record."""
    if event.kind == "inputs" or event.message.startswith(MODE_STARTS):
        return True
    if event.kind == "phase":
        return event.phase != failure.phase
    return bool(event.mode and failure.mode and event.mode != failure.mode)


def _follows(event: Event, failure: Evidence) -> bool:
    """Whether this later record shows that other work had begun."""
    return event.kind == "inputs" or event.mode not in (None, failure.mode)


def _occurrence(case: CaseRecord, failure: Evidence) -> tuple[int, str]:
    logged = min((entry.logged or "~" for entry in failure.entries if not entry.quoted), default="~")
    if failure.mode:
        return 1 + run_order(case).index(failure.mode), logged
    before_running = failure.phase and not any(word in failure.phase for word in ("Compar", "Output"))
    return (0 if before_running else 1 + len(MODES)), logged
