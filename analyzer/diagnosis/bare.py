"""Makes cases and findings without validating them, which would take much of the time and memory of a large run."""

from functools import cache
from typing import Any, TypeVar

from analyzer.records.base import Record
from analyzer.records.report import Case, Finding
from analyzer.records.tests import Test

AnyRecord = TypeVar("AnyRecord", bound=Record)

_set = object.__setattr__


def bare_case(test: Test, **fields: Any) -> Case:
    """With its name and verdict, and these fields."""
    values = _defaults(Case).copy()
    values["name"], values["variant"], values["harness"] = test.name, test.variant, test.harness
    values["classname"], values["test_name"], values["status"] = test.classname, test.test_name, test.status
    values["findings"], values["modes"], values["notes"], values["inputs"], values["traits"] = [], {}, {}, {}, {}
    values.update(fields)
    return _holding(Case, values)


def bare_finding(**fields: Any) -> Finding:
    """Give it every list and dict but `surroundings`."""
    values = _defaults(Finding).copy()
    values.update(fields, surroundings=[])
    return _holding(Finding, values)


def _holding(kind: type[AnyRecord], values: dict[str, Any]) -> AnyRecord:
    """As `model_construct` would make it, in a tenth of the time."""
    record = object.__new__(kind)
    _set(record, "__dict__", values)
    _set(record, "__pydantic_fields_set__", _all_fields(kind))
    _set(record, "__pydantic_extra__", None)
    _set(record, "__pydantic_private__", None)
    return record


@cache
def _defaults(kind: type[Record]) -> dict[str, Any]:
    """Copies of an instance's `__dict__` share its keys, and take a third of the memory of other dicts."""
    fields: object = type("Fields", (), {})()
    for name, field in kind.model_fields.items():
        setattr(fields, name, field.default)
    return vars(fields)


@cache
def _all_fields(kind: type[Record]) -> set[str]:
    """No assignment changes it, so the records can share it."""
    return set(kind.model_fields)
