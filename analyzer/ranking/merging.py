"""One cause seen in several modes or files is one diagnosis."""

from collections.abc import Sequence

from analyzer.ranking.diagnosis import Depth, Diagnosis
from analyzer.records.vocabulary import Cause, Mode
from analyzer.signatures.ids import OUT_OF_BOUNDS

_SETUP: tuple[Cause, ...] = ("case_invalid", "golden_error")
# These never make a mode raise, so they cannot be what an unexplained error in it reports.
_QUIET: tuple[Cause, ...] = ("golden_error", "precision_mismatch", "nondeterminism")


def merged(diagnoses: list[Diagnosis], run_order: Sequence[Mode]) -> list[Diagnosis]:
    """The independent diagnoses, in order of occurrence."""
    if len({diagnosis.failure for diagnosis in diagnoses}) < 2:
        return diagnoses
    kept: list[Diagnosis] = []
    for diagnosis in sorted(
        diagnoses,
        key=lambda diagnosis: (
            -diagnosis.depth.value,
            diagnosis.cause == "unknown",
            not diagnosis.signature,
            diagnosis.root.quoted,
        ),
    ):
        if same := next((known for known in kept if _is_same_failure(known, diagnosis)), None):
            same.absorb(diagnosis)
        else:
            kept.append(diagnosis)
    kept.sort(key=lambda diagnosis: (_stage(diagnosis, run_order), diagnoses.index(diagnosis)))
    # The usual order of stages only places those that a result table gave without a time.
    timed = iter(sorted(filter(_logged, kept), key=_logged))
    return [next(timed) if _logged(diagnosis) else diagnosis for diagnosis in kept]


def _logged(diagnosis: Diagnosis) -> str:
    return "" if diagnosis.root.quoted or not diagnosis.failure else diagnosis.failure.time or ""


def _stage(diagnosis: Diagnosis, run_order: Sequence[Mode]) -> int:
    if diagnosis.cause in _SETUP and diagnosis.stage != "compare":
        return -1
    if diagnosis.cause in (*_SETUP, "precision_mismatch"):  # comparison starts after every mode has run
        return len(run_order)
    is_last_word = diagnosis.cause in ("process_crash", "timeout")
    return min(map(run_order.index, diagnosis.modes), default=len(run_order) if is_last_word else 0)


def _is_same_failure(known: Diagnosis, weaker: Diagnosis) -> bool:
    if known.cause == weaker.cause and _repeats(known, weaker):
        return True
    either_modeless = not known.modes or not weaker.modes
    if weaker.depth != Depth.REASON and (either_modeless or set(weaker.modes) <= set(known.modes)):
        if weaker.cause == known.cause:
            return True
        if weaker.cause == "unknown":
            return not (weaker.modes and known.cause in _QUIET and not set(weaker.modes) <= set(known.modes))
        if weaker.cause == "process_crash":  # the same death, unless an earlier error was survived
            return _is_status_word(weaker) or any(line.cause == "process_crash" for line in known.related)
    if either_modeless and weaker.root.quoted and not known.root.quoted:
        quoted = weaker.root.message[:80]
        return known.cause == weaker.cause or any(quoted in line.entry.message for line in known.related)
    return False


def _repeats(known: Diagnosis, weaker: Diagnosis) -> bool:
    """Of two diagnoses with one cause."""
    if known.cause == "kernel_fault":  # the modes after a device fault fail on the same fault
        return known.is_from(OUT_OF_BOUNDS) == weaker.is_from(OUT_OF_BOUNDS)
    if _is_status_word(weaker) and known.cause != "unknown":
        return True
    subjects = {diagnosis.facts.get("api") or diagnosis.facts.get("op") for diagnosis in (known, weaker)} - {None}
    return known.problem == weaker.problem and len(subjects) < 2


def _is_status_word(diagnosis: Diagnosis) -> bool:
    return diagnosis.root.quoted and " " not in diagnosis.root.message
