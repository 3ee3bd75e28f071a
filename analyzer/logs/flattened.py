"""Splits a physical line that holds several: flattened by a ticket or table cell, escaped in JSON, or overwritten."""

from functools import lru_cache

from analyzer.logs.cann import CODE, HEADLINE, PLOG_START, STAMP
from analyzer.records import lazy

_BREAK = lazy.pattern(
    r"(?=[\s\\\[A-Z])(?:\r|(?<!\\)\\+n(?![a-z])|(?<=[.!\d\]])\\+n|(?<=\]) (?=\| )"
    rf"|(?<=\S)(?<!PID)(?:(?<=[\]:.!a-z\d'\"])| +)(?={PLOG_START}|\[ERROR\] \d{{4}}-[\d:-]+ \(PID|\[Error\]: "
    r"|Trace[Bb]ack \(most recent|Possible Cause:|Solution:|File \\?\"[^\"]+\", line \d)"
    rf"|(?<![\w(\[=-])(?={CODE}(?:: |\[PID))"
    rf"|(?<!\d{{4}})(?<!\d{{4}}: )(?=\[PID: ?\d+\] {STAMP})"
    rf"|(?<![\w/])(?<!\.\d{{3}} )(?=[A-Z][\w/]{{3,80}}\({CODE}\):)"
    r"|(?<![)\]]) (?=\(\w+ pid=\d|\[rank\d+\]:)|(?<![)\]]) (?=(?:ERROR|WARNING|INFO) \d\d-\d\d \d)"
    r"|(?<=\[LINE:\d\])\s|(?<=\[LINE:\d\d\])\s|(?<=\[LINE:\d{3}\])\s|(?<=\[LINE:\d{4}\])\s|(?<=call last\):)\s)"
)
# _BREAK is slow, and few lines need it.
_MAY_BREAK = lazy.pattern(
    r"\r|\\n|\[ERROR\]|\[Error\]|\[PID|\[LINE:\d+\]\s|E[0-9A-Z]\d{4}[:)]|most recent|Cause:|Solution:|, line "
    r"| pid=|\[rank| \d\d-\d\d \d"
)


@lru_cache(maxsize=256)
def pieces(line: str) -> tuple[str, ...]:
    headline = HEADLINE.match(line)
    if not _MAY_BREAK.search(line, max(headline.end() if headline else 0, 1)):
        return (line,)
    bounds = [at for cut in _BREAK.finditer(line, len(line) - len(line.lstrip()) + 1) for at in cut.span()]
    return tuple([line[start:end] for start, end in zip([0, *bounds[1::2]], [*bounds[::2], None], strict=True)])
