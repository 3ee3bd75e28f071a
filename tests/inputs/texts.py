"""Small made-up inputs, and the answer that must survive whatever happens to them."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from analyzer import analyze
from tests.ttk_builder import Case, Crashes, Run, failures, write

STAMP = "2026-03-02-10:15:01.325.061"
_REASON = "Tensor self not implemented for DT_BOOL, should be in dtype support list [DT_FLOAT,DT_FLOAT16,]."
_INNER = "The k-axis of the two inputs are different [4, 8], [9, 4][FUNC:InferShape][FILE:matmul.cc][LINE:120]"
_CHATTER = "".join(f"step {step} loss 0.{step} lr 0.001\n" for step in range(12))
_FRAMES = """Traceback (most recent call last):
  File "/home/ci/train.py", line 31, in <module>
    main()
  File "/home/ci/train.py", line 22, in main
    y = torch.sin(x)
"""
_TRAILER = "[ERROR] 2026-03-02-10:15:01 (PID:4242, Device:0, RankID:-1) ERR00100 PTA call acl api failed.\n"
_HINTS = """        Possible Cause: The available memory is insufficient.
        Solution: Close applications not in use.
        TraceBack (most recent call last):
        Check params failed.[FUNC:Run][FILE:executor.cc][LINE:64]
"""


def _raised(block, api="aclnnSin", code=161002):
    wrapper = f"RuntimeError: call {api} failed, error code is {code}\n"
    return f"{_CHATTER}{_FRAMES}{wrapper}{_TRAILER}{block}\n{_HINTS}"


# CANN's error block, in each layout that it has had.
LAYOUTS = {
    "bare": _raised(f"EZ1001: {_REASON}"),
    "time": _raised(f"EZ1001: {STAMP} {_REASON}"),
    "pid": _raised(f"EZ1001: [PID: 4242] {STAMP} {_REASON}"),
    "title": _raised(f"[PID: 4242] {STAMP} AclNN_Parameter_Error(EZ1001): {_REASON}"),
    "inner": _raised(f"EZ9999: Inner Error!\nEZ9999[PID: 4242] {STAMP} (EZ9999):  {_INNER}", "aclnnMatmul", 561001),
    "internal": _raised(
        f"EZ9999: Internal error!\nEZ9999[PID: 4242] {STAMP} (EZ9999):  {_INNER}", "aclnnMatmul", 561001
    ),
}
CHAINED = f"""{_CHATTER}{_FRAMES}ModuleNotFoundError: No module named 'tbe'

The above exception was the direct cause of the following exception:

{_FRAMES}RuntimeError: Engine core initialization failed. See root cause above.
"""
QUIET_PLOG = "".join(
    f"[INFO] RUNTIME(4242,python3):2026-03-02-10:15:00.{step:03}.000 [api_impl.cc:90]4242 Launch:stream_id={step}\n"
    for step in range(30)
)
_FAULT = "".join(f"{line}\n" for line in failures.core_fault("Sin").plog)
PLOG = QUIET_PLOG + _FAULT.replace("<pid>", "4242").replace("<time>", STAMP).replace("<device>", "0")

RUN = Run(
    [
        Case("add_01"),
        Case("加法_02", dtypes=("bool",), outcome=failures.dtype_rejected("aclnnAdd", "DT_BOOL")),
        Case("mul_01", "torch.mul", cst=failures.all_zeros()),
        Case("real_01", "torch.real", aclgraph=failures.input_copy_rejected(), cst=failures.op_broadcast()),
        Case("sin_01", "torch.sin", cst=Crashes(11)),
        Case("abs_01", "torch.abs", eager=failures.core_fault("Abs", cascade=False)),
        Case("cos_01", "torch.cos"),
    ],
    modes=("eager", "aclgraph", "cst"),
    workers=2,
)


def files_of(run):
    with TemporaryDirectory() as folder:
        write(run, folder)
        files = sorted(path for path in Path(folder).rglob("*") if path.is_file())
        return {str(path.relative_to(folder)): path.read_bytes() for path in files}


RUN_FILES = files_of(RUN)
CONSOLE, RESULTS, CASES = (RUN_FILES[name].decode() for name in ("console.log", "cases_result.csv", "cases.csv"))
TICKET = f"""确定性问题描述：[确定性问题][Sin] 执行失败
通路：e2e
复现命令：python3 -m ttk e2e -i cases.csv
问题现象：
RuntimeError: call aclnnSin failed, detail:EZ1001: [PID: 4242] {STAMP} {_REASON}
失败分析：
怀疑是环境问题，上次是 ModuleNotFoundError: No module named 'tbe'
ImportError: libhccl.so: cannot open shared object file: No such file or directory
"""
LOGS = {"traceback": LAYOUTS["title"], "chained": CHAINED, "plog": PLOG, "console": CONSOLE, "ticket": TICKET}


def answer(report, shift=0, lines=True):
    """`shift` is the number of lines that were put before the clean text."""
    assert report.unread == []
    return [
        (
            case.name if case.route else None,
            case.status,
            case.modes,
            [(f.cause, f.category, f.root.line - shift if lines else None, f.fingerprint) for f in case.findings],
        )
        for case in report.cases
    ]


def analyze_bytes(data, name="input.log", **options):
    with TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(data.encode() if isinstance(data, str) else data)
        return analyze(Path(folder, name), **options)


@cache
def clean(text, lines=True):
    expected = answer(analyze_bytes(text), lines=lines)
    assert any(findings and findings[0][0] != "unknown" for *_, findings in expected)
    return expected


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
