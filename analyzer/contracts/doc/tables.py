"""HTML and markdown tables as rows of cells that know their line."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser

from msgspec import Struct
from msgspec.structs import replace

_HTML_TABLE = re.compile(r"<table\b.*?(?:</table>|(?=\n#|\n<table\b)|\Z)", re.DOTALL | re.IGNORECASE)
_MARKDOWN_TABLE = re.compile(r"^(?:[ \t]*\|.*\n?){2,}", re.MULTILINE)
_RULE = re.compile(r"[\s|:-]*")
_MARKUP = re.compile(r"<!--.*?-->|</?(?!term\b)[a-z][^<>]*>|\]\([^()\n]*\)|[`*\\\[]")


class Cell(Struct, frozen=True):
    text: str
    line: int
    rows: int = 1


class Table(Struct, frozen=True):
    line: int
    rows: list[list[Cell]]

    def column(self, *headings: str) -> int | None:
        titles = self.rows[0] if self.rows else []
        return next((n for n, cell in enumerate(titles) if any(word in cell.text for word in headings)), None)

    def body(self) -> Iterator[list[Cell]]:
        """The rows under the heading, with each cell that spans rows repeated in them."""
        spanning: dict[int, Cell] = {}
        for given in self.rows[1:]:
            row = list(given)
            for position, cell in sorted(spanning.items()):
                if len(row) < len(self.rows[0]):
                    row.insert(position, replace(cell, rows=cell.rows - 1))
            spanning = {position: cell for position, cell in enumerate(row) if cell.rows > 1}
            yield row


def plain(markdown: str) -> str:
    """Without emphasis, links and tags, but for `<term>`, which marks a product."""
    return _MARKUP.sub("", re.sub(r"<br\s*/?>|</li>", "；", markdown)).strip()


def _html(source: str, first_line: int) -> Table:
    reader = _RowReader(first_line)
    reader.feed(source)
    reader.close()
    rows = [[replace(cell, text=cell.text.strip()) for cell in row] for row in reader.rows if row]
    return Table(first_line, rows)


class _RowReader(HTMLParser):
    """Docs leave cells and rows unclosed, so each ends where the next begins."""

    def __init__(self, first_line: int) -> None:
        super().__init__()
        self.rows: list[list[Cell]] = []
        self._first_line, self._in_cell = first_line, False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "tr":
            self.rows.append([])
            self._in_cell = False
        elif tag in ("td", "th") and self.rows:
            span = (dict(attrs).get("rowspan") or "").strip()
            self.rows[-1].append(
                Cell("", self._first_line + self.getpos()[0] - 1, int(span) if span.isdecimal() else 1)
            )
            self._in_cell = True
        else:
            self.handle_data({"br": "\n", "li": "\n", "p": "\n", "sup": "^("}.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        self._in_cell &= tag not in ("td", "th", "tr")
        self.handle_data({"li": "\n", "p": "\n", "sup": ")"}.get(tag, ""))

    def handle_data(self, data: str) -> None:
        if self._in_cell and data:
            row = self.rows[-1]
            row[-1] = replace(row[-1], text=row[-1].text + data)


def _markdown(source: str, first_line: int) -> Table:
    rows = [
        [Cell(plain(cell), number) for cell in re.split(r"(?<!\\)\|", line.strip().removesuffix("|"))[1:]]
        for number, line in enumerate(source.split("\n"), first_line)
        if not _RULE.fullmatch(line)
    ]
    return Table(first_line, [row for row in rows if row])


def split_tables(text: str, first_line: int) -> tuple[list[Table], str]:
    """The tables in order, and the text with blank lines where they were."""
    tables = []
    for pattern, read in ((_HTML_TABLE, _html), (_MARKDOWN_TABLE, _markdown)):
        pieces, end, line = [], 0, first_line
        for match in pattern.finditer(text):
            line += text.count("\n", end, match.start())
            tables.append(read(match[0], line))
            height = match[0].count("\n")
            pieces += [text[end : match.start()], "\n" * height]
            end, line = match.end(), line + height
        text = "".join([*pieces, text[end:]])
    return sorted(tables, key=lambda table: table.line), text
