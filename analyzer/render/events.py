"""Parsed entries as JSON Lines."""

import json
from collections.abc import Iterable
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from analyzer.records.entries import Entry
from analyzer.records.masking import mask_secrets
from analyzer.render.json_report import inert_json

_FIELDS = ("kind", "file", "line", "pid", "case", "mode", "phase", "level", "message", "origin", "text")
_INTERNAL = ("time", "logged", "first_line", "quoted")


def render_events(entries: Iterable[Entry]) -> str:
    return inert_json("".join(json.dumps(_record(entry), ensure_ascii=False) + "\n" for entry in entries))


def _record(entry: Entry) -> dict[str, Any]:
    """A harness's entries have fields of their own, which go under `data`."""
    fields = {name: _plain(value) for name, value in asdict(entry).items()}
    data = {name: value for name, value in fields.items() if value and name not in _FIELDS + _INTERNAL}
    common = {name: fields.get(name) for name in _FIELDS}
    return {"time": entry.time or fields.get("logged"), **common, "data": data.get("data", data) or None}


def _plain(value: Any) -> Any:
    if isinstance(value, Entry):
        return _plain(value.message)
    if isinstance(value, Struct):
        return _plain(getattr(value, "value", None) if hasattr(value, "value") else asdict(value))
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return mask_secrets(value) if isinstance(value, str) else value
