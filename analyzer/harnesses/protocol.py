"""What a harness implements, and what it is given."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib import import_module
from typing import Protocol, TypeVar

from msgspec import Struct

from analyzer.harnesses.plogs import Plogs
from analyzer.logs.file import InputFile
from analyzer.logs.spans import Span
from analyzer.logs.text import TextParser
from analyzer.records.launches import Launch
from analyzer.records.report import Run
from analyzer.records.tests import Test
from analyzer.signatures.library import Library
from analyzer.sources.stream import Stream
from analyzer.sources.walking import File

LOOK_BACK = 4 << 20  # bytes before its first marker that a harness is shown

Part = TypeVar("Part")


class Inputs(Struct):
    """All that was read. Harnesses add to `run` what they know of the run as a whole."""

    files: list[InputFile]
    plogs: Plogs
    library: Library
    run: Run
    earlier_tests: list[Test] = []  # of the harnesses that came before
    binaries: Sequence[str] = ()  # the names of the files that are not text
    copies: Sequence[File] = ()  # that only repeat others, and were not read
    launches: list[Launch] = []

    def parts(self, harness: str, kind: type[Part]) -> list[tuple[InputFile, Part]]:
        return [(file, part) for file in self.files if isinstance(part := file.parts.get(harness), kind)]


class Harness(Protocol):
    """A module with these three functions. The first two may run in a worker, and leave a part in `file.parts`."""

    def read_file(self, stream: Stream, file: InputFile, parser: TextParser) -> bool:
        """Reads a table or report. False, with the stream still readable, if it is none of this harness's."""

    def read_log(self, spans: Iterator[Span], file: InputFile, parser: TextParser) -> Iterator[Span]:
        """Reads its own output in a log, and gives back the rest."""

    def tests(self, inputs: Inputs) -> list[Test]:
        """The tests that its parts show, in the order that they ran."""


class Copier(Protocol):
    """A harness that writes the same records to several files. Those that may be copies are read last, if at all."""

    def needs_glance(self, name: str) -> bool:
        """Whether `copies` needs the file's opening."""

    def is_worth_reading(self, end: bytes) -> bool:
        """Whether a file that ends so need not wait for `copies`."""

    def copies(self, files: list[InputFile], openings: dict[str, bytes]) -> Iterable[str]:
        """The names of those that hold nothing more than these files."""


class Registration(Struct, frozen=True):
    """How a harness's files are recognised. Its module is imported only when one is met."""

    module: str
    log_markers: tuple[bytes, ...] = ()  # any log with its output holds one of these
    file_patterns: tuple[bytes, ...] = ()  # one is found in the lower-cased start of its tables or reports
    # Found in the names of files that may only repeat another. Its module is then a `Copier` too.
    copy_pattern: str | None = None
    # Its markers occur in other logs too, so they count only where the module's `is_own_line(line, marker)` agrees.
    confirms_markers: bool = False

    def load(self) -> Harness:
        return _load(self.module)


@cache
def _load(module: str) -> Harness:
    harness: Harness = import_module(f"analyzer.harnesses.{module}")
    return harness
