"""One leaf of the input: a file, or a member of an archive."""

import io
from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from analyzer.sources.reading import Read


class Stream(Struct):
    """`read` gives what follows `head`, and raises only UnreadableError."""

    name: str
    kind: Literal["text", "workbook", "binary", "empty", "unread"]
    head: bytes = b""
    read: Read = io.BytesIO().read
    problem: str | None = None
    taints: int = 0  # how many of the streams before this one may hold the damage that it reports
    open_tensor: Callable[[], Read] | None = None
