"""Leaves unread the files that a harness knows to repeat another, as most of ttk's case logs repeat its console."""

import re
from functools import partial
from typing import cast

from analyzer.harnesses.parallel import Advance, read_all
from analyzer.harnesses.protocol import Copier
from analyzer.harnesses.reading import read_files
from analyzer.harnesses.registry import HARNESSES
from analyzer.logs.file import InputFile, ReadFiles
from analyzer.logs.text import TextParser
from analyzer.sources.unpacking import ends_of
from analyzer.sources.walking import File

GLANCE = 2048  # bytes at each end of a file
OPENING = 32  # of those, enough for a time stamp
BATCH = 400  # files


def read_without_copies(files: list[File], parser: TextParser, advance: Advance) -> ReadFiles:
    waiting = _possible_copies(files)
    last = {file.name for own in waiting.values() for file in own}
    glances = []
    for copier, own in waiting.items():
        chosen = [file for file in own if copier.needs_glance(file.name)]
        glances += [partial(_glance, chosen[at : at + BATCH], copier, parser) for at in range(0, len(chosen), BATCH)]
    read = read_all([file for file in files if file.name not in last], parser, advance, glances)
    done = {file.name for file in read.files}.union(read.binaries)
    for copier, own in waiting.items():
        copies = set(copier.copies([file for file in read.files if file.name not in last], read.openings)) - done
        read.copies += [file for file in own if file.name in copies]
        advance(sum(file.size for file in own if file.name in copies))
        others = [file for file in own if file.name not in copies and file.name not in done]
        rest = read_all([file for file in others if file.size or file.problem], parser, advance)
        empty = [InputFile(file.name, is_log=False) for file in others if not (file.size or file.problem)]
        read.files += rest.files + empty
        read.binaries += rest.binaries
    return read


def _possible_copies(files: list[File]) -> dict[Copier, list[File]]:
    finders = {each: re.compile(each.copy_pattern).search for each in HARNESSES.values() if each.copy_pattern}
    found = {each: [file for file in files if finds(file.name)] for each, finds in finders.items()}
    return {cast(Copier, each.load()): own for each, own in found.items() if own}


def _glance(files: list[File], copier: Copier, parser: TextParser) -> ReadFiles:
    """Those that are sure to be needed are read at once, while another core is still busy with what they repeat."""
    ends = {file.name: ends_of(file, GLANCE) for file in files}
    read = read_files([file for file in files if copier.is_worth_reading(ends[file.name][1])], parser, lambda _: None)
    read.openings = {name: start[:OPENING] for name, (start, _) in ends.items()}
    return read
