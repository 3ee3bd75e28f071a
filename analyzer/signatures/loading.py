"""Reads folders of signature files."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import rtoml
from msgspec import Struct
from pydantic import TypeAdapter, ValidationError

from analyzer.records.errors import TriageError
from analyzer.records.paths import PATTERNS
from analyzer.signatures.schema import Signature

BUILT_IN = PATTERNS / "signatures"


class SignatureError(TriageError):
    def __init__(self, file: Path, line: int, problem: str) -> None:
        super().__init__(f"{file}:{line}: {problem}")
        self.file, self.line, self.problem = file, line, problem


class Place(Struct, frozen=True):
    """The `number`th signature of a file, counting from 0."""

    file: Path
    number: int

    def line(self, key: str = "", value: str = "") -> int:
        """The line of a value of a key; failing that, of the key; failing that, of the table's header.

        The TOML reader keeps no positions, so they are looked up when someone asks.
        """
        lines = self.file.read_text("utf-8-sig").split("\n")
        headers = [n for n, line in enumerate(lines) if re.match(r"\s*\[\[\s*signature\s*\]\]", line)]
        if self.number >= len(headers):
            return 1
        found, end = [*headers, len(lines)][self.number : self.number + 2]
        if key:
            assignment = re.compile(rf"\s*(\[signature\.)?{re.escape(key)}\s*[=.\]]")
            found = next((n for n in range(found, end) if assignment.match(lines[n])), found)
        if value:
            found = next((n for n in range(found, end) if value in lines[n]), found)
        return found + 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line()}"


def signature_files(folder: Path) -> list[Path]:
    """The signature files under a folder, without editors' and macOS's hidden copies. One file stands for itself."""
    if folder.is_file():
        return [folder]
    if not folder.is_dir():
        raise TriageError(f"{folder}: no such folder")
    files = sorted(file for file in folder.rglob("*.[tT][oO][mM][lL]") if not file.name.startswith("."))
    if not files:
        raise TriageError(f"{folder}: no signature files (*.toml) here")
    return files


def read_file(file: Path, is_checked: bool = False) -> Iterator[tuple[Place, Signature] | TriageError]:
    """Each signature of a file, or a SignatureError that says what is wrong with it."""
    try:
        document = rtoml.loads(file.read_text("utf-8-sig"))
    except OSError as error:
        yield SignatureError(file, 1, f"cannot be read: {error.strerror}")
        return
    except UnicodeDecodeError as error:
        yield SignatureError(file, error.object.count(b"\n", 0, error.start) + 1, "not UTF-8; save the file as UTF-8")
        return
    except ValueError as error:
        yield _syntax_error(file, " ".join(str(error).split()))
        return
    if document.keys() - {"signature"} or not isinstance(document.get("signature", []), list):
        yield SignatureError(file, 1, "a signature file holds only [[signature]] tables")
        return
    for index, table in enumerate(document.get("signature", [])):
        place = Place(file, index)
        try:
            yield place, Signature(**table) if is_checked else _validator().validate_python(table)
        except ValidationError as error:
            for problem in error.errors():
                path = [str(part) for part in problem["loc"]] or ["signature"]
                reason = "no such key" if problem["type"] == "unexpected_keyword_argument" else problem["msg"]
                yield SignatureError(file, place.line(path[0]), f"{'.'.join(path)}: {reason}")


@cache
def _validator() -> TypeAdapter[Signature]:
    return TypeAdapter(Signature)


def _syntax_error(file: Path, problem: str) -> SignatureError:
    line = re.search(r"at line (\d+)", problem)
    hint = "; write text with backslashes in 'single quotes'" if "escape" in problem else ""
    return SignatureError(file, int(line[1]) if line else 1, f"not valid TOML: {problem}{hint}")
