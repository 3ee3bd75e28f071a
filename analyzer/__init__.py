"""Root-cause analysis for failures on Huawei's Ascend stack. `analyze` is the public API."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from analyzer.api import analyze
    from analyzer.records.errors import TriageError
    from analyzer.records.report import Report

__all__ = ["Report", "TriageError", "analyze"]
__version__ = "0.3.1"

_HOMES = {"analyze": "api", "Report": "records.report", "TriageError": "records.errors"}


def __getattr__(name: str) -> Any:
    # Lazy, so that `--help` and `explain` do not pay for the pipeline.
    if name not in _HOMES:
        raise AttributeError(name)
    from importlib import import_module

    return getattr(import_module(f"analyzer.{_HOMES[name]}"), name)
