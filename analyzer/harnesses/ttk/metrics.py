"""Reads `precision_metrics`, the only verdict on each mode."""

from typing import Any

from analyzer.records.literals import literal
from analyzer.records.vocabulary import MODES, Mode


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
        mode: [
            output | {"output": index}
            for index, output in outputs.items()
            if isinstance(output, dict) and output.get("pass") is False
        ]
        for mode in MODES
        if isinstance(outputs := by_mode.get(mode), dict) and outputs
    }
