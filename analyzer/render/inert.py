"""Log text stays text: what a terminal, a CI runner, a spreadsheet or a file system would act on is defused here."""

import re
from hashlib import sha256

# Controls, line separators, direction overrides, and what XML or UTF-8 cannot carry.
INVISIBLE = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff"
# GitHub, Azure and TeamCity obey `##[...]`, `##vso[...]` and `##teamcity[...]` anywhere in a line.
RUNNER_COMMAND = r"#(?=#\w{0,10}\[)"
_ACTIVE = re.compile(rf"[\t\n{INVISIBLE}]|{RUNNER_COMMAND}")
_NUMBER = re.compile(r"[+-]?\d+\.?\d*(?:[eE][+-]?\d+)?")
_NAME_BYTES = 60


def _shown(match: re.Match[str]) -> str:
    char = match.group()
    return "# " if char == "#" else " " if char in "\t\r\n" else ascii(char)[1:-1]


def plain(text: str) -> str:
    """One line that only displays. Never print it at the start of a line, where `::` opens a workflow command."""
    return text if text.isprintable() and "##" not in text else _ACTIVE.sub(_shown, text)


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def clip_bytes(text: str, limit: int) -> str:
    data = text.encode(errors="replace")
    return text if len(data) <= limit else data[: limit - len("…".encode())].decode(errors="ignore") + "…"


def within(pieces: list[str], budget: int) -> list[str]:
    """The first pieces that fit in so many bytes, with two between them."""
    for count, piece in enumerate(pieces):
        budget -= len(piece.encode(errors="replace")) + 2
        if budget < 0:
            return pieces[:count]
    return pieces


def is_formula(cell: str) -> bool:
    return cell.lstrip().startswith(("=", "+", "-", "@", "＝", "＋", "－", "＠")) and not _NUMBER.fullmatch(cell)


def file_part(name: str) -> str:
    """A piece of a file name that is safe on any system. A name that had to change keeps a digest, to stay distinct."""
    safe = re.sub(r"[^\w.-]+|\.{2,}|^[.-]", "_", name).encode()[:_NAME_BYTES].decode(errors="ignore")
    return name if safe == name else f"{safe}-{sha256(name.encode(errors='replace')).hexdigest()[:6]}"
