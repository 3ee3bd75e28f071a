"""Reads Python literals from ttk's cells. They are reprs, and may hold bare nan or inf and numpy wrappers."""

import ast
import warnings
from functools import lru_cache
from typing import Any

from analyzer.records import lazy
from analyzer.records.vocabulary import MODES, Mode

MAX_LITERAL = 1 << 20

_NOT_LITERAL = lazy.pattern(r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|\b(nan|inf)\b|np\.(True|False)_|np\.\w+(?=\()""")


@lru_cache(maxsize=256)
def literal(text: str) -> Any:
    """None if the text is not a literal."""
    if len(text) > MAX_LITERAL:
        return None
    plain = _NOT_LITERAL.sub(
        lambda match: match[1] or match[3] or {"nan": "None", "inf": "1e999"}.get(match[2], ""), text
    )
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Python would remark on a damaged cell as on source code
            return ast.literal_eval(plain)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None


def failed_outputs(text: str, modes: list[Mode]) -> dict[Mode, list[dict[str, Any]]]:
    """For each mode that `precision_metrics` judges, the metrics of its outputs that failed."""
    keyed = [mode for mode in modes if mode == "aclnn" or f"{mode}': {{0" in text or f"{mode}': {{1" in text]
    if "False" not in text:  # most rows: no need to parse
        return {mode: [] for mode in keyed if "'pass'" in text}
    metrics = literal(text)
    if not isinstance(metrics, dict):
        return {}
    by_mode = {"aclnn": metrics} if "aclnn" in modes else {str(k).removeprefix("graph_"): v for k, v in metrics.items()}
    return {
        mode: [output for output in outputs.values() if isinstance(output, dict) and output.get("pass") is False]
        for mode in MODES
        if isinstance(outputs := by_mode.get(mode), dict) and outputs
    }
