"""What a log's lines are parsed into. Plain structs: there is one a line, too many to validate."""

from typing import Literal

from msgspec import Struct

Level = Literal["error", "warning", "info"]
Kind = Literal[
    "exception",  # the line that ends a Python traceback
    "cann",  # a line of CANN's error block
    "plog",  # a plog or device record
    "detail",  # a further line of the entry before it
    "message",  # any other line that may state a cause
    "frame",  # a Python frame
    "version",  # a line that may name a version
    "record",  # a harness's own statement, such as a verdict or a test's inputs
]
MESSAGE_KINDS: frozenset[Kind] = frozenset({"exception", "cann", "plog", "detail", "message"})

MAX_TEXT = 1000
MAX_MESSAGE = 2000


class Entry(Struct, eq=False):
    kind: Kind
    file: str
    line: int
    text: str  # as printed
    message: str = ""  # without prefixes, pid and time
    level: Level | None = None
    time: str | None = None  # local, as 2026-11-10 20:03:33.564; some stamps have whole seconds only
    pid: int | None = None
    origin: str = ""  # the function and source file that printed it
    first_line: int = 0  # of the record or chain of tracebacks that it is part of
    quoted: bool = False  # repeated by a result table or a summary, not logged where it happened
    frames: "tuple[Entry, ...]" = ()  # of an exception, the innermost last
    source: "Entry | None" = None  # of a frame, the line of code under it
    rest: "tuple[Entry, ...]" = ()  # of a message that takes several lines, the others
