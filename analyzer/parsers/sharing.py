"""Shares a large input among the cores: many files by the batch, one huge log by the stretch."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

from analyzer.parsers.files import Parsed, parse_files
from analyzer.parsers.log import narrowed
from analyzer.parsers.picking import Markers
from analyzer.parsers.sifting import Sifted, sift
from analyzer.parsers.ttk import echoes
from analyzer.parsers.ttk.echoes import Echo
from analyzer.records.events import ParsedFile
from analyzer.records.workers import forked_map, shared_out, worker_count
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
Batch = list[list[File]]  # each a case's logs, or one other file


def parse_shared(files: list[File], markers: Markers, advance: Advance, skip_copies: bool = True) -> Parsed:
    """With `skip_copies`, what both the console and a case's own log hold may be parsed in only one of them."""
    total = sum(file.size for file in files) + FILE_COST * len(files)
    if total < WORTH_SHARING:
        return parse_files(files, markers, advance)
    folders, others = echoes.case_folders(files)
    own_log = echoes.CaseLogs(folders if skip_copies else []).parsed_text
    # A pipe must be read here, and a file that is most of the input is split instead.
    parts = [
        parse_files([file], markers, advance, partial(_stretches, file, markers, advance))
        for file in others
        if not 0 < file.size <= 0.6 * total
    ]
    # The largest files come first, so that no worker is left alone with one.
    shared = sorted(([file] for file in others if 0 < file.size <= 0.6 * total), key=lambda each: -each[0].size)
    case_logs = sum(file.size for folder in folders for file in folder)
    may_have_console = any(file.size > case_logs / 20 and not file.name.endswith(".csv") for file in others)

    def parse(batch: Batch, spot_echoes: bool) -> tuple[list[Parsed], list[Echo]]:
        parsed, found = [], []
        for together in batch:
            if not echoes.is_case_log(together[0]):
                parsed.append(parse_files(together, markers, _unreported, own_log=own_log))
            elif spot_echoes and (echo := echoes.as_echo(together)):
                found.append(echo)
            else:
                parsed.append(parse_files(together, markers, _unreported))
        return parsed, found

    echoed: list[Echo] = []
    first_round = partial(parse, spot_echoes=skip_copies and may_have_console)
    for batch, (parsed, found) in shared_out(first_round, list(_batches(shared + folders))):
        advance(sum(file.size for together in batch for file in together))
        parts += parsed
        echoed += found
    unsettled = {echo.log for echo in echoes.settle(echoed, _files_of(parts))} if echoed else set()
    again = [folder for folder in folders if any(file.name in unsettled for file in folder)] if unsettled else []
    for _, (parsed, _) in shared_out(partial(parse, spot_echoes=False), list(_batches(again))):
        parts += parsed
    settled = [echo for echo in echoed if echo.log not in unsettled]
    binaries = sum(part.binaries for part in parts)
    return Parsed(_files_of(parts), binaries, sum(echo.files for echo in settled), sum(echo.size for echo in settled))


def _files_of(parts: list[Parsed]) -> list[ParsedFile]:
    return sorted((file for part in parts for file in part.files), key=lambda file: file.name)


def _unreported(_: int) -> None:
    """Progress is told by the batch."""


def _batches(groups: Batch) -> Iterator[Batch]:
    batch, cost = [], 0
    for together in groups:
        batch.append(together)
        cost += sum([file.size + FILE_COST for file in together])
        if cost >= BATCH:
            yield batch
            batch, cost = [], 0
    if batch:
        yield batch


def _stretches(file: File, markers: Markers, advance: Advance, stream: Stream, start: int) -> Iterator[Sifted] | None:
    """The log from offset `start` on, sifted by workers. None unless the stream is the file's own bytes."""
    if file.size < WORTH_SHARING or file.held or worker_count() == 1 or is_wrapped(stream.head):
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
