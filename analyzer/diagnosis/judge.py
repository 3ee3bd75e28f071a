"""Decides what really happened to each case."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from analyzer.cases.failures import Failure, FailureFinder
from analyzer.cases.metrics import literal
from analyzer.cases.outcome import SKIPS, Outcome, read_outcome
from analyzer.cases.record import CaseRecord, RunRecord
from analyzer.diagnosis.blame import Circumstances
from analyzer.diagnosis.cascades import Cascades
from analyzer.diagnosis.clues import Reader, Weight
from analyzer.diagnosis.findings import FindingWriter, complete_facts, masked
from analyzer.diagnosis.operators import operator_name
from analyzer.diagnosis.plain import plain_verdicts
from analyzer.diagnosis.precision import precision_verdict
from analyzer.diagnosis.roots import Verdict, certain
from analyzer.diagnosis.ttk_verdicts import hides_behind_pass, ttk_verdicts, unexplained_verdict
from analyzer.diagnosis.wording import LANGS, Text, say
from analyzer.records.events import ENTRY_KINDS, MAX_TEXT, Event
from analyzer.records.report import Case
from analyzer.records.vocabulary import ARGUMENT_CAUSES, MODES, Lang, Mode, ModeStatus, Status

_COUNTED_AS_FAIL = ("FAIL", "PROFILE_CRASH", "COMPILE_FAILURE", "TIMEOUT", "CRASHED AT", "ERROR:", "INVALID")


class Judge:
    def __init__(
        self, run: RunRecord, reader: Reader, writer: FindingWriter, lang: Lang, negative_cases: Sequence[str]
    ) -> None:
        self._run, self._reader, self._writer, self._negative_cases = run, reader, writer, negative_cases
        self._finder, self._cascades = FailureFinder(run), Cascades(lang)
        self._remarks: dict[str, list[Event]] = {}
        for warning in run.warnings:
            if signature := reader.meaning(warning).signature:
                self._remarks.setdefault(signature.id, []).append(warning)

    def case(self, record: CaseRecord) -> Case | None:
        """None for a log that shows no failure but was not read to its end."""
        outcome = read_outcome(record) if record.is_ttk else Outcome()
        notes: list[Text] = []
        if record.is_named:
            verdicts = self._named_verdicts(record, outcome, notes)
        else:
            verdicts = self._file_verdicts(record, outcome)
        status: Status = "failed" if verdicts else self._status_without_failure(record, outcome, notes)
        if not verdicts and not record.read_whole:
            return None
        if self._is_negative(record):
            status, verdicts = _judge_negative(record, outcome, status, verdicts, notes)
        modes = _modes(record, outcome, verdicts)
        if status in ("passed", "expected_failure"):
            self._cascades.device_worked(record)
        golden_replaced = any(
            verdict.signature and verdict.signature.id == "ttk.plugin-load-failed" for verdict in verdicts
        )
        findings = []
        for verdict in verdicts:
            complete_facts(verdict)
            _say_what_is_missing(record, verdict)
            at = Circumstances(record, outcome, verdict, modes.get("eager", "failed") != "failed", golden_replaced)
            at.eager_ran |= "eager" in outcome.wrong
            finding = self._writer.write(at)
            findings.append(self._cascades.traced(at, finding) if record.is_named else finding)
        context = record.context
        operator = context.get("operator") or (operator_name(record.api) if record.api else None)
        row = context.get("row", {}) if findings else {}
        return Case(
            name=record.name,
            api=record.api,
            operator=operator,
            status=status,
            modes=modes,
            findings=list({finding.fingerprint: finding for finding in findings[::-1]}.values())[::-1],
            route=record.route,
            ttk_status=outcome.status and masked(outcome.status.partition("\n")[0][:200]),
            notes={lang: [note[lang] for note in notes] for lang in LANGS} if notes else {},
            dtypes=context.get("dtypes", "")[:MAX_TEXT] or None,
            shapes=context.get("shapes", "")[:MAX_TEXT] or None,
            device=context.get("device"),
            started=record.started,
            inputs={column: masked(value) for column, value in row.items()},
        )

    def _named_verdicts(self, record: CaseRecord, outcome: Outcome, notes: list[Text]) -> list[Verdict]:
        is_quiet = not any(event.kind in ENTRY_KINDS for event in record.events) and not outcome.wrong
        if (
            is_quiet
            and outcome.ttk_saw_no_failure
            and outcome.columns.keys().isdisjoint(("deterministic", "memory_status"))
        ):
            return []
        verdicts = ttk_verdicts(record, outcome, self._finder, self._reader)
        if outcome.ttk_saw_no_failure:
            for verdict in verdicts:
                if verdict.cause == "golden_error" and outcome.status == "PASS":
                    notes.append(say("note.plugin", message=masked(verdict.root.message)[:200]))
            failed_modes = {mode for mode, status in outcome.modes.items() if status == "failed"}
            verdicts = [
                verdict
                for verdict in verdicts
                if hides_behind_pass(verdict)
                or verdict.cause == "precision_mismatch"
                or failed_modes & set(verdict.modes)
            ]
            for verdict in verdicts:
                verdict.reasoning.append(say("reason.despite_pass", status=outcome.status or ""))
        elif not verdicts or (outcome.status is None and _went_on_after(record, verdicts)):
            if record.read_whole or verdicts:
                last = unexplained_verdict(record, outcome, self._finder, self._reader)
                verdicts += [last] if all(known.cause != last.cause for known in verdicts) else []
        if verdicts and outcome.status and not outcome.status.upper().startswith(("PASS", *_COUNTED_AS_FAIL)):
            notes.append(say("note.counted_as_skip"))
        for verdict in verdicts:
            self._explain_kill(record, verdict)
        return verdicts

    def _file_verdicts(self, record: CaseRecord, outcome: Outcome) -> list[Verdict]:
        verdicts = plain_verdicts(record.events, self._reader)
        if verdicts and verdicts[0].weight < Weight.LIKELY and record.pids and self._run.plogs:
            failure = Failure(None, entries=[clue.event for clue in verdicts[0].clues])
            self._finder.join_plog(record, failure)
            if failure.plog:
                verdicts[:1] = plain_verdicts([*failure.entries, *failure.plog], self._reader)[:1] or verdicts[:1]
        if not record.is_ttk or any(verdict.weight >= Weight.SYMPTOM for verdict in verdicts):
            return verdicts
        # A piece of ttk's output without its headers.
        if outcome.wrong or (record.of_kind("difference") and not outcome.ttk_saw_no_failure):
            return [precision_verdict(record, outcome, next(iter(outcome.wrong), None))]
        if (outcome.status and not outcome.ttk_saw_no_failure and not verdicts) or (
            not outcome.status and record.of_kind("progress")
        ):
            return [unexplained_verdict(record, outcome, self._finder, self._reader)]
        return verdicts

    def _explain_kill(self, record: CaseRecord, verdict: Verdict) -> None:
        warnings = [w for w in self._remarks.get("ttk.memory-low", []) if (w.logged or "") <= (record.ended or "~")]
        if warnings and verdict.cause == "process_crash" and verdict.facts.get("signal") in ("SIGKILL", "-9"):
            verdict.cause, verdict.problem = "out_of_memory", "killed"
            verdict.probabilities = certain("out_of_memory", 0.9, "process_crash", "unknown")
            verdict.summary, verdict.advice = say("summary.killed_low_memory"), [say("advice.killed_low_memory")]
            verdict.reasoning.append(say("reason.killed_low_memory"))
            verdict.context.append(max(warnings, key=lambda warning: warning.logged or ""))

    def _status_without_failure(self, record: CaseRecord, outcome: Outcome, notes: list[Text]) -> Status:
        if outcome.status in SKIPS:
            notes += [say("note.no_output")] if outcome.status == "NONE" else []
            return "skipped"
        if outcome.status is None:
            return "passed"
        fell_back = any(w.case in (None, record.name) for w in self._remarks.get("ttk.cpu-fallback", []))
        backend = record.context.get("backend") or self._run.settings.get("backend") or ("cpu" if fell_back else "")
        if (
            backend == "cpu"
            or (outcome.cells and not outcome.compared)
            or (not outcome.cells and record.of_kind("result"))
        ):
            notes.append(say("note.cpu" if backend == "cpu" else "note.not_compared"))
            return "unverified"
        if "perf_status" in outcome.columns:
            notes.append(say("note.no_timing"))
        if "golden_shapes" in outcome.columns and "," in record.context.get("outputs", "").rstrip(",)]"):
            outputs, golden = literal(record.context["outputs"]), literal(outcome.columns["golden_shapes"].message)
            if isinstance(outputs, tuple | list) and isinstance(golden, tuple) and len(golden) < len(outputs):
                notes.append(say("note.surplus_outputs", golden=len(golden), outputs=len(outputs)))
        return "passed"

    def _is_negative(self, record: CaseRecord) -> bool:
        by_name = record.is_named and any(fnmatchcase(record.name, pattern) for pattern in self._negative_cases)
        return by_name or "expect_error" in record.context.get("remark", "").lower()


def _went_on_after(record: CaseRecord, verdicts: list[Verdict]) -> bool:
    """Whether a case without a verdict started more work after its last error."""
    errors = (clue.event.logged or "" for verdict in verdicts for clue in verdict.clues if clue.weight)
    last_error = max(errors, default="")
    return any(event.kind in ("phase", "inputs") and (event.logged or "") > last_error for event in record.events)


def _judge_negative(
    record: CaseRecord, outcome: Outcome, status: Status, verdicts: list[Verdict], notes: list[Text]
) -> tuple[Status, list[Verdict]]:
    # The golden may refuse the same arguments.
    on_device = [verdict for verdict in verdicts if verdict.cause != "golden_error"]
    accepted = outcome.compared or ("eager" in outcome.cells and not any("eager" in v.modes for v in on_device))
    if on_device and not accepted and all(verdict.cause in ARGUMENT_CAUSES for verdict in on_device):
        notes[:] = [say("note.rejected_as_expected", message=masked(on_device[0].root.message)[:200])]
        outcome.modes |= {mode: "failed" for verdict in on_device for mode in verdict.modes}
        return "expected_failure", []
    if status == "passed" and outcome.verdict:
        verdict = Verdict(
            "unknown",
            certain("unknown", 0.7, "argument_invalid", "case_invalid"),
            outcome.verdict,
            Weight.CAUSE,
            "accepted",
        )
        verdict.summary, verdict.advice = say("summary.accepted"), [say("advice.accepted")]
        verdict.problem = f"accepted {record.api}"
        return "failed", [verdict]
    return status, verdicts


def _modes(record: CaseRecord, outcome: Outcome, verdicts: list[Verdict]) -> dict[Mode, ModeStatus]:
    modes = dict(outcome.modes)
    if record.is_named and not outcome.cells:
        started = {event.mode for event in record.events if event.mode and event.kind == "phase"}
        modes |= {("eager" if mode == "aclnn" and record.route == "e2e" else mode): "unknown" for mode in started}
    for verdict in verdicts:
        for mode in list(verdict.modes):
            if verdict.cause == "case_invalid" and (mode in ("eager", "aclnn") or record.route != "e2e"):
                modes.pop(mode, None)  # the cell holds the refusal, but nothing ran
                verdict.modes.remove(mode)
            elif verdict.cause == "golden_error":
                modes[mode] = "unknown"
            elif verdict.cause != "precision_mismatch" and verdict.problem != "no verdict":
                modes[mode] = "failed"
    reached_graph = record.route == "e2e" and not modes.keys().isdisjoint(("aclgraph", "cst", "dyn"))
    if reached_graph and record.eager_runs_first and not outcome.cells:
        modes.setdefault("eager", "unknown")
    return {mode: modes[mode] for mode in MODES if mode in modes}


def _say_what_is_missing(record: CaseRecord, verdict: Verdict) -> None:
    gives_no_reason = verdict.weight <= Weight.HINT or (
        verdict.cause == "tiling_failed" and verdict.weight < Weight.LIKELY
    )
    is_token = verdict.root.in_cell and " " not in verdict.root.message and verdict.cause != "precision_mismatch"
    if verdict.missing or not (gives_no_reason or is_token):
        return
    plog = f"~/ascend/log/debug/plog/plog-{verdict.root.pid or next(iter(record.pids), '<pid>')}_*.log"
    key = "missing.exception" if is_token else "missing.reason" if record.is_named else "missing.reason_plain"
    verdict.missing.append(say(key, plog=plog))
