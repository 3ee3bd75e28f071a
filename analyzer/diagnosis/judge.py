"""Decides what really happened to each case."""

from collections.abc import Sequence
from typing import NamedTuple

from analyzer.cases.failures import Failure, FailureFinder
from analyzer.cases.outcome import Outcome, read_outcome
from analyzer.cases.record import CaseRecord, RunRecord
from analyzer.diagnosis.blame import KILLED
from analyzer.diagnosis.cascades import Bearing, bearing_of
from analyzer.diagnosis.circumstances import Circumstances
from analyzer.diagnosis.clues import Reader, Weight
from analyzer.diagnosis.confidence import certain
from analyzer.diagnosis.facts import complete_facts, masked
from analyzer.diagnosis.findings import FindingWriter
from analyzer.diagnosis.landmarks import CPU_FALLBACK, MEMORY_LOW, PLUGIN_NOT_LOADED, is_from
from analyzer.diagnosis.negative import is_negative, judge_negative
from analyzer.diagnosis.operators import operator_name
from analyzer.diagnosis.plain import plain_verdicts
from analyzer.diagnosis.precision import precision_verdict
from analyzer.diagnosis.roots import Verdict
from analyzer.diagnosis.status import Ruling, rule_without_failure, settle_modes
from analyzer.diagnosis.ttk_verdicts import failures_to_judge, rule_on_ttk_case
from analyzer.diagnosis.unexplained import unexplained_verdict
from analyzer.records.events import MAX_TEXT, Event
from analyzer.records.report import Case, Finding
from analyzer.records.wording import LANGS, say


class Dossier(NamedTuple):
    record: CaseRecord
    outcome: Outcome
    failures: list[Failure] | None  # of a ttk case in which something went wrong


class Judgement(NamedTuple):
    case: Case | None  # None for a log that shows no failure but was not read to its end
    bearings: list[Bearing]  # one for each finding
    device_worked: bool


class Judge:
    """Judges each case by itself. Only the dossiers must be made in the order that the cases ran."""

    def __init__(self, run: RunRecord, reader: Reader, writer: FindingWriter, negative_cases: Sequence[str]) -> None:
        self._run, self._reader, self._writer, self._negative_cases = run, reader, writer, negative_cases
        self._finder = FailureFinder(run)
        remarks: dict[str, list[Event]] = {MEMORY_LOW: [], CPU_FALLBACK: []}
        for warning in run.warnings:
            if (signature := reader.meaning(warning).signature) and signature.id in remarks:
                remarks[signature.id].append(warning)
        self._memory_warnings = sorted(remarks[MEMORY_LOW], key=lambda warning: warning.logged or "")
        self._fell_back_to_cpu = {warning.case for warning in remarks[CPU_FALLBACK]}  # None for the whole run

    def dossier(self, record: CaseRecord) -> Dossier:
        outcome = read_outcome(record) if record.is_ttk else Outcome()
        return Dossier(record, outcome, failures_to_judge(record, outcome, self._finder) if record.is_named else None)

    def judgement(self, dossier: Dossier) -> Judgement:
        record, outcome, failures = dossier
        if failures is not None:
            ruling = rule_on_ttk_case(record, outcome, failures, self._finder, self._reader)
        else:
            ruling = Ruling(verdicts=[] if record.is_named else self._file_verdicts(record, outcome))
        if not ruling.verdicts:
            if not record.read_whole:
                return Judgement(None, [], False)
            rule_without_failure(ruling, record, outcome, self._ran_on_cpu(record))
        for verdict in ruling.verdicts:
            self._explain_kill(record, verdict)
            complete_facts(verdict)
        settle_modes(ruling, record, outcome)
        if is_negative(record, self._negative_cases):
            judge_negative(ruling, record, outcome)
        circumstances = _circumstances(record, outcome, ruling) if ruling.verdicts else []
        case = _case(record, outcome, ruling, list(map(self._writer.write, circumstances)))
        return Judgement(case, list(map(bearing_of, circumstances)), outcome.compared)

    def _file_verdicts(self, record: CaseRecord, outcome: Outcome) -> list[Verdict]:
        verdicts = plain_verdicts(record.events, self._reader)
        if verdicts and verdicts[0].weight < Weight.LIKELY and record.pids:
            failure = Failure(None, entries=[clue.event for clue in verdicts[0].clues])
            self._finder.join_plog(record, failure)
            if failure.plog:
                verdicts[:1] = plain_verdicts([*failure.entries, *failure.plog], self._reader)[:1] or verdicts[:1]
        if not record.is_ttk or any(verdict.weight >= Weight.SYMPTOM for verdict in verdicts):
            return verdicts
        # A piece of ttk's output without its headers.
        if outcome.wrong or (record.of_kind("difference") and not outcome.ttk_saw_no_failure):
            return [precision_verdict(record, outcome, next(iter(outcome.wrong), None))]
        fails_unexplained = outcome.status and not outcome.ttk_saw_no_failure and not verdicts
        still_running = not outcome.status and record.of_kind("progress")
        if fails_unexplained or still_running:
            return [unexplained_verdict(record, outcome, self._finder, self._reader)]
        return verdicts

    def _explain_kill(self, record: CaseRecord, verdict: Verdict) -> None:
        if verdict.cause != "process_crash" or verdict.facts.get("signal") not in KILLED:
            return
        if earlier := [each for each in self._memory_warnings if (each.logged or "") <= (record.ended or "~")]:
            verdict.cause, verdict.problem = "out_of_memory", "killed"
            verdict.probabilities = certain("out_of_memory", 0.9, "process_crash", "unknown")
            verdict.summary, verdict.advice = say("summary.killed_low_memory"), [say("advice.killed_low_memory")]
            verdict.reasoning.append(say("reason.killed_low_memory"))
            verdict.context.append(earlier[-1])

    def _ran_on_cpu(self, record: CaseRecord) -> bool:
        if backend := record.context.get("backend"):
            return bool(backend == "cpu")
        if record.route not in ("e2e", None):  # the other routes have no CPU backend
            return False
        return self._run.settings.get("backend") == "cpu" or not self._fell_back_to_cpu.isdisjoint((None, record.name))


def _circumstances(record: CaseRecord, outcome: Outcome, ruling: Ruling) -> list[Circumstances]:
    eager_ran = ruling.modes.get("eager", "failed") != "failed" or "eager" in outcome.wrong
    golden_replaced = any(is_from(verdict, PLUGIN_NOT_LOADED) for verdict in ruling.verdicts)
    return [Circumstances(record, outcome, verdict, eager_ran, golden_replaced) for verdict in ruling.verdicts]


def _case(record: CaseRecord, outcome: Outcome, ruling: Ruling, findings: list[Finding]) -> Case:
    context = record.context
    return Case(
        name=record.name,
        api=record.api,
        operator=context.get("operator") or (operator_name(record.api) if record.api else None),
        status=ruling.status,
        modes=ruling.modes,
        findings=findings,
        route=record.route,
        ttk_status=outcome.status and masked(outcome.status.partition("\n")[0][:200]),
        notes={lang: [note[lang] for note in ruling.notes] for lang in LANGS} if ruling.notes else {},
        dtypes=context.get("dtypes", "")[:MAX_TEXT] or None,
        shapes=context.get("shapes", "")[:MAX_TEXT] or None,
        device=context.get("device"),
        started=record.started,
        inputs={column: masked(value) for column, value in context.get("row", {}).items()} if findings else {},
    )
