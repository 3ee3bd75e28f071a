"""Findings in full, as the data that `templates/finding.js` shows."""

from markupsafe import Markup

from analyzer.records.report import Finding
from analyzer.records.vocabulary import Lang
from analyzer.render import dump_line, overview
from analyzer.render.dump_figures import figures
from analyzer.render.inert import plain
from analyzer.render.overview import Row
from analyzer.render.provenance import provenance_rows
from analyzer.render.words import Words

_LEADING_ROWS = ("caused_by", "why", "missing", "next")


def dump_figure(finding: Finding, lang: Lang) -> Markup:
    """Where the output is wrong; empty without a dump. It holds no log text."""
    if not finding.dump:
        return Markup()
    picture = figures(finding.dump, lang) or Markup("<pre>{}</pre>").format(dump_line.blocks(finding.dump))
    return Markup("<figcaption>{}</figcaption>{}").format(dump_line.caption(finding.dump, lang), picture)


def _excerpts(finding: Finding) -> dict[str, list[tuple[int, str, str]]]:
    """For each file, the evidence amid its neighbours: line number, role and text."""
    quoted = overview.quoted_lines(finding)
    taken = {(line.file, line.line) for line in quoted}
    lines = [(line, "root" if line is finding.root else "context") for line in quoted]
    lines += [(line, "") for line in finding.surroundings if (line.file, line.line) not in taken]
    files: dict[str, list[tuple[int, str, str]]] = {}
    for line, role in lines:
        files.setdefault(line.file, []).append((line.line, role, line.text))
    return {file: sorted(found, key=lambda item: item[0]) for file, found in files.items()}


class Block:
    """Most sentences repeat from case to case, so a block of data holds each once and refers to it by number."""

    def __init__(self, words: Words) -> None:
        self._words = words
        self._numbers: dict[str, int] = {}

    @property
    def strings(self) -> list[str]:
        return [plain(text) for text in self._numbers]

    def text(self, text: str) -> int:
        return self._numbers.setdefault(text, len(self._numbers))

    def rows(self, rows: list[Row]) -> list[tuple[int, int, bool]]:
        """Label, text, and whether the text is code."""
        return [(self.text(self._words[key]), self.text(text), False) for key, text in rows]

    def finding(self, finding: Finding) -> dict[str, object]:
        text, words = self.text, self._words
        rows = overview.finding_rows(finding, words)
        if sum(key == "ranking" for key, _ in rows) == 1:  # the heading has said it
            rows = [row for row in rows if row[0] != "ranking"]
        source = [(text(row.label), text(row.text), row.is_code) for row in provenance_rows(finding, None, words.lang)]
        owner, blame = overview.owner_and_blame(finding, words)
        return {
            "category": finding.category,
            "cause": text(overview.cause_name(finding.cause, words)),
            "certainty": text(overview.certainty(finding, words)),
            "owner": text(owner),
            "blame": text(blame),
            "summary": text(finding.worded(words.lang).summary),
            "figure": str(dump_figure(finding, words.lang)),
            "rows": [*source, *self.rows([row for row in rows if row[0] in _LEADING_ROWS])],
            "facts": self.rows([row for row in rows if row[0] not in _LEADING_ROWS]),
            "excerpts": [
                (text(file), [(number, role, text(line)) for number, role, line in lines])
                for file, lines in _excerpts(finding).items()
            ],
        }
