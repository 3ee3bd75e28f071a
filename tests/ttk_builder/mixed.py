"""A seeded nightly run: many operators, with every usual kind of failure planted among them."""

import random
from collections.abc import Callable
from typing import NamedTuple

from tests.ttk_builder import failures
from tests.ttk_builder.e2e import operator_of
from tests.ttk_builder.spec import Case, Crashes, Differs, Invalid, Run, TimesOut

_FUNCTIONS = (
    "abs add ceil cos cumsum div erf exp floor fmod gather lerp log matmul maximum mean mul neg pow real reciprocal "
    "round rsqrt sigmoid sign sin softmax sort sqrt sub sum tanh topk trunc where"
)
_DTYPES = ("float16", "float32", "bfloat16", "int32")
_SHAPES = ((2, 3), (1000,), (16, 128), (4, 32, 65), (8, 3, 224, 224))


class Kind(NamedTuple):
    cause: str  # of the first finding
    category: str | None  # None where the logs leave it open
    fields: Callable[[str, str], dict]  # from the function's name and the operator's


KINDS = {
    "input_copy": Kind(
        "dtype_unsupported",
        "framework",
        lambda name, op: {
            "dtypes": ("complex32",),
            "aclgraph": failures.input_copy_rejected(),
            "cst": failures.op_broadcast(),
            "dyn": failures.op_broadcast(),
        },
    ),
    "wrong_values": Kind("precision_mismatch", "operator", lambda name, op: {"outcome": failures.all_zeros()}),
    "dtype": Kind(
        "dtype_unsupported",
        "caller",
        lambda name, op: {"dtypes": ("bool",), "eager": failures.dtype_rejected(f"aclnn{op}", "DT_BOOL")},
    ),
    "converter": Kind(
        "graph_unsupported",
        "framework",
        lambda name, op: dict.fromkeys(("cst", "dyn"), failures.converter_missing(f"aten.{name}.default")),
    ),
    "core_fault": Kind("kernel_fault", "operator", lambda name, op: {"eager": failures.core_fault(op, cascade=False)}),
    "memory": Kind("out_of_memory", "environment", lambda name, op: {"eager": failures.out_of_memory()}),
    "tiling": Kind("tiling_failed", "operator", lambda name, op: {"dyn": failures.tiling_failed(op)}),
    "golden": Kind("golden_error", "golden", lambda name, op: {"golden": failures.golden_raises()}),
    "invalid": Kind("case_invalid", "caller", lambda name, op: {"invalid": Invalid()}),
    "crash": Kind("process_crash", None, lambda name, op: {"cst": Crashes(11)}),
    "not_a_number": Kind("precision_mismatch", "operator", lambda name, op: {"dyn": failures.not_a_number()}),
    "md5": Kind("nondeterminism", "operator", lambda name, op: {"eager": Differs()}),
    "timeout": Kind("timeout", None, lambda name, op: {"eager": TimesOut()}),
}


def nightly(cases=1000, failing_share=0.08, seed=0, shapes=_SHAPES, **options):
    """An e2e run in all four modes. Each kind of failure keeps to three operators; `options` are fields of `Run`."""
    chance = random.Random(seed)
    functions = _FUNCTIONS.split()
    prone = {kind: chance.sample(functions, 3) for kind in KINDS}
    failing = chance.sample(range(cases), round(cases * failing_share))
    kinds = {index: list(KINDS)[turn % len(KINDS)] for turn, index in enumerate(failing)}
    planned = []
    for index in range(cases):
        kind = kinds.get(index, "")
        function = chance.choice(prone[kind] if kind else functions)
        operator = operator_of(function)
        fields = {"dtypes": (chance.choice(_DTYPES),), "shapes": (chance.choice(shapes),)}
        fields |= KINDS[kind].fields(function, operator) if kind else {}
        planned.append(Case(f"aclnn{operator}_L1_{index:05}", f"torch.{function}", kind=kind, **fields))
    defaults = {"modes": ("eager", "aclgraph", "cst", "dyn"), "workers": 4, "devices": 2, "dl": 1, "debug_lines": 5}
    return Run(planned, **defaults | options)
