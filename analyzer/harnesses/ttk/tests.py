"""Turns ttk's cases into tests: what really happened to each, which is not always what ttk says."""

from itertools import chain
from zlib import crc32

from analyzer.harnesses.protocol import Inputs
from analyzer.harnesses.ttk.case import CaseRecord
from analyzer.harnesses.ttk.comparisons import comparison_of
from analyzer.harnesses.ttk.events import Event, Verdict
from analyzer.harnesses.ttk.failures import FailureFinder, last_activity, mode_in, run_order
from analyzer.harnesses.ttk.likeness import traits_of
from analyzer.harnesses.ttk.phases import step_of
from analyzer.harnesses.ttk.results import SKIPS, Results, ResultsReader
from analyzer.harnesses.ttk.runs import TtkRun
from analyzer.harnesses.ttk.selections import Selection
from analyzer.knowledge.operators import operator_in_case_name
from analyzer.records import lazy
from analyzer.records.attempts import RAN_ONCE
from analyzer.records.entries import MESSAGE_KINDS
from analyzer.records.literals import literal
from analyzer.records.tests import Failure, Layer, Test
from analyzer.records.vocabulary import GRAPH_MODES, Mode, ModeStatus, Route
from analyzer.records.wording import Text, say
from analyzer.signatures.ids import CPU_FALLBACK, MEMORY_LOW

_LAYERS: dict[Route | None, Layer] = {"aclnn": "aclnn", "kernel": "kernel", "geir": "graph"}
_COUNTED = ("PASS", "FAIL", "PROFILE_CRASH", "COMPILE_FAILURE", "TIMEOUT", "CRASHED AT", "ERROR:", "INVALID")
_EXPECTS_ERROR = lazy.pattern(r"(?ai)(?<!\w)expect_error(?!\w|\s*[=:]\s*(?:false|no|off|0)\b)")
# Cells of a mode that gave an output, although nothing was compared with it.
_GAVE_OUTPUT = ("SUPPRESSED", "GOLDEN_", "UNSUPPORTED")


class Converter:
    """Give it one run's cases, in the order that they ran."""

    def __init__(self, run: TtkRun, cases: list[CaseRecord], inputs: Inputs) -> None:
        self._run, self._finder, self._results = run, FailureFinder(cases, inputs), ResultsReader()
        # Pids tell workers apart only on one machine, and a container gives each run the same.
        self._machine = f"{run.folder} {run.first if run.consoles else ''}"
        warnings: dict[str, list[Event]] = {MEMORY_LOW: [], CPU_FALLBACK: []}
        for warning in chain(run.unnamed, *run.cases.values()):
            signature = warning.level == "warning" and warning.logged and inputs.library.winner(warning.message)
            if signature and signature.id in warnings:
                warnings[signature.id].append(warning)
        self._memory_warnings = sorted(warnings[MEMORY_LOW], key=lambda warning: warning.logged or "")
        self._fell_back_to_cpu = {warning.case for warning in warnings[CPU_FALLBACK]}  # None for the whole run

    def test(self, case: CaseRecord) -> tuple[Test, Selection | None]:
        results = self._results.of(case)
        test = _described(case, results)
        test.soc = self._run.fact("soc") or test.soc
        if not case.is_whole_log and case.route not in ("kernel", "geir"):  # there a fault ends the process
            test.workers = tuple([f"{self._machine} {pid}" for pid in case.pids or case.quoted_pids])
        if results.ran_once:
            test.traits[RAN_ONCE] = "yes"
        if results.ttk_saw_no_failure:
            self._settle_pass(test, case, results)
        if case.is_whole_log:
            self._settle_fragment(test, case, results)
        else:
            test.failures = self._finder.failures(case, results)
            if not results.ttk_saw_no_failure:
                self._settle_failure(test, case, results)
        if test.failures or test.fallback:
            self._add_circumstances(test, case, results)
        if case.failed_rounds:
            test.notes.append(say("ttk.rounds", failed=case.failed_rounds, rounds=case.rounds))
        test.modes = _modes(test, case, results)
        selection = _selection(case, results)
        if selection and not self._fell_back_to_cpu:
            selection.was_sent_to_cpu = (case.inputs.backend or self._run.fact("backend")) == "cpu"
        return test, selection

    def _settle_pass(self, test: Test, case: CaseRecord, results: Results) -> None:
        on_cpu = self._ran_on_cpu(case, results)
        if results.status in SKIPS:
            test.status = "skipped"
            test.notes += [say("note.no_output")] if results.status == "NONE" else []
        elif on_cpu or (not results.compared and (results.cells or case.of_kind("result"))):
            test.status = "unverified"
            test.notes.append(say("note.cpu" if on_cpu else "note.not_compared"))
        else:
            test.status = "passed"
            test.notes += [say("note.no_timing")] if "perf_status" in results.columns else []
            test.notes += _surplus_outputs(case, results)

    def _settle_failure(self, test: Test, case: CaseRecord, results: Results) -> None:
        if not case.was_read_whole:
            return
        test.status, ending = "failed", self._finder.ending(case, results)
        if results.status is None and _went_on_after(case, test.failures):
            test.failures.append(ending)
        else:
            test.fallback = ending
        if results.status and not results.status.upper().startswith(_COUNTED):
            test.notes.append(say("note.counted_as_skip"))

    def _settle_fragment(self, test: Test, case: CaseRecord, results: Results) -> None:
        """A log of the run itself, or a piece of ttk's output without its headers."""
        messages = [event for event in case.events if event.kind in MESSAGE_KINDS]
        test.failures = [Failure(entries=list(messages), has_golden=True, is_whole_log=True)]
        if results.wrong or (case.of_kind("difference") and not results.ttk_saw_no_failure):
            mode = next(iter(results.wrong), None)
            test.status = "failed"
            test.fallback = Failure(step=step_of(None, mode), comparison=comparison_of(case, results, mode))
        elif not results.ttk_saw_no_failure and (results.status or case.of_kind("progress")):
            test.status, test.fallback = "failed", self._finder.ending(case, results)

    def _add_circumstances(self, test: Test, case: CaseRecord, results: Results) -> None:
        test.inputs = case.definition.row.cells() if case.definition and case.definition.row else {}
        test.mode_lines, test.kernels = dict(results.cells), list(results.kernels)
        test.input_lines = [*(case.of_kind("inputs") or case.of_kind("definition") or filter(None, [case.definition]))][
            :1
        ]
        test.input_lines += filter(None, [results.columns.get("golden_dtypes")])
        earlier = [each for each in self._memory_warnings if (each.logged or "") <= (case.ended or "~")]
        test.memory_warning = earlier[-1] if earlier else None
        if case.events and (last := last_activity(case)).kind in ("phase", "inputs"):
            test.last_step = step_of(last.phase, mode_in(case, last))

    def _ran_on_cpu(self, case: CaseRecord, results: Results) -> bool:
        if backend := case.inputs.backend or self._run.fact("backend"):
            return backend == "cpu"
        if case.route not in ("e2e", None):  # the other routes have no CPU backend
            return False
        return results.ran_on_cpu or not self._fell_back_to_cpu.isdisjoint((None, case.name))


def _described(case: CaseRecord, results: Results) -> Test:
    inputs, has_name = case.inputs, not case.is_whole_log
    gave_output = results.compared or any(cell.message.startswith(_GAVE_OUTPUT) for cell in results.cells.values())
    return Test(
        case.name,
        "ttk" if case.shows_ttk_output else "plain",
        None,
        files=tuple({event.file: None for event in case.events}) if has_name else (case.name,),
        was_read_whole=case.was_read_whole,
        identity=_identity(case) if has_name else (),
        layer=_LAYERS.get(case.route, "framework") if case.shows_ttk_output else None,
        api=case.api,
        operator=case.operator,
        likely_operator=operator_in_case_name(case.name) if has_name else None,
        dtypes=inputs.dtypes,
        shapes=inputs.shapes,
        traits=traits_of(inputs, results.kernels, case.name),
        expects_rejection=bool(inputs.remark and _EXPECTS_ERROR.search(inputs.remark)),
        gave_output=gave_output,
        mode_order=run_order(case),
        status_line=results.status_line,
        status_text=results.status,
        route=case.route,
        soc=inputs.soc,
        device=inputs.device,
        started=case.started,
        ended=case.ended,
        pids=case.pids,
        used_device=results.compared,
    )


def _selection(case: CaseRecord, results: Results) -> Selection | None:
    if case.is_whole_log or not case.route:
        return None
    selection = Selection(case.name, case.route, case.api, None, case.definition, case.rounds)
    shows_kernels = case.route == "kernel" and case.of_kind("inputs")
    selection.binary = case.inputs.binary or ("true" if results.is_binary or shows_kernels else None)
    selection.eager_was_off = results.eager_was_off
    selection.is_older = case.is_older or results.eager_gave_way
    selection.is_multi_device = case.route == "e2e" and any(event.mode == "aclnn" for event in case.events)
    return selection


def _identity(case: CaseRecord) -> tuple[str, ...]:
    """With it, a console is the same run with or without the files that repeat it."""
    facts = set()
    for event in case.events:
        if event.kind == "result" and event.logged and isinstance(event, Verdict):
            facts.add(" ".join([event.logged, *[cell.value for cell in event.result.cells.values()]]))
        elif event.level == "error" and event.message and event.logged and not event.quoted:
            facts.add(f"{event.logged} {event.message}")
    return (f"{case.name} {crc32('|'.join(sorted(facts)).encode(errors='replace'))}",) if facts else ()


def _went_on_after(case: CaseRecord, failures: list[Failure]) -> bool:
    """Whether a case without a verdict started more work after its last error."""
    if any(failure.step.phase == "validation" for failure in failures):
        return False  # a worker takes up a refused case only to write its row
    last_error = max((event.logged or "" for event in case.events if event.level == "error"), default="~")
    return any(event.kind in ("phase", "inputs") and (event.logged or "") > last_error for event in case.events)


def _surplus_outputs(case: CaseRecord, results: Results) -> list[Text]:
    indexes = case.inputs.outputs or ""
    if "golden_shapes" not in results.columns or "," not in indexes.rstrip(",)]"):
        return []
    outputs, golden = literal(indexes), literal(results.columns["golden_shapes"].message)
    if isinstance(outputs, tuple | list) and isinstance(golden, tuple) and len(golden) < len(outputs):
        return [say("note.surplus_outputs", golden=len(golden), outputs=len(outputs))]
    return []


def _modes(test: Test, case: CaseRecord, results: Results) -> dict[Mode, ModeStatus]:
    """Without a result, the modes that were begun."""
    if any(failure.step.phase == "validation" for failure in test.failures):
        return {}  # a cell holds the refusal, but nothing ran
    if results.cells or case.is_whole_log:
        return results.modes
    begun = filter(None, (mode_in(case, event) for event in case.of_kind("phase")))
    modes: dict[Mode, ModeStatus] = dict.fromkeys(begun, "unknown")
    reached = [*modes, *(failure.step.mode for failure in test.failures)]
    if case.route == "e2e" and case.eager_runs_first and any(mode in GRAPH_MODES for mode in reached):
        modes.setdefault("eager", "unknown")
    return modes
