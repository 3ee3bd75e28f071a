"""The chips, status codes and enumerators that CANN's base library defines."""

import re
from functools import cache

from analyzer.contracts import dtypes
from analyzer.contracts.code.diagram import Value, variable
from analyzer.contracts.code.syntax import Name
from analyzer.contracts.code.values import (
    FORMATS,
    NULL,
    symbol,
)
from analyzer.records.products import PRODUCTS

CHIP = 0  # the diagram variable for the product; parameters follow from 1
_SOC_ORDER = "910 910B 910_93 950 910E 310 310P 310B 310C 610LITE KIRINX90 KIRIN9030 350"
_SOC_NUMBERS = {(name if name[0] == "K" else f"ASCEND{name}"): n for n, name in enumerate(_SOC_ORDER.split())}
_SOC_NUMBERS["ASCEND910_95"] = _SOC_NUMBERS["ASCEND950"]
_CHIPS = {
    "a2": ("ASCEND910B", 2201),
    "a3": ("ASCEND910_93", 2201),
    "950": ("ASCEND950", 3510),
    "910": ("ASCEND910", 1001),
    "310p": ("ASCEND310P", 2002),
    "310b": ("ASCEND310B", 3002),
}
PLATFORM = {
    "GetSocVersion": variable(CHIP, [_SOC_NUMBERS[_CHIPS[product][0]] for product in PRODUCTS]),
    "GetCurNpuArch": variable(CHIP, [_CHIPS[product][1] for product in PRODUCTS]),
}
PARAM_NULLPTR, PARAM_INVALID, INNER_ERROR = 161001, 161002, 561000
_STATUSES = {"ACLNN_SUCCESS": 0, "ACLNN_ERR_PARAM_NULLPTR": PARAM_NULLPTR, "ACLNN_ERR_PARAM_INVALID": PARAM_INVALID}
ALL_FORMATS = tuple(symbol("format", name) for name in FORMATS)


@cache
def enumerator(spelling: Name) -> Value | None:
    qualifier, name = spelling.qualifier, spelling.name
    if name in ("nullptr", "NULL"):
        return NULL
    if name.startswith("DT_") or (name.startswith("ACL_") and dtypes.dtype_named(name)):
        return symbol("dtype", dtypes.dtype_named(name) or name.removeprefix("DT_"))
    if name.startswith("FORMAT_") and (qualifier or name[7:] in FORMATS):
        return symbol("format", name[7:])
    if name in _STATUSES or name.startswith("ACLNN_ERR_"):
        return _STATUSES.get(name, INNER_ERROR)
    if re.fullmatch(r"DAV_\d+", name):
        return int(name[4:])
    return _SOC_NUMBERS.get(name, 99) if qualifier.endswith("SocVersion") else None
