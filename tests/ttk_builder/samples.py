"""The runs under samples/."""

from pathlib import Path

from tests.ttk_builder import failures
from tests.ttk_builder.mixed import nightly
from tests.ttk_builder.spec import Case, Run
from tests.ttk_builder.writing import PARTS, write

SAMPLES = Path(__file__).parents[2] / "samples"


def complex32_copy():
    case = Case(
        "aclnnReal_L1_003",
        "torch.real",
        dtypes=("complex32",),
        golden_dtypes=("float16",),
        aclgraph=failures.input_copy_rejected(),
        cst=failures.op_broadcast(),
        dyn=failures.op_broadcast(),
    )
    options = {"dl": 1, "plugin": "/home/CI/golden/torch.real/", "xpu_perf": True}
    return Run([case], started="2026-11-10 20:03:26.700", pid=1786288, **options)


def small_nightly():
    run = nightly(38, 0.34, seed=7, workers=2, devices=2, debug_lines=1, started="2026-11-11 01:00:00")
    # The fault comes late, so that it takes only a few cases with it.
    run.cases += [
        Case("aclnnIndexSelect_L1_00038", "torch.index_select", device=1, eager=failures.core_fault("IndexSelect")),
        *(Case(f"aclnnAbs_L1_{index:05}", "torch.abs", device=1) for index in range(39, 43)),
    ]
    return run


def write_samples(root):
    from tests.dumps.sample import write_sample

    write_sample(root / "dumps")
    write(complex32_copy(), root / "complex32-copy", PARTS - {"plogs"})
    write(small_nightly(), root / "nightly")
