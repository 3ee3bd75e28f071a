"""Structured logging: one JSON object a line, with the level and the message in fields."""

import json

from analyzer.records.entries import Level

_LEVEL_KEYS = ("level", "levelname", "severity", "log.level", "lvl")
_TEXT_KEYS = ("msg", "message", "event", "error", "err", "exc_info", "exception", "traceback", "stacktrace")
_LEVELS: dict[str, Level] = {"err": "error", "cri": "error", "fat": "error", "pan": "error", "war": "warning"}


def structured_record(line: str) -> tuple[Level, list[str]] | None:
    """The record's level and the lines of its text. None for any other line."""
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    level = next((record[key] for key in _LEVEL_KEYS if isinstance(record.get(key), str)), None)
    texts = [record[key] for key in _TEXT_KEYS if isinstance(record.get(key), str)]
    if not level or not texts:
        return None
    return _LEVELS.get(level[:3].lower(), "info"), "\n".join(texts).encode(errors="replace").decode().split("\n")
