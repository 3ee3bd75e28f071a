"""Holds a log that has test sessions in it, with the prefixes of whatever carried it taken off."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, MutableMapping
from itertools import accumulate, pairwise

from analyzer.logs.spans import Span
from analyzer.records import lazy

Line = tuple[int, str]  # its number and text
Stretch = tuple[int, int]  # from the newline before one line to the newline before another

_STEP = 4096  # characters between two places whose line is known
# What differs from line to line in one prefix: a container's name, the stream, numbers and padding.
_VARYING = {
    r"^[\w.-]+ +\|": r"[\w.-]+ +\|",
    r"std(?:out|err)(?: [FP]\b)?": r"std(?:out|err)(?: [FP])?",
    r"(?<= )\d\d[OE]\b\+?": r"\d\d[OE]\+?",
    r"\d+": r"\d+",
    r" +": r" +",
}
_PREFIX_PART = lazy.pattern("|".join(f"({part})" for part in _VARYING) + "|.")
_WRITER = lazy.pattern(r"(?i)(?:rank|default|pid=) ?\d+|\[\d+,\d+\]|^[\w.-]+ +\||^\d{1,4}: ")


class LogText:
    """`text` has a newline before each line, and one after the last."""

    def __init__(self, text: str, starts: list[tuple[int, int]], prefixes: dict[int, str] | None = None) -> None:
        """`starts` has the index and the number of each line that does not follow the one before it."""
        self.text, self._starts = text, starts
        self.prefixes: MutableMapping[int, str] = prefixes or {}
        counts = (text.count("\n", start, start + _STEP) for start in range(0, len(text), _STEP))
        self._lines_before = list(accumulate(counts, initial=0))

    @classmethod
    def of_spans(cls, spans: Iterable[Span]) -> "LogText":
        starts, data, index = [], bytearray(), 0
        for number, text in spans:
            starts.append((index, number))
            lines = text.split(b"\n")
            data += b"\n".join(map(bytes.rstrip, lines))  # a terminal pads the lines that are copied from it
            index += len(lines) - 1
        data += b"\n"
        return cls(data.decode("utf-8", "replace"), starts)

    @classmethod
    def of_lines(cls, lines: list[Line], prefixes: dict[int, str] | None = None) -> "LogText":
        return cls("\n".join(["", *(text for _, text in lines), ""]), _starts(lines), prefixes)

    @property
    def end(self) -> int:
        return len(self.text) - 1

    def line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset + 1)

    def line_end(self, offset: int) -> int:
        return self.text.find("\n", offset + 1) if offset < self.end else self.end

    def line(self, offset: int) -> Line:
        start = self.line_start(offset)
        index = self._index(start)
        first, number = self._starts[self._run(index)]
        return number + index - first, self.text[start + 1 : self.line_end(start)]

    def lines(self, start: int, end: int) -> list[Line]:
        return [line for number, texts in self._runs(start, end) for line in enumerate(texts, number)]

    def lines_from(self, start: int, end: int) -> list[Line]:
        """Between two places that may be inside lines."""
        first = self.line_start(start - 1) if self.text[start] != "\n" else start
        lines = self.lines(first, end)
        return [(lines[0][0], lines[0][1][start - first - 1 :]), *lines[1:]] if lines and first < start else lines

    def printed(self, start: int, end: int) -> Iterator[Span]:
        """With their prefixes on again."""
        while start < end:
            stop = min(end, self.line_end(start + 64 * _STEP))
            for number, texts in self._runs(start, stop):
                if self.prefixes:
                    texts = [self.prefixes.get(at, "") + text for at, text in enumerate(texts, number)]
                yield number, "\n".join(["", *texts]).encode()
            start = stop

    def without_prefix(self, start: int, prefix: re.Pattern[str]) -> "LogText":
        """From `start` on. Where the prefix names a rank or a container, the lines of each are brought together."""
        prefixes = dict(self.prefixes)
        by_writer: dict[str, list[Line]] = {}
        for number, text in self.lines(start, self.end):
            found = match[0] if (match := prefix.match(text)) else ""
            prefixes[number] = prefixes.get(number, "") + found
            by_writer.setdefault("".join(_WRITER.findall(found)), []).append((number, text[len(found) :]))
        unmarked = by_writer.pop("", [])
        return LogText.of_lines([line for lines in (*by_writer.values(), unmarked) for line in lines], prefixes)

    def _index(self, offset: int) -> int:
        return self._lines_before[offset // _STEP] + self.text.count("\n", offset - offset % _STEP, offset)

    def _run(self, index: int) -> int:
        return bisect_right(self._starts, index, key=lambda start: start[0]) - 1

    def _runs(self, start: int, end: int) -> Iterator[tuple[int, list[str]]]:
        """Lines with consecutive numbers."""
        texts, base = self.text[start:end].split("\n")[1:], self._index(start)
        index, run = base, self._run(base)
        while index < base + len(texts):
            first, number = self._starts[run]
            run += 1
            stop = self._starts[run][0] if run < len(self._starts) else base + len(texts)
            yield number + index - first, texts[index - base : stop - base]
            index = stop


def as_spans(lines: list[Line]) -> Iterator[Span]:
    starts = _starts(lines)
    for (start, number), (end, _) in pairwise([*starts, (len(lines), 0)]):
        yield number, "\n".join(["", *(text for _, text in lines[start:end])]).encode()


def _starts(lines: list[Line]) -> list[tuple[int, int]]:
    return [(at, number) for at, (number, _) in enumerate(lines) if not at or number != lines[at - 1][0] + 1]


def prefix_like(example: str) -> re.Pattern[str]:
    """Matches the same prefix on other lines. On an empty line it may have lost its last blanks."""
    stem, varying = example.rstrip(), list(_VARYING.values())
    pattern = _PREFIX_PART.sub(lambda part: varying[part.lastindex - 1] if part.lastindex else re.escape(part[0]), stem)
    return re.compile(rf"{pattern}\s{{0,{len(example) - len(stem)}}}")
