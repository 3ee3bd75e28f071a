"""HTML and markdown tables as rows of cells that know their line."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

_HTML_TABLE = re.compile(r"<table\b.*?(?:</table>|(?=\n#|\n<table\b)|\Z)", re.DOTALL | re.IGNORECASE)
_MARKDOWN_TABLE = re.compile(r"^(?:[ \t]*\|.*\n?){2,}", re.MULTILINE)
_RULE = re.compile(r"[\s|:-]*")
# lxml reads these, raw or as references, but refuses to store them again.
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(?:0*[12]?\d|0*3[01]|[xX]0*1?[\da-fA-F]);")
_MARKUP = re.compile(r"<!--.*?-->|</?(?!term\b)[a-z][^<>]*>|\]\([^()\n]*\)|[`*\\\[]")


class Cell(NamedTuple):
    text: str
    line: int
    rows: int = 1


class Table(NamedTuple):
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
                    row.insert(position, cell._replace(rows=cell.rows - 1))
            spanning = {position: cell for position, cell in enumerate(row) if cell.rows > 1}
            yield row


def plain(markdown: str) -> str:
    """Without emphasis, links and tags, but for `<term>`, which marks a product."""
    return _MARKUP.sub("", re.sub(r"<br\s*/?>|</li>", "；", markdown)).strip()


def _html(source: str, first_line: int) -> Table:
    root = etree.HTML(_NOT_IN_XML.sub("", source))
    rows = []
    for row in root.iter("tr") if root is not None else ():
        cells = []
        for cell in row.iterchildren("td", "th"):
            for element in cell.iter("br", "li", "p"):
                element.tail = "\n" + (element.tail or "")
            for mark in cell.iter("sup"):
                mark.text = f"^({mark.text or ''})"
            span = cell.get("rowspan", "").strip()
            text = "".join(cell.itertext()).strip() if len(cell) else (cell.text or "").strip()
            cells.append(Cell(text, first_line + (cell.sourceline or 1) - 1, int(span) if span.isdecimal() else 1))
        if cells:
            rows.append(cells)
    return Table(first_line, rows)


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
    return sorted(tables), text
