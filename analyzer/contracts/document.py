"""The result of `audit` and `contract`."""

from collections import Counter

from analyzer.contracts.findings import Difference
from analyzer.records.report import Line, Record, Unread


class ParamView(Record):
    name: str
    type: str = ""
    doc: list[str] | None = None
    header: list[str] | None = None
    code: list[str] | None = None
    uncertain: list[str] = []
    ranks: list[int] | None = None
    formats: list[str] | None = None
    unjudged: str | None = None
    lines: dict[str, list[str]] = {}


class ContractView(Record):
    api: str
    soc: str
    supported: bool = True
    params: list[ParamView]
    promotion: list[str] = []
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
    apis_unjudged: dict[str, int] = {}
    params: int = 0
    params_judged: int = 0
    params_unjudged: dict[str, int] = {}


class Audit(Record):
    schema_version: int = 1
    drift: list[Difference] = []
    contracts: list[ContractView] = []
    remarks: list[Remark] = []
    coverage: dict[str, Coverage] = {}
    unread: list[Unread] = []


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
