"""When two results are of the same case, and which of them stands."""

from typing import Final

from analyzer.records.products import is_same_product
from analyzer.records.report import Case, Finding
from analyzer.records.vocabulary import Cause, Status

LATEST_RERUN = 18 * 3600  # seconds after a night's start; what comes later is the next night
RAN_ONCE = "ran_once"  # the trait of a case of which no repeated runs were compared
CHOICES: Final = ("tiling_key", "block_dim", "kernel", "fusion")  # the traits that say how the inputs were run

# A pass after one of these shows that somebody mended it, not that the case is flaky.
_MENDED: tuple[Cause, ...] = ("install_incomplete", "version_skew", "case_invalid")
_TRANSIENT: tuple[Cause, ...] = ("process_crash", "timeout", "device_unavailable", "out_of_memory", "communication")
_WORST_FIRST: tuple[Status, ...] = ("failed", "unverified", "expected_failure", "passed", "skipped")


def is_rerun_name(name: str) -> bool:
    return "rerun" in name.lower() or "重跑" in name


def differences(one: Case, other: Case) -> dict[str, str]:
    """What shows the first to be another case than its namesake. What is not known of both does not count."""
    pairs = {"route": (one.route, other.route), "api": (one.api, other.api)}
    pairs |= {} if is_same_product(one.soc, other.soc) else {"soc": (one.soc, other.soc)}
    pairs |= {name: (own, other.traits.get(name)) for name, own in one.traits.items() if name not in CHOICES}
    return {name: own for name, (own, others) in pairs.items() if own and others and own != others}


def _is_innocent(case: Case, finding: Finding) -> bool:
    return bool(finding.caused_by) or (case.unfinished and finding.cause == "unknown")


def needs_only_rerun(case: Case) -> bool:
    return (
        case.status == "failed"
        and not case.failed_again
        and all(
            _is_innocent(case, finding) or finding.cause in _TRANSIENT or finding.category == "hardware"
            for finding in case.findings
        )
    )


def _own_findings(case: Case) -> list[Finding]:
    return [finding for finding in case.findings if not _is_innocent(case, finding)]


def worse(one: Case, other: Case) -> Case:
    """Of two attempts whose order is not known."""
    return min(one, other, key=lambda case: (_WORST_FIRST.index(case.status), not _own_findings(case)))


def after_rerun(earlier: Case, later: Case) -> Case:
    """One of the two, changed to hold what both show."""
    own = _own_findings(earlier)
    if later.status == "skipped":
        return earlier
    if earlier.status != "failed":
        return earlier if earlier.flaky and later.status != "failed" else later
    failed_modes = {mode for mode, status in earlier.modes.items() if status == "failed"}
    left_out = failed_modes - later.modes.keys() if later.modes else set()
    if later.status == "failed":
        if own and not _own_findings(later):
            return earlier
        known = {finding.fingerprint for finding in later.findings}
        later.failed_again = any(each.fingerprint in known for each in own)
        later.findings += [each for each in own if each.fingerprint not in known and left_out & set(each.modes)]
        later.modes = {mode: status for mode, status in earlier.modes.items() if own} | later.modes
        return later
    is_unchecked = RAN_ONCE in later.traits and any(finding.cause == "nondeterminism" for finding in own)
    if left_out or is_unchecked or (own and later.status == "unverified"):
        return earlier
    if any(finding.cause not in _MENDED for finding in own):
        earlier.status, earlier.flaky, earlier.findings, earlier.unfinished = later.status, True, own, False
        earlier.modes, earlier.ttk_status = earlier.modes | later.modes, later.ttk_status
        return earlier
    return later
