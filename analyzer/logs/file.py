"""What was read from the input files."""

from msgspec import Struct, field

from analyzer.logs.ending import Ending
from analyzer.records.entries import Entry
from analyzer.records.tests import Failure
from analyzer.sources.walking import File


class InputFile(Struct, eq=False):
    name: str
    entries: list[Entry] = []  # of the text that no harness took as its own
    parts: dict[str, object] = {}  # what each harness read in it, by the harness's name
    version_lines: list[Entry] = []
    ticket: dict[str, str] = {}  # the header fields of a pasted ticket
    soc: str | None = None
    first_time: str | None = None
    ending: Ending = field(default_factory=Ending)
    size: int = 0
    digest: str = ""
    is_log: bool = True  # false for a table or an XML report
    has_tests: bool = False  # set by a harness that gave tests from it
    run_failures: list[Failure] = []  # that a harness found outside every test, such as a broken plan
    problem: str | None = None  # why it could not be read to its end


class ReadFiles(Struct):
    files: list[InputFile] = []
    binaries: list[str] = []
    size: int = 0  # of what one call read, as it is stored
    copies: list[File] = []  # of other files, and so not read
    openings: dict[str, bytes] = {}  # of the files that were glanced at
