"""One cause seen in several modes or files is one verdict."""

from collections.abc import Sequence

from analyzer.diagnosis.clues import Weight
from analyzer.diagnosis.landmarks import hides_behind_pass
from analyzer.diagnosis.roots import Verdict
from analyzer.records.vocabulary import Cause, Mode

_SETUP: tuple[Cause, ...] = ("case_invalid", "golden_error")
# These never make a mode raise, so they cannot be what an unexplained error in it reports.
_QUIET: tuple[Cause, ...] = ("golden_error", "precision_mismatch", "nondeterminism")


def merged(verdicts: list[Verdict], run_order: Sequence[Mode]) -> list[Verdict]:
    """The independent verdicts, in order of occurrence."""
    kept: list[Verdict] = []
    for verdict in sorted(verdicts, key=lambda verdict: (-verdict.weight, verdict.root.in_cell)):
        if same := next((known for known in kept if _is_same_failure(known, verdict)), None):
            same.absorb(verdict)
        else:
            kept.append(verdict)
    kept.sort(key=lambda verdict: (_stage(verdict, run_order), verdicts.index(verdict)))
    # The usual order of stages only places those that a result table gave without a time.
    timed = iter(sorted(filter(_logged, kept), key=_logged))
    return [next(timed) if _logged(verdict) else verdict for verdict in kept]


def _logged(verdict: Verdict) -> str:
    return "" if verdict.root.in_cell else verdict.root.logged or ""


def _stage(verdict: Verdict, run_order: Sequence[Mode]) -> int:
    if verdict.cause in _SETUP and "Compar" not in (verdict.phase or ""):
        return -1
    if verdict.cause in (*_SETUP, "precision_mismatch"):  # comparison starts after every mode has run
        return len(run_order)
    is_last_word = verdict.cause in ("process_crash", "timeout")
    return min(map(run_order.index, verdict.modes), default=len(run_order) if is_last_word else 0)


def _is_same_failure(known: Verdict, weaker: Verdict) -> bool:
    if known.cause == weaker.cause and _repeats(known, weaker):
        return True
    either_modeless = not known.modes or not weaker.modes
    if weaker.weight < Weight.LIKELY and (either_modeless or set(weaker.modes) <= set(known.modes)):
        if weaker.cause == known.cause:
            return True
        if weaker.cause == "unknown":
            return not (weaker.modes and known.cause in _QUIET and not set(weaker.modes) <= set(known.modes))
        if weaker.cause == "process_crash":  # the same death, unless an earlier error was survived
            return _is_status_word(weaker) or any(clue.cause == "process_crash" for clue in known.clues)
    if either_modeless and weaker.root.in_cell and not known.root.in_cell:
        quoted = weaker.root.message[:80]
        return known.cause == weaker.cause or any(quoted in clue.event.message for clue in known.clues)
    return False


def _repeats(known: Verdict, weaker: Verdict) -> bool:
    """Of two verdicts with one cause."""
    if known.cause == "kernel_fault":  # the modes after a device fault fail on the same fault
        return hides_behind_pass(known) == hides_behind_pass(weaker)
    if _is_status_word(weaker) and known.cause != "unknown":
        return True
    subjects = {verdict.facts.get("api") or verdict.facts.get("op") for verdict in (known, weaker)} - {None}
    return known.problem == weaker.problem and len(subjects) < 2


def _is_status_word(verdict: Verdict) -> bool:
    return verdict.root.in_cell and " " not in verdict.root.message
