"""Writes what ttk would write for a run that you describe. It shares no code with the parsers that it tests.

    from tests.ttk_builder import Case, Crashes, Run, WrongValues, failures, nightly, write

    run = Run(
        [
            Case("add_01"),                                                  # passes in every mode
            Case("add_02", dtypes=("bool",), outcome=failures.dtype_rejected("aclnnAdd", "DT_BOOL")),
            Case("mul_01", "torch.mul", dyn=WrongValues()),                  # one mode only
            Case("abs_01", "torch.abs", eager=failures.core_fault("Abs")),   # later cases of this pid fail too
            Case("sin_01", "torch.sin", cst=Crashes(11)),
        ],
        modes=("eager", "cst", "dyn"), workers=2,        # also generation="A", route="aclnn" | "kernel" | "geir"
    )
    files = write(run, folder)                           # files.console, .results, .table, .case_log("add_02")
    write(run, folder, parts={"console", "results"})     # of: console, logs, results, table, plogs
    write(replace(run, only=["add_02"], killed_after=900), folder)   # the same checkout again, and killed
    write(nightly(10_000, 0.08, seed=1), folder)         # about 230 MB

`spec.py` lists every field and outcome, `failures.py` the ready-made failures. In any text, `<pid>`, `<device>`,
`<time>` (CANN's stamp) and `<second>` (torch_npu's) are filled in. A nightly case's `kind` is a key of `KINDS`, which
gives the cause and category that were planted.

The folder gets `console.log`, `cases.csv`, `cases_result.csv`, `log/{route}/{case}/ttk.log` and `ttk-compare.log`
(generation A: `ttk-{level}.log`), and `ascend/log/debug/plog/plog-{pid}_{time}.log`.

Layouts and fixed texts are ttk's. Values, source line numbers, traceback frames and the DEBUG filler are made up.

`python -m tests.ttk_builder` rebuilds `samples/`; `python -m tests.ttk_builder FOLDER [CASES]` writes a nightly run.
"""

from tests.ttk_builder import failures
from tests.ttk_builder.mixed import KINDS, nightly
from tests.ttk_builder.spec import (
    Case,
    Crashes,
    Differs,
    Frame,
    Invalid,
    NeverFinishes,
    NoBackend,
    Passes,
    Raises,
    Raw,
    Run,
    TimesOut,
    WritesOutOfBounds,
    WrongValues,
)
from tests.ttk_builder.writing import PARTS, Files, write

__all__ = [
    "KINDS",
    "PARTS",
    "Case",
    "Crashes",
    "Differs",
    "Files",
    "Frame",
    "Invalid",
    "NeverFinishes",
    "NoBackend",
    "Passes",
    "Raises",
    "Raw",
    "Run",
    "TimesOut",
    "WritesOutOfBounds",
    "WrongValues",
    "failures",
    "nightly",
    "write",
]
