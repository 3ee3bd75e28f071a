"""Turns ttk's cases into tests: what really happened to each, which is not always what ttk says."""

from analyzer.harnesses.protocol import Inputs
from analyzer.harnesses.ttk.case import CaseRecord, RunRecord
from analyzer.harnesses.ttk.comparisons import comparison_of
from analyzer.harnesses.ttk.events import Event
from analyzer.harnesses.ttk.failures import FailureFinder, last_activity, mode_in, run_order
from analyzer.harnesses.ttk.phases import step_of
from analyzer.harnesses.ttk.results import SKIPS, Results, read_results
from analyzer.knowledge.operators import operator_in_case_name
from analyzer.records import lazy
from analyzer.records.entries import MESSAGE_KINDS
from analyzer.records.literals import literal
from analyzer.records.report import Run
from analyzer.records.tests import Failure, Layer, Test
from analyzer.records.vocabulary import GRAPH_MODES, Mode, ModeStatus, Route
from analyzer.records.wording import Text, say
from analyzer.signatures.ids import CPU_FALLBACK, MEMORY_LOW

_LAYERS: dict[Route | None, Layer] = {"aclnn": "aclnn", "kernel": "kernel", "geir": "graph"}
_COUNTED = ("PASS", "FAIL", "PROFILE_CRASH", "COMPILE_FAILURE", "TIMEOUT", "CRASHED AT", "ERROR:", "INVALID")
_EXPECTS_ERROR = lazy.pattern(r"(?ai)(?<!\w)expect_error(?!\w|\s*[=:]\s*(?:false|no|off|0)\b)")
# Cells of a mode that gave an output, although nothing was compared with it.
_GAVE_OUTPUT = ("SUPPRESSED", "GOLDEN_", "UNSUPPORTED")


def tests_of(run: RunRecord, inputs: Inputs) -> list[Test]:
    _describe_run(run, inputs.run)
    return list(map(_Converter(run, inputs).test, run.cases))


def _describe_run(record: RunRecord, run: Run) -> None:
    settings = record.settings
    run.flags = {f"--{name}": settings[name] for name in ("dl", "plugin") if name in settings}
    if "online" in settings:
        run.flags["-b"] = "false"
    run.table, run.soc = settings.get("table"), run.soc or settings.get("soc")


class _Converter:
    """Give it the cases in the order that they ran."""

    def __init__(self, run: RunRecord, inputs: Inputs) -> None:
        self._run, self._finder = run, FailureFinder(run, inputs)
        warnings: dict[str, list[Event]] = {MEMORY_LOW: [], CPU_FALLBACK: []}
        for warning in run.warnings:
            if (signature := inputs.library.winner(warning.message)) and signature.id in warnings:
                warnings[signature.id].append(warning)
        self._memory_warnings = sorted(warnings[MEMORY_LOW], key=lambda warning: warning.logged or "")
        self._fell_back_to_cpu = {warning.case for warning in warnings[CPU_FALLBACK]}  # None for the whole run

    def test(self, case: CaseRecord) -> Test:
        results = read_results(case)
        test = _described(case, results)
        if results.ttk_saw_no_failure:
            self._settle_pass(test, case, results)
        if case.is_named:
            test.failures = self._finder.failures(case, results)
            if not results.ttk_saw_no_failure:
                self._settle_failure(test, case, results)
        else:
            self._settle_fragment(test, case, results)
        if test.failures or test.fallback:
            self._add_circumstances(test, case, results)
        test.modes = _modes(test, case, results)
        return test

    def _settle_pass(self, test: Test, case: CaseRecord, results: Results) -> None:
        on_cpu = self._ran_on_cpu(case)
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
        if not case.read_whole:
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
        test.inputs = case.context.get("row", {})
        test.mode_lines, test.kernels = dict(results.cells), results.kernels
        test.input_lines = [*(case.of_kind("inputs") or case.of_kind("definition"))[:1]]
        test.input_lines += filter(None, [results.columns.get("golden_dtypes")])
        earlier = [each for each in self._memory_warnings if (each.logged or "") <= (case.ended or "~")]
        test.memory_warning = earlier[-1] if earlier else None
        if case.events and (last := last_activity(case)).kind in ("phase", "inputs"):
            test.last_step = step_of(last.phase, mode_in(case, last))

    def _ran_on_cpu(self, case: CaseRecord) -> bool:
        if backend := case.context.get("backend"):
            return bool(backend == "cpu")
        if case.route not in ("e2e", None):  # the other routes have no CPU backend
            return False
        return self._run.settings.get("backend") == "cpu" or not self._fell_back_to_cpu.isdisjoint((None, case.name))


def _described(case: CaseRecord, results: Results) -> Test:
    context = case.context
    keeps_worker = case.is_named and case.route not in ("kernel", "geir")  # there a fault ends the process
    gave_output = results.compared or any(cell.message.startswith(_GAVE_OUTPUT) for cell in results.cells.values())
    return Test(
        case.name,
        "ttk" if case.is_named or case.is_ttk else "plain",
        None,
        files=tuple(dict.fromkeys(event.file for event in case.events)) if case.is_named else (case.name,),
        was_read_whole=case.read_whole,
        identity=tuple(filter(None, map(_logged_fact, case.events))) if case.is_named else (),
        layer=_LAYERS.get(case.route, "framework") if case.is_named or case.is_ttk else None,
        api=case.api,
        operator=context.get("operator"),
        likely_operator=operator_in_case_name(case.name) if case.is_named else None,
        dtypes=context.get("dtypes"),
        shapes=context.get("shapes"),
        expects_rejection=bool(_EXPECTS_ERROR.search(context.get("remark", ""))),
        gave_output=gave_output,
        mode_order=run_order(case),
        status_line=results.status_line,
        status_text=results.status,
        route=case.route,
        soc=context.get("soc"),
        device=context.get("device"),
        started=case.started,
        ended=case.ended,
        pids=case.pids,
        workers=tuple(map(str, case.pids or case.quoted_pids)) if keeps_worker else (),
        used_device=results.compared,
    )


def _logged_fact(event: Event) -> str:
    """With these, a console is the same run with or without the files that repeat it."""
    if not event.logged:
        return ""
    if event.kind == "result" and event.data:
        return f"{event.case} {event.logged} {[cell.value for cell in event.data['cells'].values()]}"
    return f"{event.case} {event.logged} {event.message}" if event.level == "error" and not event.quoted else ""


def _went_on_after(case: CaseRecord, failures: list[Failure]) -> bool:
    """Whether a case without a verdict started more work after its last error."""
    if any(failure.step.phase == "validation" for failure in failures):
        return False  # a worker takes up a refused case only to write its row
    last_error = max((event.logged or "" for event in case.events if event.level == "error"), default="~")
    return any(event.kind in ("phase", "inputs") and (event.logged or "") > last_error for event in case.events)


def _surplus_outputs(case: CaseRecord, results: Results) -> list[Text]:
    indexes = case.context.get("outputs", "")
    if "golden_shapes" not in results.columns or "," not in indexes.rstrip(",)]"):
        return []
    outputs, golden = literal(indexes), literal(results.columns["golden_shapes"].message)
    if isinstance(outputs, tuple | list) and isinstance(golden, tuple) and len(golden) < len(outputs):
        return [say("note.surplus_outputs", golden=len(golden), outputs=len(outputs))]
    return []


def _modes(test: Test, case: CaseRecord, results: Results) -> dict[Mode, ModeStatus]:
    """Without a result, the modes that were begun."""
    if results.cells or not case.is_named:
        return results.modes
    begun = filter(None, (mode_in(case, event) for event in case.of_kind("phase")))
    modes: dict[Mode, ModeStatus] = dict.fromkeys(begun, "unknown")
    reached = [*modes, *(failure.step.mode for failure in test.failures)]
    if case.route == "e2e" and case.eager_runs_first and any(mode in GRAPH_MODES for mode in reached):
        modes.setdefault("eager", "unknown")
    return modes
