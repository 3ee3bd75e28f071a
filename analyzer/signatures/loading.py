"""Reads folders of signature files."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import rtoml
from pydantic import ValidationError

from analyzer.records.errors import TriageError
from analyzer.records.paths import PATTERNS
from analyzer.signatures.schema import Signature

BUILT_IN = PATTERNS / "signatures"


@dataclass(frozen=True)
class Place:
    """The `index`th signature of a file, counting from 0."""

    file: Path
    index: int

    def __str__(self) -> str:
        lines = self.file.read_text("utf-8-sig").splitlines()
        starts = [number for number, line in enumerate(lines, 1) if line.strip().startswith("[[signature]]")]
        return f"{self.file}:{starts[self.index] if self.index < len(starts) else 1}"


def signature_files(folder: Path) -> list[Path]:
    files = sorted(folder.rglob("*.toml"))
    if not files:
        raise TriageError(f"{folder}: no signature files (*.toml) here")
    return files


def read_file(file: Path) -> Iterator[tuple[Place, Signature] | TriageError]:
    """Each signature of a file, or what is wrong with it."""
    try:
        document = rtoml.loads(file.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        yield TriageError(f"{file}: {' '.join(str(error).split())}")
        return
    if document.keys() - {"signature"} or not isinstance(document.get("signature", []), list):
        yield TriageError(f"{file}:1: a signature file holds only [[signature]] tables")
        return
    for index, table in enumerate(document.get("signature", [])):
        try:
            yield Place(file, index), Signature.model_validate(table)
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, e['loc'])) or 'signature'}: {e['msg']}" for e in error.errors())
            yield TriageError(f"{Place(file, index)}: {'; '.join(problems)}")
