"""Turns answers into figures."""

from typing import Any

import pandas as pd

CONFIDENT = 0.8
_BANDS = [0, 0.5, 0.8, 0.95, 1.001]


def score(answers: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    frame = pd.DataFrame(answers).astype({"confidence": float, "root": float, "line": "Int64"})
    return {str(system): _figures(rows) for system, rows in frame.groupby("system", sort=False)}


def _figures(rows: pd.DataFrame) -> dict[str, Any]:
    named = rows[~rows.answer.isin(["unknown", "none"])]
    bands = named.groupby(pd.cut(named.confidence, _BANDS, right=False), observed=True).agg(
        answers=("right", "size"), confidence=("confidence", "mean"), accuracy=("right", "mean")
    )
    gaps = (bands.confidence - bands.accuracy).abs() * bands.answers
    misses = rows[~rows.right | (rows.root == 0)][["file", "label", "answer", "confidence", "line", "right"]]
    confusion = rows.groupby(["label", "answer"]).size().rename("logs").reset_index()
    return {
        "logs": len(rows),
        "healthy_logs": int((rows.label == "none").sum()),
        "accuracy": round(float(rows.right.mean()), 4),
        "strict_accuracy": round(float(rows.exact.mean()), 4),
        "top3_accuracy": round(float(rows.top3.mean()), 4),
        "root_line_accuracy": round(float(rows.root.mean()), 4) if rows.root.count() else None,
        "abstentions": int((rows.answer == "unknown").sum()),
        "confidently_wrong": int((~named.right & (named.confidence >= CONFIDENT)).sum()),
        "false_alarms": int(((rows.label == "none") & ~rows.right).sum()),
        "missed_failures": int(((rows.answer == "none") & ~rows.right).sum()),
        "calibration_error": round(float(gaps.sum() / len(named)), 4) if len(named) else None,
        "calibration": bands.round(3).to_dict("records"),
        "confusion": confusion.to_dict("records"),
        "misses": misses.astype(object).where(misses.notna(), None).to_dict("records"),
    }


def as_text(scores: dict[str, dict[str, Any]], with_misses: bool) -> str:
    tables = ["calibration", "confusion", *(["misses"] if with_misses else [])]
    headline = pd.DataFrame(scores).drop(index=["calibration", "confusion", "misses"])
    parts = [headline.to_string()]
    for system, figures in scores.items():
        for name in tables:
            table = pd.DataFrame(figures[name])
            if name == "confusion":
                table = table[table.label != table.answer]
            if len(table):
                parts.append(f"{name.capitalize()}, {system}\n{table.to_string(index=False)}")
    return "\n\n".join(parts)
