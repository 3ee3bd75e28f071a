"""Writes a model to a folder."""

import json
import os
from pathlib import Path

from analyzer.classifier.model import HEADER_FILE, WEIGHTS_FILE, Model
from analyzer.records.errors import TriageError


def require_replaceable(folder: Path) -> None:
    """Other programs also call their files model.json and weights.bin."""
    header = folder / HEADER_FILE
    try:
        if folder.exists() and not folder.is_dir():
            raise TriageError(f"{folder} is not a folder")
        taken = header.exists() or (folder / WEIGHTS_FILE).exists()
        if taken and not (header.is_file() and b'"weights_crc32"' in header.read_bytes()):
            raise TriageError(f"{folder} holds a {HEADER_FILE} or {WEIGHTS_FILE} that `train` did not write")
    except OSError as error:
        raise TriageError(f"cannot read {folder}: {error.strerror}") from None


def save_model(model: Model, folder: Path) -> None:
    """Both files are written in full before either replaces its predecessor."""
    header = json.dumps(model.header, indent=1, ensure_ascii=False) + "\n"
    contents = {WEIGHTS_FILE: model.weights, HEADER_FILE: header.encode()}
    drafts = {name: folder / f".{name}.{os.getpid()}.tmp" for name in contents}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            for name, content in contents.items():
                drafts[name].write_bytes(content)
            for name, draft in drafts.items():
                draft.replace(folder / name)
        finally:
            for draft in drafts.values():
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise TriageError(f"cannot write the model to {folder}: {error.strerror}") from None
