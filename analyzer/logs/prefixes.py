"""Takes the stacked prefixes off a line: CI, container, rank, worker and logging headers."""

from functools import lru_cache

from msgspec import Struct

from analyzer.records import lazy
from analyzer.records.entries import Level

_LEVEL = r"(?:ERROR|WARNING|WARN|INFO|DEBUG|CRITICAL|FATAL|EVENT|TRACE)"
_CLOCK = r"\d\d?:\d\d:\d\d(?:[.,:]\d+){0,2}"

# Added by whatever carried the output, so they stand before every line of a record.
_CARRIER = "|".join(
    (
        r"\[?\d{4}-\d\d-\d\dT[\d:.]{8,20}(?:Z|[+-]\d\d:?\d\d)?\]?(?: std(?:out|err) [FP]| \d\d[OE]\+?)?(?: |$)",
        r"\[(?:rank|default|Rank ?)\d+\](?:<std\w+>)?:? ?",
        r"\[\d+,\d+\]<std\w+>: ?",
        r"\((?=[^()]{0,120}\b(?:pid|PID)[=:] ?\d)(?!PID:\d+, Dev)[^()]{1,160}\)(?: |$)",
        r"\[(?:pod/[\w./-]+|\d\d:\d\d:\d\d|\d{4}[-/]\d\d[-/]\d\d \d\d:\d\d:\d\d(?:\.\d+)?)\](?: |$)",
        r"[a-z][\w.-]{0,60} {1,30}\|(?: |$)",
        r"#\d+ \d+\.\d+ ",
        r"\d\d:\d\d:\d\d(?:  | ?$)",  # Jenkins' timestamps, as its page shows them
        r"(?:\d+(?:\.\d+){3}|(?:node|worker|host)[\w.-]{0,30}|\d{1,4}): ",
        r"[\w./-]{1,200}\.(?:log|txt|out)(?::\d+:|-\d+-|:(?=\[))",
        r" {1,8}(?=\(\w[^()]{0,80}pid=|\[rank\d|(?:ERROR|WARNING|INFO) \d\d-)",  # pasted as an indented block
        r"##\[\w+\]|\[gw\d+\] |\(raylet\) |> |`{1,3}(?=\w+Error)|PASSED(?=\(\w+ pid=)",
        rf"[A-Z][a-z]{{2}} [ \d]\d {_CLOCK} [\w.-]{{1,64}} [\w.-]{{1,64}}(?:\[\d+\])?: ",  # syslog and journalctl
    )
)
_HEADER = "|".join(
    (
        rf"\.*\[?{_LEVEL}(?:\|[^\]]{{1,60}})?\s?(?:\]:?|:[\w.]{{1,80}}:|:| +|$) ?",
        r"\[(?:error|warn|warning|info|debug|critical|fatal)\]:? ?",
        rf"\[?(?:\d{{2,4}}[-/])?\d\d?[-/]\d{{1,4}}[ -]{_CLOCK}(?:[^\[\]]{{0,40}}\]|[+-]\d\d:?\d\d)?:? ?",
        rf"\[?[EWIF](?:\d{{3,8}} {_CLOCK})? +(?:\d+ )?[\w./-]+\.\w{{1,4}}:\d+\] ?",
        r"\[?[\w./-]{1,100}\.(?:py|cpp|cc|h|c)[:-](?:line:)?\d+\]:? ?",
        r"(?!(?i:result|status|verdict): ERROR *$)"  # there it is the message, and no logger's name
        rf"(?:[\w.]{{1,80}}(?: [-|]|:)|(?:\[[\w.:/ -]{{1,40}}\] ?){{1,4}}) ?(?=\[?{_LEVEL}\b|\[\d{{4}}-)",
        r"\[\d+(?:/\d+)?\] ?",
        r"\[[EWIF]:\w+:[^\]]{0,200}\] ?",  # onnxruntime
        r"(?:\[\w{1,20}\] ?)?\[[EWID]\] ?",
        r"\[(?:\d+ \S{1,200} )?On[A-Z]\w{1,40}\] \[\w{1,60}\.py(?::\d+)?\]: ?",  # what a paste kept of ttk's header
        r"E(?: {3}| |$)",
        r" *what\(\): +",
    )
)
_PREFIXES = lazy.pattern(rf"((?:{_CARRIER})*)(?:(?:{_HEADER})(?:{_CARRIER}|{_HEADER}| *(?:[-|:]|>>) | (?=[\[\d]))*)?")
_LEVEL_MARK = lazy.pattern(
    r"(?P<error>ERROR|CRITICAL|FATAL|\[(?:error|critical|fatal)\]|\b[EF](?:\d{3,8})? |\[[EF][]:]|what\(\))"
    r"|(?P<warning>WARN|\[warn|\bW(?:\d{3,8})? |\[W[]:])"
    r"|(?P<info>INFO|DEBUG|EVENT|TRACE|\[info|\[debug|\bI(?:\d{3,8})? |\[[ID][]:])"
)
_WRITER = lazy.pattern(r"(?:pid=|rank|default)\d+")
_TIME = lazy.pattern(r"(\d{4})[-/](\d\d)[-/](\d\d)[ T-](\d\d:\d\d:\d\d)(?:[.,](\d{3}))?")


class Stripped(Struct, frozen=True):
    rest: str
    level: Level | None = None
    writer: str = ""  # tells interleaved processes apart
    header: str = ""


@lru_cache(maxsize=256)  # tracebacks repeat their lines
def strip_prefixes(line: str) -> Stripped:
    match = _PREFIXES.match(line)
    if not match or not match.end():
        return Stripped(line)
    header = line[match.end(1) : match.end()]
    mark = _LEVEL_MARK.search(header)
    writer = " ".join(_WRITER.findall(match[0]))
    return Stripped(line[match.end() :], mark.lastgroup if mark else None, writer, header)  # type: ignore[arg-type]


def without_prefixes(line: str) -> str:
    match = _PREFIXES.match(line)
    return line[match.end() :] if match else line


def without_carriers(line: str) -> str:
    """With the header of the program's own logging still on."""
    match = _PREFIXES.match(line)
    return line[match.end(1) :] if match else line


def time_in(text: str) -> str | None:
    match = _TIME.search(text)
    if not match:
        return None
    year, month, day, clock, millis = match.groups()
    return f"{year}-{month}-{day} {clock}.{millis}" if millis else f"{year}-{month}-{day} {clock}"


def record_time(record: bytes) -> str:
    """The stamp that opens a ttk record, as `time_in` would give it."""
    return record[:23].decode("latin-1").replace(",", ".")
