"""A case's real status and modes, which are not always what ttk says."""

from msgspec import Struct

from analyzer.cases.failures import mode_in
from analyzer.cases.metrics import literal
from analyzer.cases.outcome import SKIPS, Outcome
from analyzer.cases.record import CaseRecord
from analyzer.diagnosis.circumstances import GRAPH_MODES
from analyzer.diagnosis.landmarks import NO_VERDICT
from analyzer.diagnosis.roots import Verdict
from analyzer.records.vocabulary import MODES, Mode, ModeStatus, Status
from analyzer.records.wording import Text, say


class Ruling(Struct):
    status: Status = "failed"
    verdicts: list[Verdict] = []
    modes: dict[Mode, ModeStatus] = {}
    notes: list[Text] = []


def rule_without_failure(ruling: Ruling, record: CaseRecord, outcome: Outcome, ran_on_cpu: bool) -> None:
    ruling.status = "passed"
    if outcome.status is None:
        return
    if outcome.status in SKIPS:
        ruling.status = "skipped"
        ruling.notes += [say("note.no_output")] if outcome.status == "NONE" else []
    elif ran_on_cpu or (not outcome.compared and (outcome.cells or record.of_kind("result"))):
        ruling.status = "unverified"
        ruling.notes.append(say("note.cpu" if ran_on_cpu else "note.not_compared"))
    else:
        ruling.notes += [say("note.no_timing")] if "perf_status" in outcome.columns else []
        ruling.notes += _surplus_outputs(record, outcome)


def _surplus_outputs(record: CaseRecord, outcome: Outcome) -> list[Text]:
    indexes = record.context.get("outputs", "")
    if "golden_shapes" not in outcome.columns or "," not in indexes.rstrip(",)]"):
        return []
    outputs, golden = literal(indexes), literal(outcome.columns["golden_shapes"].message)
    if isinstance(outputs, tuple | list) and isinstance(golden, tuple) and len(golden) < len(outputs):
        return [say("note.surplus_outputs", golden=len(golden), outputs=len(outputs))]
    return []


def settle_modes(ruling: Ruling, record: CaseRecord, outcome: Outcome) -> None:
    """The cells' word on each mode, corrected by what the errors show."""
    modes = dict(outcome.modes)
    if record.is_named and not outcome.cells:
        started = (mode_in(record, event) for event in record.of_kind("phase"))
        modes |= {mode: "unknown" for mode in started if mode}
    for verdict in ruling.verdicts:
        for mode in list(verdict.modes):
            if verdict.cause == "case_invalid" and not (record.route == "e2e" and mode in GRAPH_MODES):
                modes.pop(mode, None)  # the cell holds the refusal, but nothing ran
                verdict.modes.remove(mode)
            elif verdict.cause == "golden_error":
                modes[mode] = "unknown"
            elif verdict.cause != "precision_mismatch" and verdict.problem != NO_VERDICT:
                modes[mode] = "failed"
    reached_graph = record.route == "e2e" and not modes.keys().isdisjoint(GRAPH_MODES)
    if reached_graph and record.eager_runs_first and not outcome.cells:
        modes.setdefault("eager", "unknown")
    ruling.modes = {mode: modes[mode] for mode in MODES if mode in modes}
