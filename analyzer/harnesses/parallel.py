"""Shares the reading of a large input among the cores: many files by the batch, one huge log by the stretch."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import compress, groupby, pairwise
from pathlib import Path

from analyzer.harnesses.reading import may_hold_tests, read_files
from analyzer.harnesses.registry import HARNESSES
from analyzer.logs.ending import WINDOW
from analyzer.logs.file import ReadFiles
from analyzer.logs.markers import FOLLOWING_LINES, MarkedLines, Markers
from analyzer.logs.spans import FilteredBlock, Span, filtered
from analyzer.logs.text import TextParser
from analyzer.records import lazy
from analyzer.records.workers import parallel_map, worker_count
from analyzer.sources import limits
from analyzer.sources.blocks import blocks, is_wrapped
from analyzer.sources.reading import Reader, library_call
from analyzer.sources.stream import Stream
from analyzer.sources.walking import File

WORTH_SHARING = 32 << 20  # bytes; below this, starting workers costs more than it saves
FILE_COST = 32 << 10  # opening and parsing a small log takes as long as filtering this much
BATCH = 8 << 20
STRETCH = 8 << 20
HEAD = 16 << 10

_OPENING_LINES = lazy.pattern(rb"(?:\n.*){%d}" % FOLLOWING_LINES)  # they may finish a message of the block before

Advance = Callable[[int], None]
Job = Callable[[], ReadFiles]


def read_all(files: list[File], parser: TextParser, advance: Advance, more: Sequence[Job] = ()) -> ReadFiles:
    """`more` is done after the files, by the same workers."""
    total = sum(file.size for file in files) + FILE_COST * len(files)
    is_large = total >= WORTH_SHARING
    # A pipe must be read here, and a file that is most of the input is split instead.
    is_shared = [is_large and file.size > 0 and (file.size <= 0.6 * total or _needs_one_core(file)) for file in files]
    shared = list(compress(files, is_shared))
    parts = [
        read_files([file], parser, advance, partial(_stretches, file, parser.markers, advance))
        for file, is_elsewhere in zip(files, is_shared, strict=True)
        if not is_elsewhere
    ]
    # The largest come first, so that no worker is left alone with one.
    batches = list(_batches(sorted(shared, key=lambda file: -file.size)))
    # One that outlasts all the others, as a run's console does, is read here: sending its entries would only add to it.
    own = int(bool(batches) and 2 * sum(file.size for file in batches[0]) > sum(file.size for file in shared))
    jobs: list[Job] = [*(partial(read_files, batch, parser, lambda _: None) for batch in batches), *more]
    for part in parallel_map(lambda job: job(), jobs, own=own):
        advance(part.size)
        parts.append(part)
    return ReadFiles(
        sorted((file for part in parts for file in part.files), key=lambda file: file.name),
        sorted(name for part in parts for name in part.binaries),
        openings={name: opening for part in parts for name, opening in part.openings.items()},
    )


def _needs_one_core(file: File) -> bool:
    """As a harness's log and a member of an archive do. Then the other cores had better read the rest meanwhile."""
    if file.held:
        return True
    with suppress(OSError), Path(file.path).open("rb") as raw:
        return not is_wrapped(head := raw.read(HEAD)) and may_hold_tests(head)
    return False


def _batches(files: list[File]) -> Iterator[list[File]]:
    batch, cost = [], 0
    for file in files:
        batch.append(file)
        cost += file.size + FILE_COST
        if cost >= BATCH:
            yield batch
            batch, cost = [], 0
    if batch:
        yield batch


def _stretches(file: File, markers: Markers, advance: Advance, stream: Stream) -> Iterator[FilteredBlock] | None:
    """The whole log, filtered by workers. None unless the stream is the file's own bytes, and no harness's."""
    if file.size < WORTH_SHARING or file.held or worker_count() == 1 or is_wrapped(stream.head):
        return None
    with library_call(), Path(file.path).open("rb") as raw:
        if raw.read(len(stream.head)) != stream.head or b"\n" not in stream.head:
            return None
        cuts = [0]
        while cuts[-1] < file.size:
            raw.seek(cuts[-1] + STRETCH)
            raw.readline(limits.MAX_LINE)
            cuts.append(raw.tell())

    def in_order() -> Iterator[FilteredBlock]:
        bounds, has_tests = list(pairwise(cuts)), False
        of_harnesses = (marker.decode() for harness in HARNESSES.values() for marker in harness.log_markers)
        is_loud = 2 * sum(len(text) for _, text in filtered(b"\n" + stream.head).spans) > len(stream.head)
        all_markers = Markers([*markers.literals, *of_harnesses], for_much_text=is_loud)  # one search serves both
        results = parallel_map(partial(_marked_stretch, file.path, all_markers), bounds)
        for index, stretch in enumerate(results):
            # A harness needs every line, from a little before its first marker on.
            if has_tests := stretch is None:
                results.close()
                bounds = bounds[index:]
                break
            advance(sum(block.size for block in stretch or ()))
            yield from stretch or ()
        for whole in parallel_map(partial(_filtered_stretch, file.path), bounds if has_tests else []):
            advance(sum(block.size for block in whole))
            yield from whole

    return in_order()


def _filtered_stretch(path: str, bounds: tuple[int, int]) -> list[FilteredBlock]:
    start, end = bounds
    with library_call():
        raw = io.FileIO(path)
    with raw:
        raw.seek(start)
        reader = Reader(lambda size: raw.read(min(size, end - raw.tell())))
        return [filtered(block, not start and not index) for index, block in enumerate(blocks(b"", reader.read))]


def _marked_stretch(path: str, markers: Markers, bounds: tuple[int, int]) -> list[FilteredBlock] | None:
    """Without the lines that would not be parsed, so that there is less to send back. None if a harness needs them."""
    stretch = _filtered_stretch(path, bounds)
    is_ending = bounds[1] + WINDOW >= Path(path).stat().st_size
    for block in [] if is_ending else stretch:
        block.spans = [kept for span in block.spans for kept in _marked_spans(span, markers)]
    return None if any(may_hold_tests(text) for block in stretch for _, text in block.spans) else stretch


def _marked_spans(span: Span, markers: Markers) -> Iterator[Span]:
    before, text = span
    opening = _OPENING_LINES.match(text)
    yield before, opening[0] if opening else text
    if not opening:
        return
    whole = before + FOLLOWING_LINES
    marked = [(number, line) for number, line, _ in MarkedLines(markers).of(span) if number >= whole]
    for _, run in groupby(enumerate(marked), key=lambda item: item[1][0] - item[0]):
        lines = [line for _, line in run]
        yield lines[0][0], "".join(f"\n{line}" for _, line in lines).encode()
