"""The rows of a CSV file or a workbook, each with the number of its first line."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice

from msgspec import Struct

from analyzer.sources import limits
from analyzer.sources.formats import LOG_LINE
from analyzer.sources.reading import CutOffError, LimitError, UnreadableError, library_call
from analyzer.sources.text import encoding_of, plain

Rows = Iterator[tuple[int, list[str]]]

MAX_TITLE_ROWS = 20
MAX_NOTES = 5  # lines of one cell in a row, under a table of no more cases than that

_END = "\ufdd0"  # a line that no text holds; an open quote swallows it
_LOG_LINE = re.compile(LOG_LINE)
_CELL_WITH_CONTENT = rb'<(?:\w{1,20}:)?c\s[^<>]{0,200}?\br=["\']([A-Za-z]{1,9})(\d{1,12})["\'][^<>]{0,200}(?<!/)>'


class NotATableError(Exception):
    """A log that prints a table."""


class Header(Struct, frozen=True):
    line: int
    separator: str


def find_header(head: bytes, is_header: Callable[[list[str]], bool]) -> Header | None:
    lines = (line.decode("utf-8", "replace").replace("\0", "") for line in head.splitlines())
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip(',;|\t" '))
    for number, line in islice(filled, MAX_TITLE_ROWS + 1):
        if _LOG_LINE.search(line):
            break
        separator = max(",;\t|", key=line.count)
        if is_header(line.replace('"', "").split(separator)):
            return Header(number, separator)
    return None


def csv_rows(data: bytes, header: Header) -> Rows:
    """The header and the rows below it."""
    encoding = "ascii" if data.isascii() else encoding_of(data)
    if not encoding:  # a case's name must be exact, or its command would not run
        raise UnreadableError("the table is in neither UTF-8 nor GB18030: save it as UTF-8")
    text = io.TextIOWrapper(io.BytesIO(data), encoding, "replace", newline="")
    lines = (plain(line).replace("\0", "") for line in islice(text, header.line - 1, None))
    csv.field_size_limit(limits.MAX_IN_MEMORY)
    reader = csv.reader(chain(lines, [_END]), delimiter=header.separator, skipinitialspace=True)
    row, line = next(reader), header.line
    width, notes, full_rows = len(row), 0, 0
    next_line = header.line + reader.line_num
    for following in reader:
        if row and len(row) * 2 <= width and _LOG_LINE.search(",".join(row)[:400]) and "\n" not in "".join(row):
            raise NotATableError
        notes, full_rows = notes + (len(row) == 1 and bool(row[0].strip())), full_rows + (len(row) > 1)
        if notes > max(MAX_NOTES, full_rows):
            raise NotATableError
        if following == [_END] and len(row) < width and any(row) and not data.endswith((b"\n", b"\r")):
            break
        yield line, row
        row, line, next_line = following, next_line, header.line + reader.line_num
    if row != [_END]:
        raise CutOffError(f"the row on line {line} is cut off")


def workbook_sheets(data: bytes) -> Iterator[tuple[str, Rows]]:
    from python_calamine import CalamineWorkbook

    _check_sheet_sizes(data)
    with library_call():
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    for name in workbook.sheet_names:
        with library_call():
            rows = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
        yield name, ((line, list(map(_as_text, row))) for line, row in enumerate(rows, 1))


def _as_text(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _check_sheet_sizes(data: bytes) -> None:
    """One value in a sheet's far corner would make the library ask for more memory than there is, and abort."""
    from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

    with library_call():
        archive = ZipFile(io.BytesIO(data))
    for part in archive.infolist():
        if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise UnreadableError("it is packed as no spreadsheet packs a workbook")
        with library_call():
            content = archive.open(part).read(part.file_size + 1)
        rows, columns = 0, set()
        for cell in re.finditer(_CELL_WITH_CONTENT, content):
            rows = max(rows, int(cell[2]))
            columns.add(cell[1].upper())
        width = max(
            (sum((letter - 64) * 26**at for at, letter in enumerate(name[::-1])) for name in columns), default=0
        )
        if rows * width > limits.MAX_CELLS:
            raise LimitError(f"a sheet spans more than {limits.MAX_CELLS:,} cells: delete what lies outside the table")
