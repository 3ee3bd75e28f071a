"""ttk's side of the harness protocol."""

import io
from collections.abc import Iterable, Iterator

from analyzer.harnesses.protocol import Inputs
from analyzer.harnesses.ttk.case_logs import COMPARE_LOG, LOG, mere_copies
from analyzer.harnesses.ttk.console import Console
from analyzer.harnesses.ttk.errors import with_errors_parsed
from analyzer.harnesses.ttk.file import TtkFile
from analyzer.logs.file import InputFile
from analyzer.logs.spans import Span
from analyzer.logs.text import TextParser
from analyzer.logs.whole import whole_content
from analyzer.records import lazy
from analyzer.records.tests import Test
from analyzer.sources.stream import Stream

NAME = "ttk"

_FAILED_RESULT = lazy.pattern(rb"\n\| STATUS (?!.*PASS).*FAIL")


def read_file(stream: Stream, file: InputFile, parser: TextParser) -> bool:
    """A log that prints a table at its top is no table."""
    from analyzer.harnesses.ttk import rows, tables

    part = TtkFile()
    if stream.kind == "workbook":
        file.parts[NAME] = part
        sheets = rows.workbook_sheets(whole_content(stream, file))
        return sum(tables.parse_table(stream.name, sheet, part.events, name) for name, sheet in sheets) > 0
    header = rows.find_header(stream.head, tables.is_header)
    if not header:
        return False
    data = whole_content(stream, file)
    file.parts[NAME] = part
    try:
        if tables.parse_table(stream.name, rows.csv_rows(data, header), part.events):
            return True
    except rows.NotATableError:
        pass
    del file.parts[NAME]
    file.size, stream.read = 0, io.BytesIO(data[len(stream.head) :]).read
    return False


def read_log(spans: Iterator[Span], file: InputFile, parser: TextParser) -> Iterator[Span]:
    console = Console(file.name)
    for span in spans:
        yield from console.feed(span)
    yield from console.close()
    if file.name.endswith(LOG):  # its copy of an error is the one that counts, and many are read side by side
        console.part.events = with_errors_parsed(console.part.events)
    if console.part.has_records or console.part.events or file.name.endswith(COMPARE_LOG):
        file.parts[NAME] = console.part


def needs_glance(name: str) -> bool:
    return name.endswith(LOG)


def is_worth_reading(end: bytes) -> bool:
    return _FAILED_RESULT.search(end) is not None


def copies(files: list[InputFile], openings: dict[str, bytes]) -> Iterable[str]:
    return mere_copies(openings, [(file, part) for file in files if isinstance(part := file.parts.get(NAME), TtkFile)])


def tests(inputs: Inputs) -> list[Test]:
    from analyzer.harnesses.ttk.assembly import assemble
    from analyzer.harnesses.ttk.dumps import with_dumps
    from analyzer.harnesses.ttk.launching import tests_of

    return with_dumps(tests_of(assemble(inputs, inputs.parts(NAME, TtkFile)), inputs), inputs.binaries)
