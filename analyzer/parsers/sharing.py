"""Shares a large input among the cores: many files by the batch, one huge log by the stretch."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby, pairwise
from pathlib import Path

from analyzer.parsers.files import Parsed, parse_files
from analyzer.parsers.log import narrowed
from analyzer.parsers.picking import Markers
from analyzer.parsers.sifting import Sifted, sift
from analyzer.parsers.ttk import echoes
from analyzer.parsers.ttk.echoes import Echo
from analyzer.records.workers import forked_map, worker_count
from analyzer.sources import limits
from analyzer.sources.blocks import blocks, is_wrapped
from analyzer.sources.reading import Reader, library_call
from analyzer.sources.streams import Stream
from analyzer.sources.walking import File

WORTH_SHARING = 32 << 20  # bytes; below this, starting workers costs more than it saves
FILE_COST = 32 << 10  # opening and parsing a small log takes as long as sifting this much
BATCH = 8 << 20
STRETCH = 8 << 20

Advance = Callable[[int], None]


def parse_shared(files: list[File], markers: Markers, advance: Advance) -> Parsed:
    total = sum(map(_cost, files))
    if total < WORTH_SHARING:
        return parse_files(files, markers, advance)
    # A pipe must be read here, and a file that is most of the input is split instead.
    own = [file for file in files if not file.size or file.size > 0.6 * total]
    parts = [parse_files([file], markers, advance, partial(_stretches, file, markers, advance)) for file in own]
    shared = [file for file in files if 0 < file.size <= 0.6 * total]
    case_logs = sum(file.size for file in shared if file.name.endswith(echoes.CASE_LOGS))
    may_have_console = any(file.size > case_logs / 20 and not file.name.endswith(".csv") for file in files)
    echoed = _in_batches(shared, markers, advance, parts, spot_echoes=may_have_console)
    known = echoes.flawless_results(file for part in parts for file in part.files) if echoed else {}
    parts.append(
        Parsed([file for echo in echoed if echo.result in known for file in echo.unparsed(known[echo.result])])
    )
    names = {name for echo in echoed if echo.result not in known for name, _, _ in echo.files}
    unechoed = [file for file in shared if file.name in names]
    _in_batches(unechoed, markers, lambda _: None, parts, spot_echoes=False)
    parsed = sorted((file for part in parts for file in part.files), key=lambda file: file.name)
    return Parsed(parsed, sum(part.binaries for part in parts))


def _cost(file: File) -> int:
    return file.size + FILE_COST


def _in_batches(
    files: list[File], markers: Markers, advance: Advance, parts: list[Parsed], spot_echoes: bool
) -> list[Echo]:
    """Adds what is parsed to `parts`, and returns what may not need parsing."""
    batches, echoed = list(_batches(files)), []

    def parse(number: int) -> tuple[Parsed, list[Echo]]:
        found, rest = [], []
        for folder in batches[number]:
            if echo := echoes.as_echo(folder) if spot_echoes and _case_folder(folder[0]) else None:
                found.append(echo)
            else:
                rest += folder
        return parse_files(rest, markers, lambda _: None), found

    results = (forked_map if len(batches) > 1 else map)(parse, range(len(batches)))
    for (parsed, found), batch in zip(results, batches, strict=True):
        advance(sum(file.size for folder in batch for file in folder))
        parts.append(parsed)
        echoed += found
    return echoed


def _case_folder(file: File) -> str | None:
    is_case_log = file.size < echoes.MAX_SIZE and file.name.endswith(echoes.CASE_LOGS)
    return file.name.rpartition("/")[0] if is_case_log else None


def _batches(files: list[File]) -> Iterator[list[list[File]]]:
    """A case's logs stay together. The largest files come first, so that no worker is left alone with one."""
    batch, cost = [], 0
    ordered = sorted(files, key=lambda file: -(file.size // BATCH))
    for _, together in groupby(ordered, key=lambda file: _case_folder(file) or file):
        batch.append(folder := list(together))
        cost += sum(map(_cost, folder))
        if cost >= BATCH:
            yield batch
            batch, cost = [], 0
    if batch:
        yield batch


def _stretches(file: File, markers: Markers, advance: Advance, stream: Stream, start: int) -> Iterator[Sifted] | None:
    """The log from offset `start` on, sifted by workers. None unless the stream is the file's own bytes."""
    if file.size < WORTH_SHARING or worker_count() == 1 or is_wrapped(stream.head):
        return None
    with library_call(), Path(file.path).open("rb") as raw:
        if raw.read(len(stream.head)) != stream.head or stream.head.startswith(b"\xef\xbb\xbf"):
            return None
        cuts = [start]
        while cuts[-1] < file.size:
            raw.seek(cuts[-1] + STRETCH)
            raw.readline(limits.MAX_LINE)
            cuts.append(raw.tell())

    def sifted() -> Iterator[Sifted]:
        for stretch in forked_map(partial(_sift_stretch, file.path, markers), pairwise(cuts)):
            advance(sum(block.size for block in stretch))
            yield from stretch

    return sifted()


def _sift_stretch(path: str, markers: Markers, bounds: tuple[int, int]) -> list[Sifted]:
    start, end = bounds
    with library_call():
        raw = io.FileIO(path)
    with raw:
        raw.seek(start)
        reader = Reader(lambda size: raw.read(min(size, end - raw.tell())))
        return [narrowed(sift(block), markers) for block in blocks(b"", reader.read)]
