"""Gives the spans of one log in order, and notes what its start and end say."""

from collections.abc import Callable, Iterator
from itertools import chain

from isal.isal_zlib import crc32_combine

from analyzer.logs.file import InputFile
from analyzer.logs.prefixes import time_in
from analyzer.logs.spans import FilteredBlock, Span, filtered
from analyzer.records import lazy
from analyzer.sources.blocks import blocks
from analyzer.sources.reading import UnreadableError
from analyzer.sources.stream import Stream

TICKET_SIGNS = tuple(sign.encode() for sign in ("问题现象", "复现命令", "确定性问题描述", "实际失败分析", "【用例"))

# Offers to have a stream filtered elsewhere.
Elsewhere = Callable[[Stream], Iterator[FilteredBlock] | None]

_SOC = lazy.pattern(rb"(?:soc version is |SocVersion = |SOC_VERSION\[)(Ascend\w+)")


def spans_of(stream: Stream, file: InputFile, elsewhere: Elsewhere | None = None) -> Iterator[Span]:
    """Damage ends the spans, and becomes the file's problem."""
    next_line, checksum = 1, 0
    try:
        own = blocks(stream.head, stream.read)
        first = next(own, b"")
        file.first_time = time_in(first[:2048].decode("latin-1"))
        if first.startswith(b"\n[") and (soc := _SOC.search(first)):  # only a quiet line at start-up names the chip
            file.soc = soc[1].decode()
        ticket = None
        if not first.isascii() and any(sign in first for sign in TICKET_SIGNS):
            from analyzer.logs.ticket import TicketFilter

            ticket = TicketFilter(file.ticket)
        whole = elsewhere(stream) if elsewhere and not ticket else None
        for block in whole or chain([filtered(first, opens_file=True)], map(filtered, own)):
            for before, text in block.spans:
                yield next_line + before, ticket.log_text(text) if ticket else text
            next_line, checksum = next_line + block.lines, crc32_combine(checksum, block.checksum, block.size)
            file.size += block.size
    except UnreadableError as error:
        file.problem = str(error)
    file.digest = f"{checksum:x}"
