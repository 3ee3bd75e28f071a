"""The steps that every route shares: inputs, golden, determinism and comparison."""

import hashlib
import math

from tests.ttk_builder.process import Stopped
from tests.ttk_builder.spec import Differs, Raises, WrongValues

_TOLERANCE = {"standard": "mix_tolerance", "rtol": 0.001953125, "atol": 0.001953125}


def generate_inputs(worker, phase, message):
    """Whether there are inputs."""
    worker.enter(phase)
    if worker.case.escapes:
        raise Stopped(worker.meet(worker.case.escapes, on_device=False))
    if worker.case.inputs:
        worker.log_exception("worker.py:402", message, worker.meet(worker.case.inputs, on_device=False))
    return not worker.case.inputs


def generate_golden(worker, phase):
    """The placeholder that stands for the golden, if there is no real one."""
    worker.enter(phase)
    golden = worker.case.golden
    if isinstance(golden, Raises):
        worker.log_exception("invoke.py:88", "Golden generation failure", worker.meet(golden, on_device=False))
        return "GOLDEN_FAILURE"
    if golden == "UNSUPPORTED":
        why = f"{worker.run.api_of(worker.case)} is NPU-only (no CPU kernel)"
        advice = "provide a custom plugin via --plugin or specify golden_api in CSV"
        worker.log("WARNING", "golden.py:131", f"[golden] {why}; {advice}")
    return golden


def acquire_device(worker, locks):
    worker.enter("OnAcquireLock")
    worker.clock = max(worker.clock, locks.get(worker.device, 0))


def md5(worker, repeat=0):
    return hashlib.md5(f"{worker.name} {repeat}".encode()).hexdigest()


def check_determinism(worker, outcome, prefix, source):
    if isinstance(outcome, Differs):
        sums = [md5(worker, repeat) for repeat in range(3)]
        worker.log("ERROR", source, f"{prefix}MD5 mismatch across 3 runs: {sums}")


def deterministic_status(run, outcomes):
    if any(isinstance(outcome, Differs) for outcome in outcomes):
        return "FAIL"
    return "PASS" if run.dl else None


def microseconds(worker, topic):
    return f"{1 + worker.number(topic) % 9000 / 1000:.3f}"


def difference_lines(outcome):
    lines = []
    for rank, (index, expected, actual) in enumerate(outcome.differences[:100]):
        relative = (actual - expected) / expected if expected else math.inf
        shown = [f"{value:.18f}" if isinstance(value, float) else str(value) for value in (expected, actual)]
        if isinstance(expected, float):
            shown = [value.ljust(14, ":") for value in shown]
        lines.append(
            f"Index: {rank:03} RealIndex: {index:06} Expected: {shown[0]} Actual: {shown[1]} Diff: {relative::<14.6f}"
        )
    return lines


def _metrics(outcome):
    if not isinstance(outcome, WrongValues):
        ratio, error, verdict = float(outcome.precision.rstrip("%")) / 100, 0.0, {"pass": True}
    elif outcome.metrics is not None:
        return {0: outcome.metrics}
    elif " vs " in outcome.precision:
        return {}
    else:
        ratio = float(outcome.precision.rstrip("%")) / 100
        errors = [abs(actual - expected) for _, expected, actual in outcome.differences]
        error = max(errors, default=0.0) if all(map(math.isfinite, errors)) else None
        exceeded = [f"matched_ratio({ratio:.4f}<0.99)"] * (ratio < 0.99)
        exceeded += [f"max_abs_error({error:.2e}>1.00e-01)"] if error and error > 0.1 else []
        reason = "NaN/Inf mismatch" if error is None else f"threshold exceeded: {', '.join(exceeded)}"
        verdict = {"pass": False, "reason": reason}
    figures = {"matched_ratio": ratio, "required_matched_ratio": 0.99, "max_abs_error": error}
    return {0: _TOLERANCE | figures | {"max_abs_error_limit": 0.1} | verdict}


class Comparisons:
    """The precision cell, metrics and verdict of each mode of one case."""

    def __init__(self, worker, golden):
        self.worker, self.golden = worker, golden
        self.cells, self.metrics, self.passed = {}, {}, {}
        self.text = ""

    def fail(self, mode, cell):
        self.cells[mode], self.passed[mode] = cell, False

    def compare(self, mode, outcome, heading):
        wrong = isinstance(outcome, WrongValues)
        cell = self.cells[mode] = self.golden or outcome.precision
        lines = [f"Output 0 Precision is {cell}"]
        if self.golden == "SUPPRESSED":
            lines[0] += " (golden disabled)"
        elif self.golden:
            lines[0] += " (golden sentinel)"
            self.passed[mode] = False
        else:
            self.passed[mode], self.metrics[mode] = not wrong, _metrics(outcome)
            if " vs " in cell:
                lines = [f"Output 0 size is different with golden size: {cell}"]
            elif wrong and (differences := difference_lines(outcome)):
                lines += [f"Output 0 Compare Difference length {len(differences)} (worst-first by error)", *differences]
        text = "\n".join(["", heading, *lines, ""])
        self.text += text
        self.worker.log("COMPARE", "compare.py:118", text)

    def status(self, passes=all):
        if not self.passed:
            return "SKIP"
        return "PASS" if passes(self.passed.values()) else "FAIL"
