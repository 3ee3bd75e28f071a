"""Data type names, their spellings, and the promotion and cast rules that CANN's base library applies."""

import difflib
import re
from collections.abc import Iterable

FLOATS = ("FLOAT", "FLOAT16", "BFLOAT16", "DOUBLE")
SMALL_FLOATS = (
    *("HIFLOAT8", "FLOAT8_E5M2", "FLOAT8_E4M3FN", "FLOAT8_E8M0"),
    *("FLOAT6_E3M2", "FLOAT6_E2M3", "FLOAT4_E2M1", "FLOAT4_E1M2", "HIFLOAT4"),
)
INTEGERS = ("INT8", "INT16", "INT32", "INT64", "UINT8", "UINT16", "UINT32", "UINT64")
COMPLEXES = ("COMPLEX32", "COMPLEX64", "COMPLEX128")
_QUANTISED = ("QINT8", "QINT16", "QINT32", "QUINT8", "QUINT16")
DTYPES = (*FLOATS, *INTEGERS, "BOOL", *COMPLEXES, *SMALL_FLOATS, "INT4", "INT2", "UINT1", *_QUANTISED, "STRING")
UNDEFINED = "UNDEFINED"

_WIDE_UNSIGNED = {"UINT16", "UINT32", "UINT64"}
_BY_WIDTH = ("BOOL", "UINT8", "INT8", "INT16", "INT32", "INT64", "FLOAT16", "BFLOAT16", "FLOAT", "DOUBLE", *COMPLEXES)
_WIDENED = {
    frozenset(pair.split()): result
    for pair, result in {
        "INT8 UINT8": "INT16",
        "FLOAT16 BFLOAT16": "FLOAT",
        "COMPLEX32 BFLOAT16": "COMPLEX64",
        "COMPLEX32 FLOAT": "COMPLEX64",
        "COMPLEX32 DOUBLE": "COMPLEX128",
        "COMPLEX64 DOUBLE": "COMPLEX128",
    }.items()
}
_SPELLINGS = {name: name for name in DTYPES} | {
    **dict.fromkeys(("FLOAT32", "FP32", "F32"), "FLOAT"),
    **dict.fromkeys(("FP16", "F16", "HALF"), "FLOAT16"),
    **dict.fromkeys(("FLOAT64", "FP64", "F64"), "DOUBLE"),
    **dict.fromkeys(("FLOAT8_E4M3", "FP8_E4M3FN", "FP8_E4M3"), "FLOAT8_E4M3FN"),
    **{"BF16": "BFLOAT16", "LONG": "INT64", "HIF8": "HIFLOAT8", "FP8_E5M2": "FLOAT8_E5M2"},
}
_TORCH_NAMES = {"kInt": "INT32", "kShort": "INT16", "kChar": "INT8", "kByte": "UINT8"}
_WORD = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_DTYPE_LIKE = re.compile(r"(?!HF)[A-Z]{3,8}(8|16|32|64|128)")


def dtype_named(word: str) -> str | None:
    if word in _TORCH_NAMES:
        return _TORCH_NAMES[word]
    word = word[1:] if word[:1] == "k" and word[1:2].isupper() else word  # kHalf, kBool
    return _SPELLINGS.get(word.upper().removeprefix("ACL_").removeprefix("DT_"))


def misspelt(word: str) -> str | None:
    """The dtype that a word such as UNIT8 or UIN8 is a slip for. HFLOAT32 is a compute mode, not a slip."""
    like = _DTYPE_LIKE.fullmatch(word)
    if not like or dtype_named(word):
        return None
    as_wide = [spelling for spelling in _SPELLINGS if spelling.endswith(like[1])]
    shuffled = [spelling for spelling in as_wide if sorted(spelling) == sorted(word)]
    close = shuffled or difflib.get_close_matches(word, as_wide, n=1, cutoff=0.85)
    return _SPELLINGS[close[0]] if close else None


def words(text: str) -> list[str]:
    """ASCII words: `\\b` does not fire between a Chinese character and a letter."""
    return _WORD.findall(text.replace("\\_", "_"))


def dtypes_in(text: str) -> frozenset[str]:
    return frozenset(name for word in words(text) if (name := dtype_named(word) or misspelt(word)))


def has_unknown_dtype(text: str) -> bool:
    """Whether a list holds something that looks like a dtype and is none, so that the list cannot be trusted."""
    suspects = (word for word in words(text) if re.search(r"INT|FLOAT|COMPL|DOUB|^FP\d", word))
    return any(not (dtype_named(word) or misspelt(word)) for word in suspects)


def ordered(names: Iterable[str]) -> list[str]:
    return sorted(names, key=DTYPES.index)


def promote(first: str, second: str) -> str:
    """`op::PromoteType`."""
    if first == second:
        return first
    if first in _WIDE_UNSIGNED and second in ("COMPLEX64", "COMPLEX128"):
        return "COMPLEX128" if first == "UINT64" else second
    if first not in _BY_WIDTH or second not in _BY_WIDTH:
        return UNDEFINED
    return _WIDENED.get(frozenset((first, second))) or max(first, second, key=_BY_WIDTH.index)


def can_cast(source: str, target: str) -> bool:
    """`op::CanCast`."""
    if source in COMPLEXES:
        return target in COMPLEXES
    if (source in FLOATS or source in SMALL_FLOATS) and target in INTEGERS:
        return False
    return source == "BOOL" or target != "BOOL"
