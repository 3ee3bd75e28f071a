"""Reads given lines of the input again, to show evidence amid its surroundings."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from analyzer.sources.blocks import blocks
from analyzer.sources.reading import UnreadableError
from analyzer.sources.stream import Stream
from analyzer.sources.unpacking import streams
from analyzer.sources.walking import STDIN, File


def streams_again(files: list[File], names: Collection[str]) -> Iterator[Stream]:
    """Pipes cannot be read twice, and give none."""
    archives = {name[:end] for name in names for end, character in enumerate(name) if character == "/"}
    for file in files:
        if file.path != STDIN and file.size and (file.name in names or file.name in archives or file.is_sole_input):
            yield from (stream for stream in streams(file, lambda _: None) if stream.name in names)


def read_lines(files: list[File], wanted: dict[str, set[int]]) -> Iterator[tuple[str, int, bytes]]:
    """File name, number and content of each wanted line."""
    for stream in streams_again(files, wanted):
        if stream.kind == "text":
            with suppress(UnreadableError):  # the first reading has already reported the damage
                yield from _lines(stream, sorted(wanted[stream.name], reverse=True))


def _lines(stream: Stream, numbers: list[int]) -> Iterator[tuple[str, int, bytes]]:
    before = 0
    for block in blocks(stream.head, stream.read):
        count = block.count(b"\n")
        lines = block.split(b"\n") if numbers[-1] <= before + count else []
        while numbers and numbers[-1] <= before + count:
            number = numbers.pop()
            yield stream.name, number, lines[number - before]
        if not numbers:
            return
        before += count
