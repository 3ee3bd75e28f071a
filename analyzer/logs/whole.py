"""Reads a table or report, which cannot be parsed front to back."""

import io
import zlib

from analyzer.logs.file import InputFile
from analyzer.sources.reading import CutOffError, copy_to_memory
from analyzer.sources.stream import Stream


def whole_content(stream: Stream, file: InputFile) -> bytes:
    """Of a file that is cut off, its whole lines."""
    buffer = io.BytesIO()
    buffer.write(stream.head)
    try:
        copy_to_memory(stream.read, buffer)
    except CutOffError as error:
        file.problem = str(error)
        buffer.truncate(buffer.getvalue().rfind(b"\n") + 1)
    data = buffer.getvalue()
    file.size, file.digest = len(data), f"{zlib.crc32(data):x}"
    return data
