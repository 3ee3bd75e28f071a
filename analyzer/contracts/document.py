"""The result of `audit` and `contract`."""

from collections import Counter

from pydantic import Field

from analyzer.contracts.findings import Difference
from analyzer.records.base import Line, Record
from analyzer.records.report import Unread


class ParamView(Record):
    name: str
    type: str = ""
    doc: list[str] | None = None
    header: list[str] | None = None
    code: list[str] | None = None
    uncertain: list[str] = Field(default_factory=list)
    ranks: list[int] | None = None
    formats: list[str] | None = None
    unjudged: str | None = None
    lines: dict[str, list[str]] = Field(default_factory=dict)


class ContractView(Record):
    api: str
    soc: str
    supported: bool = True
    params: list[ParamView]
    promotion: list[str] = Field(default_factory=list)
    unjudged: str | None = None


class Remark(Record):
    api: str
    param: str | None
    socs: list[str]
    kind: str
    note: str
    evidence: list[Line]


class Coverage(Record):
    """Of one product. Parameters are the tensors of the APIs that have a doc and source, and support the product."""

    apis: int = 0
    apis_judged: int = 0
    apis_unjudged: dict[str, int] = Field(default_factory=dict)
    params: int = 0
    params_judged: int = 0
    params_unjudged: dict[str, int] = Field(default_factory=dict)


class Audit(Record):
    schema_version: int = 1
    drift: list[Difference] = Field(default_factory=list)
    contracts: list[ContractView] = Field(default_factory=list)
    remarks: list[Remark] = Field(default_factory=list)
    coverage: dict[str, Coverage] = Field(default_factory=dict)
    unread: list[Unread] = Field(default_factory=list)


def coverage_of(views: list[ContractView]) -> Coverage:
    apis = Counter(view.unjudged for view in views)
    documented = (view for view in views if view.unjudged not in ("no_doc", "no_source", "unsupported"))
    params = Counter(
        param.unjudged for view in documented for param in view.params if param.type.startswith("aclTensor")
    )
    return Coverage(
        apis=apis.total(),
        apis_judged=apis[None],
        apis_unjudged={reason: count for reason, count in apis.most_common() if reason},
        params=params.total(),
        params_judged=params[None],
        params_unjudged={reason: count for reason, count in params.most_common() if reason},
    )
