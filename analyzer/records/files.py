"""Writing a file so that a reader sees the old content or the new, never a part."""

import os
from pathlib import Path

from analyzer.records.errors import TriageError


def encoded(content: str) -> bytes:
    return (content if content.endswith("\n") else content + "\n").encode("utf-8", "backslashreplace")


def write_atomically(file: Path, data: bytes) -> None:
    """A symbolic link at `file` is replaced, not followed."""
    draft = file.parent / f".cann-triage-{os.urandom(6).hex()}.tmp"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data)
            draft.replace(file)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
    except OSError as error:
        raise TriageError(f"cannot write {file}: {error.strerror}") from None
    except UnicodeEncodeError:
        raise TriageError(f"this locale cannot name the file {file}; set PYTHONUTF8=1") from None
