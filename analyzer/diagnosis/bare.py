"""Makes a test's case without validating it, which would take most of the time and memory that a passed test needs."""

from functools import cache
from typing import Any

from analyzer.records.report import Case
from analyzer.records.tests import Test

_ALL_FIELDS = set(Case.model_fields)  # so that no assignment changes it, and the cases can share it
_set = object.__setattr__


class _Fields:
    """Copies of an instance's `__dict__` share its keys, and take a third of the memory of other dicts."""


@cache
def _defaults() -> dict[str, Any]:
    fields = _Fields()
    for name, value in vars(Case(name="", status="passed")).items():
        setattr(fields, name, value)
    return vars(fields)


def bare_case(test: Test, **fields: Any) -> Case:
    """With its name and verdict, and these fields. As `Case.model_construct` would make it, in a tenth of the time."""
    values = _defaults().copy()
    values["name"], values["variant"], values["harness"] = test.name, test.variant, test.harness
    values["classname"], values["test_name"], values["status"] = test.classname, test.test_name, test.status
    values["findings"], values["modes"], values["notes"], values["inputs"], values["traits"] = [], {}, {}, {}, {}
    values.update(fields)
    case = object.__new__(Case)
    _set(case, "__dict__", values)
    _set(case, "__pydantic_fields_set__", _ALL_FIELDS)
    _set(case, "__pydantic_extra__", None)
    _set(case, "__pydantic_private__", None)
    return case
