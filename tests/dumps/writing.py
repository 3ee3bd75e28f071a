"""Writes a ttk run from tensors: their dumps, and what ttk would log of them. It shares no code with the reader."""

from dataclasses import dataclass, field

import ml_dtypes  # noqa: F401  (gives numpy the names bfloat16, float8_e5m2...)
import numpy as np

from analyzer.api import analyze
from tests.ttk_builder import PARTS, Case, Run, WrongValues, write

# rtol, atol and the limit on the error
MIXED = {
    "float16": (2**-9, 2**-9, 0.1),
    "bfloat16": (2**-6, 2**-6, 1.0),
    "float32": (2**-10, 2**-16, 0.01),
    "float64": (2**-10, 2**-16, 0.01),
    "float8_e4m3fn": (2**-2, 2**-4, 1.0),
    "float8_e5m2": (2**-1, 2**-3, 0.1),
}
SEGMENTS = {
    "e2e": {"eager": "_eager", "cst": "_graph_cst", "dyn": "_graph_dyn", "aclgraph": "_graph_aclgraph"},
    "aclnn": {"aclnn": ""},
    "kernel": {"dyn": "_dyn", "cst": "_cst", "bin": "_bin"},
    "geir": {"cst": "_const", "dyn": "_dynamic"},
}


@dataclass
class Dumped:
    inputs: list
    output: np.ndarray | dict  # or one for each mode
    golden: np.ndarray
    name: str = "c1"
    api: str = ""
    third_party: np.ndarray | None = None
    options: dict = field(default_factory=dict)


def compared(output, golden):
    """By the standard that ttk takes for the dtype."""
    name, kind = output.dtype.name, output.dtype.kind
    wide = np.complex128 if kind == "c" else np.float64 if name in MIXED else np.int64
    actual, expected = output.ravel().astype(wide), golden.ravel().astype(wide)
    with np.errstate(all="ignore"):
        error = np.nan_to_num(np.abs(actual - expected), nan=np.inf, posinf=np.inf)
        is_same = (actual == expected) | ((actual != actual) & (expected != expected))
        error[is_same] = 0
        if name in MIXED:
            rtol, atol, limit = MIXED[name]
            wrong = np.flatnonzero(~is_same & ~((error <= atol + rtol * np.abs(expected)) & (error <= limit)))
            wrong, ratio = wrong[np.argsort(-error[wrong], kind="stable")], 1 - len(wrong) / error.size
            largest = float(error.max()) if np.isfinite(error.max()) else None
            metrics = {"standard": "mix_tolerance", "rtol": rtol, "atol": atol, "matched_ratio": ratio}
            metrics |= {"required_matched_ratio": 0.99, "max_abs_error": largest, "max_abs_error_limit": limit}
            exceeded = [f"matched_ratio({ratio:.4f}<0.99)"] * (ratio < 0.99)
            exceeded += [f"max_abs_error({error.max():.2e}>{limit:.2e})"] * bool(error.max() > limit)
            reason = "NaN/Inf mismatch; " * (largest is None) + f"threshold exceeded: {', '.join(exceeded)}"
        elif kind == "c":
            wrong = np.flatnonzero(~np.isclose(actual, expected, 1e-4, 1e-8, equal_nan=True))
            metrics, reason = {"standard": "isclose"}, "exceeded atol/rtol"
        else:
            wrong, metrics, reason = np.flatnonzero(~is_same), {"standard": "binary_equal"}, "bitwise mismatch"
    listed = [(at, expected[at].item(), actual[at].item()) for at in wrong[:100].tolist()]
    share = f"{(error.size - len(wrong)) / error.size * 100}%"
    return WrongValues(share, listed, metrics | {"pass": False, "reason": reason})


def save(path, array, format="bin"):
    path.parent.mkdir(parents=True, exist_ok=True)
    if format == "npy":
        np.save(f"{path}.npy", array.view(np.uint8) if array.dtype.name == "float8_e5m2" else array)
    elif array.dtype.name == "int4":
        nibbles = np.append(array.ravel().view(np.uint8) & 15, np.zeros(array.size % 2, np.uint8))
        (nibbles[::2] | nibbles[1::2] << 4).tofile(f"{path}.bin")
    else:
        array.tofile(f"{path}.{format}")


def write_run(root, dumped, format="bin", parts=PARTS, passing=(), **options):
    dumped = [dumped] if isinstance(dumped, Dumped) else dumped
    segments, cases = SEGMENTS[options.get("route", "e2e")], list(passing)
    for each in dumped:
        outputs = each.output if isinstance(each.output, dict) else {next(iter(segments)): each.output}
        first = next(iter(outputs.values()))
        cases.append(
            Case(
                each.name,
                each.api,
                dtypes=tuple(tensor.dtype.name for tensor in each.inputs or [first]),
                shapes=tuple(tensor.shape for tensor in each.inputs or [first]),
                golden_dtypes=(each.golden.dtype.name,),
                **{mode: compared(output, each.golden) for mode, output in outputs.items()},
                **each.options,
            )
        )
        # The builder logs the first input's shape as the golden's.
        if cases[-1].shapes[0] != each.golden.shape:
            cases[-1].shapes = (each.golden.shape, *cases[-1].shapes[1:])
        tensors = [("golden", "", 0, each.golden)]
        tensors += [("input", segments[next(iter(outputs))], *pair) for pair in enumerate(each.inputs)]
        tensors += [("output", segments[mode], 0, output) for mode, output in outputs.items()]
        tensors += [("xpu", "_torch", 0, each.third_party)] * (each.third_party is not None)
        for role, segment, index, array in tensors:
            if options.get("generation") == "A":
                path = root / f"{each.name}{segment * (options.get('route') == 'kernel')}_{role}_{index}"
            else:
                shape = f"_shape_{'x'.join(map(str, array.shape))}" * (role == "xpu" and format == "bin")
                path = root / "dump" / each.name / f"{role}{segment}_{index}_{array.dtype.name}{shape}"
            save(path, array, format)
    return write(Run(cases, debug_lines=0, **options), root, parts)


def finding_in(*paths, **options):
    report = analyze(paths, **options)
    assert not report.unread
    (case,) = report.cases
    (finding,) = case.findings
    return finding
