"""One cause seen in several modes, files or incidents is one diagnosis."""

from collections.abc import Sequence

from analyzer.ranking.diagnosis import Depth, Diagnosis, ended_a_program
from analyzer.ranking.incidents import is_verdict
from analyzer.records.vocabulary import SETUP_CAUSES, Cause, Mode
from analyzer.signatures.ids import OUT_OF_BOUNDS

COMPARED = 50  # a diagnosis is compared with this many others, and with any of the same problem
SURE = 0.8

# After any failure, other processes wait, lose their peers and die.
_AFTERMATH: tuple[Cause, ...] = ("timeout", "communication", "process_crash", "device_unavailable", "unknown")
# After these, nothing that the process says can be trusted.
_FATAL: tuple[Cause, ...] = ("kernel_fault", "device_unavailable")
# These never make a mode raise, so they cannot be what an unexplained error in it reports.
_QUIET: tuple[Cause, ...] = ("golden_error", "precision_mismatch", "nondeterminism")


def merged(diagnoses: list[Diagnosis], run_order: Sequence[Mode]) -> list[Diagnosis]:
    """The independent diagnoses, in order of occurrence."""
    if len(diagnoses) < 2:
        return diagnoses
    places = {diagnosis: float(place) for place, diagnosis in enumerate(diagnoses)}
    firsts = {diagnosis.failure: diagnosis for diagnosis in diagnoses[::-1]}
    later = [diagnosis for diagnosis in diagnoses if firsts[diagnosis.failure] is not diagnosis]
    kept: list[Diagnosis] = []
    by_problem: dict[tuple[Cause, str, str | None], Diagnosis] = {}
    for diagnosis in [*sorted(firsts.values(), key=lambda each: (*_weakness(each), places[each])), *later]:
        key = diagnosis.cause, diagnosis.problem, _subject(diagnosis)
        alike = (known for known in kept[:COMPARED] if _is_same_failure(known, diagnosis))
        if same := by_problem.get(key) or next(alike, None):
            same.absorb(diagnosis)
        elif firsts[diagnosis.failure] is diagnosis or _is_independent(diagnosis, kept[-1]):
            kept.append(by_problem.setdefault(key, diagnosis))
        elif diagnosis.depth == Depth.WRAPPER:
            kept[-1].absorb(diagnosis)
    for diagnosis in kept:  # the ranker's choice leads its log, unless another test had already failed
        first = firsts[diagnosis.failure]
        if diagnosis.root.line < first.root.line and any(is_verdict(line.entry) for line in diagnosis.related):
            places[diagnosis] = places[first] - 1 + diagnosis.root.line / first.root.line
    kept.sort(key=lambda diagnosis: (_stage(diagnosis, run_order), places[diagnosis]))
    # The usual order of stages only places those that a result table gave without a time.
    timed = iter(sorted(filter(_logged, kept), key=_logged))
    return [next(timed) if _logged(diagnosis) else diagnosis for diagnosis in kept]


def _weakness(diagnosis: Diagnosis) -> tuple[int, bool, bool, bool]:
    return -diagnosis.depth.value, diagnosis.cause == "unknown", not diagnosis.signature, diagnosis.root.quoted


def _is_independent(other: Diagnosis, previous: Diagnosis) -> bool:
    """Of a further incident in a log."""
    if previous.cause in _FATAL and other.root.line > previous.root.line:
        return False
    if other.cause == "kernel_fault":
        return other.depth != Depth.WRAPPER and other.signature is not None
    if other.depth != Depth.REASON or not (other.root.level or (other.signature and not other.signature.is_broad)):
        return False
    if other.cause in _AFTERMATH:
        return other.cause == "unknown" and ended_a_program(other.root)
    return other.signature is not None or other.probabilities[other.cause] >= SURE or ended_a_program(other.root)


def _is_exact(diagnosis: Diagnosis) -> bool:
    return diagnosis.signature is not None and diagnosis.depth == Depth.REASON


def _subject(diagnosis: Diagnosis) -> str | None:
    return diagnosis.facts.get("api") or diagnosis.facts.get("op")


def _logged(diagnosis: Diagnosis) -> str:
    return "" if diagnosis.root.quoted or not diagnosis.failure else diagnosis.failure.time or ""


def _stage(diagnosis: Diagnosis, run_order: Sequence[Mode]) -> int:
    if diagnosis.failure and diagnosis.failure.is_whole_log:
        return 0
    if diagnosis.cause in SETUP_CAUSES and diagnosis.stage != "compare":
        return -1
    if diagnosis.cause in (*SETUP_CAUSES, "precision_mismatch"):  # comparison starts after every mode has run
        return len(run_order)
    is_last_word = diagnosis.cause in ("process_crash", "timeout")
    return min(map(run_order.index, diagnosis.modes), default=len(run_order) if is_last_word else 0)


def _is_same_failure(known: Diagnosis, weaker: Diagnosis) -> bool:
    if known.cause == weaker.cause and _repeats(known, weaker):
        return True
    if known.failure is weaker.failure:
        return False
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
    if len({_subject(known), _subject(weaker)} - {None}) > 1:
        return False
    if known.failure is not weaker.failure or known.problem == weaker.problem:
        return known.problem == weaker.problem
    # The layers and processes of one program report one failure in different words.
    return not all(_is_exact(each) or ended_a_program(each.root) for each in (known, weaker))


def _is_status_word(diagnosis: Diagnosis) -> bool:
    return diagnosis.root.quoted and " " not in diagnosis.root.message
