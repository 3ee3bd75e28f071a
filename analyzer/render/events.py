"""Events as JSON Lines."""

import json
from typing import Any

from analyzer.records.events import Cell, Event, ParsedFile
from analyzer.records.masking import mask_secrets
from analyzer.render.json_report import inert_json

_FIELDS = ("kind", "file", "line", "pid", "case", "mode", "phase", "level", "message", "origin", "text", "data")


def render_events(files: list[ParsedFile]) -> str:
    events = (event for file in sorted(files, key=lambda file: file.name) for event in file.events)
    return inert_json("".join(json.dumps(_record(event), ensure_ascii=False) + "\n" for event in events))


def _record(event: Event) -> dict[str, Any]:
    return {"time": event.time or event.logged} | {name: _plain(getattr(event, name)) for name in _FIELDS}


def _plain(value: Any) -> Any:
    if isinstance(value, Cell):
        return _plain(value.value)
    if isinstance(value, Event):
        return _plain(value.message)
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    return mask_secrets(value) if isinstance(value, str) else value
