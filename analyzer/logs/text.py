"""Parses the marked lines of any program's output into entries."""

from collections.abc import Callable, Hashable, Iterable

from analyzer.logs.entries import EntryParser
from analyzer.logs.json_lines import structured_record
from analyzer.logs.markers import VERSION, MarkedLines, Markers
from analyzer.logs.quoted import Quotations
from analyzer.logs.repeats import Repeats
from analyzer.logs.spans import Span
from analyzer.logs.storms import Storms
from analyzer.records.entries import MAX_TEXT, Entry


class TextParser:
    def __init__(
        self, markers: Markers, meaning: Callable[[str], Hashable], may_be_known: Callable[[str], bool] = bool
    ) -> None:
        """`meaning` tells messages apart that differ only in their numbers."""
        self.markers, self._meaning, self._may_be_known = markers, meaning, may_be_known

    def entries(self, file: str, spans: Iterable[Span]) -> list[Entry]:
        """In the order of their lines, with the lines that may name a version."""
        kept: list[Entry] = []
        fresh: list[Entry] = []
        parser, marked, repeats = EntryParser(file, fresh), MarkedLines(self.markers), Repeats(self._meaning)
        quotations, storms, version_label = Quotations(), Storms(self._may_be_known), ""
        for span in spans:
            for number, line, reasons in marked.of(span):
                if reasons & VERSION or version_label:
                    text = line[:MAX_TEXT]
                    kept += repeats.kept([Entry("version", file, number, text, version_label + text)])
                    # collect_env prints `CANN:` and the number on lines of their own.
                    version_label = f"{text}\n" if text.rstrip().endswith(":") else ""
                if storms.holds_back(number, line) or quotations.is_quoted(number, line):
                    continue
                if line.startswith('{"') and (record := structured_record(line)):
                    for text in record[1]:
                        parser.feed(number, text, record[0], line)
                else:
                    parser.feed(number, line)
                if fresh:
                    kept += fresh if fresh[-1].kind == "plog" else repeats.kept(fresh.copy())
                    fresh.clear()
        late = EntryParser(file, kept)
        for number, line in storms.last_lines():
            late.feed(number, line)
        return sorted(kept + parser.unfinished() + repeats.last_ones(), key=lambda entry: entry.line)
