"""Cuts a stream into blocks of whole lines, in UTF-8."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress

from analyzer.sources import limits
from analyzer.sources.reading import LimitError, Read, UnreadableError
from analyzer.sources.text import as_utf8

BLOCK_SIZE = 1 << 18  # stays in the processor's cache over the few passes that a block gets

_DOCKER_OPENING = b'{"log":'


def blocks(head: bytes, read: Read) -> Iterator[bytes]:
    """Each block starts with the newline before its first line, and lacks the one after its last.

    Patterns can then find the start of any line by a literal, which is many times faster than `^`.
    """
    texts = map(as_utf8, _cut(*_with_newlines(head, read)))
    return map(_without_docker_json, texts) if is_wrapped(head) else texts


def is_wrapped(head: bytes) -> bool:
    return head.removeprefix(BOM_UTF8).startswith(_DOCKER_OPENING)


def _with_newlines(head: bytes, read: Read) -> tuple[bytes, Read]:
    """A lone CR ends a line only in a file that starts without any other line end. Elsewhere it redraws one."""
    if b"\n" not in head.rstrip():
        with suppress(UnreadableError):  # the next read raises it again
            head += read(BLOCK_SIZE)
    head = head.removeprefix(BOM_UTF8)
    if b"\n" in head.rstrip() or b"\r" not in head.rstrip():
        return head, read

    def translated(data: bytes) -> bytes:
        return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")

    return translated(head), lambda size: translated(read(size))


def _cut(head: bytes, read: Read) -> Iterator[bytes]:
    pending = [b"\n", head]
    size = 0
    try:
        while data := read(BLOCK_SIZE):
            end = data.rfind(b"\n")
            if end < 0:
                pending.append(data)
                size += len(data)
                if size > limits.MAX_LINE:
                    del pending[2:]
                    raise LimitError(f"it has a line longer than {limits.MAX_LINE >> 20} MiB")
                continue
            yield b"".join((*pending, memoryview(data)[:end]))
            pending, size = [data[end:]], 0
    except UnreadableError:
        yield b"".join(pending)  # what came before the damage is still evidence
        raise
    if rest := b"".join(pending).removesuffix(b"\n"):
        yield rest


def _without_docker_json(block: bytes) -> bytes:
    """Docker's json-file driver wraps each line in an object. Lines keep their numbers."""
    return re.sub(rb'\n\{"log": ?(".*"), ?"stream":.*', _logged_line, block)


def _logged_line(match: re.Match[bytes]) -> bytes:
    import json

    try:
        text: str = json.loads(match[1].decode("utf-8", "replace"), strict=False)
    except ValueError:
        return match[0]
    return b"\n" + text.removesuffix("\n").replace("\n", "\\n").encode("utf-8", "replace")
