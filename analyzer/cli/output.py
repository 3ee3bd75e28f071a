"""Where a command's result goes."""

import os
import sys
from pathlib import Path

from analyzer.records.errors import TriageError


def emit(content: str, output: Path | None) -> None:
    """Write to standard output, or replace the file in one step."""
    data = (content if content.endswith("\n") else content + "\n").encode("utf-8", "backslashreplace")
    if output is None:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
        return
    draft = output.with_name(f".{output.name}.{os.getpid()}.tmp")
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(data)
        draft.replace(output)
    except OSError as error:
        raise TriageError(f"cannot write {output}: {error.strerror}") from None
