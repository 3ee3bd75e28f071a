"""The harnesses, in the order in which they give their tests."""

from analyzer.harnesses.protocol import Registration

# A record of ttk's names its process and that one's phase. The rest of its header is like any Python program's.
_TTK_PHASES = (
    "Gen Dump AcquireLock Profiling Eager Graph Compar Returning Parse NpuPre PreNpu Dyn Cst Bin Geir ResolveTol Xpu "
    "LoadManual WriteManual WaitingForMem ExceptionReport"
)
_TTK_RECORD = (
    *(f" On{phase}".encode() for phase in _TTK_PHASES.split()),
    *(b"%d MP " % digit for digit in range(10)),
    *(b" TestcaseManager ", b" MainThread] [", b" MT] [", b" PostProfiling] ["),
    *(b"Compilation] [", b"EstablishInterface] [", b"WriteJson] ["),
)
_TTK_BLOCK = (
    b"PRECISION_STATUS:",
    b"GOLD: ",
    b"RealIndex:",
    b"| STATUS ",
    b"| MODE ",
    b"Result Summary",
    b"(Device Total",
    b"===== run start (pid ",
)

# Test suites that print to a console: each is a module in `suites`, with its markers.
_PYTEST_TOTALS = ("passed", "skipped", "deselected", "warning", "warnings", "errors", "rerun", "no tests ran")
SUITES = {
    "pytest": (
        *("= test session starts", "= FAILURES =", "= ERRORS =", "= short test summary", "! KeyboardInterrupt"),
        *("Test session starts (", "! session-timeout"),
        *(".py::", "%]\n", "_ test", "_ Test", "_ ERROR "),
        *(f"{word} in " for word in _PYTEST_TOTALS),
        *(f"{word} in {digit}" for word in ("failed", "error") for digit in range(10)),
    ),
    "unittest": (
        *("Ran 1 test in ", " tests in ", ") ..."),
        *("ERROR: test", "FAIL: test", "s]: test", "ERROR: setUp", "ERROR: tearDown"),
    ),
    "gtest": ("[==========] ", "[ RUN      ] ", "[       OK ] ", "[  FAILED  ] ", "Running main() from "),
    "ctest": ("Test project /", "  Start ", " Test #", " Test  ", "% tests passed", "The following tests FAILED"),
}
_SUITE_MARKERS = tuple(marker.encode() for markers in SUITES.values() for marker in markers)
_JUNIT_XML = rb"\A(?:\xef\xbb\xbf)?(?:\s|<\?[^>]*>|<!--(?:[^-]|-[^-])*-->)*<(?:!doctype )?testsuites?\b"

HARNESSES = {
    "suites": Registration("suites.harness", _SUITE_MARKERS, (_JUNIT_XML,), confirms_markers=True),
    "ttk": Registration(
        "ttk.harness",
        _TTK_RECORD + _TTK_BLOCK,
        (rb'name"? *[,;\t|\r\n]', rb"\Apk\x03\x04"),
        r"(?:^|/)(?:e2e|aclnn|kernel|geir)/[^/]+/ttk(?:-compare)?\.log$",
    ),
}
