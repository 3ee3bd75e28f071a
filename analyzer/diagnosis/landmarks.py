"""The few signatures and problems that a rule of the diagnosis knows by name."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from analyzer.diagnosis.roots import Verdict

MEMORY_LOW = "ttk.memory-low"
CPU_FALLBACK = "ttk.cpu-fallback"
PLUGIN_NOT_LOADED = "ttk.plugin-load-failed"
OUT_OF_BOUNDS = "ttk.out-of-bounds-write"
OWN_KERNEL_COMPILE = ("ttk.compile-failed", "ttk.compile-timeout")
KERNEL_HANG = ("device.", "ttk.kernel-timeout")  # a timeout of these is a kernel's, not the host's
RUNTIME_CODES = "runtime.code-"  # how the ids of the runtime's numeric codes start
SHUT_DOWN = "context.orderly-shutdown"

# ttk's verdict columns, as the messages that their signatures match.
COLUMN_MESSAGES = {"deterministic": "deterministic_status=FAIL", "memory_status": "memory_oob_status=FAIL"}

# Problems that a rule finds where no line states one.
NO_VERDICT = "no verdict"
ACCEPTED = "accepted"


def is_from(verdict: "Verdict", ids: str | tuple[str, ...]) -> bool:
    """Whether the signature that gave the cause has an id that starts so."""
    return verdict.signature is not None and verdict.signature.id.startswith(ids)


def hides_behind_pass(verdict: "Verdict") -> bool:
    """The failures that ttk logs, and passes the case all the same."""
    return verdict.cause == "nondeterminism" or is_from(verdict, OUT_OF_BOUNDS)
