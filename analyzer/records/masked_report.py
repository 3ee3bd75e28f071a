"""The one place where the log text in a report loses its secrets. Reports get posted in public."""

import re
from collections.abc import Iterator
from hashlib import sha256
from itertools import chain
from operator import attrgetter
from typing import Any

from pydantic import BaseModel

from analyzer.records.masking import MASK, mask_secrets, may_hold_secret, secrets_in
from analyzer.records.report import Case, Report

SHORTEST_REPEATED = 6  # a shorter secret is masked only beside its name: elsewhere it may be an ordinary word
BATCH = 100  # cases without findings that are searched at once; few have anything to mask

_NAME_FIELDS = ("name", "file", "cases", "caused_by", "inputs")
_FIXED_FIELDS = ("cause", "category", "status", "fingerprint", "signature")  # our own words, whatever a secret spells
_OUR_OWN = b'"signature":'  # a field of every finding
_shown_fields = attrgetter(*Case.model_fields.keys() - {"traits", "modes"})  # those two show no log text


def mask_report(report: Report) -> Report:
    clean = [case for case in report.cases if not case.findings]
    batches = [clean[start : start + BATCH] for start in range(0, len(clean), BATCH)]
    suspected = [case for batch in batches if may_hold_secret(_values(batch)) for case in batch]
    for case in (*suspected, *(case for case in report.cases if case.findings)):
        if may_hold_secret(case.__pydantic_serializer__.to_json(case, exclude_none=True).replace(_OUR_OWN, b"")):
            _mask_case(case)
    for field in type(report).model_fields.keys() - {"cases"}:
        _masked(getattr(report, field), field, None)
    return report


def _values(cases: list[Case]) -> bytes:
    values = filter(None, chain.from_iterable(map(_shown_fields, cases)))
    return " ".join(map(str, values)).encode(errors="replace")


def _mask_case(case: Case) -> None:
    """A fact or a sentence may repeat a secret without the name that gave it away."""
    passages = [[line.text for line in finding.surroundings] for finding in case.findings]
    texts = [*map("\n".join, passages), *_texts(case)]
    found = {line for text in texts for start, end in secrets_in(text) for line in text[start:end].split("\n")}
    if not found:
        return
    for finding, passage in zip(case.findings, passages, strict=True):  # a value may stand on the line after its name
        for line, text in zip(finding.surroundings, mask_secrets("\n".join(passage)).split("\n"), strict=False):
            line.text = text
    bare = {each.rstrip(",.;)]}") for each in found}
    repeated = sorted((each for each in bare if len(each) >= SHORTEST_REPEATED and not each.isalpha()), key=len)
    _masked(case, "", re.compile("|".join(map(re.escape, repeated[::-1]))) if repeated else None)


def _texts(case: Case) -> Iterator[str]:
    pending: list[Any] = [case]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, list | tuple):
            pending += value
        elif isinstance(value, BaseModel | dict):
            pending += (value if isinstance(value, dict) else vars(value)).values()


def _masked(value: Any, field: str, known: re.Pattern[str] | None) -> Any:
    """Records and lists are changed in place."""
    if isinstance(value, str):
        masked = mask_secrets(value)
        if field in _NAME_FIELDS:  # names must stay distinct, and equal wherever they stand
            return value if masked == value else f"{masked}~{sha256(value.encode(errors='replace')).hexdigest()[:4]}"
        return known.sub(MASK, masked) if known and field not in _FIXED_FIELDS else masked
    if isinstance(value, list):
        value[:] = [_masked(item, field, known) for item in value]
    elif isinstance(value, tuple):
        return tuple(_masked(item, field, known) for item in value)
    elif isinstance(value, dict):
        return {key: _masked(item, "", known) for key, item in value.items()}
    elif isinstance(value, BaseModel):
        vars(value).update({name: _masked(item, name, known) for name, item in vars(value).items()})
    return value
