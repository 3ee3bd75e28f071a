"""What an error code is called, which component returns it, and what it usually means."""

import re
import unicodedata
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

import rtoml
from msgspec import Struct

from analyzer.records.errors import TriageError
from analyzer.records.paths import PATTERNS
from analyzer.records.vocabulary import Cause, Lang

CODES = PATTERNS / "codes"
_LETTERED = re.compile(r"(?<![A-Z0-9])(?:ERR\d{5}|[EW][A-Z0-9]\d{4})(?![A-Z0-9])")
_NUMBER = re.compile(r"0X[0-9A-F]{1,16}|-?[0-9]{1,12}")


class UsualCause(Struct, frozen=True):
    cause: Cause
    text: str


class Explanation(Struct, frozen=True):
    code: str
    known: bool
    name: str | None
    component: str | None
    meaning: str | None = None
    causes: list[UsualCause] = []
    checks: list[str] = []
    notes: list[str] = []


@cache
def table(name: str) -> dict[str, Any]:
    return rtoml.load(CODES / f"{name}.toml")


@cache
def topics() -> dict[str, tuple[dict[str, Any], dict[str, Any]]]:
    """Each explained code's own meaning, and the topic whose causes and checks it shares. A key may hold `?`."""
    return {
        code: (meaning, topic)
        for file in sorted((CODES / "explained").glob("*.toml"))
        for topic in rtoml.load(file)["topic"]
        for meaning in topic["meaning"]
        for code in meaning["codes"]
    }


def explain(typed: str, lang: Lang = "en") -> Explanation:
    """Explain a code, a number in decimal or hexadecimal, or a symbolic name, in any letter case."""
    code = _canonical(typed)
    families = table("families")
    known, name, component = _identify(code)
    key = code if code in topics() else next((key for key in topics() if fnmatchcase(code, key)), None)
    explained = topics()[key] if known and key else None
    notes = [] if known else [families["words"]["unlisted"][lang]]
    if code in table("titles")["older"]:
        notes.append(families["words"]["older"][lang])
    notes += [
        note[lang]
        for note in families["note"]
        if re.fullmatch(note["pattern"], code) and not (explained and note.get("fallback"))
    ]
    owner = families["component"][component][lang] if component else None
    if not known and code.isdigit() and "0x" in typed.lower():
        code = hex(int(code))
    if not explained:
        return Explanation(code, known, name, owner, notes=notes)
    meaning, topic = explained
    causes = [UsualCause(cause, text[lang]) for cause, text in topic["causes"].items()]
    return Explanation(code, known, name, owner, meaning[lang], causes, topic["checks"][lang], notes)


def _canonical(typed: str) -> str:
    text = unicodedata.normalize("NFKC", typed).upper().strip(" \t\r\n[]():,.;\"'。")
    if lettered := _LETTERED.search(text):  # also inside a pasted headline: AclNN_Parameter_Error(EZ1001)
        return lettered[0]
    if not _NUMBER.fullmatch(text):
        return _named(text.rpartition("::")[2], typed)
    if not text.startswith("0X"):
        number = int(text)
        return str(number + 2**32 if -(2**31) <= number < 0 else number)  # a status printed as a signed int
    number = int(text, 16)
    if number < 0x100 and number:
        # In hexadecimal a small number is a task's retCode or an error bit, never HCCL's result.
        return str(table("families")["task_codes"].get(hex(number), hex(number)))
    # HCCL's errNo holds its module in the high bytes and its result in the low one.
    return str(number & 0xFF if _range_of(number) == "hccl" else number)


def _named(name: str, typed: str) -> str:
    """The code of a symbolic name or title, or of the one name that ends so."""
    numbers = {symbol.upper(): str(number) for names in table("numbers").values() for symbol, number in names.items()}
    found = {number: symbol for symbol, number in numbers.items() if symbol.endswith(f"_{name}")}
    found |= {code: code for code, title in _titles().items() if name and title.upper() == name}
    if name in numbers:
        return numbers[name]
    if len(found) == 1:
        return next(iter(found))
    if found:
        shown = list(found.values())
        raise TriageError(f"{typed!r} fits {len(shown)} codes: {', '.join(shown[:8])}{', ...' if shown[8:] else ''}")
    raise TriageError(
        f"{typed[:80]!r} is no error code or known name; give one such as EZ1001, 507035, ERR00100 or "
        "ACLNN_ERR_PARAM_INVALID"
    )


def _titles() -> dict[str, str]:
    return {**table("titles")["current"], **table("titles")["older"]}


def _identify(code: str) -> tuple[bool, str | None, str | None]:
    """Whether the code is listed, its name, and its component's key."""
    families = table("families")
    if code.startswith("ERR"):
        module, kind = families["torch_npu"]["module"].get(code[3:5]), families["torch_npu"]["kind"].get(code[5:])
        return bool(module and kind), " ".join(filter(None, (module, kind))) or None, "torch_npu"
    if code[0] in "EW":
        owner = next((key for key, it in families["component"].items() if code[1] in it.get("prefixes", "")), None)
        inner = owner is not None and code[2:] in ("9999", "8888")
        return code in _titles() or inner, _titles().get(code) or ("Inner Error" if inner else None), owner
    if code.startswith("0x"):
        return False, None, None
    for component, names in table("numbers").items():
        for name, number in names.items():
            if number == int(code):
                return True, name, component
    return False, None, _range_of(int(code))


def _range_of(number: int) -> str | None:
    forms = (str(number), f"{number:#010x}")
    ranges: dict[str, str] = table("families")["ranges"]
    return next((key for key, pattern in ranges.items() if any(re.fullmatch(pattern, f) for f in forms)), None)
